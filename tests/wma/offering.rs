//! The resources and prompts that a server offers beside its tools.

use rmcp::model::{GetPromptRequestParams, ReadResourceRequestParams};
use serde_json::{Value, json};

use crate::support::{Client, Reply, Server, Workspace, assert_contains, spec};

async fn read(client: &Client, uri: &str) -> Value {
    let read = client
        .session
        .read_resource(ReadResourceRequestParams::new(uri));
    let text = &json!(read.await.unwrap())["contents"][0]["text"];
    serde_json::from_str(text.as_str().unwrap()).unwrap()
}

#[tokio::test]
async fn a_sites_summary_and_health_are_resources() {
    let server = Server::start(|_| Reply::json(json!([{"id": 1}]))).await;
    let workspace = Workspace::new();
    let off = json!({"name": "list_more", "enabled": false, "description": "Not reviewed."});
    workspace.write(
        "site.json",
        spec(&server.origin, [json!({}), off]).to_string(),
    );
    let site = ["site.json", "--allow-local", &server.origin];
    let client = workspace.serve(&site).await;
    let listed = client.session.list_all_resources().await.unwrap();
    let uris: Vec<&str> = listed
        .iter()
        .map(|resource| resource.uri.as_str())
        .collect();
    assert_eq!(uris, ["wma://site/summary", "wma://site/health"]);

    let off = json!({
        "name": "list_more", "enabled": false, "effect": "read", "proof": "observed",
        "needs_browser": false,
    });
    assert_eq!(read(&client, uris[0]).await["tools"][1], off);
    let unchecked = json!({"tools": [{"name": "list_items", "status": "unchecked"}]});
    assert_eq!(read(&client, uris[1]).await, unchecked);
    workspace
        .run(&[&["check"], &site[..]].concat())
        .await
        .succeeded();
    assert_eq!(read(&client, uris[1]).await["tools"][0]["status"], "ok");
    let missing = ReadResourceRequestParams::new("wma://other/health");
    assert!(client.session.read_resource(missing).await.is_err());
}

#[tokio::test]
async fn only_prompts_that_the_server_can_serve_are_offered() {
    let client = Workspace::new().serve(&[]).await;
    let listed = client.session.list_all_prompts().await.unwrap();
    assert_eq!(
        listed.iter().map(|p| &p.name).collect::<Vec<_>>(),
        ["learn_tool"]
    );
    let get = |name: &str, arguments: Value| {
        let arguments = arguments.as_object().unwrap().clone();
        client
            .session
            .get_prompt(GetPromptRequestParams::new(name).with_arguments(arguments))
    };
    let prompt = json!(
        get("learn_tool", json!({"task": "Find a {{kiln}}"}))
            .await
            .unwrap()
    );
    assert_contains(
        &prompt["messages"][0]["content"]["text"],
        "The task: Find a {{kiln}}",
    );
    assert_contains(
        get("learn_tool", json!({})).await.unwrap_err(),
        "needs `task`",
    );
    assert_contains(
        get("ask_site", json!({"question": "?"})).await.unwrap_err(),
        "Unknown prompt",
    );
}
