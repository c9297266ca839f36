//! A session goes by one user agent, whatever sends its requests.

use std::collections::BTreeSet;
use std::sync::Mutex;

use super::sites::{header, redirect};
use super::*;
use crate::support::{Reply, assert_contains};

/// Ends its session at the first request from another user agent than the one that logged in.
async fn bound_site(owner: Option<&str>) -> Server {
    let owner = Mutex::new(owner.map(str::to_owned));
    Server::start(move |request| {
        let (mut owner, agent) = (owner.lock().unwrap(), header(request, "user-agent"));
        if request.method == "POST" {
            *owner = Some(agent.to_owned());
            return redirect("/home").header("set-cookie", &format!("sid={COOKIE}; HttpOnly"));
        }
        let has_cookie = header(request, "cookie").contains(COOKIE);
        owner.take_if(|owner| has_cookie && owner != agent);
        match request.path() {
            _ if !has_cookie || owner.is_none() => Reply::html(FORM),
            "/items" => Reply::json(json!([{"name": "Jug"}])),
            _ => Reply::html("<h1>Inside</h1><script>document.write(navigator.userAgent)</script>"),
        }
    })
    .await
}

/// `list_items` by plain HTTP, and `list_in_page` from inside a page.
fn write_spec(workspace: &Workspace, server: &Server) {
    let via = json!({"fetch": {"page": format!("{}/home", server.origin)}});
    let tools = [json!({}), json!({"name": "list_in_page", "via": via})];
    workspace.write("site.json", spec(&server.origin, tools).to_string());
}

async fn assert_reads(workspace: &Workspace, tool: &str) {
    let called = workspace.run(&["call", "site", tool]).await.succeeded();
    assert_eq!(called.json()["data"], json!([{"name": "Jug"}]));
}

fn agents(server: &Server) -> Vec<String> {
    let requests = server.requests();
    let agents = requests.iter().map(|r| header(r, "user-agent").to_owned());
    agents.collect::<BTreeSet<_>>().into_iter().collect()
}

async fn without_identity(server: &Server) -> Workspace {
    let workspace = Workspace::new();
    write_spec(&workspace, server);
    let state = json!({"cookies": [cookie("sid", COOKIE)]});
    let login = adopt(&workspace, &server.origin, &state, &["--site", "site.json"]);
    login.await.succeeded();
    workspace
}

#[tokio::test]
async fn plain_http_goes_by_the_user_agent_that_filled_in_the_form() {
    let (server, workspace) = (bound_site(None).await, Workspace::new());
    write_spec(&workspace, &server);
    let login = log_in(
        &workspace,
        &server.origin,
        PASSWORD,
        &["--site", "site.json"],
    );
    login.await.succeeded();
    assert_reads(&workspace, "list_items").await;
    let agents = agents(&server);
    assert!(
        matches!(&agents[..], [one] if one.contains("Chrome/") && one.contains(" wma/")),
        "{agents:?}"
    );
}

#[tokio::test]
async fn a_storage_state_keeps_the_user_agent_that_it_was_tried_with() {
    let server = Server::start(|_| Reply::json(json!([{"name": "Jug"}]))).await;
    let workspace = Workspace::new();
    write_spec(&workspace, &server);
    let state = json!({"cookies": [cookie("sid", COOKIE)]});
    workspace.write("state.json", state.to_string());
    let from_state = ["--storage-state", "state.json", "--site", "site.json"];
    let login = [&["login", &server.origin], &from_state[..]].concat();
    workspace.run(&login).await.succeeded();
    assert_reads(&workspace, "list_items").await;
    assert!(matches!(&agents(&server)[..], [one] if one.contains("Chrome/")));
}

/// A session with no user agent is what release 1 stored.
#[tokio::test]
async fn a_recordings_user_agent_outlasts_upgrades_in_every_browser() {
    let server = bound_site(Some(EARLIER)).await;
    let workspace = without_identity(&server).await;
    let exchange = json!({
        "kind": "document", "method": "GET", "url": server.origin,
        "request": {"headers": [["user-agent", EARLIER]]}, "outcome": {"held": {"reason": ""}},
    });
    let recording = json!({
        "format_version": 1, "entry": server.origin, "steps": [], "exchanges": [exchange],
        "skipped": [],
    });
    std::fs::create_dir(workspace.path("home/captures")).unwrap();
    workspace.write("home/captures/site.json", recording.to_string());
    assert_reads(&workspace, "list_items").await;
    std::fs::remove_dir_all(workspace.path("home/captures")).unwrap();

    workspace
        .run(&["enable", "site", "list_in_page"])
        .await
        .succeeded();
    assert_reads(&workspace, "list_in_page").await;
    for browser in [&[][..], &["--browser", "firefox", "--share-sessions"]] {
        let client = workspace.serve(&[&["site"], browser].concat()).await;
        let url = json!({"url": format!("{}/home", server.origin)});
        let open = rmcp::model::CallToolRequestParams::new("browser_open")
            .with_arguments(url.as_object().unwrap().clone());
        let shown = json!(client.session.call_tool(open).await.unwrap());
        assert_contains(&shown, "Inside");
        assert_contains(&shown, EARLIER);
    }
    assert_eq!(agents(&server), [EARLIER]);
}

const EARLIER: &str = "Mozilla/5.0 (X11; Linux x86_64) HeadlessChrome/99.0.0.0 wma/0.0.1";
const FORM: &str = "<form method=post action=/gate><input name=user>\
    <input name=word type=password><button>Enter</button></form>";
