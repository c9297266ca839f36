use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;
use crate::recording::{Action, Exchange, Kind, Message, Outcome, PageState, Recording, Step};
use crate::spec::target::Target;

const CANARY: &str = "c4n/ary+Zq81xK==";

/// An exchange from text: a request line or nothing, header lines, a blank line, and a body.
fn exchange(request: &str, response: &str) -> Exchange {
    let message = |text: &str| {
        let (head, body) = text.split_once("\n\n").unwrap_or((text, ""));
        let headers = head.lines().filter_map(|line| line.split_once(": "));
        Message {
            headers: headers.map(|(k, v)| (k.into(), v.into())).collect(),
            body: (!body.is_empty()).then(|| body.into()),
        }
    };
    let (method, target) = request.lines().next().unwrap().split_once(' ').unwrap();
    Exchange {
        step: None,
        kind: Kind::Script,
        method: method.into(),
        url: home().join(target).unwrap(),
        request: message(request),
        outcome: Outcome::Answered {
            status: 200,
            response: message(response),
        },
    }
}

fn home() -> url::Url {
    "https://site.test/".parse().unwrap()
}

fn recording(exchanges: &[(&str, &str)]) -> Recording {
    let mut recording = Recording::new(home(), None);
    recording.exchanges = exchanges.iter().map(|(a, b)| exchange(a, b)).collect();
    recording.steps.push(Step {
        after: None,
        action: Action::Scroll,
        page: None,
    });
    recording
}

#[track_caller]
fn check(visitor: Visitor, given: &[(&str, &str)], expected: &[(&str, &str)]) {
    let mut scrubbed = recording(given);
    scrub(&mut scrubbed, visitor);
    assert_eq!(scrubbed, recording(expected));
    scrub(&mut scrubbed, visitor);
    assert_eq!(scrubbed, recording(expected), "a second pass changed it");
}

/// `@` marks where the value is, and where the first placeholder must be afterwards.
#[track_caller]
fn replaced(value: &str, exchanges: &[(&str, &str)]) {
    let fill = |with: &str| -> Vec<_> {
        let fill = |(a, b): &(&str, &str)| (a.replace('@', with), b.replace('@', with));
        exchanges.iter().map(fill).collect()
    };
    fn borrow(pairs: &[(String, String)]) -> Vec<(&str, &str)> {
        pairs.iter().map(|(a, b)| (&**a, &**b)).collect()
    }
    let (given, expected) = (fill(value), fill("wma-secret-1"));
    check(Visitor::MaybeLoggedIn, &borrow(&given), &borrow(&expected));
}

#[track_caller]
fn kept(visitor: Visitor, exchanges: &[(&str, &str)]) {
    check(visitor, exchanges, exchanges);
}

#[test]
fn a_secret_is_found_under_each_kind_of_name_and_removed_from_its_echo() {
    let echo = "\n\nyou sent @.";
    for request in [
        "GET /\ncookie: theme=dark; sid=@",
        "GET /\ncookie: i_like_tea=@",
        "GET /\nauthorization: Bearer @",
        "GET /\nproxy-authorization: Negotiate @",
        "GET /\nx-api-key: @",
        "GET /\nx-csrftoken: @",
        "GET /\nocp-apim-subscription-key: @",
        "GET /\nreferer: https://site.test/a?access_token=@&b=1",
        "GET /a?x=1&apiKey=@",
        "GET /a#id_token=@&state=1",
        "GET /a;jsessionid=@?x=1",
        "GET /login?back=%2Fa%3Ftoken%3D@%26b%3D1",
        "GET /q?variables=%7B%22authToken%22%3A%22@%22%7D",
        "POST /\n\nuser%5Bpassword%5D=@&x=1",
        "POST /\n\n{\"a\":{\"client_secret\": \"@\"}}",
        "POST /\n\n[{\"name\":\"password\",\"value\":\"@\"}]",
        "POST /\n\n{\"query\":\"mutation { login(password: \\\"@\\\") }\"}",
        "POST /\n\n--b\r\nContent-Disposition: form-data; name=\"_csrf\"\r\n\r\n@\r\n--b--",
        "POST /\n\n<login><Password>@</Password></login>",
    ] {
        replaced("k7Qp2mXw9Lr4", &[(request, echo)]);
    }
    for response in [
        "set-cookie: s=@; Path=/; Expires=Wed, 21 Oct 2099 07:28:00 GMT",
        "location: /home?auth=@",
        "\n\n<meta content=\"@\" name=\"csrf-token\">",
        "\n\n<input type=hidden name='authenticity_token' value='@'>",
        "\n\n<script>window.config = { csrfToken: '@' }</script>",
        "\n\n<div data-page=\"{&quot;token&quot;:&quot;@&quot;}\">",
        "\n\n<a href=\"/x?a=1&amp;_wpnonce=@\">",
        "\n\n{\"rows\":[],\"refresh_token\":\"@\",\"cut sho",
    ] {
        replaced("k7Qp2mXw9Lr4", &[("GET /", response), ("GET /b/@", echo)]);
    }
}

