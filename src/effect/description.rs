//! Reads a description: its first clause says what the tool does, and later ones seldom do.

use super::token::{Form, Gap, Token, derived_verb, sentences, tokens};
use super::vocabulary::{Role, Verb, Vocabulary};
use super::{CLEAR, Clue, Confidence, HINT, LIKELY, POSSIBLE, Place, Weight};
use crate::catalog::{Effect, Kind, Tool};
use crate::text::{fold, head, is_ideograph};

const MAX_BYTES: usize = 1500;
const MAX_WORDS: usize = 48;
/// Headings and labels may come before the sentence that matters.
const OPENING_SENTENCES: usize = 4;

/// The verb with which a description opens.
pub struct Lead<'t> {
    pub word: Token<'t>,
    /// `None` for a verb that says nothing, such as `generate`.
    pub effect: Option<Effect>,
    /// Plainly used as a verb.
    pub sure: bool,
    /// The sentence names a programming or query language.
    pub names_language: bool,
}

impl Lead<'_> {
    pub fn repeats(&self, word: &Token) -> bool {
        let stem = head(word.text, word.text.len().saturating_sub(1).max(3));
        self.sure && self.word.verb() == word.verb() && head(self.word.text, stem.len()).eq_ignore_ascii_case(stem)
    }
}

/// One sentence, looked up.
pub struct Sentence<'t> {
    text: &'t str,
    pub words: Vec<Token<'t>>,
}

impl<'t> Sentence<'t> {
    pub fn new(vocabulary: &Vocabulary, text: &'t str, most: usize) -> Self {
        Self { text, words: tokens(vocabulary, text, most) }
    }

    pub fn has(&self, role: Role) -> bool {
        self.words.iter().any(|word| word.is(role))
    }

