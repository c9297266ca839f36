//! An omitted argument takes only its own clause out of an expression.

use serde_json::json;

use super::last_target;
use crate::support::{Reply, Server, assert_contains, serve};

#[tokio::test]
async fn a_first_format_spec_keeps_the_clauses_that_have_values() {
    let server = Server::start(|_| Reply::json(json!([{"id": 1}]))).await;
    let filter = r#"clay="{{clay}}" AND cone="{{cone}}""#;
    let tool = json!({
        "params": {"clay": {"type": "string"}, "cone": {"type": "string"}},
        "request": {"query": {"all": [filter], "kept": "fired=true AND cone={{cone}}"}},
    });
    let client = serve(&server, [tool]).await;
    for (arguments, sent) in [
        (json!({"clay": "red"}), r#"all=clay="red"&kept=fired=true"#),
        (
            json!({"cone": "6"}),
            r#"all=cone="6"&kept=fired=true AND cone=6"#,
        ),
        (json!({}), "kept=fired=true"),
    ] {
        client.call("list_items", arguments).await;
        assert_eq!(last_target(&server), format!("/items?{sent}"));
    }
}

#[tokio::test]
async fn a_value_that_cannot_be_parted_is_refused_and_nothing_is_sent() {
    let server = Server::start(|_| Reply::json(json!([{"id": 1}]))).await;
    let params = json!({"x": {"type": "string"}, "y": {"type": "string"}});
    let tools = [
        json!({"params": params, "request": {"query": {"near": "{{x}},{{y}}"}}}),
        json!({"name": "by_path", "params": params, "request": {"path": "/at/{{x}}-{{y}}"}}),
        json!({
            "name": "purge", "effect": "write", "params": params,
            "request": {"method": "DELETE", "query": {"where": "x={{x}} AND y={{y}}"}},
        }),
    ];
    let client = serve(&server, tools).await;
    for tool in ["list_items", "by_path", "purge"] {
        let failure = client.fails("invalid_arguments", tool, json!({"x": "4"}));
        assert_contains(failure.await, "`y` is sent in one value with `x`");
    }
    assert!(server.targets().is_empty());
    client.call("list_items", json!({})).await;
    assert_eq!(server.targets(), ["/items"]);
}