#[test]
fn what_a_password_field_sends_is_a_secret_under_any_name() {
    let form = ("GET /gate", "\n\n<input type=password name=word>");
    replaced(
        "open+sesame",
        &[form, ("POST /gate\n\nuser=ada&word=@", "")],
    );
    kept(
        Visitor::MaybeLoggedIn,
        &[form, ("GET /find?keyword=open+sesame", "")],
    );
}

#[test]
fn a_jwt_is_a_secret_under_any_name() {
    let jwt = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxMjM0In0.c2lnbmVk";
    replaced(jwt, &[("GET /", "\n\n{\"data\":\"@\"}")]);
}

#[test]
fn every_spelling_of_a_value_gets_the_same_placeholder() {
    let spelt = [
        CANARY.to_owned(),
        "c4n%2Fary%2BZq81xK%3D%3D".into(),
        "c4n%2fary%2bZq81xK%3d%3d".into(),
        "c4n%252Fary%252BZq81xK%253D%253D".into(),
        "c4n\\/ary+Zq81xK==".into(),
        "c4n/ary+Zq81xK\\u003d\\u003d".into(),
        "c4n/ary&#43;Zq81xK==".into(),
        STANDARD.encode(CANARY),
        URL_SAFE_NO_PAD.encode(CANARY),
    ];
    let all = ["wma-secret-1"; 9].join(" ");
    check(
        Visitor::MaybeLoggedIn,
        &[(
            "GET /\ncookie: XSRF-TOKEN=c4n%2Fary%2BZq81xK%3D%3D",
            &format!("\n\n{}", spelt.join(" ")),
        )],
        &[(
            "GET /\ncookie: XSRF-TOKEN=wma-secret-1",
            &format!("\n\n{all}"),
        )],
    );
}

#[test]
fn a_secret_inside_a_longer_base64_text_is_broken_up() {
    for lead in ["", "a", "ab"] {
        let blob = STANDARD.encode(format!("{lead}{CANARY} and more"));
        let request = format!("GET /\nx-auth-token: {CANARY}");
        let mut scrubbed = recording(&[(&request, &format!("x-state: {blob}"))]);
        scrub(&mut scrubbed, Visitor::MaybeLoggedIn);
        let saved = serde_json::to_string(&scrubbed).unwrap();
        assert!(!saved.contains(&blob[8..16]), "{saved}");
    }
}

#[test]
fn a_short_secret_does_not_break_up_a_longer_one() {
    check(
        Visitor::MaybeLoggedIn,
        &[(
            "GET /\ncookie: a=Zq81xKw0; b=Zq81xKw0Tail77",
            "\n\nZq81xKw0Tail77 Zq81xKw0",
        )],
        &[(
            "GET /\ncookie: a=wma-secret-1; b=wma-secret-2",
            "\n\nwma-secret-2 wma-secret-1",
        )],
    );
}

