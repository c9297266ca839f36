//! A request that a script made, or would have, as a tool.
//!
//! An edit keeps each value of the record that the call does not set, by reading it first. What it
//! cannot read is required. Only a write that makes a record has constants and defaults.

use serde_json::{Value, json};

use super::address;
use super::builder::{Builder, Named};
use super::field::{own_name, with_options};
use super::members::{self, Member, kind_of, outline, untyped};
use super::record::{Search, id_of, named_by};
use super::sent::{Entry, Sent};
use crate::extract::forms::{Field, Kind};
use crate::extract::json::plain;
use crate::infer::call::{BodyKind, Part, Place, is_word};
use crate::infer::inputs::{is_blank, names_id};
use crate::infer::params::{is_safe, slot_name};
use crate::infer::route::texts;
use crate::infer::supply::as_argument;
use crate::infer::tokens::{self, Trace};
use crate::infer::{Evidence, names, request};
use crate::policy::{ACTION_KEYS, carries_sample};
use crate::recording::Outcome;
use crate::spec::{Param, ParamType, Take, literal};
use crate::store::lint;
use crate::words::{listed, words};

struct Scripted<'a> {
    sent: &'a Sent<'a>,
    evidence: &'a Evidence<'a>,
    builder: Builder,
    members: Vec<Member>,
    is_edit: bool,
    /// The write makes its record if there is none.
    may_create: bool,
    /// For each member that a step reads, that step's number and where the value is.
    kept: Vec<(Place, usize, Take)>,
    /// The template of each text that was entered.
    typed: Vec<(&'a str, String)>,
}

pub fn build(sent: &Sent<'_>, evidence: &Evidence<'_>) -> Builder {
    let edit = Scripted::new(sent, evidence, true);
    if !edit.kept.is_empty() || !edit.may_be_new() {
        return edit.finish();
    }
    let create = Scripted::new(sent, evidence, false).finish();
    match lint::edits(&create.tool(evidence)) {
        true => edit.finish(),
        false => create,
    }
}

impl<'a> Scripted<'a> {
    fn new(sent: &'a Sent<'a>, evidence: &'a Evidence<'a>, is_edit: bool) -> Self {
        let (call, members) = (&sent.write.call, members::of(sent, is_edit));
        let named = |segment: &str| named(segment, sent, &members, evidence);
        let mut builder = Builder::new(call, &sent.write.reason, &named, evidence);
        builder.button = sent.button.to_owned();
        let is_typed =
            |part: &String| sent.was_entered(&json!(part)) && !crate::infer::route::is_id(part);
        let was_created = matches!(sent.exchange.outcome, Outcome::Answered { status: 201, .. });
        builder.may_create =
            call.method == "PUT" && (was_created || texts(call).iter().any(is_typed));
        let (may_create, kept, typed) = (builder.may_create, Vec::new(), Vec::new());
        let mut scripted = Self {
            sent,
            evidence,
            builder,
            members,
            is_edit,
            may_create,
            kept,
            typed,
        };
        if is_edit {
            scripted.find_record();
        }
        scripted
    }

    /// Whether there is evidence that it changes no record which is already there.
    fn may_be_new(&self) -> bool {
        let call = &self.sent.write.call;
        let last = texts(call).into_iter().rfind(|part| !part.is_empty());
        let is_collection = last.is_some_and(|last| names::kind_of(&last).is_some());
        let names_record =
            self.builder.own_id().is_some() || self.members.iter().any(|m| id_of(m).is_some());
        match &*call.method {
            "PUT" | "PATCH" => false,
            "DELETE" => true,
            _ => self
                .sent
                .was_blank()
                .unwrap_or(is_collection || !names_record),
        }
    }

