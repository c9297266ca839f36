//! One prover: each way to break a right tool costs it its verdict.

use serde_json::{Value, json};

use super::{Rig, nursery};
use crate::support::{Server, Workspace, assert_contains, spec};

fn right() -> [Value; 4] {
    let api = json!({
        "name": "list_seeds",
        "params": {"kind": {"type": "string", "enum": ["Root", "Leaf"], "wire": {"Root": "root", "Leaf": "leaf"}}},
        "request": {"path": "/api/seeds", "query": {"kind": "{{kind}}", "limit": "10", "offset": "{{cursor}}"}},
        "result": {"at": "/items", "fields": {"id": {"at": "/id"}, "name": {"at": "/name"}, "kind": {"at": "/kind"}}},
        "paging": {"next": "offset"},
    });
    let record = json!({
        "name": "get_seed",
        "params": {"id": {"type": "integer", "required": true, "examples": [101, 102]}},
        "request": {"path": "/seeds/{{id}}"},
        "result": {"format": "html", "shape": "record", "at": "main", "fields": {"title": {"at": "h1"}}},
        "proof": {"suppliers": [{"tool": "list_seeds", "fields": {"id": "id"}}]},
    });
    let pages = json!({
        "name": "browse_seeds",
        "request": {"path": "/seeds", "query": {"page": "{{cursor}}"}},
        "result": {"format": "html", "at": "ul.seeds > li", "fields": {"title": {"at": "a"}}},
        "paging": {"next": {"page": {"start": 1}}},
    });
    let feed = json!({
        "name": "latest_seeds",
        "request": {"path": "/api/latest", "query": {"after": "{{cursor}}"}},
        "result": {"at": "/items"},
        "paging": {"next": {"token": "/next"}},
    });
    [api, record, pages, feed]
}

/// The verdicts and reasons that `wma check` leaves in a spec, once one tool's parts are replaced.
async fn checked(server: &Server, index: usize, parts: &Value) -> Vec<(String, String)> {
    let mut spec = spec(&server.origin, right());
    for (at, value) in parts.as_object().unwrap() {
        let (holder, key) = at.rsplit_once('/').unwrap();
        let holder = spec["tools"][index]
            .pointer_mut(holder)
            .unwrap()
            .as_object_mut()
            .unwrap();
        match value {
            Value::Null => holder.shift_remove(key),
            value => holder.insert(key.to_owned(), value.clone()),
        };
    }
    let workspace = Workspace::new();
    workspace.write("site.json", spec.to_string());
    let check = [
        "check",
        "site.json",
        "--allow-local",
        &server.origin,
        "--json",
    ];
    let report = workspace.run(&check).await.json();
    let saved: Value = serde_json::from_str(&workspace.read("site.json")).unwrap();
    let each = saved["tools"].as_array().unwrap().iter().enumerate();
    let each = each.map(|(at, tool)| {
        let (verdict, found) = (&tool["proof"]["verdict"], &report["tools"][at]);
        assert!(
            verdict != "failed" || found["status"] == "invalid",
            "{report}"
        );
        (
            verdict.as_str().unwrap().to_owned(),
            found["reason"].to_string(),
        )
    });
    each.collect()
}

#[tokio::test]
async fn a_check_proves_tools_that_were_written_by_hand() {
    let server = Server::start(nursery::answer).await;
    for (verdict, reason) in checked(&server, 0, &json!({})).await {
        assert_eq!(verdict, "proved", "{reason}");
    }
}

