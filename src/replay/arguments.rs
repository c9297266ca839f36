//! Checks a call's arguments against the tool's schema, and names the one that is wrong.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use jsonschema::error::ValidationErrorKind;
use jsonschema::{ValidationError, Validator};
use serde_json::Value;

use super::{Arguments, invalid};
use crate::extract::numbers;
use crate::outcome::failure::{Code, Failure};
use crate::spec::{CURSOR, Effect, ParamType, Tool};
use crate::text::wording::{LONGEST_WORD, clip, list, suggest};

/// Compiled validators, by the text of their schema.
#[derive(Default)]
pub struct Validators(Mutex<HashMap<String, Arc<Validator>>>);

impl Validators {
    /// Leaves required arguments to the template, since a cursor may supply them.
    pub fn check(&self, tool: &Tool, arguments: &Arguments) -> Result<(), Failure> {
        check_sizes(tool, arguments)?;
        // A code such as 01067 is sent as it is written, and must pass as the number that it spells.
        let mut arguments = arguments.clone();
        for (name, value) in &mut arguments {
            let is_whole = tool
                .params
                .get(name)
                .is_some_and(|p| p.kind == ParamType::Integer);
            let digits = value.as_str().filter(|_| is_whole);
            let code = digits
                .and_then(|text| text.strip_prefix('0'))
                .filter(|rest| !rest.starts_with('+'));
            if let Some(number) = code.and_then(|rest| rest.parse::<u64>().ok()) {
                *value = number.into();
            }
        }
        self.check_schema(tool.input_schema(), &arguments)
    }

    /// Checks all but whether required arguments are there.
    pub fn check_schema(
        &self,
        mut schema: Arguments,
        arguments: &Arguments,
    ) -> Result<(), Failure> {
        schema.remove("required");
        let schema = Value::Object(schema);
        let instance = Value::Object(arguments.clone());
        let outcome = self.compiled(&schema)?.validate(&instance);
        outcome.map_err(|error| explain(&error, &schema))
    }

    fn compiled(&self, schema: &Value) -> Result<Arc<Validator>, Failure> {
        let mut compiled = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let key = schema.to_string();
        if !compiled.contains_key(&key) {
            let validator = jsonschema::options()
                .offline()
                .build(schema)
                .map_err(|error| {
                    let message = format!("The tool's parameters are not valid: {error}.");
                    Failure::new(Code::Refused, message, "Correct them in the spec.")
                })?;
            compiled.insert(key.clone(), Arc::new(validator));
        }
        Ok(compiled[&key].clone())
    }
}

/// Reads `null` and an empty cursor as omitted, and spells each choice as the tool does.
pub fn tidy(tool: &Tool, mut arguments: Arguments) -> Arguments {
    arguments.retain(|name, value| !(value.is_null() || (name == CURSOR && value == "")));
    for (name, value) in &mut arguments {
        if let Some(param) = tool.params.get(name) {
            // One id from a row is as good as a list of one.
            if param.kind == ParamType::List && (value.is_string() || value.is_u64()) {
                *value = vec![crate::extract::json::plain(value)].into();
            }
            // A code of digits is text, and may be given as the number that it spells.
            if param.kind == ParamType::String && param.required && value.is_u64() {
                *value = value.to_string().into();
            }
            // Rows give an id as text where it, or one beside it, is too large for a double.
            if param.kind == ParamType::Integer
                && (param.required || numbers::is_oversized(value))
                && let Some(number) = value.as_str().and_then(numbers::whole)
            {
                *value = number;
            }
            // An id from a row may stand for a label.
            if value.is_number() && tool.look_up(name).is_some() {
                *value = value.to_string().into();
            }
            respell(value, param.allowed());
        }
    }
    arguments
}

/// Takes out what some clients add to every call, unless the tool has an argument of that name.
pub fn drop_client_arguments(arguments: &mut Arguments, schema: &Arguments) {
    let is_own = |name: &str| {
        schema
            .get("properties")
            .is_some_and(|all| all.get(name).is_some())
    };
    arguments.retain(|name, _| is_own(name) || !ADDED_BY_CLIENTS.contains(&name.as_str()));
}

