//! Which certificates are trusted, and why one is not.

use std::io;
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{WebPkiServerVerifier, verify_server_name};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, Error, OtherError, RootCertStore,
    SignatureScheme,
};

use super::crypto;
use super::error::root_cause;

/// Trusts the system's roots, and the certificates that the user `gave`.
pub fn config(
    mut roots: RootCertStore,
    gave: &[CertificateDer<'static>],
) -> Result<ClientConfig, Error> {
    roots.add_parsable_certificates(gave.iter().cloned());
    let usual = WebPkiServerVerifier::builder_with_provider(roots.into(), crypto()).build();
    let verifier = Verifier {
        usual: usual.ok(),
        given: gave.to_vec(),
    };
    Ok(ClientConfig::builder_with_provider(crypto())
        .with_safe_default_protocol_versions()?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(verifier))
        .with_no_client_auth())
}

/// Why a handshake failed, to follow "The TLS connection failed:".
pub fn reason(error: &io::Error) -> String {
    use CertificateError as Bad;
    let reason = match error.get_ref().and_then(|inner| inner.downcast_ref()) {
        Some(Error::InvalidCertificate(problem)) => match problem {
            Bad::Expired | Bad::ExpiredContext { .. } => "its certificate has expired",
            Bad::NotValidYet | Bad::NotValidYetContext { .. } => "its certificate is not valid yet",
            Bad::NotValidForName | Bad::NotValidForNameContext { .. } => {
                "its certificate is for another name"
            }
            Bad::Revoked => "its certificate was revoked",
            Bad::Other(other) if other.0.is::<MissingIntermediate>() => MISSING_INTERMEDIATE,
            _ => "its certificate is self-signed, or not from a trusted issuer",
        },
        Some(Error::InvalidMessage(_)) => "it does not speak TLS on this port",
        _ => return root_cause(error),
    };
    reason.to_owned()
}

pub const MISSING_INTERMEDIATE: &str = "it sent its own certificate without the issuer's, so an \
    intermediate certificate is missing, or the issuer is a private one";

/// The usual checks. It only adds trust in a server's own certificate that the user gave.
#[derive(Debug)]
struct Verifier {
    /// None on a machine with no root certificate.
    usual: Option<Arc<WebPkiServerVerifier>>,
    given: Vec<CertificateDer<'static>>,
}

#[derive(Debug, thiserror::Error)]
#[error("an intermediate certificate is missing")]
struct MissingIntermediate;

impl Verifier {
    fn usual(&self) -> Result<&WebPkiServerVerifier, Error> {
        self.usual
            .as_deref()
            .ok_or(CertificateError::UnknownIssuer.into())
    }
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        own: &CertificateDer<'_>,
        chain: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        match self
            .usual()?
            .verify_server_cert(own, chain, name, ocsp, now)
        {
            // `openssl req -x509` marks a certificate as a CA's. Its dates have passed by now.
            Err(Error::InvalidCertificate(CertificateError::Other(why)))
                if matches!(why.0.downcast_ref(), Some(webpki::Error::CaUsedAsEndEntity))
                    && self.given.iter().any(|given| given == own) =>
            {
                verify_server_name(&ParsedCertificate::try_from(own)?, name)?;
                Ok(ServerCertVerified::assertion())
            }
            Err(Error::InvalidCertificate(CertificateError::UnknownIssuer))
                if chain.is_empty() && has_another_issuer(own) =>
            {
                Err(CertificateError::Other(OtherError(Arc::new(MissingIntermediate))).into())
            }
            verdict => verdict,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.usual()?
            .verify_tls12_signature(message, certificate, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.usual()?
            .verify_tls13_signature(message, certificate, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        crypto()
            .signature_verification_algorithms
            .supported_schemes()
    }
}

fn has_another_issuer(certificate: &CertificateDer<'_>) -> bool {
    webpki::EndEntityCert::try_from(certificate).is_ok_and(|own| own.issuer() != own.subject())
}