    fn find_record(&mut self) {
        let (sent, evidence) = (self.sent, self.evidence);
        let in_body = self.members.iter().filter_map(id_of);
        let ids: Vec<String> = self.builder.ids().chain(in_body).collect();
        let is_wanted = |m: &&Member| m.is_data(sent) && !tokens::names_token(m.place.name());
        let mut wanted: Vec<Member> = self.members.iter().filter(is_wanted).cloned().collect();
        let is_set = |member: &&Member| {
            id_of(member).is_none_or(|id| self.builder.known_record(&id).is_none())
        };
        if wanted.iter().filter(is_set).count() < 2 || sent.write.call.method == "DELETE" {
            return;
        }
        for is_page in [false, true] {
            let search = Search {
                builder: &self.builder,
                call: &sent.write.call,
                members: &wanted,
                ids: ids.clone(),
                page: sent.page.as_ref(),
                order: sent.write.order,
            };
            let found = match is_page {
                false => search.in_json(evidence),
                true => search.in_page(evidence).filter(|_| !self.may_create),
            };
            let Some(mut record) = found else { continue };
            // What names the record in the read's address is the caller's to give.
            for id in named_by(&record.call).iter().filter(|_| !record.is_sibling) {
                let holders = self
                    .members
                    .iter()
                    .filter(|m| id_of(m).as_ref() == Some(id));
                let own = holders.min_by_key(|m| (m.place.keys.len(), m.place.name().len()));
                if let Some(own) = own.filter(|_| self.builder.known_record(id).is_none()) {
                    self.builder.record(&slot_name(&own.place), id);
                    record.takes.shift_remove(&own.place);
                }
            }
            let request = match record.is_sibling {
                true => self
                    .builder
                    .own_address(&record.call, record.order, evidence),
                false => address::template(&mut self.builder, &record.call, record.order, evidence),
            };
            let step = self
                .builder
                .add_step(if is_page { "page" } else { "record" }, request);
            if sent.write.call.body == BodyKind::Json {
                for (place, at) in &record.wholes {
                    self.builder.keep_others(step, place, at);
                }
            }
            let tag = record.response.header("etag");
            let condition = Place::named(Part::Header, "if-match");
            if tag.is_some() && self.members.iter().any(|member| member.place == condition) {
                self.kept
                    .push((condition, step, Take::Header("etag".to_owned())));
            }
            // Where the page sent nothing, the record shows the type.
            for member in self.members.iter_mut().filter(|m| m.value.is_null()) {
                member.kind = record.kinds.get(&member.place).copied();
            }
            wanted.retain(|member| !record.takes.contains_key(&member.place));
            self.kept.extend(
                record
                    .takes
                    .into_iter()
                    .map(|(place, take)| (place, step, take)),
            );
        }
    }

    fn finish(mut self) -> Builder {
        for member in self.members.clone() {
            if let Some(template) = self.template(&member) {
                self.builder.slots.insert(member.place, template);
            }
        }
        self.builder
    }

    /// None for what is not sent.
    fn template(&mut self, member: &Member) -> Option<Value> {
        let (place, value) = (&member.place, &member.value);
        let is_data = member.is_data(self.sent);
        let kept = self.kept.iter().find(|(own, ..)| own == place).cloned();
        if let Some(template) = self.as_record(member, kept.is_some()) {
            return Some(template.into());
        }
        if let Some((_, step, take)) = kept {
            return Some(self.keep(member, step, take).into());
        }
        if carries_sample(&value.to_string())
            || (place.part != Part::Header && self.entry(member).is_some())
        {
            return Some(self.entered(member).into());
        }
        // These were true of one request only.
        if place.part == Part::Header
            && (place.name().starts_with("if-") || place.name().contains("idempotency"))
        {
            return None;
        }
        let is_overwritten = self.is_edit && is_data;
        if !is_overwritten || tokens::names_token(place.name()) {
            let (order, recording) = (self.sent.write.order, self.evidence.recording);
            match tokens::trace(place, &plain(value), order, recording) {
                Trace::From(token) => {
                    let builder = &mut self.builder;
                    return Some(
                        builder
                            .add_fetched(place.name(), token, self.evidence)
                            .into(),
                    );
                }
                Trace::Secret => return None,
                Trace::Plain => {}
            }
        }
        let is_open = is_data
            || (place.part == Part::Query
                && !place.names_action()
                && self.sent.write.call.operation.is_none());
        Some(match () {
            () if is_overwritten => self.overwritten(member).into(),
            () if is_open => self.of_new_record(member),
            () => request::constant(value),
        })
    }

