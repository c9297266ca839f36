//! The key that the proxy shows to the browser. It exists only in memory and there is no CA: the
//! browser is told to trust this one key, whatever certificate carries it.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rcgen::{CertificateParams, KeyPair, PublicKeyData};
use ring::digest::{SHA256, digest};
use rustls::ServerConfig;
use rustls::pki_types::PrivatePkcs8KeyDer;
use tokio_rustls::TlsAcceptor;
use url::Url;

use crate::egress::crypto;

pub struct Identity(KeyPair);

impl Identity {
    pub fn generate() -> io::Result<Self> {
        KeyPair::generate().map(Self).map_err(io::Error::other)
    }

    pub fn spki_pin(&self) -> String {
        STANDARD.encode(digest(&SHA256, &self.0.subject_public_key_info()))
    }

    /// Accepts TLS as the URL's host alone, so that a browser never reuses it for another.
    pub fn acceptor(&self, url: &Url) -> io::Result<TlsAcceptor> {
        let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
        let mut params = CertificateParams::new([host.to_owned()]).map_err(io::Error::other)?;
        // Firefox refuses a second certificate with one issuer and serial number.
        params.serial_number = Some(NEXT_SERIAL.fetch_add(1, Ordering::Relaxed).into());
        let certificate = params.self_signed(&self.0).map_err(io::Error::other)?;
        let key = PrivatePkcs8KeyDer::from(self.0.serialize_der());
        let mut config = ServerConfig::builder_with_provider(crypto())
            .with_safe_default_protocol_versions()
            .map_err(io::Error::other)?
            .with_no_client_auth()
            .with_single_cert(vec![certificate.der().clone()], key.into())
            .map_err(io::Error::other)?;
        config.alpn_protocols = vec!["h2".into(), "http/1.1".into()];
        Ok(TlsAcceptor::from(Arc::new(config)))
    }
}

static NEXT_SERIAL: AtomicU64 = AtomicU64::new(1);
