use super::Rule;

/// Raised by the review queue, which alone knows the decisions.
pub static RULE: Rule = Rule {
    id: "stale-decision",
    finds: "A reviewer confirmed a tool's label, and the tool has changed since.",
    why: "The decision was about another definition of the tool.",
    remedy: "Read what changed, then confirm the label again or flag it.",
    ..Rule::SILENT
};
