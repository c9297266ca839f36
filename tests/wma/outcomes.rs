//! What a write's caller is told, and whether following that advice sends it exactly once.

use std::sync::Mutex;

use serde_json::{Value, json};

use crate::support::{Reply, Server, assert_contains, serve};

fn add(request: Value) -> Value {
    json!({
        "name": "add", "effect": "write", "request": request,
        "params": {"title": {"type": "string", "required": true}},
    })
}

fn posts(server: &Server) -> usize {
    let requests = server.requests();
    requests.iter().filter(|r| r.method == "POST").count()
}

#[tokio::test]
async fn a_banner_that_always_stands_is_no_refusal_and_one_that_passes_is() {
    let flash = Mutex::new("");
    let server = Server::start(move |request| match request.path() {
        "/new" => Reply::html("<form method=post action=/items><input name=title></form>"),
        "/items" => {
            if request.body == "title=doppelt" {
                *flash.lock().unwrap() = "<p class='alert alert-danger'>Schon vergeben.</p>";
            }
            Reply::html("").status(303).header("location", "/alle")
        }
        _ => Reply::html(format!(
            "{}<p class='alert alert-danger'>2 Rechnungen sind fällig.</p><ul>{}</ul>",
            std::mem::take(&mut *flash.lock().unwrap()),
            "<li>Eine Rechnung".repeat(9)
        )),
    })
    .await;
    let body = json!({"form": {"title": "{{title}}"}});
    let tool = add(json!({"method": "POST", "form_page": {"path": "/new"}, "body": body}));
    let client = serve(&server, [tool]).await;
    let made = client.call("add", json!({"title": "März"})).await;
    assert_eq!(made["data"]["outcome"], "accepted");
    assert_eq!(made["data"]["message"], Value::Null);
    let refused = client.result("add", json!({"title": "doppelt"})).await;
    assert_eq!(refused["error"]["code"], "rejected");
    assert_eq!(
        refused["error"]["message"],
        "The site rejected the input: \"Schon vergeben.\"."
    );
    assert_eq!(posts(&server), 2);
}

#[tokio::test]
async fn only_a_write_that_was_turned_away_keeps_its_request_id_free() {
    let statuses = Mutex::new([401, 403, 429, 201, 422, 503].into_iter());
    let server = Server::start(move |_| {
        let status = statuses.lock().unwrap().next().unwrap();
        let reply = Reply::json(json!({"id": 1})).status(status);
        match status {
            429 | 503 => reply.header("retry-after", "0"),
            _ => reply,
        }
    })
    .await;
    let tool = add(json!({"method": "POST", "body": {"json": {"title": "{{title}}"}}}));
    let client = serve(&server, [tool]).await;
    let call = |title, id| json!({"title": title, "request_id": id});
    for code in ["login_required", "blocked", "rate_limited"] {
        client.fails(code, "add", call("A", "1")).await;
        let status = client.call("action_status", json!({"request_id": "1"}));
        assert_eq!(status.await["data"]["outcome"], "not_sent");
    }
    // The site's pause is waited out by calling, as an agent does.
    let result = async |arguments: Value| loop {
        let result = client.result("add", arguments.clone()).await;
        match result["error"]["retry_after_ms"].as_u64() {
            Some(wait) => tokio::time::sleep(std::time::Duration::from_millis(wait)).await,
            None => break result,
        }
    };
    for _ in 0..2 {
        assert_eq!(result(call("A", "1")).await["data"]["outcome"], "accepted");
    }
    let reworded = result(call("a", "1")).await;
    assert_contains(&reworded["error"]["message"], "outcome was `accepted`");
    assert_contains(&reworded["error"]["suggestion"], "do not send it again");

    assert_eq!(result(call("B", "2")).await["error"]["code"], "rejected");
    assert_contains(result(call("B", "2")).await, "Another try needs a new one");
    assert_contains(result(call("b", "2")).await, "Call again with a new");
    for _ in 0..2 {
        let lost = result(call("C", "3")).await;
        assert_eq!(lost["error"]["code"], "outcome_unknown");
        assert_contains(&lost["error"]["suggestion"], "Do not send it again yet");
    }
    assert_eq!(posts(&server), 6);
}
