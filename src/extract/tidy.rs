//! Leaves out of a JSON value what tells a reader nothing, and moves nothing that stays.

use serde_json::{Map, Value};

/// A value without its blank members, type tags and inline images. None if nothing else is in it.
pub fn tidy(value: &Value) -> Option<Value> {
    match value {
        Value::Null => None,
        Value::String(text) if text.is_empty() || is_inline_data(text) => None,
        Value::Array(items) => as_pairs(items).or_else(|| in_place(items)),
        Value::Object(members) => {
            let named = members.iter().filter(|(key, _)| *key != TYPE_TAG);
            let kept: Map<_, _> = named
                .filter_map(|(k, v)| Some((k.clone(), tidy(v)?)))
                .collect();
            (!kept.is_empty()).then_some(Value::Object(kept))
        }
        other => Some(other.clone()),
    }
}

/// A long `data:` address, as against a text that begins with that word.
pub fn is_inline_data(text: &str) -> bool {
    let address = text.strip_prefix("data:").filter(|_| text.len() > 64);
    let kind = address.and_then(|rest| rest.split_once([';', ',']));
    kind.is_some_and(|(kind, _)| kind.contains('/') && !kind.contains(' '))
}

/// A place in a list may be a month or a column, so a blank item keeps its own.
fn in_place(items: &[Value]) -> Option<Value> {
    let kept: Vec<Option<Value>> = items.iter().map(tidy).collect();
    let blank = |item: &Value| if item == "" { "".into() } else { Value::Null };
    kept.iter().any(Option::is_some).then(|| {
        let each = kept.into_iter().zip(items);
        each.map(|(kept, item)| kept.unwrap_or_else(|| blank(item)))
            .collect()
    })
}

/// `[{"key": "a", "value": 1}]` as `{"a": 1}`, where that loses nothing.
fn as_pairs(items: &[Value]) -> Option<Value> {
    let mut pairs = indexmap::IndexMap::new();
    for item in items {
        let members = item.as_object()?;
        let key = ["key", "name", "label"]
            .iter()
            .find_map(|k| members.get(*k)?.as_str())?;
        let is_pair = members.keys().filter(|key| *key != TYPE_TAG).count() == 2;
        let value = members.get("value").filter(|_| is_pair)?;
        if pairs.insert(key.to_owned(), value).is_some() {
            return None;
        }
    }
    let each = pairs.into_iter();
    let tidied = each.map(|(key, value)| (key, tidy(value).unwrap_or_default()));
    (!items.is_empty()).then(|| tidied.collect())
}

pub(super) const TYPE_TAG: &str = "__typename";
