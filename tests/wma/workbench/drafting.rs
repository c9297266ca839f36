//! `tool_draft`, `site_call` and `site_tools`

use serde_json::{Value, json};

use super::{Rig, nursery, search};
use crate::support::{Reply, Request, Server, assert_contains};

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
async fn a_listing_looks_up_the_id_in_a_path() {
    let rig = Rig::start().await;
    rig.draft("proved", search()).await;
    let record = |look_up: Value| {
        json!({
            "name": "get_seed", "url": "/api/seeds/{{seed}}",
            "params": {"seed": {"examples": ["Dwarf leek", "Giant chard"], "look_up": look_up}},
            "tests": [{"arguments": {"seed": "Dwarf leek"}, "expect": ["root"]}],
        })
    };
    let mistaken = record(json!({"tool": "search_seeds", "label": "titel", "id": "url"}));
    let error = rig.ask("tool_draft", mistaken).await["error"].to_string();
    assert!(
        error.contains("`titel`") && error.contains("title") && error.contains("`search`"),
        "{error}"
    );

    let look_up = json!({"tool": "search_seeds", "label": "title", "id": "url", "search": "word"});
    rig.draft("proved", record(look_up)).await;
    let found = rig.call("get_seed", json!({"seed": "sweet turnip"})).await;
    assert_eq!(found["data"]["id"], 109);
}

#[tokio::test]
async fn a_look_up_comes_before_other_steps_and_can_be_taken_out() {
    let rig = Rig::start().await;
    rig.draft("proved", search()).await;
    let by_id = json!({
        "name": "get_seed", "url": "/seeds/{{id}}?days={{days}}", "params": {"id": {"examples": [101, 102]}},
        "steps": [{"name": "days", "request": {"path": "/api/seeds/{{id}}"}, "take": {"days": {"json": "/days"}}}],
    });
    rig.draft("proved", by_id).await;

    // Neither example is on the listing's first page, whose links have ids.
    let look_up = json!({"tool": "search_seeds", "label": "title", "id": "url", "search": "word"});
    let seed =
        json!({"from": "101", "examples": ["Golden bean", "Purple chard"], "look_up": look_up});
    let by_name = json!({"name": "get_seed", "params": {"seed": seed}});
    assert_eq!(rig.draft("proved", by_name).await["args"], "seed");
    let found = rig.call("get_seed", json!({"seed": "sweet turnip"})).await;
    assert_eq!(found["data"]["title"], "Sweet turnip");

    let seed = json!({"examples": ["101", "102"], "look_up": null});
    let by_id = json!({"name": "get_seed", "params": {"seed": seed}});
    rig.draft("proved", by_id).await;
    let moved = json!({
        "name": "get_seed", "url": "/api/seeds/{{id}}", "params": {"seed": null, "id": {"examples": [101, 102]}},
    });
    assert_eq!(rig.draft("proved", moved).await["args"], "id");
}

#[tokio::test]
async fn two_names_for_one_list_are_no_failure_where_the_site_reads_the_name() {
    let farms = |request: &Request| match request.path() {
        "/farms/hill/yields" | "/farms/dale/yields" => {
            Reply::json((1..8).map(|n| json!({"week": n, "kilos": n * 3})).collect())
        }
        _ => Reply::json(json!({})).status(404),
    };
    let rig = Rig::of(Server::start(farms).await).await;
    let params = json!({"farm": {"examples": ["hill", "dale"]}});
    let draft = json!({"name": "list_yields", "url": "/farms/{{farm}}/yields", "params": params});
    assert_contains(
        rig.draft("observed", draft).await,
        "all give the same answer",
    );
}

#[tokio::test]
async fn the_count_of_all_records_beside_that_of_the_matches_is_no_lost_page() {
    let search = |request: &Request| {
        let mut rows = nursery::seeds();
        rows.retain(|seed| Some(&seed["kind"]) == request.query("q").map(Value::from).as_ref());
        let start = request.query("start").map_or(0, |n| n.parse().unwrap());
        let shown: Vec<&Value> = rows.iter().skip(start).collect();
        Reply::json(json!({"total": 43, "found": rows.len(), "items": shown}))
    };
    let rig = Rig::of(Server::start(search).await).await;
    let draft = json!({
        "name": "search_seeds", "url": "/s?q={{q}}&start={{cursor}}", "params": {"q": {"examples": ["leaf", "pod"]}},
        "paging": {"next": "offset"}, "result": {"total": {"json": "/found"}},
    });
    rig.draft("proved", draft).await;
}

