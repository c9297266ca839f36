//! What a proof's rows were like, and how later rows differ in more than their content.

use std::collections::{HashMap, HashSet};
use std::fmt;

use indexmap::{IndexMap, IndexSet};
use serde_json::Value;

use crate::extract::Row;
use crate::extract::json::plain;
use crate::spec::{Format, Shape, Tool, ValueType};
use crate::text::wording::{LONGEST_WORD, clip};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Difference {
    Missing(String),
    Retyped {
        field: String,
        was: ValueType,
        now: ValueType,
    },
    /// The values of one field have turned up in another.
    Moved {
        from: String,
        to: String,
    },
}

/// Writes into a tool's proof what these rows are like.
pub fn describe(tool: &mut Tool, rows: &[&Row]) {
    let mut names: IndexSet<&String> = rows.iter().flat_map(|row| row.keys()).collect();
    names.retain(|name| tool.result.fields.get(*name).is_none_or(|f| !f.extra));
    let everywhere = |name: &&&String| rows.iter().all(|row| row.contains_key(**name));
    let proof = &mut tool.proof;
    proof.fields = names.iter().filter(everywhere).copied().cloned().collect();
    names.truncate(MAX_FIELDS);
    let typed = names.iter().filter_map(|name| {
        let mut types = values(rows, name).into_iter().map(type_of);
        let first = types.next()?;
        types
            .all(|other| other == first)
            .then(|| ((*name).clone(), first))
    });
    proof.types = typed.collect();
    let rows = distinct(rows);
    let samples = || rows.iter().step_by(rows.len().div_ceil(SAMPLES).max(1));
    let marked = names.iter().map(|name| {
        let marks = samples().map(|row| row.get(*name).map_or(NO_MARK.to_owned(), mark));
        ((*name).clone(), marks.collect::<Vec<_>>().join(" "))
    });
    proof.marks = marked.collect();
}

/// How rows depart from the tool's proof. Few rows must depart further than many.
pub fn differences(tool: &Tool, rows: &[&Row]) -> Vec<Difference> {
    let rows = &distinct(rows);
    let known = known_rows(tool, rows);
    let mut moves = moved(&known);
    let is_explained = |name: &String| {
        moves
            .iter()
            .any(|m| matches!(m, Difference::Moved { from, to } if from == name || to == name))
    };
    let missing = missing(tool, rows, &known);
    let missing = missing.into_iter().filter(|name| !is_explained(name));
    let types = tool.proof.types.iter();
    let retyped = types
        .filter(|(name, _)| !is_explained(name))
        .filter_map(|(name, was)| retyped(tool, name, *was, &values(rows, name)));
    let others: Vec<Difference> = missing.map(Difference::Missing).chain(retyped).collect();
    moves.retain(|one| !is_between_aliases(one, &samples(tool)));
    [others, moves].concat()
}

/// A short hash of a value, the same for a number and its text.
pub fn mark(value: &Value) -> String {
    format!("{:06x}", hash(value))
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let short = |name: &str| clip(name, LONGEST_WORD);
        match self {
            Self::Missing(field) => write!(f, "The field `{}` is gone.", short(field)),
            Self::Retyped { field, was, now } => {
                let (field, was, now) = (short(field), noun(*was), noun(*now));
                write!(f, "The field `{field}` held {was}, and now holds {now}.")
            }
            Self::Moved { from, to } => {
                let (from, to) = (short(from), short(to));
                write!(f, "The values of `{from}` now come as `{to}`.")
            }
        }
    }
}

/// The marks of a row's values, by field.
type Marks<'a> = IndexMap<&'a str, u32>;

fn hash(value: &Value) -> u32 {
    let hash = ring::digest::digest(&ring::digest::SHA256, plain(value).as_bytes());
    let bytes = hash.as_ref();
    u32::from_be_bytes([0, bytes[0], bytes[1], bytes[2]])
}

fn samples(tool: &Tool) -> Vec<Marks<'_>> {
    let mut samples = vec![Marks::new(); SAMPLES];
    for (name, marks) in &tool.proof.marks {
        for (sample, mark) in samples.iter_mut().zip(marks.split(' ')) {
            sample.extend(u32::from_str_radix(mark, 16).map(|mark| (&**name, mark)));
        }
    }
    samples.retain(|sample| !sample.is_empty());
    samples
}

