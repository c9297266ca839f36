//! What each placeholder stands for in one call, and how a value enters a longer string.

use std::borrow::Cow;
use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use serde_json::{Map, Value};

use crate::outcome::failure::{Code, Failure};
use crate::spec::{
    CURSOR, Effect, Param, ParamType, Piece, Tangled, Tool, pieces, placeholders, without_clauses,
};

/// Wire values by placeholder name. An omitted argument has none.
pub struct Values<'a> {
    tool: &'a Tool,
    by_name: HashMap<&'a str, Value>,
    /// The names whose value is sent even if it is `null` or an empty list.
    exact: HashSet<&'a str>,
    /// The names whose value the caller or a review chose, and which must not be lost.
    chosen: HashSet<&'a str>,
}

impl<'a> Values<'a> {
    pub fn new(
        tool: &'a Tool,
        arguments: &Map<String, Value>,
        fetched: &'a Map<String, Value>,
        cursor: Option<&Value>,
    ) -> Result<Self, Failure> {
        let (mut by_name, mut exact) = (HashMap::new(), HashSet::new());
        let mut chosen_names = HashSet::new();
        let replaces = matches!(&*tool.request.method, "PUT" | "PATCH");
        for (name, param) in &tool.params {
            // An empty list is how a record's choices are cleared.
            let clears = replaces || tool.keeps(name) || (tool.reads_form() && !param.required);
            let given = arguments
                .get(name)
                .filter(|value| !is_nothing(value) || (clears && value.is_array()));
            let narrow = &param.narrow;
            let chosen = given.or(narrow.fixed.as_ref()).or(narrow.default.as_ref());
            chosen_names.extend(given.or(narrow.fixed.as_ref()).map(|_| name.as_str()));
            let default = param.default.as_ref();
            let (is_label, own) = (tool.look_up(name).is_some(), fetched.get(name));
            match chosen.or(default.filter(|_| is_label || own.is_none())) {
                Some(value) => {
                    let is_exact = clears && given.is_some_and(Value::is_array);
                    exact.extend(is_exact.then_some(name.as_str()));
                    let value = match (is_label, own) {
                        (true, Some(id)) => joined(name, param, id.clone())?,
                        // Until it has been looked up, only a step's own request gets it.
                        (true, None) => value.clone(),
                        (false, _) => joined(name, param, sent(param, value, own))?,
                    };
                    by_name.insert(name.as_str(), value);
                }
                None if param.required && default.is_none() => return Err(missing(name)),
                None => {}
            }
        }
        for (name, value) in fetched
            .iter()
            .filter(|(name, _)| tool.look_up(name).is_none())
        {
            let Entry::Vacant(entry) = by_name.entry(name.as_str()) else {
                continue;
            };
            entry.insert(match (value, tool.params.get(name)) {
                (Value::Bool(_), Some(param)) if !param.wire.is_empty() => {
                    on_the_wire(param, value)
                }
                (Value::Null, Some(param))
                    if param.kind == ParamType::Boolean && !param.wire.is_empty() =>
                {
                    on_the_wire(param, &false.into())
                }
                (Value::Null, _) if tool.request.sends_form() => "".into(),
                _ => {
                    exact.insert(name.as_str());
                    value.clone()
                }
            });
        }
        by_name.extend(cursor.map(|value| (CURSOR, value.clone())));

        Ok(Self {
            tool,
            by_name,
            exact,
            chosen: chosen_names,
        })
    }

    /// Adds a value that was made from the others.
    pub fn add(&mut self, name: &'a str, value: Option<Value>) {
        self.by_name.extend(value.map(|value| (name, value)));
    }

    pub fn get(&self, name: &str) -> Option<&Value> {
        let is_sent = |value: &&Value| !is_nothing(value) || self.exact.contains(name);
        self.by_name.get(name).filter(is_sent)
    }

