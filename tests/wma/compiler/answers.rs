//! What a model reads.

use serde_json::{Value, json};

use super::stock::*;
use super::tour::*;
use crate::support::*;

#[tokio::test]
async fn no_rows_no_record_a_login_page_and_an_error_page_are_four_answers() {
    let tour = Tour::of(
        |r| match (r.path().strip_prefix("/items/"), r.query("q").as_deref()) {
            (Some(id), _) => by_id(id).map_or_else(
                || page("Nothing on this shelf", "<p>Try another.</p>"),
                |item| item.page(),
            ),
            (_, Some("private")) => page(
                "Sign in",
                "<form method=post><input name=user><input type=password name=pass></form>",
            ),
            (_, Some("broken")) => page("Something went wrong", ""),
            _ => page("Items", &cards(&matching(r.query("q")))),
        },
    )
    .await;
    let site = tour
        .open("/items")
        .types("kiln")
        .loads("/items?q=kiln")
        .open("/items/101")
        .open("/items/102")
        .compile()
        .await;
    let search = async |word| site.call("search_items", json!({"q": word})).await;
    assert_eq!(search("zzz").await, json!({"status": "ok", "data": []}));
    assert_eq!(
        site.call("get_item", json!({"id": 999})).await["error"]["code"],
        "not_found"
    );
    assert_eq!(search("private").await["error"]["code"], "login_required");
    assert_eq!(search("broken").await["error"]["code"], "site_error");
}

#[tokio::test]
async fn inline_images_come_only_when_asked_for() {
    let picture = format!("data:image/png;base64,{}", "A".repeat(400));
    let row = move |item: &Item| json!({"id": item.id, "title": item.title, "picture": picture, "url": format!("/items/{}", item.id)});
    let tour = Tour::of(move |_| Reply::json(stock().iter().map(&row).collect())).await;
    let site = tour.gets("/api/items").compile().await;
    let url = format!("{}/items/101", site.server.origin);
    assert_eq!(
        site.data("list_items", json!({})).await[0],
        json!({"id": 101, "title": "Amber kiln", "url": url})
    );
    let asked = site
        .data("list_items", json!({"fields": ["picture"]}))
        .await;
    assert_contains(&asked[0]["picture"], "data:image/png");
}

#[tokio::test]
async fn a_field_that_was_always_text_may_come_back_null() {
    let tour = Tour::of(|r| match r.query("q").as_deref() {
        Some("odd") => Reply::json(json!([{"id": 7, "title": "Odd one", "craft": null}])),
        _ => Reply::json(rows(&matching(r.query("q")))),
    })
    .await;
    let site = tour.gets("/api/items?q=kiln").compile().await;
    let client = site.workspace.serve(&["site"]).await;
    let result: Value = client.call("search_items", json!({"q": "odd"})).await;
    assert_eq!(result["data"], json!([{"id": 7, "title": "Odd one"}]));
}
