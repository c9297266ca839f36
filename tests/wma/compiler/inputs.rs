//! Which parts of a request become parameters.

use serde_json::{Value, json};

use super::stock::*;
use super::tour::*;
use crate::support::*;

#[tokio::test]
async fn a_search_seen_once_has_its_word_only_as_an_example() {
    let tour = Tour::of(|r| Reply::json(json!({"results": rows(&matching(r.query("q")))}))).await;
    let site = tour.gets("/search?q=kiln").compile_unproved().await;
    assert_eq!(
        site.tool("search_items")["params"]["q"]["examples"],
        json!(["kiln"])
    );
    assert_eq!(
        site.titles("search_items", json!({"q": "loom"})).await,
        found("loom")
    );
}

#[tokio::test]
async fn a_short_typed_value_becomes_a_parameter_only_where_it_went() {
    let tour = Tour::of(|r| match r.path() {
        "/" => shell(),
        _ => Reply::json(rows(&matching(r.query("like")))),
    })
    .await;
    let tour = tour
        .open("/")
        .types("1")
        .gets("/api/1/items?v=1&area=a&like=1");
    let site = tour
        .types("a")
        .gets("/api/1/items?v=1&area=a&like=a")
        .compile_unproved()
        .await;
    assert_eq!(site.params("search_items"), ["like"]);
    site.data("search_items", json!({"like": "loom"})).await;
    assert_eq!(
        site.last_request().target,
        "/api/1/items?v=1&area=a&like=loom"
    );
}

#[tokio::test]
async fn a_time_or_a_random_number_in_every_url_is_no_parameter() {
    let tour = Tour::of(|r| Reply::json(rows(&matching(r.query("q"))))).await;
    let tour = tour.gets("/api/items?q=kiln&_=1766690000123&r=0.8816452291");
    let site = tour
        .gets("/api/items?q=loom&_=1766690004567&r=0.1275530118")
        .compile_unproved()
        .await;
    assert_eq!(
        site.tool("search_items")["request"]["query"],
        json!({"q": "{{q}}"})
    );
}

#[tokio::test]
async fn a_search_a_cursor_and_a_filter_that_only_a_link_offers_make_one_tool() {
    let tour = Tour::of(|r| {
        let mut items = matching(r.query("q"));
        items.retain(|item| r.query("craft").is_none_or(|craft| craft == item.craft));
        items.retain(|item| item.id > number(r.query("after"), 0));
        let kept = ["q", "craft"]
            .map(|key| {
                r.query(key)
                    .map_or(String::new(), |value| format!("&{key}={value}"))
            })
            .concat();
        let next = items.get(PAGE).map(|_| {
            format!(
                "<a rel=next href='/items?after={}{kept}'>Next</a>",
                items[PAGE - 1].id
            )
        });
        let filters = CRAFTS
            .map(|craft| format!("<a href='/items?craft={craft}'>{craft}</a>"))
            .concat();
        page(
            "Items",
            &format!(
                "<div class=filters>{filters}</div>{}{}",
                cards(from(&items, 0)),
                next.unwrap_or_default()
            ),
        )
    })
    .await;
    let site = tour
        .open("/items")
        .types("kiln")
        .loads("/items?q=kiln")
        .open("/items?after=110")
        .compile()
        .await;
    assert_eq!(site.enabled(), ["search_items"]);
    assert_eq!(site.params("search_items"), ["q", "craft"]);
    let mut glazed = stock();
    glazed.retain(|item| item.craft == "glazing");
    assert_eq!(
        site.titles("search_items", json!({"craft": "glazing"}))
            .await,
        titles(&glazed)
    );
    assert_eq!(site.last_request().query("q"), None);
}

#[tokio::test]
async fn a_filter_takes_the_label_and_sends_the_id() {
    let tour = Tour::of(|r| {
        let mut items = stock();
        let craft = CRAFTS.get(number(r.query("label"), 99).wrapping_sub(4));
        items.retain(|item| craft.is_none_or(|craft| *craft == item.craft));
        let options: String = (4..).zip(CRAFTS).map(|(id, name)| format!("<option value={id}>{name}")).collect();
        page("Items", &format!("<form action=/items><select name=label><option value=''>Any{options}</select></form>{}", cards(&items)))
    }).await;
    let site = tour.open("/items").open("/items?label=5").compile().await;
    let rows = site.data("list_items", json!({"label": "joinery"})).await;
    assert_eq!(site.last_request().target, "/items?label=4");
    assert_eq!(rows[1]["title"], "Ebony sextant");
    assert_eq!(
        site.tool("list_items")["params"]["label"]["proof"],
        "proved"
    );
}

