//! Tools that are replayed in a browser.

use serde_json::{Value, json};

use crate::support::{Reply, Run, Server, Workspace, assert_contains, eventually, serve, spec};

/// A page that signs each of its requests, and an API that takes no other.
async fn signing_site() -> Server {
    Server::start(|request| {
        let is_signed = request.query("sig").is_some_and(|sig| sig == "sealed")
            && request.headers.get("cookie").is_some_and(|c| c == "seen=1");
        match request.path() {
            "/" => Reply::html(
                "<h1>Pots</h1><script>
                document.cookie = 'seen=1';
                const plain = fetch;
                fetch = (url, how) => plain(url + (url.includes('?') ? '&' : '?') + 'sig=sealed', how);
                fetch('/api/save', {method: 'POST'});
                </script>",
            ),
            _ if !is_signed => Reply::json(json!({})).status(403),
            "/moved" => Reply::html("").status(302).header("location", "/items"),
            "/huge" => Reply::new("application/json", vec![b' '; 17 << 20]),
            "/gone" => Reply::json(json!({})).status(404),
            _ => Reply::json(json!([{"method": request.method, "body": request.body}])),
        }
    })
    .await
}

#[tokio::test]
async fn a_request_that_only_a_page_can_sign_is_fetched_from_one() {
    let server = signing_site().await;
    let via = json!({"fetch": {"page": server.origin}});
    let at =
        |name: &str| json!({"name": name, "via": via, "request": {"path": format!("/{name}")}});
    let search = json!({
        "name": "search", "via": via, "params": {"q": {"type": "string", "examples": ["jug"]}},
        "request": {"method": "POST", "body": {"json": {"q": "{{q}}"}}},
    });
    let tools = [json!({}), search, at("moved"), at("huge"), at("gone")];
    let client = serve(&server, tools).await;
    client.fails("blocked", "list_items", json!({})).await;

    let search = |q| client.call("search", json!({"q": q}));
    let (first, second) = tokio::join!(search("é\"jug"), search("bowl"));
    let echo = |q| json!([{"method": "POST", "body": json!({"q": q}).to_string()}]);
    assert_eq!(first["data"], echo("é\"jug"));
    assert_eq!(second["data"], echo("bowl"));
    let moved = client.call("moved", json!({})).await;
    assert_eq!(moved["data"][0]["method"], "GET");
    client.fails("too_large", "huge", json!({})).await;
    client.fails("not_found", "gone", json!({})).await;

    let targets = server.targets();
    assert_eq!(targets.iter().filter(|target| *target == "/").count(), 2);
    assert!(!targets.iter().any(|target| target.contains("save")));
}

/// An app that filters its list in the client, and routes by the fragment.
async fn app() -> Server {
    Server::start(|request| match request.path() {
        "/" => Reply::html(APP),
        "/broken" => Reply::html("<h1>Pots</h1><ul></ul><script>fetch('/down')</script>"),
        "/down" => Reply::json(json!({})).status(503),
        "/pots" => Reply::json(json!([
            {"name": "Ash jug", "kind": "jug"},
            {"name": "Ash bowl", "kind": "bowl"},
            {"name": "Salt jug", "kind": "jug"},
        ])),
        _ => Reply::html("").status(404),
    })
    .await
}

const APP: &str = r#"<h1>Pots</h1><main></main><script>
const show = (pots) => {
  if (location.hash) {
    const pot = pots.find((pot) => '#/pots/' + encodeURIComponent(pot.name) === location.hash);
    return document.querySelector('main').innerHTML = `<ul><li>${pot.name} is a ${pot.kind}</ul>`;
  }
  document.querySelector('main').innerHTML = `<div><input id=f${Date.now()} aria-label=Filter></div>
    <select aria-label=Kind><option value="">All<option value=jug>Jugs<option value=bowl>Bowls</select>
    <button onclick="fetch('/wiped')">Delete all</button><p></p><ul></ul>`;
  const [field, kind, said, list] = ['input', 'select', 'p', 'ul'].map((s) => document.querySelector(s));
  list.innerHTML = pots.map((pot) => `<li>${pot.name}`).join('');
  let timer;
  oninput = () => {
    clearTimeout(timer);
    fetch('/history', {method: 'PUT'});
    timer = setTimeout(() => pots.forEach((pot, index) => {
      said.textContent = field.value;
      list.children[index].hidden = !pot.name.includes(field.value) || !pot.kind.includes(kind.value);
    }), 400);
  };
};
fetch('/pots').then((reply) => reply.json()).then(show);
</script>"#;

