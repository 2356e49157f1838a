use rustc_hash::FxHashMap;

use super::Rule;
use crate::audit::{Finding, Severity, Survey};
use crate::catalog::{Tool, quality};
use crate::effect::Confidence;
use crate::text::{fold_into, words};

pub static RULE: Rule = Rule {
    id: "look-alike",
    finds: "Two tools have the same description, or names that mean the same, and no capability or example tells them apart.",
    why: "A model or a ranker picks between them by chance.",
    remedy: "Say in each description when to use it, give each its own examples, or merge them.",
    source: check,
    ..Rule::SILENT
};

/// The name without its case, its separators, or its choice among verbs that mean the same.
fn meaning(name: &str) -> String {
    let (mut meaning, mut word) = (String::with_capacity(name.len()), String::new());
    for part in words(name) {
        word.clear();
        fold_into(part.text, &mut word);
        meaning += match &*word {
            "fetch" | "retrieve" => "get",
            "find" | "lookup" => "search",
            "edit" | "modify" => "update",
            "erase" | "destroy" => "delete",
            other => other,
        };
    }
    meaning
}

/// A deprecated tool is meant to resemble its successor.
fn is_retired(tool: &Tool) -> bool {
    tool.deprecated || words(&tool.description).next().is_some_and(|word| word.text.eq_ignore_ascii_case("deprecated"))
}

fn check(survey: &Survey) -> Vec<Finding> {
    let (mut by_description, mut by_name) = (FxHashMap::default(), FxHashMap::default());
    by_description.reserve(survey.tools.len());
    by_name.reserve(survey.tools.len());
    let mut findings = Vec::new();
    for (id, tool) in survey.each().filter(|(_, tool)| !is_retired(tool)) {
        let marks = (&tool.capability, &tool.examples);
        let is_other = |first: &&Tool| first.name != tool.name;
        let described = quality::description_length(tool) >= 16;
        let same_text =
            described.then(|| *by_description.entry((tool.description.trim(), marks)).or_insert(tool)).filter(is_other);
        let same_name = Some(*by_name.entry((meaning(&tool.name), marks)).or_insert(tool)).filter(is_other);
        let Some(twin) = same_text.or(same_name) else { continue };
        let finding =
            Finding::new(&RULE, Severity::Low, format!("hard to tell from {}", twin.name)).about(survey.at, Some(id));
        findings.push(match same_text {
            Some(_) => finding.quoting("description", &tool.description, "both have this description"),
            None => finding.quoting("name", &tool.name, "both names mean the same").with_confidence(Confidence::Medium),
        });
    }
    findings
}
