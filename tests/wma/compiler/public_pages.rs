//! Pages as shops, papers and forums write them.

use serde_json::{Value, json};

use super::stock::*;
use super::tour::*;
use crate::support::*;

async fn rows_of(list: String) -> Value {
    let tour = Tour::of(move |_| page("Items", &list));
    let site = tour.await.open("/items").compile().await;
    site.data("list_items", json!({})).await
}

fn each(row: impl Fn(&Item) -> String) -> String {
    stock().iter().map(row).collect()
}

/// A product's page, whose JSON-LD is what `declare` makes of the true one.
async fn product(declare: fn(Value) -> String) -> Value {
    let tour = Tour::of(move |r| {
        let Some(item) = r.path().strip_prefix("/dp/").and_then(by_id) else {
            return page(
                "Items",
                &cards_to(&stock(), |item| format!("/dp/{}", item.id)),
            );
        };
        let Item {
            id,
            title,
            serial,
            craft,
        } = item;
        let offer = json!({"price": format!("{id}.50"), "priceCurrency": "EUR"});
        let data =
            declare(json!({"@type": "Product", "name": title, "sku": serial, "offers": offer}));
        let kind = if data.contains("pageProps") {
            "json"
        } else {
            "ld+json"
        };
        let others = cards_to(&stock()[..6], |item| {
            format!("/dp/{}?utm_source=dp", item.id)
        });
        Reply::html(format!(
            "<!doctype html><title>{title}</title><script type=application/{kind}>{data}</script>
            <main><p>Kilns, looms, easels, sextants and lanterns, and all else that a workshop may need.</p></main>
            <main><div><h1>{title}</h1><s class=was>€999.00</s> <b class=now>€{id}.50</b> <i class=code>{serial}</i>
            <a href=#reviews>Jump</a><ul class=meta__social><li>Pass it on</ul></div>
            <div class=modal><h1>Your basket is empty</h1><p>Begin shopping now, and see what we have put aside for workshops such as your own.</p></div>
            <div><img src=/big.jpg alt=Front><label>Amount <input value=1></label><span>Hurry, {id} are looking</span></div>
            <div class=overflow-hidden><p>The {title} was made for {craft}, and has been oiled and tried by our own people in the yard.</p>
            <p>Weighs {id} g.</p></div><h2>Others bought</h2>{others}</main>"
        ))
    });
    let tour = tour.await.open("/items").open("/dp/101").open("/dp/102");
    let site = tour.compile().await;
    let name = site
        .enabled()
        .into_iter()
        .find(|name| name.starts_with("get_"));
    site.data(name.unwrap(), json!({"id": 109})).await
}

#[tokio::test]
async fn a_product_has_the_fields_that_it_declares_and_only_its_prose() {
    let text = "The Basalt sextant was made for soldering, and has been oiled and tried by our own people in the yard.\n\nWeighs 109 g.";
    let record = product(|data| data.to_string()).await;
    assert_eq!(
        (&record["price"], &record["currency"]),
        (&json!(109.5), &json!("EUR"))
    );
    assert_eq!(record["sku"], stock()[8].serial);
    assert!(record["text"].as_str().unwrap().ends_with(text), "{record}");
    for junk in [
        "big.jpg",
        "Hurry",
        "mount",
        "Others",
        "Amber kiln",
        "basket",
        "Jump",
        "Pass it",
    ] {
        assert!(!record.to_string().contains(junk), "{junk}: {record}");
    }
}

#[tokio::test]
async fn declared_data_that_lies_or_is_broken_gives_way_to_what_the_page_shows() {
    let lying = product(|mut data| {
        (data["offers"]["price"], data["sku"]) = ("999.00".into(), "OLD-1".into());
        data.to_string()
    });
    let record = lying.await;
    assert_eq!(
        (&record["price"], record.get("sku")),
        (&json!("€109.50"), None)
    );
    let record = product(|data| data.to_string()[..40].to_owned()).await;
    assert_eq!(record["title"], "Basalt sextant");
    assert_contains(&record, "€109.50");
}

