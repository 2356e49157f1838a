//! Gemini's `functionDeclarations`. Its upper-case type names are understood wherever types are read.

use std::borrow::Cow;

use super::Shape;
use crate::file::json::Json;

pub const SHAPE: Shape = Shape {
    name: "Gemini",
    containers: &["functionDeclarations"],
    schema: |tool| tool.field("parametersJsonSchema").map(Cow::Borrowed),
    built_in,
    ..Shape::PLAIN
};

fn built_in<'j>(entry: &'j Json<'j>) -> Option<&'j str> {
    let known = [
        "codeExecution",
        "computerUse",
        "fileSearch",
        "googleMaps",
        "googleSearch",
        "googleSearchRetrieval",
        "urlContext",
    ];
    known.into_iter().find(|name| entry.field(name).is_some())
}
