//! What a page says by raised digits, strokes, icons and classes.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::json;

use super::*;
use crate::compiler::stock::*;
use crate::support::assert_contains;

fn shelf(extra: impl Fn(usize) -> String) -> String {
    let card = |(n, item): (usize, &Item)| {
        format!(
            "<li class=ware><a href=/items/{}>{}</a> {}</li>",
            item.id,
            item.title,
            extra(n)
        )
    };
    layout(
        "Items",
        &format!("<ul>{}</ul>", each(stock()[..6].iter().enumerate(), card)),
    )
}

#[tokio::test]
async fn a_value_keeps_what_its_marks_say() {
    let star = |class: &str, count| format!("<i class='{class}'></i>").repeat(count);
    let cases = [
        ("£7<sup>45</sup>".to_owned(), "£7.45"),
        (
            "<b>1.207</b><span class=c>45</span> €".to_owned(),
            "1.207,45 €",
        ),
        ("2<sup>10</sup> bytes".to_owned(), "2¹⁰ bytes"),
        ("<s>£9</s> <ins>£7</ins>".to_owned(), "~~£9~~ £7"),
        (
            "<span style='text-decoration: line-through'>9</span> 7".to_owned(),
            "~~9~~ 7",
        ),
        (
            "a <del>red</del> <ins>blue</ins> jug".to_owned(),
            "a ~~red~~ ++blue++ jug",
        ),
        ("<b class=old-price>£9</b> <b>£7</b>".to_owned(), "~~£9~~ £7"),
        ("<b class=old-price>£9</b>".to_owned(), "£9"),
        ("<i class='star s1' style=color:gold></i><i class='star s2' style=color:gold></i><i class='star s3'></i>".to_owned(), "★★☆"),
        ("<img src=/a.png alt=Fired>".to_owned(), "Fired"),
        ("<svg><title>Glazed</title></svg>".to_owned(), "Glazed"),
        ("<i class='fa fa-check'></i>".to_owned(), "✓"),
        ("<i class='bi bi-x-circle'></i> Lid".to_owned(), "✗ Lid"),
        (
            "<input type=checkbox disabled checked> Wedge".to_owned(),
            "☑ Wedge",
        ),
        (
            star("fa fa-star", 3) + &star("fa fa-star-o", 2) + " (8)",
            "★★★☆☆ (8)",
        ),
        (star("star lit", 2) + &star("star", 3), "★★☆☆☆"),
        (
            format!("<p class='rating Two'>{}</p>", star("icon-star", 5)),
            "Two",
        ),
        (
            "Jug <a href=/x title=Remove><i class='fa fa-times'></i></a>".to_owned(),
            "Jug",
        ),
    ];
    let page = each(&cases, |(markup, _)| {
        format!("<li><div>{markup}</div></li>")
    });
    let how = json!({"format": "html", "at": "li", "fields": {"value": {"at": "div"}}});
    let expected: Vec<&str> = cases.iter().map(|(_, text)| *text).collect();
    assert_eq!(
        column(&read(how, &page).await["data"], "value"),
        json!(expected)
    );
}

#[tokio::test]
async fn a_diff_keeps_its_old_and_new_lines_apart() {
    let page = "<p>Fire at <del>cone <b>six</b></del> <ins>cone ten</ins>.</p>\
        <div class=diff-box><p class=line-removed>slow</p><p class=line-added>fast</p></div>\
        <p class=added>in May</p><table><tr><td data-marker='+'></td><td>vent</td></tr></table>";
    let text =
        read(json!({"format": "html", "shape": "record"}), page).await["data"]["text"].take();
    assert_contains(&text, "Fire at ~~cone~~ **~~six~~** ++cone ten++.");
    assert_contains(&text, r"~~slow~~\n\n++fast++\n\nin May");
    assert_contains(&text, r"+\n\nvent");
}

#[tokio::test]
async fn raised_cents_stay_with_their_price() {
    let price = |n| {
        format!(
            "<p class=cost><span class=sign>£</span><span class=whole>{}</span><sup>4{n}</sup></p>",
            n + 7
        )
    };
    assert_eq!(compiled(shelf(price)).await[1]["price"], "£8.41");
    let price = |n| {
        format!(
            "<p class=price><span class=whole>{}</span><span class=part>,4{n}</span> <span class=unit>kr</span></p>",
            n + 7
        )
    };
    assert_eq!(compiled(shelf(price)).await[1]["price"], "8,41 kr");
}

