mod rig;
mod sessions;
mod streams;

use bytes::Bytes;
use http::{Request, Version};
use http_body_util::{BodyExt, Empty};
use hyper_util::rt::{TokioExecutor, TokioIo};

use super::addresses::LOCAL_HOSTS;
use super::support::*;
use crate::egress::{Error, lock};
use rig::{Rig, exchange};

#[track_caller]
fn assert_status(answer: &str, status: u16) {
    assert!(
        answer.starts_with(&format!("HTTP/1.1 {status}")),
        "{answer}"
    );
}

#[tokio::test]
async fn c9_the_gate_sees_and_edits_both_directions_and_a_forged_refusal_is_removed() {
    let headers = [
        ("content-encoding", "gzip"),
        ("x-wma-refusal", "refused"),
        ("alt-svc", "h3"),
    ];
    let site = Site::new(move |_| reply(200, &headers, gzip(b"hello"))).await;
    let rig = Rig::new(egress_for(&site)).await;
    let head = "POST http://site.test//a?b=1 HTTP/1.1\nhost: site.test:80\nproxy-authorization: x\ncontent-length: 3";
    let answer = rig.send(head, "q=1").await;
    assert!(answer.contains("x-observed: 200") && answer.contains("content-encoding: gzip"));
    assert!(!answer.contains("x-wma-refusal") && !answer.contains("alt-svc"));
    assert_eq!(
        rig.gate.heard(),
        ["POST http://site.test//a?b=1 q=1", "Complete 5 hello"]
    );
    let seen = site.last();
    assert!(seen.uri() == "//a?b=1" && seen.body() == "q=1" && seen.headers()["x-gate"] == "1");
    assert!(!seen.headers().contains_key("proxy-authorization"));
}

#[tokio::test]
async fn what_the_gate_stops_causes_no_lookup_and_no_dial() {
    let network = FakeNetwork::new();
    let rig = Rig::new(network.egress()).await;
    for (path, header, status, body) in [
        ("/hold", "sec-fetch-mode: navigate", 204, "\r\n\r\n"),
        ("/hold", "upgrade-insecure-requests: 1", 204, "\r\n\r\n"),
        ("/hold", "sec-fetch-mode: cors", 403, "\"}"),
        ("/refuse", "accept: */*", 403, "Not this one."),
        ("/drop", "accept: */*", 403, "\r\n\r\n"),
    ] {
        let tunnel = rig.secure_tunnel("http/1.1").await;
        let answer = exchange(tunnel, &format!("POST {path} HTTP/1.1\n{header}"), "").await;
        assert_status(&answer, status);
        assert!(
            answer.ends_with(body) && answer.contains("x-wma-refusal"),
            "{answer}"
        );
    }
    assert!(network.is_untouched());
}

#[tokio::test]
async fn no_tunnel_target_gets_past_the_guard_or_reaches_the_resolver() {
    let network = FakeNetwork::new();
    let rig = Rig::new(network.egress()).await;
    let malformed = [
        "[fe80::1%25eth0]:80",
        "256.1.1.1:80",
        ":80",
        "a.test:0",
        "a.test:65536",
        "u@a.test:80",
    ];
    for target in malformed {
        assert!(
            rig.tunnel(target)
                .await
                .unwrap_err()
                .starts_with("HTTP/1.1 40"),
            "{target}"
        );
    }
    for host in LOCAL_HOSTS.split(' ') {
        match rig.tunnel(&format!("{host}:80")).await {
            Ok(tunnel) => {
                assert_status(&exchange(tunnel, "GET / HTTP/1.1", "").await, 403);
                assert!(rig.gate.heard().pop().unwrap().contains("not told to open"));
            }
            // HTTP itself has no such spelling of a host.
            Err(_) => assert!(host.contains(['%', '１']), "{host}"),
        }
    }
    assert!(network.is_untouched());
}

