use super::support::*;
use crate::egress::Error;

/// `/302?URL` redirects to that URL, with that status.
async fn redirector() -> Site {
    Site::new(
        |request| match (request.uri().path()[1..].parse(), request.uri().query()) {
            (Ok(status), to) => {
                let headers = [
                    ("location", to.unwrap_or_default()),
                    ("set-cookie", "s=new; Domain=site.test"),
                ];
                reply(status, &headers, "")
            }
            _ => reply(200, &[], "arrived"),
        },
    )
    .await
}

#[tokio::test]
async fn a_redirect_to_a_denied_address_stops_before_the_dial() {
    let site = redirector().await;
    let network = FakeNetwork::new();
    network.host("http://site.test", site.address);
    let egress = network.egress();
    for status in [301, 302, 303, 307, 308] {
        let result = get(
            &egress,
            &format!("http://site.test/{status}?http://10.9.9.9/"),
        )
        .await;
        assert!(matches!(result, Err(Error::Denied { .. })), "{result:?}");
    }
    assert!(network.dialled().iter().all(|dial| dial == "10.0.0.1:80"));
}

#[tokio::test]
async fn b7_only_safe_headers_follow_a_redirect_to_another_origin() {
    let identity = Identity::new("site.test", 4000);
    let site = redirector().await;
    for origin in [
        "http://other.test",
        "http://a.site.test",
        "http://site.test:81",
        "https://site.test",
    ] {
        let tls = origin.starts_with("https").then_some(&identity);
        let foreign = Site::serve(tls, |_| reply(200, &[], "")).await;
        let network = FakeNetwork::new();
        network.trust(&identity);
        network.host("http://site.test", site.address);
        network.host(origin, foreign.address);
        let secrets = ["cookie", "authorization", "x-api-key", "referer"].map(|n| (n, "c=canary"));
        let headers = [&secrets[..], &[("accept-language", "fr")]].concat();
        let sent = request(
            "GET",
            &format!("http://site.test/302?{origin}/x"),
            &headers,
            "",
        );
        let fetched = network.egress().fetch(sent).await.unwrap();
        assert_eq!(fetched.url, url(&format!("{origin}/x")));
        assert_eq!(site.last().headers()["x-api-key"], "c=canary");
        assert_eq!(foreign.last().headers()["accept-language"], "fr");
        let arrived = format!("{:?}", foreign.seen());
        assert!(
            !arrived.contains("canary") && !arrived.contains("cookie"),
            "{arrived}"
        );
    }
}

#[tokio::test]
async fn b8_a_body_follows_a_redirect_only_within_its_origin() {
    let (site, foreign) = (redirector().await, Site::plain().await);
    let network = FakeNetwork::new();
    network.host("http://site.test", site.address);
    network.host("http://other.test", foreign.address);
    let egress = network.egress();
    let post = |path| {
        egress.fetch(request(
            "POST",
            &format!("http://site.test{path}"),
            &[],
            "canary",
        ))
    };
    for path in ["/307?http://other.test/", "/308?http://other.test/"] {
        assert!(matches!(
            post(path).await,
            Err(Error::RedirectWithData { .. })
        ));
    }
    assert!(foreign.seen().is_empty());
    post("/307?/here").await.unwrap();
    assert_eq!(
        (site.last().method().as_str(), &site.last().body()[..]),
        ("POST", &b"canary"[..])
    );
    post("/302?http://other.test/").await.unwrap();
    assert!(foreign.last().method() == "GET" && foreign.last().body().is_empty());
}

#[tokio::test]
async fn a_redirect_loop_or_another_scheme_is_an_error() {
    let site = redirector().await;
    let egress = egress_for(&site);
    let looping = get(&egress, "http://site.test/302").await;
    assert!(matches!(looping, Err(Error::RedirectLoop { .. })));
    assert_eq!(site.seen().len(), 12);
    for to in ["file:///x", "javascript:1", "http://[bad"] {
        let result = get(&egress, &format!("http://site.test/302?{to}")).await;
        assert!(matches!(result, Err(Error::BadRedirect { .. })), "{to}");
    }
}

#[tokio::test]
async fn a_cookie_that_the_site_sets_replaces_the_old_one_and_is_remembered() {
    let site = redirector().await;
    let egress = egress_for(&site);
    let headers = [("cookie", "s=old; t=1")];
    egress
        .fetch(request("GET", "http://site.test/302?/a", &headers, ""))
        .await
        .unwrap();
    assert_eq!(site.last().headers()["cookie"], "t=1; s=new");
    get(&egress, "http://site.test/b").await.unwrap();
    assert_eq!(site.last().headers()["cookie"], "s=new");
}

#[tokio::test]
async fn a_caller_cannot_set_the_host_or_the_framing_or_leave_out_the_product_token() {
    let site = Site::plain().await;
    let headers = [
        ("host", "other.test"),
        ("content-length", "9"),
        ("user-agent", "Agent/1"),
    ];
    egress_for(&site)
        .fetch(request("POST", "http://site.test/", &headers, ""))
        .await
        .unwrap();
    let seen = site.last();
    let agent = concat!("Agent/1 wma/", env!("CARGO_PKG_VERSION"));
    let sent = headers.map(|(name, _)| &seen.headers()[name]);
    assert_eq!(sent, ["site.test", "0", agent]);
}
