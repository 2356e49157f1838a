//! OpenAI's function tools: nested under `function` or flat, alone, in a `namespace` entry or in a request body.

use std::borrow::Cow;

use super::Shape;

pub const SHAPE: Shape = Shape {
    name: "OpenAI",
    containers: &["functions"],
    wrapper: Some("function"),
    schema: |tool| tool.field("parameters").map(Cow::Borrowed),
    built_in: |entry| entry.get("type")?.as_str().filter(|kind| is_hosted(kind)),
    ..Shape::PLAIN
};

fn is_hosted(kind: &str) -> bool {
    [
        "web_search",
        "file_search",
        "code_interpreter",
        "computer",
        "image_generation",
        "mcp",
        "local_shell",
        "shell",
        "apply_patch",
    ]
    .iter()
    .any(|hosted| kind.starts_with(hosted))
}
