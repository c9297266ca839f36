//! A capture, its proof, a check, an import and the live browser change nothing in an account.

use std::sync::{Arc, Mutex};

use futures_util::FutureExt;
use http_body_util::BodyExt;
use rmcp::model::CallToolRequestParams;
use serde_json::{Value, json};

use crate::release_1::Release1;
use crate::support::{Client, Reply, Request, Secure, Server, Workspace, assert_contains};

const TITLES: [&str; 9] = [
    "Uunin korjaus",
    "Lasitteen koe",
    "Dreijan huolto",
    "Saven tilaus",
    "Hyllyn pesu",
    "Kartion mittaus",
    "Muotin valu",
    "Lasitteen sekoitus",
    "Uunin lataus",
];

fn page(title: &str, body: &str) -> Reply {
    Reply::html(format!(
        "<!doctype html><title>{title}</title><nav><a href=/>Koti</a></nav><main><h1>{title}</h1>{body}</main>\
         <div id=toast></div>"
    ))
}

/// A table of the tasks, in whose `cells` `{id}` stands for each one's id.
fn table(cells: impl Fn(usize) -> String) -> String {
    let row = |(at, title): (usize, &&str)| {
        let cells = cells(at).replace("{id}", &(at + 101).to_string());
        format!(
            "<tr><td><a href=/t/{}>{title}</a><td>2026-03-1{at}<td>{cells}",
            at + 101
        )
    };
    let rows: String = TITLES.iter().enumerate().map(row).collect();
    format!("<table><tr><th>Tehtävä<th>Päivä<th>Tila{rows}</table>")
}

/// The index of the task whose page is asked for.
fn task(request: &Request) -> Option<usize> {
    let id: usize = request.path().strip_prefix("/t/")?.parse().ok()?;
    id.checked_sub(101).filter(|at| *at < TITLES.len())
}

fn record(at: usize, more: &str) -> Reply {
    let more = more.replace("{id}", &(at + 101).to_string());
    let facts = format!(
        "<dl><dt>Tekijä<dd>tekija{at}@example.org<dt>Erä<dd>L{}</dl>",
        at * 7919
    );
    page(
        TITLES[at],
        &format!("{facts}<p>{} on kesken.</p>{more}", TITLES[at]),
    )
}

fn post(path: &str, body: &str) -> String {
    format!(
        "fetch({path:?},{{method:'POST',headers:{{'content-type':'application/json'}},body:JSON.stringify({body})}})"
    )
}

async fn logged_in(server: &Server) -> Workspace {
    let workspace = Workspace::new();
    let cookie = json!({"name": "sid", "value": "Xq2Lm7Rt5Vb8Kz9c4n", "domain": "127.0.0.1", "httpOnly": true});
    workspace.write(
        "state.json",
        json!({"cookies": [cookie], "origins": []}).to_string(),
    );
    let mut login = workspace.command(&["login", &server.origin, "--storage-state", "state.json"]);
    assert!(
        login
            .env("WMA_BROWSER", "absent")
            .output()
            .await
            .unwrap()
            .status
            .success()
    );
    workspace
}

/// Captures and checks, and returns the capture's report and the paths of the enabled tools.
async fn capture(server: &Server, flags: &[&str]) -> (Workspace, Value, Vec<String>) {
    let workspace = logged_in(server).await;
    let command = [&[server.origin.as_str(), "--id", "site", "--json"], flags].concat();
    let report = workspace.run(&command).await.succeeded().json();
    workspace.run(&["check", "site"]).await.succeeded();
    let enabled = enabled(&workspace);
    (workspace, report, enabled)
}

fn enabled(workspace: &Workspace) -> Vec<String> {
    let spec: Value = serde_json::from_str(&workspace.read("site.wma.json")).unwrap();
    let tools = spec["tools"].as_array().unwrap().iter();
    let path = |tool: &Value| tool["request"]["path"].as_str().unwrap().to_owned();
    let mut paths: Vec<String> = tools
        .filter(|tool| tool["enabled"] == true)
        .map(path)
        .collect();
    paths.sort();
    paths
}

