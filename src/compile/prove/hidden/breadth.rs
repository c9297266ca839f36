//! Which of two listings has more in it, as far as their first pages show. Pure.

use std::collections::HashSet;

use http::header::SET_COOKIE;
use serde_json::Value;

use crate::extract::json::plain;
use crate::extract::{Extracted, Row};
use crate::replay::drift::asked::Asked;
use crate::spec::Param;

/// A first page.
#[derive(Clone)]
pub struct Listing {
    pub page: Extracted,
    /// No page follows it.
    pub is_complete: bool,
    keys: Vec<String>,
}

impl Listing {
    pub fn new(page: Extracted, is_complete: bool) -> Self {
        Self {
            keys: page.data.rows().iter().map(key).collect(),
            page,
            is_complete,
        }
    }

    pub fn rows(&self) -> &[Row] {
        self.page.data.rows()
    }

    /// The same records in the same order, as many in all.
    pub fn is_same(&self, other: &Self) -> bool {
        self.keys == other.keys && self.size() == other.size()
    }

    /// Whether the other is known to have a record that this lacks on all of its pages.
    pub fn lacks_some_of(&self, other: &Self) -> bool {
        let is_smaller = matches!((self.size(), other.size()), (Some(a), Some(b)) if a < b);
        is_smaller || self.is_complete && self.shared(other).len() < other.keys.len()
    }

    /// Whether this has the other's records and more. `value` is what the other was asked for.
    pub fn is_wider(&self, narrow: &Self, value: &Value) -> bool {
        let shared = self.shared(narrow);
        let is_mixed = agreeing_field(narrow.rows(), value)
            .is_some_and(|field| self.rows().iter().any(|row| !has(row, field, value)));
        // A list with no known paging may still be cut at some length.
        if is_mixed && !shared.is_empty() && self.keys.len() >= narrow.keys.len() {
            return true;
        }
        if self.is_complete {
            return shared.len() == narrow.keys.len() && self.keys.len() > shared.len();
        }
        if let (Some(own), Some(theirs)) = (self.size(), narrow.size()) {
            return own > theirs && (is_mixed || !shared.is_empty() || narrow.keys.is_empty());
        }
        // A filter leaves rows out and keeps the order of the rest, as another order would not.
        let is_thinned = shared.len() > 1
            && shared.iter().copied().eq(&narrow.keys[..shared.len()])
            && self.keys[..shared.len()] != narrow.keys[..shared.len()];
        is_mixed || is_thinned || narrow.is_complete && !shared.is_empty()
    }

    /// Whether this is the longer one, though its first page does not show it to be wider.
    pub fn may_hold_later(&self, narrow: &Self, value: &Value) -> bool {
        !self.is_complete
            && narrow
                .size()
                .is_some_and(|own| self.size().is_none_or(|all| all > own))
            && !self.is_wider(narrow, value)
    }

    /// Whether this may well hold all of the others, which are parts of one whole.
    pub fn holds_all(&self, others: &[&Self]) -> bool {
        let touches = |other: &Self| !self.shared(other).is_empty();
        let largest_part = others
            .iter()
            .filter(|o| touches(o))
            .filter_map(|o| o.size());
        let largest_part = largest_part.max();
        let adds_up = |other: &Self| match (self.size(), other.size(), largest_part) {
            (Some(own), Some(theirs), Some(part)) => own >= theirs + part,
            _ => false,
        };
        others.iter().all(|other| {
            !self.lacks_some_of(other)
                && (other.keys.is_empty() || touches(other) || adds_up(other))
        })
    }

    pub fn sets_cookie_to(&self, value: &Value) -> bool {
        let answer = self.page.answer.iter();
        let lines = answer.flat_map(|answer| answer.headers.get_all(SET_COOKIE));
        let mut pairs = lines.filter_map(|line| line.to_str().ok()?.split(';').next());
        pairs.any(|pair| pair.ends_with(&format!("={}", plain(value))))
    }

    /// The number of rows on all pages, where that is known.
    pub fn size(&self) -> Option<u64> {
        let counted = self.is_complete.then_some(self.keys.len() as u64);
        counted.or(self.page.total)
    }

    /// This one's records that the other has too.
    fn shared(&self, other: &Self) -> Vec<&String> {
        let theirs: HashSet<&String> = other.keys.iter().collect();
        self.keys.iter().filter(|k| theirs.contains(k)).collect()
    }
}

/// A field in which several rows all have this value, or the last word of this expression.
pub fn agreeing_field<'a>(rows: &'a [Row], value: &Value) -> Option<&'a String> {
    let mut fields = rows.get(1)?.keys();
    fields.find(|field| rows.iter().all(|row| has(row, field, value)))
}

fn has(row: &Row, field: &str, value: &Value) -> bool {
    let text = plain(value);
    let operand = text.rsplit([' ', ':', '=']).next().unwrap_or_default();
    let is_it = |value: &Value| {
        let asked = Asked::new(&Param::default(), value);
        row.get(field).is_some_and(|cell| asked.equals(cell))
    };
    is_it(value) || value.is_string() && is_it(&operand.into())
}

/// What stays of a row in any order, language or choice of columns.
fn key(row: &Row) -> String {
    if let Some(id) = row.get("id") {
        return plain(id);
    }
    let mut texts = row.values().map(plain);
    match row.get("title") {
        Some(title) => {
            let link = texts.find(|text| text.starts_with("http"));
            let link = link.unwrap_or_default();
            plain(title) + link.split('?').next().unwrap_or_default()
        }
        None => texts.filter(|t| !t.starts_with("http")).take(3).collect(),
    }
}
