//! One command on each kind of site that people try first. They mostly wait for their turns, so
//! they run side by side.

use super::{Captured, Thing, books, missing, news, shop, titles};
use crate::support::{Request, Web, assert_contains};

#[tokio::test]
async fn one_command_gives_a_proved_search_and_record() {
    tokio::join!(a_shop(), a_book_catalogue(), a_news_search());
}

async fn a_shop() {
    let web = shop::start().await;
    let site = Captured::at(&web, "https://shop.invalid", &[]).await;
    assert_is_brief(&web);
    let asked = web.requests();
    let posts = asked
        .iter()
        .filter(|(host, r)| r.method == "POST" && host != "api.finder");
    assert_eq!(
        Vec::from_iter(posts.map(|(host, r)| (&**host, &*r.body))),
        [("cmp.choices", "reject")]
    );
    assert!(asked.iter().all(
        |(_, r)| r.header("user-agent").contains("wma/") && r.header("sec-purpose").is_empty()
    ));
    assert!(
        asked
            .iter()
            .all(|(_, r)| !["/cart", "/account", "/plus"].contains(&r.path()))
    );
    assert!(asked.iter().any(|(_, r)| r.path() == "/api/stock"));
    for told in [
        "prefetches, which were dropped",
        "requests for consent, which were declined",
    ] {
        assert_contains(&site.report["not_covered"], told);
    }

    let wanted = Thing::matching(shop::COUNT, "violin");
    let found = site.call(site.proved("search_"), &["query=violin"]).await;
    assert_eq!(
        titles(&found),
        Vec::from_iter(wanted.iter().map(|thing| &thing.title))
    );
    let product = site.open(site.proved("get_"), &found["data"][2]).await;
    assert_eq!(product["title"], wanted[2].title);
    assert_eq!(
        product["price"].to_string().parse::<f64>(),
        wanted[2].price().parse()
    );
    assert_contains(&product, &wanted[2].prose());
}

async fn a_book_catalogue() {
    let web = books::start().await;
    let site = Captured::at(&web, "https://books.shelf.invalid", &[]).await;
    assert_is_brief(&web);
    let wanted = Thing::matching(books::COUNT, "gilded violin");
    let found = site
        .call(site.named("list_products"), &["contains=Gilded Violin"])
        .await;
    assert_eq!(
        titles(&found),
        Vec::from_iter(wanted.iter().map(|thing| &thing.title))
    );
    assert_contains(&found["data"][1]["price"], &wanted[1].price());
    let book = site.open(site.proved("get_"), &found["data"][1]).await;
    assert_eq!(book["title"], wanted[1].title);
    assert_contains(&book, &wanted[1].price());
    assert_contains(&book, &wanted[1].prose());

    let by_category = site.named("list_products_by_category");
    assert_contains(&by_category["params"]["category"]["examples"], "crime_13");
    let travel = site.call(by_category, &["category=travel_2"]).await;
    let is_travel = |book: &&Thing| book.kind == "Travel";
    assert_eq!(
        travel["total"],
        Thing::all(books::COUNT).iter().filter(is_travel).count()
    );
    assert!(!site.report["gaps"].to_string().contains("page-"));
    assert!(travel["next_cursor"].is_string() && site.tools.len() == 3);
}

async fn a_news_search() {
    let web = news::start(missing, "").await;
    let site = Captured::at(&web, "https://news.wire.invalid", &[]).await;
    assert_is_brief(&web);
    let wanted = Thing::matching(news::COUNT, "jade quilt");
    let search = site.proved("search_");
    assert_eq!(search["request"]["origin"], "https://x7-dsn.finder.invalid");
    let found = site.call(search, &["query=jade quilt"]).await;
    assert_eq!(
        titles(&found),
        Vec::from_iter(wanted.iter().map(|thing| &thing.title))
    );
    let story = site.open(site.proved("get_"), &found["data"][1]).await;
    assert_eq!(story["text"], wanted[1].prose());
}

/// Pacing gives each page 2 s and each direct request half a second. That must leave time to spare
/// in a minute and a half.
#[track_caller]
fn assert_is_brief(web: &Web) {
    let seconds = |(_, request): &(String, Request)| match request.header("sec-fetch-dest") {
        "document" => 2.0,
        "" => 0.5,
        _ => 0.0,
    };
    let paced: f64 = web.requests().iter().map(seconds).sum();
    assert!(paced <= 70.0, "its turns take {paced} s");
}
