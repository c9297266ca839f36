//! The extension, loaded into Chromium: its tools, its popup and its recorder.

use serde_json::{Value, json};

use super::{Tab, WEBMCP, arrive, call, export, offered, site};
use crate::support::{Reply, Request, Server, Workspace, assert_contains, eventually};

#[tokio::test]
async fn the_extension_offers_its_tools_on_the_site_and_runs_them_from_its_popup() {
    let markup = "<img src=x onerror=window.ran=1>";
    let pages = move |request: &Request| match (request.path(), request.query("page")) {
        ("/items", page) => Reply::json(json!([{
            "title": markup, "page": page, "n": request.query("n"),
            "cookie": request.headers["cookie"].to_str().unwrap(),
        }])),
        // The page's own scripts are no part of a call.
        _ => Reply::html("<script>fetch = JSON.parse = null</script>")
            .header(
                "content-security-policy",
                "require-trusted-types-for 'script'",
            )
            .header("set-cookie", "session=mine; HttpOnly; SameSite=Strict"),
    };
    let (server, other) = (Server::start(pages).await, Server::start(pages).await);
    let tool = json!({
        "description": markup, "params": {"n": {"type": "integer", "description": markup}},
        "request": {"query": {"n": "{{n}}", "page": "{{cursor}}"}},
        "result": {"fields": {
            "title": {"at": "/title"}, "page": {"at": "/page"}, "n": {"at": "/n"},
            "cookie": {"at": "/cookie", "type": "markup"},
        }},
        "paging": {"next": {"page": {"start": 1}}},
    });
    let workspace = site(&server.origin, [tool]).await;
    export(&workspace, "extension", &server.origin)
        .await
        .succeeded();
    let (mut tab, popup) = load(&workspace, "site-extension", &other.origin).await;
    let count = "document.modelContext.getTools().then((tools) => tools.length)";
    assert_eq!(tab.eval(count).await, 0);

    tab.open_another(&popup).await;
    let in_popup = tab.session.clone();
    tab.click("#run").await;
    tab.sees(".error", "No tab has the site open.").await;

    tab.open_another(&server.origin).await;
    arrive(&mut tab, &server.origin).await;
    assert_eq!(offered(&mut tab).await, json!(["list_items"]));
    let script = "document.modelContext.getTools().then(([tool]) =>
        document.modelContext.executeTool(tool, {n: 3}))";
    let result: Value = serde_json::from_str(tab.eval(script).await.as_str().unwrap()).unwrap();
    let row = json!({"title": markup, "n": "3", "cookie": "session=mine"});
    assert_eq!(result["data"], json!([row]));

    switch(&mut tab, &in_popup).await;
    tab.sees("#form", markup).await;
    tab.fill("[data-name=n]", "three").await;
    tab.click("#run").await;
    tab.sees(".error", "Give a whole number.").await;
    tab.fill("[data-name=n]", "3").await;
    tab.click("#run").await;
    tab.sees("table", &format!("{markup}\t3\tsession=mine"))
        .await;
    tab.click("#more").await;
    tab.sees("table", &format!("{markup}\t2\t3")).await;
    assert_eq!(tab.eval("document.images.length").await, 0);
    assert_eq!(tab.errors, [""; 0]);
}

