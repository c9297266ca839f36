//! Results are bounded, and one cursor leads through all of the data.

use serde_json::{Value, json};

use crate::support::{Client, Reply, Server, assert_contains, serve};

/// Three pages of `size` rows. A later page repeats the third.
async fn paged(size: u64) -> (Server, Client) {
    let server = Server::start(move |request| {
        let page = request
            .query("page")
            .map_or(1, |n| n.parse::<u64>().unwrap().min(3));
        let row = |id| json!({"id": id, "note": "é".repeat(100), "hidden": true});
        Reply::json(((page - 1) * size..page * size).map(row).collect())
    })
    .await;
    let tool = json!({
        "params": {"q": {"type": "string", "required": true}},
        "request": {"query": {"q": "{{q}}", "page": "{{cursor}}"}},
        "result": {"fields": {
            "id": {"at": "/id"}, "note": {"at": "/note"}, "hidden": {"at": "/hidden", "extra": true},
        }},
        "paging": {"next": {"page": {"start": 1}}, "size": size},
    });
    let other = json!({"name": "other"});
    let client = serve(&server, [tool, other]).await;
    (server, client)
}

fn rows(pages: &[Value]) -> Vec<Value> {
    pages
        .iter()
        .flat_map(|page| page.as_array().unwrap().clone())
        .collect()
}

#[tokio::test]
async fn a_cursor_walks_within_and_across_pages_until_two_repeat() {
    let (server, client) = paged(120).await;
    let pages = client.pages("list_items", json!({"q": "a"})).await;
    let ids: Vec<Value> = rows(&pages).iter().map(|row| row["id"].clone()).collect();
    assert_eq!(json!(ids), json!((0..360).collect::<Vec<_>>()));
    let expected =
        ["", "&page=2", "&page=3", "&page=4", "&page=5"].map(|page| format!("/items?q=a{page}"));
    assert_eq!(server.targets(), expected);
}

#[tokio::test]
async fn fields_are_chosen_and_the_cursor_keeps_them() {
    let (_server, client) = paged(1).await;
    let keys = |row: &Value| row.as_object().unwrap().keys().cloned().collect::<Vec<_>>();
    let default = client.call("list_items", json!({"q": "a"})).await;
    assert_eq!(keys(&default["data"][0]), ["id", "note"]);
    let all = client
        .call("list_items", json!({"q": "a", "fields": ["*"]}))
        .await;
    assert_eq!(keys(&all["data"][0]), ["id", "note", "hidden"]);
    let pages = client
        .pages("list_items", json!({"q": "a", "fields": ["hidden"]}))
        .await;
    assert_eq!(rows(&pages), vec![json!({"hidden": true}); 3]);
}

#[tokio::test]
async fn a_cursor_goes_only_with_its_own_tool_and_arguments() {
    let (server, client) = paged(1).await;
    let first = client.call("list_items", json!({"q": "a"})).await;
    let cursor = first["next_cursor"].as_str().unwrap();
    assert!(cursor.len() < 100, "{cursor}");
    for (tool, arguments) in [
        ("list_items", json!({"cursor": cursor, "q": "b"})),
        ("list_items", json!({"cursor": cursor[..cursor.len() - 1]})),
        ("list_items", json!({"cursor": "2"})),
        ("list_items", json!({"cursor": "ééééééé"})),
        ("other", json!({"cursor": cursor})),
    ] {
        client.fails("invalid_arguments", tool, arguments).await;
    }
    assert_eq!(server.requests().len(), 1);
    let second = client
        .call("list_items", json!({"cursor": cursor, "q": "a"}))
        .await;
    assert_eq!(second["data"][0]["id"], 1);
}

#[tokio::test]
async fn a_cursor_needs_no_state_in_the_server_that_gave_it() {
    let server =
        Server::start(|_| Reply::json((0..2000).map(|id| json!({"id": id})).collect())).await;
    let first = serve(&server, [json!({})])
        .await
        .call("list_items", json!({}))
        .await;
    assert_contains(&first["truncated"], "more rows");
    let restarted = serve(&server, [json!({})]).await;
    let second = restarted
        .call("list_items", json!({"cursor": first["next_cursor"]}))
        .await;
    assert_eq!(
        second["data"][0]["id"],
        first["data"].as_array().unwrap().len()
    );
}

