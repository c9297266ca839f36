//! Whether this machine can run the browser behind the proxy.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use bytes::Bytes;
use chromiumoxide_cdp::cdp::browser_protocol::browser::GetVersionParams;
use futures_util::future::BoxFuture;
use http_body_util::Full;
use serde::Deserialize;
use tokio::task::JoinSet;
use url::Url;

use super::{Browser, Error, Screen};
use crate::egress::{Decision, Egress, Gate, Outgoing, Proxy, Settings};
use crate::loopback::Listener;
use crate::outcome::failure::Failure;

/// Loads a page from a loopback server of its own, and returns the browser's name and version.
pub async fn probe() -> Result<String, Failure> {
    #[derive(Deserialize)]
    struct Version {
        product: String,
    }
    let listener = Listener::bind(0).await;
    let listener = listener.map_err(|error| Error::Load(error.to_string()))?;
    let url = Url::parse(&listener.origin()).expect("an address and a port");
    let mut server = JoinSet::new();
    server.spawn(listener.serve(|_| async { page() }));

    let settings = Settings::default();
    let grants = settings.grant_for(&url).await?.into_iter().collect();
    let egress = Egress::new(grants, &settings)?;
    let gate = Arc::new(OnePage {
        url: url.clone(),
        was_asked: AtomicBool::new(false),
    });
    let proxy = Proxy::start(egress.clone(), gate.clone()).await?;
    let browser = Browser::launch(&proxy, &Screen::new(egress)).await?;
    let page = browser.page(&[]).await?;
    page.open(&url).await?;
    if !gate.was_asked.load(Ordering::Relaxed) {
        return Err(Failure {
            suggestion: "Remove the browser's proxy policy, or name another in WMA_BROWSER.".into(),
            ..Error::Launch("it went round wma's proxy.".to_owned()).into()
        });
    }
    if page.state().await?.title != TITLE {
        return Err(Error::Load("wma's test page came out wrong".to_owned()).into());
    }
    let version = browser.session.ask::<Version>(GetVersionParams::default());
    Ok(version.await?.product)
}

fn page() -> http::Response<Full<Bytes>> {
    let response = http::Response::builder().header("content-type", "text/html");
    let body = format!("<title>{TITLE}</title><p>{TITLE}</p>");
    response.body(body.into()).expect("a constant header")
}

struct OnePage {
    url: Url,
    was_asked: AtomicBool,
}

impl Gate for OnePage {
    fn decide<'a>(&'a self, request: &'a Outgoing) -> BoxFuture<'a, Decision> {
        Box::pin(async {
            if request.url != self.url {
                return Decision::Drop;
            }
            self.was_asked.store(true, Ordering::Relaxed);
            Decision::Forward {
                headers: request.headers.clone(),
                observer: None,
            }
        })
    }
}

const TITLE: &str = "wma doctor";
