use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::testing::{spec_json, tool};
use super::*;

fn parse(json: &Value) -> Result<Spec, Problem> {
    Spec::parse(pretty(json).as_bytes())
}

fn problem(changes: Value) -> String {
    parse(&spec_json([changes])).unwrap_err().to_string()
}

/// Run with `WMA_UPDATE=1` to write the file again.
#[test]
fn the_published_schema_matches_the_types() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/specs/spec.schema.json");
    let schema = pretty(&schemars::schema_for!(Spec));
    if std::env::var_os("WMA_UPDATE").is_some() {
        std::fs::write(path, &schema).unwrap();
    }
    let published = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    assert!(
        published == schema,
        "run `WMA_UPDATE=1 cargo test published_schema`"
    );
}

#[test]
fn the_manuals_example_is_a_valid_spec() {
    let manual = include_str!("../../docs/spec.md");
    let example = manual
        .split("```")
        .nth(1)
        .unwrap()
        .trim_start_matches("json");
    assert_eq!(Spec::parse(example.as_bytes()).unwrap().tools.len(), 1);
}

#[test]
fn a_byte_order_mark_is_tolerated() {
    let json = spec_json([json!({})]);
    assert_eq!(
        Spec::parse(format!("\u{feff}{json}").as_bytes()),
        Ok(parse(&json).unwrap())
    );
}