fn page_tool(name: &str, at: &str, steps: Value) -> Value {
    let text = json!({"type": "string", "examples": ["Ash"]});
    let params = ["name", "kind"].into_iter();
    let params = params.filter(|param| steps.to_string().contains(&format!("{{{{{param}}}}}")));
    json!({
        "name": name, "via": {"page": {"steps": steps}}, "request": {"path": "/"},
        "params": params.map(|param| (param, text.clone())).collect::<Value>(),
        "result": {"format": "html", "at": at, "fields": {"text": {}}},
    })
}

fn target(role: &str, name: &str) -> Value {
    json!({"role": role, "name": name, "css": "#made-at-run-time"})
}

#[tokio::test]
async fn d12_steps_filter_a_list_and_a_typed_value_stays_text() {
    let server = app().await;
    let filter = json!([
        {"type": {"target": target("textbox", "Filter"), "text": "{{name}}", "submit": false}},
        {"choose": {"target": target("combobox", "Kind"), "option": "{{kind}}"}},
    ]);
    let click = |name| json!([{"click": {"target": target("button", name)}}]);
    let mut route = page_tool("get_pot", "li", json!([]));
    route["params"] =
        json!({"name": {"type": "string", "required": true, "examples": ["Ash jug"]}});
    route["request"]["fragment"] = json!("/pots/{{name}}");
    let elsewhere = |name: &str| {
        let mut tool = page_tool(name, "li", json!([]));
        tool["request"]["path"] = json!(format!("/{name}"));
        tool
    };
    let tools = [
        page_tool("filter", "li", filter.clone()),
        page_tool("echo", "p", filter),
        page_tool("wipe", "li", click("Delete all")),
        page_tool("sort", "li", click("Newest")),
        route,
        elsewhere("broken"),
        elsewhere("missing"),
    ];
    let client = serve(&server, tools).await;
    let texts = async |tool, arguments| {
        let result = client.call(tool, arguments).await;
        let rows = result["data"].as_array().unwrap().iter();
        rows.map(|row| row["text"].clone()).collect::<Vec<_>>()
    };

    let ash = texts("filter", json!({"name": "Ash"})).await;
    assert_eq!(ash, ["Ash jug", "Ash bowl"]);
    let both = texts("filter", json!({"name": "Ash", "kind": "bowls"})).await;
    assert_eq!(both, ["Ash bowl"]);
    assert!(texts("filter", json!({"name": "Tin"})).await.is_empty());
    let pot = texts("get_pot", json!({"name": "Salt jug"})).await;
    assert_eq!(pot, ["Salt jug is a jug"]);
    let hostile = r#"'"); fetch('/wiped'); ${fetch`/wiped`} </script><img src=/wiped>"#;
    assert_eq!(texts("echo", json!({"name": hostile})).await, [hostile]);

    let vase = json!({"kind": "vase"});
    assert_contains(
        client.fails("invalid_arguments", "filter", vase).await,
        "vase",
    );
    assert_contains(
        client.fails("refused", "wipe", json!({})).await,
        "Delete all",
    );
    assert_contains(client.fails("drifted", "sort", json!({})).await, "Newest");
    assert_contains(client.fails("site_error", "broken", json!({})).await, "503");
    client.fails("not_found", "missing", json!({})).await;
    let requests = server.requests();
    assert!(
        requests
            .iter()
            .all(|r| r.method == "GET" && r.target != "/wiped")
    );
}

#[tokio::test]
async fn a_call_leaves_no_browser_and_says_when_there_is_none() {
    let (server, workspace) = (app().await, Workspace::new());
    let click = json!([{"click": {"target": target("button", "Newest")}}]);
    let tools = [
        page_tool("all", "li", json!([])),
        page_tool("sort", "li", click),
    ];
    workspace.write("site.json", spec(&server.origin, tools).to_string());

    let call = |tool| {
        let arguments = ["call", "site.json", tool, "--allow-local", &server.origin];
        workspace.contained(&arguments)
    };

    let all = Run::from(call("all").output().await.unwrap()).succeeded();
    assert_contains(all.stdout, "Salt jug");
    eventually("no browser", || workspace.browser_traces() == (0, 0)).await;

    let unapproved = Run::from(call("sort").output().await.unwrap()).exited(1);
    assert_contains(&unapproved.json()["error"]["suggestion"], "wma enable");

    let output = call("all")
        .env("WMA_BROWSER", "no-such-browser")
        .output()
        .await;
    let error = &Run::from(output.unwrap()).exited(1).json()["error"];
    assert_eq!(error["code"], "browser_failed");
    assert_contains(&error["message"], "no-such-browser");
}
