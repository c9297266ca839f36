//! What an address, a value or a form is taken for, where its name suggests something else.

use serde_json::json;

use super::stock::*;
use super::tour::*;
use crate::support::*;

fn item_at(r: &Request, prefix: &str) -> Option<Item> {
    r.path().strip_prefix(prefix).and_then(by_id)
}

fn of_craft(craft: &str) -> Vec<Item> {
    Vec::from_iter(stock().into_iter().filter(|item| item.craft == craft))
}

#[tokio::test]
async fn what_a_page_displays_is_data_whatever_its_path_is_called() {
    for kind in ["events", "pixels", "translations", "metrics"] {
        let tour = Tour::of(|r| match r.path() {
            "/" => shell(),
            _ => Reply::json(rows(&stock())),
        });
        let tour = tour.await.open("/").gets(&format!("/analytics/{kind}"));
        let site = tour.compile().await;
        let name = format!("list_{kind}");
        assert_eq!(site.titles(&name, json!({})).await, titles(&stock()));
    }
}

#[tokio::test]
async fn a_size_that_is_no_number_is_a_filter() {
    let tour = Tour::of(|r| {
        let items = match r.query("size").as_deref() {
            Some("S") => of_craft("joinery"),
            Some("M") => of_craft("glazing"),
            Some("L") => of_craft("soldering"),
            Some(_) => Vec::new(),
            None => stock(),
        };
        let links = ["S", "M", "L"].map(|size| format!("<a href='/items?size={size}'>{size}</a> "));
        page("Items", &(links.concat() + &cards(&items)))
    });
    let site = tour.await.open("/items").open("/items?size=M");
    let site = site.compile().await;
    assert_eq!(
        site.titles("list_items", json!({"size": "L"})).await,
        titles(&of_craft("soldering"))
    );
}

#[tokio::test]
async fn a_title_that_begins_with_a_verb_is_a_record() {
    let link = |item: &Item| format!("/wiki/Kill_{}", item.title.replace(' ', ""));
    let server = Server::start(move |r| {
        let mut films = stock();
        films.truncate(12);
        match films.iter().find(|item| link(item) == r.path()) {
            Some(item) => item.page(),
            None if r.path() == "/" => page("Films", &cards_to(&films, link)),
            None => missing(),
        }
    });
    let site = Site::explore(server.await, &[]).await;
    let enabled = site.enabled();
    let name = enabled.iter().find(|name| name.starts_with("get_"));
    let name = name.unwrap_or_else(|| panic!("{}", site.spec));
    let arguments = json!({site.params(name)[0]: "Kill_Basaltsextant"});
    assert_eq!(
        site.data(name, arguments).await["serial"],
        stock()[8].serial
    );
}

#[tokio::test]
async fn three_addresses_that_differ_in_their_last_slug_are_one_tool() {
    let tour = Tour::of(|r| {
        let slug = r.path().strip_prefix("/catalogue/");
        let item = stock().into_iter().find(|item| Some(&*item.slug()) == slug);
        item.map_or_else(missing, |item| item.page())
    });
    let opened = stock().into_iter().take(3);
    let tour = opened.fold(tour.await, |tour, item| {
        tour.open(&format!("/catalogue/{}", item.slug()))
    });
    let site = tour.compile().await;
    let [name] = site.enabled()[..] else {
        panic!("{}", site.spec)
    };
    let record = site.data(name, json!({"slug": stock()[8].slug()})).await;
    assert_eq!(record["serial"], stock()[8].serial);
}

