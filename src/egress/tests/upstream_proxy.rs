use super::support::{FakeNetwork, Site, get};
use crate::egress::{DEADLINE, Egress, Error, Settings, UpstreamProxy};

#[tokio::test]
async fn an_upstream_proxy_gets_only_what_the_guard_passes_or_cannot_resolve() {
    let (proxy, network) = (Site::plain().await, FakeNetwork::new());
    network.answer("proxy.test", &["10.0.0.9"]);
    network.route("10.0.0.9:3128", proxy.address);
    network.answer("lan.test", &["10.0.0.1"]);
    for name in ["outside.test", "wiki", "db.internal"] {
        network.answer(name, &[]);
    }
    let settings = Settings {
        proxy: UpstreamProxy::parse("proxy.test:3128").ok(),
        ..Settings::default()
    };
    let egress = Egress::over(network.clone(), Vec::new(), &settings, DEADLINE).unwrap();
    for host in [
        "lan.test",
        "10.0.0.1",
        "proxy.test:3128",
        "wiki",
        "db.internal",
    ] {
        let error = get(&egress, &format!("http://{host}/")).await.unwrap_err();
        assert!(
            matches!(error, Error::Denied { .. } | Error::Dns { .. }),
            "{error}"
        );
    }
    assert!(network.dialled().is_empty());

    get(&egress, "http://outside.test/a").await.unwrap();
    assert_eq!(proxy.last().uri(), "http://outside.test/a");
    assert_eq!(network.dialled(), ["10.0.0.9:3128"]);
}
