//! What a refresh keeps, adds and leaves pending.

use super::shop::Quirk;
use super::*;

#[tokio::test]
async fn a_persons_edits_survive_a_refresh_and_a_repair() {
    let site = Compiled::new(Kind::Rest).await;
    let untouched = site.workspace.read(SPEC);
    let run = site.run(&["refresh", "shop", "--json"]).await.succeeded();
    assert_eq!(run.json()["changed"], false);
    assert_eq!(site.workspace.read(SPEC), untouched);

    site.run(&["disable", "shop", "open"]).await.succeeded();
    let mut spec = site.spec();
    let tools = spec["tools"].as_array_mut().unwrap();
    let find = tools
        .iter_mut()
        .find(|tool| tool["name"] == "find")
        .unwrap();
    find["description"] = "Finds glazing work.".into();
    find["params"]["craft"]["narrow"] = json!({"fixed": "glazing"});
    find["result"]["fields"]["weight"]["extra"] = true.into();
    let mut by_hand = tool(&spec, "open").clone();
    by_hand["name"] = "greeting".into();
    by_hand["request"] = json!({"method": "GET", "origin": site.server.origin, "path": "/app.js"});
    (by_hand["params"], by_hand["proof"]) = (json!({}), json!({"verdict": "observed"}));
    (by_hand["result"], by_hand["enabled"]) =
        (json!({"format": "text", "shape": "record"}), true.into());
    spec["tools"].as_array_mut().unwrap().push(by_hand);
    site.workspace.write(SPEC, spec.to_string());
    let listed = || async { site.run(&["tools", "shop", "--json"]).await.json() };
    let (before, rows) = (json!({"tools": listed().await}), site.rows(json!({})).await);
    assert_eq!(
        rows[0],
        json!({"id": 102, "title": "Basalt loom", "craft": "glazing"})
    );

    site.change(|shop| {
        (shop.api, shop.craft, shop.title_key) = ("/api/v2/stock".into(), "trade", "label");
        shop.quirks.push(Quirk::Towns);
    });
    let run = site
        .run(&["refresh", "shop", "--max-pages", "3"])
        .await
        .exited(1);
    assert_contains(
        &run.stdout,
        "Repair of find\n4 of 4 fields matched by value",
    );
    let added = |line: &str| line.starts_with('+') && line.contains("/api/v2/stock");
    assert!(run.stdout.lines().any(added), "{}", run.stdout);
    assert_contains(&run.stderr, "run: wma refresh shop --accept");
    let merged = site.spec();
    for name in ["find", "open", "greeting"] {
        assert_eq!(tool(&merged, name)["request"], tool(&spec, name)["request"]);
    }
    assert_eq!(tool(&merged, "list_towns")["enabled"], false);

    // The repairs that were shown are applied, with no second capture.
    let (pending, asked) = (site.workspace.read(SPEC), site.server.requests().len());
    let report = site
        .refresh(&["--accept", "--json"])
        .await
        .succeeded()
        .json();
    assert_eq!(tool(&report, "find")["status"], "repaired");
    assert!(!site.server.targets()[asked..].contains(&"/items".to_owned()));
    assert_eq!(site.rows(json!({})).await, rows);
    let after = json!({"tools": listed().await});
    for (name, key) in [("find", "description"), ("greeting", "description")]
        .into_iter()
        .chain(
            ["find", "open"]
                .into_iter()
                .flat_map(|n| [(n, "enabled"), (n, "input_schema")]),
        )
    {
        assert_eq!(tool(&after, name)[key], tool(&before, name)[key]);
    }
    let again = site
        .run(&["refresh", "shop", "--max-pages", "3", "--json"])
        .await;
    assert_eq!(again.succeeded().json()["changed"], false);

    site.run(&["restore", "shop"]).await.succeeded();
    assert_eq!(site.workspace.read(SPEC), pending);
}

