//! JSON Lines, and any other run of JSON values one after another. A plain file is a run of one.

use super::MAX_TOOLS;
use super::document::Document;
use crate::file::json::Fault;

/// Each value with its text, and what could not be read. A broken line hides no other.
pub fn documents(text: &str, mut by_line: bool) -> (Vec<(&str, Document<'_>)>, Vec<Fault>) {
    let (mut documents, mut faults) = (Vec::new(), Vec::new());
    let mut rest = text.trim_start();
    while !rest.is_empty() && documents.len() + faults.len() <= MAX_TOOLS {
        let mut stream = serde_json::Deserializer::from_str(rest).into_iter::<Document>();
        let used = match stream.next() {
            Some(Ok(document)) => {
                let raw = &rest[..stream.byte_offset()];
                if documents.is_empty() {
                    by_line = !raw.contains('\n');
                }
                documents.push((raw, document));
                raw.len()
            }
            Some(Err(error)) => {
                let line = if by_line { rest.find('\n').unwrap_or(rest.len()) } else { rest.len() };
                let fault = match Fault::of(&error, rest) {
                    fault if fault.offset > line => Fault::new(line, "the JSON on this line is cut short"),
                    fault => fault,
                };
                faults.push(fault.within(text.len() - rest.len()));
                line
            }
            None => rest.len(),
        };
        rest = rest[used..].trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
    }
    (documents, faults)
}
