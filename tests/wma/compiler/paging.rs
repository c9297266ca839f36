//! Every way of paging ends up behind `cursor`.

use serde_json::{Value, json};

use super::stock::*;
use super::tour::*;
use crate::support::*;

async fn walks_the_whole_stock(tour: Tour) {
    let site = tour.compile().await;
    assert_eq!(site.enabled(), ["list_items"]);
    assert_eq!(site.params("list_items"), [""; 0]);
    assert_eq!(site.titles("list_items", json!({})).await, titles(&stock()));
}

fn numbered(request: &Request) -> Value {
    rows(from(
        &stock(),
        (number(request.query("page"), 1) - 1) * PAGE,
    ))
}

#[tokio::test]
async fn by_page_number() {
    let tour = Tour::of(|r| Reply::json(numbered(r))).await;
    walks_the_whole_stock(tour.gets("/api/items?page=1").gets("/api/items?page=2")).await;
}

#[tokio::test]
async fn by_offset_in_a_posted_body() {
    let tour = Tour::of(|r| {
        Reply::json(rows(from(
            &stock(),
            body(r)["offset"].as_u64().unwrap() as usize,
        )))
    })
    .await;
    walks_the_whole_stock(tour.posts("/api/items/filter", json!({"limit": 10, "offset": 0}))).await;
}

#[tokio::test]
async fn by_the_id_of_the_last_row() {
    let tour =
        Tour::of(|r| Reply::json(rows(from(&stock(), number(r.query("after"), 100) - 100)))).await;
    walks_the_whole_stock(tour.gets("/api/items").gets("/api/items?after=110")).await;
}

#[tokio::test]
async fn by_a_token_that_the_capture_never_sent() {
    let tour = Tour::of(|r| {
        let offset = number(
            r.query("pageToken").map(|token| token.replace("from-", "")),
            0,
        );
        let token = (offset + PAGE < 35).then(|| format!("from-{}", offset + PAGE));
        Reply::json(json!({"items": rows(from(&stock(), offset)), "nextPageToken": token}))
    })
    .await;
    walks_the_whole_stock(tour.gets("/api/items")).await;
}

#[tokio::test]
async fn by_a_link_header() {
    let tour = Tour::of(|r| match number(r.query("page"), 1) {
        page @ 1..4 => Reply::json(numbered(r)).header(
            "link",
            &format!("</api/items?page={}>; rel=\"next\"", page + 1),
        ),
        _ => Reply::json(numbered(r)),
    })
    .await;
    walks_the_whole_stock(tour.gets("/api/items")).await;
}

#[tokio::test]
async fn by_a_url_in_the_answer() {
    let tour = Tour::of(|r| {
        let page = number(r.query("page"), 1);
        Reply::json(json!({"next": (page < 4).then(|| format!("/api/items?page={}", page + 1)), "results": numbered(r)}))
    }).await;
    walks_the_whole_stock(tour.gets("/api/items")).await;
}

#[tokio::test]
async fn by_a_next_link_to_a_path_of_its_own() {
    let tour = Tour::of(|r| {
        let at = number(r.path().split('/').nth(3).map(str::to_owned), 1);
        let next = (at < 4).then(|| format!("<a href='/items/page/{}/'>Weiter</a>", at + 1));
        page(
            "Items",
            &(cards(from(&stock(), (at - 1) * PAGE)) + &next.unwrap_or_default()),
        )
    })
    .await;
    walks_the_whole_stock(tour.open("/items/").open("/items/page/2/")).await;
}

#[tokio::test]
async fn a_page_past_the_end_that_repeats_the_last_one_ends_the_walk() {
    let tour = Tour::of(|r| {
        Reply::json(rows(from(
            &stock(),
            (number(r.query("page"), 1).min(3) - 1) * PAGE,
        )))
    })
    .await;
    let site = tour
        .gets("/api/items?page=1")
        .gets("/api/items?page=2")
        .compile()
        .await;
    assert_eq!(
        site.titles("list_items", json!({})).await,
        titles(&stock()[..30])
    );
}

#[tokio::test]
async fn a_search_goes_on_though_the_captures_search_had_one_page() {
    let tour = Tour::of(|r| {
        let (items, offset) = (matching(r.query("q")), number(r.query("offset"), 0));
        let next = items.get(offset + PAGE).map(|_| {
            format!(
                "<a href='/items?q=n&offset={}'>nächste 10</a>",
                offset + PAGE
            )
        });
        page(
            "Items",
            &(cards(from(&items, offset)) + &next.unwrap_or_default()),
        )
    })
    .await;
    let site = tour.open("/items?q=kiln").compile().await;
    assert_eq!(
        site.titles("search_items", json!({"q": "n"})).await,
        found("n")
    );
}

#[tokio::test]
async fn by_an_offset_that_only_a_limit_hints_at() {
    let tour = Tour::of(|r| Reply::json(rows(from(&stock(), number(r.query("offset"), 0))))).await;
    let site = tour.gets("/api/items?limit=10").compile().await;
    assert_eq!(site.titles("list_items", json!({})).await, titles(&stock()));
    let tour = Tour::of(|_| Reply::json(rows(from(&stock(), 0)))).await;
    let site = tour.gets("/api/items?limit=10").compile().await;
    assert_eq!(site.tool("list_items").get("paging"), None);
}

#[tokio::test]
async fn not_by_a_time_that_rows_share() {
    let tour = Tour::of(|r| {
        let mut rows = rows(from(&stock(), number(r.query("start"), 0)));
        rows.as_array_mut()
            .unwrap()
            .iter_mut()
            .for_each(|row| row["created"] = "2026-01-02T03:04".into());
        Reply::json(rows)
    })
    .await;
    walks_the_whole_stock(
        tour.gets("/api/items")
            .gets("/api/items?start=10&before=2026-01-02T03:04"),
    )
    .await;
}

#[tokio::test]
async fn not_by_a_link_to_the_next_chapter() {
    let tour = Tour::of(|_| {
        page(
            "Items",
            &(cards(&stock()) + "<a rel=next href=/items/amber-kiln/>Next</a>"),
        )
    })
    .await;
    let site = tour.open("/items/").compile_unproved().await;
    assert_eq!(site.tool("list_items").get("paging"), None);
}

#[tokio::test]
async fn a_page_size_that_one_request_chose_does_not_end_the_others() {
    let tour = Tour::of(|r| {
        let (at, size) = (
            number(r.query("page"), 1),
            number(r.query("per_page"), PAGE),
        );
        let next =
            (at * size < 35).then(|| format!("<a rel=next href='/items?page={}'>Next</a>", at + 1));
        page(
            "Items",
            &(cards(stock().chunks(size).nth(at - 1).unwrap()) + &next.unwrap_or_default()),
        )
    })
    .await;
    walks_the_whole_stock(tour.open("/items").open("/items?per_page=25")).await;
}
