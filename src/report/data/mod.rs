//! Formats for programs. Their keys are a promise, so they are kept apart from the domain's types.

pub mod csv;
pub mod findings;
pub mod json;
pub mod sarif;
