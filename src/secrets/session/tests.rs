use http::HeaderMap;
use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;

fn url(text: &str) -> Url {
    text.parse().unwrap()
}

fn read(state: &Value) -> Session {
    let site = url("https://www.shop.co.uk/");
    read_storage_state(state.to_string().as_bytes(), &site, 100.0).unwrap()
}

fn storing(key: &str, value: &str) -> Session {
    let items = [json!({"name": key, "value": value})];
    read(&json!({"origins": [{"origin": HOME, "localStorage": items}]}))
}

fn sent(session: &Session, to: &str) -> Vec<String> {
    let cookies = session.cookies_for(&url(to), 100.0);
    cookies.iter().map(|cookie| cookie.name.clone()).collect()
}

const HOME: &str = "https://www.shop.co.uk";

#[test]
fn a_storage_state_gives_only_the_sites_part_and_binds_it_to_one_origin() {
    let cookie =
        |name, domain, path| json!({"name": name, "value": "v", "domain": domain, "path": path});
    let session = read(&json!({"cookies": [
        cookie("wide", ".shop.co.uk", "/"),
        cookie("deep", "www.shop.co.uk", "/admin"),
        cookie("api", "api.shop.co.uk", "/"),
        cookie("bank", ".bank.co.uk", "/"),
    ]}));
    assert_eq!(session.cookies.len(), 3);
    assert_eq!(
        sent(&session, "https://www.shop.co.uk/admin/a"),
        ["deep", "wide"]
    );
    assert_eq!(
        sent(&session, "https://www.shop.co.uk/administer"),
        ["wide"]
    );
    for other in [
        "http://www.shop.co.uk",
        "https://www.shop.co.uk:444",
        "https://api.shop.co.uk",
    ] {
        assert!(sent(&session, other).is_empty(), "{other}");
    }
}

#[test]
fn a_storage_state_reads_the_same_however_it_was_saved() {
    let text = "{\n\"cookies\": [{\"name\": \"a\", \"value\": \"é\", \"domain\": \"a.test\"}]\n}";
    let read = |bytes: &[u8]| read_storage_state(bytes, &url("http://a.test"), 0.0).unwrap();
    let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let wide: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert!(
        read(marked.as_bytes()) == read(text.as_bytes()) && read(&wide) == read(text.as_bytes())
    );
}

#[test]
fn a_site_can_replace_and_delete_its_cookie_and_another_port_cannot() {
    let mut session = Session::new(&url("http://a.test"));
    let mut set = |line, origin: &str| {
        let cookie = Cookie::parse(line, &url(origin)).unwrap();
        session.set_cookie(cookie, origin, crate::egress::now());
        session.cookies.iter().map(Cookie::pair).collect::<Vec<_>>()
    };
    assert_eq!(set("s=1", "http://a.test"), ["s=1"]);
    assert_eq!(set("s=2; Max-Age=60", "http://a.test"), ["s=2"]);
    assert_eq!(set("s=3", "http://a.test:81"), ["s=2"]);
    assert!(set("s=; Max-Age=0", "http://a.test").is_empty());
}

#[test]
fn tokens_are_found_in_storage_and_settings_and_ids_are_not() {
    let nested =
        json!({"auth": json!({"accessToken": "Zq81xKw0Lp", "id": "u-4471-9920"}).to_string()});
    for (key, value, secrets) in [
        ("token", "Zq81xKw0Lp", &["Zq81xKw0Lp"][..]),
        ("auth", "\"Zq81xKw0Lp\"", &["Zq81xKw0Lp"]),
        ("persist:root", &nested.to_string(), &["Zq81xKw0Lp"]),
        (
            "u",
            r#"{"j": "eyJhbGciOiJ9.eyJzdWIi.x"}"#,
            &["eyJhbGciOiJ9.eyJzdWIi.x"],
        ),
        ("theme", "solarized-dark", &[]),
        (
            "session",
            r#"{"user": "ada_1815", "expires": "2031-01-01T10:00:00Z"}"#,
            &[],
        ),
        ("token_expiry", "2031-01-01T10:00:00Z", &[]),
    ] {
        let found: Vec<String> = storing(key, value).secrets().into_keys().collect();
        assert_eq!(found, secrets, "{key}");
    }
}

