//! Addresses and formats of each kind.

use serde_json::{Value, json};

use super::stock::*;
use super::tour::*;
use crate::support::*;

/// A listing whose items are at `link(item)`, of which the tour opens the first two.
async fn linked(entry: &'static str, link: fn(&Item) -> String) -> Site {
    let tour = Tour::of(move |r| {
        match stock()
            .into_iter()
            .find(|item| link(item) == r.target.replace("%3A", ":"))
        {
            Some(item) => item.page(),
            None if r.target == entry => page("Items", &cards_to(&stock(), link)),
            None => missing(),
        }
    })
    .await;
    tour.open(entry)
        .open(&link(&stock()[0]))
        .open(&link(&stock()[1]))
        .compile()
        .await
}

/// Passes a row of the listing, unchanged, to the tool that reads one item.
async fn opens_a_listed_item(site: &Site) -> Value {
    let named = |verb| {
        *site
            .enabled()
            .iter()
            .find(|name| name.starts_with(verb))
            .unwrap()
    };
    let row = &site.data(named("list_"), json!({})).await[8];
    let arguments = site
        .params(named("get_"))
        .into_iter()
        .map(|name| (name.to_owned(), row[name].clone()));
    let arguments = Value::Object(arguments.collect());
    let record = site.data(named("get_"), arguments.clone()).await;
    assert_eq!(record["serial"], stock()[8].serial);
    assert_eq!(site.tool(named("get_"))["proof"]["verdict"], "proved");
    assert_eq!(site.enabled().len(), 2);
    arguments
}

#[tokio::test]
async fn a_page_becomes_fields_and_text_without_its_menus() {
    let site = linked("/items", |item| format!("/items/{}", item.id)).await;
    assert_eq!(opens_a_listed_item(&site).await, json!({"id": 109}));
    let url = format!("{}/items/101", site.server.origin);
    let row = json!({"id": 101, "title": "Amber kiln", "category": "joinery", "url": url});
    assert_eq!(site.data("list_items", json!({})).await[0], row);
    let record = json!({"title": "Amber kiln", "serial": "SN500000", "craft": "joinery", "text": "The **Amber kiln** is on the shelf."});
    assert_eq!(site.data("get_item", json!({"id": 101})).await, record);
}

#[tokio::test]
async fn a_slug_names_a_record() {
    let site = linked("/items/", |item| format!("/items/{}/", item.slug())).await;
    assert_eq!(
        opens_a_listed_item(&site).await,
        json!({"item": "basalt-sextant"})
    );
}

#[tokio::test]
async fn a_path_of_any_depth_names_a_record() {
    let site = linked("/docs", |item| {
        format!(
            "/docs/{}{}",
            ["", "old/", "old/boxed/"][item.id % 3],
            item.slug()
        )
    })
    .await;
    let arguments = opens_a_listed_item(&site).await;
    assert_contains(arguments, "\"old/basalt-sextant\"");
}

#[tokio::test]
async fn one_script_that_does_everything_gives_a_tool_for_each_job() {
    let site = linked("/index.php?action=items", |item| {
        format!("/index.php?action=show&id={}:{}", item.craft, item.slug())
    })
    .await;
    assert_eq!(
        opens_a_listed_item(&site).await,
        json!({"id": "soldering:basalt-sextant"})
    );
}

/// Searches for one word in the tour, and expects a tool that finds another.
async fn searches(answer: fn(&[Item]) -> Reply) -> Site {
    let tour = Tour::of(move |r| match r.path() {
        "/" => shell(),
        _ => answer(&matching(r.query("q"))),
    })
    .await;
    let site = tour
        .open("/")
        .types("kiln")
        .gets("/items?q=kiln")
        .compile()
        .await;
    assert_eq!(
        site.titles("search_items", json!({"q": "amber"})).await,
        found("amber")
    );
    assert_eq!(
        site.titles("search_items", json!({"q": "ivory loom"}))
            .await,
        ["Ivory loom"]
    );
    assert_eq!(
        site.data("search_items", json!({"q": "zzz"})).await,
        json!([])
    );
    site
}

fn each(items: &[Item], show: impl Fn(&Item) -> String) -> String {
    items.iter().map(show).collect()
}

