//! A request that a script made, or would have, as a tool. What was entered on the page shows
//! which of its values are inputs.

use indexmap::IndexMap;
use serde_json::{Value, json};
use url::Url;

use super::builder::Builder;
use crate::extract::forms::Field;
use crate::extract::json::plain;
use crate::infer::call::{Part, Place, is_word};
use crate::infer::inputs::{is_blank, names_id};
use crate::infer::params::{is_safe, slot_name};
use crate::infer::sample::Write;
use crate::infer::supply::as_argument;
use crate::infer::tokens::{self, Trace};
use crate::infer::{Evidence, request};
use crate::policy::{ACTION_KEYS, carries_sample};
use crate::recording::{Action, Outcome, Recording, Step};
use crate::spec::{Param, ParamType, literal};
use crate::words::{listed, mentions};

pub struct Sent<'a> {
    pub write: &'a Write,
    pub url: &'a Url,
    /// The page that it was sent from.
    pub page: Option<&'a Url>,
    /// What was typed there, with each field's label, in order.
    entries: Vec<(&'a str, &'a str)>,
    button: &'a str,
}

impl<'a> Sent<'a> {
    /// None for a request that was held only because the explorer was trying forms.
    pub fn new(write: &'a Write, recording: &'a Recording) -> Option<Self> {
        let exchange = &recording.exchanges[write.order];
        let mut sent = Self {
            write,
            url: &exchange.url,
            page: None,
            entries: Vec::new(),
            button: "",
        };
        let Some(cause) = exchange.step.filter(|step| *step < recording.steps.len()) else {
            return Some(sent);
        };
        let before = |at: &usize| {
            let step = &recording.steps[*at];
            step.after
                .filter(|before| before < at && !matches!(step.action, Action::Open { .. }))
        };
        for at in std::iter::successors(Some(cause), before) {
            let step = &recording.steps[at];
            // The page that its own step led to is not the one that sent it.
            let page = step.page.as_ref().filter(|_| at != cause);
            sent.page = sent.page.or(page.map(|page| &page.url));
            match &step.action {
                Action::Type { target, text, .. } if !text.is_empty() => {
                    sent.entries.insert(0, (text, &target.name))
                }
                Action::Click { target } if at == cause => sent.button = &target.name,
                _ => {}
            }
        }

        let is_collateral = matches!(exchange.outcome, Outcome::Held { .. })
            && matches!(recording.steps[cause].action, Action::Open { .. })
            && recording.steps[..cause].iter().any(types_sample);
        // An autosave, a preview or a check, which is no action of anyone's.
        let is_incidental = types_sample(&recording.steps[cause]);
        let is_query = write.call.operation.is_some() && {
            let operations =
                crate::policy::graphql::operations(&exchange.url, exchange.request.body.as_deref());
            operations.iter().all(|operation| operation.reads())
        };
        (!is_collateral && !is_incidental && !is_query).then_some(sent)
    }

    pub fn carries(&self, field: &Field) -> bool {
        self.write
            .call
            .slots
            .keys()
            .any(|place| place.name() == field.name)
    }

    pub fn was_entered(&self, value: &Value) -> bool {
        self.entry_in(value).is_some()
    }

    /// How many of its values were typed on the page.
    pub fn entries_carried(&self) -> usize {
        self.write
            .call
            .slots
            .values()
            .filter(|value| self.was_entered(value))
            .count()
    }

    pub fn build(&self, evidence: &Evidence<'_>) -> Builder {
        let call = &self.write.call;
        let mut builder = Builder::new(call, &self.write.reason, evidence);
        builder.button = self.button.to_owned();
        let knows_entries = self.entries_carried() > 0;
        let mut typed: IndexMap<usize, String> = IndexMap::new();
        for (place, value) in &call.slots {
            let is_frame =
                call.operation.is_some() && !place.names().any(|name| name == "variables");
            let is_fixed = is_frame || place.part == Part::Header || place.names_action();
            let entry = self.entry_in(value).filter(|_| {
                place.part != Part::Header && (!is_frame || carries_sample(&plain(value)))
            });
            let template = if let Some(entry) = entry {
                let (text, label) = self.entries[entry];
                let is_whole = plain(value) == text || value.is_array();
                let param = self.typed_param(value, text, typed.is_empty());
                let name = Some(slot_name(place)).filter(|name| !name.is_empty() && !is_frame);
                let name = name.unwrap_or_else(|| {
                    label.split_whitespace().next().unwrap_or("text").to_owned()
                });
                let template = typed
                    .entry(entry)
                    .or_insert_with(|| builder.add_param(&name, param));
                json!(if is_whole {
                    template.clone()
                } else {
                    self.around(value, &typed)
                })
            } else {
                match tokens::trace(place, &plain(value), self.write.order, evidence.recording) {
                    Trace::From(token) => builder.add_token(place.name(), token).into(),
                    Trace::Secret => continue,
                    Trace::Plain if is_fixed => request::constant(value),
                    Trace::Plain => self.other(&mut builder, place, value, knows_entries),
                }
            };
            builder.slots.insert(place.clone(), template);
        }
        builder
    }

