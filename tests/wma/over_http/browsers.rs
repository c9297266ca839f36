//! Each client has a browser of its own, within a cap and an idle time.

use serde_json::{Value, json};

use super::{Post, Served, call};
use crate::support::{Reply, Server, Workspace, assert_contains, eventually};

/// Its pages show the cookie that came with the request, and `?as=NAME` sets it.
async fn start(options: &[&str]) -> (Server, Served) {
    let site = Server::start(|request| {
        let cookie = request
            .headers
            .get("cookie")
            .map_or("none", |c| c.to_str().unwrap());
        let page = Reply::html(format!("<h1>Cookie: {cookie}</h1>"));
        match request.query("as") {
            Some(name) => page.header("set-cookie", &format!("who={name}")),
            None => page,
        }
    })
    .await;
    let options = [&["--allow-local", &site.origin], options].concat();
    let served = Served::start(&Workspace::new(), &options).await;
    (site, served)
}

async fn text(post: Post) -> String {
    let result = &post.send().await.body["result"];
    assert_eq!(result["isError"], false, "{result}");
    let parts = result["content"].as_array().unwrap().iter();
    parts.map(|part| part["text"].as_str().unwrap()).collect()
}

#[tokio::test]
async fn clients_of_either_protocol_keep_their_own_pages_and_cookies() {
    let (site, served) = start(&["--max-browsers", "2"]).await;
    let url = |path: &str| Value::from(format!("{}{path}", site.origin));
    let session = served.session().await;
    let older = |tool, arguments| served.within(&session, call(tool, arguments));
    text(older("browser_open", json!({"url": url("/?as=ada")}))).await;

    // An opening that fails keeps no browser.
    let refused = served
        .call("browser_open", json!({"url": "file:///x"}))
        .result()
        .await;
    assert_eq!(refused["error"]["code"], "refused");
    let opened = text(served.call("browser_open", json!({"url": url("/?as=bo")}))).await;
    assert_contains(&opened, "Cookie: none");
    let handle = opened
        .split("browser=\"")
        .nth(1)
        .unwrap()
        .split('"')
        .next()
        .unwrap();
    let again = served.call("browser_open", json!({"url": url("/"), "browser": handle}));
    assert_contains(text(again).await, "who=bo");
    assert_contains(
        text(older("browser_open", json!({"url": url("/")}))).await,
        "who=ada",
    );

    for arguments in [json!({}), json!({"browser": "guessed"})] {
        let error = &served.call("browser_snapshot", arguments).result().await["error"];
        assert_contains(&error["message"], "names no open browser");
    }
    let third = || served.call("browser_open", json!({"url": url("/")}));
    let error = &third().result().await["error"];
    assert_eq!(error["code"], "rate_limited");
    assert!(error["retry_after_ms"].is_u64());

    assert_eq!(
        older("", json!({}))
            .bare("DELETE", "/mcp")
            .send()
            .await
            .status,
        200
    );
    assert_contains(text(third()).await, "Cookie: none");
    let tools = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/list"});
    let listed = served.older(tools).send().await.body;
    let mut tools = listed["result"]["tools"].as_array().unwrap().clone();
    tools.retain(|tool| tool["name"].as_str().unwrap().starts_with("browser_"));
    assert!((5_000..=10_000).contains(&json!(tools).to_string().len()));

    let workspace = served.workspace.clone();
    served.terminate();
    served.ended().await.succeeded();
    eventually("the browsers' end", || workspace.browser_traces() == (0, 0)).await;
}

#[tokio::test]
async fn an_idle_browser_is_closed_and_its_place_is_free() {
    let (site, served) = start(&["--max-browsers", "1", "--browser-idle", "1"]).await;
    let open = || served.call("browser_open", json!({"url": site.origin}));
    text(open()).await;
    eventually("the browser's end", || {
        served.workspace.browser_traces() == (0, 0)
    })
    .await;
    text(open()).await;
}
