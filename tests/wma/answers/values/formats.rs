use base64::prelude::{BASE64_STANDARD, Engine};
use encoding_rs::{SHIFT_JIS, WINDOWS_1251};
use futures_util::FutureExt;
use http_body_util::BodyExt;

use super::*;

/// Imports a browser's log of these addresses, whose bodies are in base64, and proves its tools.
async fn imported(handler: fn(&Request) -> Reply, targets: &[&str]) -> Site {
    imported_to(
        Server::start(handler).await,
        Workspace::new(),
        handler,
        targets,
    )
    .await
}

pub async fn imported_to(
    server: Server,
    workspace: Workspace,
    handler: fn(&Request) -> Reply,
    targets: &[&str],
) -> Site {
    let entry = |target: &&str| {
        let (method, target) = ("GET".to_owned(), target.to_string());
        let url = format!("{}{target}", server.origin);
        let request = Request {
            method,
            target,
            headers: Default::default(),
            body: String::new(),
        };
        let (head, body) = handler(&request).0.into_parts();
        let body = body.collect().now_or_never().unwrap().unwrap().to_bytes();
        let headers = head
            .headers
            .iter()
            .map(|(name, value)| json!({"name": name.as_str(), "value": value.to_str().unwrap()}));
        let content = json!({"encoding": "base64", "text": BASE64_STANDARD.encode(body)});
        let response =
            json!({"status": 200, "headers": headers.collect::<Value>(), "content": content});
        json!({"request": {"method": "GET", "url": url}, "response": response})
    };
    let entries: Value = targets.iter().map(entry).collect();
    workspace.write("log.har", json!({"log": {"entries": entries}}).to_string());
    let import = [
        "import",
        "log.har",
        "--id",
        "site",
        "--verify",
        "--entry",
        &server.origin,
    ];
    workspace.run(&import).await.succeeded();
    let spec = serde_json::from_str(&workspace.read("site.wma.json")).unwrap();
    Site {
        server,
        workspace,
        spec,
    }
}

#[tokio::test]
async fn an_answer_is_read_in_the_encoding_that_only_its_body_names() {
    fn answer(request: &Request) -> Reply {
        let each = |row: fn(usize) -> String| (1..9).map(row).collect::<String>();
        match request.path() {
            "/trees" => {
                let rows = each(|n| format!("<tr><td>Берёза {n}<td>{n}"));
                let page = format!(
                    "<meta charset=windows-1251><h1>Trees</h1><table><tr><th>Name<th>Age{rows}</table>"
                );
                Reply::new("text/html", WINDOWS_1251.encode(&page).0.into_owned())
            }
            "/api/shrubs" => {
                let rows = each(|n| format!("<shrub><name>椿 {n}</name><age>{n}</age></shrub>"));
                let feed = format!("<?xml version='1.0' encoding='Shift_JIS'?><all>{rows}</all>");
                Reply::new("application/xml", SHIFT_JIS.encode(&feed).0.into_owned())
            }
            _ => Reply::json(
                (1..9)
                    .map(|n| json!({"id": n, "name": format!("Mélèze {n}")}))
                    .collect(),
            ),
        }
    }
    let expected = [
        ("/trees", "Берёза 1"),
        ("/api/shrubs", "椿 1"),
        ("/api/pines", "Mélèze 1"),
    ];
    let site = imported(answer, &expected.map(|(path, _)| path)).await;
    for (path, name) in expected {
        let tool = tool_at(&site, path, "rows");
        assert_eq!(site.tool(tool)["proof"]["verdict"], "proved", "{path}");
        assert_eq!(site.data(tool, json!({})).await[0]["name"], name);
    }
}

#[tokio::test]
async fn csv_and_its_kin_are_rows() {
    fn answer(request: &Request) -> Reply {
        let (kind, delimiter, start) = match request.path() {
            "/api/trees" => ("text/csv", ",", ""),
            "/api/shrubs" => ("text/tab-separated-values", "\t", ""),
            _ => (
                "application/octet-stream",
                ";",
                "\u{feff}Stock list\r\n\r\n",
            ),
        };
        let line = |(n, name)| {
            format!(
                "{name}{}|{n}|0{n}100|2.50|\"a, \"\"b\"\";\nc\"\r\n",
                request.path()
            )
        };
        let lines: String = TREES.iter().enumerate().map(line).collect();
        let text = format!("{start}Name|Age|Post code|Price|Note\r\n{lines}");
        Reply::new(kind, text.replace('|', delimiter))
    }
    let paths = ["/api/trees", "/api/shrubs", "/api/stock.csv"];
    let site = imported(answer, &paths).await;
    for path in paths {
        let rows = site
            .data(tool_at(&site, path, "rows"), json!({"fields": ["*"]}))
            .await;
        let name = format!("Hazel{path}");
        let expected = json!({"name": name, "age": 5, "post_code": "05100", "price": "2.50", "note": "a, \"b\";\nc"});
        assert_eq!(rows[5], expected);
    }
}

