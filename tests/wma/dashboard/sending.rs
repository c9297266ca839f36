//! Really sending a write from the page.

use serde_json::json;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};

use super::{Ui, registered};
use crate::support::{Workspace, spec};

#[tokio::test]
async fn what_is_confirmed_is_what_is_sent_and_each_answer_is_its_own() {
    let save = json!({
        "name": "save", "effect": "write", "enabled": false,
        "params": {
            "title": {"type": "string", "required": true, "examples": ["Salt"]},
            "shelf": {"type": "string", "narrow": {"fixed": "attic"}},
            "public": {"type": "boolean", "default": false},
            "note": {"type": "string"},
        },
        "request": {"method": "POST", "body": {"json": {
            "title": "{{title}}", "shelf": "{{shelf}}", "public": "{{public}}", "note": "{{note}}",
        }}},
    });
    let (server, workspace) = registered(json!({"id": 1}), [save]).await;
    workspace.run(&["enable", "site", "save"]).await.succeeded();
    let ui = Ui::start(&workspace).await;
    let mut tab = ui.open("#/site/site").await;

    // The page gets no answer to a call until the test lets it.
    tab.eval(
        "{ const own = fetch; window.waiting = [];
           window.fetch = async (url, how) => {
             const answer = await own(url, how);
             if (url.endsWith('/try')) await new Promise((go) => waiting.push(go));
             return answer;
           } }",
    )
    .await;
    tab.click("#send").await;
    tab.sees("dialog .values", "Salt").await;
    let rows = "[...document.querySelectorAll('dialog tbody tr')].map(row => row.innerText)";
    assert_eq!(
        tab.eval(rows).await,
        json!([
            "title\tSalt\ttyped",
            "shelf\tattic\tfixed",
            "public\tfalse\tdefault",
            "note\t\tnot set"
        ])
    );
    tab.click("dialog .danger").await;
    tab.until("waiting.length === 1").await;
    tab.fill("#argument-title", "Ash").await;
    tab.click("#send").await;
    tab.sees("dialog", "still on its way").await;
    tab.click("dialog .danger").await;
    tab.until("waiting.length === 2").await;
    tab.eval("waiting.shift()()").await;
    tab.sees(".call:last-child", "accepted").await;
    tab.sees(".call:last-child", "title=Salt").await;
    tab.sees(".call:first-child", "Sending…").await;
    tab.eval("waiting.shift()(), waiting.push = (go) => go()")
        .await;
    tab.sees(".call:first-child", "accepted").await;
    tab.sees(".call:first-child", "title=Ash").await;
    let bodies: Vec<String> = server.requests().into_iter().map(|r| r.body).collect();
    let body = |title| json!({"title": title, "shelf": "attic", "public": false}).to_string();
    assert_eq!(bodies, [body("Salt"), body("Ash")]);

    tab.click("#describe").await;
    tab.write("Keeps a title.").await;
    tab.click("dialog .primary").await;
    tab.closed().await;
    tab.click("#send").await;
    workspace
        .run(&["disable", "site", "save"])
        .await
        .succeeded();
    tab.click("dialog .danger").await;
    tab.sees("#result .bad", "changed on disk, so nothing was sent")
        .await;
    tab.sees(".description", "Keeps a title.").await;
    let state = "[document.querySelector('#switch').ariaChecked, document.querySelector('#send')]";
    assert_eq!(tab.eval(state).await, json!(["false", null]));
    assert_eq!(server.requests().len(), 2);

    workspace
        .run(&["rename", "site", "save", "keep"])
        .await
        .succeeded();
    tab.sees(".banner", "changed on disk").await;
    assert_eq!(tab.errors, [""; 0]);
}

#[tokio::test]
async fn the_answer_to_a_send_outlives_a_reload() {
    let site = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let origin = format!("http://{}", site.local_addr().unwrap());
    let save = json!({
        "name": "save", "effect": "write",
        "params": {"title": {"type": "string", "required": true, "examples": ["Salt"]}},
        "request": {"method": "POST", "query": {"title": "{{title}}"}},
    });
    let workspace = Workspace::new();
    workspace.write("site.json", spec(&origin, [save]).to_string());
    let add = ["add", "site.json", "--allow-local", &origin];
    workspace.run(&add).await.succeeded();
    workspace.run(&["enable", "site", "save"]).await.succeeded();
    let ui = Ui::start(&workspace).await;
    let mut tab = ui.open("#/site/site").await;
    tab.click("#send").await;
    tab.click("dialog .danger").await;
    let mut held = next_post(&site).await;

    tab.reload().await;
    tab.sees("#jobs", "Sending save to site").await;
    let removal = ui.ask("POST /api/sites/site/remove", json!({})).await;
    assert_eq!(removal["error"]["code"], "busy");
    answer(&mut held, "201 Created", r#"{"id": 41}"#).await;
    tab.sees("#jobs", "accepted").await;
    tab.sees("#jobs", "title=Salt").await;
    assert_eq!(tab.errors, [""; 0]);
}

/// The connection of the next POST, unanswered. Any other request is not found.
async fn next_post(site: &TcpListener) -> TcpStream {
    loop {
        let (mut socket, _) = site.accept().await.unwrap();
        let (mut head, mut reader) = (String::new(), BufReader::new(&mut socket));
        while reader.read_line(&mut head).await.unwrap() > "\r\n".len() {}
        if head.starts_with("POST") {
            return socket;
        }
        answer(&mut socket, "404 Not Found", "").await;
    }
}

async fn answer(socket: &mut TcpStream, status: &str, body: &str) {
    let length = body.len();
    let response = format!(
        "HTTP/1.1 {status}\r\ncontent-type: application/json\r\ncontent-length: {length}\r\n\
         connection: close\r\n\r\n{body}"
    );
    socket.write_all(response.as_bytes()).await.unwrap();
}
