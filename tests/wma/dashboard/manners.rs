//! Small things that a person expects of a page.

use serde_json::{Value, json};

use super::{Ui, library};
use crate::support::{Reply, Server, Workspace, assert_contains, spec};

#[tokio::test]
async fn limits_back_and_a_long_text_behave_as_expected() {
    let (server, workspace) = library().await;
    let ui = Ui::start(&workspace).await;
    let mut tab = ui.open("#/site/site").await;
    tab.click("#narrow-owner").await;
    tab.click("dialog .primary").await;
    tab.sees("dialog .problem", "Nothing is filled in").await;
    tab.press("Escape").await;
    tab.closed().await;
    tab.click("#narrow-limit").await;
    tab.click("#way-range").await;
    tab.fill("#limit-minimum", "1.5").await;
    tab.fill("#limit-maximum", "1.7").await;
    tab.press("Enter").await;
    tab.sees("dialog .problem", "takes whole numbers").await;
    tab.eval("history.back()").await;
    tab.sees("main h1", "Sites").await;
    tab.closed().await;
    tab.click("#site-site").await;
    tab.sees("#save", "Saved").await;

    let height = "document.querySelector('#argument-q').offsetHeight";
    let one_line = tab.eval(height).await.as_u64().unwrap();
    let text = format!("{}\nand a second line", "a long text ".repeat(12));
    tab.fill("#argument-q", &text).await;
    assert!(tab.eval(height).await.as_u64().unwrap() > 2 * one_line);
    tab.press("Enter").await;
    tab.sees("#result", "2 rows").await;
    assert_eq!(server.requests()[0].query("q"), Some(text));
    assert_eq!(tab.errors, [""; 0]);
}

#[tokio::test]
async fn a_try_turns_pages_both_ways_and_the_copied_config_reaches_what_it_reached() {
    let server = Server::start(|request| {
        Reply::json(match request.query("page").as_deref() {
            None | Some("1") => json!([{"title": "Ash"}, {"title": "Birch"}]),
            Some("2") => json!([{"title": "Cedar"}, {"title": "Damson"}]),
            Some(_) => json!([]),
        })
    })
    .await;
    let tool = json!({
        "request": {"query": {"page": "{{cursor}}"}},
        "paging": {"next": {"page": {"start": 1}}, "size": 2},
    });
    let workspace = Workspace::new();
    workspace.write("site.json", spec(&server.origin, [tool]).to_string());
    workspace.run(&["add", "site.json"]).await.succeeded();
    let mut command = Ui::command(&workspace);
    command.args(["--allow-local", &server.origin]);
    let ui = Ui::run(command).await;
    let mut tab = ui.open("#/site/site").await;
    for (button, row) in [("#try", "Ash"), ("#next", "Cedar"), ("#previous", "Birch")] {
        tab.click(button).await;
        tab.sees("#result", row).await;
    }
    tab.lacks("#previous").await;

    tab.click("#connect").await;
    tab.click("#client-cursor").await;
    let config: Value = serde_json::from_str(&tab.text("#config").await).unwrap();
    let arguments = config["mcpServers"]["site"]["args"].as_array().unwrap();
    let arguments: Vec<&str> = arguments.iter().filter_map(Value::as_str).collect();
    let client = workspace
        .serve(arguments.strip_prefix(&["serve"]).unwrap())
        .await;
    assert_contains(client.result("list_items", json!({})).await, "Birch");
    assert_eq!(tab.errors, [""; 0]);
}
