//! The list of browser tools, and wrong calls of them.

use serde_json::{Value, json};

use super::Agent;
use crate::support::{Workspace, assert_contains, spec};

fn names(tools: &[Value]) -> Vec<&str> {
    tools
        .iter()
        .map(|tool| tool["name"].as_str().unwrap())
        .collect()
}

#[tokio::test]
async fn the_list_is_short_and_wrong_calls_start_no_browser() {
    let agent = Agent::start(&[]).await;
    let tools = agent.client.own_tools().await;
    let bytes = json!(tools).to_string().len();
    assert!(
        tools.len() <= 16 && bytes <= 10_000,
        "{} in {bytes}",
        tools.len()
    );
    for name in "open snapshot click type select press wait screenshot drag downloads".split(' ') {
        assert!(names(&tools).contains(&format!("browser_{name}").as_str()));
    }
    let step = |tool| json!({"steps": [{"tool": "browser_open", "arguments": agent.url("/")}, {"tool": tool}]});
    for (tool, arguments, said) in [
        ("click", json!({}), "needs `target`"),
        ("click", json!({"taget": "e1"}), "Did you mean `target`?"),
        ("click", json!({"target": 1}), "Give a string"),
        ("tabs", json!({"action": "shut"}), "\"close\""),
        (
            "log",
            json!({"cursor": "1:9"}),
            "browser_snapshot with this cursor",
        ),
        ("wait", json!({"time": 31}), "at most 30"),
        ("snapshot", json!({"find": "/(/"}), "not valid"),
        (
            "type",
            json!({"target": "e1", "text": "a".repeat(300_000)}),
            "bytes",
        ),
        ("batch", step("browser_clik"), "Step 2"),
        ("batch", step("browser_evaluate"), "not a browser tool"),
    ] {
        assert_contains(
            agent.fails("invalid_arguments", tool, arguments).await,
            said,
        );
    }
    assert_eq!(agent.workspace.browser_traces(), (0, 0));

    let workspace = Workspace::new();
    workspace.write(
        "site.json",
        spec(&agent.site.origin, [json!({})]).to_string(),
    );
    let beside = workspace.serve(&["site.json"]).await.own_tools().await;
    assert_eq!(
        (names(&beside)[0], &beside[1..]),
        ("list_items", &tools[..])
    );
    let alone = workspace
        .serve(&["site.json", "--no-browser"])
        .await
        .own_tools()
        .await;
    assert_eq!(names(&alone), ["list_items"]);
    for wrong in [
        &["--no-browser"][..],
        &["--upload-root", "absent"],
        &["--allowed-origins", "ftp://a"],
    ] {
        workspace.run(&[&["serve"], wrong].concat()).await.exited(2);
    }
}

#[tokio::test]
async fn playwrights_names_and_arguments_work() {
    let agent = Agent::start(&["--browser-names", "playwright", "--allow-evaluate"]).await;
    agent.does("navigate", agent.url("/fields.html")).await;
    let select = json!({"element": "the clay list", "target": "select", "values": ["Stoneware"]});
    assert_contains(
        agent.does("select_option", select).await,
        "value=\"Stoneware\"",
    );
    let field = json!({"name": "Fired", "type": "checkbox", "target": "role=checkbox[name=\"Fired\"]", "value": "false"});
    assert_contains(
        agent.does("fill_form", json!({"fields": [field]})).await,
        "to \"false\"",
    );
    assert_contains(agent.does("find", json!({"regex": "Cl.y"})).await, "1 of");
    agent.does("wait_for", json!({"text": "Attach"})).await;
    let value =
        json!({"function": "(element) => [element.value, typeof known]", "target": "select"});
    assert_contains(
        agent.does("evaluate", value).await,
        "result: [\"st\",\"string\"]",
    );
    let thrown = json!({"function": "() => nothing.here"});
    assert_contains(
        agent.fails("invalid_arguments", "evaluate", thrown).await,
        "ReferenceError",
    );
    agent
        .fails("invalid_arguments", "click", json!({"target": "a[["}))
        .await;
    let picture = agent
        .result("take_screenshot", json!({"type": "jpeg", "scale": "css"}))
        .await;
    assert_eq!(picture["content"][1]["mimeType"], "image/jpeg");
    agent.does("navigate", agent.url("/dialogs.html")).await;
    assert_contains(
        agent.click("text=Ask").await,
        "Answer it with browser_handle_dialog.",
    );
    assert_contains(
        agent.does("handle_dialog", json!({"accept": true})).await,
        "Answer: true",
    );
    assert_contains(agent.does("navigate_back", json!({})).await, "Fields");
    agent.does("close", json!({})).await;
}
