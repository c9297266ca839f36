use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use futures_util::future::BoxFuture;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpListener;
use url::Url;

use super::{After, Browser, Error, Screen};
use crate::egress::{Decision, Egress, Gate, Outgoing, Proxy, Settings};

/// Forwards what goes to one site.
struct Only(Url);

impl Gate for Only {
    fn decide<'a>(&'a self, request: &'a Outgoing) -> BoxFuture<'a, Decision> {
        let decision = match request.url.origin() == self.0.origin() {
            true => Decision::Forward {
                headers: request.headers.clone(),
                observer: None,
            },
            false => Decision::Drop,
        };
        Box::pin(async { decision })
    }
}

#[tokio::test]
async fn c6_without_its_proxy_the_browser_loads_nothing() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = Url::parse(&format!("http://{}/", listener.local_addr().unwrap())).unwrap();
    let connections = Arc::new(AtomicUsize::new(0));
    let counted = Arc::clone(&connections);
    tokio::spawn(async move {
        while let Ok((mut socket, _)) = listener.accept().await {
            counted.fetch_add(1, SeqCst);
            let reply = b"HTTP/1.0 200 OK\r\ncontent-type: text/html\r\n\r\n<title>Here</title>";
            if socket.read(&mut [0; 8192]).await.is_ok() {
                let _ = socket.write_all(reply).await;
            }
        }
    });
    let egress = Egress::new(
        Vec::from_iter(Settings::default().grant_for(&url).await.unwrap()),
        &Settings::default(),
    )
    .unwrap();
    let gate = Arc::new(Only(url.clone()));
    let proxy = Proxy::start(egress.clone(), gate).await.unwrap();
    let browser = Browser::launch(&proxy, &Screen::new(egress)).await.unwrap();
    let page = browser.page(&[]).await.unwrap();
    page.open(&url).await.unwrap();
    page.settle(After::Load).await.unwrap();
    assert_eq!(page.state().await.unwrap().title, "Here");

    proxy.stop().await;
    let before = connections.load(SeqCst);
    let failed = page.open(&url.join("second").unwrap()).await;
    let expected = Error::Load("net::ERR_PROXY_CONNECTION_FAILED".into());
    assert_eq!(failed, Err(expected));
    assert_eq!(connections.load(SeqCst), before);
}
