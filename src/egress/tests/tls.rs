use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use http::Version;
use rcgen::{BasicConstraints, CertificateParams, DnType, IsCa, Issuer, KeyPair};

use super::support::*;
use crate::egress::{DEADLINE, Egress, Settings};

#[tokio::test]
async fn https_uses_http2_and_one_connection() {
    let identity = Identity::new("site.test", 4000);
    let site = Site::serve(Some(&identity), |_| reply(200, &[], "hello")).await;
    let network = FakeNetwork::new();
    network.trust(&identity);
    network.host("https://site.test", site.address);
    assert_eq!(
        get(&network.egress(), "https://site.test/")
            .await
            .unwrap()
            .body,
        "hello"
    );
    assert_eq!(site.last().version(), Version::HTTP_2);
    assert_eq!(network.dialled().len(), 1);
}

#[tokio::test]
async fn a_bad_certificate_fails_with_its_reason() {
    let (expired, misnamed) = (
        Identity::new("site.test", 2001),
        Identity::new("other.test", 4000),
    );
    let stranger = Identity::new("site.test", 4000);
    for (identity, trusted, reason) in [
        (Some(&expired), &expired, "has expired"),
        (Some(&misnamed), &misnamed, "for another name"),
        (Some(&stranger), &misnamed, "self-signed"),
        (None, &stranger, "does not speak TLS"),
    ] {
        let site = Site::serve(identity, |_| reply(200, &[], "")).await;
        let network = FakeNetwork::new();
        network.trust(trusted);
        network.host("https://site.test", site.address);
        let error = get(&network.egress(), "https://site.test/")
            .await
            .unwrap_err();
        assert!(error.to_string().contains(reason), "{error}");
        assert!(site.seen().is_empty());
    }
}

#[tokio::test]
async fn a_given_certificate_that_is_marked_as_a_cas_works_and_a_missing_issuer_is_named() {
    let key = KeyPair::generate().unwrap();
    let params = |name: &str, last_year| {
        let mut params = CertificateParams::new([name.to_owned()]).unwrap();
        params.distinguished_name.push(DnType::CommonName, name);
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params.not_after = rcgen::date_time_ymd(last_year, 1, 1);
        params
    };
    let own = |name, last_year| {
        params(name, last_year)
            .self_signed(&key)
            .unwrap()
            .der()
            .clone()
    };
    let issuer = Issuer::new(params("issuer.test", 4000), KeyPair::generate().unwrap());
    let issued = CertificateParams::new(["site.test".to_owned()])
        .unwrap()
        .signed_by(&key, &issuer);
    for (certificate, is_given, reason) in [
        (own("site.test", 4000), true, ""),
        (own("site.test", 4000), false, "self-signed"),
        (own("site.test", 2001), true, "has expired"),
        (own("other.test", 4000), true, "for another name"),
        (
            issued.unwrap().der().clone(),
            false,
            "intermediate certificate is missing",
        ),
    ] {
        let site = Site::serve(Some(&Identity::of(certificate.clone(), &key)), |_| {
            reply(200, &[], "")
        })
        .await;
        let network = FakeNetwork::new();
        network.host("https://site.test", site.address);
        let authorities = vec![if is_given {
            certificate
        } else {
            own("root.test", 4000)
        }];
        let egress = network.egress_with(
            &Settings {
                authorities,
                ..Settings::default()
            },
            DEADLINE,
        );
        let error = get(&egress, "https://site.test/")
            .await
            .err()
            .map(|e| e.to_string())
            .unwrap_or_default();
        assert!(
            error.contains(reason) && error.is_empty() == reason.is_empty(),
            "{reason}: {error}"
        );
    }
}

/// Runs itself again in a process with the environment under test, on the real network stack.
#[tokio::test]
async fn the_environment_names_roots_but_never_a_proxy() {
    if let Ok(targets) = std::env::var("WMA_TEST_TARGETS") {
        for target in targets.split(' ') {
            let grants = Vec::from_iter(Settings::default().grant_for(&url(target)).await.unwrap());
            get(&Egress::new(grants, &Default::default()).unwrap(), target)
                .await
                .unwrap();
        }
        return;
    }
    let identity = Identity::new("127.0.0.1", 4000);
    let secure = Site::serve(Some(&identity), |_| reply(200, &[], "")).await;
    let (plain, proxy) = (Site::plain().await, Site::plain().await);
    let roots = tempfile::NamedTempFile::new().unwrap();
    let der = STANDARD.encode(&identity.certificate);
    let pem = format!("-----BEGIN CERTIFICATE-----\n{der}\n-----END CERTIFICATE-----\n");
    std::fs::write(&roots, pem).unwrap();
    let names = [
        "http_proxy",
        "https_proxy",
        "all_proxy",
        "HTTP_PROXY",
        "HTTPS_PROXY",
        "ALL_PROXY",
    ];
    let child = tokio::process::Command::new(std::env::current_exe().unwrap())
        .arg("the_environment_names_roots_but_never_a_proxy")
        .env(
            "WMA_TEST_TARGETS",
            format!("https://{}/a http://{}/a", secure.address, plain.address),
        )
        .env("SSL_CERT_FILE", roots.path())
        .envs(names.map(|name| (name, format!("http://{}", proxy.address))))
        .env_remove("no_proxy")
        .env_remove("NO_PROXY")
        .output();
    let output = child.await.unwrap();
    assert!(output.status.success(), "{output:?}");
    assert_eq!([secure.paths(), plain.paths()], [["/robots.txt", "/a"]; 2]);
    assert!(proxy.seen().is_empty());
}
