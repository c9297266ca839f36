//! Recognizing GraphQL operations in a request.

use graphql_parser::query::{Definition, OperationDefinition, Selection, parse_query};
use serde_json::{Map, Value};
use url::Url;

use super::signs::names_a_write;
use crate::text::words::words;

/// One operation of a request. A batch has several.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Operation {
    pub kind: Kind,
    /// The operation's name, or else its first field's, or else its hash.
    pub name: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Query,
    Mutation,
    /// Only a hash was sent, or text that does not parse.
    Unknown,
}

impl Operation {
    pub fn writes(&self) -> bool {
        match self.kind {
            Kind::Query => false,
            Kind::Mutation => true,
            Kind::Unknown => self.named("mutation") || names_a_write(&self.name),
        }
    }

    pub fn reads(&self) -> bool {
        self.kind == Kind::Query || (!self.writes() && self.named("query"))
    }

    fn named(&self, word: &str) -> bool {
        words(&self.name).last().is_some_and(|last| last == word)
    }
}

/// Whether a request is GraphQL, and all of it is queries.
pub fn only_reads(url: &Url, body: Option<&str>) -> bool {
    let operations = operations(url, body);
    !operations.is_empty() && operations.iter().all(Operation::reads)
}

/// The operations in a request's URL and body. Empty when it is not GraphQL.
pub fn operations(url: &Url, body: Option<&str>) -> Vec<Operation> {
    let mut requests = vec![members(url.query().unwrap_or_default())];
    match body.map(|text| (text, serde_json::from_str::<Value>(text))) {
        Some((_, Ok(Value::Array(batch)))) => requests.extend(batch),
        // On a socket, the request is the payload of a frame.
        Some((_, Ok(single))) => requests.extend([single["payload"].clone(), single]),
        Some((text, Err(_))) => {
            requests.push(members(text));
            requests.push(serde_json::json!({ "query": text }));
        }
        None => {}
    }
    requests.iter().filter_map(operation).collect()
}

/// The operation that one request object asks for.
pub fn operation(request: &Value) -> Option<Operation> {
    let given = request["operationName"].as_str().filter(|n| !n.is_empty());
    let text = request["query"].as_str();
    if let Some((kind, name)) = text.and_then(declared) {
        let name = given.map_or(name, str::to_owned);
        return Some(Operation { kind, name });
    }
    let hash = request["extensions"]["persistedQuery"]["sha256Hash"].as_str();
    let stored = ["doc_id", "documentId", "queryId", "id"]
        .iter()
        .find_map(|key| request[key].as_str())
        .filter(|_| request.get("variables").is_some());
    let name = given.or(hash).or(stored)?.to_owned();
    let kind = match text {
        Some(text) if text.contains("mutation") => Kind::Mutation,
        _ => Kind::Unknown,
    };
    Some(Operation { kind, name })
}

/// The kind and name that a document declares. Any mutation in it makes it one.
fn declared(text: &str) -> Option<(Kind, String)> {
    if !text.contains('{') {
        return None;
    }
    let document = parse_query::<&str>(text).ok()?;
    let declared = document.definitions.iter().filter_map(|definition| {
        let Definition::Operation(operation) = definition else {
            return None;
        };
        let (kind, name, selections) = match operation {
            OperationDefinition::SelectionSet(set) => (Kind::Query, None, set),
            OperationDefinition::Query(q) => (Kind::Query, q.name, &q.selection_set),
            OperationDefinition::Subscription(s) => (Kind::Query, s.name, &s.selection_set),
            OperationDefinition::Mutation(m) => (Kind::Mutation, m.name, &m.selection_set),
        };
        let field = selections.items.iter().find_map(|item| match item {
            Selection::Field(field) => Some(field.name),
            _ => None,
        });
        Some((kind, name.or(field).unwrap_or_default().to_owned()))
    });
    declared.min_by_key(|(kind, _)| *kind != Kind::Mutation)
}

/// URL-encoded pairs as a request object.
fn members(encoded: &str) -> Value {
    let pairs = form_urlencoded::parse(encoded.as_bytes()).map(|(key, text)| {
        let nested = (key == "extensions").then(|| serde_json::from_str(&text).ok());
        (key.into_owned(), nested.flatten().unwrap_or(text.into()))
    });
    Value::Object(pairs.collect::<Map<_, _>>())
}
