//! The part of some data that holds a text.

use serde_json::Value;

use crate::extract::json::plain;
use crate::extract::{Data, Row};
use crate::replay::default_fields;
use crate::secrets::is_plainly_credential;
use crate::spec::Extraction;

/// The rows that hold a text in lower case, each also with the fields that hold it. Of a record, the
/// fields, items and lines that do.
pub fn matching(how: &Extraction, data: &Data, text: &str) -> Value {
    let holds = |value: &Value| plain(value).to_lowercase().contains(text);
    let found = |row: &Row| -> Row {
        let shown = row
            .iter()
            .filter(|(name, v)| !is_plainly_credential(name, v));
        let held = shown.filter(|(name, value)| holds(value) || name.contains(text));
        held.map(|(name, value)| (name.clone(), value.clone()))
            .collect()
    };
    match (data, default_fields(how, data)) {
        (Data::Rows(rows), Value::Array(shown)) => {
            let both = rows.iter().map(found).zip(shown);
            let kept = both.filter(|(found, _)| !found.is_empty());
            let joined = kept.map(|(found, mut row)| {
                if let Some(members) = row.as_object_mut() {
                    members.extend(found);
                }
                row
            });
            joined.collect()
        }
        _ => {
            let members = data.rows().iter().flat_map(found);
            members
                .map(|(name, value)| (name, narrowed(value, &holds)))
                .collect()
        }
    }
}

fn narrowed(value: Value, holds: &dyn Fn(&Value) -> bool) -> Value {
    match value {
        _ if !holds(&value) => value,
        Value::Array(items) => items.into_iter().filter(holds).collect(),
        Value::String(all) if all.len() > SHORT => {
            let lines: Vec<&str> = all.lines().filter(|line| !line.trim().is_empty()).collect();
            // A value often stands on the line after its label.
            let is_near = |at: &usize| {
                let near = &lines[at.saturating_sub(1)..lines.len().min(at + 2)];
                near.iter().any(|line| holds(&(*line).into()))
            };
            let mut kept = String::new();
            for (at, line) in lines.iter().enumerate() {
                match is_near(&at) {
                    true => kept += &format!("{line}\n"),
                    false if kept.ends_with("…\n") => {}
                    false => kept += "…\n",
                }
            }
            kept.trim_end().into()
        }
        other => other,
    }
}

const SHORT: usize = 300;