#[tokio::test]
async fn a_price_that_is_struck_through_is_never_the_price() {
    let price = |is_sale: bool, n: usize| match is_sale && n == 2 {
        true => {
            "<p><del><span class=sum>£90</span></del> <ins><span class=sum>£60</span></ins></p>"
                .to_owned()
        }
        false => format!("<p><span class=sum>£{n}5</span></p>"),
    };
    let during = compiled(shelf(|n| price(true, n))).await;
    assert_eq!(during[2]["price"], "£60");

    let is_sale = Arc::new(AtomicBool::new(false));
    let flag = is_sale.clone();
    let tour =
        Tour::of(move |_| Reply::html(shelf(|n| price(flag.load(Ordering::SeqCst), n)))).await;
    let site = tour.open("/items").compile().await;
    is_sale.store(true, Ordering::SeqCst);
    assert_eq!(site.data("list_items", json!({})).await[2]["price"], "£60");
}

#[tokio::test]
async fn icons_in_rows_and_columns_are_fields() {
    let stars = |n: usize| {
        format!(
            "<span class=score>{}{}</span>",
            "<i class='fas fa-star'></i>".repeat(n % 3 + 1),
            "<i class='far fa-star'></i>".repeat(2 - n % 3)
        )
    };
    assert_eq!(compiled(shelf(stars)).await[1]["score"], "★★☆");

    let line = |item: &Item| {
        format!(
            "<tr><td>{}<td>{}<td><img src=/{1}.gif alt={}>",
            item.title,
            item.craft,
            ["Ja", "Nein"][item.id % 2]
        )
    };
    let table = format!(
        "<table><tr><th>Name<th>Craft<th>Fired{}</table>",
        each(&stock()[..4], line)
    );
    assert_eq!(
        column(&compiled(layout("Items", &table)).await, "fired"),
        json!(["Nein", "Ja", "Nein", "Ja"])
    );
}

#[tokio::test]
async fn rows_and_fields_outlast_the_state_that_all_were_captured_in() {
    let later = Arc::new(AtomicBool::new(false));
    let flag = later.clone();
    let tour = Tour::of(move |_| {
        let card = |item: &Item| {
            let state = if flag.load(Ordering::SeqCst) && item.id == 102 {
                "verkauft"
            } else {
                "lieferbar"
            };
            format!(
                "<div class='{state} ware'><a class=ware-name href=/items/{}>{}</a> <span class='status {state}'>{state}</span></div>",
                item.id, item.title
            )
        };
        page(
            "Items",
            &format!("<div>{}</div>", each(&stock()[..3], card)),
        )
    });
    let site = tour.await.open("/items").compile().await;
    later.store(true, Ordering::SeqCst);
    let rows = site.data("list_items", json!({})).await;
    assert_eq!(
        column(&rows, "status"),
        json!(["lieferbar", "verkauft", "lieferbar"])
    );
}

#[tokio::test]
async fn a_choice_is_named_without_its_count() {
    let links = "<a href=/items?craft=0>Joinery <span class=pill>12</span></a><a href=/items?craft=1>Glazing</a>";
    let options = "<form action=/items><select name=craft><option value=0>Joinery 12<option value=1>Glazing 31</select></form>";
    for choices in [links, options] {
        let tour = Tour::of(move |r| {
            let mut items = stock();
            items.retain(|item| {
                r.query("craft")
                    .is_none_or(|n| CRAFTS[number(Some(n), 0)] == item.craft)
            });
            page("Items", &format!("{choices}{}", cards(&items)))
        });
        let site = tour
            .await
            .open("/items")
            .open("/items?craft=1")
            .compile()
            .await;
        let rows = site.data("list_items", json!({"craft": "Joinery"})).await;
        assert_eq!(
            column(&rows, "category"),
            json!(vec!["joinery"; 12]),
            "{}",
            site.spec
        );
        assert_eq!(
            site.tool("list_items")["params"]["craft"]["wire"]["Joinery"],
            "0"
        );
    }
}
