//! `--caps network`

use serde_json::{Value, json};

use super::rig::{assert_no_secret, last_header, logged_in, saved_file};
use crate::live::Agent;
use crate::support::{Reply, Server, Workspace, assert_contains};

const PAGE: &str = r#"<title>Pots</title><script src=/app.js></script><p id=out></p>
<input aria-label=Address><button onclick="ask('GET')">Fetch</button>
<button onclick="ask('POST', '{}')">Note</button>
<form method=post action=/enter><input name=user value=ines>
<input type=password name=word aria-label=Word><button>Enter</button></form>
<script>
async function ask(method, body) {
  const [began, url] = [performance.now(), document.querySelector('input').value || '/api/pots?q=bowl'];
  const headers = {'content-type': 'application/json'};
  if (localStorage.token) headers.authorization = `Bearer ${localStorage.token}`;
  const said = await fetch(url, {method, body, headers}).then(async (r) => `${r.status} ${await r.text()}`, () => 'failed');
  const slow = performance.now() - began >= 400 ? ' slowly' : '';
  out.textContent = `${out.dataset.n = +(out.dataset.n ?? 0) + 1}: ${said.slice(0, 90)}${slow} online=${navigator.onLine}`;
}
</script>"#;

async fn pottery() -> Server {
    Server::start(|request| match request.path() {
        "/" => Reply::html(PAGE),
        "/app.js" => Reply::new("text/javascript", "window.app = 1").header("cache-control", "max-age=600"),
        "/api/pots" => Reply::json(json!([
            {"id": 101, "name": "celadon bowl", "potter": "Ines"},
            {"id": 102, "name": "shino bowl", "potter": "Omar"},
            {"id": 103, "name": "oribe bowl", "potter": "Wen"},
        ]))
        .header("x-kiln", "gas"),
        "/long" => Reply::new("text/plain", format!("{}\nThe end", "clay ".repeat(4_000))),
        "/away" => Reply::html("").status(302).header("location", &request.query("to").unwrap()),
        "/enter" => Reply::html(
            "<script>fetch('/grant').then((r) => r.json()).then((j) =>
               fetch('/api/me?access_token=' + j.t, {headers: {'x-session': j.s}}))</script>Welcome",
        )
        .header("set-cookie", "visitor=c4naryNew8Zt5; HttpOnly"),
        "/grant" => Reply::json(json!({"t": "c4naryUrl7Qm2", "s": "c4naryHead4Vx9"})),
        "/api/me" => Reply::json(json!({"echo": format!("{:?}", request.headers.get("cookie"))})),
        "/rotate" => Reply::json(json!({"was": format!("{:?}", request.headers), "now": "c4naryNext5Rb8Kz3Wp"}))
            .header("set-cookie", "sid=c4naryNext5Rb8Kz3Wp; HttpOnly"),
        _ => Reply::html("<p>Other"),
    })
    .await
}

impl Agent {
    /// Has the page fetch an address, and returns what it then shows.
    async fn fetches(&self, address: &str) -> String {
        self.types("textbox \"Address\"", address).await;
        self.click("button \"Fetch\"").await
    }

    async fn rule(&self, arguments: Value) -> String {
        self.does("network", arguments).await
    }

    /// The details of the latest request whose URL fits.
    async fn details(&self, filter: &str) -> String {
        let list = json!({"filter": filter, "all": true, "static": true});
        let list = self.does("requests", list).await;
        let (number, _) = list.lines().last().unwrap().split_once(':').expect(&list);
        let show = json!({"action": "show", "number": number.parse::<u32>().unwrap()});
        self.does("requests", show).await
    }
}

