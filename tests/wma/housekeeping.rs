//! `config`, `add SPEC`, `remove`, `restore`, `list`, `doctor`, completions and help.

use serde_json::{Value, json};

use crate::support::{Reply, Run, Server, Workspace, assert_contains, spec};

/// A workspace with an unregistered spec whose author left a write on.
fn shared(origin: &str) -> Workspace {
    let workspace = Workspace::new();
    let save = json!({"name": "save", "effect": "write", "request": {"method": "POST"}});
    let query = json!({
        "name": "query", "request": {"method": "POST", "headers": {"x-key": "{{key}}"}},
        "tokens": {"key": {"from": "https://keys.test/", "take": {"json": "/key"}}},
    });
    workspace.write(
        "site.json",
        spec(origin, [json!({}), save, query]).to_string(),
    );
    workspace
}

async fn registered(origin: &str) -> Workspace {
    let workspace = shared(origin);
    ok(&workspace, &["add", "site.json", "--allow-local", origin]).await;
    ok(&workspace, &["enable", "site", "save"]).await;
    workspace
}

async fn ok(workspace: &Workspace, arguments: &[&str]) -> Run {
    workspace.run(arguments).await.succeeded()
}

async fn fails(workspace: &Workspace, arguments: &[&str], code: i32, expected: &str) {
    assert_contains(workspace.run(arguments).await.exited(code).stderr, expected);
}

async fn items() -> Server {
    Server::start(|_| Reply::json(json!([{"id": 1}]))).await
}