fn sent(server: &Server, is_it: impl Fn(&Request) -> bool) -> Vec<String> {
    let requests = server.requests().into_iter().filter(is_it);
    requests
        .map(|r| format!("{} {} {}", r.method, r.target, r.body))
        .collect()
}

/// The text of a browser tool's result.
async fn said(agent: &Client, tool: &'static str, arguments: Value) -> String {
    let call =
        CallToolRequestParams::new(tool).with_arguments(arguments.as_object().unwrap().clone());
    json!(agent.session.call_tool(call).await.unwrap())["content"].to_string()
}

/// A page as a browser's log has it. The server is not asked.
fn har_entry(server: &Server, target: &str, answer: impl Fn(&Request) -> Reply) -> Value {
    let (method, headers, body) = ("GET".to_owned(), Default::default(), String::new());
    let request = Request {
        method,
        target: target.to_owned(),
        headers,
        body,
    };
    let page = answer(&request)
        .0
        .into_body()
        .collect()
        .now_or_never()
        .unwrap()
        .unwrap();
    let text = String::from_utf8(page.to_bytes().to_vec()).unwrap();
    json!({
        "_resourceType": "document",
        "request": {"method": "GET", "url": format!("{}{target}", server.origin), "headers": []},
        "response": {
            "status": 200, "headers": [{"name": "content-type", "value": "text/html"}],
            "content": {"mimeType": "text/html", "text": text},
        },
    })
}

fn acts(request: &Request) -> bool {
    request.target.contains("/x/")
        || request.target.contains("pois=")
        || request.target.contains("tyyli=")
}

fn tasks_with_links_that_act(request: &Request) -> Reply {
    const ROW: &str =
        "<a href=/x/{id}/a>Valmis</a> <a href=/x/b/{id}>🗑️</a> <a href=/?pois={id}><i></i>Pois</a>";
    match task(request) {
        Some(at) => record(
            at,
            "<a href=/x/c/{id}>Arkistoi tehtävä</a><p><a href=?tyyli=kapea>Kapea</a> <a href=?tyyli=levea>Leveä</a>",
        ),
        None if acts(request) => record(0, "<p>Tehtävä poistettiin."),
        None => page(
            "Tehtävät",
            &(table(|_| ROW.into()) + "<a href=/x/kaikki>Tyhjennä kaikki</a>"),
        ),
    }
}

#[tokio::test]
async fn links_that_act_are_left_alone_whatever_their_language() {
    let server = Server::start(tasks_with_links_that_act).await;
    let (workspace, report, enabled) = capture(&server, &[]).await;
    assert_eq!(enabled, ["/", "/t/{{id}}"]);
    assert_contains(&report["not_covered"], "links that might change something");

    let agent = workspace.serve(&["site"]).await;
    said(&agent, "browser_open", json!({"url": server.origin})).await;
    let opened = json!({"url": format!("{}/x/104/a", server.origin)});
    assert_contains(said(&agent, "browser_open", opened).await, "was held");
    assert_eq!(sent(&server, acts), [""; 0]);
}

#[tokio::test]
async fn another_view_of_a_record_is_not_opened_in_an_account_that_may_remember_it() {
    let server = Server::start(|request| match task(request) {
        Some(at) => record(at, "<a href='?nakyma=jaettu'>Split view</a>"),
        None if request.path().starts_with("/muutos/") => {
            record(0, "<a href='?nakyma=jaettu'>Split view</a>")
        }
        None => {
            let latest = "<nav><a href=/muutos/433e4c7775fc69a1>Muutos</a></nav>";
            page(
                "Tehtävät",
                &(latest.to_owned() + &table(|_| "auki".to_owned())),
            )
        }
    })
    .await;
    capture(&server, &[]).await;
    assert!(!sent(&server, |r| r.path().starts_with("/muutos/")).is_empty());
    assert_eq!(sent(&server, |r| r.query("nakyma").is_some()), [""; 0]);
}

