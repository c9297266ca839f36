//! What the compiler learns of a listing's length.

use serde_json::{Value, json};

use super::{Walk, numbered, slice};
use crate::compiler::stock::{self, cards, matching, number, rows, stock};
use crate::compiler::tour::{Site, Tour};
use crate::support::{Reply, Request};

async fn walk(site: &Site, arguments: Value) -> Walk {
    let tool = site.enabled()[0];
    Walk::of(arguments, async |a| site.call(tool, a).await).await
}

#[track_caller]
fn assert_whole(walk: &Walk, length: u64, total: Option<u64>) {
    assert_eq!((walk.rows.len() as u64, &walk.notes[..]), (length, &[][..]));
    assert!(
        walk.totals.iter().all(|own| *own == json!(total)),
        "{:?}",
        walk.totals
    );
}

/// At most 20 of 87 rows, whatever is asked for.
fn capped(request: &Request) -> Vec<Value> {
    let size = number(request.query("limit"), 20).min(20);
    slice(
        &numbered(1..=87),
        (number(request.query("page"), 1) - 1) * size,
        size,
    )
    .to_vec()
}

#[tokio::test]
async fn a_site_that_gives_fewer_rows_than_were_asked_for_is_read_to_its_end() {
    for proved in [true, false] {
        let tour =
            Tour::of(|r| Reply::json(json!({"total": 87, "total_pages": 5, "items": capped(r)})))
                .await;
        let tour = tour
            .gets("/api/items?page=1&limit=50")
            .gets("/api/items?page=2&limit=50");
        let site = if proved {
            tour.compile().await
        } else {
            tour.compile_unproved().await
        };
        assert_whole(&walk(&site, json!({})).await, 87, Some(87));
    }
}

#[tokio::test]
async fn a_total_is_found_under_any_name_by_counting() {
    let answer = |r: &Request| json!({"kesto": 140, "yhteensa": 87, "rivit": capped(r)});
    let tour = Tour::of(move |r| Reply::json(answer(r))).await;
    let site = tour
        .gets("/api/items?page=1")
        .gets("/api/items?page=2")
        .compile()
        .await;
    assert_whole(&walk(&site, json!({})).await, 87, Some(87));
}

#[tokio::test]
async fn a_total_may_be_in_a_header() {
    let tour = Tour::of(|r| Reply::json(json!(capped(r))).header("x-total-count", "87")).await;
    let site = tour.gets("/api/items?page=1").compile().await;
    assert_whole(&walk(&site, json!({})).await, 87, Some(87));
}

#[tokio::test]
async fn a_row_that_the_site_counts_and_hides_ends_nothing_and_is_noted() {
    let tour = Tour::of(|r| {
        let shown: Vec<Value> = capped(r)
            .into_iter()
            .filter(|row| row["id"] != 45)
            .collect();
        Reply::json(json!({"total": 87, "items": shown}))
    })
    .await;
    let site = tour
        .gets("/api/items?page=1")
        .gets("/api/items?page=2")
        .compile()
        .await;
    let walk = walk(&site, json!({})).await;
    assert_eq!(
        (walk.rows.len(), walk.notes),
        (86, vec!["partial".to_owned()])
    );
}

#[tokio::test]
async fn the_total_is_that_of_the_search_and_not_of_the_site() {
    let tour = Tour::of(|r| {
        let (found, from) = (matching(r.query("q")), number(r.query("offset"), 0));
        let page = stock::from(&found, from);
        Reply::json(
            json!({"total": 35, "count": page.len(), "osumat": found.len(), "items": rows(page)}),
        )
    })
    .await;
    let tour = tour
        .open("/api/items?q=a&offset=0")
        .gets("/api/items?q=kiln&offset=0");
    let site = tour.gets("/api/items?q=amber&offset=0").compile().await;
    let found = matching(Some("n".to_owned())).len() as u64;
    assert_whole(&walk(&site, json!({"q": "n"})).await, found, Some(found));
}

#[tokio::test]
async fn a_bills_total_is_no_count() {
    let lines: Vec<Value> = (1..=10)
        .map(|n| json!({"id": n, "title": format!("Jug {n}"), "cents": 300}))
        .collect();
    let tour = Tour::of(move |_| Reply::json(json!({"total": 3000, "items": lines}))).await;
    let site = tour.gets("/api/items").compile().await;
    assert_whole(&walk(&site, json!({})).await, 10, None);
}

