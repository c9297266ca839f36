//! From a site or a file to a registered spec, and to lines that can be pasted.

use serde_json::{Value, json};

use crate::support::{Reply, Run, Server, Workspace, assert_contains};

pub fn books() -> Value {
    let titles = [
        "Kiln Notes",
        "River Atlas",
        "Salt and Slate",
        "Winter Joinery",
    ];
    let book =
        |(id, title)| json!({"id": id + 11, "title": title, "author": format!("Writer {id}")});
    titles.into_iter().enumerate().map(book).collect()
}

/// A site whose one page lists the books that it fetches, by this method.
pub async fn shop(method: &'static str) -> Server {
    Server::start(move |request| match request.path() {
        "/api/books" => Reply::json(books()),
        "/" => Reply::html(format!(
            "<h1>Books</h1><ul></ul><script>
            fetch('/api/books', {{method: '{method}'}}).then(r => r.json()).then(books => {{
              document.querySelector('ul').innerHTML =
                books.map(b => `<li>${{b.title}} by ${{b.author}}</li>`).join('');
            }})</script>"
        )),
        _ => Reply::html("Not found").status(404),
    })
    .await
}

fn har(origin: &str) -> String {
    let content = json!({"mimeType": "application/json", "text": books().to_string()});
    let headers = json!([{"name": "content-type", "value": "application/json"}]);
    let entry = json!({
        "request": {"method": "GET", "url": format!("{origin}/api/books")},
        "response": {"status": 200, "headers": headers, "content": content},
    });
    json!({"log": {"entries": [entry]}}).to_string()
}

async fn call_first_tool(workspace: &Workspace, id: &str) -> Run {
    let tools = workspace
        .run(&["tools", id, "--json"])
        .await
        .succeeded()
        .json();
    workspace
        .run(&["call", id, tools[0]["name"].as_str().unwrap()])
        .await
}

#[tokio::test]
async fn a_url_without_a_scheme_becomes_a_registered_site() {
    let (server, workspace) = (shop("POST").await, Workspace::new());
    let address = server.origin.trim_start_matches("http://");
    let run = workspace
        .run(&[address, "--goal", "list books"])
        .await
        .succeeded();
    let id = address.replace(['.', ':'], "-");
    for part in [
        "Covered: 1 page",
        "Your agent can use:\n  list_books(), proved\n      List books",
        &format!("{id}.wma.json"),
        "claude mcp add",
    ] {
        assert_contains(&run.stdout, part);
    }
    assert_contains(&run.stderr, "open /");
    assert_contains(
        call_first_tool(&workspace, &id).await.succeeded().stdout,
        "River Atlas",
    );

    let saved = workspace.path(format!("home/captures/{id}.json"));
    let again = [
        "import",
        saved.to_str().unwrap(),
        "--id",
        "again",
        "--entry",
        address,
        "--verify",
    ];
    workspace.run(&again).await.succeeded();
    assert_contains(
        call_first_tool(&workspace, "again")
            .await
            .succeeded()
            .stdout,
        "River Atlas",
    );
}

#[tokio::test]
async fn an_import_sends_nothing_and_opens_only_a_typed_origin() {
    let (server, workspace) = (shop("GET").await, Workspace::new());
    workspace.write("shop.har", har(&server.origin));
    workspace
        .run(&["import", "shop.har", "--id", "named", "--verify"])
        .await;
    workspace
        .run(&["import", "shop.har", "--id", "plain"])
        .await
        .succeeded();
    let refused = call_first_tool(&workspace, "plain").await.exited(1);
    assert_eq!(refused.json()["error"]["code"], "refused");
    workspace
        .run(&[
            "import",
            "shop.har",
            "--id",
            "typed",
            "--entry",
            &server.origin,
        ])
        .await
        .succeeded();
    assert!(server.requests().is_empty());
    assert_contains(
        call_first_tool(&workspace, "typed")
            .await
            .succeeded()
            .stdout,
        "Kiln Notes",
    );
}

#[tokio::test]
async fn with_no_usable_tool_it_says_why_and_fails() {
    let workspace = Workspace::new();
    let entry = json!({
        "request": {"method": "GET", "url": "https://site.test/logo.png"},
        "response": {"status": 200, "content": {"mimeType": "image/png"}},
    });
    workspace.write("logo.har", json!({"log": {"entries": [entry]}}).to_string());
    let report = workspace
        .run(&["import", "logo.har", "--json"])
        .await
        .exited(1)
        .json();
    assert_eq!(report["error"]["code"], "no_tools");
    assert_eq!(report["not_covered"][0]["count"], 1);
    assert!(!workspace.path("site.wma.json").exists());
}

