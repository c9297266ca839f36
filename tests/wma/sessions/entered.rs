//! A password is a secret by what it did, and a stored credential by its form, in any language.

use serde_json::json;

use super::*;
use crate::support::{Reply, assert_contains};

fn entry(method: &str, url: &str, body: &str, kind: &str, answer: &str) -> Value {
    json!({
        "request": {"method": method, "url": url, "headers": [], "postData": {"text": body}},
        "response": {"status": 200, "content": {"mimeType": kind, "text": answer}},
    })
}

async fn import(entries: Vec<Value>, more: &[&str]) -> (Workspace, Run) {
    let workspace = Workspace::new();
    workspace.write("a.har", json!({"log": {"entries": entries}}).to_string());
    let arguments = [&["import", "a.har", "--id", "site", "--json"], more].concat();
    let run = workspace.run(&arguments).await.succeeded();
    std::fs::remove_file(workspace.path("a.har")).unwrap();
    (workspace, run)
}

#[tokio::test]
async fn a_password_in_a_har_file_is_kept_nowhere_whatever_its_name() {
    let rows = json!([{"id": 1, "name": "Jug"}, {"id": 2, "name": "Bowl"}]).to_string();
    let mut entries = vec![entry(
        "GET",
        "https://shop.invalid/api/items",
        "",
        JSON,
        &rows,
    )];
    let part = "--b\r\nContent-Disposition: form-data; name=\"parola\"\r\n\r\nc4nary five\r\n--b--";
    for (path, body) in [
        ("anmeldung", r#"{"user":"mira","kennwort":"c4nary-1"}"#),
        ("entrar", "nome=mira&senha=c4nary%262"),
        ("rpc", r#"{"method":"wejdz","params":["mira","c4nary3"]}"#),
        (
            "graphql",
            r#"{"query":"mutation { entrer(mdp: \"c4nary4\") { ok } }"}"#,
        ),
        ("giris", part),
        ("sisaan?salasana=c4nary6", ""),
        (
            "notes",
            r#"{"title":"Fire the kiln","body":"c4nary7 was never shown"}"#,
        ),
    ] {
        let url = format!("https://shop.invalid/api/{path}");
        entries.push(entry("POST", &url, body, JSON, r#"{"ok":true}"#));
    }
    let (workspace, run) = import(entries, &[]).await;
    assert_clean("the output", &format!("{run:?}"));
    assert_secrets_are_kept(&workspace);
    let note = tool_for(&workspace, "POST", "/api/notes");
    assert_eq!(
        note["request"]["body"]["json"],
        json!({"title": "{{title}}", "body": "{{body}}"})
    );
}

#[tokio::test]
async fn hashes_and_keys_in_a_sites_data_are_returned_only_when_chosen() {
    let user = |n: usize, name: &str| {
        json!({
            "id": n, "name": name, "commit": format!("{n}f3c9a1be07d4c5f8a2b6e90d1c7f34a5b8e2d60"),
            "kennung": format!("$2b$12$c4naryQx7Lp2Vb8Kz3Wp6Yd1Hn4Gs0Jf5Rt{n}"),
            "klucz": format!("Zk8Qw2Lp7Vx4Nb9Rt3Ym6Hs1Dc5Fg0JaUe{n}"), "password_hash": format!("c4nary{n}"),
        })
    };
    let users = json!([user(1, "Ada"), user(2, "Mira"), user(3, "Ines")]);
    let row = |n| {
        format!("<tr><td>Editor {n}<td>pbkdf2_sha256$600000$c4narySalt$Qx7Lp2Vb8Kz3W{n}=<td>Porto")
    };
    let rows: String = (1..9).map(row).collect();
    let table =
        format!("<main><h1>Editors</h1><table><tr><th>Name<th>Geheim<th>City{rows}</table>");
    let answers = (users.clone(), table.clone());
    let server = Server::start(move |request| match request.path() {
        "/api/users" => Reply::json(answers.0.clone()),
        _ => Reply::html(answers.1.clone()),
    });
    let server = server.await;
    let url = |path| format!("{}{path}", server.origin);
    let entries = vec![
        entry("GET", &url("/editors"), "", "text/html", &table),
        entry("GET", &url("/api/users"), "", JSON, &users.to_string()),
    ];
    let (workspace, _) = import(entries, &["--entry", &server.origin]).await;
    assert_clean("the spec", &workspace.read("site.wma.json"));

    let keys = |run: Run| {
        let row = run.succeeded().json()["data"][0].clone();
        Vec::from_iter(row.as_object().unwrap().keys().cloned())
    };
    let [users, editors] = ["/api/users", "/editors"].map(|path| tool_for(&workspace, "GET", path));
    assert_eq!(
        keys(call(&workspace, &users, &[]).await),
        ["id", "name", "commit"]
    );
    assert_eq!(
        keys(call(&workspace, &editors, &[]).await),
        ["name", "city"]
    );
    assert_contains(
        call(&workspace, &users, &["fields=kennung"]).await.stdout,
        "$2b$12$",
    );
}

const JSON: &str = "application/json";

/// A tool from an OpenAPI document, or written by hand, may list no fields.
#[tokio::test]
async fn a_hash_that_no_capture_saw_is_no_default_field_either() {
    let user = json!({
        "name": "Ada", "commit": "1f3c9a1be07d4c5f8a2b6e90d1c7f34a5b8e2d60",
        "kennung": "$2b$12$Qx7Lp2Vb8Kz3Wp6Yd1Hn4Gs0Jf5Rt", "password_hash": "Zk8Qw2Lp7Vx4Nb9Rt3Ym6Hs1",
    });
    let server = Server::start(move |_| Reply::json(json!([user]))).await;
    let client = crate::support::serve(&server, [json!({})]).await;
    let keys = async |arguments| {
        let row = client.call("list_items", arguments).await["data"][0].clone();
        Vec::from_iter(row.as_object().unwrap().keys().cloned())
    };
    assert_eq!(keys(json!({})).await, ["name", "commit"]);
    assert_eq!(keys(json!({"fields": ["kennung"]})).await, ["kennung"]);
}
