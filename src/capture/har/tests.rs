use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;
use crate::recording::Message;
use crate::secrets::{Visitor, scrub};

/// A GET that was answered with JSON, with `changes` set at their JSON pointers.
fn entry(path: &str, changes: &[(&str, Value)]) -> Value {
    let mut entry = json!({
        "request": {"method": "GET", "url": format!("https://site.test{path}")},
        "response": {"status": 200, "content": {"mimeType": "application/json", "text": "[1]"}},
    });
    for (pointer, value) in changes {
        let keys = pointer.split('/').skip(1);
        *keys.fold(&mut entry, |at, key| &mut at[key]) = value.clone();
    }
    entry
}

fn pairs(pairs: &[(&str, &str)]) -> Value {
    let pair = |(name, value): &(&str, &str)| json!({"name": name, "value": value});
    pairs.iter().map(pair).collect()
}

fn file(entries: &[Value]) -> String {
    format!(
        "{:#}",
        json!({"log": {"pages": [{"entries": 1}], "entries": entries}})
    )
}

fn open(entries: &[Value]) -> Recording {
    read(file(entries).as_bytes(), None).unwrap()
}

fn paths(recording: &Recording) -> Vec<&str> {
    recording.exchanges.iter().map(|e| e.url.path()).collect()
}

fn response(exchange: &Exchange) -> &Message {
    match &exchange.outcome {
        Outcome::Answered { response, .. } => response,
        other => panic!("{other:?}"),
    }
}

fn skipped(recording: &Recording, what: &str) -> usize {
    let matching = recording.skipped.iter().filter(|s| s.what.contains(what));
    matching.map(|skipped| skipped.count).sum()
}

#[test]
fn a_base64_body_reads_as_its_plain_form_does() {
    let plain = open(&[entry("/a", &[(TEXT, json!("[\"é\"]"))])]);
    let encoded = |bytes: &[u8], kind: &str| {
        let content =
            json!({"mimeType": kind, "encoding": "base64", "text": STANDARD.encode(bytes)});
        open(&[entry("/a", &[("/response/content", content)])])
    };
    assert_eq!(encoded("[\"é\"]".as_bytes(), "application/json"), plain);
    let latin = encoded(b"caf\xe9", "text/plain; charset=ISO-8859-1");
    assert_eq!(response(&latin.exchanges[0]).body.as_deref(), Some("café"));
}

#[test]
fn a_file_with_a_byte_order_mark_opens() {
    let entries = [entry("/é", &[])];
    let text = format!("\u{feff}{}", file(&entries));
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(read(text.as_bytes(), None).unwrap(), open(&entries));
    assert_eq!(read(&utf16[..], None).unwrap(), open(&entries));
}

#[test]
fn another_format_is_named_as_not_a_har() {
    for (input, message) in [
        ("", "not a HAR: it is empty"),
        ("2374:4:type;4:http;", "not a HAR"),
        ("[{\"log\": {}}]", "not a HAR"),
        ("{\"openapi\": \"3.0\"}", "not a HAR"),
        ("{\"log\": {\"entries\": 3}}", "not a HAR"),
        ("PK\x03\x04", "zip archive"),
        (
            "{\"log\": {\"entries\": []}}",
            "holds no http or https request",
        ),
        ("{\"log\": {\"entries\": [{}}", "broken after entry 1"),
    ] {
        let error = read(input.as_bytes(), None).unwrap_err();
        assert!(error.to_string().contains(message), "{input}: {error}");
        assert!(error.suggestion().contains("Export HAR"));
    }
}

#[test]
fn a_file_cut_anywhere_in_its_entries_says_so() {
    let text = file(&[entry("/a", &[]), entry("/b", &[])]);
    for end in 1..text.rfind(']').unwrap() {
        let error = read(&text.as_bytes()[..end], None).unwrap_err();
        assert!(matches!(error, HarError::CutShort { .. }), "{end}: {error}");
    }
}

#[test]
fn a_bad_entry_loses_no_other() {
    let good = entry("/good", &[(TEXT, json!("HALF"))]).to_string();
    let deep = format!("{}{}", "[".repeat(10_000), "]".repeat(10_000));
    let entries = [
        "null, 7, \"x\", [], {\"request\": {\"url\": \"https://site.test/\"}}".to_owned(),
        "{\"request\": nonsense}".into(),
        entry("", &[("/request/url", json!("/relative"))]).to_string(),
        good.replace("HALF", "\\ud83d\\ude00\\\\ud83d\\ud83d"),
        good.replacen('{', &format!("{{\"_initiator\": {deep},"), 1),
        format!("[{}0]", "0,".repeat(200_010)),
    ];
    let text = format!("{{\"log\": {{\"entries\": [{}]}}}}", entries.join(","));
    let recording = read(text.as_bytes(), None).unwrap();
    assert_eq!(paths(&recording), ["/good", "/good"]);
    let body = response(&recording.exchanges[0]).body.as_deref();
    assert_eq!(body, Some("😀\\ud83d\u{fffd}"));
    assert_eq!(skipped(&recording, "not valid"), 7);
    assert_eq!(skipped(&recording, "200,000"), 1);
}

