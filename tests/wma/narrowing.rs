//! What a reviewer takes from a parameter or a result holds for every call.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde_json::{Value, json};

use crate::support::{Reply, Server, Workspace, assert_contains, serve, spec};

fn narrowed() -> Value {
    json!({
        "params": {
            "owner": {"type": "string", "required": true, "narrow": {"fixed": "me"}},
            "secret": {"type": "boolean", "narrow": {"hidden": true}},
            "limit": {"type": "integer", "narrow": {"default": 5, "minimum": 1, "maximum": 10}},
            "state": {"type": "string", "enum": ["Open", "Closed"], "wire": {"Open": 1}, "narrow": {"enum": ["Open"]}},
        },
        "request": {"query": {"o": "{{owner}}", "x": "{{secret}}", "n": "{{limit}}", "s": "{{state}}"}},
        "result": {"extra": ["note"]},
    })
}

#[tokio::test]
async fn serve_sends_what_was_fixed_and_refuses_what_was_taken_away() {
    let server = Server::start(|_| Reply::json(json!([{"id": 1, "note": "long"}]))).await;
    let client = serve(&server, [narrowed()]).await;
    for (arguments, advice) in [
        (json!({"owner": "you"}), "limit, state"),
        (json!({"secret": true}), "limit, state"),
        (json!({"limit": 11}), "Give at most 10."),
        (json!({"limit": 0}), "Give at least 1."),
        (json!({"state": "Closed"}), "Use one of: \"Open\"."),
    ] {
        let error = client
            .fails("invalid_arguments", "list_items", arguments)
            .await;
        assert_contains(error["suggestion"].as_str().unwrap(), advice);
    }
    let result = client.call("list_items", json!({"state": "open"})).await;
    assert_eq!(result["data"], json!([{"id": 1}]));
    assert_eq!(server.targets(), ["/items?o=me&n=5&s=1"]);
}

#[tokio::test]
async fn call_holds_to_it_too() {
    let server = Server::start(|_| Reply::json(json!([]))).await;
    let workspace = Workspace::new();
    workspace.write("s.json", spec(&server.origin, [narrowed()]).to_string());
    let call = |pair| {
        [
            "call",
            "s.json",
            "list_items",
            pair,
            "--allow-local",
            &server.origin,
        ]
    };
    workspace.run(&call("owner=you")).await.exited(1);
    workspace.run(&call("limit=99")).await.exited(1);
    workspace.run(&call("limit=9")).await.succeeded();
    assert_eq!(server.targets(), ["/items?o=me&n=9"]);
}

#[tokio::test]
async fn a_cursor_cannot_widen_a_call() {
    let server = Server::start(|request| {
        let next = "</items?o=you&x=true&n=500&page=2>; rel=\"next\"";
        Reply::json(json!([{"id": request.target}])).header("link", next)
    })
    .await;
    let mut tool = narrowed();
    tool["paging"] = json!({"next": "link"});
    let client = serve(&server, [tool]).await;
    let cursor = client.call("list_items", json!({})).await["next_cursor"].clone();
    let payload = BASE64_URL_SAFE_NO_PAD.decode(&cursor.as_str().unwrap()[6..]);
    assert_contains(String::from_utf8(payload.unwrap()).unwrap(), "o=you");
    client.call("list_items", json!({"cursor": cursor})).await;
    assert_eq!(server.targets()[1], "/items?page=2&o=me&n=5");
}
