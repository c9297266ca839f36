//! A write tool in the making: its address, its parameters and its tokens.

use indexmap::IndexMap;
use serde_json::Value;
use url::Url;

use super::naming;
use crate::extract::json::plain;
use crate::infer::call::{BodyKind, Call, Part, Place, Segment, is_word};
use crate::infer::endpoint::Key;
use crate::infer::inputs::{is_blank, names_id};
use crate::infer::params::{free_name, is_safe, slot_name};
use crate::infer::route::{Piece, is_id};
use crate::infer::{Draft, Evidence, names, request, tokens};
use crate::secrets::holds_placeholder;
use crate::spec::{Effect, Extraction, FormPage, Param, Proof, Token, Tool, Via, placeholder};
use crate::words::{listed, mentions};

pub struct Builder {
    pub key: Key,
    pub slots: IndexMap<Place, Value>,
    /// The name and label of the button that sends it.
    pub button: String,
    pub reason: String,
    params: IndexMap<String, Param>,
    tokens: IndexMap<String, Token>,
    open: Vec<String>,
    /// The values that name a record, each with its parameter's template.
    records: Vec<(String, String)>,
    form_page: Option<FormPage>,
    page_key: Option<Key>,
}

impl Builder {
    /// Begins with the call's path.
    pub fn new(call: &Call, reason: &str, evidence: &Evidence<'_>) -> Self {
        let (slots, button, params, tokens, open, records, form_page) = Default::default();
        let (key, reason) = (Key::of(call, &evidence.router), reason.to_owned());
        let mut builder = Self {
            key,
            slots,
            button,
            reason,
            params,
            tokens,
            open,
            records,
            form_page,
            page_key: None,
        };
        (builder.key.route, builder.open) = builder.route(call, evidence);
        builder
    }

    /// The query of a form's action or page. Its tokens are left to the fresh form.
    pub fn query(&mut self, call: &Call) -> IndexMap<Place, Value> {
        let mut slots = IndexMap::new();
        for (place, value) in call.slots.iter().filter(|(p, _)| p.part == Part::Query) {
            let text = plain(value);
            let names_record = names_id(place)
                || (is_id(&text) && !is_flag(value))
                || listed("title page name", place.name());
            if tokens::names_token(place.name()) || holds_placeholder(&text) {
                continue;
            } else if names_record && !is_blank(value) && !place.names_action() {
                slots.insert(place.clone(), self.record(&slot_name(place), &text).into());
            } else {
                slots.insert(place.clone(), request::constant(value));
            }
        }
        slots
    }

    /// Has each call fetch the form from this page, or from its like for another record.
    pub fn fetch_form_from(&mut self, page: &Url, evidence: &Evidence<'_>) {
        let call = Call::of(page, evidence.charset);
        let (route, open) = self.route(&call, evidence);
        let key = Key {
            route,
            ..Key::of(&call, &evidence.router)
        };
        let mut query = self.query(&call);
        // A switch in the one link that was followed, such as "for a new record", may not suit others.
        query.retain(|place, value| !is_flag(value) || self.slots.contains_key(place));
        let request = request::build(&key, &open, &query, evidence.charset);
        self.page_key = Some(key);
        let (path, query) = (request.path, request.query);
        self.form_page = Some(FormPage { path, query });
    }

    /// The parameter for a value that names a record. Equal values share one.
    pub fn record(&mut self, wanted: &str, value: &str) -> String {
        self.known_record(value)
            .unwrap_or_else(|| self.new_record(wanted, value, Param::default()))
    }

    pub fn known_record(&self, value: &str) -> Option<String> {
        let known = self.records.iter().rfind(|(known, _)| known == value);
        known.map(|(_, template)| template.clone())
    }

    pub fn add_param(&mut self, wanted: &str, param: Param) -> String {
        let name = self.free(wanted);
        self.params.insert(name.clone(), param);
        placeholder(&name)
    }

    pub fn add_token(&mut self, wanted: &str, token: Token) -> String {
        let name = self.free(wanted);
        self.tokens.insert(name.clone(), token);
        placeholder(&name)
    }

    /// Equal for builders that would make the same tool. Two forms may post to one address.
    pub fn identity(&self) -> (Key, Vec<String>) {
        let is_field = |place: &&Place| place.part == Part::Body && self.form_page.is_some();
        let fields = self.slots.keys().filter(is_field);
        let fields: Vec<String> = fields
            .map(|place| place.name().to_owned())
            .take(2)
            .collect();
        let body = if self.key.body == BodyKind::Multipart {
            BodyKind::Form
        } else {
            self.key.body
        };
        (
            Key {
                body,
                ..self.key.clone()
            },
            fields,
        )
    }

