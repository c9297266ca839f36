//! Where the rows or the record are in JSON answers, and which fields are worth showing.

use std::collections::HashSet;

use indexmap::IndexMap;
use serde_json::Value;

use super::markup::{Page, css};
use crate::extract::json::{self, child, plain};
use crate::extract::{dom, formats};
use crate::spec::{Extraction, Field, FieldType, Shape};
use crate::words::{listed, words};

/// An answer, with the text that was on screen when it had been drawn.
pub struct Answer<'a> {
    pub value: &'a Value,
    pub shown: Option<&'a str>,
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
    let is_rich = records().any(|record| {
        let members = record.as_object().into_iter().flatten();
        members.filter(|(key, _)| !is_bookkeeping(key)).count() >= 3
    });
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
    fn outline(value: &Value, at: String, depth: usize, found: &mut HashSet<String>) {
        match value {
            Value::Array(items) if depth < 3 => items
                .iter()
                .take(3)
                .for_each(|item| outline(item, format!("{at}/*"), depth + 1, found)),
            Value::Object(members) if depth < 3 => {
                for (key, member) in members
                    .iter()
                    .take(50)
                    .filter(|(key, _)| is_member_name(key))
                {
                    found.insert(child(&at, key));
                    outline(member, child(&at, key), depth + 1, found);
                }
            }
            _ => {}
        }
    }
    let [a, b] = [a, b].map(|value| {
        let mut found = HashSet::new();
        outline(value, String::new(), 0, &mut found);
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
        // A batch of answers, or of searches, holds its rows one level further down.
        Value::Array(items)
            if count <= 3
                && is_list
                && items[0]
                    .as_object()
                    .is_some_and(|m| m.keys().any(|k| listed(LIST_NAMES, k))) =>
        {
            lists.shift_remove(&at);
            find_lists(&items[0], format!("{at}/0"), shown, lists);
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
            ([(key, only)], _) if only.is_object() => (child(&at, key), *only),
            (_, Some([only])) if at.is_empty() && only.get("data").is_some() => {
                ("/0".to_owned(), only)
            }
            _ => return at,
        };
    }
}

/// The values at one pointer, down the items.
struct Column<'a> {
    values: Vec<(&'a Value, Option<&'a str>)>,
}

fn fields(items: &[(&Value, Option<&str>)], shape: Shape) -> IndexMap<String, Field> {
    let mut columns = IndexMap::new();
    flatten(
        Column {
            values: items.to_vec(),
        },
        String::new(),
        shape,
        &mut columns,
    );
    let mut ranked: Vec<(i32, usize)> = columns
        .iter()
        .enumerate()
        .map(|(index, (at, column))| (column.worth(at, shape), index))
        .collect();
    ranked.sort_by_key(|(worth, index)| (-worth, *index));
    let (mut room, most, least) = if shape == Shape::Rows {
        (ROW_BYTES, ROW_FIELDS, 2)
    } else {
        (RECORD_BYTES, RECORD_FIELDS, 0)
    };
    let mut defaults: Vec<usize> = Vec::new();
    for (worth, index) in ranked {
        let column = &columns[index];
        let repeats = defaults
            .iter()
            .any(|other| columns[*other].values == column.values)
            && column.size() > 8;
        let fits = column.size() <= room
            || worth >= SHOWN && shape == Shape::Record
            || defaults.is_empty();
        if (worth >= least || defaults.len() < 3 && worth >= 0)
            && fits
            && !repeats
            && defaults.len() < most
        {
            room = room.saturating_sub(column.size());
            defaults.push(index);
        }
    }
    let mut fields = IndexMap::new();
    for (index, (at, column)) in columns.iter().enumerate() {
        let name = field_name(at);
        let name = if fields.contains_key(&name) {
            format!("{name}_{index}")
        } else {
            name
        };
        let field = Field {
            at: at.clone(),
            kind: column.kind(at),
            extra: !defaults.contains(&index),
            ..Field::default()
        };
        fields.insert(name, field);
    }
    fields.sort_by_cached_key(|name, field| (field.extra, !listed("id name title", name)));
    fields
}

