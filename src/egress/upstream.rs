//! Sends one request over pooled, guarded connections. The replay client and the proxy share it.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::{Method, Request, Response, Uri, header};
use http_body_util::Full;
use hyper::body::Incoming;
use hyper_util::client::legacy::{self, Client};
use hyper_util::rt::{TokioExecutor, TokioTimer};
use url::Position;

use super::backoff::Backoff;
use super::connector::{Connector, Purpose};
use super::error::{causes, root_cause};
use super::guard::{Guard, endpoint};
use super::network::Network;
use super::{Error, Outgoing, Settings, UpstreamProxy, headers, origin_of};

pub struct Upstream {
    http: Client<Connector, Full<Bytes>>,
    /// Offers HTTP/1.1 alone, since an upgrade needs it.
    websockets: Client<Connector, Full<Bytes>>,
    proxy: Option<UpstreamProxy>,
    pub backoff: Backoff,
    /// For a browser that speaks TLS with the site itself.
    pub tunnels: Connector,
}

/// Whether a GET is sent again when its connection closes before any answer.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Repeat {
    IfClosed,
    /// For a GET that writes.
    Never,
}

impl Upstream {
    pub fn new(guard: Arc<Guard>, network: Arc<dyn Network>, settings: &Settings) -> Self {
        let client = |purpose| {
            Client::builder(TokioExecutor::new())
                .timer(TokioTimer::new())
                // A request on a connection that has been quiet is sent with a ping.
                .http2_keep_alive_interval(PING_AFTER)
                .http2_keep_alive_timeout(PING_DEADLINE)
                .pool_timer(TokioTimer::new())
                .pool_idle_timeout(IDLE_LIMIT)
                .http1_title_case_headers(true)
                .http1_allow_spaces_after_header_name_in_responses(true)
                .http1_allow_obsolete_multiline_headers_in_responses(true)
                .http1_ignore_invalid_headers_in_responses(true)
                .http2_max_header_list_size(256 * 1024)
                .build(Connector::new(
                    guard.clone(),
                    network.clone(),
                    settings,
                    purpose,
                ))
        };
        Self {
            http: client(Purpose::Requests),
            websockets: client(Purpose::WebSocket),
            tunnels: Connector::new(guard, network, settings, Purpose::Requests),
            proxy: settings.proxy.clone(),
            backoff: Backoff::new(settings.home.clone()),
        }
    }

    /// Returns once the response's head has arrived. Follows no redirect.
    pub async fn send(
        &self,
        outgoing: &Outgoing,
        repeat: Repeat,
    ) -> Result<Response<Incoming>, Error> {
        let response = self.send_incidental(outgoing, repeat).await?;
        self.backoff.note(
            &outgoing.url,
            response.status().as_u16(),
            response.headers(),
        );
        Ok(response)
    }

    /// As [`Self::send`], for an image or a beacon, whose answer neither begins a pause nor ends one.
    pub async fn send_incidental(
        &self,
        outgoing: &Outgoing,
        repeat: Repeat,
    ) -> Result<Response<Incoming>, Error> {
        self.backoff.check(&outgoing.url)?;
        let client = match outgoing.is_websocket() {
            true => &self.websockets,
            false => &self.http,
        };
        // Anything else is tunnelled, and would show the proxy's password to the site.
        let is_relayed = outgoing.url.scheme() == "http" && !outgoing.is_websocket();
        let relay = self.proxy.as_ref().filter(|_| is_relayed);
        let mut result = client.request(on_the_wire(outgoing, relay)?).await;
        for wait in REFUSAL_WAITS {
            if result.as_ref().is_err_and(was_refused_unread) {
                tokio::time::sleep(wait).await;
                result = client.request(on_the_wire(outgoing, relay)?).await;
            }
        }
        // A server may close an idle connection just as it is reused. Only a GET is safe to repeat.
        let may_repeat = repeat == Repeat::IfClosed && outgoing.method == Method::GET;
        if may_repeat && result.as_ref().is_err_and(was_closed) {
            result = client.request(on_the_wire(outgoing, relay)?).await;
        }
        let response = result.map_err(|error| {
            let own = causes(&error).find_map(|cause| cause.downcast_ref::<Error>());
            own.cloned().unwrap_or_else(|| Error::Broken {
                origin: origin_of(&outgoing.url),
                reason: root_cause(&error),
            })
        })?;
        let status = response.status().as_u16();
        if let Some(proxy) = relay.filter(|_| status == 407) {
            return Err(proxy.refusal(status));
        }

        Ok(response)
    }
}

fn on_the_wire(
    outgoing: &Outgoing,
    relay: Option<&UpstreamProxy>,
) -> Result<Request<Full<Bytes>>, Error> {
    endpoint(&outgoing.url)?;
    let uri = outgoing.url[..Position::AfterQuery].parse::<Uri>();
    let mut request = Request::new(Full::new(outgoing.body.clone().unwrap_or_default()));
    *request.uri_mut() = uri.map_err(|_| Error::BadUrl("it is too long, or malformed"))?;
    *request.method_mut() = outgoing.method.clone();
    *request.headers_mut() = headers::for_upstream(outgoing);
    if let Some(login) = relay.and_then(|proxy| proxy.authorization.clone()) {
        request
            .headers_mut()
            .insert(header::PROXY_AUTHORIZATION, login);
    }
    Ok(request)
}

/// By RFC 9113, a server has done nothing with a stream that it refuses, so any request may go again.
fn was_refused_unread(error: &legacy::Error) -> bool {
    let mut reasons = causes(error).filter_map(|cause| cause.downcast_ref::<h2::Error>()?.reason());
    reasons.any(|reason| reason == h2::Reason::REFUSED_STREAM)
}

fn was_closed(error: &legacy::Error) -> bool {
    let closed = |cause: &(dyn std::error::Error + 'static)| {
        let cut = cause.downcast_ref::<hyper::Error>();
        let kind = cause.downcast_ref::<io::Error>().map(io::Error::kind);
        cut.is_some_and(|e| e.is_incomplete_message() || e.is_canceled() || e.is_timeout())
            || cause
                .downcast_ref()
                .is_some_and(|e: &h2::Error| e.is_go_away() || e.is_io())
            || matches!(
                kind,
                Some(io::ErrorKind::ConnectionReset | io::ErrorKind::BrokenPipe)
            )
    };
    !error.is_connect() && causes(error).any(closed)
}

const IDLE_LIMIT: Duration = Duration::from_secs(60);

const PING_AFTER: Duration = Duration::from_secs(3);
const PING_DEADLINE: Duration = Duration::from_secs(5);
const REFUSAL_WAITS: [Duration; 2] = [Duration::from_millis(100), Duration::from_secs(1)];
