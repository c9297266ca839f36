//! One endpoint, and a tool for each operation.

use serde_json::{Value, json};

use super::stock::*;
use super::tour::*;
use crate::support::*;

const SEARCH: &str = "query SearchItems($text: String, $craft: String) { items(text: $text, craft: $craft) { id title craft } }";

fn answer(request: &Value) -> Value {
    let variables = &request["variables"];
    match request["operationName"].as_str().unwrap_or_default() {
        "SearchItems" => {
            let mut items = matching(text(&variables["text"]));
            items.retain(|item| {
                variables["craft"]
                    .as_str()
                    .is_none_or(|craft| craft == item.craft)
            });
            json!({"data": {"items": rows(&items)}})
        }
        "Item" => {
            let lacking = json!({"__typename": "ItemNotFoundError", "message": "No such item"});
            json!({"data": {"item": by_id(&variables["id"].to_string()).map_or(lacking, |item| item.record())}})
        }
        "CraftMenu" => json!({"data": {"crafts": CRAFTS}}),
        _ => json!({"data": {"renameItem": {"id": 101, "title": "Renamed", "craft": "joinery"}}}),
    }
}

async fn tour() -> Tour {
    let tour = Tour::of(|r| match body(r) {
        Value::Null => shell(),
        Value::Array(batch) => Reply::json(batch.iter().map(answer).collect()),
        single => Reply::json(answer(&single)),
    });
    tour.await.open("/")
}

fn search(variables: Value) -> Value {
    json!({"operationName": "SearchItems", "query": SEARCH, "variables": variables})
}

fn item(id: usize) -> Value {
    let query = "query Item($id: Int!) { item(id: $id) { __typename id title craft serial } }";
    json!({"operationName": "Item", "query": query, "variables": {"id": id}})
}

fn menu() -> Value {
    json!({"operationName": "CraftMenu", "query": "query CraftMenu { crafts }", "variables": {}})
}

#[tokio::test]
async fn the_most_frequent_operation_only_supplies_choices() {
    let mut tour = tour().await.posts("/graphql", search(json!({})));
    for _ in 0..6 {
        tour = tour.posts("/graphql", menu());
    }
    let site = tour
        .clicks("glazing")
        .posts("/graphql", search(json!({"craft": "glazing"})))
        .compile()
        .await;
    assert_eq!(site.enabled(), ["list_items"]);
    assert_eq!(
        site.tool("list_items")["params"]["craft"]["examples"],
        json!(["glazing", "joinery", "soldering"])
    );
}

#[tokio::test]
async fn each_operation_of_a_batch_is_a_tool() {
    let tour = tour()
        .await
        .types("kiln")
        .posts("/graphql", json!([search(json!({"text": "kiln"})), menu()]));
    let site = tour
        .clicks("Amber kiln")
        .posts("/graphql", json!([menu(), item(101)]))
        .compile()
        .await;
    assert_eq!(
        site.titles("search_items", json!({"text": "loom"})).await,
        found("loom")
    );
    assert_eq!(
        site.data("get_item", json!({"id": 109})).await,
        stock()[8].record()
    );
}

#[tokio::test]
async fn an_error_type_inside_a_success_is_a_missing_record() {
    let site = tour()
        .await
        .posts("/graphql", search(json!({})))
        .clicks("Amber kiln")
        .posts("/graphql", item(101))
        .compile()
        .await;
    assert_eq!(
        site.call("get_item", json!({"id": 999})).await["error"]["code"],
        "not_found"
    );
}

fn hashed(word: &str) -> Value {
    let persisted = json!({"persistedQuery": {"version": 1, "sha256Hash": "5e1f".repeat(16)}});
    json!({"operationName": "SearchItems", "variables": {"text": word}, "extensions": persisted})
}

#[tokio::test]
async fn a_request_that_holds_only_a_hash_works() {
    let site = tour()
        .await
        .types("kiln")
        .posts("/graphql", hashed("kiln"))
        .compile()
        .await;
    assert_eq!(
        site.titles("search_items", json!({"text": "loom"})).await,
        found("loom")
    );
    assert_eq!(body(&site.last_request()), hashed("loom"));
}

#[tokio::test]
async fn the_full_text_is_kept_when_the_site_sends_it_once() {
    let mut full = hashed("kiln");
    full["query"] = SEARCH.into();
    let tour = tour()
        .await
        .types("easel")
        .posts("/graphql", hashed("easel"));
    let site = tour.types("kiln").posts("/graphql", full).compile().await;
    assert_eq!(
        site.titles("search_items", json!({"text": "loom"})).await,
        found("loom")
    );
    assert_eq!(body(&site.last_request())["query"], SEARCH);
}

#[tokio::test]
async fn d11_a_mutation_and_a_get_that_deletes_start_disabled_and_are_never_tried() {
    let query =
        "mutation RenameItem($title: String) { renameItem(title: $title) { id title craft } }";
    let mutation =
        json!({"operationName": "RenameItem", "query": query, "variables": {"title": "Renamed"}});
    let tour = tour()
        .await
        .posts("/graphql", search(json!({})))
        .posts("/graphql", mutation);
    let site = tour
        .gets("/items/101/delete")
        .gets("/logout")
        .compile()
        .await;
    assert_eq!(site.enabled(), ["list_items"]);
    assert_eq!(site.tool("rename_item")["effect"], "write");
    let asked = site.server.requests();
    assert!(
        !asked.is_empty()
            && asked
                .iter()
                .all(|r| body(r)["operationName"] == "SearchItems"),
        "{asked:?}"
    );
}
