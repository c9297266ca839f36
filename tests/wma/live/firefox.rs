//! What is particular to Firefox. The other modules run on both engines.

use std::net::{TcpListener, UdpSocket};

use futures_util::{SinkExt, StreamExt};
use serde_json::{Value, json};

use super::life::crash;
use super::{Agent, Engine, logged_in_to};
use crate::support::{Reply, Secure, Server, Workspace, assert_contains, eventually};

#[tokio::test]
async fn c1_c2_c5_firefox_has_no_way_round_the_guard_and_trusts_no_site_by_itself() {
    let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
    let udp = UdpSocket::bind("127.0.0.1:0").unwrap();
    let page = format!(
        "<body data-tcp={0} data-udp={1}><h1>Ways out</h1><script src=/page.js></script>",
        tcp.local_addr().unwrap(),
        udp.local_addr().unwrap(),
    );
    let script = |source| Reply::new("text/javascript", source);
    let site = Server::start(move |request| match request.path() {
        "/" => Reply::html(&page),
        "/page.js" => script(include_str!("../../../fixtures/escapes/page.js")),
        "/worker.js" => script(include_str!("../../../fixtures/escapes/worker.js")),
        _ => Reply::html("<script>document.write('Secure: ' + isSecureContext)</script>"),
    })
    .await;
    let trusted = Secure::start(&site, "127.0.0.1", 4000).await;
    let stranger = Secure::start(&site, "127.0.0.1", 4001).await;
    let workspace = Workspace::new();
    workspace.write("roots.pem", &trusted.pem);
    let [one, other] = [&trusted, &stranger].map(|site| ["--allow-local", site.origin.as_str()]);
    let options = [one, other, ["--ca-cert", "roots.pem"]].concat();
    let agent = Engine::Firefox.with(site, workspace, &options).await;

    agent.open("/").await;
    eventually("every try", || agent.times_asked("/tried") > 0).await;
    let log = agent.does("log", json!({"action": "network", "all": true}));
    assert_contains(log.await, "not told to open");
    let secure = |site: &Secure| json!({"url": format!("{}/secure", site.origin)});
    assert_contains(agent.does("open", secure(&trusted)).await, "Secure: true");
    let refused = agent.fails("unreachable", "open", secure(&stranger)).await;
    assert_contains(refused, "--ca-cert");
    assert_eq!(agent.times_asked("/secure"), 1);

    tcp.set_nonblocking(true).unwrap();
    udp.set_nonblocking(true).unwrap();
    assert!(tcp.accept().is_err(), "the forbidden server was reached");
    assert!(udp.recv(&mut [0; 2048]).is_err(), "a packet left");
    let all = agent.does(
        "log",
        json!({"action": "network", "all": true, "static": true}),
    );
    let all = all.await;
    let mut requests = all.lines().skip(1);
    assert!(
        requests.all(|line| line.contains("://127.0.0.1:") || line.contains("://localhost:")),
        "{all}"
    );
    let named = |request: &crate::support::Request| {
        let agent = request.headers["user-agent"].to_str().unwrap();
        agent.contains("Firefox/") && agent.contains(" wma/")
    };
    let requests = agent.site.requests();
    assert!(
        requests
            .iter()
            .filter(|one| one.path() != "/robots.txt")
            .all(named)
    );

    let (mut killed, workspace) = (agent.client.server, agent.workspace);
    killed.kill().await.unwrap();
    eventually("no browser", || workspace.browser_traces() == (0, 0)).await;
}

#[tokio::test]
async fn firefox_is_logged_in_only_when_the_user_says_so() {
    let site = Server::start(|request| {
        let cookies = usize::from(request.headers.contains_key("cookie"));
        Reply::html(format!(
            "<script>document.write(`{cookies} and ${{localStorage.length}}`)</script>"
        ))
    });
    let site = site.await;
    let workspace = logged_in_to(&site).await;

    let warned = workspace
        .run(&["serve", "site.json", "--browser", "firefox"])
        .await;
    assert_contains(warned.stderr, "--share-sessions");
    let agent = Agent::with(site, workspace, &["site.json", "--browser", "firefox"]).await;
    assert_contains(agent.open("/").await, "0 and 0");
    assert_contains(
        second_session(&agent).await,
        "Maximum number of active sessions",
    );
    let Agent {
        site, workspace, ..
    } = agent;
    let agent = Engine::Firefox.with(site, workspace, &["site.json"]).await;
    assert_contains(agent.open("/").await, "1 and 1");
    agent
        .fails("invalid_arguments", "open", json!({"action": "back"}))
        .await;
}

/// What the agent's own Firefox says to another client.
async fn second_session(agent: &Agent) -> String {
    let mut folders = std::fs::read_dir(agent.workspace.path("tmp")).unwrap();
    let written = folders
        .find_map(|one| std::fs::read(one.unwrap().path().join("WebDriverBiDiServer.json")).ok());
    let port = &serde_json::from_slice::<Value>(&written.unwrap()).unwrap()["ws_port"];
    let connected = tokio_tungstenite::connect_async(format!("ws://127.0.0.1:{port}/session"));
    let (mut socket, _) = connected.await.unwrap();
    let new = json!({"id": 1, "method": "session.new", "params": {"capabilities": {}}});
    socket.send(new.to_string().into()).await.unwrap();
    socket.next().await.unwrap().unwrap().to_string()
}

#[tokio::test]
async fn firefox_goes_back_across_origins_evaluates_and_survives_a_crash() {
    let agent = Engine::Firefox.start(&["--allow-evaluate"]).await;
    let partner = agent.site.origin.replace("127.0.0.1", "localhost");
    agent.open("/fields.html").await;
    agent
        .does("open", json!({"url": format!("{partner}/inner.html")}))
        .await;
    for (action, title) in [("back", "Fields"), ("forward", "Inner"), ("back", "Fields")] {
        assert_contains(agent.does("open", json!({"action": action})).await, title);
    }
    let value =
        json!({"function": "(element) => [element.tagName, typeof known]", "target": "select"});
    assert_contains(
        agent.does("evaluate", value).await,
        "result: [\"SELECT\",\"string\"]",
    );
    let thrown = json!({"function": "() => nothing.here"});
    assert_contains(
        agent.fails("invalid_arguments", "evaluate", thrown).await,
        "ReferenceError",
    );

    // To WebDriver, this character is the Enter key.
    agent.open("/shop.html").await;
    agent
        .does("press", json!({"target": "#buy", "key": "\u{E007}"}))
        .await;
    assert_eq!(agent.times_asked("/bought"), 0);

    crash(&agent, |line| !line.contains("wma-browser")).await;
    let again = agent.open("/inner.html").await;
    assert!(again.contains("was restarted") && again.contains("Ring"));
}

#[tokio::test]
async fn what_firefox_cannot_do_is_refused_at_the_start() {
    let workspace = Workspace::new();
    for other in [
        ["--caps", "data"],
        ["--profile", "kept"],
        ["--grid", "http://grid.test"],
    ] {
        let run = workspace
            .run(&[["serve", "--browser=firefox"], other].concat())
            .await;
        assert_contains(
            run.exited(2).stderr,
            "cannot be used with --browser firefox",
        );
    }
}