    /// A word and the few after it in its clause.
    pub fn quote(&self, at: usize) -> &'t str {
        let more = self.words[at + 1..]
            .iter()
            .take(3)
            .take_while(|word| matches!(word.gap, Gap::Space | Gap::Glued) && !word.in_brackets);
        &self.text[self.words[at].range.start..more.last().unwrap_or(&self.words[at]).range.end]
    }

    fn next_is(&self, at: usize, role: Role) -> bool {
        self.words.get(at + 1).is_some_and(|next| next.is(role) && next.gap == Gap::Space)
    }

    /// The words of a verb's object, up to the first preposition.
    fn object(&self, at: usize) -> impl Iterator<Item = &Token<'t>> {
        let ends = |word: &Token| {
            word.is(Role::Preposition) || word.is(Role::Relative) || word.is(Role::Conjunction) || word.says("to")
        };
        self.words[at + 1..].iter().take(5).take_while(move |word| !ends(word))
    }

    /// Where the verb should be, after openings such as "Use this tool to".
    pub fn opening(&self, from: usize) -> Option<usize> {
        let skipped = |word: &Token| {
            let adverb = word.text.len() > 4 && word.text.ends_with("ly") && !word.base.is_known();
            word.is(Role::Filler)
                || word.is(Role::Denial)
                || word.in_brackets
                || adverb
                || word.text.starts_with(|c: char| c.is_ascii_digit())
        };
        let at = (from..self.words.len()).find(|&at| !skipped(&self.words[at]))?;
        let after_article =
            at > from && self.words[at - 1].says_any(&["a", "an", "the", "user"]) && !self.words[at - 1].in_brackets;
        let in_identifier = self.words.get(at + 1).is_some_and(|next| next.gap == Gap::Glued);
        (!after_article && !in_identifier).then_some(at)
    }

    /// The effect of a verb, given its object: "runs a search" and "creates a summary" only read.
    fn effect(&self, at: usize, verb: Verb) -> Effect {
        let makes = verb.effect == Effect::Write && !self.words[at].text.to_ascii_lowercase().starts_with("start");
        let harmless = if makes { Role::Result } else { Role::Reading };
        if verb.light && self.object(at).any(|word| word.is(harmless) || word.is(Role::Denial)) {
            Effect::None
        } else {
            verb.effect
        }
    }

    /// A verb that changes state, unless what it changes is only the answer.
    pub fn change(&self, at: usize) -> Option<Effect> {
        let verb = self.words[at].mutating_verb()?;
        let denied = self.words.get(at + 1).is_some_and(|next| next.is(Role::Aside));
        let shapes_answer = self.words[at + 1..].iter().take(8).any(|word| word.is(Role::Result));
        let to_disk = self.words[at].base.is(Role::Saving)
            && self.words[at + 1..].iter().any(|word| word.says_any(&["disk", "file", "folder", "directory"]));
        Some(self.effect(at, verb)).filter(|effect| *effect != Effect::None && !denied && (!shapes_answer || to_disk))
    }

    /// Verbs joined to the one at `lead`: "list, create or close", "fetches messages and marks them read".
    fn joined_verbs(&self, lead: usize, lists_actions: bool) -> Vec<(usize, Effect)> {
        let (mut found, mut in_chain, mut in_relative) = (Vec::new(), true, false);
        for at in lead + 1..self.words.len() {
            let (word, before) = (&self.words[at], &self.words[at - 1]);
            if word.is(Role::Aside) && !word.in_brackets
                || before.says("to") && word.verb().is_some_and(|verb| !verb.noun_like)
            {
                break;
            }
            in_relative |= word.is(Role::Relative);
            in_chain |= lists_actions && (word.gap == Gap::Colon || word.in_brackets && !before.in_brackets);
            let after_adverb = before.text.ends_with("ly")
                && (before.gap == Gap::Comma || at > 1 && self.words[at - 2].is(Role::Conjunction));
            let joined = before.is(Role::Conjunction) || matches!(word.gap, Gap::Comma | Gap::Colon) || after_adverb;
            let Some(verb) = word.verb().filter(|_| joined || in_chain && lists_actions) else {
                in_chain &= word.is(Role::Conjunction) || lists_actions;
                continue;
            };
            let agrees = word.form == self.words[lead].form
                || lists_actions
                || word.form == Form::Gerund && word.gap == Gap::Comma;
            let has_object = self.next_is(at, if in_relative { Role::Pronoun } else { Role::Determiner });
            let offered =
                before.says("or") && before.gap == Gap::Comma || after_adverb || word.text.starts_with(is_ideograph);
            let plain = !verb.noun_like
                && !in_relative
                && (offered || word.form == Form::ThirdPerson && before.is(Role::Conjunction));
            let chained = in_chain
                && joined
                && (!verb.noun_like
                    || !lists_actions
                        && !verb.comes_last
                        && self.words[lead].verb().is_some_and(|lead| !lead.noun_like));
            if agrees && (chained || (has_object || plain) && joined && !word.in_brackets) {
                found.extend(self.change(at).map(|effect| (at, effect)));
            }
        }
        found
    }

    /// The most dangerous verb of a sentence that ends in its verbs, as Persian and Azerbaijani ones do.
    fn closing_verb(&self, vocabulary: &Vocabulary) -> Option<(usize, Verb)> {
        let conjugated = |at: usize| {
            let word = &self.words[at];
            let closes = at + 1 == self.words.len() || self.next_is(at, Role::Conjunction) || !word.text.is_ascii();
            match word.entry.verb.filter(|verb| verb.comes_last) {
                Some(verb) => Some(verb).filter(|_| {
                    verb.conjugated
                        || self.next_is(at, Role::Auxiliary)
                        || at + 1 == self.words.len() && word.text < "\u{600}"
                }),
                None if closes && !word.base.is_known() => vocabulary.conjugated(&fold(word.text)),
                None => None,
            }
        };
        let clause = (0..self.words.len()).take_while(|&at| at == 0 || !self.words[at].is(Role::Aside));
        clause
            .filter(|&at| !self.words[at].in_brackets)
            .filter_map(|at| Some((at, conjugated(at)?)))
            .max_by_key(|(_, verb)| verb.effect)
    }

    /// The sentence's main verb, and whether it is plainly used as one. No verb is given for a neutral one.
    fn main_verb(&self, vocabulary: &Vocabulary) -> Option<(usize, Option<Verb>, bool)> {
        let verb_at = |at: usize| {
            let word = &self.words[at];
            let verb = word.verb().or_else(|| derived_verb(vocabulary, word));
            let next = self.words.get(at + 1);
            let is_label = next.is_some_and(|next| next.gap == Gap::Colon);
            let heads_phrase = next.is_some_and(|next| next.says_any(&["of", "for", "is", "are", "about"]));
            let sure = verb.is_some_and(|verb| !verb.noun_like)
                || self.next_is(at, Role::Determiner)
                || !heads_phrase && (word.form == Form::ThirdPerson || at > 0 && self.words[at - 1].says("to"));
            let is_noun = !sure
                && (heads_phrase || word.form == Form::Gerund)
                && verb.is_some_and(|verb| verb.effect != Effect::None);
            ((verb.is_some() || word.base.is(Role::Neutral)) && !is_noun && !is_label).then_some((at, verb, sure))
        };
        let after_label = (1..self.words.len().min(6)).filter(|&at| self.words[at].gap == Gap::Colon);
        let opening = [0].into_iter().chain(after_label).find_map(|from| verb_at(self.opening(from)?));
        let is_english = opening.is_some_and(|(at, ..)| self.words[at].text.is_ascii()) && self.text.is_ascii();
        let closing = if is_english { None } else { self.closing_verb(vocabulary) };
        let opens_with_change =
            opening.is_some_and(|(_, verb, sure)| sure && verb.is_some_and(|verb| verb.effect != Effect::None));
        let chinese =
            || (0..self.words.len()).filter(|&at| self.words[at].text.starts_with(is_ideograph)).find_map(verb_at);
        closing.filter(|_| !opens_with_change).map(|(at, verb)| (at, Some(verb), true)).or(opening).or_else(chinese)
    }
}

