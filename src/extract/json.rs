//! Rows and records from JSON.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Map, Value};
use url::Url;

use super::{Data, Row, dom, page, table, walls};
use crate::failure::Failure;
use crate::pointer::child;
use crate::spec::{Extraction, Field, FieldType, LINKED_VALUE, Shape};

pub fn read(how: &Extraction, root: &Value, url: &Url) -> Result<Data, Failure> {
    walls::in_json(how, root)?;
    let data = root.pointer(&how.at).unwrap_or(&Value::Null);
    if how.shape == Shape::Rows {
        let rows = items(data).map(|(key, item)| row(how, key, item, url));
        return Ok(Data::Rows(rows.filter(|row| !row.is_empty()).collect()));
    }
    let mut record = row(how, None, data, url);
    if !how.fields.is_empty() && !how.only_listed {
        add_unlisted(how, data, "", &mut record);
    }
    Ok(Data::Record(record))
}

/// The rows in a value: an array's items, or the members of an object that is keyed by id.
pub fn items(value: &Value) -> Box<dyn Iterator<Item = (Option<&str>, &Value)> + '_> {
    match value {
        Value::Array(items) => Box::new(items.iter().map(|item| (None, item))),
        Value::Object(members) if members.values().all(Value::is_object) => {
            Box::new(members.iter().map(|(key, item)| (Some(key.as_str()), item)))
        }
        // XML gives a list of one as the item itself.
        Value::Object(_) => Box::new(std::iter::once((None, value))),
        _ => Box::new(std::iter::empty()),
    }
}

/// Text as a number, when writing the number gives the same text back.
pub fn number(text: &str) -> Option<Value> {
    let number: serde_json::Number = text.parse().ok().filter(|_| text.len() <= 15)?;
    (number.to_string() == text).then_some(Value::Number(number))
}

/// A scalar as it is written in a URL or on a page.
pub fn plain(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Null => String::new(),
        other => other.to_string(),
    }
}

/// An address with a value in its place, as one encoded segment.
pub fn linked(address: &str, value: &Value) -> Option<String> {
    const ENCODED: &AsciiSet = &NON_ALPHANUMERIC
        .remove(b'-')
        .remove(b'_')
        .remove(b'.')
        .remove(b'~');
    let text = plain(value);
    let is_scalar = (value.is_string() || value.is_number()) && !matches!(&*text, "" | "." | "..");
    let spelt = utf8_percent_encode(&text, ENCODED).to_string();
    is_scalar.then(|| address.replacen(LINKED_VALUE, &spelt, 1))
}

/// A value without what tells a reader nothing: nulls, empty parts, type tags and inline images.
pub fn tidy(value: &Value) -> Option<Value> {
    match value {
        Value::Null => None,
        Value::String(text) if text.is_empty() || is_inline_data(text) => None,
        Value::Array(items) => {
            let kept: Vec<Value> = items.iter().filter_map(tidy).collect();
            (!kept.is_empty()).then(|| as_pairs(&kept).unwrap_or(Value::Array(kept)))
        }
        Value::Object(members) => {
            let named = members.iter().filter(|(key, _)| *key != "__typename");
            let kept: Map<_, _> = named
                .filter_map(|(k, v)| Some((k.clone(), tidy(v)?)))
                .collect();
            (!kept.is_empty()).then_some(Value::Object(kept))
        }
        other => Some(other.clone()),
    }
}

pub fn is_inline_data(text: &str) -> bool {
    text.starts_with("data:") && text.len() > 64
}

fn row(how: &Extraction, key: Option<&str>, item: &Value, url: &Url) -> Row {
    let mut row: Row = key
        .filter(|_| !how.only_listed)
        .map(|key| ("key".to_owned(), key.into()))
        .into_iter()
        .collect();
    if how.fields.is_empty() {
        match tidy(item) {
            Some(Value::Object(members)) => row.extend(members),
            other => row.extend(other.map(|value| ("value".to_owned(), value))),
        }
    }
    for (name, field) in &how.fields {
        if let Some(value) = pick(item, &field.at).and_then(|v| convert(field, v, url)) {
            row.insert(name.clone(), value);
        }
    }
    row
}

fn pick(value: &Value, pointer: &str) -> Option<Value> {
    let Some((list, rest)) = pointer.split_once("/*") else {
        return match value.pointer(pointer)? {
            Value::String(text) if !text.is_empty() => Some(text.as_str().into()),
            other => tidy(other),
        };
    };
    let items = value.pointer(list)?.as_array()?.iter();
    let picked: Vec<Value> = items.filter_map(|item| pick(item, rest)).collect();
    (!picked.is_empty()).then_some(Value::Array(picked))
}

fn convert(field: &Field, value: Value, url: &Url) -> Option<Value> {
    if let Some(address) = &field.link {
        return linked(address, &value).map(Value::String);
    }
    let converted = match (field.kind, &value) {
        (FieldType::Number, Value::String(text)) => number(text),
        (FieldType::Text, Value::Number(number)) => Some(number.to_string().into()),
        (FieldType::Link, Value::String(text)) => dom::link(text, url).map(|u| u.as_str().into()),
        (FieldType::Markup, Value::String(text)) => dom::parse(text)
            .ok()
            .map(|page| dom::text(page.root_element()).into()),
        // Parsing first refuses what is nested too deeply to convert.
        (FieldType::Markdown, Value::String(text)) => {
            dom::parse(text).ok().map(|_| page::markdown(text).into())
        }
        (FieldType::Time, _) => time(&value).map(Value::String),
        _ => None,
    };
    Some(converted.unwrap_or(value))
}

/// A Unix time between 2001 and 2286, in seconds or milliseconds, as RFC 3339 text.
pub fn time(value: &Value) -> Option<String> {
    let number = value.as_f64().or_else(|| value.as_str()?.parse().ok())?;
    let seconds = [number, number / 1e3]
        .into_iter()
        .find(|s| (1e9..1e10).contains(s))?;
    Some(
        jiff::Timestamp::from_second(seconds as i64)
            .ok()?
            .to_string(),
    )
}

/// Adds the members that no sample had, so that a record never loses them silently.
fn add_unlisted(how: &Extraction, value: &Value, at: &str, record: &mut Row) {
    for (key, member) in value.as_object().into_iter().flatten() {
        let pointer = child(at, key);
        let below = format!("{pointer}/");
        if key == "__typename" || how.fields.values().any(|field| field.at == pointer) {
            continue;
        }
        if how
            .fields
            .values()
            .any(|field| field.at.starts_with(&below))
        {
            add_unlisted(how, member, &pointer, record);
        } else if let Some(value) = tidy(member) {
            record.entry(table::field_name(&pointer)).or_insert(value);
        }
    }
}

/// `[{"key": "a", "value": 1}]` as `{"a": 1}`.
fn as_pairs(items: &[Value]) -> Option<Value> {
    let mut pairs = Map::new();
    for item in items {
        let members = item.as_object().filter(|members| members.len() == 2)?;
        let key = ["key", "name", "label"]
            .iter()
            .find_map(|k| members.get(*k)?.as_str())?;
        let value = ["value", "text"].iter().find_map(|k| members.get(*k))?;
        if pairs.insert(key.to_owned(), value.clone()).is_some() {
            return None;
        }
    }
    Some(Value::Object(pairs))
}
