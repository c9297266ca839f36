//! The formats that are read as JSON: JSON itself, also inside a page, XML, event streams and CSV.

use std::collections::HashSet;

use serde_json::{Map, Value};

use super::{csv, dom, numbers};
use crate::spec::{Extraction, Format};

pub fn parse(how: &Extraction, text: &str) -> Option<Value> {
    match (&how.script, how.format) {
        (Some(css), _) => {
            let document = dom::parse(text).ok()?;
            let scripts = dom::selector(css).ok()?;
            document
                .select(&scripts)
                .find_map(|script| in_script(&script.text().collect::<String>()))
        }
        (None, Format::Xml) => xml(text),
        (None, Format::Events) => events(text),
        (None, Format::Csv) => csv::parse(text, how.delimiter).ok(),
        (None, _) => json(text),
    }
}

/// JSON, after any prefix that guards it against being run as a script, or inside a JSONP call.
pub fn json(text: &str) -> Option<Value> {
    let guards = [")]}',", ")]}'", "while(1);", "for (;;);"];
    let bare = guards.iter().find_map(|guard| text.strip_prefix(guard));
    let bare = bare.or_else(|| Some(padded(text)?.1));
    let value = numbers::parse(bare.unwrap_or(text))?;
    Some(with_named_cells(value))
}

/// The function that a JSONP answer calls, and its argument.
pub fn padded(text: &str) -> Option<(&str, &str)> {
    let call = text.trim().trim_start_matches("/**/").trim_start();
    let end = call.find(|c: char| !c.is_ascii_alphanumeric() && !"_$.".contains(c))?;
    let (name, rest) = call.split_at(end);
    let argument = rest.strip_prefix('(')?.trim_end_matches(';');
    Some((name, argument.strip_suffix(')')?)).filter(|_| !name.is_empty())
}

/// Parsed JSON as a spec's pointers expect it.
pub(super) fn with_named_cells(mut value: Value) -> Value {
    name_cells(&mut value, 2);
    value
}

/// Makes objects of rows that are arrays, where a member beside them names their columns.
fn name_cells(value: &mut Value, depth: usize) {
    let Some(members) = value.as_object_mut() else {
        return;
    };
    let name = |column: &Value| Some(column.as_str().or(column["name"].as_str())?.to_owned());
    let columns = ["columns", "cols", "headers", "fields"]
        .iter()
        .find_map(|key| members.get(*key)?.as_array());
    let names: Option<Vec<String>> = columns.and_then(|columns| columns.iter().map(name).collect());
    let names = names.map(distinct);
    for member in members.values_mut() {
        match (&names, member) {
            (Some(names), Value::Array(rows)) => {
                for row in rows {
                    if let Some(cells) = row
                        .as_array_mut()
                        .filter(|cells| cells.len() == names.len())
                    {
                        *row = names.iter().cloned().zip(cells.drain(..)).collect();
                    }
                }
            }
            (_, member) if depth > 0 => name_cells(member, depth - 1),
            _ => {}
        }
    }
}

/// Two columns of one name, as a join gives, are told apart by the second's position.
fn distinct(names: Vec<String>) -> Vec<String> {
    let mut seen = HashSet::new();
    let each = names.into_iter().zip(1..);
    each.map(|(name, position)| match seen.insert(name.clone()) {
        true => name,
        false => format!("{name}_{position}"),
    })
    .collect()
}

/// The JSON that a script element holds, alone or assigned to a variable.
pub fn in_script(script: &str) -> Option<Value> {
    let assigned = script
        .split_once('=')
        .filter(|(left, _)| !left.contains(['{', '(']));
    let starts = [Some(script), assigned.map(|(_, right)| right)];
    starts.into_iter().flatten().find_map(|text| {
        let first = serde_json::Deserializer::from_str(&numbers::guarded(text))
            .into_iter::<Value>()
            .next()?;
        first
            .ok()
            .filter(|value| value.is_object() || value.is_array())
    })
}

/// Server-sent events or JSON lines, as an array.
pub fn events(text: &str) -> Option<Value> {
    let text = text.replace("\r\n", "\n");
    if !text.lines().any(|line| line.starts_with("data:")) {
        let lines = text
            .lines()
            .filter(|line| line.starts_with(['{', '[', '<']));
        return lines.map(numbers::parse).collect();
    }
    let events = text.split("\n\n").filter_map(|event| {
        let lines = event.lines().filter_map(|line| line.strip_prefix("data:"));
        let data = lines.map(str::trim_start).collect::<Vec<_>>().join("\n");
        let value = numbers::parse(&data).unwrap_or(Value::String(data));
        (value != "" && value != "[DONE]").then_some(value)
    });
    Some(events.collect())
}

/// XML with attributes and children as members. Children that share a name become an array.
pub fn xml(text: &str) -> Option<Value> {
    if nesting(text) > MAX_XML_DEPTH {
        return None;
    }
    let options = roxmltree::ParsingOptions {
        allow_dtd: !text.contains("<!ENTITY"),
        ..Default::default()
    };
    let document = roxmltree::Document::parse_with_options(text.trim_start(), options).ok()?;
    let root = document.root_element();
    (root.tag_name().name() != "html").then(|| element(root))
}

fn element(node: roxmltree::Node<'_, '_>) -> Value {
    let attributes = node
        .attributes()
        .map(|a| (a.name().to_owned(), a.value().into()));
    let mut members: Map<String, Value> = attributes.collect();
    for child in node.children().filter(roxmltree::Node::is_element) {
        let (name, value) = (child.tag_name().name(), element(child));
        match members.get_mut(name) {
            Some(Value::Array(items)) => items.push(value),
            Some(first) => *first = Value::Array(vec![first.take(), value]),
            None => drop(members.insert(name.to_owned(), value)),
        }
    }
    let own = node
        .children()
        .filter(roxmltree::Node::is_text)
        .filter_map(|t| t.text());
    let text = own.collect::<String>().trim().to_owned();
    if members.is_empty() {
        return Value::String(text);
    }
    if !text.is_empty() {
        members.insert("text".to_owned(), text.into());
    }
    Value::Object(members)
}

/// How deep the tags go, counted before the parser recurses into them.
fn nesting(text: &str) -> usize {
    let (mut depth, mut deepest) = (0_usize, 0);
    let markup = text
        .split("<![CDATA[")
        .map(|part| part.split_once("]]>").map_or(part, |p| p.1));
    for tag in markup.flat_map(|part| part.split('<').skip(1)) {
        let closes_itself = tag
            .split('>')
            .next()
            .is_some_and(|inside| inside.ends_with('/'));
        if tag.starts_with('/') {
            depth = depth.saturating_sub(1);
        } else if !tag.starts_with(['!', '?']) && !closes_itself {
            depth += 1;
            deepest = deepest.max(depth);
        }
    }
    deepest
}

const MAX_XML_DEPTH: usize = 64;
