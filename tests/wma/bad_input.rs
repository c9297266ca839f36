//! A capture that cannot start says why in one line, with the next step, and leaves no spec.

use serde_json::Value;
use tokio::net::TcpSocket;

use crate::support::{Reply, Run, Server, Workspace, assert_contains};

async fn page() -> Server {
    Server::start(|_| Reply::html("<h1>Nothing here</h1>")).await
}

/// The run's `error`, once the parts that every such failure shares are checked.
#[track_caller]
fn refusal(workspace: &Workspace, run: &Run, code: &str) -> Value {
    let error = run.json()["error"].clone();
    assert_eq!(
        (run.code, &error["code"]),
        (Some(1), &Value::from(code)),
        "{run:?}"
    );
    let words = |key: &str| error[key].as_str().unwrap();
    let line = format!("error: {} {}", words("message"), words("suggestion"));
    assert_eq!(run.stderr.lines().last(), Some(line.as_str()));
    assert!(!workspace.path("site.wma.json").exists());
    error
}

async fn capture_fails(url: &str, code: &str) -> Value {
    let workspace = Workspace::new();
    let run = workspace.run(&[url, "--id", "site", "--json"]).await;
    refusal(&workspace, &run, code)
}

#[tokio::test]
async fn an_unreachable_host_is_named() {
    // Bound and not listening, so that the port refuses connections and stays ours.
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let address = socket.local_addr().unwrap().to_string();
    let error = capture_fails(&address, "unreachable").await;
    assert_contains(&error["message"], &format!("http://{address}"));
    assert_contains(&error["suggestion"], "is running");
}

#[tokio::test]
async fn a_tls_failure_is_named() {
    let server = page().await;
    let error = capture_fails(&server.origin.replace("http:", "https:"), "unreachable").await;
    assert_contains(&error["message"], "TLS");
}

#[tokio::test]
async fn a_refusal_by_robots_txt_is_named() {
    let server = Server::with_robots("User-agent: *\nDisallow: /", |_| Reply::html("")).await;
    assert_contains(
        &capture_fails(&server.origin, "refused").await["message"],
        "robots.txt",
    );
    assert!(server.requests().is_empty());
}

#[tokio::test]
async fn a_refusal_by_the_guard_names_the_option_that_lifts_it() {
    let other = page().await;
    let target = other.origin.clone();
    let entry =
        Server::start(move |_| Reply::html("").status(302).header("location", &target)).await;
    let error = capture_fails(&entry.origin, "refused").await;
    assert_contains(
        &error["suggestion"],
        &format!("--allow-local {}", other.origin),
    );
    assert!(other.requests().is_empty());
}

#[tokio::test]
async fn a_missing_browser_is_named() {
    let (server, workspace) = (page().await, Workspace::new());
    let mut command = workspace.command(&[&server.origin, "--id", "site", "--json"]);
    let run = command
        .env("WMA_BROWSER", workspace.path("absent"))
        .output()
        .await
        .unwrap();
    assert_contains(
        refusal(&workspace, &run.into(), "browser_failed"),
        "WMA_BROWSER",
    );
}

#[tokio::test]
async fn an_existing_spec_stops_a_capture_before_any_request() {
    let (server, workspace) = (page().await, Workspace::new());
    workspace.write("site.wma.json", "edited by hand");
    let run = workspace
        .run(&["add", &server.origin, "--id", "site"])
        .await
        .exited(1);
    assert_contains(run.stderr, "Choose another name with --id");
    assert_eq!(workspace.read("site.wma.json"), "edited by hand");
    assert!(server.requests().is_empty());
}

#[tokio::test]
async fn a_wrong_command_line_is_a_usage_error() {
    let (server, workspace) = (page().await, Workspace::new());
    workspace.write("shop.har", "{}");
    let with_password = server.origin.replace("://", "://me:canary@");
    for (arguments, expected) in [
        (&[][..], "wma demo"),
        (&["exampel"], "neither a command nor a URL"),
        (&["file:///notes.html"], "not http or https"),
        (&[&with_password], "user name or password"),
        (&["shop.har"], "wma import shop.har"),
        (&[&server.origin, "--id", "../x"], "cannot be a site id"),
        (&["--max-pages", "0", &server.origin], "from 1 to"),
    ] {
        let run = workspace.run(arguments).await.exited(2);
        assert_contains(&run.stderr, expected);
        assert!(!run.stderr.contains("canary"));
    }
    assert!(server.requests().is_empty());
}

#[tokio::test]
async fn a_file_that_cannot_be_imported_says_what_it_is() {
    let workspace = Workspace::new();
    for (contents, expected) in [
        ("name,price\n", "not a HAR"),
        (r#"{"format_version": 1, "tools": []}"#, "is a spec"),
        (r#"{"format_version": 99}"#, "Upgrade wma"),
        (r#"{"format_version": 1, "entry": "#, "is damaged"),
    ] {
        workspace.write("file", contents);
        let run = workspace
            .run(&["import", "file", "--id", "site", "--json"])
            .await;
        assert_contains(refusal(&workspace, &run, "invalid_file"), expected);
    }
}
