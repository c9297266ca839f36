//! `docs/optional-tools.md` is made of what `wma serve --caps` lists, and each tool has a test.

use std::fmt::Write;
use std::path::Path;

use serde_json::{Value, json};

use super::Agent;
use crate::support::{Workspace, assert_contains};

const GROUPS: &str = "network storage emulation vision data testing devtools act";
const INTRODUCTION: &str = "\
# Optional tools

`wma serve --caps network,data` adds groups to the [browser tools](browser-tools.md), and \
`--caps all` adds every one. This page lists them as a client gets them. Their rules and limits are \
on one page for [network, storage, emulation and devtools](browser-state.md), and one for \
[vision, data, testing and act](browser-reading.md).

A tool's first `action` is its default.

<!-- Generated. `WMA_UPDATE=1 cargo test live::reference` writes it again. -->
";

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
    let (mut all, mut page) = (Vec::new(), INTRODUCTION.to_owned());
    for group in GROUPS.split(' ') {
        let tools = added(group).await;
        let bytes = json!(tools).to_string().len().div_ceil(100) * 100;
        write!(
            page,
            "\n## `{group}`\n\nIt adds about {bytes} bytes to the list of tools.\n"
        )
        .unwrap();
        let tests = read(&root.join(format!("tests/wma/live/caps/{group}.rs")));
        for tool in &tools {
            page += &section(tool);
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

    let path = root.join("docs/optional-tools.md");
    if std::env::var_os("WMA_UPDATE").is_some() {
        std::fs::write(&path, &page).unwrap();
    }
    assert!(
        read(&path) == page,
        "run `WMA_UPDATE=1 cargo test live::reference`"
    );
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

fn section(tool: &Value) -> String {
    let reads = match tool["annotations"]["readOnlyHint"] == true {
        true => " It only reads.",
        false => "",
    };
    let (name, description) = (text(&tool["name"]), text(&tool["description"]));
    let mut section = format!("\n### `{name}`\n\n{}{reads}\n\n", plain(description));
    section += "| Argument | Takes | Meaning |\n|---|---|---|\n";
    let schema = &tool["inputSchema"];
    for (name, argument) in schema["properties"].as_object().unwrap() {
        let required = schema["required"].as_array();
        let need = match required.is_some_and(|all| all.contains(&json!(name))) {
            true => ", required",
            false => "",
        };
        let (takes, meaning) = (takes(argument), plain(text(&argument["description"])));
        writeln!(section, "| `{name}` | {takes}{need} | {meaning} |").unwrap();
    }
    section
}

fn takes(schema: &Value) -> String {
    if let Some(choices) = schema["enum"].as_array() {
        let each = choices.iter().map(|choice| format!("`{}`", text(choice)));
        return each.collect::<Vec<_>>().join(", ");
    }
    match (
        text(&schema["type"]),
        &schema["minimum"],
        &schema["maximum"],
    ) {
        ("array", ..) => format!("list of {}", takes(&schema["items"])),
        ("", ..) => "any value".to_owned(),
        (kind, Value::Null, _) => kind.to_owned(),
        (kind, least, Value::Null) => format!("{kind} from {least}"),
        (kind, least, most) => format!("{kind}, {least} to {most}"),
    }
}

/// Text that Markdown shows as it is.
fn plain(text: &str) -> String {
    ["|", "*", "<"].iter().fold(text.to_owned(), |text, sign| {
        text.replace(sign, &format!("\\{sign}"))
    })
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn read(path: &Path) -> String {
    std::fs::read_to_string(path).unwrap().replace("\r\n", "\n")
}
