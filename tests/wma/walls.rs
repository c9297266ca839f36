//! A wall is reported as what it is, and never as data.

use serde_json::json;

use crate::support::{Reply, Server, Workspace, assert_contains, serve};

async fn walled() -> Server {
    Server::start(|request| {
        let page =
            |main: &str| Reply::html(format!("<ul><li>Home<li>Help</ul><main>{main}</main>"));
        match request.path() {
            "/captcha" => {
                page("<h1>One moment</h1><div class=cf-turnstile></div><a href=/pass>Go on</a>")
            }
            "/header" => Reply::json(json!([{"id": 1}])).header("cf-mitigated", "challenge"),
            "/paywall" => {
                page("<h1>Kilns</h1><p>It began in May.</p><h2>Subscribe to keep reading</h2>")
            }
            "/payment" => Reply::json(json!({})).status(402),
            "/members" => page("<h1>Sign in to continue</h1>"),
            _ => page("<h1>Captcha fails on the second try</h1><p>It was reported in May.</p>"),
        }
    })
    .await
}

#[tokio::test]
async fn no_kind_of_tool_returns_a_wall_as_data() {
    let server = walled().await;
    let tool = |name: &str, result| {
        let params = json!({"page": {"type": "string"}});
        json!({"name": name, "params": params, "request": {"path": "/{{page}}"}, "result": result})
    };
    let mut write = tool("write", json!({}));
    write["effect"] = json!("write");
    let tools = [
        tool("json", json!({})),
        tool(
            "rows",
            json!({"format": "html", "at": "li", "fields": {"text": {}}}),
        ),
        tool("record", json!({"format": "html", "shape": "record"})),
        write,
    ];
    let client = serve(&server, tools).await;
    for (page, code, said) in [
        ("captcha", "blocked", "a bot check"),
        ("header", "blocked", "a bot check"),
        ("paywall", "blocked", "a paywall"),
        ("payment", "blocked", "a paywall"),
        ("members", "login_required", "a login page"),
    ] {
        for tool in ["json", "rows", "record", "write"] {
            assert_contains(client.fails(code, tool, json!({"page": page})).await, said);
        }
    }
    assert_contains(
        client.call("record", json!({"page": "issue"})).await,
        "reported in May",
    );
    let requests = server.requests();
    assert_eq!(requests.len(), 21);
    assert!(requests.iter().all(|r| {
        r.headers["user-agent"]
            .to_str()
            .unwrap()
            .starts_with("wma/")
    }));
}

#[tokio::test]
async fn a_capture_stops_at_a_wall_and_names_it() {
    let (server, workspace) = (walled().await, Workspace::new());
    for (path, said) in [("captcha", "a bot check"), ("paywall", "a paywall")] {
        let url = format!("{}/{path}", server.origin);
        let error = workspace
            .run(&[&url, "--id", "site", "--json"])
            .await
            .exited(1)
            .json()["error"]
            .take();
        assert_eq!(error["code"], "blocked");
        assert_contains(error, said);
    }
    assert!(!workspace.path("site.wma.json").exists());
    assert!(!server.targets().contains(&"/pass".to_owned()));
}