#[tokio::test]
async fn a_tenant_in_every_path_is_an_argument_whose_default_is_the_entrys() {
    let tour = Tour::of(|r| {
        let links = CRAFTS.map(|craft| format!("<li><a href='/teams/{craft}/items'>{craft}</a>"));
        match r.path().split('/').collect::<Vec<_>>()[..] {
            ["", "teams", craft, "items"] if CRAFTS.contains(&craft) => {
                let link = |item: &Item| format!("/teams/{craft}/items/{}", item.id);
                let html = layout("Items", &cards_to(&of_craft(craft), link));
                Reply::html(html.replace("</nav>", &format!("<ul>{}</ul></nav>", links.concat())))
            }
            ["", "teams", _, "items", id] => by_id(id).map_or_else(missing, |item| item.page()),
            _ => missing(),
        }
    });
    let tour = tour.await.open("/teams/joinery/items");
    let site = tour.open("/teams/joinery/items/101").compile().await;
    let team = &site.tool("list_items")["params"]["team"];
    assert_eq!(team["default"], "joinery", "{}", site.tool("list_items"));
    for (arguments, craft) in [
        (json!({}), "joinery"),
        (json!({"team": "glazing"}), "glazing"),
    ] {
        let found = site.titles("list_items", arguments).await;
        assert_eq!(found, titles(&of_craft(craft)));
    }
}

#[tokio::test]
async fn one_listing_in_several_orders_is_one_tool() {
    fn sorted(order: &str) -> Vec<Item> {
        let mut items = stock();
        match order {
            "newest" => items.reverse(),
            "name" => items.sort_by_key(|item| item.title.clone()),
            "craft" => items.sort_by_key(|item| item.craft),
            _ => {}
        }
        items
    }
    let tour = Tour::of(|r| match item_at(r, "/item/") {
        Some(item) => item.page(),
        None => {
            let items = sorted(r.path().trim_start_matches("/items/"));
            page("Items", &cards_to(&items, |i| format!("/item/{}", i.id)))
        }
    });
    let orders = ["oldest", "newest", "name", "craft"].into_iter();
    let tour = orders.fold(tour.await, |tour, by| tour.open(&format!("/items/{by}")));
    let site = tour.open("/item/101").open("/item/102").compile().await;
    assert_eq!(site.enabled().len(), 2, "{:?}", site.enabled());
    assert_eq!(
        site.titles("list_items", json!({"sort": "name"})).await,
        titles(&sorted("name"))
    );
}

#[tokio::test]
async fn a_listings_export_link_gives_no_tool_with_an_idle_argument() {
    let server = Server::start(|r| match (r.path(), item_at(r, "/items/")) {
        (_, Some(item)) => item.page(),
        ("/items.csv", _) => Reply::new("text/csv", "id,title\n101,Amber kiln\n102,Basalt loom\n"),
        ("/", _) => {
            let export = "<p>Also as <a href='/items.csv?query_id=7'>CSV</a></p>";
            page("Items", &(cards(&stock()) + export))
        }
        _ => missing(),
    });
    let site = Site::explore(server.await, &[]).await;
    assert_eq!(site.enabled().len(), 2, "{:?}", site.enabled());
    assert_eq!(site.params("get_item"), ["id"]);
}

#[tokio::test]
async fn a_cards_id_is_that_of_the_record_whose_title_it_shows() {
    let tour = Tour::of(|r| {
        let card = |(n, item): (usize, &Item)| {
            format!(
                "<li class=card><a class=maker href=/makers/{}>Maker {n} of the long valley</a>
                <h3><a href=/items/{}>{}</a></h3></li>",
                500 + n,
                item.id,
                item.title
            )
        };
        match (item_at(r, "/items/"), r.path().strip_prefix("/makers/")) {
            (Some(item), _) => item.page(),
            (_, Some(id)) => page(&format!("Maker {id}"), "<p>Works in the long valley.</p>"),
            _ if r.path() == "/items" => {
                let all: String = stock().iter().enumerate().map(card).collect();
                page("Items", &format!("<ul>{all}</ul>"))
            }
            _ => missing(),
        }
    });
    let tour = tour.await.open("/items").open("/items/101");
    let site = tour.open("/makers/500").open("/items/102").compile().await;
    let row = &site.data("list_items", json!({})).await[8];
    assert_eq!(
        (&row["id"], &row["title"]),
        (&json!(109), &json!("Basalt sextant"))
    );
}

