//! The answer that some rows give to a question.

use std::cmp::Ordering;

use indexmap::{IndexMap, IndexSet};
use serde_json::Value;

use super::order::{Place, Scale};
use super::terms::{Condition, Key, Question, Test};
use crate::extract::json::plain;
use crate::extract::{Members, Row};
use crate::outcome::failure::Failure;
use crate::outcome::note::{Note, NoteCode};
use crate::replay::fields::Choice;
use crate::replay::invalid;
use crate::spec::{Extraction, Format};
use crate::text::wording::{LONGEST_WORD, clip, list};

pub struct Answer {
    pub rows: Vec<Row>,
    pub matched: Option<usize>,
    pub notes: Vec<Note>,
}

pub fn of(
    question: &Question,
    result: &Extraction,
    mut rows: Vec<Row>,
    choice: &Choice<'_>,
) -> Result<Answer, Failure> {
    if !rows.is_empty() {
        check_fields(question.fields(), result.fields.keys(), &rows)?;
        choice.check(&rows)?;
    }
    let tests = question
        .conditions
        .iter()
        .map(|condition| meeting(condition, &rows));
    let tests: Vec<Vec<bool>> = tests.collect::<Result<_, _>>()?;
    let mut meets = (0..).map(|row| tests.iter().all(|test| test[row]));
    rows.retain(|_| meets.next() == Some(true));
    if let Some(text) = &question.text {
        rows.retain(|row| row.values().any(|value| has_text(value, text)));
    }
    let matched = (!tests.is_empty() || question.text.is_some()).then_some(rows.len());
    if let Some(field) = &question.count_by {
        rows = counted(field, &rows);
        let keys = question.sort.iter().map(|key| &*key.field);
        check_fields(keys.filter(|_| !rows.is_empty()), [], &rows)?;
    }
    let notes = sort(&mut rows, &question.sort);
    rows.truncate(question.limit.unwrap_or(usize::MAX));
    if question.count_by.is_none() {
        // Members that were read only for the question's sake are not shown.
        let is_listed = !matches!(result.format, Format::Html | Format::Table)
            && !result.fields.is_empty()
            && choice.members() == Members::Usual;
        let chosen = |row: &Row| {
            let mut shown = choice.apply(row);
            shown.retain(|name, _| !is_listed || name == "key" || result.fields.contains_key(name));
            let keys = question
                .sort
                .iter()
                .filter_map(|key| row.get_key_value(&key.field));
            shown.extend(keys.map(|(name, value)| (name.clone(), value.clone())));
            shown
        };
        rows = rows.iter().map(chosen).collect();
    }
    Ok(Answer {
        rows,
        matched,
        notes,
    })
}

/// Whether no further row could change the answer.
pub fn is_settled(question: &Question, rows: &[Row]) -> bool {
    let takes_the_first = question.conditions.is_empty()
        && question.text.is_none()
        && question.sort.is_empty()
        && question.count_by.is_none();
    // A limit of none asks how many there are.
    takes_the_first
        && question
            .limit
            .is_some_and(|limit| (1..=rows.len()).contains(&limit))
}

fn check_fields<'a>(
    named: impl IntoIterator<Item = &'a str>,
    listed: impl IntoIterator<Item = &'a String>,
    rows: &'a [Row],
) -> Result<(), Failure> {
    let known = listed.into_iter().chain(rows.iter().flat_map(Row::keys));
    let known: IndexSet<&str> = known.map(String::as_str).collect();
    let is_known =
        |name: &&str| known.contains(name) || rows.iter().any(|r| !values(r, name).is_empty());
    match named.into_iter().find(|name| !is_known(name)) {
        None => Ok(()),
        Some(name) => Err(invalid(
            format!("`{}` is not a field.", clip(name, LONGEST_WORD)),
            format!("The fields are: {}.", list(known.iter().copied(), 3000)),
        )),
    }
}

/// A field's value, or each of its items. `author.name` reaches into an object.
fn values<'a>(row: &'a Row, field: &str) -> Vec<&'a Value> {
    let items = |value: &'a Value| match value {
        Value::Array(items) => items.as_slice(),
        Value::Null => &[],
        one => std::slice::from_ref(one),
    };
    if let Some(value) = row.get(field) {
        return items(value).iter().collect();
    }
    let Some((outer, inner)) = field.split_once('.') else {
        return Vec::new();
    };
    let objects = row
        .get(outer)
        .into_iter()
        .flat_map(items)
        .filter_map(Value::as_object);
    objects.flat_map(|object| values(object, inner)).collect()
}

