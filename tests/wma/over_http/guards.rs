//! Who may call the server, and with what.

use serde_json::{Value, json};
use tokio::net::TcpStream;

use super::{Post, Served, TOKEN, first_line, site};
use crate::support::{Run, assert_contains};

#[tokio::test]
async fn e1_to_e6_only_a_whole_request_from_a_token_holder_runs_a_tool() {
    let (server, workspace) = site().await;
    let served = Served::site(&server, &workspace, &[]).await;
    let good = || served.call("list_items", json!({}));
    let own = format!("http://{}", served.address);
    let preflight = good().without("authorization").bare("OPTIONS", "/mcp");
    let cases = [
        (403, good().with("origin", "https://other.test")),
        (403, good().with("origin", "null")),
        (403, good().with("origin", "http://localhost.other.test")),
        (403, good().with("origin", &server.origin)),
        (403, good().with("host", "other.test")),
        (403, good().with("host", "other.test").with("origin", &own)),
        (403, good().without("host")),
        (401, good().without("authorization")),
        (401, good().with("authorization", "Bearer wrong")),
        (415, good().with("content-type", "text/plain")),
        (
            415,
            good().with("content-type", "application/x-www-form-urlencoded"),
        ),
        (403, preflight.with("origin", "https://other.test")),
        (405, good().bare("OPTIONS", "/mcp")),
        (405, good().bare("GET", "/mcp")),
        (404, good().bare("GET", "/")),
    ];
    for (status, post) in cases {
        let headers = format!("{:?}", post.headers);
        let answer = post.send().await;
        assert_eq!(answer.status, status, "{headers}");
        assert!(
            !answer
                .headers
                .keys()
                .any(|name| name.as_str().starts_with("access-control"))
        );
    }
    for post in [
        good().with("mcp-name", "other"),
        good().with("mcp-method", "tools/list"),
    ] {
        let answer = post.send().await;
        assert_eq!(
            (answer.status, &answer.body["error"]["code"]),
            (400, &json!(-32020))
        );
    }
    assert_eq!(server.targets(), [""; 0]);

    assert_eq!(good().result().await["data"], json!([{"id": 1}]));
    let health = good()
        .without("authorization")
        .bare("GET", "/health")
        .send()
        .await;
    assert_eq!((health.status, health.body), (200, json!({"status": "ok"})));
    served.terminate();
    let run = served.ended().await.succeeded();
    assert!(!(run.stdout + &run.stderr).contains(TOKEN));
}

#[tokio::test]
async fn e4_a_token_that_wma_makes_is_printed_once_and_is_the_only_one() {
    let (server, workspace) = site().await;
    let options = [
        "serve",
        "site.json",
        "--http",
        "0",
        "--json",
        "--allow-local",
        &server.origin,
    ];
    let mut process = workspace
        .command(&options)
        .env_remove("WMA_TOKEN")
        .spawn()
        .unwrap();
    let told: Value = serde_json::from_str(&first_line(&mut process).await).unwrap();
    let (url, token) = (
        told["url"].as_str().unwrap(),
        told["token"].as_str().unwrap(),
    );
    let address = url.replace("http://", "").replace("/mcp", "");
    let served = Served {
        address,
        process,
        workspace,
    };
    let post = served.call("list_items", json!({}));
    assert_eq!(post.clone().send().await.status, 401);
    let post = post.with("authorization", &format!("Bearer {token}"));
    assert_eq!(post.result().await["status"], "ok");
    served.terminate();
    let run = served.ended().await.succeeded();
    assert!(!(run.stdout + &run.stderr).contains(token));
}

/// On Linux, 127.0.0.2 is this machine too, and only a listener on every address has it.
#[cfg(target_os = "linux")]
#[tokio::test]
async fn e7_other_addresses_are_served_only_when_the_user_asks() {
    let (server, workspace) = site().await;
    let elsewhere = |served: &Served| served.address.replace("127.0.0.1", "127.0.0.2");
    let usual = Served::site(&server, &workspace, &[]).await;
    assert!(TcpStream::connect(elsewhere(&usual)).await.is_err());

    let remote = Served::site(&server, &workspace, &["--allow-remote"]).await;
    let post = Post {
        address: elsewhere(&remote),
        ..remote
            .call("list_items", json!({}))
            .with("host", "wma.test")
    };
    assert_eq!(post.clone().result().await["status"], "ok");
    assert_eq!(
        post.clone()
            .with("origin", "http://wma.test")
            .send()
            .await
            .status,
        403
    );
    assert_eq!(post.without("authorization").send().await.status, 401);
}

#[tokio::test]
async fn e8_huge_deep_and_broken_messages_leave_the_http_server_answering() {
    let (server, workspace) = site().await;
    let served = Served::site(&server, &workspace, &[]).await;
    let good = served.call("list_items", json!({"q": "HERE"}));
    let deep = "[".repeat(50_000) + &"]".repeat(50_000);
    for body in [
        good.body.replace("\"HERE\"", &deep),
        "{\"jsonrpc\"".into(),
        "[]".into(),
    ] {
        let answer = Post {
            body,
            ..good.clone()
        }
        .send()
        .await;
        assert!((400..500).contains(&answer.status), "{}", answer.body);
    }
    let huge = good.bare("POST", "/mcp").with("content-length", "5000000");
    assert_eq!(huge.send().await.status, 413);
    assert_eq!(server.requests().len(), 0);
    assert_eq!(
        served.call("list_items", json!({})).result().await["status"],
        "ok"
    );
}

#[tokio::test]
async fn a_busy_port_and_an_unfit_token_are_explained() {
    let (server, workspace) = site().await;
    let port = server.origin.rsplit(':').next().unwrap();
    let run = workspace
        .run(&["serve", "site.json", "--http", port])
        .await
        .exited(1);
    assert_contains(run.stderr, "is in use. Give --http another port");
    for (token, fault) in [
        ("two words", "only ASCII letters"),
        ("short", "at least 16"),
    ] {
        let mut command = workspace.command(&["serve", "--http", "0", "--allow-remote"]);
        let run = Run::from(command.env("WMA_TOKEN", token).output().await.unwrap()).exited(2);
        assert_contains(&run.stderr, fault);
        assert!(!run.stderr.contains(token));
    }
}