#[tokio::test]
async fn c3_the_proxy_never_dials_its_own_port_even_with_a_grant() {
    let network = FakeNetwork::new();
    let rig = Rig::new(network.egress()).await;
    let head = format!("GET http://{}/ HTTP/1.1", rig.proxy.address());
    assert_status(&rig.send(&head, "").await, 403);
    assert_status(&rig.send("GET / HTTP/1.1\nhost: site.test", "").await, 403);

    network.grant("http://localhost:81", "127.0.0.1");
    let egress = network.egress();
    let own = egress.0.guard.close_port(81);
    let result = get(&egress, "http://localhost:81/").await;
    assert!(matches!(result, Err(Error::OwnPort { .. })) && network.is_untouched());
    drop(own);
    assert!(matches!(
        get(&egress, "http://localhost:81/").await,
        Err(Error::Connect { .. })
    ));
}

#[tokio::test]
async fn c4_a_request_goes_only_to_the_host_that_its_tunnel_names() {
    let identity = Identity::new("site.test", 4000);
    let site = Site::serve(Some(&identity), |_| reply(200, &[], "hello")).await;
    let other = Site::plain().await;
    let network = FakeNetwork::new();
    network.trust(&identity);
    network.host("https://site.test", site.address);
    network.host("https://other.test", other.address);
    let rig = Rig::new(network.egress()).await;
    for head in [
        "GET / HTTP/1.1\nhost: other.test",
        "GET / HTTP/1.1\nhost: site.test:444",
        "GET / HTTP/1.1\nhost: site.test\nhost: other.test",
        "GET https://other.test/ HTTP/1.1\nhost: site.test",
        "CONNECT other.test:443 HTTP/1.1",
    ] {
        assert_status(
            &exchange(rig.secure_tunnel("http/1.1").await, head, "").await,
            403,
        );
    }
    let tunnel = TokioIo::new(rig.secure_tunnel("h2").await);
    let handshake = hyper::client::conn::http2::handshake(TokioExecutor::new(), tunnel);
    let (mut client, connection) = handshake.await.unwrap();
    tokio::spawn(connection);
    let mut send = async |target| {
        let request = Request::get(target)
            .header("cookie", "a=1")
            .header("cookie", "b=2");
        client
            .send_request(request.body(Empty::<Bytes>::new()).unwrap())
            .await
            .unwrap()
    };
    assert_eq!(send("https://other.test/").await.status(), 403);
    assert!(lock(&network.dials).is_empty());

    let body = send("https://site.test/").await.collect().await.unwrap();
    assert_eq!(body.to_bytes(), "hello");
    assert_eq!(site.last().version(), Version::HTTP_2);
    assert_eq!(site.last().headers()["cookie"], "a=1; b=2");
}

#[tokio::test]
async fn a_bad_upstream_certificate_is_reported_to_the_observer() {
    let site = Site::serve(Some(&Identity::new("site.test", 4000)), |_| {
        reply(200, &[], "")
    })
    .await;
    let network = FakeNetwork::new();
    network.host("https://site.test", site.address);
    let rig = Rig::new(network.egress()).await;
    let answer = exchange(rig.secure_tunnel("http/1.1").await, "GET / HTTP/1.1", "").await;
    assert_status(&answer, 502);
    assert!(rig.gate.heard()[1].contains("self-signed") && site.seen().is_empty());
}

#[tokio::test]
async fn c8_ambiguous_framing_never_makes_a_second_request() {
    let site = Site::plain().await;
    let rig = Rig::new(egress_for(&site)).await;
    let post = "POST http://site.test/outer HTTP/1.1";
    let inner = "GET /inner HTTP/1.1\r\nhost: site.test\r\n\r\n";
    let lengths = format!("{post}\ncontent-length: 0\ncontent-length: {}", inner.len());
    assert_status(&rig.send(&lengths, inner).await, 400);
    let both = format!("{post}\ncontent-length: 4\ntransfer-encoding: chunked");
    let chunked = format!("{:x}\r\n{inner}\r\n0\r\n\r\n", inner.len());
    assert_status(&rig.send(&both, &chunked).await, 200);
    assert_eq!(site.paths(), ["/outer"]);
    assert_eq!(site.last().body(), inner);
    assert!(!site.last().headers().contains_key("transfer-encoding"));
}
