use std::io::Write;
use std::sync::atomic::{AtomicUsize, Ordering};

use flate2::write::GzEncoder;
use serde_json::json;

use super::*;

/// The API's wrapper, compressed whether or not that was asked for. Its errors are not.
async fn api() -> Server {
    let quota = AtomicUsize::new(300);
    Server::start(move |request| {
        let mut answer = answer(request);
        if answer["error_id"].is_number() {
            return Reply::json(answer).status(400);
        }
        answer["quota_remaining"] = json!(quota.fetch_sub(1, Ordering::SeqCst) - 1);
        let mut body = GzEncoder::new(Vec::new(), Default::default());
        body.write_all(answer.to_string().as_bytes()).unwrap();
        Reply::new("application/json", body.finish().unwrap()).header("content-encoding", "gzip")
    })
    .await
}

fn answer(request: &Request) -> Value {
    let error = |id: u32, name: &str, message: &str| json!({"error_id": id, "error_name": name, "error_message": message});
    let with_body = |mut item: Value| {
        if request.query("filter").as_deref() == Some("withbody") {
            item["body"] = json!("<p>Try:</p><pre><code>if a &lt; b:\n    fire()\n</code></pre>");
        }
        item
    };
    let question = |id: usize| {
        with_body(json!({
            "question_id": id, "title": "Why &quot;cone 6&quot;?", "score": 3, "answer_count": 1,
            "creation_date": 1_700_000_000, "link": format!("https://site.test/q/{id}"),
            "owner": {"display_name": "Ren&#233;"},
        }))
    };
    let (words, page) = (
        request.query("q").unwrap_or_default(),
        number(request, "page", 1),
    );
    let parts: Vec<&str> = request.path().split('/').skip(1).collect();
    match (&parts[..], &*words) {
        _ if request.query("site").as_deref() != Some("stackoverflow") => {
            error(400, "bad_parameter", "site is required")
        }
        (_, "broken") => error(503, "temporarily_unavailable", "back soon"),
        (_, "spent") => error(
            502,
            "throttle_violation",
            "too many requests from this IP, more requests available in 8000 seconds",
        ),
        (_, "zither") | (["2.3", "questions", "404"], _) => json!({"items": [], "has_more": false}),
        (["2.3", "search", "advanced"], _) => {
            json!({"items": [question(page)], "has_more": page < 2})
        }
        (["2.3", "questions", "13"], _) => json!({"items": [question(13)], "backoff": 900}),
        (["2.3", "questions", id], _) => json!({"items": [question(id.parse().unwrap())]}),
        (["2.3", "questions", _, "answers"], _) => {
            let answer = with_body(json!({"answer_id": 8, "score": 5, "is_accepted": true}));
            json!({"items": [answer], "has_more": false})
        }
        _ => error(404, "no_method", "no method found with this name"),
    }
}

async fn added(server: &Server) -> Workspace {
    let base = format!("{}/2.3", server.origin);
    let (workspace, report) =
        add(&["stackoverflow.com/questions/42/why", "--api-base", &base]).await;
    assert_eq!(
        each(&report["tools"], "documentation"),
        ["stackoverflow"; 3]
    );
    let id = &report["tools"][1]["input_schema"]["properties"]["question_id"];
    assert_eq!(id["examples"][0], 42);
    assert_eq!(server.targets(), [""; 0], "adding it spends no quota");
    workspace
}

#[tokio::test]
async fn questions_and_answers_come_as_text_with_the_quota_that_is_left() {
    let server = api().await;
    let workspace = added(&server).await;
    let client = workspace.serve(&["site", "--no-browser"]).await;
    let first = client
        .call("search_questions", json!({"query": "kiln"}))
        .await;
    assert_eq!(first["data"][0]["title"], "Why \"cone 6\"?");
    assert_eq!(first["data"][0]["asked"], "2023-11-14T22:13:20Z");
    assert_eq!(first["quota_remaining"], 299);
    let last = client
        .call("search_questions", json!({"cursor": first["next_cursor"]}))
        .await;
    assert_eq!(last["data"][0]["question_id"], 2);
    assert_eq!(last["next_cursor"], Value::Null);

    let body = "Try:\n\n```\nif a < b:\n    fire()\n```";
    let question = call(&workspace, &["get_question", "question_id=7"]).await;
    assert_eq!(question["data"]["author"], "René");
    assert_eq!(question["data"]["body"], body);
    let answers = call(&workspace, &["list_answers", "question_id=7"]).await;
    let answer = json!({"answer_id": 8, "score": 5, "is_accepted": true, "body": body});
    assert_eq!(
        answers,
        json!({"status": "ok", "data": [answer], "quota_remaining": 296})
    );

    let none = call(&workspace, &["search_questions", "query=zither"]).await;
    assert_eq!(none["data"], json!([]));
    let gone = call(&workspace, &["get_question", "question_id=404"]).await;
    assert_eq!(gone["error"]["code"], "not_found");
    let broken = call(&workspace, &["search_questions", "query=broken"]).await;
    assert_eq!(
        broken["error"]["message"],
        "The site answered 503: \"back soon\"."
    );
    assert_eq!(check(&workspace).await, ["ok"; 3]);
}

#[tokio::test]
async fn a_backoff_holds_its_method_in_every_process_and_a_spent_quota_holds_all() {
    let server = api().await;
    let workspace = added(&server).await;
    let waits = async |words: &[&str], seconds: std::ops::RangeInclusive<u64>| {
        let error = &call(&workspace, words).await["error"];
        assert_eq!(error["code"], "rate_limited", "{error}");
        let wait = error["retry_after_ms"].as_u64().unwrap().div_ceil(1000);
        assert!(seconds.contains(&wait), "{error}");
        assert_contains(&error["suggestion"], &format!("Wait {wait} s"));
    };
    let asked = call(&workspace, &["get_question", "question_id=13"]).await;
    assert_eq!(asked["data"]["question_id"], 13);
    waits(&["get_question", "question_id=14"], 1..=900).await;
    assert_eq!(server.targets().len(), 1);
    let other = call(&workspace, &["list_answers", "question_id=13"]).await;
    assert_eq!(other["status"], "ok");

    waits(&["search_questions", "query=spent"], 8000..=8000).await;
    waits(&["list_answers", "question_id=13"], 901..=8000).await;
    assert_eq!(check(&workspace).await, ["blocked"; 3]);
    assert_eq!(server.targets().len(), 3);
}
