use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::*;
use crate::outcome::failure::Code;
use crate::spec::testing::tool;

fn call(request: Value, params: Value, arguments: Value) -> Result<Filled, Failure> {
    let tool = tool(json!({"request": request, "params": params}));
    fill(&tool, arguments.as_object().unwrap(), &Map::new(), None)
}

fn with_q(request: Value, q: impl Into<Value>) -> Result<Filled, Failure> {
    let params = json!({"q": {"type": "string"}});
    call(request, params, json!({"q": q.into()}))
}

fn target(filled: Result<Filled, Failure>) -> String {
    filled.unwrap().url[url::Position::BeforePath..].to_owned()
}

fn body(filled: Result<Filled, Failure>) -> String {
    String::from_utf8(filled.unwrap().body.unwrap()).unwrap()
}

#[track_caller]
fn assert_refused(filled: Result<Filled, Failure>) {
    let failure = filled.unwrap_err();
    assert_eq!(failure.code, Code::InvalidArguments);
    assert!(failure.message.contains("`q`"), "{failure}");
}

#[test]
fn a_path_value_is_one_encoded_segment() {
    for (value, expected) in [
        ("a/b", "a%2Fb"),
        ("a?x=1", "a%3Fx=1"),
        ("a#b", "a%23b"),
        ("%2e%2e", "%252e%252e"),
        ("//other.test", "%2F%2Fother.test"),
        ("@scope/name", "@scope%2Fname"),
        ("a:b,c+d~é ;", "a:b,c+d~%C3%A9%20%3B"),
    ] {
        let filled = with_q(json!({"path": "/x/{{q}}/y"}), value);
        assert_eq!(target(filled), format!("/x/{expected}/y"));
    }
}

#[test]
fn a_path_value_that_could_climb_is_refused() {
    for value in [".", "..", "", ".\t.", "a\r", "a\n", "\0", "../a", "..\\a"] {
        assert_refused(with_q(json!({"path": "/x/{{q}}"}), value));
    }
}

#[test]
fn a_spanning_value_keeps_its_slashes_and_each_part_is_checked() {
    let span = |value| {
        let params = json!({"q": {"type": "string", "spans_segments": true}});
        call(json!({"path": "/x/{{q}}"}), params, json!({"q": value}))
    };
    assert_eq!(target(span(json!("a b/c"))), "/x/a%20b/c");
    assert_eq!(target(span(json!(["a/b", "c"]))), "/x/a%2Fb/c");
    assert_eq!(target(span(json!(null))), "/x");
    for value in [json!("a/../b"), json!("/a"), json!(["a", ".."])] {
        assert_refused(span(value));
    }
}

#[test]
fn defaults_and_wire_values_are_applied_and_the_rest_is_left_out() {
    let request = json!({"query": {
        "label": "{{label}}", "sort": "{{sort}}", "q": "title:{{q}}", "on": "{{on}}", "raw": null,
    }});
    let params = json!({
        "label": {"type": "list", "wire": {"Joinery": 4}},
        "sort": {"type": "string", "default": "Newest", "wire": {"Newest": "-date"}},
        "q": {"type": "string"},
        "on": {"type": "boolean", "wire": {"true": "on", "false": null}},
    });
    let filled = call(
        request,
        params,
        json!({"label": ["JOINERY", "7"], "on": false}),
    );
    assert_eq!(target(filled), "/?label=4&label=7&sort=-date&raw");
}

#[test]
fn a_required_argument_cannot_be_left_out() {
    let params = json!({"q": {"type": "string", "required": true}});
    assert_refused(call(json!({"path": "/x/{{q}}"}), params, json!({})));
}

#[test]
fn json_keeps_types_and_drops_what_lost_its_placeholders() {
    let request = json!({"body": {"json": {
        "n": "{{n}}", "text": "{{n}}{{}}", "inner": {"$json": {"n": "{{n}}", "q": "{{q}}"}},
        "filters": [{"by": "name", "is": "{{q}}"}, {"by": "size", "is": "{{n}}"}, 1],
        "gone": [["tag", "{{q}}"]], "variables": {"q": "{{q}}"}, "constant": [],
    }}});
    let params = json!({"n": {"type": "integer"}, "q": {"type": "string"}});
    let expected = json!({
        "n": 3, "text": "3", "inner": "{\"n\":3}", "filters": [{"by": "size", "is": 3}, 1],
        "variables": {}, "constant": [],
    });
    assert_eq!(
        body(call(request, params, json!({"n": 3}))),
        expected.to_string()
    );
}

#[test]
fn a_batch_that_loses_every_placeholder_is_still_sent() {
    let request = json!({"body": {"json": [{"id": 1, "variables": {"q": "{{q}}"}}]}});
    assert_eq!(
        body(with_q(request, Value::Null)),
        r#"[{"id":1,"variables":{}}]"#
    );
}

