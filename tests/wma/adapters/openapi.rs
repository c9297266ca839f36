use serde_json::json;

use super::*;

const BOOKS: &str = include_str!("../../../fuzz/seeds/files/openapi.yaml");

/// A site that lists its books in a page, and documents its API behind a viewer.
fn books(request: &Request) -> Reply {
    let book = |id: usize| json!({"id": id, "title": format!("Kiln {id}")});
    match (request.path(), number(request, "page", 1)) {
        ("/", _) => {
            let rows = (1..9).map(|n| format!("<tr><td>Kiln {n}<td>{}<td>crafts", 1990 + n));
            Reply::html(format!(
                "<title>Books</title><h1>Books</h1><table><tr><th>Title<th>Year<th>Shelf{}</table>\
                 <footer><a href='/help/swagger'>API</a></footer>",
                rows.collect::<String>()
            ))
        }
        ("/help/swagger", _) => Reply::html("<script>let ui = {url: 'v1.openapi.yaml'}</script>"),
        ("/help/v1.openapi.yaml", _) => Reply::new(
            "text/yaml",
            BOOKS.replace("https://{region}.books.example", ""),
        ),
        ("/v1/books", page @ 1..=2) => Reply::json(json!({"books": [book(page)], "total": 2})),
        ("/v1/books", _) => Reply::json(json!({"books": [], "total": 2})),
        ("/v1/books/7", _) => Reply::json(book(7)),
        _ => Reply::html("Not found").status(404),
    }
}

#[tokio::test]
async fn an_imported_document_sends_nothing_and_its_reads_work() {
    let (server, workspace) = (Server::start(books).await, Workspace::new());
    workspace.write("api.yaml", BOOKS);
    let import = [
        "import",
        "api.yaml",
        "--id",
        "site",
        "--entry",
        &server.origin,
        "--json",
    ];
    let report = workspace.run(&import).await.succeeded().json();
    assert_eq!(
        each(&report["tools"], "enabled"),
        ["true", "true", "true", "false", "false", "false"]
    );
    assert_eq!(each(&report["tools"], "documentation"), ["openapi"; 6]);
    assert_eq!(server.targets(), [""; 0]);

    let first = call(&workspace, &["search_books", "q=kiln"]).await;
    let cursor = format!("cursor={}", first["next_cursor"].as_str().unwrap());
    let second = call(&workspace, &["search_books", &cursor]).await;
    assert_eq!(second["data"], json!([{"id": 2, "title": "Kiln 2"}]));
    assert_eq!(
        server.targets(),
        ["", "&page=2", "&page=3"].map(|page| format!("/v1/books?q=kiln{page}"))
    );
    let write = call(&workspace, &["delete_book", "id=7"]).await;
    assert_contains(&write["error"]["message"], "disabled");
}

#[tokio::test]
async fn a_documents_url_is_compiled_and_only_its_reads_are_tried() {
    let server = Server::start(books).await;
    let (workspace, report) = add(&[&format!("{}/help/v1.openapi.yaml", server.origin)]).await;
    assert_eq!(
        each(&report["tools"], "proof")[..3],
        ["proved", "proved", "observed"]
    );
    assert_eq!(check(&workspace).await[..3], ["ok", "ok", "skipped"]);
    let refreshed = run(&workspace, &["refresh", "site", "--json"], &[]).await;
    assert_eq!(refreshed.succeeded().json()["changed"], false);
    for request in server.requests() {
        assert!(request.method == "GET" && !request.target.contains("logout"));
    }
}

#[tokio::test]
async fn a_get_that_is_not_known_to_read_is_sent_only_once_it_is_enabled() {
    let server = Server::start(|_| Reply::json(json!({"id": 7, "name": "web"}))).await;
    let paths = ["/dienste", "/dienste/{id}/anhalten", "/ausrollen"];
    let paths: serde_json::Map<_, _> = (paths.into_iter())
        .map(|path| (path.to_owned(), json!({"get": {}})))
        .collect();
    let workspace = Workspace::new();
    let document = json!({"openapi": "3.1.0", "paths": paths});
    workspace.write("api.json", document.to_string());
    let import = ["import", "api.json", "--id", "site", "--verify", "--entry"];
    let import = [&import[..], &[&server.origin]].concat();
    workspace.run(&import).await.succeeded();
    let refused = call(&workspace, &["run_ausrollen"]).await;
    assert_contains(&refused["error"]["message"], "disabled");
    assert_eq!(server.targets(), ["/dienste"]);

    let enable = ["enable", "site", "run_ausrollen"];
    workspace.run(&enable).await.succeeded();
    let client = workspace.serve(&["site", "--no-browser"]).await;
    let tools = client.tools().await;
    let enabled = tools.iter().find(|tool| tool["name"] == "run_ausrollen");
    assert_eq!(enabled.unwrap()["annotations"]["readOnlyHint"], false);
    client.call("run_ausrollen", json!({})).await;
    assert_eq!(server.targets(), ["/dienste", "/ausrollen"]);
}

