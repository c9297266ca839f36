//! A client can make its own cursors, so what one holds gets no more trust than arguments do.

use serde_json::json;

use super::cursor::Cursor;
use super::*;
use crate::spec::testing::spec_json;
use crate::store::Home;

/// Calls a tool with a cursor made here. Its origin is a socket of the test's own, which has no
/// grant, so a call that passes every check ends at the address guard.
async fn forged(paging: Value, arguments: Value, page: Value) -> String {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let origin = format!("http://{}", listener.local_addr().unwrap());
    let tool = json!({
        "params": {"shelf": {"type": "string"}},
        "request": {"origin": origin, "path": "/items/{{shelf}}", "query": {"page": "{{cursor}}"}},
        "paging": {"next": paging},
    });
    let folder = tempfile::tempdir().unwrap();
    let spec = serde_json::from_value(spec_json([tool])).unwrap();
    let site = Home::at(folder.path())
        .unwrap()
        .add(spec, &[], folder.path(), vec![], None)
        .unwrap();
    let tool = &site.spec.tools[0];
    let start = Cursor::start(serde_json::from_value(arguments).unwrap());
    let cursor = start.past(&Next::Value(page)).encode(tool);
    let arguments = Arguments::from_iter([("cursor".to_owned(), cursor.into())]);
    let runtime = Runtime::new(Egress::new(vec![], &Default::default()).unwrap());
    runtime
        .call(&site, tool, arguments)
        .await
        .unwrap_err()
        .to_string()
}

const PASSED: &str = "--allow-local";

#[tokio::test]
async fn a_cursors_arguments_and_page_number_are_checked() {
    for (arguments, page, expected) in [
        (json!({"shelf": "a"}), json!(2), PASSED),
        (
            json!({"shelf": "../admin"}),
            json!(2),
            "`shelf` goes into a URL path",
        ),
        (json!({"shelf": ["a"]}), json!(2), "`shelf` cannot be"),
        (
            json!({"admin": "1"}),
            json!(2),
            "`admin` is not an argument",
        ),
        (
            json!({}),
            json!({"drop": true}),
            "`cursor` is not one that this tool gave",
        ),
    ] {
        let paging = json!({"page": {"start": 1}});
        let failure = forged(paging, arguments, page).await;
        assert!(failure.contains(expected), "{failure}");
    }
}

#[tokio::test]
async fn a_cursors_link_cannot_leave_the_listing() {
    for (link, expected) in [
        ("/items?page=2", PASSED),
        ("/admin", "leads away"),
        ("/items/../admin", "leads away"),
        ("//other.test/items", "leads away"),
        (
            "@other.test/items",
            "`cursor` is not one that this tool gave",
        ),
    ] {
        let failure = forged(json!("link"), json!({}), link.into()).await;
        assert!(failure.contains(expected), "{link}: {failure}");
    }
}
