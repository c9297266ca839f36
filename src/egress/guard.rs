//! Decides which addresses a URL may reach.

use std::collections::{HashMap, HashSet};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use url::{Host, Url};

use super::address::{Block, classify};
use super::network::Network;
use super::{Error, lock, origin_of};

/// One exact local origin that the user typed, and the addresses that it had then.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Grant {
    pub origin: String,
    pub addresses: Vec<IpAddr>,
}

/// An address that passed the guard. Only this file can make one, and nothing else is dialled.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Judged(SocketAddr);

pub struct Guard {
    network: Arc<dyn Network>,
    grants: HashMap<String, Vec<IpAddr>>,
    own_ports: Mutex<HashSet<u16>>,
}

/// Keeps a loopback port of wma's own out of reach, grant or no grant, until it is dropped.
pub struct OwnPort {
    guard: Arc<Guard>,
    port: u16,
}

pub async fn grant_for(network: &dyn Network, url: &Url) -> Result<Option<Grant>, Error> {
    let (host, _) = endpoint(url)?;
    let found = match host {
        // Development servers print these as their address, and mean this machine.
        Host::Ipv4(Ipv4Addr::UNSPECIFIED) | Host::Ipv6(Ipv6Addr::UNSPECIFIED) => LOOPBACK.to_vec(),
        host => addresses_of(network, host).await?,
    };
    let mut addresses = Vec::new();
    for address in found {
        match classify(address) {
            Some(block) if block.can_be_granted() => addresses.push(address),
            Some(block) => return Err(denied(url, address, block)),
            None => {}
        }
    }
    let origin = origin_of(url);
    Ok((!addresses.is_empty()).then_some(Grant { origin, addresses }))
}

/// The host and port of a URL that is fit to request.
pub fn endpoint(url: &Url) -> Result<(Host<&str>, u16), Error> {
    if !matches!(url.scheme(), "http" | "https") {
        return Err(Error::BadUrl("its scheme is not http or https"));
    }
    if !url.username().is_empty() || url.password().is_some() {
        return Err(Error::BadUrl("it holds a user name or a password"));
    }
    let host = url.host().ok_or(Error::BadUrl("it has no host"))?;
    let port = url.port_or_known_default().filter(|port| *port != 0);
    Ok((host, port.ok_or(Error::BadUrl("its port is 0"))?))
}

impl Guard {
    pub fn new(network: Arc<dyn Network>, grants: Vec<Grant>) -> Result<Self, Error> {
        Ok(Self {
            network,
            grants: grants.into_iter().map(admit).collect::<Result<_, _>>()?,
            own_ports: Mutex::default(),
        })
    }

    pub fn is_granted(&self, url: &Url) -> bool {
        self.grants.contains_key(&origin_of(url))
    }

    /// The addresses to dial for a URL. One forbidden answer denies them all.
    pub async fn judge(&self, url: &Url) -> Result<Vec<Judged>, Error> {
        let (host, port) = endpoint(url)?;
        let origin = origin_of(url);
        let addresses = match self.grants.get(&origin) {
            Some(pinned) => pinned.clone(),
            None => all_public(url, addresses_of(&*self.network, host).await?)?,
        };
        let is_loopback = |address: &IpAddr| classify(*address) == Some(Block::Loopback);
        if addresses.iter().any(is_loopback) && lock(&self.own_ports).contains(&port) {
            return Err(Error::OwnPort { origin });
        }
        let judged = |address| Judged(SocketAddr::new(address, port));
        Ok(addresses.into_iter().map(judged).collect())
    }

    pub fn close_port(self: &Arc<Self>, port: u16) -> OwnPort {
        lock(&self.own_ports).insert(port);
        let guard = self.clone();
        OwnPort { guard, port }
    }
}

impl Judged {
    pub fn address(self) -> SocketAddr {
        self.0
    }
}

impl Drop for OwnPort {
    fn drop(&mut self) {
        lock(&self.guard.own_ports).remove(&self.port);
    }
}

/// Grants are read from files, so each must be one that `grant_for` could have made.
fn admit(grant: Grant) -> Result<(String, Vec<IpAddr>), Error> {
    let local = |address: &IpAddr| classify(*address).is_some_and(Block::can_be_granted);
    let sound = !grant.addresses.is_empty() && grant.addresses.iter().all(local);
    match Url::parse(&grant.origin) {
        Ok(url) if sound && endpoint(&url).is_ok() => Ok((origin_of(&url), grant.addresses)),
        _ => Err(Error::BadGrant {
            origin: grant.origin,
        }),
    }
}

async fn addresses_of(network: &dyn Network, host: Host<&str>) -> Result<Vec<IpAddr>, Error> {
    let name = match host {
        Host::Ipv4(address) => return Ok(vec![address.into()]),
        Host::Ipv6(address) => return Ok(vec![address.into()]),
        Host::Domain(name) => name,
    };
    let answer = match name.trim_end_matches('.').rsplit('.').next() {
        Some("localhost") => return Ok(LOOPBACK.to_vec()),
        // RFC 6761 keeps these from name servers.
        Some("invalid") => Ok(Ok(Vec::new())),
        _ => tokio::time::timeout(DNS_DEADLINE, network.resolve(name)).await,
    };
    let reason = match answer {
        Ok(Ok(addresses)) if !addresses.is_empty() => return Ok(without_link_local(addresses)),
        Ok(Ok(_)) => "it has no address".to_owned(),
        Ok(Err(reason)) => reason,
        Err(_) => "no name server answered".to_owned(),
    };
    let host = name.to_owned();
    Err(Error::Dns { host, reason })
}

/// mDNS gives a host's IPv6 link-local address beside its others. That one is never dialled.
fn without_link_local(mut addresses: Vec<IpAddr>) -> Vec<IpAddr> {
    let is_other = |a: &IpAddr| !matches!(a, IpAddr::V6(v6) if v6.is_unicast_link_local());
    if addresses.iter().any(is_other) {
        addresses.retain(is_other);
    }
    addresses
}

fn all_public(url: &Url, addresses: Vec<IpAddr>) -> Result<Vec<IpAddr>, Error> {
    let forbidden = addresses.iter().find_map(|&a| Some((a, classify(a)?)));
    match forbidden {
        Some((address, block)) => Err(denied(url, address, block)),
        None => Ok(addresses),
    }
}

fn denied(url: &Url, address: IpAddr, block: Block) -> Error {
    Error::Denied {
        origin: origin_of(url),
        address,
        block,
    }
}

const LOOPBACK: [IpAddr; 2] = [
    IpAddr::V4(Ipv4Addr::LOCALHOST),
    IpAddr::V6(Ipv6Addr::LOCALHOST),
];
const DNS_DEADLINE: Duration = Duration::from_secs(5);
