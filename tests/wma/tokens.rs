//! Tokens are fetched when needed, and a write is never sent twice.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

use serde_json::{Value, json};

use crate::support::{Reply, Server, assert_contains, serve};

fn with_token(server: &Server, take: Value) -> Value {
    json!({
        "tokens": {"csrf": {"from": format!("{}/form", server.origin), "take": take}},
        "request": {"method": "POST", "headers": {"x-csrf": "{{csrf}}"}},
    })
}

#[tokio::test]
async fn a_token_is_reused_until_the_site_refuses_it() {
    let current = Arc::new(AtomicU32::new(1));
    let valid = current.clone();
    let server = Server::start(move |request| {
        let token = format!("t{}", valid.load(SeqCst));
        match request.path() {
            "/form" => Reply::html(format!("<meta name=csrf content={token}>")),
            _ if request.headers["x-csrf"] == token => Reply::json(json!([{"id": 1}])),
            _ => Reply::json(json!({})).status(403),
        }
    })
    .await;
    let take = json!({"attribute": {"at": "meta[name=csrf]", "name": "content"}});
    let client = serve(&server, [with_token(&server, take)]).await;
    client.call("list_items", json!({})).await;
    client.call("list_items", json!({})).await;
    current.store(2, SeqCst);
    client.call("list_items", json!({})).await;
    assert_eq!(
        server.targets(),
        ["/form", "/items", "/items", "/items", "/form", "/items"]
    );
}

#[tokio::test]
async fn a_failed_write_is_sent_once_and_a_cookie_token_outlives_its_header() {
    let server = Server::start(|request| match request.path() {
        "/form" if request.headers.contains_key("cookie") => Reply::html(""),
        "/form" => Reply::html("").header("set-cookie", "xsrf=a%3Db"),
        _ => Reply::json(json!({})).status(500),
    })
    .await;
    let mut tool = with_token(&server, json!({"cookie": "xsrf"}));
    tool["effect"] = json!("write");
    let client = serve(&server, [tool]).await;
    client
        .fails("outcome_unknown", "list_items", json!({}))
        .await;
    client
        .fails("outcome_unknown", "list_items", json!({}))
        .await;
    assert_eq!(server.targets(), ["/form", "/items", "/form", "/items"]);
    assert_eq!(server.requests()[3].headers["x-csrf"], "a=b");
}

#[tokio::test]
async fn a_page_without_its_token_is_drift() {
    let server = Server::start(|_| Reply::json(json!({}))).await;
    let client = serve(&server, [with_token(&server, json!({"json": "/token"}))]).await;
    assert_contains(
        client.fails("drifted", "list_items", json!({})).await,
        "`csrf`",
    );
    assert_eq!(server.targets(), ["/form"]);
}
