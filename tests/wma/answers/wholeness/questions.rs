//! Questions about a whole list.

use serde_json::{Value, json};

use super::slice;
use crate::compiler::stock::number;
use crate::support::{Reply, Run, Server, Workspace, assert_contains, spec};

struct Paper {
    server: Server,
    workspace: Workspace,
}

/// 95 articles, 20 to a page. With `endless`, there is always another page; page 3 of `broken` fails.
async fn paper() -> Paper {
    let article = |id: usize| {
        json!({
            "id": id, "title": format!("Article {id}"), "section": (["arts", "city", "city", "sport"][id % 4]),
            "price": format!("${}.50", id * 20), "day": format!("2026-{:02}-{:02}T08:00:00Z", id % 12 + 1, id % 28 + 1),
            "tags": slice(&["old", "long"], 0, id % 3), "size": format!("{id} {}", ["kB", "MB"][id % 2]),
            "by": {"name": if id == 7 { "Ines" } else { "Omar" }},
        })
    };
    let server = Server::start(move |request| {
        let (page, kind) = (number(request.query("page"), 1), request.query("kind"));
        let all = if kind.as_deref() == Some("endless") {
            usize::MAX
        } else {
            95
        };
        let items: Vec<Value> = (page * 20 - 19..=all.min(page * 20)).map(article).collect();
        let status = if kind.as_deref() == Some("broken") && page == 3 {
            500
        } else {
            200
        };
        Reply::json(json!({"items": items, "more": page * 20 < all})).status(status)
    })
    .await;
    let fields = json!({"id": {"at": "/id"}, "title": {"at": "/title"}, "section": {"at": "/section", "extra": true}});
    let list = json!({
        "params": {"kind": {"type": "string"}},
        "request": {"query": {"page": "{{cursor}}", "kind": "{{kind}}"}},
        "result": {"at": "/items", "fields": fields},
        "paging": {"next": {"page": {"start": 1}}, "more": "/more"},
    });
    let record = json!({"name": "get_item", "result": {"shape": "record"}});
    let workspace = Workspace::new();
    workspace.write(
        "site.json",
        spec(&server.origin, [list, record]).to_string(),
    );
    Paper { server, workspace }
}

impl Paper {
    async fn run(&self, tool: &str, words: &[&str]) -> Run {
        let call = [
            "call",
            "site.json",
            tool,
            "--json",
            "--allow-local",
            &self.server.origin,
        ];
        self.workspace.run(&[&call, words].concat()).await
    }

    async fn ask(&self, words: &[&str]) -> Value {
        self.run("list_items", words).await.succeeded().json()
    }
}

#[tokio::test]
async fn the_largest_section_is_one_call_and_few_bytes() {
    let answer = paper()
        .await
        .ask(&["--count-by", "section", "--limit", "1"])
        .await;
    let data = json!([{"section": "city", "count": 48}]);
    assert_eq!(
        answer,
        json!({"status": "ok", "data": data, "read": {"rows": 95, "all": true}})
    );
    assert!(answer.to_string().len() < 200);
}

#[tokio::test]
async fn conditions_compare_values_by_what_they_mean() {
    let paper = paper().await;
    for (conditions, matched) in [
        (&["section=CITY"][..], 48),
        (&["section!=city", "id<=8"], 4),
        (&["price>1800"], 6),
        (&["price=20.5"], 1),
        (&["day>=2026-12-01"], 8),
        (&["day<=2026-01-01"], 1),
        (&["title~cle 9"], 7),
        (&["tags=long"], 32),
        (&["tags="], 31),
        (&["by.name=ines"], 1),
    ] {
        let words = conditions
            .iter()
            .flat_map(|condition| ["--where", condition]);
        let answer = paper
            .ask(&Vec::from_iter(words.chain(["--limit", "0"])))
            .await;
        let read = json!({"rows": 95, "matched": matched, "all": true});
        assert_eq!(
            (&answer["read"], &answer["data"]),
            (&read, &json!([])),
            "{conditions:?}"
        );
    }
}

#[tokio::test]
async fn a_sort_shows_its_field_and_says_when_its_order_is_a_guess() {
    let paper = paper().await;
    let dearest = paper.ask(&["--sort", "-price", "--limit", "1"]).await;
    assert_eq!(
        dearest["data"],
        json!([{"id": 95, "title": "Article 95", "price": "$1900.50"}])
    );
    assert_eq!(dearest.get("notes"), None);
    let by_size = paper.ask(&["--sort", "size", "--limit", "1"]).await;
    assert_eq!(by_size["notes"][0]["code"], "sorted_as_text");
    let tags = paper.ask(&["--count-by", "tags", "--sort", "count"]).await;
    let counts = json!([{"tags": null, "count": 31}, {"tags": "long", "count": 32}, {"tags": "old", "count": 64}]);
    assert_eq!(tags["data"], counts);
}

#[tokio::test]
async fn a_limit_alone_reads_no_more_than_it_needs() {
    let paper = paper().await;
    let answer = paper.ask(&["--limit", "25"]).await;
    assert_eq!(answer["data"].as_array().unwrap().len(), 25);
    assert_eq!(answer["read"], json!({"rows": 40, "all": false}));
    assert_eq!(paper.server.requests().len(), 2);
}

#[tokio::test]
async fn an_answer_from_part_of_a_list_says_so() {
    let paper = paper().await;
    for (kind, said) in [
        ("kind=endless", "A question stops at"),
        ("kind=broken", "first 40 rows only"),
    ] {
        let answer = paper.ask(&[kind, "--count-by", "section"]).await;
        assert_eq!(
            (&answer["read"]["all"], &answer["notes"][0]["code"]),
            (&json!(false), &json!("partial"))
        );
        assert_contains(&answer["notes"], said);
    }
    let later = paper.ask(&["start_page=5", "--limit", "0"]).await;
    assert_eq!(later["read"], json!({"rows": 15, "all": false}));
}

#[tokio::test]
async fn a_question_that_cannot_be_answered_is_refused() {
    let paper = paper().await;
    for (tool, words, said) in [
        ("list_items", ["--where", "section"], "is not a condition"),
        (
            "list_items",
            ["--count-by", "sectoin"],
            "The fields are: id, title, section",
        ),
        ("list_items", ["--where", "size>5"], "cannot order"),
        ("list_items", ["--where", "id>many"], "cannot order"),
        ("get_item", ["--limit", "1"], "gives no rows"),
    ] {
        let failure = paper.run(tool, &words).await.json();
        assert_eq!(failure["error"]["code"], "invalid_arguments", "{failure}");
        assert_contains(failure, said);
    }
}
