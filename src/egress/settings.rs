//! What the user says of the network: a proxy to go through, and more certificates to trust.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use http::HeaderValue;
use percent_encoding::percent_decode_str;
use rustls::RootCertStore;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use url::Url;

use super::guard::{self, Grant};
use super::network::SystemNetwork;
use super::{Error, origin_of};
use crate::store::Home;

#[derive(Clone, Default)]
pub struct Settings {
    pub proxy: Option<UpstreamProxy>,
    /// Trusted beside the system's roots.
    pub authorities: Vec<CertificateDer<'static>>,
    /// Where pauses are shared with other processes.
    pub home: Option<Home>,
    /// Tells the user of a fault that fails no request.
    pub warn: Option<fn(&str)>,
}

/// An HTTP proxy that the user named.
#[derive(Clone)]
pub struct UpstreamProxy {
    /// Without its user name and password.
    pub url: Url,
    pub(super) authorization: Option<HeaderValue>,
}

impl Settings {
    /// The grant that a URL typed by the user earns: none if its origin is public.
    pub async fn grant_for(&self, url: &Url) -> Result<Option<Grant>, Error> {
        match guard::grant_for(&SystemNetwork::default(), url).await {
            Err(Error::Dns { host, .. }) if self.proxy.is_some() && looks_public(&host) => Ok(None),
            grant => grant,
        }
    }

    /// Trusts the certificates in a PEM file. The error completes "The file ...".
    pub fn trust(&mut self, pem: &[u8]) -> Result<(), &'static str> {
        let (text, ..) = encoding_rs::UTF_8.decode(pem);
        let known = self.authorities.len();
        for certificate in CertificateDer::pem_slice_iter(text.as_bytes()) {
            let is_sound = |der: &CertificateDer| RootCertStore::empty().add(der.clone()).is_ok();
            let certificate = certificate.ok().filter(is_sound);
            self.authorities
                .push(certificate.ok_or("holds a damaged certificate")?);
        }
        match self.authorities.len() > known {
            true => Ok(()),
            false => Err("holds no certificate in PEM form"),
        }
    }
}

impl UpstreamProxy {
    /// Reads `[http://][USER:PASSWORD@]HOST[:PORT]`. The error never quotes it.
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let scheme = if text.contains("://") { "" } else { "http://" };
        let typed = Url::parse(&[scheme, text.trim()].concat()).map_err(|_| "is not a URL")?;
        if typed.scheme() != "http" {
            return Err("is not an http:// proxy, the only kind that wma can use");
        }
        Ok(Self {
            url: origin_of(&typed).parse().map_err(|_| "is not a URL")?,
            authorization: basic_login(&typed),
        })
    }

    pub(super) fn failure(&self, reason: impl Into<String>) -> Error {
        Error::UpstreamProxy {
            proxy: origin_of(&self.url),
            reason: reason.into(),
        }
    }

    /// The failure for a status with which the proxy itself answered.
    pub(super) fn refusal(&self, status: u16) -> Error {
        self.failure(match (status, &self.authorization) {
            (407, None) => "it wants a user name and password".to_owned(),
            (407, Some(_)) => "it refused the user name or password".to_owned(),
            _ => format!("it answered {status}"),
        })
    }
}

/// The URL's user name and password, if it has either, for Basic authentication.
pub(super) fn basic_login(url: &Url) -> Option<HeaderValue> {
    let login = [url.username(), url.password().unwrap_or_default()].join(":");
    let encoded = BASE64_STANDARD.encode(percent_decode_str(&login).collect::<Vec<u8>>());
    let authorization = HeaderValue::try_from(format!("Basic {encoded}")).ok();
    authorization.filter(|_| login != ":")
}

/// Whether a name that only the proxy can resolve may be left to it.
pub(super) fn looks_public(name: &str) -> bool {
    let ending = name.trim_end_matches('.').rsplit_once('.');
    ending.is_some_and(|(_, ending)| !crate::text::words::listed(PRIVATE_ENDINGS, ending))
}

const PRIVATE_ENDINGS: &str = "internal intranet local localdomain lan home corp private arpa svc";
