//! The Rust API, beside the program in one home.

use serde_json::json;
use tokio::task::block_in_place;
use wma::{Capture, Home};

use crate::handover::{books, shop};
use crate::support::{Reply, Server, Workspace, assert_contains, spec};

#[tokio::test(flavor = "multi_thread")]
async fn a_program_compiles_loads_and_calls_and_the_command_agrees() {
    let (server, workspace) = (shop("GET").await, Workspace::new());
    let home = Home::at(workspace.path("home")).unwrap();
    let capture = Capture::new(&server.origin).goal("list books").id("shop");
    let compiled = block_in_place(|| home.compile(&capture, workspace.path(""))).unwrap();
    assert!(compiled.path().ends_with("shop.wma.json"));
    let again = home.compile(&capture, workspace.path("")).unwrap_err();
    assert_contains(again.message(), "shop.wma.json");

    let site = home.load("shop").unwrap();
    let listed = workspace.run(&["tools", "shop", "--json"]).await.json();
    assert_eq!(json!(site.tools()), listed);
    let name = listed[0]["name"].as_str().unwrap();
    let printed = workspace.run(&["call", "shop", name]).await.json();
    assert_eq!(printed["data"][3]["title"], books()[3]["title"]);
    drop(home);
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| assert_eq!(site.call(name, json!({})).unwrap(), printed));
        }
    });
}

#[tokio::test(flavor = "multi_thread")]
async fn the_library_has_the_programs_grants_guard_and_redaction() {
    let server = Server::start(|request| {
        let cookie = request.headers.get("cookie").map(|c| c.to_str().unwrap());
        Reply::json(json!([{"seen": cookie}]))
    })
    .await;
    let workspace = Workspace::new();
    let post = json!({"name": "search", "request": {"method": "POST"}});
    let tools = [json!({}), post, json!({"name": "off", "enabled": false})];
    workspace.write("site.json", spec(&server.origin, tools).to_string());
    let home = Home::at(workspace.path("home")).unwrap();
    let load = || home.load(workspace.path("site.json").to_str().unwrap());

    let site = load().unwrap();
    for (tool, arguments, code, advice) in [
        ("list_items", json!({}), "refused", "--allow-local"),
        ("search", json!({}), "refused", "wma enable"),
        ("off", json!({}), "unknown_tool", "wma enable"),
        ("list_item", json!({}), "unknown_tool", "list_items"),
        ("list_items", json!([]), "invalid_arguments", "{}"),
    ] {
        let error = site.call(tool, arguments).unwrap_err();
        assert_eq!(error.code(), code);
        assert_contains(error.suggestion(), advice);
    }
    assert!(server.requests().is_empty());
    assert_contains(home.load("absent").unwrap_err(), "absent");

    let secret = "c4nary4Hn8Wd2Ys6Gq1Zt9Lk";
    let cookie = json!({"name": "sid", "value": secret, "domain": "127.0.0.1", "path": "/"});
    workspace.write("state.json", json!({"cookies": [cookie]}).to_string());
    let state = ["--storage-state", "state.json", "--site", "site.json"];
    let login = [&["login", &server.origin][..], &state].concat();
    workspace.run(&login).await.succeeded();
    let site = load().unwrap();
    let result = block_in_place(|| site.call("list_items", json!({}))).unwrap();
    assert_eq!(result["data"], json!([{"seen": "sid=[redacted]"}]));
    let error = site.call("list_items", json!({secret: 1})).unwrap_err();
    assert_contains(format!("{error:?}"), "[redacted]");
}
