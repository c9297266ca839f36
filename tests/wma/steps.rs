//! A tool's steps, the lint of a write, and the id that a create returns.

use serde_json::{Value, json};

use crate::support::{Reply, Server, Workspace, assert_contains, serve, spec};

fn step(server: &Server, name: &str, path: &str, rest: Value) -> Value {
    let mut step =
        json!({"name": name, "request": {"method": "GET", "origin": server.origin, "path": path}});
    step.as_object_mut()
        .unwrap()
        .extend(rest.as_object().cloned().unwrap());
    step
}

#[tokio::test]
async fn steps_use_arguments_and_each_others_values_and_a_failing_one_is_named() {
    let server = Server::start(|request| match request.path() {
        "/teams/Glaze" => Reply::json(json!({"id": 4})),
        "/teams/Odd" => Reply::json(json!({"name": "Odd"})),
        "/keys/4" => Reply::html("<meta name=key content=k4>"),
        "/items" => Reply::json(json!([{"asked": request.body}])),
        _ => Reply::html("").status(404),
    })
    .await;
    let key = json!({"attribute": {"at": "meta", "name": "content"}});
    let tool = json!({
        "params": {"team": {"type": "string", "required": true}},
        "steps": [
            step(&server, "team", "/teams/{{team}}", json!({"take": {"id": {"json": "/id"}}})),
            step(&server, "key", "/keys/{{id}}", json!({"take": {"key": key}})),
        ],
        "request": {"method": "POST", "body": {"json": {"team": "{{id}}", "key": "{{key}}"}}},
    });
    let client = serve(&server, [tool]).await;
    client.call("list_items", json!({"team": "Glaze"})).await;
    assert_eq!(server.requests()[2].body, r#"{"team":4,"key":"k4"}"#);

    let failure = client
        .fails("drifted", "list_items", json!({"team": "Odd"}))
        .await;
    assert_contains(&failure, "The step `team` failed");
    assert_contains(
        &failure,
        "200 with 14 bytes of application/json from /teams/Odd, and no `id`",
    );
    client
        .fails("not_found", "list_items", json!({"team": "None"}))
        .await;
    client
        .fails("invalid_arguments", "list_items", json!({"team": ".."}))
        .await;
    assert_eq!(server.targets()[3..], ["/teams/Odd", "/teams/None"]);
}

#[tokio::test]
async fn a_step_is_bound_by_robots_txt_and_by_its_tools_approval_and_cannot_write() {
    let server = Server::with_robots("User-agent: *\nDisallow: /closed", |_| {
        Reply::json(json!({"id": 1}))
    })
    .await;
    let workspace = Workspace::new();
    let write = |path: &str| {
        let step = step(
            &server,
            "look",
            path,
            json!({"take": {"id": {"json": "/id"}}}),
        );
        let tool = json!({"name": "add", "effect": "write", "steps": [step], "request": {"method": "POST", "path": "/to/{{id}}"}});
        workspace.write("site.json", spec(&server.origin, [tool]).to_string());
    };
    let call = async || {
        workspace
            .run(&["call", "site.json", "add", "--allow-local", &server.origin])
            .await
            .json()
    };

    write("/closed");
    workspace
        .run(&["enable", "site.json", "add"])
        .await
        .succeeded();
    assert_contains(call().await, "robots.txt");
    write("/open");
    assert_contains(call().await, "has not been approved");
    write("/user/logout");
    let refusal = workspace.run(&["enable", "site.json", "add"]).await;
    assert_contains(
        refusal.stderr,
        "`look` is a step that is not known to only read",
    );
    assert!(server.requests().is_empty());

    write("/open");
    workspace
        .run(&["enable", "site.json", "add"])
        .await
        .succeeded();
    let export = workspace
        .run(&[
            "export",
            "site.json",
            "--format",
            "webmcp",
            "--allow-local",
            &server.origin,
        ])
        .await;
    assert_contains(export.stdout + &export.stderr, "It has steps");
}

#[tokio::test]
async fn an_edit_is_not_sent_unless_its_step_got_the_record() {
    let server = Server::start(|request| match (request.method.as_str(), request.path()) {
        ("GET", "/rules/a") => {
            Reply::json(json!({"size": 5, "limits": {"age": 1, "depth": 2, "old": 3}}))
        }
        ("GET", "/rules/error") => Reply::json(json!({"message": "Try later"})),
        ("GET", "/rules/moved") => Reply::html("").status(302).header("location", "/rules/a"),
        ("GET", _) => Reply::json(json!({})).status(404),
        _ => Reply::json(json!({})),
    })
    .await;
    let keep = json!({"size": {"json": "/size"}, "limits": {"json": "/limits"}});
    let tool = json!({
        "name": "put_rule", "effect": "write",
        "params": {"name": {"type": "string", "required": true}, "size": {"type": "integer", "default": 1}, "limits": {"type": "object"}},
        "steps": [step(&server, "record", "/rules/{{name}}", json!({"keep": keep, "if_exists": true}))],
        "request": {"method": "PUT", "path": "/rules/{{name}}", "body": {"json": {"size": "{{size}}", "limits": "{{limits}}"}}},
    });
    let client = serve(&server, [tool]).await;
    client
        .call(
            "put_rule",
            json!({"name": "a", "limits": {"depth": 9, "old": null}}),
        )
        .await;
    client.call("put_rule", json!({"name": "new"})).await;
    client
        .fails("drifted", "put_rule", json!({"name": "error"}))
        .await;
    client
        .fails("not_found", "put_rule", json!({"name": "moved"}))
        .await;
    let puts = server
        .requests()
        .into_iter()
        .filter(|request| request.method == "PUT");
    assert_eq!(
        puts.map(|request| request.body).collect::<Vec<_>>(),
        [
            r#"{"size":5,"limits":{"age":1,"depth":9}}"#,
            r#"{"size":1}"#
        ]
    );
}

#[tokio::test]
async fn an_unsound_write_cannot_be_enabled_and_is_refused_though_it_was() {
    let (server, workspace) = (
        Server::start(|_| Reply::json(json!({}))).await,
        Workspace::new(),
    );
    let mut tool = json!({
        "name": "edit", "effect": "write",
        "params": {"id": {"type": "string", "required": true}, "name": {"type": "string", "required": true}},
        "request": {"method": "PUT", "path": "/boats/{{id}}", "body": {"json": {"name": "{{name}}", "berth": "North quay"}}},
    });
    workspace.write(
        "site.json",
        spec(&server.origin, [tool.clone()]).to_string(),
    );
    workspace
        .run(&["enable", "site.json", "edit"])
        .await
        .succeeded();
    // The same request, with the same approval, as an earlier wma compiled it.
    tool["evidence"] = json!(["a write: its method writes"]);
    workspace.write("site.json", spec(&server.origin, [tool]).to_string());

    let call = [
        "call",
        "site.json",
        "edit",
        "id=2",
        "name=Kite",
        "--allow-local",
        &server.origin,
    ];
    let error = workspace.run(&call).await.json()["error"].take();
    assert_eq!(error["code"], "refused");
    assert_contains(&error["message"], "request.body.berth");
    assert_contains(&error["suggestion"], "wma refresh site");
    workspace
        .run(&["disable", "site.json", "edit"])
        .await
        .succeeded();
    let refusal = workspace.run(&["enable", "site.json", "edit"]).await;
    assert_contains(refusal.stderr, "captured record's value");
    assert_contains(workspace.read("site.json"), r#""enabled": false"#);
    assert!(server.requests().is_empty());
}

#[tokio::test]
async fn a_create_returns_the_new_records_id_where_the_answer_shows_it() {
    let to = |place| Reply::html("").status(303).header("location", place);
    let server = Server::start(move |request| match (request.path(), request.body.as_str()) {
        ("/lists/3/items", "json") => Reply::json(json!({"request_id": "r1", "item": {"id": 41, "title": "json", "list": {"id": 3}, "done": false}})),
        ("/lists/3/items", "located") => Reply::json(json!({})).status(201).header("location", "/lists/3/items/42"),
        ("/lists/3/items", "landed") => to("/lists/3/items/43"),
        ("/lists/3/items", "told") => to("/told"),
        ("/lists/3/items", "parent") => Reply::json(json!({"id": 3, "last": "parent"})),
        ("/lists/3/items", "listed") => to("/listed"),
        ("/lists/3/items", "elsewhere") => to("/lists/9"),
        ("/lists/3/items/43", _) => Reply::html("<h1>landed</h1>"),
        ("/told", _) => Reply::html("<p class='flash success'>told was made. <a href=/items/44/edit>Edit</a>"),
        ("/listed", _) => Reply::html("<ul><li><a href=/items/2>listed</a></ul>"),
        _ => Reply::html("<h1>Another list</h1>"),
    })
    .await;
    let tool = json!({
        "name": "add", "effect": "write", "params": {"title": {"type": "string"}},
        "request": {"method": "POST", "path": "/lists/3/items", "body": {"text": "{{title}}"}},
    });
    let client = serve(&server, [tool]).await;
    let expected = json!({"json": 41, "located": "42", "landed": "43", "told": "44", "parent": null, "listed": null, "elsewhere": null});
    for (title, id) in expected.as_object().unwrap() {
        let result = client.call("add", json!({"title": title})).await;
        assert_eq!(result["data"]["id"], *id, "{result}");
    }
}

#[tokio::test]
async fn a_new_row_is_found_on_a_later_page_of_its_list_unless_it_has_a_twin() {
    let server = Server::start(|request| {
        let row = |id: u32, title| {
            format!(r#"<li><a href="/pots/{id}">{title}</a> <a href="/users/9{id}">Ida</a>"#)
        };
        Reply::html(match (request.method.as_str(), request.target.as_str()) {
            ("POST", _) => return Reply::html("").status(303).header("location", "/"),
            (_, "/") => format!(
                "<form method=post><input name=title></form>{}<p><a href=?page=2>2</a>",
                row(1, "Jug")
            ),
            _ => [
                row(2, "Bowl"),
                row(3, "Bowl"),
                row(4, "Tall jug"),
                row(5, "Jug"),
            ]
            .concat(),
        })
    })
    .await;
    let tool = json!({
        "name": "add", "effect": "write", "params": {"title": {"type": "string"}},
        "request": {"method": "POST", "path": "/", "form_page": {"path": "/"}, "body": {"form": {"title": "{{title}}"}}},
    });
    let client = serve(&server, [tool]).await;
    for (title, id) in [("Jug", json!("5")), ("Bowl", Value::Null)] {
        assert_eq!(
            client.call("add", json!({"title": title})).await["data"]["id"],
            id
        );
    }
}
