//! Arguments reach the site as values, or not at all.

use serde_json::{Value, json};

use crate::support::{Client, Reply, Server, Workspace, assert_contains, serve, spec};

async fn site() -> Server {
    Server::start(|_| Reply::json(json!([{"id": 1}]))).await
}

async fn with_q(request: Value) -> (Server, Client) {
    let server = site().await;
    let tool = json!({"params": {"q": {"type": "string"}}, "request": request});
    let client = serve(&server, [tool]).await;
    (server, client)
}

async fn assert_refused(client: &Client, values: &[&str]) {
    for q in values {
        let error = client
            .fails("invalid_arguments", "list_items", json!({"q": q}))
            .await;
        assert_contains(&error["message"], "`q`");
    }
}

#[tokio::test]
async fn a_path_value_cannot_climb_or_add_segments() {
    let (server, client) = with_q(json!({"path": "/items/{{q}}/parts"})).await;
    let climbing = [
        ".",
        "..",
        "",
        ".\t.",
        "a\rb",
        "a\nb",
        "a\0",
        "../admin",
        "..\\admin",
    ];
    assert_refused(&client, &climbing).await;
    for q in [
        "a/b",
        "a?x=1",
        "a#b",
        "%2e%2e",
        "//other.test",
        "@scope/name",
    ] {
        client.call("list_items", json!({"q": q})).await;
    }
    let segments = [
        "a%2Fb",
        "a%3Fx=1",
        "a%23b",
        "%252e%252e",
        "%2F%2Fother.test",
        "@scope%2Fname",
    ];
    assert_eq!(
        server.targets(),
        segments.map(|s| format!("/items/{s}/parts"))
    );
}

#[tokio::test]
async fn one_argument_is_spelt_as_each_route_takes_it() {
    let server = site().await;
    let tool = |name, spans| {
        let params = json!({"q": {"type": "string", "spans_segments": spans}});
        json!({"name": name, "params": params, "request": {"path": "/{{q}}"}})
    };
    let client = serve(&server, [tool("list_items", true), tool("encoded", false)]).await;
    assert_refused(&client, &["a/../b", "a//b", "/a", "a/."]).await;
    client.call("list_items", json!({"q": "@scope/name"})).await;
    client.call("encoded", json!({"q": "@scope/name"})).await;
    assert_eq!(server.targets(), ["/@scope/name", "/@scope%2Fname"]);
}

#[tokio::test]
async fn a_query_or_form_value_stays_one_value() {
    let members = json!({"q": "{{q}}"});
    let request = json!({"method": "POST", "query": members, "body": {"form": members}});
    let (server, client) = with_q(request).await;
    client.call("list_items", json!({"q": "x&admin=1"})).await;
    let request = &server.requests()[0];
    assert_eq!(request.target, "/items?q=x%26admin%3D1");
    assert_eq!(request.body, "q=x%26admin%3D1");
    assert_eq!(
        request.headers["content-type"],
        "application/x-www-form-urlencoded"
    );
}

#[tokio::test]
async fn a_header_or_cookie_value_cannot_start_another() {
    let headers = json!({"x-query": "{{q}}", "cookie": "q={{q}}"});
    let (server, client) = with_q(json!({"headers": headers})).await;
    assert_refused(&client, &["a\r\nx-admin: 1", "a\n", "a\0", "a; admin=1"]).await;
    client.call("list_items", json!({"q": "kiln"})).await;
    let [request] = &server.requests()[..] else {
        panic!("one request")
    };
    assert_eq!(request.headers["x-query"], "kiln");
    assert_eq!(request.headers["cookie"], "q=kiln");
}

#[tokio::test]
async fn a_spec_that_lets_an_argument_choose_the_host_or_identity_does_not_load() {
    let workspace = Workspace::new();
    for (request, at) in [
        (json!({"origin": "https://{{q}}.site.test"}), "origin"),
        (
            json!({"headers": {"Authorization": "{{q}}"}}),
            "headers.Authorization",
        ),
    ] {
        let tool = json!({"params": {"q": {"type": "string"}}, "request": request});
        workspace.write("site.json", spec("https://site.test", [tool]).to_string());
        let run = workspace.run(&["serve", "site.json"]).await.exited(1);
        assert_contains(
            &run.stderr,
            &format!("site.json: tools[0].request.{at}: An argument"),
        );
        assert_eq!(run.stdout, "");
    }
}