#[tokio::test]
async fn a_shared_spec_shows_its_destinations_and_gains_nothing() {
    let server = items().await;
    let workspace = shared(&server.origin);
    let run = ok(&workspace, &["add", "site.json"]).await;
    assert_contains(
        &run.stdout,
        &format!("{} (2 reads, 1 write)", server.origin),
    );
    assert_contains(&run.stdout, "https://keys.test (1 read, 0 writes)");
    assert_contains(&run.stdout, "switched off in the file: save, query.");
    assert_contains(&run.stderr, "a file cannot open it");
    let tools = ok(&workspace, &["tools", "site", "--json"]).await.json();
    let states: Vec<&Value> = (0..3).map(|index| &tools[index]["enabled"]).collect();
    assert_eq!(states, [true, false, false]);
    fails(
        &workspace,
        &["call", "site", "list_items"],
        1,
        "--allow-local",
    )
    .await;
    assert_eq!(server.targets(), [""; 0]);

    fails(&workspace, &["add", "site.json"], 1, "already registered").await;
    workspace.write("other.json", workspace.read("site.json"));
    fails(&workspace, &["add", "other.json"], 1, "--id").await;
    let add = ["add", "other.json", "--id", "other", "--json"];
    let added = ok(
        &workspace,
        &[&add[..], &["--allow-local", &server.origin]].concat(),
    )
    .await;
    assert_eq!(added.json()["origins"][0]["writes"], 1);
    ok(&workspace, &["call", "other", "list_items"]).await;

    workspace.write("visit.har", r#"{"log": {"entries": []}}"#);
    fails(&workspace, &["add", "visit.har"], 2, "wma import visit.har").await;
    fails(&workspace, &["add", "absent.wma.json"], 1, "Cannot read").await;
}

#[tokio::test]
async fn a_moved_spec_keeps_its_grants_only_if_the_user_says_that_it_moved() {
    let server = items().await;
    let workspace = registered(&server.origin).await;
    std::fs::rename(workspace.path("site.json"), workspace.path("new.json")).unwrap();
    fails(
        &workspace,
        &["tools", "site"],
        1,
        "wma add NEW_PATH --moved",
    )
    .await;
    fails(&workspace, &["add", "new.json"], 1, "--moved").await;
    ok(&workspace, &["add", "new.json", "--moved"]).await;
    ok(&workspace, &["call", "site", "save"]).await;
}

#[tokio::test]
async fn a_removed_site_comes_back_whole() {
    let server = items().await;
    let workspace = registered(&server.origin).await;
    let before = workspace.read("site.json");
    std::fs::create_dir(workspace.path("home/captures")).unwrap();
    workspace.write("home/captures/site.json", "kept");
    fails(&workspace, &["remove", "site"], 2, "wma remove site --yes").await;
    fails(
        &workspace,
        &["remove", "sitte", "-y"],
        1,
        "Did you mean `site`?",
    )
    .await;
    fails(&workspace, &["restore", "site"], 1, "no backup").await;

    let removed = ok(&workspace, &["remove", "site", "--yes", "--json"]).await;
    assert_eq!(removed.json()["backup"], 1);
    assert!(!workspace.path("site.json").exists());
    assert_eq!(workspace.read("home/captures/site.json"), "kept");
    assert_eq!(ok(&workspace, &["list", "--json"]).await.json(), json!([]));

    fails(&workspace, &["restore", "sitte"], 1, "Did you mean `site`?").await;
    let restored = ok(&workspace, &["restore", "site"]).await;
    assert_contains(restored.stdout, "These writes are on: save.");
    assert_eq!(workspace.read("site.json"), before);
    ok(&workspace, &["call", "site", "save"]).await;
}

#[tokio::test]
async fn a_restore_keeps_what_it_replaces() {
    let server = items().await;
    let workspace = registered(&server.origin).await;
    let first = workspace.read("site.json");
    ok(&workspace, &["remove", "site", "-y"]).await;
    let second = spec(&server.origin, [json!({"name": "newer"})]).to_string();
    workspace.write("site.json", &second);
    for (arguments, expected) in [
        (&["restore", "site"][..], &first),
        (&["restore", "site"], &second),
        (&["restore", "site", "--backup", "1"], &first),
    ] {
        ok(&workspace, arguments).await;
        assert_eq!(&workspace.read("site.json"), expected);
    }
    ok(&workspace, &["call", "site", "save"]).await;
    let backups = ok(&workspace, &["restore", "site", "--list", "--json"]).await;
    assert_eq!(backups.json()[0]["backup"], 4);
    assert_eq!(backups.json()[3]["before"], "remove");
    fails(
        &workspace,
        &["restore", "site", "--backup", "9"],
        1,
        "--list",
    )
    .await;
}

#[tokio::test]
async fn f4_remove_and_restore_touch_only_registered_sites() {
    let workspace = shared("https://site.test");
    for name in ["site.json", "../x", "."] {
        fails(
            &workspace,
            &["remove", name, "-y"],
            1,
            "not a registered site",
        )
        .await;
        fails(&workspace, &["restore", name], 1, "no backup").await;
    }
    assert!(workspace.path("site.json").exists());
}

#[tokio::test]
async fn each_client_gets_its_own_form() {
    let workspace = shared("https://site.test");
    let name = "a \"b\".json";
    workspace.write(name, workspace.read("site.json"));
    let config = async |client| ok(&workspace, &["config", name, "--client", client]).await;
    let path = dunce::canonicalize(workspace.path(name)).unwrap();
    let (wma, home) = (env!("CARGO_BIN_EXE_wma"), workspace.path("home"));
    let wma = dunce::canonicalize(wma).unwrap();
    let mut server = json!({"command": wma, "args": ["serve", path], "env": {"WMA_HOME": home}});
    let without_settings = |mut server: Value| {
        server["env"] = json!({"WMA_HOME": server["env"]["WMA_HOME"]});
        server
    };
    for client in ["claude-desktop", "cursor", "gemini-cli"] {
        let given = config(client).await.json()["mcpServers"]["site"].clone();
        assert_eq!(without_settings(given), server);
    }
    server["type"] = json!("stdio");
    let vscode = config("vscode").await;
    assert_eq!(
        without_settings(vscode.json()["servers"]["site"].clone()),
        server
    );
    assert_contains(vscode.stderr, ".vscode/mcp.json");

    let words = shlex::split(&config("claude-code").await.stdout).unwrap();
    assert_eq!(words[..3], ["claude", "mcp", "add"]);
    assert_eq!(words.last().unwrap(), path.to_str().unwrap());
    let (wma, path, home) = (json!(wma), json!(path), json!(home));
    let toml = format!(
        "[mcp_servers.site]\ncommand = {wma}\nargs = [\"serve\", {path}]\n\n\
         [mcp_servers.site.env]\nWMA_HOME = {home}\n"
    );
    assert_contains(config("codex").await.stdout, &toml);
    fails(
        &workspace,
        &["config", name, "--client", "cursr"],
        2,
        "'cursor'",
    )
    .await;
}

#[tokio::test]
async fn doctor_runs_the_browser_and_finds_a_sound_home_sound() {
    let server = items().await;
    let workspace = registered(&server.origin).await;
    let report = ok(&workspace, &["doctor", "--json"]).await.json();
    assert_contains(&report["checks"][0]["message"], "through the proxy");
    let checks = report["checks"].as_array().unwrap();
    assert_eq!(checks.last().unwrap()["name"], "site site");
}

#[cfg(unix)]
#[tokio::test]
async fn doctor_gives_each_fault_its_fix() {
    use std::os::unix::fs::PermissionsExt;
    let workspace = shared("https://site.test");
    let unapproved = workspace.read("site.json");
    for id in ["broken", "moved", "site"] {
        let file = format!("{id}.json");
        workspace.write(&file, &unapproved);
        ok(&workspace, &["add", &file, "--id", id]).await;
    }
    workspace.write("broken.json", "{");
    workspace.write("site.json", unapproved);
    std::fs::remove_file(workspace.path("moved.json")).unwrap();
    let secrets = workspace.path("home/secrets");
    std::fs::create_dir(&secrets).unwrap();
    std::fs::set_permissions(&secrets, PermissionsExt::from_mode(0o755)).unwrap();

    let mut doctor = workspace.command(&["doctor"]);
    let run = Run::from(doctor.env("WMA_BROWSER", "absent").output().await.unwrap()).exited(1);
    for expected in [
        "Set it to the path of Chromium",
        "chmod go-rwx",
        "broken.json",
        "--moved",
        "wma enable site save",
    ] {
        assert_contains(&run.stdout, expected);
    }
    assert_contains(run.stderr, "Found 6 faults.");
}

#[cfg(unix)]
#[tokio::test]
async fn bash_completes_commands_and_clients() {
    let workspace = Workspace::new();
    let script = ok(&workspace, &["completions", "bash"]).await.stdout;
    for (words, expected) in [("wma doc", "doctor"), ("wma config --client cu", "cursor")] {
        let complete = format!(
            "{script}\nCOMP_WORDS=({words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))\n\
             _wma wma ${{COMP_WORDS[COMP_CWORD]}} ${{COMP_WORDS[COMP_CWORD-1]}}; echo ${{COMPREPLY[@]}}"
        );
        workspace.write("complete", complete);
        let mut bash = tokio::process::Command::new("bash");
        let run = Run::from(bash.arg(workspace.path("complete")).output().await.unwrap());
        assert_eq!(run.stdout.trim(), expected, "{}", run.stderr);
    }
}

#[tokio::test]
async fn help_has_examples_and_a_mistyped_command_gets_the_nearest() {
    let workspace = Workspace::new();
    let help = ok(&workspace, &["restore", "--help"]).await.stdout;
    assert_contains(help, "Examples:\n  wma restore books\n");
    for (typed, meant) in [("lsit", "list"), ("remvoe", "remove"), ("docter", "doctor")] {
        fails(&workspace, &[typed], 2, &format!("Did you mean `{meant}`?")).await;
    }
}
