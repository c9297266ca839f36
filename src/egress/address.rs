//! Which IP addresses are public. The blocks are IANA's special-purpose ones, plus multicast and
//! the addresses of cloud metadata services.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr};
use std::sync::LazyLock;

use ipnet::IpNet;

/// A kind of address that is not public.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Block {
    Metadata,
    Unspecified,
    Loopback,
    Private,
    /// Carrier-grade NAT, which overlay networks use too.
    Shared,
    LinkLocal,
    /// Also what "fake IP" VPN clients answer DNS from.
    Benchmarking,
    Documentation,
    Multicast,
    /// Carries an IPv4 address to a relay that wma cannot judge.
    Tunnel,
    Reserved,
}

/// The block that holds an address, or `None` for a public one.
pub fn classify(address: IpAddr) -> Option<Block> {
    let address = unwrap_ipv4(address);
    let found = NETWORKS.iter().find(|(net, _)| net.contains(&address));
    match (found, address) {
        (Some((_, block)), _) => Some(*block),
        (None, IpAddr::V4(_)) => None,
        // Only 2000::/3 is global unicast.
        (None, IpAddr::V6(v6)) => (v6.segments()[0] >> 13 != 1).then_some(Block::Reserved),
    }
}

impl Block {
    /// Whether a user may open an origin here. Link-local is out, since clouds keep credentials
    /// at several of its addresses.
    pub fn can_be_granted(self) -> bool {
        matches!(self, Self::Loopback | Self::Private | Self::Shared)
    }
}

impl fmt::Display for Block {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Metadata => "a cloud metadata address",
            Self::Unspecified => "an unspecified address",
            Self::Loopback => "a loopback address",
            Self::Private => "a private address",
            Self::Shared => "a shared (carrier-grade NAT) address",
            Self::LinkLocal => "a link-local address",
            Self::Benchmarking => "a benchmarking address",
            Self::Documentation => "a documentation address",
            Self::Multicast => "a multicast address",
            Self::Tunnel => "an IPv4 tunnel address",
            Self::Reserved => "a reserved address",
        })
    }
}

/// Mapped and well-known NAT64 addresses reach the IPv4 address inside them.
fn unwrap_ipv4(address: IpAddr) -> IpAddr {
    match address {
        IpAddr::V6(v6) if v6.segments()[..6] == [0x64, 0xff9b, 0, 0, 0, 0] => {
            let [.., a, b, c, d] = v6.octets();
            Ipv4Addr::new(a, b, c, d).into()
        }
        _ => address.to_canonical(),
    }
}

static NETWORKS: LazyLock<Vec<(IpNet, Block)>> = LazyLock::new(|| {
    let parse = |net: &str| net.parse().expect("BLOCKS holds valid networks");
    BLOCKS.iter().map(|(n, block)| (parse(n), *block)).collect()
});

/// The first match wins.
const BLOCKS: &[(&str, Block)] = &[
    ("169.254.169.254/32", Block::Metadata),
    ("100.100.100.200/32", Block::Metadata),
    ("168.63.129.16/32", Block::Metadata),
    ("fd00:ec2::/32", Block::Metadata),
    ("fd20:ce::254/128", Block::Metadata),
    ("0.0.0.0/8", Block::Unspecified),
    ("10.0.0.0/8", Block::Private),
    ("100.64.0.0/10", Block::Shared),
    ("127.0.0.0/8", Block::Loopback),
    ("169.254.0.0/16", Block::LinkLocal),
    ("172.16.0.0/12", Block::Private),
    ("192.0.0.0/24", Block::Reserved),
    ("192.0.2.0/24", Block::Documentation),
    ("192.88.99.0/24", Block::Tunnel),
    ("192.168.0.0/16", Block::Private),
    ("198.18.0.0/15", Block::Benchmarking),
    ("198.51.100.0/24", Block::Documentation),
    ("203.0.113.0/24", Block::Documentation),
    ("224.0.0.0/4", Block::Multicast),
    ("240.0.0.0/4", Block::Reserved),
    ("::/128", Block::Unspecified),
    ("::1/128", Block::Loopback),
    ("64:ff9b:1::/48", Block::Tunnel),
    ("2001::/32", Block::Tunnel),
    ("2001::/23", Block::Reserved),
    ("2001:db8::/32", Block::Documentation),
    ("2002::/16", Block::Tunnel),
    ("3fff::/20", Block::Documentation),
    ("fc00::/7", Block::Private),
    ("fe80::/10", Block::LinkLocal),
    ("ff00::/8", Block::Multicast),
];
