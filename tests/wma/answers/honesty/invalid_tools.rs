//! One invalid tool costs the others nothing, and is never lost.

use serde_json::{Value, json};

use crate::support::*;

fn faulty() -> Value {
    json!({
        "name": "find_items", "descripton": "Finds items.", "enabled": "yes",
        "params": {"q": {"type": "text"}, "spare": {"type": "string"}},
        "request": {"query": {"q": "{{q}}", "in": "{{shelf}}"}},
        "result": {"at": "items", "fields": {"id": {"at": "id"}, "name": {"at": "/name"}}},
    })
}

async fn site() -> (Server, Workspace) {
    let server = Server::start(|_| Reply::json(json!([{"id": 1}]))).await;
    let tools = [json!({}), faulty(), json!({"name": "list_more"})];
    let workspace = Workspace::new();
    workspace.write("site.json", spec(&server.origin, tools).to_string());
    (server, workspace)
}

#[tokio::test]
async fn the_other_tools_are_served_and_called() {
    let (server, workspace) = site().await;
    let local = ["--allow-local", &server.origin];
    let client = workspace
        .serve(&[&["site.json", "--no-browser"], &local[..]].concat())
        .await;
    let tools = client.own_tools().await;
    let names: Vec<&Value> = tools.iter().map(|tool| &tool["name"]).collect();
    assert_eq!(names, ["list_items", "list_more"]);
    assert_eq!(
        client.call("list_more", json!({})).await["data"],
        json!([{"id": 1}])
    );

    let call = workspace
        .run(&["call", "site.json", "find_items", "--json"])
        .await;
    assert_eq!(call.exited(1).json()["error"]["code"], "invalid_spec");
    let check = workspace
        .run(&[&["check", "site.json", "--json"], &local[..]].concat())
        .await;
    let report = check.exited(1).json();
    let tools = report["tools"].as_array().unwrap().iter();
    let statuses: Vec<&Value> = tools.map(|tool| &tool["status"]).collect();
    assert_eq!(statuses, ["ok", "ok", "invalid"]);
}

#[tokio::test]
async fn all_of_its_mistakes_are_told_at_once() {
    let (_server, workspace) = site().await;
    let run = workspace
        .run(&["tools", "site.json", "--json"])
        .await
        .exited(1);
    let report = run.json();
    let problems = report["invalid"][0]["problems"].as_array().unwrap().iter();
    let places = problems.map(|problem| problem["at"].as_str().unwrap());
    let mut places: Vec<&str> = places.filter_map(|at| at.split(' ').next()).collect();
    places.sort_unstable();
    let expected = [
        "descripton",
        "enabled",
        "params.q.type",
        "params.spare",
        "request.query.in",
        "result.at",
        "result.fields.id.at",
    ];
    assert_eq!(places, expected.map(|at| format!("tools[1].{at}")));
    assert_contains(&run.stderr, "Did you mean `description`?");
    assert_eq!(report["tools"].as_array().unwrap().len(), 2);
}

#[tokio::test]
async fn a_command_that_saves_the_spec_keeps_it_as_it_was_written() {
    let (_server, workspace) = site().await;
    let saved = || serde_json::from_str::<Value>(&workspace.read("site.json")).unwrap();
    let written = saved()["tools"][1].clone();
    for command in [
        &["disable", "site.json", "list_items"][..],
        &["rename", "site.json", "list_more", "list_rest"],
    ] {
        workspace.run(command).await.succeeded();
        assert_eq!(saved()["tools"][1], written);
    }
    assert_eq!(saved()["tools"][2]["name"], "list_rest");
    let enable = workspace.run(&["enable", "site.json", "find_items"]).await;
    assert_contains(enable.exited(1).stderr, "find_items is invalid");
}

#[tokio::test]
async fn its_approval_is_still_there_once_it_is_mended() {
    let server = Server::start(|_| Reply::json(json!([{"id": 1}]))).await;
    let search = json!({"name": "search", "request": {"method": "POST", "path": "/search"}});
    let workspace = Workspace::new();
    workspace.write(
        "site.json",
        spec(&server.origin, [json!({}), search]).to_string(),
    );
    workspace
        .run(&["enable", "site.json", "search"])
        .await
        .succeeded();
    let swap =
        |old, new| workspace.write("site.json", workspace.read("site.json").replace(old, new));
    swap("\"POST\"", "[\"POST\"]");
    workspace
        .run(&["disable", "site.json", "list_items"])
        .await
        .succeeded();
    swap("[\"POST\"]", "\"POST\"");
    let call = [
        "call",
        "site.json",
        "search",
        "--allow-local",
        &server.origin,
    ];
    workspace.run(&call).await.succeeded();
}
