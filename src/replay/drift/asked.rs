//! An argument's value, as a row might spell it.

use serde_json::Value;

use super::fresh::UNLIKELY_WORD;
use crate::extract::json::plain;
use crate::spec::{Param, ParamType};
use crate::text::words::listed;

/// The value's texts: as it was given, as it is sent, and as its label.
pub struct Asked(Vec<String>);

impl Asked {
    pub fn new(param: &Param, value: &Value) -> Self {
        let mut texts = items(value);
        for (label, wire) in &param.wire {
            let both = [label.clone(), plain(wire)];
            let is_it = |text: &String| both.iter().any(|one| folded(one) == folded(text));
            if items(value).iter().any(is_it) {
                texts.extend(both);
            }
        }
        Self(texts)
    }

    pub fn into_texts(self) -> Vec<String> {
        self.0
    }

    /// Whether a cell, or an item of it, is the value, whatever its case and punctuation.
    pub fn equals(&self, cell: &Value) -> bool {
        self.matches(cell, |held, wanted| held == wanted)
    }

    /// Whether a cell could be meant by the value, as a longer name or one of several.
    pub fn admits(&self, cell: &Value) -> bool {
        self.matches(cell, |held, wanted| match wanted.parse::<u64>() {
            Ok(_) => held == wanted,
            Err(_) => held.contains(wanted) || held.len() > 2 && wanted.contains(held),
        })
    }

    /// Whether it is a usual way to ask for every row.
    pub fn means_all(&self) -> bool {
        self.0.iter().any(|text| means_all(text))
    }

    fn matches(&self, cell: &Value, alike: impl Fn(&str, &str) -> bool) -> bool {
        let wanted = || self.0.iter().map(|t| folded(t)).filter(|t| !t.is_empty());
        let mut held = items(cell).into_iter().map(|text| folded(&text));
        held.any(|held| wanted().any(|wanted| alike(&held, &wanted)))
    }
}

/// Only a reason to try a value first, or to expect mixed rows of it.
pub fn means_all(text: &str) -> bool {
    text.is_empty() || listed("all any * both everything", &text.to_lowercase())
}

/// A value of the parameter's type that no site knows.
pub fn nonsense(param: &Param) -> Option<Value> {
    match param.kind {
        ParamType::String => Some(UNLIKELY_WORD.into()),
        ParamType::List => Some([UNLIKELY_WORD].into()),
        ParamType::Integer => Some(987_654_321.into()),
        _ => None,
    }
}

fn items(value: &Value) -> Vec<String> {
    match value {
        Value::Array(list) => list.iter().flat_map(items).collect(),
        Value::Object(members) => members.values().flat_map(items).collect(),
        value => vec![plain(value)],
    }
}

fn folded(text: &str) -> String {
    let letters = text.chars().filter(|c| c.is_alphanumeric());
    letters.flat_map(char::to_lowercase).collect()
}
