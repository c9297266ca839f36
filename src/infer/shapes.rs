//! Where the rows or the record are in JSON answers.

use std::collections::HashSet;

use indexmap::IndexMap;
use serde_json::Value;

use super::columns::fields;
use super::unpack::is_one_reply;
use crate::extract::json::{self, plain};
use crate::extract::{dom, formats};
use crate::model::lexicon::LIST_NAMES;
use crate::model::page::{Page, css};
use crate::spec::{Extraction, Shape};
use crate::text::pointer::child;
use crate::text::words::{listed, words};

/// An answer, with the text that was on screen when it had been drawn.
pub struct Answer<'a> {
    pub value: &'a Value,
    pub shown: Option<&'a str>,
}

/// As [`extraction`]; and as a record too, where each answer has one beside its rows.
pub fn extractions(answers: &[Answer<'_>], keyed: bool) -> Vec<Extraction> {
    let first = extraction(answers, keyed);
    if keyed && first.shape == Shape::Record {
        return with_its_list(first, answers);
    }
    let (above, list) = first.at.rsplit_once('/').unwrap_or_default();
    let has_record = |answer: &Answer<'_>| {
        let beside = answer.value.pointer(above).and_then(Value::as_object);
        let mut beside = beside.into_iter().flatten();
        beside.any(|(key, member)| key != list && !is_bookkeeping(key) && is_rich(member))
    };
    let is_both = keyed && first.shape == Shape::Rows && !list.is_empty();
    let record = (is_both && answers.iter().all(has_record))
        .then(|| reading(answers, Shape::Record, above.to_owned()));
    let others = lists_beside(&first, answers);
    [first].into_iter().chain(record).chain(others).collect()
}

