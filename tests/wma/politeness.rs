//! Pauses that a site asks for, and company networks.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use serde_json::json;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, copy_bidirectional};
use tokio::net::{TcpListener, TcpStream};

use crate::support::{Reply, Run, Secure, Server, Workspace, assert_contains, spec};

async fn site() -> Server {
    Server::start(|_| Reply::json(json!([{"id": 1}]))).await
}

fn workspace_for(origin: &str) -> Workspace {
    let workspace = Workspace::new();
    workspace.write("site.json", spec(origin, [json!({})]).to_string());
    workspace
}

async fn call(workspace: &Workspace, origin: &str, options: &[&str]) -> Run {
    let call = ["call", "site.json", "list_items", "--allow-local", origin];
    workspace.run(&[&call, options].concat()).await
}

/// A proxy that wants the login `ann:p@ss` and joins every tunnel to `behind`. It returns its host
/// and port, and a log of its request lines.
async fn tunnelling_proxy(behind: &str) -> (String, Arc<Mutex<Vec<String>>>) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let (address, log) = (
        listener.local_addr().unwrap(),
        Arc::new(Mutex::new(Vec::new())),
    );
    let (behind, lines) = (behind.rsplit('/').next().unwrap().to_owned(), log.clone());
    tokio::spawn(async move {
        while let Ok((socket, _)) = listener.accept().await {
            let (mut client, mut head) = (BufReader::new(socket), String::new());
            while client.read_line(&mut head).await.unwrap() > 2 {}
            lines
                .lock()
                .unwrap()
                .extend(head.lines().next().map(str::to_owned));
            if !head.contains("Basic YW5uOnBAc3M=") {
                client
                    .write_all(b"HTTP/1.1 407 Who\r\ncontent-length: 0\r\n\r\n")
                    .await
                    .unwrap();
                continue;
            }
            let mut site = TcpStream::connect(&behind).await.unwrap();
            client
                .write_all(b"HTTP/1.1 200 Joined\r\n\r\n")
                .await
                .unwrap();
            tokio::spawn(async move { copy_bidirectional(&mut client, &mut site).await });
        }
    });
    (address.to_string(), log)
}

#[tokio::test]
async fn a_pause_binds_every_process_and_only_its_own_origin() {
    let busy = Server::start(|_| Reply::html("").status(429).header("retry-after", "3600")).await;
    let workspace = workspace_for(&busy.origin);
    for said in ["answered 429", "nothing was sent"] {
        let error = call(&workspace, &busy.origin, &[]).await.exited(1).json()["error"].take();
        assert_eq!(error["code"], "rate_limited");
        assert_contains(&error["message"], said);
        assert_contains(&error["suggestion"], "Wait 3");
    }
    let capture = workspace.run(&[&busy.origin, "--json"]).await.exited(1);
    assert_eq!(capture.json()["error"]["code"], "rate_limited");
    assert_eq!(busy.targets(), ["/items"]);

    let other = site().await;
    workspace.write("site.json", spec(&other.origin, [json!({})]).to_string());
    call(&workspace, &other.origin, &[]).await.succeeded();
}

#[tokio::test]
async fn calls_go_on_when_the_pause_is_over() {
    let rested = AtomicBool::new(false);
    let server = Server::start(move |_| match rested.swap(true, SeqCst) {
        true => Reply::json(json!([])),
        false => Reply::html("").status(503).header("retry-after", "1"),
    })
    .await;
    let workspace = workspace_for(&server.origin);
    call(&workspace, &server.origin, &[]).await.exited(1);
    for _ in 0..1000 {
        if call(&workspace, &server.origin, &[]).await.code == Some(0) {
            return assert_eq!(server.requests().len(), 2);
        }
    }
    panic!("the pause never ended");
}

