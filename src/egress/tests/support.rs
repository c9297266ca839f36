use std::collections::{HashMap, VecDeque};
use std::convert::Infallible;
use std::io;
use std::net::{IpAddr, SocketAddr};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use bytes::Bytes;
use futures_util::future::BoxFuture;
use futures_util::{Stream, StreamExt};
use http::{HeaderName, Request, Response};
use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{BodyExt, Full, StreamBody};
use hyper::body::{Frame, Incoming};
use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo};
use hyper_util::server::conn::auto;
use rcgen::{CertificateParams, KeyPair};
use rustls::pki_types::{CertificateDer, PrivatePkcs8KeyDer};
use rustls::{RootCertStore, ServerConfig};
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::TlsAcceptor;
use tokio_util::either::Either;
use url::Url;

use crate::egress::guard::Judged;
use crate::egress::network::Network;
use crate::egress::{DEADLINE, Egress, Error, Fetched, Grant, Outgoing, Settings, crypto, lock};

pub type Reply = Response<UnsyncBoxBody<Bytes, Infallible>>;

/// Records each lookup and dial. An address with no route is refused, with no socket opened.
#[derive(Default)]
pub struct FakeNetwork {
    answers: Mutex<HashMap<String, VecDeque<Vec<IpAddr>>>>,
    routes: Mutex<HashMap<SocketAddr, SocketAddr>>,
    trusted: Mutex<Vec<CertificateDer<'static>>>,
    grants: Mutex<Vec<Grant>>,
    pub lookups: Mutex<Vec<String>>,
    pub dials: Mutex<Vec<SocketAddr>>,
}

/// A loopback server that keeps every request it gets.
#[derive(Clone)]
pub struct Site {
    pub address: SocketAddr,
    seen: Arc<Mutex<Vec<Request<Bytes>>>>,
}

pub struct Identity {
    pub certificate: CertificateDer<'static>,
    pub acceptor: TlsAcceptor,
}

impl FakeNetwork {
    pub fn new() -> Arc<Self> {
        Arc::default()
    }

    /// Queues one DNS answer. The last one is repeated.
    pub fn answer(&self, name: &str, addresses: &[&str]) {
        let addresses = addresses.iter().map(|a| a.parse().unwrap()).collect();
        let mut answers = lock(&self.answers);
        answers.entry(name.into()).or_default().push_back(addresses);
    }

    pub fn route(&self, from: &str, to: SocketAddr) {
        lock(&self.routes).insert(from.parse().unwrap(), to);
    }

    pub fn grant(&self, origin: &str, address: &str) {
        lock(&self.grants).push(Grant {
            origin: origin.into(),
            addresses: vec![address.parse().unwrap()],
        });
    }

    /// Makes a server a granted origin, so that it is not paced.
    pub fn host(&self, origin: &str, server: SocketAddr) {
        let address = format!("10.0.0.{}", lock(&self.grants).len() + 1);
        let port = url(origin).port_or_known_default().unwrap();
        self.grant(origin, &address);
        self.route(&format!("{address}:{port}"), server);
    }

    pub fn trust(&self, identity: &Identity) {
        lock(&self.trusted).push(identity.certificate.clone());
    }

    pub fn egress(self: &Arc<Self>) -> Egress {
        self.egress_within(DEADLINE)
    }

    pub fn egress_within(self: &Arc<Self>, deadline: Duration) -> Egress {
        self.egress_with(&Settings::default(), deadline)
    }

    pub fn egress_with(self: &Arc<Self>, settings: &Settings, deadline: Duration) -> Egress {
        Egress::over(self.clone(), lock(&self.grants).clone(), settings, deadline).unwrap()
    }

    pub fn dialled(&self) -> Vec<String> {
        lock(&self.dials).iter().map(ToString::to_string).collect()
    }

    pub fn is_untouched(&self) -> bool {
        lock(&self.lookups).is_empty() && lock(&self.dials).is_empty()
    }
}

impl Network for FakeNetwork {
    /// A name with no answer queued never resolves.
    fn resolve<'a>(&'a self, name: &'a str) -> BoxFuture<'a, Result<Vec<IpAddr>, String>> {
        lock(&self.lookups).push(name.into());
        match lock(&self.answers).get_mut(name) {
            Some(queue) => {
                let answer = queue[0].clone();
                queue.drain(..usize::from(queue.len() > 1));
                Box::pin(async { Ok(answer) })
            }
            None => Box::pin(std::future::pending()),
        }
    }

    fn dial(&self, address: Judged) -> BoxFuture<'_, io::Result<TcpStream>> {
        lock(&self.dials).push(address.address());
        match lock(&self.routes).get(&address.address()) {
            Some(&server) => Box::pin(TcpStream::connect(server)),
            None => Box::pin(async { Err(io::ErrorKind::ConnectionRefused.into()) }),
        }
    }

    fn roots(&self) -> RootCertStore {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(lock(&self.trusted).clone());
        roots
    }
}

