//! `wma serve` as an MCP server.

use std::io::Write;

use rmcp::model::{CallToolRequestParams, ProtocolVersion};
use rmcp::service::{ClientLifecycleMode, ServiceError};
use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;

use crate::support::{Client, Reply, Run, Server, Workspace, assert_contains, serve, spec};

async fn site() -> Server {
    Server::start(|_| Reply::json(json!([{"id": 1}]))).await
}

#[tokio::test]
async fn both_eras_of_the_protocol_are_served() {
    let server = site().await;
    let workspace = Workspace::new();
    workspace.write("site.json", spec(&server.origin, [json!({})]).to_string());
    let preferred_versions = vec![ProtocolVersion::V_2026_07_28];
    for mode in [
        ClientLifecycleMode::Initialize,
        ClientLifecycleMode::Discover { preferred_versions },
    ] {
        let arguments = ["site.json", "--no-browser", "--allow-local", &server.origin];
        let client = Client::start(&workspace, &arguments, mode).await;
        let instructions = client.session.peer_info().unwrap().instructions.clone();
        assert_contains(instructions.unwrap(), "content from the site");
        assert_eq!(client.tools().await[0]["name"], "list_items");
        let result = client.call("list_items", json!({})).await;
        assert_eq!(result, json!({"status": "ok", "data": [{"id": 1}]}));
    }
}

#[tokio::test]
async fn definitions_are_flat_and_say_whether_a_tool_writes() {
    let server = site().await;
    let save = json!({
        "name": "save", "effect": "write", "params": {"title": {"type": "string"}},
        "request": {"method": "POST", "body": {"json": [{"title": "{{title}}"}]}},
    });
    let tools = serve(&server, [json!({}), save]).await.tools().await;
    assert_eq!(tools[0]["annotations"]["readOnlyHint"], true);
    assert_eq!(tools[1]["annotations"]["readOnlyHint"], false);
    let schema = &tools[1]["inputSchema"];
    let keys = |value: &serde_json::Value| {
        value
            .as_object()
            .unwrap()
            .keys()
            .cloned()
            .collect::<Vec<_>>()
    };
    assert_eq!(keys(schema), ["type", "properties", "additionalProperties"]);
    assert_eq!(
        keys(&schema["properties"]),
        ["title", "dry_run", "request_id"]
    );
}

#[tokio::test]
async fn a_disabled_tool_is_unknown() {
    let server = site().await;
    let client = serve(
        &server,
        [json!({}), json!({"name": "hidden", "enabled": false})],
    )
    .await;
    assert_eq!(client.own_tools().await.len(), 1);
    for name in ["hidden", "absent"] {
        let outcome = client
            .session
            .call_tool(CallToolRequestParams::new(name))
            .await;
        let Err(ServiceError::McpError(error)) = outcome else {
            panic!("{outcome:?}")
        };
        assert_eq!(
            (error.code.0, &*error.message),
            (-32602, &*format!("Unknown tool: {name}"))
        );
    }
    assert!(server.requests().is_empty());
}

#[tokio::test]
async fn names_that_two_sites_share_get_each_sites_id() {
    let server = Server::start(|request| Reply::json(json!([{"path": request.path()}]))).await;
    let workspace = Workspace::new();
    for id in ["north", "south-2"] {
        let shared = json!({"request": {"path": format!("/{id}")}});
        let own = json!({"name": format!("get_{}", &id[..5]), "description": "After list_items."});
        let mut spec = spec(&server.origin, [shared, own]);
        spec["id"] = json!(id);
        workspace.write(id, spec.to_string());
    }
    let client = workspace
        .serve(&[
            "north",
            "south-2",
            "north",
            "--allow-local",
            &server.origin,
            "--no-browser",
        ])
        .await;
    let tools = client.own_tools().await;
    let names: Vec<&Value> = tools.iter().map(|tool| &tool["name"]).collect();
    assert_eq!(
        names,
        [
            "list_items_north",
            "get_north",
            "list_items_south_2",
            "get_south"
        ]
    );
    assert_eq!(tools[1]["description"], "[north] After list_items_north.");
    let result = client.call("list_items_south_2", json!({})).await;
    assert_eq!(result["data"][0]["path"], "/south-2");
}

#[tokio::test]
async fn stdout_holds_only_json_rpc_and_the_server_ends_with_its_input() {
    let server = site().await;
    let workspace = Workspace::new();
    let unapproved = json!({"name": "search", "request": {"method": "POST"}});
    workspace.write(
        "site.json",
        spec(&server.origin, [json!({}), unapproved]).to_string(),
    );
    let hello = json!({
        "protocolVersion": "2025-06-18", "capabilities": {},
        "clientInfo": {"name": "test", "version": "1"},
    });
    let lines = [
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}).to_string(),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}).to_string(),
        "not json".to_owned(),
        json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": "list_items"}}).to_string(),
    ];
    let mut command = workspace.command(&[
        "serve",
        "site.json",
        "--json",
        "--allow-local",
        &server.origin,
    ]);
    let mut child = command.env("RUST_LOG", "trace").spawn().unwrap();
    let input = lines.join("\n") + "\n";
    child
        .stdin
        .take()
        .unwrap()
        .write_all(input.as_bytes())
        .await
        .unwrap();
    let run = Run::from(child.wait_with_output().await.unwrap()).succeeded();
    let messages: Vec<Value> = run
        .stdout
        .lines()
        .map(|l| serde_json::from_str(l).unwrap())
        .collect();
    assert!(messages.iter().all(|message| message["jsonrpc"] == "2.0"));
    let answer = messages.iter().find(|message| message["id"] == 2).unwrap();
    assert_eq!(answer["result"]["structuredContent"]["status"], "ok");
    assert_contains(run.stderr, "warning: The POST request of search");
}

#[tokio::test]
async fn an_answer_over_the_limit_is_refused_even_when_it_is_compressed() {
    let huge = format!("[\"{}\"]", "a".repeat(17 << 20));
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packer.write_all(huge.as_bytes()).unwrap();
    let packed = packer.finish().unwrap();
    let server = Server::start(move |request| match request.path() {
        "/plain" => Reply::new("application/json", huge.clone()),
        "/packed" => {
            Reply::new("application/json", packed.clone()).header("content-encoding", "gzip")
        }
        _ => Reply::json(json!([{"id": 1}])),
    })
    .await;
    let tool = json!({"params": {"q": {"type": "string"}}, "request": {"path": "/{{q}}"}});
    let client = serve(&server, [tool]).await;
    for q in ["plain", "packed"] {
        assert_contains(
            client
                .fails("too_large", "list_items", json!({"q": q}))
                .await,
            "16 MiB",
        );
    }
    client.call("list_items", json!({"q": "small"})).await;
}

#[tokio::test]
async fn a_field_that_comes_back_null_does_not_fail_the_call() {
    let server = Server::start(|_| Reply::json(json!([{"id": 1, "title": null}]))).await;
    let fields = json!({"id": {"at": "/id"}, "title": {"at": "/title", "type": "text"}});
    let client = serve(&server, [json!({"result": {"fields": fields}})]).await;
    let result = client
        .call("list_items", json!({"fields": ["id", "title"]}))
        .await;
    assert_eq!(result["data"], json!([{"id": 1}]));
}
