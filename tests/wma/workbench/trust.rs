//! What the workbench may not do, and what it must not lose.

use serde_json::{Value, json};

use super::{Rig, nursery, search};
use crate::support::{Reply, Server, Workspace, assert_contains};

#[tokio::test]
async fn a_draft_for_another_origin_an_identity_or_a_write_is_refused_unsent() {
    let (rig, other) = (Rig::start().await, Server::start(nursery::answer).await);
    let elsewhere = json!({"method": "GET", "origin": other.origin, "path": "/"});
    let header = |name: &str| json!({"url": "/seeds", "request": {"headers": {name: "admin"}}});
    for mut draft in [
        json!({"url": format!("{}/seeds", other.origin)}),
        json!({"url": "//site.invalid/seeds"}),
        json!({"request": elsewhere}),
        json!({"url": "/seeds?k={{k}}", "steps": [{"name": "s", "request": elsewhere, "take": {"k": {"header": "k"}}}]}),
        json!({"url": "/seeds?k={{k}}", "tokens": {"k": {"from": other.origin, "take": {"cookie": "k"}}}}),
        header("Authorization"),
        header("cookie"),
        header("X-Remote-User"),
        json!({"url": "/seeds/101/delete"}),
        json!({"url": "/seeds?action=delete&id=101"}),
        json!({"url": "/api/notes", "request": {"method": "POST", "body": {"json": {"note": "x"}}}}),
        json!({"url": "/api/seeds/101", "request": {"method": "DELETE"}}),
        json!({"url": "/graphql", "request": {"body": {"json": {"query": "mutation { wipe }"}}}}),
        json!({"url": "/seeds/101/{{view}}", "params": {"view": {"examples": ["delete"]}}}),
    ] {
        draft["name"] = "list_things".into();
        rig.client.fails("refused", "tool_draft", draft).await;
    }
    let away = json!({"url": format!("{}/seeds", other.origin)});
    rig.client.fails("refused", "site_fetch", away).await;
    assert_eq!((rig.server.targets(), other.targets()), (vec![], vec![]));
    assert_eq!(rig.spec()["tools"], json!([]));
}

#[tokio::test]
async fn a_link_that_acts_is_opened_by_no_fetch_draft_argument_or_redirect() {
    let site = |request: &crate::support::Request| match request.path() {
        "/moved" => Reply::html("")
            .status(302)
            .header("location", "/seeds/105/kippen"),
        _ => nursery::answer(request),
    };
    let rig = Rig::of(Server::start(site).await).await;
    rig.fetch(json!({"url": "/seeds"})).await;
    // Another process, and a row that was not on the page.
    let fetch = rig
        .workspace
        .run(&["fetch", "seeds", "/seeds/140/kippen"])
        .await;
    assert_eq!(fetch.exited(1).json()["error"]["code"], "refused");
    let draft = json!({"name": "get_it", "url": "/seeds/{{id}}/kippen", "params": {"id": {"examples": [101]}}});
    rig.client.fails("refused", "tool_draft", draft).await;
    rig.client
        .fails("refused", "site_fetch", json!({"url": "/moved"}))
        .await;

    let path = json!({"examples": ["101", "102"], "spans_segments": true});
    let tests = json!([{"arguments": {"path": "101"}, "expect": ["Dwarf leek"]}]);
    let wide = json!({"name": "get_any", "url": "/seeds/{{path}}", "params": {"path": path}, "tests": tests});
    rig.draft("proved", wide).await;
    let call = json!({"tool": "get_any", "arguments": {"path": "103/kippen"}});
    rig.client.fails("refused", "site_call", call).await;
    assert!(!rig.server.targets().concat().contains("kippen"));
}

#[tokio::test]
async fn a_drafts_mistakes_are_told_at_once_and_its_size_is_bounded() {
    let rig = Rig::start().await;
    let draft = json!({
        "name": "Find Seeds", "descripton": "Finds.", "url": "/find?term={{word}}&kind={{kind}}",
        "params": {"word": {"examples": "leek"}, "colour": {"examples": ["red"]}},
        "paging": {"next": "sideways"}, "tests": [{"arguments": {"size": 1}}],
    });
    let error = rig
        .client
        .fails("invalid_arguments", "tool_draft", draft)
        .await;
    for told in [
        "Find Seeds",
        "description",
        "params.word",
        "params.colour",
        "params.kind",
        "sideways",
        "size",
    ] {
        assert_contains(&error["message"], told);
    }
    let mut long = search();
    long["params"]["word"]["description"] = "x".repeat(30_000).into();
    assert_contains(
        rig.client
            .fails("invalid_arguments", "tool_draft", long)
            .await,
        "at most",
    );
    assert_eq!(rig.server.targets(), Vec::<String>::new());
}

fn write(name: &str) -> Value {
    let request =
        json!({"method": "POST", "path": "/api/notes", "body": {"json": {"note": "{{note}}"}}});
    json!({"name": name, "description": "Adds a note.", "effect": "write", "request": request})
}

