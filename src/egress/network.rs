//! What egress needs from the machine: DNS, TCP and root certificates.

use std::io;
use std::net::IpAddr;

use futures_util::future::BoxFuture;
use hickory_resolver::TokioResolver;
use hickory_resolver::config::{LookupIpStrategy, ResolverConfig};
use hickory_resolver::net::runtime::TokioRuntimeProvider;
use rustls::RootCertStore;
use tokio::net::TcpStream;
use tokio::sync::OnceCell;

use super::error::root_cause;
use super::guard::Judged;

pub trait Network: Send + Sync {
    /// Every address of a name, of both families, or the reason for none.
    fn resolve<'a>(&'a self, name: &'a str) -> BoxFuture<'a, Result<Vec<IpAddr>, String>>;

    fn dial(&self, address: Judged) -> BoxFuture<'_, io::Result<TcpStream>>;

    fn roots(&self) -> RootCertStore;
}

/// The real network. It reads the system's settings on first use.
#[derive(Default)]
pub struct SystemNetwork {
    resolver: OnceCell<Result<TokioResolver, String>>,
}

impl Network for SystemNetwork {
    fn resolve<'a>(&'a self, name: &'a str) -> BoxFuture<'a, Result<Vec<IpAddr>, String>> {
        Box::pin(async move {
            let resolver = self.resolver.get_or_init(|| async { resolver() }).await;
            match resolver.as_ref()?.lookup_ip(name).await {
                Ok(found) => Ok(found.iter().collect()),
                Err(error) if error.is_no_records_found() => Ok(Vec::new()),
                Err(error) => Err(root_cause(&error)),
            }
        })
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

fn resolver() -> Result<TokioResolver, String> {
    // A machine with no name server can still have names in its hosts file.
    let mut builder = TokioResolver::builder_tokio().unwrap_or_else(|_| {
        let no_servers = ResolverConfig::from_parts(None, Vec::new(), Vec::new());
        TokioResolver::builder_with_config(no_servers, TokioRuntimeProvider::default())
    });
    builder.options_mut().ip_strategy = LookupIpStrategy::Ipv4AndIpv6;
    builder.build().map_err(|error| root_cause(&error))
}