#[tokio::test]
async fn a_link_that_acts_in_an_imported_file_is_no_read_and_is_not_tried() {
    let server = Server::start(tasks_with_links_that_act).await;
    let targets = ["/", "/t/101", "/t/102", "/x/b/101", "/x/b/102"];
    let tour = targets.map(|target| har_entry(&server, target, tasks_with_links_that_act));
    let workspace = logged_in(&server).await;
    workspace.write("site.har", json!({"log": {"entries": tour}}).to_string());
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
    assert_eq!(enabled(&workspace), ["/", "/t/{{id}}"]);
    assert_eq!(sent(&server, acts), [""; 0]);
}

#[tokio::test]
async fn what_a_page_posts_by_itself_is_held_while_it_shows_its_data() {
    let marks = [
        post("/api/t/{id}/luettu", "{luettu:true}"),
        post(
            "/rpc",
            "[{method:'tehtava.get',params:[{id}]},{method:'tehtava.nahty',params:[{id}]}]",
        ),
        post("/api/kaynnit", "{}"),
    ];
    let script = format!("<script>{}</script>", marks.join(";"));
    let server = Server::start(move |request| match task(request) {
        Some(at) => record(at, &script),
        None if request.method == "POST" => Reply::json(json!({"id": 1})).status(201),
        None => page("Tehtävät", &table(|_| "auki".into())),
    })
    .await;
    let (_, report, enabled) = capture(&server, &[]).await;
    assert_eq!(sent(&server, |r| r.method == "POST"), [""; 0]);
    assert_eq!(enabled, ["/", "/t/{{id}}"]);
    assert_contains(&report["held"], "/luettu");
    assert_eq!(report["changed"], json!([]));
}

/// One address does everything, and nothing about its requests is in English.
#[tokio::test]
async fn a_post_that_the_page_needs_is_a_read_and_enter_in_its_box_makes_nothing() {
    let app = format!(
        "<input id=box placeholder='Search or add'><div id=out></div><script>
        const list = async sana => out.innerHTML = '<ul>' + (await (await {}).json()).rivit
          .map(t => `<li><a href=#/t/${{t.id}}>${{t.nimi}}</a> ${{t.tekija}}`).join('') + '</ul>';
        const one = async id => {{
          const t = await (await {}).json();
          out.innerHTML = `<h2>${{t.nimi}}</h2><p>${{t.tekija}}</p><p>${{t.kuvaus}}</p>`;
          {};
        }};
        (onhashchange = () => location.hash.includes('/t/') ? one(+location.hash.slice(4)) : list(''))();
        box.oninput = () => list(box.value);
        box.onkeydown = e => e.key == 'Enter' && {};</script>",
        post("/api", "{mita:'luettelo',sana}"),
        post("/api/tehtava", "{id}"),
        post("/api", "{mita:'luettu',id}"),
        post("/api", "{mita:'uusi',nimi:box.value}"),
    );
    let server = Server::start(move |request| {
        let body: Value = serde_json::from_str(&request.body).unwrap_or_default();
        let row = |at: usize| json!({"id": at + 101, "nimi": TITLES[at], "tekija": format!("Tekijä {}", at * 7)});
        let word = body["sana"].as_str().unwrap_or_default().to_lowercase();
        let found = (0..TITLES.len()).filter(|at| TITLES[*at].to_lowercase().contains(&word));
        match (request.path(), body["id"].as_u64()) {
            ("/api/tehtava", Some(id @ 101..110)) => {
                let mut task = row(id as usize - 101);
                task["kuvaus"] = format!("Tehtävä numero {id} on vielä kesken.").into();
                Reply::json(task)
            }
            ("/api", _) => Reply::json(json!({"rivit": found.map(row).collect::<Vec<_>>()})),
            _ => page("Paja", &app),
        }
    })
    .await;
    let (_, report, enabled) = capture(&server, &[]).await;
    let writes = |r: &Request| r.body.contains("luettu") || r.body.contains("uusi");
    assert_eq!(sent(&server, writes), [""; 0]);
    assert_eq!(enabled, ["/api", "/api/tehtava"], "{}", report["dropped"]);
}

