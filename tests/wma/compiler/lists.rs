//! Lists that a page or an answer holds in less usual ways.

use serde_json::json;

use super::stock::*;
use super::tour::*;
use crate::support::*;

fn app(
    answer: impl Fn(&Request) -> Reply + Send + Sync,
) -> impl Fn(&Request) -> Reply + Send + Sync {
    move |r| match r.path() {
        "/" => shell(),
        _ => answer(r),
    }
}

#[tokio::test]
async fn a_whole_list_with_no_search_is_searched_by_wma() {
    let tour = Tour::of(app(|_| Reply::json(rows(&stock()))));
    let site = tour.await.open("/").gets("/api/items").compile().await;
    let kilns = site.call("list_items", json!({"contains": "KILN"})).await;
    assert_eq!(kilns["data"], rows(&matching(Some("kiln".to_owned()))));
    assert_eq!(
        kilns["read"],
        json!({"rows": 35, "matched": 7, "all": true})
    );
    let by_name = site.data("list_items", json!({"contains": "craft"})).await;
    assert_eq!(by_name, json!([]));
}

#[tokio::test]
async fn each_list_that_a_page_draws_from_one_answer_is_a_listing() {
    let tour = Tour::of(app(|_| {
        let bench = |n| json!({"id": n, "title": format!("Bench {n}"), "room": "cellar"});
        Reply::json(json!({"kilns": rows(&stock()), "benches": ([1, 2, 3].map(bench))}))
    }));
    let site = tour.await.open("/").gets("/rest/state").compile().await;
    assert_eq!(site.titles("list_kilns", json!({})).await, titles(&stock()));
    let benches = site.titles("list_benches", json!({})).await;
    assert_eq!(benches, ["Bench 1", "Bench 2", "Bench 3"]);
}

#[tokio::test]
async fn a_few_rows_that_each_have_a_member_named_data_are_rows() {
    let tour = Tour::of(app(|_| {
        let view = |n| json!({"id": n, "title": format!("View {n}"), "data": {"wide": true}});
        Reply::json(json!(([1, 2].map(view))))
    }));
    let site = tour.await.open("/").gets("/api/views").compile().await;
    assert_eq!(
        site.titles("list_views", json!({})).await,
        ["View 1", "View 2"]
    );
}

#[tokio::test]
async fn a_template_that_an_app_fetches_gives_no_tool() {
    let tour = Tour::of(app(|r| match r.path() {
        "/views/help.html" => Reply::html(cards(&stock())),
        _ => Reply::json(rows(&stock())),
    }));
    let tour = tour.await.open("/").gets("/views/help.html");
    let site = tour.gets("/api/items").compile().await;
    assert_eq!(site.tools().len(), 1);
    assert_eq!(site.enabled(), ["list_items"]);
}

#[tokio::test]
async fn a_line_that_heads_some_rows_gives_them_its_value_and_is_no_row() {
    let tour = Tour::of(|_| {
        let line = |(n, item): (usize, &Item)| {
            let day = format!(
                "<div class=line><b class=date>2026-03-0{}</b></div>",
                1 + n / 5
            );
            let day = if n % 5 == 0 { &day } else { "" };
            let (id, title, craft) = (item.id, &item.title, item.craft);
            format!(
                "{day}<div class=line><a href=/items/{id}>{title}</a> <i class=category>{craft}</i></div>"
            )
        };
        let lines: String = stock().iter().enumerate().map(line).collect();
        page("Items", &format!("<div class=log>{lines}</div>"))
    });
    let site = tour.await.open("/items").compile().await;
    let found = site.data("list_items", json!({})).await;
    assert_eq!(found.as_array().unwrap().len(), 35);
    assert_eq!(
        [&found[4]["date"], &found[5]["date"]],
        ["2026-03-01", "2026-03-02"]
    );
}

#[tokio::test]
async fn the_cards_of_all_columns_of_a_board_are_one_list() {
    let tour = Tour::of(|_| {
        let column =
            |(n, items): (usize, &[Item])| format!("<div class=column-{n}>{}</div>", cards(items));
        let items = stock();
        let columns = [&items[..2], &items[2..30], &items[30..]];
        page(
            "Items",
            &columns
                .into_iter()
                .enumerate()
                .map(column)
                .collect::<String>(),
        )
    });
    let site = tour.await.open("/items").compile().await;
    assert_eq!(site.titles("list_items", json!({})).await, titles(&stock()));
}

#[tokio::test]
async fn a_header_that_a_refusal_hands_out_is_fetched_for_each_server() {
    let tour = Tour::of(app(|r| {
        match r.headers.get("x-turn-id").and_then(|id| id.to_str().ok()) {
            Some("5f2c81d9e0a7b346") => Reply::json(rows(&stock())),
            _ => missing()
                .status(409)
                .header("x-turn-id", "5f2c81d9e0a7b346"),
        }
    }));
    let tour = tour.await.open("/").quietly("GET", "/api/items", "");
    let tour = tour.fetches(
        "GET",
        "/api/items",
        &[("x-turn-id", "5f2c81d9e0a7b346")],
        "",
    );
    let site = tour.compile().await;
    assert!(!site.tool("list_items").to_string().contains("5f2c81d9"));
    assert_eq!(site.titles("list_items", json!({})).await, titles(&stock()));
}
