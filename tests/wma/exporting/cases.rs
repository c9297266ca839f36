//! One table of cases, `fixtures/exports/cases.json`, run by the binary and by the WebMCP script.
//!
//! Both must send the same requests and give the same results, through every cursor. A case also
//! says what is right: the requests `sent`, the `data` of each result, an `error`, or text that a
//! result `holds`. The site gives the first of the `answers` whose `to` is in the request.

use std::sync::LazyLock;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde_json::{Value, json};

use super::{Tab, WEBMCP, arrive, call, export, offered, site};
use crate::support::{Reply, Request, Server, assert_contains};

#[tokio::test]
async fn the_script_and_the_binary_agree_on_every_case() {
    let server = Server::start(answer).await;
    let origin = &server.origin;
    let table: Value = serde_json::from_str(&CASES.replace("ORIGIN", origin)).unwrap();
    let workspace = site(origin, items(&table["tools"]).to_vec()).await;
    let report = export(&workspace, "webmcp", origin)
        .await
        .succeeded()
        .json();
    assert_eq!(report["left_out"], json!([]));
    let serve = ["site.json", "--no-browser", "--allow-local", origin];
    let client = workspace.serve(&serve).await;
    let mut tab = Tab::open_with(origin, &[WEBMCP]).await;
    arrive(&mut tab, origin).await;
    tab.eval(&workspace.read("site.webmcp.js")).await;
    assert_eq!(
        items(&offered(&mut tab).await).len(),
        items(&table["tools"]).len()
    );

    let mut faults = Vec::new();
    for case in items(&table["cases"]) {
        let tool = case["tool"].as_str().unwrap();
        let by_binary = Outcome::of(case, &server, async |a| client.result(tool, a).await).await;
        let by_script = Outcome::of(case, &server, async |a| call(&mut tab, tool, &a).await).await;
        if by_script != by_binary || !by_binary.is_as_in(case) {
            faults.push(format!(
                "{case}\n binary: {by_binary:?}\n script: {by_script:?}"
            ));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
    assert_eq!(tab.eval("window.ran").await, Value::Null);

    // A cursor is no way around the checks, though anyone can give it a checksum.
    let first = call(&mut tab, "list_linked", &json!({"to": "wide"})).await;
    let cursor = first["next_cursor"].as_str().unwrap();
    let before = server.requests().len();
    for (tool, arguments) in [
        ("list_kilns", json!({"cursor": cursor})),
        ("list_linked", json!({"cursor": cursor, "to": "away"})),
        ("search", json!({"q": "k".repeat(2000)})),
        ("get_count", json!({"n": 9_007_199_254_740_993_u64})),
        ("create_note", json!({"title": "a", "request_id": "1"})),
    ] {
        let result = call(&mut tab, tool, &arguments).await;
        assert_eq!(result["error"]["code"], "invalid_arguments", "{tool}");
    }
    let spec: Value = serde_json::from_str(&workspace.read("site.json")).unwrap();
    let linked = items(&spec["tools"])
        .iter()
        .find(|t| t["name"] == "list_linked");
    for (contents, complaint) in [
        (json!({"a": {"n": 99}}), "`n` is not an argument"),
        (json!({"p": "/admin"}), "leads away"),
        (json!({"p": "/linked/%2e%2e%2fadmin"}), "leads away"),
    ] {
        let arguments = json!({"cursor": forged(linked.unwrap(), &contents)});
        assert_contains(call(&mut tab, "list_linked", &arguments).await, complaint);
    }
    assert_eq!(server.requests().len(), before);
}

#[derive(Debug, PartialEq)]
struct Outcome {
    results: Vec<Value>,
    sent: Vec<String>,
    headers: Vec<String>,
}

impl Outcome {
    async fn of(case: &Value, server: &Server, mut call: impl AsyncFnMut(Value) -> Value) -> Self {
        let before = server.requests().len();
        let (mut results, mut arguments) = (Vec::new(), Some(case["arguments"].clone()));
        while let Some(given) = arguments.take().filter(|_| results.len() < 20) {
            let mut result = call(given).await;
            // Each makes its own cursors, and its own advice.
            let note = result["truncated"].as_str().unwrap_or_default().to_owned();
            let (note, to_whole_row) = note.split_once("`cursor`: ").unwrap_or((&note, ""));
            let cursor = result["next_cursor"].as_str().unwrap_or(to_whole_row);
            arguments = (!cursor.is_empty()).then(|| json!({"cursor": cursor}));
            (result["truncated"], result["next_cursor"]) = (json!(note), json!(cursor.len()));
            result["error"]["suggestion"] = Value::Null;
            // Only wma looks for a new record's id.
            if result["data"]["outcome"] == "accepted" {
                result["data"].as_object_mut().unwrap().shift_remove("id");
            }
            results.push(result);
        }
        let mut requests = server.requests().split_off(before);
        requests.retain(|request| request.target != "/favicon.ico");
        let headers = requests.iter().flat_map(|request| {
            let values = ["content-type", "x-note"].map(|name| request.headers.get(name));
            values.map(|value| {
                let bytes = value.map_or(&[][..], |value| value.as_bytes());
                without_boundary(&bytes.escape_ascii().to_string(), request)
            })
        });
        Self {
            results,
            sent: requests.iter().map(line).collect(),
            headers: headers.collect(),
        }
    }

    fn is_as_in(&self, case: &Value) -> bool {
        let data: Vec<&Value> = self.results.iter().map(|result| &result["data"]).collect();
        let holds = |text: &Value| {
            let spelt = text.to_string();
            self.results[0]
                .to_string()
                .contains(spelt.trim_matches('"'))
        };
        self.results
            .iter()
            .all(|result| result["error"]["code"] == case["error"])
            && case
                .get("sent")
                .is_none_or(|sent| *sent == json!(self.sent))
            && case
                .get("data")
                .is_none_or(|expected| *expected == json!(data))
            && case.get("holds").is_none_or(holds)
    }
}

fn answer(request: &Request) -> Reply {
    static TABLE: LazyLock<Value> = LazyLock::new(|| serde_json::from_str(CASES).unwrap());
    let words = |count| "né \"mot\"\n😀 ".repeat(count);
    match request.path() {
        // The strictest page that a script can still work in.
        "/" => return Reply::html("<link rel=icon href=data:,>").header(POLICY.0, POLICY.1),
        "/many" => return Reply::json((0..300).map(|n| json!({"n": n, "t": words(5)})).collect()),
        "/long" => {
            let parts = vec![words(20); 40];
            return Reply::json(json!([{"text": words(1500), "id": 1, "parts": parts}]));
        }
        _ => {}
    }
    let is_for_it = |answer: &&Value| line(request).contains(answer["to"].as_str().unwrap());
    let Some(answer) = items(&TABLE["answers"]).iter().find(is_for_it) else {
        return Reply::html("").status(404);
    };
    let mut reply = match ["file", "html", "text"].map(|key| answer[key].as_str()) {
        [Some(name), ..] => {
            let path = format!("{}/fixtures/exports/{name}", env!("CARGO_MANIFEST_DIR"));
            Reply::html(std::fs::read_to_string(path).unwrap())
        }
        [_, Some(html), _] => Reply::html(html),
        [.., Some(text)] => Reply::new("text/plain", text),
        _ => Reply::json(answer["json"].clone()),
    };
    for (name, value) in answer["headers"].as_object().into_iter().flatten() {
        reply = reply.header(name, value.as_str().unwrap());
    }
    reply.status(answer["status"].as_u64().unwrap_or(200) as u16)
}

/// A cursor with these contents, and the checksum that the script expects.
fn forged(tool: &Value, contents: &Value) -> String {
    let payload = BASE64_URL_SAFE_NO_PAD.encode(contents.to_string());
    let signed = json!([tool["request"], "", payload]).to_string();
    let step = |sum: u32, byte| (sum ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    format!(
        "{:06x}{payload}",
        signed.bytes().fold(0x811c_9dc5, step) >> 8
    )
}

fn line(request: &Request) -> String {
    let line = format!("{} {} {}", request.method, request.target, request.body);
    without_boundary(line.trim_end(), request)
}

/// Each makes its own boundary for a multipart body.
fn without_boundary(text: &str, request: &Request) -> String {
    let declared = request.headers.get("content-type");
    match declared.and_then(|kind| kind.to_str().ok()?.split_once("boundary=")) {
        Some((_, boundary)) => text.replace(boundary, "BOUNDARY"),
        None => text.to_owned(),
    }
}

fn items(array: &Value) -> &[Value] {
    array.as_array().unwrap()
}

const CASES: &str = include_str!("../../../fixtures/exports/cases.json");
const POLICY: (&str, &str) = (
    "content-security-policy",
    "default-src 'none'; connect-src 'self'; img-src data:; require-trusted-types-for 'script'",
);