#[tokio::test]
async fn quotes_and_braces_do_not_change_a_graphql_request() {
    let query = "query Find($q: String) { items(q: $q) { id } }";
    let body = |q: &str| json!({"query": query, "variables": {"q": q}});
    let (server, client) = with_q(json!({"method": "POST", "body": {"json": body("{{q}}")}})).await;
    let hostile = r#""}, "query": "mutation { wipe }"#;
    client.call("list_items", json!({"q": hostile})).await;
    assert_eq!(server.requests()[0].body, body(hostile).to_string());
}

#[tokio::test]
async fn a_value_that_looks_like_a_placeholder_is_sent_as_it_is() {
    let server = Server::start(|request| match request.path() {
        "/token" => Reply::json(json!({"token": "canary-token"})),
        _ => Reply::json(json!([])),
    })
    .await;
    let from = format!("{}/token", server.origin);
    let tool = json!({
        "params": {"q": {"type": "string"}},
        "tokens": {"csrf": {"from": from, "take": {"json": "/token"}}},
        "request": {"query": {"q": "in:{{q}}"}, "headers": {"x-csrf": "{{csrf}}"}},
    });
    let client = serve(&server, [tool]).await;
    client
        .call("list_items", json!({"q": "{{csrf}} {{q}}"}))
        .await;
    assert_eq!(
        server.requests()[1].query("q").unwrap(),
        "in:{{csrf}} {{q}}"
    );
}

#[tokio::test]
async fn a_wrong_argument_is_named_and_nothing_is_sent() {
    let server = site().await;
    let tool = json!({
        "params": {
            "query": {"type": "string", "required": true},
            "limit": {"type": "integer"},
            "state": {"type": "string", "enum": ["Open", "Closed"]},
        },
        "request": {"query": {"q": "{{query}}", "n": "{{limit}}", "s": "{{state}}"}},
        "result": {"fields": {"id": {"at": "/id"}}, "only_listed": true},
    });
    let client = serve(&server, [tool]).await;
    for (arguments, name, suggestion) in [
        (json!({}), "`query`", "Give it a value"),
        (json!({"qeury": "a"}), "`qeury`", "Did you mean `query`?"),
        (json!({"query": {"a": 1}}), "`query`", "Give a string."),
        (
            json!({"query": "a", "limit": "3"}),
            "`limit`",
            "Give a whole number.",
        ),
        (json!({"query": "a", "state": "all"}), "`state`", "Closed"),
        (json!({"query": "a".repeat(1 << 20)}), "`query`", "shorter"),
        (
            json!({"query": "a", "fields": "id"}),
            "`fields`",
            "an array of strings",
        ),
        (
            json!({"query": "a", "fields": ["idd"]}),
            "`idd`",
            "The fields are: id.",
        ),
    ] {
        let error = client
            .fails("invalid_arguments", "list_items", arguments)
            .await;
        assert_contains(&error["message"], name);
        assert_contains(&error["suggestion"], suggestion);
    }
    let lenient = json!({"query": "a", "limit": 3.0, "state": "open", "cursor": null});
    client.call("list_items", lenient).await;
    assert_eq!(server.targets(), ["/items?q=a&n=3&s=Open"]);
}

#[tokio::test]
async fn wire_names_that_clients_refuse_are_mapped_back() {
    let server = site().await;
    let text = json!({"type": "string"});
    let tool = json!({
        "params": {"top": text, "ids": {"type": "list"}, "word": text, "site_fields": text},
        "request": {"query": {
            "$top": "{{top}}", "ids[]": "{{ids}}", "語": "{{word}}", "fields": "{{site_fields}}",
        }},
    });
    let client = serve(&server, [tool]).await;
    let arguments =
        json!({"top": "1", "ids": ["a", "b"], "word": "c", "site_fields": "d", "fields": ["id"]});
    client.call("list_items", arguments).await;
    assert_eq!(
        server.targets(),
        ["/items?%24top=1&ids%5B%5D=a&ids%5B%5D=b&%E8%AA%9E=c&fields=d"]
    );
}
