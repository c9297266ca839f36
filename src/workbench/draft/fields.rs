//! A draft's `fields`: they choose, rename, drop and define.

use indexmap::IndexSet;
use serde_json::Value;

use super::order::Order;
use super::start::Sketch;
use crate::compile::shows;
use crate::spec::{Field, Format, Problem, Tool};
use crate::text::wording::{LONGEST_WORD, clip, suggest};

/// Returns each field in which alone a test's text was seen.
pub fn return_expected(sketch: &mut Sketch) {
    let tests = sketch.tool.proof.tests.clone();
    for text in tests.iter().flat_map(|test| &test.expect) {
        let cells = sketch.seen.iter().flat_map(|data| data.rows()).flatten();
        let holders = cells.filter_map(|(name, value)| shows(value, text).then_some(name));
        let holders: Vec<&String> = holders.collect();
        if let Some(first) = holders.first()
            && !holders.iter().any(|name| sketch.tool.result.returns(name))
        {
            sketch.tool.choose_field(first, true);
        }
    }
}

/// The fields that come from a table's own headings, which may have nothing under them yet.
pub fn inferred_columns(tool: &Tool, order: &Order) -> Vec<String> {
    let is_inferred = tool.result.format == Format::Table && !order.result.contains_key("fields");
    let names = tool.result.fields.keys().filter(|_| is_inferred);
    names.cloned().collect()
}

/// A list names the default fields. An object maps a name to the old one, to `true` to return it,
/// to `null` to leave it out, or to a field as in a spec.
pub fn patch(sketch: &mut Sketch, written: &Value) -> Vec<Problem> {
    let tool = &mut sketch.tool;
    let seen = sketch.seen.iter().flat_map(|data| data.rows());
    let seen = seen.flat_map(|row| row.keys());
    let known = tool
        .result
        .fields
        .keys()
        .chain(seen)
        .chain(&tool.proof.fields);
    let known: IndexSet<String> = known.cloned().collect();
    let check = |name: &str| match known.contains(name) {
        true => Ok(()),
        false => Err(Problem::new(
            format!("fields.{}", clip(name, LONGEST_WORD)),
            "There is no such field.",
            suggest(name, known.iter().map(String::as_str)),
        )),
    };
    let mut mistakes = Vec::new();
    match written {
        Value::Null => {}
        Value::Array(names) => {
            let names: Vec<&str> = names.iter().filter_map(Value::as_str).collect();
            mistakes.extend(names.iter().filter_map(|name| check(name).err()));
            for name in &known {
                tool.choose_field(name, names.contains(&name.as_str()));
            }
        }
        Value::Object(members) => {
            let each = members
                .iter()
                .map(|(name, how)| one(tool, name, how, &check));
            mistakes.extend(each.filter_map(Result::err));
        }
        _ => mistakes.push(Problem::new("fields", "It is no object.", AS)),
    }
    let (result, proved) = (&tool.result, &mut tool.proof.fields);
    proved.retain(|name| result.returns(name));
    mistakes
}

fn one(
    tool: &mut Tool,
    name: &str,
    how: &Value,
    check: &dyn Fn(&str) -> Result<(), Problem>,
) -> Result<(), Problem> {
    let at = format!("fields.{}", clip(name, LONGEST_WORD));
    match how {
        Value::Null | Value::Bool(_) => {
            check(name)?;
            tool.choose_field(name, *how == true);
        }
        Value::String(old) if check(old).is_ok() => {
            tool.rename_field(old, name);
            tool.choose_field(name, true);
        }
        // A selector or a pointer has a mark that no field's name has.
        Value::String(place) if place.contains(|c: char| !c.is_alphanumeric() && c != '_') => {
            let field = Field {
                at: place.clone(),
                ..Field::default()
            };
            tool.result.fields.insert(name.to_owned(), field);
        }
        Value::String(old) => check(old)?,
        Value::Object(_) => {
            let field = Problem::reading(&at, how)?;
            tool.result.fields.insert(name.to_owned(), field);
        }
        _ => return Err(Problem::new(at, "This says nothing of a field.", AS)),
    }
    Ok(())
}

const AS: &str = "Write {\"new\": \"old\", \"extra_one\": true, \"junk\": null}.";
