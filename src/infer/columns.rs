//! The fields of JSON rows or records, and which of them are worth showing.

use super::shapes::{MAX_MEMBERS, displayed, is_member_name, is_shown, weight};
use super::value_types::{self, Seen};
use crate::extract::json;
use crate::spec::{Field, FieldType, Shape};
use crate::text::pointer::child;
use crate::text::words::{listed, words};
use indexmap::IndexMap;
use serde_json::Value;

/// The values at one pointer, down the items.
struct Column<'a> {
    values: Vec<Seen<'a>>,
}

pub fn fields(items: &[Seen<'_>], shape: Shape) -> IndexMap<String, Field> {
    let columns = columns(items, shape);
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
    let (mut defaults, mut free): (Vec<usize>, Vec<usize>) = Default::default();
    for (worth, index) in ranked {
        let column = &columns[index];
        // In a few rows, two fields may agree by chance.
        let is_sure =
            shape == Shape::Record || items.len() >= MANY_ROWS || defaults.len() >= FEW_FIELDS;
        let repeats = defaults
            .iter()
            .any(|other| columns[*other].values == column.values)
            && is_sure
            && column.size() > 8
            && !column.is_headed(columns.get_index(index).map_or("", |(at, _)| at));
        // These records had nothing there, so it costs nothing until another does.
        let is_free = shape == Shape::Record && worth >= 0 && column.is_empty();
        let fits = column.size() <= room
            || worth >= SHOWN && shape == Shape::Record
            || defaults.is_empty();
        if is_free {
            free.push(index);
        } else if (worth >= least
            || defaults.len() < 3 && worth >= 0
            || defaults.len() < FEW_FIELDS && worth > 0)
            && fits
            && !repeats
            && defaults.len() < most
        {
            room = room.saturating_sub(column.size());
            defaults.push(index);
        }
    }
    let fields = columns.iter().enumerate().map(|(index, (at, column))| {
        let fields = column.nested(at, shape).unwrap_or_default();
        Field {
            at: at.clone(),
            kind: column.kind(at, shape),
            extra: !defaults.contains(&index) && !free.contains(&index),
            fields,
            ..Field::default()
        }
    });
    named(fields)
}

fn columns<'a>(items: &[Seen<'a>], shape: Shape) -> IndexMap<String, Column<'a>> {
    let (values, mut columns) = (items.to_vec(), IndexMap::new());
    flatten(Column { values }, String::new(), shape, &mut columns);
    columns
}

fn named(all: impl Iterator<Item = Field>) -> IndexMap<String, Field> {
    let mut fields = IndexMap::new();
    for (index, field) in all.enumerate() {
        let name = field_name(&field.at);
        match fields.contains_key(&name) {
            true => fields.insert(format!("{name}_{index}"), field),
            false => fields.insert(name, field),
        };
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
        let unseen = self.values.iter().all(|(_, shown)| shown.is_none());
        let scores = [
            (kept.is_empty() && shape == Shape::Rows, -20),
            (self.has_inline_data(), -20),
            (is_plumbing(at), -6),
            (
                was_shown && !kept.is_empty() && (varies || shape == Shape::Record),
                SHOWN,
            ),
            (all.len() == 1 && listed("id name title", last), SHOWN),
            (
                all.len() <= 2 && listed(TELLING, last) || all == ["value"],
                2,
            ),
            (self.kind(at, shape) == FieldType::Time, 1),
            (
                varies && (unseen || self.size() <= BRIEF && shape == Shape::Rows),
                1 + i32::from(unseen),
            ),
            (self.is_headed(at) && !kept.is_empty(), 3),
            (shape == Shape::Record && at.matches('/').count() == 1, 1),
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

    /// Whether the page has a label with the field's words.
    fn is_headed(&self, at: &str) -> bool {
        let all = words(&field_name(at));
        let shown = self.values.first().and_then(|(_, shown)| *shown);
        all.concat().len() > 3
            && shown.is_some_and(|shown| all.iter().all(|word| has_heading(shown, word)))
    }

    fn is_empty(&self) -> bool {
        let mut values = self.values.iter();
        values.all(|(value, _)| json::tidy(value).is_none())
    }

    fn size(&self) -> usize {
        let tidy = self
            .values
            .iter()
            .filter_map(|(value, _)| json::tidy(value));
        tidy.map(|value| weight(&value)).sum::<usize>() / self.values.len().max(1)
    }

    fn has_inline_data(&self) -> bool {
        let mut texts = self.values.iter().filter_map(|(value, _)| value.as_str());
        texts.any(json::is_inline_data)
    }

    fn kind(&self, at: &str, shape: Shape) -> FieldType {
        value_types::of(at, &self.values, shape)
    }

    /// The fields of a list of objects that reads better as rows of its own than as it is: one with
    /// values to convert, wrappers to open or plumbing to leave out.
    fn nested(&self, at: &str, shape: Shape) -> Option<IndexMap<String, Field>> {
        let mut items: Vec<Seen<'_>> = Vec::new();
        for (value, shown) in self.values.iter().filter(|(value, _)| !value.is_null()) {
            items.extend(
                value
                    .as_array()?
                    .iter()
                    .take(NESTED_ROWS)
                    .map(|item| (item, *shown)),
            );
        }
        if at.is_empty() || at.contains("/*") || !items.iter().all(|(item, _)| item.is_object()) {
            return None;
        }
        let columns = columns(&items, shape).into_iter();
        let fields = named(columns.map(|(at, column)| Field {
            kind: column.kind(&at, shape),
            extra: is_plumbing(&at) || column.has_inline_data(),
            at,
            ..Field::default()
        }));
        let is_wrapped = |field: &Field| field.at.starts_with("/node/");
        let gains =
            |field: &Field| field.kind != FieldType::Plain || field.extra || is_wrapped(field);
        let is_needed = fields.values().any(gains) && fields.values().any(|field| !field.extra);
        is_needed.then_some(fields)
    }
}

/// Whether a page has a word on a short line or in a cell, where a label would be.
fn has_heading(shown: &str, word: &str) -> bool {
    let cells = shown.split(['\n', '\t']).filter(|cell| cell.len() <= BRIEF);
    cells.take(MOST_CELLS).any(|cell| {
        let mut own = cell.split(|c: char| !c.is_alphanumeric());
        own.any(|own| own.eq_ignore_ascii_case(word))
    })
}

fn is_plumbing(at: &str) -> bool {
    let all = words(&field_name(at));
    all.iter().any(|word| listed(PLUMBING, word))
        || all.first().is_some_and(|word| listed("can has", word))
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

const SHOWN: i32 = 5;
const ROW_BYTES: usize = 420;
const ROW_FIELDS: usize = 12;
const RECORD_BYTES: usize = 3000;
const RECORD_FIELDS: usize = 40;
const NESTED_ROWS: usize = 20;
const MAX_FIELDS: usize = 150;
const WRAPPERS: &str = "node attributes fields properties data info _source document";
const TELLING: &str = "name title status state description summary url link price version date \
    time tags author count type category";
const PLUMBING: &str = "permission permissions etag avatar highlight cursor";
/// Up to this many, a row also has short fields that the page did not show.
const FEW_FIELDS: usize = 6;
const MANY_ROWS: usize = 40;
const BRIEF: usize = 40;
const MOST_CELLS: usize = 400;