#[test]
fn a_value_cannot_end_the_quote_or_bracket_around_it() {
    let within = |template: &str, q: &str| with_q(json!({"body": {"text": template}}), q);
    assert_refused(within("name like '%{{q}}%'", "o'clock"));
    assert_refused(within("name like '%{{q}}%'", "a\\"));
    assert_refused(within(r#"x = "a\"{{q}}""#, "\""));
    assert_refused(within("{ item(id: {{q}}) { name } }", "1) { secret }"));
    assert_eq!(body(within("'{{q}}'", "say \"(hi)\"")), "'say \"(hi)\"'");
    assert_eq!(body(within("('a') {{q}}", "o'clock")), "('a') o'clock");
}

#[test]
fn xml_bodies_escape_their_values() {
    let request =
        json!({"headers": {"Content-Type": "text/xml"}, "body": {"text": "<q>{{q}}</q>"}});
    assert_eq!(body(with_q(request, "</q>&")), "<q>&lt;/q&gt;&amp;</q>");
}

#[test]
fn headers_and_cookies_refuse_their_separators() {
    for value in ["a\r\nx: y", "a\n", "\0"] {
        assert_refused(with_q(json!({"headers": {"X-Q": "{{q}}"}}), value));
    }
    assert_refused(with_q(json!({"headers": {"Cookie": "q={{q}}"}}), "a; b=1"));
    let filled = with_q(json!({"headers": {"X-Q": "{{q}}"}}), "a; b").unwrap();
    assert_eq!(filled.headers, [("x-q".to_owned(), "a; b".to_owned())]);
}

#[test]
fn queries_and_forms_use_the_charset() {
    let members = json!({"q": "{{q}}"});
    let request = json!({"charset": "shift_jis", "query": members, "body": {"form": members}});
    assert_eq!(target(with_q(request.clone(), "窯 a")), "/?q=%97q%20a");
    assert_eq!(body(with_q(request, "窯 a")), "q=%97q+a");
}

#[test]
fn multipart_declares_the_boundary_that_it_uses() {
    let filled = with_q(json!({"body": {"multipart": {"q": "{{q}}"}}}), "a\r\nb");
    let content_type = filled.clone().unwrap().headers.remove(0).1;
    let boundary = content_type.split_once("boundary=").unwrap().1;
    let part = "Content-Disposition: form-data; name=\"q\"\r\n\r\na\r\nb";
    assert_eq!(
        body(filled),
        format!("--{boundary}\r\n{part}\r\n--{boundary}--\r\n")
    );
}

#[test]
fn a_fragment_is_filled_as_a_path_and_a_query() {
    let request = json!({"fragment": "/find/{{q}}?q={{q}}&page={{cursor}}"});
    assert_eq!(
        target(with_q(request, "a+b&c")),
        "/#/find/a+b%26c?q=a%2Bb%26c"
    );
}

#[test]
fn tokens_the_paging_value_and_steps_are_filled() {
    let field = json!({"role": "searchbox", "name": "", "css": "input"});
    let step = |text| json!({"type": {"target": field, "text": text, "submit": true}});
    let tool = tool(json!({
        "params": {"q": {"type": "string"}, "other": {"type": "string"}},
        "request": {"path": "/{{build}}", "query": {"page[{{cursor}}]": "1"}},
        "via": {"page": {"steps": [step("{{other}}"), step("{{q}}")]}},
    }));
    let given = json!({"q": "kiln", "build": "b1"});
    let given = given.as_object().unwrap();
    let filled = fill(&tool, given, given, Some(&json!(2)));
    assert_eq!(json!(filled.clone().unwrap().steps), json!([step("kiln")]));
    assert_eq!(target(filled), "/b1?page%5B2%5D=1");
}

const HOSTILE: &str = r#"(\{\{|\}\}|[{}q/\\.%2e?#&=+ '"\t\n]|\PC){0,12}"#;

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn a_literal_expands_to_itself(text in HOSTILE) {
        let request = json!({"body": {"text": literal(&text)}});
        prop_assert_eq!(body(with_q(request, "value")), text);
    }

    #[test]
    fn query_and_json_values_arrive_unchanged(q in HOSTILE) {
        let members = json!({"q": "{{q}}"});
        let filled = with_q(json!({"query": members, "body": {"json": members}}), q.clone());
        let pairs: Vec<_> = filled.clone().unwrap().url.query_pairs().into_owned().collect();
        prop_assert_eq!(pairs, [("q".to_owned(), q.clone())]);
        prop_assert_eq!(body(filled), json!({"q": q}).to_string());
    }

    #[test]
    fn what_a_step_kept_is_sent_back_as_it_was(text in HOSTILE, key in HOSTILE, odd in 0..5usize, gives: bool) {
        let odd = [json!(null), json!([]), json!({}), json!(false), json!([{"$json": "{{q}}"}])][odd].clone();
        let mut record = json!({"q": text, "odd": odd, format!("x{key}"): "{{q}}"});
        let keep = json!({"all": {"json": ""}, "q": {"json": "/q"}, "odd": {"json": "/odd"}});
        let read = json!({"method": "GET", "origin": "https://site.test", "path": "/"});
        let tool = tool(json!({
            "params": {"q": {"type": "string"}}, "steps": [{"name": "record", "request": read, "keep": keep}],
            "request": {"body": {"json": {"$members": "{{all}}", "q": "{{q}}", "odd": "{{odd}}"}}},
        }));
        let kept = json!({"all": record, "q": text, "odd": odd});
        let arguments = Map::from_iter(gives.then(|| ("q".to_owned(), json!("new"))));
        let sent = body(fill(&tool, &arguments, kept.as_object().unwrap(), None));
        record.as_object_mut().unwrap().extend(arguments);
        prop_assert_eq!(serde_json::from_str::<Value>(&sent).unwrap(), record);
    }

    #[test]
    fn an_accepted_path_value_changes_only_its_own_segment(q in HOSTILE) {
        if let Ok(filled) = with_q(json!({"path": "/a/{{q}}/b"}), q.clone()) {
            let rest = filled.url.as_str().strip_prefix("https://site.test/a/").unwrap();
            let segment = rest.strip_suffix("/b").unwrap();
            prop_assert!(!segment.contains(['/', '?', '#']));
            prop_assert_eq!(percent_encoding::percent_decode_str(segment).decode_utf8().unwrap(), q);
        }
    }
}
