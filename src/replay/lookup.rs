//! An argument that is given as a label, and sent as the id that the site has for it now.

use std::sync::Arc;

use regex::Regex;
use serde_json::Value;

use super::asking::Call;
use super::{Runtime, invalid, response};
use crate::extract::{self, json};
use crate::outcome::failure::Failure;
use crate::spec::{Effect, FieldType, ID, LABEL, LookUp, Step, Tool};
use crate::template::{Filled, as_text};
use crate::text::digest::digest;
use crate::text::wording::{LONGEST_WORD, clip, list, nearest, visible};
use crate::text::words::squeeze;

pub struct Choice {
    label: String,
    id: Value,
}

impl Runtime {
    /// The id or ids for an argument. `None` if it was omitted.
    pub(super) async fn look_up(
        &self,
        call: Call<'_>,
        step: &Step,
        how: &LookUp,
        filled: &Filled,
    ) -> Result<Option<Value>, Failure> {
        let Call {
            tool, arguments, ..
        } = call;
        let fallback = || tool.params.get(&how.argument)?.fallback();
        let given = arguments.get(&how.argument).filter(|v| !v.is_null());
        let Some(given) = given.or_else(fallback) else {
            return Ok(None);
        };
        let key = digest(&(&filled.url, &filled.headers, &filled.body, &how.result));
        // A write goes by what the site says now.
        let known = self.remembered.choices.get(&key);
        let known = known.filter(|_| tool.effect == Effect::Read);
        if let Ok(ids) = resolve(how, given, &known.unwrap_or_default()) {
            return Ok(Some(ids));
        }
        let fetched = self.send_step(call, step, filled).await?;
        let reader = Tool {
            request: step.request.clone(),
            result: how.result.clone(),
            paging: None,
            ..tool.clone()
        };
        let page = response(&fetched);
        let listing = extract::read(&reader, &page, None)?;
        let choices = listing.data.rows().iter().filter_map(|row| {
            let id = row.get(ID).filter(|id| !id.is_null() && *id != "")?.clone();
            let label = squeeze(&as_text(row.get(LABEL)?));
            Some(Choice { label, id })
        });
        let choices: Arc<Vec<Choice>> = Arc::new(choices.collect());
        if choices.is_empty() && !step.uses(&how.argument) {
            return Err(super::steps::lacking(LABEL, &page, false));
        }
        self.remembered.choices.put(key, choices.clone());
        resolve(how, given, &choices).map(Some)
    }
}

fn resolve(how: &LookUp, given: &Value, choices: &[Choice]) -> Result<Value, Failure> {
    if let Value::Array(items) = given {
        return items
            .iter()
            .map(|item| resolve(how, item, choices))
            .collect();
    }
    let text = squeeze(&as_text(given));
    let pattern = how.id_pattern.as_deref().and_then(|p| Regex::new(p).ok());
    if pattern.is_some_and(|pattern| pattern.is_match(&text)) {
        let is_number = how
            .result
            .fields
            .get(ID)
            .is_some_and(|id| id.kind == FieldType::Number);
        return Ok(json::number(&text)
            .filter(|_| is_number)
            .unwrap_or(text.into()));
    }
    let lower = text.to_lowercase();
    let ways: [&dyn Fn(&Choice) -> bool; 3] = [
        &|choice| choice.label == text,
        &|choice| choice.label.to_lowercase() == lower,
        &|choice| as_text(&choice.id) == text,
    ];
    let matching = ways.map(|fits| choices.iter().filter(|c| fits(c)).collect::<Vec<_>>());
    let (name, shown) = (&how.argument, clip(&text, LONGEST_WORD));
    match matching.iter().find(|found| !found.is_empty()) {
        Some(found) if found.iter().all(|choice| choice.id == found[0].id) => {
            Ok(found[0].id.clone())
        }
        Some(found) => {
            let each = found
                .iter()
                .map(|c| format!("{} for {}", as_text(&c.id), quoted(c)));
            Err(invalid(
                format!(
                    "`{name}` is ambiguous: the site has {} named \"{shown}\".",
                    found.len()
                ),
                format!("Give the id of one: {}.", listed(each)),
            ))
        }
        None if choices.is_empty() => Err(invalid(
            format!("The site has no `{name}` named \"{shown}\"."),
            "Check its spelling.",
        )),
        None => {
            // The list may be cut, so the likeliest comes first.
            let near = nearest(&text, choices.iter().map(|choice| choice.label.as_str()));
            let mut sorted: Vec<&Choice> = choices.iter().collect();
            sorted.sort_by_key(|choice| Some(choice.label.as_str()) != near);
            Err(invalid(
                format!("The site lists no `{name}` named \"{shown}\"."),
                format!("Use one of: {}.", listed(sorted.into_iter().map(quoted))),
            ))
        }
    }
}

fn quoted(choice: &Choice) -> String {
    format!("\"{}\"", clip(&choice.label, LONGEST_WORD))
}

fn listed(texts: impl Iterator<Item = String>) -> String {
    let texts: Vec<String> = texts.collect();
    visible(&list(texts.iter().map(String::as_str), LIST_BYTES))
}

const LIST_BYTES: usize = 1500;