#[tokio::test]
async fn a_frameworks_state_gives_the_fields_that_the_page_shows_too() {
    let state = |data: Value| {
        let price = json!({"amount": data["offers"]["price"], "currencyCode": "EUR"});
        let own =
            json!({"title": data["name"], "sku": data["sku"], "price": price, "brand": "Unseen"});
        let other = json!({"title": "Amber kiln", "sku": "K-1", "price": 999});
        json!({"props": {"pageProps": {"others": [other], "product": own}}}).to_string()
    };
    let record = product(state).await;
    let found = ["price", "currency", "sku", "brand"].map(|name| record[name].clone());
    assert_eq!(json!(found), json!([109.5, "EUR", stock()[8].serial, null]));
}

#[tokio::test]
async fn a_price_in_cents_and_a_currency_that_the_page_denies_are_not_taken() {
    let record = product(|mut data| {
        data["offers"]["price"] = data["offers"]["price"]
            .as_str()
            .unwrap()
            .replace('.', "")
            .into();
        data.to_string()
    });
    assert_eq!(record.await["price"], "€109.50");
    let record = product(|data| data.to_string().replace("EUR", "USD")).await;
    assert_eq!(
        (&record["price"], record.get("currency")),
        (&json!(109.5), None)
    );
}

#[tokio::test]
async fn a_page_of_5_mb_gives_its_visible_values() {
    let record = product(|mut data| {
        let review = json!({"@type": "Review", "reviewBody": "It is as it should be. ".repeat(10)});
        data["review"] = vec![review; 8_000].into();
        let teasers = "<div class=card><a href=/more><img src=/a.jpg alt=More><b>More like it</b></a><p>See this one too, in all of its many sizes and colours.</p></div>".repeat(23_000);
        format!("{data}</script><aside>{teasers}</aside><script>")
    });
    let record = record.await;
    assert_eq!(
        (&record["title"], &record["price"]),
        (&json!("Basalt sextant"), &json!(109.5)),
        "{:.600}",
        record.to_string()
    );
    assert!(record.to_string().len() < 600, "{record}");
}

#[tokio::test]
async fn a_row_may_take_two_lines_of_a_table() {
    let lines = each(
        |Item {
             id, title, craft, ..
         }| {
            format!(
            "<tr><td class=top><a href=/s/{id}>{title}</a></td></tr>
            <tr><td class=sub><span>{id} points</span> by <a href=/u/{craft}{id}>{craft}{id}</a> {id} hours ago |
            <a href=/c/{id}>{id}0 comments</a></td></tr><tr></tr>"
        )
        },
    );
    let rows = rows_of(format!("<table>{lines}</table>")).await;
    assert_eq!(rows.as_array().unwrap().len(), 35);
    let found = ["title", "points", "author", "date", "comments"].map(|name| &rows[8][name]);
    assert_eq!(
        found,
        [
            "Basalt sextant",
            "109 points",
            "soldering109",
            "109 hours ago",
            "1090 comments"
        ]
    );
}

#[tokio::test]
async fn deep_and_uneven_cards_give_their_values_by_what_they_are() {
    let cards = each(
        |Item {
             id, title, craft, ..
         }| {
            let (open, close) = (
                "<div class=css-1x9z>".repeat(8 + id % 3),
                "</div>".repeat(8 + id % 3),
            );
            let old = if id % 2 == 1 {
                "<del><span class=sum>$999.00</span></del>"
            } else {
                ""
            };
            format!(
            "<article class='relative overflow-hidden'>{open}<h3><a href='/p/{id}?utm_medium=list&v=2'>{title}</a></h3>
            {old}<span class=sum>${id}.00</span><i class=alt-text>4.{} out of 5</i>
            <span data-testid=trade>{craft}</span>{close}</article>",
            id % 10
        )
        },
    );
    let rows = rows_of(format!("<div>{cards}</div>")).await;
    assert_eq!(rows.as_array().unwrap().len(), 35);
    let found = ["title", "price", "rating", "trade"].map(|name| &rows[8][name]);
    assert_eq!(
        found,
        ["Basalt sextant", "$109.00", "4.9 out of 5", "soldering"]
    );
    assert!(rows[8]["url"].as_str().unwrap().ends_with("/p/109?v=2"));
}

