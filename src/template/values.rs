//! What each placeholder stands for in one call, and how a value enters a longer string.

use std::collections::HashMap;

use serde_json::{Map, Value};

use crate::failure::{Code, Failure};
use crate::spec::{CURSOR, Param, Piece, Tool, pieces};

/// Wire values by placeholder name. An omitted argument has none.
pub struct Values<'a> {
    tool: &'a Tool,
    by_name: HashMap<&'a str, Value>,
}

impl<'a> Values<'a> {
    pub fn new(
        tool: &'a Tool,
        arguments: &Map<String, Value>,
        tokens: &'a Map<String, Value>,
        cursor: Option<&Value>,
    ) -> Result<Self, Failure> {
        let mut by_name = HashMap::new();
        for (name, param) in &tool.params {
            // An empty list is how a form's choices are cleared.
            let clears = |value: &Value| {
                value.is_array() && tool.request.form_page.is_some() && !param.required
            };
            let given = arguments
                .get(name)
                .filter(|value| !is_nothing(value) || clears(value));
            match given.or(param.fallback()) {
                Some(value) => drop(by_name.insert(name.as_str(), on_the_wire(param, value))),
                None if param.required => return Err(missing(name)),
                None => {}
            }
        }
        by_name.extend(tokens.iter().map(|(name, v)| (name.as_str(), v.clone())));
        by_name.extend(cursor.map(|value| (CURSOR, value.clone())));

        Ok(Self { tool, by_name })
    }

    pub fn get(&self, name: &str) -> Option<&Value> {
        self.by_name.get(name).filter(|value| !is_nothing(value))
    }

    /// Also true of an argument that is sent as nothing, such as a box that is not ticked.
    pub fn is_given(&self, name: &str) -> bool {
        self.by_name.contains_key(name)
    }

    pub fn spans_segments(&self, name: &str) -> bool {
        self.tool.params.get(name).is_some_and(|p| p.spans_segments)
    }

    /// Expands a template to text. `None` if one of its arguments was omitted.
    pub fn text(&self, template: &str) -> Result<Option<String>, Failure> {
        self.text_with(template, |_, text| Ok(text))
    }

    /// As [`Self::text`], passing each name and value through `encode`.
    pub fn text_with(
        &self,
        template: &str,
        encode: impl Fn(&str, String) -> Result<String, Failure>,
    ) -> Result<Option<String>, Failure> {
        let pieces = pieces(template);
        if self.omits(&pieces) {
            return Ok(None);
        }
        let mut expanded = String::new();
        let mut context = Context::default();
        for piece in pieces {
            match piece {
                Piece::Text(text) => {
                    context.read(text);
                    expanded.push_str(text);
                }
                Piece::Placeholder(name) => {
                    let text = encode(name, self.get(name).map(as_text).unwrap_or_default())?;
                    context.admit(name, &text)?;
                    expanded.push_str(&text);
                }
            }
        }
        Ok(Some(expanded))
    }

    pub fn omits(&self, pieces: &[Piece]) -> bool {
        let omitted = |p: &Piece| matches!(p, Piece::Placeholder(name) if self.get(name).is_none());
        pieces.iter().any(omitted)
    }
}

/// A value as part of a string. The items of a list are joined by commas.
pub fn as_text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(as_text).collect::<Vec<_>>().join(","),
        other => other.to_string(),
    }
}

/// The failure for a value that would be read as syntax in its `place`.
pub fn refusal(name: &str, what: &str, place: &str) -> Failure {
    Failure::new(
        Code::InvalidArguments,
        format!("`{name}` goes into a {place}, so it cannot hold {what}."),
        "Remove that from the value and call again.",
    )
}

/// The quote and brackets that a template's own text has left open.
#[derive(Default)]
struct Context {
    quote: Option<char>,
    escaped: bool,
    brackets: usize,
}

impl Context {
    fn read(&mut self, text: &str) {
        for c in text.chars() {
            match (self.quote, c) {
                _ if self.escaped => self.escaped = false,
                (Some(_), '\\') => self.escaped = true,
                (Some(open), _) if open == c => self.quote = None,
                (None, '\'' | '"' | '`') => self.quote = Some(c),
                (None, '(' | '[' | '{') => self.brackets += 1,
                (None, ')' | ']' | '}') => self.brackets = self.brackets.saturating_sub(1),
                _ => {}
            }
        }
    }

    /// Sites escape in different ways, so a value that could end its quote or bracket is refused.
    fn admit(&self, name: &str, text: &str) -> Result<(), Failure> {
        let (found, place) = match self.quote {
            Some(quote) => (text.matches([quote, '\\']).next(), "quoted string"),
            None if self.brackets > 0 => (text.matches(SYNTAX).next(), "bracketed expression"),
            None => return Ok(()),
        };
        found.map_or(Ok(()), |found| {
            Err(refusal(name, &format!("the character {found}"), place))
        })
    }
}

/// What is sent for an argument: its label's wire value, or else itself.
pub fn on_the_wire(param: &Param, value: &Value) -> Value {
    if let Value::Array(items) = value {
        let items = items.iter().map(|item| on_the_wire(param, item));
        return items.filter(|item| !item.is_null()).collect();
    }
    let label = as_text(value);
    let lower = label.to_lowercase();
    let any_case = || {
        param
            .wire
            .iter()
            .find(|(key, _)| key.to_lowercase() == lower)
    };
    let wire = param
        .wire
        .get(&label)
        .or_else(|| any_case().map(|(_, v)| v));
    wire.unwrap_or(value).clone()
}

fn is_nothing(value: &Value) -> bool {
    value.is_null() || value.as_array().is_some_and(Vec::is_empty)
}

fn missing(name: &str) -> Failure {
    Failure::new(
        Code::InvalidArguments,
        format!("`{name}` is required."),
        "Give it a value and call again.",
    )
}

const SYNTAX: [char; 10] = ['(', ')', '[', ']', '{', '}', '\'', '"', '`', '\\'];
