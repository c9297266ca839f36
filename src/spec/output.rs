//! The JSON Schema of a tool's result.
//!
//! A client may refuse a result that does not conform. So it names a row's fields without their
//! types, which the site decides, and requires nothing, since a failure has only `error`.

use serde_json::{Map, Value, json};

use super::{Effect, Shape, Tool};

impl Tool {
    pub fn output_schema(&self) -> Map<String, Value> {
        let names = self.result.fields.keys().chain(&self.proof.fields);
        let names = names
            .filter(|name| self.result.returns(name))
            .take(NAMED_FIELDS);
        let fields: Map<_, _> = names.map(|name| (name.clone(), json!({}))).collect();
        let record = json!({"type": "object", "properties": fields});
        let data = match (self.effect, self.result.shape) {
            (Effect::Write, _) => return envelope_schema(json!({"type": "object"})),
            (Effect::Read, Shape::Record) => record,
            (Effect::Read, Shape::Rows) => json!({"type": "array", "items": record}),
        };
        let mut schema = envelope_schema(data);
        let properties = &mut schema["properties"];
        if self.result.total.is_some() {
            properties["total"] = json!({"type": "integer"});
        }
        properties["next_cursor"] = json!({"type": "string"});
        properties["truncated"] = json!({"type": "string"});
        schema
    }
}

/// What every result has around its `data`.
pub fn envelope_schema(data: Value) -> Map<String, Value> {
    let said = json!({"type": "object", "properties": {"code": {"type": "string"}, "message": {"type": "string"}}});
    let properties = json!({
        "status": {"type": "string"}, "data": data,
        "notes": {"type": "array", "items": said}, "error": said,
    });
    Map::from_iter([
        ("type".to_owned(), json!("object")),
        ("properties".to_owned(), properties),
    ])
}

const NAMED_FIELDS: usize = 30;