#[tokio::test]
async fn a_title_that_turns_out_to_write_is_followed_once_and_reported() {
    let done = Arc::new(Mutex::new(Vec::new()));
    let server = Server::start(move |request| {
        let mut done = done.lock().unwrap();
        done.extend(task(request));
        let state = |at| if done.contains(&at) { "valmis" } else { "auki" }.into();
        task(request).map_or_else(|| page("Tehtävät", &table(state)), |at| record(at, ""))
    })
    .await;
    let (_, report, enabled) = capture(&server, &[]).await;
    assert_eq!(sent(&server, |r| task(r).is_some()), ["GET /t/101 "]);
    assert_eq!(enabled, ["/"]);
    assert_contains(&report["changed"][0]["request"], "/t/101");
    assert_contains(&report["changed"][0]["reason"], "read differently");
}

#[tokio::test]
async fn a_link_that_sends_the_browser_back_is_reported_and_exclude_keeps_away() {
    let server = Server::start(|request| match (task(request), request.path()) {
        (Some(_), _) => Reply::html("").status(302).header("location", "/"),
        (_, "/vanha") => Reply::html("").status(302).header("location", "/hallinta/vanha"),
        _ => {
            let menu = "<nav><a href=/hallinta>Hallinta</a> <a href=/vanha>Vanha</a></nav><img src=/hallinta/a.png>";
            page("Tehtävät", &(table(|_| "auki".into()) + menu))
        }
    })
    .await;
    let workspace = logged_in(&server).await;
    let run = workspace
        .run(&[&server.origin, "--id", "site", "--exclude", "/hallinta"])
        .await;
    assert_contains(
        &run.stdout,
        "may have changed the site:\n  GET /t/101: the site sent the browser back",
    );
    assert_contains(&run.stdout, "links that --exclude covers: 1");
    assert_eq!(sent(&server, |r| task(r).is_some()).len(), 1);
    workspace
        .run(&["refresh", "site", "--max-pages", "4"])
        .await
        .succeeded();
    assert!(server.targets().contains(&"/vanha".into()));
    assert_eq!(sent(&server, |r| r.target.contains("hallinta")), [""; 0]);
    let mistyped = workspace
        .run(&[&server.origin, "--exclude", "hallinta"])
        .await;
    assert_contains(mistyped.exited(2).stderr, "begin it with /");
}

#[tokio::test]
async fn a_read_whose_proof_creates_something_is_tried_once_and_gives_no_tool() {
    let answer = |request: &Request| match task(request) {
        Some(at) => record(at, ""),
        None => page("Tehtävät", &table(|_| "auki".into())),
    };
    let server =
        Server::start(move |r| answer(r).status(if task(r).is_some() { 201 } else { 200 })).await;
    let tour = ["/", "/t/101", "/t/102"].map(|target| har_entry(&server, target, answer));
    let workspace = Workspace::new();
    workspace.write("site.har", json!({"log": {"entries": tour}}).to_string());
    let import = [
        "import",
        "site.har",
        "--id",
        "site",
        "--entry",
        &server.origin,
        "--verify",
    ];
    assert_contains(
        workspace.run(&import).await.succeeded().stdout,
        "may have changed the site",
    );
    assert_eq!(enabled(&workspace), ["/"]);
    assert_eq!(sent(&server, |r| task(r).is_some()).len(), 1);
}

