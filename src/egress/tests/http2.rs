//! HTTP/2 servers that refuse a stream, or fall silent.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use super::support::*;
use crate::egress::Egress;

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    RefusesOnce,
    /// After robots.txt, as when a router forgets the connection.
    Dies,
}

/// Also returns how many requests for `/` were answered.
async fn serve(fault: Fault) -> (Egress, Arc<AtomicUsize>) {
    let (identity, network) = (Identity::new("site.test", 4000), FakeNetwork::new());
    let (listener, address) = listen().await;
    network.trust(&identity);
    network.host("https://site.test", address);
    let answered = Arc::new(AtomicUsize::new(0));
    let count = answered.clone();
    tokio::spawn(async move {
        let (mut is_due, mut dead) = (true, Vec::new());
        while let Ok((tcp, _)) = listener.accept().await {
            let tls = identity.acceptor.accept(tcp).await.unwrap();
            let mut connection = h2::server::handshake(tls).await.unwrap();
            while let Some(Ok((request, mut reply))) = connection.accept().await {
                let is_robots = request.uri().path() == "/robots.txt";
                if is_robots || !std::mem::take(&mut is_due) {
                    count.fetch_add(usize::from(!is_robots), SeqCst);
                    reply.send_response(http::Response::new(()), true).unwrap();
                } else if fault == Fault::RefusesOnce {
                    reply.send_reset(h2::Reason::REFUSED_STREAM);
                } else {
                    dead.push((connection, request, reply));
                    break;
                }
            }
        }
    });
    (network.egress(), answered)
}

#[tokio::test]
async fn a_refused_stream_is_sent_again_even_for_a_write() {
    let (egress, answered) = serve(Fault::RefusesOnce).await;
    let delivered = egress
        .deliver(request("POST", "https://site.test/", &[], ""))
        .await;
    assert_eq!(
        (delivered.unwrap().0.status, answered.load(SeqCst)),
        (200, 1)
    );
}

#[tokio::test]
async fn a_dead_connection_is_found_by_a_ping_and_only_a_read_goes_again() {
    let (reads, writes) = (serve(Fault::Dies).await, serve(Fault::Dies).await);
    let write = writes
        .0
        .deliver(request("POST", "https://site.test/", &[], ""));
    let (read, write) = tokio::join!(get(&reads.0, "https://site.test/"), write);
    assert_eq!(read.unwrap().status, 200);
    assert!(matches!(
        write,
        Err(crate::egress::Undelivered::Lost(
            crate::egress::Error::Broken { .. }
        ))
    ));
    assert_eq!(writes.1.load(SeqCst), 0);
}
