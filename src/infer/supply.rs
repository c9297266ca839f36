//! Linking tools: which listing gives the ids that another tool takes.

use std::collections::HashSet;

use indexmap::IndexMap;
use serde_json::Value;
use url::Url;

use super::call::{Call, Part};
use super::endpoint::Key;
use super::inputs::{Input, Site};
use super::reading::Reading;
use super::route::Piece;
use super::{Evidence, Role, params};
use crate::extract::json::plain;
use crate::extract::{Data, Row};
use crate::spec::{Field, FieldType, Format, ParamType, Shape};
use crate::text::words::listed;

/// A listing whose rows give some of another reading's inputs.
pub struct Supply {
    pub from: usize,
    pub to: usize,
    /// The field for each input, by the input's index.
    pub fields: IndexMap<usize, String>,
    pub rows: Vec<Row>,
    /// Whether nearly every row gives them, and so is a record of that kind.
    pub is_whole: bool,
}

/// Finds the supplies, and gives each listing a default field for each id in it.
pub fn link(readings: &mut [Reading<'_>], evidence: &Evidence<'_>) -> Vec<Supply> {
    let mut supplies = Vec::new();
    for to in 0..readings.len() {
        for from in 0..readings.len() {
            let (source, target) = (&readings[from], &readings[to]);
            if from == to || source.result.shape != Shape::Rows || ids(target).next().is_none() {
                continue;
            }
            // A page that leads to another says so with a link.
            let are_pages = source.pages().next().is_some() && target.pages().next().is_some();
            let by_value = || {
                (!are_pages)
                    .then(|| by_value(source, target))
                    .filter(|found| !found.is_empty())
            };
            let by_link = || by_link(source, target, evidence);
            let found = match source.result.format {
                Format::Html | Format::Table => by_link().or_else(by_value),
                _ => by_value().or_else(|| by_link().filter(|_| target.pages().next().is_some())),
            };
            let found = found.unwrap_or_default();
            if found.is_empty() {
                continue;
            }
            let fields: IndexMap<usize, String> = found
                .iter()
                .map(|(input, name, _)| (*input, name.clone()))
                .collect();
            let to = target.id;
            let source = &mut readings[from];
            for (_, name, field) in found {
                source.result.fields.shift_remove(&name);
                source.result.fields.shift_insert(0, name, field);
            }
            source.read_samples();
            let giving = source
                .rows()
                .filter(|row| fields.values().all(|name| row.contains_key(name)));
            supplies.push(Supply {
                from: source.id,
                to,
                is_whole: giving.count() * 10 >= source.rows().count() * 8,
                fields,
                rows: source.rows().cloned().collect(),
            });
        }
    }
    supplies.sort_by_key(|supply| std::cmp::Reverse(supply.rows.len()));
    supplies
}

/// The text by which a person knows a row.
pub fn title(row: &Row) -> Option<&str> {
    let named = row.iter().filter(|(name, _)| {
        name.rsplit('_')
            .next()
            .is_some_and(|last| listed("title name label subject", last))
    });
    let worded = row
        .get("title")
        .and_then(Value::as_str)
        .is_some_and(|title| title.contains(' '));
    let is_slug = |text: &str| worded && !text.contains(' ') && text.contains(['-', '_']);
    let texts = named.chain(row).filter_map(|(_, value)| value.as_str());
    let mut texts = texts.filter(|text| !is_slug(text));
    texts.find(|text| text.len() > 2 && !text.starts_with("http"))
}

type Found = Vec<(usize, String, Field)>;

fn ids<'a>(reading: &'a Reading<'_>) -> impl Iterator<Item = (usize, &'a Input)> {
    let inputs = reading.plan.inputs.iter().enumerate();
    inputs.filter(|(_, input)| {
        input.role == Role::Id || (input.required && input.role == Role::Filter)
    })
}

