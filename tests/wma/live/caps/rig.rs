//! What the tests of several groups need.

use serde_json::Value;

use crate::live::{Agent, logged_in_to};
use crate::support::Server;

/// An agent whose server has a saved session for the site.
pub async fn logged_in(site: Server, options: &[&str]) -> Agent {
    let workspace = logged_in_to(&site).await;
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
