//! Reaching a remote browser, sharing it, and leaving it.

use std::sync::{Arc, Mutex};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::live::Agent;
use crate::support::daemon::{Daemon, NO_UDP};
use crate::support::{Reply, Server, Workspace, assert_contains, eventually};

#[tokio::test]
async fn r4_r5_each_server_keeps_to_a_context_of_its_own_which_ends_with_it() {
    let browser = Daemon::chromium(&[NO_UDP]).await;
    let theirs = Server::start(|_| Reply::html("").header("set-cookie", "owner=1")).await;
    let open_theirs = async |path: &str| {
        let tab = json!({"url": format!("{}{path}", theirs.origin)});
        let tab = browser.ask("Target.createTarget", tab).await;
        eventually(path, || theirs.targets().iter().any(|t| t == path)).await;
        tab["targetId"].as_str().unwrap().to_owned()
    };
    let before = open_theirs("/before").await;
    let commands: Arc<Mutex<Vec<Value>>> = Arc::default();
    let log = commands.clone();
    let watched = browser.gateway(move |command| log.lock().unwrap().push(command.clone()));
    let watched = ["--cdp-endpoint", &watched.await];
    let direct = ["--cdp-endpoint", &browser.socket];
    let (first, mut second) = tokio::join!(Agent::start(&watched), Agent::start(&direct));
    tokio::join!(first.open("/login.html"), second.open("/inner.html"));
    let during = open_theirs("/during").await;
    first.types("[name=user]", "ines").await;
    let submit = json!({"target": "[name=secret]", "text": "canary-glaze", "submit": true});
    assert!(
        first
            .does("type", submit)
            .await
            .ends_with("\"Cookie: potter=ines\"")
    );
    assert!(second.open("/home").await.ends_with("\"Cookie:\""));
    assert_eq!(first.does("tabs", json!({})).await.lines().count(), 1);

    browser.has_contexts(2).await;
    second.client.server.kill().await.unwrap();
    browser.has_contexts(1).await;
    first.client.session.cancel().await.unwrap();
    browser.has_contexts(0).await;

    let left = browser.ask("Target.getTargets", json!({})).await;
    let commands = json!(*commands.lock().unwrap());
    for tab in [before, during] {
        assert_contains(&left, &tab);
        assert!(!commands.to_string().contains(&tab));
    }
    for command in commands.as_array().unwrap() {
        let is_of_a_context = command["params"]["browserContextId"].is_string();
        if command["sessionId"].is_null() && !is_of_a_context {
            let method = command["method"].as_str().unwrap();
            assert!(HARMLESS.contains(&method), "{command}");
        }
    }
}

async fn sessions_of(driver: &Daemon) -> usize {
    let address = driver.origin.trim_start_matches("http://");
    let mut stream = tokio::net::TcpStream::connect(address).await.unwrap();
    let request = format!("GET /sessions HTTP/1.1\r\nHost: {address}\r\nConnection: close\r\n\r\n");
    stream.write_all(request.as_bytes()).await.unwrap();
    let mut answer = Vec::new();
    loop {
        assert_ne!(stream.read_buf(&mut answer).await.unwrap(), 0);
        let text = String::from_utf8_lossy(&answer);
        let body = text.split_once("\r\n\r\n").unwrap_or_default().1;
        if let Ok(all) = serde_json::from_str::<Value>(body) {
            return all["value"].as_array().unwrap().len();
        }
    }
}

#[tokio::test]
async fn a_webdriver_session_is_made_on_first_use_and_deleted_at_the_end() {
    let driver = Daemon::chromedriver().await;
    let mut agent = Agent::start(&["--grid", &driver.origin]).await;
    assert_eq!(sessions_of(&driver).await, 0);
    assert_contains(agent.open("/inner.html").await, "Ring");
    assert_eq!(sessions_of(&driver).await, 1);
    agent.client.session.cancel().await.unwrap();
    assert!(agent.client.server.wait().await.unwrap().success());
    assert_eq!(sessions_of(&driver).await, 0);
}

/// Answers as a Selenium Grid does, with a browser that is already running.
async fn grid_of(capabilities: Value) -> Server {
    let session = json!({"value": {"sessionId": "s1", "capabilities": capabilities}});
    Server::start(move |_| Reply::json(session.clone())).await
}

