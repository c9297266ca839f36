//! MCP's streamable HTTP transport. `docs/serving.md` describes it.
//!
//! Every request is answered by itself, so that any replica can take it. The older protocol's
//! session id is only a name for a client: it picks its browser, and the calls that it may cancel.

mod calls;

use std::convert::Infallible;
use std::sync::Arc;

use bytes::Bytes;
use futures_util::StreamExt;
use http::{HeaderMap, HeaderValue, Method, Request, Response, StatusCode, header};
use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{BodyExt, BodyStream, Full, StreamBody};
use hyper::body::{Frame, Incoming};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::Server;
use crate::loopback::{self, Access, Listener, Refusal};
use calls::{Calls, Message};

pub const PATH: &str = "/mcp";

type Reply = Response<UnsyncBoxBody<Bytes, Infallible>>;

struct Endpoint {
    server: Server,
    access: Access,
    protocol: StreamableHttpService<Server, NeverSessionManager>,
    calls: Calls,
    stop: CancellationToken,
}

impl Server {
    /// Answers clients until `stop`, and then finishes the calls that are under way.
    pub async fn run_http(self, listener: Listener, access: Access, stop: CancellationToken) {
        let config = StreamableHttpServerConfig::default()
            .with_legacy_session_mode(false)
            .with_json_response(true)
            // `Access` checks Host and Origin, before anything is read.
            .disable_allowed_hosts();
        let shared = self.clone();
        let endpoint = Arc::new(Endpoint {
            protocol: StreamableHttpService::new(
                move || Ok(shared.clone()),
                Arc::default(),
                config,
            ),
            server: self,
            access,
            calls: Calls::default(),
            stop: stop.clone(),
        });
        let answer = move |request| {
            let endpoint = Arc::clone(&endpoint);
            async move { endpoint.answer(request).await.unwrap_or_else(refused) }
        };
        listener.serve_until(answer, stop).await;
    }
}

/// The id that a client of the older protocol was given, and sends back.
pub fn session_of(headers: &HeaderMap) -> Option<&str> {
    headers.get(SESSION)?.to_str().ok()
}

impl Endpoint {
    async fn answer(&self, request: Request<Incoming>) -> Result<Reply, Refusal> {
        self.access.check_caller(request.headers())?;
        let is_read = matches!(*request.method(), Method::GET | Method::HEAD);
        if is_read && request.uri().path() == "/health" {
            return Ok(reply(StatusCode::OK, &json!({"status": "ok"})));
        }
        self.access.check_token(request.headers())?;
        if request.uri().path() != PATH {
            let message = format!("The MCP endpoint is {PATH}.");
            return Ok(error(StatusCode::NOT_FOUND, &message));
        }
        Ok(match (request.method(), session_of(request.headers())) {
            (&Method::POST, _) => self.post(request).await?,
            (&Method::GET, Some(_)) => self.until_stop(self.notices()),
            (&Method::DELETE, Some(session)) => {
                self.server.live.iter().for_each(|live| live.leave(session));
                reply(StatusCode::OK, &json!({}))
            }
            _ => {
                let mut reply = error(StatusCode::METHOD_NOT_ALLOWED, "Send a POST.");
                let allowed = HeaderValue::from_static("POST");
                reply.headers_mut().insert(header::ALLOW, allowed);
                reply
            }
        })
    }

    async fn post(&self, request: Request<Incoming>) -> Result<Reply, Refusal> {
        loopback::check_media_type(request.headers(), JSON)?;
        let (head, body) = request.into_parts();
        let body = loopback::read_body(body, super::LONGEST_MESSAGE).await?;
        let message = Message::glance(&body);
        let call = session_of(&head.headers).and_then(|session| self.calls.hear(session, &message));
        let cancelled = call.as_ref().map(|call| call.token()).unwrap_or_default();
        let answer = self
            .protocol
            .handle(Request::from_parts(head, Full::new(body)));
        let Some(answer) = cancelled.run_until_cancelled(answer).await else {
            let error = super::calling::cancelled();
            let answer = json!({"jsonrpc": "2.0", "id": message.id, "error": error});
            return Ok(reply(StatusCode::OK, &answer));
        };
        let mut answer = answer.map(BodyExt::boxed_unsync);
        if message.method == "initialize" && answer.status().is_success() {
            let session = HeaderValue::try_from(loopback::random_token()).expect("plain letters");
            answer.headers_mut().insert(SESSION, session);
        }
        let is_stream = answer
            .headers()
            .get(header::CONTENT_TYPE)
            .is_some_and(|kind| kind == EVENTS);
        Ok(if is_stream {
            self.until_stop(answer)
        } else {
            answer
        })
    }

    /// The stream on which a client of the older protocol hears that the tool list has changed.
    fn notices(&self) -> Reply {
        let start = (self.server.clone(), self.server.shelf.current());
        let changes = futures_util::stream::unfold(start, async |(server, mut known)| {
            let change = tokio::time::timeout(KEEP_ALIVE, server.list_change(&mut known));
            let event = if change.await.is_ok() {
                LIST_CHANGED
            } else {
                COMMENT
            };
            Some((event, (server, known)))
        });
        let events = futures_util::stream::iter([COMMENT]).chain(changes);
        let frames = events.map(|event| Ok(Frame::data(Bytes::from(event))));
        let reply = Response::builder()
            .header(header::CONTENT_TYPE, EVENTS)
            .header(header::CACHE_CONTROL, "no-cache")
            .header("x-accel-buffering", "no");
        reply
            .body(StreamBody::new(frames).boxed_unsync())
            .expect("fixed headers")
    }

    /// A stream has no end of its own, and would hold up the server's.
    fn until_stop(&self, reply: Reply) -> Reply {
        let stop = self.stop.clone().cancelled_owned();
        reply.map(|body| StreamBody::new(BodyStream::new(body).take_until(stop)).boxed_unsync())
    }
}

fn refused(refusal: Refusal) -> Reply {
    let mut reply = error(refusal.status(), &refusal.to_string());
    if refusal == Refusal::Token {
        let scheme = HeaderValue::from_static("Bearer");
        reply.headers_mut().insert(header::WWW_AUTHENTICATE, scheme);
    }
    reply
}

fn error(status: StatusCode, message: &str) -> Reply {
    let error = rmcp::ErrorData::invalid_request(message.to_owned(), None);
    reply(status, &json!({"jsonrpc": "2.0", "error": error}))
}

fn reply(status: StatusCode, body: &Value) -> Reply {
    let reply = Response::builder()
        .status(status)
        .header(header::CONTENT_TYPE, JSON);
    reply
        .body(Full::from(body.to_string()).boxed_unsync())
        .expect("fixed headers")
}

const SESSION: &str = "mcp-session-id";
const JSON: &str = "application/json";
const EVENTS: &str = "text/event-stream";
const COMMENT: &str = ":\n\n";
const LIST_CHANGED: &str =
    "data: {\"jsonrpc\":\"2.0\",\"method\":\"notifications/tools/list_changed\"}\n\n";
/// Load balancers close a stream that stays silent, commonly after a minute.
const KEEP_ALIVE: std::time::Duration = std::time::Duration::from_secs(20);
