//! The proxy through which the browser sends everything. It ends TLS itself, so that the gate
//! sees each request whole.

mod forward;
mod gate;
mod identity;
mod issuing;
mod listen;
mod relay;
mod tap;
mod target;
mod tasks;
mod websocket;

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;

use tokio::net::TcpListener;

pub use gate::{Decision, Gate, Interest, Observer};
pub use relay::Relay;

use super::error::root_cause;
use super::guard::OwnPort;
use super::{Egress, Error, Keyring};
use identity::Identity;
use tasks::{Stopper, Tasks};

/// A running proxy on a loopback port. Dropping it closes the port and every connection.
pub struct Proxy {
    address: SocketAddr,
    spki_pin: String,
    keyring: Keyring,
    relay: Relay,
    stopper: Stopper,
}

impl Proxy {
    pub async fn start(egress: Egress, gate: Arc<dyn Gate>) -> Result<Self, Error> {
        Self::listen(egress, gate, true).await
    }

    /// A proxy that passes TLS through unread, and leaves credentials to the browser. Its gate is
    /// shown each such tunnel as a CONNECT request.
    pub async fn tunnelling(egress: Egress, gate: Arc<dyn Gate>) -> Result<Self, Error> {
        Self::listen(egress, gate, false).await
    }

    async fn listen(egress: Egress, gate: Arc<dyn Gate>, intercepts: bool) -> Result<Self, Error> {
        let failed = |error: std::io::Error| Error::Proxy(root_cause(&error));
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await;
        let listener = listener.map_err(failed)?;
        let address = listener.local_addr().map_err(failed)?;
        let identity = Identity::generate().map_err(failed)?;
        let spki_pin = identity.spki_pin();
        let keyring = egress.keyring().clone();
        let (tasks, stopper) = Tasks::new();
        let context = Arc::new(Context {
            _own_port: egress.0.guard.close_port(address.port()),
            egress,
            gate,
            identity,
            intercepts,
            tasks: tasks.clone(),
        });
        let relay = Relay(Arc::downgrade(&context));
        tasks.spawn(listen::accept(listener, context));
        Ok(Self {
            address,
            spki_pin,
            keyring,
            relay,
            stopper,
        })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// The value for Chromium's `--ignore-certificate-errors-spki-list`.
    pub fn spki_pin(&self) -> &str {
        &self.spki_pin
    }

    /// The session that a browser behind this proxy starts with.
    pub fn keyring(&self) -> &Keyring {
        &self.keyring
    }

    pub fn relay(&self) -> Relay {
        self.relay.clone()
    }

    /// Stops as dropping does, and waits until every observer has had its body and is gone.
    pub async fn stop(self) {
        self.stopper.stop().await;
    }
}

/// What all of a proxy's connections share.
struct Context {
    egress: Egress,
    gate: Arc<dyn Gate>,
    identity: Identity,
    intercepts: bool,
    tasks: Tasks,
    _own_port: OwnPort,
}
