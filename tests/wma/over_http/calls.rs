//! Calls at once, cancelled, limited, across replicas, and during a shutdown.

use http_body_util::BodyExt;
use serde_json::json;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};

use super::{Served, call, site};
use crate::support::{Server, assert_contains, spec};

/// A site that answers only when a test says so.
struct Slow(TcpListener);

impl Slow {
    /// Serves `list_items` of a quick site beside `list_slowly` of this one.
    async fn beside() -> (Self, Server, Served) {
        let slow = Self(TcpListener::bind("127.0.0.1:0").await.unwrap());
        let origin = format!("http://{}", slow.0.local_addr().unwrap());
        let (server, workspace) = site().await;
        let mut other = spec(&origin, [json!({"name": "list_slowly"})]);
        other["id"] = json!("slow");
        workspace.write("slow.json", other.to_string());
        let served = Served::site(
            &server,
            &workspace,
            &["slow.json", "--allow-local", &origin],
        )
        .await;
        (slow, server, served)
    }

    /// The connection of the next request for items.
    async fn asked(&self) -> TcpStream {
        loop {
            let mut socket = BufReader::new(self.0.accept().await.unwrap().0);
            let mut head = String::new();
            while !head.ends_with("\r\n\r\n") && socket.read_line(&mut head).await.unwrap() > 0 {}
            if head.starts_with("GET /items") {
                return socket.into_inner();
            }
            answer(socket.into_inner(), "404 Not Found", "").await;
        }
    }
}

async fn answer(mut socket: TcpStream, status: &str, body: &str) {
    let head = format!("HTTP/1.1 {status}\r\nconnection: close\r\ncontent-type: application/json");
    let whole = format!("{head}\r\ncontent-length: {}\r\n\r\n{body}", body.len());
    socket.write_all(whole.as_bytes()).await.unwrap();
}

async fn is_given_up(mut socket: TcpStream) -> bool {
    matches!(socket.read(&mut [0]).await, Ok(0) | Err(_))
}

#[tokio::test]
async fn a_slow_site_holds_up_no_other_call_and_leaving_cancels_its_request() {
    let (slow, _server, served) = Slow::beside().await;
    let waiting = tokio::spawn(served.call("list_slowly", json!({})).result());
    let asked = slow.asked().await;
    let quick = (0..20).map(|_| served.call("list_items", json!({})).result());
    for result in futures_util::future::join_all(quick).await {
        assert_eq!(result["data"], json!([{"id": 1}]));
    }
    assert!(!waiting.is_finished());
    waiting.abort();
    let began = std::time::Instant::now();
    assert!(is_given_up(asked).await);
    assert!(
        began.elapsed().as_secs() < 25,
        "it only ran into the deadline"
    );
}

#[tokio::test]
async fn a_client_of_the_older_protocol_cancels_only_its_own_call() {
    let (slow, _server, served) = Slow::beside().await;
    let (own, other) = (served.session().await, served.session().await);
    let cancel =
        json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 7}});
    for (canceller, is_cancelled) in [(&other, false), (&own, true)] {
        let waiting = tokio::spawn(served.within(&own, call("list_slowly", json!({}))).send());
        let asked = slow.asked().await;
        assert_eq!(
            served.within(canceller, cancel.clone()).send().await.status,
            202
        );
        if is_cancelled {
            assert_contains(&waiting.await.unwrap().body["error"], "cancelled");
            assert!(is_given_up(asked).await);
        } else {
            answer(asked, "200 OK", r#"[{"id": 5}]"#).await;
            assert_eq!(waiting.await.unwrap().body["result"]["isError"], false);
        }
    }
}

#[tokio::test]
async fn a_stopping_server_finishes_its_calls_and_ends_its_streams() {
    let (slow, _server, served) = Slow::beside().await;
    let session = served.session().await;
    let stream = served
        .within(&session, json!({}))
        .bare("GET", "/mcp")
        .open()
        .await;
    let waiting = tokio::spawn(served.call("list_slowly", json!({})).result());
    let asked = slow.asked().await;
    served.terminate();
    stream.collect().await.unwrap();
    answer(asked, "200 OK", r#"[{"id": 5}]"#).await;
    assert_eq!(waiting.await.unwrap()["data"], json!([{"id": 5}]));
    served.ended().await.succeeded();
}

#[tokio::test]
async fn a_cursor_and_a_session_from_one_replica_work_on_another() {
    let (server, workspace) = site().await;
    let one = Served::site(&server, &workspace, &[]).await;
    let elsewhere = crate::support::Workspace::new();
    elsewhere.write("site.json", workspace.read("site.json"));
    let two = Served::site(&server, &elsewhere, &[]).await;
    let session = one.session().await;
    let first = one
        .within(&session, call("list_items", json!({})))
        .result()
        .await;
    let more = call("list_items", json!({"cursor": first["next_cursor"]}));
    assert_eq!(
        two.within(&session, more).result().await["data"],
        json!([{"id": 2}])
    );
}

#[tokio::test]
async fn a_call_over_the_rate_gets_the_wait_and_sends_nothing() {
    let (server, workspace) = site().await;
    let options = ["--rate-limit", "1", "--rate-burst", "2"];
    let served = Served::site(&server, &workspace, &options).await;
    let call = || served.call("list_items", json!({})).result();
    assert_eq!(
        [&call().await["status"], &call().await["status"]],
        ["ok", "ok"]
    );
    let sent = server.requests().len();
    let error = &call().await["error"];
    assert_eq!(error["code"], "rate_limited");
    assert!((1..=60_000).contains(&error["retry_after_ms"].as_u64().unwrap()));
    assert_eq!(server.requests().len(), sent);
}

#[tokio::test]
async fn a_client_of_the_older_protocol_hears_of_a_saved_spec() {
    let (server, workspace) = site().await;
    let served = Served::site(&server, &workspace, &[]).await;
    let session = served.session().await;
    let mut stream = served
        .within(&session, json!({}))
        .bare("GET", "/mcp")
        .open()
        .await;
    let renamed = served
        .workspace
        .read("site.json")
        .replace("list_items", "list_things");
    served.workspace.write("site.json", renamed);
    let mut heard = Vec::new();
    while !String::from_utf8_lossy(&heard).contains("notifications/tools/list_changed") {
        heard.extend(stream.frame().await.unwrap().unwrap().into_data().unwrap());
    }
    assert_eq!(
        served.call("list_things", json!({})).result().await["status"],
        "ok"
    );
}
