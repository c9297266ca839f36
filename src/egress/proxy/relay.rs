//! The proxy's way in for a browser that cannot reach its port. Requests and answers come whole.

use std::sync::Weak;
use std::time::Duration;

use http::header::{ACCEPT_ENCODING, CONTENT_ENCODING, CONTENT_LENGTH, HeaderValue};
use http::{Method, Request};
use tokio::time::timeout;
use url::Url;

use super::Context;
use super::forward::{Reply, decided, failure};
use crate::egress::body::{BODY_LIMIT, CODINGS, Collector, Ending};
use crate::egress::fetch::{is_event_stream, read_all, read_events};
use crate::egress::{Error, Fetched, Outgoing, origin_of};

#[derive(Clone)]
pub struct Relay(pub(super) Weak<Context>);

impl Relay {
    /// What the proxy would answer, decompressed. `None` once the proxy has stopped, and for a body
    /// over its limit.
    pub async fn send(&self, mut request: Outgoing) -> Option<Fetched> {
        let context = self.0.upgrade()?;
        if request.body.as_ref().is_some_and(|b| b.len() > BODY_LIMIT) {
            return None;
        }
        let codings = HeaderValue::from_static(CODINGS);
        request.headers.insert(ACCEPT_ENCODING, codings);
        let (url, is_get) = (request.url.clone(), request.method == Method::GET);
        let no_upgrade = hyper::upgrade::on(Request::new(()));
        let reply = decided(request, no_upgrade, &context).await;
        match whole(reply, &url, is_get).await {
            Ok(answer) => Some(answer),
            Err(error) => whole(failure(&error), &url, is_get).await.ok(),
        }
    }
}

/// An event stream that a GET began is cut at a pause, since its page then asks for the rest.
async fn whole(reply: Reply, url: &Url, is_get: bool) -> Result<Fetched, Error> {
    let (mut head, body) = reply.into_parts();
    let origin = origin_of(url);
    let mut collector = Collector::new(&head.headers, BODY_LIMIT);
    let ending = if is_get && is_event_stream(&head.headers) {
        read_events(body, &mut collector).await
    } else {
        match timeout(BODY_DEADLINE, read_all(body, &mut collector)).await {
            Ok(Ok(ending)) => ending,
            Ok(Err(error)) => {
                let reason = crate::egress::error::root_cause(&*error);
                return Err(Error::Broken { origin, reason });
            }
            Err(_) => return Err(Error::Timeout { origin }),
        }
    };
    let body = match collector.finish(ending) {
        (_, Ending::TooLarge) => return Err(Error::TooLarge { origin }),
        (_, Ending::Undecodable) => return Err(Error::Undecodable { origin }),
        (body, Ending::Complete | Ending::CutOff) => body,
    };
    if head.headers.remove(CONTENT_ENCODING).is_some() {
        head.headers.remove(CONTENT_LENGTH);
    }
    Ok(Fetched {
        url: url.clone(),
        status: head.status.as_u16(),
        headers: head.headers,
        body,
    })
}

const BODY_DEADLINE: Duration = Duration::from_secs(120);