/// The rows link to the target's pages, so the ids are parts of the links.
fn by_link(source: &Reading<'_>, target: &Reading<'_>, evidence: &Evidence<'_>) -> Option<Found> {
    let is_page = matches!(source.result.format, Format::Html | Format::Table);
    let (name, link) = source
        .result
        .fields
        .iter()
        .find(|(_, field)| field.kind == FieldType::Link)?;
    let reached = source.rows().filter_map(|row| {
        let call = Call::of(
            &Url::parse(row.get(name)?.as_str()?).ok()?,
            evidence.charset,
        );
        target
            .endpoint
            .accepts(&Key::of(&call, &evidence.router), &call)
            .then_some((row, call))
    });
    let reached: Vec<(&Row, Call)> = reached.collect();
    if reached.is_empty() || reached.len() * 3 < source.rows().count() {
        return None;
    }
    let mut found = Found::new();
    for (index, input) in ids(target) {
        let value = |call: &Call| match &input.site {
            Site::Path(number) => Some(evidence.router.route(call).values.swap_remove(*number).0),
            Site::Slots(places) => call.slots.get(&places[0]).map(plain),
        };
        let values: Option<Vec<String>> = reached.iter().map(|(_, call)| value(call)).collect();
        let Some(values) = values else { continue };
        if input
            .default
            .as_ref()
            .is_some_and(|default| values.iter().all(|value| *default == **value))
        {
            continue;
        }
        let holds = |name: &String| {
            reached
                .iter()
                .zip(&values)
                .all(|((row, _), value)| row.get(name).is_some_and(|own| plain(own) == *value))
        };
        let shown = source.result.fields.iter().find(|(name, _)| holds(name));
        let (name, field) = match shown {
            Some((name, field)) => (name.clone(), field.clone()),
            None => {
                let name = params::own_name(input, target);
                let taken = source.result.fields.contains_key(&name)
                    || found.iter().any(|(_, other, _)| *other == name);
                let name = if taken {
                    format!("{name}_{}", index + 2)
                } else {
                    name
                };
                (
                    name,
                    Field {
                        pattern: Some(pattern(input, target, is_page)?),
                        ..link.clone()
                    },
                )
            }
        };
        // A link's pattern gives its text without percent signs.
        let is_text = !is_page && params::wire_type(input, target) == ParamType::String;
        let kind = field.kind;
        let field = agreeing(field, input, target);
        found.push((
            index,
            name,
            if is_text && kind == FieldType::Link {
                Field { kind, ..field }
            } else {
                field
            },
        ));
    }
    Some(found)
}

/// A field holds values that the target was asked for.
fn by_value(source: &Reading<'_>, target: &Reading<'_>) -> Found {
    let rows: Vec<&Row> = source.rows().collect();
    let best = |(index, input): (usize, &Input)| {
        let asked = input
            .observed
            .iter()
            .zip(&target.data)
            .filter_map(|(value, data)| match value.as_ref()? {
                Value::Array(items) if items.len() == 1 => Some((plain(&items[0]), data)),
                value => Some((plain(value), data)),
            });
        let asked: Vec<_> = asked.collect();
        let scored = source
            .result
            .fields
            .iter()
            .filter(|(_, field)| field.kind != FieldType::Link)
            .map(|(name, field)| {
                let gave = |(value, data): &&(String, &Option<Data>)| {
                    let mut holders = rows
                        .iter()
                        .filter(|row| row.get(name).is_some_and(|own| plain(own) == *value));
                    // Any list has a 3 in it, so a short id counts only if the answer is about that row.
                    let answer = || {
                        data.iter()
                            .flat_map(|data| data.rows())
                            .flat_map(|row| row.values())
                            .map(plain)
                    };
                    // A record whose own field of that name says otherwise was not asked for by it.
                    let differs = matches!(data, Some(Data::Record(record))
                        if record.get(name).is_some_and(|own| plain(own) != *value));
                    let is_about =
                        |title: &str| !differs && answer().any(|text| text.contains(title));
                    holders.any(|row| {
                        value.len() >= 6
                            || (name.ends_with("_id")
                                && params::own_name(input, target).starts_with(name.as_str()))
                            || title(row).is_some_and(is_about)
                    })
                };
                let distinct: HashSet<String> = rows
                    .iter()
                    .filter_map(|row| row.get(name))
                    .map(plain)
                    .collect();
                (
                    asked.iter().filter(gave).count(),
                    distinct.len(),
                    !field.extra,
                    name,
                    field,
                )
            });
        let (hits, distinct, _, name, field) = scored
            .rev()
            .max_by_key(|(hits, distinct, shown, ..)| (*hits, *distinct, *shown))?;
        (hits > 0 && distinct > 1)
            .then(|| (index, name.clone(), agreeing(field.clone(), input, target)))
    };
    // Rows that lie inside the target's answer are always "about" it.
    let is_inside = std::ptr::eq(source.endpoint, target.endpoint)
        && target.result.shape == crate::spec::Shape::Record;
    ids(target)
        .filter(|(_, input)| input.required && !is_inside)
        .filter_map(best)
        .collect()
}

