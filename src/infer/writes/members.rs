//! The values of a request, in the units in which they are kept or replaced.

use serde_json::{Map, Value, json};

use super::sent::Sent;
use crate::extract::json::plain;
use crate::infer::call::{BodyKind, Key, Part, Place, is_word};
use crate::policy::carries_sample;
use crate::spec::ParamType;
use crate::store::lint;

#[derive(Clone)]
pub struct Member {
    pub place: Place,
    pub value: Value,
    /// What it was before anything was entered on the page, if that is known.
    pub before: Option<Value>,
    /// Its type, where it is `null` and the record shows one, or the page made no number of a word.
    pub kind: Option<ParamType>,
}

/// An object whose keys were typed is one member. So, with `whole_arrays`, is an array of objects,
/// since another record has other items.
pub fn of(sent: &Sent<'_>, whole_arrays: bool) -> Vec<Member> {
    let slots = &sent.write.call.slots;
    let body = sent.exchange.request.body.as_deref().unwrap_or_default();
    let body: Value = serde_json::from_str(body).unwrap_or_default();
    let whole = |place: &Place| {
        let splits = |key: &Key| match key {
            Key::Index(_) => whole_arrays,
            Key::Clause(_) => false,
            Key::Name(name) => carries_sample(name),
        };
        let length = 1 + place.keys.iter().skip(1).position(splits)?;
        let keys = place.keys[..length].to_vec();
        let value = at(&body, &keys).filter(|_| place.part == Part::Body)?;
        Some((
            Place {
                keys,
                ..place.clone()
            },
            value,
        ))
    };
    let wholes: Vec<(Place, Value)> = slots.keys().filter_map(whole).collect();
    let mut members: Vec<Member> = Vec::new();
    for (place, value) in slots
        .iter()
        .filter(|(place, value)| !defeats_caches(place, value))
    {
        let around = wholes
            .iter()
            .filter(|(own, _)| own.part == place.part && place.keys.starts_with(&own.keys));
        let around = around.min_by_key(|(own, _)| own.keys.len());
        let (place, value) = around.map_or((place, value), |(place, value)| (place, value));
        if members.iter().all(|known| known.place != *place) {
            members.push(Member {
                place: place.clone(),
                value: value.clone(),
                kind: (value.is_null() && sent.was_typed_in(place.name()))
                    .then_some(ParamType::Number),
                before: sent
                    .before(value)
                    .filter(|was| is_scalar(value) || was == value),
            });
        }
    }
    members
}

/// Whether a part of a query is a time or a random number, which means nothing to the site.
pub fn defeats_caches(place: &Place, value: &Value) -> bool {
    let (key, text) = (place.name(), plain(value));
    let is_random = text.len() > 10 && text.starts_with("0.");
    let is_nameless = !key.contains(char::is_alphabetic) && lint::is_cache_buster(&text);
    place.part == Part::Query && (lint::is_cache_buster(key) || is_random || is_nameless)
}

impl Member {
    /// Whether it is the record's, and not of the request's frame.
    pub fn is_data(&self, sent: &Sent<'_>) -> bool {
        let call = &sent.write.call;
        let is_operation =
            call.operation.is_some() && !self.place.names().any(|n| n == "variables");
        let is_envelope =
            self.place.keys.len() == 1 && call.slots.keys().any(|place| place.name() == "jsonrpc");
        let is_frame =
            lint::is_frame_key(&call.method, call.body != BodyKind::Json, self.place.name())
                && self.value.as_str().is_some_and(is_word)
                && !sent.was_entered(&self.value);
        let is_carried = match self.place.part {
            Part::Body => true,
            Part::Query => call.body == BodyKind::None,
            _ => false,
        };
        is_carried && !is_operation && !is_envelope && !is_frame
    }

    /// Whether it is an object, or an array of anything but text.
    pub fn is_structured(&self) -> bool {
        match &self.value {
            Value::Array(items) => !items.iter().all(Value::is_string),
            value => value.is_object(),
        }
    }
}

pub fn kind_of(value: &Value) -> ParamType {
    match value {
        Value::Bool(_) => ParamType::Boolean,
        Value::Number(number) if number.is_f64() => ParamType::Number,
        Value::Number(_) => ParamType::Integer,
        Value::Array(_) => ParamType::List,
        _ => ParamType::String,
    }
}

pub fn is_scalar(value: &Value) -> bool {
    !value.is_array() && !value.is_object()
}

/// A value's build with none of its contents, as an example.
pub fn outline(value: &Value) -> Value {
    match value {
        Value::Object(members) => {
            let each = members.iter().map(|(key, member)| match key {
                key if carries_sample(key) => ("key".to_owned(), outline(member)),
                key if key == "type" && is_word(&plain(member)) => (key.clone(), member.clone()),
                key => (key.clone(), outline(member)),
            });
            Value::Object(each.collect())
        }
        Value::Array(items) => items.iter().take(1).map(outline).collect(),
        Value::String(_) => json!("text"),
        Value::Number(_) => json!(1),
        other => other.clone(),
    }
}

/// An object without the members that were typed into it.
pub fn untyped(value: &Value) -> Option<Value> {
    let members = value.as_object()?.clone().into_iter();
    let is_typed =
        |key: &str, value: &Value| carries_sample(key) || carries_sample(&value.to_string());
    let left: Map<String, Value> = members
        .filter(|(key, value)| !is_typed(key, value))
        .collect();
    Some(left.into())
}

fn at(value: &Value, keys: &[Key]) -> Option<Value> {
    let Some((key, rest)) = keys.split_first() else {
        return Some(value.clone());
    };
    match (key, value) {
        (Key::Name(_), Value::String(text)) => at(&serde_json::from_str(text).ok()?, rest),
        (Key::Name(name), _) => at(value.get(name)?, rest),
        (Key::Clause(_), _) => None,
        (Key::Index(index), _) => at(value.get(index)?, rest),
    }
}
