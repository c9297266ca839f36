//! What a call, a check and the list of sites say of a tool agrees, and blames the right side.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};

use super::{listed, of_craft};
use crate::compiler::stock::*;
use crate::compiler::tour::*;
use crate::support::*;

#[tokio::test]
async fn a_selector_that_never_worked_is_told_what_the_answer_has() {
    let server = Server::start(|r| match r.path() {
        "/items" => Reply::json(json!({"data": {"items": rows(&stock())}})),
        _ => page("Items", &cards(&matching(r.query("q")))),
    })
    .await;
    let by_page = |name: &str, at: &str| {
        json!({
            "name": name, "params": {"q": {"type": "string"}},
            "request": {"path": "/page", "query": {"q": "{{q}}"}},
            "result": {"format": "html", "at": at, "fields": {"title": {"at": "a"}}},
        })
    };
    let by_api = json!({"result": {"at": "/items"}});
    let tools = [
        by_api,
        by_page("wrong", "li.item"),
        by_page("right", "li.card"),
        by_page("hollow", "li.card > span"),
        json!({"name": "get_data", "result": {"shape": "record", "at": "/record"}}),
    ];
    let client = serve(&server, tools).await;
    for (tool, found) in [
        ("list_items", "35 at `/data/items`"),
        ("hollow", "35 elements there with none of the fields"),
        ("get_data", "an object at `/data`"),
        ("wrong", "35 at `ul.cards > li.card`"),
    ] {
        let error = client.fails("invalid_spec", tool, json!({})).await;
        assert_contains(&error["message"], found);
    }
    assert_eq!(
        client.call("right", json!({"q": "anvil"})).await["data"],
        json!([])
    );
}

#[tokio::test]
async fn a_selector_that_was_edited_after_the_proof_has_not_drifted() {
    let tour = Tour::of(|_| Reply::json(json!({"items": rows(&stock())}))).await;
    let mut site = tour.gets("/api/items").compile().await;
    site.spec["tools"][0]["result"]["at"] = "/rows".into();
    site.workspace.write("site.wma.json", site.spec.to_string());
    assert_eq!(listed(&site, json!({})).await, "invalid_spec");
}

#[tokio::test]
async fn a_call_that_found_drift_becomes_part_of_the_check() {
    let is_broken = Arc::new(AtomicBool::new(false));
    let breaks = is_broken.clone();
    let tour = Tour::of(move |r| match r.query("craft") {
        Some(craft) if craft == "weaving" && breaks.load(Ordering::Relaxed) => shell(),
        craft => Reply::json(rows(&of_craft(craft.as_deref()))),
    });
    let tour = tour
        .await
        .gets("/api/items")
        .gets("/api/items?craft=glazing");
    let site = tour.compile().await;
    let run = async |command: &[&str]| -> Value { site.workspace.run(command).await.json() };
    let check = async || run(&["check", "site", "--json"]).await["tools"][0].take();
    let health = async || run(&["list", "--json"]).await[0]["health"].take();
    is_broken.store(true, Ordering::Relaxed);
    assert_eq!(check().await["status"], "ok");

    assert_eq!(listed(&site, json!({"craft": "weaving"})).await, "drifted");
    assert_eq!(health().await, "drifted");
    let finding = check().await;
    assert_eq!(finding["status"], "drifted");
    assert_contains(&finding["reason"], "weaving");

    is_broken.store(false, Ordering::Relaxed);
    assert_eq!(check().await["status"], "ok");
    assert_eq!(health().await, "ok");
}
