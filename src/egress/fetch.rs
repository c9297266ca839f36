//! The replay client: one request, followed through its redirects to a whole body.

use std::time::Duration;

use bytes::Bytes;
use http::Method;
use http::header::{self, HeaderMap, HeaderValue};
use http_body_util::BodyExt;
use hyper::body::Body;
use tokio::time::{Instant, timeout, timeout_at};
use url::Url;

use super::body::{BODY_LIMIT, CODINGS, Collector, Ending};
use super::error::root_cause;
use super::upstream::Repeat;
use super::{Egress, Error, headers, origin_of, redirect};

/// A request, from a tool or from the browser. A WebSocket's URL has the scheme http or https.
#[derive(Debug, Clone)]
pub struct Outgoing {
    pub method: Method,
    pub url: Url,
    pub headers: HeaderMap,
    pub body: Option<Bytes>,
}

#[derive(Debug, Clone)]
pub struct Fetched {
    /// After redirects.
    pub url: Url,
    pub status: u16,
    pub headers: HeaderMap,
    /// Decompressed.
    pub body: Bytes,
}

/// Why a write has no answer.
#[derive(Debug)]
pub enum Undelivered {
    /// The site cannot have got it.
    NotSent(Error),
    /// The site got it, or may have.
    Lost(Error),
}

impl Outgoing {
    pub fn get(url: Url) -> Self {
        Self {
            method: Method::GET,
            url,
            headers: HeaderMap::new(),
            body: None,
        }
    }

    pub fn is_websocket(&self) -> bool {
        self.method == Method::GET
            && headers::list(&self.headers, header::UPGRADE).any(|name| name == "websocket")
    }

    /// Whether a page asks for it in case it is needed later. Browsers and routers say so in a header.
    pub fn is_prefetch(&self) -> bool {
        self.headers.iter().any(|(name, value)| {
            let purpose = name.as_str().ends_with("purpose").then(|| value.as_bytes());
            name.as_str().ends_with("prefetch")
                || purpose.is_some_and(|p| p.starts_with(b"prefetch"))
        })
    }

    /// Whether a browser sent it to load a page or a frame.
    pub fn is_navigation(&self) -> bool {
        match self.headers.get("sec-fetch-mode") {
            Some(mode) => mode == "navigate",
            // Plain http origins get no Sec-Fetch headers.
            None => self.headers.contains_key(header::UPGRADE_INSECURE_REQUESTS),
        }
    }
}

impl Egress {
    /// Sends a request and follows its redirects. Each hop passes the guard and robots.txt.
    pub async fn fetch(&self, request: Outgoing) -> Result<Fetched, Error> {
        self.follow(request, Repeat::IfClosed, None, &mut 0).await
    }

    /// As [`Self::fetch`], for a documented API: its own terms apply at its origin, not robots.txt.
    pub async fn call_api(&self, request: Outgoing) -> Result<Fetched, Error> {
        let api = Some(request.url.origin());
        self.follow(request, Repeat::IfClosed, api, &mut 0).await
    }

    /// As [`Self::fetch`], for a request that is never repeated. Also says if it was redirected.
    pub async fn deliver(&self, request: Outgoing) -> Result<(Fetched, bool), Undelivered> {
        self.robots(&request.url)
            .await
            .map_err(Undelivered::NotSent)?;
        let mut answers = 0;
        match self
            .follow(request, Repeat::Never, None, &mut answers)
            .await
        {
            Ok(fetched) => Ok((fetched, answers > 1)),
            Err(error @ (Error::Broken { .. } | Error::Timeout { .. })) => {
                Err(Undelivered::Lost(error))
            }
            Err(error) if answers > 0 => Err(Undelivered::Lost(error)),
            Err(error) => Err(Undelivered::NotSent(error)),
        }
    }