/// Each of the proof's sample rows that is still there, as it was and as it is.
fn known_rows<'a>(tool: &'a Tool, rows: &[&'a Row]) -> Vec<(Marks<'a>, Marks<'a>)> {
    let samples = samples(tool);
    let mut live: Vec<(Marks<'_>, HashSet<u32>)> = Vec::new();
    // A short value, or one that other rows have too, does not tell which row this is.
    let mut holders: HashMap<u32, usize> = HashMap::new();
    for row in rows
        .iter()
        .take_while(|_| !samples.is_empty())
        .take(MAX_ROWS)
    {
        let marks: Marks<'_> = row.iter().map(|(name, v)| (&**name, hash(v))).collect();
        let long = row.iter().filter(|(_, value)| plain(value).len() > 2);
        for mark in long.map(|(name, _)| marks[&**name]).collect::<HashSet<_>>() {
            *holders.entry(mark).or_default() += 1;
        }
        let held = marks.values().copied().collect();
        live.push((marks, held));
    }
    let pair = |sample: &Marks<'a>| {
        let was: HashSet<u32> = sample.values().copied().collect();
        let is_own = |mark: &&u32| {
            let samples = samples.iter().filter(|s| s.values().any(|m| m == *mark));
            holders.get(*mark) == Some(&1) && samples.count() == 1
        };
        let own: HashSet<u32> = was.iter().filter(is_own).copied().collect();
        let shared = |held| {
            (
                own.intersection(held).count(),
                was.intersection(held).count(),
            )
        };
        let (now, held) = live.iter().max_by_key(|(_, held)| shared(held))?;
        let (own, all) = shared(held);
        (own > 0 && all * 2 >= was.len()).then(|| (sample.clone(), now.clone()))
    };
    samples.iter().filter_map(pair).collect()
}

/// A move shows in every known row whose two values differ, and in two rows or in both directions.
fn moved(known: &[(Marks<'_>, Marks<'_>)]) -> Vec<Difference> {
    let showing = |from: &str, to: &str| {
        let telling = known
            .iter()
            .filter(|(was, _)| was.contains_key(from) && was.get(from) != was.get(to));
        let shows = |(was, now): &(Marks<'_>, Marks<'_>)| {
            now.get(to) == was.get(from) && now.get(from) != was.get(from)
        };
        match telling.clone().all(shows) {
            true => telling.count(),
            false => 0,
        }
    };
    let before: IndexSet<&str> = known
        .iter()
        .flat_map(|(was, _)| was.keys())
        .copied()
        .collect();
    let after: IndexSet<&str> = known
        .iter()
        .flat_map(|(_, now)| now.keys())
        .copied()
        .collect();
    let moves = before.iter().filter_map(|from| {
        let is_sure = |to: &&&str| match showing(from, to) {
            0 => false,
            1 => showing(to, from) > 0 || !(after.contains(from) || before.contains(**to)),
            _ => true,
        };
        let to = after.iter().find(is_sure)?;
        let (from, to) = ((*from).to_owned(), (*to).to_owned());
        Some(Difference::Moved { from, to })
    });
    moves.collect()
}