#[tokio::test]
async fn a_cards_link_is_its_own_where_its_author_is_marked_up_as_a_name_too() {
    let card = |item: &Item| {
        let (id, title, maker) = (item.id, &item.title, item.id % 20);
        format!(
            "<li class=card><a href=/items/{id}><p class=title>{title}</p></a>
            <p><a class=maker-name href=/makers/{maker}>Maker {maker} of the long valley</a></p></li>"
        )
    };
    let cards: String = stock().iter().map(card).collect();
    let tour = Tour::of(move |_| page("Items", &format!("<ul>{cards}</ul>")));
    let site = tour.await.open("/items").compile().await;
    assert_contains(
        &site.data("list_items", json!({})).await[8]["url"],
        "/items/109",
    );
}

#[tokio::test]
async fn a_link_to_another_site_that_one_record_alone_has_is_part_of_that_record() {
    let tour = Tour::of(|r| match item_at(r, "/items/") {
        Some(Item {
            title,
            serial,
            craft,
            ..
        }) => page(
            &title,
            &format!(
                "<p>The {title} waits for {craft}.</p>
                <p><a class=btn role=button href=https://registry.example/{serial}>Registry</a></p>"
            ),
        ),
        None => page("Items", &cards(&stock())),
    });
    let tour = tour.await.open("/items").open("/items/101");
    let site = tour.open("/items/102").compile().await;
    let record = site.data("get_item", json!({"id": 109})).await;
    assert_contains(&record["text"], &stock()[8].serial);
}

#[tokio::test]
async fn a_filter_whose_one_link_bears_its_own_name_takes_only_that_value() {
    let tour = Tour::of(|r| {
        let items = r
            .query("in_repair")
            .map_or(stock(), |_| of_craft("glazing"));
        let link = "<a href='/items?in_repair=1'>In repair</a>";
        page("Items", &(link.to_owned() + &cards(&items)))
    });
    let site = tour.await.open("/items").open("/items?in_repair=1");
    let site = site.compile().await;
    let param = &site.tool("list_items")["params"]["in_repair"];
    assert_eq!(param["enum"], json!(["In repair"]));
}

#[tokio::test]
async fn a_record_whose_only_page_is_its_form_has_the_forms_values() {
    let tour = Tour::of(|r| {
        let id = r.path().strip_suffix("/edit").unwrap_or_default();
        match id.strip_prefix("/items/").and_then(by_id) {
            Some(Item { title, serial, .. }) => page(
                "Change item",
                &format!(
                    "<form method=post><p><label>Title <input name=title value='{title}'></label>
                    <p><label>Serial <input name=serial value='{serial}'></label>
                    <p><button>Save</button></form>"
                ),
            ),
            None if r.path() == "/items" => {
                let link = |item: &Item| format!("/items/{}/edit", item.id);
                page("Items", &cards_to(&stock(), link))
            }
            None => missing(),
        }
    });
    let tour = tour.await.open("/items").open("/items/101/edit");
    let site = tour.open("/items/102/edit").compile().await;
    let record = site.data("get_item", json!({"id": 109})).await;
    assert_eq!(record["serial"], stock()[8].serial, "{record}");
}

#[tokio::test]
async fn a_search_by_jsonp_is_plain_http() {
    let tour = Tour::of(|r| match r.query("callback") {
        Some(name) => {
            let hits = json!({"results": rows(&matching(r.query("q")))});
            Reply::new("text/javascript", format!("/**/{name}({hits});"))
        }
        None if r.path() == "/" => shell(),
        None => missing(),
    });
    let tour = tour.await.open("/").types("kiln");
    let site = tour
        .gets("/items?q=kiln&callback=jQuery3_17")
        .compile()
        .await;
    assert_eq!(site.tool("search_items").get("via"), None);
    assert_eq!(
        site.titles("search_items", json!({"q": "amber"})).await,
        found("amber")
    );
}

