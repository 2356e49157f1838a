//! toolscope's own shape. Its fields are read by `fields`, since a tool of any shape may carry them.

use std::borrow::Cow;

use super::{Labelling, Shape};

pub const SHAPE: Shape = Shape {
    name: "native",
    containers: &["tools"],
    schema: |tool| tool.field("parameters_schema").map(Cow::Borrowed),
    labelling: Labelling::SideEffect,
    ..Shape::PLAIN
};
