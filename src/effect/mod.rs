//! What a tool's own metadata says that it does, whatever its label claims.
//!
//! Two kinds of evidence are kept apart. The *main* verb, read from the name and the description, is weighed for
//! and against. A *further* effect (an action, a flag, an output path, a second verb) stands on its own, since a
//! tool that reads can also write.

mod description;
mod name;
mod schema;
mod token;
mod vocabulary;

use std::fmt;

pub use name::Prefixes;
pub use vocabulary::Vocabulary;

use crate::catalog::{Effect, Risk, Tool};
use vocabulary::Role;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Confidence {
    Low,
    Medium,
    High,
}

impl Confidence {
    pub fn name(self) -> &'static str {
        ["low", "medium", "high"][self as usize]
    }
}

impl fmt::Display for Confidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Where in a tool a quote comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place<'t> {
    Name,
    Description,
    Parameter(&'t str),
    Field(&'static str),
}

impl fmt::Display for Place<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Place::Name => f.write_str("name"),
            Place::Description => f.write_str("description"),
            Place::Parameter(name) => write!(f, "parameters.{name}"),
            Place::Field(field) => f.write_str(field),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Weight {
    /// Counts this much in the contest over the main verb.
    Main(u8),
    Further(Confidence),
}

#[derive(Clone, Debug)]
pub struct Clue<'t> {
    pub place: Place<'t>,
    pub quote: &'t str,
    pub supports: Effect,
    pub weight: Weight,
    pub why: &'static str,
}

/// A verb that can be nothing else. One in the name or the description outweighs a reading verb in the other.
const CLEAR: u8 = 5;
const READING_NAME: u8 = 4;
const LIKELY: u8 = 3;
const POSSIBLE: u8 = 2;
const HINT: u8 = 1;

#[derive(Clone, Debug, Default)]
pub struct Inference<'t> {
    /// `None` when there is no evidence either way.
    pub verdict: Option<(Effect, Confidence)>,
    pub clues: Vec<Clue<'t>>,
    /// The parameter through which the caller decides what happens.
    pub open_ended: Option<Clue<'t>>,
    /// Each value of an action selector, with its effect where that can be told.
    pub actions: Vec<(&'t str, Option<Effect>)>,
}

impl Inference<'_> {
    pub fn effect(&self) -> Option<Effect> {
        self.verdict.map(|(effect, _)| effect)
    }
}

pub fn infer<'t>(tool: &'t Tool, vocabulary: &Vocabulary, prefixes: &Prefixes) -> Inference<'t> {
    let mut inference = Inference::default();
    let lead = description::lead(vocabulary, &tool.description, &mut inference.clues);
    let name = name::read(vocabulary, prefixes, &tool.name, lead.as_ref(), &mut inference.clues);
    schema::read(vocabulary, tool, &name, lead.as_ref(), &mut inference);
    metadata(vocabulary, tool, &mut inference.clues);
    inference.verdict = weigh(&inference.clues);
    // Later sentences mostly speak of other tools, so they are read only while the question is open.
    if !matches!(inference.verdict, Some((effect, Confidence::High)) if effect != Effect::None) {
        description::remarks(vocabulary, tool, &mut inference.clues);
        inference.verdict = weigh(&inference.clues);
    }
    inference
}

/// The word of a name that says what the tool works on: `issue` in `github_create_issue`.
pub fn subject<'t>(name: &'t str, vocabulary: &Vocabulary, prefixes: &Prefixes) -> Option<&'t str> {
    name::subject(vocabulary, prefixes, name)
}

fn metadata<'t>(vocabulary: &Vocabulary, tool: &'t Tool, clues: &mut Vec<Clue<'t>>) {
    let mut hint = |field, quote, why| {
        clues.push(Clue {
            place: Place::Field(field),
            quote,
            supports: Effect::Write,
            weight: Weight::Main(HINT),
            why,
        });
    };
    let writes = |permission: &str| {
        vocabulary.get(permission.rsplit(['.', ':', '_']).next().unwrap_or_default()).is(Role::WriteGrant)
    };
    if let Some(first) = tool.guard.permission_names().next().filter(|_| tool.guard.permission_names().all(writes)) {
        hint("required_permissions", first, "a permission to change things");
    }
    if tool.guard.asks_first() {
        hint(
            if tool.guard.always_confirm { "always_confirm" } else { "requires_approval" },
            "true",
            "reads rarely need approval",
        );
    }
    if tool.guard.risk == Risk::High {
        hint("risk_level", "high", "reads are rarely high risk");
    }
}

fn weigh(clues: &[Clue]) -> Option<(Effect, Confidence)> {
    let (mut changes, mut reads) = (0u8, 0u8);
    let (mut strongest, mut further) = ((0, Effect::Write), None);
    for clue in clues {
        match clue.weight {
            Weight::Main(weight) if clue.supports == Effect::None => reads = reads.saturating_add(weight),
            Weight::Main(weight) => {
                changes = changes.saturating_add(weight);
                // The name is read last, and wins a tie.
                strongest = if weight >= strongest.0 { (weight, clue.supports) } else { strongest };
            }
            Weight::Further(sure) => {
                let (effect, confidence) = further.unwrap_or((clue.supports, sure));
                further = Some((effect.max(clue.supports), confidence.max(sure)));
            }
        }
    }
    let confidence = |margin, high| match margin {
        _ if margin >= high => Confidence::High,
        POSSIBLE.. => Confidence::Medium,
        _ => Confidence::Low,
    };
    let main = (changes > reads).then(|| (strongest.1, confidence(changes - reads, CLEAR)));
    match (main, further) {
        (Some(main), Some(further)) => Some((main.0.max(further.0), main.1.max(further.1))),
        (None, None) => (reads > 0).then(|| (Effect::None, confidence(reads - changes, CLEAR + HINT))),
        _ => main.or(further),
    }
}