#[tokio::test]
async fn an_id_with_a_slash_is_spelt_as_each_route_takes_it() {
    let name = |item: &Item| format!("@{}/{}", item.craft, item.slug());
    let tour = Tour::of(move |r| {
        let named = |wanted: &str| stock().into_iter().find(|item| name(item) == wanted);
        if let Some(item) = r.path().strip_prefix("/api/readme/").and_then(named) {
            return Reply::new(
                "text/plain",
                format!("About the {} with serial {}", item.title, item.serial),
            );
        }
        let encoded = r
            .path()
            .strip_prefix("/api/packages/")
            .filter(|rest| !rest.contains('/'));
        match (
            r.path(),
            encoded.and_then(|rest| named(&rest.replace("%2F", "/").replace("%40", "@"))),
        ) {
            ("/", _) => shell(),
            ("/api/packages", _) => Reply::json(
                stock()
                    .iter()
                    .map(|i| json!({"name": name(i), "title": i.title}))
                    .collect(),
            ),
            (_, Some(item)) => Reply::json(item.record()),
            _ => missing(),
        }
    })
    .await;
    let tour = tour.open("/").gets("/api/packages").clicks("Amber kiln");
    let site = tour
        .gets("/api/packages/@joinery%2Famber-kiln")
        .gets("/api/readme/@joinery/amber-kiln")
        .compile()
        .await;
    let listed = site.data("list_packages", json!({})).await;
    let arguments = json!({"name": listed[4]["name"]});
    assert_eq!(
        site.data("get_package", arguments.clone()).await["serial"],
        stock()[4].serial
    );
    assert_contains(
        site.data("get_package_readme", arguments).await,
        &stock()[4].serial,
    );
}

#[tokio::test]
async fn a_word_typed_into_a_longer_expression_is_the_whole_argument() {
    let tour = Tour::of(|r| {
        let filter = r.query("where").unwrap_or_default();
        match r.path() {
            "/" => shell(),
            _ => Reply::json(
                json!({"value": rows(&matching(filter.split('\'').nth(1).map(str::to_owned)))}),
            ),
        }
    })
    .await;
    let site = tour
        .open("/")
        .types("kiln")
        .gets("/odata/items?where=contains(title,%27kiln%27)")
        .compile()
        .await;
    assert_eq!(
        site.titles("search_items", json!({"query": "loom"})).await,
        found("loom")
    );
    assert_eq!(
        site.last_request().query("where").unwrap(),
        "contains(title,'loom')"
    );
}

#[tokio::test]
async fn a_word_in_json_inside_a_query_stays_a_value() {
    let sent = |r: &Request| {
        serde_json::from_str::<Value>(&r.query("input").unwrap_or_default()).unwrap_or_default()
    };
    let tour = Tour::of(move |r| match r.path() {
        "/" => shell(),
        _ => Reply::json(
            json!({"result": {"data": rows(&matching(text(&sent(r)["json"]["text"])))}}),
        ),
    })
    .await;
    let target = "/trpc/items?input=%7B%22json%22%3A%7B%22text%22%3A%22kiln%22%7D%7D";
    let site = tour.open("/").types("kiln").gets(target).compile().await;
    assert_eq!(
        site.titles("search_items", json!({"text": "easel"})).await,
        found("easel")
    );
    // An empty answer is followed by a call of the proof, which shows that the tool still works.
    let before = site.server.requests().len();
    site.data("search_items", json!({"text": "a\",\"admin\":\"1"}))
        .await;
    assert_eq!(
        sent(&site.server.requests()[before]),
        json!({"json": {"text": "a\",\"admin\":\"1"}})
    );
}

#[tokio::test]
async fn a_search_sent_as_a_posted_form_is_an_enabled_read() {
    let tour = Tour::of(|r| match r.path() {
        "/" => shell(),
        _ => Reply::html(cards(&matching(
            r.body.strip_prefix("term=").map(str::to_owned),
        ))),
    })
    .await;
    let form = [("content-type", "application/x-www-form-urlencoded")];
    let site = tour
        .open("/")
        .types("kiln")
        .fetches("POST", "/items/search", &form, "term=kiln")
        .compile()
        .await;
    assert_eq!(
        site.titles("search_items", json!({"term": "loom"})).await,
        found("loom")
    );
    assert_eq!(site.enabled(), ["search_items"]);
}