#[tokio::test]
async fn a_grid_gets_its_login_and_its_session_back_however_the_browser_ends() {
    let browser = Daemon::chromium(&[NO_UDP]).await;
    let grid = grid_of(json!({"se:cdp": browser.socket})).await;
    let url = grid.origin.replace("//", "//ines:p%40ss@") + "/wd/hub?key=k";
    let mut agent = Agent::start(&["--grid", &url]).await;
    let asked = |method: &str| {
        let all = grid.requests().into_iter();
        let fitting = all.filter(|request| request.method == method);
        fitting.map(|request| request.target).collect::<Vec<_>>()
    };
    agent.open("/inner.html").await;
    agent.does("page", json!({"action": "quit"})).await;
    assert_eq!(asked("DELETE"), ["/wd/hub/session/s1?key=k"]);

    agent.open("/inner.html").await;
    let server = Pid::from_raw(agent.client.server.id().unwrap() as i32).unwrap();
    kill_process(server, Signal::TERM).unwrap();
    agent.client.server.wait().await.unwrap();
    assert_eq!(asked("DELETE").len(), 2);

    let agent = Agent::start(&["--grid", &url]).await;
    agent.open("/inner.html").await;
    drop(browser);
    eventually("the session's end", || asked("DELETE").len() == 3).await;
    let again = agent.fails("browser_failed", "open", agent.url("/")).await;
    assert_contains(again, "was not reached");
    assert_eq!((asked("POST").len(), asked("DELETE").len()), (4, 4));
    for request in grid.requests() {
        assert_eq!(request.headers["authorization"], "Basic aW5lczpwQHNz");
    }
}

#[tokio::test]
async fn r6_a_bad_endpoint_is_explained_without_its_credentials() {
    let echo = Server::start(|request| {
        let message = format!("Nothing is at {}", request.target);
        Reply::json(json!({"value": {"message": message}})).status(404)
    })
    .await;
    let firefox = grid_of(json!({"browserName": "firefox"})).await;
    for (option, scheme, server, reason) in [
        (
            "--cdp-endpoint",
            "http",
            &echo,
            "named no DevTools socket (status 404)",
        ),
        (
            "--cdp-endpoint",
            "ws",
            &echo,
            "opened no WebSocket (status 404)",
        ),
        ("--cdp-endpoint", "wss", &echo, "was not reached"),
        ("--grid", "http", &echo, "gave no session (status 404)"),
        ("--grid", "http", &firefox, "neither se:cdp nor"),
    ] {
        let host = server.origin.trim_start_matches("http://");
        let url = format!("{scheme}://canary:canary@{host}/canary-path?token=canary");
        let agent = Agent::start(&[option, &url]).await;
        let said = agent.fails("browser_failed", "open", agent.url("/")).await;
        assert!(said.contains(reason) && said.contains(host) && !said.contains("canary"));
    }
    assert_eq!(firefox.requests().last().unwrap().method, "DELETE");

    let (workspace, url) = (Workspace::new(), echo.origin.clone() + "/?token=canary");
    for (options, reason) in [
        (
            &["--cdp-endpoint", "canary:canary@127.0.0.1"][..],
            "does not begin with",
        ),
        (&["--cdp-endpoint", "ws://canary:canary@:x"], "is malformed"),
        (&["--grid", &url.replace("http", "ws")], "WebDriver speaks"),
        (&["--grid", &url, "--cdp-endpoint", &url], "Give one"),
        (&["--grid", &url, "--headed"], "cannot be used with"),
        (&["--share-sessions"], "Add --cdp-endpoint"),
    ] {
        let run = workspace.run(&[&["serve"], options].concat()).await;
        let said = run.exited(2).stderr;
        assert!(said.contains(reason) && !said.contains("canary"), "{said}");
    }
    let mut help = workspace.command(&["serve", "--help"]);
    let help = help.envs([("WMA_GRID", &url), ("WMA_CDP_ENDPOINT", &url)]);
    let help = String::from_utf8(help.output().await.unwrap().stdout).unwrap();
    assert!(help.contains("WMA_GRID") && !help.contains("canary"));
}

/// Commands to the whole browser that change nothing, or only the tab that they name.
const HARMLESS: [&str; 5] = [
    "Browser.getVersion",
    "Target.createBrowserContext",
    "Target.setDiscoverTargets",
    "Target.attachToTarget",
    "Target.closeTarget",
];