#[tokio::test]
async fn rows_come_from_a_fragment_of_a_table() {
    searches(|items| {
        Reply::html(each(items, |i| {
            format!(
                "<tr><td><a href=/items/{}>{}</a><td>{}</tr>",
                i.id, i.title, i.craft
            )
        }))
    })
    .await;
}

#[tokio::test]
async fn rows_come_from_a_feed() {
    searches(|items| {
        let entries = each(items, |i| {
            format!(
                "<item><title>{}</title><link>/items/{}</link></item>",
                i.title, i.id
            )
        });
        Reply::new(
            "application/rss+xml",
            format!("<rss><channel><title>Stock</title>{entries}</channel></rss>"),
        )
    })
    .await;
}

#[tokio::test]
async fn rows_come_from_an_event_stream() {
    searches(|items| {
        Reply::new(
            "text/event-stream",
            each(items, |i| format!("data: {}\n\n", i.record())) + "data: [DONE]\n\n",
        )
    })
    .await;
}

#[tokio::test]
async fn rows_come_from_arrays_under_named_columns() {
    searches(|items| {
        let cells: Value = items
            .iter()
            .map(|i| json!([i.id, i.title, i.craft]))
            .collect();
        Reply::json(json!({"columns": ["id", "title", "craft"], "rows": cells}))
    })
    .await;
}

#[tokio::test]
async fn rows_come_from_markup_inside_json() {
    searches(|items| Reply::json(json!({"ok": true, "html": cards(items)}))).await;
}

#[tokio::test]
async fn rows_come_from_json_embedded_in_a_page() {
    let tour = Tour::of(|r| {
        let state = json!({"props": {"items": rows(&matching(r.query("q")))}});
        Reply::html(format!(
            "<div id=app></div><script id=state type=application/json>{state}</script>"
        ))
    })
    .await;
    let site = tour
        .open("/items")
        .types("kiln")
        .loads("/items?q=kiln")
        .compile()
        .await;
    assert_eq!(
        site.titles("search_items", json!({"q": "loom"})).await,
        found("loom")
    );
}

#[tokio::test]
async fn a_japanese_site_is_read_and_asked_in_its_own_encoding() {
    let goods = [
        "赤い窯",
        "青い窯",
        "赤い織機",
        "青い織機",
        "赤い灯籠",
        "青い灯籠",
    ];
    let tour = Tour::of(move |r| {
        let raw: Vec<u8> = percent_encoding::percent_decode_str(
            r.target.split_once("kw=").map_or("", |(_, word)| word),
        )
        .collect();
        let word = encoding_rs::SHIFT_JIS.decode(&raw).0;
        let lines: String = (1..)
            .zip(goods)
            .filter(|(_, name)| name.contains(&*word))
            .map(|(n, name)| format!("<tr><td>{name}<td>{n}00"))
            .collect();
        let html = layout(
            "在庫",
            &format!("<table><tr><th>品名<th>価格{lines}</table>"),
        );
        Reply::new(
            "text/html; charset=Shift_JIS",
            encoding_rs::SHIFT_JIS.encode(&html).0.into_owned(),
        )
    })
    .await;
    let site = tour
        .open("/zaiko")
        .types("赤い")
        .loads("/zaiko?kw=%90%D4%82%A2")
        .compile()
        .await;
    let rows = site.data(site.enabled()[0], json!({"kw": "織機"})).await;
    assert_eq!(
        rows,
        json!([{"品名": "赤い織機", "価格": 300}, {"品名": "青い織機", "価格": 400}])
    );
}

/// A listing that advertises a twin, which answers with `twin(items)`.
async fn with_twin(twin: fn(&[Item]) -> Value) -> Site {
    let tour = Tour::of(move |r| {
        let (items, offset) = (matching(r.query("q")), number(r.query("start"), 0));
        if r.path() == "/items.json" {
            return Reply::json(twin(from(&items, offset)));
        }
        let lines = each(from(&items, offset), |i| {
            format!("<tr><td>{}<td>{}", i.title, i.craft)
        });
        let next = items
            .get(offset + PAGE)
            .map(|_| format!("<a rel=next href='/items?start={}'>Next</a>", offset + PAGE));
        page(
            "Items",
            &format!(
                "<table><tr><th>Title<th>Craft{lines}</table>{}",
                next.unwrap_or_default()
            ),
        )
        .header(
            "link",
            &format!(
                "<{}>; rel=\"alternate\"; type=\"application/json\"",
                r.target.replace("/items", "/items.json")
            ),
        )
    })
    .await;
    let site = tour
        .open("/items")
        .types("kiln")
        .loads("/items?q=kiln")
        .compile()
        .await;
    assert_eq!(
        site.titles("search_items", json!({})).await,
        titles(&stock())
    );
    site
}

