use super::Rule;

/// Raised by the review queue, which alone knows the decisions.
pub static RULE: Rule = Rule {
    id: "stale-decision",
    finds: "A tool's label agrees with a reviewer's decision, but the tool has changed in other ways since.",
    why: "The decision was about another definition of the tool.",
    remedy: "Read what changed, then confirm the label again or flag it.",
    ..Rule::SILENT
};
