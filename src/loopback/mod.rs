//! What every HTTP server of wma's needs: a loopback port, and the checks on who calls it.
//!
//! Any web page can make the user's browser send requests to a loopback port. The Host check stops
//! DNS rebinding, the Origin and media type checks stop other pages, and the token stops other
//! users of this machine.

use std::convert::Infallible;
use std::io::{self, ErrorKind};
use std::net::Ipv4Addr;
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use bytes::Bytes;
use http::{HeaderMap, HeaderName, Request, Response, StatusCode, header};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use hyper::body::{Body, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use ring::digest::{SHA256, digest};
use ring::rand::SystemRandom;
use tokio::net::TcpListener;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

/// A port on 127.0.0.1 or, where the user asks, on every IPv4 address.
pub struct Listener {
    socket: TcpListener,
    port: u16,
    is_remote: bool,
}

/// Who may call a listener. It has no `Debug`, so that its token cannot be logged by accident.
#[derive(Clone)]
pub struct Access {
    port: u16,
    is_remote: bool,
    token: String,
}

#[derive(Debug, thiserror::Error)]
pub enum BindError {
    #[error("Port {0} is in use.")]
    Busy(u16),
    #[error("Port {0} cannot be opened: {1}.")]
    Other(u16, io::Error),
}

/// Why a request is turned away. No message quotes the request.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("The Host header does not name this server.")]
    Host,
    #[error("Requests from other origins are not accepted.")]
    Origin,
    #[error("The bearer token is missing or wrong.")]
    Token,
    #[error("The body must be {0}.")]
    MediaType(&'static str),
    #[error("The body is over {} MiB.", .0 >> 20)]
    TooLarge(usize),
    #[error("The body did not arrive whole.")]
    Broken,
}

impl Listener {
    /// Port 0 is any free one.
    pub async fn bind(port: u16) -> Result<Self, BindError> {
        Self::bind_at(Ipv4Addr::LOCALHOST, port).await
    }

    /// For other machines too, under whatever name they know this one by.
    pub async fn bind_remote(port: u16) -> Result<Self, BindError> {
        Self::bind_at(Ipv4Addr::UNSPECIFIED, port).await
    }

    async fn bind_at(address: Ipv4Addr, port: u16) -> Result<Self, BindError> {
        let failed = |error: io::Error| match error.kind() {
            ErrorKind::AddrInUse => BindError::Busy(port),
            _ => BindError::Other(port, error),
        };
        let socket = TcpListener::bind((address, port)).await;
        let socket = socket.map_err(failed)?;
        let port = socket.local_addr().map_err(failed)?.port();
        let is_remote = !address.is_loopback();
        Ok(Self {
            socket,
            port,
            is_remote,
        })
    }

    /// Such as `http://127.0.0.1:1234`.
    pub fn origin(&self) -> String {
        format!("http://{}:{}", Ipv4Addr::LOCALHOST, self.port)
    }

    /// Without a token, a random one is made.
    pub fn access(&self, token: Option<String>) -> Access {
        Access {
            port: self.port,
            is_remote: self.is_remote,
            token: token.unwrap_or_else(random_token),
        }
    }

    /// Answers requests, and never ends. Dropping it closes the port and every connection.
    pub async fn serve<F, B>(self, answer: impl Fn(Request<Incoming>) -> F + Clone + Send + 'static)
    where
        F: Future<Output = Response<B>> + Send + 'static,
        B: Body<Data: Send, Error: std::error::Error + Send + Sync> + Send + 'static,
    {
        self.serve_until(answer, CancellationToken::new()).await;
    }

    /// At `stop` it closes the port, and it ends when the answers under way have been sent.
    pub async fn serve_until<F, B>(
        self,
        answer: impl Fn(Request<Incoming>) -> F + Clone + Send + 'static,
        stop: CancellationToken,
    ) where
        F: Future<Output = Response<B>> + Send + 'static,
        B: Body<Data: Send, Error: std::error::Error + Send + Sync> + Send + 'static,
    {
        let mut connections = JoinSet::new();
        while let Some(accepted) = stop.run_until_cancelled(self.socket.accept()).await {
            let Ok((stream, _)) = accepted else {
                // Usually out of file descriptors, which closing connections will free.
                tokio::time::sleep(ACCEPT_PAUSE).await;
                continue;
            };
            while connections.try_join_next().is_some() {}
            let _ = stream.set_nodelay(true);
            let answer = answer.clone();
            let service = service_fn(move |request| {
                let response = answer(request);
                async { Ok::<_, Infallible>(response.await) }
            });
            // With a timer, a caller that never finishes its headers is cut off.
            let mut http = http1::Builder::new();
            http.timer(TokioTimer::new());
            let connection = http.serve_connection(TokioIo::new(stream), service);
            let stop = stop.clone();
            connections.spawn(async move {
                let mut connection = std::pin::pin!(connection);
                if stop
                    .run_until_cancelled(connection.as_mut())
                    .await
                    .is_none()
                {
                    connection.as_mut().graceful_shutdown();
                    let _ = connection.await;
                }
            });
        }
        drop(self.socket);
        while connections.join_next().await.is_some() {}
    }
}

impl Access {
    pub fn token(&self) -> &str {
        &self.token
    }

    /// For every request: Host names this port, and Origin is absent or that same host.
    ///
    /// A remote listener cannot know its names, so it takes any Host, and then no Origin at all.
    pub fn check_caller(&self, headers: &HeaderMap) -> Result<(), Refusal> {
        if self.is_remote {
            only(headers, header::HOST).ok_or(Refusal::Host)?;
            let is_a_page = headers.contains_key(header::ORIGIN);
            return (!is_a_page).then_some(()).ok_or(Refusal::Origin);
        }
        let is_own = |host: &&str| {
            let (name, port) = host.split_once(':').unwrap_or((host, "80"));
            (name == "127.0.0.1" || name.eq_ignore_ascii_case("localhost"))
                && port == self.port.to_string()
        };
        let host = only(headers, header::HOST).filter(is_own);
        let own = format!("http://{}", host.ok_or(Refusal::Host)?);
        let is_same = only(headers, header::ORIGIN).is_some_and(|o| o.eq_ignore_ascii_case(&own));
        let is_allowed = is_same || !headers.contains_key(header::ORIGIN);
        is_allowed.then_some(()).ok_or(Refusal::Origin)
    }

    /// Compares digests, so that the time taken says nothing of the token.
    pub fn check_token(&self, headers: &HeaderMap) -> Result<(), Refusal> {
        let hash = |text: &str| digest(&SHA256, text.as_bytes());
        let given = only(headers, header::AUTHORIZATION).and_then(|value| value.split_once(' '));
        let is_right = given.is_some_and(|(scheme, token)| {
            scheme.eq_ignore_ascii_case("bearer")
                && hash(token.trim()).as_ref() == hash(&self.token).as_ref()
        });
        is_right.then_some(()).ok_or(Refusal::Token)
    }
}

/// Name a type that a form cannot send, such as `application/json`.
pub fn check_media_type(headers: &HeaderMap, wanted: &'static str) -> Result<(), Refusal> {
    let given = only(headers, header::CONTENT_TYPE).and_then(|v| v.parse::<mime::Mime>().ok());
    let is_wanted = given.is_some_and(|given| given.essence_str() == wanted);
    is_wanted.then_some(()).ok_or(Refusal::MediaType(wanted))
}

/// A body of at most `limit` bytes. One that declares more is refused unread.
pub async fn read_body(body: Incoming, limit: usize) -> Result<Bytes, Refusal> {
    if body.size_hint().lower() > limit as u64 {
        return Err(Refusal::TooLarge(limit));
    }
    match Limited::new(body, limit).collect().await {
        Ok(whole) => Ok(whole.to_bytes()),
        Err(error) if error.is::<LengthLimitError>() => Err(Refusal::TooLarge(limit)),
        Err(_) => Err(Refusal::Broken),
    }
}

impl Refusal {
    pub fn status(self) -> StatusCode {
        match self {
            Self::Host | Self::Origin => StatusCode::FORBIDDEN,
            Self::Token => StatusCode::UNAUTHORIZED,
            Self::MediaType(_) => StatusCode::UNSUPPORTED_MEDIA_TYPE,
            Self::TooLarge(_) => StatusCode::PAYLOAD_TOO_LARGE,
            Self::Broken => StatusCode::BAD_REQUEST,
        }
    }
}

/// A header that was given exactly once.
fn only(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    let mut values = headers.get_all(name).into_iter();
    let first = values.next().filter(|_| values.next().is_none());
    first?.to_str().ok()
}

pub fn random_token() -> String {
    let bytes = ring::rand::generate::<[u8; 24]>(&SystemRandom::new());
    BASE64_URL_SAFE_NO_PAD.encode(bytes.expect("the system's random source").expose())
}

const ACCEPT_PAUSE: Duration = Duration::from_millis(50);

#[cfg(test)]
mod tests {
    use super::*;

    fn access() -> Access {
        Access {
            port: 4000,
            is_remote: false,
            token: "right".to_owned(),
        }
    }

    fn headers(lines: &str) -> HeaderMap {
        let pairs = lines.lines().filter_map(|line| line.split_once(": "));
        pairs
            .map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap()))
            .collect()
    }

    #[test]
    fn only_this_port_and_its_own_pages_are_callers() {
        let check = |lines: &str| access().check_caller(&headers(lines));
        assert_eq!(check("host: 127.0.0.1:4000"), Ok(()));
        let own = "host: LOCALHOST:4000\norigin: http://localhost:4000";
        assert_eq!(check(own), Ok(()));
        for lines in [
            "",
            "host: 127.0.0.1",
            "host: 127.0.0.1:4001",
            "host: localhost.other.test:4000",
            "host: other.test:4000\norigin: http://other.test:4000",
            "host: 127.0.0.1:4000\nhost: other.test",
        ] {
            assert_eq!(check(lines), Err(Refusal::Host), "{lines}");
        }
        for origin in [
            "null",
            "http://127.0.0.1:4001",
            "https://127.0.0.1:4000",
            "http://127.0.0.1:4000.other.test",
            "http://127.0.0.1:4000\norigin: null",
        ] {
            let lines = format!("host: 127.0.0.1:4000\norigin: {origin}");
            assert_eq!(check(&lines), Err(Refusal::Origin), "{origin}");
        }
    }

    #[test]
    fn only_the_whole_bearer_token_passes() {
        let check = |value| access().check_token(&headers(&format!("authorization: {value}")));
        assert_eq!(check("bearer right"), Ok(()));
        for value in ["", "right", "Bearer ", "Bearer righ", "Basic right"] {
            assert_eq!(check(value), Err(Refusal::Token), "{value}");
        }
        assert_ne!(random_token(), random_token());
    }
}
