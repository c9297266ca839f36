//! What a document says that a request which a page has made could also be asked.

use serde_json::Value;

use super::Document;
use super::routes::Routes;
use super::schema::{Resolver, Schema};
use crate::spec::Request;

/// An optional value of a query or of a JSON body.
pub struct Filter {
    pub is_in_body: bool,
    /// The keys that lead to it.
    pub keys: Vec<String>,
    pub is_list: bool,
    pub choices: Vec<Value>,
}

impl Document {
    /// Those that take text, of the operation whose path the request's ends in.
    pub fn filters(&self, request: &Request) -> Vec<Filter> {
        let segments = |path: &str| {
            let parts = path.split('/').filter(|part| !part.is_empty());
            Vec::from_iter(parts.map(|part| (!part.contains('{')).then(|| part.to_owned())))
        };
        let (own, routes) = (segments(&request.path), Routes::of(&self.0));
        let operations = self.operations(&routes);
        let fitting = operations.filter(|operation| {
            let path = segments(operation.path);
            operation.method == request.method && !path.is_empty() && own.ends_with(&path)
        });
        let Some(operation) = fitting.max_by_key(|operation| operation.path.len()) else {
            return Vec::new();
        };
        let (refs, mut found) = (&operation.refs, Vec::new());
        for ((place, _), input) in operation.parameters().unwrap_or_default() {
            if place == "query" && !input.is_required {
                gather(refs, &input.schema, vec![input.name], false, &mut found);
            }
        }
        let body = refs.follow(&operation.own["requestBody"]);
        let body = body.map(|body| refs.schema(&body["content"]["application/json"]["schema"]));
        if let Some(body) = body {
            gather(refs, &body, Vec::new(), true, &mut found);
        }
        found
    }
}

fn gather<'a>(
    refs: &Resolver<'a>,
    schema: &Schema<'a>,
    keys: Vec<String>,
    is_in_body: bool,
    found: &mut Vec<Filter>,
) {
    let is_list = schema.kind() == "array";
    let items = is_list.then(|| refs.schema(schema.get("items")));
    let own = items.as_ref().unwrap_or(schema);
    if own.kind() == "string" && own.get("format").is_null() && !keys.is_empty() {
        let choices = own.get("enum").as_array().cloned().unwrap_or_default();
        return found.push(Filter {
            is_in_body,
            keys,
            is_list,
            choices,
        });
    }
    let has_room = is_in_body && keys.len() < DEEPEST && found.len() < MOST;
    for (key, member) in schema.properties().into_iter().filter(|_| has_room) {
        let keys = [keys.clone(), vec![key.to_owned()]].concat();
        gather(refs, &refs.schema(member), keys, true, found);
    }
}

const DEEPEST: usize = 4;
const MOST: usize = 200;
