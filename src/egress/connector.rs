//! Opens one connection for hyper: judge, dial, then TLS.

use std::io;
use std::pin::Pin;
use std::sync::{Arc, OnceLock};
use std::task::{Context, Poll};
use std::time::Duration;

use futures_util::future::BoxFuture;
use futures_util::stream::{FuturesUnordered, StreamExt};
use http::Uri;
use hyper::rt::{Read, ReadBufCursor, Write};
use hyper_util::client::legacy::connect::{Connected, Connection};
use hyper_util::rt::TokioIo;
use rustls::pki_types::ServerName;
use rustls::{CertificateError, ClientConfig};
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;
use tokio_util::either::Either;
use url::{Host, Url};

use super::error::root_cause;
use super::guard::{Guard, Judged, endpoint};
use super::network::Network;
use super::{Error, crypto, origin_of};

#[derive(Clone)]
pub struct Connector {
    guard: Arc<Guard>,
    network: Arc<dyn Network>,
    protocols: &'static [&'static str],
    tls: Arc<OnceLock<Result<Arc<ClientConfig>, rustls::Error>>>,
}

pub struct Stream(TokioIo<Either<TcpStream, Box<TlsStream<TcpStream>>>>);

impl Connector {
    /// `protocols` are offered by ALPN, best first.
    pub fn new(
        guard: Arc<Guard>,
        network: Arc<dyn Network>,
        protocols: &'static [&'static str],
    ) -> Self {
        Self {
            guard,
            network,
            protocols,
            tls: Arc::default(),
        }
    }

    async fn connect(self, uri: Uri) -> Result<Stream, Error> {
        let url = Url::parse(&uri.to_string()).map_err(|_| Error::BadUrl("it is malformed"))?;
        let addresses = self.guard.judge(&url).await?;
        let dialled = timeout(CONNECT_DEADLINE, self.dial_any(addresses)).await;
        let dialled = dialled.unwrap_or_else(|_| Err(io::ErrorKind::TimedOut.into()));
        let tcp = dialled.map_err(|error| Error::Connect {
            origin: origin_of(&url),
            reason: root_cause(&error),
        })?;
        if url.scheme() == "http" {
            return Ok(Stream(TokioIo::new(Either::Left(tcp))));
        }
        let (host, _) = endpoint(&url)?;
        let secured = timeout(CONNECT_DEADLINE, self.handshake(host, tcp)).await;
        let secured = secured.unwrap_or_else(|_| Err(io::ErrorKind::TimedOut.into()));
        let tls = secured.map_err(|error| Error::Tls {
            origin: origin_of(&url),
            reason: tls_reason(&error),
        })?;
        Ok(Stream(TokioIo::new(Either::Right(Box::new(tls)))))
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
        let mut config = ClientConfig::builder_with_provider(crypto())
            .with_safe_default_protocol_versions()?
            .with_root_certificates(self.network.roots())
            .with_no_client_auth();
        config.alpn_protocols = self.protocols.iter().map(|&name| name.into()).collect();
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
        match self.0.inner() {
            Either::Right(tls) if tls.get_ref().1.alpn_protocol() == Some(b"h2") => {
                Connected::new().negotiated_h2()
            }
            _ => Connected::new(),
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
        match Pin::new(&mut self.0).poll_read(cx, buffer) {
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
        Pin::new(&mut self.0).poll_write(cx, buffer)
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_shutdown(cx)
    }
}

fn tls_reason(error: &io::Error) -> String {
    use CertificateError as Bad;
    let reason = match error.get_ref().and_then(|inner| inner.downcast_ref()) {
        Some(rustls::Error::InvalidCertificate(problem)) => match problem {
            Bad::Expired | Bad::ExpiredContext { .. } => "its certificate has expired",
            Bad::NotValidYet | Bad::NotValidYetContext { .. } => "its certificate is not valid yet",
            Bad::NotValidForName | Bad::NotValidForNameContext { .. } => {
                "its certificate is for another name"
            }
            Bad::Revoked => "its certificate was revoked",
            _ => "its certificate is self-signed, or not from a trusted issuer",
        },
        Some(rustls::Error::InvalidMessage(_)) => "it does not speak TLS on this port",
        _ => return root_cause(error),
    };
    reason.to_owned()
}

const CONNECT_DEADLINE: Duration = Duration::from_secs(10);
const HEAD_START: Duration = Duration::from_millis(250);
