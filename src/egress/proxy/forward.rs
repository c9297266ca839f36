//! Answers one request from the browser, as the gate decides.

use std::time::Duration;

use bytes::Bytes;
use http::header::{CACHE_CONTROL, CONTENT_TYPE, HeaderValue, SEC_WEBSOCKET_EXTENSIONS};
use http::{Method, Request, Response, StatusCode};
use http_body_util::{BodyExt, Either, Full, Limited};
use hyper::body::Incoming;
use hyper::upgrade::OnUpgrade;
use tokio::time::timeout;
use url::Url;

use super::issuing::Issuing;
use super::tap::Tap;
use super::{Context, Decision, Interest, Observer, target, websocket};
use crate::egress::body::{BODY_LIMIT, Collector};
use crate::egress::upstream::Repeat;
use crate::egress::{Error, Outgoing, headers, origin_of};
use crate::outcome::failure::Code;

pub type Reply = Response<Either<Tap, Full<Bytes>>>;

pub async fn answer(
    mut request: Request<Incoming>,
    tunnel: Option<&Url>,
    context: &Context,
) -> Reply {
    let upgrade = hyper::upgrade::on(&mut request);
    let (mut head, body) = request.into_parts();
    if head.method == Method::CONNECT {
        return refusal("A tunnel cannot hold another tunnel.");
    }
    let url = match target::url_of(&head, tunnel) {
        Ok(url) => url,
        Err(error) => return failure(&error),
    };
    let upload = Limited::new(body, BODY_LIMIT).collect();
    let Ok(Ok(body)) = timeout(context.egress.0.deadline, upload).await else {
        return refusal("The request's body is over 16 MiB, or did not arrive whole.");
    };
    headers::join_cookies(&mut head.headers);
    let request = Outgoing {
        method: head.method,
        url,
        headers: head.headers,
        body: Some(body.to_bytes()).filter(|body| !body.is_empty()),
    };
    decided(request, upgrade, context).await
}

pub async fn decided(request: Outgoing, upgrade: OnUpgrade, context: &Context) -> Reply {
    match context.gate.decide(&request).await {
        Decision::Forward { headers, observer } => {
            forward(Outgoing { headers, ..request }, upgrade, observer, context).await
        }
        Decision::Answer(answer) => answer.map(text),
        Decision::Hold if request.is_navigation() => own(StatusCode::NO_CONTENT, "held", PLAIN, ""),
        Decision::Hold => own(StatusCode::FORBIDDEN, "held", "application/json", HELD),
        Decision::Refuse(reason) => refusal(&reason),
        Decision::Drop => own(StatusCode::FORBIDDEN, "dropped", PLAIN, ""),
    }
}

/// 403 for what wma refused, and 502 for what the site did not answer.
pub fn failure(error: &Error) -> Reply {
    let message = format!("{error} {}", error.suggestion());
    match error.code() {
        Code::Refused => refusal(&message),
        _ => own(StatusCode::BAD_GATEWAY, "failed", PLAIN, &message),
    }
}

pub fn text(body: String) -> Either<Tap, Full<Bytes>> {
    Either::Right(Full::from(body))
}

async fn forward(
    mut request: Outgoing,
    upgrade: OnUpgrade,
    mut observer: Option<Box<dyn Observer>>,
    context: &Context,
) -> Reply {
    // A compressed message could not be read.
    request.headers.remove(SEC_WEBSOCKET_EXTENSIONS);
    let keyring = context.egress.keyring();
    if !request.is_websocket() && keyring.renewal(&request).is_some() {
        observer = Some(Issuing::around(observer, keyring));
    }
    let mut response = match send(&mut request, context).await {
        Ok(response) => response,
        Err(error) => {
            if let Some(observer) = &mut observer {
                observer.failed(&error);
            }
            return failure(&error);
        }
    };
    let site_upgrade = hyper::upgrade::on(&mut response);
    let (mut head, body) = response.into_parts();
    headers::keep_end_to_end(&mut head.headers);
    let collector = Collector::new(&head.headers, BODY_LIMIT);
    let interest = observer
        .as_mut()
        .map(|observer| observer.head(head.status.as_u16(), &mut head.headers));
    let body = if head.status == StatusCode::SWITCHING_PROTOCOLS {
        headers::mark_websocket(&mut head.headers);
        let relay = websocket::relay(upgrade, site_upgrade, observer);
        context.tasks.spawn(relay);
        text(String::new())
    } else {
        let collector = (interest == Some(Interest::Body)).then_some(collector);
        Either::Left(Tap::new(body, observer, collector))
    };
    let mut reply = Response::new(body);
    *reply.status_mut() = head.status;
    *reply.headers_mut() = head.headers;
    reply
}

async fn send(request: &mut Outgoing, context: &Context) -> Result<Response<Incoming>, Error> {
    if !context.intercepts {
        return exchange(request, context).await;
    }
    let keyring = context.egress.keyring();
    let standing = keyring.admit(request)?;
    let response = exchange(request, context).await?;
    keyring.learn(
        request,
        standing,
        response.status().as_u16(),
        response.headers(),
    );
    Ok(response)
}

async fn exchange(request: &Outgoing, context: &Context) -> Result<Response<Incoming>, Error> {
    let origin = origin_of(&request.url);
    let upstream = &context.egress.0.upstream;
    let sending = async {
        match context.gate.asks_for_content(request) {
            true => upstream.send(request, Repeat::IfClosed).await,
            false => upstream.send_incidental(request, Repeat::IfClosed).await,
        }
    };
    match timeout(HEAD_DEADLINE, sending).await {
        Ok(Ok(response)) if response.status() == 101 && !request.is_websocket() => {
            let reason = "it switched protocols unasked".to_owned();
            Err(Error::Broken { origin, reason })
        }
        Ok(result) => result,
        Err(_) => Err(Error::Timeout { origin }),
    }
}

fn refusal(reason: &str) -> Reply {
    own(StatusCode::FORBIDDEN, "refused", PLAIN, reason)
}

/// An answer of the proxy's own making.
fn own(status: StatusCode, outcome: &'static str, kind: &'static str, body: &str) -> Reply {
    let mut reply = Response::new(text(body.to_owned()));
    *reply.status_mut() = status;
    let headers = reply.headers_mut();
    headers.insert(headers::REFUSAL, HeaderValue::from_static(outcome));
    headers.insert(CONTENT_TYPE, HeaderValue::from_static(kind));
    headers.insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
    reply
}

/// Long enough for a long poll.
const HEAD_DEADLINE: Duration = Duration::from_secs(120);
const PLAIN: &str = "text/plain; charset=utf-8";
const HELD: &str = r#"{"error":"wma held this request because it might change something."}"#;