#[tokio::test]
async fn requests_are_shown_and_exported_without_the_secrets_of_a_login() {
    let agent = Agent::with(pottery().await, Workspace::new(), &["--caps", "network"]).await;
    let list = agent.does("requests", agent.url("/")).await;
    assert_contains(
        &list,
        &format!(
            "0: GET {}/ => 200 text/html, {} bytes",
            agent.site.origin,
            PAGE.len()
        ),
    );
    assert!(!list.contains("app.js"));
    assert_contains(
        agent.details("app.js").await,
        "Response body:\n\"window.app = 1\"",
    );
    agent.click("button \"Fetch\"").await;
    let pots = agent.details("pots").await;
    for part in [
        " content-type: \"application/json\"",
        " x-kiln: \"gas\"",
        r#"\"shino bowl\""#,
    ] {
        assert_contains(&pots, part);
    }
    agent.fetches("/long").await;
    let long = agent.details("long").await;
    let cursor = long.split("cursor \"").nth(1).unwrap().split('"').next();
    let rest = agent.does("snapshot", json!({"cursor": cursor})).await;
    assert!(rest.ends_with("clay \\nThe end\""));
    agent
        .fails(
            "invalid_arguments",
            "requests",
            json!({"action": "show", "number": 99}),
        )
        .await;

    let enter = json!({"target": "[name=word]", "text": "c4nary glaze", "submit": true});
    agent.does("type", enter).await;
    let entered = agent.details("enter").await;
    assert_contains(&entered, "\"user=ines&word=[redacted]\"");
    assert_contains(&entered, "set-cookie: \"visitor=[redacted]; HttpOnly\"");
    let (grant, me) = (agent.details("grant").await, agent.details("api/me").await);
    assert_contains(&me, "access_token=[redacted]");
    assert_eq!(
        last_header(&agent.site, "/api/me", "x-session").unwrap(),
        "c4naryHead4Vx9"
    );
    assert_no_secret(&[entered, grant, me].concat());
    assert_eq!(
        agent.does("requests", json!({"filter": "token=c4"})).await,
        "0 requests"
    );

    let saved = agent.does("requests", json!({"action": "har"})).await;
    let (path, bytes) = saved_file(&agent, &saved);
    assert_no_secret(str::from_utf8(&bytes).unwrap());
    let har: Value = serde_json::from_slice(&bytes).unwrap();
    assert_eq!(
        har["log"]["entries"][0]["response"]["content"]["text"],
        PAGE
    );
    let imported = agent
        .workspace
        .run(&["import", &path, "--id", "pots"])
        .await;
    imported.succeeded();
    assert_contains(
        agent
            .workspace
            .run(&["tools", "pots", "--json"])
            .await
            .stdout,
        "pots",
    );
}