#[test]
fn short_plain_values_and_labels_stay() {
    kept(
        Visitor::MaybeLoggedIn,
        &[(
            "GET /en/1?show_password=true\ncookie: n=1; lang=en; ok=true; locale=en-US",
            "access-control-allow-credentials: true\n\n{\"password\":\"Password\",\"token\":\"Jeton d'accès\",\
             \"author\":\"k7Qp2mXw9Lr4\",\"token_type\":\"k7Qp2mXw9Lr5\",\"passed\":\"k7Qp2mXw9Lr6\"}",
        )],
    );
}

#[test]
fn a_value_that_is_also_ordinary_text_goes_only_where_it_is_named() {
    replaced(
        "test",
        &[(
            "POST /test\n\nuser=test&password=@",
            "\n\n{\"user\":\"test\",\"password\":\"@\"}",
        )],
    );
    replaced(
        "password",
        &[("POST /\n\npassword=@", "\n\nForgot your password?")],
    );
    replaced(
        "/explore/repos",
        &[("GET /explore/repos\ncookie: back=@", "")],
    );
    replaced(
        "1719039155",
        &[("GET /\ncookie: seen=@", "\n\n{\"at\":1719039155}")],
    );
    replaced(
        "a81f09c2d7",
        &[(
            "GET /a81f09c2d7\ncookie: last=@",
            "\n\n{\"id\":\"a81f09c2d7\"}",
        )],
    );
}

#[test]
fn a_numeric_secret_leaves_json_valid() {
    check(
        Visitor::MaybeLoggedIn,
        &[(
            "POST /\n\n{\"otp\":493817}",
            "\n\n{\"got\": 493817,\"n\":14938170}",
        )],
        &[(
            "POST /\n\n{\"otp\":\"wma-secret-1\"}",
            "\n\n{\"got\": \"wma-secret-1\",\"n\":14938170}",
        )],
    );
}

#[test]
fn paging_tokens_and_record_ids_stay() {
    for exchanges in [
        [
            ("GET /a", "\n\n{\"nextPageToken\":\"Cg9x81Kq0z\"}"),
            ("GET /a?pageToken=Cg9x81Kq0z", ""),
        ],
        [
            ("GET /a", "\n\n{\"next_cursor\":\"Cg9x81Kq0z\"}"),
            ("GET /b?token=Cg9x81Kq0z", ""),
        ],
        [
            ("GET /a", "\n\n{\"token\":\"Cg9x81Kq0z\"}"),
            ("GET /a?token=Cg9x81Kq0z", ""),
        ],
        [
            ("GET /a", "link: </a?token=Cg9x81Kq0z>; rel=next"),
            ("GET /a?token=Cg9x81Kq0z", ""),
        ],
        [
            ("GET /a", "\n\n[{\"id\":\"Cg9x81Kq0z\"}]"),
            ("GET /talk?session_id=Cg9x81Kq0z", ""),
        ],
        [
            ("GET /a?page%5Btoken%5D=Cg9x81Kq0z", ""),
            ("GET /a?$skiptoken=Cg9x81Kq0y", ""),
        ],
    ] {
        kept(Visitor::MaybeLoggedIn, &exchanges);
    }
    replaced(
        "Cg9x81Kq0z",
        &[
            ("POST /login", "\n\n{\"token\":\"@\"}"),
            ("GET /a?token=@", ""),
        ],
    );
}

