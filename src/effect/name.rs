//! Finds the verb of a tool's name: first, last, or after a prefix that its neighbours share.

use rustc_hash::{FxHashMap, FxHashSet};

use super::description::Lead;
use super::token::{Form, Token, derived_verb, tokens};
use super::vocabulary::{Role, Verb, Vocabulary};
use super::{CLEAR, Clue, Confidence, HINT, LIKELY, POSSIBLE, Place, READING_NAME, Weight};
use crate::catalog::{Effect, Tool};
use crate::text::words;

const MAX_WORDS: usize = 16;
/// A habit shows in this many names; reading more would only cost time.
const NAMES_SAMPLED: usize = 2000;

/// First words that, in one source, name a product or a resource rather than an act.
#[derive(Debug, Default)]
pub struct Prefixes {
    /// Look like verbs, as `protect` does in `protect_list_cameras`.
    nouns: FxHashSet<String>,
    /// Starts most names, and so tells no tool from another.
    product: Option<String>,
}

impl Prefixes {
    pub fn of(tools: &[Tool], vocabulary: &Vocabulary) -> Self {
        // For each first word: the names that start so, and those of them that go on to another plain verb.
        let mut starts = FxHashMap::<&str, (usize, usize)>::default();
        let sample = tools.iter().step_by(tools.len().div_ceil(NAMES_SAMPLED).max(1));
        let sampled = sample.len();
        for tool in sample {
            let name = tokens(vocabulary, own_part(&tool.name), MAX_WORDS);
            let Some(first) = words(own_part(&tool.name)).next() else { continue };
            let mut later = name.iter().skip(1).take_while(|word| !word.is(Role::Conjunction));
            let tally = starts.entry(first.text).or_default();
            tally.0 += 1;
            tally.1 += usize::from(later.any(|word| base_verb(word).is_some_and(|verb| !verb.noun_like)));
        }
        let is_noun = |&(_, &(all, with_verb)): &(&&str, &(usize, usize))| all >= 3 && with_verb * 2 > all;
        let is_product = |&(word, &(all, _)): &(&&str, &(usize, usize))| {
            all >= 3 && all * 2 > sampled && vocabulary.get(&word.to_lowercase()).verb.is_none()
        };
        let product = starts.iter().find(|start| is_product(start) || is_noun(start) && start.1.0 * 2 > sampled);
        Self {
            nouns: starts.iter().filter(is_noun).map(|(word, _)| word.to_string()).collect(),
            product: product.map(|(word, _)| word.to_string()),
        }
    }

    /// The name without its prefix, if it has a word besides.
    fn strip<'t>(&self, name: &'t str, nouns_too: bool) -> &'t str {
        let name = own_part(name);
        let mut parts = words(name);
        match (parts.next(), parts.next()) {
            (Some(first), Some(second))
                if self.product.as_deref() == Some(first.text) || nouns_too && self.nouns.contains(first.text) =>
            {
                &name[second.start..]
            }
            _ => name,
        }
    }
}

/// Clients put the server's name in front, as in `mcp__server__tool`.
fn own_part(name: &str) -> &str {
    name.strip_prefix("mcp__").and_then(|rest| rest.split_once("__")).map_or(name, |(_, own)| own)
}

/// In a name, `runs` is a plural and `running` an adjective.
fn base_verb(word: &Token) -> Option<Verb> {
    word.verb().filter(|_| word.form == Form::Base)
}

/// A name's words, and which of them is its verb.
pub struct Name<'t> {
    pub words: Vec<Token<'t>>,
    pub verb: Option<(usize, Verb)>,
}

