//! Sending a request as one of a page's own.

use std::collections::HashMap;

use chromiumoxide_cdp::cdp::browser_protocol::network::GetCookiesParams;
use serde::Deserialize;
use serde_json::json;
use url::Url;

use super::{Error, Page};
use crate::egress::Outgoing;

impl Page {
    /// Returns once the request has been answered or has failed. It follows no redirect.
    pub async fn fetch(&self, request: &Outgoing) -> Result<(), Error> {
        let headers = request.headers.iter();
        let headers: Vec<_> = headers
            .map(|(name, value)| (name.as_str(), String::from_utf8_lossy(value.as_bytes())))
            .collect();
        // An API that is open to every origin must refuse a request that asks to send cookies.
        let has_cookies = !self.cookies(&request.url).await?.is_empty();
        let init = json!({
            "method": request.method.as_str(),
            "headers": headers,
            "body": request.body.as_deref().map(String::from_utf8_lossy),
            "credentials": if has_cookies { "include" } else { "same-origin" },
        });
        let send = include_str!("scripts/fetch.js");
        self.call_as_page(send, &[json!(request.url), init]).await
    }

    /// The cookies that the browser would send to a URL, by name.
    pub async fn cookies(&self, url: &Url) -> Result<HashMap<String, String>, Error> {
        #[derive(Deserialize)]
        struct Jar {
            cookies: Vec<Cookie>,
        }
        #[derive(Deserialize)]
        struct Cookie {
            name: String,
            value: String,
        }
        let urls = Some(vec![url.to_string()]);
        let Jar { cookies } = self.ask(GetCookiesParams { urls }).await?;
        Ok(cookies.into_iter().map(|c| (c.name, c.value)).collect())
    }
}