fn clue<'t>(quote: &'t str, supports: Effect, weight: Weight, why: &'static str) -> Clue<'t> {
    Clue { place: Place::Description, quote, supports, weight, why }
}

pub fn lead<'t>(vocabulary: &Vocabulary, description: &'t str, clues: &mut Vec<Clue<'t>>) -> Option<Lead<'t>> {
    for text in sentences(head(description, MAX_BYTES)).take(OPENING_SENTENCES) {
        let sentence = Sentence::new(vocabulary, text, MAX_WORDS);
        let words = &sentence.words;
        let is_heading = text.starts_with('#') || text.trim_end_matches('*').ends_with(':') && words.len() <= 3;
        let is_notice = words.first().is_some_and(|word| word.says("deprecated"));
        if is_heading
            || is_notice
            || words.iter().all(|word| word.is(Role::Filler) || word.in_brackets || word.text < ":")
        {
            continue;
        }
        let main = sentence.main_verb(vocabulary);
        let (at, verb, sure) = main.unwrap_or((sentence.opening(0).unwrap_or(0), None, false));
        let mut effect = verb.map(|verb| sentence.effect(at, verb));
        if let Some(effect) = effect {
            let weight = match effect {
                Effect::None if verb.is_some_and(|verb| verb.light) || sure || at == 0 => LIKELY,
                _ if sure => CLEAR,
                _ => POSSIBLE,
            };
            clues.push(clue(
                sentence.quote(at),
                effect,
                Weight::Main(weight),
                "what its description says that it does",
            ));
        } else if main.is_none()
            && !words[at].base.is_known()
            && words[at].text.is_ascii()
            && sentence.next_is(at, Role::Determiner)
        {
            effect = Some(Effect::Write);
            clues.push(clue(
                sentence.quote(at),
                Effect::Write,
                Weight::Main(POSSIBLE),
                "an unknown verb; reads use few verbs",
            ));
        }
        for (at, effect) in sentence.joined_verbs(at, effect.is_none() || !sure && effect != Some(Effect::None)) {
            clues.push(clue(
                sentence.quote(at),
                effect,
                Weight::Further(Confidence::Medium),
                "something else that it does",
            ));
        }
        return Some(Lead { word: words[at].clone(), effect, sure, names_language: sentence.has(Role::Language) });
    }
    None
}

/// What the whole description admits or denies about the tool itself.
pub fn remarks<'t>(vocabulary: &Vocabulary, tool: &'t Tool, clues: &mut Vec<Clue<'t>>) {
    let mut denied = false;
    for (n, text) in sentences(head(&tool.description, MAX_BYTES)).enumerate() {
        // Bullets list fields, options and examples.
        if n > 0 && text.starts_with(['-', '•', '#', '`', '{', '"']) {
            continue;
        }
        let sentence = Sentence::new(vocabulary, text, MAX_WORDS);
        if let Some(word) = sentence.words.iter().find(|word| word.is(Role::Denial)) {
            // "Pass diff to look without changing anything" holds only for that option.
            let optional = sentence
                .words
                .iter()
                .any(|word| word.says_any(&["pass", "set", "if", "when", "unless", "with", "use"]));
            if !optional && !std::mem::replace(&mut denied, true) {
                clues.push(clue(word.text, Effect::None, Weight::Main(POSSIBLE), "it denies changing anything"));
            }
            continue;
        }
        let admitted = admissions(&sentence, n == 0).into_iter().chain(passive_change(&sentence));
        for (at, effect) in admitted {
            clues.push(clue(
                sentence.quote(at),
                effect,
                Weight::Further(Confidence::Medium),
                "a side effect that it admits",
            ));
        }
        if let Some(at) =
            shows_without_arguments(&sentence).filter(|_| tool.top_params().any(|param| param.kind != Kind::Object))
        {
            clues.push(clue(
                sentence.quote(at),
                Effect::Write,
                Weight::Further(Confidence::Medium),
                "only reads when given nothing to set",
            ));
        }
        if n > 0
            && clues.is_empty()
            && let Some(at) = sentence
                .opening(0)
                .filter(|&at| sentence.words[at].verb().is_some_and(|verb| verb.effect == Effect::None))
        {
            clues.push(clue(sentence.quote(at), Effect::None, Weight::Main(HINT), "it speaks only of reading"));
        }
    }
}

