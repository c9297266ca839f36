//! `tool_draft`, `site_call` and `site_tools`

use serde_json::json;

use super::{Rig, search};
use crate::support::assert_contains;

#[tokio::test]
async fn the_smallest_draft_is_proved_and_called_by_a_client_that_never_lists_again() {
    let rig = Rig::start().await;
    let before = rig.listed().await;
    let drafted = rig.draft("proved", search()).await;
    assert_eq!(drafted["sample"][0]["title"], "Dwarf leek");
    assert_eq!(
        rig.tool("search_seeds")["request"]["query"]["term"],
        "{{word}}"
    );
    assert_eq!(rig.tool("search_seeds")["enabled"], false);

    let beans = rig.call("search_seeds", json!({"word": "bean"})).await;
    assert_eq!(beans["data"][0]["title"], "Early bean");
    let has_e = |seed: &&serde_json::Value| seed["name"].as_str().unwrap().contains(['e', 'E']);
    let expected = super::nursery::seeds().iter().filter(has_e).count();
    assert_eq!(
        rig.count("search_seeds", json!({"word": "e"})).await,
        expected
    );
    let most = json!({"tool": "search_seeds", "count_by": "kind", "limit": 1});
    assert_eq!(
        rig.client.call("site_call", most).await["data"],
        json!([{"kind": "root", "count": 15}])
    );
    assert_eq!(rig.listed().await, before);

    let tools = rig.ask("site_tools", json!({})).await;
    let own = &tools["tools"][0];
    assert_eq!(
        [&own["name"], &own["state"], &own["verdict"]],
        ["search_seeds", "draft", "proved"]
    );
    let one = rig.ask("site_tools", json!({"find": "search_seeds"})).await;
    assert_eq!(
        one["input_schema"]["properties"]["word"]["examples"][0],
        "leek"
    );
}

#[tokio::test]
async fn paging_is_worked_out_whatever_its_kind() {
    let rig = Rig::start().await;
    for (index, url) in [
        "/seeds",
        "/seeds?page={{cursor}}",
        "/api/seeds",
        "/api/seeds?limit=20&offset=0",
        "/api/seeds?offset={{cursor}}",
        "/api/latest?after={{cursor}}",
    ]
    .into_iter()
    .enumerate()
    {
        let name = format!("list_{index}");
        rig.draft("proved", json!({"name": name, "url": url})).await;
        assert_eq!(rig.count(&name, json!({})).await, 43, "{url}");
    }
}

#[tokio::test]
async fn a_record_is_proved_by_the_listing_that_links_to_it() {
    let rig = Rig::start().await;
    for (name, url, field) in [
        ("get_seed", "/seeds/{{id}}", "title"),
        ("get_data", "/api/seeds/{{id}}", "name"),
    ] {
        let draft = json!({"name": name, "url": url, "params": {"id": {"examples": [101]}}});
        let drafted = rig.draft("proved", draft).await;
        assert_contains(&drafted["findings"], "what it was listed as");
        assert_eq!(
            rig.call(name, json!({"id": 143})).await["data"][field],
            "Striped bean"
        );
    }
}

#[tokio::test]
async fn a_patch_renames_drops_and_unfreezes() {
    let rig = Rig::start().await;
    let draft = json!({
        "name": "find", "description": "Finds root seeds.", "url": "/api/seeds?term={{q}}&kind=root",
        "params": {"q": {"examples": ["leek"]}},
    });
    rig.draft("proved", draft).await;
    let patch = json!({
        "name": "find", "description": "Finds seeds.",
        "params": {"word": {"from": "q", "description": "Part of a name."}, "sort_of": {"from": "root"}},
        "fields": {"title": "name", "id": null, "kind": null, "grower": null, "days": true},
    });
    rig.draft("proved", patch).await;
    let found = rig
        .call("find", json!({"word": "wild", "sort_of": "leaf"}))
        .await;
    assert_eq!(found["data"][0], json!({"title": "Wild bean", "days": 47}));
    rig.draft(
        "proved",
        json!({"name": "find", "params": {"sort_of": null}}),
    )
    .await;
    assert_eq!(rig.tool("find")["params"].as_object().unwrap().len(), 1);
    assert_eq!(rig.spec()["tools"].as_array().unwrap().len(), 1);

    rig.ask("tool_draft", json!({"name": "find", "delete": true}))
        .await;
    assert_eq!(rig.spec()["tools"], json!([]));
}

