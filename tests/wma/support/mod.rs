//! What the tests share.

mod client;
#[cfg(unix)]
pub mod daemon;
mod secure;
mod server;
mod web;
mod workspace;

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

pub use client::Client;
pub use secure::Secure;
pub use server::{Reply, Request, Server};
pub use web::Web;
pub use workspace::{Run, Workspace};

/// A spec with the id `site`. Each tool is the JSON that differs from `list_items`, which reads
/// rows from the JSON at `/items`.
pub fn spec(origin: &str, tools: impl IntoIterator<Item = Value>) -> Value {
    let tool = |changes| {
        let mut tool = json!({
            "name": "list_items", "description": "Lists items.", "enabled": true, "effect": "read",
            "request": {"method": "GET", "origin": origin, "path": "/items"},
            "result": {"format": "json", "shape": "rows"},
            "proof": {"verdict": "observed"},
        });
        merge(&mut tool, changes);
        tool
    };
    let tools: Vec<Value> = tools.into_iter().map(tool).collect();
    json!({"format_version": 1, "id": "site", "entry": origin, "tools": tools})
}

/// A client of `wma serve` for these tools of `server`, all approved.
pub async fn serve(server: &Server, tools: impl IntoIterator<Item = Value>) -> Client {
    let workspace = Workspace::new();
    let spec = spec(&server.origin, tools);
    workspace.write("site.json", spec.to_string());
    let enabled = spec["tools"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|t| t["enabled"] == true);
    let names = enabled.map(|tool| tool["name"].as_str().unwrap());
    let enable: Vec<&str> = ["enable", "site.json"].into_iter().chain(names).collect();
    workspace.run(&enable).await.succeeded();
    workspace
        .serve(&["site.json", "--no-browser", "--allow-local", &server.origin])
        .await
}

/// Waits for something that gives no signal of its own.
pub async fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let started = std::time::Instant::now();
    while !holds() {
        assert!(started.elapsed().as_secs() < 90, "never happened: {what}");
        tokio::time::sleep(std::time::Duration::from_millis(50)).await;
    }
}

/// The files with this ending in a folder and below it.
pub fn files_in(folder: &Path, ending: &str) -> Vec<PathBuf> {
    let paths = folder.read_dir().unwrap().map(|one| one.unwrap().path());
    let found = |path: PathBuf| match path.is_dir() {
        true => files_in(&path, ending),
        false => Vec::from_iter(
            path.extension()
                .is_some_and(|own| own == ending)
                .then_some(path),
        ),
    };
    paths.flat_map(found).collect()
}

#[track_caller]
pub fn assert_contains(text: impl ToString, expected: &str) {
    let text = text.to_string();
    assert!(text.contains(expected), "{expected:?} is not in:\n{text}");
}

fn merge(base: &mut Value, changes: Value) {
    match (base, changes) {
        (Value::Object(base), Value::Object(changes)) => {
            for (key, change) in changes {
                merge(base.entry(key).or_insert(Value::Null), change);
            }
        }
        (base, change) => *base = change,
    }
}
