//! An OpenAPI 3.1 document of the requests that a site's tools make.
//!
//! A document has one operation for each path and method. Tools that share both, as those of a
//! GraphQL endpoint do, become the alternatives of one operation.

mod operation;
mod schema;

use indexmap::IndexMap;
use serde_json::{Map, Value, json};

use super::fitness::Fit;
use crate::spec::{Spec, Tool, pretty};
use operation::{Operation, Parameter};

pub const OPENING: &str = "{\n  \"openapi\": \"3.1.0\",\n  \"x-generator\": \"wma export\",";

/// Operations by their path, and then by their method.
#[derive(Default)]
pub struct Document<'a>(IndexMap<String, IndexMap<String, Vec<Operation<'a>>>>);

impl<'a> Document<'a> {
    pub fn add(&mut self, tool: &'a Tool) -> Fit {
        let mut operation = Operation::of(tool)?;
        // Paths that differ only in their parameters' names are one path.
        if let Some(known) = self.operations().find(|o| o.shape() == operation.shape()) {
            operation.take_path_of(known);
        }
        let methods = self.0.entry(operation.path.clone()).or_default();
        let sharing = methods
            .entry(tool.request.method.to_lowercase())
            .or_default();
        match sharing.first().map(|first| first.tool) {
            Some(first) if first.request.origin != tool.request.origin => Err(format!(
                "{} has the same path and method at another origin.",
                first.name
            )),
            _ => {
                sharing.push(operation);
                Ok(())
            }
        }
    }

    pub fn text(&self, spec: &Spec) -> String {
        let server = self.operations().next().map_or("", server_of);
        let item = |methods: &IndexMap<String, Vec<Operation>>| -> Map<String, Value> {
            let each = methods.iter();
            each.map(|(method, all)| (method.clone(), merged(all, server)))
                .collect()
        };
        let paths: IndexMap<_, _> = self.0.iter().map(|(path, m)| (path, item(m))).collect();
        pretty(&json!({
            "openapi": "3.1.0",
            "x-generator": "wma export",
            "info": {"title": spec.id, "version": "1", "description": DESCRIPTION},
            "servers": [{"url": server}],
            "paths": paths,
        }))
    }

    fn operations(&self) -> impl Iterator<Item = &Operation<'a>> {
        self.0.values().flat_map(IndexMap::values).flatten()
    }
}

fn server_of<'a>(operation: &Operation<'a>) -> &'a str {
    operation.tool.request.origin.trim_end_matches('/')
}

/// `all` is never empty.
fn merged(all: &[Operation], usual_server: &str) -> Value {
    let tools: Vec<Value> = all.iter().map(Operation::extension).collect();
    let description = match all {
        [only] => only.tool.description.clone(),
        _ => all.iter().map(alternative).collect::<Vec<_>>().join("\n"),
    };
    let mut operation = json!({"operationId": all[0].tool.name, "description": description});
    if server_of(&all[0]) != usual_server {
        operation["servers"] = json!([{"url": server_of(&all[0])}]);
    }
    operation["parameters"] = parameters(all).into();
    let bodies = content(all.iter().filter_map(|one| one.body.clone()));
    if !bodies.is_empty() {
        let required = all.iter().all(|one| one.body.is_some());
        operation["requestBody"] = json!({"required": required, "content": bodies});
    }
    let answers = content(all.iter().map(Operation::answer));
    operation["responses"] = json!({"200": {"description": ANSWER, "content": answers}});
    operation["x-wma-tools"] = tools.into();
    operation
}

/// One line that says which parameters make a shared operation this tool.
fn alternative(operation: &Operation) -> String {
    let named = |parameter: &Parameter| match parameter.schema.get("const") {
        Some(value) => format!("{}={value}", parameter.name),
        None => parameter.name.clone(),
    };
    let names: Vec<String> = operation.parameters.iter().map(named).collect();
    let (name, description) = (&operation.tool.name, &operation.tool.description);
    match names.is_empty() {
        true => format!("- {name}: {description}"),
        false => format!("- {name} ({}): {description}", names.join(", ")),
    }
}

/// A parameter is required only if every alternative requires it.
fn parameters(all: &[Operation]) -> Vec<Value> {
    let mut by_name: IndexMap<_, Vec<&Parameter>> = IndexMap::new();
    for parameter in all.iter().flat_map(|one| &one.parameters) {
        let key = (&parameter.name, parameter.place);
        by_name.entry(key).or_default().push(parameter);
    }
    let each = by_name.into_iter().map(|((name, place), uses)| {
        let required = uses.len() >= all.len() && uses.iter().all(|one| one.required);
        let schema = any_of(uses.iter().map(|one| one.schema.clone()));
        json!({"name": name, "in": place, "required": required, "schema": schema})
    });
    each.collect()
}

fn content(typed: impl Iterator<Item = (String, Value)>) -> Map<String, Value> {
    let mut by_type: IndexMap<String, Vec<Value>> = IndexMap::new();
    for (media_type, schema) in typed {
        by_type.entry(media_type).or_default().push(schema);
    }
    let each = by_type.into_iter();
    each.map(|(name, all)| (name, json!({"schema": any_of(all.into_iter())})))
        .collect()
}

fn any_of(schemas: impl Iterator<Item = Value>) -> Value {
    let mut distinct = Vec::new();
    for schema in schemas {
        if !distinct.contains(&schema) {
            distinct.push(schema);
        }
    }
    match distinct.len() {
        1 => distinct.remove(0),
        _ => json!({"anyOf": distinct}),
    }
}

const DESCRIPTION: &str = "The requests that this site's own pages make, as wma found them. The \
    site has made no promise to keep them. This document holds no credentials. An \
    operation's description is that of its tool, and tells of the rows that wma reads from the answer.";
const ANSWER: &str = "The site's own answer. `x-wma-tools` says how wma reads its data.";
