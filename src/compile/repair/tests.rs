use serde_json::{Value, json};

use super::*;
use crate::spec::testing::tool;

fn rows(rows: Value) -> Vec<Row> {
    serde_json::from_value(rows).unwrap()
}

/// A tool that lists the members of the first row.
fn reading(rows: &[Row]) -> Tool {
    let field = |name: &String| (name.clone(), json!({"at": format!("/{name}")}));
    let fields: Value = rows[0].keys().map(field).collect();
    let names: Vec<&String> = rows[0].keys().collect();
    tool(json!({"result": {"fields": fields}, "proof": {"fields": names}}))
}

/// Each old field and its new name, or the reason that there is no match.
fn matched(old: Value, new: Value) -> String {
    let (old, new) = (rows(old), rows(new));
    let evidence = fields::Evidence {
        old: &reading(&old),
        new: &reading(&new),
        pairs: &super::rows::pairs(&old, &new),
        rows: &new.iter().collect::<Vec<_>>(),
    };
    evidence.matching().map_or_else(
        |reason| reason,
        |matching| {
            let pairs = matching
                .names
                .iter()
                .map(|(old, new)| format!("{old}={new}"));
            pairs.collect::<Vec<_>>().join(" ")
        },
    )
}

#[test]
fn fields_are_matched_by_their_values_and_not_by_their_names() {
    let old = json!([
        {"id": 101, "title": "Amber kiln", "town": "Orrowick", "stars": 40},
        {"id": 102, "title": "Cedar loom", "town": "Haxley", "stars": 70},
    ]);
    let cases = [
        // Names traded, rows reordered, a row added, and a count that has moved on.
        (
            json!([
                {"key": "103", "town": "Flint easel", "title": "Quorn", "stars": 5},
                {"key": "102", "town": "Cedar loom", "title": "Haxley", "stars": 75},
                {"key": "101", "town": "Amber kiln", "title": "Orrowick", "stars": 41},
            ]),
            "id=key title=town town=title stars=stars",
        ),
        // The name has stayed, and means something else.
        (
            json!([
                {"id": 101, "title": "Amber kiln", "town": "north", "stars": 40},
                {"id": 102, "title": "Cedar loom", "town": "south", "stars": 70},
            ]),
            "no field has the values that `town` had",
        ),
        (
            json!([
                {"id": 101, "title": "Amber kiln", "town": "Orrowick", "stars": 4000},
                {"id": 102, "title": "Cedar loom", "town": "Haxley", "stars": 7000},
            ]),
            "no field has the values that `stars` had",
        ),
        // With no record in common, a new name is only a hope.
        (
            json!([{"id": 108, "name": "Ivory anvil", "town": "Pelham", "stars": 9}]),
            "no field has the values that `title` had",
        ),
    ];
    for (new, expected) in cases {
        assert_eq!(matched(old.clone(), new), expected);
    }
}

#[test]
fn a_column_of_zeros_matches_only_under_a_like_name() {
    let with =
        |name: &str| json!([{"title": "Amber kiln", name: 0}, {"title": "Cedar loom", name: 0}]);
    let old = with("comment_count");
    assert_eq!(
        matched(old.clone(), with("comments_count")),
        "title=title comment_count=comments_count"
    );
    assert_eq!(
        matched(old, with("votes")),
        "no field has the values that `comment_count` had"
    );
}

#[test]
fn a_part_of_a_list_or_a_wider_one_is_another_tool() {
    let numbered = |count: usize| {
        rows(
            (0..count)
                .map(|n| json!({"title": format!("item {n}")}))
                .collect(),
        )
    };
    let sample = Sample {
        arguments: Default::default(),
        rows: numbered(8),
        is_partial: false,
    };
    for (count, is_heir, is_same) in [
        (8, false, true),
        (3, true, false),
        (30, false, false),
        (30, true, true),
    ] {
        let (sample, rows) = (&sample, numbered(count));
        let verdict = agreement::judge(&tool(json!({})), &[Echo { sample, rows }], &[], is_heir);
        assert_eq!(verdict.is_ok(), is_same, "{count} rows");
    }
}

#[test]
fn a_constant_written_by_hand_is_kept_or_stops_the_repair() {
    let asking =
        |path: &str, query: Value| tool(json!({"request": {"path": path, "query": query}}));
    let original = asking("/items", json!({"state": "open"}));
    let edited = asking("/items", json!({"state": "shut"}));
    let redo = |new: Tool| edits::redo(&new, &edited, Some(&original), &new);
    let kept = redo(asking("/v2", json!({"state": "open"})));
    assert_eq!(kept, Ok(asking("/v2", json!({"state": "shut"}))));
    let refusal = redo(asking("/v2", json!({"status": "open"}))).unwrap_err();
    assert!(refusal.contains("by hand at /query/state"), "{refusal}");
}

#[test]
fn an_id_is_found_in_a_link_and_a_link_is_made_of_an_id() {
    let derived = |old: Value, new: Value, how: Value| {
        let (old, new) = (rows(old), rows(new));
        let pairs: Vec<_> = old.iter().zip(&new).collect();
        let how = tool(json!({"result": how})).result;
        derived::field("was", &how, &pairs).and_then(|field| field.pattern.or(field.link))
    };
    let two = |name: &str, a: &str, b: &str| json!([{name: a}, {name: b}]);
    let page = json!({"format": "html", "at": "li", "fields": {"url": {"type": "link"}}});
    for (link, expected) in [
        ("/show?tab=7&item=N", Some("[?&]item=([^&#]+)")),
        ("/7/items/N/", Some("//[^/]+(?:/[^/?#]+){2}/([^/?#]+)")),
        ("/items/N-kiln", Some("//[^/]+(?:/[^/?#]+){1}/([0-9]+)")),
        ("/items/1N", None),
    ] {
        let [a, b] = ["7", "80"].map(|id| format!("https://site.test{}", link.replace('N', id)));
        let found = derived(two("was", "7", "80"), two("url", &a, &b), page.clone());
        assert_eq!(found.as_deref(), expected, "{link}");
    }
    let api = || json!({"fields": {"id": {"at": "/id"}}});
    let links = two(
        "was",
        "https://site.test/1/x/1",
        "https://site.test/a%20b/x/1",
    );
    let found = derived(links.clone(), two("id", "1", "a b"), api());
    assert_eq!(found.as_deref(), Some("https://site.test/{}/x/1"));
    assert_eq!(derived(links, two("id", "1", "2"), api()), None);
}