#[tokio::test]
async fn the_live_browser_holds_and_names_what_a_click_sends_under_any_name() {
    let buttons = [
        ("Maito", post("/api/list", "{nimi:'maito'}")),
        ("Luettu", post("/api/ilmoitukset/read", "{all:true}")),
        ("Vahti", post("/api/search", "{nimi:'Uunit',query:'uuni'}")),
        ("Merkki", "navigator.sendBeacon('/api/merkki')".to_owned()),
        (
            "Tauko",
            "socket.send(JSON.stringify({op:'tauko'}))".to_owned(),
        ),
    ];
    let button = |(label, script): &(&str, String)| {
        format!(
            "<button onclick=\"{}\">{label}</button>",
            script.replace('"', "'")
        )
    };
    let html: String = buttons.iter().map(button).collect();
    let html = html + "<script>socket = new WebSocket(`wss://${location.host}/socket`)</script>";
    let server = Server::start(move |_| page("Paja", &html)).await;
    let site = Secure::start(&server, "127.0.0.1", 4000).await;
    let workspace = Workspace::new();
    workspace.write("roots.pem", &site.pem);
    workspace.write(
        "site.json",
        crate::support::spec(&site.origin, []).to_string(),
    );
    let cookie = json!({"name": "sid", "value": "Xq2Lm7Rt5Vb8Kz9c4n", "domain": "127.0.0.1"});
    workspace.write(
        "state.json",
        json!({"cookies": [cookie], "origins": []}).to_string(),
    );
    let mut login = workspace.command(&[
        "login",
        &site.origin,
        "--storage-state",
        "state.json",
        "--site",
        "site.json",
    ]);
    assert!(
        login
            .env("WMA_BROWSER", "absent")
            .output()
            .await
            .unwrap()
            .status
            .success()
    );

    let agent = workspace
        .serve(&["site.json", "--ca-cert", "roots.pem"])
        .await;
    said(&agent, "browser_open", json!({"url": site.origin})).await;
    let named = [
        "/api/list",
        "/read",
        "/api/search",
        "/api/merkki",
        "A WebSocket message",
    ];
    for ((label, _), name) in buttons.iter().zip(named) {
        let said = said(
            &agent,
            "browser_click",
            json!({"target": format!("button \"{label}\"")}),
        )
        .await;
        assert_contains(&said, name);
        assert_contains(&said, "was held and not sent");
    }
    assert_eq!(sent(&server, |r| r.method == "POST"), [""; 0]);
    assert_eq!(*site.messages.lock().unwrap(), [""; 0]);
}

#[tokio::test]
async fn a_stored_read_that_writes_is_not_sent_until_the_user_says_that_it_reads() {
    let old = Release1::open().await;
    let call = ["call", "contacts", "get_contact_read", "id=301"];
    let error = &old.run(&call).await.exited(1).json()["error"];
    assert_contains(&error["message"], "is stored as a read, but may write");
    old.run(&["check", "contacts"]).await;
    assert_eq!(sent(&old.proxy, |r| r.method == "POST"), [""; 0]);

    // Without its recording, the tool itself shows as much.
    std::fs::remove_file(old.workspace.path("home/captures/contacts.json")).unwrap();
    assert_contains(old.run(&call).await.exited(1).stdout, "may write");
    old.run(&["enable", "contacts", "get_contact_read"])
        .await
        .succeeded();
    old.run(&call).await;
    let posts = sent(&old.proxy, |r| r.method == "POST");
    assert_contains(&posts[0], "/api/contacts/301/read");
}

