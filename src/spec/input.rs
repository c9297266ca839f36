//! The JSON Schema of a tool's arguments, as an agent sees it.

use serde_json::{Map, Value, json};

use super::{CURSOR, Effect, Param, ParamType, Shape, Tool};
use crate::text::wording::list;

/// The argument that chooses a result's keys.
pub const FIELDS: &str = "fields";

/// The item of `fields` that stands for every field.
pub const ALL_FIELDS: &str = "*";

/// The argument that begins a listing at one of the site's later pages.
pub const START_PAGE: &str = "start_page";

/// The argument that keeps the rows of a whole list which have some text.
pub const CONTAINS: &str = "contains";

/// The argument that shows a write's request instead of sending it.
pub const DRY_RUN: &str = "dry_run";

/// The argument under which a write is journaled.
pub const REQUEST_ID: &str = "request_id";

pub fn request_id_schema() -> Value {
    let description =
        "A unique id for this action. A repeat returns the first outcome, and sends nothing.";
    json!({"type": "string", "description": description})
}

impl Tool {
    /// A flat object schema, with no `$ref` and no alternatives, which every client takes.
    pub fn input_schema(&self) -> Map<String, Value> {
        let params = self.params.iter().filter(|(_, param)| param.is_offered());
        let mut properties: Map<_, _> =
            params.map(|(name, p)| (name.clone(), p.schema())).collect();
        if self.effect == Effect::Read {
            let description = "A result's next_cursor, to continue it. Needs no other argument.";
            let cursor = json!({"type": "string", "description": description});
            let description = self.describe_fields();
            let fields =
                json!({"type": "array", "items": {"type": "string"}, "description": description});
            properties.extend([(CURSOR.to_owned(), cursor), (FIELDS.to_owned(), fields)]);
            if self.starts_at_any_page() {
                let description = "The site's page to begin at, from 1.";
                let start = json!({"type": "integer", "minimum": 1, "maximum": MOST_PAGES, "description": description});
                properties.insert(START_PAGE.to_owned(), start);
            }
            if self.is_searched_by_wma() {
                let description = "Finds the rows that have this text in any field.";
                let search = json!({"type": "string", "description": description});
                properties.insert(CONTAINS.to_owned(), search);
            }
        } else {
            let description = "Check the arguments and show the request, without sending it.";
            let dry_run = json!({"type": "boolean", "description": description});
            properties.insert(DRY_RUN.to_owned(), dry_run);
            properties.insert(REQUEST_ID.to_owned(), request_id_schema());
        }
        let required = self
            .params
            .iter()
            .filter(|(_, param)| param.must_be_given());
        let required: Vec<&String> = required.map(|(name, _)| name).collect();
        let mut schema = Map::new();
        schema.insert("type".to_owned(), json!("object"));
        schema.insert("properties".to_owned(), Value::Object(properties));
        if !required.is_empty() {
            schema.insert("required".to_owned(), json!(required));
        }
        schema.insert("additionalProperties".to_owned(), json!(false));
        schema
    }

    /// A parameter of the tool's own that has the name keeps it.
    pub fn starts_at_any_page(&self) -> bool {
        self.paging.is_some() && !self.grows_its_page() && !self.params.contains_key(START_PAGE)
    }

    /// Whether it has no search of the site's, and gives its list in one answer or takes nothing that
    /// could narrow its pages. The site's own page then searches it in the browser, if at all.
    pub fn is_searched_by_wma(&self) -> bool {
        self.effect == Effect::Read
            && self.result.shape == Shape::Rows
            && (self.paging.is_none() || self.params.is_empty())
            && self.documentation.is_none()
            && !self.params.contains_key(CONTAINS)
            && !self.proof.effects.values().any(|effect| effect.searches)
    }

    /// Arguments for a first call: the first that proof tried, or else an example of each needed.
    pub fn example_arguments(&self) -> Map<String, Value> {
        let mut arguments = self.proof.calls.first().cloned().unwrap_or_default();
        arguments.retain(|name, value| self.params.get(name).is_none_or(|p| p.takes(value)));
        for (name, param) in self.params.iter().filter(|(_, p)| p.must_be_given()) {
            if let Some(example) = param.shown_examples().first().or(param.allowed().first()) {
                arguments.entry(name).or_insert(example.clone());
            }
        }
        arguments
    }

    fn describe_fields(&self) -> String {
        let mut text = format!("The fields to return, or [\"{ALL_FIELDS}\"] for all.");
        for (label, extra) in [("Default", false), ("Extra", true)] {
            let names = self.result.fields.keys().chain(&self.result.extra);
            let names = names.filter(|name| self.result.returns(name) != extra);
            let names = list(names.map(String::as_str), FIELD_LIST_BYTES);
            if !names.is_empty() {
                text += &format!(" {label}: {names}.");
            }
        }
        text
    }
}

impl Param {
    pub fn must_be_given(&self) -> bool {
        self.required && self.fallback().is_none()
    }

    /// Whether narrowing lets an agent give this value.
    fn takes(&self, value: &Value) -> bool {
        !self.is_restricted() || (self.is_offered() && self.admits(value))
    }

    /// The examples that narrowing has left, or else an end of the range.
    pub fn shown_examples(&self) -> Vec<Value> {
        let mut examples = self.examples.clone();
        examples.retain(|example| self.takes(example));
        if examples.is_empty() && self.allowed().is_empty() {
            let bound = self.narrow.maximum.clone().or(self.narrow.minimum.clone());
            examples.extend(bound.map(Value::from));
        }
        examples
    }

    fn schema(&self) -> Value {
        let mut schema = json!({"type": self.kind.json_type()});
        if !self.allowed().is_empty() {
            schema["enum"] = json!(self.allowed());
        }
        let (least, most) = (&self.narrow.minimum, &self.narrow.maximum);
        for (key, bound) in [("minimum", least), ("maximum", most)] {
            if let Some(bound) = bound {
                schema[key] = json!(bound);
            }
        }
        let mut examples = self.shown_examples();
        if self.kind == ParamType::List {
            schema = json!({"type": "array", "items": schema});
            for example in examples.iter_mut().filter(|example| !example.is_array()) {
                *example = json!([example]);
            }
        }
        if self.kind == ParamType::Array {
            // Some clients refuse an array that does not say what its items are.
            schema["items"] = match self.examples.first().map(|example| &example[0]) {
                Some(Value::Number(_)) => json!({"type": "number"}),
                Some(Value::Object(_)) => json!({"type": "object"}),
                _ => json!({}),
            };
        }
        if !self.description.is_empty() {
            schema["description"] = json!(self.description);
        }
        if let Some(default) = self.fallback() {
            schema["default"] = default.clone();
        }
        if !examples.is_empty() {
            schema["examples"] = json!(examples);
        }
        schema
    }
}

impl ParamType {
    /// The JSON Schema type of a value or, for a list, of an item.
    pub fn json_type(self) -> &'static str {
        match self {
            Self::String | Self::List => "string",
            Self::Integer => "integer",
            Self::Number => "number",
            Self::Boolean => "boolean",
            Self::Array => "array",
            Self::Object => "object",
        }
    }
}

const MOST_PAGES: u32 = 100_000;
const FIELD_LIST_BYTES: usize = 240;
