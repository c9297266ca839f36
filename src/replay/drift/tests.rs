use proptest::prelude::*;
use serde_json::{Value, json};

use super::{doubt, expected};
use crate::extract::Row;
use crate::spec::testing::tool;

/// What is said of the rows `now`, by a tool of this format that was proved with the rows `was`.
fn told(format: &str, was: &Value, now: &Value) -> String {
    fn rows(rows: &Value) -> Vec<&Row> {
        let rows = rows.as_array().unwrap().iter();
        rows.map(|row| row.as_object().unwrap()).collect()
    }
    let mut tool = tool(json!({"result": {"format": format}}));
    expected::describe(&mut tool, &rows(was));
    let differences = expected::differences(&tool, &rows(now));
    let told: Vec<String> = differences.iter().map(ToString::to_string).collect();
    told.join(" ")
}

fn each(range: std::ops::Range<u32>, row: impl Fn(u32) -> Value) -> Value {
    range.map(row).collect()
}

#[test]
fn a_change_of_structure_is_named() {
    let book = |n| json!({"title": format!("Book {n}"), "by": format!("Writer {n}"), "stock": n, "price": 40 - n});
    let was = each(0..8, book);
    let with = |key: &'static str, value: fn(u32) -> Value| {
        move |n| {
            let mut row = book(n);
            row[key] = value(n);
            row.as_object_mut().unwrap().retain(|_, v| !v.is_null());
            row
        }
    };
    let swap = |a: &'static str, b: &'static str| {
        each(0..8, |n| {
            let mut row = book(n);
            (row[a], row[b]) = (row[b].clone(), row[a].clone());
            row
        })
    };
    for (now, expected) in [
        (
            each(20..28, with("by", |_| Value::Null)),
            "The field `by` is gone.",
        ),
        (
            each(20..28, with("stock", |n| n.to_string().into())),
            "The field `stock` held numbers, and now holds text.",
        ),
        (
            each(0..1, with("by", |_| json!({"name": "A"}))),
            "The field `by` held text, and now holds objects.",
        ),
        (
            swap("title", "by"),
            "The values of `title` now come as `by`. The values of `by` now come as `title`.",
        ),
        (
            swap("stock", "price"),
            "The values of `stock` now come as `price`. The values of `price` now come as `stock`.",
        ),
    ] {
        assert_eq!(told("json", &was, &now), expected);
    }
}

#[test]
fn a_column_that_the_proof_saw_under_two_headings_has_not_moved() {
    let commit = |heading: &str, n: u32| json!({"by": format!("Writer {n}"), heading: format!("Change {n}")});
    let was = each(0..6, |n| {
        commit(if n < 2 { "expand" } else { "collapse" }, n)
    });
    assert_eq!(
        told("table", &was, &each(0..6, |n| commit("expand", n))),
        ""
    );
}

#[test]
fn values_that_age_or_are_optional_are_content() {
    let was = json!([
        {"title": "Kiln", "stars": 998, "seen": "2026-01-02", "owner": "Ada"},
        {"title": "Loom", "stars": 999, "seen": "2026-01-03", "owner": "Bo"},
    ]);
    let grown = each(
        1..5,
        |n| json!({"title": format!("Easel {n}"), "stars": format!("1.{n}k"), "seen": format!("{n} days ago")}),
    );
    assert_eq!(told("html", &was, &grown), "");
    let novel = json!([{"title": 1984, "stars": 3, "seen": "today", "owner": "Cy"}]);
    assert_eq!(told("html", &was, &novel), "");
}

#[test]
fn an_empty_list_is_told_from_one_that_is_not_read() {
    let declares = |format: &str, at: &str, body: &str| {
        let tool = tool(json!({"result": {"format": format, "at": at}}));
        doubt::declares_empty(&tool.result, body)
    };
    assert!(declares("json", "/items", r#"{"items": []}"#));
    assert!(!declares("json", "/items", r#"{"items": [{"other": 1}]}"#));
    assert!(declares("html", "ul.cards > li", "<ul class=cards></ul>"));
    assert!(declares("html", "li.card", "<p>There are no tasks yet."));
    assert!(!declares(
        "html",
        "li.card",
        "<li class=tile><a href=/1>Kiln</a>"
    ));
    assert!(!declares("html", "li.card", "<div id=app></div>"));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 128,
        rng_seed: proptest::test_runner::RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn rows_that_come_go_and_are_counted_anew_never_differ(
        was in proptest::collection::vec((0..40u32, 0..4u32, 0..4u32), 1..12),
        now in proptest::collection::vec((0..40u32, 0..9u32), 0..12),
    ) {
        let row = |id: u32, votes: u32, notes: u32| {
            let state = ["open", "closed"][votes as usize % 2];
            json!({"id": id, "title": format!("Task {id}"), "state": state, "votes": votes, "notes": notes})
        };
        let was: Value = was.into_iter().map(|(id, votes, notes)| row(id, votes, notes)).collect();
        let now: Value = now.into_iter().map(|(id, more)| row(id, 4 + more, more)).collect();
        prop_assert_eq!(told("json", &was, &now), "");
    }
}
