//! What trying each tool against its site decides.

use serde_json::json;

use super::stock::*;
use super::tour::*;
use crate::support::*;

#[tokio::test]
async fn a_tool_is_proved_with_a_new_value_and_cut_down_to_what_matters() {
    let tour = Tour::of(|r| match r.query("shop") {
        Some(_) => Reply::json(rows(&matching(r.query("q")))),
        None => missing(),
    })
    .await;
    let tour = tour.fetches(
        "GET",
        "/api/items?q=amber&shop=north&skin=dark&tone=warm",
        &[("x-client", "web")],
        "",
    );
    let site = tour
        .fetches(
            "GET",
            "/api/items?q=cedar&shop=north&skin=dark&tone=cool",
            &[("x-client", "web")],
            "",
        )
        .compile()
        .await;
    let tool = site.tool("search_items");
    assert_eq!(tool["proof"]["verdict"], "proved");
    assert_eq!(tool["params"]["q"]["proof"], "proved");
    assert_eq!(
        tool["request"]["query"],
        json!({"q": "{{q}}", "shop": "north"})
    );
    assert_eq!(tool["request"].get("headers"), None);
    assert_eq!(tool["proof"]["fields"], json!(["id", "title", "craft"]));
    let is_new = |word: &str| !["amber", "cedar"].contains(&word);
    assert!(
        tool["proof"]["calls"]
            .as_array()
            .unwrap()
            .iter()
            .any(|call| call["q"].as_str().is_some_and(is_new))
    );
}

#[tokio::test]
async fn a_filter_that_was_always_sent_hides_no_rows_unless_the_entry_url_has_it() {
    for (entry, most, default) in [
        ("/", 99, None),
        ("/", PAGE, None),
        ("/api/items?craft=glazing", 99, Some("glazing")),
    ] {
        let tour = Tour::of(move |r| {
            let mut items = stock();
            items.retain(|item| r.query("craft").is_none_or(|craft| item.craft == craft));
            items.truncate(most);
            match r.path() {
                "/" => Reply::html("<p>Workshop"),
                _ => Reply::json(rows(&items)),
            }
        });
        let tour = tour.await.gets(entry).gets("/api/items?craft=glazing");
        let site = tour.gets("/api/items?craft=soldering").compile().await;
        let tool = site.tool("list_items");
        assert_eq!(tool["params"]["craft"]["default"], json!(default), "{tool}");
        assert_eq!(tool["proof"]["calls"][0], json!({}));
    }
}

#[tokio::test]
async fn a_page_size_that_other_requests_lacked_is_kept() {
    let tour = Tour::of(|r| {
        let mut items = matching(r.query("q"));
        items.truncate(number(r.query("limit"), 99));
        Reply::json(rows(&items))
    });
    let mut tour = tour.await;
    for query in [
        "limit=10",
        "limit=10&q=amber",
        "limit=10&q=cedar",
        "limit=10&q=loom",
        "q=kiln",
        "q=sextant",
        "q=easel",
        "q=basalt",
    ] {
        tour = tour.gets(&format!("/api/items?{query}"));
    }
    let site = tour.compile().await;
    assert_eq!(site.tool("search_items")["paging"]["first"], "10");
}

#[tokio::test]
async fn a_search_that_was_made_only_under_an_empty_record_is_tried_under_another() {
    let tour = Tour::of(|r| {
        let mut items = matching(r.query("q"));
        items.retain(|item| r.query("shelf_id") == Some((item.id % 2 + 4001).to_string()));
        Reply::json(json!({"items": rows(&items)}))
    });
    let mut tour = tour.await;
    for query in ["4001", "4002", "4000", "4000&q=amber", "4000&q=cedar"] {
        tour = tour.gets(&format!("/api/items?shelf_id={query}"));
    }
    let site = tour.compile().await;
    let tool = &site.spec["tools"][0];
    assert_eq!(tool["request"]["query"]["q"], "{{q}}", "{tool}");
}

#[tokio::test]
async fn a_search_that_ignores_its_word_fails_and_starts_disabled() {
    let tour = Tour::of(|_| Reply::json(rows(&stock()))).await;
    let site = tour.gets("/api/items?q=kiln").compile().await;
    let tool = site.tool("search_items");
    assert_eq!(tool["proof"]["verdict"], "failed");
    assert_eq!(
        tool["proof"]["reason"],
        "q made no difference to the answer"
    );
    assert_eq!(site.enabled(), [""; 0]);
}

#[tokio::test]
async fn without_a_proof_a_read_is_observed_and_enabled() {
    let tour = Tour::of(|_| Reply::json(rows(&stock()))).await;
    let site = tour.gets("/api/items").compile_unproved().await;
    assert_eq!(site.tool("list_items")["proof"]["verdict"], "observed");
    assert_eq!(site.enabled(), ["list_items"]);
    assert_eq!(site.server.targets(), [""; 0]);
}

#[tokio::test]
async fn a_setting_that_stops_a_search_from_jumping_to_a_record_is_kept() {
    let tour = Tour::of(
        |r| match (&matching(r.query("q"))[..], r.query("fulltext")) {
            ([only], None) => only.page(),
            (items, _) => page("Items", &cards(items)),
        },
    )
    .await;
    let site = tour.open("/items?q=kiln&fulltext=1").compile().await;
    assert_eq!(
        site.titles("search_items", json!({"q": "Ivory loom"}))
            .await,
        ["Ivory loom"]
    );
}

#[tokio::test]
async fn the_sites_own_heading_is_never_the_sign_of_a_missing_record() {
    let tour = Tour::of(|r| {
        let body = r
            .path()
            .strip_prefix("/items/")
            .and_then(by_id)
            .map(|item| format!("<h1>{}</h1><p>Serial {}", item.title, item.serial));
        Reply::html(format!(
            "<title>Workshop</title><main>{}</main>",
            body.unwrap_or("<h1>Workshop</h1><p>Welcome".into())
        ))
    })
    .await;
    let site = tour.open("/items/101").open("/items/102").compile().await;
    assert_eq!(
        site.data("get_item", json!({"id": 103})).await["title"],
        "Cedar easel"
    );
}

#[tokio::test]
async fn a_search_that_shows_nothing_without_a_word_requires_one() {
    let tour = Tour::of(|r| {
        let items = r.query("q").map_or(Vec::new(), |word| matching(Some(word)));
        page(
            "Items",
            &format!("<form><input name=q></form>{}", cards(&items)),
        )
    })
    .await;
    let site = tour
        .open("/items")
        .types("kiln")
        .loads("/items?q=kiln")
        .compile()
        .await;
    assert_eq!(site.tool("search_items")["params"]["q"]["required"], true);
}
