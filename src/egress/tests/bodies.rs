use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_compression::tokio::bufread as codec;
use bytes::Bytes;
use futures_util::{StreamExt, stream};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};

use super::support::*;
use crate::egress::body::{BODY_LIMIT, Collector};
use crate::egress::{Ending, Error, Fetched, lock};

async fn fetch_encoded(coding: &'static str, body: Vec<u8>) -> Result<Fetched, Error> {
    let site = Site::new(move |_| reply(200, &[("content-encoding", coding)], body.clone())).await;
    get(&egress_for(&site), "http://site.test/").await
}

#[tokio::test]
async fn each_coding_is_decoded() {
    let text = &b"some text"[..];
    let zipped = gzip(text);
    let encoders: [(_, Box<dyn AsyncRead + Unpin>); 7] = [
        ("gzip", Box::new(&zipped[..])),
        ("deflate", Box::new(codec::ZlibEncoder::new(text))),
        ("deflate", Box::new(codec::DeflateEncoder::new(text))),
        ("br", Box::new(codec::BrotliEncoder::new(text))),
        ("zstd", Box::new(codec::ZstdEncoder::new(text))),
        ("gzip, BR", Box::new(codec::BrotliEncoder::new(&zipped[..]))),
        ("utf-8", Box::new(text)),
    ];
    for (coding, mut encoder) in encoders {
        let mut body = Vec::new();
        encoder.read_to_end(&mut body).await.unwrap();
        assert_eq!(
            fetch_encoded(coding, body).await.unwrap().body,
            text,
            "{coding}"
        );
    }
    assert_eq!(fetch_encoded("gzip", Vec::new()).await.unwrap().body, "");
    for broken in [text, &zipped[..zipped.len() / 2]] {
        let result = fetch_encoded("gzip", broken.to_vec()).await;
        assert!(
            matches!(result, Err(Error::Undecodable { .. })),
            "{result:?}"
        );
    }
}

#[test]
fn a_compressed_stream_that_is_cut_off_yields_what_arrived() {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    std::io::Write::write_all(&mut encoder, b"data: 1\n\n").unwrap();
    std::io::Write::flush(&mut encoder).unwrap();
    let head = reply(200, &[("content-encoding", "gzip")], "");
    let mut collector = Collector::new(head.headers(), 100);
    collector.push(encoder.get_ref());
    assert_eq!(
        collector.finish(Ending::CutOff),
        ("data: 1\n\n".into(), Ending::CutOff)
    );
}

#[tokio::test]
async fn the_limit_is_on_the_decoded_size() {
    let at_limit = fetch_encoded("gzip", gzip(&vec![0; BODY_LIMIT])).await;
    assert_eq!(at_limit.unwrap().body.len(), BODY_LIMIT);
    let over = vec![0; BODY_LIMIT + 1];
    for (coding, body) in [("gzip", gzip(&over)), ("identity", over)] {
        let result = fetch_encoded(coding, body)
            .await
            .map(|fetched| fetched.status);
        assert!(matches!(result, Err(Error::TooLarge { .. })), "{result:?}");
    }
}

#[tokio::test]
async fn an_endless_body_stops_at_the_limit_and_a_trickle_at_the_deadline() {
    let site = Site::new(|request| match request.uri().path() {
        "/endless" => streamed("text/plain", stream::repeat(Bytes::from(vec![0; 1 << 16]))),
        _ => streamed("text/plain", stream::repeat(()).then(|()| tick("x"))),
    })
    .await;
    let endless = get(&egress_for(&site), "http://site.test/endless").await;
    assert!(matches!(endless, Err(Error::TooLarge { .. })));
    let network = FakeNetwork::new();
    network.host("http://site.test", site.address);
    let impatient = network.egress_within(Duration::from_millis(300));
    let trickle = get(&impatient, "http://site.test/trickle").await;
    assert!(matches!(trickle, Err(Error::Timeout { .. })));
}

#[tokio::test]
async fn an_event_stream_is_returned_whether_it_ends_goes_quiet_or_goes_on() {
    let site = Site::new(|request| {
        let first = stream::iter([Bytes::from("data: 1\n\n")]);
        let rest = match request.uri().path() {
            "/ends" => stream::empty().boxed(),
            "/quiet" => stream::pending().boxed(),
            _ => stream::repeat(()).then(|()| tick(": ping\n\n")).boxed(),
        };
        streamed("text/event-stream; charset=utf-8", first.chain(rest))
    })
    .await;
    let egress = egress_for(&site);
    let body = async |path| {
        get(&egress, &format!("http://site.test/{path}"))
            .await
            .unwrap()
            .body
    };
    let (ends, quiet, chatty) = tokio::join!(body("ends"), body("quiet"), body("chatty"));
    assert_eq!([ends, quiet], ["data: 1\n\n"; 2]);
    assert!(chatty.starts_with(b"data: 1\n\n: ping"));
}

#[tokio::test]
async fn only_a_get_is_sent_again_when_the_connection_closes() {
    let (listener, address) = listen().await;
    let lines = Arc::new(Mutex::new(Vec::new()));
    let log = lines.clone();
    tokio::spawn(async move {
        while let Ok((mut tcp, _)) = listener.accept().await {
            let mut head = [0; 2048];
            let length = tcp.read(&mut head).await.unwrap();
            let head = String::from_utf8_lossy(&head[..length]);
            lock(&log).push(head.split(" HTTP").next().unwrap().to_owned());
            if head.contains("robots") {
                let answer = b"HTTP/1.1 404 No\r\nconnection: close\r\n\r\n";
                tcp.write_all(answer).await.unwrap();
            }
        }
    });
    let network = FakeNetwork::new();
    network.host("http://site.test", address);
    let egress = network.egress();
    for method in ["GET", "POST", "DELETE"] {
        let result = egress
            .fetch(request(method, "http://site.test/", &[], ""))
            .await;
        assert!(matches!(result, Err(Error::Broken { .. })), "{result:?}");
    }
    assert_eq!(lock(&lines)[1..], ["GET /", "GET /", "POST /", "DELETE /"]);
}

async fn tick(chunk: &'static str) -> Bytes {
    tokio::time::sleep(Duration::from_millis(20)).await;
    chunk.into()
}
