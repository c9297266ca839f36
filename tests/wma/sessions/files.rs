//! The files in `WMA_HOME`: who can read them, and what a sudden end leaves of them.

use serde_json::json;

use super::*;
use crate::support::{Reply, assert_contains};

/// `wma` under a shell that first runs `setup`.
#[cfg(unix)]
async fn after(setup: &str, workspace: &Workspace, arguments: &[&str]) -> Run {
    let mut shell = tokio::process::Command::new("sh");
    shell.args([
        "-c",
        &format!("{setup}; exec \"$@\""),
        "sh",
        env!("CARGO_BIN_EXE_wma"),
    ]);
    shell.args(arguments).current_dir(workspace.path(""));
    shell
        .env("WMA_HOME", workspace.path("home"))
        .env("WMA_BROWSER", "no-browser");
    shell.output().await.unwrap().into()
}

#[cfg(unix)]
#[tokio::test]
async fn f10_secrets_are_the_owners_alone_under_any_umask() {
    use std::os::unix::fs::PermissionsExt;

    let (server, workspace) = (Server::start(|_| Reply::html("")).await, Workspace::new());
    let folder = workspace.path("home/secrets");
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::set_permissions(&folder, PermissionsExt::from_mode(0o777)).unwrap();
    workspace.write(
        "state.json",
        json!({"cookies": [cookie("sid", COOKIE)]}).to_string(),
    );
    let login = ["login", &server.origin, "--storage-state", "state.json"];
    after("umask 000", &workspace, &login).await.succeeded();
    let mode = |path: &Path| path.metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!((mode(&folder), session_files(&workspace).len()), (0o700, 1));
    assert!(files_in(&folder).iter().all(|file| mode(file) == 0o600));
}

/// A limit on the size of files has the system kill wma in the middle of a write.
#[cfg(unix)]
#[tokio::test]
async fn being_killed_during_a_write_leaves_the_old_file_whole() {
    let long = COOKIE.repeat(150);
    let renewed = format!("sid={long}; Path=/");
    let server =
        Server::start(move |_| Reply::json(json!([])).header("set-cookie", &renewed)).await;
    let post = |n| json!({"name": format!("ask_{n}"), "request": {"method": "POST", "path": format!("/{n}")}});
    let tools = (0..30).map(post).chain([json!({})]).collect();
    let workspace = logged_in(&server, tools, vec![cookie("sid", COOKIE)]).await;
    workspace.write(
        "state.json",
        json!({"cookies": [cookie("sid", &long)]}).to_string(),
    );
    let names: Vec<String> = (0..30).map(|n| format!("ask_{n}")).collect();
    let enable = ["enable", "site"]
        .into_iter()
        .chain(names.iter().map(|name| &**name));
    let session = session_files(&workspace).remove(0);

    for (arguments, file) in [
        (
            vec!["login", &server.origin, "--storage-state", "state.json"],
            session.clone(),
        ),
        (vec!["call", "site", "list_items"], session.clone()),
        (enable.collect(), workspace.path("home/sites.json")),
        (
            vec!["rename", "site", "ask_0", "ask"],
            workspace.path("site.json"),
        ),
    ] {
        let before = std::fs::read(&file).unwrap();
        let killed = after("ulimit -c 0; ulimit -f 2", &workspace, &arguments).await;
        assert_eq!(killed.code, None, "{arguments:?} {killed:?}");
        assert_eq!(std::fs::read(&file).unwrap(), before, "{arguments:?}");
    }
    workspace
        .run(&["call", "site", "list_items"])
        .await
        .succeeded();
    assert_contains(std::fs::read_to_string(&session).unwrap(), &long);

    // The part of a session that a killed write left goes too.
    workspace.run(&["logout", &server.origin]).await.succeeded();
    for file in files_in(&workspace.path("home")) {
        assert_clean("a leftover", &std::fs::read_to_string(file).unwrap());
    }
}

#[tokio::test]
async fn a_damaged_or_newer_session_is_named_and_not_quoted() {
    let server = Server::start(|_| Reply::json(json!([]))).await;
    let workspace = logged_in(&server, vec![json!({})], vec![cookie("sid", COOKIE)]).await;
    for (contents, said) in [
        (
            json!({"format_version": 1, "cookies": COOKIE}),
            "is damaged. Replace it with `wma login`",
        ),
        (json!({"format_version": 99}), "newer wma"),
    ] {
        std::fs::write(&session_files(&workspace)[0], contents.to_string()).unwrap();
        let run = workspace
            .run(&["call", "site", "list_items"])
            .await
            .exited(1);
        assert_contains(&run.stderr, said);
        assert_clean("the error", &run.stderr);
    }
    let state = json!({"cookies": [cookie("sid", COOKIE)]});
    let refused = adopt(&workspace, &server.origin, &state, &[]).await;
    assert_contains(refused.exited(1).stderr, "newer wma");
    std::fs::write(&session_files(&workspace)[0], "damaged").unwrap();
    adopt(&workspace, &server.origin, &state, &[])
        .await
        .succeeded();
    workspace
        .run(&["call", "site", "list_items"])
        .await
        .succeeded();
}

#[tokio::test]
async fn f5_f6_no_secret_of_a_har_file_is_written_or_shown() {
    let secret = |n: u32| format!("c4naryHar{n}Qx7Lp2");
    let header = |name: &str, value: String| json!({"name": name, "value": value});
    let url = format!(
        "https://shop.test/api/items?q=jug&access_token={}",
        secret(1)
    );
    let rows =
        json!({"items": [{"id": 1, "name": "Jug"}, {"id": 2, "name": "Bowl"}], "token": secret(2)});
    let content = json!({
        "mimeType": "application/json", "encoding": "base64",
        "text": base64::engine::general_purpose::STANDARD.encode(rows.to_string()),
    });
    let list = json!({
        "_initiator": {"url": format!("https://shop.test/?token={}", secret(3))},
        "_webSocketMessages": [{"type": "send", "data": secret(4)}],
        "request": {
            "method": "GET", "url": url, "queryString": [header("access_token", secret(1))],
            "cookies": [header("sid", secret(5))],
            "headers": [
                header("Cookie", format!("sid={}", secret(5))), header("X-Api-Key", secret(6)),
                header("Authorization", format!("Bearer {}", secret(7))),
                header("Referer", format!("https://shop.test/?session_token={}", secret(8))),
            ],
        },
        "response": {"status": 200, "content": content, "cookies": [header("id", secret(9))], "headers": []},
    });
    let post = |data: Value| {
        json!({
            "request": {"method": "POST", "url": "https://shop.test/api/save", "headers": [], "postData": data},
            "response": {"status": 302, "headers": [], "redirectURL": format!("/?auth_token={}", secret(10))},
        })
    };
    let form = "application/x-www-form-urlencoded";
    let entries = [
        list,
        post(json!({"mimeType": form, "text": format!("note=a&password={}", secret(11))})),
        post(json!({"mimeType": form, "params": [header("csrf_token", secret(12))]})),
    ];
    let pages = [json!({"title": format!("https://shop.test/?token={}", secret(13))})];
    let workspace = Workspace::new();
    workspace.write(
        "a.har",
        json!({"log": {"pages": pages, "entries": entries}}).to_string(),
    );
    let run = workspace
        .run(&["import", "a.har", "--id", "site"])
        .await
        .succeeded();
    std::fs::remove_file(workspace.path("a.har")).unwrap();
    assert_clean("the output", &format!("{run:?}"));
    assert_contains(tool_for(&workspace, "GET", "/api/items"), "jug");
    assert_secrets_are_kept(&workspace);
}
