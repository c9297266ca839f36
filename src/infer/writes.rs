//! Write tools, from the forms that pages offer and the requests that were held. None is ever sent.

use indexmap::IndexMap;
use serde_json::Value;

use super::call::{BodyKind, Call, Part, Place};
use super::endpoint::Key;
use super::inputs::is_blank;
use super::markup::offers::{self, ControlKind, Form};
use super::names::{self, Noun};
use super::params::{free_name, is_safe, slot_name};
use super::route::{Piece, is_id};
use super::sample::{Sample, Write};
use super::{Draft, Evidence, request, tokens};
use crate::extract::json::plain;
use crate::spec::{Effect, Extraction, Param, ParamType, Proof, Token, Tool, Via, placeholder};
use crate::words::{listed, mentions};

pub fn drafts(writes: &[Write], samples: &[Sample<'_>], evidence: &Evidence<'_>) -> Vec<Draft> {
    let mut found: IndexMap<Key, Draft> = IndexMap::new();
    for write in writes {
        let mut builder = Builder::new(&write.call, evidence);
        builder.add_sent(write, evidence);
        builder.finish(&write.reason, evidence, &mut found);
    }
    let reads: Vec<Key> = samples
        .iter()
        .map(|sample| Key::of(&sample.call, &evidence.router))
        .collect();
    for page in samples.iter().filter_map(Sample::page) {
        for form in offers::forms(page)
            .iter()
            .filter(|form| is_for_writing(form, &page.url))
        {
            let mut call = Call::of(&form.action, evidence.charset);
            call.method = "POST".to_owned();
            call.body = if form.multipart {
                BodyKind::Multipart
            } else {
                BodyKind::Form
            };
            let hidden = form
                .controls
                .iter()
                .filter(|control| control.kind == ControlKind::Hidden);
            call.add_pairs(
                Part::Body,
                hidden
                    .filter_map(|control| Some((control.name.clone(), control.value.clone()?)))
                    .collect(),
            );
            let mut builder = Builder::new(&call, evidence);
            builder.add_form(form, &call, &page.url);
            if !reads.contains(&builder.key) {
                builder.finish("a form that posts", evidence, &mut found);
            }
        }
    }
    found.into_values().take(MAX_WRITES).collect()
}

fn is_for_writing(form: &Form, page: &url::Url) -> bool {
    let has = |kind| form.controls.iter().any(|control| control.kind == kind);
    let searches = form.controls.iter().any(|control| {
        control.kind == ControlKind::Text && super::inputs::is_search_name(&control.name)
    });
    form.method == "POST"
        && !form.is_aimed_by_script
        && form.action.origin() == page.origin()
        && has(ControlKind::Text)
        && !has(ControlKind::Password)
        && !searches
}

struct Builder {
    key: Key,
    params: IndexMap<String, Param>,
    tokens: IndexMap<String, Token>,
    open: Vec<String>,
    slots: IndexMap<Place, Value>,
    /// The label or name of the button that sends it.
    button: String,
}

impl Builder {
    fn new(call: &Call, evidence: &Evidence<'_>) -> Self {
        let (params, tokens, open, slots, button) = Default::default();
        let mut builder = Self {
            key: Key::of(call, &evidence.router),
            params,
            tokens,
            open,
            slots,
            button,
        };
        let (routed, entry) = (
            evidence.router.route(call),
            evidence.router.route(&evidence.entry),
        );
        let open =
            (0..routed.route.len()).filter(|at| matches!(routed.route[*at], Piece::Open { .. }));
        for (number, at) in open.enumerate() {
            let (value, spans) = routed.values[number].clone();
            let is_context =
                at + 1 < routed.route.len() && entry.route.get(..=at) == routed.route.get(..=at);
            let default = is_context.then(|| Value::from(entry.values[number].0.as_str()));
            let wanted = if is_id(&value) { "id" } else { "name" };
            let examples = vec![default.clone().unwrap_or(value.into())];
            let param = Param {
                required: default.is_none(),
                default,
                examples,
                spans_segments: spans,
                ..Param::default()
            };
            let template = builder.add_param(wanted, param);
            builder.open.push(template);
        }
        builder
    }

    fn add_sent(&mut self, write: &Write, evidence: &Evidence<'_>) {
        for (place, value) in &write.call.slots {
            let is_frame =
                self.key.operation.is_some() && !place.names().any(|name| name == "variables");
            let is_fixed = is_frame
                || place.part == Part::Header
                || place.names_action()
                || is_blank(value) && !value.is_string();
            let kind = match value {
                Value::Bool(_) => ParamType::Boolean,
                Value::Number(number) if number.is_f64() => ParamType::Number,
                Value::Number(_) => ParamType::Integer,
                Value::Array(_) => ParamType::List,
                _ => ParamType::String,
            };
            let template =
                match tokens::trace(place, &plain(value), write.order, evidence.recording) {
                    tokens::Trace::From(token) => self.add_token(place.name(), token).into(),
                    tokens::Trace::Secret => continue,
                    tokens::Trace::Plain if is_fixed => request::constant(value),
                    tokens::Trace::Plain => {
                        let example = super::supply::as_argument(value, kind)
                            .filter(is_safe)
                            .unwrap_or("text".into());
                        let param = Param {
                            kind,
                            required: !is_blank(value),
                            examples: vec![example],
                            ..Param::default()
                        };
                        self.add_param(&slot_name(place), param).into()
                    }
                };
            self.slots.insert(place.clone(), template);
        }
    }

    fn add_form(&mut self, form: &Form, call: &Call, page: &url::Url) {
        for (place, value) in &call.slots {
            let is_token = tokens::names_token(place.name())
                || crate::secrets::holds_placeholder(&plain(value));
            let take = tokens::named_attribute("input", place.name(), "value")
                .filter(|_| is_token && !is_blank(value));
            let template = match take {
                Some(take) => self
                    .add_token(
                        place.name(),
                        Token {
                            from: page.clone(),
                            take,
                        },
                    )
                    .into(),
                None if super::inputs::names_id(place) && !is_blank(value) && is_safe(value) => {
                    let known = self
                        .params
                        .iter()
                        .find(|(_, param)| param.examples == [value.clone()])
                        .map(|(name, _)| placeholder(name));
                    let param = Param {
                        required: true,
                        examples: vec![value.clone()],
                        ..Param::default()
                    };
                    known
                        .unwrap_or_else(|| self.add_param(&slot_name(place), param))
                        .into()
                }
                None => request::constant(value),
            };
            self.slots.insert(place.clone(), template);
        }
        let only_text = form
            .controls
            .iter()
            .filter(|control| control.kind == ControlKind::Text)
            .count()
            == 1;
        for control in form.controls.iter().take(MAX_FORM_PARAMS) {
            let place = Place::named(Part::Body, &control.name);
            let preset = control
                .value
                .clone()
                .filter(|value| !value.trim().is_empty())
                .map(Value::from)
                .filter(is_safe);
            let options = control
                .options
                .iter()
                .filter(|(value, label)| !value.is_empty() && is_safe(&label.as_str().into()));
            let template = match control.kind {
                ControlKind::Button if self.button.is_empty() => {
                    self.button = format!("{} {}", control.name, control.options[0].1);
                    request::constant(&control.options[0].0.as_str().into())
                }
                ControlKind::Text => {
                    let examples = vec![preset.unwrap_or("text".into())];
                    let param = Param {
                        required: control.required || only_text,
                        examples,
                        ..Param::default()
                    };
                    self.add_param(&slot_name(&place), param).into()
                }
                ControlKind::Choice if options.clone().next().is_some() => {
                    let wire = options
                        .clone()
                        .filter(|(value, _)| is_id(value))
                        .take(MAX_OPTIONS);
                    let shown = |(value, label): &(String, String)| {
                        Value::from(if is_id(value) { label } else { value }.as_str())
                    };
                    let param = Param {
                        required: control.required && preset.is_none(),
                        examples: options.clone().take(5).map(shown).collect(),
                        wire: wire
                            .map(|(value, label)| (label.clone(), value.as_str().into()))
                            .collect(),
                        default: preset,
                        ..Param::default()
                    };
                    self.add_param(&slot_name(&place), param).into()
                }
                _ => continue,
            };
            self.slots.insert(place, template);
        }
    }

    fn add_param(&mut self, wanted: &str, param: Param) -> String {
        let name = self.free(wanted);
        self.params.insert(name.clone(), param);
        placeholder(&name)
    }

    fn add_token(&mut self, wanted: &str, token: Token) -> String {
        let name = self.free(wanted);
        self.tokens.insert(name.clone(), token);
        placeholder(&name)
    }

    fn free(&self, wanted: &str) -> String {
        free_name(wanted, |name| {
            self.params.contains_key(name) || self.tokens.contains_key(name)
        })
    }

    fn finish(self, reason: &str, evidence: &Evidence<'_>, found: &mut IndexMap<Key, Draft>) {
        let phrases = names::phrases(&self.key);
        let is_session = phrases
            .iter()
            .flatten()
            .any(|word| listed("login signin session oauth", word));
        let is_foreign =
            self.key.origin != evidence.entry.origin && !evidence.recording.steps.is_empty();
        if is_session || is_foreign || found.contains_key(&self.key) {
            return;
        }
        let noun = self.noun(phrases);
        let tool = Tool {
            name: String::new(),
            description: String::new(),
            enabled: false,
            effect: Effect::Write,
            via: Via::Http,
            request: request::build(&self.key, &self.open, &self.slots, evidence.charset),
            params: self.params,
            tokens: self.tokens,
            result: Extraction::default(),
            paging: None,
            proof: Proof {
                reason: "wma never sends a write to try it".to_owned(),
                ..Proof::default()
            },
            evidence: vec![format!("a write: {reason}")],
        };
        found.insert(self.key, Draft::new(usize::MAX - found.len(), tool, noun));
    }

    fn noun(&self, phrases: Vec<Vec<String>>) -> Noun {
        let is_verb = |word: &String| listed(VERBS, word);
        let named = phrases
            .iter()
            .take(2)
            .flatten()
            .find(|word| is_verb(word))
            .cloned();
        let ends_open = self
            .key
            .route
            .iter()
            .rev()
            .take(2)
            .any(|piece| matches!(piece, Piece::Open { .. }));
        let verb = match (named.as_deref(), self.key.method.as_str()) {
            (Some("new"), _) => "create",
            (Some(verb), _) => verb,
            (None, "DELETE") => "delete",
            (None, "PUT" | "PATCH") => "update",
            (None, _) if mentions(&self.button, "save") => {
                if ends_open {
                    "update"
                } else {
                    "save"
                }
            }
            (None, _) => "submit",
        };
        let mut things = phrases
            .into_iter()
            .map(|phrase| {
                phrase
                    .into_iter()
                    .filter(|w| !is_verb(w) && w != "mutation")
                    .collect::<Vec<_>>()
            })
            .filter(|p| !p.is_empty());
        let mut words = things.next().unwrap_or(vec!["page".to_owned()]);
        if let Some(last) = words.last_mut() {
            *last = names::singular(last);
        }
        Noun {
            words,
            context: things.flatten().collect(),
            verb: Some(verb.to_owned()),
        }
    }
}

const MAX_WRITES: usize = 25;
const MAX_FORM_PARAMS: usize = 40;
const MAX_OPTIONS: usize = 100;
const VERBS: &str = "new add create save update edit delete remove send post upload move rename set \
    toggle close open report submit logout star follow subscribe publish launch";
