//! Values inside base64, joined lists and expressions become arguments, and fields are decoded.

use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use super::{escaped, last_target, the_search};
use crate::compiler::stock::{Item, from, matching, rows, stock, titles};
use crate::compiler::tour::{Tour, found, text};
use crate::support::{Reply, Server, Workspace, assert_contains, serve, spec};

fn home() -> Reply {
    Reply::html("<title>Tools</title>")
}

fn chosen(word: Option<String>, craft: Option<String>) -> Vec<Item> {
    let mut items = matching(word);
    items.retain(|item| craft.iter().all(|craft| craft == item.craft));
    items
}

#[tokio::test]
async fn json_in_base64_in_a_path_or_a_query_gives_arguments() {
    type Pack = fn(&str) -> String;
    let packs: [(Pack, &str); 2] = [
        (
            |json| format!("/api/tools/{}", BASE64_URL_SAFE_NO_PAD.encode(json)),
            "/api/tools/{{path1.query}}",
        ),
        (
            |json| {
                format!(
                    "/api/tools?s={}",
                    escaped(&BASE64_STANDARD.encode(escaped(json)))
                )
            },
            "/api/tools",
        ),
    ];
    for (pack, path) in packs {
        let mut tour = Tour::of(|request| {
            let json = match (
                request.path().strip_prefix("/api/tools/"),
                request.query("s"),
            ) {
                (Some(blob), _) => BASE64_URL_SAFE_NO_PAD.decode(blob).unwrap(),
                (_, Some(blob)) => {
                    let inner = String::from_utf8(BASE64_STANDARD.decode(blob).unwrap()).unwrap();
                    percent_decode_str(&inner).collect()
                }
                _ => return home(),
            };
            let asked: Value = serde_json::from_slice(&json).unwrap();
            Reply::json(rows(&chosen(text(&asked["needle"]), text(&asked["craft"]))))
        })
        .await
        .open("/");
        for (word, craft) in [
            ("kiln", None),
            ("amber", Some("glazing")),
            ("cedar", Some("joinery")),
        ] {
            let mut asked = json!({"v": 2, "needle": word});
            craft.inspect(|craft| asked["craft"] = json!(craft));
            tour = tour.types(word).gets(&pack(&asked.to_string()));
        }
        let site = tour.compile().await;
        let name = the_search(&site, path)["name"].as_str().unwrap();
        assert_eq!(site.params(name), ["needle", "craft"]);
        assert_eq!(
            site.titles(name, json!({"needle": "loom"})).await,
            found("loom")
        );
        let both = json!({"needle": "loom", "craft": "soldering"});
        let expected = chosen(Some("loom".into()), Some("soldering".into()));
        assert_eq!(site.titles(name, both).await, titles(&expected));
    }
}

#[tokio::test]
async fn a_cursor_that_the_site_made_stays_closed() {
    fn cursor(at: usize) -> String {
        BASE64_URL_SAFE_NO_PAD.encode(json!({"seen": at}).to_string())
    }
    let site = Tour::of(|request| {
        let at = (0..40)
            .find(|at| request.query("after") == Some(cursor(*at)))
            .unwrap_or(0);
        let next = (at + 10 < 35).then(|| cursor(at + 10));
        match request.path() {
            "/api/tools" => Reply::json(json!({"tools": rows(from(&stock(), at)), "next": next})),
            _ => home(),
        }
    })
    .await
    .open("/")
    .gets("/api/tools")
    .clicks("More")
    .gets(&format!("/api/tools?after={}", cursor(10)))
    .compile()
    .await;
    assert_eq!(site.titles("list_tools", json!({})).await, titles(&stock()));
}