    /// Also true of an argument that is sent as nothing, such as a box that is not ticked.
    pub fn is_given(&self, name: &str) -> bool {
        self.by_name.contains_key(name)
    }

    pub fn param(&self, name: &str) -> Option<&Param> {
        self.tool.params.get(name)
    }

    /// Expands a template to text. `None` if its omitted arguments leave nothing of it.
    pub fn text(&self, template: &str) -> Result<Option<String>, Failure> {
        self.text_with(template, |_, text| Ok(text))
    }

    /// As [`Self::text`], passing each name and value through `encode`.
    pub fn text_with(
        &self,
        template: &str,
        encode: impl Fn(&str, String) -> Result<String, Failure>,
    ) -> Result<Option<String>, Failure> {
        let Some(template) = self.pruned(template)? else {
            return Ok(None);
        };
        let mut expanded = String::new();
        let mut context = Context::default();
        for piece in pieces(&template) {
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

    /// Whether omitted arguments leave nothing of a template.
    pub fn omits(&self, template: &str) -> bool {
        matches!(self.pruned(template), Ok(None))
    }

    /// A template without the clauses of its omitted arguments. It is refused where that would lose
    /// a given argument or another condition, or change what a write says.
    pub fn pruned<'t>(&self, template: &'t str) -> Result<Option<Cow<'t, str>>, Failure> {
        let is_omitted = |name: &str| self.get(name).is_none();
        let Some(omitted) = placeholders(template).find(|name| is_omitted(name)) else {
            return Ok(Some(template.into()));
        };
        let is_chosen = |name: &&str| self.chosen.contains(*name) && !is_omitted(name);
        let count = |text: &str| placeholders(text).filter(is_chosen).count();
        match without_clauses(template, &is_omitted) {
            Ok(None) if count(template) == 0 => Ok(None),
            Ok(Some(rest))
                if self.tool.effect == Effect::Read && count(&rest) == count(template) =>
            {
                Ok(Some(rest.into()))
            }
            Ok(_) | Err(Tangled) => Err(needed(omitted, placeholders(template).find(is_chosen))),
        }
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
        "This tool cannot ask for that value; a search may find it by a part.",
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

/// An object changes only the members that it names of the one that the record has.
fn sent(param: &Param, value: &Value, kept: Option<&Value>) -> Value {
    match (value, kept) {
        (Value::Object(changes), Some(Value::Object(kept))) => {
            let mut members = kept.clone();
            members.extend(changes.clone());
            members.retain(|key, _| changes.get(key).is_none_or(|change| !change.is_null()));
            members.into()
        }
        _ if param.kind == ParamType::Array => value.clone(),
        _ => on_the_wire(param, value),
    }
}

/// A list as one value, where its parameter says what joins it.
fn joined(name: &str, param: &Param, value: Value) -> Result<Value, Failure> {
    let (Some(separator), Some(items @ [_, ..])) =
        (&param.joined_by, value.as_array().map(Vec::as_slice))
    else {
        return Ok(value);
    };
    let items: Vec<String> = items.iter().map(as_text).collect();
    if items.iter().any(|item| item.contains(separator)) {
        return Err(Failure::new(
            Code::InvalidArguments,
            format!("`{name}` is joined by {separator:?}, so no item of it can hold that."),
            "Give each value as an item of its own.",
        ));
    }
    Ok(items.join(separator).into())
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

fn needed(omitted: &str, beside: Option<&str>) -> Failure {
    let (what, fix) = match beside {
        Some(given) => (format!("`{given}`"), "Give both, or neither."),
        None => (
            "other conditions".to_owned(),
            "Give it a value and call again.",
        ),
    };
    let message = format!("`{omitted}` is sent in one value with {what}, and cannot be left out.");
    Failure::new(Code::InvalidArguments, message, fix)
}

const SYNTAX: [char; 10] = ['(', ')', '[', ']', '{', '}', '\'', '"', '`', '\\'];