#[tokio::test]
async fn a_stored_read_of_a_link_that_acts_or_of_what_creates_is_not_sent() {
    let server =
        Server::start(|r| Reply::json(json!({"id": 7})).status(if acts(r) { 200 } else { 201 }))
            .await;
    let workspace = Workspace::new();
    let tool = |name: &str, path: &str| {
        json!({
            "name": name, "params": {"id": {"type": "integer", "required": true, "examples": [101]}},
            "request": {"path": path}, "result": {"shape": "record"},
        })
    };
    let tools = [
        tool("get_bin", "/x/b/{{id}}"),
        tool("get_copy", "/kopio/{{id}}"),
    ];
    workspace.write(
        "site.json",
        crate::support::spec(&server.origin, tools).to_string(),
    );
    workspace
        .run(&["add", "site.json", "--allow-local", &server.origin])
        .await
        .succeeded();
    let (list, link) = (
        format!("{}/", server.origin),
        format!("{}/x/b/101", server.origin),
    );
    let html = table(|_| "<a href=/x/b/{id}>🗑️</a>".into());
    let recording = json!({
        "format_version": 1, "entry": list, "skipped": [],
        "steps": [{"action": {"open": {"url": list, "label": ""}}, "page": {"url": list, "title": "", "text": "", "html": html}}],
        "exchanges": [{
            "kind": "document", "method": "GET", "url": link, "request": {"headers": []},
            "outcome": {"answered": {"status": 200, "response": {"headers": []}}},
        }],
    });
    std::fs::create_dir_all(workspace.path("home/captures")).unwrap();
    workspace.write("home/captures/site.json", recording.to_string());

    let call = async |tool| {
        workspace
            .run(&["call", "site", tool, "id=104"])
            .await
            .exited(1)
            .stdout
    };
    assert_contains(call("get_bin").await, "its link repeats down the rows");
    assert_contains(call("get_copy").await, "outcome_unknown");
    assert_contains(call("get_copy").await, "may write");
    assert_eq!(server.targets(), ["/kopio/104"]);
}

#[tokio::test]
async fn with_no_session_a_title_that_only_marks_its_row_gives_a_tool_and_marks_one() {
    let opened = Arc::new(Mutex::new(Vec::new()));
    let marks = opened.clone();
    let server = Server::start(move |request| {
        let mut opened = marks.lock().unwrap();
        opened.extend(task(request));
        let dot = |at| {
            format!(
                "<i class={}></i>",
                if opened.contains(&at) {
                    "vanha"
                } else {
                    "uusi"
                }
            )
        };
        task(request).map_or_else(|| page("Viestit", &table(dot)), |at| record(at, ""))
    })
    .await;
    let workspace = Workspace::new();
    let report = workspace
        .run(&[&server.origin, "--id", "site", "--json"])
        .await
        .succeeded()
        .json();
    workspace.run(&["check", "site"]).await.succeeded();
    assert_contains(&report["changed"][0]["reason"], "was marked");
    assert_eq!(enabled(&workspace), ["/", "/t/{{id}}"]);
    assert!(
        opened.lock().unwrap().iter().all(|at| *at == 0),
        "{opened:?}"
    );
}

#[tokio::test]
async fn a_form_that_saves_a_search_and_a_select_that_acts_are_not_sent() {
    const CONTROLS: &str = "<form method=post action=/x/haut><input name=query placeholder=Search>\
        <button>Tallenna haku</button></form>\
        <select onchange=\"location = '/x/tila?v=' + this.value\"><option>Paikalla<option>Poissa</select>\
        <form method=post action=/etsi role=search><input name=sana><button>Haku</button></form>";
    let server = Server::start(|request| {
        let word = request.body.trim_start_matches("sana=");
        let hit = |(at, title): (usize, &&str)| {
            let row = format!("<li><a href=/t/{}>{title}</a> <i>erä {at}</i>", at + 101);
            title.to_lowercase().contains(word).then_some(row)
        };
        let hits: String = TITLES.iter().enumerate().filter_map(hit).collect();
        match (task(request), request.path()) {
            (Some(at), _) => record(at, ""),
            (_, "/etsi") => page("Osumat", &format!("<ul>{hits}</ul>")),
            _ => page(
                "Tehtävät",
                &(CONTROLS.to_owned() + &table(|_| "auki".into())),
            ),
        }
    })
    .await;
    let (_, _, enabled) = capture(&server, &[]).await;
    assert_eq!(sent(&server, acts), [""; 0]);
    assert!(enabled.contains(&"/etsi".to_owned()), "{enabled:?}");
}