const ADDED_BY_CLIENTS: [&str; 1] = ["wait_for_previous"];

fn respell(value: &mut Value, choices: &[Value]) {
    if let Value::Array(items) = value {
        return items.iter_mut().for_each(|item| respell(item, choices));
    }
    // JSON Schema counts 2.0 as an integer; a site would not.
    if let Some(number) = value
        .as_f64()
        .filter(|n| value.is_f64() && n.fract() == 0.0)
        && number.abs() < 2f64.powi(53)
    {
        *value = (number as i64).into();
    }
    let lower = |value: &Value| value.as_str().map(str::to_lowercase);
    if let Some(given) = lower(value).filter(|_| !choices.contains(value))
        && let Some(choice) = choices.iter().find(|c| lower(c).as_ref() == Some(&given))
    {
        *value = choice.clone();
    }
}

fn check_sizes(tool: &Tool, arguments: &Arguments) -> Result<(), Failure> {
    for (name, value) in arguments {
        let limit = match tool.effect {
            Effect::Read if name == CURSOR => super::cursor::MAX_CURSOR + 2,
            Effect::Read => MAX_READ_ARGUMENT,
            Effect::Write => MAX_WRITE_ARGUMENT,
        };
        if value.to_string().len() > limit {
            let message = format!("`{}` is over {limit} bytes.", clip(name, LONGEST_WORD));
            return Err(invalid(message, "Use a shorter value."));
        }
    }
    Ok(())
}

fn explain(error: &ValidationError, schema: &Value) -> Failure {
    let properties = &schema["properties"];
    if let ValidationErrorKind::AdditionalProperties { unexpected } = error.kind() {
        let name = clip(unexpected.first().map_or("", String::as_str), LONGEST_WORD);
        let known = properties.as_object().into_iter().flat_map(|p| p.keys());
        let suggestion = suggest(&name, known.map(String::as_str));
        return invalid(
            format!("`{name}` is not an argument of this tool."),
            suggestion,
        );
    }
    let name = error
        .instance_path()
        .as_str()
        .split('/')
        .nth(1)
        .unwrap_or_default();
    let given = clip(&error.instance().to_string(), LONGEST_WORD);
    let property = &properties[name];
    let suggestion = match (error.kind(), property["type"].as_str()) {
        (ValidationErrorKind::Enum { options }, _) => {
            let options = options.as_array().into_iter().flatten();
            let options: Vec<String> = options.map(Value::to_string).collect();
            format!(
                "Use one of: {}.",
                list(options.iter().map(String::as_str), 1500)
            )
        }
        (ValidationErrorKind::Minimum { limit }, _) => format!("Give at least {limit}."),
        (ValidationErrorKind::Maximum { limit }, _) => format!("Give at most {limit}."),
        (ValidationErrorKind::MinItems { limit }, _) => format!("Give at least {limit} of them."),
        (ValidationErrorKind::MaxItems { limit }, _) => format!("Give at most {limit} of them."),
        (ValidationErrorKind::Pattern { pattern }, _) => format!("Give text that fits {pattern}."),
        _ if property["items"]["type"] == "object" => {
            "Give an array of objects, as the tool's schema shows them.".to_owned()
        }
        (_, Some("array")) if property["items"]["type"] == "number" => {
            "Give an array of numbers.".to_owned()
        }
        (_, Some("object")) => "Give a JSON object.".to_owned(),
        (_, Some("array")) => "Give an array of strings.".to_owned(),
        (_, Some("integer")) => "Give a whole number.".to_owned(),
        (_, Some("boolean")) => "Give true or false.".to_owned(),
        (_, kind) => format!("Give a {}.", kind.unwrap_or("value")),
    };
    invalid(format!("`{name}` cannot be {given}."), suggestion)
}

/// A read's arguments travel in a URL, and again in each cursor.
const MAX_READ_ARGUMENT: usize = 2_000;
const MAX_WRITE_ARGUMENT: usize = 1_000_000;
