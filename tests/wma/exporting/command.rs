//! What an export holds, what it leaves out, and where it is written.

use serde_json::{Value, json};

use super::{Tab, WEBMCP, arrive, call, export, offered, site};
use crate::support::{Reply, Server, Workspace, assert_contains, spec};

/// Nothing is sent to it.
const ORIGIN: &str = "http://127.0.0.1:9";

#[tokio::test]
async fn an_export_holds_no_secret_and_no_tool_that_may_not_run() {
    let secret = "s3cr3t-9f8e7d6c5b4a39281706";
    let at = |name: &str, request: Value| json!({"name": name, "request": request});
    let tools = [
        json!({"evidence": ["unsaid evidence"], "proof": {"calls": [{"fields": ["unsaid"]}]}}),
        json!({"name": "unsaid_tool", "enabled": false}),
        json!({"name": "steps", "via": {"page": {"steps": []}}}),
        at("keyed", json!({"query": {"key": secret}})),
        at(
            "basic",
            json!({"headers": {"Authorization": "Basic unsaid"}}),
        ),
        at("neighbour", json!({"origin": "http://127.0.0.1:10"})),
        at("everywhere", json!({"origin": "https://*.example.org"})),
        at("latin", json!({"charset": "windows-1252"})),
        json!({"name": "wipe", "effect": "write", "request": {"method": "DELETE", "path": "/unsaid"}}),
    ];
    let workspace = Workspace::new();
    workspace.write("site.json", spec(ORIGIN, tools).to_string());
    let cookie = json!({"name": "session", "value": secret, "domain": "127.0.0.1", "path": "/"});
    workspace.write(
        "state.json",
        json!({"cookies": [cookie], "origins": []}).to_string(),
    );
    let login = [
        "login",
        ORIGIN,
        "--storage-state",
        "state.json",
        "--site",
        "site.json",
    ];
    workspace.run(&login).await.succeeded();

    for format in ["openapi", "webmcp", "extension"] {
        let run = export(&workspace, format, ORIGIN).await.succeeded();
        let report = run.json();
        assert_eq!(report["tools"], json!(["list_items"]));
        let reasons = [
            ("steps", "action policy"),
            ("keyed", "holds a secret"),
            ("basic", "Authorization"),
            ("neighbour", "--allow-local"),
            ("everywhere", "not the origin of one site"),
            ("latin", "UTF-8"),
            ("wipe", "wma enable site wipe"),
        ];
        assert_eq!(report["left_out"].as_array().unwrap().len(), reasons.len());
        for (index, (name, reason)) in reasons.into_iter().enumerate() {
            assert_eq!(report["left_out"][index]["name"], name);
            assert_contains(&report["left_out"][index]["reason"], reason);
            assert_contains(&run.stderr, &format!("left out: {name}: "));
        }
    }
    let folder = std::fs::read_dir(workspace.path("site-extension")).unwrap();
    let files = ["site.openapi.json", "site.webmcp.js"].map(|name| workspace.path(name));
    for path in folder.map(|entry| entry.unwrap().path()).chain(files) {
        let text = std::fs::read_to_string(&path).unwrap();
        for absent in [secret, "unsaid", "example.org", ":10"] {
            assert!(!text.contains(absent), "{absent} is in {path:?}");
        }
    }
    let manifest = workspace.read("site-extension/manifest.json");
    let manifest: Value = serde_json::from_str(&manifest).unwrap();
    let only_the_site = json!([format!("{ORIGIN}/*")]);
    assert_eq!(manifest["host_permissions"], only_the_site);
    assert_eq!(manifest["content_scripts"][0]["matches"], only_the_site);
    assert_eq!(
        manifest["permissions"],
        json!(["scripting", "storage", "unlimitedStorage"])
    );
}

#[tokio::test]
async fn writes_and_private_examples_get_a_warning() {
    let write = json!({"name": "wipe", "effect": "write", "request": {"method": "DELETE"}});
    let workspace = site(ORIGIN, [write]).await;
    let run = export(&workspace, "webmcp", ORIGIN).await.succeeded();
    assert_contains(&run.stderr, "no approval and no journal: wipe.");
    assert_eq!(run.json()["warnings"].as_array().unwrap().len(), 1);

    let cookie = json!({"name": "session", "value": "9f8e7d6c5b4a39281706", "domain": "127.0.0.1"});
    workspace.write(
        "state.json",
        json!({"cookies": [cookie], "origins": []}).to_string(),
    );
    let login = [
        "login",
        ORIGIN,
        "--storage-state",
        "state.json",
        "--site",
        "site.json",
    ];
    workspace.run(&login).await.succeeded();
    let run = export(&workspace, "webmcp", ORIGIN).await.succeeded();
    assert_contains(&run.stderr, "may be private");
}

