//! A write tool in the making: its address, its parameters, its tokens and its steps.

mod path;
mod steps;

use indexmap::IndexMap;
use serde_json::Value;
use url::Url;

use super::members::defeats_caches;
use super::naming;
use crate::extract::json::plain;
use crate::infer::call::{BodyKind, Call, Part, Place};
use crate::infer::endpoint::Key;
use crate::infer::inputs::{is_blank, names_id};
use crate::infer::params::{free_name, is_safe, slot_name};
use crate::infer::{Draft, Evidence, request, tokens};
use crate::model::ids::is_id;
use crate::policy::carries_sample;
use crate::secrets::holds_placeholder;
use crate::spec::{
    Effect, Extraction, FormPage, Param, ParamType, Proof, Step, Token, Tool, Verdict, Via,
    placeholder, placeholders,
};
use crate::store::lint;
use crate::text::words::listed;

pub struct Builder {
    pub key: Key,
    pub slots: IndexMap<Place, Value>,
    /// The name and label of the button that sends it.
    pub button: String,
    pub reason: String,
    /// It is a PUT to a name that was typed, so its record may not be there yet.
    pub may_create: bool,
    /// It begins from the values that a record has.
    pub reads_record: bool,
    params: IndexMap<String, Param>,
    tokens: IndexMap<String, Token>,
    steps: Vec<Step>,
    open: Vec<String>,
    /// Each piece of the write's path, with its template if it is open.
    path: Vec<(String, Option<String>)>,
    /// The values that name a record, each with its parameter's template.
    records: Vec<(String, String)>,
    form_page: Option<FormPage>,
    /// That of the form's page, whose address may say more than "submit".
    pub page_key: Option<Key>,
}

/// A value that a segment of a path is known to hold.
pub struct Named {
    /// What the request or the page calls it.
    pub name: Option<String>,
    pub value: String,
    pub examples: Vec<Value>,
}

/// Says which segments hold values, beyond those that the site's routes show.
pub type Namer<'a> = &'a dyn Fn(&str) -> Option<Named>;