#[tokio::test]
async fn a_json_twin_is_used_only_when_it_gives_the_same_rows() {
    let site = with_twin(|items| items.iter().map(Item::record).collect()).await;
    assert_eq!(site.last_request().path(), "/items.json");
    assert_eq!(
        site.data("search_items", json!({"fields": ["serial"]}))
            .await[0],
        json!({"serial": "SN500000"})
    );
    let site = with_twin(|_| rows(&stock()[20..])).await;
    assert_eq!(site.last_request().path(), "/items");
}

#[tokio::test]
async fn names_in_namespaces_are_kinds_of_page() {
    let link = |item: &Item| format!("/w/{}", item.title.replace(' ', "_"));
    let tour = Tour::of(move |r| {
        let list = |items: &[Item]| cards_to(items, link);
        let crafts = ["Joinery", "Glazing", "Soldering"];
        match (
            r.path().trim_start_matches("/w/").split_once(':'),
            r.query("title").as_deref(),
        ) {
            (_, Some("Tools:Search")) => page(
                "Search",
                &format!(
                    "<form><input name=search></form>{}",
                    list(&matching(r.query("search")))
                ),
            ),
            (_, Some(_)) => page(
                "Changes",
                &format!("<form><input name=since></form>{}", list(&stock()[..9])),
            ),
            (Some(("Group", craft)), _) => {
                let members: Vec<Item> = stock()
                    .into_iter()
                    .filter(|i| i.craft == craft.to_lowercase())
                    .collect();
                page(craft, &list(&members))
            }
            (Some(_), _) => page(
                "Groups",
                &crafts
                    .map(|c| format!("<li><a href=/w/Group:{c}>{c}</a> <span>has members</span>"))
                    .concat(),
            ),
            _ => stock()
                .iter()
                .find(|item| link(item) == r.path())
                .map_or_else(missing, Item::page),
        }
    })
    .await;
    let tour = tour
        .open("/w/Tools:Groups")
        .open("/w/Group:Joinery")
        .open("/w/Group:Glazing");
    let tour = tour
        .open("/w/Amber_kiln")
        .open("/w/Basalt_loom")
        .open("/w?title=Tools:Changes");
    let site = tour
        .types("kiln")
        .loads("/w?title=Tools:Search&search=kiln")
        .compile()
        .await;
    assert_eq!(
        site.titles("search_pages", json!({"search": "loom"})).await,
        found("loom")
    );
    assert_eq!(
        site.titles("list_pages_by_group", json!({"name": "Soldering"}))
            .await
            .len(),
        11
    );
    assert_eq!(
        site.data("get_page", json!({"name": "Cedar_easel"})).await["serial"],
        stock()[2].serial
    );
    assert_eq!(site.titles("list_changes", json!({})).await.len(), 9);
}

#[tokio::test]
async fn rows_under_the_letters_of_an_index_are_one_list() {
    let tour = Tour::of(|_| {
        let link = |item: &Item| format!("<li><a href=/items/{}>{}</a>", item.id, item.title);
        let groups: String = stock()
            .chunks(5)
            .zip('A'..)
            .map(|(items, letter)| {
                format!(
                    "<div class=letter><h3>{letter}</h3><ul>{}</ul></div>",
                    each(items, link)
                )
            })
            .collect();
        page("Items", &groups)
    })
    .await;
    let site = tour.open("/items").compile().await;
    assert_eq!(site.titles("list_items", json!({})).await, titles(&stock()));
}

#[tokio::test]
async fn a_stray_link_in_a_list_does_not_widen_its_route() {
    let link = |item: &Item| {
        if item.id == 120 {
            "/timeline".to_owned()
        } else {
            format!("/items/{}", item.slug())
        }
    };
    let site = linked("/items", link).await;
    assert_eq!(site.tool("get_item")["request"]["path"], "/items/{{item}}");
}

