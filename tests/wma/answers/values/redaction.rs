use super::*;

const SESSION: &str = "c4nary7Hq2xWz9Lm38vB";

/// Takes the session in the workspace's `state.json`.
async fn log_in(workspace: &Workspace, server: &Server, more: &[&str]) {
    let login = [
        &["login", &server.origin, "--storage-state", "state.json"],
        more,
    ]
    .concat();
    let login = workspace
        .command(&login)
        .env("WMA_BROWSER", "no-browser")
        .output();
    Run::from(login.await.unwrap()).succeeded();
}

#[tokio::test]
async fn a_value_that_the_site_displays_is_data_unless_it_looks_like_a_token() {
    const TEAM: &str = "0b9e4c1a-77d2-4f0e-9a31-5c8e2d6f1b47";
    fn answer(request: &Request) -> Reply {
        let row = |name| json!({"title": name, "by": "t0mas_n74_berlin", "team": TEAM, "rev": "3e".repeat(20), "debug": SESSION});
        match request.path() {
            "/api/trees" => Reply::json(TREES.map(row).into()),
            _ => Reply::json(row("Team")),
        }
    }
    let (server, workspace) = (Server::start(answer).await, Workspace::new());
    let cookie = |(name, value)| json!({"name": name, "value": value, "domain": "127.0.0.1", "httpOnly": true});
    let cookies = [
        ("a", "Unseen7Hq2xWz9Lm38"),
        ("b", "t0mas_n74_berlin"),
        ("c", TEAM),
        ("d", SESSION),
    ];
    let stored = json!({"origin": server.origin, "localStorage": [{"name": "stand", "value": "3e".repeat(20)}]});
    workspace.write(
        "state.json",
        json!({"cookies": cookies.map(cookie), "origins": [stored]}).to_string(),
    );
    log_in(&workspace, &server, &[]).await;
    let targets = ["/api/trees", &format!("/api/teams/{TEAM}")];
    let site = super::formats::imported_to(server, workspace, answer, &targets).await;
    log_in(&site.workspace, &site.server, &[]).await;
    let row = &site.data("list_trees", json!({"fields": ["*"]})).await[0];
    let expected = json!({"title": "Alder", "by": "t0mas_n74_berlin", "team": TEAM, "rev": "3e".repeat(20), "debug": "[redacted]"});
    assert_eq!(*row, expected);
}

#[tokio::test]
async fn what_a_browser_keeps_beside_its_session_is_returned_as_data() {
    let commit = "3e".repeat(20);
    let row = json!({"owner": "tomas1974", "site": "harbour-2031", "by": "pnovak77", "editor": "tomas.novak1974", "at": commit});
    let mut answer = json!([row, {"owner": SESSION}]);
    let given = answer.clone();
    let (server, workspace) = (
        Server::start(move |_| Reply::json(given.clone())).await,
        Workspace::new(),
    );
    let cookie = |(name, value, is_hidden)| json!({"name": name, "value": value, "domain": "127.0.0.1", "httpOnly": is_hidden});
    let cookies = [
        ("s", SESSION, true),
        ("login", "tomas1974", false),
        ("sidebarOpenAt", "harbour-2031", false),
        ("by_author", "pnovak77", false),
        ("who", "tomas.novak1974", true),
    ];
    let stored = json!({"origin": server.origin, "localStorage": [{"name": "recent_commit", "value": commit}]});
    workspace.write(
        "state.json",
        json!({"cookies": cookies.map(cookie), "origins": [stored]}).to_string(),
    );
    workspace.write("site.json", spec(&server.origin, [json!({})]).to_string());
    log_in(&workspace, &server, &["--site", "site.json"]).await;
    let call = [
        "call",
        "site.json",
        "list_items",
        "--json",
        "--allow-local",
        &server.origin,
    ];
    answer[1]["owner"] = json!("[redacted]");
    assert_eq!(workspace.run(&call).await.json()["data"], answer);
}

fn call(n: usize) -> Value {
    json!({"sid": format!("CA7f3e91b{n}d04c"), "title": format!("{} nursery", TREES[n]), "owner": "tomas1974"})
}

#[tokio::test]
async fn a_rows_id_may_be_named_as_a_session_is() {
    let tour = Tour::of(|r| match last_segment(r) {
        "calls" => Reply::json((0..6).map(call).collect()),
        "logins" => Reply::json(
            json!([{"sid": SESSION, "from": "Leeds"}, {"sid": "0ther9Kq2xWz", "from": "York"}]),
        ),
        sid => Reply::json(
            (0..6)
                .map(call)
                .find(|one| one["sid"] == sid)
                .unwrap_or_default(),
        ),
    })
    .await;
    let cookies = format!("session={SESSION}; login=tomas1974");
    let tour = tour.fetches("GET", "/api/calls", &[("cookie", &cookies)], "");
    let site = tour
        .gets("/api/calls/CA7f3e91b0d04c")
        .gets("/api/logins")
        .compile()
        .await;
    assert_eq!(site.tool("get_call")["proof"]["verdict"], "proved");
    let rows = site.data("list_calls", json!({"fields": ["*"]})).await;
    assert_eq!(rows[4], call(4));
    assert_eq!(
        opened(&site, "get_call", rows[4]["sid"].clone()).await,
        call(4)
    );
    let recordings = files_in(&site.workspace.path("home/captures"), "json");
    let kept: String = recordings
        .iter()
        .map(|path| std::fs::read_to_string(path).unwrap())
        .collect();
    assert!(kept.contains("York") && !kept.contains(SESSION) && !kept.contains("0ther9Kq2xWz"));
}
