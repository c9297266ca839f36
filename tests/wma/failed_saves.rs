//! A command that cannot save changes nothing or says what it did, and a killed one is cleared up.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::{Reply, Run, Server, Workspace, assert_contains, spec};

/// Runs wma where no file can grow past 4 KiB, as on a disk that is nearly full. The system kills
/// it for trying, unless it `survives`.
async fn cramped(workspace: &Workspace, survives: bool, arguments: &[&str]) -> Run {
    let trap = if survives { "trap '' XFSZ;" } else { "" };
    let script = format!("{trap} ulimit -c 0; ulimit -f 8; exec \"$@\"");
    let mut shell = tokio::process::Command::new("sh");
    shell.args(["-c", &script, "sh", env!("CARGO_BIN_EXE_wma")]);
    shell.args(arguments).current_dir(workspace.path(""));
    shell.env("WMA_HOME", workspace.path("home"));
    shell.env("WMA_BROWSER", "no-browser");
    shell.output().await.unwrap().into()
}

/// Every file in a folder and below it, without those that exist to be locked.
fn files(folder: &Path) -> BTreeMap<PathBuf, String> {
    let mut all = BTreeMap::new();
    for path in folder.read_dir().unwrap().map(|one| one.unwrap().path()) {
        if path.is_dir() {
            all.extend(files(&path));
        } else if !path.ends_with("lock") {
            all.insert(path.clone(), std::fs::read_to_string(path).unwrap());
        }
    }
    all
}

fn write_tool() -> Value {
    json!({"name": "clear", "effect": "write", "enabled": false, "request": {"method": "POST"}})
}

fn state(value: &str) -> String {
    let cookie = json!({"name": "sid", "value": value, "domain": "127.0.0.1", "path": "/"});
    json!({"cookies": [cookie]}).to_string()
}

fn har() -> String {
    let rows = json!([{"id": 1, "name": "Jug"}, {"id": 2, "name": "Bowl"}]).to_string();
    let entry = json!({
        "request": {"method": "GET", "url": "https://shop.invalid/api/items", "headers": []},
        "response": {"status": 200, "content": {"mimeType": "application/json", "text": rows}},
    });
    json!({"log": {"entries": [entry]}}).to_string()
}

/// The site `site`, with one backup, and a registry that is too large to write when cramped.
async fn with_large_registry(origin: &str) -> Workspace {
    let workspace = Workspace::new();
    workspace.write(
        "site.json",
        spec(origin, [json!({}), write_tool()]).to_string(),
    );
    for arguments in [
        &["add", "site.json", "--yes"][..],
        &["remove", "site", "--yes"],
        &["restore", "site"],
        &["enable", "site", "clear"],
    ] {
        workspace.run(arguments).await.succeeded();
    }
    let mut registry: Value = serde_json::from_str(&workspace.read("home/sites.json")).unwrap();
    let digests: Vec<String> = (0..200).map(|n| format!("{n:064}")).collect();
    registry["sites"]["large"] = json!({"spec": "/gone.json", "local": [], "requests": digests});
    workspace.write("home/sites.json", registry.to_string());
    workspace
}

#[tokio::test]
async fn a_command_that_cannot_write_one_of_its_files_changes_none() {
    let server = Server::start(|_| Reply::json(json!([]))).await;
    let workspace = with_large_registry(&server.origin).await;
    let mut other = spec(&server.origin, [write_tool()]);
    other["id"] = "other".into();
    workspace.write("other.json", other.to_string());
    workspace.write("state.json", state("Zq81mVx02LpTr7"));
    workspace.write("shop.har", har());
    let before = files(&workspace.path(""));

    let login = ["login", &server.origin, "--storage-state", "state.json"];
    for arguments in [
        &["disable", "site", "clear"][..],
        &["enable", "other.json", "clear"],
        &["add", "other.json", "--id", "third", "--yes"],
        &["remove", "site", "--yes"],
        &["restore", "site"],
        &[&login[..], &["--site", "site"]].concat(),
    ] {
        let run = cramped(&workspace, true, arguments).await.exited(1);
        assert_contains(run.stderr, "sites.json: file too large");
        assert_eq!(files(&workspace.path("")), before, "{arguments:?}");
    }

    let import = cramped(&workspace, true, &["import", "shop.har"]).await;
    let recording = workspace.path("home/captures/shop.json");
    let said = format!("Only the recording was saved, as {}", recording.display());
    assert_contains(import.exited(1).stderr, &said);
    std::fs::remove_file(recording).unwrap();
    assert_eq!(files(&workspace.path("")), before);
}

