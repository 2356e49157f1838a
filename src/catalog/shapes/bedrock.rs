//! Amazon Bedrock's `toolConfig.tools[].toolSpec`, whose schema is under `inputSchema.json`.

use std::borrow::Cow;

use super::Shape;

pub const SHAPE: Shape = Shape {
    name: "Bedrock",
    containers: &["toolConfig"],
    wrapper: Some("toolSpec"),
    schema: |tool| tool.field("inputSchema")?.get("json").map(Cow::Borrowed),
    ..Shape::PLAIN
};