fn flatten<'a>(
    column: Column<'a>,
    at: String,
    shape: Shape,
    columns: &mut IndexMap<String, Column<'a>>,
) {
    let present = || column.values.iter().filter(|(value, _)| !value.is_null());
    let mut members: IndexMap<String, Column<'a>> = IndexMap::new();
    for (value, shown) in present() {
        let named = value
            .as_object()
            .into_iter()
            .flatten()
            .map(|(key, member)| (key.clone(), member));
        let cells = value
            .as_array()
            .filter(|_| at.is_empty())
            .into_iter()
            .flatten()
            .enumerate();
        for (key, member) in named
            .chain(cells.map(|(index, cell)| (index.to_string(), cell)))
            .take(MAX_MEMBERS)
        {
            members
                .entry(key)
                .or_insert(Column { values: Vec::new() })
                .values
                .push((member, *shown));
        }
    }
    members.shift_remove("__typename");
    let count = present().count();
    // Members that differ from item to item, or are not names, are data, as in a map of versions.
    let is_record = present().all(|(value, _)| value.is_object())
        && members.keys().all(|key| is_member_name(key))
        && members.values().any(|member| member.values.len() == count);
    let depth = at
        .split('/')
        .skip(1)
        .filter(|key| !listed(WRAPPERS, key))
        .count();
    if members.is_empty() || (!at.is_empty() && (!is_record || depth >= 2)) {
        let titles = ["name", "title", "label"].into_iter().find(|key| {
            let mut items = present()
                .filter_map(|(value, _)| value.as_array())
                .flatten()
                .peekable();
            items.peek().is_some()
                && items.all(|item| {
                    item[key].is_string()
                        && ["value", "text"].iter().all(|key| item.get(key).is_none())
                })
        });
        let at = titles
            .filter(|_| shape == Shape::Rows)
            .map_or(at.clone(), |key| format!("{at}/*/{key}"));
        if columns.len() < MAX_FIELDS {
            columns.insert(at, column);
        }
        return;
    }
    members
        .into_iter()
        .for_each(|(key, member)| flatten(member, child(&at, &key), shape, columns));
}

impl Column<'_> {
    /// How much a reader wants the field. Below zero, not at all.
    fn worth(&self, at: &str, shape: Shape) -> i32 {
        let kept: Vec<(Value, Option<&str>)> = self
            .values
            .iter()
            .filter_map(|(v, shown)| Some((json::tidy(v)?, *shown)))
            .collect();
        let all = words(&field_name(at));
        let last = all.last().map_or("", String::as_str);
        let varies =
            kept.iter().any(|(value, _)| *value != kept[0].0) || kept.len() < self.values.len();
        let is_flag = kept
            .iter()
            .all(|(value, _)| value.is_boolean() || *value == 0);
        let on_screen = |(value, shown): &&(Value, Option<&str>)| {
            shown.is_some_and(|shown| match value {
                Value::String(text) => is_shown(text, shown),
                Value::Number(number) => {
                    number.to_string().len() > 1 && words(shown).contains(&number.to_string())
                }
                other => displayed(other, shown) * 4 >= displayed(other, &other.to_string()).max(1),
            })
        };
        let was_shown = kept.iter().take(40).filter(on_screen).count() * 5 >= kept.len().min(40);
        let is_plumbing = all.iter().any(|word| listed(PLUMBING, word))
            || all.first().is_some_and(|w| listed("can has", w));
        let has_inline_data = self
            .values
            .iter()
            .any(|(value, _)| value.as_str().is_some_and(json::is_inline_data));
        let unseen = self.values.iter().all(|(_, shown)| shown.is_none());
        let scores = [
            (kept.is_empty() && shape == Shape::Rows, -20),
            (has_inline_data, -20),
            (is_plumbing, -6),
            (
                was_shown && !kept.is_empty() && (varies || shape == Shape::Record),
                SHOWN,
            ),
            (all.len() == 1 && listed("id name title", last), SHOWN),
            (all.len() <= 2 && listed(TELLING, last), 2),
            (self.kind(at) == FieldType::Time, 1),
            (varies && unseen, 2),
            (!varies && kept.len() > 2 && shape == Shape::Rows, -1),
            (is_flag, -1),
            (self.size() > 600, -1),
        ];
        scores
            .iter()
            .filter(|(applies, _)| *applies)
            .map(|(_, score)| score)
            .sum()
    }

    fn size(&self) -> usize {
        let tidy = self
            .values
            .iter()
            .filter_map(|(value, _)| json::tidy(value));
        tidy.map(|value| weight(&value)).sum::<usize>() / self.values.len().max(1)
    }

    fn kind(&self, at: &str) -> FieldType {
        let all = words(at);
        let named = |list| all.last().is_some_and(|word| listed(list, word));
        let values = || {
            self.values
                .iter()
                .map(|(value, _)| *value)
                .filter(|value| !value.is_null())
        };
        let texts = || values().filter_map(Value::as_str);
        let is_markup = |text: &str| text.contains("</") || text.contains("<br");
        if values().next().is_none() {
            FieldType::Plain
        } else if named("time timestamp date at created updated modified")
            && values().all(|v| json::time(v).is_some())
        {
            FieldType::Time
        } else if named("url href link path permalink uri")
            && texts().any(|text| text.starts_with('/'))
            && !named("path")
        {
            FieldType::Link
        } else if texts().any(is_markup) {
            FieldType::Markup
        } else {
            FieldType::Plain
        }
    }
}

