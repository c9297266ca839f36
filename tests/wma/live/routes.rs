//! Single-page apps, which draw some time after their address has changed.

use serde_json::json;
use tokio::net::TcpListener;

use super::{Agent, Engine};
use crate::support::{Reply, Server, Workspace, assert_contains};

on_both_engines!(a_route_that_is_found_by_polling_is_shown);

const LOADING: &str = "may still be loading";

async fn app(engine: Engine, page: &str, options: &[&str]) -> Agent {
    let page = format!(
        "<!doctype html><h1>Pots</h1><p id=rows></p><script>
        const load = (of, wait) => fetch('/rows?of=' + of).then((answer) => answer.text())
            .then((text) => setTimeout(() => (rows.textContent = text), wait));
        </script>{page}"
    );
    let site = Server::start(move |request| match request.query("of") {
        Some(of) if request.path() == "/rows" => Reply::new("text/plain", format!("Rows of {of}")),
        _ => Reply::html(page.clone()),
    });
    engine.with(site.await, Workspace::new(), options).await
}

async fn a_route_that_is_found_by_polling_is_shown(engine: Engine) {
    let page = "<a href=#/jugs>Jugs</a><script>
        let shown;
        const follow = () => shown !== location.hash && load((shown = location.hash).slice(2), 0);
        follow();
        setInterval(follow, 600);</script>";
    let agent = app(engine, page, &[]).await;
    for route in ["kilns", "glazes", "clays"] {
        let opened = agent.open(&format!("/#/{route}")).await;
        assert_contains(opened, &format!("Rows of {route}"));
    }
    assert_contains(agent.click("link \"Jugs\"").await, "Rows of jugs");
    let back = agent.does("open", json!({"action": "back"})).await;
    assert_contains(back, "Rows of clays");
}

#[tokio::test]
async fn rows_that_come_after_a_pause_a_request_and_another_pause_are_shown() {
    let page = "<input aria-label=Find oninput='ask(this.value, true)'>
        <button onclick=\"ask('bowls', true); this.after('Filter: bowls')\">Bowls</button>
        <button onclick=\"ask('cups', false)\">Cups</button>
        <a href=#rows>Skip</a><script>
        let pause;
        function ask(of, moves) {
            if (moves) history.pushState(null, '', '?of=' + of);
            clearTimeout(pause);
            pause = setTimeout(() => load(of, 400), 700);
        }</script>";
    let agent = app(Engine::Chromium, page, &[]).await;
    agent.open("/").await;
    for (result, rows) in [
        (agent.click("button \"Bowls\"").await, "Rows of bowls"),
        (agent.click("button \"Cups\"").await, "Rows of cups"),
        (
            agent.types("textbox \"Find\"", "urns").await,
            "Rows of urns",
        ),
        (agent.click("link \"Skip\"").await, "#rows"),
    ] {
        assert!(
            result.contains(rows) && !result.contains(LOADING),
            "{result}"
        );
    }
}

#[tokio::test]
async fn rows_that_have_not_come_are_said_to_be_loading() {
    let silent = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let origin = format!("http://{}", silent.local_addr().unwrap());
    let _answers_only_for_robots = tokio::spawn(async move {
        use tokio::io::{AsyncReadExt, AsyncWriteExt};
        let mut held = Vec::new();
        while let Ok((mut socket, _)) = silent.accept().await {
            let mut head = [0; 4096];
            let length = socket.read(&mut head).await.unwrap();
            if head[..length].starts_with(b"GET /robots.txt") {
                let none =
                    "HTTP/1.1 404 Not Found\r\ncontent-length: 0\r\nconnection: close\r\n\r\n";
                socket.write_all(none.as_bytes()).await.unwrap();
            }
            held.push(socket);
        }
    });
    let page = format!(
        "<button onclick=\"history.pushState(null, '', '/later')\">Later</button>
        <button onclick=\"fetch('{origin}/slow')\">Slow</button>"
    );
    let agent = app(Engine::Chromium, &page, &["--allow-local", &origin]).await;
    agent.open("/").await;
    let later = agent.click("button \"Later\"").await;
    assert_contains(later, "may still be loading: its address has changed");
    let first = agent.click("button \"Slow\"").await;
    assert_contains(first, "/slow has no answer yet");
    // Now it is taken for a long poll, and not waited for.
    assert_contains(agent.click("button \"Slow\"").await, LOADING);
}
