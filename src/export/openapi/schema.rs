//! The JSON Schemas of what a template can send. They describe wire values, not labels.

use serde_json::{Map, Value, json};

use crate::spec::{
    CURSOR, Extraction, Layer, NextPage, Param, ParamType, Piece, Shape, Tool, pieces,
    placeholders, without_clauses,
};
use crate::template::{as_text, on_the_wire};
use crate::text::pointer::unescaped;

pub struct Schemas<'a>(pub &'a Tool);

pub struct Part {
    pub schema: Value,
    /// Whether every call sends it.
    pub required: bool,
}

impl Schemas<'_> {
    /// `None` for what is never sent.
    pub fn of(&self, template: &Value) -> Option<Part> {
        let members = match template {
            Value::String(text) => return self.of_text(text),
            _ if !is_open(template) => return Some(constant(template.clone())),
            Value::Array(items) => return self.of_array(items),
            Value::Object(members) => members,
            _ => return None,
        };
        let (media_type, inner) = match Layer::around(template) {
            Some((Layer::Json, inner)) => ("application/json", inner),
            Some((Layer::Form, inner)) => ("application/x-www-form-urlencoded", inner),
            _ => return Some(self.of_object(members)),
        };
        let Part { schema, required } = self.of(inner)?;
        let schema =
            json!({"type": "string", "contentMediaType": media_type, "contentSchema": schema});
        Some(Part { schema, required })
    }

    fn of_object(&self, members: &Map<String, Value>) -> Part {
        let (mut properties, mut required) = (Map::new(), Vec::new());
        for (name, template) in members {
            if let Some(part) = self.of(template) {
                required.extend(part.required.then(|| key(name)));
                properties.insert(key(name), part.schema);
            }
        }
        let schema = json!({"type": "object", "properties": properties, "required": required});
        Part {
            schema,
            required: true,
        }
    }

    /// An item may be left out, so only an array that always has them all keeps their order.
    fn of_array(&self, items: &[Value]) -> Option<Part> {
        let parts: Vec<Part> = items.iter().filter_map(|item| self.of(item)).collect();
        let schemas: Vec<&Value> = parts.iter().map(|part| &part.schema).collect();
        let needs: Vec<bool> = items.iter().filter_map(|item| self.needs(item)).collect();
        let schema = match schemas[..] {
            [] => return None,
            [only] => json!({"type": "array", "items": only, "maxItems": 1}),
            _ if !needs.contains(&false) => {
                json!({"type": "array", "prefixItems": schemas, "minItems": schemas.len()})
            }
            _ => json!({"type": "array", "items": {"anyOf": schemas}}),
        };
        let required = needs.is_empty() || needs.contains(&true);
        Some(Part { schema, required })
    }

    /// Whether any of a template's values is always sent. `None` if it has none.
    fn needs(&self, template: &Value) -> Option<bool> {
        let text = template.to_string();
        let each = placeholders(&text).map(|name| self.of_name(name).is_some_and(|p| p.required));
        each.reduce(|one, other| one || other)
    }

    fn of_text(&self, template: &str) -> Option<Part> {
        let is_never_sent = |name: &str| self.of_name(name).is_none();
        let template = &without_clauses(template, &is_never_sent).ok()??;
        let pieces = pieces(template);
        if let [Piece::Placeholder(name)] = pieces[..] {
            return self.of_name(name);
        }
        let (mut shown, mut example, mut notes) = (String::new(), String::new(), String::new());
        let mut required = true;
        for piece in pieces {
            let (name, part) = match piece {
                Piece::Text(text) => ("", constant(json!(text))),
                Piece::Placeholder(name) => (name, self.of_name(name)?),
            };
            required &= part.required;
            example += &example_of(&part.schema).map_or(name.to_owned(), as_text);
            match part.schema.get("const") {
                Some(value) => shown += &as_text(value),
                None => shown += &format!("<{name}>"),
            }
            if let Some(description) = part.schema["description"].as_str() {
                notes += &format!(" <{name}>: {description}");
            }
        }
        if shown == example {
            return Some(constant(json!(shown)));
        }
        // An expression is sent for as long as any of its clauses is left.
        let is_optional = |name: &str| self.of_name(name).is_none_or(|part| !part.required);
        if !required && without_clauses(template, &is_optional).is_ok_and(|rest| rest.is_some()) {
            notes += " A clause that has no value is left out.";
            required = true;
        }
        let description = format!("Written as `{shown}`.{notes}");
        let schema = json!({"type": "string", "description": description, "examples": [example]});
        Some(Part { schema, required })
    }

    fn of_name(&self, name: &str) -> Option<Part> {
        if let Some(token) = self.0.tokens.get(name) {
            let description = format!("A token that {} hands out.", token.from);
            let schema = json!({"type": "string", "description": description});
            return Some(Part {
                schema,
                required: true,
            });
        }
        match self.0.params.get(name) {
            Some(param) => of_param(param),
            None => self.of_cursor().filter(|_| name == CURSOR),
        }
    }

    fn of_cursor(&self) -> Option<Part> {
        let paging = self.0.paging.as_ref()?;
        let (usual, description) = match &paging.next {
            NextPage::Page { start } => ("integer", format!("The page's number, from {start}.")),
            NextPage::Offset => ("integer", "The number of rows to skip.".to_owned()),
            NextPage::Token(at) => ("string", format!("`{at}` of the previous answer.")),
            NextPage::LastRow(at) => ("string", format!("`{at}` of the previous page's last row.")),
            _ => ("string", "As in the previous page's next link.".to_owned()),
        };
        let mut schema = json!({"type": usual, "description": description});
        if let Some(first) = &paging.first {
            (schema["type"], schema["default"]) = (type_of(first).into(), first.clone());
        }
        let required = paging.first.is_some();
        Some(Part { schema, required })
    }
}

