//! Rows and records from JSON.

use indexmap::IndexMap;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::Value;
use url::Url;

pub use super::tidy::{is_inline_data, tidy};
use super::{Data, Members, Row, dom, html, numbers, page, unlisted, walls};
use crate::outcome::failure::Failure;
use crate::spec::{Extraction, Field, FieldType, Format, LINKED_VALUE, Shape};

pub fn read(how: &Extraction, root: &Value, url: &Url) -> Result<Data, Failure> {
    read_members(how, root, url, Members::Usual)
}

pub(super) fn read_members(
    how: &Extraction,
    root: &Value,
    url: &Url,
    wanted: Members,
) -> Result<Data, Failure> {
    walls::in_json(how, root)?;
    let data = root.pointer(&how.at).unwrap_or(&Value::Null);
    let url = how.links_from.as_ref().unwrap_or(url);
    let reader = Reader { how, url, wanted };
    if how.shape == Shape::Rows {
        let mut rows = reader.rows(&how.fields, data);
        if how.reversed {
            rows.reverse();
        }
        return Ok(Data::Rows(rows));
    }
    let mut record = reader.listed(&how.fields, None, data);
    reader.add_unlisted(&how.fields, data, &mut record);
    numbers::spell_out(std::slice::from_mut(&mut record));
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

/// The texts, numbers and flags in a value, however deep.
pub fn leaves(value: &Value) -> Vec<&Value> {
    match value {
        Value::Null => Vec::new(),
        Value::Array(items) => items.iter().flat_map(leaves).collect(),
        Value::Object(members) => members.values().flat_map(leaves).collect(),
        _ => vec![value],
    }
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

/// A Unix time between 2001 and 2286, in seconds or milliseconds, as RFC 3339 text.
pub fn time(value: &Value) -> Option<String> {
    let text = plain(value);
    let (whole, fraction) = text.split_once('.').unwrap_or((&text, ""));
    let digits = [whole, fraction].concat();
    let is_digits = digits.bytes().all(|byte| byte.is_ascii_digit()) && !digits.starts_with('0');
    let (seconds, fraction) =
        (is_digits && matches!(whole.len(), 10 | 13)).then(|| digits.split_at(10))?;
    let second = jiff::Timestamp::from_second(seconds.parse().ok()?).ok()?;
    Some(match fraction.trim_end_matches('0') {
        "" => second.to_string(),
        fraction => second.to_string().replace('Z', &format!(".{fraction}Z")),
    })
}

struct Reader<'a> {
    how: &'a Extraction,
    url: &'a Url,
    wanted: Members,
}

type Fields = IndexMap<String, Field>;

impl Reader<'_> {
    fn rows(&self, fields: &Fields, list: &Value) -> Vec<Row> {
        let row = |(key, item)| {
            let mut row = Some(self.listed(fields, key, item)).filter(|row| !row.is_empty())?;
            self.add_unlisted(fields, item, &mut row);
            Some(row)
        };
        let mut rows: Vec<Row> = items(list).filter_map(row).collect();
        numbers::spell_out(&mut rows);
        rows
    }

    fn listed(&self, fields: &Fields, key: Option<&str>, item: &Value) -> Row {
        let mut row: Row = key
            .filter(|_| !self.how.only_listed)
            .map(|key| ("key".to_owned(), key.into()))
            .into_iter()
            .collect();
        if fields.is_empty() {
            match tidy(item) {
                Some(Value::Object(members)) => row.extend(members),
                other => row.extend(other.map(|value| ("value".to_owned(), value))),
            }
        }
        for (name, field) in fields {
            if let Some(value) = self.field(field, item, &field.at) {
                row.insert(name.clone(), value);
            }
        }
        row
    }

    fn add_unlisted(&self, fields: &Fields, item: &Value, row: &mut Row) {
        let is_wanted = self.how.shape == Shape::Record || self.wanted == Members::All;
        if is_wanted && !fields.is_empty() && !self.how.only_listed {
            unlisted::add(fields, item, self.wanted, row);
        }
    }

    /// `at` is what is left of the field's pointer.
    fn field(&self, field: &Field, within: &Value, at: &str) -> Option<Value> {
        let list_of = |values: Vec<Value>| (!values.is_empty()).then_some(Value::Array(values));
        // A member may itself be named `*`.
        let Some(found) = within.pointer(at) else {
            let (list, rest) = at.split_once("/*")?;
            let each = match within.pointer(list)? {
                Value::Array(items) => items.as_slice(),
                // XML gives a list of one as the item itself.
                one if self.how.format == Format::Xml => std::slice::from_ref(one),
                _ => return None,
            };
            let found = each.iter().filter_map(|item| self.field(field, item, rest));
            return list_of(match field.fields.is_empty() {
                true => found.collect(),
                false => found.flat_map(into_items).collect(),
            });
        };
        if !field.fields.is_empty() {
            let rows = self.rows(&field.fields, found);
            return list_of(rows.into_iter().map(Value::Object).collect());
        }
        let is_as_given =
            field.kind == FieldType::Plain && field.pattern.is_none() && field.link.is_none();
        match found {
            Value::String(text) if !text.is_empty() => self.convert(field, found.clone()),
            Value::Array(items) if !is_as_given => {
                let converted = |item| self.convert(field, tidy(item)?);
                list_of(items.iter().filter_map(converted).collect())
            }
            other => self.convert(field, tidy(other)?),
        }
    }

    fn convert(&self, field: &Field, value: Value) -> Option<Value> {
        let mut value = self.as_text(field.kind, &value).map_or(value, Value::from);
        if let Some(pattern) = &field.pattern {
            value = matched(pattern, &value, field.kind)?.into();
        }
        if let Some(address) = &field.link {
            return linked(address, &value).map(Value::String);
        }
        let converted = match (field.kind, &value) {
            (FieldType::Number, Value::String(text)) => number(text),
            (FieldType::Text, Value::Number(number)) => Some(number.to_string().into()),
            (FieldType::Time, _) => time(&value).map(Value::String),
            _ => None,
        };
        Some(converted.unwrap_or(value))
    }

    /// What a link or markup reads as.
    fn as_text(&self, kind: FieldType, value: &Value) -> Option<String> {
        let text = value.as_str()?;
        match kind {
            FieldType::Link => dom::link(text, self.url).map(String::from),
            FieldType::Markup => Some(dom::text(dom::parse(text).ok()?.root_element())),
            // Parsing first refuses what is nested too deeply to convert.
            FieldType::Markdown => dom::parse(text).ok().map(|_| page::markdown(text)),
            _ => None,
        }
    }
}

fn into_items(list: Value) -> Vec<Value> {
    match list {
        Value::Array(items) => items,
        one => vec![one],
    }
}

/// The first group of a pattern in a scalar.
fn matched(pattern: &str, value: &Value, kind: FieldType) -> Option<String> {
    let text = (!value.is_object() && !value.is_array()).then(|| plain(value))?;
    let group = html::compiled(pattern)
        .ok()?
        .captures(&text)?
        .get(1)?
        .as_str();
    let group = match kind {
        FieldType::Link => percent_decode_str(group).decode_utf8_lossy().into_owned(),
        _ => group.trim().to_owned(),
    };
    (!group.is_empty()).then_some(group)
}
