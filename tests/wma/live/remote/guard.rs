//! A remote browser stays behind the guard, or is refused.

use std::net::{TcpListener, UdpSocket};

use serde_json::json;

use crate::live::Agent;
use crate::support::daemon::{Daemon, NO_UDP};
use crate::support::{Reply, Server, Workspace, assert_contains, eventually};

/// Whether a page that tries every way out reaches a server that was not opened to it.
async fn escapes(options: &[&str]) -> bool {
    let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
    let udp = UdpSocket::bind("127.0.0.1:0").unwrap();
    let page = format!(
        "<body data-tcp={} data-udp={}><h1>Ways out</h1><script src=/page.js></script>",
        tcp.local_addr().unwrap(),
        udp.local_addr().unwrap(),
    );
    let site = Server::start(move |request| match request.path() {
        "/" => Reply::html(&page),
        path => {
            let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/escapes");
            let script = std::fs::read(format!("{folder}{path}")).unwrap_or_default();
            Reply::new("text/javascript", script)
        }
    })
    .await;
    let agent = Agent::with(site, Workspace::new(), options).await;
    // The popup that it opens is refused, and that may be the call's outcome.
    agent.result("open", agent.url("/")).await;
    tcp.set_nonblocking(true).unwrap();
    udp.set_nonblocking(true).unwrap();
    let mut was_reached = false;
    eventually("every try", || {
        let has_tried = agent.times_asked("/tried") > 0;
        was_reached = tcp.accept().is_ok() || udp.recv(&mut [0; 2048]).is_ok();
        was_reached || has_tried
    })
    .await;
    was_reached
}

#[tokio::test]
async fn r1_a_remote_page_has_no_way_round_the_guard_unless_it_is_unguarded() {
    let browser = Daemon::chromium(&[NO_UDP]).await;
    let endpoint = ["--cdp-endpoint", &browser.origin];
    assert!(!escapes(&endpoint).await);
    assert!(escapes(&[&endpoint[..], &["--allow-unguarded-browser"]].concat()).await);

    let agent = Agent::start(&endpoint).await;
    let own = json!({"url": format!("{}/json", browser.origin)});
    assert_contains(agent.fails("refused", "open", own).await, "--allow-local");
}

#[tokio::test]
async fn r2_a_remote_browser_with_a_way_out_is_refused() {
    // The second hides the browser's addresses from pages, and still sends UDP.
    for switch in [
        "--allow-loopback-in-peer-connection",
        "--webrtc-ip-handling-policy=default_public_interface_only",
    ] {
        let browser = Daemon::chromium(&[switch]).await;
        let agent = Agent::start(&["--cdp-endpoint", &browser.origin]).await;
        let refusal = agent.fails("refused", "open", agent.url("/")).await;
        assert!(refusal.contains(NO_UDP) && refusal.contains("--allow-unguarded-browser"));
        assert!(agent.site.requests().is_empty());
        browser.has_contexts(0).await;
    }

    let browser = Daemon::chromium(&[NO_UDP]).await;
    for ignored in ["proxyServer", "proxyBypassList"] {
        let careless = browser.gateway(move |command| {
            command["params"].as_object_mut().unwrap().remove(ignored);
        });
        let agent = Agent::start(&["--cdp-endpoint", &careless.await]).await;
        let refusal = agent.fails("refused", "open", agent.url("/")).await;
        assert_contains(refusal, "ignores the proxy");
        assert!(agent.site.requests().is_empty());
    }
}
