//! A list is sent in the style that an OpenAPI or Swagger document declares.

use serde_json::{Value, json};

use super::last_target;
use crate::support::{Reply, Server, Workspace, assert_contains};

/// Imports one operation whose list is declared so, and calls it with these items.
async fn call(server: &Server, is_swagger: bool, mut declared: Value, items: Value) -> Value {
    let list = json!({"type": "array", "items": {"type": "string"}});
    let rows = json!({"type": "array", "items": {"type": "object"}});
    let path = match declared["in"] == "path" {
        true => "/glazes/{hue}",
        false => "/glazes",
    };
    (declared["name"], declared["required"]) = ("hue".into(), true.into());
    let (mut document, answer) = if is_swagger {
        (declared["type"], declared["items"]) = (list["type"].clone(), list["items"].clone());
        (json!({"swagger": "2.0"}), json!({"schema": rows}))
    } else {
        declared["schema"] = list;
        let content = json!({"application/json": {"schema": rows}});
        (json!({"openapi": "3.0.4"}), json!({"content": content}))
    };
    document["paths"] = json!({path: {"get": {
        "operationId": "listGlazes", "parameters": [declared], "responses": {"200": answer},
    }}});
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
    workspace.run(&import).await.succeeded();
    let enable = ["enable", "site", "list_glazes"];
    workspace.run(&enable).await.succeeded();
    let arguments = json!({"hue": items}).to_string();
    let call = [
        "call",
        "site",
        "list_glazes",
        "--args",
        &arguments,
        "--json",
    ];
    workspace.run(&call).await.json()
}

#[tokio::test]
async fn every_style_joins_a_list_its_own_way() {
    let server = Server::start(|_| Reply::json(json!([{"id": 1}]))).await;
    let three = [
        ("query", json!(null), json!(null), "?hue=ash&hue=tin"),
        ("query", json!("form"), json!(false), "?hue=ash,tin"),
        (
            "query",
            json!("spaceDelimited"),
            json!(null),
            "?hue=ash tin",
        ),
        ("query", json!("pipeDelimited"), json!(null), "?hue=ash|tin"),
        (
            "query",
            json!("pipeDelimited"),
            json!(true),
            "?hue=ash&hue=tin",
        ),
        ("path", json!(null), json!(null), "/ash,tin"),
        ("path", json!("label"), json!(true), "/.ash.tin"),
        ("path", json!("matrix"), json!(false), "/;hue=ash,tin"),
        ("path", json!("matrix"), json!(true), "/;hue=ash;hue=tin"),
    ]
    .map(|(place, style, explode, sent)| {
        (
            false,
            json!({"in": place, "style": style, "explode": explode}),
            sent,
        )
    });
    let two = [
        ("query", json!(null), "?hue=ash,tin"),
        ("query", json!("ssv"), "?hue=ash tin"),
        ("query", json!("tsv"), "?hue=ash\ttin"),
        ("query", json!("multi"), "?hue=ash&hue=tin"),
        ("path", json!("pipes"), "/ash|tin"),
    ]
    .map(|(place, format, sent)| (true, json!({"in": place, "collectionFormat": format}), sent));
    for (is_swagger, declared, sent) in three.into_iter().chain(two) {
        let result = call(&server, is_swagger, declared.clone(), json!(["ash", "tin"])).await;
        assert_eq!(result["status"], "ok", "{declared}: {result}");
        assert_eq!(last_target(&server), format!("/glazes{sent}"), "{declared}");
    }
}

#[tokio::test]
async fn an_item_that_would_be_read_as_two_is_refused() {
    let server = Server::start(|_| Reply::json(json!([{"id": 1}]))).await;
    let declared = json!({"in": "query", "style": "pipeDelimited"});
    let result = call(&server, false, declared, json!(["ash|tin"])).await;
    assert_contains(&result, "invalid_arguments");
    assert_contains(&result, "an item of its own");
    assert!(server.targets().iter().all(|sent| !sent.contains("glazes")));
}
