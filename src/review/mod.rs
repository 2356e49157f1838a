//! Reviewers' decisions, and the files that keep them.

mod decision;
mod ledger;

use std::path::Path;

use anyhow::Result;

pub use decision::{Decision, Ruling, Seen, Standing};
pub use ledger::{Edit, Ledger};

use crate::catalog::Catalog;

/// Where decisions are kept.
#[derive(Clone, Copy, Debug)]
pub enum Keeping<'a> {
    /// In a file beside each catalog.
    Beside,
    In(&'a Path),
}

#[derive(Clone, Debug, Default)]
pub struct Review {
    ledgers: Vec<Ledger>,
    /// One file serves every source, so each decision's `source` matters.
    shared: bool,
    /// Decisions are made, but never saved.
    pub in_memory: bool,
    edits: usize,
}

impl Review {
    pub fn open(catalog: &Catalog, keeping: Keeping, in_memory: bool) -> Self {
        let ledgers = match keeping {
            Keeping::In(path) => vec![Ledger::open(Some(path.to_owned()))],
            Keeping::Beside => catalog
                .sources
                .iter()
                .map(|source| Ledger::open(source.path.as_ref().map(|path| path.with_extension("review.json"))))
                .collect(),
        };
        Self { ledgers, shared: matches!(keeping, Keeping::In(_)), in_memory, edits: 0 }
    }

    pub fn ledgers(&self) -> &[Ledger] {
        &self.ledgers
    }

    pub fn ledger_of(&self, source: usize) -> &Ledger {
        &self.ledgers[if self.shared { 0 } else { source }]
    }

    /// The decisions about a tool, or with `None` about a whole source, oldest first.
    pub fn about(&self, catalog: &Catalog, source: usize, tool: Option<&str>) -> Vec<&Decision> {
        let (named, own) = (self.ledger_of(source).about(tool), &catalog.sources[source].name);
        let of_source: Vec<&Decision> =
            named.iter().filter(|decision| !self.shared || is_same_source(&decision.source, own)).collect();
        if !of_source.is_empty() {
            return of_source;
        }
        // A catalog may be renamed or piped in. A decision then follows the tool's name, if that leaves no doubt.
        let is_unique = !named.is_empty() && tool.map_or(catalog.sources.len(), |name| catalog.named(name).len()) == 1;
        named.iter().filter(|decision| is_unique && decision.source == named[0].source).collect()
    }

    /// Whether a new decision about this source may take the place of `decision`.
    pub fn may_replace(&self, catalog: &Catalog, source: usize, decision: &Decision) -> bool {
        !self.shared || is_same_source(&decision.source, &catalog.sources[source].name)
    }

    pub fn edit(&mut self, source: usize, edit: Edit) {
        let keep = !self.in_memory;
        self.edits += 1;
        self.ledgers[if self.shared { 0 } else { source }].edit(edit, keep);
    }

    /// How many edits this process has made.
    pub fn edits(&self) -> usize {
        self.edits
    }

    /// Takes in what others have saved. Only for when nothing is unsaved.
    pub fn reread(&mut self) {
        self.ledgers.iter_mut().for_each(|ledger| *ledger = Ledger::open(ledger.path.take()));
    }

    /// Carries over, from before a reload, what the files don't hold: another place for them, and decisions in memory.
    pub fn inherit(&mut self, old: &Review) {
        if old.shared {
            *self = old.clone();
        }
        for ledger in &mut self.ledgers {
            ledger.clone_from(old.ledgers.iter().find(|old| old.path == ledger.path).unwrap_or(&ledger.clone()));
        }
        self.edits = old.edits;
    }

    pub fn has_unsaved(&self) -> bool {
        self.ledgers.iter().any(Ledger::has_unsaved)
    }

    /// Saves what can be saved, and says whether that brought in other people's decisions.
    pub fn save(&mut self) -> Result<bool> {
        let outcomes: Vec<Result<bool>> =
            self.ledgers.iter_mut().filter(|ledger| ledger.has_unsaved()).map(Ledger::save).collect();
        outcomes.into_iter().try_fold(false, |merged, outcome| Ok(merged | outcome?))
    }

    /// Keeps every decision in one file from now on. What the old files hold is carried over, and they stay as they are.
    pub fn move_to(&mut self, path: &Path) -> Result<()> {
        let mut ledger = Ledger::open(Some(path.to_owned()));
        ledger.check_writable()?;
        ledger
            .edit(Edit { remove: Vec::new(), add: self.ledgers.iter().flat_map(Ledger::all).cloned().collect() }, true);
        *self = Self { ledgers: vec![ledger], shared: true, in_memory: false, edits: self.edits + 1 };
        Ok(())
    }
}

/// A source's name gains folders when a file of the same stem is loaded beside it.
fn is_same_source(a: &str, b: &str) -> bool {
    let ends_with = |long: &str, short: &str| long.strip_suffix(short).is_some_and(|rest| rest.ends_with('/'));
    a == b || ends_with(a, b) || ends_with(b, a)
}
