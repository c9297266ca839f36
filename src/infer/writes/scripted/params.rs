//! A member as a parameter: its name, type, example and default.

use super::super::field::with_options;
use super::super::members::{Member, kind_of, outline, untyped};
use super::Scripted;
use crate::extract::forms::Kind;
use crate::extract::json::plain;
use crate::infer::call::is_word;
use crate::infer::params::{is_safe, slot_name};
use crate::infer::supply::as_argument;
use crate::policy::carries_sample;
use crate::spec::{Param, ParamType};
use serde_json::{Value, json};

impl<'a> Scripted<'a> {
    /// A parameter of the member's type, which is neither required nor has a default.
    pub(super) fn param(&self, member: &Member) -> Param {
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
    pub(super) fn default(&self, member: &Member, param: &Param) -> Option<Value> {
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
    pub(super) fn name(&self, member: &Member) -> String {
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
}
