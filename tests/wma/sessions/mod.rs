//! Logging in, using a session, and keeping its secrets.

mod bad_input;
mod entered;
mod files;
mod forms;
#[cfg(unix)]
mod from_chrome;
mod identity;
mod keys;
mod oidc;
mod replaying;
mod sites;
#[cfg(target_os = "linux")]
mod window;

use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;

use crate::support::{Run, Server, Workspace, spec};

const PASSWORD: &str = "c4nary pass&word/é";
const COOKIE: &str = "c4naryCookie+7Hq/2xWz9";
const TOKEN: &str = "c4naryToken-Lm38vBn51x";

async fn log_in(workspace: &Workspace, url: &str, password: &str, more: &[&str]) -> Run {
    let arguments = [
        &["login", url, "--username", "ada", "--password-stdin"],
        more,
    ]
    .concat();
    let mut login = workspace.command(&arguments).spawn().unwrap();
    let line = format!("{password}\r\n");
    let stdin = login.stdin.as_mut().unwrap();
    stdin.write_all(line.as_bytes()).await.unwrap();
    login.wait_with_output().await.unwrap().into()
}

fn cookie(name: &str, value: &str) -> Value {
    json!({"name": name, "value": value, "domain": "127.0.0.1", "path": "/", "expires": -1})
}

/// Logs in from a storage state with no browser to try it in, which is quick.
async fn adopt(workspace: &Workspace, url: &str, state: &Value, more: &[&str]) -> Run {
    workspace.write("state.json", state.to_string());
    let arguments = [&["login", url, "--storage-state", "state.json"], more].concat();
    let mut login = workspace.command(&arguments);
    let run = login
        .env("WMA_BROWSER", "no-browser")
        .output()
        .await
        .unwrap();
    std::fs::remove_file(workspace.path("state.json")).unwrap();
    run.into()
}

/// A workspace whose site `site` has these tools of `server`, and a session with these cookies.
async fn logged_in(server: &Server, tools: Vec<Value>, cookies: Vec<Value>) -> Workspace {
    let workspace = Workspace::new();
    workspace.write("site.json", spec(&server.origin, tools).to_string());
    let state = json!({"cookies": cookies});
    let login = adopt(&workspace, &server.origin, &state, &["--site", "site.json"]);
    login.await.succeeded();
    workspace
}

fn encodings(secret: &str) -> [String; 4] {
    [
        secret.to_owned(),
        utf8_percent_encode(secret, NON_ALPHANUMERIC).to_string(),
        secret.replace('/', "\\/"),
        STANDARD_NO_PAD.encode(secret),
    ]
}

/// Every canary begins alike, so that even a part of one is found.
#[track_caller]
fn assert_clean(what: &str, text: &str) {
    for sign in ["c4nary", "YzRuYXJ5"] {
        let at = text
            .find(sign)
            .map(|at| text.floor_char_boundary(at.saturating_sub(80)));
        let around = at.map(|at| text[at..].chars().take(200).collect::<String>());
        assert_eq!(around, None, "a secret is in {what}");
    }
}

/// No file but the session's holds a secret, and that one does not hold the password.
fn assert_secrets_are_kept(workspace: &Workspace) {
    for path in files_in(&workspace.path("")) {
        let text = String::from_utf8_lossy(&std::fs::read(&path).unwrap()).into_owned();
        match path.starts_with(workspace.path("home/secrets")) {
            true => assert!(!text.contains("c4nary pass")),
            false => assert_clean(&path.to_string_lossy(), &text),
        }
    }
}

fn session_files(workspace: &Workspace) -> Vec<PathBuf> {
    let mut files = files_in(&workspace.path("home/secrets"));
    files.retain(|path| path.extension().is_some_and(|ending| ending == "json"));
    files
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let paths = folder
        .read_dir()
        .into_iter()
        .flatten()
        .map(|e| e.unwrap().path());
    let below = |path: PathBuf| {
        if path.is_dir() {
            files_in(&path)
        } else {
            vec![path]
        }
    };
    paths.flat_map(below).collect()
}

/// The tool of a captured spec that sends this method to a path that begins so.
#[track_caller]
fn tool_for(workspace: &Workspace, method: &str, path: &str) -> Value {
    let spec: Value = serde_json::from_str(&workspace.read("site.wma.json")).unwrap();
    let is_it = |tool: &&Value| {
        let request = &tool["request"];
        request["method"] == method && request["path"].as_str().unwrap().starts_with(path)
    };
    let found = spec["tools"].as_array().unwrap().iter().find(is_it);
    found
        .unwrap_or_else(|| panic!("no {method} {path} in {spec}"))
        .clone()
}

async fn call(workspace: &Workspace, tool: &Value, arguments: &[&str]) -> Run {
    let name = tool["name"].as_str().unwrap();
    workspace
        .run(&[&["call", "site", name], arguments].concat())
        .await
}
