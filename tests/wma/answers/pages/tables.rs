//! Each value of a table is under its own heading.

use serde_json::json;

use super::*;
use crate::compiler::stock::*;
use crate::support::assert_contains;

const SPANNED: &str = "<table><thead><tr><th rowspan=2>Room<th rowspan=2>Ware<th colspan=2>Count\
    <tr><th>Raw<th>Fired<tbody><tr><td rowspan=2>Loft<td>Jug<td>4<td rowspan=0>7\
    <tr><td>Mug<td>5<tr><td>Shed<td>Urn<td>6</table>";

#[tokio::test]
async fn a_cell_that_spans_rows_is_in_each_and_grouped_headings_join() {
    let expected = json!([
        {"room": "Loft", "ware": "Jug", "count_raw": 4, "count_fired": 7},
        {"room": "Loft", "ware": "Mug", "count_raw": 5, "count_fired": 7},
        {"room": "Shed", "ware": "Urn", "count_raw": 6, "count_fired": 7},
    ]);
    assert_eq!(compiled(layout("Items", SPANNED)).await, expected);
    let record = read(json!({"format": "html", "shape": "record"}), SPANNED).await;
    assert_contains(&record["data"]["text"], "| Loft | Mug  | 5     | 7     |");
}

#[tokio::test]
async fn spans_cannot_make_a_small_page_huge() {
    let page = format!(
        "<table><tr><th>A<th>B<tr><td rowspan=0>{}{}</table>",
        "clay ".repeat(20_000),
        "<tr><td>b".repeat(5000)
    );
    let result = read(json!({"format": "table", "at": "table"}), &page).await;
    assert_eq!(result["error"]["code"], "too_large");
}

#[tokio::test]
async fn rows_that_begin_with_a_heading_are_rows() {
    let lines = each(&stock()[..5], |item| {
        format!("<tr><th scope=row>{}<td>{}", item.title, item.craft)
    });
    for corner in ["<th>Name", "<td>"] {
        let table = format!("<table><tr>{corner}<th>Craft{lines}</table>");
        let rows = compiled(layout("Items", &table)).await;
        assert_eq!(column(&rows, "name"), json!(titles(&stock()[..5])));
        assert_eq!(rows[1]["craft"], "glazing");
    }
}

#[tokio::test]
async fn a_heading_that_counts_rows_has_the_same_name_on_every_page() {
    let headings: [fn(usize) -> String; 3] = [
        |first| format!("Title {} bis {} von 35", first + 1, (first + PAGE).min(35)),
        |first| format!("Title ({})", 35 - first),
        |first| format!("{} Title", 35 - first),
    ];
    for heading in headings {
        let tour = Tour::of(move |r| {
            let first = number(r.query("start"), 0);
            let lines = each(from(&stock(), first), |item| {
                format!("<tr><td>{}<td>{}", item.title, item.serial)
            });
            let next = each((first + PAGE < 35).then_some(first + PAGE), |at| {
                format!("<a rel=next href=/items?start={at}>Next</a>")
            });
            page(
                "Items",
                &format!(
                    "<table><tr><th>{}<th>Serial{lines}</table>{next}",
                    heading(first)
                ),
            )
        });
        let site = tour
            .await
            .open("/items")
            .open("/items?start=10")
            .compile()
            .await;
        assert_eq!(site.titles("list_items", json!({})).await, titles(&stock()));
    }
}

#[tokio::test]
async fn an_empty_cell_is_not_its_own_label() {
    let page = "<table><tr><th>Ware<th>Due<tr><td>Jug<td aria-label=Due></table>";
    let rows = read(json!({"format": "table", "at": "table"}), page).await;
    assert_eq!(rows["data"], json!([{"ware": "Jug"}]));
}

#[tokio::test]
async fn numbers_that_name_a_column_stay_in_its_name() {
    let page = "<table><tr><th>Age 18-24<th>Sold (2031)<th>Cone (6)<th>Cone (9)<tr><td>a<td>b<td>c<td>d</table>";
    let rows = read(json!({"format": "table", "at": "table"}), page).await["data"].take();
    assert_eq!(
        rows,
        json!([{"age_18_24": "a", "sold_2031": "b", "cone_6": "c", "cone_9": "d"}])
    );
}

#[tokio::test]
async fn a_field_of_a_table_is_at_a_heading_or_a_selector() {
    let page = "<table><tr><th>Ware name<th>Made<tr><td>Jug <i class=code>J4</i><td><time datetime=2031-04-05>April</time></table>";
    let fields = json!({
        "ware": {"at": "Ware name", "own_text": true},
        "code": {"at": "i.code"},
        "day": {"at": "made", "attribute": "datetime"},
    });
    let rows = read(
        json!({"format": "table", "at": "table", "fields": fields}),
        page,
    )
    .await;
    assert_eq!(
        rows["data"],
        json!([{"ware": "Jug", "code": "J4", "day": "2031-04-05", "made": "April"}])
    );
}
