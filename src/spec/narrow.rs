//! What a person has taken from a parameter. It is kept apart from what was compiled, so that it
//! can be lifted again, and outlives a repair.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Number, Value};

use super::types::is_default;
use super::validate::has_type;
use super::{Param, ParamType, Problem};
use crate::text::wording::{LONGEST_WORD, clip, list};

/// Limits that a reviewer has put on a parameter.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Narrowing {
    /// Always sent. The agent is not offered the parameter.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fixed: Option<Value>,
    /// The agent is not offered the parameter, so it is always omitted.
    #[serde(default, skip_serializing_if = "is_default")]
    pub hidden: bool,
    /// Replaces the parameter's own default.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub default: Option<Value>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub minimum: Option<Number>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub maximum: Option<Number>,
    /// Replaces the parameter's own `enum`, and must be within it.
    #[serde(rename = "enum", default, skip_serializing_if = "Vec::is_empty")]
    pub choices: Vec<Value>,
}

impl Param {
    /// Whether an agent may give it.
    pub fn is_offered(&self) -> bool {
        !self.narrow.hidden && self.narrow.fixed.is_none()
    }

    /// Whether narrowing forbids any value.
    pub fn is_restricted(&self) -> bool {
        let narrow = &self.narrow;
        let has_range = narrow.minimum.is_some() || narrow.maximum.is_some();
        !self.is_offered() || has_range || !narrow.choices.is_empty()
    }

    /// What is sent when the argument is omitted.
    pub fn fallback(&self) -> Option<&Value> {
        let chosen = self.narrow.fixed.as_ref().or(self.narrow.default.as_ref());
        chosen.or(self.default.as_ref())
    }

    /// The only values that an agent may give, or none if it may give any.
    pub fn allowed(&self) -> &[Value] {
        match self.narrow.choices.is_empty() {
            true => &self.choices,
            false => &self.narrow.choices,
        }
    }

    /// Whether a value, or each item of a list, is among the choices and within the range.
    pub fn admits(&self, value: &Value) -> bool {
        let bound = |bound: &Option<Number>| bound.as_ref()?.as_f64().zip(value.as_f64());
        match value {
            Value::Array(items) => items.iter().all(|item| self.admits(item)),
            _ => {
                (self.allowed().is_empty() || self.allowed().contains(value))
                    && bound(&self.narrow.minimum).is_none_or(|(least, given)| given >= least)
                    && bound(&self.narrow.maximum).is_none_or(|(most, given)| given <= most)
            }
        }
    }

    /// Text that a person typed, as a value of this type. A list's items are separated by commas.
    /// What cannot be read stays as it is, for validation to explain.
    pub fn typed(&self, value: Value) -> Value {
        match (self.kind, value) {
            (ParamType::List, Value::String(text)) => {
                let items = split_list(&text).into_iter();
                items.map(|item| self.typed_item(item)).collect()
            }
            (_, value) => self.typed_item(value),
        }
    }

    /// As [`Self::typed`], for one choice.
    pub fn typed_item(&self, value: Value) -> Value {
        let Some(text) = value.as_str() else {
            return value;
        };
        if !matches!(self.kind, ParamType::String | ParamType::List) {
            let read = serde_json::from_str(text).ok();
            return read.filter(|v| has_type(v, self.kind)).unwrap_or(value);
        }
        let lower = text.to_lowercase();
        let is_it = |choice: &&Value| choice.as_str().is_some_and(|c| c.to_lowercase() == lower);
        let spelt = self.choices.iter().find(is_it);
        let spelt = spelt.filter(|_| !self.choices.contains(&value));
        spelt.cloned().unwrap_or(value)
    }

    pub(super) fn check_narrowing(&self, at: &str) -> Result<(), Problem> {
        let refuse = |message: &str, fix: &str| Err(Problem::new(at, message, fix));
        let narrow = &self.narrow;
        let given = || narrow.fixed.iter().chain(&narrow.default);
        if self.kind == ParamType::List && given().any(|value| !value.is_array()) {
            return refuse("A list's value is an array.", "Put it in square brackets.");
        }
        let items = given().flat_map(|value| match (value, self.kind) {
            (Value::Array(items), ParamType::List) => items.as_slice(),
            (one, _) => std::slice::from_ref(one),
        });
        for value in items.chain(&narrow.choices) {
            if !has_type(value, self.kind) {
                let fix = match self.kind {
                    ParamType::Integer => "Give a whole number.",
                    ParamType::Number => "Give a number.",
                    ParamType::Boolean => "Give true or false.",
                    ParamType::Array => "Give a JSON array.",
                    ParamType::Object => "Give a JSON object.",
                    ParamType::String | ParamType::List => "Give text.",
                };
                return refuse(&format!("It cannot be {}.", quoted(value)), fix);
            }
            if !self.choices.is_empty() && !self.choices.contains(value) {
                let known: Vec<String> = self.choices.iter().map(quoted).collect();
                let known = list(known.iter().map(String::as_str), 300);
                let message = format!("The site does not offer {}.", quoted(value));
                return refuse(&message, &format!("Use one of: {known}."));
            }
        }
        let [least, most] = [&narrow.minimum, &narrow.maximum].map(|n| n.as_ref()?.as_f64());
        let is_numeric = matches!(self.kind, ParamType::Integer | ParamType::Number);
        if least.or(most).is_some() && !is_numeric {
            return refuse("Only a number has a range.", "Give it choices instead.");
        }
        if least.zip(most).is_some_and(|(least, most)| least > most) {
            return refuse("The range is empty.", "Give the smaller number first.");
        }
        if let Some(value) = narrow.choices.iter().find(|value| !self.admits(value)) {
            let message = format!("The choice {} is outside the range.", quoted(value));
            return refuse(&message, "Change the choices or the range.");
        }
        match self.fallback() {
            None if narrow.hidden && self.required => {
                refuse("The request needs it.", "Fix it to a value instead.")
            }
            Some(value) if self.is_offered() && self.is_restricted() && !self.admits(value) => {
                let message = format!("Its default, {}, would not be allowed.", quoted(value));
                refuse(&message, "Allow that value, or set another default.")
            }
            _ => Ok(()),
        }
    }
}

/// The items of a typed list: a JSON array, or else text separated by commas.
pub fn split_list(text: &str) -> Vec<Value> {
    serde_json::from_str(text).unwrap_or_else(|_| {
        let items = text.split(',').map(str::trim);
        items.filter(|i| !i.is_empty()).map(Value::from).collect()
    })
}

fn quoted(value: &Value) -> String {
    clip(&value.to_string(), LONGEST_WORD)
}
