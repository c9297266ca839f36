//! A spec grants nothing: local origins and requests that could write need the user's word.

use serde_json::json;

use crate::support::{Reply, Server, Workspace, assert_contains, spec};

#[tokio::test]
async fn a_spec_that_names_a_local_origin_does_not_open_it() {
    let server = Server::start(|_| Reply::json(json!([]))).await;
    let workspace = Workspace::new();
    workspace.write("site.json", spec(&server.origin, [json!({})]).to_string());
    workspace
        .run(&["enable", "site.json", "list_items"])
        .await
        .succeeded();
    let call = [
        "call",
        "site.json",
        "list_items",
        "--allow-local",
        &server.origin,
    ];
    let error = &workspace.run(&call[..3]).await.exited(1).json()["error"];
    assert_eq!(error["code"], "refused");
    assert_contains(
        &error["suggestion"],
        &format!("--allow-local {}", server.origin),
    );
    assert!(server.requests().is_empty());
    assert_eq!(
        workspace.run(&call).await.succeeded().json(),
        json!({"status": "ok", "data": []})
    );
}

#[tokio::test]
async fn a_write_runs_only_as_it_was_when_the_user_enabled_it() {
    let server = Server::start(|_| Reply::json(json!({"id": 7})).status(201)).await;
    let workspace = Workspace::new();
    let tool = json!({"name": "save", "effect": "write", "request": {"method": "POST"}});
    workspace.write("site.json", spec(&server.origin, [tool]).to_string());
    let call = ["call", "site.json", "save", "--allow-local", &server.origin];
    assert_contains(workspace.run(&call).await.exited(1).stderr, "wma enable");

    let enabled = workspace
        .run(&["enable", "site.json", "save"])
        .await
        .succeeded();
    assert_contains(
        enabled.stdout,
        &format!("CHANGES the site: POST {}/items", server.origin),
    );
    assert_eq!(
        workspace.run(&call).await.succeeded().json()["status"],
        "ok"
    );

    workspace.write(
        "site.json",
        workspace.read("site.json").replace("/items", "/wipe"),
    );
    assert_contains(
        workspace.run(&call).await.exited(1).stderr,
        "wma enable site save",
    );
    assert_eq!(server.targets(), ["/items"]);
    assert_eq!(server.requests()[0].method, "POST");
}

#[tokio::test]
async fn calling_a_post_a_read_does_not_approve_it() {
    let server = Server::start(|_| Reply::json(json!([]))).await;
    let workspace = Workspace::new();
    let tool = json!({"request": {"method": "POST"}});
    workspace.write("site.json", spec(&server.origin, [tool]).to_string());
    let client = workspace
        .serve(&["site.json", "--allow-local", &server.origin])
        .await;
    assert_contains(
        client.fails("refused", "list_items", json!({})).await,
        "wma enable",
    );
    assert!(server.requests().is_empty());
}
