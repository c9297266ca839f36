//! JSON that is pleasant to read and to diff: whatever fits on a line stays on one.

use serde::Serialize;
use serde_json::Value;

/// Indented JSON in the value's own order, ending in a newline.
pub fn pretty(value: &impl Serialize) -> String {
    let value = serde_json::to_value(value).expect("plain data with string keys");
    let mut text = String::new();
    write(&mut text, &value, 0, WIDTH);
    text + "\n"
}

/// `room` is what is left of the current line.
fn write(text: &mut String, value: &Value, depth: usize, room: usize) {
    let line = one_line(value);
    let (open, close, members) = parts(value);
    if members.is_empty() || (depth > 0 && line.chars().count() < room) {
        return text.push_str(&line);
    }
    text.push_str(open);
    let indent = INDENT.repeat(depth + 1);
    for (index, (label, member)) in members.iter().enumerate() {
        text.extend([if index == 0 { "\n" } else { ",\n" }, &indent, label]);
        let room = WIDTH.saturating_sub(indent.len() + label.chars().count());
        write(text, member, depth + 1, room);
    }
    text.extend(["\n", &INDENT.repeat(depth), close]);
}

fn one_line(value: &Value) -> String {
    let (open, close, members) = parts(value);
    if members.is_empty() {
        return value.to_string();
    }
    let members = members.into_iter().map(|(label, v)| label + &one_line(v));
    [open, &members.collect::<Vec<_>>().join(", "), close].concat()
}

/// A value's brackets, and its members with the text that goes before each.
fn parts(value: &Value) -> (&'static str, &'static str, Vec<(String, &Value)>) {
    match value {
        Value::Array(items) => ("[", "]", items.iter().map(|v| (String::new(), v)).collect()),
        Value::Object(members) => {
            let label = |key: &str| format!("{}: ", Value::from(key));
            (
                "{",
                "}",
                members.iter().map(|(key, v)| (label(key), v)).collect(),
            )
        }
        _ => ("", "", Vec::new()),
    }
}

const WIDTH: usize = 100;
const INDENT: &str = "  ";
