//! Rows within a record or a row, and a field's own text.

use serde_json::json;

use super::*;
use crate::compiler::stock::*;
use crate::support::{Workspace, assert_contains, spec};

const POTTERS: [&str; 4] = ["Ines", "Oskar", "Wen", "Tomoko"];

fn thread(item: &Item, posts: std::ops::Range<usize>) -> String {
    let post = |n: usize| {
        let more = "<p>See <a href=/guide>the guide</a>.</p>".repeat(n % 2);
        let who = POTTERS[(item.id + n) % 4];
        format!(
            "<div class=comment><a class=author href=/people/{who}>{who}</a> wrote<div class=body><p>Firing {n} of {} went well.</p>{more}</div></div>",
            item.serial
        )
    };
    format!(
        "<dl><dt>Serial<dd>{}</dl><p>About the {}.</p><div>{}</div>",
        item.serial,
        item.title,
        each(posts, post)
    )
}

async fn forum(show: fn(&Item, Option<String>) -> String) -> Site {
    let tour = Tour::of(move |r| match r.path().strip_prefix("/items/") {
        Some(id) => by_id(id).map_or_else(missing, |item| {
            page(&item.title, &show(&item, r.query("page")))
        }),
        None => page("Items", &cards(&stock()[..8])),
    });
    tour.await
        .open("/items")
        .open("/items/101")
        .open("/items/102")
        .compile()
        .await
}

/// The comments of a record, through every cursor.
async fn comments(site: &Site, id: usize) -> Vec<Value> {
    let (mut all, mut arguments) = (Vec::new(), json!({"id": id}));
    loop {
        let result = site.call("get_item", arguments).await;
        let part = result["data"]["comments"].as_array();
        all.extend(
            part.unwrap_or_else(|| panic!("{result}\n{}", site.spec))
                .iter()
                .cloned(),
        );
        match result.get("next_cursor") {
            Some(cursor) => arguments = json!({"cursor": cursor}),
            None => return all,
        }
    }
}

#[tokio::test]
async fn a_record_has_its_comments_as_rows_however_many() {
    let site = forum(|item, _| thread(item, 0..if item.id == 130 { 600 } else { 3 })).await;
    let (record, serial) = (
        site.data("get_item", json!({"id": 120})).await,
        &stock()[19].serial,
    );
    assert_eq!(record["text"], "About the Ivory lantern.", "{}", site.spec);
    let text = format!(
        "Firing 1 of {serial} went well.\n\nSee [the guide]({}/guide).",
        site.server.origin
    );
    assert_eq!(
        record["comments"][1],
        json!({"author": "Oskar", "text": text})
    );

    let authors: Vec<&str> = (130..730).map(|n| POTTERS[n % 4]).collect();
    assert_eq!(
        column(&json!(comments(&site, 130).await), "author"),
        json!(authors)
    );
}

#[tokio::test]
async fn what_a_nested_row_has_beyond_its_fields_stays_in_the_text() {
    let page =
        "<ul><li><b>Wen</b> wrote <q>Yes</q><li><b>Ines</b> wrote <q>No</q> <i>Withdrawn</i></ul>";
    let posts = json!({"at": "li", "fields": {"who": {"at": "b"}, "said": {"at": "q"}}});
    let record = read(
        json!({"format": "html", "shape": "record", "fields": {"posts": posts}}),
        page,
    )
    .await;
    let posts = json!([{"who": "Wen", "said": "Yes"}, {"who": "Ines", "said": "No"}]);
    assert_eq!(
        record["data"],
        json!({"posts": posts, "text": "- **Ines** wrote No *Withdrawn*"})
    );
}

#[tokio::test]
async fn a_records_list_goes_on_to_its_next_page() {
    let site = forum(|item, page| match page {
        None => {
            thread(item, 0..3) + &format!("<a rel=next href=/items/{}?page=2>Next</a>", item.id)
        }
        Some(_) => thread(item, 3..5),
    });
    assert_eq!(comments(&site.await, 120).await.len(), 5);
}