#[tokio::test]
async fn a_login_menu_and_an_offer_in_the_margin_are_no_wall() {
    let beside =
        "<div><h2>Sign in</h2><form method=post><input name=user><input type=password></form></div>
        <aside><a href=/plans>Subscribe to continue reading</a></aside>";
    let notes = "<p>".to_owned() + &"The yard is swept each morning. ".repeat(10);
    let list = cards_to(&stock(), |item| format!("/items/{}", item.id))
        .replace("</li>", &format!("{notes}</p></li>"));
    let tour = Tour::of(move |_| {
        Reply::html(format!("<!doctype html><title>Items</title>{beside}{list}"))
    });
    let site = tour.await.open("/items").compile().await;
    assert_eq!(site.titles("list_items", json!({})).await, titles(&stock()));
}

#[tokio::test]
async fn declared_data_may_be_wrapped_for_xhtml() {
    let record = product(|data| format!("/*<![CDATA[*/ {data} /*]]>*/")).await;
    assert_eq!(record["sku"], stock()[8].serial);
}

#[tokio::test]
async fn a_recipe_is_a_record_however_many_comments_it_has() {
    let tour = Tour::of(|r| {
        let Some(Item { title, .. }) = r.path().strip_prefix("/r/").and_then(by_id) else {
            return page(
                "Items",
                &cards_to(&stock(), |item| format!("/r/{}", item.id)),
            );
        };
        let data = json!({"@graph": [
            {"@type": "Recipe", "name": title, "author": [{"@id": "#cook"}]},
            {"@type": "Person", "@id": "#cook", "name": "Ada Reed"},
        ]});
        let comments = each(
            |Item {
                 id, title, craft, ..
             }| {
                format!(
            "<li class=comment><h4><a href='#c{id}'>{title}</a></h4><time datetime=2020-01-02>Then</time>
            <p>I made this after a day of {craft}, and all {id} of us liked it very much.</p>"
        )
            },
        );
        Reply::html(format!(
            "<title>{title}</title><script type=application/ld+json>{data}</script><main><h1>{title}</h1>
            <p>Ada Reed stirs the flour into the water, leaves it overnight, and bakes it until it is brown.</p>
            <ol class=comment-list>{comments}</ol></main>"
        ))
    });
    let site = tour.await.open("/items").open("/r/101").compile().await;
    assert_eq!(site.enabled().len(), 2);
    let record = site.data("get_recipe", json!({"id": 109})).await;
    assert_eq!(record["author"], "Ada Reed");
    assert_contains(&record["text"], "stirs the flour");
    assert!(!record.to_string().contains("liked it"), "{record}");
}

#[tokio::test]
async fn rows_have_the_same_fields_whatever_their_wrappers_say_and_no_prompts() {
    let rows = each(
        |Item {
             id,
             title,
             craft,
             serial,
         }| {
            format!(
        "<li class=thread><div class=stars{}><div class=info><h3><a href=/t/{id}><span class=hidden>Thread </span>{title}</a></h3>
        <i class=clipped>Opens in a new tab</i>
        <p class='wide near'><span>{craft}</span></p><p class=near><span>€{id}.00</span></p>
        <p class=opening>Started by <a class=username href=/u/{id}>u{id}</a>, {serial}</p>
        <form><label>How many?</label><input></form></div></div>",
        id % 3
    )
        },
    );
    let list = format!("<ul><li class=notice><p>Results are ranked by date.</p>{rows}</ul>");
    let (rows, item) = (rows_of(list).await, &stock()[8]);
    assert_eq!(rows.as_array().unwrap().len(), 35);
    let found = ["title", "price", "author"].map(|name| &rows[8][name]);
    assert_eq!(found, ["Basalt sextant", "€109.00", "u109"], "{}", rows[8]);
    assert_contains(&rows[8], item.craft);
    assert!(!rows.to_string().contains("How many") && !rows.to_string().contains("new tab"));
}

