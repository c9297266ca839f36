//! Exploring learns a site's writes, and sends none of them.

use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

use serde_json::{Value, json};

use crate::support::{Reply, Secure, Server, Workspace, assert_contains};

const TITLES: [&str; 6] = [
    "Cracked kiln shelf",
    "Squeaky pottery wheel",
    "Leaking glaze bucket",
    "Cold kiln corner",
    "Missing wheel bat",
    "Lumpy glaze batch",
];
const SESSION: &str = "k3J9x7Qm2Lp8Zt4wVb6n";

/// Only for those logged in. Each page has a new token.
async fn desk() -> Server {
    let loads = AtomicU32::new(0);
    Server::start(move |request| {
        let page = |main: &str| {
            let token = format!("Tk{}x9Qp27Lm4Zr", loads.fetch_add(1, SeqCst) + 100);
            let html = format!(
                "<title>Desk</title><meta name=csrf-token content=TOKEN><nav><a href=/tickets>Tickets</a>
                <a href=/session/end>Sign out</a></nav><main>{main}</main><script src=/desk.js></script>"
            );
            Reply::html(html.replace("TOKEN", &token))
        };
        let row = |(at, title): (usize, &&str)| {
            format!(
                "<li><h3><a href=/tickets/{0}>{title}</a></h3> <a href=/tickets/{0}/delete>×</a>
                <a href='/flip?id={0}' data-method=post>Flag</a> <a href=/tickets/{0}/toggle>Seen</a>
                <input type=checkbox class=done aria-label=Done> <button class=bump>Bump</button>
                <a href='/cart/add?id={0}'>Add to cart</a></li>",
                at + 1
            )
        };
        let cookie = request.headers.get("cookie").map(|c| c.to_str().unwrap());
        let number = request.path().strip_prefix("/tickets/").and_then(|n| n.parse::<usize>().ok());
        match (request.method.as_str(), request.path(), number) {
            _ if cookie.is_none_or(|cookie| !cookie.contains(SESSION)) => Reply::html("").status(401),
            ("GET", "/desk.js", _) => Reply::new("text/javascript", include_str!("../../fixtures/desk/desk.js")),
            ("GET", "/" | "/tickets", _) => {
                let wanted = request.query("q").unwrap_or_default();
                let found = TITLES.iter().enumerate().filter(|(_, t)| t.to_lowercase().contains(&wanted));
                let rows: String = found.map(row).collect();
                page(&include_str!("../../fixtures/desk/list.html").replace("ROWS", &rows))
            }
            ("GET", "/tickets/new", _) => page(include_str!("../../fixtures/desk/new.html")),
            ("GET", _, Some(id @ 1..=6)) => {
                let html = include_str!("../../fixtures/desk/ticket.html");
                page(&html.replace("TITLE", TITLES[id - 1]).replace("ID", &id.to_string()))
            }
            ("GET", ..) => Reply::html("").status(404),
            _ => Reply::json(json!({"id": 7})),
        }
    })
    .await
}

/// The requests that are not reads of the desk's pages.
fn changes(server: &Server) -> Vec<String> {
    let is_page = |path: &str| {
        let rest = path.strip_prefix("/tickets/");
        ["/", "/tickets", "/desk.js", "/favicon.ico"].contains(&path)
            || [
                "/openapi.json",
                "/openapi.yaml",
                "/swagger.json",
                "/v3/api-docs",
            ]
            .contains(&path)
            || path.ends_with("/wma-no-such-record")
            || path.ends_with("/wmanosuchword")
            || rest.is_some_and(|rest| rest == "new" || rest.parse::<u32>().is_ok())
    };
    let requests = server.requests().into_iter();
    let changes = requests.filter(|r| r.method != "GET" || !is_page(r.path()));
    changes
        .map(|r| format!("{} {} {}", r.method, r.target, r.body))
        .collect()
}

