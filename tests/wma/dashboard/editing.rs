//! Reviewing a site in the page.

use serde_json::json;

use super::{Ui, library, registered, saved};
use crate::support::assert_contains;

#[tokio::test]
async fn a_tool_is_narrowed_tried_and_saved_and_a_server_picks_it_up() {
    let (server, workspace) = library().await;
    let client = workspace.serve(&["site", "--no-browser"]).await;
    let (ui, before) = (Ui::start(&workspace).await, saved(&workspace));
    let mut tab = ui.open("#/").await;
    tab.sees("#site-site", "1 of 2 tools on").await;
    tab.click("#site-site").await;

    tab.click("#rename").await;
    for (typed, refusal) in [("Find It", "a-z"), ("save", "already a tool")] {
        tab.write(typed).await;
        tab.sees("dialog .problem", refusal).await;
    }
    tab.write("find_books").await;
    tab.press("Enter").await;
    tab.closed().await;
    tab.click("#describe").await;
    tab.write("Finds books.").await;
    tab.click("dialog .primary").await;
    tab.closed().await;
    for (param, way, input, text) in [
        ("owner", "fixed", "#limit-fixed", "ada"),
        ("limit", "range", "#limit-maximum", "20"),
        ("limit", "default", "#limit-default", "5"),
        ("sort", "choices", "dialog .chip", ""),
    ] {
        tab.click(&format!("#narrow-{param}")).await;
        tab.click(&format!("#way-{way}")).await;
        match text {
            "" => tab.click(input).await,
            text => tab.fill(input, text).await,
        }
        tab.click("dialog .primary").await;
        tab.closed().await;
    }
    tab.click("#field-2").await;
    tab.sees("#save", "Save 7 edits").await;

    tab.fill("#argument-q", "clay & ash").await;
    tab.press("Enter").await;
    tab.sees("#result", "2 rows").await;
    let cells = "[...document.querySelectorAll('#result tr')].map(row => row.innerText)";
    let rows = ["id\ttitle", "9007199254740993\tKiln Notes", "2\t窯の本"];
    assert_eq!(tab.eval(cells).await, json!(rows));
    let sent = &server.requests()[0];
    let values = ["q", "limit", "owner"].map(|key| sent.query(key).unwrap());
    assert_eq!(values, ["clay & ash", "5", "ada"]);
    tab.fill("#argument-limit", "21").await;
    tab.click("#try").await;
    tab.sees("#result .bad", "20").await;
    assert_eq!((server.requests().len(), saved(&workspace)), (1, before));

    tab.click("#save").await;
    tab.sees("#save", "Saved").await;
    let shown = "JSON.parse(document.querySelector('details pre').textContent)";
    let (shown, served) = (tab.eval(shown).await, client.tools().await.remove(0));
    assert_eq!(shown, served);
    assert_eq!(served["name"], "find_books");
    assert_eq!(served["description"], "Finds books.");
    let arguments = &served["inputSchema"]["properties"];
    assert_eq!(arguments["sort"]["enum"], json!(["old", "best"]));
    assert_eq!(arguments["owner"], json!(null));

    tab.click("#connect").await;
    tab.click("#client-codex").await;
    tab.click("#copy").await;
    tab.sees("#copy", "Copied").await;
    let printed = workspace
        .run(&["config", "site", "--client", "codex"])
        .await;
    let copied = tab.eval("navigator.clipboard.readText()").await;
    assert_eq!(copied, printed.stdout.trim_end());
    assert_eq!(tab.errors, [""; 0]);
}

