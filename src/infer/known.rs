//! The values that the site's JSON answers listed, which later requests may have used.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use serde_json::Value;

use super::sample::Sample;
use crate::extract::json::plain;
use crate::text::pointer::child;
use crate::text::words::{listed, words};

#[derive(Default)]
pub struct Known {
    columns: Vec<Column>,
    by_value: HashMap<String, Vec<usize>>,
}

/// What one member of a list's items holds, down the list.
pub struct Column {
    /// The member's name or, in a list of scalars, the list's.
    pub name: String,
    /// Each value, with the name or title of its item where that is another member.
    pub entries: Vec<(Value, Option<String>)>,
    pub unique: bool,
}

impl Known {
    pub fn of(samples: &[Sample<'_>]) -> Self {
        let mut known = Self::default();
        samples
            .iter()
            .filter_map(Sample::json)
            .for_each(|value| known.walk(value, "", 0));
        known
    }

    /// The columns that hold a value.
    pub fn columns(&self, value: &str) -> impl Iterator<Item = &Column> {
        self.by_value
            .get(value)
            .into_iter()
            .flatten()
            .map(|index| &self.columns[*index])
    }

    /// Whether a value singles out an item of some list.
    pub fn identifies(&self, value: &str) -> bool {
        self.columns(value)
            .any(|column| column.unique && column.entries.len() > 1)
    }

    fn walk(&mut self, value: &Value, name: &str, depth: usize) {
        match value {
            _ if depth > MAX_DEPTH => {}
            Value::Object(members) => members
                .iter()
                .for_each(|(key, member)| self.walk(member, key, depth + 1)),
            Value::Array(items) => {
                self.add_list(items, name);
                let nested = items
                    .iter()
                    .take(NESTED_ITEMS)
                    .filter(|item| item.is_object());
                nested.for_each(|item| self.walk(item, name, depth + 1));
            }
            _ => {}
        }
    }

    fn add_list(&mut self, items: &[Value], name: &str) {
        let mut columns: IndexMap<String, Vec<(Value, Option<String>)>> = IndexMap::new();
        for item in items.iter().take(MAX_ITEMS) {
            let mut leaves = Vec::new();
            gather(item, child("", name), 0, &mut leaves);
            let titles = leaves.iter().filter(|(at, _)| {
                words(at)
                    .last()
                    .is_some_and(|w| listed("name title label", w))
            });
            let title = titles.filter_map(|(_, value)| value.as_str()).next();
            for (at, value) in &leaves {
                let label = title.filter(|title| *value != title).map(str::to_owned);
                columns
                    .entry(at.clone())
                    .or_default()
                    .push(((*value).clone(), label));
            }
        }
        for (at, entries) in columns {
            let distinct: HashSet<String> = entries.iter().map(|(value, _)| plain(value)).collect();
            let unique = distinct.len() == entries.len();
            for value in distinct {
                let holders = self.by_value.entry(value).or_default();
                holders.extend((holders.len() < MAX_HOLDERS).then_some(self.columns.len()));
            }
            let name = at.rsplit('/').next().unwrap_or_default().to_owned();
            self.columns.push(Column {
                name,
                entries,
                unique,
            });
        }
    }
}

fn gather<'a>(value: &'a Value, at: String, depth: usize, leaves: &mut Vec<(String, &'a Value)>) {
    match value {
        Value::Object(members) if depth < 3 => {
            let named = members
                .iter()
                .filter(|(key, _)| *key != "__typename")
                .take(MAX_MEMBERS);
            named.for_each(|(key, member)| gather(member, child(&at, key), depth + 1, leaves));
        }
        Value::String(text) if (1..=200).contains(&text.len()) => leaves.push((at, value)),
        Value::Number(number) if number.is_u64() => leaves.push((at, value)),
        Value::Array(parts)
            if (1..=8).contains(&parts.len()) && parts.iter().all(Value::is_string) =>
        {
            leaves.push((at, value))
        }
        _ => {}
    }
}

const MAX_DEPTH: usize = 8;
const MAX_ITEMS: usize = 500;
const MAX_MEMBERS: usize = 60;
const MAX_HOLDERS: usize = 12;
const NESTED_ITEMS: usize = 30;
