//! `docs/browser-tools.md` names all that `wma serve --caps` lists, and each tool has a test.

use std::path::Path;

use serde_json::{Value, json};

use super::Agent;
use crate::support::{Workspace, assert_contains};

const GROUPS: &str = "network storage emulation vision data testing devtools act";

#[tokio::test]
async fn the_page_of_optional_tools_is_current_and_each_of_them_is_tested() {
    let (workspace, root) = (Workspace::new(), Path::new(env!("CARGO_MANIFEST_DIR")));
    let list = async |options: &[&str]| workspace.serve(options).await.tools().await;
    let core = list(&[]).await;
    let added = async |groups| {
        let mut tools = list(&["--caps", groups]).await;
        tools.retain(|tool| !core.contains(tool));
        tools
    };
    let (mut all, page) = (Vec::new(), read(&root.join("docs/browser-tools.md")));
    for group in GROUPS.split(' ') {
        let tools = added(group).await;
        let tests = read(&root.join(format!("tests/wma/live/caps/{group}.rs")));
        for tool in &tools {
            assert_has_row(&page, tool);
            let name = tool["name"]
                .as_str()
                .unwrap()
                .trim_start_matches("browser_");
            let actions = tool["inputSchema"]["properties"]["action"]["enum"].as_array();
            for word in actions.into_iter().flatten().skip(1).chain([&json!(name)]) {
                assert!(
                    tests.contains(&word.to_string()),
                    "no test of {name} has {word}"
                );
            }
        }
        all.extend(tools);
    }
    assert_eq!(added("all").await, all);

    let beside_playwrights = list(&[
        "--caps",
        "all,data",
        "--browser-names",
        "playwright",
        "--allow-evaluate",
    ])
    .await;
    for tools in [&[all, core].concat(), &beside_playwrights] {
        let names: std::collections::HashSet<_> = tools.iter().map(|tool| &tool["name"]).collect();
        assert_eq!(names.len(), tools.len());
    }
    let wrong = workspace
        .run(&["serve", "--caps", "netwrok"])
        .await
        .exited(2);
    assert_contains(wrong.stderr, "network");
}

#[tokio::test]
async fn a_reading_tool_opens_its_url_first() {
    let agent = Agent::start(&[]).await;
    let with = |path, key: &str, value: Value| {
        let mut arguments = agent.url(path);
        arguments[key] = value;
        arguments
    };
    let found = agent
        .does("snapshot", with("/inner.html", "find", json!("Ring")))
        .await;
    assert_eq!(found.matches("button \"Ring\"").count(), 1);
    let picture = agent.result("screenshot", agent.url("/window.html")).await;
    assert_eq!(picture["content"][1]["mimeType"], "image/png");
    let requests = agent
        .does("log", with("/status/404", "action", json!("network")))
        .await;
    assert_contains(requests, "/status/404 => 404");
    for refused in ["/private", "/cart/checkout"] {
        agent.fails("refused", "snapshot", agent.url(refused)).await;
    }
    let asked = ["/window.html", "/private", "/cart/checkout"].map(|path| agent.times_asked(path));
    assert_eq!(asked, [1, 0, 0]);
}

/// The manual's row for a tool: its name, then its actions or a few words, then its arguments.
fn assert_has_row(page: &str, tool: &Value) {
    let start = format!("| `{}` |", text(&tool["name"]));
    let row = page.lines().find_map(|line| line.split_once(&start));
    let cells: Vec<&str> = row.expect(&start).1.split('|').map(str::trim).collect();
    let properties = tool["inputSchema"]["properties"].as_object().unwrap();
    if let Some(action) = properties.get("action") {
        let actions = action["enum"].as_array().unwrap().iter().map(text);
        assert_eq!(cells[0], listed(actions), "{start}");
    }
    let names = properties.keys().map(String::as_str);
    let arguments = listed(names.filter(|name| *name != "action"));
    assert_eq!(cells[1], arguments, "{start}");
}

fn listed<'a>(words: impl Iterator<Item = &'a str>) -> String {
    let words: Vec<String> = words.map(|word| format!("`{word}`")).collect();
    words.join(", ")
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn read(path: &Path) -> String {
    std::fs::read_to_string(path).unwrap().replace("\r\n", "\n")
}
