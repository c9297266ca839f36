//! What a request or a socket message says, whatever its encoding.

use serde_json::Value;

use super::{Attempt, SOCKET};
use crate::text::words::listed;

#[derive(Debug, Default)]
pub struct Message {
    /// The operations that its query and body ask for by name. A batch has several.
    pub operations: Vec<String>,
    /// Every plain value of its query and body.
    pub members: Vec<Member>,
}

#[derive(Debug)]
pub struct Member {
    /// The nearest name above the value.
    pub key: String,
    pub value: String,
    /// How many objects it is in, besides the outermost.
    pub depth: usize,
}

impl Message {
    pub fn of(attempt: &Attempt<'_>) -> Self {
        let mut message = Self::default();
        let is_socket = attempt.method == SOCKET;
        if !is_socket {
            message.add_pairs(attempt.url.query_pairs().into_owned());
        }
        let body = attempt.body.unwrap_or_default();
        match json_in(body) {
            Some(json) => message.add_json("", &json, None, is_socket),
            None if is_socket => message.operations.extend(first_word(body)),
            None if body.starts_with("--") => message.add_pairs(parts(body)),
            None if body.trim_start().starts_with('<') => message.add_xml(body),
            None => message.add_pairs(form_urlencoded::parse(body.as_bytes()).into_owned()),
        }
        message
    }

    /// Its values that are words, and not numbers or switches.
    pub fn texts(&self) -> impl Iterator<Item = &Member> {
        let is_text = |value: &str| {
            value.contains(char::is_alphabetic) && !listed("true false null on", value)
        };
        self.members.iter().filter(move |m| is_text(&m.value))
    }

    fn add_pairs(&mut self, pairs: impl Iterator<Item = (String, String)>) {
        for (key, value) in pairs {
            match serde_json::from_str(&value) {
                Ok(json @ (Value::Object(_) | Value::Array(_))) => {
                    self.add_json(&key, &json, Some(0), false);
                }
                _ => self.add(key, value, 0, false),
            }
        }
    }

    /// `depth` is that of the object that the value is a member of, if it is in one.
    fn add_json(&mut self, key: &str, json: &Value, depth: Option<usize>, is_socket: bool) {
        match json {
            Value::Object(members) => {
                let depth = Some(depth.map_or(0, |outer| outer + 1));
                for (key, value) in members {
                    self.add_json(key, value, depth, is_socket);
                }
            }
            Value::Array(items) => {
                // `["name", {arguments}]` is a call, as is a whole socket message `["name", 7]`.
                let name = items.first().and_then(Value::as_str).filter(|_| {
                    let takes_object = items.get(1).is_some_and(Value::is_object);
                    (takes_object && depth <= Some(0)) || (is_socket && depth.is_none())
                });
                self.operations.extend(name.map(str::to_owned));
                for item in items {
                    self.add_json(key, item, depth, is_socket);
                }
            }
            Value::String(text) => {
                self.add(key.to_owned(), text.clone(), depth.unwrap_or(0), is_socket);
            }
            plain => self.add(key.to_owned(), plain.to_string(), depth.unwrap_or(0), false),
        }
    }

    /// XML-RPC names its method in an element.
    fn add_xml(&mut self, body: &str) {
        let Ok(document) = roxmltree::Document::parse(body) else {
            return;
        };
        for node in document.descendants().filter(|node| node.is_element()) {
            let text = node.text().map(str::trim).filter(|text| !text.is_empty());
            match (node.tag_name().name(), text) {
                ("methodName", Some(name)) => self.operations.push(name.to_owned()),
                (key, Some(text)) => self.add(key.to_owned(), text.to_owned(), 1, false),
                (_, None) => {}
            }
        }
    }

    fn add(&mut self, key: String, value: String, depth: usize, is_socket: bool) {
        let name = key.to_lowercase();
        let names_operation = (depth == 0 && listed(OPERATION_KEYS, &name))
            || (depth == 0 && is_socket && listed(SOCKET_OPERATION_KEYS, &name))
            || (depth == 1 && name == "method");
        // A JSON-RPC method named `call` leaves the naming to its parameters.
        if names_operation && value.contains(char::is_alphabetic) && value != "call" {
            self.operations.push(value.clone());
        }
        self.members.push(Member { key, value, depth });
    }
}

/// The JSON of a body. Socket.IO puts digits before it, and SignalR a separator after it.
pub fn json_in(body: &str) -> Option<Value> {
    let framed = body.trim_start_matches(|c: char| c.is_ascii_digit());
    let json = serde_json::from_str(framed.trim_end_matches('\u{1e}')).ok()?;
    matches!(json, Value::Object(_) | Value::Array(_)).then_some(json)
}

fn first_word(text: &str) -> Option<String> {
    let word = text.split_whitespace().next()?;
    word.contains(char::is_alphabetic).then(|| word.to_owned())
}

/// The name and first line of each part of `multipart/form-data`.
fn parts(body: &str) -> impl Iterator<Item = (String, String)> {
    body.split(" name=\"").skip(1).filter_map(|part| {
        let value = part.split_once("\r\n\r\n")?.1.lines().next()?;
        Some((part.split_once('"')?.0.to_owned(), value.to_owned()))
    })
}

const OPERATION_KEYS: &str = "do action act cmd command op operation method func function fn verb";
const SOCKET_OPERATION_KEYS: &str = "type event msg target";
