//! Giving a captured listing the filters that the site's OpenAPI document has for it. Each is a
//! guess, which the proof keeps only if it does something. Pure.

use indexmap::IndexSet;
use serde_json::Value;

use crate::extract::Row;
use crate::infer::{Draft, Role, free_name, is_safe, is_search_name, search_words};
use crate::model::grammar::{ascii_words, singular};
use crate::model::lexicon::{OPERATORS, PARTIAL_MATCHES};
use crate::openapi::{Document, Filter};
use crate::spec::{Body, Effect, Param, ParamType, Request, Shape, Via, placeholder};
use crate::text::words::{listed, mentions};

pub fn join(draft: &mut Draft, document: &Document) {
    let tool = &draft.tool;
    if tool.effect != Effect::Read || tool.result.shape != Shape::Rows || tool.via != Via::Http {
        return;
    }
    let rows = draft.seen.iter().flat_map(|(_, data)| data.rows());
    let rows: Vec<Row> = rows.cloned().collect();
    let mut filters = document.filters(&tool.request);
    filters.sort_by_key(|filter| !takes_words(filter));
    let mut added = 0;
    for filter in filters {
        let about = subject(&filter, draft);
        let is_search = takes_words(&filter);
        let field = draft.tool.result.fields.get(&about).filter(|f| !f.extra);
        let is_about_rows = field.is_some() && about != "id" || is_search_name(&about);
        let values = match is_search {
            true => search_words(rows.iter(), &[]),
            false => values_of(&rows, &about, &filter),
        };
        let name = free_name(&about, |_| false);
        let is_new =
            !draft.tool.params.contains_key(&name) && !draft.tool.tokens.contains_key(&name);
        if added == MOST || !is_about_rows || !is_new || values.len() < 2 {
            continue;
        }
        if put(&mut draft.tool.request, &filter, &name).is_some() {
            let param = Param {
                kind: if filter.is_list {
                    ParamType::List
                } else {
                    ParamType::String
                },
                examples: values.clone(),
                ..Param::default()
            };
            let role = if is_search {
                Role::Search
            } else {
                Role::Filter
            };
            let why = format!("{name} is an input: the site's OpenAPI document has it");
            draft.tool.evidence.push(why);
            draft.tool.params.insert(name.clone(), param);
            draft.roles.insert(name.clone(), role);
            draft.untried.insert(name, values);
            added += 1;
        }
    }
}

fn takes_words(filter: &Filter) -> bool {
    let last = filter.keys.last().map_or("", String::as_str);
    !filter.is_list && (is_search_name(last) || mentions(last, PARTIAL_MATCHES))
}

/// The field that a filter is named after: `state_type` for `runs.state.type.any`.
fn subject(filter: &Filter, draft: &Draft) -> String {
    let one = |words: &[String]| Vec::from_iter(words.iter().map(|word| singular(word)));
    let mut keys: Vec<Vec<String>> = filter.keys.iter().map(|key| ascii_words(key)).collect();
    if keys.len() > 1 && one(&keys[0]) == one(&draft.noun.words) {
        keys.remove(0);
    }
    let mut words = keys.concat();
    words.pop_if(|last| listed(OPERATORS, last) || listed(PARTIAL_MATCHES, last));
    words.join("_")
}

/// What the rows have in the field, as far as the document allows it.
fn values_of(rows: &[Row], field: &str, filter: &Filter) -> Vec<Value> {
    let cells = rows.iter().filter_map(|row| row.get(field));
    let cells = cells.map(|cell| cell.get(0).unwrap_or(cell));
    let is_allowed = |cell: &&Value| filter.choices.is_empty() || filter.choices.contains(cell);
    let texts = cells.filter(|cell| cell.is_string() && is_safe(cell));
    let distinct: IndexSet<&Value> = texts.filter(is_allowed).collect();
    let sent = distinct.into_iter().take(EXAMPLES).cloned();
    sent.map(|value| {
        if filter.is_list {
            [value].into()
        } else {
            value
        }
    })
    .collect()
}

/// None if the request has something there already.
fn put(request: &mut Request, filter: &Filter, name: &str) -> Option<()> {
    let mut changed = request.clone();
    let mut members = match (&mut changed.body, filter.is_in_body) {
        (_, false) => &mut changed.query,
        (Some(Body::Json(body)), true) => body.as_object_mut()?,
        _ => return None,
    };
    let (last, above) = filter.keys.split_last()?;
    for key in above {
        let member = members.entry(key).or_insert(serde_json::json!({}));
        members = member.as_object_mut()?;
    }
    let is_free = members
        .insert(last.clone(), placeholder(name).into())
        .is_none();
    let is_plain = filter.keys.iter().all(|key| !key.contains(['{', '}']));
    (is_free && is_plain).then(|| *request = changed)
}

const MOST: usize = 4;
const EXAMPLES: usize = 5;
