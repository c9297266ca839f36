//! Opens one connection for hyper: judge, dial (the site, or the upstream proxy), then TLS.

use std::io;
use std::pin::Pin;
use std::sync::{Arc, OnceLock};
use std::task::{Context, Poll};
use std::time::Duration;

use bytes::Bytes;
use futures_util::future::BoxFuture;
use futures_util::stream::{FuturesUnordered, StreamExt};
use http::{Request, Uri, header};
use http_body_util::Empty;
use hyper::rt::{Read, ReadBufCursor, Write};
use hyper_util::client::legacy::connect::{Connected, Connection};
use hyper_util::rt::TokioIo;
use rustls::ClientConfig;
use rustls::pki_types::ServerName;
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;
use tokio_util::either::Either;
use url::{Host, Url};

use super::error::root_cause;
use super::guard::{Guard, Judged, endpoint, grant_for};
use super::network::Network;
use super::settings::looks_public;
use super::{Error, Settings, UpstreamProxy, origin_of, tls};

#[derive(Clone)]
pub struct Connector {
    guard: Arc<Guard>,
    network: Arc<dyn Network>,
    settings: Arc<Settings>,
    purpose: Purpose,
    tls: Arc<OnceLock<Result<Arc<ClientConfig>, rustls::Error>>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Requests,
    WebSocket,
}

pub struct Stream {
    io: TokioIo<Either<TcpStream, Box<TlsStream<TcpStream>>>>,
    /// Its other end is a proxy that reads each request.
    is_relayed: bool,
}

impl Connector {
    pub fn new(
        guard: Arc<Guard>,
        network: Arc<dyn Network>,
        settings: &Settings,
        purpose: Purpose,
    ) -> Self {
        Self {
            guard,
            network,
            settings: Arc::new(settings.clone()),
            purpose,
            tls: Arc::default(),
        }
    }

    async fn connect(self, uri: Uri) -> Result<Stream, Error> {
        let url = Url::parse(&uri.to_string()).map_err(|_| Error::BadUrl("it is malformed"))?;
        let is_plain = url.scheme() == "http";
        let is_relayed =
            self.settings.proxy.is_some() && is_plain && self.purpose == Purpose::Requests;
        let tcp = match &self.settings.proxy {
            Some(proxy) if is_relayed => self.dial_proxy(proxy, &url).await?,
            _ => self.reach(&url).await?,
        };
        if is_plain {
            let io = TokioIo::new(Either::Left(tcp));
            return Ok(Stream { io, is_relayed });
        }
        let (host, _) = endpoint(&url)?;
        let secured = timeout(CONNECT_DEADLINE, self.handshake(host, tcp)).await;
        let secured = secured.unwrap_or_else(|_| Err(io::ErrorKind::TimedOut.into()));
        let stream = secured.map_err(|error| Error::Tls {
            origin: origin_of(&url),
            reason: tls::reason(&error),
        })?;
        let io = TokioIo::new(Either::Right(Box::new(stream)));
        Ok(Stream { io, is_relayed })
    }

    /// A connection whose other end is the URL's origin, with nothing said on it yet.
    pub async fn reach(&self, url: &Url) -> Result<TcpStream, Error> {
        let Some(proxy) = &self.settings.proxy else {
            return self.dial(&self.guard, url).await;
        };
        let tcp = self.dial_proxy(proxy, url).await?;
        let opened = timeout(CONNECT_DEADLINE, tunnel(proxy, tcp, url)).await;
        opened.map_err(|_| proxy.failure("it did not answer in time"))?
    }

    async fn dial(&self, guard: &Guard, url: &Url) -> Result<TcpStream, Error> {
        let addresses = guard.judge(url).await?;
        let dialled = timeout(CONNECT_DEADLINE, self.dial_any(addresses)).await;
        let dialled = dialled.unwrap_or_else(|_| Err(io::ErrorKind::TimedOut.into()));
        dialled.map_err(|error| Error::Connect {
            origin: origin_of(url),
            reason: root_cause(&error),
        })
    }

    /// The site is judged first. The proxy's grant is in a guard of its own, which no page can use.
    async fn dial_proxy(&self, proxy: &UpstreamProxy, site: &Url) -> Result<TcpStream, Error> {
        match self.guard.judge(site).await {
            // On many company networks, only the proxy can resolve outside names.
            Err(Error::Dns { host, .. }) if looks_public(&host) => {}
            judged => drop(judged?),
        }
        let dialled = async {
            let grant = grant_for(&*self.network, &proxy.url).await?;
            let guard = Guard::new(self.network.clone(), grant.into_iter().collect())?;
            self.dial(&guard, &proxy.url).await
        };
        dialled.await.map_err(|error| match error {
            Error::Connect { reason, .. } => proxy.failure(reason),
            Error::Dns { .. } => proxy.failure("its name could not be resolved"),
            other => other,
        })
    }

