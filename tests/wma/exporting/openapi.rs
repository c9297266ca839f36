//! The OpenAPI document. `make interop` also gives one to an independent validator.

use serde_json::{Value, json};

use super::{export, site};
use crate::support::{Reply, Server, assert_contains};

#[tokio::test]
async fn the_document_describes_what_is_sent_and_can_be_imported() {
    let server =
        Server::start(|request| Reply::json(json!({"hits": [{"to": request.target}]}))).await;
    let tool = json!({
        "params": {
            "owner": {"type": "string", "required": true, "examples": ["ada"]},
            "shelf": {"type": "string", "enum": ["Crafts", "Maps"], "wire": {"Crafts": 4, "Maps": 9}},
            "word": {"type": "string", "examples": ["kiln"]},
            "lang": {"type": "string", "narrow": {"fixed": "en"}},
            "debug": {"type": "boolean", "narrow": {"hidden": true}},
        },
        "request": {"path": "/{{owner}}/items", "query": {
            "s": "{{shelf}}", "q": "is:open {{word}}", "lang": "{{lang}}", "debug": "{{debug}}",
        }},
        "result": {"at": "/hits", "fields": {"to": {"at": "/to"}}},
    });
    let workspace = site(&server.origin, [tool]).await;
    let run = export(&workspace, "openapi", &server.origin)
        .await
        .succeeded();
    assert_contains(run.stderr, "limits set in review");
    let document: Value = serde_json::from_str(&workspace.read("site.openapi.json")).unwrap();
    assert_eq!(document["servers"], json!([{"url": server.origin}]));
    assert_eq!(
        document["paths"]["/{owner}/items"]["get"]["parameters"],
        json!([
            {"name": "owner", "in": "path", "required": true,
             "schema": {"type": "string", "examples": ["ada"]}},
            {"name": "s", "in": "query", "required": false,
             "schema": {"type": "integer", "enum": [4, 9], "description": "4 is Crafts. 9 is Maps."}},
            {"name": "q", "in": "query", "required": true, "schema": {
                "type": "string",
                "description": "Written as `is:open <word>`. A clause that has no value is left out.",
                "examples": ["is:open kiln"]}},
            {"name": "lang", "in": "query", "required": true,
             "schema": {"type": "string", "const": "en", "default": "en"}},
        ])
    );

    let import = [
        "import",
        "site.openapi.json",
        "--id",
        "again",
        "--entry",
        &server.origin,
    ];
    workspace.run(&import).await.succeeded();
    let call = [
        "call",
        "again",
        "list_items",
        "owner=ada",
        "s=9",
        "lang=en",
        "q=is:open",
    ];
    let result = workspace.run(&call).await.succeeded().json();
    assert_eq!(
        result["data"],
        json!([{"to": "/ada/items?q=is%3Aopen&lang=en&s=9"}])
    );
}

#[tokio::test]
async fn tools_of_one_endpoint_share_an_operation_and_the_rest_are_named() {
    let origin = "https://shop.example";
    let query = |name: &str, param: &str| {
        let variables = json!({"id": format!("{{{{{param}}}}}")});
        let body = json!({"json": {"query": format!("{{ {name} }}"), "variables": variables}});
        let path = format!("/{{{{{param}}}}}/graphql");
        json!({
            "name": name, "params": {param: {"type": "integer", "required": true}},
            "request": {"method": "POST", "path": path, "query": {"op": name}, "body": body},
        })
    };
    let file = json!({
        "name": "get_file", "params": {"path": {"type": "string", "spans_segments": true}},
        "request": {"path": "/src/{{path}}"},
    });
    let signed = json!({"name": "signed", "via": {"fetch": {"page": origin}}});
    let workspace = site(
        origin,
        [query("runs", "a"), query("jobs", "b"), file, signed],
    )
    .await;
    let command = ["export", "site.json", "--format", "openapi", "--json"];
    let report = workspace.run(&command).await.succeeded().json();
    assert_eq!(report["tools"], json!(["runs", "jobs"]));
    assert_contains(&report["left_out"][0], "several segments");
    assert_contains(&report["left_out"][1], "inside the site's page");

    let document: Value = serde_json::from_str(&workspace.read("site.openapi.json")).unwrap();
    assert_eq!(document["paths"].as_object().unwrap().len(), 1);
    let operation = &document["paths"]["/{a}/graphql"]["post"];
    assert_contains(&operation["description"], r#"- jobs (a, op=\"jobs\"): "#);
    assert_eq!(operation["parameters"].as_array().unwrap().len(), 2);
    let bodies = &operation["requestBody"]["content"]["application/json"]["schema"]["anyOf"];
    assert_eq!(bodies[0]["properties"]["query"]["const"], "{ runs }");
    assert_eq!(
        bodies[1]["properties"]["variables"],
        json!({"type": "object", "properties": {"id": {"type": "integer"}}, "required": ["id"]})
    );
}