    /// The argument that already names the record, if this member is the same value.
    fn as_record(&mut self, member: &Member, is_kept: bool) -> Option<String> {
        let text = plain(&member.value);
        let template = self.builder.known_record(&text)?;
        // Small numbers are equal by chance, and a title may happen to be the name.
        let is_distinct = text.len() > 6 || text.parse::<f64>().is_err();
        let is_own = |place: &Place| {
            let name = words(place.name()).join("_");
            listed("id uuid pk", &name) || template == crate::spec::placeholder(&name)
        };
        let equal = self
            .members
            .iter()
            .filter(|m| plain(&m.value) == text && m.is_data(self.sent));
        let first = equal.min_by_key(|m| (!is_own(&m.place), m.place.keys.len()));
        let is_first = first.is_some_and(|first| first.place == member.place);
        let is_same = match member.place.part {
            _ if carries_sample(&text) => true,
            _ if is_kept && !self.may_create => is_first && is_distinct && is_own(&member.place),
            _ if member.is_data(self.sent) => is_first && (is_distinct || is_own(&member.place)),
            Part::Query => is_distinct || is_own(&member.place),
            Part::Header => is_distinct && text.len() > 1,
            Part::Body | Part::Page => false,
        };
        is_same.then(|| self.builder.known_as(&member.value, &member.place))?
    }

    /// A value that stays as the record has it. It is an argument too, if a person could set it.
    fn keep(&mut self, member: &Member, step: usize, take: Take) -> String {
        let value = &member.value;
        let is_entered = self.entry(member).is_some() || carries_sample(&value.to_string());
        let is_own_id = listed("id uuid pk", &words(member.place.name()).concat());
        let is_setting =
            value.is_boolean() || is_word(&plain(value)) || self.control(member).is_some();
        let is_unknown = self.sent.entries_carried() == 0 && !value.is_null();
        let is_cast = matches!(take, Take::Field(_)) && value.is_number();
        let is_offered = is_entered
            || is_cast
            || ((is_setting || is_unknown) && !is_own_id && !self.builder.is_full());
        let param = (is_offered && member.place.part != Part::Header).then(|| {
            let mut param = self.param(member);
            if param.kind == ParamType::Object {
                param.description = "Only the members to change. Null removes one.".to_owned();
            }
            param.description = format!("{} {KEPT}", param.description).trim().to_owned();
            param.default = self.default(member, &param).filter(|_| self.may_create);
            param
        });
        // A record that is made has nothing to keep, so what the page sent for it must be given.
        let param = param.or_else(|| {
            let param = self.param(member);
            let default = self.default(member, &param);
            (self.may_create && member.place.part != Part::Header)
                .then_some(Param { default, ..param })
        });
        let template = self.builder.add_kept(step, &self.name(member), param, take);
        match self.entry(member) {
            Some(entry) if plain(value) == entry.text => {
                self.typed.push((entry.text, template.clone()))
            }
            _ => {}
        }
        template
    }

