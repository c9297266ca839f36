//! An OpenAPI or Swagger document becomes tools. Pure: no reference leads out of the document.

mod arguments;
mod document;
mod filters;
mod lists;
mod operation;
mod paging;
mod reading;
mod result;
mod routes;
mod schema;
mod security;
mod server;
mod yaml;

#[cfg(test)]
mod tests;

use std::cmp::Reverse;

use serde_json::Value;

pub use document::{Document, Error, MAX_BYTES};
pub use filters::Filter;
pub use security::Key;
pub use server::Source;

use crate::model::grammar::singular;
use crate::spec::{Dropped, Effect, FORMAT_VERSION, Spec, Tool, pretty};
use crate::text::wording::clip;
use crate::text::words::words;
use operation::Operation;
use routes::Routes;
use schema::Resolver;

impl Document {
    /// A disabled tool for each operation, the best match for the goal first. The id is left empty.
    pub fn compile(&self, source: Source<'_>, goal: Option<&str>) -> Result<Spec, Error> {
        let mut spec = Spec {
            format_version: FORMAT_VERSION,
            id: String::new(),
            entry: server::base(&self.0, &[], source).ok_or(Error::NoServer)?,
            goal: goal.map(str::to_owned),
            tools: Vec::new(),
            dropped: Vec::new(),
            gaps: Vec::new(),
        };
        let (mut names, mut bytes) = (Vec::new(), 0);
        let routes = Routes::of(&self.0);
        let mut operations = self.operations(&routes);
        for operation in operations.by_ref().take(MAX_OPERATIONS) {
            match operation.tool(source, &names) {
                Ok(tool) => {
                    names.push(tool.name.clone());
                    bytes += pretty(&tool).len();
                    spec.tools.push(tool);
                }
                Err(reason) => spec.dropped.push(Dropped {
                    request: format!("{} {}", operation.method, clip(operation.path, 200)),
                    reason,
                    count: 1,
                }),
            }
            if bytes > MAX_TOOL_BYTES {
                break;
            }
        }
        let count = operations.count();
        spec.dropped.extend((count > 0).then(|| Dropped {
            request: "the document's last operations".to_owned(),
            reason: "it has more than one spec can hold".to_owned(),
            count,
        }));
        spec.drop_invalid_tools();
        let wanted = stems(goal.unwrap_or_default());
        spec.tools.sort_by_cached_key(|tool| rank(tool, &wanted));
        Ok(spec)
    }

    fn operations<'a>(&'a self, routes: &'a Routes<'a>) -> impl Iterator<Item = Operation<'a>> {
        let root = &self.0;
        let paths = root["paths"].as_object().into_iter().flatten();
        let paths = paths.filter(|(path, _)| path.starts_with('/'));
        paths.flat_map(move |(path, item)| {
            let item = Resolver::new(root).follow(item).unwrap_or(&Value::Null);
            METHODS.into_iter().filter_map(move |method| {
                let own = item.get(method.to_ascii_lowercase())?;
                own.is_object().then(|| Operation {
                    refs: Resolver::new(root),
                    routes,
                    method,
                    path,
                    item,
                    own,
                })
            })
        })
    }
}

/// Reads come first, then what has more of the goal's words, then what is nearer the API's root.
fn rank(tool: &Tool, wanted: &[String]) -> impl Ord + use<> {
    let own = stems(&format!("{} {}", tool.name, tool.request.path));
    let matches = wanted.iter().filter(|word| own.contains(word)).count();
    let depth = tool.request.path.matches('/').count();
    (tool.effect == Effect::Write, Reverse(matches), depth)
}

fn stems(text: &str) -> Vec<String> {
    words(text).iter().map(|word| singular(word)).collect()
}

const METHODS: [&str; 5] = ["GET", "POST", "PUT", "PATCH", "DELETE"];
const MAX_OPERATIONS: usize = 2000;
/// Half of what a spec's file may hold, which leaves room for indentation and proofs.
const MAX_TOOL_BYTES: usize = 4 << 20;
