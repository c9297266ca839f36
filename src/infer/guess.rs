//! Ways in which a listing might go on, where the capture never saw it do so. A proof tries them.

use serde_json::{Map, Value};

use super::Draft;
use super::pager::{is_size_name, way_named};
use crate::extract::next::whole;
use crate::spec::{Body, CURSOR, Format, NextPage, Paging, Shape, Tool, placeholder};

/// Gives each listing the keys to try.
pub fn add(drafts: &mut [Draft]) {
    let known: Vec<String> = drafts
        .iter()
        .filter_map(|draft| numbered(&draft.tool))
        .collect();
    for draft in drafts {
        // An answer often repeats the position that it would have taken.
        let echoed = draft
            .tallies
            .iter()
            .take(1)
            .flat_map(|tally| tally.names_of_starts());
        let keys = echoed
            .chain(known.iter().cloned())
            .chain(USUAL_KEYS.map(str::to_owned));
        let keys: indexmap::IndexSet<String> = keys.collect();
        draft.paging_keys = keys.into_iter().collect();
    }
}

/// For a JSON listing without paging, some variants that have it, the likeliest first.
pub fn paged_variants(draft: &Draft) -> Vec<Tool> {
    let tool = &draft.tool;
    if tool.paging.is_some()
        || tool.result.shape != Shape::Rows
        || tool.result.format != Format::Json
    {
        return Vec::new();
    }
    let counted = draft
        .paging_keys
        .iter()
        .filter_map(|key| counting(tool, key));
    counted.take(MAX_GUESSES).chain(growing(tool)).collect()
}

/// The number of rows that a tool always asks for.
pub fn limit(tool: &Tool) -> Option<usize> {
    let mut tool = tool.clone();
    let (key, members) = limited(&mut tool)?;
    Some(whole(&members[&key])? as usize)
}

/// The tool as it asks for more rows, if it asks for just so many.
pub fn with_larger_limit(tool: &Tool, rows: u64) -> Option<Tool> {
    let mut tool = tool.clone();
    let request = &mut tool.request;
    let body = match &mut request.body {
        Some(Body::Json(Value::Object(members)) | Body::Form(members)) => Some(members),
        _ => None,
    };
    let mut members = request.query.iter_mut().chain(body.into_iter().flatten());
    let (_, limit) =
        members.find(|(key, value)| is_size_name(key) && whole(value) == Some(rows))?;
    let larger = rows * 2 + 10;
    *limit = if limit.is_string() {
        larger.to_string().into()
    } else {
        larger.into()
    };
    Some(tool)
}

/// The tool with a page number or an offset under this key, beside its limit.
fn counting(tool: &Tool, key: &str) -> Option<Tool> {
    let (mut tool, size) = (tool.clone(), limit(tool));
    let members = match limited(&mut tool) {
        Some((_, members)) => members,
        None => match &mut tool.request.body {
            None => &mut tool.request.query,
            Some(Body::Json(Value::Object(members))) => members,
            Some(_) => return None,
        },
    };
    let is_new = members
        .insert(key.to_owned(), placeholder(CURSOR).into())
        .is_none();
    tool.paging = Some(Paging {
        size,
        ..Paging::by(way_named(key)?)
    });
    is_new.then_some(tool)
}

/// The tool with a limit that grows.
fn growing(tool: &Tool) -> Option<Tool> {
    let mut tool = tool.clone();
    let (key, members) = limited(&mut tool)?;
    let first = members.insert(key, placeholder(CURSOR).into());
    tool.paging = Some(Paging {
        first,
        ..Paging::by(NextPage::Limit)
    });
    Some(tool)
}

/// The key of a fixed limit, and the query or the object of the body that has it.
fn limited(tool: &mut Tool) -> Option<(String, &mut Map<String, Value>)> {
    let request = &mut tool.request;
    let body = match &mut request.body {
        Some(Body::Json(Value::Object(members)) | Body::Form(members)) => Some(members),
        _ => None,
    };
    with_limit(&mut request.query).or_else(|| with_limit(body?))
}

fn with_limit(members: &mut Map<String, Value>) -> Option<(String, &mut Map<String, Value>)> {
    let is_limit = |(key, value): &(&String, &Value)| is_size_name(key) && whole(value) > Some(1);
    match members.iter().find(is_limit).map(|(key, _)| key.clone()) {
        Some(key) => Some((key, members)),
        None => members
            .values_mut()
            .filter_map(Value::as_object_mut)
            .find_map(with_limit),
    }
}

/// The key under which a tool pages by number.
fn numbered(tool: &Tool) -> Option<String> {
    let body = match &tool.request.body {
        Some(Body::Json(body)) => body.as_object(),
        _ => None,
    };
    let mut members = tool.request.query.iter().chain(body.into_iter().flatten());
    let (key, _) = members.find(|(_, value)| **value == placeholder(CURSOR))?;
    let way = &tool.paging.as_ref()?.next;
    matches!(way, NextPage::Offset | NextPage::Page { .. }).then(|| key.clone())
}

const USUAL_KEYS: [&str; 4] = ["offset", "page", "skip", "start"];
const MAX_GUESSES: usize = 4;
