//! A proxy with a scripted gate, and the browser's side of a connection to it.

use std::sync::{Arc, Mutex};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use bytes::Bytes;
use futures_util::future::BoxFuture;
use http::HeaderMap;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{ClientConfig, DigitallySignedStruct, SignatureScheme};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;

use crate::egress::{
    Decision, Egress, Ending, Error, Gate, Interest, Observer, Outgoing, Proxy, crypto, lock,
};

pub struct Rig {
    pub proxy: Proxy,
    pub gate: Script,
}

/// Decides by the path, and writes down what it hears.
#[derive(Clone, Default)]
pub struct Script {
    log: Arc<Mutex<Vec<String>>>,
}

impl Rig {
    pub async fn new(egress: Egress) -> Self {
        let gate = Script::default();
        let proxy = Proxy::start(egress, Arc::new(gate.clone())).await.unwrap();
        Self { proxy, gate }
    }

    pub async fn connect(&self) -> TcpStream {
        TcpStream::connect(self.proxy.address()).await.unwrap()
    }

    pub async fn send(&self, head: &str, body: &str) -> String {
        exchange(self.connect().await, head, body).await
    }

    /// The error is the head of the proxy's refusal.
    pub async fn tunnel(&self, target: &str) -> Result<TcpStream, String> {
        let mut tcp = self.connect().await;
        let request = format!("CONNECT {target} HTTP/1.1\r\n\r\n");
        tcp.write_all(request.as_bytes()).await.unwrap();
        let head = read_until(&mut tcp, "\r\n\r\n").await;
        if head.starts_with("HTTP/1.1 200") {
            Ok(tcp)
        } else {
            Err(head)
        }
    }

    /// Trusts the proxy as Chromium does: by its pin alone.
    pub async fn secure_tunnel(&self, protocol: &str) -> TlsStream<TcpStream> {
        let mut config = ClientConfig::builder_with_provider(crypto())
            .with_safe_default_protocol_versions()
            .unwrap()
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(Pin(self.proxy.spki_pin().into())))
            .with_no_client_auth();
        config.alpn_protocols = vec![protocol.into()];
        let tcp = self.tunnel("site.test:443").await.unwrap();
        let connector = TlsConnector::from(Arc::new(config));
        connector
            .connect("site.test".try_into().unwrap(), tcp)
            .await
            .unwrap()
    }
}

/// Sends one request, and reads until the connection closes.
pub async fn exchange(
    mut stream: impl AsyncRead + AsyncWrite + Unpin,
    head: &str,
    body: &str,
) -> String {
    let request = format!(
        "{}\r\nconnection: close\r\n\r\n{body}",
        head.replace('\n', "\r\n")
    );
    stream.write_all(request.as_bytes()).await.unwrap();
    let mut answer = Vec::new();
    // A refusal may come with a reset, when the request was not read to its end.
    let _ = stream.read_to_end(&mut answer).await;
    String::from_utf8_lossy(&answer).into_owned()
}

pub async fn read_until(stream: &mut TcpStream, end: &str) -> String {
    let mut text = String::new();
    while !text.ends_with(end) {
        text.push(stream.read_u8().await.unwrap().into());
    }
    text
}

impl Script {
    pub fn heard(&self) -> Vec<String> {
        lock(&self.log).clone()
    }
}

impl Gate for Script {
    fn decide<'a>(&'a self, request: &'a Outgoing) -> BoxFuture<'a, Decision> {
        let body = String::from_utf8_lossy(request.body.as_deref().unwrap_or_default());
        let line = format!("{} {} {body}", request.method, request.url);
        lock(&self.log).push(line.trim_end().into());
        let mut headers = request.headers.clone();
        headers.insert("x-gate", 1.into());
        let observer = Some(Box::new(self.clone()) as Box<dyn Observer>);
        let decision = match request.url.path() {
            "/hold" => Decision::Hold,
            "/refuse" => Decision::Refuse("Not this one.".into()),
            "/drop" => Decision::Drop,
            _ => Decision::Forward { headers, observer },
        };
        Box::pin(async { decision })
    }
}

impl Observer for Script {
    fn failed(&mut self, error: &Error) {
        lock(&self.log).push(error.to_string());
    }

    fn head(&mut self, status: u16, headers: &mut HeaderMap) -> Interest {
        headers.insert("x-observed", status.into());
        Interest::Body
    }

    fn body(&mut self, body: Bytes, ending: Ending) {
        let opening = String::from_utf8_lossy(&body[..body.len().min(8)]);
        lock(&self.log).push(format!("{ending:?} {} {opening}", body.len()));
    }

    fn may_send<'a>(&'a mut self, message: Option<&'a str>) -> BoxFuture<'a, bool> {
        Box::pin(async move { message != Some("write") })
    }
}

#[derive(Debug)]
struct Pin(String);

type Verified<T> = Result<T, rustls::Error>;

impl ServerCertVerifier for Pin {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        _: UnixTime,
    ) -> Verified<ServerCertVerified> {
        let key = ParsedCertificate::try_from(certificate)?.subject_public_key_info();
        let digest = ring::digest::digest(&ring::digest::SHA256, &key);
        assert_eq!(STANDARD.encode(digest), self.0);
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        _: &[u8],
        _: &CertificateDer<'_>,
        _: &DigitallySignedStruct,
    ) -> Verified<HandshakeSignatureValid> {
        unreachable!("both sides speak TLS 1.3")
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Verified<HandshakeSignatureValid> {
        let algorithms = crypto().signature_verification_algorithms;
        rustls::crypto::verify_tls13_signature(message, certificate, signed, &algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        crypto()
            .signature_verification_algorithms
            .supported_schemes()
    }
}