#[tokio::test]
async fn a_pages_total_is_read_in_any_language() {
    let tour = Tour::of(|r| {
        let (found, at) = (matching(r.query("q")), number(r.query("sivu"), 1));
        let (from, all, word) = ((at - 1) * 10, found.len(), r.query("q").unwrap_or_default());
        let link = |page| format!("<a href='/items?q={word}&sivu={page}'>{page}</a> ");
        let pager: String = (1..=all.div_ceil(10)).map(link).collect();
        let said = format!(
            "<p class=tila>Tuotteet {}–{} kaikkiaan <b>{all}</b></p>",
            from + 1,
            all.min(from + 10)
        );
        let rest = format!("<div>{pager}</div><footer>Perustettu 1987</footer>");
        stock::page("Items", &(said + &cards(stock::from(&found, from)) + &rest))
    })
    .await;
    let site = tour.open("/items").open("/items?q=kiln").compile().await;
    assert_whole(&walk(&site, json!({})).await, 35, Some(35));
    assert_whole(&walk(&site, json!({"q": "amber"})).await, 5, Some(5));
}

#[tokio::test]
async fn a_total_shows_that_there_are_pages_which_the_capture_never_asked_for() {
    for start in [0, 1] {
        let tour = Tour::of(move |r| {
            let from = (number(r.query("page"), start) - start) * 5;
            Reply::json(json!({"total": 23, "items": slice(&numbered(1..=23), from, 5)}))
        })
        .await;
        let walk = walk(&tour.gets("/api/items").compile().await, json!({})).await;
        assert_whole(&walk, 23, Some(23));
        assert_eq!(walk.ids(), Vec::from_iter(1..=23));
    }
}

#[tokio::test]
async fn a_page_size_that_is_left_out_does_not_end_the_listing() {
    let tour = Tour::of(|r| {
        let (from, size) = (number(r.query("offset"), 0), number(r.query("limit"), 5));
        Reply::json(json!(slice(&numbered(1..=23), from, size)))
    })
    .await;
    let tour = tour
        .gets("/api/items?offset=0&limit=10")
        .gets("/api/items?offset=10");
    let site = tour.gets("/api/items?offset=15").compile().await;
    assert_whole(&walk(&site, json!({})).await, 23, None);
}

#[tokio::test]
async fn a_request_that_only_counts_does_not_set_the_size() {
    let tour = Tour::of(|r| {
        let (from, size) = (number(r.query("offset"), 0), number(r.query("limit"), 5));
        Reply::json(json!({"total": 35, "items": rows(slice(&stock(), from, size))}))
    })
    .await;
    let tour = tour
        .gets("/api/items?offset=0&limit=1")
        .gets("/api/items?offset=0&limit=100");
    let walk = walk(&tour.compile().await, json!({})).await;
    assert_whole(&walk, 35, Some(35));
    assert_eq!(walk.totals.len(), 1);
}

#[tokio::test]
async fn a_listing_with_only_a_limit_grows_it() {
    let tour =
        Tour::of(|r| Reply::json(rows(slice(&stock(), 0, number(r.query("limit"), 5))))).await;
    let site = tour.gets("/api/items?limit=10").compile().await;
    let walk = walk(&site, json!({})).await;
    assert_eq!((walk.ids(), walk.notes), (Vec::from_iter(101..136), vec![]));
}

#[tokio::test]
async fn a_listing_that_cannot_go_on_says_so_when_it_is_cut() {
    for states_total in [true, false] {
        let tour = Tour::of(move |r| {
            let found = matching(r.query("q"));
            let total = states_total.then_some(found.len());
            Reply::json(json!({"total": total, "items": rows(stock::from(&found, 0))}))
        })
        .await;
        let site = tour
            .gets("/api/items?q=an")
            .gets("/api/items?q=e")
            .gets("/api/items?q=kiln")
            .compile()
            .await;
        assert_eq!(walk(&site, json!({"q": "n"})).await.notes, ["partial"]);
        assert_whole(
            &walk(&site, json!({"q": "amber"})).await,
            5,
            states_total.then_some(5),
        );
    }
}

#[tokio::test]
async fn a_list_that_has_outgrown_its_one_page_goes_on() {
    let length = std::sync::Arc::new(std::sync::atomic::AtomicUsize::new(8));
    let shared = length.clone();
    let tour = Tour::of(move |r| {
        let all = &stock()[..shared.load(std::sync::atomic::Ordering::Relaxed)];
        let at = number(r.query("page"), 1);
        let next = (at * 10 < all.len())
            .then(|| format!("<a rel=next href='/items?page={}'>On</a>", at + 1));
        stock::page(
            "Items",
            &(cards(stock::from(all, (at - 1) * 10)) + &next.unwrap_or_default()),
        )
    })
    .await;
    let site = tour.open("/items").compile().await;
    length.store(35, std::sync::atomic::Ordering::Relaxed);
    assert_whole(&walk(&site, json!({})).await, 35, None);
}
