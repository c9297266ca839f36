//! The data that an exported script runs on: `Site` in `ui/export/runtime/types.js`.
//!
//! It is built key by key, so that proofs, evidence and the goal stay on this machine.

use indexmap::IndexSet;
use serde_json::{Map, Value, json};

use super::{Grants, pattern};
use crate::extract::{barrier, next, notes, subject, walls};
use crate::spec::{CONTAINS, Param, REQUEST_ID, START_PAGE, Spec, Tool};
use crate::{policy, replay};

pub fn json(spec: &Spec, tools: &[&Tool], homes: &IndexSet<String>, grants: &Grants) -> Value {
    let among = |origins: &std::collections::BTreeSet<String>| -> Vec<&String> {
        homes.iter().filter(|one| origins.contains(*one)).collect()
    };
    let tools: Vec<Value> = tools.iter().map(|one| tool(one)).collect();
    // An entry's path or query may be a private link.
    json!({
        "id": spec.id, "entry": homes.first(), "origins": homes,
        "credentialed": among(&grants.credentialed), "local": among(&grants.local),
        "tools": tools, "words": words(),
    })
}

pub fn tool(tool: &Tool) -> Value {
    let mut schema = tool.input_schema();
    // A page keeps no journal, and gives each listing whole, from its start.
    if let Some(properties) = schema["properties"].as_object_mut() {
        properties.shift_remove(REQUEST_ID);
        if tool.starts_at_any_page() {
            properties.shift_remove(START_PAGE);
        }
        if tool.is_searched_by_wma() {
            properties.shift_remove(CONTAINS);
        }
    }
    let params = tool.params.iter();
    let mut params: Map<_, _> = params.map(|(name, p)| (name.clone(), param(p))).collect();
    for how in tool.steps.iter().filter_map(|step| step.look_up.as_ref()) {
        let ids = how.id_pattern.as_deref().and_then(pattern::in_javascript);
        params[&how.argument]["look_up"] = json!({"ids": ids});
    }
    let (mut result, mut tokens) = (json!(tool.result), json!(tool.tokens));
    result["at"] = json!(tool.result.at);
    result["fields"] = json!(tool.result.fields);
    members(&mut result["fields"]).for_each(translate_pattern);
    result
        .pointer_mut("/total/text")
        .into_iter()
        .for_each(translate_pattern);
    members(&mut tokens).for_each(|token| translate_pattern(&mut token["take"]));
    json!({
        "name": tool.name, "description": tool.description, "effect": tool.effect,
        "input_schema": schema, "params": params, "tokens": tokens, "request": tool.request,
        "result": result, "paging": tool.paging, "meter": tool.meter,
        "proved_size": tool.proof.paged.as_ref().map(|paged| paged.rows),
    })
}

fn param(param: &Param) -> Value {
    json!({
        "required": param.required, "fallback": param.fallback(), "wire": param.wire,
        "spans_segments": param.spans_segments, "restricted": param.is_restricted(),
        "joined_by": param.joined_by, "fixed": param.narrow.fixed.is_some(),
    })
}

fn members(object: &mut Value) -> impl Iterator<Item = &mut Value> {
    object.as_object_mut().into_iter().flat_map(Map::values_mut)
}

fn translate_pattern(holder: &mut Value) {
    if let Some(source) = holder.get_mut("pattern") {
        *source = json!(source.as_str().and_then(pattern::in_javascript));
    }
    if let Some(nested) = holder.get_mut("fields") {
        members(nested).for_each(translate_pattern);
    }
}

/// The lists and patterns that wma itself judges by, so that a script cannot fall behind them.
fn words() -> Map<String, Value> {
    let lists = [
        ("acts", policy::ACTS),
        ("action_keys", policy::ACTION_KEYS),
        ("lists", policy::LISTS),
        ("endings", policy::ENDINGS),
        ("login_pages", replay::LOGIN_PAGES),
        ("next", next::NEXT_WORDS),
        ("bad", notes::BAD),
        ("good", notes::GOOD),
        ("flash", notes::FLASH),
        ("sold_out", subject::SOLD_OUT_WORDS),
    ];
    let lists = lists.map(|(name, list)| (name, list.to_owned()));
    let all = lists
        .into_iter()
        .chain(barrier::signs())
        .chain(walls::signs());
    all.map(|(name, text)| (name.to_owned(), text.into()))
        .collect()
}