/// A key's text, without the marks that keep it from being read as a template.
pub fn key(template: &str) -> String {
    template.replace("{{}}", "")
}

/// As much as the spec knows of a JSON answer: the way to its data, and the data's own members.
pub fn of_answer(how: &Extraction) -> Value {
    let names = how.fields.values().filter_map(|f| f.at.split('/').nth(1));
    let properties: Map<_, _> = names.map(|name| (unescaped(name), json!({}))).collect();
    let mut schema = json!({"properties": properties});
    if how.shape == Shape::Rows {
        // Rows may also be the members of an object.
        schema = json!({"type": ["array", "object"], "items": schema});
    }
    let way: Vec<&str> = how.at.split('/').skip(1).collect();
    way.into_iter()
        .rev()
        .fold(schema, |inner, name| match name {
            "0" => json!({"prefixItems": [inner]}),
            _ => json!({"properties": {unescaped(name): inner}}),
        })
}

fn of_param(param: &Param) -> Option<Part> {
    let wired = |value: &Value| Some(on_the_wire(param, value)).filter(|sent| !sent.is_null());
    let wired = |value: &Value| match (wired(value)?, &param.joined_by) {
        (Value::Array(items), Some(separator)) => {
            let items: Vec<String> = items.iter().map(as_text).collect();
            Some(items.join(separator).into())
        }
        (sent, _) => Some(sent),
    };
    let fallback = param.fallback().and_then(wired);
    if !param.is_offered() {
        return fallback.map(constant);
    }
    let mut schema = of_item(param);
    let mut examples: Vec<Value> = param.shown_examples().iter().filter_map(wired).collect();
    let mut joining = String::new();
    if let Some(separator) = &param.joined_by {
        schema = json!({"type": "string"});
        joining = format!("Values joined by {separator:?}. ");
    } else if param.kind == ParamType::List {
        schema = json!({"type": "array", "items": schema});
        for example in examples.iter_mut().filter(|example| !example.is_array()) {
            *example = json!([example]);
        }
    }
    let description = [joining + &param.description, labels(param)].join(" ");
    if !description.trim().is_empty() {
        schema["description"] = json!(description.trim());
    }
    if !examples.is_empty() {
        schema["examples"] = examples.into();
    }
    // wma sends a default, and the site may need it.
    let can_be_unsent = param.wire.values().any(Value::is_null);
    let required = (param.required || fallback.is_some()) && !can_be_unsent;
    if let Some(default) = fallback.filter(|default| jsonschema::is_valid(&schema, default)) {
        schema["default"] = default;
    }
    Some(Part { schema, required })
}

/// The schema of a parameter's value or, for a list, of an item.
fn of_item(param: &Param) -> Value {
    let mut labels = param.allowed().to_vec();
    if labels.is_empty() && param.kind == ParamType::Boolean && !param.wire.is_empty() {
        labels = vec![true.into(), false.into()];
    }
    let sent = labels.iter().map(|label| on_the_wire(param, label));
    let choices: indexmap::IndexSet<Value> = sent.filter(|sent| !sent.is_null()).collect();
    let mut types: indexmap::IndexSet<&str> = choices.iter().map(type_of).collect();
    if choices.is_empty() {
        types.insert(param.kind.json_type());
        types.extend(param.wire.values().filter(|v| !v.is_null()).map(type_of));
    }
    let mut schema = match types.len() {
        1 => json!({"type": types[0]}),
        _ => json!({"type": types}),
    };
    if !choices.is_empty() {
        schema["enum"] = json!(choices);
    }
    let (least, most) = (&param.narrow.minimum, &param.narrow.maximum);
    for (key, bound) in [("minimum", least), ("maximum", most)] {
        if let Some(bound) = bound {
            schema[key] = json!(bound);
        }
    }
    schema
}

/// What each wire value means.
fn labels(param: &Param) -> String {
    let is_allowed = |label: &str| {
        param.allowed().is_empty() || param.allowed().iter().any(|one| as_text(one) == label)
    };
    let wire = param.wire.iter().filter(|(label, _)| is_allowed(label));
    let each = wire.map(|(label, sent)| match sent {
        Value::Null => format!("Leave it out for {label}."),
        sent => format!("{sent} is {label}."),
    });
    each.collect::<Vec<_>>().join(" ")
}

/// Clients that build a request from a schema look for a default.
fn constant(value: Value) -> Part {
    Part {
        schema: json!({"type": type_of(&value), "const": value, "default": value}),
        required: true,
    }
}

/// Whether a template is anything but plain data. An object is always described by its members.
fn is_open(template: &Value) -> bool {
    let text = template.to_string();
    template.is_object()
        || ["{{", Layer::Json.key(), Layer::Form.key()]
            .iter()
            .any(|mark| text.contains(mark))
}

fn example_of(schema: &Value) -> Option<&Value> {
    let places = ["/default", "/examples/0", "/enum/0"];
    places.iter().find_map(|place| schema.pointer(place))
}

fn type_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(number) if number.is_f64() => "number",
        Value::Number(_) => "integer",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}
