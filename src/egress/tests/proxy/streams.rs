use bytes::Bytes;
use futures_util::{SinkExt, StreamExt, stream};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::{accept_async, client_async};

use super::assert_status;
use super::rig::{Rig, read_until};
use crate::egress::body::BODY_LIMIT;
use crate::egress::tests::support::*;

/// Reads the first event of a stream that never ends.
async fn open_stream() -> (Rig, TcpStream) {
    let events = || stream::iter([Bytes::from("data: 1")]).chain(stream::pending());
    let site = Site::new(move |_| streamed("text/event-stream", events())).await;
    let rig = Rig::new(egress_for(&site)).await;
    let mut tcp = rig.connect().await;
    tcp.write_all(b"GET http://site.test/ HTTP/1.1\r\n\r\n")
        .await
        .unwrap();
    read_until(&mut tcp, "data: 1\r\n").await;
    (rig, tcp)
}

#[tokio::test]
async fn a_stream_passes_as_it_arrives_and_is_observed_when_cut_off() {
    let (rig, _tcp) = open_stream().await;
    assert_eq!(rig.gate.heard().len(), 1);
    rig.proxy.stop().await;
    assert_eq!(rig.gate.heard()[1], "CutOff 7 data: 1");
}

#[tokio::test]
async fn dropping_the_proxy_closes_its_connections() {
    let (rig, mut streaming) = open_stream().await;
    let mut idle = rig.tunnel("site.test:80").await.unwrap();
    drop(rig);
    assert!(streaming.read_u8().await.is_err() && idle.read_u8().await.is_err());
}

#[tokio::test]
async fn a_huge_response_passes_whole_and_is_observed_up_to_the_limit() {
    let site = Site::new(|_| reply(200, &[], vec![b'a'; BODY_LIMIT + 100_000])).await;
    let rig = Rig::new(egress_for(&site)).await;
    let answer = rig.send("GET http://site.test/ HTTP/1.1", "").await;
    assert!(answer.len() > BODY_LIMIT + 100_000);
    assert_eq!(
        rig.gate.heard()[1..],
        [format!("TooLarge {BODY_LIMIT} aaaaaaaa")]
    );
}

#[tokio::test]
async fn a_huge_request_is_refused() {
    let site = Site::plain().await;
    let rig = Rig::new(egress_for(&site)).await;
    let head = format!(
        "POST http://site.test/ HTTP/1.1\ncontent-length: {}",
        BODY_LIMIT + 1
    );
    assert_status(&rig.send(&head, &"a".repeat(BODY_LIMIT + 1)).await, 403);
    assert!(site.seen().is_empty());
}

#[tokio::test]
async fn a_websocket_carries_every_message_but_those_that_are_held() {
    let (listener, address) = listen().await;
    let echo = tokio::spawn(async move {
        let mut socket = accept_async(listener.accept().await.unwrap().0)
            .await
            .unwrap();
        let mut received = Vec::new();
        while let Some(Ok(message)) = socket.next().await {
            received.push(message.to_string());
            socket.send(message).await.unwrap();
        }
        received
    });
    let network = FakeNetwork::new();
    network.host("http://site.test", address);
    let rig = Rig::new(network.egress()).await;
    let open = async |target| client_async(target, rig.tunnel("site.test:80").await.unwrap()).await;
    assert!(open("ws://site.test/refuse").await.is_err() && network.is_untouched());

    let (mut socket, _) = open("ws://site.test/live").await.unwrap();
    socket.send(Message::text("read")).await.unwrap();
    assert_eq!(socket.next().await.unwrap().unwrap(), Message::text("read"));
    socket.send(Message::text("write")).await.unwrap();
    socket.send(Message::text("more")).await.unwrap();
    assert_eq!(socket.next().await.unwrap().unwrap(), Message::text("more"));
    drop(socket);
    assert_eq!(echo.await.unwrap(), ["read", "more"]);
}

#[tokio::test]
async fn a_secure_websocket_uses_http1_with_a_site_that_prefers_http2() {
    let identity = Identity::new("site.test", 4000);
    let (listener, address) = listen().await;
    let network = FakeNetwork::new();
    network.trust(&identity);
    network.host("https://site.test", address);
    tokio::spawn(async move {
        let tls = identity
            .acceptor
            .accept(listener.accept().await.unwrap().0)
            .await;
        let mut socket = accept_async(tls.unwrap()).await.unwrap();
        socket.send(Message::text("hello")).await.unwrap();
    });
    let rig = Rig::new(network.egress()).await;
    let opened = client_async("wss://site.test/", rig.secure_tunnel("http/1.1").await).await;
    assert_eq!(
        opened.unwrap().0.next().await.unwrap().unwrap(),
        Message::text("hello")
    );
}