#[tokio::test]
async fn an_export_replaces_only_an_earlier_export() {
    let workspace = site(ORIGIN, [json!({})]).await;
    std::fs::create_dir(workspace.path("mine")).unwrap();
    workspace.write("mine/manifest.json", "{\"manifest_version\": 3}");
    let to = async |format, out| {
        let command = [
            "export",
            "site.json",
            "--allow-local",
            ORIGIN,
            "--format",
            format,
        ];
        workspace
            .run(&[&command[..], &["--out", out]].concat())
            .await
    };
    for format in ["openapi", "webmcp", "extension"] {
        for out in ["mine", "mine/manifest.json", "site.json", "."] {
            assert_contains(to(format, out).await.exited(1).stderr, "--out");
        }
        to(format, format).await.succeeded();
        assert_contains(to(format, format).await.succeeded().stdout, "with 1 tool.");
    }
    assert_eq!(
        std::fs::read_dir(workspace.path("mine")).unwrap().count(),
        1
    );
    assert_eq!(
        workspace.read("mine/manifest.json"),
        "{\"manifest_version\": 3}"
    );
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("webmcp", workspace.path("link")).unwrap();
        to("webmcp", "link").await.exited(1);
    }
    to("pdf", "new").await.exited(2);
    to("openapi", "-").await.exited(2);
    let of_a_url = ["export", "shop.test", "--format", "webmcp"];
    assert_contains(
        workspace.run(&of_a_url).await.exited(2).stderr,
        "only an extension",
    );

    workspace
        .run(&["disable", "site.json", "list_items"])
        .await
        .succeeded();
    assert_contains(
        to("webmcp", "new").await.exited(1).stderr,
        "no tool to export",
    );
    assert!(!workspace.path("new").exists());
}

#[tokio::test]
async fn a_script_in_a_page_keeps_site_text_as_data_and_uses_the_pages_session() {
    let text = "`${window.ran=1}` </script><script>window.ran=1</script> <!-- \\u0060 \\";
    let script = std::sync::Arc::new(std::sync::OnceLock::<String>::new());
    let site_of = |script: std::sync::Arc<std::sync::OnceLock<String>>| {
        Server::start(move |request| match request.path() {
            "/items" => Reply::json(json!([{
                "q": request.query("q"),
                "cookie": request.headers["cookie"].to_str().unwrap(),
            }])),
            _ => Reply::html(format!("<script>{}</script>", script.get().unwrap()))
                .header("set-cookie", "session=mine; HttpOnly"),
        })
    };
    let (server, other) = (site_of(script.clone()).await, site_of(script.clone()).await);
    let params = json!({"q": {"type": "string", "default": text}});
    let tool = json!({"description": text, "params": params, "request": {"query": {"q": "{{q}}"}}});
    let workspace = site(&server.origin, [tool]).await;
    export(&workspace, "webmcp", &server.origin)
        .await
        .succeeded();
    script.set(workspace.read("site.webmcp.js")).unwrap();

    let mut tab = Tab::open_with(&server.origin, &[WEBMCP]).await;
    arrive(&mut tab, &server.origin).await;
    assert_eq!(offered(&mut tab).await, json!(["list_items"]));
    let first = "document.modelContext.getTools().then(([t]) => [t?.description, t?.annotations])";
    let shown = tab.eval(first).await;
    assert_eq!(shown[0], text);
    assert_eq!(shown[1]["readOnlyHint"], true);
    assert_eq!(shown[1]["untrustedContentHint"], true);
    let result = call(&mut tab, "list_items", &json!({})).await;
    assert_eq!(
        result["data"],
        json!([{"q": text, "cookie": "session=mine"}])
    );
    assert_eq!(tab.eval("window.ran").await, Value::Null);

    tab.open_another(&other.origin).await;
    arrive(&mut tab, &other.origin).await;
    assert_eq!(tab.eval(first).await, json!([null, null]));
}
