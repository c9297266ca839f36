//! Which keys of a row or record a call returns.

use indexmap::IndexSet;
use serde_json::Value;

use super::{Arguments, invalid};
use crate::extract::Row;
use crate::failure::Failure;
use crate::secrets::is_plainly_credential;
use crate::spec::{ALL_FIELDS, Extraction, FIELDS, Format, Shape};
use crate::wording::{LONGEST_WORD, clip, list};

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

    /// Refuses an unknown field without a request, where the spec lists all that there can be.
    pub fn check_early(&self) -> Result<(), Failure> {
        let Extraction {
            shape,
            format,
            fields,
            ..
        } = self.result;
        match *shape == Shape::Rows && *format != Format::Table && !fields.is_empty() {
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
        let kept = row.iter().filter(|(name, value)| self.keeps(name, value));
        kept.map(|(name, value)| (name.clone(), value.clone()))
            .collect()
    }

    fn keeps(&self, name: &str, value: &Value) -> bool {
        if self.named.is_empty() {
            let is_listed = || self.result.fields.contains_key(name);
            return self.result.returns(name)
                && (!is_plainly_credential(name, value) || is_listed());
        }
        self.named.contains(&ALL_FIELDS) || self.named.contains(&name)
    }
}
