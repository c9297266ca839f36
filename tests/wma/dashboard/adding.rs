//! Adding a site in the page.

use serde_json::json;
use tokio::net::TcpListener;

use super::club::{Club, books};
use super::{Ui, library};
use crate::support::{Workspace, eventually};

#[tokio::test]
async fn a_dropped_har_keeps_the_form_names_a_mismatch_sends_nothing_and_is_not_kept() {
    let (Club { server, .. }, workspace) = (Club::start().await, Workspace::new());
    let content = json!({"mimeType": "application/json", "text": books().to_string()});
    let headers = json!([{"name": "content-type", "value": "application/json"}]);
    let entry = json!({
        "request": {"method": "GET", "url": format!("{}/api/books", server.origin)},
        "response": {"status": 200, "headers": headers, "content": content},
    });
    let har = json!({"log": {"entries": [entry]}});
    workspace.write("visit.har", har.to_string());
    workspace.write("notes.txt", "no log");
    let ui = Ui::start(&workspace).await;
    let mut tab = ui.open("#/add").await;
    tab.fill("#url", "https://left-over.invalid").await;
    tab.fill("#id", "books").await;
    let mismatch = "no request to https://left-over.invalid";
    for (file, outcome) in [("notes.txt", "notes.txt: "), ("visit.har", mismatch)] {
        tab.drop_file(&workspace.path(file)).await;
        tab.sees(".drop", file).await;
        assert_eq!(tab.text("#id").await, "books");
        tab.click("#start").await;
        tab.sees("#jobs .bad", outcome).await;
    }

    tab.fill("#url", " ").await;
    tab.click("#start").await;
    tab.sees("#jobs .notice", "Compiled 1 tool").await;
    tab.sees("#jobs", "a file cannot open it").await;
    assert!(!tab.text("#jobs").await.contains("--"));
    tab.click("#jobs a.primary").await;
    tab.sees("#crumb", "books").await;
    tab.click("#try").await;
    tab.sees("#result .bad", "wma ui --allow-local").await;
    assert_eq!(server.targets(), [""; 0]);
    assert_eq!(workspace.browser_traces(), (0, 0));
}

#[tokio::test]
async fn one_site_is_added_at_a_time_and_its_failure_is_shown_on_any_page() {
    let silent = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let (_server, workspace) = library().await;
    workspace.write("later.har", "{}");
    let ui = Ui::start(&workspace).await;
    let mut tab = ui.open("#/add").await;
    tab.fill("#url", "ftp://files.test").await;
    tab.press("Enter").await;
    tab.sees("#jobs .bad", "not a URL that wma can open").await;
    let address = silent.local_addr().unwrap().to_string();
    tab.fill("#url", &address).await;
    tab.fill("#id", "site").await;
    tab.press("Enter").await;
    tab.sees("#jobs .bad", "Type another Id").await;
    assert!(!tab.text("#jobs").await.contains("--id"));

    tab.fill("#id", "silent").await;
    tab.press("Enter").await;
    let _waiting = silent.accept().await.unwrap();
    tab.drop_file(&workspace.path("later.har")).await;
    tab.sees(".drop", "later.har").await;
    tab.click("#start").await;
    tab.sees("#refusal", "Another job is running").await;
    tab.click(".brand").await;
    tab.sees("main h1", "Sites").await;
    tab.click("#stop").await;
    tab.sees("#jobs .bad", "No usable tool").await;
    tab.click("main .primary").await;
    tab.sees(".drop", "later.har").await;
    assert_eq!(tab.text("#url").await, address);

    tab.reload().await;
    tab.sees("#jobs .bad", "No usable tool").await;
    tab.click("#jobs .dismiss").await;
    tab.lacks("#jobs .job").await;
    tab.click("#all-jobs").await;
    tab.sees("#history", "No usable tool").await;
    tab.sees("#history", "Type another Id").await;
    eventually("nothing is left", || workspace.browser_traces() == (0, 0)).await;
    assert_eq!(tab.errors, [""; 0]);
}
