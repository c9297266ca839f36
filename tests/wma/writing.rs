//! Writes at run time: fresh forms, dry runs, outcomes and the journal.

use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};

use crate::support::{Reply, Run, Server, Workspace, assert_contains, serve, spec};

/// Notes that are edited by a form, whose token is new for each load.
async fn notes() -> Server {
    let loads = AtomicU32::new(0);
    Server::start(move |request| {
        let form = |token: u32, error: &str| {
            Reply::html(format!(
                "<form method=post action='/search'><input name=q></form>
                <form method=post action='?sid=s{token}'><input type=hidden name=csrf value=t{token}>
                <p>{error}<input name=title value=Old></p><textarea name=text>Keep me</textarea>
                <input type=checkbox name=pinned checked><button name=save value=1>Save</button></form>"
            ))
        };
        let fresh = format!("csrf=t{}&", loads.load(SeqCst));
        match (request.method.as_str(), request.path()) {
            ("GET", "/notes/7/edit") => form(loads.fetch_add(1, SeqCst) + 1, ""),
            ("GET", "/notes/9/edit") => Reply::html("").status(302).header("location", "/notes"),
("GET", "/notes") => Reply::html("<p class='flash success'>Note saved.</p>"),
            ("POST", _) if !request.body.contains(&fresh) => Reply::html("").status(403),
            ("POST", _) if request.body.contains("title=x") => form(0, "<span class=error>Too short.</span>"),
            ("POST", _) => Reply::html("").status(303).header("location", "/notes"),
            _ => Reply::html("").status(404),
        }
    })
    .await
}

fn edit_note() -> Value {
    json!({
        "name": "edit_note", "effect": "write",
        "params": {
            "id": {"type": "string", "required": true}, "title": {"type": "string"},
            "text": {"type": "string"},
            "pinned": {"type": "boolean", "wire": {"true": "on", "false": null}},
        },
        "request": {
            "method": "POST", "path": "/notes/{{id}}/edit",
            "form_page": {"path": "/notes/{{id}}/edit"},
            "body": {"form": {"title": "{{title}}", "text": "{{text}}", "pinned": "{{pinned}}", "save": "1"}},
        },
    })
}

fn posts(server: &Server) -> Vec<String> {
    let posts = server.requests().into_iter().filter(|r| r.method == "POST");
    posts.map(|r| format!("{} {}", r.target, r.body)).collect()
}

async fn enabled(origin: &str, tool: Value) -> Workspace {
    let (workspace, name) = (Workspace::new(), tool["name"].as_str().unwrap().to_owned());
    workspace.write("site.json", spec(origin, [tool]).to_string());
    workspace
        .run(&["enable", "site.json", &name])
        .await
        .succeeded();
    workspace
}

#[tokio::test]
async fn a_form_is_fetched_for_each_write_and_keeps_what_is_not_given() {
    let server = notes().await;
    let mut tool = edit_note();
    let take = json!({"attribute": {"at": "[name=csrf]", "name": "value"}});
    tool["tokens"] =
        json!({"csrf": {"from": format!("{}/elsewhere", server.origin), "take": take}});
    tool["request"]["headers"] = json!({"x-csrf": "{{csrf}}"});
    let client = serve(&server, [tool]).await;
    let edit = |arguments| client.call("edit_note", arguments);
    let saved = edit(json!({"id": "7", "title": "Café & co"})).await;
    assert_eq!(saved["data"]["outcome"], "accepted");
    assert_eq!(saved["data"]["message"], "Note saved.");
    edit(json!({"id": "7", "text": "", "pinned": false})).await;
    assert_eq!(
        posts(&server),
        [
            "/notes/7/edit?sid=s1 csrf=t1&text=Keep+me&pinned=on&title=Caf%C3%A9+%26+co&save=1",
            "/notes/7/edit?sid=s2 csrf=t2&title=Old&text=&save=1",
        ]
    );
    assert_eq!(server.requests()[1].headers["origin"], server.origin);
    assert_eq!(server.requests()[1].headers["x-csrf"], "t1");

    let short = json!({"id": "7", "title": "x"});
    assert_contains(
        client.fails("rejected", "edit_note", short).await,
        "title: Too short.",
    );
    for id in ["8", "9"] {
        client
            .fails("not_found", "edit_note", json!({"id": id}))
            .await;
    }
    assert_eq!(posts(&server).len(), 3);
}

#[tokio::test]
async fn a_dry_run_checks_and_shows_and_sends_nothing() {
    let server = notes().await;
    let client = serve(&server, [edit_note()]).await;
    let dry = json!({"id": "7", "title": "New", "dry_run": true, "request_id": "a"});
    let data = client.call("edit_note", dry).await["data"].take();
    assert_eq!(data["outcome"], "not_sent");
    assert_eq!(data["body"], "title=New&save=1");
    let unsafe_id = json!({"id": "..", "dry_run": true});
    client
        .fails("invalid_arguments", "edit_note", unsafe_id)
        .await;
    let status = client
        .call("action_status", json!({"request_id": "a"}))
        .await;
    assert_eq!(status["data"]["outcome"], "not_sent");
    assert!(server.requests().is_empty());
}

#[tokio::test]
async fn annotations_say_what_a_write_can_do() {
    let server = notes().await;
    let write =
        |name, method| json!({"name": name, "effect": "write", "request": {"method": method}});
    let tools = [
        write("create_note", "POST"),
        write("save_note", "POST"),
        write("drop_note", "DELETE"),
    ];
    let tools = serve(&server, tools).await.tools().await;
    let hints = |name: &str| {
        let tool = tools.iter().find(|tool| tool["name"] == name).unwrap();
        ["readOnlyHint", "destructiveHint", "idempotentHint"]
            .map(|hint| tool["annotations"][hint] == true)
    };
    assert_eq!(hints("create_note"), [false, false, false]);
    assert_eq!(hints("save_note"), [false, true, false]);
    assert_eq!(hints("drop_note"), [false, true, true]);
    assert_eq!(hints("action_status"), [true, false, false]);
}

