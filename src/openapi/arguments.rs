//! An operation's parameters and body become a tool's arguments, and the templates that send them.

use indexmap::{IndexMap, IndexSet};
use serde_json::{Map, Value, json};

use super::schema::{Resolver, Schema};
use crate::extract::json::{number, plain};
use crate::infer::free_name;
use crate::spec::{Param, ParamType, literal, placeholder, placeholders};
use crate::text::wording::{LONGEST_WORD, clip, is_invisible};

pub struct Arguments<'a> {
    refs: &'a Resolver<'a>,
    pub params: IndexMap<String, Param>,
    /// The optional inputs that no argument stands for.
    pub left_out: Vec<String>,
}

/// One value that an operation takes.
pub struct Input<'a> {
    pub name: String,
    /// The parameter or the property, which may have examples of its own.
    pub declaration: &'a Value,
    pub schema: Schema<'a>,
    pub is_required: bool,
}

impl<'a> Arguments<'a> {
    pub fn new(refs: &'a Resolver<'a>) -> Self {
        Self {
            refs,
            params: IndexMap::new(),
            left_out: Vec::new(),
        }
    }

    /// The placeholder of a new argument. None for an optional input that wma cannot send.
    pub fn add(&mut self, input: &Input<'a>, in_json: bool) -> Result<Option<String>, String> {
        let has_room = self.params.len() < MOST_OPTIONAL + usize::from(input.is_required) * 20;
        let Some(param) = self.param(input, in_json).filter(|_| has_room) else {
            return self
                .leave_out(&input.name, input.is_required)
                .map(|()| None);
        };
        let name = free_name(&input.name, |name| self.params.contains_key(name));
        self.params.insert(name.clone(), param);
        Ok(Some(placeholder(&name)))
    }

    /// Has the argument of a placeholder, if it is a list, sent as its declaration says.
    pub fn style(&mut self, template: Option<&str>, declaration: &Value) {
        let is_swagger = self.refs.root.get("swagger").is_some();
        let name = template.and_then(|template| placeholders(template).next());
        let param = name.and_then(|name| self.params.get_mut(name));
        if let Some(list) = param.filter(|param| param.kind == ParamType::List) {
            list.joined_by = super::lists::separator(declaration, is_swagger);
        }
    }

    /// As [`Self::add`], for a parameter outside a body.
    pub fn add_styled(&mut self, input: &Input<'a>) -> Result<Option<String>, String> {
        let template = self.add(input, false)?;
        self.style(template.as_deref(), input.declaration);
        Ok(template)
    }

    pub fn leave_out(&mut self, name: &str, is_required: bool) -> Result<(), String> {
        let name = clip(name, LONGEST_WORD);
        if is_required {
            return Err(format!("it needs `{name}`, which a tool cannot take"));
        }
        self.left_out.push(name);
        Ok(())
    }

    /// The template of an object that must be sent. Only JSON has objects within it.
    pub fn object(
        &mut self,
        schema: &Schema<'a>,
        in_json: bool,
        depth: usize,
    ) -> Result<Map<String, Value>, String> {
        let mut template = Map::new();
        for input in self.properties(schema) {
            let is_inner = in_json && input.is_required && input.schema.kind() == "object";
            let value = match is_inner && depth < DEEPEST && !input.schema.properties().is_empty() {
                true => Some(self.object(&input.schema, true, depth + 1)?.into()),
                false => self.add(&input, in_json)?.map(Value::from),
            };
            template.extend(value.map(|value| (literal(&input.name), value)));
        }
        Ok(template)
    }