#[tokio::test]
async fn rules_block_mock_add_headers_slow_and_cut_off_requests() {
    let other = Server::start(|_| Reply::html("<p>Elsewhere")).await;
    let options = [
        "--caps",
        "network",
        "--allow-local",
        &other.origin,
        "--blocked-origins",
        "*.localhost",
    ];
    let agent = Agent::with(pottery().await, Workspace::new(), &options).await;
    agent.open("/").await;

    agent
        .rule(json!({"action": "block", "pattern": "/app.*s"}))
        .await;
    agent
        .rule(json!({"action": "block", "pattern": "/api/*bowl", "method": "GET"}))
        .await;
    agent.open("/").await;
    assert_contains(
        agent.click("button \"Fetch\"").await,
        "1: 403 It is blocked by rule 2",
    );
    assert_eq!(agent.times_asked("/api/pots"), 0);
    assert_contains(agent.click("button \"Note\"").await, "2: 200");
    assert_contains(
        agent.rule(json!({})).await,
        "1: block \"/app.*s\" (used 1 time)",
    );
    assert_contains(
        agent.rule(json!({"action": "clear", "rule": 2})).await,
        "1 rule\n",
    );
    assert_contains(agent.click("button \"Fetch\"").await, "3: 200");

    let mock = |more: Value| {
        let mut mock = json!({"action": "mock", "pattern": "*"});
        mock.as_object_mut()
            .unwrap()
            .extend(more.as_object().unwrap().clone());
        mock
    };
    for script in [
        json!({"body": "go()", "contentType": "text/javascript"}),
        json!({"body": "[]", "contentType": "text/html"}),
        json!({"body": r#"{"name": "\u003cimg src=x onerror=go()>"}"#}),
    ] {
        assert_contains(
            agent.fails("refused", "network", mock(script)).await,
            "--allow-evaluate",
        );
    }
    agent
        .fails("invalid_arguments", "network", mock(json!({"status": 302})))
        .await;
    agent
        .rule(mock(json!({"status": 503, "body": "[\"made up\"]"})))
        .await;
    assert_contains(agent.open("/").await, "title: \"Pots\"");
    assert_contains(
        agent.click("button \"Fetch\"").await,
        r#"1: 503 [\"made up\"]"#,
    );
    assert_contains(
        agent.fetches(&format!("{}/api", other.origin)).await,
        "2: 503",
    );
    let outside = agent.site.origin.replace("127.0.0.1", "a.localhost");
    assert_contains(agent.fetches(&outside).await, "3: failed");
    assert_eq!(
        (agent.times_asked("/api/pots"), other.requests().len()),
        (2, 0)
    );
    assert_contains(
        agent.details("pots").await,
        "503 application/json, 11 bytes, mocked",
    );
    let saved = agent.does("requests", json!({"action": "har"})).await;
    assert!(
        !String::from_utf8(saved_file(&agent, &saved).1)
            .unwrap()
            .contains("made up")
    );
    assert_eq!(agent.rule(json!({"action": "clear"})).await, "0 rules");
    assert_contains(agent.fails("refused", "learn", json!({})).await, "mocked");

    let headers = |line: &str| json!({"action": "headers", "headers": [line]});
    for name in "Host Content-Length Transfer-Encoding X-HTTP-Method-Override X-Original-URL Cookie Origin Sec-Fetch-Mode User-Agent Range".split(' ') {
        agent.fails("refused", "network", headers(&format!("{name}: x"))).await;
    }
    for line in ["X_Method: x", "X-A: a\r\nX-B: b", "X-A"] {
        agent
            .fails("invalid_arguments", "network", headers(line))
            .await;
    }
    agent.rule(headers("X-Studio: north")).await;
    assert_contains(
        agent
            .open(&format!("/away?to={}/there", other.origin))
            .await,
        "Elsewhere",
    );
    assert_eq!(
        last_header(&agent.site, "/away", "x-studio").unwrap(),
        "north"
    );
    assert_eq!(last_header(&other, "/there", "x-studio"), None);

    agent
        .rule(json!({"action": "throttle", "latency": 400, "kbps": 5000}))
        .await;
    let mut new = agent.url("/");
    new["action"] = json!("new");
    agent.does("tabs", new).await;
    agent
        .does(
            "click",
            json!({"target": "button \"Fetch\"", "postcondition": "slowly"}),
        )
        .await;
    assert!(
        !agent
            .rule(json!({"action": "throttle"}))
            .await
            .contains("Throttled")
    );
    agent.rule(json!({"action": "offline"})).await;
    assert_contains(
        agent.click("button \"Fetch\"").await,
        "2: failed online=false",
    );
    agent.rule(json!({"action": "online"})).await;
    agent
        .fails("invalid_arguments", "network", json!({"pattern": "/api"}))
        .await;
    let again = agent.click("button \"Fetch\"").await;
    assert!(again.contains("3: 200") && again.contains("online=true"));
    agent.rule(json!({"action": "offline"})).await;
    assert_contains(
        agent.fails("unreachable", "open", agent.url("/")).await,
        "put offline",
    );
}

#[tokio::test]
async fn a_mock_is_a_page_or_a_script_only_where_scripts_are_allowed() {
    let options = ["--caps", "network", "--allow-evaluate"];
    let agent = Agent::with(pottery().await, Workspace::new(), &options).await;
    let page = "<script>document.write('Fired ' + 6 * 7)</script>";
    agent
        .rule(
            json!({"action": "mock", "pattern": "/kiln", "body": page, "contentType": "text/html"}),
        )
        .await;
    assert_contains(agent.open("/kiln").await, "Fired 42");
    assert_eq!(agent.times_asked("/kiln"), 0);
}

#[tokio::test]
async fn network_tools_neither_show_nor_change_a_saved_session_and_its_writes_stay_held() {
    let agent = logged_in(pottery().await, &["--caps", "network"]).await;
    agent.open("/").await;
    let bearer = json!({"action": "headers", "headers": ["Authorization: Bearer another-1234"]});
    assert_contains(agent.fails("refused", "network", bearer).await, "wma login");
    let token = json!({"action": "mock", "pattern": "/grant", "body": "{\"t\": \"another\"}"});
    agent.fails("refused", "network", token).await;

    let added = agent
        .rule(json!({"action": "headers", "headers": ["X-Studio: north"]}))
        .await;
    assert_contains(added, "to GET requests");
    agent.fetches("/rotate").await;
    assert_eq!(
        last_header(&agent.site, "/rotate", "x-studio").unwrap(),
        "north"
    );
    let rotated = agent.details("rotate").await;
    for header in [
        "authorization: \"Bearer [redacted]\"",
        "set-cookie: \"sid=[redacted]",
    ] {
        assert_contains(&rotated, header);
    }
    agent.types("textbox \"Address\"", "/notes").await;
    assert_contains(agent.click("button \"Note\"").await, "was held");
    assert_eq!(agent.times_asked("/notes"), 0);
    assert_contains(agent.details("notes").await, "=> held");

    agent
        .rule(json!({"action": "block", "pattern": "key=c4nary"}))
        .await;
    assert_contains(
        agent.fetches("/api/pots?key=c4naryNext5Rb8Kz3Wp").await,
        "3: 200",
    );
    let filtered = json!({"action": "network", "filter": "key=c4"});
    assert_eq!(agent.does("log", filtered).await, "0 requests");
    let saved = agent
        .does("requests", json!({"action": "har", "static": true}))
        .await;
    assert_no_secret(&(rotated + str::from_utf8(&saved_file(&agent, &saved).1).unwrap()));
}
