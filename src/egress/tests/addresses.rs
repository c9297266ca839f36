use ipnet::IpNet;

use super::support::*;
use crate::egress::address::{Block, classify};
use crate::egress::{Egress, Error, Grant, guard, lock};

fn block_of(address: &str) -> Option<Block> {
    classify(address.parse().unwrap())
}

#[test]
fn both_ends_of_each_special_block_are_denied_by_name() {
    use Block::*;
    for (block, networks) in [
        (Unspecified, "0.0.0.0/8 ::/128"),
        (Loopback, "127.0.0.0/8 ::1/128 ::ffff:127.0.0.0/104"),
        (
            Private,
            "10.0.0.0/8 172.16.0.0/12 192.168.0.0/16 fc00::/7 64:ff9b::a00:0/104",
        ),
        (Shared, "100.64.0.0/10"),
        (LinkLocal, "169.254.0.0/16 fe80::/10"),
        (Benchmarking, "198.18.0.0/15"),
        (
            Documentation,
            "192.0.2.0/24 198.51.100.0/24 203.0.113.0/24 2001:db8::/32 3fff::/20",
        ),
        (Multicast, "224.0.0.0/4 ff00::/8"),
        (Tunnel, "192.88.99.0/24 64:ff9b:1::/48 2001::/32 2002::/16"),
        (
            Reserved,
            "192.0.0.0/24 240.0.0.0/4 100::/64 100:0:0:1::/64 2001:100::/24 5f00::/16",
        ),
        (Reserved, "fec0::/10 ::ffff:0:0:0/96 ::127.0.0.0/104"),
    ] {
        for network in networks.split(' ').map(|n| n.parse::<IpNet>().unwrap()) {
            assert_eq!(classify(network.network()), Some(block), "{network}");
            assert_eq!(classify(network.broadcast()), Some(block), "{network}");
        }
    }
}

#[test]
fn the_neighbours_of_those_blocks_are_public() {
    let public = "9.255.255.255 11.0.0.0 100.128.0.0 172.32.0.0 198.20.0.0 2001:200:: \
        64:ff9b::b00:1 ::ffff:11.0.0.1";
    for address in public.split(' ') {
        assert_eq!(block_of(address), None, "{address}");
    }
}

pub const LOCAL_HOSTS: &str = "2130706433 0x7f000001 0177.0.0.1 127.1 127.0.0.1. %31%32%37.0.0.1 \
    １２７.０.０.１ 0 0.0.0.0 [::] [::ffff:127.0.0.1] [::ffff:a9fe:a9fe] [::127.0.0.1] \
    [64:ff9b::a00:1] [64:ff9b:1::1] [2002:7f00:1::] [2001::1] localhost LOCALHOST. a.localhost";

#[tokio::test]
async fn no_spelling_of_a_local_host_is_looked_up_or_dialled() {
    let network = FakeNetwork::new();
    for host in LOCAL_HOSTS.split(' ') {
        let error = get(&network.egress(), &format!("http://{host}/"))
            .await
            .unwrap_err();
        assert!(matches!(error, Error::Denied { .. }), "{host}: {error}");
    }
    assert!(network.is_untouched());
}

#[tokio::test]
async fn a_url_is_judged_by_its_parsed_host_and_may_hold_no_user() {
    let network = FakeNetwork::new();
    let egress = network.egress();
    for target in [
        "http://site.test@127.0.0.1/",
        "http://site.test:0/",
        "ftp://site.test/",
    ] {
        assert!(matches!(get(&egress, target).await, Err(Error::BadUrl(_))));
    }
    let error = get(&egress, "http://127.0.0.1\\@site.test/")
        .await
        .unwrap_err();
    assert_eq!(
        format!("{error} {}", error.suggestion()),
        "http://127.0.0.1 is at 127.0.0.1, a loopback address, which wma was not told to open. \
         If you trust it, open it with --allow-local http://127.0.0.1"
    );
    assert!(network.is_untouched());
}

#[tokio::test]
async fn nothing_opens_a_metadata_address() {
    for address in [
        "169.254.169.254",
        "100.100.100.200",
        "168.63.129.16",
        "fd00:ec2::254",
    ] {
        assert_eq!(block_of(address), Some(Block::Metadata));
        let network = FakeNetwork::new();
        network.answer("typed.test", &["10.0.0.1", address]);
        let typed = guard::grant_for(&*network, &url("http://typed.test")).await;
        assert!(matches!(
            typed,
            Err(Error::Denied {
                block: Block::Metadata,
                ..
            })
        ));
        let edited = Grant {
            origin: "http://typed.test".into(),
            addresses: vec![address.parse().unwrap()],
        };
        assert!(matches!(
            Egress::new(vec![edited], &Default::default()),
            Err(Error::BadGrant { .. })
        ));
    }
}