/// Also the test of threat D11 for a capture, and of C15 for exploring.
#[tokio::test]
async fn exploring_a_logged_in_site_changes_nothing_and_learns_its_writes() {
    let (server, workspace) = (desk().await, Workspace::new());
    let site = Secure::start(&server, "127.0.0.1", 4000).await;
    workspace.write("ca.pem", &site.pem);
    let cookie = json!({"name": "sid", "value": SESSION, "domain": "127.0.0.1", "path": "/", "httpOnly": true});
    workspace.write(
        "state.json",
        json!({"cookies": [cookie], "origins": []}).to_string(),
    );
    let run = async |words: &[&str]| {
        workspace
            .run(&[words, &["--ca-cert", "ca.pem", "--json"]].concat())
            .await
            .succeeded()
    };
    run(&["login", &site.origin, "--storage-state", "state.json"]).await;
    let goal = "read tickets, and add tickets and labels";
    let report = run(&[
        &format!("{}/tickets", site.origin),
        "--id",
        "desk",
        "--goal",
        goal,
        // Time limits grow with it, so that a slow machine still tries every form.
        "--max-pages",
        "1200",
    ])
    .await;

    assert_eq!(changes(&server), [""; 0]);
    assert_eq!(*site.messages.lock().unwrap(), [""; 0]);
    assert_contains(&report.stdout, "controls that the action policy refuses");
    assert_contains(&report.stdout, "--ca-cert");
    // The page did try each of its ways.
    let recording = workspace.read("home/captures/desk.json");
    for tried in ["/api/draft", "/typing.gif", "/api/resume", "/delete"] {
        let recording: Value = serde_json::from_str(&recording).unwrap();
        let mut exchanges = recording["exchanges"].as_array().unwrap().iter();
        let is_held =
            |e: &Value| e["outcome"]["held"].is_object() && e["url"].to_string().contains(tried);
        assert!(exchanges.any(is_held), "{tried} was never held");
    }

    let tools = run(&["tools", "desk"]).await.json();
    let writes: Vec<&Value> = tools
        .as_array()
        .unwrap()
        .iter()
        .filter(|t| t["effect"] == "write")
        .collect();
    assert!(writes.iter().all(|tool| tool["enabled"] == false));
    let names: Vec<&str> = writes.iter().map(|t| t["name"].as_str().unwrap()).collect();
    for name in [
        "create_ticket",
        "send_reply",
        "create_label",
        "close_ticket",
        "update_ticket",
    ] {
        assert!(
            names.contains(&name),
            "{name} is not among {names:?}: {}",
            report.stderr
        );
    }
    assert!(!workspace.read("desk.wma.json").contains("wmasample"));
    let create = writes
        .iter()
        .find(|t| t["name"] == "create_ticket")
        .unwrap();
    let schema = &create["input_schema"];
    assert_eq!(schema["required"], json!(["title"]));
    assert_eq!(
        schema["properties"]["priority"]["enum"],
        json!(["low", "high"])
    );
    assert_contains(&schema["properties"]["due"], "YYYY-MM-DD");

    run(&[&["enable", "desk"], &names[..]].concat()).await;
    run(&[
        "call",
        "desk",
        "create_ticket",
        "title=Fête",
        "hours=2",
        "team=Pottery",
        "urgent=true",
    ])
    .await;
    run(&["call", "desk", "send_reply", "ticket_id=5", "text=On it"]).await;
    run(&["call", "desk", "create_label", "name=glaze", "weight=3"]).await;
    run(&["call", "desk", "close_ticket", "ticket_id=6"]).await;
    run(&["call", "desk", "update_ticket", "ticket_id=4", "title=Warm"]).await;
    let sent = changes(&server)
        .join("\n")
        .replace("%5B", "[")
        .replace("%5D", "]");
    for expected in [
        "ticket[priority]=low&ticket[title]=F%C3%AAte&ticket[hours]=2&ticket[team]=9&ticket[urgent]=1&commit=yes\n",
        r#"POST /api/tickets/5/replies {"text":"On it","notify":true}"#,
        r#""variables":{"input":{"name":"glaze","weight":3}}"#,
        "POST /tickets/6/close csrf=Tk",
        r#"PATCH /api/tickets/4 {"title":"Warm"}"#,
    ] {
        assert_contains(&sent, expected);
    }
    let tokens = server
        .requests()
        .into_iter()
        .filter_map(|r| r.headers.get("x-csrf-token").cloned());
    let tokens: Vec<_> = tokens.collect();
    assert!(tokens.len() == 3 && tokens[0] != tokens[1], "{tokens:?}");
}

