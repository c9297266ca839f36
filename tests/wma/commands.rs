//! The commands that show, call and edit a site.

use serde_json::json;

use crate::support::{Reply, Run, Server, Workspace, assert_contains, spec};

fn workspace() -> Workspace {
    let workspace = Workspace::new();
    let save = json!({
        "name": "save", "description": "Takes an id from list_items.", "enabled": false,
        "effect": "write", "request": {"method": "POST"}, "evidence": ["a form sent it"],
    });
    let mut spec = spec("https://site.test", [json!({}), save]);
    spec["dropped"] = json!([{"request": "GET /ping", "reason": "a heartbeat", "count": 3}]);
    workspace.write("site.json", spec.to_string());
    workspace
}

#[tokio::test]
async fn tools_are_listed_and_explained() {
    let workspace = workspace();
    let table = workspace
        .run(&["tools", "site.json"])
        .await
        .succeeded()
        .stdout;
    let expected = "TOOL        STATE  EFFECT  PROOF     ARGUMENTS\n\
                    list_items  on     read    observed\n\
                    save        off    write   observed\n";
    assert_eq!(table, expected);
    let tools = workspace
        .run(&["tools", "site.json", "--json"])
        .await
        .json();
    assert_eq!(
        (&tools[1]["enabled"], &tools[1]["effect"]),
        (&json!(false), &json!("write"))
    );
    assert_eq!(tools[0]["input_schema"]["type"], "object");
    let explained = workspace
        .run(&["tools", "site.json", "--explain"])
        .await
        .stdout;
    for fact in [
        "POST https://site.test/items",
        "a form sent it",
        "3 × GET /ping: a heartbeat",
    ] {
        assert_contains(&explained, fact);
    }
}

#[tokio::test]
async fn edits_change_the_one_file_or_nothing() {
    let workspace = workspace();
    let before = workspace.read("site.json");
    let refused = workspace
        .run(&["enable", "site.json", "save", "list_item"])
        .await
        .exited(1);
    assert_contains(refused.stderr, "Did you mean `list_items`?");
    workspace
        .run(&["rename", "site.json", "save", "Save It"])
        .await
        .exited(1);
    assert_eq!(workspace.read("site.json"), before);

    workspace
        .run(&["enable", "site.json", "save"])
        .await
        .succeeded();
    workspace
        .run(&["rename", "site", "list_items", "find_items"])
        .await
        .succeeded();
    workspace
        .run(&["disable", "site", "find_items"])
        .await
        .succeeded();
    let tools = workspace
        .run(&["tools", "site.json", "--json"])
        .await
        .json();
    assert_eq!(
        (&tools[0]["name"], &tools[0]["enabled"]),
        (&json!("find_items"), &json!(false))
    );
    assert_eq!(tools[1]["description"], "Takes an id from find_items.");
    let sites = workspace.run(&["list", "--json"]).await.json();
    assert_eq!(
        (&sites[0]["id"], &sites[0]["enabled"]),
        (&json!("site"), &json!(1))
    );

    std::fs::remove_file(workspace.path("site.json")).unwrap();
    assert_contains(
        workspace.run(&["list"]).await.succeeded().stderr,
        "no longer at",
    );
}

#[tokio::test]
async fn call_gives_each_value_its_parameters_type() {
    let server = Server::start(|_| Reply::json(json!([{"id": 1, "a": 2, "b": 3}]))).await;
    let tool = json!({
        "params": {
            "q": {"type": "string"}, "n": {"type": "integer"}, "on": {"type": "boolean"},
            "tags": {"type": "list"},
        },
        "request": {"query": {"all": {"$json": ["{{q}}", "{{n}}", "{{on}}", "{{tags}}"]}}},
    });
    let workspace = Workspace::new();
    workspace.write("site.json", spec(&server.origin, [tool]).to_string());
    let call = [
        "call",
        "site.json",
        "list_items",
        "--allow-local",
        &server.origin,
    ];
    let values = [
        "q=12",
        "n=3",
        "tags=a,b",
        "tags=c=d",
        "fields=id,b",
        "--args",
        r#"{"on": true}"#,
    ];
    let run = workspace
        .run(&[&call[..], &values].concat())
        .await
        .succeeded();
    assert_eq!(run.json()["data"], json!([{"id": 1, "b": 3}]));
    assert_eq!(
        server.requests()[0].query("all").unwrap(),
        r#"["12",3,true,["a,b","c=d"]]"#
    );
    let wrong = workspace
        .run(&[&call[..], &["n=many"]].concat())
        .await
        .exited(1);
    assert_eq!(wrong.json()["error"]["code"], "invalid_arguments");
}

