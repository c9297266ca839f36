//! Why a request was not sent or not answered.
//!
//! Messages name origins and paths, never a query or a header: those may hold secrets.

use std::net::IpAddr;
use std::time::Duration;

use super::address::Block;
use crate::outcome::failure::{Code, Failure};

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("The URL cannot be requested: {0}.")]
    BadUrl(&'static str),
    #[error("{origin} is at {address}, {block}, which wma was not told to open.")]
    Denied {
        origin: String,
        address: IpAddr,
        block: Block,
    },
    #[error("{origin} is one of wma's own listeners.")]
    OwnPort { origin: String },
    #[error("The stored grant for {origin:?} is not valid.")]
    BadGrant { origin: String },
    #[error("The name {host} could not be resolved: {reason}.")]
    Dns { host: String, reason: String },
    #[error("Could not connect to {origin}: {reason}.")]
    Connect { origin: String, reason: String },
    #[error("The TLS connection to {origin} failed: {reason}.")]
    Tls { origin: String, reason: String },
    #[error("The answer from {origin} broke off: {reason}.")]
    Broken { origin: String, reason: String },
    #[error("{origin} did not finish its answer in time.")]
    Timeout { origin: String },
    #[error("The answer from {origin} is over the limit of 16 MiB, or 128 MiB for an adapter.")]
    TooLarge { origin: String },
    #[error("The answer from {origin} could not be decompressed.")]
    Undecodable { origin: String },
    #[error("{origin} redirects in a loop, or too many times.")]
    RedirectLoop { origin: String },
    #[error("{origin} redirects to something that is not an http or https URL.")]
    BadRedirect { origin: String },
    #[error("{origin} asked for the request's data to be sent on to another origin, {to}.")]
    RedirectWithData { origin: String, to: String },
    #[error("A request to {origin} was stopped, since it held a secret of another origin.")]
    Leak { origin: String },
    #[error("{0}")]
    Session(String),
    #[error("{origin}{path} is among the addresses that wma keeps away from.")]
    Excluded { origin: String, path: String },
    #[error("The robots.txt of {origin} disallows {path}.")]
    Disallowed { origin: String, path: String },
    #[error("The robots.txt of {origin} answers with status {status}, so nothing may be fetched.")]
    RobotsUnavailable { origin: String, status: u16 },
    #[error("The local proxy could not start: {0}.")]
    Proxy(String),
    #[error("The upstream proxy {proxy} did not pass the request on: {reason}.")]
    UpstreamProxy { proxy: String, reason: String },
    #[error("{origin} needs a pause, of which {seconds} s remain, so nothing was sent.")]
    Paused { origin: String, seconds: u64 },
}

impl Error {
    /// The next step, as a sentence.
    pub fn suggestion(&self) -> String {
        let text = match self {
            Self::BadUrl(_) => "Use an http or https URL with a host, and no user name in it.",
            Self::Denied { origin, block, .. } if block.can_be_granted() => {
                return format!("If you trust it, open it with --allow-local {origin}");
            }
            Self::Denied {
                block: Block::Benchmarking,
                ..
            } => "A VPN client in \"fake IP\" mode gives such answers: turn that mode off.",
            Self::Denied { .. } => "No option opens such an address: use the site's own.",
            Self::OwnPort { .. } => "Use the address of the site instead.",
            Self::BadGrant { .. } => "Capture the site again, by its URL.",
            Self::Dns { .. } => "Check the spelling of the host, and your network.",
            Self::Connect { .. } => "Check that the site is running, and its host and port.",
            Self::Tls { reason, .. } if reason == super::tls::MISSING_INTERMEDIATE => {
                "Ask the site's owner to send the whole chain. Until then, export the issuer's certificate from your browser, and give it with --ca-cert."
            }
            Self::Tls { .. } => {
                "Check that the site speaks https; to trust a private CA, give its PEM file with --ca-cert."
            }
            Self::Broken { .. } => "Check the URL's scheme (http or https), and try again.",
            Self::Timeout { .. } | Self::RobotsUnavailable { .. } => "Try again later.",
            Self::TooLarge { .. } => "Ask for less: a narrower search, or a smaller page.",
            Self::Undecodable { .. } | Self::RedirectLoop { .. } | Self::BadRedirect { .. } => {
                "Open the page in a browser to see whether the site works."
            }
            Self::RedirectWithData { .. } => "If the site has moved, capture it at its new URL.",
            Self::Leak { .. } => {
                "A credential goes only where the site's login was seen to send it. If the site needs this, log in again at the page that sends it."
            }
            Self::Session(_) => "Log in again with `wma login`.",
            Self::Excluded { .. } => "Use another address, or change the patterns of --exclude.",
            Self::Disallowed { .. } => {
                "wma obeys robots.txt: use a part of the site that it allows, or ask the owner to allow `wma`."
            }
            Self::UpstreamProxy { .. } => {
                "Check --upstream-proxy, and that the proxy allows this site."
            }
            Self::Paused { seconds, .. } => return format!("Wait {seconds} s, then try again."),
            Self::Proxy(_) => "Check that programs may listen on 127.0.0.1.",
        };
        text.to_owned()
    }

    pub fn code(&self) -> Code {
        match self {
            Self::BadUrl(_)
            | Self::Denied { .. }
            | Self::OwnPort { .. }
            | Self::Excluded { .. }
            | Self::BadGrant { .. }
            | Self::BadRedirect { .. }
            | Self::RedirectWithData { .. }
            | Self::Leak { .. }
            | Self::Disallowed { .. } => Code::Refused,
            Self::Session(_) => Code::LoginRequired,
            Self::Dns { .. }
            | Self::Connect { .. }
            | Self::Tls { .. }
            | Self::Broken { .. }
            | Self::Timeout { .. }
            | Self::UpstreamProxy { .. }
            | Self::RobotsUnavailable { .. } => Code::Unreachable,
            Self::Paused { .. } => Code::RateLimited,
            Self::TooLarge { .. } => Code::TooLarge,
            Self::Undecodable { .. } | Self::RedirectLoop { .. } => Code::SiteError,
            Self::Proxy(_) => Code::BrowserFailed,
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let failure = Self::new(error.code(), error.to_string(), error.suggestion());
        match error {
            Error::Paused { seconds, .. } => failure.retry_after(Duration::from_secs(seconds)),
            _ => failure,
        }
    }
}

/// Whether robots.txt forbade the request, by its rules or by not answering.
pub fn is_closed_by_robots(message: &str) -> bool {
    message.starts_with("The robots.txt of ")
}

/// An error and its causes, outermost first.
pub fn causes<'a>(
    error: &'a (dyn std::error::Error + 'static),
) -> impl Iterator<Item = &'a (dyn std::error::Error + 'static)> {
    std::iter::successors(Some(error), |error| error.source())
}

/// The innermost cause as one short line of plain text.
pub fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    let text = causes(error).last().unwrap_or(error).to_string();
    let text = text.split(" (os error").next().unwrap_or_default();
    let printable = text.chars().filter(|c| !c.is_control());
    printable.take(200).collect::<String>().to_lowercase()
}
