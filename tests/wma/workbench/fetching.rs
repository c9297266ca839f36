//! `site_fetch` and `site_requests`

use serde_json::{Value, json};

use super::Rig;
use crate::support::{Reply, Server, assert_contains};

#[tokio::test]
async fn a_listing_comes_as_rows_with_its_forms_links_and_other_lists() {
    let rig = Rig::start().await;
    let first = rig.fetch(json!({"url": "/seeds"})).await;
    assert_eq!(rig.server.targets(), ["/seeds"]);
    assert_eq!(first["data"][0]["title"], "Dwarf leek");
    let outline = &first["outline"];
    assert_eq!(outline["next_page"], "/seeds?page=2");
    assert_contains(&outline["forms"], "GET /find term, kind=[root, leaf, pod]");
    assert_contains(&outline["links"], "/app Planner");
    assert!(
        !outline["links"].to_string().contains("kippen"),
        "{outline}"
    );

    let other = outline["other_lists"][0]
        .as_str()
        .unwrap()
        .split(" (")
        .next();
    let tips = rig.fetch(json!({"url": "/seeds", "select": other})).await;
    assert_eq!(tips["data"].as_array().unwrap().len(), 3, "{tips}");

    let (mut result, mut titles) = (first.clone(), Vec::new());
    loop {
        titles.extend(
            result["data"]
                .as_array()
                .unwrap()
                .iter()
                .map(|row| row["title"].clone()),
        );
        let Some(cursor) = result.get("next_cursor") else {
            break;
        };
        result = rig
            .client
            .call("site_fetch", json!({"cursor": cursor}))
            .await;
    }
    let names: Vec<Value> = super::nursery::seeds()
        .iter()
        .map(|s| s["name"].clone())
        .collect();
    assert_eq!(titles, names);
}

#[tokio::test]
async fn a_rows_link_leads_to_its_record_of_which_find_keeps_a_part() {
    let rig = Rig::start().await;
    let link = rig.fetch(json!({"url": "/"})).await["data"][1]["url"].take();
    let record = rig.fetch(json!({"url": link})).await;
    assert_eq!(record["data"]["title"], "Giant chard");
    let rest = json!({"cursor": record["next_cursor"]});
    assert_contains(
        &rig.client.call("site_fetch", rest).await["data"],
        "In week 59",
    );

    let found = rig.fetch(json!({"url": link, "find": "Week 37"})).await["data"].to_string();
    assert!(
        found.contains("37 times") && !found.contains("20 times"),
        "{found}"
    );
}

#[tokio::test]
async fn json_has_its_total_its_other_lists_and_any_part_by_a_pointer() {
    let rig = Rig::start().await;
    let page = rig
        .fetch(json!({"url": "/api/seeds?offset=0&limit=5"}))
        .await;
    assert_eq!(
        (&page["total"], &page["outline"]["select"]),
        (&json!(43), &json!("/items"))
    );
    assert_eq!(page["outline"]["next_page"], "/api/seeds?offset=5&limit=5");
    assert_contains(&page["outline"]["other_lists"], "/kinds (3 rows)");
    let cut = rig.fetch(json!({"url": "/api/seeds"})).await;
    assert_eq!(cut["notes"][0]["code"], "partial", "{cut}");

    let one = rig
        .fetch(json!({"url": "/api/seeds", "select": "/items/2"}))
        .await;
    assert_eq!(one["data"]["name"], "Early bean");
    let nothing = json!({"url": "/api/seeds", "select": "/nowhere"});
    rig.client
        .fails("invalid_arguments", "site_fetch", nothing)
        .await;
    rig.client
        .fails("not_found", "site_fetch", json!({"url": "/seeds/9"}))
        .await;
    let csv = rig
        .fetch(json!({"url": "/export.csv", "find": "wild bean"}))
        .await;
    assert_eq!(csv["data"], json!([{"id": 108, "name": "Wild bean"}]));
}

#[tokio::test]
async fn a_login_page_is_no_data() {
    let form = "<h1>Log in</h1><form method=post><input name=user><input type=password name=password><button>Log in</button></form>";
    let rig = Rig::of(Server::start(move |_| Reply::html(form)).await).await;
    let error = rig
        .client
        .fails("login_required", "site_fetch", json!({"url": "/"}))
        .await;
    assert_contains(&error["suggestion"], "wma login");
}

#[tokio::test]
async fn a_page_that_a_script_draws_leads_to_its_request_and_that_to_a_tool() {
    let rig = Rig::start().await;
    let unseen = rig.fetch(json!({"url": "/app"})).await;
    assert_contains(&unseen["outline"]["drawn_by_script"], "browser");
    let open = json!({"url": format!("{}/app", rig.server.origin)});
    rig.browse("browser_open", open).await;
    let seen = rig.fetch(json!({"url": "/app"})).await;
    assert_contains(&seen["outline"]["drawn_by_script"], "POST /api/query");

    let found = rig
        .ask("site_requests", json!({"find": "purple squash"}))
        .await;
    let request = &found["requests"][0];
    assert_eq!(request["found_at"], "/items/1/name", "{found}");
    assert_contains(&request["values"], "kind=leaf");
    assert_contains(&request["answer"], "14 rows at /items");

    let frozen =
        json!({"name": "list_seeds", "description": "Lists seeds.", "from": request["id"]});
    let failed = rig.draft("failed", frozen).await;
    assert_contains(&failed["findings"][0]["why"], "kind=leaf hides rows");
    rig.draft(
        "proved",
        json!({"name": "list_seeds", "params": {"kind": {}}}),
    )
    .await;
    assert_eq!(rig.count("list_seeds", json!({})).await, 43);
    assert_eq!(rig.count("list_seeds", json!({"kind": "root"})).await, 15);
    let listed = rig
        .workspace
        .run(&["requests", "seeds", "--find", "query"])
        .await;
    assert_eq!(
        listed.succeeded().json()["requests"][0]["tool"],
        "list_seeds"
    );
}

impl Rig {
    /// The text of a browser tool's result.
    pub(super) async fn browse(&self, tool: &str, arguments: Value) -> String {
        let request = rmcp::model::CallToolRequestParams::new(tool.to_owned())
            .with_arguments(arguments.as_object().unwrap().clone());
        let result = json!(self.client.session.call_tool(request).await.unwrap());
        assert_ne!(result["isError"], true, "{result}");
        result["content"][0]["text"].as_str().unwrap().to_owned()
    }
}