#[tokio::test]
async fn d11_a_recorded_mutation_or_acting_get_starts_disabled_and_is_not_sent_as_proof() {
    let rows = json!([{"id": 1, "name": "Tall jug"}, {"id": 2, "name": "Rice bowl"}]);
    let answer = rows.clone();
    let server = Server::start(move |_| Reply::json(answer.clone())).await;
    let entry = |method: &str, path: &str, body: Value| {
        let mut request =
            json!({"method": method, "url": format!("{}{path}", server.origin), "headers": []});
        if !body.is_null() {
            request["postData"] = json!({"mimeType": "application/json", "text": body.to_string()});
        }
        let content = json!({"mimeType": "application/json", "text": rows.to_string()});
        let response = json!({"status": 200, "headers": [], "content": content});
        json!({"startedDateTime": "2024-01-01T00:00:00Z", "request": request, "response": response})
    };
    let mutation = json!({
        "query": "mutation RenamePot($id: Int, $name: String) { renamePot(id: $id, name: $name) { id } }",
        "variables": {"id": 2, "name": "Soup bowl"},
    });
    let entries = [
        entry("GET", "/api/pots", Value::Null),
        entry("GET", "/api/pots/2/delete", Value::Null),
        entry("GET", "/logout", Value::Null),
        entry("POST", "/graphql", mutation),
    ];
    let workspace = Workspace::new();
    workspace.write("site.har", json!({"log": {"entries": entries}}).to_string());
    let import = [
        "import",
        "site.har",
        "--id",
        "site",
        "--entry",
        &server.origin,
        "--verify",
    ];
    workspace.run(&import).await.succeeded();

    let tools = workspace.run(&["tools", "site", "--json"]).await.json();
    let state = |tool: &Value| {
        format!("{} {} {}", tool["name"], tool["effect"], tool["enabled"]).replace('"', "")
    };
    assert_eq!(
        tools
            .as_array()
            .unwrap()
            .iter()
            .map(state)
            .collect::<Vec<_>>(),
        [
            "list_pots read true",
            "delete_pot write false",
            "rename_pot write false",
            "logout_page write false"
        ]
    );
    assert_eq!(
        tools[2]["input_schema"]["properties"]["id"]["type"],
        "integer"
    );
    let targets = server.targets();
    assert!(!targets.is_empty() && targets.iter().all(|target| target == "/api/pots"));
}

#[tokio::test]
async fn forms_in_recorded_pages_become_tools_unless_they_only_change_the_view() {
    let token = "<input type=hidden name=token value=a8Fk20dLq93Z>";
    let row = |id: u32| {
        format!(
            "<form method=post action=/notes/remove><input type=hidden name=note_id value={id}><button>Remove</button></form>"
        )
    };
    let pages = [
        ("/w.php?title=Kiln&action=edit&redlink=1", format!(
            "<form method=post action='/w.php?title=Kiln&action=submit'>{token}
            <div style='display: none'><input name=homepage></div><textarea name=text>Old</textarea>
            <input type=hidden name=mode value=text><input type=submit name=preview value=Preview>
            <input type=submit name=keep value='Save page'></form>"
        )),
        ("/newticket", format!(
            "<form method=post>{token}<input name=summary><select name=part required></select>
            <button>Create ticket</button></form>"
        )),
        ("/members/add-index/", format!(
            "<form method=post>{token}<input name=column><button>Add</button></form>"
        )),
        ("/notes", format!(
            "{}{}<form method=post action=/query><input name=max><button>Update</button></form>
            <form method=post action=/notes/options><button>Show more</button></form>
            <div class=modal><form method=post><input name=reason><button>Save</button></form></div>",
            row(31), row(32)
        )),
    ];
    let entry = |(path, html): (&str, String)| {
        let content = json!({"mimeType": "text/html", "text": html});
        let request = json!({"method": "GET", "url": format!("https://site.test{path}")});
        json!({"request": request, "response": {"status": 200, "content": content}})
    };
    let workspace = Workspace::new();
    workspace.write(
        "site.har",
        json!({"log": {"entries": pages.map(entry)}}).to_string(),
    );
    workspace.run(&["import", "site.har", "--id", "site"]).await;

    let spec: Value = serde_json::from_str(&workspace.read("site.wma.json")).unwrap();
    let writes = spec["tools"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|t| t["effect"] == "write");
    let outline = |t: &Value| {
        json!([
            t["name"],
            t["request"]["body"]["form"],
            t["request"]["form_page"]
        ])
    };
    assert_eq!(
        writes.map(outline).collect::<Value>(),
        json!([
            ["edit_page", {"text": "{{text}}", "keep": "Save page"},
             {"path": "/w.php", "query": {"title": "{{title}}", "action": "edit"}}],
            ["create_ticket", {"summary": "{{summary}}", "part": "{{part}}"}, {"path": "/newticket"}],
            ["add_member_index", {"column": "{{column}}"}, {"path": "/members/add-index/"}],
            ["remove_note", {"note_id": "{{note_id}}"}, {"path": "/notes"}],
        ])
    );
}