#[test]
fn f9_a_missing_cut_huge_or_outside_body_is_counted_and_its_request_kept() {
    let cut = format!("[\"{}", "a".repeat(1024 * 1024 - 2));
    let side_file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&side_file, "[2]").unwrap();
    let recording = open(&[
        entry("/none", &[(TEXT, Value::Null)]),
        entry(
            "/side",
            &[("/response/content", json!({"_file": side_file.path()}))],
        ),
        entry("/cut", &[(TEXT, json!(cut))]),
        entry("/huge", &[(TEXT, json!("a".repeat(9 << 20)))]),
        entry(
            "/empty",
            &[(TEXT, json!("")), ("/response/status", json!(204))],
        ),
        entry("/whole", &[]),
    ]);
    let bodies = recording
        .exchanges
        .iter()
        .map(|e| response(e).body.as_deref());
    assert_eq!(
        Vec::from_iter(bodies),
        [None, None, None, None, None, Some("[1]")]
    );
    assert_eq!(skipped(&recording, "with no body"), 2);
    assert_eq!(skipped(&recording, "Firefox does so at 1 MiB"), 1);
    assert_eq!(skipped(&recording, "over 8 MiB"), 1);
}

#[test]
fn a_file_with_nothing_to_keep_has_a_count_per_reason() {
    let recording = open(&[
        entry("/a?token=k7Qp2mXw9", &[("/_resourceType", json!("image"))]),
        entry("/b", &[(TYPE, json!("font/woff2"))]),
        entry("/c.css", &[("/response", json!({"status": 304}))]),
        entry("/d", &[("/response/status", json!(0))]),
        entry("/e", &[("/request/method", json!("OPTIONS"))]),
        entry("", &[("/request/url", json!("data:text/plain,x"))]),
    ]);
    let counts = ["assets", "failed", "preflight", "not http"].map(|w| skipped(&recording, w));
    assert_eq!((counts, recording.exchanges.len()), ([3, 1, 1, 1], 0));
    assert_eq!(recording.skipped[0].examples[0], "https://site.test/a");
    assert_eq!(recording.entry.as_str(), "https://site.test/");
}

#[test]
fn the_kind_comes_from_the_best_sign_there_is() {
    let header = |name, value| ("/request/headers", pairs(&[(name, value)]));
    for (change, kind) in [
        (("/_resourceType", json!("document")), Kind::Document),
        (("/_resourceType", json!("ping")), Kind::Beacon),
        (("/_resourceType", json!("websocket")), Kind::WebSocket),
        (header("Sec-Fetch-Dest", "iframe"), Kind::Document),
        (header("Accept", "text/html,*/*"), Kind::Document),
        (header("Accept", "*/*"), Kind::Script),
        ((TYPE, json!("text/html")), Kind::Document),
        ((TYPE, json!("text/javascript")), Kind::Script),
    ] {
        assert_eq!(open(&[entry("/", &[change])]).exchanges[0].kind, kind);
    }
}

#[test]
fn entries_come_in_time_order_and_the_first_page_that_loaded_is_the_entry() {
    let page = |path, status: u16, at: &str| {
        let started = ("/startedDateTime", json!(format!("2024-01-01T{at}")));
        entry(
            path,
            &[
                started,
                (TYPE, json!("text/html")),
                ("/response/status", json!(status)),
            ],
        )
    };
    let entries = [
        page("/third", 200, "10:00:02Z"),
        entry("/undated", &[]),
        page("/second", 200, "03:00:01.1234567-07:00"),
        page("/first", 302, "11:00:00.5+01:00"),
    ];
    let recording = open(&entries);
    assert_eq!(
        paths(&recording),
        ["/first", "/second", "/third", "/undated"]
    );
    assert_eq!(recording.entry.path(), "/second");
    let given = "https://other.test/".parse().unwrap();
    assert_eq!(
        read(file(&entries).as_bytes(), Some(&given)).unwrap().entry,
        given
    );
}

