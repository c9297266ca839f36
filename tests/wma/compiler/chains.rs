//! Values that a site hands out are fetched when needed, and never frozen.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::json;

use super::stock::*;
use super::tour::*;
use crate::support::*;

/// A site whose handler is given a number, which goes up by one once the site is compiled.
async fn changing(handler: fn(&Request, usize) -> Reply, visit: fn(Tour) -> Tour) -> Site {
    let number = Arc::new(AtomicUsize::new(7731));
    let current = number.clone();
    let tour = Tour::of(move |r| handler(r, current.load(Ordering::SeqCst))).await;
    let site = visit(tour).compile().await;
    number.fetch_add(1, Ordering::SeqCst);
    let spec = site.spec.to_string().replace(&site.server.origin, "");
    assert!(!spec.contains("7731"), "{spec}");
    site
}

#[tokio::test]
async fn a_csrf_token_is_fetched_from_its_page() {
    let site = changing(
        |r, number| match (r.path(), format!("f3a9c1e07b5d{number}")) {
            ("/", token) => Reply::html(format!(
                "<meta name=csrf-token content={token}><script src=/app.js></script>"
            )),
            (_, token)
                if r.headers
                    .get("x-csrf-token")
                    .is_some_and(|sent| *sent == token) =>
            {
                Reply::json(rows(&matching(text(&body(r)["query"]))))
            }
            _ => Reply::json(json!({"error": "bad token"})).status(403),
        },
        |tour| {
            let headers = [
                ("content-type", "application/json"),
                ("x-csrf-token", "f3a9c1e07b5d7731"),
            ];
            tour.open("/").types("kiln").fetches(
                "POST",
                "/items/search",
                &headers,
                r#"{"query":"kiln"}"#,
            )
        },
    )
    .await;
    assert_eq!(
        site.titles("search_items", json!({"query": "loom"})).await,
        found("loom")
    );
}

#[tokio::test]
async fn a_build_id_in_a_path_is_fetched_from_its_page() {
    let site = changing(
        |r, number| match (r.path(), format!("Xk2pQ9vLm4Rt8Zw{number}")) {
            ("/", build) => Reply::html(format!(
                "<div id=app></div><script>start({{\"buildId\":\"{build}\"}})</script>"
            )),
            (path, build) if path == format!("/_data/{build}/items.json") => {
                Reply::json(rows(&matching(r.query("q"))))
            }
            _ => missing(),
        },
        |tour| {
            tour.open("/")
                .types("kiln")
                .gets("/_data/Xk2pQ9vLm4Rt8Zw7731/items.json?q=kiln")
        },
    )
    .await;
    assert_eq!(
        site.titles("search_items", json!({"q": "loom"})).await,
        found("loom")
    );
}

#[tokio::test]
async fn the_visitors_own_id_is_fetched_for_whoever_calls() {
    let site = changing(
        |r, id| match r.path() {
            "/" => shell(),
            "/api/me" => Reply::json(json!({"id": id, "name": "Ash", "plan": "basic"})),
            path if path == format!("/accounts/{id}/orders") => Reply::json(rows(&stock())),
            "/api/loans" if r.query("user_id") == Some(id.to_string()) => {
                Reply::json(rows(&stock()[..6]))
            }
            _ => missing(),
        },
        |tour| {
            tour.open("/")
                .quietly("GET", "/api/me", "")
                .gets("/accounts/7731/orders")
                .gets("/api/loans?user_id=7731")
        },
    )
    .await;
    assert_eq!(site.titles("list_orders", json!({})).await.len(), 35);
    assert_eq!(site.last_request().target, "/accounts/7732/orders");
    assert_eq!(site.titles("list_loans", json!({})).await.len(), 6);
}

#[tokio::test]
async fn a_count_that_happens_to_equal_an_id_does_not_supply_it() {
    let tour = Tour::of(|request| match request.path() {
        "/api/parts" => Reply::json(json!([
            {"id": 41, "title": "Amber kiln", "stock": 3},
            {"id": 42, "title": "Birch loom", "stock": 9},
        ])),
        "/api/parts/3" => Reply::json(json!({"id": 3, "title": "Lid for Amber kiln", "stock": 70})),
        "/api/parts/4" => Reply::json(json!({"id": 4, "title": "Flint", "stock": 12})),
        _ => Reply::html("<h1>Parts</h1>"),
    });
    let tour = tour.await.open("/").gets("/api/parts").gets("/api/parts/3");
    let site = tour.gets("/api/parts/4").compile_unproved().await;
    assert_eq!(site.params("get_part"), ["id"]);
}
