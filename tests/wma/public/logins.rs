//! Logins that span several hosts.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

use serde_json::{Value, json};

use super::{Captured, Thing, missing, open, titles};
use crate::support::{Reply, Request, Web, assert_contains};

const FORM: &str = "<title>Sign in</title><h1>Sign in</h1><form method=post><input name=user><input name=word type=password><button>Enter</button></form>";
const COOKIE: &str = "sid=c4naryCookie7Hq2xWz9";

fn things() -> Value {
    Thing::all(9)
        .iter()
        .map(|one| json!({"id": one.id, "title": one.title, "kind": one.kind}))
        .collect()
}

/// A page whose `code` ends by calling `draw` with an answer.
fn app(code: &str) -> Reply {
    Reply::html(format!(
        "<!doctype html><title>Desk</title><main><h1>Orders</h1><div id=view></div></main><script type=module>
        const draw = async (answer) => view.innerHTML = '<table><tr><th>Title<th>Kind' + (await answer.json()).map((one) => `<tr><td>${{one.title}}<td>${{one.kind}}`).join('') + '</table>';
        {code}</script>"
    ))
}

async fn log_in_and_capture<'a>(web: &'a Web, url: &str) -> Captured<'a> {
    let login = web
        .run(
            &["login", url, "--username", "ada", "--password-stdin"],
            "a long password\n",
        )
        .await;
    login.succeeded();
    Captured::at(web, "https://www.desk.invalid", &["--adapter", "none"]).await
}

async fn assert_lists(site: &Captured<'_>) {
    let tool = site.proved("list_");
    assert_eq!(tool["via"], Value::Null, "{tool}");
    assert_eq!(titles(&site.call(tool, &[]).await).len(), 9);
    assert!(!site.web.workspace.read("site.wma.json").contains("c4nary"));
}

#[track_caller]
fn assert_only(web: &Web, secret: &str, hosts: &[&str]) {
    for (host, request) in web.requests() {
        assert!(
            hosts.contains(&&*host) || !format!("{request:?}").contains(secret),
            "{host}: {request:?}"
        );
    }
}

fn refused() -> Reply {
    open(Reply::json(json!({"error": "unauthorized"})).status(401))
}

#[tokio::test]
async fn a_cookie_for_the_parent_domain_reaches_the_hosts_that_the_login_used() {
    let web = Web::start(&["desk"], |host, request| match (host, request.header("cookie").contains(COOKIE)) {
        _ if request.path() == "/robots.txt" => missing(),
        ("login.desk", _) if request.method == "POST" => Reply::redirect("https://www.desk.invalid/")
            .header("set-cookie", &format!("{COOKIE}; Domain=desk.invalid; Path=/; Secure; HttpOnly")),
        ("login.desk", _) => Reply::html(FORM),
        ("www.desk", true) => app("new Image().src = 'https://users.desk.invalid/a.png'; draw(await fetch('https://api.desk.invalid/orders', {credentials: 'include'}))"),
        ("www.desk", false) => Reply::redirect("https://login.desk.invalid/"),
        ("api.desk", true) => Reply::json(things()).header("access-control-allow-origin", "https://www.desk.invalid").header("access-control-allow-credentials", "true"),
        _ => refused(),
    })
    .await;
    assert_lists(&log_in_and_capture(&web, "https://login.desk.invalid").await).await;
    assert_only(&web, "c4nary", &["login.desk", "www.desk", "api.desk"]);
}

/// The app keeps its tokens in IndexedDB. Its provider takes one in a body, and voids each refresh
/// token that is used.
#[tokio::test]
async fn tokens_in_indexed_db_go_in_bodies_and_queries_and_are_renewed() {
    let check = async |ask: &'static str| {
        let (issued, valid_from) = (Arc::new(AtomicU32::new(1)), Arc::new(AtomicU32::new(0)));
        let (latest, earliest) = (issued.clone(), valid_from.clone());
        let web = Web::start(&["desk", "ident", "cloud", "spy"], move |host, request| {
            let number = latest.load(SeqCst);
            let has = |kind| format!("{} {}", request.target, request.body).contains(&format!("c4nary{kind}-{number:04}"));
            let is_in = has("Access") && number >= earliest.load(SeqCst);
            let issue = || {
                let number = latest.fetch_add(1, SeqCst) + 1;
                open(Reply::json(json!({"accessToken": format!("c4naryAccess-{number:04}"), "refreshToken": format!("c4naryRefresh-{number:04}")})))
            };
            match (host, request.path()) {
                (_, "/robots.txt") => missing(),
                ("www.desk", _) => app(&KEEPING.replace("ASK", ask)),
                ("id.ident", "/v1/signIn") if request.body.contains("a long password") => issue(),
                ("id.ident", "/v1/exchange") if has("Refresh") => issue(),
                ("id.ident", "/v1/lookup") if is_in => open(Reply::json(json!({"name": "Ada"}))),
                ("db.cloud", _) if is_in => open(Reply::json(things())),
                _ => refused(),
            }
        })
        .await;
        let site = log_in_and_capture(&web, "https://www.desk.invalid").await;
        assert_lists(&site).await;
        for _ in 0..2 {
            valid_from.store(issued.load(SeqCst) + 1, SeqCst);
            assert_lists(&site).await;
        }
        assert_only(&web, "c4nary", &["id.ident", "db.cloud"]);
        assert_contains(
            &site.report["refused"],
            "https://t.spy.invalid was stopped, since it held a secret",
        );
    };
    tokio::join!(
        check("fetch('https://db.cloud.invalid/v1/orders?auth=' + user.accessToken)"),
        check(
            "post('https://db.cloud.invalid/v1/orders/list', {limit: 50, auth: {token: user.accessToken}})"
        ),
    );
}

