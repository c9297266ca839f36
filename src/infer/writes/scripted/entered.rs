//! The members and path segments that hold what was typed or chosen on the page.

use super::super::builder::Named;
use super::super::field::own_name;
use super::super::members::Member;
use super::super::record::id_of;
use super::super::sent::{Entry, Sent};
use super::Scripted;
use crate::extract::forms::Field;
use crate::extract::json::plain;
use crate::infer::Evidence;
use crate::infer::call::{Part, is_word};
use crate::infer::params::{is_safe, slot_name};
use crate::model::grammar;
use crate::policy::carries_sample;
use crate::spec::{Param, ParamType, literal};
use crate::text::words::{listed, words};
use serde_json::json;

impl<'a> Scripted<'a> {
    /// The template of a value that holds what was entered.
    pub(super) fn entered(&mut self, member: &Member) -> String {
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

    pub(super) fn entry(&self, member: &Member) -> Option<&'a Entry<'a>> {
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
    pub(super) fn control(&self, member: &Member) -> Option<&'a Field> {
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
pub(super) fn named(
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
        && grammar::kind_of(segment).is_none()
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