/// A column's heading may change with an argument, so the proof has seen one value under two names.
fn is_between_aliases(difference: &Difference, samples: &[Marks<'_>]) -> bool {
    let Difference::Moved { from, to } = difference else {
        return false;
    };
    let marks = |name: &str| samples.iter().map(|s| s.get(name)).collect::<Vec<_>>();
    let (from, to) = (marks(from), marks(to));
    let mut pairs = from.iter().zip(&to);
    to.iter().any(Option::is_some) && pairs.all(|(a, b)| a.is_none() || b.is_none())
}

fn missing(tool: &Tool, rows: &[&Row], known: &[(Marks<'_>, Marks<'_>)]) -> Vec<String> {
    let (result, proof) = (&tool.result, &tool.proof);
    // A person may have taken a field out of the result.
    let is_closed =
        result.shape == Shape::Rows && result.format != Format::Table && !result.fields.is_empty();
    let is_gone = |name: &&String| {
        (!is_closed || result.fields.contains_key(*name)) && values(rows, name).is_empty()
    };
    let lost_from = |name: &str| {
        known
            .iter()
            .filter(|(was, _)| was.contains_key(name))
            .count()
    };
    let gone = proof.fields.iter().filter(is_gone).count();
    let is_hollow = !rows.is_empty() && gone * 2 >= proof.fields.len();
    // Two records that both had an optional field say little about others.
    let samples = proof.marks.values().map(|m| m.split(' ').count()).max();
    let is_plain = rows.len() >= MANY && samples.is_none_or(|samples| samples >= MANY);
    let always = proof.fields.iter();
    let always = always.filter(|name| is_hollow || is_plain || lost_from(name) >= 2);
    let often = proof.marks.keys().filter(|name| lost_from(name) >= MANY);
    let names: IndexSet<&String> = always.chain(often).filter(is_gone).collect();
    names.into_iter().cloned().collect()
}

fn retyped(tool: &Tool, field: &str, was: ValueType, values: &[&Value]) -> Option<Difference> {
    use ValueType::{Date, Link, List, Number, Object, Text};
    let is_page = matches!(tool.result.format, Format::Html | Format::Table);
    let varies = values.iter().collect::<HashSet<_>>().len() >= MANY;
    let has_digits = |value: &Value| plain(value).contains(|c: char| c.is_ascii_digit());
    let departs = |value: &&&Value| match (was, type_of(value)) {
        (was, now) if was == now => false,
        // XML gives a list of one as the item itself.
        (List, _) | (_, List) if tool.result.format == Format::Xml => false,
        (List | Object, _) | (_, List | Object) => true,
        // A count grows into "1.2k", and a page words a date by its age.
        (Number | Date, Text) if is_page => varies && !has_digits(value),
        (Text, Date) => false,
        (Text, Link) | (Link | Date, Text) => varies,
        _ => varies || !(is_page || tool.result.format == Format::Xml),
    };
    // A field's numbers come as text once one of them is too large for a double.
    if was == Number
        && values
            .iter()
            .any(|value| crate::extract::numbers::is_oversized(value))
    {
        return None;
    }
    let mut departing = values.iter().filter(departs);
    let now = type_of(departing.next()?);
    let field = field.to_owned();
    ((departing.count() + 1) * 5 >= values.len() * 4).then_some(Difference::Retyped {
        field,
        was,
        now,
    })
}

fn type_of(value: &Value) -> ValueType {
    let is_link = |text: &str| {
        (text.starts_with("http://") || text.starts_with("https://")) && !text.contains(' ')
    };
    let is_date = |text: &str| {
        let day = text.get(..10).filter(|day| day.matches('-').count() == 2);
        day.is_some_and(|day| day.parse::<jiff::civil::Date>().is_ok())
    };
    match value {
        Value::Bool(_) => ValueType::Boolean,
        Value::Number(_) => ValueType::Number,
        Value::Array(_) => ValueType::List,
        Value::Object(_) => ValueType::Object,
        Value::String(text) if is_link(text) => ValueType::Link,
        Value::String(text) if is_date(text) => ValueType::Date,
        Value::String(_) | Value::Null => ValueType::Text,
    }
}

fn noun(kind: ValueType) -> &'static str {
    match kind {
        ValueType::Text => "text",
        ValueType::Number => "numbers",
        ValueType::Boolean => "booleans",
        ValueType::Link => "links",
        ValueType::Date => "dates",
        ValueType::List => "lists",
        ValueType::Object => "objects",
    }
}

fn values<'a>(rows: &[&'a Row], field: &str) -> Vec<&'a Value> {
    rows.iter().filter_map(|row| row.get(field)).collect()
}

fn distinct<'a>(rows: &[&'a Row]) -> Vec<&'a Row> {
    let rows: IndexSet<&Row> = rows.iter().copied().collect();
    rows.into_iter().collect()
}

/// The number of rows or values from which one odd record no longer explains a difference.
const MANY: usize = 3;
const SAMPLES: usize = 6;
const MAX_FIELDS: usize = 40;
const MAX_ROWS: usize = 500;
const NO_MARK: &str = "-";