/// `text` is in lower case. The names of an object's members are no part of it.
fn has_text(value: &Value, text: &str) -> bool {
    match value {
        Value::Array(items) => items.iter().any(|item| has_text(item, text)),
        Value::Object(members) => members.values().any(|member| has_text(member, text)),
        scalar => plain(scalar).to_lowercase().contains(text),
    }
}

fn scale(rows: &[Row], field: &str) -> Scale {
    let all: Vec<&Value> = rows.iter().flat_map(|row| values(row, field)).collect();
    Scale::of(&all)
}

/// For each row, whether it meets the condition.
fn meeting(condition: &Condition, rows: &[Row]) -> Result<Vec<bool>, Failure> {
    let Condition { field, test, value } = condition;
    let scale = scale(rows, field);
    let (wanted, bound) = (value.to_lowercase(), scale.place_of_bound(value));
    let is_ordered = !matches!(test, Test::Is | Test::IsNot | Test::Holds | Test::Lacks);
    let example = rows
        .iter()
        .find_map(|row| values(row, field).first().copied());
    if let Some(example) =
        example.filter(|_| is_ordered && (scale == Scale::Unknown || bound.is_none()))
    {
        return Err(invalid(
            format!(
                "`{field}` has values such as {}, which wma cannot order against `{}`.",
                clip(&example.to_string(), LONGEST_WORD),
                clip(value, LONGEST_WORD)
            ),
            "Compare numbers with a number, and ISO dates with a date such as 2026-03-01. Or use = or ~.",
        ));
    }
    let is_a_day = scale == Scale::Times && value.len() == DAY;
    let order = |own: &Value| match is_a_day {
        true => Some(plain(own).get(..DAY)?.cmp(value)),
        false => Some(scale.place(own)?.cmp(bound.as_ref()?)),
    };
    let is_measured = matches!(scale, Scale::Numbers(_) | Scale::Times);
    let fits = |own: &&Value| match test {
        Test::Is | Test::IsNot => {
            plain(own).to_lowercase() == wanted
                || (is_measured && order(own) == Some(Ordering::Equal))
        }
        Test::Holds | Test::Lacks => plain(own).to_lowercase().contains(&wanted),
        Test::Below => order(own).is_some_and(Ordering::is_lt),
        Test::AtMost => order(own).is_some_and(Ordering::is_le),
        Test::Above => order(own).is_some_and(Ordering::is_gt),
        Test::AtLeast => order(own).is_some_and(Ordering::is_ge),
    };
    let meets = |row: &Row| {
        let own = values(row, field);
        let is_blank = own.is_empty() && wanted.is_empty() && !is_ordered;
        (is_blank || own.iter().any(fits)) != matches!(test, Test::IsNot | Test::Lacks)
    };
    Ok(rows.iter().map(meets).collect())
}

/// A row for each value, the most frequent first. Rows without the field count under `null`.
fn counted(field: &str, rows: &[Row]) -> Vec<Row> {
    let mut counts: IndexMap<&Value, u64> = IndexMap::new();
    for row in rows {
        let mut own: IndexSet<&Value> = values(row, field).into_iter().collect();
        own.extend(own.is_empty().then_some(&Value::Null));
        own.into_iter()
            .for_each(|value| *counts.entry(value).or_default() += 1);
    }
    counts.sort_by(|_, a, _, b| b.cmp(a));
    let name = if field == COUNT { "value" } else { field };
    let row = |(value, count): (&Value, u64)| {
        Row::from_iter([
            (name.to_owned(), value.clone()),
            (COUNT.to_owned(), count.into()),
        ])
    };
    counts.into_iter().map(row).collect()
}

/// Rows without the field come last either way. Gives a note for each order that is a guess.
fn sort(rows: &mut Vec<Row>, keys: &[Key]) -> Vec<Note> {
    let mut notes = Vec::new();
    for Key { field, descends } in keys.iter().rev() {
        let scale = scale(rows, field);
        if scale == Scale::Unknown {
            let message =
                format!("`{field}` is not one kind of number or date, so it is sorted as text.");
            notes.push(Note::new(NoteCode::SortedAsText, message));
        }
        let place = |row: &Row| scale.place(values(row, field).first()?);
        let mut placed: Vec<(Option<Place>, Row)> =
            rows.drain(..).map(|row| (place(&row), row)).collect();
        placed.sort_by(|(a, _), (b, _)| match (a, b) {
            (Some(a), Some(b)) if *descends => b.cmp(a),
            (Some(a), Some(b)) => a.cmp(b),
            _ => a.is_none().cmp(&b.is_none()),
        });
        rows.extend(placed.into_iter().map(|(_, row)| row));
    }
    notes
}

const COUNT: &str = "count";
/// The length of `2026-03-01`.
const DAY: usize = 10;
