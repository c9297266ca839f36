//! The lists of an OpenAPI document page by what their answers feed.

use serde_json::{Value, json};

use super::{Walk, numbered, slice};
use crate::compiler::stock::number;
use crate::support::{Reply, Request, Server, Workspace};

/// Imports one list, which has these query parameters, and these members beside its rows.
async fn walked(
    query: Value,
    members: Value,
    flags: &[&str],
    answer: impl Fn(&Request, &dyn Fn(usize) -> (Vec<Value>, Option<usize>)) -> Value
    + Send
    + Sync
    + 'static,
) -> Walk {
    let server = Server::start(move |request| {
        let size = number(request.query("limit"), 5);
        let from = |offset| {
            (
                slice(&numbered(1..=23), offset, size).to_vec(),
                Some(offset + size).filter(|end| *end < 23),
            )
        };
        Reply::json(answer(request, &from))
    })
    .await;
    let parameter = |(name, kind): (&String, &Value)| json!({"name": name, "in": "query", "schema": {"type": kind}});
    let parameters: Vec<Value> = query.as_object().unwrap().iter().map(parameter).collect();
    let row = json!({"type": "object", "properties": {"id": {"type": "integer"}, "title": {"type": "string"}}});
    let mut properties = members;
    properties["data"] = json!({"type": "array", "items": row});
    let content =
        json!({"application/json": {"schema": {"type": "object", "properties": properties}}});
    let list = json!({"parameters": parameters, "responses": {"200": {"description": "", "content": content}}});
    let document = json!({
        "openapi": "3.0.3", "info": {"title": "Jugs", "version": "1"},
        "servers": [{"url": server.origin}], "paths": {"/jugs": {"get": list}},
    });
    let workspace = Workspace::new();
    workspace.write("api.json", document.to_string());
    let import = [
        "import",
        "api.json",
        "--id",
        "site",
        "--entry",
        &server.origin,
    ];
    workspace.run(&[&import, flags].concat()).await.succeeded();
    let client = workspace.serve(&["site", "--no-browser"]).await;
    Walk::of(json!({}), async |a| client.call("list_jugs", a).await).await
}

fn object(members: Value) -> Value {
    json!({"type": "object", "properties": members})
}

#[track_caller]
fn assert_whole(walk: Walk) {
    assert_eq!((walk.ids(), walk.notes), (Vec::from_iter(1..=23), vec![]));
}

#[tokio::test]
async fn by_the_last_id() {
    let flag = json!({"type": "boolean"});
    for (key, members) in [
        (
            "after",
            json!({"last_id": {"type": "string"}, "has_more": flag}),
        ),
        ("starting_after", json!({"has_more": flag})),
    ] {
        let walk = walked(json!({key: "string"}), members, &[], move |r, from| {
            let (rows, end) = from(number(r.query(key), 0));
            json!({"last_id": rows.last().unwrap()["id"], "data": rows, "has_more": end.is_some()})
        });
        assert_whole(walk.await);
    }
}

#[tokio::test]
async fn by_a_token_deep_in_the_answer() {
    let members = json!({"meta": object(json!({"next_cursor": {"type": "string"}, "total": {"type": "integer"}}))});
    let walk = walked(
        json!({"page": "integer", "cursor": "string"}),
        members,
        &[],
        |r, from| {
            let (rows, end) = from(number(r.query("cursor"), 0));
            json!({"data": rows, "meta": {"next_cursor": end.map(|end| end.to_string()), "total": 23}})
        },
    );
    let walk = walk.await;
    assert_eq!(walk.totals[0], 23);
    assert_whole(walk);
}

#[tokio::test]
async fn by_a_link_and_not_by_a_page_number_that_does_nothing() {
    let members = json!({"page": {"type": "integer"}, "next_page_uri": {"type": "string"}});
    let walk = walked(
        json!({"Page": "integer", "PageToken": "string"}),
        members,
        &[],
        |r, from| {
            let (rows, end) = from(number(r.query("PageToken"), 0));
            json!({"data": rows, "page": 0, "next_page_uri": end.map(|end| format!("/jugs?PageToken={end}"))})
        },
    );
    assert_whole(walk.await);
}

#[tokio::test]
async fn from_page_zero_once_that_is_tried() {
    let walk = walked(
        json!({"page": "integer"}),
        json!({}),
        &["--verify"],
        |r, from| json!({"data": from(number(r.query("page"), 0) * 5).0}),
    );
    assert_whole(walk.await);
}

#[tokio::test]
async fn not_by_a_parameter_that_is_seen_to_do_nothing() {
    let query = json!({"page": "integer", "limit": "integer"});
    let members = json!({"total": {"type": "integer"}});
    let walk = walked(
        query,
        members,
        &["--verify"],
        |_, from| json!({"data": from(0).0, "total": 23}),
    );
    let walk = walk.await;
    assert_eq!(
        (walk.totals, walk.notes),
        (vec![json!(23)], vec!["partial".to_owned()])
    );
}