/// "Also marks them as read", "This will delete the draft".
fn admissions(sentence: &Sentence, is_first: bool) -> Vec<(usize, Effect)> {
    let words = &sentence.words;
    let after_clause = (1..words.len())
        .filter(|&at| words[at].gap == Gap::Colon || words[at].gap == Gap::Comma && words[0].is(Role::Relative));
    let subject = (0..words.len()).filter(|&at| {
        at > 0 && words[at].says_any(&["it", "this"]) && !words[..at].iter().any(|word| word.is(Role::Aside))
    });
    let mut found = Vec::new();
    for at in [0]
        .into_iter()
        .filter(|_| !is_first)
        .chain(after_clause.take(1))
        .chain(subject)
        .filter_map(|from| sentence.opening(from))
    {
        let Some(verb) = words[at].verb() else { continue };
        let modal = words[..at].iter().rev().take(2).any(|word| word.says_any(&["will", "may"]))
            && !words[..at].iter().any(|word| word.says("you"));
        if words[at].form == Form::ThirdPerson || modal {
            let plain = (!verb.noun_like || sentence.next_is(at, Role::Determiner)) && verb.effect != Effect::Execute;
            found.extend(sentence.change(at).filter(|_| plain).map(|effect| (at, effect)));
            found.extend(sentence.joined_verbs(at, false).into_iter().filter(|(_, effect)| *effect != Effect::Execute));
        }
    }
    found.dedup();
    found
}

/// "Returned messages are marked as read", "a new one is created if none exists".
fn passive_change(sentence: &Sentence) -> Option<(usize, Effect)> {
    let words = &sentence.words;
    let at = (1..words.len()).find(|&at| words[at].is(Role::Changed) && !words[at].in_brackets)?;
    let clause_start = (1..at).rfind(|&at| matches!(words[at].gap, Gap::Comma | Gap::Colon)).unwrap_or(0);
    let (clause, after) = (&words[clause_start..at], &words[at + 1..]);
    let helpers = &clause[clause.len().saturating_sub(3)..];
    let passive = helpers.iter().any(|word| word.says_any(&["is", "are", "be", "gets"]));
    let own_doing = !clause.iter().any(|word| word.is(Role::Aside) || word.is(Role::Relative))
        && !after.iter().take(2).any(|word| word.says("by"));
    let stressed =
        helpers.iter().any(|word| word.says_any(&["will", "also", "then", "automatically", "permanently", "one"]));
    let consequence = after
        .iter()
        .take(5)
        .any(|word| word.says_any(&["read", "seen", "disk", "file", "if", "once", "after", "afterwards"]));
    let effect = if words[at].says_any(&["deleted", "purged", "erased", "dropped", "discarded"]) {
        Effect::Delete
    } else {
        Effect::Write
    };
    (passive && own_doing && (stressed || consequence)).then_some((at, effect))
}

/// "With no arguments, shows the current ones": a getter and a setter in one.
fn shows_without_arguments(sentence: &Sentence) -> Option<usize> {
    let words = &sentence.words;
    let current = words.iter().position(|word| word.says("current"))?;
    let is_nothing = |pair: &[Token]| {
        pair[0].says_any(&["no", "without"])
            && pair[1].says_any(&["arguments", "args", "parameters", "params", "value", "values"])
            || pair[0].says_any(&["omit", "leave"]) && words.iter().any(|word| word.says("to"))
    };
    let reads =
        words[..current].iter().rev().take(3).any(|word| word.verb().is_some_and(|verb| verb.effect == Effect::None));
    let of_setting = words[current + 1..].iter().take(2).any(|word| {
        word.says_any(&["one", "ones", "value", "values", "setting", "settings", "level", "mode", "state"])
    });
    words.windows(2).position(is_nothing).filter(|_| reads && of_setting)
}
