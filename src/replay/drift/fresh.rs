//! Arguments for a check: those of the proof, and others for when their content is gone.

use indexmap::IndexSet;
use serde_json::Value;

use crate::extract::Row;
use crate::extract::json::plain;
use crate::replay::Arguments;
use crate::spec::{Contrast, ParamType, Supplier, Tool, Via};

/// The proof's calls or, for a tool that was never tried, its examples.
pub fn known_calls(tool: &Tool) -> Vec<Arguments> {
    let mut calls = tool.proof.calls.clone();
    if calls.is_empty() {
        let needed = || tool.params.iter().filter(|(_, p)| p.must_be_given());
        let nth = |index: usize| {
            let examples = needed().map(|(name, param)| {
                let value = param.examples.iter().chain(&param.choices).nth(index)?;
                Some((name.clone(), value.clone()))
            });
            examples.collect::<Option<Arguments>>()
        };
        // Several required arguments may go together only in their first examples.
        calls.push(nth(0).unwrap_or_default());
        calls.extend(nth(1).filter(|call| call.len() == 1));
    }
    if matches!(tool.via, Via::Page { .. }) {
        calls.truncate(2);
    }
    calls
}

/// Calls for the records that a listing shows now.
pub fn supplied(tool: &Tool, supplier: &Supplier, rows: &[Row]) -> Vec<Arguments> {
    let for_row = |row: &Row| {
        let mut call = plainest(tool);
        for (name, field) in &supplier.fields {
            let value = row.get(field).filter(|v| v.is_string() || v.is_number())?;
            call.insert(name.clone(), value.clone());
        }
        Some(call)
    };
    let calls: IndexSet<Arguments> = rows.iter().filter_map(for_row).collect();
    calls.into_iter().take(TRIES).collect()
}

/// Calls that ask for less: with no optional argument, and with words that most texts hold.
pub fn broader(tool: &Tool) -> Vec<Arguments> {
    let common = COMMON_WORDS.map(str::to_owned);
    [vec![plainest(tool)], with_words(tool, common)].concat()
}

/// Searches for the first long word in each of some rows.
pub fn searches(tool: &Tool, rows: &[Row]) -> Vec<Arguments> {
    let word = |row: &Row| {
        let texts = row.values().filter_map(Value::as_str);
        let texts = texts.filter(|text| !text.starts_with("http"));
        let mut words = texts.flat_map(|text| text.split(|c: char| !c.is_alphabetic()));
        words
            .find(|word| (4..=24).contains(&word.len()))
            .map(str::to_lowercase)
    };
    let words: IndexSet<String> = rows.iter().filter_map(word).collect();
    with_words(tool, words.into_iter().take(TRIES))
}

pub fn search_param(tool: &Tool) -> Option<&String> {
    let mut effects = tool.proof.effects.iter();
    effects.find_map(|(name, contrast)| contrast.searches.then_some(name))
}

/// Values that the proof's two calls did not have, for a parameter that seems to do nothing.
pub fn other_values(tool: &Tool, name: &str, contrast: &Contrast) -> Vec<Value> {
    let param = &tool.params[name];
    let mut values: IndexSet<Value> = param
        .choices
        .iter()
        .chain(&param.examples)
        .cloned()
        .collect();
    if param.kind == ParamType::Boolean {
        values.extend([true.into(), false.into()]);
    }
    let tried = [contrast.call.get(name), contrast.other.get(name)];
    let bare = |value: &Value| plain(value.get(0).unwrap_or(value));
    values.retain(|value| tried.iter().flatten().all(|old| bare(old) != bare(value)));
    let unlikely = contrast.searches.then(|| UNLIKELY_WORD.into());
    unlikely.into_iter().chain(values).take(TRIES).collect()
}

fn with_words(tool: &Tool, words: impl IntoIterator<Item = String>) -> Vec<Arguments> {
    let search = |word: String| {
        let mut call = plainest(tool);
        call.insert(search_param(tool)?.clone(), word.into());
        Some(call)
    };
    words.into_iter().filter_map(search).collect()
}

fn plainest(tool: &Tool) -> Arguments {
    let mut call = known_calls(tool).swap_remove(0);
    call.retain(|name, _| tool.params[name].must_be_given());
    call
}

const TRIES: usize = 3;
const COMMON_WORDS: [&str; 3] = ["a", "e", "the"];
pub const UNLIKELY_WORD: &str = "wmanosuchword";