#[test]
fn a_header_follows_the_stored_token_that_it_was_copied_from() {
    let mut old = storing("app", r#"{"jwt": "First-81xKw0"}"#);
    let mut headers = HeaderMap::new();
    for (name, value) in [
        ("authorization", "Bearer First-81xKw0"),
        ("x-csrf-token", "OfOnePage-55Qa"),
        ("x-request-id", "Random-19Ty77"),
    ] {
        headers.insert(name, value.parse().unwrap());
    }
    assert!(old.take_headers("https://api.test", &headers));
    let mut new = storing("app", r#"{"jwt": "Second-27Hj9"}"#);
    new.renew_headers(&old);
    let expected = json!({"https://api.test": {"authorization": "Bearer Second-27Hj9"}});
    assert_eq!(json!(new.headers), expected);
    assert!(new.covers("https://api.test"));
}

#[test]
fn a_token_in_the_query_goes_back_under_its_own_path_only() {
    let mut session = storing("token", "Zq81/xKw0Lp");
    assert!(!session.take_query(&url("https://www.shop.co.uk/api/a?page_token=Next-4471Qa")));
    assert!(session.take_query(&url("https://www.shop.co.uk/api/a?t=Zq81%2FxKw0Lp&q=jug")));
    for (given, sent) in [
        ("/api/b", "/api/b?t=Zq81%2FxKw0Lp"),
        (
            "/api/b?t=[redacted]&q=a%20b",
            "/api/b?q=a%20b&t=Zq81%2FxKw0Lp",
        ),
        ("/pages/b?q=1", "/pages/b?q=1"),
        ("https://other.test/api/b", "https://other.test/api/b"),
    ] {
        let mut target = url(HOME).join(given).unwrap();
        session.add_query(&mut target);
        assert_eq!(target, url(HOME).join(sent).unwrap());
    }
}

#[test]
fn a_page_may_renew_a_token_but_its_settings_and_stale_copies_are_not_saved() {
    let storage = |items: Value| Storage {
        local: serde_json::from_value(items).unwrap(),
        ..Storage::default()
    };
    let mut session = storing("token", "Newer-81xKw0");
    let before = storage(json!({"token": "Older-81xKw0"}));
    let after =
        storage(json!({"token": "Older-81xKw0", "view": "grid", "refresh_token": "Fresh-27Hj9"}));
    session.take_changes(HOME, &before, &after);
    let expected = json!({"token": "Newer-81xKw0", "refresh_token": "Fresh-27Hj9"});
    assert!(session.storage[HOME] == storage(expected));
}

#[test]
fn the_command_to_log_in_again_holds_no_token_of_the_first_url() {
    let command = |text| Session::new(&url(text)).login_command();
    assert_eq!(
        command("https://a.test/in/Zq81xKw0Zq81xKw0Zq?t=Zq81xKw0Zq81xKw0"),
        "wma login https://a.test/"
    );
    assert!(command("https://a.test/doku?do=login").contains("doku?do=login"));
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(4),
        failure_persistence: None,
        ..ProptestConfig::with_cases(128)
    })]

    #[test]
    fn no_storage_state_is_too_odd(name in "\\PC{0,6}", value in "\\PC{0,40}", domain in "\\.?[a-cé.:]{0,8}", path in "\\PC{0,4}") {
        let cookie = json!({"name": name, "value": value, "domain": domain, "path": path});
        let origin = json!({"origin": "http://a.b", "localStorage": [cookie]});
        let state = json!({"cookies": [cookie], "origins": [origin]}).to_string();
        if let Ok(session) = read_storage_state(state.as_bytes(), &url("http://a.b"), 0.0) {
            prop_assert!(session.secrets().values().flatten().all(|origin| origin == "http://a.b"));
            prop_assert!(sent(&session, "http://c.b").is_empty());
        }
    }
}