fn deed(request: &Request) -> Reply {
    match last_segment(request) {
        "900" => Reply::html("<h1>Sign in</h1><input type=password>"),
        "901" => Reply::json(json!({"error": "No such deed"})),
        id => Reply::new("application/pdf", [b"%PDF\0\xff", id.as_bytes()].concat()).header(
            "content-disposition",
            "attachment; filename*=UTF-8''..%2F..%2Fd%C3%A9ed.sh",
        ),
    }
}

#[tokio::test]
async fn a_file_is_saved_by_a_call_under_a_name_of_wmas_and_by_no_proof_or_check() {
    let site = imported(deed, &["/deeds/101", "/deeds/102"]).await;
    let (tool, downloads) = (
        tool_at(&site, "/deeds", "record"),
        site.workspace.path("home/downloads"),
    );
    site.workspace.run(&["check", "site"]).await.succeeded();
    assert!(!site.server.requests().is_empty() && !downloads.exists());

    let file = opened(&site, tool, 103).await;
    let path = std::path::Path::new(file["path"].as_str().unwrap());
    assert_eq!(std::fs::read(path).unwrap(), b"%PDF\0\xff103");
    assert_eq!(files_in(&downloads, "pdf"), [path]);
    assert_eq!(
        [&file["name"], &file["type"], &file["size"]],
        [
            &json!("../../déed.sh"),
            &json!("application/pdf"),
            &json!(9)
        ]
    );
    for (id, code) in [(900, "login_required"), (901, "not_found")] {
        let result = site.call(tool, json!({site.params(tool)[0]: id})).await;
        assert_eq!(result["error"]["code"], code);
    }
    assert_eq!(downloads.read_dir().unwrap().count(), 1);

    let client = site.workspace.serve(&["site", "--no-browser"]).await;
    for id in 1..=52 {
        client.call(tool, json!({site.params(tool)[0]: id})).await;
    }
    assert_eq!(downloads.read_dir().unwrap().count(), 50);
}

#[tokio::test]
async fn a_document_that_declares_csv_or_a_file_gives_tools_for_them() {
    let server = Server::start(|r| match r.path() {
        "/trees" => Reply::new("text/csv", "Name;Age\nAlder;4\n"),
        _ => deed(r),
    })
    .await;
    let get = |name: &str, kind: &str| json!({"get": {"operationId": name, "summary": "Fetch it", "responses": {"200": {"content": {kind: {}}}}}});
    let paths = json!({"/trees": get("listTrees", "text/csv"), "/deeds": get("fetchDeeds", "application/pdf")});
    let workspace = Workspace::new();
    workspace.write(
        "api.json",
        json!({"openapi": "3.0.0", "paths": paths}).to_string(),
    );
    let import = [
        "import",
        "api.json",
        "--id",
        "site",
        "--entry",
        &server.origin,
    ];
    workspace.run(&import).await.succeeded();
    let spec = serde_json::from_str(&workspace.read("site.wma.json")).unwrap();
    let site = Site {
        server,
        workspace,
        spec,
    };
    let rows = site.data(tool_at(&site, "/trees", "rows"), json!({})).await;
    assert_eq!(rows, json!([{"name": "Alder", "age": "4"}]));
    let file = site
        .data(tool_at(&site, "/deeds", "record"), json!({}))
        .await;
    assert_eq!(
        std::fs::read(file["path"].as_str().unwrap()).unwrap(),
        b"%PDF\0\xffdeeds"
    );
}

#[tokio::test]
async fn a_reading_that_cannot_work_is_refused_with_its_place() {
    for (result, place) in [
        (json!({"charset": "klingon"}), "result.charset"),
        (json!({"delimiter": ";"}), "result.delimiter"),
        (
            json!({"format": "csv", "delimiter": "\""}),
            "result.delimiter",
        ),
        (json!({"format": "csv", "shape": "record"}), "result.shape"),
        (json!({"format": "file"}), "result.shape"),
        (
            json!({"format": "html", "at": "li", "reversed": true}),
            "result.reversed",
        ),
    ] {
        let workspace = Workspace::new();
        workspace.write(
            "site.json",
            spec("https://site.test", [json!({"result": result})]).to_string(),
        );
        let run = workspace.run(&["tools", "site.json"]).await;
        assert_contains(run.stdout + &run.stderr, place);
    }
}
