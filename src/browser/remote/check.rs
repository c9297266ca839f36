//! Tries a new remote context's ways out, before any site's page is loaded in it.

use chromiumoxide_cdp::cdp::browser_protocol::fetch::DisableParams;
use url::Url;

use crate::browser::{Browser, Error, Page};
use crate::egress::Proxy;
use crate::text::wording::clip;

pub async fn no_way_out(browser: &Browser, proxy: &Proxy) -> Result<(), Error> {
    let page = browser.blank_page(&[]).await?;
    let outcome = try_ways(&page, proxy).await;
    if let Some(window_state) = &browser.events.window_state {
        window_state.closed(&page.target);
    }
    outcome
}

async fn try_ways(page: &Page, proxy: &Proxy) -> Result<(), Error> {
    // wma answers for this page itself, which shows that the browser hands over its requests.
    let relayed = page.storage_of(NOWHERE).await;
    if let Err(Error::Load(_)) = relayed {
        return Err(Error::Unguarded(
            "it does not hand its requests to wma".to_owned(),
        ));
    }
    relayed?;
    let sends_udp = include_str!("../scripts/udp.js");
    if page.call_as_page(sends_udp, &[]).await? {
        return Err(Error::SendsUdp);
    }
    // Loopback is what a browser most readily keeps from its proxy.
    page.session.run(DisableParams::default()).await?;
    for origin in [&format!("http://{}", proxy.address()), NOWHERE] {
        let url = Url::parse(origin).expect("a valid URL");
        let outcome = match page.open(&url).await {
            Err(Error::Load(reason)) if reason == "net::ERR_PROXY_CONNECTION_FAILED" => continue,
            Err(Error::Load(reason)) => clip(&reason, 80),
            other => other.map(|()| "an answer".to_owned())?,
        };
        return Err(Error::Unguarded(format!(
            "it ignores the proxy that wma sets, and a trial request got {outcome}"
        )));
    }
    Ok(())
}

const NOWHERE: &str = "http://wma.invalid";
