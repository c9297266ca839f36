//! A small public web on loopback: hosts under `.invalid`, behind a proxy, with HTTPS, HTTP/2 and
//! latency. wma cannot resolve them, so it treats them as it does any public site.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use bytes::Bytes;
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use hyper::server::conn::http2;
use hyper_util::rt::{TokioExecutor, TokioIo};
use rcgen::{CertificateParams, KeyPair};
use rustls::ServerConfig;
use rustls::pki_types::PrivatePkcs8KeyDer;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio_rustls::TlsAcceptor;

use super::secure::crypto;
use super::{Reply, Request, Run, Workspace};

pub struct Web {
    pub workspace: Workspace,
    proxy: String,
    log: Log,
    _task: JoinSet<()>,
}

type Log = Arc<Mutex<Vec<(String, Request)>>>;
/// Takes the host, without `.invalid`. An answer's `x-delay` header holds it back, in milliseconds.
type Handler = Arc<dyn Fn(&str, &Request) -> Reply + Send + Sync>;

impl Web {
    /// Each of the `sites` has any host under it. Other hosts have no valid certificate.
    pub async fn start(
        sites: &[&str],
        handler: impl Fn(&str, &Request) -> Reply + Send + Sync + 'static,
    ) -> Self {
        let key = KeyPair::generate().unwrap();
        let names = sites
            .iter()
            .flat_map(|site| [format!("{site}.invalid"), format!("*.{site}.invalid")]);
        let params = CertificateParams::new(Vec::from_iter(names)).unwrap();
        let certificate = params.self_signed(&key).unwrap().der().clone();
        let (workspace, der) = (Workspace::new(), STANDARD.encode(&certificate));
        workspace.write(
            "ca.pem",
            format!("-----BEGIN CERTIFICATE-----\n{der}\n-----END CERTIFICATE-----\n"),
        );
        let config = ServerConfig::builder_with_provider(crypto());
        let config = config
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_no_client_auth();
        let key = PrivatePkcs8KeyDer::from(key.serialize_der());
        let mut config = config
            .with_single_cert(vec![certificate], key.into())
            .unwrap();
        config.alpn_protocols = vec!["h2".into()];
        let acceptor = TlsAcceptor::from(Arc::new(config));

        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let (proxy, log) = (listener.local_addr().unwrap().to_string(), Log::default());
        let logged = log.clone();
        let handler: Handler = Arc::new(move |host, request| {
            logged
                .lock()
                .unwrap()
                .push((host.to_owned(), request.clone()));
            handler(host, request)
        });
        let mut task = JoinSet::new();
        task.spawn(async move {
            let mut connections = JoinSet::new();
            while let Ok((socket, _)) = listener.accept().await {
                connections.spawn(tunnel(socket, acceptor.clone(), handler.clone()));
            }
        });
        Self {
            workspace,
            proxy,
            log,
            _task: task,
        }
    }

    /// Runs wma on this web, with `input` on its stdin.
    pub async fn run(&self, arguments: &[&str], input: &str) -> Run {
        let network = ["--upstream-proxy", &self.proxy, "--ca-cert", "ca.pem"];
        let mut wma = self
            .workspace
            .command(&[arguments, &network].concat())
            .spawn()
            .unwrap();
        let _ = wma.stdin.take().unwrap().write_all(input.as_bytes()).await;
        wma.wait_with_output().await.unwrap().into()
    }

    /// What each host was asked, in order.
    pub fn requests(&self) -> Vec<(String, Request)> {
        self.log.lock().unwrap().clone()
    }
}

impl Drop for Web {
    /// A test that fails shows its requests, and leaves its files to be looked at.
    fn drop(&mut self) {
        if std::thread::panicking() {
            for (host, r) in self.requests() {
                println!(
                    "{} {host}{} {} {}",
                    r.method,
                    r.target,
                    r.header("cookie"),
                    r.body
                );
            }
            println!("Its files are in {}", self.workspace.path("").display());
            std::mem::forget(self.workspace.clone());
        }
    }
}

async fn tunnel(socket: TcpStream, acceptor: TlsAcceptor, handler: Handler) -> Option<()> {
    socket.set_nodelay(true).ok()?;
    let (mut client, mut head) = (BufReader::new(socket), String::new());
    while client.read_line(&mut head).await.ok()? > 2 {}
    tokio::time::sleep(LATENCY).await;
    client
        .write_all(b"HTTP/1.1 200 Joined\r\n\r\n")
        .await
        .ok()?;
    let stream = TokioIo::new(acceptor.accept(client).await.ok()?);
    let service = hyper::service::service_fn(move |request| answer(request, handler.clone()));
    http2::Builder::new(TokioExecutor::new())
        .serve_connection(stream, service)
        .await
        .ok()
}

async fn answer(
    request: http::Request<Incoming>,
    handler: Handler,
) -> hyper::Result<http::Response<Full<Bytes>>> {
    let (head, body) = request.into_parts();
    let request = Request {
        method: head.method.to_string(),
        target: head.uri.path_and_query().unwrap().to_string(),
        headers: head.headers,
        body: String::from_utf8_lossy(&body.collect().await?.to_bytes()).into_owned(),
    };
    let mut reply = handler(
        head.uri.host().unwrap().trim_end_matches(".invalid"),
        &request,
    )
    .0;
    let delay = reply.headers_mut().remove("x-delay");
    let delay = delay.map_or(0, |millis| millis.to_str().unwrap().parse().unwrap());
    tokio::time::sleep(LATENCY + Duration::from_millis(delay)).await;
    Ok(reply)
}

const LATENCY: Duration = Duration::from_millis(100);