#[tokio::test]
async fn a_stored_read_with_no_evidence_is_not_sent_until_it_is_enabled_again() {
    let (server, workspace) = (Server::start(books).await, Workspace::new());
    let stored = |name: &str, path: &str, summary: &str| {
        json!({
            "name": name, "documentation": "openapi", "request": {"path": path},
            "result": {"shape": "record"}, "evidence": [format!("it says: {summary}")],
        })
    };
    let tools = [
        stored("views_open", "/views.open", "Open a view."),
        stored("get_seventh", "/v1/books/7", "Get the seventh book"),
    ];
    let spec = crate::support::spec(&server.origin, tools);
    workspace.write("site.json", spec.to_string());
    let call = async |tool| {
        let call = ["call", "site.json", tool, "--allow-local", &server.origin];
        workspace.run(&call).await.json()
    };
    assert_eq!(call("get_seventh").await["data"]["id"], 7);
    assert_contains(call("views_open").await, "wma enable");
    workspace
        .run(&["check", "site.json", "--allow-local", &server.origin])
        .await;
    assert!(!server.targets().contains(&"/views.open".to_owned()));
    let enable = ["enable", "site.json", "views_open"];
    workspace.run(&enable).await.succeeded();
    call("views_open").await;
    assert!(server.targets().contains(&"/views.open".to_owned()));
}

#[tokio::test]
async fn a_document_opens_no_local_origin_and_a_bad_one_writes_nothing() {
    let (server, workspace) = (Server::start(books).await, Workspace::new());
    let local = BOOKS.replace("https://{region}.books.example", &server.origin);
    workspace.write("api.yaml", &local);
    let import = ["import", "api.yaml", "--id", "site"];
    assert_contains(
        workspace.run(&import).await.succeeded().stderr,
        "--allow-local",
    );
    let refused = call(&workspace, &["get_book", "id=7"]).await;
    assert_eq!(refused["error"]["code"], "refused");
    assert_eq!(server.targets(), [""; 0]);

    for (text, said) in [
        ("openapi: 3.0.0\npaths: {}".to_owned(), "--entry"),
        (local.replace("  /authors:", "/authors: ]"), "at line"),
        (
            local[..local.find("paths").unwrap()].to_owned(),
            "no operation",
        ),
        (local.clone() + &"#".repeat(16 << 20), "16 MiB"),
    ] {
        workspace.write("bad.yaml", text);
        let run = workspace.run(&["import", "bad.yaml", "--id", "bad"]).await;
        assert_contains(run.exited(1).stderr, said);
        assert!(!workspace.path("bad.wma.json").exists());
    }
}

#[tokio::test]
async fn a_captured_site_gets_disabled_candidates_from_the_document_that_it_publishes() {
    let (server, workspace) = (Server::start(books).await, Workspace::new());
    let capture = [
        &*server.origin,
        "--id",
        "site",
        "--max-pages",
        "1",
        "--json",
    ];
    let report = workspace.run(&capture).await.succeeded().json();
    let tools = report["tools"].as_array().unwrap().iter();
    let offered = tools.filter(|tool| tool["documentation"] == "openapi");
    let offered: Value = offered.cloned().collect();
    assert_eq!(
        each(&offered, "name"),
        ["search_books", "get_book", "get_books_cover"]
    );
    assert_eq!(each(&offered, "enabled"), ["false"; 3]);
    assert_contains(&report["dropped"], "they write");
    assert!(!server.targets().concat().contains("/v1/books"));

    workspace
        .run(&["enable", "site", "get_book"])
        .await
        .succeeded();
    assert_eq!(
        call(&workspace, &["get_book", "id=7"]).await["data"]["title"],
        "Kiln 7"
    );
}
