//! A compiled site is changed, and `wma check` and calls say whether its tools have drifted.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, BufReader};

use super::stock::*;
use super::tour::*;
use crate::support::*;

/// A compiled site, and the name of the change that it shows.
struct Changing {
    site: Site,
    change: Arc<Mutex<&'static str>>,
}

impl Changing {
    async fn new(answer: fn(&str, &Request) -> Reply, visit: fn(Tour) -> Tour) -> Self {
        let change = Arc::new(Mutex::new(""));
        let shown = change.clone();
        let tour = Tour::of(move |request| match *shown.lock().unwrap() {
            "bot check" => page("Just a moment...", "Verify that you are human.").status(403),
            "login" => page("Log in", "<form><input type=password></form>"),
            "down" => page("Bad gateway", "").status(502),
            change => answer(change, request),
        });
        let site = visit(tour.await).compile().await;
        Self { site, change }
    }

    async fn api() -> Self {
        Self::new(api, |tour| {
            tour.open("/")
                .gets("/api/items")
                .clicks("Next")
                .gets("/api/items?page=2")
                .types("kiln")
                .gets("/api/items?q=kiln")
                .clicks("joinery")
                .gets("/api/items?craft=joinery")
                .clicks("glazing")
                .gets("/api/items?craft=glazing")
                .clicks("Amber kiln")
                .gets("/api/items/101")
                .clicks("Basalt loom")
                .gets("/api/items/102")
        })
        .await
    }

    async fn pages() -> Self {
        Self::new(pages, |tour| {
            tour.open("/items")
                .types("kiln")
                .loads("/items?q=kiln")
                .open("/items?page=2")
                .open("/items/101")
                .open("/items/102")
        })
        .await
    }

    /// The status and reason of each enabled tool, as one text for each.
    async fn check(&self, change: &'static str) -> Vec<String> {
        *self.change.lock().unwrap() = change;
        let run = self.site.workspace.run(&["check", "site", "--json"]).await;
        let report = run.json();
        let told = ["search_items", "get_item"].map(|name| {
            let tools = report["tools"].as_array().unwrap();
            let tool = tools.iter().find(|tool| tool["name"] == name);
            let tool = tool.unwrap_or_else(|| panic!("{report}"));
            let said = |key: &str| text(&tool[key]).unwrap_or_default();
            format!("{} {}", said("status"), said("reason"))
        });
        run.exited(i32::from(told.iter().any(|told| told != "ok ")));
        told.to_vec()
    }