#[tokio::test]
async fn by_keyboard_a_write_is_enabled_and_sent_only_after_asking() {
    let (server, workspace) = library().await;
    let ui = Ui::start(&workspace).await;
    let mut tab = ui.open("#/site/site").await;
    tab.sees(".pane h2", "list_items").await;
    tab.press("/").await;
    tab.write("write").await;
    tab.until("document.querySelectorAll('.tools a').length === 1")
        .await;
    tab.press("Enter").await;
    tab.press("t").await;
    tab.sees("#result", "not_sent").await;

    tab.press(" ").await;
    tab.sees("dialog", &format!("POST {}/items", server.origin))
        .await;
    tab.press("Enter").await;
    tab.closed().await;
    tab.sees("#save", "Saved").await;
    for undoes in [true, false] {
        tab.press(" ").await;
        tab.press("Tab").await;
        tab.press("Enter").await;
        tab.sees(".site-head", "1 write on").await;
        if undoes {
            tab.press("u").await;
            tab.sees("#toast", "Undone: enable save").await;
        }
    }
    tab.press("s").await;
    tab.sees("#save", "Saved").await;
    assert_eq!(server.targets(), [""; 0]);

    tab.click("#send").await;
    tab.sees("dialog", "Salt").await;
    tab.click("dialog .danger").await;
    tab.sees("#result", "accepted").await;
    assert_eq!(server.requests()[0].body, r#"{"title":"Salt"}"#);
    workspace
        .run(&["call", "site", "save", "title=x"])
        .await
        .succeeded();
    tab.press("?").await;
    tab.sees("dialog", "Filter the tools").await;
    assert_eq!(tab.errors, [""; 0]);
}

#[tokio::test]
async fn a_spec_that_changed_on_disk_is_not_overwritten_and_no_edit_is_lost() {
    let (_server, workspace) = library().await;
    let ui = Ui::start(&workspace).await;
    let mut tab = ui.open("#/site/site").await;
    tab.click("#switch-0").await;
    tab.sees("#save", "Save 1 edit").await;
    workspace
        .run(&["rename", "site", "save", "store"])
        .await
        .succeeded();
    let on_disk = saved(&workspace);
    tab.eval("document.querySelector('#save').remove(), location.reload()")
        .await;
    tab.click("#save").await;
    tab.sees(".banner", "so nothing was saved").await;
    assert_eq!(saved(&workspace), on_disk);

    tab.click("#reload").await;
    tab.sees(".tools", "store").await;
    tab.click("#save").await;
    tab.sees("#save", "Saved").await;
    let tools = &saved(&workspace)["tools"];
    assert_eq!(tools[0]["enabled"], false);
    assert_eq!(tools[1]["name"], "store");
}

#[tokio::test]
async fn a_drifted_tool_shows_its_health_and_its_repair_can_be_accepted() {
    let fields = json!({
        "result": {"at": "/old", "fields": {"id": {"at": "/id"}}},
        "proof": {"fields": ["id"]},
    });
    let (_server, workspace) = registered(json!({"new": [{"id": 1}]}), [fields]).await;
    let health = async || workspace.run(&["list", "--json"]).await.json()[0]["health"].clone();
    assert_eq!(health().await, "unchecked");
    workspace.run(&["check", "site"]).await.exited(1);
    assert_eq!(health().await, "drifted");
    let before = saved(&workspace)["tools"][0].clone();
    let mut after = before.clone();
    after["result"]["at"] = json!("/new");
    let repair = json!({"before": before, "after": after, "drift": "No rows.", "notes": []});
    std::fs::create_dir(workspace.path("home/repairs")).unwrap();
    let repairs = json!({"format_version": 1, "items": [repair]});
    workspace.write("home/repairs/site.json", repairs.to_string());
    let list = workspace.run(&["list"]).await;
    assert_contains(list.stdout, "drifted (");
    assert_contains(list.stderr, "1 repair waiting");

    let ui = Ui::start(&workspace).await;
    let mut tab = ui.open("#/site/site").await;
    tab.sees(".title", "drifted").await;
    tab.sees(".diff del", "/old").await;
    tab.sees(".diff ins", "/new").await;
    tab.click("#accept").await;
    tab.sees("#save", "Save 1 edit").await;
    tab.click("#save").await;
    tab.sees("#save", "Saved").await;
    workspace
        .run(&["call", "site", "list_items"])
        .await
        .succeeded();
    workspace.run(&["restore", "site"]).await.succeeded();
    assert_eq!(saved(&workspace)["tools"][0]["result"]["at"], "/old");
}

#[tokio::test]
async fn g9_markup_from_a_site_or_a_spec_is_shown_as_text_and_nothing_is_loaded_from_outside() {
    let markup = "<img src=/planted onerror=window.planted=1><b>bold</b>";
    let tool = json!({
        "description": format!("`{markup}` {markup}"),
        "params": {"q": {"type": "string", "description": markup, "enum": [markup]}},
        "request": {"query": {"q": "{{q}}", "x": markup}},
        "proof": {"verdict": "failed", "reason": markup},
    });
    let rows = json!([{markup: markup, "link": "javascript:planted=1", "turned": "a\u{202e}b"}]);
    let (_server, workspace) = registered(rows, [tool]).await;
    let ui = Ui::start(&workspace).await;
    let mut tab = ui.open("#/site/site").await;
    tab.click("#try").await;
    for part in [
        "#result td",
        ".description",
        ".argument",
        ".request",
        ".notice",
    ] {
        tab.sees(part, markup).await;
    }
    tab.sees("#result", r"a\u{202e}b").await;
    tab.click("#narrow-q").await;
    tab.sees("dialog", markup).await;
    let planted =
        "[document.querySelectorAll('main img, dialog img, b, td a').length, 'planted' in window]";
    assert_eq!(tab.eval(planted).await, json!([0, false]));
    let own = format!("http://{}/", ui.host);
    let is_own = |url: &String| url.starts_with(&own) && !url.contains("planted");
    assert!(
        tab.requests.len() > 10 && tab.requests.iter().all(is_own),
        "{:?}",
        tab.requests
    );
    assert_eq!(tab.errors, [""; 0]);
}

#[tokio::test]
async fn the_page_follows_the_theme_fits_a_narrow_window_and_asks_for_its_link() {
    let (_server, workspace) = library().await;
    let ui = Ui::start(&workspace).await;
    let mut tab = ui.open("#/site/site").await;
    let is_dark = "getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0] < 100";
    for (scheme, expected) in [("light", false), ("dark", true)] {
        let media = json!({"features": [{"name": "prefers-color-scheme", "value": scheme}]});
        tab.send("Emulation.setEmulatedMedia", media).await;
        assert_eq!(tab.eval(is_dark).await, expected);
    }
    tab.click("#theme").await;
    assert_eq!(tab.eval(is_dark).await, false);

    let size = json!({"width": 360, "height": 700, "deviceScaleFactor": 1, "mobile": false});
    tab.send("Emulation.setDeviceMetricsOverride", size).await;
    tab.click("#tool-0").await;
    tab.until("document.querySelector('#try').checkVisibility()")
        .await;
    tab.click("#try").await;
    tab.sees("#result", "2 rows").await;
    let overflows = "[...document.querySelectorAll('html, main, .pane')].some(e => e.scrollWidth > e.clientWidth)";
    assert_eq!(tab.eval(overflows).await, false);

    assert_eq!(tab.eval("location.hash").await, "#/site/site/list_items");
    tab.eval("sessionStorage.clear(), location.reload()").await;
    tab.sees("main", "Open the whole link").await;
}

#[tokio::test]
async fn health_is_fresh_beside_an_unsaved_edit_and_a_failed_try_takes_it_back() {
    let other = json!({"name": "other", "effect": "write", "request": {"method": "POST"}});
    let (server, workspace) = registered(json!([{"id": 1}]), [json!({}), other]).await;
    let ui = Ui::start(&workspace).await;
    let mut tab = ui.open("#/site/site").await;
    tab.click("#describe").await;
    tab.write("Lists all.").await;
    tab.click("dialog .primary").await;
    tab.closed().await;
    tab.fill("#filter", "healthy").await;
    tab.sees(".tools", "No tool matches").await;
    workspace.run(&["check", "site"]).await.succeeded();
    tab.sees(".tools", "list_items").await;
    assert!(!tab.text(".tools").await.contains("other"));
    tab.reload().await;
    tab.sees(".title", "healthy").await;
    tab.sees("#save", "Save 1 edit").await;

    // The check has also written a proof into the file.
    tab.click("#reload").await;
    tab.lacks(".banner .bad").await;
    drop(server);
    tab.click("#try").await;
    tab.sees(".title", "unreachable").await;
}

#[tokio::test]
async fn a_try_shows_the_total_and_the_notes() {
    let answer = json!({"rows": [{"id": 1}, {"id": 2}], "total": 95});
    let tool = json!({"result": {"at": "/rows", "total": {"json": "/total"}}});
    let (_server, workspace) = registered(answer, [tool]).await;
    let ui = Ui::start(&workspace).await;
    let mut tab = ui.open("#/site/site").await;
    tab.click("#try").await;
    tab.sees("#result", "2 rows · 95 in all").await;
    tab.sees("#result .notice.warn", "95").await;
}
