//! Where a listing starts and ends, and rows that move meanwhile.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::{Walk, numbered, slice};
use crate::compiler::stock::number;
use crate::support::{Client, Reply, Server, assert_contains, serve};

/// Pages of ten from a list that a test may change. A page past the end is the last one.
async fn shelf(length: u64, total: bool) -> (Server, Client, Arc<Mutex<Vec<Value>>>) {
    let rows = Arc::new(Mutex::new(numbered(1..=length)));
    let served = rows.clone();
    let server = Server::start(move |request| {
        let rows = served.lock().unwrap();
        let page = number(request.query("page"), 1).min(rows.len().div_ceil(10));
        Reply::json(json!({"items": slice(&rows, (page - 1) * 10, 10), "all": rows.len()}))
    })
    .await;
    let mut tool = json!({
        "request": {"query": {"page": "{{cursor}}"}}, "result": {"at": "/items"},
        "paging": {"next": {"page": {"start": 1}}, "size": 10},
    });
    if total {
        tool["result"]["total"] = json!({"json": "/all"});
    }
    let client = serve(&server, [tool]).await;
    (server, client, rows)
}

/// Changes the list once the first result has come.
async fn walk_changing(client: &Client, change: impl FnOnce()) -> Walk {
    let mut change = Some(change);
    let call = async |arguments| {
        let result = client.call("list_items", arguments).await;
        change.take().into_iter().for_each(|change| change());
        result
    };
    Walk::of(json!({}), call).await
}

#[tokio::test]
async fn a_total_ends_a_listing_with_no_further_request() {
    let (server, client, _) = shelf(23, true).await;
    let walk = walk_changing(&client, || ()).await;
    assert_eq!(walk.ids(), Vec::from_iter(1..=23));
    assert_eq!((walk.totals, walk.notes), (vec![json!(23); 3], vec![]));
    assert_eq!(server.requests().len(), 3);
}

#[tokio::test]
async fn a_row_added_between_pages_repeats_none_and_is_noted() {
    for total in [true, false] {
        let (_server, client, rows) = shelf(23, total).await;
        let add = || {
            rows.lock()
                .unwrap()
                .insert(0, json!({"id": 99, "title": "New"}))
        };
        let walk = walk_changing(&client, add).await;
        assert_eq!(walk.ids(), Vec::from_iter(1..=23));
        assert_eq!(walk.notes[0], "changed_while_paging");
    }
}

#[tokio::test]
async fn a_row_removed_between_pages_is_noted() {
    let (_server, client, rows) = shelf(23, true).await;
    let walk = walk_changing(&client, || drop(rows.lock().unwrap().remove(0))).await;
    assert_eq!(walk.notes, ["changed_while_paging"]);
}

#[tokio::test]
async fn a_long_page_goes_on_after_its_last_row_wherever_that_has_moved() {
    type Change = fn(&mut Vec<Value>);
    let changes: [Change; 2] = [
        |rows| rows.insert(0, json!({"id": 0})),
        |rows| drop(rows.drain(..3)),
    ];
    for change in changes {
        let rows = Arc::new(Mutex::new(numbered(1..=900)));
        let served = rows.clone();
        let server = Server::start(move |_| Reply::json(json!(*served.lock().unwrap()))).await;
        let mut change = Some(change);
        // A server of its own for each call, so that none has the page in memory.
        let call = async |arguments| {
            let client = serve(&server, [json!({})]).await;
            let result = client.call("list_items", arguments).await;
            change
                .take()
                .into_iter()
                .for_each(|change| change(&mut rows.lock().unwrap()));
            result
        };
        let walk = Walk::of(json!({}), call).await;
        assert_eq!((walk.ids(), walk.notes), (Vec::from_iter(1..=900), vec![]));
    }
}