#[tokio::test]
async fn no_broken_tool_is_proved() {
    let server = Server::start(nursery::answer).await;
    let unpaged = |more: Value| {
        let mut parts = json!({"/paging": null, "/request/query/offset": null});
        parts
            .as_object_mut()
            .unwrap()
            .extend(more.as_object().unwrap().clone());
        parts
    };
    for (index, parts, why) in [
        (
            0,
            json!({"/result/at": "/kinds", "/result/fields": {"name": {"at": "/label"}}}),
            "same answer",
        ),
        (
            0,
            json!({"/request/query/kind": null, "/request/query/sort_of": "{{kind}}"}),
            "same answer",
        ),
        (
            0,
            json!({"/params/kind/wire": {"Root": "leaf", "Leaf": "root"}}),
            "another value",
        ),
        (
            0,
            json!({"/request/query/grower": "202"}),
            "grower=202 hides rows",
        ),
        (
            0,
            json!({"/request/query/term": "leek"}),
            "term=leek hides rows",
        ),
        (
            0,
            json!({"/request/query/term": "sweet turnip", "/request/query/limit": "5"}),
            "term=sweet turnip hides rows",
        ),
        (
            0,
            json!({"/request/query/kind": null, "/request/query/unknown": "{{kind}}"}),
            "same answer",
        ),
        (
            0,
            json!({
                "/request/query/kind": null, "/request/query/by": "{{kind}}",
                "/params/kind": {"type": "string", "enum": ["Name", "Id"], "wire": {"Name": "id", "Id": "name"}},
            }),
            "another value",
        ),
        (
            0,
            json!({"/params/kind": {"type": "string", "enum": ["a", "b"], "wire": {"a": "b", "b": "a"}}}),
            "the code of another value",
        ),
        (
            0,
            json!({"/params/kind": {"type": "string", "examples": ["Pod", "Leaf", "Root"], "wire": {"Pod": "pod", "Leaf": "leaf", "Root": "leaf"}}}),
            "those of another value",
        ),
        (
            0,
            json!({"/params/kind": {"type": "string", "examples": ["Root", "Pod"], "wire": {"Root": "leaf"}}}),
            "has it, and others do",
        ),
        (0, json!({"/request/query/limit": "1"}), "one row"),
        (0, unpaged(json!({})), "paging"),
        (0, unpaged(json!({"/request/query/limit": "1"})), "paging"),
        (
            0,
            json!({"/request/query/offset": null, "/request/query/skip": "{{cursor}}"}),
            "paging",
        ),
        (0, json!({"/paging/first": 10}), "skipped"),
        (
            0,
            json!({"/result/fields/name": {"at": "/title"}}),
            "no answer has name",
        ),
        (
            1,
            json!({"/request/path": "/growers/{{id}}"}),
            "does not show",
        ),
        (
            1,
            json!({"/request/path": "/seeds/101", "/request/query": {"id": "{{id}}"}}),
            "same answer",
        ),
        (
            1,
            json!({"/request/path": "/export.csv", "/request/query": {"id": "{{id}}"}, "/result": {"format": "csv", "shape": "rows"}}),
            "same answer",
        ),
        (
            1,
            json!({"/result/at": "nav", "/result/fields": {}}),
            "same answer",
        ),
        (2, json!({"/result/at": "ul.tips > li"}), "paging"),
        (
            2,
            json!({"/result/at": "ul.tips > li", "/paging": null, "/request/query": {}}),
            "main list",
        ),
        (
            2,
            json!({"/result/at": "nav li", "/paging": null, "/request/query": {}}),
            "menus",
        ),
        (
            2,
            json!({"/result/at": "ul.seeds > li:nth-child(odd)"}),
            "only part",
        ),
        (
            2,
            json!({"/paging": null, "/request/query": {}}),
            "after its last page",
        ),
        (2, json!({"/paging/next": {"page": {"start": 2}}}), "paging"),
        (2, json!({"/paging/first": 2}), "skipped"),
        (
            2,
            json!({"/paging": {"next": {"link_param": "page"}, "first": "2"}}),
            "skipped",
        ),
        (
            2,
            json!({"/result/at": "nav a, ul.seeds h3 a", "/result/fields": {"title": {"at": ""}}, "/paging": null, "/request/query": {"term": "leek"}, "/description": "Lists leeks."}),
            "menus",
        ),
        (
            2,
            json!({
                "/request/query/kind": "{{kind}}",
                "/params": {"kind": {"type": "string", "enum": ["Any", "Root"], "wire": {"Any": "root", "Root": ""}}},
            }),
            "the code of another value",
        ),
        (3, json!({"/paging/more": "/closed"}), "after its last page"),
        (
            3,
            json!({"/paging/next": {"token": "/following"}}),
            "after its last page",
        ),
        (
            3,
            json!({"/proof/tests": [{"arguments": {}, "expect": ["Blue kale"]}]}),
            "Blue kale",
        ),
    ] {
        let (verdict, reason) = checked(&server, index, &parts).await.swap_remove(index);
        assert_ne!(verdict, "proved", "{parts}");
        assert!(reason.contains(why), "{parts}: {reason}");
    }
}

#[tokio::test]
async fn a_check_proves_a_draft_again_once_it_has_been_edited() {
    let rig = Rig::start().await;
    rig.draft("proved", super::search()).await;
    rig.workspace
        .run(&["enable", "seeds", "search_seeds"])
        .await
        .succeeded();
    let proved = rig.workspace.read("seeds.wma.json");
    rig.workspace.run(&["check", "seeds"]).await.succeeded();
    assert_eq!(rig.workspace.read("seeds.wma.json"), proved);

    let mut edited = rig.spec();
    edited["tools"][0]["request"]["query"]["kind"] = "root".into();
    rig.workspace.write("seeds.wma.json", edited.to_string());
    for _ in 0..2 {
        let checked = rig.workspace.run(&["check", "seeds"]).await.exited(1);
        assert_contains(checked.stdout, "kind=root hides rows");
    }
}
