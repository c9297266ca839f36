//! `docs/threats.md` names real tests, and the threats that no other module covers.

use std::path::Path;

use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;

use crate::support::{Reply, Run, Server, Workspace, files_in, spec};

#[test]
fn each_threat_in_the_manual_names_tests_that_exist() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let files = ["src", "tests"].map(|folder| files_in(&root.join(folder), "rs"));
    let read = |path| std::fs::read_to_string(path).unwrap();
    let code: String = files.into_iter().flatten().map(read).collect();
    let marked = r"#\[(?:tokio::)?test[^\]]*\]\s*(?:#\[.*\s*)*(?:async )?fn (\w+)";
    let on_both_engines = r"async fn (\w+)\(\s*engine: Engine,?\s*\)";
    let test = regex::Regex::new(&format!("{marked}|{on_both_engines}")).unwrap();
    let tests: Vec<&str> = test
        .captures_iter(&code)
        .map(|found| found.extract::<1>().1[0])
        .collect();
    let threat = regex::Regex::new(r"^\| [A-Z]\d").unwrap();
    let rows: Vec<&str> = include_str!("../../docs/threats.md")
        .lines()
        .filter(|line| threat.is_match(line))
        .collect();
    assert!(rows.len() > 50);
    for row in rows {
        let cell = row.rsplit('|').nth(1).unwrap();
        for name in cell.split(',').map(|name| name.trim().trim_matches('`')) {
            assert!(tests.contains(&name), "there is no test `{name}`");
        }
    }
}

#[tokio::test]
async fn e8_huge_or_deep_messages_and_a_burst_leave_the_server_answering() {
    let (server, workspace) = (
        Server::start(|_| Reply::json(json!([]))).await,
        Workspace::new(),
    );
    let tool = json!({"params": {"q": {"type": "string"}}, "request": {"query": {"q": "{{q}}"}}});
    workspace.write("site.json", spec(&server.origin, [tool]).to_string());
    let call = |id: u32, q: &str| {
        let params = format!(r#"{{"name": "list_items", "arguments": {{"q": {q}}}}}"#);
        format!(r#"{{"jsonrpc": "2.0", "id": {id}, "method": "tools/call", "params": {params}}}"#)
    };
    let hello = json!({
        "protocolVersion": "2025-06-18", "capabilities": {},
        "clientInfo": {"name": "test", "version": "1"},
    });
    let mut lines = vec![
        json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": hello}).to_string(),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}).to_string(),
        call(1, &format!("\"{}\"", "a".repeat(2 << 20))),
        call(2, &("[".repeat(50_000) + &"]".repeat(50_000))),
    ];
    lines.extend((3..53).map(|id| call(id, "\"a\"")));
    let mut child = workspace
        .command(&["serve", "site.json", "--allow-local", &server.origin])
        .spawn()
        .unwrap();
    let mut input = child.stdin.take().unwrap();
    input
        .write_all((lines.join("\n") + "\n").as_bytes())
        .await
        .unwrap();
    crate::support::eventually("the burst", || server.requests().len() == 50).await;
    drop(input);

    let run = Run::from(child.wait_with_output().await.unwrap()).succeeded();
    let results = run
        .stdout
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap());
    let results: Vec<Value> = results
        .map(|mut m| m["result"]["structuredContent"].take())
        .collect();
    assert_eq!(results.iter().filter(|r| r["status"] == "ok").count(), 50);
    assert!(
        results
            .iter()
            .any(|r| r["error"]["code"] == "invalid_arguments")
    );
}