const KEEPING: &str = r#"
const done = (request) => new Promise((resolve) => request.onsuccess = () => resolve(request.result));
const opening = indexedDB.open('app', 3);
opening.onupgradeneeded = () => opening.result.createObjectStore('users', {keyPath: 'key'}).createIndex('since', 'since');
const database = await done(opening);
const users = () => database.transaction('users', 'readwrite').objectStore('users');
const post = (url, body) => fetch(url, {method: 'POST', body: JSON.stringify(body)});
const keep = (answer) => answer.json().then((tokens) => done(users().put({key: 'me', since: new Date(), ...tokens})));
async function show() {
  let user = await done(users().get('me'));
  user.since.getTime();
  if (!(await post('https://id.ident.invalid/v1/lookup', {idToken: user.accessToken})).ok) {
    await keep(await post('https://id.ident.invalid/v1/exchange', {with: user.refreshToken}));
    user = await done(users().get('me'));
  }
  if (!window.isNew) new Image().src = 'https://t.spy.invalid/a.png?' + user.accessToken;
draw(await ASK);
}
if (await done(users().get('me'))) show();
else {
  view.innerHTML = '<form><input name=user><input name=word type=password><button>Sign in</button></form>';
  view.firstChild.onsubmit = async (event) => {
    event.preventDefault();
    await keep(await post('https://id.ident.invalid/v1/signIn', {password: event.target.word.value}));
    window.isNew = true;
    show();
  };
}"#;

/// The app keeps its token in memory, and gets one from a frame at each load.
#[tokio::test]
async fn a_silent_login_in_a_frame_gets_the_providers_cookie() {
    let valid = Arc::new(AtomicU32::new(1));
    let number = valid.clone();
    let web = Web::start(&["desk", "ident"], move |host, request| {
        let token = format!("c4naryAccess-{:04}", number.load(SeqCst));
        match (host, request.path()) {
            ("sso.ident", "/robots.txt") => Reply::new("text/plain", "User-agent: *\nDisallow: /"),
            (_, "/robots.txt") => missing(),
            ("sso.ident", _) => provider(request, &token),
            ("www.desk", "/api/orders")
                if request.header("authorization") == format!("Bearer {token}") =>
            {
                Reply::json(things())
            }
            ("www.desk", "/api/orders") => refused(),
            _ => app(SILENT),
        }
    })
    .await;
    let site = log_in_and_capture(&web, "https://www.desk.invalid").await;
    assert_lists(&site).await;
    valid.fetch_add(1, SeqCst);
    assert_lists(&site).await;
    assert_only(&web, COOKIE, &["sso.ident"]);
}

fn provider(request: &Request, token: &str) -> Reply {
    let tell = |what: &str| {
        Reply::html(format!(
            "<script>parent.postMessage('{what}', 'https://www.desk.invalid')</script>"
        ))
    };
    match request.query("prompt") {
        _ if request.method == "POST" => Reply::redirect("https://www.desk.invalid/").header(
            "set-cookie",
            &format!("{COOKIE}; Path=/; Secure; HttpOnly; SameSite=None"),
        ),
        Some(_) if request.header("cookie").contains(COOKIE) => tell(token),
        Some(_) => tell(""),
        None => Reply::html(FORM),
    }
}

const SILENT: &str = r#"
const login = 'https://sso.ident.invalid/authorize?redirect_uri=https://www.desk.invalid/';
document.body.append(Object.assign(document.createElement('iframe'), {hidden: true, src: login + '&prompt=none'}));
onmessage = async ({data}) => data ? draw(await fetch('/api/orders', {headers: {authorization: 'Bearer ' + data}})) : location.assign(login);"#;