#[tokio::test]
async fn a_checkbox_is_proved_by_being_there_or_not() {
    let rig = Rig::start().await;
    let params = json!({"reversed": {"examples": ["on"], "required": false}});
    let url = |key: &str| format!("/api/seeds?{key}={{{{reversed}}}}");
    let draft = |url: String| json!({"name": "list_seeds", "url": url, "params": params});
    rig.draft("observed", draft(url("idle"))).await;
    rig.draft("proved", draft(url("unknown"))).await;
}

#[tokio::test]
async fn a_column_with_nothing_in_it_yet_is_no_fault() {
    let row = |n| {
        format!(
            "<tr><td><a href=/beds/{n}>Bed number {n}</a><td><td>Row {}",
            n % 3
        )
    };
    let rows: String = (1..8).map(row).collect();
    let page = format!("<table><thead><tr><th>Bed<th>Keeper<th>Place<tbody>{rows}</table>");
    let rig = Rig::of(Server::start(move |_| Reply::html(page.clone())).await).await;
    let beds = json!({"name": "list_beds", "url": "/beds"});
    rig.draft("proved", beds).await;
    let mistaken = json!({"name": "list_beds", "fields": {"soil": {"at": "soil"}}});
    assert_contains(rig.draft("observed", mistaken).await, "no answer has soil");
}

#[tokio::test]
async fn a_tab_that_waits_for_a_script_is_part_of_its_record() {
    let page = "<main><h1>Bed 4</h1><form method=post><section role=tabpanel hidden>\
        <label for=a>Keeper</label><input id=a name=a value=Ines></section>\
        <div hidden><label for=b>Trap</label><input id=b name=b value=x></div></form></main>";
    let rig = Rig::of(Server::start(move |_| Reply::html(page)).await).await;
    let fetched = rig.fetch(json!({"url": "/beds/4", "select": "main"})).await;
    assert_eq!(fetched["data"]["keeper"], "Ines", "{fetched}");
    assert_eq!(fetched["data"].get("trap"), None);
}

#[tokio::test]
async fn a_new_address_for_the_same_thing_keeps_what_was_said() {
    let rig = Rig::start().await;
    let mut draft = search();
    draft["fields"] = json!({"variety": "title"});
    rig.draft("proved", draft).await;
    let patch = json!({
        "name": "search_seeds", "url": "/find?term={{word}}&kind={{kind}}",
        "params": {"kind": {"enum": ["root", "leaf", "pod"], "default": "root"}},
    });
    rig.draft("proved", patch).await;
    let found = rig.call("search_seeds", json!({"word": "leek"})).await;
    assert_eq!(found["data"][0]["variety"], "Dwarf leek");
    assert_eq!(found["data"].as_array().unwrap().len(), 3);
    assert_eq!(
        rig.tool("search_seeds")["proof"]["tests"],
        search()["tests"]
    );
}

/// The seeds as a table of a database's front end, 20 to a page, with `pager` for a next link.
fn table(pager: &'static str) -> impl Fn(&Request) -> Reply {
    move |request| {
        let mut rows = nursery::seeds();
        if request.query("op").is_some() {
            let word = request.query("val").unwrap_or_default();
            rows.retain(|seed| seed["kind"] == word);
        }
        let page: usize = request.query("page").map_or(1, |n| n.parse().unwrap());
        let cells = |seed: &Value| {
            let [name, kind] = ["name", "kind"].map(|key| seed[key].as_str().unwrap());
            format!("<tr><td>{}<td>{name}<td>{kind}", seed["id"])
        };
        let shown: String = rows
            .iter()
            .skip(page * 20 - 20)
            .take(20)
            .map(cells)
            .collect();
        let next = pager.replace("{n}", &(page + 1).to_string());
        let next = if page * 20 < rows.len() { &next } else { "" };
        Reply::html(format!(
            "<h1>Seeds</h1><p>{} results</p><table><tr><th>Id<th>Name<th>Kind{shown}</table>{next}",
            rows.len()
        ))
    }
}

#[tokio::test]
async fn pages_are_found_behind_an_icon_and_behind_no_link() {
    let icon = "<a href='?page={n}'><i class=fa></i></a>";
    for (pager, url) in [(icon, "/t"), ("", "/t?page={{cursor}}")] {
        let rig = Rig::of(Server::start(table(pager)).await).await;
        let draft = json!({"name": "list_seeds", "url": url, "result": {"total": null}});
        rig.draft("proved", draft).await;
        assert_eq!(rig.count("list_seeds", json!({})).await, 43);
    }
}