    /// Adds the chosen slots as tokens or constants.
    pub fn add_fixed(
        &self,
        builder: &mut Builder,
        chosen: impl Fn(&Place) -> bool,
        evidence: &Evidence<'_>,
    ) {
        for (place, value) in self
            .write
            .call
            .slots
            .iter()
            .filter(|(place, _)| chosen(place))
        {
            let template =
                match tokens::trace(place, &plain(value), self.write.order, evidence.recording) {
                    Trace::From(token) => builder.add_token(place.name(), token).into(),
                    Trace::Secret => continue,
                    Trace::Plain => request::constant(value),
                };
            builder.slots.insert(place.clone(), template);
        }
    }

    /// Which entry a value is. Only a sample is distinct enough to be found inside longer text.
    fn entry_in(&self, value: &Value) -> Option<usize> {
        let text = plain(
            value
                .as_array()
                .and_then(|items| items.first())
                .unwrap_or(value),
        );
        let holds = |(entry, _): &(&str, &str)| {
            text == *entry || (carries_sample(entry) && text.contains(entry))
        };
        self.entries.iter().position(holds)
    }

    /// The template of a longer string that holds entries.
    fn around(&self, value: &Value, typed: &IndexMap<usize, String>) -> String {
        let put = |text: String, (entry, template): (&usize, &String)| match self.entries[*entry].0
        {
            sample if carries_sample(sample) => text.replace(sample, template),
            _ => text,
        };
        typed.iter().fold(literal(&plain(value)), put)
    }

    fn typed_param(&self, value: &Value, text: &str, is_first: bool) -> Param {
        let kind = kind_of(value);
        let example = match () {
            () if !carries_sample(text) => example(value),
            () if text.contains('@') => json!("name@example.org"),
            () if text.contains("://") => json!("https://example.org/"),
            () => json!("Some text"),
        };
        // A change that left out a field could erase it, unless its method says otherwise.
        let is_change = mentions(
            &format!("{} {}", self.button, self.url.path()),
            "update edit save",
        );
        let (required, default) = match self.write.call.method.as_str() {
            "PATCH" if plain(value) == text => (false, None),
            "POST" if !is_first && !is_change && kind == ParamType::String => {
                (false, Some(json!("")))
            }
            _ => (true, None),
        };
        Param {
            kind,
            required,
            default,
            examples: vec![example],
            ..Param::default()
        }
    }

    /// The template of a value that nobody was seen to type.
    fn other(
        &self,
        builder: &mut Builder,
        place: &Place,
        value: &Value,
        knows_entries: bool,
    ) -> Value {
        let text = plain(value);
        let parts = value.as_array().map_or(vec![text.clone()], |items| {
            items.iter().map(plain).collect()
        });
        let in_address = self.page.is_some_and(|page| {
            let segments: Vec<&str> = page.path().split('/').skip(2).collect();
            let in_query = page
                .query_pairs()
                .any(|(key, value)| value == text && !listed(ACTION_KEYS, &key));
            in_query || parts.iter().all(|part| segments.contains(&part.as_str()))
        });
        let is_setting = value.is_boolean() || value.is_number() || is_word(&text);
        let param = Param {
            kind: kind_of(value),
            examples: vec![example(value)],
            ..Param::default()
        };
        let param = match () {
            () if is_blank(value) && (knows_entries || !value.is_string()) => {
                return request::constant(value);
            }
            () if value.is_object() => return request::constant(value),
            () if names_id(place) && value.is_string() && !is_blank(value) => {
                return builder.record(&slot_name(place), &text).into();
            }
            () if names_id(place) || in_address || !knows_entries => Param {
                required: !is_blank(value),
                ..param
            },
            () if is_setting && is_safe(value) => Param {
                default: Some(value.clone()),
                ..param
            },
            () => return request::constant(value),
        };
        builder.add_param(&slot_name(place), param).into()
    }
}

pub fn types_sample(step: &Step) -> bool {
    matches!(&step.action, Action::Type { text, .. } if carries_sample(text))
}

fn kind_of(value: &Value) -> ParamType {
    match value {
        Value::Bool(_) => ParamType::Boolean,
        Value::Number(number) if number.is_f64() => ParamType::Number,
        Value::Number(_) => ParamType::Integer,
        Value::Array(_) => ParamType::List,
        _ => ParamType::String,
    }
}

fn example(value: &Value) -> Value {
    as_argument(value, kind_of(value))
        .filter(is_safe)
        .unwrap_or(json!("Some text"))
}
