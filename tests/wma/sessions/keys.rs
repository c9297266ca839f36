//! An API's key, typed by the user.

use super::*;
use crate::support::{Reply, assert_contains};

async fn give(workspace: &Workspace, arguments: &[&str], value: &str) -> Run {
    let mut login = workspace.command(arguments).spawn().unwrap();
    let _ = login
        .stdin
        .take()
        .unwrap()
        .write_all(format!("{value}\r\n").as_bytes())
        .await;
    login.wait_with_output().await.unwrap().into()
}

#[tokio::test]
async fn an_import_names_the_command_that_gives_its_api_a_key() {
    let api = Server::start(|request| match format!("{request:?}").contains(TOKEN) {
        true => Reply::json(json!([{"id": 1, "echo": TOKEN}])),
        false => Reply::json(json!({})).status(401),
    })
    .await;
    for (scheme, option, value) in [
        (
            json!({"type": "apiKey", "in": "header", "name": "X-Pass"}),
            "--header X-Pass",
            TOKEN.to_owned(),
        ),
        (
            json!({"type": "apiKey", "in": "query", "name": "appid"}),
            "--query appid",
            TOKEN.to_owned(),
        ),
        (
            json!({"type": "apiKey", "in": "cookie", "name": "k"}),
            "--header Cookie",
            format!("k={TOKEN}"),
        ),
        (
            json!({"type": "http", "scheme": "bearer"}),
            "--header Authorization",
            format!("Bearer {TOKEN}"),
        ),
    ] {
        let workspace = Workspace::new();
        let rows = json!({"type": "array", "items": {"type": "object", "properties": {"id": {"type": "integer"}, "echo": {"type": "string"}}}});
        let get = json!({"operationId": "listItems", "responses": {"200": {"content": {"application/json": {"schema": rows}}}}});
        let document = json!({
            "openapi": "3.0.0", "servers": [{"url": api.origin}], "security": [{"key": []}],
            "paths": {"/v1/items": {"get": get}}, "components": {"securitySchemes": {"key": scheme}},
        });
        workspace.write("api.json", document.to_string());
        let said = workspace
            .run(&["import", "api.json", "--id", "site"])
            .await
            .succeeded()
            .stderr;
        let command = format!("login {} {option} --site site", api.origin);
        assert_contains(said, &format!("run: wma {command}"));

        let command: Vec<&str> = command.split(' ').collect();
        give(&workspace, &command, "").await.exited(2);
        give(&workspace, &command, &value.replace(TOKEN, "a-wrong-key"))
            .await
            .succeeded();
        let call = ["call", "site", "list_items"];
        assert_contains(
            &workspace.run(&call).await.exited(1).json()["error"]["suggestion"],
            option,
        );
        give(&workspace, &command, &value).await.succeeded();
        assert_eq!(
            workspace.run(&call).await.succeeded().json()["data"][0]["echo"],
            "[redacted]"
        );
        assert_secrets_are_kept(&workspace);
    }
    let whole = format!("X-Pass: {TOKEN}");
    let run = give(
        &Workspace::new(),
        &["login", &api.origin, "--header", &whole],
        "",
    )
    .await;
    assert_clean("an error", &format!("{:?}", run.exited(2)));
}
