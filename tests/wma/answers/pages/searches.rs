//! A search gives its hits: none when the site shows others instead, and one when it shows that.

use serde_json::json;

use super::*;
use crate::compiler::stock::*;
use crate::compiler::tour::found;
use crate::support::Request;

async fn searched(search: impl Fn(&Request, &[Item]) -> Reply + Send + Sync + 'static) -> Site {
    let tour = Tour::of(move |r| match r.path().strip_prefix("/items/") {
        Some(id) => by_id(id).map_or_else(missing, |item| item.page()),
        None => search(r, &matching(r.query("q"))),
    });
    let tour = tour
        .await
        .open("/items")
        .types("kiln")
        .loads("/items?q=kiln");
    tour.open("/items/101").open("/items/102").compile().await
}

async fn has_only_true_hits(site: &Site) {
    let nothing = site.call("search_items", json!({"q": "anvil"})).await;
    assert_eq!(
        nothing,
        json!({"status": "ok", "data": []}),
        "{}",
        site.spec
    );
    for word in ["loom", "amber", "Cedar easel"] {
        assert_eq!(
            site.titles("search_items", json!({"q": word})).await,
            found(word)
        );
    }
}

#[tokio::test]
async fn what_a_page_shows_instead_of_hits_is_no_rows() {
    let notices: [fn(&str) -> String; 3] = [
        |word| format!("<p>Haulla ”{word}” ei löytynyt mitään.</p>"),
        |_| "<p><b>0</b> osumaa</p>".to_owned(),
        |_| "<section class=suositut>".to_owned(),
    ];
    for notice in notices {
        let site = searched(move |r, hits| match hits.len() {
            0 => page(
                "Items",
                &(notice(&r.query("q").unwrap()) + &cards(&stock()[..5])),
            ),
            count => page(
                "Items",
                &format!("<p><b>{count}0</b> osumaa</p>{}", cards(hits)),
            ),
        });
        has_only_true_hits(&site.await).await;
    }
}

#[tokio::test]
async fn rows_that_every_search_shows_below_its_hits_are_not_hits() {
    let site = searched(|_, hits| {
        let favourites = cards(&stock()[20..23]);
        page(
            "Items",
            &format!(
                "<div id=hits>{}</div><div id=liked>{favourites}</div>",
                cards(hits)
            ),
        )
    });
    has_only_true_hits(&site.await).await;
}

#[tokio::test]
async fn rows_that_json_falls_back_on_are_no_rows() {
    for (key, usual, otherwise) in [
        ("tapa", json!("tarkka"), json!("vara")),
        ("varalla", json!(null), json!(true)),
    ] {
        let tour = Tour::of(move |r| {
            let hits = matching(r.query("q"));
            let (sign, shown) = if hits.is_empty() {
                (&otherwise, &stock()[..5])
            } else {
                (&usual, &hits[..])
            };
            Reply::json(json!({"meta": {"word": r.query("q"), key: sign}, "items": rows(shown)}))
        });
        has_only_true_hits(&tour.await.gets("/api/items?q=kiln").compile().await).await;
    }
}

#[tokio::test]
async fn a_login_form_beside_an_empty_list_is_no_wall() {
    const FORM: &str =
        "<h2>Log in</h2><form method=post><input name=user><input type=password name=pass></form>";
    let layouts: [fn(&str) -> String; 2] = [
        |content| format!("<aside>{FORM}</aside><div><h1>Items</h1>{content}</div>"),
        |content| format!("<div>{FORM}</div><main><h1>Items</h1>{content}</main>"),
    ];
    for layout in layouts {
        let site = searched(move |r, hits| {
            Reply::html(match r.query("q").as_deref() {
                Some("private") => layout("<p>Please log in first.</p>"),
                Some("secret") => format!("<main>{FORM}</main>"),
                _ => layout(&cards(hits)),
            })
        });
        let site = site.await;
        has_only_true_hits(&site).await;
        for word in ["private", "secret"] {
            let result = site.call("search_items", json!({"q": word})).await;
            assert_eq!(
                result["error"]["code"], "login_required",
                "{word}: {result}"
            );
        }
    }
}

#[tokio::test]
async fn a_search_that_leads_to_its_only_hit_returns_it() {
    let site = searched(|_, hits| match hits {
        [only] => Reply::html("")
            .status(302)
            .header("location", &format!("/items/{}", only.id)),
        _ => page("Items", &cards(hits)),
    });
    let site = site.await;
    has_only_true_hits(&site).await;
    let url = format!("{}/items/103", site.server.origin);
    let rows = site
        .data(
            "search_items",
            json!({"q": "Cedar easel", "fields": ["id", "title", "url"]}),
        )
        .await;
    assert_eq!(
        rows,
        json!([{"id": 103, "url": url, "title": "Cedar easel"}])
    );
}

#[tokio::test]
async fn a_search_that_shows_its_only_hit_in_place_returns_it() {
    let site = searched(|_, hits| match hits {
        [only] => only.page(),
        _ => page("Items", &cards(hits)),
    });
    let site = site.await;
    has_only_true_hits(&site).await;
    let rows = site.data("search_items", json!({"q": "Cedar easel"})).await;
    assert_eq!(rows[0]["serial"], stock()[2].serial);
}