#[tokio::test]
async fn an_export_of_several_files_is_replaced_whole_or_not_at_all() {
    let workspace = Workspace::new();
    workspace.write(
        "site.json",
        spec("https://shop.invalid", [json!({})]).to_string(),
    );
    let export = [
        "export",
        "site.json",
        "--format",
        "extension",
        "--out",
        "out",
    ];
    workspace.run(&export).await.succeeded();
    workspace.write(
        "site.json",
        spec("https://moved.invalid", [json!({})]).to_string(),
    );
    let before = files(&workspace.path(""));
    let run = cramped(&workspace, true, &export).await.exited(1);
    assert_contains(run.stderr, "file too large");
    assert_eq!(files(&workspace.path("")), before);
}

#[tokio::test]
async fn a_rotated_cookie_that_cannot_be_saved_is_reported_and_saved_later() {
    let rotated = |_: &_| Reply::json(json!([])).header("set-cookie", "sid=Rotated7Kq2Xw9Lm4");
    let (server, workspace) = (Server::start(rotated).await, Workspace::new());
    workspace.write("site.json", spec(&server.origin, [json!({})]).to_string());
    workspace.write("state.json", state("Zq81mVx02LpTr7"));
    let from_state = ["--storage-state", "state.json", "--site", "site.json"];
    let login = [&["login", &server.origin], &from_state[..]].concat();
    cramped(&workspace, true, &login).await.succeeded();
    let lock = workspace.path("home/secrets/lock");
    std::fs::remove_file(&lock).unwrap();
    std::fs::create_dir(&lock).unwrap();

    let called = workspace.run(&["call", "site", "list_items"]).await;
    let warning = "warning: The session has changed, and was not saved. Cannot write";
    assert_contains(called.succeeded().stderr, warning);
    let client = workspace.serve(&["site", "--no-browser"]).await;
    let result = client.call("list_items", json!({})).await;
    assert_eq!(result["notes"][0]["code"], "session_not_saved");

    std::fs::remove_dir(&lock).unwrap();
    assert_eq!(
        client.call("list_items", json!({})).await.get("notes"),
        None
    );
    let secrets = format!("{:?}", files(&workspace.path("home/secrets")));
    assert_contains(secrets, "Rotated7Kq2Xw9Lm4");
}

#[tokio::test]
async fn the_next_start_clears_what_a_killed_wma_left_and_nothing_else() {
    let workspace = with_large_registry("https://shop.invalid").await;
    let held = |name: &str| {
        std::fs::create_dir_all(workspace.path(name).parent().unwrap()).unwrap();
        let file = std::fs::File::create(workspace.path(name)).unwrap();
        file.lock().unwrap();
        file
    };
    workspace.write(".wma-backup", "the user's own");
    let _running = [
        held("home/.wma-Run123.unfinished"),
        held("tmp/wma-profile-running/wma.lock"),
    ];
    let before = files(&workspace.path(""));

    let killed = cramped(&workspace, false, &["disable", "site", "clear"]).await;
    assert_eq!(killed.code, None);
    assert_eq!(files(&workspace.path("")).len(), before.len() + 2);
    workspace.write("home/backups/site/.wma-Ab12Cd", "from release 1");
    drop(held("tmp/wma-profile-killed/wma.lock"));

    let listed = workspace.contained(&["list"]).output().await.unwrap();
    Run::from(listed).succeeded();
    assert_eq!(files(&workspace.path("")), before);
}

#[tokio::test]
async fn a_file_of_a_newer_format_is_left_alone() {
    let server = Server::start(|_| Reply::json(json!([{"name": "Jug"}]))).await;
    let workspace = Workspace::new();
    workspace.write("site.json", spec(&server.origin, [json!({})]).to_string());
    workspace.write("shop.har", har());
    let check = ["check", "site.json", "--allow-local", &server.origin];
    workspace.run(&check).await.succeeded();
    workspace.run(&["import", "shop.har"]).await.succeeded();
    workspace
        .run(&["remove", "shop", "--yes"])
        .await
        .succeeded();
    let health = files(&workspace.path("home/health")).into_keys().next();
    let newer = json!({"format_version": 99, "new": true}).to_string();

    for (file, arguments) in [
        (health.unwrap(), &check[..]),
        (
            workspace.path("home/bases/shop.json"),
            &["import", "shop.har"],
        ),
        (
            workspace.path("home/captures/shop.json"),
            &["import", "shop.har"],
        ),
    ] {
        std::fs::write(&file, &newer).unwrap();
        let said = format!("{} was written by a newer wma", file.display());
        assert_contains(workspace.run(arguments).await.stderr, &said);
        assert_eq!(std::fs::read_to_string(file).unwrap(), newer);
    }
}
