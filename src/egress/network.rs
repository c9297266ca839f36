//! What egress needs from the machine: DNS, TCP and root certificates.

use std::io;

use futures_util::future::BoxFuture;
use rustls::RootCertStore;
use tokio::net::TcpStream;

use super::guard::Judged;
use super::names::{Answer, Names};

pub trait Network: Send + Sync {
    /// Every address of a name, of both families, or the reason for none.
    fn resolve<'a>(&'a self, name: &'a str) -> BoxFuture<'a, Answer>;

    fn dial(&self, address: Judged) -> BoxFuture<'_, io::Result<TcpStream>>;

    fn roots(&self) -> RootCertStore;
}

/// The real network. It reads the system's settings on first use.
#[derive(Default)]
pub struct SystemNetwork {
    names: Names,
}

impl Network for SystemNetwork {
    fn resolve<'a>(&'a self, name: &'a str) -> BoxFuture<'a, Answer> {
        Box::pin(self.names.resolve(name))
    }

    fn dial(&self, address: Judged) -> BoxFuture<'_, io::Result<TcpStream>> {
        Box::pin(TcpStream::connect(address.address()))
    }

    fn roots(&self) -> RootCertStore {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
        roots
    }
}
