//! Which keys of a row or record a call returns.

use indexmap::{IndexMap, IndexSet};
use serde_json::Value;

use super::{Arguments, invalid};
use crate::extract::{Members, Row};
use crate::outcome::failure::Failure;
use crate::secrets::is_plainly_credential;
use crate::spec::{ALL_FIELDS, Extraction, FIELDS, Field, Format, Shape};
use crate::text::wording::{LONGEST_WORD, clip, list};

pub struct Choice<'a> {
    result: &'a Extraction,
    /// Empty for the default fields.
    named: Vec<&'a str>,
}

impl<'a> Choice<'a> {
    pub fn new(result: &'a Extraction, arguments: &'a Arguments) -> Self {
        let named = arguments.get(FIELDS).and_then(Value::as_array);
        let named = named
            .into_iter()
            .flatten()
            .filter_map(Value::as_str)
            .collect();
        Self { result, named }
    }

    /// How much of a JSON answer must be read to give the chosen fields.
    pub fn members(&self) -> Members {
        let is_simple = |name: &&str| {
            let field = self.result.fields.get(*name);
            field.is_some_and(|field| field.fields.is_empty())
        };
        match self.named.iter().all(is_simple) {
            true => Members::Usual,
            false => Members::All,
        }
    }

    /// Refuses an unknown field without a request, where the spec lists all that there can be.
    pub fn check_early(&self) -> Result<(), Failure> {
        let how = self.result;
        let is_closed = how.format == Format::Html || how.only_listed;
        match how.shape == Shape::Rows && is_closed && !how.fields.is_empty() {
            true => self.check(&[]),
            false => Ok(()),
        }
    }

    /// Refuses a field that neither the spec nor any of these rows has.
    pub fn check(&self, rows: &[Row]) -> Result<(), Failure> {
        let known = self
            .result
            .fields
            .keys()
            .chain(rows.iter().flat_map(Row::keys));
        let known: IndexSet<&str> = known.map(String::as_str).collect();
        let unknown = |name: &&&str| **name != ALL_FIELDS && !known.contains(**name);
        self.named.iter().find(unknown).map_or(Ok(()), |name| {
            Err(invalid(
                format!(
                    "`fields` names `{}`, which is not a field.",
                    clip(name, LONGEST_WORD)
                ),
                format!("The fields are: {}.", list(known.iter().copied(), 3000)),
            ))
        })
    }

    pub fn apply(&self, row: &Row) -> Row {
        let mut chosen = Row::new();
        for (name, value) in row.iter().filter(|(name, value)| self.keeps(name, value)) {
            let mut value = value.clone();
            if let Some(field) = self.result.fields.get(name) {
                self.trim(&field.fields, &mut value);
            }
            chosen.insert(name.clone(), value);
        }
        chosen
    }

    /// Nested rows come without their extra fields, unless they were asked for.
    fn trim(&self, fields: &IndexMap<String, Field>, rows: &mut Value) {
        let rows = rows.as_array_mut().filter(|_| !fields.is_empty());
        for row in rows.into_iter().flatten().filter_map(Value::as_object_mut) {
            row.retain(|name, value| match fields.get(name) {
                Some(field) => {
                    self.trim(&field.fields, value);
                    !field.extra || !self.named.is_empty()
                }
                None if self.named.is_empty() => !is_plainly_credential(name, value),
                None => !value.is_null(),
            });
        }
    }

    fn keeps(&self, name: &str, value: &Value) -> bool {
        if self.named.is_empty() {
            let is_listed = || self.result.fields.contains_key(name);
            return self.result.returns(name)
                && (!is_plainly_credential(name, value) || is_listed());
        }
        !value.is_null() && (self.named.contains(&ALL_FIELDS) || self.named.contains(&name))
    }
}