fn field_name(at: &str) -> String {
    let keys = at.split("/*").next().unwrap_or_default().split('/').skip(1);
    let last = keys.clone().last();
    let telling = keys.filter(|key| !listed(WRAPPERS, key) || Some(*key) == last);
    let mut all: Vec<String> = telling
        .flat_map(|key| words(&key.replace("~1", " ")))
        .collect();
    all.dedup();
    match all.join("_") {
        name if name.is_empty() => "value".to_owned(),
        name if name.parse::<usize>().is_ok() => format!("column_{name}"),
        name => name.chars().take(40).collect(),
    }
}

fn is_shown(text: &str, shown: &str) -> bool {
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

fn weight(value: &Value) -> usize {
    match value {
        Value::Array(items) => items.iter().map(weight).sum(),
        Value::Object(members) => members
            .iter()
            .map(|(key, member)| key.len() + weight(member))
            .sum(),
        scalar => plain(scalar).len() + 2,
    }
}

fn is_member_name(key: &str) -> bool {
    let is_name = key
        .chars()
        .all(|c| c.is_alphanumeric() || "_$@".contains(c));
    is_name && !key.starts_with(|c: char| c.is_ascii_digit()) && !super::route::is_id(key)
}

/// Whether a member is about the answer, rather than part of it.
pub fn is_bookkeeping(key: &str) -> bool {
    listed(BOOKKEEPING, &words(key).concat())
}

const SHOWN: i32 = 5;
const ROW_BYTES: usize = 420;
const ROW_FIELDS: usize = 10;
const RECORD_BYTES: usize = 3000;
const RECORD_FIELDS: usize = 40;
const ROWS_PER_ANSWER: usize = 40;
const MAX_FIELDS: usize = 100;
const MAX_MEMBERS: usize = 150;
const MAX_STRINGS: usize = 600;
const MAX_DEPTH: usize = 8;
const LIST_NAMES: &str =
    "results hits items data rows edges nodes records entries objects docs item entry";
const WRAPPERS: &str = "node attributes fields properties data info _source document";
const TELLING: &str = "name title status state description summary url link price version date \
    time tags author count type category";
const PLUMBING: &str =
    "permission permissions shasum integrity etag avatar uplinks rev highlight cursor";
const BOOKKEEPING: &str = "typename ok success status code message errors error meta extensions \
    total count page pages limit offset next previous cursor hasmore pageinfo totalcount links \
    jsonrpc took nextcursor perpage pagination";
