use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::*;

#[tokio::test]
async fn text_that_once_mentioned_a_tag_is_not_read_as_markup() {
    const LATER: &str = "Wants Option<Tree> from <lena@example.org>:\n\n  if x<y { prune() }";
    let tour = Tour::of(|r| {
        let text = match last_segment(r) {
            "101" => "An unclosed </span> in the menu.",
            "102" => "The hedge needs cutting.",
            "103" => LATER,
            _ => return Reply::json(json!({})).status(404),
        };
        Reply::json(json!({"id": last_segment(r), "title": "A report", "text": text}))
    })
    .await;
    let site = tour
        .gets("/api/reports/101")
        .gets("/api/reports/102")
        .compile()
        .await;
    assert_eq!(opened(&site, "get_report", "103").await["text"], LATER);
}

#[tokio::test]
async fn a_record_that_only_gives_its_id_back_is_not_found() {
    let tour = Tour::of(|r| match last_segment(r) {
        id @ ("101" | "102") => Reply::json(
            json!({"id": id, "title": format!("Report {id}"), "text": "Cut the hedge."}),
        ),
        "103" => Reply::json(json!({"id": "103", "title": null})),
        _ => Reply::json(json!({})).status(404),
    });
    let tour = tour.await.gets("/api/reports/101").gets("/api/reports/102");
    let site = tour.compile().await;
    let result = site.call("get_report", json!({"id": "103"})).await;
    assert_eq!(result["error"]["code"], "not_found", "{result}");
}

#[tokio::test]
async fn a_member_that_no_sample_had_can_be_named_and_is_among_all_fields() {
    let is_later = Arc::new(AtomicBool::new(false));
    let later = is_later.clone();
    let tour = Tour::of(move |_| {
        let row = |(n, name)| json!({"id": n, "name": name, "plot": {"row": n}, "pests": [{"name": "aphid", "seen": n}]});
        let mut rows: Value = TREES.iter().enumerate().map(row).collect();
        if later.load(Ordering::SeqCst) {
            (rows[1]["felledOn"], rows[1]["plot"]["soil"]) = (json!("2031-02-03"), json!("loam"));
            rows[2]["graft"] = Value::Null;
        }
        Reply::json(json!({"trees": rows}))
    })
    .await;
    let site = tour.gets("/api/trees").compile().await;
    is_later.store(true, Ordering::SeqCst);
    let rows = async |fields: Value| site.data("list_trees", json!({"fields": fields})).await;
    let expected = json!({
        "id": 1, "name": "Birch", "plot_row": 1, "pests": ["aphid"], "plot_soil": "loam",
        "pests_full": [{"name": "aphid", "seen": 1}], "felled_on": "2031-02-03",
    });
    assert_eq!(rows(json!(["*"])).await[1], expected);
    assert_eq!(
        rows(json!(["id", "felled_on"])).await[1],
        json!({"id": 1, "felled_on": "2031-02-03"})
    );
    assert_eq!(rows(json!(["id", "graft"])).await[2], json!({"id": 2}));
    assert_eq!(rows(json!([])).await[1].get("felled_on"), None);
    let mistyped = site
        .call("list_trees", json!({"fields": ["feled_on"]}))
        .await;
    assert_contains(&mistyped["error"]["suggestion"], "felled_on");
}

#[tokio::test]
async fn nothing_is_moved_merged_or_dropped_for_what_it_resembles() {
    let record = json!({
        "rain": [4, null, 0, "", 9], "replies": [{"name": "Ines", "text": "Yes"}],
        "note": format!("data: {}", "the readings, of May; ".repeat(4)),
        "page": {"*": "Body"}, "userName": "a", "user_name": "b",
    });
    let answer = record.clone();
    let server = Server::start(move |_| Reply::json(answer.clone())).await;
    let result = json!({"shape": "record", "fields": {"page": {"at": "/page/*"}}});
    let client = serve(&server, [json!({"result": result})]).await;
    let expected = json!({
        "page": "Body", "rain": record["rain"], "replies": record["replies"], "note": record["note"],
        "user_name": "a", "user_name_2": "b",
    });
    assert_eq!(client.call("list_items", json!({})).await["data"], expected);
}

#[tokio::test]
async fn a_pattern_picks_from_a_json_field() {
    let rows = json!([{"self": "/trees/41/a%20b", "codes": ["k-1", "x", "k-2"], "n": 2031}, {"self": "/", "n": 7}]);
    let server = Server::start(move |_| Reply::json(rows.clone())).await;
    let fields = json!({
        "id": {"at": "/self", "pattern": "/trees/([0-9]+)", "type": "number"},
        "slug": {"at": "/self", "pattern": "^http.*/trees/.*/(.+)", "type": "link"},
        "codes": {"at": "/codes", "pattern": "k-(.)"}, "last": {"at": "/n", "pattern": "(.)$"},
    });
    let client = serve(&server, [json!({"result": {"fields": fields}})]).await;
    let expected =
        json!([{"id": 41, "slug": "a b", "codes": ["1", "2"], "last": "1"}, {"last": "7"}]);
    assert_eq!(client.call("list_items", json!({})).await["data"], expected);
}

#[tokio::test]
async fn a_records_list_becomes_rows_of_its_own() {
    let tour = Tour::of(|r| {
        let reply = |n: u64| {
            let by = json!({"name": TREES[n as usize], "avatar": "/a.png"});
            json!({"node": {"by": by, "created": 1_712_345_671 + n, "text": format!("<p>Reply {n}</p>")}})
        };
        let replies = json!({"edges": [reply(0), reply(1)]});
        Reply::json(json!({"id": last_segment(r), "title": "Pruning", "state": "open", "replies": replies}))
    })
    .await;
    let site = tour
        .gets("/api/topics/101")
        .gets("/api/topics/102")
        .compile()
        .await;
    let mut expected =
        json!({"by_name": "Birch", "created": "2024-04-05T19:34:32Z", "text": "Reply 1"});
    assert_eq!(
        opened(&site, "get_topic", "103").await["replies_edges"][1],
        expected
    );
    expected["by_avatar"] = json!("/a.png");
    let all = site
        .data("get_topic", json!({"id": "103", "fields": ["*"]}))
        .await;
    assert_eq!(all["replies_edges"][1], expected);
}

#[tokio::test]
async fn a_record_beside_its_list_is_not_lost_to_the_list() {
    let tour = Tour::of(|r| {
        let id = last_segment(r);
        let trees = TREES.map(|name| json!({"name": name, "tag": format!("{id}-{name}")}));
        let orchard = json!({"id": id, "title": format!("Orchard {id}"), "keeper": "Ines"});
        Reply::json(json!({"orchard": orchard, "trees": trees}))
    })
    .await;
    let site = tour
        .gets("/api/orchards/101")
        .gets("/api/orchards/102")
        .compile()
        .await;
    let record = opened(&site, tool_at(&site, "/api/orchards", "record"), "103").await;
    assert_eq!(record["orchard_title"], "Orchard 103");
    assert_eq!(
        record["trees"][5],
        json!({"name": "Hazel", "tag": "103-Hazel"})
    );
    let rows = opened(&site, tool_at(&site, "/api/orchards", "rows"), "103").await;
    assert_eq!(rows, record["trees"]);
}
