//! What parameters give away: action selectors, flags, output paths, and programs that the caller supplies.

use super::description::{Lead, Sentence};
use super::name::Name;
use super::token::{Form, Token, sentences, tokens};
use super::vocabulary::{Role, Vocabulary};
use super::{Clue, Confidence, Inference, LIKELY, POSSIBLE, Place, Weight};
use crate::catalog::{Effect, Kind, Param, Tool};
use crate::text::head;

const MAX_DESCRIPTION_BYTES: usize = 240;
const MAX_WORDS: usize = 24;

struct Reader<'a, 't> {
    vocabulary: &'a Vocabulary,
    tool: &'t Tool,
    name: &'a Name<'t>,
    lead: Option<&'a Lead<'t>>,
}

pub fn read<'t>(
    vocabulary: &Vocabulary,
    tool: &'t Tool,
    name: &Name<'t>,
    lead: Option<&Lead<'t>>,
    found: &mut Inference<'t>,
) {
    let reader = Reader { vocabulary, tool, name, lead };
    let mut precaution = None;
    for param in &tool.params {
        if matches!(param.kind, Kind::Integer | Kind::Number) || param.depth > 0 && param.kind == Kind::Boolean {
            continue;
        }
        let words = tokens(vocabulary, &param.name, 6);
        let clue =
            |quote, supports, weight, why| Clue { place: Place::Parameter(&param.name), quote, supports, weight, why };
        let further = Weight::Further(Confidence::Medium);
        if let [word] = &words[..]
            && word.is(Role::Selector)
        {
            reader.actions(param, found);
        }
        if param.depth == 0 && words.iter().any(|word| word.is(Role::Precaution)) {
            precaution =
                Some(clue(&param.name, Effect::Write, Weight::Main(POSSIBLE), "only a change needs this precaution"));
        }
        if param.kind == Kind::Boolean {
            found.clues.extend(
                reader
                    .switch(param, &words)
                    .map(|(quote, effect)| clue(quote, effect, further, "a flag that makes it change something")),
            );
        } else if param.depth == 0 && param.kind != Kind::Object && reader.is_output_path(param, &words) {
            found.clues.push(clue(&param.name, Effect::Write, further, "it writes a file where the caller says"));
        } else if found.open_ended.is_none() {
            found.open_ended =
                reader.open_ended(param, &words).map(|why| clue(&param.name, Effect::Execute, further, why));
        }
    }
    found.clues.extend(precaution);
    // A vague name such as `manage_x` means no more than its actions do.
    if let Some(&(first, _)) =
        found.actions.first().filter(|_| found.actions.iter().all(|(_, effect)| *effect == Some(Effect::None)))
    {
        let vague = name.verb.is_none_or(|(at, verb)| {
            verb.noun_like || verb.light || name.words[at].says_any(&["manage", "handle", "control"])
        });
        let vaguely_led = lead.is_none_or(|lead| lead.word.verb().is_none_or(|verb| verb.noun_like || verb.light));
        if vague && vaguely_led {
            found.clues.retain(|clue| matches!(clue.weight, Weight::Further(_)) || clue.supports == Effect::None);
        }
        let place = Place::Field("actions");
        found.clues.push(Clue {
            place,
            quote: first,
            supports: Effect::None,
            weight: Weight::Main(LIKELY),
            why: "every action reads",
        });
    }
}