/// An app may get all that it shows in one answer. Each other list there that the page drew is a
/// listing too.
fn lists_beside(main: &Extraction, answers: &[Answer<'_>]) -> Vec<Extraction> {
    let mut lists: IndexMap<String, (f64, usize)> = IndexMap::new();
    for answer in answers.iter().filter(|_| main.shape == Shape::Rows) {
        find_lists(answer.value, String::new(), answer.shown, &mut lists);
    }
    let is_drawn = |at: &String| {
        answers.iter().any(|answer| {
            let list = answer.value.pointer(at).unwrap_or(&Value::Null);
            let is_shown = |row: &Value| answer.shown.is_some_and(|text| displayed(row, text) > 0);
            let drawn = json::items(list).filter(|(_, row)| is_rich(row) && is_shown(row));
            drawn.count() >= 3
        })
    };
    // What comes with every page of a listing, as its facets do, is about that listing.
    let is_whole = answers
        .iter()
        .all(|a| a.value.pointer(&main.at) == answers[0].value.pointer(&main.at));
    let others = lists
        .into_keys()
        .filter(|at| is_whole && *at != main.at && is_drawn(at));
    let others = others.take(MOST_READINGS - 2);
    others.map(|at| reading(answers, Shape::Rows, at)).collect()
}

/// A record, and as a listing the rows that make up most of it.
fn with_its_list(mut record: Extraction, answers: &[Answer<'_>]) -> Vec<Extraction> {
    let mut lists: IndexMap<String, (f64, usize)> = IndexMap::new();
    for answer in answers {
        find_lists(answer.value, String::new(), answer.shown, &mut lists);
    }
    let size: usize = answers.iter().map(|answer| weight(answer.value)).sum();
    let is_long = |at: &String| {
        let mut lists = answers.iter().filter_map(|answer| answer.value.pointer(at));
        lists.any(|list| json::items(list).filter(|(_, row)| is_rich(row)).count() >= LONG_LIST)
    };
    let mut lists = lists.into_iter();
    let Some((at, _)) = lists.find(|(at, (_, bulk))| bulk * 2 > size && is_long(at)) else {
        return vec![record];
    };
    for field in record.fields.values_mut() {
        field.extra |= at.strip_prefix(&record.at) == Some(&field.at);
    }
    vec![record, reading(answers, Shape::Rows, at)]
}

/// How to read answers like these. `keyed` says that each request named one record.
pub fn extraction(answers: &[Answer<'_>], keyed: bool) -> Extraction {
    let mut lists: IndexMap<String, (f64, usize)> = IndexMap::new();
    answers
        .iter()
        .for_each(|answer| find_lists(answer.value, String::new(), answer.shown, &mut lists));
    let best = lists
        .into_iter()
        .rev()
        .max_by(|a, b| a.1.0.total_cmp(&b.1.0));
    let record_at = answers
        .iter()
        .map(|answer| unwrapped(answer.value))
        .max_by_key(String::len)
        .unwrap_or_default();
    let records = || {
        answers
            .iter()
            .filter_map(|answer| answer.value.pointer(&record_at))
    };
    let size: usize = records().map(weight).sum();
    let is_rich = records().any(is_rich);
    let rows = best.filter(|(at, (_, bulk))| {
        let is_all = record_at.starts_with(at.as_str());
        if keyed {
            !is_rich || is_all && !record_at.ends_with("/0") && *at == record_at
        } else {
            is_all || bulk * 5 >= size * 2 || !is_rich
        }
    });
    let (shape, at) = rows.map_or((Shape::Record, record_at.clone()), |(at, _)| {
        (Shape::Rows, at)
    });
    reading(answers, shape, at)
}

fn is_rich(record: &Value) -> bool {
    let members = record.as_object().into_iter().flatten();
    let others = members.clone().filter(|(_, member)| !member.is_number());
    let only_counts_a_list = matches!(Vec::from_iter(others)[..], [(_, Value::Array(_))]);
    members.filter(|(key, _)| !is_bookkeeping(key)).count() >= 3 && !only_counts_a_list
}

pub fn reading(answers: &[Answer<'_>], shape: Shape, at: String) -> Extraction {
    let mut items: Vec<(&Value, Option<&str>)> = Vec::new();
    for Answer { value, shown } in answers {
        let Some(data) = value.pointer(&at) else {
            continue;
        };
        match shape {
            Shape::Rows => items.extend(
                json::items(data)
                    .take(ROWS_PER_ANSWER)
                    .map(|(_, item)| (item, *shown)),
            ),
            Shape::Record => items.push((data, *shown)),
        }
    }
    Extraction {
        shape,
        at,
        fields: fields(&items, shape),
        ..Extraction::default()
    }
}

/// Whether two answers have mostly the same members.
pub fn alike(a: &Value, b: &Value) -> bool {
    fn outline(value: &Value, at: &str, depth: usize, found: &mut HashSet<String>) {
        match value {
            Value::Array(items) if depth < 3 => items
                .iter()
                .take(3)
                .for_each(|item| outline(item, &format!("{at}/*"), depth + 1, found)),
            Value::Object(members) if depth < 3 => {
                for (key, member) in members
                    .iter()
                    .take(50)
                    .filter(|(key, _)| is_member_name(key))
                {
                    let at = child(at, key);
                    outline(member, &at, depth + 1, found);
                    found.insert(at);
                }
            }
            _ => {}
        }
    }
    let [a, b] = [a, b].map(|value| {
        let mut found = HashSet::new();
        outline(value, "", 0, &mut found);
        found
    });
    a.intersection(&b).count() * 10 >= a.len().min(b.len()) * 7
}

/// The script element of a page that holds the most data, with that data.
pub fn embedded(page: &Page, shown: Option<&str>) -> Option<(String, Value)> {
    let scripts = dom::tagged(page.dom.root_element(), &["script"]).filter_map(|script| {
        let kind = script
            .attr("type")
            .filter(|kind| kind.contains("json") && !kind.contains('"'));
        let id = script
            .attr("id")
            .filter(|id| !id.contains(['"', '\\']))
            .map(|id| format!("script[id=\"{id}\"]"));
        let own = id
            .or(kind.map(|kind| format!("script[type=\"{kind}\"]")))
            .unwrap_or("script".to_owned());
        let value = formats::in_script(&script.text().collect::<String>())?;
        let first = css::select(&page.dom, &own)
            .into_iter()
            .find(|s| formats::in_script(&s.text().collect::<String>()).is_some());
        (first == Some(script)).then_some((own, value))
    });
    let worth = |value: &Value| match shown {
        Some(shown) => displayed(value, shown),
        None => weight(value) / 400,
    };
    scripts
        .max_by_key(|(_, value)| worth(value))
        .filter(|(_, value)| worth(value) >= 3)
}

/// How many different texts of a value were on screen.
pub fn displayed(value: &Value, shown: &str) -> usize {
    let mut texts = Vec::new();
    strings(value, &mut texts);
    let distinct: HashSet<&str> = texts.into_iter().filter(|text| text.len() > 3).collect();
    distinct
        .into_iter()
        .filter(|text| is_shown(text, shown))
        .count()
}

fn find_lists(
    value: &Value,
    at: String,
    shown: Option<&str>,
    lists: &mut IndexMap<String, (f64, usize)>,
) {
    let is_keyed = |members: &serde_json::Map<String, Value>| {
        members.len() > 1
            && members.values().all(Value::is_object)
            && members.keys().any(|key| !is_member_name(key))
    };
    let is_list = match value {
        Value::Array(items) => {
            !items.is_empty() && items.iter().all(|item| item.is_object() || item.is_array())
        }
        Value::Object(members) => is_keyed(members),
        _ => false,
    };
    let name = at.rsplit('/').next().unwrap_or_default().to_lowercase();
    let count = json::items(value).count();
    if is_list && !listed("errors facets", &name) {
        let seen = shown.map_or(0, |shown| displayed(value, shown).min(10)) as f64;
        let named = if listed(LIST_NAMES, &name) { 2.0 } else { 1.0 };
        let entry = lists.entry(at.clone()).or_default();
        entry.0 += (weight(value) as f64).sqrt()
            * (1.0 + seen / 3.0)
            * named
            * if count == 1 { 0.3 } else { 1.0 };
        entry.1 += weight(value);
    }
    match value {
        _ if at.matches('/').count() >= MAX_DEPTH => {}
        Value::Object(members) if !is_list => members
            .iter()
            .take(MAX_MEMBERS)
            .for_each(|(key, member)| find_lists(member, child(&at, key), shown, lists)),
        _ if at.is_empty() && is_one_reply(value) => {
            lists.shift_remove(&at);
            find_lists(&value[0], "/0".to_owned(), shown, lists);
        }
        // A batch of answers, or of searches, holds its rows one level further down.
        Value::Array(items)
            if count <= 3
                && is_list
                && items[0]
                    .as_object()
                    .is_some_and(|m| m.keys().any(|k| listed(LIST_NAMES, k))) =>
        {
            let mut inner = IndexMap::new();
            find_lists(&items[0], format!("{at}/0"), shown, &mut inner);
            let is_named = |at: &String| at.split('/').any(|key| listed(LIST_NAMES, key));
            // A row of its own may keep its settings under such a name.
            if items[0].get("id").is_none()
                || inner
                    .keys()
                    .any(|own| is_named(own) && inner[own].1 * 2 > weight(&items[0]))
            {
                lists.shift_remove(&at);
                find_lists(&items[0], format!("{at}/0"), shown, lists);
            }
        }
        _ => {}
    }
}

/// The pointer past the objects that only wrap one other.
fn unwrapped(mut value: &Value) -> String {
    let mut at = String::new();
    loop {
        let members = value.as_object().into_iter().flatten();
        let inner: Vec<_> = members
            .filter(|(key, member)| !is_bookkeeping(key) || member.is_array() && *key != "errors")
            .collect();
        (at, value) = match (&inner[..], value.as_array().map(Vec::as_slice)) {
            _ if at == "/0" && value["result"].is_object() => {
                ("/0/result".to_owned(), &value["result"])
            }
            ([(key, only)], _) if only.is_object() => (child(&at, key), *only),
            (_, Some([only]))
                if at.is_empty() && (only.get("data").is_some() || is_one_reply(value)) =>
            {
                ("/0".to_owned(), only)
            }
            _ => return at,
        };
    }
}

pub fn is_shown(text: &str, shown: &str) -> bool {
    let start: String = text
        .trim()
        .chars()
        .take_while(|c| *c != '\n')
        .take(30)
        .collect();
    start.len() > 1 && shown.contains(&start)
}

fn strings<'a>(value: &'a Value, found: &mut Vec<&'a str>) {
    match value {
        _ if found.len() >= MAX_STRINGS => {}
        Value::String(text) => found.push(text),
        Value::Array(items) => items.iter().for_each(|item| strings(item, found)),
        Value::Object(members) => members
            .iter()
            .filter(|(key, _)| *key != "__typename")
            .for_each(|(_, member)| strings(member, found)),
        _ => {}
    }
}

pub fn weight(value: &Value) -> usize {
    match value {
        Value::Array(items) => items.iter().map(weight).sum(),
        Value::Object(members) => members
            .iter()
            .map(|(key, member)| key.len() + weight(member))
            .sum(),
        scalar => plain(scalar).len() + 2,
    }
}

pub fn is_member_name(key: &str) -> bool {
    let is_name = key
        .chars()
        .all(|c| c.is_alphanumeric() || "_$@".contains(c));
    is_name && !key.starts_with(|c: char| c.is_ascii_digit()) && !crate::model::ids::is_id(key)
}

/// Whether a member is about the answer, rather than part of it.
pub fn is_bookkeeping(key: &str) -> bool {
    listed(BOOKKEEPING, &words(key).concat())
}

/// Of one endpoint.
pub const MOST_READINGS: usize = 6;
const ROWS_PER_ANSWER: usize = 40;
pub const MAX_MEMBERS: usize = 150;
const MAX_STRINGS: usize = 600;
const MAX_DEPTH: usize = 8;
const BOOKKEEPING: &str = "typename ok success status code message errors error meta extensions \
    total count page pages limit offset next previous cursor hasmore pageinfo totalcount links \
    jsonrpc took nextcursor perpage pagination";
/// More rows than a record can show beside its own facts.
const LONG_LIST: usize = 20;
