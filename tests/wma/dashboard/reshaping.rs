//! Renaming a tool's parts, and deleting it, in the page.

use serde_json::json;

use super::{Ui, library, saved};

#[tokio::test]
async fn a_parameter_and_a_field_are_renamed() {
    let (server, workspace) = library().await;
    let ui = Ui::start(&workspace).await;
    let mut tab = ui.open("#/site/site").await;
    tab.click("#rename-q").await;
    tab.write("limit").await;
    tab.sees("dialog .problem", "already has").await;
    tab.write("words").await;
    tab.press("Enter").await;
    tab.closed().await;
    tab.click("#field-name").await;
    tab.press("ArrowDown").await;
    tab.fill("#new-name", "note").await;
    tab.sees("dialog .problem", "already has").await;
    tab.write("name").await;
    tab.press("Enter").await;
    tab.closed().await;
    tab.click("#save").await;
    tab.sees("#save", "Saved").await;

    let call = [
        "call",
        "site",
        "list_items",
        "--args",
        r#"{"words": "ash"}"#,
    ];
    let result = workspace.run(&call).await.succeeded().json();
    assert_eq!(result["data"][0]["name"], "Kiln Notes");
    assert_eq!(server.requests()[0].query("q").unwrap(), "ash");
    assert_eq!(tab.errors, [""; 0]);
}

#[tokio::test]
async fn every_tool_is_deleted_after_asking_and_a_restore_brings_them_back() {
    let (_server, workspace) = library().await;
    let (ui, before) = (Ui::start(&workspace).await, saved(&workspace));
    let mut tab = ui.open("#/site/site/list_items").await;
    tab.click("#delete").await;
    tab.sees("dialog", "Delete list_items?").await;
    tab.press("Enter").await;
    tab.closed().await;
    tab.sees("#save", "Saved").await;
    for next in ["Stores a title.", "has no tools"] {
        tab.press("D").await;
        tab.click("dialog .danger").await;
        tab.sees(".pane", next).await;
    }
    tab.press("u").await;
    tab.sees(".pane h2", "save").await;
    tab.click("#delete").await;
    tab.click("dialog .danger").await;
    tab.sees("#save", "Save 2 edits").await;
    tab.click("#save").await;
    tab.sees("#save", "Saved").await;
    assert_eq!(saved(&workspace)["tools"], json!([]));
    assert_eq!(tab.errors, [""; 0]);

    let mut tab = ui.open("#/site/site").await;
    tab.sees(".tools", "No tools.").await;
    for key in ["j", "k", "r", "d", "D", "t", "u", "c"] {
        tab.press(key).await;
    }
    tab.sees("dialog", "Copy").await;
    assert_eq!(tab.errors, [""; 0]);
    workspace.run(&["restore", "site"]).await.succeeded();
    assert_eq!(saved(&workspace), before);
}