impl<'t> Reader<'_, 't> {
    fn describe(&self, param: &'t Param) -> Sentence<'t> {
        let first = sentences(head(&param.description, MAX_DESCRIPTION_BYTES)).next().unwrap_or_default();
        Sentence::new(self.vocabulary, first, MAX_WORDS)
    }

    fn is_named_as_read(&self) -> bool {
        self.name.effect() == Some(Effect::None)
    }

    fn actions(&self, param: &'t Param, found: &mut Inference<'t>) {
        let effect_of = |value: &'t str| {
            let action = Name::parse(self.vocabulary, value, None);
            let is_noun = action.verb.is_some_and(|(_, verb)| verb.noun_like && verb.effect != Effect::None);
            let main = match value {
                "POST" | "PUT" | "PATCH" => Some(Effect::Write),
                _ if action.words.last().is_some_and(|word| word.is(Role::View))
                    && (is_noun || action.verb.is_none()) =>
                {
                    Some(Effect::None)
                }
                _ => action.effect(),
            };
            (
                value,
                action.further_verbs().map(|(_, effect)| effect).chain(main).max(),
                is_noun && value != "POST" && value != "PATCH",
            )
        };
        let actions: Vec<_> = param.values.iter().map(|value| effect_of(value)).collect();
        let any_reads = actions.iter().any(|(_, effect, _)| *effect == Some(Effect::None));
        let description = self.describe(param);
        let narrows = description.has(Role::Narrowing) && !any_reads
            || description.words.iter().take(2).any(|word| word.says("filter"));
        let is_about_acts = self
            .name
            .words
            .iter()
            .any(|word| word.is(Role::Narrowing) || word.says_any(&["can", "requests", "access"]));
        // `mode: text` or `method: merge` names a manner as often as an act.
        let names_acts = !["mode", "method", "step", "task", "function", "tool"].contains(&&*param.name)
            || any_reads && !self.is_named_as_read();
        if narrows
            || self.is_named_as_read() && is_about_acts && !param.required
            || self
                .name
                .words
                .first()
                .is_some_and(|word| word.says_any(&["check", "can", "preview", "estimate", "explain"]))
                && !any_reads
        {
            return;
        }
        let counted = |is_noun: bool| {
            !is_noun || names_acts && (any_reads || !self.is_named_as_read()) && !self.is_named_as_read()
        };
        let actions: Vec<_> = actions
            .into_iter()
            .map(|(value, effect, is_noun)| (value, effect.filter(|_| counted(is_noun)), is_noun))
            .collect();
        let worst = actions
            .iter()
            .filter_map(|&(value, effect, is_noun)| Some((!is_noun, effect?, value)))
            .filter(|(_, effect, _)| *effect != Effect::None)
            .max();
        if let Some((plain, supports, quote)) = worst {
            let weight = Weight::Further(if plain && names_acts { Confidence::High } else { Confidence::Medium });
            found.clues.push(Clue {
                place: Place::Parameter(&param.name),
                quote,
                supports,
                weight,
                why: "one of its actions",
            });
        }
        if names_acts || any_reads || worst.is_some() {
            found.actions.extend(actions.into_iter().map(|(value, effect, _)| (value, effect)));
        }
    }

    /// A boolean such as `mark_read`, or one described as "If true, deletes the message".
    fn switch(&self, param: &'t Param, words: &[Token<'t>]) -> Option<(&'t str, Effect)> {
        let first = words.iter().find(|word| !word.says_any(&["auto", "also", "should", "do", "and"]))?;
        if first.says_any(&[
            "include", "with", "show", "exclude", "only", "is", "has", "skip", "ignore", "hide", "return", "no", "can",
        ]) {
            return None;
        }
        let description = self.describe(param);
        let about_answer = description.has(Role::Result)
            || description.has(Role::Narrowing)
            || words.iter().any(|word| word.is(Role::Result) || word.says_any(&["cache", "only", "time", "date"]));
        if first.is(Role::Switch)
            && first.form == Form::Base
            && (!about_answer || first.says_any(&["mark", "save", "delete"]))
        {
            return Some((&param.name, first.verb().map_or(Effect::Write, |verb| verb.effect)));
        }
        let after_modal = description.words.iter().position(|word| word.says_any(&["may", "will"])).map(|at| at + 1);
        let openings = [description.opening(0), after_modal.and_then(|at| description.opening(at))];
        openings.into_iter().flatten().filter(|_| !about_answer).find_map(|at| {
            let word = &description.words[at];
            let acts = word.base.is(Role::Switch)
                || word.verb().is_some_and(|verb| {
                    verb.effect == Effect::Delete && !word.text.to_lowercase().starts_with("remove") && !verb.noun_like
                });
            let on_object = description.words.get(at + 1).is_some_and(|next| next.is(Role::Determiner));
            let echoes = first.mutating_verb().is_some()
                && first.form == Form::Base
                && on_object
                && !first.says_any(&[
                    "add", "remove", "merge", "split", "truncate", "format", "follow", "resolve", "replace", "fill",
                    "enable", "disable", "refresh", "clean", "compact",
                ]);
            description.change(at).filter(|_| acts || echoes).map(|effect| (description.quote(at), effect))
        })
    }

    fn is_output_path(&self, param: &'t Param, words: &[Token]) -> bool {
        let Some(last) = words.last().filter(|word| word.is(Role::Place) && param.values.is_empty()) else {
            return false;
        };
        let named = words.iter().any(|word| word.is(Role::Output));
        if last.says_any(&["to", "as", "location"]) && !named {
            return false;
        }
        let description = self.describe(param);
        let says = |words: &[&str]| description.words.iter().any(|word| word.says_any(words));
        let saves = description.words.windows(2).any(|pair| {
            pair[1].is(Role::Saving)
                && pair[0].says_any(&["to", "be", "for", "is", "are", "also"])
                && !(pair[1].says("stored") && !pair[0].says("be"))
        }) || description
            .opening(0)
            .is_some_and(|at| description.words[at].says_any(&["save", "write", "saves", "writes"]));
        let is_input =
            says(&["existing", "read", "load", "parse", "analyze", "inspect", "search", "scan", "list", "containing"]);
        let is_folder = words.iter().any(|word| word.says_any(&["dir", "directory", "folder"]));
        let receives =
            is_folder && description.words.windows(2).any(|pair| pair[0].is(Role::Place) && pair[1].says("for"));
        saves || (named || receives) && !is_input
    }

    /// Why this parameter lets the caller decide what happens, if it does.
    fn open_ended(&self, param: &'t Param, words: &[Token]) -> Option<&'static str> {
        let last =
            words.last().filter(|_| param.is_free_text() || param.kind == Kind::Array && param.values.is_empty())?;
        let sibling = |names: &[&str]| {
            self.tool.params.iter().any(|other| {
                other.depth == param.depth && names.iter().any(|name| other.name.eq_ignore_ascii_case(name))
            })
        };
        let verbs =
            || self.name.verb.map(|(at, _)| &self.name.words[at]).into_iter().chain(self.lead.map(|lead| &lead.word));
        let runs = || verbs().any(|word| word.verb().is_some_and(|verb| verb.effect == Effect::Execute));
        let examines = || verbs().any(|word| word.base.is(Role::Examining)) && !runs();
        let names_tool = words[0].says_any(&["tool", "function", "action", "operation", "method"])
            && (words.len() == 1 || last.says_any(&["name", "id", "slug"]));
        if names_tool
            && sibling(&["arguments", "args", "params", "parameters", "input", "payload", "kwargs"])
            && !examines()
        {
            Some("it calls whatever tool the caller names")
        } else if last.says_any(&["path", "endpoint", "url", "uri", "route"]) && !examines() {
            let any_method = self.tool.params.iter().any(|other| {
                other.name.to_lowercase().ends_with("method")
                    && other.values.iter().all(|value| value.bytes().all(|byte| byte.is_ascii_uppercase()))
                    && !other.values.iter().map(|value| &**value).eq(["GET"])
            });
            let is_api = || {
                last.says("endpoint") && (runs() || sibling(&["body"]))
                    || runs() && self.describe(param).words.iter().any(|word| word.says("api"))
            };
            (any_method && (param.required || runs()) || is_api())
                .then_some("it calls whatever API path the caller names")
        } else if last.is(Role::Program) || last.is(Role::MaybeProgram) {
            let description = self.describe(param);
            let names_language = words.iter().chain(&self.name.words).any(|word| word.is(Role::Language))
                || description.has(Role::Language)
                || self.lead.is_some_and(|lead| lead.names_language);
            let is_program = names_language && (last.is(Role::Program) || param.required || runs())
                || runs() && !last.says_any(&["query", "input", "source", "expression"])
                || last.is(Role::Program) && param.required && !self.is_named_as_read();
            let is_filter =
                description.words.iter().take(3).any(|word| word.says_any(&["filter", "name", "natural", "keywords"]));
            (is_program && !is_filter && !examines()).then_some("it runs whatever code or query the caller writes")
        } else {
            None
        }
    }
}