    async fn expect(&self, cases: &[(&'static str, &str, &str)]) {
        for (change, search, record) in cases {
            let told = self.check(change).await;
            let holds = told[0].starts_with(search) && told[1].starts_with(record);
            assert!(holds, "{change}: {told:?}");
        }
    }

    /// `ok` with the number of rows, or the failure's code.
    async fn call(&self, change: &'static str, tool: &str, arguments: Value) -> String {
        *self.change.lock().unwrap() = change;
        let result = self.site.call(tool, arguments).await;
        if result["error"]["code"] == "drifted" {
            assert_contains(&result["error"]["suggestion"], "wma refresh site");
        }
        let rows = result["data"].as_array().map_or(1, Vec::len);
        text(&result["error"]["code"]).unwrap_or(format!("ok {rows}"))
    }
}

/// The stock, after a change of its content alone.
fn content(change: &str) -> Vec<Item> {
    let mut items = stock();
    let renew = |item: &mut Item| {
        item.title = format!("Marble bench {}", item.id);
        item.id += 500;
    };
    match change {
        "all new" => items.iter_mut().for_each(renew),
        "more" => {
            items.iter_mut().for_each(renew);
            items.splice(3.., stock());
        }
        "few" => items = items.split_off(32),
        "one craft" => items.iter_mut().for_each(|item| item.craft = "joinery"),
        "reversed" => items.reverse(),
        "emptied" => items.clear(),
        _ => {}
    }
    items
}

fn selected(change: &str, r: &Request) -> (Vec<Item>, usize) {
    let given = |key: &str| r.query(key).filter(|_| change != format!("{key} ignored"));
    let mut items = content(change);
    let word = given("q").unwrap_or_default().to_lowercase();
    items.retain(|item| item.title.to_lowercase().contains(&word));
    items.retain(|item| given("craft").is_none_or(|craft| craft == item.craft));
    (items, number(given("page"), 1))
}

fn record(change: &str, id: &str) -> Option<Item> {
    let mut items = content(change).into_iter();
    items.find(|item| item.id.to_string() == id && change != "records moved")
}

fn api(change: &str, r: &Request) -> Reply {
    let reshape = |mut row: Value| {
        match change {
            "field renamed" => row["name"] = row["title"].take(),
            "retyped" => row["craft"] = json!({"name": row["craft"]}),
            "nested" => row = json!({"node": row}),
            _ => {}
        }
        row
    };
    match (change, r.path()) {
        (_, "/") => shell(),
        ("moved", _) => missing(),
        ("error page", _) => page("Something went wrong", ""),
        ("token", _) => Reply::json(json!({"error": "Forbidden"})).status(403),
        ("stale hash", _) => {
            Reply::json(json!({"errors": [{"message": "PersistedQueryNotFound"}]}))
        }
        (_, "/api/items") => {
            let (mut items, page) = selected(change, r);
            items.retain(|_| change != "rows gone");
            let size = if change == "short pages" { 4 } else { PAGE };
            let shown = items.iter().skip((page - 1) * size).take(size);
            let shown = shown.map(|item| reshape(rows(std::slice::from_ref(item))[0].take()));
            let key = if change == "wrapped" { "hits" } else { "items" };
            Reply::json(json!({key: shown.collect::<Value>(), "total": items.len()}))
        }
        (_, path) => record(change, path.trim_start_matches("/api/items/"))
            .map_or_else(missing, |item| Reply::json(reshape(item.record()))),
    }
}

fn pages(change: &str, r: &Request) -> Reply {
    if let Some(id) = r.path().strip_prefix("/items/") {
        return record(change, id).map_or_else(missing, |item| item.page());
    }
    let (items, number) = selected(change, r);
    let card = |item: &Item| {
        let mut facts = [item.craft, &item.serial];
        if change == "columns reordered" {
            facts.reverse();
        }
        format!(
            "<li class=card><h3><a href='/items/{}'>{}</a></h3><span class=category>{}</span><span class=serial>{}</span></li>",
            item.id, item.title, facts[0], facts[1]
        )
    };
    let cards: String = from(&items, (number - 1) * PAGE).iter().map(card).collect();
    let mut list = format!("<form><input name=q></form><ul class=cards>{cards}</ul>");
    if items.len() > number * PAGE && change != "no pager" {
        let q = r.query("q").map_or(String::new(), |q| format!("&q={q}"));
        list += &format!("<a rel=next href='/items?page={}{q}'>Next</a>", number + 1);
    }
    match change {
        "classes renamed" => page("Items", &list.replace("card", "tile").replace("li", "div")),
        "shell" => shell(),
        _ => page("Items", &list),
    }
}

const CONTENT: [(&str, &str, &str); 6] = [
    ("", "ok", "ok"),
    ("all new", "ok", "ok"),
    ("more", "ok", "ok"),
    ("few", "ok", "ok"),
    ("one craft", "ok", "ok"),
    ("reversed", "ok", "ok"),
];

const WALLS: [(&str, &str, &str); 3] = [
    ("bot check", "blocked", "blocked"),
    ("login", "login_required", "login_required"),
    ("down", "unreachable", "unreachable"),
];

#[tokio::test]
async fn a_check_tells_a_changed_api_from_new_content_and_from_walls() {
    let site = Changing::api().await;
    site.expect(&CONTENT).await;
    site.expect(&WALLS).await;
    site.expect(&[
        (
            "moved",
            "drifted The site answered 404",
            "drifted No record",
        ),
        ("records moved", "ok", "drifted No record can be opened"),
        (
            "q ignored",
            "drifted `q` no longer makes a difference",
            "ok",
        ),
        ("craft ignored", "drifted `craft` no longer", "ok"),
        ("page ignored", "drifted The second page repeats", "ok"),
        (
            "field renamed",
            "drifted The field `title` is gone",
            "drifted The values of `title` now come as `name`",
        ),
        ("retyped", "drifted The field `craft` held text", "drifted"),
        (
            "wrapped",
            "drifted The answer does not have the shape",
            "ok",
        ),
        ("nested", "drifted", "drifted"),
        ("rows gone", "drifted It had rows", "ok"),
        (
            "error page",
            "drifted The site answered with the page",
            "drifted",
        ),
        ("stale hash", "drifted The site reported", "drifted"),
        ("token", "drifted The site answered 403", "drifted"),
    ])
    .await;
}

#[tokio::test]
async fn a_check_tells_changed_pages_from_new_content_and_from_walls() {
    let site = Changing::pages().await;
    site.expect(&CONTENT).await;
    site.expect(&WALLS).await;
    site.expect(&[
        ("classes renamed", "drifted It had rows", "ok"),
        ("shell", "drifted It had rows", "ok"),
        (
            "columns reordered",
            "drifted The values of `category` now come as `serial`",
            "ok",
        ),
        ("q ignored", "drifted `q`", "ok"),
        ("page ignored", "drifted The second page repeats", "ok"),
        ("no pager", "drifted A full page no longer", "ok"),
    ])
    .await;
}

#[tokio::test]
async fn a_call_reports_drift_and_never_takes_an_empty_result_for_it() {
    let (api, pages) = (Changing::api().await, Changing::pages().await);
    for (site, change, word, expected) in [
        (&api, "", "zither", "ok 0"),
        (&api, "all new", "kiln", "ok 0"),
        (&api, "emptied", "kiln", "ok 0"),
        (&api, "rows gone", "loom", "drifted"),
        (&api, "nested", "loom", "drifted"),
        (&api, "field renamed", "loom", "drifted"),
        (&api, "stale hash", "loom", "drifted"),
        (&api, "moved", "loom", "drifted"),
        (&api, "error page", "loom", "drifted"),
        (&api, "q ignored", "loom", "drifted"),
        (&api, "bot check", "loom", "blocked"),
        (&pages, "", "zither", "ok 0"),
        (&pages, "emptied", "loom", "ok 0"),
        (&pages, "classes renamed", "loom", "drifted"),
        (&pages, "shell", "loom", "drifted"),
        (&pages, "columns reordered", "", "drifted"),
    ] {
        let outcome = site.call(change, "search_items", json!({"q": word})).await;
        assert_eq!(outcome, expected, "{change}");
    }
    for (change, expected) in [("all new", "not_found"), ("records moved", "drifted")] {
        let outcome = api.call(change, "get_item", json!({"id": 107})).await;
        assert_eq!(outcome, expected, "{change}");
    }
    *api.change.lock().unwrap() = "page ignored";
    let first = api.site.call("search_items", json!({})).await;
    let cursor = json!({"cursor": first["next_cursor"]});
    assert_eq!(
        api.call("page ignored", "search_items", cursor).await,
        "drifted"
    );
}

#[tokio::test]
async fn pages_that_shrink_below_the_tools_size_are_read_to_their_end() {
    let server = Server::start(|request| api("short pages", request)).await;
    let tool = json!({
        "request": {"path": "/api/items", "query": {"page": "{{cursor}}"}}, "result": {"at": "/items"},
        "paging": {"next": {"page": {"start": 1}}, "size": 10},
        "proof": {"calls": [{}], "paged": {"call": {}, "rows": 10}},
    });
    check_spec(&server, [tool.clone()]).await.succeeded();
    let pages = serve(&server, [tool])
        .await
        .pages("list_items", json!({}))
        .await;
    let rows = pages.iter().map(|page| page.as_array().unwrap().len());
    assert_eq!(rows.sum::<usize>(), stock().len());
}

async fn check_spec(server: &Server, tools: impl IntoIterator<Item = Value>) -> Run {
    let (workspace, origin) = (Workspace::new(), &server.origin);
    workspace.write("site.json", spec(origin, tools).to_string());
    let command = ["check", "site.json", "--json", "--allow-local", origin];
    workspace.run(&command).await
}

#[tokio::test]
async fn a_check_sends_no_write_no_unproved_or_unapproved_post_and_no_page_steps() {
    let server = Server::start(|_| Reply::json(json!([]))).await;
    let post = json!({"method": "POST"});
    let tools = [
        json!({"name": "write", "effect": "write", "request": post, "proof": {"verdict": "proved"}}),
        json!({"name": "unproved", "request": post}),
        json!({"name": "unapproved", "request": post, "proof": {"verdict": "proved"}}),
        json!({"name": "steps", "via": {"page": {"steps": []}}}),
        json!({"name": "off", "enabled": false}),
    ];
    let report = check_spec(&server, tools).await.succeeded().json();
    let reasons = ["a write", "not proved", "wma enable", "--pages", "disabled"];
    for (index, reason) in reasons.into_iter().enumerate() {
        assert_eq!(report["tools"][index]["status"], "skipped");
        assert_contains(&report["tools"][index]["reason"], reason);
    }
    assert_eq!(server.targets(), [""; 0]);
}

#[tokio::test]
async fn a_watch_reports_each_round_and_keeps_the_changes_of_status() {
    let site = Changing::api().await;
    let workspace = &site.site.workspace;
    let mut command = workspace.command(&["check", "--every", "1s", "--json"]);
    let mut watch = command.spawn().unwrap();
    let mut rounds = BufReader::new(watch.stdout.take().unwrap()).lines();
    assert!(
        !rounds
            .next_line()
            .await
            .unwrap()
            .unwrap()
            .contains("drifted")
    );
    *site.change.lock().unwrap() = "wrapped";
    while !rounds
        .next_line()
        .await
        .unwrap()
        .unwrap()
        .contains("drifted")
    {}
    watch.kill().await.unwrap();
    workspace
        .run(&["rename", "site", "search_items", "find"])
        .await
        .succeeded();
    workspace.run(&["check"]).await.exited(1);

    let history = workspace
        .run(&["check", "--history", "--json"])
        .await
        .json();
    let spells = history["history"].as_array().unwrap().iter();
    let spells = spells.filter(|spell| spell["name"] != "get_item");
    let spells: Vec<Value> = spells.map(|s| json!([s["name"], s["status"]])).collect();
    assert_eq!(
        spells,
        [json!(["search_items", "ok"]), json!(["find", "drifted"])]
    );
    for interval in ["6", "0s", "-1h", "9999999999d"] {
        let every = format!("--every={interval}");
        assert_contains(
            workspace.run(&["check", &every]).await.exited(2).stderr,
            "30m or 6h",
        );
    }
}