#[tokio::test]
async fn the_operator_beside_an_argument_is_no_hidden_filter() {
    let rig = Rig::of(Server::start(table("")).await).await;
    let params = json!({"kind": {"examples": ["root", "pod"], "required": true}});
    let draft = json!({"name": "list_seeds", "url": "/t?op=eq&val={{kind}}", "params": params});
    rig.draft("proved", draft).await;
}

#[tokio::test]
async fn json_that_would_nest_deeply_as_markup_is_read() {
    let rows = (0..300).map(|n| json!({"id": n, "note": format!("<b>{n}")}));
    let body = Value::from_iter(rows);
    let rig = Rig::of(Server::start(move |_| Reply::json(body.clone())).await).await;
    let fetched = rig.fetch(json!({"url": "/api/notes"})).await;
    assert_eq!(fetched["outline"]["read"], "300 rows");
}

#[tokio::test]
async fn a_highlight_stays_in_the_title_of_an_only_hit() {
    let page = "<h1>Found</h1><div class=hit-row><h2><a href=/s/1><span class=name>The \
        <span class=highlight>dwarf</span> <span class=highlight>leek</span> of Wales</span>\
        <i class=go></i></a></h2><p class=about>Hardy and slow.</p></div>";
    let rig = Rig::of(Server::start(move |_| Reply::html(page)).await).await;
    let order = json!({"name": "search_seeds", "url": "/?q={{q}}", "select": "div.hit-row",
        "params": {"q": {"examples": ["dwarf leek"]}}, "result": {"shape": "rows"}});
    let answer = rig.ask("tool_draft", order).await;
    assert_eq!(
        answer["sample"][0]["title"], "The dwarf leek of Wales",
        "{answer}"
    );
}

#[tokio::test]
async fn the_empty_page_that_any_name_gets_is_not_found() {
    let wiki = |request: &Request| {
        let name = request.query("name").unwrap_or_default();
        let text = match &*name {
            "Leek" => "Sow it early, and earth it up.",
            "Chard" => "Cut it, and it comes again.",
            _ => "Sivu on tyhjä.",
        };
        Reply::html(format!("<main><h1>Wiki: {name}</h1><p>{text}</p></main>"))
    };
    let rig = Rig::of(Server::start(wiki).await).await;
    let draft = json!({
        "name": "get_page", "url": "/wiki?name={{name}}", "params": {"name": {"examples": ["Leek", "Chard"]}},
    });
    rig.draft("proved", draft).await;
    let found = rig.call("get_page", json!({"name": "Chard"})).await;
    assert_contains(found["data"].to_string(), "comes again");
    let call = json!({"tool": "get_page", "arguments": {"name": "Blue kale"}});
    assert_eq!(
        rig.ask("site_call", call).await["error"]["code"],
        "not_found"
    );
}

#[tokio::test]
async fn the_count_on_another_tab_is_no_total() {
    let tabs = |request: &Request| {
        let is_open = request.query("state").is_none_or(|state| state == "open");
        let page: usize = request.query("page").map_or(1, |n| n.parse().unwrap());
        let (from, all) = if is_open { (100, 80) } else { (500, 10) };
        let row = |n| format!("<li class=job><a href=/j/{n}>Job number {n}</a>");
        let rows: String = (from..from + all)
            .skip(page * 20 - 20)
            .take(20)
            .map(row)
            .collect();
        let next = format!("<a rel=next href='?state=open&page={}'>Next</a>", page + 1);
        let next = if page * 20 < all { &next } else { "" };
        Reply::html(format!(
            "<main><p class=open>80 open</p><a href='?state=closed'>Done</a><ul class=jobs>{rows}</ul>{next}</main>"
        ))
    };
    let rig = Rig::of(Server::start(tabs).await).await;
    let params = json!({"state": {"enum": ["open", "closed"], "default": "open"}});
    let draft = json!({"name": "list_jobs", "url": "/?state={{state}}", "params": params});
    rig.draft("proved", draft).await;
    let closed = rig.call("list_jobs", json!({"state": "closed"})).await;
    assert_eq!((closed.get("total"), closed.get("notes")), (None, None));

    let frozen = json!({"name": "list_all_jobs", "url": "/?state=open"});
    assert_contains(rig.draft("observed", frozen).await, "one of several views");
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
    rig.workspace
        .run(&["restore", "seeds", "--list"])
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
