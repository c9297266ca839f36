//! A record that speaks of an error is a record, and a missing one is not.

use serde_json::json;

use super::*;
use crate::compiler::stock::*;

const GLOOMY: [&str; 3] = [
    "404 when the kiln log opens",
    "Lid not found in the crate",
    "Error: the wheel wobbles",
];

/// Items 201 to 203 have gloomy titles.
async fn workshop(body: fn(&Item) -> String, when_missing: fn(&str) -> Reply) -> Site {
    let tour = Tour::of(move |r| {
        let Some(id) = r.path().strip_prefix("/items/") else {
            return page("Items", &cards(&stock()[..8]));
        };
        let gloomy = GLOOMY.get(number(Some(id.to_owned()), 0).wrapping_sub(201));
        let gloomy = gloomy.map(|title| Item {
            title: (*title).to_owned(),
            ..stock().remove(0)
        });
        match by_id(id).or(gloomy) {
            Some(item) => page(&item.title, &body(&item)),
            None if id == "500" => page("Something went wrong", "<p>Try later.</p>"),
            None => when_missing(id),
        }
    });
    tour.await
        .open("/items")
        .open("/items/101")
        .open("/items/102")
        .compile()
        .await
}

#[tokio::test]
async fn a_page_is_a_record_by_its_parts_and_missing_by_what_the_site_did() {
    let labelled: fn(&Item) -> String = |item| format!("<dl><dt>Serial<dd>{}</dl>", item.serial);
    let worded: fn(&Item) -> String =
        |item| format!("<div class=report>Seen on {}.</div>", item.serial);
    let to_listing: fn(&str) -> Reply =
        |_| Reply::html("").status(302).header("location", "/items");
    let in_finnish: fn(&str) -> Reply =
        |id| page(&format!("Tuotetta {id} ei ole"), "<p>Yritä uudelleen.</p>");
    for (body, when_missing) in [
        (labelled, to_listing),
        (worded, in_finnish),
        (worded, |_| missing()),
    ] {
        let site = workshop(body, when_missing).await;
        let get = async |id: usize| site.call("get_item", json!({"id": id})).await;
        for (id, title) in (201..).zip(GLOOMY) {
            assert_eq!(get(id).await["data"]["title"], title, "{}", site.spec);
        }
        assert_eq!(
            get(999).await["error"]["code"],
            "not_found",
            "{}",
            site.spec
        );
        assert_eq!(get(500).await["error"]["code"], "site_error");
    }
}

#[tokio::test]
async fn a_json_record_may_say_that_it_failed() {
    let tour = Tour::of(|r| match r.path().strip_prefix("/api/items/") {
        None => Reply::json(rows(&stock())),
        Some(id) => Reply::json(match by_id(id) {
            Some(item) => {
                json!({"id": item.id, "title": item.title, "serial": item.serial, "craft": item.craft, "ok": id.ends_with('5')})
            }
            None => json!({"id": id, "ok": false, "error": "no such item"}),
        }),
    });
    let site = tour
        .await
        .gets("/api/items")
        .gets("/api/items/101")
        .gets("/api/items/102")
        .compile()
        .await;
    let failed = site
        .data("get_item", json!({"id": 120, "fields": ["id", "ok"]}))
        .await;
    assert_eq!(failed, json!({"id": 120, "ok": false}));
    assert_eq!(
        site.call("get_item", json!({"id": 999})).await["error"]["code"],
        "not_found"
    );
}