#[tokio::test]
async fn the_sites_openapi_document_adds_a_filter_that_no_page_used() {
    let server = Server::start(|r| {
        match r.path() {
        "/" => Reply::html(
            "<!doctype html><ul id=app></ul><script>fetch('/api/items').then(r => r.json())
            .then(items => app.innerHTML = items.map(i => `<li>${i.title} ${i.craft}`).join(''))</script>",
        ),
        "/api/openapi.json" => {
            let query = |name| json!({"name": name, "in": "query", "schema": {"type": "string"}});
            let get = json!({"parameters": [query("craft"), query("title")], "responses": {}});
            let info = json!({"title": "Stock", "version": "1"});
            Reply::json(
                json!({"openapi": "3.0.0", "info": info, "paths": {"/api/items": {"get": get}}}),
            )
        }
        "/api/items" => Reply::json(rows(&r.query("craft").map_or_else(stock, |c| of_craft(&c)))),
        _ => missing(),
    }
    });
    let site = Site::explore(server.await, &[]).await;
    // The document also has `title`, which the site ignores.
    assert_eq!(site.params("list_items"), ["craft"]);
    assert_eq!(
        site.titles("list_items", json!({"craft": "glazing"})).await,
        titles(&of_craft("glazing"))
    );
}

/// Imports a HAR file with these requests and JSON answers, and returns its enabled tools.
async fn from_har(entry: &str, pairs: &[(serde_json::Value, serde_json::Value)]) -> Workspace {
    let entries = pairs.iter().map(|(request, answer)| {
        let content = json!({"mimeType": "application/json", "text": answer.to_string()});
        json!({"request": request, "response": {"status": 200, "content": content}})
    });
    let workspace = Workspace::new();
    let har = json!({"log": {"entries": Vec::from_iter(entries)}});
    workspace.write("visit.har", har.to_string());
    let import = ["import", "visit.har", "--id", "site", "--entry", entry];
    workspace.run(&import).await.succeeded();
    workspace
}

#[tokio::test]
async fn a_hars_search_that_was_used_once_on_another_origin_has_an_argument() {
    let api = Server::start(|r| Reply::json(json!({"hits": rows(&matching(r.query("srfind")))})));
    let (api, site) = (api.await, Server::start(|_| shell()).await);
    let request = json!({
        "method": "GET", "url": format!("{}/api/items?format=json&srfind=kiln", api.origin),
        "headers": [{"name": "origin", "value": site.origin}],
    });
    let answer = json!({"hits": rows(&matching(Some("kiln".into())))});
    let workspace = from_har(&site.origin, &[(request, answer)]).await;
    let call = ["call", "site", "search_items", "srfind=loom"];
    let call = [&call[..], &["--allow-local", &api.origin]].concat();
    assert_contains(workspace.run(&call).await.succeeded().stdout, "Basalt loom");
}

#[tokio::test]
async fn a_hars_form_whose_params_are_already_encoded_is_encoded_once() {
    let server = Server::start(|_| Reply::json(rows(&stock()))).await;
    let params =
        json!([{"name": "q", "value": "amber+kiln"}, {"name": "in%5B%5D", "value": "a%2Fb"}]);
    let request = json!({
        "method": "POST", "url": format!("{}/api/items/search", server.origin),
        "postData": {"mimeType": "application/x-www-form-urlencoded", "params": params},
    });
    let workspace = from_har(&server.origin, &[(request, rows(&stock()))]).await;
    let spec: serde_json::Value = serde_json::from_str(&workspace.read("site.wma.json")).unwrap();
    let tool = &spec["tools"][0];
    assert_eq!(tool["params"]["q"]["examples"], json!(["amber kiln"]));
    assert_eq!(tool["request"]["body"]["form"]["in[]"], "a/b");
}