#[tokio::test]
async fn a_category_comes_with_its_members() {
    let tour = Tour::of(|r| {
        let craft = r.path().strip_prefix("/crafts/").unwrap_or_default();
        let members: Vec<Item> = stock()
            .into_iter()
            .filter(|item| item.craft == craft)
            .collect();
        match () {
            () if r.path() == "/crafts" => page(
                "Crafts",
                &each(CRAFTS, |craft| {
                    format!("<li><a href=/crafts/{craft}>All {craft}</a>")
                }),
            ),
            () if members.is_empty() => missing(),
            () => page(
                craft,
                &format!(
                    "<dl><dt>Keeper<dd>{}</dl>{}",
                    POTTERS[members[0].id % 4],
                    cards(&members)
                ),
            ),
        }
    });
    let site = tour
        .await
        .open("/crafts")
        .open("/crafts/joinery")
        .open("/crafts/glazing")
        .compile()
        .await;
    let tool = tool_at(&site, "/crafts/", "record");
    let record = site
        .data(tool, json!({site.params(tool)[0]: "soldering"}))
        .await;
    assert_eq!(record["keeper"], "Tomoko");
    let members: Vec<Item> = stock().into_iter().skip(2).step_by(3).collect();
    assert_eq!(
        column(&record["items"], "title"),
        json!(titles(&members)),
        "{record}"
    );
}

#[tokio::test]
async fn a_row_has_rows_of_its_own_and_a_title_without_its_badge() {
    let card = |item: &Item| {
        let offer = |n: usize| {
            format!(
                "<div class=offer><span class=seller>{}</span> <span class=stock>{}</span></div>",
                POTTERS[n],
                item.id + n
            )
        };
        let badge = "<span class=flag>sold out</span>".repeat(item.id % 2);
        format!(
            "<li class=card><h3>{} {badge}</h3><a href=/items/{}>More</a>{}</li>",
            item.title,
            item.id,
            each(0..item.id % 3 + 1, offer)
        )
    };
    let rows = compiled(layout(
        "Items",
        &format!("<ul>{}</ul>", each(&stock()[..9], card)),
    ))
    .await;
    assert_eq!(
        (&rows[2]["title"], &rows[2]["flag"]),
        (&json!("Cedar easel"), &json!("sold out")),
        "{rows}"
    );
    assert_eq!(
        rows[2]["offers"],
        json!([{"seller": "Ines", "stock": 103}, {"seller": "Oskar", "stock": 104}])
    );
}

#[tokio::test]
async fn a_mistake_in_a_nested_field_or_a_marker_is_named() {
    let html = |field: Value| json!({"format": "html", "at": "li", "fields": {"posts": field}});
    let deep = (0..4).fold(
        json!({}),
        |inner, _| json!({"at": "/a", "fields": {"a": inner}}),
    );
    for (result, place) in [
        (
            html(json!({"at": "p", "fields": {"who": {"at": "a["}}})),
            "fields.posts.fields.who.at",
        ),
        (
            html(json!({"at": "p", "type": "list", "fields": {"who": {}}})),
            "fields.posts.fields",
        ),
        (html(json!({"fields": {"who": {}}})), "fields.posts.at"),
        (
            json!({"fields": {"posts": {"at": "/posts", "fields": {"who": {"at": "who"}}}}}),
            "fields.posts.fields.who.at",
        ),
        (
            json!({"fields": {"name": {"at": "/name", "own_text": true}}}),
            "fields.name.own_text",
        ),
        (json!({"fields": {"a": deep}}), "nest 3 deep"),
        (json!({"no_results": {"at": "p.none"}}), "no_results.at"),
        (
            json!({"format": "html", "at": "li", "only_hit": {}}),
            "result.only_hit",
        ),
    ] {
        let workspace = Workspace::new();
        workspace.write(
            "site.json",
            spec("https://site.invalid", [json!({"result": result})]).to_string(),
        );
        let run = workspace.run(&["tools", "site.json"]).await;
        assert_contains(run.stdout + &run.stderr, place);
    }
}