#[test]
fn what_exporters_keep_outside_the_headers_is_put_back() {
    let form = json!({"mimeType": "application/x-www-form-urlencoded", "params": pairs(&[("q", "a b&c")])});
    let recording = open(&[entry(
        "/",
        &[
            (
                "/request/headers",
                pairs(&[(":path", "/"), ("If-None-Match", "1")]),
            ),
            ("/request/postData", form),
            ("/response/status", json!(304)),
        ],
    )]);
    let exchange = &recording.exchanges[0];
    let form_type = (
        "content-type".into(),
        "application/x-www-form-urlencoded".into(),
    );
    assert_eq!(exchange.request.headers, [form_type]);
    assert_eq!(exchange.request.body.as_deref(), Some("q=a+b%26c"));
    assert!(matches!(
        exchange.outcome,
        Outcome::Answered { status: 200, .. }
    ));
}

#[test]
fn no_canary_in_any_field_survives_reading_and_scrubbing() {
    let body = STANDARD.encode(r#"{"access_token":"Canary5x9","echo":"Canary2x9 Canary3x9"}"#);
    let mut recording = open(&[entry(
        "/a?api_key=Canary0x9",
        &[
            (
                "/request/headers",
                pairs(&[("X-Api-Key", "Canary1x9"), ("Referer", "/?jwt=Canary8x9")]),
            ),
            ("/request/cookies", pairs(&[("a", "Canary2x9")])),
            ("/request/queryString", pairs(&[("api_key", "Canary0x9")])),
            (
                "/request/postData",
                json!({"params": pairs(&[("password", "Canary4x9")])}),
            ),
            ("/response/cookies", pairs(&[("b", "Canary3x9")])),
            (
                "/response/content",
                json!({"encoding": "base64", "text": body}),
            ),
            ("/response/redirectURL", json!("/b?token=Canary6x9")),
            ("/_initiator", json!({"url": "/?x=Canary7x9"})),
            ("/_webSocketMessages", json!([{"data": "Canary7x9"}])),
        ],
    )]);
    scrub(&mut recording, Visitor::MaybeLoggedIn);
    let saved = serde_json::to_string(&recording).unwrap();
    assert!(
        !saved.contains("Canary") && saved.contains("a=wma-secret-"),
        "{saved}"
    );
}

#[test]
fn a_busy_endpoint_does_not_crowd_out_a_rare_one() {
    let mut entries: Vec<_> = (0..50).map(|_| entry("/items/1", &[])).collect();
    entries.extend((2..50).map(|id| entry(&format!("/items/{id}"), &[])));
    entries.push(entry("/rare", &[]));
    let recording = open(&entries);
    assert_eq!(paths(&recording)[5..7], ["/items/1", "/items/2"]);
    assert_eq!(paths(&recording)[24..], ["/rare"]);
    assert_eq!(skipped(&recording, "beyond the samples"), 74);
}

#[test]
fn large_bodies_are_kept_within_a_budget_that_leaves_room_for_latecomers() {
    let big = entry("/wiki/NAME", &[(TEXT, json!("BODY"))]).to_string();
    let big = big.replace("BODY", &"a".repeat(1 << 20));
    let mut entries: Vec<_> = (1..50)
        .map(|n| big.replace("NAME", &"x".repeat(n)))
        .collect();
    entries.push(big.replace("/wiki/NAME", "/search"));
    let text = format!("{{\"log\": {{\"entries\": [{}]}}}}", entries.join(","));
    let recording = read(text.as_bytes(), None).unwrap();
    assert_eq!(paths(&recording)[30..], ["/search"]);
    assert_eq!(skipped(&recording, "beyond the samples"), 19);
}

/// Hands out its bytes a few at a time.
struct Dribble<'a>(&'a [u8], usize);

impl Read for Dribble<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = buffer.len().min(self.1);
        self.0.read(&mut buffer[..length])
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 128,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_body_survives_any_buffer_boundary(body in r#"x["\\\]\[{},:é\n a]{0,30}"#, step in 1..9_usize) {
        let text = file(&[entry("/", &[(TEXT, json!(body))])]);
        let recording = read(Dribble(text.as_bytes(), step), None).unwrap();
        prop_assert_eq!(response(&recording.exchanges[0]).body.as_ref(), Some(&body));
    }

    #[test]
    fn noise_is_never_taken_for_a_request(noise in r#"["\\\]\[{},:a1 ]{0,40}"#) {
        let text = format!("{{\"log\": {{\"entries\": [{noise}");
        prop_assert!(read(text.as_bytes(), None).is_err());
    }
}

const TEXT: &str = "/response/content/text";
const TYPE: &str = "/response/content/mimeType";