#[tokio::test]
async fn a_recorded_visit_compiles_into_working_tools() {
    let (server, other) = (Server::start(shop).await, Server::start(shop).await);
    let (workspace, origin) = (Workspace::new(), &server.origin);
    let command = [
        "export",
        origin,
        "--format",
        "extension",
        "--out",
        "recorder",
    ];
    workspace.run(&command).await.succeeded();
    let (mut tab, popup) = load(&workspace, "recorder", &format!("{origin}/pots/1")).await;
    let on_site = tab.session.clone();
    tab.open_another(&popup).await;
    let in_popup = tab.session.clone();
    tab.sees("#count", "Record your visit").await;
    tab.click("#record").await;
    tab.sees("#count", "Recording: 1 request").await;

    switch(&mut tab, &on_site).await;
    go(&mut tab, &format!("{}/pots/9", other.origin)).await;
    go(&mut tab, &format!("{origin}/pots/2")).await;
    go(&mut tab, &format!("{origin}/")).await;
    assert_eq!(tab.eval("byFetch('red')").await, 4);
    assert_eq!(tab.eval("byXhr('blue')").await, 4);
    tab.fill("[name=word]", "open sesame!").await;
    tab.click("button").await;
    arrive(&mut tab, &format!("{origin}/pots/3")).await;
    switch(&mut tab, &in_popup).await;
    tab.sees("#count", "Recording: 7 requests").await;
    tab.eval(UNTIL_SERVED).await;
    tab.click("#stop").await;
    tab.sees("#count", "7 requests recorded").await;
    switch(&mut tab, &on_site).await;
    go(&mut tab, &format!("{origin}/pots/8")).await;
    assert_contains(tab.eval("String(fetch)").await, "[native code]");
    // The recorder asked the site for nothing.
    assert_eq!(
        server
            .targets()
            .iter()
            .filter(|t| t.starts_with("/pots/"))
            .count(),
        4
    );

    switch(&mut tab, &in_popup).await;
    let folder = json!({"behavior": "allow", "downloadPath": workspace.path("")});
    tab.send("Browser.setDownloadBehavior", folder).await;
    tab.click("#save").await;
    let name = format!("{}.har", origin["http://".len()..].replace(['.', ':'], "-"));
    let is_whole = |har: Vec<u8>| har.ends_with(b"]}}");
    eventually("it is saved", || {
        std::fs::read(workspace.path(&name)).is_ok_and(is_whole)
    })
    .await;
    let har = workspace.read(&name);
    assert_contains(&har, r#""text":"user=ada&word=redacted&pin=redacted""#);
    assert_contains(&har, r#""status":303"#);
    // The first is as it was served. The second was not cached, and is as it was parsed.
    assert_contains(&har, r#""text":"<title>red pot 3"#);
    assert_contains(&har, "<head><title>green pot 2");
    for absent in ["sesame", "t0ken", "/pots/9", "/pots/8"] {
        assert!(!har.contains(absent), "{absent} was recorded");
    }
    tab.click("#discard").await;
    tab.sees("#count", "Record your visit").await;

    let import = ["import", &name, "--id", "shop", "--entry", origin];
    workspace.run(&import).await.succeeded();
    let search = workspace
        .run(&["call", "shop", "search_pots", "q=green"])
        .await;
    let rows = search.succeeded().json()["data"].clone();
    assert_eq!(rows[0]["name"], "green pot 2");
    let record = workspace.run(&["call", "shop", "get_pot", "id=5"]).await;
    assert_eq!(record.succeeded().json()["data"]["title"], "green pot 5");

    let command = ["export", "shop", "--format", "webmcp"];
    workspace.run(&command).await.succeeded();
    switch(&mut tab, &on_site).await;
    tab.eval(&workspace.read("shop.webmcp.js")).await;
    offered(&mut tab).await;
    assert_eq!(
        call(&mut tab, "search_pots", &json!({"q": "green"})).await["data"],
        rows
    );
}

/// A browser with the extension, at a page, and the address of the popup.
async fn load(workspace: &Workspace, folder: &str, url: &str) -> (Tab, String) {
    let option = format!("--load-extension={}", workspace.path(folder).display());
    let mut tab = Tab::open_with("about:blank", &[WEBMCP, &option]).await;
    let (page, started) = (tab.session.take(), std::time::Instant::now());
    let id = loop {
        let listed = tab.send("Extensions.getExtensions", json!({})).await;
        if let Some(id) = listed["extensions"][0]["id"].as_str() {
            break id.to_owned();
        }
        assert!(
            started.elapsed().as_secs() < 60,
            "it was not loaded: {listed}"
        );
    };
    tab.session = page;
    go(&mut tab, url).await;
    (tab, format!("chrome-extension://{id}/popup.html"))
}

async fn go(tab: &mut Tab, url: &str) {
    tab.send("Page.navigate", json!({"url": url})).await;
    arrive(tab, url).await;
}

async fn switch(tab: &mut Tab, session: &Option<String>) {
    tab.session.clone_from(session);
    tab.send("Page.bringToFront", json!({})).await;
}

fn shop(request: &Request) -> Reply {
    let name = |id: usize| format!("{} pot {id}", ["red", "blue", "green"][id % 3]);
    match request.path() {
        "/" => Reply::html(SHOP),
        "/enter" => Reply::html("").status(303).header("location", "/pots/3"),
        "/api/pots" => {
            let word = request.query("q").unwrap_or_default();
            let found = (1..=12).filter(|id| name(*id).contains(&word));
            Reply::json(
                found
                    .map(|id| json!({"id": id, "name": name(id)}))
                    .collect(),
            )
        }
        path => match path.strip_prefix("/pots/").and_then(|id| id.parse().ok()) {
            Some(id) => Reply::html(format!(
                "<title>{0}</title><main><h1>{0}</h1><dl><dt>Height<dd>{id}0 cm</dl>
                <p>The {0} was thrown by hand, and fired twice in a small gas kiln.</main>",
                name(id)
            ))
            .header("cache-control", ["no-store", "no-cache"][id % 2]),
            None => Reply::html("").status(404),
        },
    }
}

/// Waits until the last page's served text has taken the place of its parsed text.
const UNTIL_SERVED: &str = "new Promise((resolve) => {
    const look = async () => {
        const kept = Object.values(await chrome.storage.local.get(null));
        if (kept.some(({answer}) => answer.startsWith('<title>red pot 3'))) resolve();
    };
    chrome.storage.onChanged.addListener(look);
    setTimeout(resolve, 60000);
    look();
})";

const SHOP: &str = r#"<title>Pots</title>
<form method="post" action="/enter">
  <input name="user" value="ada"><input name="word" type="password">
  <input name="pin" type="password" value="d"><button>Enter</button>
</form>
<script>
  const byFetch = (q) => fetch(`/api/pots?q=${q}`, {headers: {authorization: "Bearer t0" + "ken"}})
    .then((answer) => answer.json()).then((rows) => rows.length);
  const byXhr = (q) => new Promise((resolve) => {
    const xhr = Object.assign(new XMLHttpRequest(), {responseType: "json"});
    xhr.onload = () => resolve(xhr.response.length);
    xhr.open("get", `/api/pots?q=${q}`);
    xhr.send();
  });
</script>"#;
