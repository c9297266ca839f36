//! What the tests of several groups need.

use serde_json::{Value, json};

use crate::live::Agent;
use crate::support::{Server, Workspace, spec};

pub const SESSION_COOKIE: &str = "c4narySid9Xq2Lm7Rt5Vb8Kz";
pub const SESSION_TOKEN: &str = "c4naryTok3Wp6Yd1Hn4Gs0Jf";

/// An agent whose server has a saved session for the site.
pub async fn logged_in(site: Server, options: &[&str]) -> Agent {
    let workspace = Workspace::new();
    let state = json!({
        "cookies": [{"name": "sid", "value": SESSION_COOKIE, "domain": "127.0.0.1", "httpOnly": true}],
        "origins": [{"origin": site.origin, "localStorage": [{"name": "token", "value": SESSION_TOKEN}]}],
    });
    workspace.write("state.json", state.to_string());
    workspace.write("site.json", spec(&site.origin, []).to_string());
    let from_state = ["--storage-state", "state.json", "--site", "site.json"];
    let login = [&["login", &site.origin], &from_state[..]].concat();
    // With no browser to try it in, a login is stored as it is, and sooner.
    let mut login = workspace.command(&login);
    let status = login.env("WMA_BROWSER", "absent").output().await.unwrap();
    assert!(status.status.success(), "{status:?}");
    Agent::with(site, workspace, &[&["site.json"], options].concat()).await
}

/// The path and contents of the file that a result names, which must be private and in `WMA_HOME`.
#[track_caller]
pub fn saved_file(agent: &Agent, result: &str) -> (String, Vec<u8>) {
    let (_, rest) = result.split_once("path=").expect(result);
    let mut values = serde_json::Deserializer::from_str(rest).into_iter::<Value>();
    let path = values.next().unwrap().unwrap().as_str().unwrap().to_owned();
    assert!(std::path::Path::new(&path).starts_with(agent.workspace.path("home")));
    assert_private(path.as_ref());
    let bytes = std::fs::read(&path).unwrap();
    (path, bytes)
}

#[track_caller]
pub fn assert_private(path: &std::path::Path) {
    let permissions = std::fs::metadata(path).unwrap().permissions();
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::PermissionsExt::mode(&permissions) & 0o777,
        0o600
    );
    assert!(!permissions.readonly());
}

/// Every made-up secret of these tests has this in it.
#[track_caller]
pub fn assert_no_secret(text: &str) {
    let found = text
        .find("c4nary")
        .map(|at| &text[at..text.floor_char_boundary(at + 40)]);
    assert_eq!(found, None);
}

/// A header of the latest request for a path.
pub fn last_header(site: &Server, path: &str, name: &str) -> Option<String> {
    let requests = site.requests();
    let request = requests.iter().rfind(|one| one.path() == path).expect(path);
    Some(request.headers.get(name)?.to_str().unwrap().to_owned())
}