    /// The members of an object that a request may set, those that it must set first.
    pub fn properties(&self, schema: &Schema<'a>) -> Vec<Input<'a>> {
        let required = schema.required();
        let inputs = schema.properties().into_iter().map(|(name, own)| Input {
            name: name.to_owned(),
            declaration: own,
            schema: self.refs.schema(own),
            is_required: required.contains(&name),
        });
        let mut inputs: Vec<Input<'a>> = inputs.collect();
        inputs.retain(|input| input.schema.get("readOnly") != true);
        inputs.sort_by_key(|input| !input.is_required);
        inputs
    }

    fn param(&self, input: &Input<'a>, in_json: bool) -> Option<Param> {
        let (schema, own) = (&input.schema, input.declaration);
        let items = self.refs.schema(schema.get("items"));
        let (kind, values) = match (schema.kind(), items.kind()) {
            ("array", "string") => (ParamType::List, &items),
            // A list's items are text, which only a URL or a form takes for a number.
            ("array", "integer" | "number" | "") if !in_json => (ParamType::List, &items),
            ("integer", _) => (ParamType::Integer, schema),
            ("number", _) => (ParamType::Number, schema),
            ("boolean", _) => (ParamType::Boolean, schema),
            ("", _) if !schema.get("$ref").is_null() && in_json => return None,
            ("string" | "", _) => (ParamType::String, schema),
            _ => return None,
        };
        if values.get("format") == "binary" {
            return None;
        }
        let listed = values.get("enum").as_array().map_or(&[][..], Vec::as_slice);
        let listed = listed.iter().filter(|value| !value.is_null());
        let listed = listed.chain(Some(values.get("const")).filter(|value| !value.is_null()));
        let choices = listed
            .take(MOST_CHOICES + 1)
            .map(|value| typed(value, kind));
        let choices: Vec<Value> = choices.collect::<Option<_>>().unwrap_or_default();
        let named = own["examples"].as_object().and_then(|e| e.values().next());
        let named = named.and_then(|example| self.refs.follow(example)?.get("value"));
        let given = [
            named.unwrap_or(&own["example"]),
            &own["x-example"],
            schema.get("example"),
            &schema.get("examples")[0],
            schema.get("default"),
            choices.first().unwrap_or(&Value::Null),
        ];
        let given = given.into_iter().map(|value| value.get(0).unwrap_or(value));
        let examples: IndexSet<Value> = given.filter_map(|value| typed(value, kind)).collect();
        let mut param = Param {
            kind,
            required: input.is_required,
            ..Param::default()
        };
        match choices.len() {
            1..=MOST_CHOICES => param.choices = choices,
            _ if examples.is_empty() => param.examples = vec![stand_in(kind, values)],
            _ => param.examples = examples.into_iter().take(2).collect(),
        }
        Some(param)
    }
}

/// A value as the parameter takes it. An agent reads these, so a sentence is not one.
fn typed(value: &Value, kind: ParamType) -> Option<Value> {
    let is_brief = |text: &str| text.len() <= LONGEST_VALUE && text.split(' ').count() <= 4;
    let is_scalar = value.is_number() || value.is_boolean() || value.as_str().is_some_and(is_brief);
    let text = is_scalar.then(|| plain(value))?;
    match kind {
        _ if text.contains(|c: char| c.is_control() || is_invisible(c)) => None,
        ParamType::String | ParamType::List => Some(text.into()),
        ParamType::Integer => text.parse::<i64>().ok().map(Value::from),
        ParamType::Number => number(&text),
        ParamType::Array | ParamType::Object => None,
        ParamType::Boolean => text.parse::<bool>().ok().map(Value::from),
    }
}

/// A value of the right form, for an input that has no example.
fn stand_in(kind: ParamType, schema: &Schema<'_>) -> Value {
    let least = schema.get("minimum").as_i64().unwrap_or(1).max(1);
    match (kind, schema.get("format").as_str().unwrap_or_default()) {
        (ParamType::Integer | ParamType::Number, _) => json!(least),
        (ParamType::Boolean, _) => json!(true),
        _ if matches!(schema.kind(), "integer" | "number") => json!(least.to_string()),
        (_, "date") => json!("2024-01-31"),
        (_, "date-time") => json!("2024-01-31T00:00:00Z"),
        (_, "uuid") => json!("00000000-0000-4000-8000-000000000000"),
        (_, "email") => json!("name@example.org"),
        (_, "uri" | "url") => json!("https://example.org/"),
        _ => json!("example"),
    }
}

const MOST_OPTIONAL: usize = 40;
const MOST_CHOICES: usize = 60;
const LONGEST_VALUE: usize = 60;
const DEEPEST: usize = 3;
