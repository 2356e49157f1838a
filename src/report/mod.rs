//! Everything that is shown or written: pages of text for both front ends, data formats for CI, and the report.

pub mod data;
pub mod document;
pub mod pages;
