//! Rows and fields that CSS selectors pick from a page.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use percent_encoding::percent_decode_str;
use regex::Regex;
use scraper::{ElementRef, Html, Selector};
use serde_json::Value;
use url::Url;

use super::{Row, dom, json};
use crate::failure::{Code, Failure};
use crate::spec::{Extraction, Field, FieldType};

pub fn rows(how: &Extraction, document: &Html, base: &Url) -> Result<Vec<Row>, Failure> {
    let readers = readers(how)?;
    let at = dom::selector(&how.at)?;
    let shown = document.select(&at).filter(|row| !dom::unseen(*row));
    let rows = shown.map(|row| fields(&readers, row, base));
    Ok(rows.filter(|row| !row.is_empty()).collect())
}

/// A field with its selector and pattern compiled.
pub struct Reader<'a> {
    pub name: &'a str,
    pub field: &'a Field,
    selector: Option<Selector>,
    pattern: Option<Arc<Regex>>,
}

pub fn readers(how: &Extraction) -> Result<Vec<Reader<'_>>, Failure> {
    let fields = how.fields.iter();
    fields
        .map(|(name, field)| Reader::new(name, field, &field.at))
        .collect()
}

pub fn fields(readers: &[Reader<'_>], within: ElementRef<'_>, base: &Url) -> Row {
    let read = |reader: &Reader<'_>| Some((reader.name.to_owned(), reader.read(within, base)?));
    readers.iter().filter_map(read).collect()
}

impl<'a> Reader<'a> {
    pub fn new(name: &'a str, field: &'a Field, css: &str) -> Result<Self, Failure> {
        let selector = (!css.is_empty()).then(|| dom::selector(css)).transpose()?;
        let pattern = field.pattern.as_deref().map(compiled).transpose();
        let pattern = pattern.map_err(|_| {
            let message = format!("The spec's pattern for the field {name} is not valid.");
            Failure::new(Code::Drifted, message, "Correct it in the spec.")
        })?;
        Ok(Self {
            name,
            field,
            selector,
            pattern,
        })
    }

    pub fn read(&self, within: ElementRef<'_>, base: &Url) -> Option<Value> {
        let Some(selector) = &self.selector else {
            return self.value(within, base);
        };
        // A definition list's row is a term, and its fields are in the siblings that follow it.
        let definitions = (dom::tag(within) == "dt").then(|| {
            let later = within.next_siblings().filter_map(ElementRef::wrap);
            later
                .take_while(|e| dom::tag(*e) == "dd")
                .flat_map(|e| e.descendent_elements())
        });
        let beside = definitions
            .into_iter()
            .flatten()
            .filter(|e| selector.matches(e));
        let found = within.select(selector).chain(beside);
        let mut values = found.filter_map(|element| self.value(element, base));
        if self.field.kind != FieldType::List {
            return values.next();
        }
        let all: Vec<Value> = values.collect();
        (!all.is_empty()).then_some(Value::Array(all))
    }

    fn value(&self, element: ElementRef<'_>, base: &Url) -> Option<Value> {
        let attribute = self.field.attribute.as_deref();
        let is_link =
            matches!(attribute, Some("href" | "src")) || self.field.kind == FieldType::Link;
        let mut text = match attribute {
            Some(name) => element.attr(name)?.trim().to_owned(),
            None => dom::text(element),
        };
        if is_link {
            text = dom::link(&text, base)?.into();
        }
        if let Some(pattern) = &self.pattern {
            let group = pattern.captures(&text)?.get(1)?.as_str();
            text = match is_link {
                true => percent_decode_str(group).decode_utf8_lossy().into_owned(),
                false => group.trim().to_owned(),
            };
        }
        match self.field.kind {
            _ if text.is_empty() => None,
            FieldType::Number => Some(json::number(&text).unwrap_or(Value::String(text))),
            _ => Some(Value::String(text)),
        }
    }
}

/// Compiling a pattern takes longer than reading a page with it, so each is compiled once.
pub fn compiled(pattern: &str) -> Result<Arc<Regex>, regex::Error> {
    static KNOWN: LazyLock<Mutex<HashMap<String, Arc<Regex>>>> = LazyLock::new(Mutex::default);
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    if known.len() >= MOST_PATTERNS {
        known.clear();
    }
    if !known.contains_key(pattern) {
        known.insert(pattern.to_owned(), Arc::new(Regex::new(pattern)?));
    }
    Ok(Arc::clone(&known[pattern]))
}

const MOST_PATTERNS: usize = 256;
