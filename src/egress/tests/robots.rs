use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use futures_util::FutureExt;
use tokio::time::Instant;

use super::support::*;
use crate::egress::Error;
use crate::egress::robots::Rules;

#[test]
fn rules_are_matched_as_the_standard_says() {
    let long = format!(
        "User-agent: *\nDisallow: /{}$\nDisallow: /b",
        "a*".repeat(2000)
    );
    for (file, allowed, disallowed) in [
        ("User-agent: *\nDisallow: /a", "/b /A /b/a", "/a /ab /a/b"),
        (
            "User-agent: *\nDisallow: /\nUser-agent: WMA\nDisallow: /a",
            "/b",
            "/a",
        ),
        (
            "User-agent: wma\nDisallow: /a\n\nUser-agent: wma\nDisallow: /b",
            "/c",
            "/a /b",
        ),
        (
            "User-agent: *\nDisallow: /a\nAllow: /a/b\nDisallow: /c\nAllow: /c",
            "/a/b /c",
            "/a/c",
        ),
        (
            "User-agent: *\nDisallow: /*.pdf$ # files\nDisallow: /*?q=",
            "/a.pdf?x /s",
            "/a.pdf /s?q=1",
        ),
        (
            "User-agent: *\nDisallow: /%7ea\nDisallow: /é\nDisallow: /x%2fy",
            "/x/y",
            "/~a /%7Ea /%c3%a9 /x%2Fy",
        ),
        (
            "Disallow: /a\nUser-agent: *\nSitemap: /s\nDisallow: /b",
            "/a",
            "/b",
        ),
        ("\u{feff}User-agent: *\rDisallow: /a\r\n", "/b", "/a"),
        ("User-agent: *\nDisallow:", "/ /a", ""),
        ("Disallow: /", "/a", ""),
        ("<html>Not found</html>", "/a", ""),
        (&long, "/c", "/b"),
    ] {
        let rules = Rules::parse(file.as_bytes());
        for (paths, expected) in [(allowed, true), (disallowed, false)] {
            for path in paths.split_whitespace() {
                let target = url(&format!("http://site.test{path}"));
                assert_eq!(rules.allow(&target), expected, "{path} under {file:?}");
            }
        }
    }
}

#[tokio::test]
async fn the_file_is_read_once_and_obeyed_on_every_hop() {
    let site = Site::serve(None, |request| match request.uri().path() {
        "/robots.txt" => reply(200, &[], NO_PRIVATE),
        _ => reply(302, &[("location", "/private?token=canary")], ""),
    })
    .await;
    let egress = egress_for(&site);
    let (direct, redirected) = tokio::join!(
        get(&egress, "http://site.test/private"),
        get(&egress, "http://site.test/a")
    );
    for result in [direct, redirected] {
        assert_eq!(
            result.unwrap_err().to_string(),
            "The robots.txt of http://site.test disallows /private."
        );
    }
    assert_eq!(site.paths(), ["/robots.txt", "/a"]);
}

#[tokio::test]
async fn a_missing_file_allows_all_and_a_failing_one_nothing() {
    for (status, tries) in [(401, 1), (404, 1), (429, 1), (503, 2)] {
        let site = Site::serve(None, move |_| reply(status, &[], NO_PRIVATE)).await;
        let result = egress_for(&site)
            .robots(&url("http://site.test/private"))
            .await;
        let origin = "http://site.test".into();
        let expected = match status {
            429 => Some(Error::Paused { origin, seconds: 5 }),
            503 => Some(Error::RobotsUnavailable { origin, status }),
            _ => None,
        };
        assert_eq!((result.err(), site.seen().len()), (expected, tries));
    }
    let failed = AtomicBool::new(false);
    let flaky = Site::serve(None, move |_| {
        reply(
            if failed.swap(true, Ordering::SeqCst) {
                200
            } else {
                500
            },
            &[],
            "",
        )
    })
    .await;
    assert_eq!(
        egress_for(&flaky).robots(&url("http://site.test/")).await,
        Ok(())
    );
}

#[tokio::test]
async fn a_redirected_file_rules_the_origin_that_was_asked() {
    let other = Site::serve(None, |_| reply(200, &[], NO_PRIVATE)).await;
    let outcome = async |to: &'static str| {
        let site = Site::serve(None, move |_| reply(301, &[("location", to)], "")).await;
        let network = FakeNetwork::new();
        network.host("http://site.test", site.address);
        network.host("http://other.test", other.address);
        let result = network
            .egress()
            .robots(&url("http://site.test/private"))
            .await;
        assert!(!network.dialled().contains(&"10.9.9.9:80".into()));
        result
    };
    assert!(matches!(
        outcome("http://other.test/r").await,
        Err(Error::Disallowed { .. })
    ));
    assert!(matches!(
        outcome("http://10.9.9.9/").await,
        Err(Error::Denied { .. })
    ));
    assert_eq!(outcome("/robots.txt").await, Ok(()));
}

#[tokio::test]
async fn a_huge_file_is_obeyed_as_far_as_it_is_read() {
    let padding = format!("#{}\n", "x".repeat(999)).repeat(500);
    let file = format!("{padding}{NO_PRIVATE}{padding}Disallow: /\n");
    let site = Site::serve(None, move |_| reply(200, &[], file.clone())).await;
    let egress = egress_for(&site);
    assert!(
        egress
            .robots(&url("http://site.test/private"))
            .await
            .is_err()
    );
    assert_eq!(egress.robots(&url("http://site.test/a")).await, Ok(()));
}

#[tokio::test]
async fn a_host_that_is_down_is_reported_as_that_and_tried_again() {
    let network = FakeNetwork::new();
    network.grant("http://site.test", "10.0.0.1");
    let egress = network.egress();
    let error = get(&egress, "http://site.test/").await.unwrap_err();
    assert_eq!(
        error.to_string(),
        "Could not connect to http://site.test: connection refused."
    );
    network.route("10.0.0.1:80", Site::plain().await.address);
    assert_eq!(get(&egress, "http://site.test/").await.unwrap().status, 200);
}

#[tokio::test]
async fn page_loads_are_two_seconds_apart_on_each_public_host() {
    let network = FakeNetwork::new();
    network.grant("http://local.test", "10.0.0.1");
    let egress = network.egress();
    let start = Instant::now();
    let at_once = ["public", "other", "local", "local", "public"].map(|host| {
        let target = url(&format!("http://{host}.test/"));
        egress.pace_page(&target).now_or_never().is_some()
    });
    assert_eq!(at_once, [true, true, true, true, false]);
    egress.pace_page(&url("https://public.test/a")).await;
    assert!(start.elapsed() >= Duration::from_secs(2));
}

#[tokio::test]
async fn a_public_host_gets_two_requests_a_second_and_a_local_one_any_number() {
    let site = Site::plain().await;
    let network = FakeNetwork::new();
    network.host("http://local.test", site.address);
    network.answer("public.test", &["11.0.0.1"]);
    network.route("11.0.0.1:80", site.address);
    let egress = network.egress();
    let start = Instant::now();
    for host in ["public", "local"].repeat(4) {
        get(&egress, &format!("http://{host}.test/")).await.unwrap();
    }
    // Five requests, counting robots.txt.
    assert!(start.elapsed() >= Duration::from_secs(2));
    let local = url("http://local.test/");
    let turn = || egress.0.requests.wait(&local).now_or_never();
    assert!(turn().and(turn()).is_some(), "the local host used up turns");
}

const NO_PRIVATE: &str = "User-agent: *\nDisallow: /private\n";
