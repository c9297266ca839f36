//! A search that shares its request with other procedures.

use serde_json::{Value, json};

use super::{escaped, the_search};
use crate::compiler::stock::{CRAFTS, from, matching, rows};
use crate::compiler::tour::{Tour, body, found, text};
use crate::support::{Reply, Request};

fn procedure(name: &str, input: &Value) -> Value {
    let (items, at) = (
        matching(text(&input["term"])),
        input["cursor"].as_u64().unwrap_or(0) as usize,
    );
    match name {
        "tool.search" => {
            let next = (at + 10 < items.len()).then_some(at + 10);
            json!({"items": rows(from(&items, at)), "nextCursor": next})
        }
        "craft.list" => CRAFTS
            .iter()
            .cycle()
            .take(12)
            .map(|c| json!({"label": c, "n": 4}))
            .collect(),
        _ => json!({"unread": 2}),
    }
}

fn by_path(request: &Request) -> Reply {
    let Some(names) = request.path().strip_prefix("/rpc/") else {
        return Reply::html("<title>Tools</title>");
    };
    let inputs = request
        .query("input")
        .map_or(body(request), |i| i.parse().unwrap());
    let each = names.split(',').enumerate().map(|(at, name)| {
        let input = &inputs[at.to_string()];
        let is_unset = input["meta"]["values"].get("cursor").is_some();
        let mut input = input["json"].clone();
        if is_unset {
            input["cursor"] = Value::Null;
        }
        json!({"result": {"data": {"json": procedure(name, &input)}}})
    });
    Reply::json(each.collect())
}

#[tokio::test]
async fn it_is_found_at_any_position_and_sent_alone() {
    for is_posted in [false, true] {
        let mut tour = Tour::of(by_path).await.open("/");
        for (word, names, at, cursor) in [
            ("kiln", "craft.list,tool.search", "1", None),
            ("amber", "tool.search,inbox.count,craft.list", "0", None),
            ("a", "inbox.count,craft.list,tool.search", "2", None),
            ("a", "tool.search", "0", Some(10)),
        ] {
            let mut input = json!({"json": {"term": word, "cursor": cursor}});
            if cursor.is_none() {
                input["meta"] = json!({"values": {"cursor": ["undefined"]}});
            }
            let (target, inputs) = (format!("/rpc/{names}?batch=1"), json!({at: input}));
            tour = match is_posted {
                true => tour.types(word).posts(&target, inputs),
                false => tour
                    .types(word)
                    .gets(&format!("{target}&input={}", escaped(&inputs.to_string()))),
            };
        }
        let site = tour.compile().await;
        let name = the_search(&site, "/rpc/tool.search")["name"]
            .as_str()
            .unwrap();
        assert_eq!(site.params(name), ["term"]);
        assert_eq!(
            site.titles(name, json!({"term": "loom"})).await,
            found("loom")
        );
        assert_eq!(site.titles(name, json!({"term": "e"})).await, found("e"));
    }
}

#[tokio::test]
async fn answers_are_matched_to_their_calls_by_id() {
    let mut tour = Tour::of(|request| {
        let calls = body(request).as_array().cloned().unwrap_or_default();
        let each = calls.iter().rev().map(|call| {
            let result = procedure(call["method"].as_str().unwrap(), &call["params"]);
            json!({"jsonrpc": "2.0", "id": call["id"], "result": result})
        });
        match request.path() {
            "/rpc" => Reply::json(each.collect()),
            _ => Reply::html("<title>Tools</title>"),
        }
    })
    .await
    .open("/");
    for (id, word) in [(1, "kiln"), (3, "amber")] {
        let calls = json!([
            {"jsonrpc": "2.0", "id": id, "method": "craft.list"},
            {"jsonrpc": "2.0", "id": id + 1, "method": "tool.search", "params": {"term": word}},
        ]);
        tour = tour.types(word).posts("/rpc", calls);
    }
    let site = tour.compile().await;
    let name = the_search(&site, "/rpc")["name"].as_str().unwrap();
    assert_eq!(site.params(name), ["term"]);
    assert_eq!(
        site.titles(name, json!({"term": "loom"})).await,
        found("loom")
    );
}