#[tokio::test]
async fn a_step_lets_an_argument_be_a_name() {
    let rig = Rig::start().await;
    let result = json!({"format": "json", "shape": "rows", "fields": {"label": {"at": "/name"}, "id": {"at": "/id"}}});
    let draft = json!({
        "name": "list_seeds", "url": "/api/seeds?grower={{grower}}", "params": {"grower": {"examples": ["Ashby", "Colne"]}},
        "steps": [{"name": "growers", "request": {"path": "/api/growers"}, "look_up": {"argument": "grower", "result": result}}],
    });
    rig.draft("proved", draft).await;
    assert_eq!(
        rig.count("list_seeds", json!({"grower": "derwent"})).await,
        10
    );
}

#[tokio::test]
async fn a_change_waits_beside_an_enabled_tool_until_the_person_takes_it() {
    let rig = Rig::start().await;
    rig.draft("proved", search()).await;
    rig.workspace
        .run(&["enable", "seeds", "search_seeds"])
        .await
        .succeeded();
    let (spec, listed) = (rig.spec(), rig.client.tools().await);
    let change =
        json!({"name": "search_seeds", "params": {"kind": {"enum": ["root", "leaf", "pod"]}}});
    assert_eq!(
        rig.draft("proved", change).await["waits_as"],
        "search_seeds.draft"
    );
    assert_eq!((rig.spec(), rig.client.tools().await), (spec, listed));
    assert_eq!(
        rig.count("search_seeds.draft", json!({"kind": "pod"}))
            .await,
        14
    );
    let early = json!({"tool": "search_seeds", "arguments": {"kind": "pod"}});
    rig.client
        .fails("invalid_arguments", "site_call", early)
        .await;

    rig.workspace
        .run(&["enable", "seeds", "search_seeds.draft"])
        .await
        .succeeded();
    assert_eq!(
        rig.client
            .call("search_seeds", json!({"kind": "pod"}))
            .await["total"],
        14
    );
    assert_eq!(
        rig.ask("site_tools", json!({})).await["tools"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
    // What the person has switched off is no longer the agent's to call.
    rig.workspace
        .run(&["disable", "seeds", "search_seeds"])
        .await
        .succeeded();
    rig.client
        .fails("unknown_tool", "site_call", json!({"tool": "search_seeds"}))
        .await;
}

#[tokio::test]
async fn a_failed_draft_says_what_was_sent_cannot_be_called_and_replaces_no_proved_one() {
    let rig = Rig::start().await;
    let mut wrong = search();
    wrong["url"] = "/find?q={{word}}".into();
    let run = rig
        .workspace
        .run(&["draft", "seeds", "--args", &wrong.to_string()])
        .await;
    let finding = run.exited(1).json()["findings"][0].take();
    assert_eq!(
        [&finding["claim"], &finding["verdict"]],
        ["argument word", "failed"]
    );
    assert_contains(&finding["sent"], "GET /find?q=");
    assert_contains(&finding["got"], "Dwarf leek");
    assert_contains(&finding["try"], "ignores it");
    let call = json!({"tool": "search_seeds", "arguments": {"word": "leek"}});
    rig.client
        .fails("unknown_tool", "site_call", call.clone())
        .await;

    rig.draft("proved", search()).await;
    rig.draft("failed", wrong).await;
    rig.client.call("site_call", call).await;
}

#[tokio::test]
async fn learning_improves_a_tool_and_adds_no_twin() {
    let rig = Rig::start().await;
    rig.draft("proved", json!({"name": "seeds_by_word", "url": "/find?term={{word}}", "params": {"word": {"examples": ["leek"]}}})).await;
    for query in ["term=bean&kind=root", "term=chard&kind=leaf"] {
        let url = format!("{}/find?{query}", rig.server.origin);
        rig.browse("browser_open", json!({"url": url})).await;
    }
    let learned = rig
        .browse("browser_learn", json!({"goal": "find seeds"}))
        .await;
    assert_contains(&learned, "Improved seeds_by_word");
    let tools = rig.spec()["tools"].as_array().unwrap().clone();
    assert_eq!(
        tools
            .iter()
            .filter(|t| t["request"]["path"] == "/find")
            .count(),
        1
    );
    assert_eq!(rig.count("seeds_by_word", json!({"kind": "pod"})).await, 14);
}