#[tokio::test]
async fn many_cards_are_a_listing_under_a_long_essay() {
    let cards = each(|Item { id, title, .. }| {
        format!("<div class=card><a href=/p/{id}><h4>{title}</h4><span>€{id}.00</span></a></div>")
    });
    let essay =
        "<p>There is much to say of buying such things, and we say it all here. </p>".repeat(35);
    let rows = rows_of(format!("<div>{cards}</div><section>{essay}</section>")).await;
    assert_eq!(rows[8]["price"], "€109.00");
}

#[tokio::test]
async fn a_price_beside_a_lower_one_is_not_called_the_price() {
    let tour = Tour::of(|r| {
        let Some(Item { id, title, .. }) = r.path().strip_prefix("/p/").and_then(by_id) else {
            return page(
                "Items",
                &cards_to(&stock(), |item| format!("/p/{}", item.id)),
            );
        };
        let data = json!({"@type": "Product", "name": title});
        Reply::html(format!(
            "<title>{title}</title><script type=application/ld+json>{data}</script><main><div><h1>{title}</h1>
            <div class=rating>Write the first review of {title}</div>€ <span class=now>{id},10</span> and <span class=barred>€ 1{},00</span></div>
            <p>The {title} has been oiled and tried by our own people in the yard, and comes in a box.</p></main>",
            id - 50
        ))
    });
    let site = tour
        .await
        .open("/items")
        .open("/p/101")
        .open("/p/102")
        .compile()
        .await;
    let record = site.data("get_product", json!({"id": 109})).await;
    assert!(
        record["price"].is_null() && record["rating"].is_null(),
        "{record}"
    );
    assert_contains(&record["text"], "109,10");
}

#[tokio::test]
async fn an_article_that_wraps_each_paragraph_keeps_them_as_its_text() {
    let tour = Tour::of(|r| {
        let Some(Item { title, .. }) = r.path().strip_prefix("/a/").and_then(by_id) else {
            return page(
                "Items",
                &cards_to(&stock(), |item| format!("/a/{}", item.id)),
            );
        };
        let data = json!({"@type": "NewsArticle", "headline": title});
        let body = each(|Item { id, craft, .. }| {
            format!(
            "<div class=passage><p class=lead>Of {title} and {craft}.</p><p class=rest>{title} was said by {id} people
            that nobody had seen the like in all of their years, <b class=loud>{craft}</b> or no.</p></div>"
        )
        });
        Reply::html(format!(
            "<title>{title}</title><script type=application/ld+json>{data}</script><main><h1>{title}</h1>
            <video><p>To watch this film about {title}, switch on scripts, and consider getting a newer browser.</p></video>{body}</main>"
        ))
    });
    let site = tour
        .await
        .open("/items")
        .open("/a/101")
        .open("/a/102")
        .compile()
        .await;
    let record = site.data("get_article", json!({"id": 109})).await;
    assert_contains(&record["text"], "said by 135 people");
    assert!(!record.to_string().contains("To watch"), "{record}");
}

#[tokio::test]
async fn offers_with_a_form_each_are_rows_beside_a_longer_menu() {
    let offers = each(
        |Item {
             id, title, craft, ..
         }| {
            format!(
        "<article class=offer><h4>Sold by {craft}</h4><h3>{title}</h3><span class=sum>{id},00 €</span>
        <p>Mill Lane {id}, 18055 Rostock</p><div><button>Picture {id}</button></div><form><textarea></textarea></form></article>"
    )
        },
    );
    let menu = each(|Item { id, title, .. }| {
        format!(
            "<li class=entry><a class=label href=/c/{id}>All about the {title} and its like</a>"
        )
    });
    let rows = rows_of(format!(
        "<ul class=navigation-2>{}</ul><div>{offers}</div>",
        menu.repeat(6)
    ))
    .await;
    let found = ["title", "price", "place"].map(|name| &rows[8][name]);
    assert_eq!(
        found,
        ["Basalt sextant", "109,00 €", "Mill Lane 109, 18055 Rostock"]
    );
    assert!(!rows.to_string().contains("Picture"));
}
