//! The members of a JSON row or record that no field reads, so that none is lost silently.

use indexmap::IndexMap;
use serde_json::Value;

use super::tidy::{TYPE_TAG, tidy};
use super::{Members, Row, table};
use crate::spec::Field;
use crate::text::pointer::{child, unescaped};

pub(super) fn add(fields: &IndexMap<String, Field>, item: &Value, wanted: Members, row: &mut Row) {
    Unlisted { fields, wanted }.add(item, "", row);
}

struct Unlisted<'a> {
    fields: &'a IndexMap<String, Field>,
    wanted: Members,
}

impl Unlisted<'_> {
    fn add(&self, value: &Value, at: &str, row: &mut Row) {
        let places = || self.fields.values().map(|field| &*field.at);
        for (key, member) in value.as_object().into_iter().flatten() {
            let pointer = child(at, key);
            if key == TYPE_TAG || places().any(|at| at == pointer) {
                continue;
            }
            let below = format!("{pointer}/");
            let is_partly_read = places().any(|at| at.starts_with(&below));
            if is_partly_read && member.is_object() {
                self.add(member, &pointer, row);
                continue;
            }
            let value = match (self.wanted, tidy(member)) {
                (Members::Usual, _) if is_partly_read && member.is_array() => continue,
                (_, Some(value)) => value,
                // It is left out of a result, but shows that there is such a field.
                (Members::All, None) if !is_partly_read => Value::Null,
                _ => continue,
            };
            row.insert(self.free_name(&pointer, is_partly_read, row), value);
        }
    }

    fn free_name(&self, pointer: &str, is_partly_read: bool, row: &Row) -> String {
        let is_free = |name: &String| !self.fields.contains_key(name) && !row.contains_key(name);
        let own = table::field_name(&unescaped(pointer));
        let own = if own.is_empty() { "value" } else { &own };
        let full = is_partly_read.then(|| format!("{own}_full"));
        let numbered = (2..=FEW).chain(row.len()..).map(|n| format!("{own}_{n}"));
        let mut names = [own.to_owned()].into_iter().chain(full).chain(numbered);
        names.find(is_free).unwrap_or_default()
    }
}

/// After this many members of one name, counting on from the row's size finds a free one at once.
const FEW: usize = 9;