#[test]
fn files_that_are_not_specs_say_what_they_are() {
    for (text, expected) in [
        (r#"{"format_version": 3, "novel": 1}"#, "Upgrade wma."),
        (r#"{"log": {}}"#, "This is not a wma spec."),
        ("[]", "This is not a wma spec."),
        (
            "{\n\"a\": 1,\n}",
            "line 3, column 1: This is not JSON: trailing comma.",
        ),
        ("", "The file ends too soon"),
    ] {
        let problem = Spec::parse(text.as_bytes()).unwrap_err().to_string();
        assert!(problem.contains(expected), "{problem}");
    }
}

#[test]
fn a_mistake_is_reported_with_its_path_and_the_fix() {
    let q = json!({"q": {"type": "string"}});
    for (changes, at, fix) in [
        (json!({"enbled": true}), "enbled", "Did you mean `enabled`?"),
        (
            json!({"enabled": "yes"}),
            "enabled",
            "Write true or false, without quotes.",
        ),
        (
            json!({"params": {"q": {"type": "strng"}}}),
            "params.q.type",
            "Did you mean `string`?",
        ),
        (
            json!({"params": {"q": {}}}),
            "params.q",
            "`type` is missing. Add it.",
        ),
        (
            json!({"name": "List items"}),
            "name",
            "beginning with a letter.",
        ),
        (json!({"name": "browser_open"}), "name", "choose another."),
        (
            json!({"description": "x".repeat(3000)}),
            "description",
            "Shorten it.",
        ),
        (
            json!({"params": q}),
            "params.q",
            "Put `{{q}}` in the request, or remove it.",
        ),
        (
            json!({"params": {"fields": q["q"]}}),
            "params.fields",
            "keeps its own key.",
        ),
        (
            json!({"params": {"ids[]": q["q"]}}),
            "params.ids[]",
            "0-9, _, . and -.",
        ),
        (
            json!({"params": {"q": {"type": "integer", "default": "1"}}}),
            "params.q.default",
            "type.",
        ),
        (
            json!({"request": {"query": {"p": "{{cursr}}"}}}),
            "request.query.p",
            "`cursor`?",
        ),
        (
            json!({"request": {"path": "/a?b"}}),
            "request.path",
            "in `fragment`.",
        ),
        (
            json!({"request": {"method": "DELETE"}}),
            "effect",
            "\"write\"`.",
        ),
        (
            json!({"result": {"at": "data.items"}}),
            "result.at",
            "Write `/data/items`.",
        ),
        (
            json!({"result": {"format": "html", "at": "ul >"}}),
            "result.at",
            "li`.",
        ),
        (
            json!({"result": {"fields": {"a": {"pattern": "("}}}}),
            "result.fields.a.pattern",
            ")`.",
        ),
    ] {
        let problem = problem(changes);
        assert!(problem.starts_with(&format!("tools[0].{at}")), "{problem}");
        assert!(problem.ends_with(fix), "{problem}");
    }
}

#[test]
fn an_argument_cannot_choose_the_host_identity_framing_or_method() {
    for request in [
        json!({"origin": "https://{{q}}.site.test"}),
        json!({"origin": "{{q}}://site.test"}),
        json!({"method": "{{q}}"}),
        json!({"path": "{{q}}"}),
        json!({"headers": {"Host": "{{q}}"}}),
        json!({"headers": {"Authorization": "Bearer {{q}}"}}),
        json!({"headers": {"Content-Length": "{{q}}"}}),
        json!({"headers": {"Transfer-Encoding": "{{q}}"}}),
        json!({"headers": {"X-HTTP-Method-Override": "{{q}}"}}),
        json!({"headers": {"{{q}}": "1"}}),
        json!({"query": {"_method": "{{q}}"}}),
        json!({"query": {"{{q}}": "DELETE"}}),
    ] {
        let problem = problem(json!({"params": {"q": {"type": "string"}}, "request": request}));
        assert!(problem.starts_with("tools[0].request."), "{problem}");
    }
    let token = json!({"t": {"from": "https://site.test/", "take": {"json": "/token"}}});
    let request = json!({"headers": {"Authorization": "Bearer {{t}}"}});
    parse(&spec_json([json!({"tokens": token, "request": request})])).unwrap();
}

#[test]
fn steps_are_few_only_read_and_use_only_earlier_values() {
    let step = |name: &str, method: &str, path: &str| {
        let request = json!({"method": method, "origin": "https://site.test", "path": path});
        json!({"name": name, "request": request, "take": {name: {"json": "/id"}}})
    };
    let many: Vec<Value> = (0..9).map(|n| step(&format!("s{n}"), "GET", "/")).collect();
    let mut keeping = step("a", "GET", "/");
    keeping["keep"] = json!({"b": {"json": ""}});
    for (steps, expected) in [
        (json!(many), "at most 8 steps"),
        (
            json!([step("a", "PUT", "/")]),
            "steps[0].request.method: A step only reads",
        ),
        (
            json!([step("a", "GET", "/{{b}}"), step("b", "GET", "/")]),
            "no earlier step gives it",
        ),
        (
            json!([step("a", "GET", "/"), step("a", "GET", "/")]),
            "Two steps have this name",
        ),
        (
            json!([step("a", "GET", "no-slash")]),
            "steps[0].request.path",
        ),
        (json!([keeping]), "Only a write"),
    ] {
        let problem = problem(json!({"steps": steps}));
        assert!(problem.contains(expected), "{problem}");
    }
    let open =
        json!({"params": {"q": {"type": "object"}}, "request": {"query": {"$members": "{{q}}"}}});
    assert!(problem(open).contains("cannot choose keys"));
}

#[test]
fn f4_an_id_cannot_be_a_path_or_an_option() {
    for id in ["../x", "a/b", "", "-x", "A", "a.b", "twenty-one-characters"] {
        assert!(check_id(id).is_err(), "{id}");
    }
    assert_eq!(check_id("localhost-3000"), Ok(()));
}

#[test]
fn an_invalid_tool_can_be_dropped_without_losing_the_others() {
    let json = spec_json([json!({}), json!({"request": {"path": "/twin"}})]);
    let mut spec: Spec = serde_json::from_value(json).unwrap();
    spec.drop_invalid_tools();
    assert_eq!(spec.tools.len(), 1);
    assert_eq!(spec.dropped[0].request, "GET https://site.test/twin");
    assert_eq!(spec.validate(), Ok(()));
}

#[test]
fn renaming_updates_mentions_and_refuses_a_taken_name() {
    let description = "Takes an id from list_items, not from list_items_2.";
    let other = json!({"name": "get_item", "description": description});
    let mut spec = parse(&spec_json([json!({}), other])).unwrap();
    assert!(spec.rename("list_items", "get_item").is_err());
    assert!(spec.rename("list_items", "Find").is_err());
    spec.rename("list_items", "find").unwrap();
    assert_eq!(spec.tools[0].name, "find");
    assert_eq!(
        spec.tools[1].description,
        "Takes an id from find, not from list_items_2."
    );
}

#[test]
fn the_input_schema_is_flat_and_names_the_fields() {
    let tool = tool(json!({
        "params": {
            "q": {"type": "string", "required": true, "examples": ["kiln"]},
            "tags": {"type": "list", "enum": ["a"], "default": ["a"], "examples": ["a"]},
        },
        "result": {"fields": {"id": {}, "sha": {"extra": true}, "title": {}}},
    }));
    let schema = Value::Object(tool.input_schema());
    assert_eq!(schema["required"], json!(["q"]));
    let items = json!({"type": "string", "enum": ["a"]});
    let tags = json!({"type": "array", "items": items, "default": ["a"], "examples": [["a"]]});
    assert_eq!(schema["properties"]["tags"], tags);
    let fields = schema["properties"]["fields"]["description"]
        .as_str()
        .unwrap();
    assert!(
        fields.ends_with("Default: id, title. Extra: sha."),
        "{fields}"
    );
}

#[test]
fn short_values_are_printed_on_one_line() {
    let long = "x".repeat(100);
    let text = pretty(&json!({"a": {"b": [1, 2], "c": {}}, "d": [long]}));
    let expected = format!(
        "{{\n  \"a\": {{\"b\": [1, 2], \"c\": {{}}}},\n  \"d\": [\n    \"{long}\"\n  ]\n}}\n"
    );
    assert_eq!(text, expected);
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn a_damaged_spec_is_refused_or_survives_printing(at in 0..400usize, noise in "\\PC{0,3}") {
        let mut text = spec_json([json!({})]).to_string();
        let at = at % text.len();
        text.replace_range(at..=at, &noise);
        if let Ok(spec) = Spec::parse(text.as_bytes()) {
            prop_assert_eq!(Spec::parse(pretty(&spec).as_bytes()), Ok(spec));
        }
    }
}