    pub fn finish(self, id: usize, evidence: &Evidence<'_>) -> Draft {
        let noun = naming::noun(&self.key, self.page_key.as_ref(), &self.button);
        let mut request = request::build(&self.key, &self.open, &self.slots, evidence.charset);
        request.form_page = self.form_page;
        let tool = Tool {
            name: String::new(),
            description: String::new(),
            enabled: false,
            effect: Effect::Write,
            via: Via::Http,
            request,
            params: self.params,
            tokens: self.tokens,
            result: Extraction::default(),
            paging: None,
            proof: Proof {
                reason: "wma never sends a write to try it".to_owned(),
                ..Proof::default()
            },
            vanished: false,
            documentation: None,
            meter: None,
            evidence: vec![format!("a write: {}", self.reason)],
        };
        Draft::new(id, tool, noun)
    }

    /// A call's route, and the template for each piece of it that stays open.
    fn route(&mut self, call: &Call, evidence: &Evidence<'_>) -> (Vec<Piece>, Vec<String>) {
        let (routed, entry) = (
            evidence.router.route(call),
            evidence.router.route(&evidence.entry),
        );
        let mut values = routed.values.iter();
        let text = |piece: &Piece| match piece {
            Piece::Fixed(segment) => (segment.text(), false),
            Piece::Open { .. } => values.next().cloned().unwrap_or_default(),
        };
        let texts: Vec<(String, bool)> = routed.route.iter().map(text).collect();
        let length = texts
            .iter()
            .rposition(|(text, _)| !text.is_empty())
            .map_or(0, |last| last + 1);
        let mut earlier = self.records.clone();
        let (mut route, mut open) = (routed.route.clone(), Vec::new());
        for (at, (value, spans)) in texts.iter().enumerate() {
            let Piece::Open { after, ending, .. } = &routed.route[at] else {
                continue;
            };
            // In `/orders/new`, `/orders/7` and `/add_order`, other words would lead to other forms.
            let names_form = match texts[..length].get(at + 1) {
                Some((next, _)) => {
                    listed("new add create", next)
                        || (is_id(next) && value.chars().all(|c| c.is_ascii_lowercase()))
                }
                None => mentions(value, "new add create edit update delete"),
            };
            if names_form && is_word(value) && !is_id(value) {
                route[at] = Piece::Fixed(Segment {
                    after: *after,
                    raw: format!("{value}{ending}"),
                });
            } else if let Some(known) = earlier.iter().position(|(known, _)| known == value) {
                open.push(earlier.remove(known).1);
            } else {
                // Where the capture began is a fair default for a project, and never for the record.
                let is_context =
                    at + 2 < length && entry.route.get(..=at) == routed.route.get(..=at);
                let number = routed.route[..at]
                    .iter()
                    .filter(|p| matches!(p, Piece::Open { .. }))
                    .count();
                let param = Param {
                    default: is_context.then(|| entry.values[number].0.as_str().into()),
                    spans_segments: *spans,
                    ..Param::default()
                };
                let kind = at
                    .checked_sub(1)
                    .and_then(|before| names::kind_of(&texts[before].0));
                let wanted = match (kind, is_id(value)) {
                    (Some(kind), true) => format!("{kind}_id"),
                    (Some(kind), false) => kind,
                    (None, true) => "id".to_owned(),
                    (None, false) => "name".to_owned(),
                };
                open.push(self.new_record(&wanted, value, param));
            }
        }
        (route, open)
    }

    fn new_record(&mut self, wanted: &str, value: &str, param: Param) -> String {
        let example = param.default.clone().unwrap_or(value.into());
        let param = Param {
            description: "As in the site's addresses.".to_owned(),
            required: param.default.is_none(),
            examples: vec![Some(example).filter(is_safe).unwrap_or("1".into())],
            ..param
        };
        let template = self.add_param(wanted, param);
        self.records.push((value.to_owned(), template.clone()));
        template
    }

    fn free(&self, wanted: &str) -> String {
        free_name(wanted, |name| {
            self.params.contains_key(name) || self.tokens.contains_key(name)
        })
    }
}

fn is_flag(value: &Value) -> bool {
    value == "0" || value == "1"
}
