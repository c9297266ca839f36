//! A number is read as its page writes it, and a field has one type.

use serde_json::json;

use super::*;
use crate::compiler::stock::*;

#[tokio::test]
async fn a_grouped_number_is_read_in_the_pages_language_or_left_as_text() {
    for (language, expected) in [("es", json!([3250, 75])), ("en", json!(["3.250", "75"]))] {
        let page = format!(
            "<html lang={language}><table><tr><th>Pieza<th>Unidades<tr><td>Jarra<td>3.250<tr><td>Taza<td>75</table>"
        );
        let how = json!({"format": "table", "at": "table", "fields": {"unidades": {"at": "unidades", "type": "number"}}});
        assert_eq!(
            column(&read(how, &page).await["data"], "unidades"),
            expected
        );
    }
}

#[tokio::test]
async fn a_column_that_the_spec_does_not_list_has_one_type() {
    let page = "<table><tr><th>Fee<th>Zip<th>Key<th>Left<tr><td>3.15<td>75011<td>8<td>4\
        <tr><td>3.00<td>06100<td>9007199254740997<td>–</table>";
    let rows = read(json!({"format": "table", "at": "table"}), page).await["data"].take();
    let expected = json!([
        {"fee": "3.15", "zip": "75011", "key": "8", "left": 4},
        {"fee": "3.00", "zip": "06100", "key": "9007199254740997"},
    ]);
    assert_eq!(rows, expected);
}

#[tokio::test]
async fn rows_and_records_give_a_field_the_same_type() {
    // The records that are opened have a whole fee, and no postcode that is listed begins with 0.
    let facts = |id: usize| {
        let fee = ["4", "4.25", "4.00"][id.saturating_sub(102) % 3];
        let zip = if id == 130 {
            "06100".to_owned()
        } else {
            format!("75{id}")
        };
        [
            fee.to_owned(),
            zip,
            (id - 95).to_string(),
            format!("9007199254740{id}99"),
        ]
    };
    let labels = ["Fee", "Zip", "Left", "Key"];
    let tour = Tour::of(
        move |r| match r.path().strip_prefix("/items/").and_then(by_id) {
            Some(item) => {
                let pairs = each(labels.iter().zip(facts(item.id)), |(label, value)| {
                    format!("<dt>{label}<dd>{value}")
                });
                page(&item.title, &format!("<dl>{pairs}</dl>"))
            }
            None if r.path() == "/items" => {
                let line = |item: &Item| {
                    format!(
                        "<tr><td><a href=/items/{}>{}</a><td>{}",
                        item.id,
                        item.title,
                        facts(item.id).join("<td>")
                    )
                };
                page(
                    "Items",
                    &format!(
                        "<table><tr><th>Name<th>{}{}</table>",
                        labels.join("<th>"),
                        each(&stock()[..8], line)
                    ),
                )
            }
            None => missing(),
        },
    );
    let site = tour
        .await
        .open("/items")
        .open("/items/101")
        .open("/items/102")
        .compile()
        .await;
    let values = |row: &Value| json!(["fee", "zip", "left", "key"].map(|name| &row[name]));
    let rows = site.data("list_items", json!({})).await;
    assert_eq!(
        values(&rows[0]),
        json!(["4", "75101", 6, "900719925474010199"])
    );
    for (row, id) in (101..105).enumerate() {
        assert_eq!(
            values(&site.data("get_item", json!({"id": id})).await),
            values(&rows[row])
        );
    }
    assert_eq!(
        site.data("get_item", json!({"id": 130})).await["zip"],
        "06100"
    );
}