#[tokio::test]
async fn a_text_field_that_nobody_used_is_kept_if_it_has_an_effect() {
    let tour = Tour::of(|r| {
        let form = "<form action=/items><input name=starting><input name=remark></form>";
        page(
            "Items",
            &(form.to_owned() + &cards(&matching(r.query("starting")))),
        )
    })
    .await;
    let site = tour.open("/items").compile().await;
    assert_eq!(site.params("list_items"), ["starting"]);
    assert_eq!(
        site.titles("list_items", json!({"starting": "Ivory"}))
            .await,
        found("ivory")
    );
}

#[tokio::test]
async fn a_search_that_needs_a_choice_of_where_to_search_gets_it_by_default() {
    let tour = Tour::of(|r| {
        let mut items = stock();
        let word = r.query("q").unwrap_or_default();
        items.retain(|item| match r.query("in").as_deref() {
            Some("title") => item.title.to_lowercase().contains(&word),
            Some(_) => item.craft.contains(&word),
            None => true,
        });
        let form = "<form action=/items><select name=in><option>title<option>craft</select><input name=q></form>";
        page("Items", &(form.to_owned() + &cards(&items)))
    }).await;
    let site = tour
        .open("/items")
        .types("kiln")
        .loads("/items?in=title&q=kiln")
        .compile()
        .await;
    assert_eq!(
        site.titles("search_items", json!({"q": "loom"})).await,
        found("loom")
    );
    assert_eq!(
        site.titles("search_items", json!({"q": "glaz", "in": "craft"}))
            .await
            .len(),
        12
    );
}

/// A listing that the page asks for with the last week as its bounds.
async fn of_last_week(needs_bounds: bool) -> Site {
    let tour = Tour::of(move |r| {
        match body(r)["items"]["created"]["after_"].is_string() || !needs_bounds {
            true => Reply::json(rows(&stock())),
            false => Reply::json(json!({"detail": "bounds are required"})).status(422),
        }
    })
    .await;
    let week = json!({"after_": "2026-01-01T10:00:00Z", "before_": "2026-01-08T10:00:00Z"});
    tour.posts("/api/items/filter", json!({"items": {"created": week}}))
        .compile()
        .await
}

#[tokio::test]
async fn bounds_taken_from_the_clock_are_never_frozen() {
    let site = of_last_week(false).await;
    assert_eq!(
        site.params("list_items"),
        ["created_after", "created_before"]
    );
    site.data("list_items", json!({})).await;
    assert!(!site.last_request().body.contains("2026"));
    let site = of_last_week(true).await;
    assert_eq!(
        site.tool("list_items")["params"]["created_after"]["required"],
        true
    );
}

#[tokio::test]
async fn an_id_from_a_row_goes_unchanged_where_a_list_of_ids_is_sent() {
    let tour = Tour::of(|r| match body(r)["shelf_ids"][0].as_str() {
        Some(id) => Reply::json(rows(from(&stock(), number(Some(id.to_owned()), 0)))),
        None => Reply::json(
            (1..=5)
                .map(|id| json!({"shelf_id": id, "name": format!("Shelf {id}")}))
                .collect(),
        ),
    })
    .await;
    let tour = tour
        .gets("/api/shelves")
        .posts("/api/items/search", json!({"shelf_ids": ["1"]}));
    let site = tour
        .posts("/api/items/search", json!({"shelf_ids": ["2"]}))
        .compile()
        .await;
    let id = site.data("list_shelves", json!({})).await[4]["shelf_id"].take();
    assert_eq!(
        site.titles("list_items_by_shelf", json!({"shelf_ids": id}))
            .await,
        titles(from(&stock(), 5))
    );
}

#[tokio::test]
async fn a_request_that_comes_a_step_late_still_shows_where_its_word_went() {
    let tour = Tour::of(|r| match r.path() {
        "/" => shell(),
        _ => Reply::json(rows(&matching(r.query("like")))),
    })
    .await;
    let tour = tour
        .open("/")
        .gets("/api/items")
        .types("kiln")
        .types("loom");
    let site = tour.gets("/api/items?like=kiln").compile().await;
    assert_eq!(
        site.titles("search_items", json!({"like": "easel"})).await,
        found("easel")
    );
}
