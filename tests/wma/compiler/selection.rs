//! Which requests become tools, and which tools start enabled.

use serde_json::json;

use super::stock::*;
use super::tour::*;
use crate::support::*;

#[tokio::test]
async fn analytics_error_reports_and_heartbeats_give_no_tool_and_a_reason() {
    let tour = Tour::of(|r| match r.path() {
        "/" => shell(),
        "/api/items" => Reply::json(rows(&stock())),
        _ => Reply::json(json!({"ok": true, "received": "thank you"})),
    })
    .await;
    let tour =
        tour.open("/")
            .gets("/api/items")
            .quietly("POST", "/api/track", r#"{"event":"view"}"#);
    let tour = tour.quietly("POST", "/api/5/envelope/", "{}").quietly(
        "POST",
        "/log/errors",
        r#"{"stack":"at main"}"#,
    );
    let site = tour
        .quietly("GET", "/api/heartbeat", "")
        .quietly("GET", "/api/status", "")
        .compile()
        .await;
    assert_eq!(site.tools().len(), 1);
    let explained = site
        .workspace
        .run(&["tools", "site", "--explain"])
        .await
        .succeeded()
        .stdout;
    for expected in [
        "+10: the page displayed its data",
        "/api/heartbeat",
        "/api/track: a POST whose answer was not the page's data",
        "an empty shell",
    ] {
        assert_contains(&explained, expected);
    }
}

#[tokio::test]
async fn at_most_25_tools_start_enabled_and_the_goals_come_first() {
    let tour = Tour::of(|r| {
        Reply::json(
            stock()
                .iter()
                .map(|item| json!({"id": item.id, "title": r.path().to_owned() + &item.title, "shelf": 1}))
                .collect(),
        )
    })
    .await;
    let kinds = ('a'..='z')
        .map(|letter| format!("{letter}parts"))
        .chain(["invoices".to_owned(), "zones".to_owned()]);
    let tour = kinds.fold(tour.goal("Find an invoice"), |tour, kind| {
        tour.gets(&format!("/api/{kind}"))
    });
    let site = tour.compile_unproved().await;
    assert_eq!((site.tools().len(), site.enabled().len()), (28, 25));
    assert_eq!(site.enabled()[0], "list_invoices");
}

#[tokio::test]
async fn an_answer_that_a_har_file_did_not_keep_gives_an_observed_tool_and_a_count() {
    let server =
        Server::start(|r| Reply::json(json!({"results": rows(&matching(r.query("q")))}))).await;
    let entry = json!({
        "request": {"method": "GET", "url": format!("{}/api/items?q=kiln", server.origin)},
        "response": {"status": 200, "content": {"mimeType": "application/json", "size": 412}},
    });
    let workspace = Workspace::new();
    workspace.write("export", json!({"log": {"entries": [entry]}}).to_string());
    let run = workspace
        .run(&[
            "import",
            "export",
            "--id",
            "site",
            "--entry",
            &server.origin,
        ])
        .await
        .succeeded();
    assert_contains(&run.stdout, "not proved");
    assert_contains(&run.stdout, "no body");
    let spec: serde_json::Value = serde_json::from_str(&workspace.read("site.wma.json")).unwrap();
    let call = workspace
        .run(&[
            "call",
            "site",
            spec["tools"][0]["name"].as_str().unwrap(),
            "q=loom",
        ])
        .await;
    assert_contains(call.succeeded().stdout, "Basalt loom");
}

#[tokio::test]
async fn a_record_that_only_repeats_part_of_another_starts_off() {
    let tour = Tour::of(|r| {
        let parts: Vec<&str> = r.path().split('/').skip(2).collect();
        let item = parts.get(1).and_then(|id| by_id(id));
        match (item, parts.get(2).copied()) {
            (Some(item), None) => Reply::json(item.record()),
            (Some(item), Some("card")) => {
                Reply::json(json!({"title": item.title, "craft": item.craft}))
            }
            (None, _) if parts == ["items"] => Reply::json(rows(&stock())),
            _ if r.path() == "/" => shell(),
            _ => missing(),
        }
    });
    let mut tour = tour.await.open("/").gets("/api/items");
    for id in [101, 102] {
        tour = tour.clicks("Open").gets(&format!("/api/items/{id}"));
        tour = tour.gets(&format!("/api/items/{id}/card"));
    }
    let site = tour.compile().await;
    assert_eq!(site.enabled().len(), 2, "{:?}", site.enabled());
    assert_contains(
        &site.tool("get_item_card")["evidence"],
        "another tool gives the same data",
    );
}