#[tokio::test]
async fn b12_a_proxy_is_used_only_when_it_is_named_to_wma() {
    let (server, proxy) = (site().await, site().await);
    let workspace = workspace_for(&server.origin);
    for arguments in [
        &[
            "call",
            "site.json",
            "list_items",
            "--allow-local",
            &server.origin,
        ][..],
        &[&server.origin, "--max-pages", "1"],
    ] {
        let mut command = workspace.command(arguments);
        for name in ["http_proxy", "https_proxy", "all_proxy"] {
            command
                .env(name, &proxy.origin)
                .env(name.to_uppercase(), &proxy.origin);
        }
        command
            .env_remove("no_proxy")
            .env_remove("NO_PROXY")
            .output()
            .await
            .unwrap();
    }
    let direct = server.targets();
    assert_eq!(direct[..2], ["/items", "/"]);
    assert!(proxy.requests().is_empty());

    let named = ["--upstream-proxy", &proxy.origin];
    call(&workspace, &server.origin, &named).await.succeeded();
    let relayed = ["/robots.txt", "/items"].map(|path| format!("{}{path}", server.origin));
    assert_eq!(proxy.targets(), relayed);
    // The guard still judges where a request is going.
    let ungranted = [&["call", "site.json", "list_items"][..], &named].concat();
    assert_eq!(
        workspace.run(&ungranted).await.json()["error"]["code"],
        "refused"
    );
    assert_eq!((proxy.requests().len(), server.targets()), (2, direct));
}

#[tokio::test]
async fn https_is_tunnelled_with_the_proxys_login_and_checked_against_the_given_ca() {
    let server = site().await;
    let secure = Secure::start(&server, "127.0.0.1", 4000).await;
    let (proxy, log) = tunnelling_proxy(&secure.origin).await;
    let workspace = workspace_for(&secure.origin);
    workspace.write(
        "ca.pem",
        format!("\u{feff}{}", secure.pem.replace('\n', "\r\n")),
    );
    workspace.write("notes.txt", "no certificate");
    let (right, wrong) = (
        format!("ann:p%40ss@{proxy}"),
        format!("http://ann:canary@{proxy}"),
    );
    for (options, exit, said) in [
        (
            &["--upstream-proxy", &right, "--ca-cert", "ca.pem"][..],
            0,
            "",
        ),
        (&["--upstream-proxy", &right], 1, "--ca-cert"),
        (
            &["--upstream-proxy", &wrong],
            1,
            "refused the user name or password",
        ),
        (
            &["--upstream-proxy", &wrong.replace("http", "socks5")],
            2,
            "http://",
        ),
        (&["--ca-cert", "notes.txt"], 1, "holds no certificate"),
        (&["--ca-cert", "absent.pem"], 1, "Cannot read absent.pem"),
    ] {
        let run = call(&workspace, &secure.origin, options).await.exited(exit);
        assert_contains(&run.stderr, said);
        assert!(!format!("{run:?}").contains("canary"));
    }
    let tunnel = format!("CONNECT {} HTTP/1.1", &secure.origin["https://".len()..]);
    assert_eq!(log.lock().unwrap()[0], tunnel);
    let requests = server.requests();
    assert_eq!(requests.len(), 1);
    assert!(!requests[0].headers.contains_key("proxy-authorization"));
}

#[tokio::test]
async fn a_capture_waits_out_a_short_pause_and_ends_at_a_long_one() {
    let times: Arc<Mutex<Vec<Instant>>> = Arc::default();
    let log = times.clone();
    let server = Server::start(move |request| {
        if request.path() == "/favicon.ico" {
            return Reply::html("").status(404);
        }
        let mut log = log.lock().unwrap();
        log.push(Instant::now());
        let links =
            ["pots", "kilns", "glazes", "clays"].map(|to| format!("<a href=/{to}>{to}</a>"));
        match log.len() {
            1 => Reply::html(format!("<h1>Studio</h1><nav>{}</nav>", links.join(" "))),
            2 => Reply::html("Later").status(429).header("retry-after", "2"),
            _ => Reply::html("Later")
                .status(429)
                .header("retry-after", "3600"),
        }
    })
    .await;
    let report = Workspace::new()
        .run(&[&server.origin, "--adapter", "none", "--json"])
        .await;
    assert_contains(report.stdout, "the site asked for a pause");
    let times = times.lock().unwrap();
    assert_eq!(times.len(), 3);
    assert!((times[2] - times[1]).as_secs() >= 2);
}