#[tokio::test]
async fn a_blog_has_dated_posts_and_listings_by_category_and_tag() {
    let link = |item: &Item| format!("/2024/0{}/{}/", 1 + item.id % 9, item.slug());
    let tour = Tour::of(move |r| {
        let post = |i: &Item| format!(
            "<article class=post><h2><a href={}>{}</a></h2><p><a href=/category/{2}/>{2}</a></p><p><a href=/tag/t{3}/>t{3}</a></p></article>",
            link(i), i.title, i.craft, i.id % 4
        );
        let mut items = stock();
        match r.path().split('/').collect::<Vec<_>>()[1..] {
            ["category", craft, _] => items.retain(|item| item.craft == craft),
            ["tag", tag, _] => items.retain(|item| format!("t{}", item.id % 4) == tag),
            [""] => {}
            _ => return items.iter().find(|item| link(item) == r.path()).map_or_else(missing, Item::page),
        }
        page("News", &each(&items, post))
    }).await;
    let tour = tour
        .open("/")
        .open(&link(&stock()[0]))
        .open(&link(&stock()[1]));
    let site = tour
        .open("/category/joinery/")
        .open("/category/glazing/")
        .open("/tag/t1/")
        .open("/tag/t2/")
        .compile()
        .await;
    assert_eq!(site.params("get_post"), ["year", "month", "slug"]);
    assert_eq!(
        site.titles("list_posts_by_category", json!({"category": "soldering"}))
            .await
            .len(),
        11
    );
    assert_eq!(
        site.titles("list_posts_by_tag", json!({"tag": "t3"}))
            .await
            .len(),
        9
    );
    assert_eq!(
        site.data("list_posts", json!({})).await[0]["category"],
        "joinery"
    );
}

#[tokio::test]
async fn a_tree_has_folders_to_list_and_files_to_read_at_any_depth() {
    let tour = Tour::of(|r| {
        match stock()
            .iter()
            .find(|item| r.path().ends_with(&format!("/{}.txt", item.slug())))
        {
            Some(item) => item.page(),
            None => page(
                "Folder",
                &cards_to(&stock(), |item| format!("{}/{}.txt", r.path(), item.slug())),
            ),
        }
    })
    .await;
    let site = tour
        .open("/tree/old")
        .open("/tree/old/amber-kiln.txt")
        .compile()
        .await;
    assert_eq!(
        site.titles("list_files_by_path", json!({"path": "old/boxed"}))
            .await
            .len(),
        35
    );
    let file = site
        .data("get_file", json!({"path": "new/top/cedar-easel.txt"}))
        .await;
    assert_eq!(file["serial"], stock()[2].serial);
    assert_eq!(site.last_request().target, "/tree/new/top/cedar-easel.txt");
}

#[tokio::test]
async fn categories_that_only_a_menu_offers_are_one_tool_and_a_site_map_is_none() {
    let tour = Tour::of(|r| {
        let mut items = stock();
        items.retain(|item| r.path().starts_with(&format!("/category/{}_", item.craft)));
        let map = ["about", "help", "timeline", "roadmap", "contact"]
            .map(|name| format!("<li><a href=/{name}>{name}</a> <span>a part</span>"));
        match r.path() {
            "/" => page("Site map", &map.concat()),
            _ if items.is_empty() => page(&r.path()[1..], "<p>Some words.</p>"),
            _ => page(
                "Shelf",
                &format!(
                    "<nav><a href=/category/soldering_3>More</a></nav>{}",
                    cards(&items)
                ),
            ),
        }
    })
    .await;
    let site = tour
        .open("/")
        .open("/help")
        .open("/roadmap")
        .open("/category/joinery_1")
        .open("/category/glazing_2")
        .compile()
        .await;
    assert_eq!(
        site.titles("list_pages_by_category", json!({"category": "soldering_3"}))
            .await
            .len(),
        11
    );
    assert_eq!(
        site.tool("list_pages_by_category")["proof"]["verdict"],
        "proved"
    );
    assert_eq!(site.tools().len(), 2, "{:?}", site.enabled());
}