impl Builder {
    /// Begins with the call's path.
    pub fn new(call: &Call, reason: &str, named: Namer<'_>, evidence: &Evidence<'_>) -> Self {
        let (slots, button, params, tokens, steps, open, path, records) = Default::default();
        let (key, reason) = (Key::of(call, &evidence.router), reason.to_owned());
        let mut builder = Self {
            key,
            slots,
            button,
            reason,
            may_create: false,
            reads_record: false,
            params,
            tokens,
            steps,
            open,
            path,
            records,
            form_page: None,
            page_key: None,
        };
        (builder.key.route, builder.open) = builder.route(call, named, evidence);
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
            if tokens::names_token(place.name())
                || holds_placeholder(&text)
                || defeats_caches(place, value)
            {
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
        let (route, open) = self.route(&call, &|_| None, evidence);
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

    /// As [`Self::known_record`], for a place where the value must keep its JSON type.
    pub fn known_as(&mut self, value: &Value, place: &Place) -> Option<String> {
        let template = self.known_record(&plain(value))?;
        let as_text = format!("{template}{}", placeholder(""));
        let name = placeholders(&template).next()?;
        let param = self.params.get_mut(name)?;
        if (value.is_u64() || value.is_i64()) && param.kind == ParamType::String {
            param.kind = ParamType::Integer;
            param.examples = vec![value.clone()];
            param.default = param
                .default
                .as_ref()
                .and_then(|text| plain(text).parse().ok());
            let texts = self.slots.values_mut().filter(|slot| **slot == template);
            texts.for_each(|slot| *slot = as_text.clone().into());
        }
        let is_text =
            value.is_string() && param.kind == ParamType::Integer && place.part == Part::Body;
        Some(if is_text { as_text } else { template })
    }

    /// The values that its addresses name records by.
    pub fn ids(&self) -> impl Iterator<Item = String> {
        self.records.iter().map(|(value, _)| value.clone())
    }

    /// The last of them, unless that is only the project which the capture began in.
    pub fn own_id(&self) -> Option<&str> {
        let (value, template) = self.records.last()?;
        let param = self.params.get(placeholders(template).next()?)?;
        param.required.then_some(value)
    }

    /// The template of the last of these segments, if the write's own path begins with them.
    pub fn template_at(&self, segments: &[String]) -> Option<String> {
        let own = self.path.get(..segments.len())?;
        let is_same = own.iter().map(|(text, _)| text).eq(segments);
        own.last()?.1.clone().filter(|_| is_same)
    }

    pub fn is_full(&self) -> bool {
        self.params.len() >= MAX_PARAMS
    }

    /// Adds the fields that the same form has for another kind of record. False for another form.
    pub fn absorb(&mut self, other: &Self) -> bool {
        let is_plain = |builder: &Self| builder.form_page.is_some() && builder.steps.is_empty();
        let shared = other
            .slots
            .keys()
            .filter(|place| self.slots.contains_key(*place))
            .count();
        let together = self.slots.len() + other.slots.len() - shared;
        let is_same_place = self.key.route == other.key.route
            && self.key.actions == other.key.actions
            && self.page_key == other.page_key;
        if !is_plain(self) || !is_plain(other) || !is_same_place || shared * 2 <= together + 1 {
            return false;
        }
        for (place, template) in &other.slots {
            let name = placeholders(template.as_str().unwrap_or_default()).next();
            let param = name.and_then(|name| other.params.get_key_value(name));
            let Some((name, param)) = param.filter(|(_, p)| !p.required && p.default.is_none())
            else {
                continue;
            };
            if !self.slots.contains_key(place) && !self.is_full() {
                let template = self.add_param(name, param.clone());
                self.slots.insert(place.clone(), template.into());
            }
        }
        true
    }

    pub fn add_param(&mut self, wanted: &str, param: Param) -> String {
        let name = self.free(wanted);
        self.params.insert(name.clone(), param);
        placeholder(&name)
    }

    pub fn add_token(&mut self, wanted: &str, token: Token) -> String {
        if let Some((name, _)) = self.tokens.iter().find(|(_, known)| **known == token) {
            return placeholder(name);
        }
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
        let noun = naming::noun(
            &self,
            evidence.recording.goal.as_deref().unwrap_or_default(),
        );
        let mut tool = self.tool(evidence);
        if let Some(flaw) = lint::flaw(&tool) {
            tool.proof.verdict = Verdict::Failed;
            tool.proof.reason = format!("it cannot be enabled: {flaw}");
        }
        Draft::new(id, tool, noun)
    }

    /// The tool so far, with no name.
    pub fn tool(&self, evidence: &Evidence<'_>) -> Tool {
        let mut request = request::build(&self.key, &self.open, &self.slots, evidence.charset);
        request.form_page = self.form_page.clone();
        let steps = self
            .steps
            .iter()
            .filter(|step| step.gives().next().is_some());
        Tool {
            name: String::new(),
            description: String::new(),
            enabled: false,
            effect: Effect::Write,
            via: Via::Http,
            request,
            params: self.params.clone(),
            tokens: self.tokens.clone(),
            steps: steps.cloned().collect(),
            result: Extraction::default(),
            paging: None,
            proof: Proof {
                reason: "wma never sends a write to try it".to_owned(),
                ..Proof::default()
            },
            vanished: false,
            documentation: None,
            meter: None,
            evidence: vec![format!("{}{}", lint::COMPILED, self.reason)],
        }
    }

    fn new_record(&mut self, wanted: &str, value: &str, param: Param) -> String {
        let value_seen = if carries_sample(value) {
            "some-name"
        } else {
            value
        };
        let example = param.default.clone().unwrap_or(value_seen.into());
        let examples = match param.examples.is_empty() {
            true => vec![Some(example).filter(is_safe).unwrap_or("1".into())],
            false => param.examples.clone(),
        };
        let param = Param {
            description: "As in the site's addresses.".to_owned(),
            required: param.default.is_none(),
            examples,
            ..param
        };
        let template = self.add_param(wanted, param);
        self.records.push((value.to_owned(), template.clone()));
        template
    }

    fn free(&self, wanted: &str) -> String {
        free_name(wanted, |name| {
            let mut given = self.steps.iter().flat_map(Step::gives);
            self.params.contains_key(name)
                || self.tokens.contains_key(name)
                || given.any(|own| own == name)
        })
    }
}

fn is_flag(value: &Value) -> bool {
    value == "0" || value == "1"
}

const MAX_PARAMS: usize = 40;
