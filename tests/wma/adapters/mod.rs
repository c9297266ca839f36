//! Tools from documentation, against servers that behave as the documentation says.

mod openapi;
mod registries;
mod stack_overflow;

use serde_json::Value;

use crate::support::*;

/// Runs wma with no program on its path but the workspace's own, so with no browser, npm or pip.
async fn run(workspace: &Workspace, arguments: &[&str], variables: &[(&str, &str)]) -> Run {
    let mut command = workspace.command(arguments);
    command.env("PATH", workspace.path("bin"));
    command.env("WMA_BROWSER", workspace.path("bin/none"));
    command.envs(variables.iter().copied());
    command.output().await.unwrap().into()
}

/// Adds the site `site`, and returns what is reported of it.
async fn add(arguments: &[&str]) -> (Workspace, Value) {
    let workspace = Workspace::new();
    let arguments = [arguments, &["--id", "site", "--json"]].concat();
    let report = run(&workspace, &arguments, &[]).await.succeeded().json();
    (workspace, report)
}

/// The result of `wma call site`, with these words.
async fn call(workspace: &Workspace, words: &[&str]) -> Value {
    let arguments = [&["call", "site"], words].concat();
    run(workspace, &arguments, &[]).await.json()
}

async fn check(workspace: &Workspace) -> Vec<String> {
    let report = run(workspace, &["check", "site", "--json"], &[]).await;
    each(&report.json()["tools"], "status")
}

/// One member of each of an array's objects.
fn each(objects: &Value, key: &str) -> Vec<String> {
    let objects = objects.as_array().unwrap_or_else(|| panic!("{objects}"));
    let text = |value: &Value| value.as_str().map_or(value.to_string(), str::to_owned);
    objects.iter().map(|object| text(&object[key])).collect()
}

fn number(request: &Request, key: &str, default: usize) -> usize {
    request.query(key).map_or(default, |n| n.parse().unwrap())
}