    /// The template of a value that holds what was entered.
    fn entered(&mut self, member: &Member) -> String {
        let (place, value) = (&member.place, &member.value);
        let name = Some(slot_name(place)).filter(|name| !name.is_empty());
        let Some(entry) = self.entry(member) else {
            // The page made it from what was typed, or it is an object whose keys were typed.
            let param = self.param(member);
            let default = self.default(member, &param).filter(|_| !self.is_edit);
            let param = Param {
                required: default.is_none(),
                default,
                ..param
            };
            return self.builder.add_param(&name.unwrap_or_default(), param);
        };
        let is_whole = plain(value) == entry.text || value.is_array();
        let held = self.sent.entries.iter().filter(|other| {
            std::ptr::eq(*other, entry)
                || (!is_whole && carries_sample(other.text) && plain(value).contains(other.text))
        });
        let mut text = literal(&plain(value));
        for entry in held {
            let known = self.typed.iter().find(|(text, _)| *text == entry.text);
            let known = known.map(|(_, template)| template.clone());
            let template = known.or_else(|| {
                self.builder
                    .known_record(entry.text)
                    .filter(|_| carries_sample(entry.text))
            });
            let template = template.unwrap_or_else(|| {
                let label = entry
                    .target
                    .name
                    .split_whitespace()
                    .next()
                    .unwrap_or("text");
                let is_named = place.part == Part::Query || member.is_data(self.sent);
                let name = name.as_deref().filter(|_| is_named).unwrap_or(label);
                let param = self.entered_param(member, entry, is_whole);
                self.builder.add_param(name, param)
            });
            self.typed.push((entry.text, template.clone()));
            text = if is_whole {
                template
            } else {
                text.replace(entry.text, &template)
            };
        }
        text
    }

    fn entered_param(&self, member: &Member, entry: &Entry<'_>, is_whole: bool) -> Param {
        let param = self.param(member);
        let is_demanded =
            self.typed.is_empty() || entry.control.as_ref().is_some_and(|c| c.required);
        let (required, default) = match () {
            () if self.is_edit => (!is_whole || !self.may_be_left_out(member), None),
            () if !is_demanded && param.kind == ParamType::String && param.choices.is_empty() => {
                (false, Some(json!("")))
            }
            () => (true, None),
        };
        Param {
            required,
            default,
            ..param
        }
    }

    /// A value of a record that cannot be read.
    fn overwritten(&mut self, member: &Member) -> String {
        let mut param = self.param(member);
        let is_own_id = listed("id uuid pk", &words(member.place.name()).concat());
        let names_record =
            id_of(member).is_some() && (is_own_id || self.builder.own_id().is_none());
        param.required = names_record || !self.may_be_left_out(member);
        if names_record {
            param.examples = vec![member.value.clone()];
        } else if param.required {
            if member.value.is_null() {
                param.wire.insert(String::new(), Value::Null);
                param.description = "Empty for none.".to_owned();
            }
            param.description = format!("{} {REPLACED}", param.description)
                .trim()
                .to_owned();
        }
        self.builder.add_param(&self.name(member), param)
    }

    /// A PATCH leaves alone what it does not name, but replaces an inner object whole.
    fn may_be_left_out(&self, member: &Member) -> bool {
        let data = || {
            self.members
                .iter()
                .filter(|m| m.is_data(self.sent) && id_of(m).is_none())
        };
        let above = |member: &Member| {
            member
                .place
                .keys
                .split_last()
                .map(|(_, above)| above.to_vec())
        };
        self.sent.write.call.method == "PATCH"
            && data().count() > 1
            && (member.place.keys.len() == 1 || data().all(|other| above(other) == above(member)))
    }

    /// The template of a value that nobody was seen to enter, where it overwrites nothing.
    fn of_new_record(&mut self, member: &Member) -> Value {
        let (place, value, text) = (&member.place, &member.value, plain(&member.value));
        let knows_entries = self.sent.entries_carried() > 0;
        let param = self.param(member);
        let default = self.default(member, &param);
        let has_control = self.control(member).is_some();
        let param = match () {
            () if is_blank(value)
                && !has_control
                && (knows_entries || !value.is_string() || place.part == Part::Query) =>
            {
                return request::constant(value);
            }
            () if value.is_object() => return request::constant(value),
            () if has_control => Param {
                required: default.is_none(),
                default,
                ..param
            },
            () if names_id(place) && value.is_string() && !is_blank(value) => {
                return self.builder.record(&slot_name(place), &text).into();
            }
            () if names_id(place) || !knows_entries || self.is_of_page(value) => Param {
                required: !is_blank(value),
                ..param
            },
            () if default.is_some() && (!value.is_string() || is_word(&text)) => {
                Param { default, ..param }
            }
            () => return request::constant(value),
        };
        self.builder.add_param(&slot_name(place), param).into()
    }