#[tokio::test]
async fn a_next_link_is_followed_only_within_the_listing() {
    let foreign = Server::start(|_| Reply::json(json!([]))).await;
    for last in [format!("{}/items", foreign.origin), "/admin".to_owned()] {
        let server = Server::start(move |request| match request.query("after") {
            None => Reply::json(json!([{"id": 1}])).header("link", "</items?after=1>; rel=next"),
            _ => Reply::json(json!([{"id": 2}])).header("link", &format!("<{last}>; rel=next")),
        })
        .await;
        let client = serve(&server, [json!({"paging": {"next": "link"}})]).await;
        let first = client.call("list_items", json!({})).await;
        let second = client
            .call("list_items", json!({"cursor": first["next_cursor"]}))
            .await;
        assert_eq!(second["data"], json!([{"id": 2}]));
        assert_eq!(second.get("next_cursor"), None);
        assert_contains(&second["truncated"], "a link outside this tool");
    }
    assert!(foreign.requests().is_empty());
}

#[tokio::test]
async fn a_long_record_gives_its_facts_first_and_the_rest_by_cursor() {
    let text = "A line of \"text\" with é and 😀.\n".repeat(1500);
    let comments: Vec<String> = (0..1500).map(|n| format!("comment {n}")).collect();
    let record = json!({"text": text, "comments": comments, "title": "Kiln"});
    let server = Server::start(move |_| Reply::json(record.clone())).await;
    let client = serve(&server, [json!({"result": {"shape": "record"}})]).await;
    let parts = client.pages("list_items", json!({})).await;
    assert_eq!(parts[0]["title"], "Kiln");
    let joined: String = parts
        .iter()
        .filter_map(|part| part["text"].as_str())
        .collect();
    assert_eq!(joined.trim_end(), text.trim_end());
    let lists: Vec<Value> = parts
        .iter()
        .filter_map(|part| part.get("comments").cloned())
        .collect();
    assert_eq!(json!(rows(&lists)), json!(comments));
}

#[tokio::test]
async fn an_oversized_row_is_shortened_and_says_how_to_read_it_whole() {
    let body = "word ".repeat(6000) + "end";
    let page = json!([{"id": 1}, {"id": 2, "body": body}, {"id": 3}]);
    let server = Server::start(move |_| Reply::json(page.clone())).await;
    let client = serve(&server, [json!({})]).await;
    let all = rows(&client.pages("list_items", json!({})).await);
    assert_eq!(
        all.iter().map(|row| &row["id"]).collect::<Vec<_>>(),
        [1, 2, 3]
    );

    let first = client.call("list_items", json!({})).await;
    let second = client
        .call("list_items", json!({"cursor": first["next_cursor"]}))
        .await;
    assert!(second["data"][0]["body"].as_str().unwrap().ends_with('…'));
    let note = second["truncated"].as_str().unwrap();
    assert_contains(note, "body shortened");
    let cursor = note.rsplit(' ').next().unwrap();
    let parts = rows(&client.pages("list_items", json!({"cursor": cursor})).await);
    assert_eq!(
        parts
            .iter()
            .filter_map(|p| p["body"].as_str())
            .collect::<String>(),
        body
    );
}

#[tokio::test]
async fn a_very_wide_row_still_fits() {
    let row: Value = (0..3000)
        .map(|n| (format!("column_{n}"), json!(n)))
        .collect();
    let server = Server::start(move |_| Reply::json(json!([row]))).await;
    let result = serve(&server, [json!({})])
        .await
        .call("list_items", json!({}))
        .await;
    assert_eq!(result["data"][0]["column_0"], 0);
    assert_contains(&result["truncated"], "some fields are left out");
}
