//! Single sign-on by a real OpenID Connect provider, in `fixtures/oidc`.

use std::process::Stdio;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};

use super::*;

#[tokio::test]
async fn a_tool_outlives_its_access_token_by_a_refresh_token() {
    check("sessionStorage").await;
}

#[tokio::test]
async fn a_tool_outlives_its_access_token_by_the_providers_own_session() {
    check("memory").await;
}

async fn check(kept_in: &str) {
    let mut node = tokio::process::Command::new("node");
    node.args([
        concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/oidc/server.mjs"),
        kept_in,
    ]);
    let node = node
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    let mut node = node
        .kill_on_drop(true)
        .spawn()
        .expect("Node.js, which `make test` installs");
    let mut lines = BufReader::new(node.stdout.take().unwrap()).lines();
    let line = loop {
        let line = lines
            .next_line()
            .await
            .unwrap()
            .expect("the packages that `make test` installs");
        if line.starts_with("http") {
            break line;
        }
    };
    let (site, issuer) = line.split_once(' ').unwrap();

    let workspace = Workspace::new();
    let local = ["--allow-local", issuer];
    log_in(&workspace, site, PASSWORD, &local).await.succeeded();
    let capture = workspace
        .run(&[&[site, "--id", "site"], &local[..]].concat())
        .await;
    capture.succeeded();
    let tool = tool_for(&workspace, "GET", "/api/orders");
    assert_eq!(
        (&tool["proof"]["verdict"], &tool["via"]),
        (&json!("proved"), &Value::Null)
    );
    let spec: Value = serde_json::from_str(&workspace.read("site.wma.json")).unwrap();
    assert_eq!(spec["tools"].as_array().unwrap().len(), 1, "{spec}");

    let token = || {
        let session: Value =
            serde_json::from_slice(&std::fs::read(&session_files(&workspace)[0]).unwrap()).unwrap();
        session["headers"][site]["authorization"].as_str().unwrap()["Bearer ".len()..].to_owned()
    };
    for _ in 0..2 {
        let mut socket = tokio::net::TcpStream::connect(&site["http://".len()..])
            .await
            .unwrap();
        socket
            .write_all(b"POST /expire HTTP/1.0\r\n\r\n")
            .await
            .unwrap();
        socket.read_to_end(&mut Vec::new()).await.unwrap();
        let old = token();
        let result = call(&workspace, &tool, &[]).await.succeeded().json();
        assert_eq!(result["data"][5]["title"], "Funnel");
        assert_ne!(token(), old);
        assert!(!workspace.read("home/captures/site.json").contains(&old));
    }
    assert_secrets_are_kept(&workspace);
}
