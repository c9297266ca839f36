//! Adding a site in the page.

use serde_json::{Value, json};

use super::Ui;
use crate::support::{Reply, Server, Workspace, eventually};

fn books() -> Value {
    let titles = [
        "Kiln Notes",
        "River Atlas",
        "Salt and Slate",
        "Winter Joinery",
    ];
    let book =
        |(id, title)| json!({"id": id + 11, "title": title, "author": format!("Writer {id}")});
    titles.into_iter().enumerate().map(book).collect()
}

async fn shop() -> Server {
    Server::start(|request| match request.path() {
        "/api/books" => Reply::json(books()),
        "/" => Reply::html(
            "<h1>Books</h1><ul></ul><script>
            fetch('/api/books').then(r => r.json()).then(books => {
              document.querySelector('ul').innerHTML =
                books.map(b => `<li>${b.title} by ${b.author}</li>`).join('');
            })</script>",
        ),
        _ => Reply::html("Not found").status(404),
    })
    .await
}

#[tokio::test]
async fn a_site_is_explored_with_live_progress_and_then_reviewed() {
    let (server, workspace) = (shop().await, Workspace::new());
    let ui = Ui::start(&workspace).await;
    let mut tab = ui.open("#/").await;
    tab.fill("#url", "ftp://files.test").await;
    tab.press("Enter").await;
    tab.sees("#progress .bad", "not a URL that wma can open")
        .await;

    tab.fill("#url", &server.origin).await;
    tab.fill("#id", "books").await;
    tab.eval(
        "new MutationObserver(() => {
           window.live ||= document.querySelector('#stop') && document.querySelector('.log').innerText;
         }).observe(document.body, {childList: true, subtree: true})",
    )
    .await;
    tab.press("Enter").await;
    tab.sees("#progress", "Compiled 1 tool, with 1 on.").await;
    tab.until("/\\d\\/60 pages/.test(window.live)").await;
    tab.press("Enter").await;
    tab.sees("#result", "Kiln Notes").await;
    tab.click("#try").await;
    tab.sees("#result", "Winter Joinery").await;
    assert!(workspace.path("books.wma.json").exists());
    assert_eq!(tab.errors, [""; 0]);
}

#[tokio::test]
async fn a_dropped_har_is_compiled_sends_nothing_and_is_not_kept() {
    let (server, workspace) = (shop().await, Workspace::new());
    let content = json!({"mimeType": "application/json", "text": books().to_string()});
    let headers = json!([{"name": "content-type", "value": "application/json"}]);
    let entry = json!({
        "request": {"method": "GET", "url": format!("{}/api/books", server.origin)},
        "response": {"status": 200, "headers": headers, "content": content},
    });
    workspace.write(
        "visit.har",
        json!({"log": {"entries": [entry]}}).to_string(),
    );
    workspace.write("notes.txt", "no log");
    let ui = Ui::start(&workspace).await;
    let mut tab = ui.open("#/").await;
    for (file, outcome) in [
        ("notes.txt", "notes.txt: "),
        ("visit.har", "Compiled 1 tool"),
    ] {
        tab.drop_file(&workspace.path(file)).await;
        tab.sees(".drop", file).await;
        tab.click("#start").await;
        tab.sees("#progress .notice", outcome).await;
    }
    tab.sees("#progress", "a file cannot open it").await;
    tab.click("#progress a").await;
    tab.click("#try").await;
    tab.sees("#result .bad", "--allow-local").await;
    assert_eq!(server.targets(), [""; 0]);
    assert_eq!(workspace.browser_traces(), (0, 0));
}

#[tokio::test]
async fn one_site_is_added_at_a_time_and_it_can_be_stopped() {
    let silent = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let workspace = Workspace::new();
    let ui = Ui::start(&workspace).await;
    let order = json!({"url": silent.local_addr().unwrap().to_string()});
    ui.ask("POST /api/job", order.clone()).await;
    let _waiting = silent.accept().await.unwrap();
    assert_eq!(
        ui.ask("POST /api/job", order).await["error"]["code"],
        "busy"
    );
    let mut job = ui.ask("POST /api/job/stop", json!({})).await;
    while job["error"].is_null() {
        let line = format!("GET /api/job?after={}", job["version"]);
        job = ui.ask(&line, Value::Null).await;
    }
    assert_eq!(job["error"]["code"], "no_tools");
    eventually("nothing is left", || workspace.browser_traces() == (0, 0)).await;
}