impl<'t> Name<'t> {
    /// Also reads the value of an action selector, for which there is no description to ask.
    pub fn parse(vocabulary: &Vocabulary, text: &'t str, lead: Option<&Lead>) -> Self {
        let words = tokens(vocabulary, text, MAX_WORDS);
        let is_modifier = |word: &&Token| word.is(Role::Filler) && word.entry.verb.is_none();
        let start = words.iter().take_while(is_modifier).count();
        let verbs: Vec<(usize, Verb)> = (start..words.len())
            .take_while(|&at| at == start || !words[at].is(Role::Preposition))
            .filter_map(|at| {
                let derived = || derived_verb(vocabulary, &words[at]).filter(|_| !words[at].text.ends_with('s'));
                Some((
                    at,
                    base_verb(&words[at])
                        .or_else(derived)
                        .filter(|verb| !verb.comes_last || !words[at].text.is_ascii())?,
                ))
            })
            .collect();
        let described_as_read = lead.is_some_and(|lead| lead.effect == Some(Effect::None));
        let clear = verbs.iter().find(|(_, verb)| !verb.noun_like);
        let echoed = verbs.iter().find(|(at, _)| lead.is_some_and(|lead| lead.repeats(&words[*at])));
        let (first, last) =
            (verbs.first().filter(|(at, _)| *at == start), verbs.last().filter(|(at, _)| at + 1 == words.len()));
        let reads = |found: &&(usize, Verb)| found.1.effect == Effect::None;
        let chosen = match first {
            Some((_, verb)) if !verb.noun_like => first,
            // `list_delete_markers` reads and `list_item_delete` doesn't; only the description can tell.
            Some((_, verb)) if verb.effect == Effect::None => {
                let later =
                    clear.filter(|(at, _)| lead.is_some() && !described_as_read || *at > start + 1 && last == clear);
                echoed.or(later.filter(|_| !described_as_read)).or(first)
            }
            _ => clear
                .or(echoed)
                .or(last.filter(reads))
                .or(first)
                .or(verbs.iter().find(reads))
                .or(last)
                .or(verbs.first()),
        };
        let verb = chosen.map(|&(at, verb)| (at, Verb { noun_like: verb.noun_like && chosen != echoed, ..verb }));
        Self { words, verb }
    }

    /// The effect of the verb, which for `run_query` is that of its object.
    pub fn effect(&self) -> Option<Effect> {
        let (at, verb) = self.verb?;
        let reading = verb.light
            && verb.effect == Effect::Execute
            && self.words[at + 1..].last().is_some_and(|word| word.is(Role::Reading));
        let searching = verb.light
            && self.words.get(at + 1).is_some_and(|word| word.says("search"))
            && !self.words[at].says("create");
        Some(if reading || searching { Effect::None } else { verb.effect })
    }

    /// Verbs that change something, joined on with `and` or `or`.
    pub fn further_verbs(&self) -> impl Iterator<Item = (&Token<'t>, Effect)> {
        self.words.windows(3).filter(|three| three[1].is(Role::Conjunction)).filter_map(|three| {
            let verb = base_verb(&three[2]).filter(|verb| !verb.noun_like || base_verb(&three[0]).is_some())?;
            (verb.effect != Effect::None).then_some((&three[2], verb.effect))
        })
    }
}

pub fn read<'t>(
    vocabulary: &Vocabulary,
    prefixes: &Prefixes,
    name: &'t str,
    lead: Option<&Lead>,
    clues: &mut Vec<Clue<'t>>,
) -> Name<'t> {
    let name = Name::parse(vocabulary, prefixes.strip(name, true), lead);
    let mut clue = |word: &Token<'t>, supports, weight, why| {
        clues.push(Clue { place: Place::Name, quote: word.text, supports, weight, why })
    };
    let described_as_read = lead.is_some_and(|lead| lead.effect == Some(Effect::None));
    let mut leads = false;
    if let Some(((at, verb), effect)) = name.verb.zip(name.effect()) {
        leads = at == 0 || !verb.noun_like;
        let weight = match effect {
            Effect::None if verb.light => HINT,
            Effect::None if leads => READING_NAME,
            Effect::None => POSSIBLE,
            _ if verb.light && described_as_read => LIKELY,
            _ if !verb.noun_like => CLEAR,
            _ if at == 0 || at + 1 == name.words.len() => LIKELY,
            _ => POSSIBLE,
        };
        clue(&name.words[at], effect, Weight::Main(weight), "the verb of its name");
    }
    if let Some(last) = name.words.last().filter(|word| word.is(Role::View) && name.effect() != Some(Effect::None))
        && (!leads || described_as_read)
    {
        clue(last, Effect::None, Weight::Main(POSSIBLE), "names something to look at");
    }
    for (word, effect) in name.further_verbs() {
        clue(word, effect, Weight::Further(Confidence::High), "a second verb in its name");
    }
    name
}

pub fn subject<'t>(vocabulary: &Vocabulary, prefixes: &Prefixes, name: &'t str) -> Option<&'t str> {
    let name = Name::parse(vocabulary, prefixes.strip(name, false), None);
    let is_noun = |&(at, word): &(usize, &Token)| {
        let grammar = [Role::Determiner, Role::Conjunction, Role::Preposition].iter().any(|role| word.is(*role));
        let verb = name.verb.is_some_and(|(verb, _)| verb == at) || base_verb(word).is_some_and(|verb| !verb.noun_like);
        !grammar && !verb && word.text.len() > 1 && word.text.starts_with(char::is_alphabetic)
    };
    name.words.iter().enumerate().find(is_noun).map(|(_, word)| word.text)
}
