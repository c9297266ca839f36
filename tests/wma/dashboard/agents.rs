//! An agent's drafts and changes, in the page.

use serde_json::json;

use super::{Ui, registered, saved};

#[tokio::test]
async fn a_draft_and_a_change_are_shown_as_an_agents_and_decided() {
    let rows = json!([{"id": 1, "title": "Kiln Notes"}, {"id": 2, "title": "Ash"}]);
    let (_server, workspace) = registered(rows, [json!({})]).await;
    let agent = workspace.serve(&["site"]).await;
    let markup = "<img src=x onerror=alert(1)>";
    let tests = json!([{"arguments": {}, "expect": ["Kiln Notes"]}]);
    let draft =
        json!({"name": "list_notes", "description": markup, "url": "/notes", "tests": tests});
    let change = json!({"name": "list_items", "url": "/v2/items", "tests": tests});
    for written in [draft, change] {
        let outcome = agent.result("tool_draft", written).await;
        assert_eq!(outcome["verdict"], "proved", "{outcome}");
    }

    let ui = Ui::start(&workspace).await;
    let mut tab = ui.open("#/site/site/list_notes").await;
    tab.sees("#tool-1", "draft").await;
    tab.sees("#draft dl", "must hold \"Kiln Notes\"").await;
    tab.sees("#draft .diff", markup).await;
    let others = "document.querySelectorAll('#draft .diff > :not(ins), main img').length";
    assert_eq!(tab.eval(others).await, 0);
    tab.click("#switch").await;
    tab.until("!document.querySelector('#draft')").await;

    tab.sees("#tool-0", "change").await;
    tab.click("#tool-0").await;
    tab.sees("#change", "An agent has proposed").await;
    tab.sees("#change .diff", "/v2/items").await;
    tab.click("#dismiss-change").await;
    tab.until("!document.querySelector('#change')").await;
    tab.click("#undo").await;
    tab.click("#accept-change").await;
    tab.sees(".request", "/v2/items").await;
    tab.click("#save").await;
    tab.sees("#save", "Saved").await;
    let tools = &saved(&workspace)["tools"];
    assert_eq!(tools[0]["request"]["path"], "/v2/items");
    assert_eq!(tools[1]["enabled"], true);
    let site = ui.ask("GET /api/sites/site", json!(null)).await;
    assert_eq!(site["tools"][0]["change"], json!(null));
    assert_eq!(tab.errors, [""; 0]);
}
