//! What the proxy lets a browser do with a session.

use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::json;

use super::rig::{Rig, Script, exchange};
use super::*;
use crate::egress::{Egress, Proxy, now};
use crate::secrets::read_storage_state;

const COOKIE: &str = "proxyCanary/41+Xq7";
const TOKEN: &str = "proxyToken-83Lm2";

/// The site, a sibling that its cookie's `Domain` covers, and a proxy with the site's session.
async fn logged_in() -> (Site, Site, Egress, Rig) {
    let site = Site::new(|request| match request.uri().path() {
        "/away" => reply(302, &[("location", "http://api.site.test/sent")], ""),
        "/rotate" => reply(
            200,
            &[("set-cookie", "sid=proxyRenewed-90Za; Domain=site.test")],
            "",
        ),
        _ => reply(200, &[], ""),
    });
    let (site, sibling, network) = (site.await, Site::plain().await, FakeNetwork::new());
    network.host("http://site.test", site.address);
    network.host("http://api.site.test", sibling.address);
    let state = json!({
        "cookies": [{"name": "sid", "value": COOKIE, "domain": ".site.test"}],
        "origins": [{"origin": "http://site.test", "localStorage": [{"name": "token", "value": TOKEN}]}],
    });
    let session = read_storage_state(
        state.to_string().as_bytes(),
        &url("http://site.test"),
        now(),
    );
    let egress = network.egress();
    egress.keyring().attend(session.unwrap());
    egress.keyring().leave();
    (site, sibling, egress.clone(), Rig::new(egress).await)
}

#[tokio::test]
async fn c7_the_proxy_adds_no_credential_to_another_programs_request() {
    let (site, _, egress, rig) = logged_in().await;
    for cookie in ["", "\ncookie: sid=guess"] {
        assert_status(
            &rig.send(&format!("GET http://site.test/ HTTP/1.1{cookie}"), "")
                .await,
            200,
        );
        assert!(!format!("{:?}", site.last()).contains("proxy"));
    }
    get(&egress, "http://site.test/").await.unwrap();
    assert_eq!(site.last().headers()["cookie"], format!("sid={COOKIE}"));
}

#[tokio::test]
async fn b7_only_the_sites_own_script_takes_a_credential_to_a_second_origin() {
    let (site, sibling, egress, rig) = logged_in().await;
    let ask = async |target: &str, headers: &str| {
        let head = format!("GET {target} HTTP/1.1\ncookie: sid={COOKIE}; own=1{headers}");
        rig.send(&head, "").await
    };
    let script = "\norigin: http://site.test";
    let bearer = format!("{script}\nauthorization: Bearer {TOKEN}");
    ask("http://site.test/away", &bearer).await;
    assert!(site.last().headers().contains_key("authorization"));
    assert_status(&ask("http://api.site.test/sent", &bearer).await, 403);
    for (target, headers) in [
        ("http://api.site.test/sent", script),
        ("http://api.site.test/image", ""),
        (
            "http://api.site.test/page",
            "\nupgrade-insecure-requests: 1",
        ),
        ("http://api.site.test/call", "\norigin: http://other.test"),
    ] {
        ask(target, headers).await;
        assert_eq!(sibling.last().headers()["cookie"], "own=1", "{target}");
    }
    get(&egress, "http://api.site.test/").await.unwrap();
    assert!(!format!("{:?}", sibling.seen()).contains("proxy"));

    ask("http://api.site.test/call", &bearer).await;
    get(&egress, "http://api.site.test/").await.unwrap();
    assert_eq!(sibling.last().headers()["cookie"], format!("sid={COOKIE}"));
    assert_eq!(
        sibling.last().headers()["authorization"],
        format!("Bearer {TOKEN}")
    );
}

#[tokio::test]
async fn b10_a_secret_in_any_spelling_is_stopped_on_its_way_to_another_origin() {
    let (site, sibling, _, rig) = logged_in().await;
    let encoded: String = form_urlencoded::byte_serialize(COOKIE.as_bytes()).collect();
    let inside = STANDARD.encode(format!("id:{COOKIE}"));
    for secret in [
        COOKIE,
        TOKEN,
        &encoded,
        &COOKIE.replace('/', "\\/"),
        &inside,
    ] {
        let (front, back) = secret.split_at(5);
        let chunks = format!("5\r\n{front}\r\n{:x}\r\n{back}\r\n0\r\n\r\n", back.len());
        for (head, body) in [
            (format!("GET http://HOST/?s={secret} HTTP/1.1"), ""),
            (
                format!("GET http://HOST/ HTTP/1.1\nreferer: http://site.test/?{secret}"),
                "",
            ),
            (format!("GET http://HOST/ HTTP/1.1\nx-note: {secret}"), ""),
            (
                "POST http://HOST/ HTTP/1.1\ntransfer-encoding: chunked".to_owned(),
                &chunks,
            ),
        ] {
            let head = format!("{head}\norigin: http://site.test");
            assert_status(
                &rig.send(&head.replace("HOST", "api.site.test"), body).await,
                403,
            );
            assert_status(
                &rig.send(&head.replace("HOST", "site.test"), body).await,
                200,
            );
        }
    }
    assert_eq!((site.seen().len(), sibling.seen().len()), (20, 0));
}

#[tokio::test]
async fn a_browser_that_missed_a_rotation_is_given_the_new_cookie() {
    let (site, _, egress, rig) = logged_in().await;
    get(&egress, "http://site.test/rotate").await.unwrap();
    rig.send(
        &format!("GET http://site.test/ HTTP/1.1\ncookie: sid={COOKIE}"),
        "",
    )
    .await;
    assert_eq!(site.last().headers()["cookie"], "sid=proxyRenewed-90Za");
}

#[tokio::test]
async fn a_tunnelling_proxy_passes_tls_on_unread_and_only_past_the_guard() {
    let identity = Identity::new("site.test", 4000);
    let site = Site::serve(Some(&identity), |_| reply(200, &[], "hello")).await;
    let network = FakeNetwork::new();
    network.host("https://site.test", site.address);
    network.answer("inner.test", &["10.9.9.9"]);
    let gate = Script::default();
    let proxy = Proxy::tunnelling(network.egress(), Arc::new(gate.clone()))
        .await
        .unwrap();
    let rig = Rig { proxy, gate };

    let mut roots = rustls::RootCertStore::empty();
    roots.add(identity.certificate.clone()).unwrap();
    let config = rustls::ClientConfig::builder_with_provider(crate::egress::crypto());
    let config = config.with_safe_default_protocol_versions().unwrap();
    let config = config.with_root_certificates(roots).with_no_client_auth();
    let connector = tokio_rustls::TlsConnector::from(Arc::new(config));
    let connect = async |target| {
        let tunnel = rig.tunnel(target).await.unwrap();
        connector
            .connect("site.test".try_into().unwrap(), tunnel)
            .await
    };
    assert!(connect("inner.test:443").await.is_err() && network.dialled().is_empty());
    let stream = connect("site.test:443").await.unwrap();
    assert!(
        exchange(stream, "GET /private HTTP/1.1", "")
            .await
            .ends_with("hello")
    );
    assert_eq!(
        rig.gate.heard(),
        ["CONNECT https://inner.test/", "CONNECT https://site.test/"]
    );
}
