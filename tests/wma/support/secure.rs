//! TLS in front of a test server, and a WebSocket at `/socket`.

use std::sync::{Arc, Mutex};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use futures_util::{SinkExt, StreamExt};
use rcgen::{CertificateParams, KeyPair, date_time_ymd};
use rustls::ServerConfig;
use rustls::pki_types::PrivatePkcs8KeyDer;
use tokio::io::{AsyncBufReadExt, BufReader, copy_bidirectional};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio_rustls::TlsAcceptor;

use super::Server;

pub struct Secure {
    /// Such as `https://127.0.0.1:1234`.
    pub origin: String,
    /// The self-signed certificate, for `SSL_CERT_FILE`.
    pub pem: String,
    /// What came over the WebSocket, which answers each message with "Heard: " and its text.
    pub messages: Arc<Mutex<Vec<String>>>,
    _task: JoinSet<()>,
}

impl Secure {
    pub async fn start(behind: &Server, name: &str, valid_until: i32) -> Self {
        let key = KeyPair::generate().unwrap();
        let mut params = CertificateParams::new([name.to_owned()]).unwrap();
        params.not_after = date_time_ymd(valid_until, 1, 1);
        let certificate = params.self_signed(&key).unwrap().der().clone();
        let der = STANDARD.encode(&certificate);
        let key = PrivatePkcs8KeyDer::from(key.serialize_der());
        let config = ServerConfig::builder_with_provider(crypto());
        let config = config
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_no_client_auth();
        let config = config.with_single_cert(vec![certificate], key.into());
        let acceptor = TlsAcceptor::from(Arc::new(config.unwrap()));

        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let origin = format!("https://{}", listener.local_addr().unwrap());
        let behind = behind.origin.trim_start_matches("http://").to_owned();
        let messages: Arc<Mutex<Vec<String>>> = Arc::default();
        let log = messages.clone();
        let mut task = JoinSet::new();
        task.spawn(async move {
            let mut connections = JoinSet::new();
            while let Ok((socket, _)) = listener.accept().await {
                connections.spawn(relay(socket, acceptor.clone(), behind.clone(), log.clone()));
            }
        });
        Self {
            origin,
            pem: format!("-----BEGIN CERTIFICATE-----\n{der}\n-----END CERTIFICATE-----\n"),
            messages,
            _task: task,
        }
    }
}

async fn relay(
    socket: TcpStream,
    acceptor: TlsAcceptor,
    behind: String,
    log: Arc<Mutex<Vec<String>>>,
) -> Option<()> {
    let mut stream = BufReader::new(acceptor.accept(socket).await.ok()?);
    if !stream.fill_buf().await.ok()?.starts_with(b"GET /socket") {
        let mut behind = TcpStream::connect(behind).await.ok()?;
        return copy_bidirectional(&mut stream, &mut behind)
            .await
            .ok()
            .map(drop);
    }
    let mut socket = tokio_tungstenite::accept_async(stream).await.ok()?;
    loop {
        let message = socket.next().await?.ok()?;
        if message.is_text() {
            log.lock().unwrap().push(message.to_string());
            socket.send(format!("Heard: {message}").into()).await.ok()?;
        }
    }
}

#[allow(deprecated, reason = "ring is the one provider that wma builds")]
pub fn crypto() -> Arc<rustls::crypto::CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}
