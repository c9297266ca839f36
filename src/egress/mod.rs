//! Every socket that wma opens, the browser's included. `docs/network.md` states the rules.

mod address;
mod backoff;
mod bearing;
mod body;
mod connector;
mod cookies;
mod error;
mod exclusion;
mod fetch;
mod guard;
mod headers;
mod keyring;
mod names;
mod network;
mod pace;
mod proxy;
mod redirect;
mod robots;
mod service;
mod settings;
#[cfg(test)]
mod tests;
mod tls;
mod upstream;

use std::sync::Arc;
use std::time::Duration;

use url::Url;

pub use body::Ending;
pub use error::{Error, is_closed_by_robots};
pub use exclusion::Exclusion;
pub use fetch::{Fetched, MOST_REDIRECTS, Outgoing, Undelivered};
pub use guard::Grant;
pub use keyring::{Holding, Keyring, Renewal, now};
pub use proxy::{Decision, Gate, Interest, Observer, Proxy, Relay};
pub use redirect::follow as follow_redirect;
pub use service::{Service, Socket};
pub use settings::{Settings, UpstreamProxy};

use bearing::Bearing;
use cookies::Jar;
use guard::Guard;
use network::{Network, SystemNetwork};
use pace::Pacer;
use upstream::Upstream;

/// The guarded way out. Clones share connections, cookies, robots rules and pacing.
#[derive(Clone)]
pub struct Egress(Arc<Shared>, Bearing);

impl Egress {
    /// Reaches public addresses and the granted origins. Reads no file and opens no socket yet.
    pub fn new(grants: Vec<Grant>, settings: &Settings) -> Result<Self, Error> {
        Self::over(
            Arc::new(SystemNetwork::default()),
            grants,
            settings,
            DEADLINE,
        )
    }

    /// Whether the URL's origin is a granted one.
    pub fn is_local(&self, url: &Url) -> bool {
        self.0.guard.is_granted(url)
    }

    /// The session in use. Direct requests carry it, and a browser behind this egress starts with it.
    pub fn keyring(&self) -> &Keyring {
        &self.0.keyring
    }

    /// Waits until another page may be loaded from the URL's host.
    pub async fn pace_page(&self, url: &Url) {
        self.sit_out_pause(url).await;
        if !self.is_local(url) {
            self.0.pages.wait(url).await;
        }
    }

    /// Waits out a short pause that the URL's origin has asked for. False if the pause is long.
    pub async fn sit_out_pause(&self, url: &Url) -> bool {
        match self.0.upstream.backoff.remaining(url) {
            Some(wait) if wait > SHORT_PAUSE => return false,
            Some(wait) => tokio::time::sleep(wait).await,
            None => {}
        }
        true
    }

    /// Asks every wma process to leave something alone that is not a whole origin, such as a route.
    pub fn hold(&self, what: &str, wait: Duration) {
        self.0.upstream.backoff.hold(what, wait);
    }

    /// How much is left of a wait that [`Self::hold`] began.
    pub fn held(&self, what: &str) -> Option<Duration> {
        self.0.upstream.backoff.held(what)
    }

    /// Waits until another direct request may be sent to the URL's host.
    pub async fn pace_request(&self, url: &Url) {
        if !self.is_local(url) {
            self.0.requests.wait(url).await;
        }
    }

    fn over(
        network: Arc<dyn Network>,
        grants: Vec<Grant>,
        settings: &Settings,
        deadline: Duration,
    ) -> Result<Self, Error> {
        let guard = Arc::new(Guard::new(network.clone(), grants)?);
        let shared = Shared {
            upstream: Upstream::new(guard.clone(), network, settings),
            guard,
            jar: Jar::default(),
            keyring: Keyring::new(settings.warn),
            exclusions: exclusion::Exclusions::default(),
            robots: robots::Cache::default(),
            requests: Pacer::new(2, Duration::from_secs(1)),
            pages: Pacer::new(1, Duration::from_secs(2)),
            deadline,
        };
        Ok(Self(Arc::new(shared), Bearing::default()))
    }
}

struct Shared {
    guard: Arc<Guard>,
    upstream: Upstream,
    jar: Jar,
    keyring: Keyring,
    exclusions: exclusion::Exclusions,
    robots: robots::Cache,
    requests: Pacer,
    pages: Pacer,
    deadline: Duration,
}

#[allow(
    deprecated,
    reason = "ring has no post-quantum key exchange, but it builds with a C compiler alone"
)]
fn crypto() -> Arc<rustls::crypto::CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

/// Locks a mutex whose contents stay valid even if a holder panicked.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex
        .lock()
        .unwrap_or_else(std::sync::PoisonError::into_inner)
}

/// A URL's origin as text: the key for grants, cookies and robots rules.
fn origin_of(url: &Url) -> String {
    url.origin().ascii_serialization()
}

/// The time that a site has to answer, over all the hops of one request.
const DEADLINE: Duration = Duration::from_secs(30);
const SHORT_PAUSE: Duration = Duration::from_secs(10);