    async fn follow(
        &self,
        mut request: Outgoing,
        repeat: Repeat,
        api: Option<url::Origin>,
        answers: &mut usize,
    ) -> Result<Fetched, Error> {
        let mut time_left = self.0.deadline;
        let limit = if api.is_some() { API_LIMIT } else { BODY_LIMIT };
        for _ in 0..=MOST_REDIRECTS {
            if api != Some(request.url.origin()) {
                self.robots(&request.url).await?;
            }
            let carrying = self.add_credentials(&request).await?;
            let sent = carrying.request.clone();
            let (answer, ending) = self.hop(sent, limit, &mut time_left, repeat).await?;
            *answers += 1;
            self.keep_credentials(carrying, &answer);
            let origin = origin_of(&answer.url);
            match redirect::follow(&request, answer.status, &answer.headers)? {
                Some(next) => request = next,
                None if ending == Ending::TooLarge => return Err(Error::TooLarge { origin }),
                None if ending == Ending::Undecodable => return Err(Error::Undecodable { origin }),
                None => return Ok(answer),
            }
        }
        let origin = origin_of(&request.url);
        Err(Error::RedirectLoop { origin })
    }

    /// One paced request and its answer. The wait for a turn is not taken from `time_left`.
    pub(super) async fn hop(
        &self,
        mut request: Outgoing,
        limit: usize,
        time_left: &mut Duration,
        repeat: Repeat,
    ) -> Result<(Fetched, Ending), Error> {
        self.pace_request(&request.url).await;
        let codings = HeaderValue::from_static(CODINGS);
        request.headers.insert(header::ACCEPT_ENCODING, codings);
        let any = HeaderValue::from_static("*/*");
        request.headers.entry(header::ACCEPT).or_insert(any);
        let started = Instant::now();
        let answer = timeout(*time_left, self.exchange(&request, limit, repeat)).await;
        *time_left = time_left.saturating_sub(started.elapsed());
        answer.map_err(|_| Error::Timeout {
            origin: origin_of(&request.url),
        })?
    }

    async fn exchange(
        &self,
        request: &Outgoing,
        limit: usize,
        repeat: Repeat,
    ) -> Result<(Fetched, Ending), Error> {
        let (head, incoming) = self.0.upstream.send(request, repeat).await?.into_parts();
        let mut headers = head.headers;
        let mut collector = Collector::new(&headers, limit);
        let ending = if is_event_stream(&headers) {
            read_events(incoming, &mut collector).await
        } else {
            let read = read_all(incoming, &mut collector).await;
            read.map_err(|error| Error::Broken {
                origin: origin_of(&request.url),
                reason: root_cause(&error),
            })?
        };
        let (body, ending) = collector.finish(ending);
        headers::keep_end_to_end(&mut headers);
        headers.remove(header::CONTENT_ENCODING);
        headers.remove(header::CONTENT_LENGTH);
        let fetched = Fetched {
            url: request.url.clone(),
            status: head.status.as_u16(),
            headers,
            body,
        };
        Ok((fetched, ending))
    }
}

pub(super) fn is_event_stream(headers: &HeaderMap) -> bool {
    headers::list(headers, header::CONTENT_TYPE).any(|kind| kind.starts_with("text/event-stream"))
}

pub(super) async fn read_all<B: Body<Data = Bytes> + Unpin>(
    mut body: B,
    collector: &mut Collector,
) -> Result<Ending, B::Error> {
    while !collector.is_over_limit() {
        let Some(frame) = body.frame().await else {
            return Ok(Ending::Complete);
        };
        collector.push(&frame?.into_data().unwrap_or_default());
    }
    Ok(Ending::TooLarge)
}

/// An event stream need never end, so it is read until it goes quiet or its time is up.
pub(super) async fn read_events(
    mut body: impl Body<Data = Bytes> + Unpin,
    collector: &mut Collector,
) -> Ending {
    let deadline = Instant::now() + STREAM_DEADLINE;
    let mut until = deadline;
    while !collector.is_over_limit() && Instant::now() < deadline {
        match timeout_at(until, body.frame()).await {
            Ok(Some(Ok(frame))) => collector.push(&frame.into_data().unwrap_or_default()),
            Ok(None) => return Ending::Complete,
            Ok(Some(Err(_))) | Err(_) => break,
        }
        until = deadline.min(Instant::now() + STREAM_QUIET);
    }
    Ending::CutOff
}

pub const MOST_REDIRECTS: usize = 10;
/// A registry has a package's readme only in the document that holds all its versions.
const API_LIMIT: usize = 8 * BODY_LIMIT;
const STREAM_DEADLINE: Duration = Duration::from_secs(5);
const STREAM_QUIET: Duration = Duration::from_secs(1);