impl Site {
    /// A site with no robots.txt.
    pub async fn new(handler: impl Fn(&Request<Bytes>) -> Reply + Send + Sync + 'static) -> Self {
        Self::serve(None, move |request| match request.uri().path() {
            "/robots.txt" => reply(404, &[], ""),
            _ => handler(request),
        })
        .await
    }

    pub async fn plain() -> Self {
        Self::new(|_| reply(200, &[], "hello")).await
    }

    pub async fn serve(
        identity: Option<&Identity>,
        handler: impl Fn(&Request<Bytes>) -> Reply + Send + Sync + 'static,
    ) -> Self {
        let (listener, address) = listen().await;
        let site = Self {
            address,
            seen: Arc::default(),
        };
        let (seen, handler) = (site.seen.clone(), Arc::new(handler));
        let service = service_fn(move |request: Request<Incoming>| {
            let (seen, handler) = (seen.clone(), handler.clone());
            async move {
                let (head, body) = request.into_parts();
                let request = Request::from_parts(head, body.collect().await?.to_bytes());
                let reply = handler(&request);
                lock(&seen).push(request);
                Ok::<_, hyper::Error>(reply)
            }
        });
        let acceptor = identity.map(|identity| identity.acceptor.clone());
        tokio::spawn(async move {
            while let Ok((tcp, _)) = listener.accept().await {
                let (acceptor, service) = (acceptor.clone(), service.clone());
                tokio::spawn(async move {
                    let stream = match acceptor {
                        Some(acceptor) => Either::Left(acceptor.accept(tcp).await.ok()?),
                        None => Either::Right(tcp),
                    };
                    let server = auto::Builder::new(TokioExecutor::new());
                    server
                        .serve_connection(TokioIo::new(stream), service)
                        .await
                        .ok()
                });
            }
        });
        site
    }

    pub fn seen(&self) -> Vec<Request<Bytes>> {
        lock(&self.seen).clone()
    }

    pub fn last(&self) -> Request<Bytes> {
        self.seen().pop().unwrap()
    }

    pub fn paths(&self) -> Vec<String> {
        self.seen().iter().map(|r| r.uri().path().into()).collect()
    }
}

impl Identity {
    pub fn new(name: &str, last_year: i32) -> Self {
        let key = KeyPair::generate().unwrap();
        let mut params = CertificateParams::new([name.to_owned()]).unwrap();
        params.not_after = rcgen::date_time_ymd(last_year, 1, 1);
        Self::of(params.self_signed(&key).unwrap().der().clone(), &key)
    }

    pub fn of(certificate: CertificateDer<'static>, key: &KeyPair) -> Self {
        let key = PrivatePkcs8KeyDer::from(key.serialize_der());
        let mut config = ServerConfig::builder_with_provider(crypto())
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_no_client_auth()
            .with_single_cert(vec![certificate.clone()], key.into())
            .unwrap();
        config.alpn_protocols = vec!["h2".into(), "http/1.1".into()];
        let acceptor = TlsAcceptor::from(Arc::new(config));
        Self {
            certificate,
            acceptor,
        }
    }
}

pub async fn listen() -> (TcpListener, SocketAddr) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    (listener, address)
}

pub fn reply(status: u16, headers: &[(&str, &str)], body: impl Into<Bytes>) -> Reply {
    let mut reply = Response::builder().status(status);
    for (name, value) in headers {
        reply = reply.header(*name, *value);
    }
    reply.body(Full::new(body.into()).boxed_unsync()).unwrap()
}

pub fn streamed(kind: &str, chunks: impl Stream<Item = Bytes> + Send + 'static) -> Reply {
    let body = StreamBody::new(chunks.map(|chunk| Ok(Frame::data(chunk))));
    reply(200, &[("content-type", kind)], "").map(|_| body.boxed_unsync())
}

pub fn url(text: &str) -> Url {
    text.parse().unwrap()
}

pub fn request(method: &str, target: &str, headers: &[(&str, &str)], body: &str) -> Outgoing {
    let header = |(k, v): &(&str, &str)| (k.parse::<HeaderName>().unwrap(), v.parse().unwrap());
    Outgoing {
        method: method.parse().unwrap(),
        url: url(target),
        headers: headers.iter().map(header).collect(),
        body: (!body.is_empty()).then(|| body.to_owned().into()),
    }
}

pub async fn get(egress: &Egress, target: &str) -> Result<Fetched, Error> {
    egress.fetch(Outgoing::get(url(target))).await
}

/// An egress whose one granted origin, `http://site.test`, is this site.
pub fn egress_for(site: &Site) -> Egress {
    let network = FakeNetwork::new();
    network.host("http://site.test", site.address);
    network.egress()
}

pub fn gzip(data: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    io::Write::write_all(&mut encoder, data).unwrap();
    encoder.finish().unwrap()
}
