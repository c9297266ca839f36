use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

use super::*;
use crate::outcome::failure::Code;
use crate::spec::testing::tool;

fn answer(result: Value, kind: &str, body: &[u8]) -> Result<Value, Code> {
    let url = "https://site.test/shelf/".parse().unwrap();
    let headers = HeaderMap::from_iter([(http::header::CONTENT_TYPE, kind.parse().unwrap())]);
    let response = Response {
        url: &url,
        status: 200,
        headers: &headers,
        body,
    };
    let extracted = read(&tool(json!({"result": result})), &response, None);
    extracted
        .map(|extracted| json!(extracted.data.rows()))
        .map_err(|failure| failure.code)
}

fn page(result: Value, body: &str) -> Result<Value, Code> {
    answer(result, "text/html", body.as_bytes())
}

#[test]
fn a_table_is_read_by_its_headings_in_any_order() {
    let table = |body| page(json!({"format": "table", "at": "table"}), body);
    let expected = Ok(json!([{"name": "Kiln", "unit_price": 12, "code": "007"}]));
    assert_eq!(
        table("<table><tr><th>Name<th>Unit price<th>Code<tr><td>Kiln<td>12<td>007"),
        expected
    );
    assert_eq!(
        table("<table><tr><th>Code<th>Name<th>Unit price<tr><td>007<td>Kiln<td>12"),
        expected
    );
    assert_eq!(
        table("<table><tr><th>Code<th>Name<tr><td colspan=2>No rows"),
        Ok(json!([]))
    );
}

#[test]
fn links_are_absolute_and_hidden_rows_are_left_out() {
    let fields = json!({"url": {"at": "a", "attribute": "href"}});
    let body =
        "<li><a href=../a>A</a><li hidden><a href=b>B</a><li><a href='javascript:go()'>C</a>";
    let rows = page(
        json!({"format": "html", "at": "li", "fields": fields}),
        body,
    );
    assert_eq!(rows, Ok(json!([{"url": "https://site.test/a"}])));
}

#[test]
fn a_record_never_shows_a_password_or_a_hidden_field() {
    let body = "<label for=a>Name</label><input id=a value=Ash><label for=b>Key</label>\
        <input id=b type=hidden value=canary><p>Some words, and enough of them to be a page.</p>";
    let record = page(json!({"format": "html", "shape": "record"}), body).unwrap();
    assert_eq!(record[0]["name"], "Ash");
    assert!(!record.to_string().contains("canary"));
}

#[test]
fn words_that_only_styles_keep_apart_get_a_space() {
    let body = "<li><a>Mend kiln</a><span class=tag>urgent</span> <span class=hit>loom</span>s";
    let rows = page(
        json!({"format": "html", "at": "li", "fields": {"text": {}}}),
        body,
    );
    assert_eq!(rows, Ok(json!([{"text": "Mend kiln urgent looms"}])));
}

#[test]
fn a_caption_with_a_colon_names_the_value_beside_it() {
    let body = "<h1>Kiln<a href=#kiln>¶</a></h1><div><div>Status:</div><div>New</div></div>\
        <div><div>Due:</div><div></div></div><p>Some words.</p>";
    let how = json!({"format": "html", "shape": "record", "fields": {"title": {"at": "h1"}}});
    assert_eq!(
        page(how, body),
        Ok(json!([{"title": "Kiln", "status": "New", "text": "Some words."}]))
    );
}

#[test]
fn very_deep_documents_are_refused() {
    let deep = |open: &str| open.repeat(100_000);
    assert_eq!(
        page(json!({"format": "html", "at": "li"}), &deep("<div>")),
        Err(Code::TooLarge)
    );
    for (format, open) in [("json", "["), ("xml", "<a>"), ("events", "[")] {
        let rows = answer(
            json!({"format": format}),
            "text/plain",
            deep(open).as_bytes(),
        );
        assert_eq!(rows, Err(Code::Drifted), "{format}");
    }
}

#[test]
fn a_very_wide_table_keeps_its_first_columns() {
    let cells = |tag: &str| {
        (0..5000)
            .map(|n| format!("<{tag}>c{n}"))
            .collect::<String>()
    };
    let body = format!(
        "<table><tr>{}<tr>{}<tr><td colspan=999999999>",
        cells("th"),
        cells("td")
    );
    let rows = page(json!({"format": "table", "at": "table"}), &body).unwrap();
    assert_eq!(rows[0].as_object().unwrap().len(), 200);
}

#[test]
fn xml_entities_are_never_expanded() {
    let body = b"<!DOCTYPE r [<!ENTITY a 'aaaa'>]><r><item>&a;</item></r>";
    assert_eq!(
        answer(json!({"format": "xml", "at": "/item"}), "text/xml", body),
        Err(Code::Drifted)
    );
}

proptest! {
    #![proptest_config(Config { cases: 128, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_text_in_a_cell_comes_back_as_it_was(text in "[a-zé<>&\"'霧][a-z0-9é<>&\"'霧]{0,20}") {
        let escaped = text.replace('&', "&amp;").replace('<', "&lt;");
        let body = format!("<table><tr><th>A<th>B<tr><td>{escaped}<td>b");
        let rows = page(json!({"format": "table", "at": "table"}), &body).unwrap();
        prop_assert_eq!(&rows[0]["a"], &json!(text));
    }

    #[test]
    fn a_number_is_made_only_of_text_that_it_spells(text in "[-+0-9.e]{1,18}") {
        prop_assert!(json::number(&text).is_none_or(|number| json::plain(&number) == text));
    }

    #[test]
    fn an_event_stream_gives_each_event_whatever_its_line_ends(
        words in prop::collection::vec("[a-z \n:]{1,12}", 1..6),
        end in "\n|\r\n",
    ) {
        let rows: Vec<Value> = words.iter().map(|word| json!({"word": word})).collect();
        let body: String = rows.iter().map(|row| format!(": ping{end}data: {row}{end}{end}")).collect();
        prop_assert_eq!(formats::events(&body), Some(Value::Array(rows)));
    }
}
