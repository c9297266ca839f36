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

use super::events::Events;
use super::process::Face;
use super::{Browser, Error, Screen, system};
use crate::egress::{Decision, Egress, Gate, Outgoing, Proxy, Settings};
use crate::loopback::Listener;
use crate::outcome::failure::Failure;

/// Loads a page from a loopback server of its own, and returns the browser's name and version.
pub async fn probe() -> Result<String, Failure> {
    let product = through_proxy().await?;
    Ok(product.ok_or(Error::ProxyOverridden)?)
}

/// A policy outranks the switch that names wma's proxy. So where there are any, the browser is tried
/// on a page of wma's own before it is given a site. Any other fault will show when it is used.
pub(super) async fn check_policies() -> Result<(), Error> {
    static HAS_PASSED: AtomicBool = AtomicBool::new(false);
    if HAS_PASSED.load(Ordering::Relaxed) || !system::has_policies() {
        return Ok(());
    }
    match Box::pin(through_proxy()).await {
        Ok(None) => return Err(Error::ProxyOverridden),
        Ok(Some(_)) => HAS_PASSED.store(true, Ordering::Relaxed),
        Err(_) => {}
    }
    Ok(())
}

/// The browser's name and version, or None if it went another way.
async fn through_proxy() -> Result<Option<String>, Failure> {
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
    let events = Events::new(Screen::new(egress).ledger, None);
    let face = Face::Headless;
    let browser = Browser::start_unchecked(&proxy, events, face, face.profile()?).await?;
    let page = browser.page(&[]).await?;
    let opened = page.open(&url).await;
    let went_somewhere = match &opened {
        Err(Error::Load(why)) => OTHER_PROXY.iter().any(|sign| why.contains(sign)),
        other => other.is_ok(),
    };
    if went_somewhere && !gate.was_asked.load(Ordering::Relaxed) {
        return Ok(None);
    }
    opened?;
    if page.state().await?.title != TITLE {
        return Err(Error::Load("wma's test page came out wrong".to_owned()).into());
    }
    let version = browser.session.ask::<Version>(GetVersionParams::default());
    Ok(Some(version.await?.product))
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

/// How a load fails when the browser tries a proxy other than wma's.
const OTHER_PROXY: [&str; 3] = ["_PROXY_", "_SOCKS_", "_HTTP_RESPONSE_CODE_"];
const TITLE: &str = "wma doctor";
