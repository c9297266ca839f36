//! How the proxy's caller decides on each request, and watches what becomes of it.

use bytes::Bytes;
use futures_util::future::BoxFuture;
use http::{HeaderMap, Response};

use crate::egress::{Ending, Error, Outgoing};

pub trait Gate: Send + Sync + 'static {
    /// Called with the whole request, before any DNS lookup. Robots rules and pacing are the
    /// gate's to apply. The future is dropped if the browser gives up on the request.
    fn decide<'a>(&'a self, request: &'a Outgoing) -> BoxFuture<'a, Decision>;

    /// Whether it asks for a document or for data. No other answer can pause its origin.
    fn asks_for_content(&self, _request: &Outgoing) -> bool {
        true
    }
}

pub enum Decision {
    /// Sends it on, if the guard agrees.
    Forward {
        /// The request's headers, edited or not.
        headers: HeaderMap,
        observer: Option<Box<dyn Observer>>,
    },
    /// The gate answers in the site's place, and nothing is dialled.
    Answer(Response<String>),
    /// The site never sees it. A navigation gets 204, so that the page stays, and the rest 403.
    Hold,
    /// Answers 403 with this reason.
    Refuse(String),
    /// Answers with an empty 403. For the browser's own background traffic.
    Drop,
}

/// Watches one forwarded exchange, and is dropped when that is over, however it ends.
///
/// It hears `failed`, or `head` and then `body` if it asked for that. It hears nothing if the
/// browser gives up before the head arrives.
pub trait Observer: Send + 'static {
    /// The guard refused the request, or no response came.
    fn failed(&mut self, error: &Error);

    /// The response's head, which may be edited before the browser gets it.
    fn head(&mut self, status: u16, headers: &mut HeaderMap) -> Interest;

    /// The decompressed body, at most 16 MiB of it. Called before the browser gets the last byte.
    fn body(&mut self, body: Bytes, ending: Ending);

    /// Asked for each message that the page sends on a WebSocket, with its text unless it is
    /// binary. `false` drops it. Later messages wait for the answer.
    fn may_send<'a>(&'a mut self, _message: Option<&'a str>) -> BoxFuture<'a, bool> {
        Box::pin(async { true })
    }
}

/// How much of a response an observer wants.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Interest {
    HeadOnly,
    Body,
}