    /// Whether a value is of the record that the page was showing, or of the moment.
    fn is_of_page(&self, value: &Value) -> bool {
        let text = plain(value);
        let parts = value.as_array().map_or(vec![text.clone()], |items| {
            items.iter().map(plain).collect()
        });
        let in_address = self.sent.page.as_ref().is_some_and(|page| {
            let route = page
                .path()
                .split('/')
                .skip(2)
                .chain(page.fragment().unwrap_or_default().split('/').skip(2));
            let segments: Vec<&str> = route.collect();
            let mut query = page.query_pairs();
            query.any(|(key, value)| value == text && !listed(ACTION_KEYS, &key))
                || parts.iter().all(|part| segments.contains(&part.as_str()))
        });
        let is_time = text.len() >= 10
            && text.starts_with(['1', '2'])
            && text.chars().filter(char::is_ascii_digit).count() >= 8;
        in_address
            || is_time
            || (!is_word(&text) && value.is_string() && self.evidence.known.identifies(&text))
    }

    /// A parameter of the member's type, which is neither required nor has a default.
    fn param(&self, member: &Member) -> Param {
        let (value, text) = (&member.value, plain(&member.value));
        if member.is_structured() {
            let kind = if value.is_object() {
                ParamType::Object
            } else {
                ParamType::Array
            };
            let examples = vec![outline(value)];
            return Param {
                kind,
                examples,
                ..Param::default()
            };
        }
        let kind = member.kind.unwrap_or(kind_of(value));
        let param = Param {
            kind,
            ..Param::default()
        };
        if let Some(control) = self
            .control(member)
            .filter(|_| value.is_string() || value.is_array())
        {
            return with_options(param, control);
        }
        // What an edit was captured with is one record's, and only shows a format.
        let is_shown = !self.is_edit
            || !value.is_string() && !value.is_array()
            || !text.contains(char::is_alphabetic);
        let seen = as_argument(value, kind)
            .filter(|seen| is_safe(seen) && is_shown && !carries_sample(&text));
        let example = match kind {
            ParamType::Integer if self.is_edit => json!(1),
            ParamType::Number if self.is_edit => json!(1.5),
            _ if text.contains('@') && seen.is_none() => json!("name@example.org"),
            _ if text.contains("://") && seen.is_none() => json!("https://example.org/"),
            // Any text is no example of a word that the site must know.
            _ if seen.is_none() && is_word(&text) && !carries_sample(&text) => return param,
            _ => seen.unwrap_or(json!("Some text")),
        };
        Param {
            examples: vec![example],
            ..param
        }
    }

    /// What the page sends for a new record when it is left alone.
    fn default(&self, member: &Member, param: &Param) -> Option<Value> {
        // What a person sent, or a filled form held, is one record's.
        if self.is_edit
            && (self.sent.entries_carried() == 0 || self.sent.was_blank() == Some(false))
        {
            return None;
        }
        if member.is_structured() {
            return untyped(&member.value);
        }
        let is_left_alone =
            self.entry(member).is_none() && !carries_sample(&member.value.to_string());
        // The explorer picks an option where a select has none.
        let is_picked = self
            .control(member)
            .is_some_and(|c| c.kind == Kind::One && c.value() == "")
            && member.value != "";
        let value =
            as_argument(&member.value, param.kind).filter(|value| is_safe(value) || value == "");
        value.filter(|value| is_left_alone && !is_picked && param.admits(value))
    }

    /// A member's own name, led by its parent's where an outer member has the same.
    fn name(&self, member: &Member) -> String {
        let (place, name) = (&member.place, slot_name(&member.place));
        let is_outer = |other: &Member| {
            other.place.keys.len() < place.keys.len() && slot_name(&other.place) == name
        };
        match place
            .names()
            .rev()
            .nth(1)
            .filter(|_| self.members.iter().any(is_outer))
        {
            Some(parent) => format!("{parent}_{name}"),
            None => name,
        }
    }