/// The field as a default one, whose values have the type that the input takes.
fn agreeing(field: Field, input: &Input, target: &Reading<'_>) -> Field {
    let kind = match params::wire_type(input, target) {
        // Some of its values are too large to be returned as numbers.
        ParamType::Integer if field.kind == FieldType::Text => FieldType::Text,
        ParamType::Integer => FieldType::Number,
        ParamType::String => FieldType::Text,
        _ => field.kind,
    };
    Field {
        kind,
        extra: false,
        ..field
    }
}

/// A pattern that finds an input's value in a link to the target. Only a page's links are made
/// whole before it is applied.
fn pattern(input: &Input, target: &Reading<'_>, is_whole: bool) -> Option<String> {
    let number = match &input.site {
        Site::Path(number) => *number,
        Site::Slots(places) if places[0].part == Part::Query && places[0].keys.len() == 1 => {
            return Some(format!("[?&]{}=([^&#]+)", regex::escape(places[0].name())));
        }
        Site::Slots(_) => return None,
    };
    let mut open = 0..;
    let pieces = target.endpoint.key.route.iter().map(|piece| match piece {
        Piece::Fixed(segment) => regex::escape(&format!("{}{}", segment.after, segment.raw)),
        Piece::Open { after, ending, .. } => {
            let own = open.next().unwrap_or_default();
            let spans = target
                .plan
                .inputs
                .iter()
                .any(|input| input.site == Site::Path(own) && input.spans);
            let value = if spans { "[^?#]+" } else { "[^/?#]+" };
            let value = if own == number {
                format!("({value})")
            } else {
                value.to_owned()
            };
            format!(
                "{}{value}{}",
                regex::escape(&after.to_string()),
                regex::escape(ending)
            )
        }
    });
    let host = if is_whole { "//[^/]+" } else { "(?:^|//[^/]+)" };
    Some(format!("{host}{}(?:[?#]|$)", pieces.collect::<String>()))
}

/// A field's value as the argument for an input of this type.
pub fn as_argument(value: &Value, kind: ParamType) -> Option<Value> {
    match (kind, value) {
        (ParamType::String, Value::Number(number)) => Some(number.to_string().into()),
        (ParamType::Integer | ParamType::Number, Value::String(text)) => {
            crate::extract::json::number(text).or_else(|| crate::extract::numbers::whole(text))
        }
        (ParamType::List, Value::String(_) | Value::Number(_)) => Some(vec![plain(value)].into()),
        (ParamType::String, Value::String(_))
        | (ParamType::Integer | ParamType::Number, Value::Number(_))
        | (ParamType::Boolean, Value::Bool(_)) => Some(value.clone()),
        (ParamType::List, Value::Array(items)) => Some(items.iter().map(plain).collect()),
        _ => None,
    }
}