#[test]
fn a_key_stays_only_if_a_logged_out_visitor_was_served_it() {
    let search = [
        (
            "POST https://search.test/q?x-search-api-key=9f8e7d6c5b4a",
            "",
        ),
        (
            "POST https://search.test/q\nauthorization: Bearer 1a2b3c4d5e6f",
            "",
        ),
    ];
    kept(Visitor::LoggedOut, &search);

    let leaks = |mut recording: Recording, visitor| {
        scrub(&mut recording, visitor);
        let saved = serde_json::to_string(&recording).unwrap();
        saved.contains("9f8e7d6c5b4a") || saved.contains("1a2b3c4d5e6f")
    };
    assert!(!leaks(recording(&search), Visitor::MaybeLoggedIn));
    let login = [("POST /in\n\npassword=hunter2", ""), search[0], search[1]];
    assert!(!leaks(recording(&login), Visitor::LoggedOut));
    let mut imported = recording(&search);
    imported.steps.clear();
    assert!(!leaks(imported, Visitor::LoggedOut));
    let mut typed = recording(&search[..1]);
    typed.entry.set_query(Some("api_key=9f8e7d6c5b4a"));
    assert!(!leaks(typed, Visitor::LoggedOut));
    let visit = [(
        "GET /\ncookie: s=9f8e7d6c5b4a\nx-csrf-token: 1a2b3c4d5e6f",
        "",
    )];
    assert!(!leaks(recording(&visit), Visitor::LoggedOut));
}

#[test]
fn passwords_leave_steps_pages_urls_and_notes() {
    let basic = format!(
        "GET /\nauthorization: Basic {}",
        STANDARD.encode("ann:opensesame")
    );
    let mut scrubbed = recording(&[(&basic, "\n\nopensesame")]);
    scrubbed.entry = "https://ann:in-the-url@site.test/".parse().unwrap();
    scrubbed.skip("links", "https://site.test/?p=correct+horse");
    scrubbed.steps.push(Step {
        after: None,
        action: Action::Type {
            target: Target {
                role: "textbox".into(),
                name: "Mot de passe".into(),
                css: "input[type=password]".into(),
            },
            text: "correct horse".into(),
            submit: true,
        },
        page: Some(PageState {
            survey: None,
            url: home().join("/?p=correct%20horse").unwrap(),
            title: "correct horse".into(),
            text: "correct horse".into(),
            html: "<p>correct horse</p>".into(),
        }),
    });
    scrub(&mut scrubbed, Visitor::LoggedOut);
    let saved = serde_json::to_string(&scrubbed).unwrap();
    for secret in ["horse", "opensesame", "in-the-url", "YW5u"] {
        assert!(!saved.contains(secret), "{secret} is in {saved}");
    }
    assert!(saved.contains("Basic wma-secret-1"));
}

#[test]
fn secrets_beyond_one_automaton_are_still_chased() {
    let value = |n: u32| format!("{n}Zq").repeat(400);
    let cookies: Vec<_> = (100..160).map(|n| format!("c{n}={}", value(n))).collect();
    let request = format!("GET /\ncookie: {}", cookies.join("; "));
    let mut scrubbed = recording(&[(&request, &format!("\n\n{}", value(159)))]);
    scrub(&mut scrubbed, Visitor::MaybeLoggedIn);
    assert_eq!(
        scrubbed.exchanges[0].outcome,
        exchange("GET /", "\n\nwma-secret-60").outcome
    );
}

#[test]
fn a_flood_of_tokens_all_go_and_one_that_is_sent_keeps_its_own_placeholder() {
    let rows: Value = (0..5_100)
        .map(|n| json!({"jwt": format!("Zq81xK{n}w")}))
        .collect();
    let mut scrubbed = recording(&[
        ("GET /", &format!("\n\n{rows}")),
        ("GET /?jwt=Zq81xK5099w", ""),
    ]);
    scrub(&mut scrubbed, Visitor::MaybeLoggedIn);
    let saved = serde_json::to_string(&scrubbed).unwrap();
    assert!(!saved.contains("Zq81xK"));
    assert_eq!(saved.matches("wma-secret-0").count(), 99);
    assert_eq!(saved.matches("wma-secret-5001").count(), 2);
}