    fn entry(&self, member: &Member) -> Option<&'a Entry<'a>> {
        let entry = self
            .sent
            .entry_in(&member.value)
            .filter(|_| !member.is_structured())?;
        let is_chance = !carries_sample(entry.text)
            && (id_of(member).is_some()
                && entry.control.as_ref().is_none_or(|c| c.options.is_empty())
                && self.builder.known_record(entry.text).is_some()
                || (!member.is_data(self.sent) && member.place.part != Part::Query));
        (!is_chance).then_some(entry)
    }

    /// The select, or the boxes, that a member's value is an option of.
    fn control(&self, member: &Member) -> Option<&'a Field> {
        let first = member.value.as_array().and_then(|items| items.first());
        let text = plain(first.unwrap_or(&member.value));
        let offers = |field: &&Field| {
            field.options.len() > 1 && field.options.iter().any(|(value, _)| *value == text)
        };
        let is_named =
            |field: &&Field| words(own_name(&field.name)) == words(own_name(member.place.name()));
        let offering = || self.sent.controls.iter().filter(offers);
        let is_chosen = |field: &&Field| {
            field.values.contains(&text) && is_word(&text) && !listed("true false", &text)
        };
        let named = offering()
            .filter(is_named)
            .max_by_key(|field| field.values.contains(&text));
        named.or_else(|| offering().find(is_chosen))
    }
}

/// What a segment of the write's path stands for, if the recording shows that it is a value.
fn named(
    segment: &str,
    sent: &Sent<'_>,
    members: &[Member],
    evidence: &Evidence<'_>,
) -> Option<Named> {
    let entry = sent
        .entry_in(&json!(segment))
        .filter(|entry| entry.text.parse::<f64>().is_err());
    let value = entry.map_or(segment, |entry| entry.text);
    let is_same = |member: &&Member| {
        member.is_data(sent) && member.value == value && !listed("type kind", member.place.name())
    };
    let member = members
        .iter()
        .find(is_same)
        .filter(|_| value.parse::<f64>().is_err());
    let label = entry.and_then(|entry| entry.target.name.split_whitespace().next());
    let name = member
        .map(|member| slot_name(&member.place))
        .or(label.map(String::from));
    let is_listed = evidence.known.columns(segment).next().is_some()
        && names::kind_of(segment).is_none()
        && (sent.write.call.method != "POST" || !segment.chars().all(|c| c.is_ascii_lowercase()));
    let is_value = entry.is_some() || member.is_some() || is_listed || carries_sample(segment);
    let options = sent.controls.iter().filter(|field| {
        member.is_some_and(|m| m.place.name() == field.name) && field.values == [value]
    });
    let options = options
        .flat_map(|field| &field.options)
        .map(|(value, _)| json!(value));
    is_value.then(|| Named {
        name,
        value: value.to_owned(),
        examples: options
            .filter(is_safe)
            .take(4)
            .collect::<indexmap::IndexSet<_>>()
            .into_iter()
            .collect(),
    })
}

/// Adds the chosen slots of a request as tokens or constants.
pub fn add_fixed(
    sent: &Sent<'_>,
    builder: &mut Builder,
    chosen: impl Fn(&Place) -> bool,
    evidence: &Evidence<'_>,
) {
    for (place, value) in sent
        .write
        .call
        .slots
        .iter()
        .filter(|(place, _)| chosen(place))
    {
        let template =
            match tokens::trace(place, &plain(value), sent.write.order, evidence.recording) {
                Trace::From(token) => builder.add_token(place.name(), token).into(),
                Trace::Secret => continue,
                Trace::Plain => request::constant(value),
            };
        builder.slots.insert(place.clone(), template);
    }
}

pub const KEPT: &str = "Left out, it stays as it is.";
pub const REPLACED: &str = "It replaces the present value, so give that to keep it.";