#[tokio::test]
async fn each_clause_of_an_expression_is_an_argument_of_its_own() {
    let mut tour = Tour::of(|request| {
        let filter = request.query("where").unwrap_or_default();
        let value = |lead: &str| Some(filter.split_once(lead)?.1.split('"').next()?.to_owned());
        match request.path() {
            "/api/tools" => Reply::json(rows(&chosen(value("title~\""), value("craft=\"")))),
            _ => home(),
        }
    })
    .await
    .open("/")
    .gets("/api/tools");
    for (word, filter) in [
        ("kiln", r#"title~"kiln""#),
        ("amber", r#"title~"amber" AND craft="glazing""#),
        ("cedar", r#"craft="joinery" AND title~"cedar""#),
    ] {
        tour = tour
            .types(word)
            .gets(&format!("/api/tools?where={}", escaped(filter)));
    }
    let site = tour.compile().await;
    let name = the_search(&site, "/api/tools")["name"].as_str().unwrap();
    let expected = titles(&chosen(None, Some("soldering".into())));
    assert_eq!(
        site.titles(name, json!({"craft": "soldering"})).await,
        expected
    );
    assert_eq!(
        last_target(&site.server),
        r#"/api/tools?where=craft="soldering""#
    );
    assert_eq!(
        site.titles(name, json!({"title": "loom"})).await,
        found("loom")
    );
}

#[tokio::test]
async fn values_joined_by_a_mark_are_a_list() {
    let mut tour = Tour::of(|request| {
        let mut items = stock();
        let crafts = request.query("crafts");
        items.retain(|item| {
            crafts
                .iter()
                .all(|all| all.split('|').any(|c| c == item.craft))
        });
        match request.path() {
            "/api/tools" => Reply::json(rows(&items)),
            _ => home(),
        }
    })
    .await
    .open("/");
    for query in ["", "?crafts=joinery", "?crafts=joinery%7Cglazing"] {
        tour = tour.clicks("Craft").gets(&format!("/api/tools{query}"));
    }
    let site = tour.compile().await;
    let found = site
        .titles("list_tools", json!({"crafts": ["glazing", "soldering"]}))
        .await;
    assert_eq!(
        last_target(&site.server),
        "/api/tools?crafts=glazing|soldering"
    );
    assert_eq!(found.len(), 23);
}

#[tokio::test]
async fn a_field_that_the_page_decodes_comes_back_decoded() {
    let care = |item: &Item| format!("Keep the {} dry", item.title);
    let shown: String = stock()
        .iter()
        .map(|item| format!("{} {}\n", item.title, care(item)))
        .collect();
    let site = Tour::of(move |request| {
        let row =
            |item: &Item| json!({"title": item.title, "care": BASE64_STANDARD.encode(care(item))});
        match request.path() {
            "/api/tools" => Reply::json(stock().iter().map(row).collect()),
            _ => Reply::html(format!("<title>Tools</title><p>{shown}")),
        }
    })
    .await
    .open("/")
    .quietly("GET", "/api/tools", "")
    .compile()
    .await;
    let data = site.data("list_tools", json!({})).await;
    assert_eq!(
        data[0],
        json!({"title": "Amber kiln", "care": "Keep the Amber kiln dry"})
    );
}

#[tokio::test]
async fn a_field_opens_a_stack_and_keeps_what_is_not_in_it() {
    let packed = BASE64_STANDARD.encode(r#"{"cone":6}"#);
    let server = Server::start(move |_| Reply::json(json!([{"p": packed}, {"p": "none!"}]))).await;
    let fields = json!({"firing": {"at": "/p", "decode": ["base64", "json"]}});
    let client = serve(&server, [json!({"result": {"fields": fields}})]).await;
    let result = client.call("list_items", json!({})).await;
    assert_eq!(
        result["data"],
        json!([{"firing": {"cone": 6}}, {"firing": "none!"}])
    );
}

#[tokio::test]
async fn an_encoding_hides_no_action_from_approval() {
    let server = Server::start(|_| Reply::json(json!([]))).await;
    let request = json!({"path": "/{{verb}}", "encoded": {"verb": {"$percent": "logout"}}});
    let workspace = Workspace::new();
    workspace.write(
        "site.json",
        spec(&server.origin, [json!({"request": request})]).to_string(),
    );
    let call = [
        "call",
        "site.json",
        "list_items",
        "--json",
        "--allow-local",
        &server.origin,
    ];
    assert_contains(workspace.run(&call).await.json(), "refused");
    assert!(server.targets().is_empty());
}