    /// Tries the next address as soon as one fails or is slow, and keeps the first to connect.
    async fn dial_any(&self, addresses: Vec<Judged>) -> io::Result<TcpStream> {
        let mut untried = addresses.into_iter();
        let mut attempts = FuturesUnordered::new();
        let mut first_error = None;
        loop {
            attempts.extend(untried.next().map(|address| self.network.dial(address)));
            match timeout(HEAD_START, attempts.next()).await {
                Ok(Some(Ok(tcp))) => return tcp.set_nodelay(true).map(|()| tcp),
                Ok(Some(Err(error))) => first_error = first_error.or(Some(error)),
                Ok(None) => return Err(first_error.unwrap_or(io::ErrorKind::NotFound.into())),
                Err(_slow) => {}
            }
        }
    }

    async fn handshake(
        &self,
        host: Host<&str>,
        tcp: TcpStream,
    ) -> io::Result<TlsStream<TcpStream>> {
        let name = match host {
            Host::Domain(name) => {
                ServerName::try_from(name.to_owned()).map_err(io::Error::other)?
            }
            Host::Ipv4(address) => address.into(),
            Host::Ipv6(address) => address.into(),
        };
        let config = self.tls.get_or_init(|| self.tls_config()).clone();
        let connector = TlsConnector::from(config.map_err(io::Error::other)?);
        connector.connect(name, tcp).await
    }

    fn tls_config(&self) -> Result<Arc<ClientConfig>, rustls::Error> {
        let mut config = tls::config(self.network.roots(), &self.settings.authorities)?;
        config.alpn_protocols = match self.purpose {
            Purpose::Requests => vec!["h2".into(), "http/1.1".into()],
            Purpose::WebSocket => vec!["http/1.1".into()],
        };
        Ok(Arc::new(config))
    }
}

impl tower_service::Service<Uri> for Connector {
    type Response = Stream;
    type Error = Error;
    type Future = BoxFuture<'static, Result<Stream, Error>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Error>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, uri: Uri) -> Self::Future {
        Box::pin(self.clone().connect(uri))
    }
}

impl Connection for Stream {
    fn connected(&self) -> Connected {
        match self.io.inner() {
            Either::Right(tls) if tls.get_ref().1.alpn_protocol() == Some(b"h2") => {
                Connected::new().negotiated_h2()
            }
            _ => Connected::new().proxy(self.is_relayed),
        }
    }
}

impl Read for Stream {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: ReadBufCursor<'_>,
    ) -> Poll<io::Result<()>> {
        // Many servers close without TLS's goodbye. HTTP framing still notices a short body.
        match Pin::new(&mut self.io).poll_read(cx, buffer) {
            Poll::Ready(Err(e)) if e.kind() == io::ErrorKind::UnexpectedEof => Poll::Ready(Ok(())),
            other => other,
        }
    }
}

impl Write for Stream {
    fn poll_write(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.io).poll_write(cx, buffer)
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.io).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.io).poll_shutdown(cx)
    }
}

/// Asks the proxy to join its connection to the site.
async fn tunnel(proxy: &UpstreamProxy, tcp: TcpStream, site: &Url) -> Result<TcpStream, Error> {
    let (host, port) = endpoint(site)?;
    let authority = format!("{host}:{port}");
    let mut request = Request::connect(&authority).header(header::HOST, &authority);
    if let Some(login) = &proxy.authorization {
        request = request.header(header::PROXY_AUTHORIZATION, login);
    }
    let request = request.body(Empty::<Bytes>::new());
    let request = request.map_err(|_| Error::BadUrl("it is malformed"))?;
    let broken = |error: hyper::Error| proxy.failure(root_cause(&error));
    let handshake = hyper::client::conn::http1::handshake(TokioIo::new(tcp));
    let (mut sender, connection) = handshake.await.map_err(broken)?;
    tokio::spawn(connection.with_upgrades());
    let response = sender.send_request(request).await.map_err(broken)?;
    if !response.status().is_success() {
        return Err(proxy.refusal(response.status().as_u16()));
    }
    let upgraded = hyper::upgrade::on(response).await.map_err(broken)?;
    let parts = upgraded.downcast::<TokioIo<TcpStream>>();
    Ok(parts.expect("the stream given above").io.into_inner())
}

const CONNECT_DEADLINE: Duration = Duration::from_secs(10);
const HEAD_START: Duration = Duration::from_millis(250);