#[tokio::test]
async fn a_deleted_tool_stays_deleted_and_new_names_outlast_a_repair() {
    let site = Compiled::new(Kind::Rest).await;
    let edits = [
        json!({"edit": "delete", "tool": "open"}),
        json!({"edit": "rename_param", "tool": "find", "param": "craft", "name": "trade"}),
        json!({"edit": "rename_field", "tool": "find", "field": "title", "name": "name"}),
    ];
    crate::dashboard::edit(&site.workspace, "shop", edits).await;
    let (edited, arguments) = (site.workspace.read(SPEC), json!({"trade": "glazing"}));
    let rows = site.rows(arguments.clone()).await;
    assert_eq!(rows[0]["name"], "Basalt loom");
    site.run(&["refresh", "shop"]).await.succeeded();
    assert_eq!(site.workspace.read(SPEC), edited);

    // As for a spec that was compiled on another machine.
    std::fs::remove_dir_all(site.workspace.path("home/bases")).unwrap();
    site.run(&["refresh", "shop"]).await.succeeded();
    assert_eq!(site.workspace.read(SPEC), edited);

    site.change(|shop| shop.api = "/api/v2/stock".into());
    site.refresh(&["--accept"]).await.succeeded();
    assert_eq!(site.rows(arguments).await, rows);
}

#[tokio::test]
async fn a_vanished_tool_is_marked_until_it_works_again() {
    let site = Compiled::new(Kind::Cards).await;
    let before = site.workspace.read(SPEC);
    site.run(&["disable", "shop", "find"]).await.succeeded();
    site.change(|shop| shop.quirks.push(Quirk::NoRecords));
    let run = site.refresh(&[]).await.exited(1);
    assert_contains(
        run.stderr,
        "To stop serving one, run: wma disable shop open",
    );
    assert_contains(site.run(&["tools", "shop"]).await.stdout, "vanished");

    site.change(|shop| shop.quirks.clear());
    site.refresh(&[]).await.succeeded();
    site.run(&["enable", "shop", "find"]).await.succeeded();
    let before: Value = serde_json::from_str(&before).unwrap();
    assert_eq!(tool(&site.spec(), "open"), tool(&before, "open"));
}

#[tokio::test]
async fn g5_what_a_site_adds_to_an_enabled_tool_waits_to_be_accepted() {
    let mut shop = Shop::new(Kind::Rest);
    shop.craft = "";
    let site = Compiled::of(shop).await;
    let before = site.workspace.read(SPEC);
    site.change(|shop| shop.craft = "craft");
    let run = site.run(&["refresh", "shop"]).await.succeeded();
    assert_contains(
        &run.stdout,
        "Update of find\nThe new capture adds the option craft.",
    );
    assert_eq!(site.workspace.read(SPEC), before);

    let report = site.refresh(&["--accept", "--json"]).await.succeeded();
    assert_eq!(tool(&report.json(), "find")["status"], "updated");
    assert_eq!(site.wrong_data("find").await, None);
    site.change(|shop| shop.craft = "");
    let checked = site.check().await.exited(1).json();
    assert_contains(&tool(&checked, "find")["reason"], "`craft` no longer");
}

#[tokio::test]
async fn a_tool_from_a_har_survives_though_no_page_leads_to_it() {
    let rows = json!([{"id": 1, "town": "Orrowick"}, {"id": 2, "town": "Haxley"}]);
    let live = rows.clone();
    let server = Server::start(move |request| match request.path() {
        "/" => Reply::html("<h1>Workshop</h1>"),
        "/api/towns" => Reply::json(live.clone()),
        _ => Reply::html("<h1>Not found</h1>").status(404),
    })
    .await;
    let content = json!({"mimeType": "application/json", "text": rows.to_string()});
    let entry = json!({
        "request": {"method": "GET", "url": format!("{}/api/towns", server.origin), "headers": []},
        "response": {"status": 200, "headers": [], "content": content},
    });
    let workspace = Workspace::new();
    workspace.write("log.har", json!({"log": {"entries": [entry]}}).to_string());
    let import = [
        "import",
        "log.har",
        "--id",
        "shop",
        "--entry",
        &server.origin,
    ];
    workspace.run(&import).await.succeeded();
    let before = workspace.read(SPEC);
    let report = workspace.run(&["refresh", "shop", "--json"]).await;
    assert_eq!(
        tool(&report.succeeded().json(), "list_towns")["status"],
        "ok"
    );
    assert_eq!(workspace.read(SPEC), before);
}