#[tokio::test]
async fn a_mistake_gets_one_line_with_the_next_step_and_one_json_document() {
    let workspace = workspace();
    workspace.write(
        "typo.json",
        workspace
            .read("site.json")
            .replace("\"effect\"", "\"efect\""),
    );
    workspace.write(
        "escape.json",
        workspace.read("site.json").replace("\"site\"", "\"../x\""),
    );
    for (arguments, exit, expected) in [
        (&["tols"][..], 2, "Did you mean `tools`?"),
        (&["tools"], 2, "<SITE>"),
        (
            &["call", "site.json", "list_items", "kiln"],
            2,
            "not NAME=VALUE",
        ),
        (
            &["call", "site.json", "list_items", "--args", "[]"],
            2,
            "not a JSON object",
        ),
        (&["call", "site.json", "save"], 1, "wma enable"),
        (&["tools", "absent"], 1, "Add a site with `wma <url>`."),
        (&["tools", "."], 1, "Cannot read"),
        (
            &["tools", "typo.json"],
            1,
            "typo.json: tools[0].efect (line 1): `efect` is not a known key. Did you mean `effect`?",
        ),
        (
            &["enable", "escape.json", "save"],
            1,
            "`../x` cannot be a site id.",
        ),
    ] {
        let run = workspace
            .run(&[arguments, &["--json"]].concat())
            .await
            .exited(exit);
        assert_eq!(run.stderr.lines().count(), 1, "{}", run.stderr);
        assert_contains(&run.stderr, expected);
        assert!(
            run.stderr
                .contains(run.json()["error"]["suggestion"].as_str().unwrap())
        );
    }
}

#[tokio::test]
async fn text_from_a_site_or_a_spec_cannot_steer_the_terminal() {
    const HOSTILE: &str = "a\x1b[2J\x1b]52;c;eA==\x07\x1b]8;;x\x1b\\\u{9b}2J\r\x08\u{202e}\nz";
    let server = Server::start(|request| match request.path() {
        "/items" => Reply::json(json!([{"title": HOSTILE}])),
        _ => Reply::json(json!({"error": HOSTILE})).status(500),
    })
    .await;
    let described = json!({"description": HOSTILE, "evidence": [HOSTILE]});
    let broken = json!({"name": "broken", "request": {"path": "/broken"}});
    let workspace = Workspace::new();
    workspace.write(
        "site.json",
        spec(&server.origin, [described, broken]).to_string(),
    );
    let call = |tool| vec!["call", "site.json", tool, "--allow-local", &server.origin];
    for arguments in [
        call("list_items"),
        call("broken"),
        vec!["tools", "site.json", "--explain"],
        vec!["tools", "site.json", "--json"],
        vec!["tools", HOSTILE],
        vec!["list", HOSTILE],
    ] {
        let run = workspace.run(&arguments).await;
        let printed = run.stdout + &run.stderr;
        let steers = |c: char| c != '\n' && (c.is_control() || c == '\u{202e}');
        assert!(
            !printed.contains(steers) && !printed.contains("\nz"),
            "{printed:?}"
        );
        assert_contains(printed, "2J");
    }
    assert_eq!(
        workspace.run(&call("list_items")).await.json()["data"][0]["title"],
        HOSTILE
    );
}

#[tokio::test]
async fn a_closed_stdout_is_not_a_crash() {
    let workspace = workspace();
    for arguments in [&["tools", "site.json", "--explain"][..], &["--help"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let child = workspace.command(arguments).stdout(writer).spawn().unwrap();
        assert_eq!(
            Run::from(child.wait_with_output().await.unwrap())
                .succeeded()
                .stderr,
            ""
        );
    }
}