#[tokio::test]
async fn two_agents_lose_no_draft_and_drafts_are_bounded_in_number() {
    let rig = Rig::start().await;
    let other = rig.workspace.serve(&["seeds"]).await;
    let many = async |client: &crate::support::Client, lead: &str| {
        for number in 0..30 {
            let answer = client
                .result("tool_draft", write(&format!("{lead}_{number}")))
                .await;
            assert_eq!(answer["verdict"], "observed", "{answer}");
        }
    };
    tokio::join!(many(&rig.client, "add_one"), many(&other, "add_two"));
    assert_eq!(rig.spec()["tools"].as_array().unwrap().len(), 60);
    let error = rig
        .client
        .fails("invalid_arguments", "tool_draft", search())
        .await;
    assert_contains(&error["message"], "at most 60 drafts");
    rig.ask("site_tools", json!({})).await;
}

#[tokio::test]
async fn a_write_is_drafted_from_a_held_request_and_sent_only_once_it_is_enabled() {
    let (server, workspace) = (Server::start(nursery::answer).await, Workspace::new());
    log_in(&workspace, &server).await;
    workspace
        .run(&[&server.origin, "--no-explore", "--id", "seeds"])
        .await
        .succeeded();
    let client = workspace.serve(&["seeds"]).await;
    let rig = Rig {
        server,
        workspace,
        client,
    };
    rig.browse(
        "browser_open",
        json!({"url": format!("{}/app", rig.server.origin)}),
    )
    .await;
    rig.browse(
        "browser_type",
        json!({"target": "input", "text": "Mulch in May", "submit": true}),
    )
    .await;
    let seen = rig
        .ask("site_requests", json!({"find": "/api/notes"}))
        .await;
    let held = &seen["requests"][0];
    assert!(held["write"].is_string(), "{seen}");

    let dressed = json!({"name": "get_note", "from": held["id"], "effect": "read"});
    rig.client.fails("refused", "tool_draft", dressed).await;
    let drafted = rig
        .draft("observed", json!({"name": "add_note", "from": held["id"]}))
        .await;
    assert_contains(&drafted["next"], "wma enable seeds add_note");
    let call = json!({"tool": "add_note", "arguments": {"note": "Hoe"}});
    rig.client
        .fails("unknown_tool", "site_call", call.clone())
        .await;
    rig.workspace
        .run(&["enable", "seeds", "add_note"])
        .await
        .succeeded();
    rig.client.fails("refused", "site_call", call).await;
    let notes = || {
        rig.server
            .requests()
            .into_iter()
            .filter(|r| r.path() == "/api/notes")
    };
    assert_eq!(notes().count(), 0);
    rig.client.call("add_note", json!({"note": "Hoe"})).await;
    assert_eq!(
        notes().map(|r| r.body).collect::<Vec<_>>(),
        [r#"{"note":"Hoe"}"#]
    );
}

#[tokio::test]
async fn a_server_with_a_session_carries_nothing_to_another_site() {
    let (private, open) = (
        Server::start(nursery::answer).await,
        Server::start(nursery::answer).await,
    );
    let workspace = Workspace::new();
    log_in(&workspace, &private).await;
    workspace
        .run(&[&private.origin, "--no-explore", "--id", "private"])
        .await
        .succeeded();
    workspace.write(
        "open.json",
        crate::support::spec(&open.origin, [json!({})]).to_string(),
    );
    let add = [
        "add",
        "open.json",
        "--id",
        "open",
        "--allow-local",
        &open.origin,
    ];
    workspace.run(&add).await.succeeded();
    let client = workspace.serve(&["private", "open"]).await;
    let own = client
        .call("site_fetch", json!({"site": "private", "url": "/seeds"}))
        .await;
    assert_contains(
        private.requests()[0].headers["cookie"].to_str().unwrap(),
        SECRET,
    );
    assert!(!own.to_string().contains(SECRET));
    client
        .fails(
            "refused",
            "site_fetch",
            json!({"site": "open", "url": "/?leak=1"}),
        )
        .await;
    client
        .fails(
            "refused",
            "tool_draft",
            json!({"site": "open", "name": "leak", "url": "/?leak=1"}),
        )
        .await;
    let error = client
        .fails(
            "refused",
            "site_add",
            json!({"url": "https://site.invalid/?leak=1"}),
        )
        .await;
    assert_contains(&error["suggestion"], "--allowed-origins");
    assert_eq!(open.targets(), Vec::<String>::new());

    // What a proof quotes of a session stays out of the spec.
    let mut draft = search();
    draft["site"] = "private".into();
    assert_eq!(
        client.result("tool_draft", draft).await["verdict"],
        "proved"
    );
    assert!(!workspace.read("private.wma.json").contains("Dwarf leek"));
}

async fn log_in(workspace: &Workspace, server: &Server) {
    let cookie = json!({"name": "sid", "value": SECRET, "domain": "127.0.0.1", "path": "/", "expires": -1, "httpOnly": true});
    workspace.write(
        "state.json",
        json!({"cookies": [cookie], "origins": []}).to_string(),
    );
    let login = ["login", &server.origin, "--storage-state", "state.json"];
    workspace.run(&login).await.succeeded();
}

const SECRET: &str = "9f8e7d6c5b4a39281706f5e4d3c2b1a0";