#[cfg(unix)]
#[tokio::test]
async fn the_printed_command_survives_a_shell_whatever_the_path() {
    let (server, workspace) = (shop("GET").await, Workspace::new());
    let folder = workspace.path("it's a \"folder\" $(echo x) `echo y` & é");
    std::fs::create_dir(&folder).unwrap();
    let folder = folder.canonicalize().unwrap();
    std::fs::write(folder.join("shop.har"), har(&server.origin)).unwrap();
    let mut import = workspace.command(&["import", "shop.har", "--id", "shop"]);
    import.current_dir(&folder).env("WMA_HOME", "my home");
    import
        .env_remove("WMA_BROWSER")
        .env_remove("WMA_NO_SANDBOX")
        .env_remove("SSL_CERT_FILE");
    let printed = Run::from(import.output().await.unwrap()).succeeded().stdout;

    let line = printed
        .lines()
        .find(|line| line.contains("claude mcp add"))
        .unwrap();
    let script = format!("claude() {{ printf '%s\\n' \"$@\"; }}\n{line}");
    let shell = tokio::process::Command::new("sh")
        .args(["-c", &script])
        .output()
        .await;
    let words = Run::from(shell.unwrap()).succeeded().stdout;
    let text = |name: &str| folder.join(name).to_str().unwrap().to_owned();
    let (home, spec) = (text("my home"), text("shop.wma.json"));
    let wma = std::fs::canonicalize(env!("CARGO_BIN_EXE_wma")).unwrap();
    let (wma, setting) = (wma.to_str().unwrap(), format!("WMA_HOME={home}"));
    let expected = [
        "mcp",
        "add",
        "--env",
        &setting,
        "--transport",
        "stdio",
        "shop",
        "--",
        wma,
        "serve",
        &spec,
    ];
    assert_eq!(words.lines().collect::<Vec<_>>(), expected);

    let mut config = workspace.command(&["config", "shop", "--client", "claude-desktop"]);
    config.current_dir(&folder).env("WMA_HOME", "my home");
    for name in ["WMA_BROWSER", "WMA_NO_SANDBOX", "SSL_CERT_FILE"] {
        config.env_remove(name);
    }
    let desktop = Run::from(config.output().await.unwrap()).succeeded().json();
    let expected = json!({"command": wma, "args": ["serve", spec], "env": {"WMA_HOME": home}});
    assert_eq!(desktop, json!({"mcpServers": {"shop": expected}}));
}

#[cfg(unix)]
#[tokio::test]
async fn ctrl_c_keeps_what_was_captured() {
    use rustix::process::{Pid, Signal, kill_process};

    // The second page is never answered, so the capture cannot end by itself.
    let stall = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let stalled = format!("http://{}", stall.local_addr().unwrap());
    let target = stalled.clone();
    let server = Server::start(move |request| match request.path() {
        "/" => Reply::html(
            "<h1>Books</h1><a href=/authors>Authors</a><table><tr><th>Title<th>Year\
             <tr><td>Kiln Notes<td>1990<tr><td>River Atlas<td>2004<tr><td>Salt and Slate<td>2011</table>",
        ),
        _ => Reply::html("").status(302).header("location", &target),
    })
    .await;
    let workspace = Workspace::new();
    let arguments = [&server.origin, "--id", "shop", "--allow-local", &stalled];
    let child = workspace.command(&arguments).spawn().unwrap();
    let _waiting = stall.accept().await.unwrap();
    let pid = Pid::from_raw(child.id().unwrap().try_into().unwrap()).unwrap();
    kill_process(pid, Signal::INT).unwrap();
    let run = Run::from(child.wait_with_output().await.unwrap()).succeeded();
    assert_contains(run.stderr, "keeping what was captured");
    assert_contains(
        call_first_tool(&workspace, "shop").await.succeeded().stdout,
        "River Atlas",
    );
}

#[tokio::test]
async fn a_post_is_held_unless_the_user_allows_it() {
    let server = Server::start(|request| match request.path() {
        "/" => Reply::html("<h1>Books</h1><script>fetch('/api/update', {method: 'POST'})</script>"),
        _ => Reply::json(books()),
    })
    .await;
    let posts = || {
        server
            .requests()
            .iter()
            .filter(|r| r.method == "POST")
            .count()
    };
    Workspace::new().run(&[&server.origin]).await;
    assert_eq!(posts(), 0);
    Workspace::new()
        .run(&[&server.origin, "--allow-post", "/api/*"])
        .await;
    assert!(posts() > 0);
}

#[tokio::test]
async fn the_demo_compiles_its_site_and_gets_data_from_every_read_tool() {
    let workspace = Workspace::new();
    let report = workspace.run(&["demo", "--json"]).await.succeeded().json();
    let tools = report["tools"].as_array().unwrap();
    assert!(
        tools
            .iter()
            .all(|tool| tool["enabled"] == (tool["effect"] == "read")),
        "{report}"
    );
    assert!(tools.iter().any(|tool| tool["effect"] == "write"));
    assert_eq!(report["writes_received"], 0);
    // A row of the listing, one of its second page, a detail page's label, and a workshop.
    for fact in [
        "Harbour Dawn tomato",
        "Saltmarsh dill",
        "packets_left",
        "Saving tomato seed",
    ] {
        assert_contains(&report["calls"], fact);
    }
    assert!(!workspace.path("home").exists());
}