#[test]
fn placeholders_are_recognized() {
    assert!(holds_placeholder("Bearer wma-secret-12;"));
    for text in ["", "wma-secret-", "wma-secret-x", "secret-1"] {
        assert!(!holds_placeholder(text));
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
    fn any_password_goes_and_json_stays_json(password in "Zq[ -~é😀]{6,20}") {
        let body = json!({"password": password, "echo": [password]});
        let form: String = form_urlencoded::byte_serialize(password.as_bytes()).collect();
        let mut scrubbed = recording(&[(&format!("POST /?p={form}\n\n{body}"), "")]);
        scrub(&mut scrubbed, Visitor::LoggedOut);
        let sent = &scrubbed.exchanges[0];
        let body: Value = serde_json::from_str(sent.request.body.as_ref().unwrap()).unwrap();
        prop_assert_eq!(body, json!({"password": "wma-secret-1", "echo": ["wma-secret-1"]}));
        prop_assert_eq!(sent.url.query(), Some("p=wma-secret-1"));
    }

    #[test]
    fn no_text_is_too_odd(text in r#"(token|password|%3D|%22|%5B|&quot;|<input |name=|value=|[=:"'\\%<>&; é\n]|u00|Zq81xKw0){0,24}"#) {
        let mut scrubbed = recording(&[(&format!("POST /\ncookie: {text}\n\n{text}"), &format!("\n\n{text}"))]);
        scrub(&mut scrubbed, Visitor::MaybeLoggedIn);
        prop_assert_eq!(&scrubbed.exchanges[0].url, &home());
    }
}

/// The bodies of an imported file's requests and answers, once it has been scrubbed.
#[track_caller]
fn imported(exchanges: &[(&str, &str)]) -> String {
    let mut recording = recording(exchanges);
    recording.steps.clear();
    scrub(&mut recording, Visitor::MaybeLoggedIn);
    let once = recording.clone();
    scrub(&mut recording, Visitor::MaybeLoggedIn);
    assert_eq!(recording, once, "a second pass changed it");
    let bodies = |exchange: Exchange| match exchange.outcome {
        Outcome::Answered { response, .. } => [exchange.request.body, response.body],
        _ => [exchange.request.body, None],
    };
    let bodies = recording.exchanges.into_iter().flat_map(bodies).flatten();
    bodies.collect::<Vec<_>>().join(" ")
}

#[test]
fn a_write_keeps_what_the_site_showed_and_what_names_its_action() {
    let kept = imported(&[
        ("GET /kinds", "\n\n[\"glaze\",\"sunshine and rain\"]"),
        (
            "POST /x\n\naction=keep_it&kind=glaze&n=12.50&on=2031-01-02&a=sunshine&b=4821&c=i%40x.example",
            "",
        ),
    ]);
    let write =
        "action=keep_it&kind=glaze&n=12.50&on=2031-01-02&a=Some+text&b=2&c=name3%40example.org";
    assert_eq!(kept, format!("[\"glaze\",\"sunshine and rain\"] {write}"));
}

#[test]
fn what_got_a_session_is_withheld_though_the_site_shows_it_afterwards() {
    let login = "POST /x\n\n{\"wer\":\"admin\",\"wort\":\"admin\",\"kod\":4821}";
    let withheld = "{\"wer\":\"Some text\",\"wort\":\"Some text\",\"kod\":2} [\"admin\"]";
    for (answer, next) in [
        ("set-cookie: sessid=Zq81xK7Lp2Vb", "GET /me"),
        ("", "GET /me\nauthorization: Bearer Zq81xK7Lp2Vb"),
    ] {
        assert_eq!(
            imported(&[(login, answer), (next, "\n\n[\"admin\"]")]),
            withheld
        );
    }
}

#[test]
fn a_withheld_password_goes_from_the_answer_that_repeats_it() {
    let kept = imported(&[(
        "POST /x\n\n<in><wort>Tr0ub4dor</wort></in>",
        "set-cookie: sessid=Zq81xK7Lp2Vb\n\nWelcome, Tr0ub4dor",
    )]);
    assert_eq!(
        kept.trim_end_matches(char::is_numeric),
        "<in><wort>Some text</wort></in> Welcome, wma-secret-"
    );
}

#[test]
fn a_search_and_the_frame_of_an_operation_keep_their_constants() {
    let search = "{\"term\":\"kiln\",\"order\":\"newest\"}";
    let rows = "[{\"name\":\"Jug\"},{\"name\":\"Bowl\"}]";
    let answer = format!("set-cookie: sessid=Zq81xK7Lp2Vb\n\n{rows}");
    let kept = imported(&[(&format!("POST /x\n\n{search}"), &answer)]);
    assert_eq!(kept, format!("{search} {rows}"));
    let operation = |value| json!({"doc_id": "AddNote77", "variables": {"text": value}});
    let sent = format!("POST /x\n\n{}", operation("Never shown"));
    assert_eq!(imported(&[(&sent, "")]), operation("Some text").to_string());
}

#[test]
fn a_typed_code_goes_from_its_step_and_from_the_write_that_sent_it() {
    let mut recording = recording(&[("POST /x\n\nkod=482173&mode=quick&kind=visitor", "")]);
    let typing = |text: &str| Action::Type {
        target: Target {
            role: "textbox".into(),
            name: "Kod".into(),
            css: "#kod".into(),
        },
        text: text.to_owned(),
        submit: true,
    };
    recording.steps[0].action = typing("482173");
    scrub(&mut recording, Visitor::LoggedOut);
    let body = recording.exchanges[0].request.body.as_deref();
    assert_eq!(body, Some("kod=1&mode=quick&kind=visitor"));
    assert_eq!(recording.steps[0].action, typing("1"));

    recording.steps[0].action = typing("");
    recording.exchanges[0].request.body = Some("kod=4821&mode=quick".to_owned());
    scrub(&mut recording, Visitor::LoggedOut);
    let body = recording.exchanges[0].request.body.as_deref();
    assert_eq!(body, Some("kod=1&mode=quick"));
}

#[test]
fn a_stored_credential_is_known_by_its_form_or_else_its_name() {
    let random = "Zk8Qw2Lp7Vx4Nb9Rt3Ym6Hs1Dc5Fg0JaUe1";
    for (name, value, expected) in [
        (
            "x",
            json!("$argon2id$v=19$m=65536,t=3,p=4$c29tZXNhbHQ$RdescudvJCsg"),
            true,
        ),
        (
            "x",
            json!({"y": ["{SSHA}Qx7Lp2Vb8Kz3Wp6Yd1Hn4Gs0Jf5R"]}),
            true,
        ),
        ("x", json!(random), true),
        ("api_key", json!("3f9c1be07d4c5f8a"), true),
        ("password", json!("sunshine"), true),
        ("file_id", json!(random), false),
        (
            "x",
            json!("3f9c1be07d4c5f8a2b6e90d1c7f34a5b8e2d6011"),
            false,
        ),
        ("x", json!("AbstractSingletonProxyFactoryBean2Test"), false),
        ("x", json!("$12.50"), false),
        ("has_password", json!(true), false),
        ("token", json!("ETH"), false),
        ("sid", json!("wma-secret-3"), false),
    ] {
        assert_eq!(
            holds_credential(name, &value, &|_| false),
            expected,
            "{name}: {value}"
        );
    }
    assert!(!holds_credential("x", &json!(random), &|_| true));
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        cases: 64,
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_encoding_of_a_body_keeps_an_entered_value(
        name in "x[a-z]{1,6}",
        tail in "[ -~é]{0,12}",
        noise in "[-<>{}\\[\\]\":=&a-c\r\n]{0,40}",
    ) {
        let value = format!("c4nary{tail}");
        let form = |value: &str| {
            form_urlencoded::Serializer::new(String::new()).append_pair(&name, value).finish()
        };
        let nested = json!({&name: [&value]}).to_string();
        for body in [form(&value), form(&nested), json!({"a": &nested}).to_string(), nested] {
            let kept = imported(&[(&format!("PUT /x\n\n{body}"), "")]);
            prop_assert!(!kept.contains("c4nary"), "{}", kept);
        }
        prop_assert_eq!(body::rewrite(&noise, &mut |_, _| None), None);
    }
}