#[tokio::test]
async fn a_request_id_sends_once_across_processes() {
    let server = Server::start(|request| match request.body.as_str() {
        "x" => Reply::json(json!({"error": "Too short."})).status(422),
        _ => Reply::json(json!({"id": 9, "text": "é".repeat(20_000)})),
    })
    .await;
    let tool = json!({
        "name": "add", "effect": "write", "params": {"text": {"type": "string"}},
        "request": {"method": "POST", "body": {"text": "{{text}}"}},
    });
    let workspace = enabled(&server.origin, tool).await;
    let call = async |words: &[&str]| {
        let site = ["call", "site.json", "--allow-local", &server.origin];
        workspace.run(&[&site, words].concat()).await.json()
    };
    let first = ["add", "text=one", "request_id=../1"];
    let racing = tokio::join!(call(&first), call(&first), call(&first));
    let repeat = call(&first).await;
    assert_eq!(repeat["data"]["answer"]["id"], 9);
    assert_contains(&repeat["truncated"], "Do not repeat");
    assert!([racing.0, racing.1, racing.2].contains(&repeat));
    let status = call(&["action_status", "request_id=../1"]).await;
    assert_eq!(status["data"]["result"], repeat);
    assert!(status.to_string().len() <= 12_000);

    let other = call(&["add", "text=two", "request_id=../1"]).await;
    assert_eq!(other["error"]["code"], "invalid_arguments");
    for _ in 0..2 {
        let refused = call(&["add", "text=x", "request_id=2"]).await;
        assert_eq!(refused["error"]["code"], "rejected");
    }
    let status = call(&["action_status", "request_id=2"]).await;
    assert_eq!(status["data"]["outcome"], "rejected");
    assert_eq!(posts(&server), ["/items one", "/items x"]);
}

/// Answers requests for robots.txt, and returns the connection of the first other one.
async fn next_write(listener: &TcpListener) -> BufReader<TcpStream> {
    loop {
        let mut stream = BufReader::new(listener.accept().await.unwrap().0);
        let mut line = String::new();
        stream.read_line(&mut line).await.unwrap();
        if !line.contains("/robots.txt") {
            return stream;
        }
        let missing = b"HTTP/1.1 404 No\r\nconnection: close\r\ncontent-length: 0\r\n\r\n";
        stream.write_all(missing).await.unwrap();
    }
}

#[tokio::test]
async fn a_lost_answer_is_unknown_and_is_never_sent_again() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let origin = format!("http://{}", listener.local_addr().unwrap());
    // A read by GET would be repeated on a connection that closes.
    let tool = json!({"name": "wipe", "effect": "write", "request": {"path": "/items/delete"}});
    let workspace = enabled(&origin, tool).await;
    let command =
        |tool, id| workspace.command(&["call", "site.json", tool, id, "--allow-local", &origin]);
    let without_sending = async |run: tokio::process::Child| {
        tokio::select! {
            output = run.wait_with_output() => Run::from(output.unwrap()).json(),
            _ = next_write(&listener) => panic!("it was sent again"),
        }
    };

    let cut = command("wipe", "request_id=cut").spawn().unwrap();
    drop(next_write(&listener).await);
    assert_eq!(
        without_sending(cut).await["error"]["code"],
        "outcome_unknown"
    );

    let mut killed = command("wipe", "request_id=killed").spawn().unwrap();
    let _waiting = next_write(&listener).await;
    killed.kill().await.unwrap();
    for id in ["request_id=cut", "request_id=killed"] {
        let repeat = without_sending(command("wipe", id).spawn().unwrap()).await;
        assert_eq!(repeat["error"]["code"], "outcome_unknown");
        let status = without_sending(command("action_status", id).spawn().unwrap()).await;
        assert_eq!(status["data"]["outcome"], "outcome_unknown");
    }
}

#[tokio::test]
async fn a_write_that_never_left_keeps_its_request_id_free() {
    let server = Server::start(|_| Reply::json(json!({}))).await;
    let tool = json!({"name": "add", "effect": "write", "request": {"method": "POST"}});
    let workspace = enabled(&server.origin, tool).await;
    let call = ["call", "site.json", "add", "request_id=1"];
    assert_eq!(
        workspace.run(&call).await.json()["error"]["code"],
        "refused"
    );
    let opened = [&call[..], &["--allow-local", &server.origin]].concat();
    workspace.run(&opened).await.succeeded();
    assert_eq!(posts(&server).len(), 1);
}

#[tokio::test]
async fn d11_a_get_that_acts_needs_approval_though_its_spec_calls_it_a_read() {
    let (server, workspace) = (
        Server::start(|_| Reply::json(json!([]))).await,
        Workspace::new(),
    );
    let tools = [
        json!({}),
        json!({"name": "leave", "request": {"path": "/user/logout"}}),
        json!({"name": "token", "tokens": {"t": {"from": format!("{}/logout", server.origin), "take": {"json": ""}}}}),
        json!({"name": "mutate", "request": {"query": {"query": "mutation { wipe }"}}}),
    ];
    workspace.write("site.json", spec(&server.origin, tools).to_string());
    for (tool, exit) in [("leave", 1), ("token", 1), ("mutate", 1), ("list_items", 0)] {
        let call = ["call", "site.json", tool, "--allow-local", &server.origin];
        workspace.run(&call).await.exited(exit);
    }
    assert_eq!(server.targets(), ["/items"]);
}