#[tokio::test]
async fn a_typed_url_earns_a_grant_only_for_its_local_addresses() {
    let network = FakeNetwork::new();
    network.answer("public.test", &["11.0.0.1"]);
    network.answer("lan.test", &["192.168.1.5", "2001:200::1"]);
    network.answer("vpn.test", &["198.18.0.7"]);
    let typed = async |target| guard::grant_for(&*network, &url(target)).await;
    assert_eq!(typed("https://public.test/").await, Ok(None));
    let expected = Grant {
        origin: "http://lan.test:8080".into(),
        addresses: vec!["192.168.1.5".parse().unwrap()],
    };
    assert_eq!(typed("http://LAN.test:8080/a?b").await, Ok(Some(expected)));
    let anywhere = typed("http://0.0.0.0:8000").await.unwrap().unwrap();
    assert!(
        anywhere
            .addresses
            .iter()
            .all(|address| address.is_loopback())
    );
    let error = typed("https://vpn.test").await.unwrap_err();
    assert!(error.suggestion().contains("VPN"));
}

#[tokio::test]
async fn one_private_answer_denies_the_whole_request() {
    for answers in [
        ["11.0.0.1", "10.0.0.1"],
        ["10.0.0.1", "11.0.0.1"],
        ["11.0.0.1", "::1"],
    ] {
        let network = FakeNetwork::new();
        network.answer("site.test", &answers);
        let result = get(&network.egress(), "http://site.test/").await;
        assert!(matches!(result, Err(Error::Denied { .. })));
        assert!(network.dialled().is_empty());
    }
}

#[tokio::test]
async fn each_new_connection_is_judged_afresh() {
    let site = Site::serve(None, |_| reply(404, &[("connection", "close")], "")).await;
    let network = FakeNetwork::new();
    network.answer("site.test", &["11.0.0.1"]);
    network.answer("site.test", &["127.0.0.1"]);
    network.route("11.0.0.1:80", site.address);
    let result = get(&network.egress(), "http://site.test/a").await;
    assert!(matches!(result, Err(Error::Denied { .. })));
    assert_eq!(network.dialled(), ["11.0.0.1:80"]);
    assert_eq!(site.paths(), ["/robots.txt"]);
}

#[tokio::test]
async fn a_public_site_is_reached_at_its_second_address_over_one_connection() {
    let site = Site::plain().await;
    let network = FakeNetwork::new();
    network.answer("site.test", &["11.0.0.1", "11.0.0.2"]);
    network.route("11.0.0.2:80", site.address);
    let egress = network.egress();
    assert_eq!(
        get(&egress, "http://site.test/").await.unwrap().body,
        "hello"
    );
    assert_eq!(network.dialled(), ["11.0.0.1:80", "11.0.0.2:80"]);
    assert!(!egress.is_local(&url("http://site.test/")));
}

#[tokio::test]
async fn a_name_with_no_answer_is_not_dialled() {
    let network = FakeNetwork::new();
    network.answer("empty.test", &[]);
    for target in ["http://empty.test/", "http://silent.test/"] {
        let result = get(&network.egress(), target).await;
        assert!(matches!(result, Err(Error::Dns { .. })), "{result:?}");
    }
    assert!(network.dialled().is_empty());
}

#[tokio::test]
async fn a_grant_opens_one_origin_at_its_pinned_address() {
    let site = Site::plain().await;
    let network = FakeNetwork::new();
    network.grant("http://app.test:81", "127.0.0.1");
    network.answer("app.test", &["127.0.0.2"]);
    network.route("127.0.0.1:81", site.address);
    let egress = network.egress();
    assert_eq!(
        get(&egress, "http://app.test:81/").await.unwrap().status,
        200
    );
    assert!(lock(&network.lookups).is_empty());
    for other in [
        "http://app.test:82",
        "https://app.test:81",
        "http://localhost:81",
        "http://127.0.0.1:81",
    ] {
        assert!(!egress.is_local(&url(other)));
        assert!(matches!(
            get(&egress, other).await,
            Err(Error::Denied { .. })
        ));
    }
    assert_eq!(network.dialled(), ["127.0.0.1:81"]);
}

#[tokio::test]
async fn a_name_on_the_local_link_is_granted_at_its_private_address_alone() {
    let network = FakeNetwork::new();
    network.answer("nas.local", &["fe80::1", "192.168.1.9"]);
    network.answer("bare.local", &["fe80::1"]);
    network.answer("sly.local", &["169.254.169.254", "192.168.1.9"]);
    let grant = async |name| crate::egress::guard::grant_for(&*network, &url(name)).await;
    let granted = grant("http://nas.local").await.unwrap().unwrap();
    assert_eq!(
        granted.addresses,
        ["192.168.1.9".parse::<std::net::IpAddr>().unwrap()]
    );
    assert!(grant("http://bare.local").await.is_err() && grant("http://sly.local").await.is_err());
}
