//! The drift suite. Each change is made to a fresh copy of the compiled shop, and its outcome is
//! judged by comparing the tools' answers with what the shop holds.

use super::shop::{Kind, Quirk, Shop, item};
use super::*;
use Outcome::*;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Outcome {
    /// The check passes, and the data is right.
    Survived,
    /// The check fails, and after `refresh --accept` it passes and the data is right.
    Repaired,
    /// The check fails, and a refresh leaves the tool as it was.
    Detected,
    /// As `Detected`, and the tool is marked.
    Vanished,
}

/// What it is, how to make it, and what becomes of `find` and of `open`.
type Change = (&'static str, fn(&mut Shop), [Outcome; 2]);

#[rustfmt::skip]
const OF_CARDS: &[Change] = &[
    ("pages moved", |s| s.path = "/stock/things", [Repaired, Repaired]),
    ("classes renamed", |s| s.classes = ["grid", "tile", "trade", "mass"], [Repaired, Survived]),
    ("two classes swapped", |s| s.classes.swap(2, 3), [Repaired, Survived]),
    ("label renamed", |s| s.serial_label = "Inventory number", [Survived, Repaired]),
    ("error page with 200", |s| s.quirks.push(Quirk::Broken), [Detected, Survived]),
    ("other rows of the same shape", |s| s.quirks.push(Quirk::Staff), [Detected, Survived]),
    ("pages shortened, and numbered otherwise", |s| (s.position, s.size) = ("offset", 7), [Repaired, Survived]),
    ("redesigned, with another default order", redesign, [Repaired, Survived]),
    ("records removed", |s| s.quirks.push(Quirk::NoRecords), [Detected, Vanished]),
];

#[rustfmt::skip]
const OF_A_TABLE: &[Change] = &[
    ("columns reordered", |s| s.order = [2, 0, 1], [Survived, Survived]),
    ("headings renamed", |s| s.headings = ["Name", "Trade", "Mass"], [Repaired, Survived]),
    ("table turned into cards", |s| s.kind = Kind::Cards, [Repaired, Survived]),
    ("page numbers turned into offsets", |s| s.position = "offset", [Repaired, Survived]),
    ("HTML replaced by an API", |s| s.kind = Kind::Rest, [Repaired, Detected]),
];

#[rustfmt::skip]
const OF_AN_API: &[Change] = &[
    ("endpoint moved", |s| s.api = "/api/v2/products".into(), [Repaired, Repaired]),
    ("parameters renamed", |s| (s.q, s.craft) = ("term", "trade"), [Repaired, Survived]),
    ("parameter silently ignored", |s| s.craft = "", [Detected, Survived]),
    ("JSON field renamed", |s| s.title_key = "label", [Repaired, Repaired]),
    ("rows wrapped", |s| s.quirks.push(Quirk::Wrapped), [Repaired, Survived]),
    ("numbers turned into text", |s| s.quirks.push(Quirk::TextIds), [Survived, Repaired]),
    ("page numbers turned into cursors", |s| (s.position, s.size) = ("after", 8), [Repaired, Survived]),
    ("token added", |s| s.quirks.push(Quirk::Token), [Repaired, Repaired]),
    ("GET turned into POST", |s| s.quirks.push(Quirk::Posts), [Repaired, Survived]),
    ("endpoint moved, and of other things", sell_other_things, [Detected, Detected]),
    ("field renamed, with a new unit", weigh_in_milligrams, [Detected, Detected]),
];

#[rustfmt::skip]
const OF_GRAPHQL: &[Change] = &[
    ("hash rotated", |s| s.hash = 'b', [Repaired, Repaired]),
    ("hash rotated, and all content new", |s| (s.hash, s.items) = ('b', (20..38).map(item).collect()), [Repaired, Repaired]),
];

#[rustfmt::skip]
const OF_CONTENT: &[Change] = &[
    ("rows added at the top", |s| s.items = (18..33).chain(0..18).map(item).collect(), [Survived; 2]),
    ("the opened records deleted", |s| s.items = (4..9).chain(11..17).map(item).collect(), [Survived; 2]),
    ("rows reordered", |s| s.items.reverse(), [Survived; 2]),
    ("values edited", |s| s.items.iter_mut().for_each(|i| (i.weight, i.title) = (i.id, i.title.replace("l", "ll"))), [Survived; 2]),
    ("every record replaced", |s| s.items = (60..78).map(item).collect(), [Survived; 2]),
];

fn redesign(shop: &mut Shop) {
    shop.classes[1] = "tile";
    shop.quirks.push(Quirk::Sorted);
}

fn sell_other_things(shop: &mut Shop) {
    shop.api = "/api/v2/products".into();
    for (n, item) in shop.items.iter_mut().enumerate() {
        *item = Item {
            id: item.id,
            ..super::shop::item(n + 61)
        };
    }
}

fn weigh_in_milligrams(shop: &mut Shop) {
    shop.title_key = "label";
    shop.items.iter_mut().for_each(|item| item.weight *= 1000);
}

#[tokio::test]
async fn changes_of_cards() {
    undergo(Kind::Cards, &[OF_CARDS, OF_CONTENT].concat()).await;
}

#[tokio::test]
async fn changes_of_a_table() {
    undergo(Kind::Table, OF_A_TABLE).await;
}

#[tokio::test]
async fn changes_of_an_api() {
    undergo(Kind::Rest, &[OF_AN_API, OF_CONTENT].concat()).await;
}

#[tokio::test]
async fn changes_of_graphql() {
    undergo(Kind::GraphQl, OF_GRAPHQL).await;
}

async fn undergo(kind: Kind, changes: &[Change]) {
    let site = Compiled::new(kind).await;
    for name in TOOLS {
        assert_eq!(site.wrong_data(name).await, None, "{}", site.spec());
    }
    let mut faults = Vec::new();
    for (what, change, expected) in changes {
        site.start_over(change);
        match outcomes(&site).await {
            (found, report) if found == expected.map(Ok) => {
                // That order is the old one only by chance.
                assert!(!tool(&report, "find").to_string().contains("rating"));
            }
            (found, report) => faults.push(format!("{what}: {found:?}\n{report}")),
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

/// What became of each tool, or else what no change may lead to. And the last report.
async fn outcomes(site: &Compiled) -> (Vec<Result<Outcome, String>>, Value) {
    let (before, checked) = (site.spec(), site.check().await.json());
    let (mut report, mut rechecked) = (checked.clone(), checked.clone());
    if checked.get("error").is_some() {
        report = site.refresh(&["--accept", "--json"]).await.json();
        rechecked = site.check().await.json();
    }
    let after = site.spec();
    let mut outcomes = Vec::new();
    for name in TOOLS {
        let statuses =
            [&checked, &report, &rechecked].map(|d| tool(d, name)["status"].as_str().unwrap());
        let mut now = tool(&after, name).clone();
        let is_marked = now
            .as_object_mut()
            .unwrap()
            .shift_remove("vanished")
            .is_some();
        let is_untouched = now == *tool(&before, name);
        let outcome = match (statuses, is_marked) {
            (["ok", "ok", "ok"], false) if is_untouched => Ok(Survived),
            (["drifted", "repaired", "ok"], false) => Ok(Repaired),
            (["drifted", "drifted", "drifted"], false) if is_untouched => Ok(Detected),
            (["drifted", "vanished", "drifted"], true) if is_untouched => Ok(Vanished),
            _ => Err(format!("{name} was {statuses:?}, and is {now}")),
        };
        outcomes.push(match outcome {
            Ok(Survived | Repaired) => site.wrong_data(name).await.map_or(outcome, Err),
            outcome => outcome,
        });
    }
    (outcomes, report)
}

const TOOLS: [&str; 2] = ["find", "open"];
