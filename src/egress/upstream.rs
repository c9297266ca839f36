//! Sends one request over pooled, guarded connections. The replay client and the proxy share it.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::{Method, Request, Response, Uri};
use http_body_util::Full;
use hyper::body::Incoming;
use hyper_util::client::legacy::{self, Client};
use hyper_util::rt::{TokioExecutor, TokioTimer};
use url::Position;

use super::connector::Connector;
use super::error::{causes, root_cause};
use super::guard::{Guard, endpoint};
use super::network::Network;
use super::{Error, Outgoing, headers, origin_of};

pub struct Upstream {
    http: Client<Connector, Full<Bytes>>,
    /// Offers HTTP/1.1 alone, since an upgrade needs it.
    websockets: Client<Connector, Full<Bytes>>,
}

impl Upstream {
    pub fn new(guard: Arc<Guard>, network: Arc<dyn Network>) -> Self {
        let client = |protocols| {
            Client::builder(TokioExecutor::new())
                .pool_timer(TokioTimer::new())
                .pool_idle_timeout(IDLE_LIMIT)
                .http1_title_case_headers(true)
                .http1_allow_spaces_after_header_name_in_responses(true)
                .http1_allow_obsolete_multiline_headers_in_responses(true)
                .http1_ignore_invalid_headers_in_responses(true)
                .http2_max_header_list_size(256 * 1024)
                .build(Connector::new(guard.clone(), network.clone(), protocols))
        };
        Self {
            http: client(&["h2", "http/1.1"]),
            websockets: client(&["http/1.1"]),
        }
    }

    /// Returns once the response's head has arrived. Follows no redirect.
    pub async fn send(&self, outgoing: &Outgoing) -> Result<Response<Incoming>, Error> {
        let client = match outgoing.is_websocket() {
            true => &self.websockets,
            false => &self.http,
        };
        let mut result = client.request(on_the_wire(outgoing)?).await;
        // A server may close an idle connection just as it is reused. Only a GET is safe to repeat.
        if outgoing.method == Method::GET && result.as_ref().is_err_and(was_closed) {
            result = client.request(on_the_wire(outgoing)?).await;
        }
        result.map_err(|error| {
            let own = causes(&error).find_map(|cause| cause.downcast_ref::<Error>());
            own.cloned().unwrap_or_else(|| Error::Broken {
                origin: origin_of(&outgoing.url),
                reason: root_cause(&error),
            })
        })
    }
}

fn on_the_wire(outgoing: &Outgoing) -> Result<Request<Full<Bytes>>, Error> {
    endpoint(&outgoing.url)?;
    let uri = outgoing.url[..Position::AfterQuery].parse::<Uri>();
    let mut request = Request::new(Full::new(outgoing.body.clone().unwrap_or_default()));
    *request.uri_mut() = uri.map_err(|_| Error::BadUrl("it is too long, or malformed"))?;
    *request.method_mut() = outgoing.method.clone();
    *request.headers_mut() = headers::for_upstream(outgoing);
    Ok(request)
}

fn was_closed(error: &legacy::Error) -> bool {
    let closed = |cause: &(dyn std::error::Error + 'static)| {
        let cut = cause.downcast_ref::<hyper::Error>();
        let kind = cause.downcast_ref::<io::Error>().map(io::Error::kind);
        cut.is_some_and(|e| e.is_incomplete_message() || e.is_canceled())
            || matches!(
                kind,
                Some(io::ErrorKind::ConnectionReset | io::ErrorKind::BrokenPipe)
            )
    };
    !error.is_connect() && causes(error).any(closed)
}

const IDLE_LIMIT: Duration = Duration::from_secs(60);
