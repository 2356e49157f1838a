use super::Rule;
use crate::audit::{Case, Finding, Severity};

pub static RULE: Rule = Rule {
    id: "missing-search-hints",
    finds: "A tool in a native catalog has no alias and no example.",
    why: "Requests in the users' own words may not find it.",
    remedy: "Add what users really say; `toolscope eval` shows which requests miss.",
    tool: check,
    ..Rule::SILENT
};

fn check(case: &Case) -> Option<Finding> {
    let lacks = case.source.native && case.tool.aliases.is_empty() && case.tool.examples.is_empty();
    lacks.then(|| {
        Finding::new(&RULE, Severity::Info, "no alias or example").quoting(
            "aliases",
            "[]",
            "and `examples` is empty too",
        )
    })
}