#[tokio::test]
async fn an_empty_page_with_a_token_is_read_past() {
    let server = Server::start(|request| match number(request.query("after"), 0) {
        0 => Reply::json(json!({"items": numbered([1]), "next": "1"})),
        n @ 1..9 => Reply::json(json!({"items": [], "next": (n + 1).to_string()})),
        _ => Reply::json(json!({"items": numbered([2])})),
    })
    .await;
    let tool = json!({
        "request": {"query": {"after": "{{cursor}}"}}, "result": {"at": "/items"},
        "paging": {"next": {"token": "/next"}},
    });
    let walk = walk_changing(&serve(&server, [tool]).await, || ()).await;
    assert_eq!((walk.ids(), walk.notes), (vec![1, 2], vec![]));
}

#[tokio::test]
async fn a_page_that_is_refused_for_its_depth_is_noted() {
    let server = Server::start(|request| match number(request.query("from"), 0) as u64 {
        from @ ..20 => Reply::json(json!(numbered(from..from + 10))),
        _ => Reply::json(json!({"error": "The window is too large"})).status(400),
    })
    .await;
    let tool = json!({"request": {"query": {"from": "{{cursor}}"}}, "paging": {"next": "offset", "size": 10}});
    let walk = walk_changing(&serve(&server, [tool]).await, || ()).await;
    assert_eq!(
        (walk.rows.len(), walk.notes),
        (20, vec!["partial".to_owned()])
    );
}

#[tokio::test]
async fn a_listing_starts_at_any_page() {
    for total in [true, false] {
        let (server, client, _) = shelf(395, total).await;
        let call = async |arguments| client.call("list_items", arguments).await;
        let walk = Walk::of(json!({"start_page": 39}), call).await;
        assert_eq!(
            (walk.ids(), walk.notes),
            (Vec::from_iter(381..=395), vec![])
        );
        assert_eq!(
            server.targets()[..3],
            ["/items", "/items?page=38", "/items?page=39"]
        );
        assert_eq!(call(json!({"start_page": 2})).await["data"][0]["id"], 11);
        for past in [41, 500] {
            let result = call(json!({"start_page": past})).await;
            assert_eq!((&result["data"], result.get("notes")), (&json!([]), None));
        }
        client
            .fails("invalid_arguments", "list_items", json!({"start_page": 0}))
            .await;
    }
}

#[tokio::test]
async fn pages_with_no_numbers_are_read_in_turn_up_to_a_bound() {
    let server = Server::start(|request| {
        let from = number(request.query("after"), 0) as u64;
        Reply::json(json!({"items": numbered(from..from + 2), "next": (from + 2).to_string()}))
    })
    .await;
    let tool = json!({
        "request": {"query": {"after": "{{cursor}}"}}, "result": {"at": "/items"},
        "paging": {"next": {"token": "/next"}},
    });
    let client = serve(&server, [tool]).await;
    let fifth = client.call("list_items", json!({"start_page": 5})).await;
    assert_eq!(fifth["data"], json!(numbered(8..10)));
    let far = client.fails("invalid_arguments", "list_items", json!({"start_page": 31}));
    assert_contains(far.await, "at most 30");
}

#[tokio::test]
async fn results_and_failures_conform_to_the_output_schema() {
    let (server, _, _) = shelf(3, true).await;
    let fields = json!({"id": {"at": "/id"}, "title": {"at": "/title", "extra": true}});
    let rows = json!({"result": {"at": "/items", "fields": fields, "total": {"json": "/all"}}});
    let record = json!({"name": "get_item", "result": {"shape": "record"}});
    let client = serve(&server, [rows, record]).await;
    for tool in client.own_tools().await {
        let (name, schema) = (tool["name"].as_str().unwrap(), &tool["outputSchema"]);
        assert_eq!(schema["type"], "object");
        for arguments in [json!({}), json!({"fields": ["*"]}), json!({"unknown": 1})] {
            let result = client.result(name, arguments).await;
            assert!(jsonschema::is_valid(schema, &result), "{result}");
            let is_declared = |key| schema["properties"].get(key).is_some();
            assert!(
                result.as_object().unwrap().keys().all(is_declared),
                "{result}"
            );
        }
        assert!(!jsonschema::is_valid(schema, &json!({"data": "text"})));
    }
    let listing = &client.tools().await[0]["outputSchema"]["properties"]["data"];
    assert_eq!(listing["items"]["properties"], json!({"id": {}}));
}
