//! Invented records, and plain ways for a site to show them.

use serde_json::{Value, json};

use crate::support::Reply;

#[derive(Clone)]
pub struct Item {
    pub id: usize,
    pub title: String,
    pub craft: &'static str,
    pub serial: String,
}

pub const CRAFTS: [&str; 3] = ["joinery", "glazing", "soldering"];
pub const PAGE: usize = 10;

/// Thirty-five items, of which seven are kilns and five are amber.
pub fn stock() -> Vec<Item> {
    let kinds = ["kiln", "loom", "easel", "sextant", "lantern"];
    let makes = [
        "Amber", "Basalt", "Cedar", "Ebony", "Flint", "Ivory", "Walnut",
    ];
    let item = |n: usize| Item {
        id: 101 + n,
        title: format!("{} {}", makes[n % 7], kinds[n % 5]),
        craft: CRAFTS[n % 3],
        serial: format!("SN{}", 500_000 + n * 7919),
    };
    (0..35).map(item).collect()
}

pub fn matching(word: Option<String>) -> Vec<Item> {
    let word = word.unwrap_or_default().to_lowercase();
    let mut items = stock();
    items.retain(|item| item.title.to_lowercase().contains(&word));
    items
}

pub fn by_id(id: &str) -> Option<Item> {
    stock().into_iter().find(|item| item.id.to_string() == id)
}

/// One page of items.
pub fn from(items: &[Item], offset: usize) -> &[Item] {
    &items[offset.min(items.len())..(offset + PAGE).min(items.len())]
}

pub fn number(text: Option<String>, otherwise: usize) -> usize {
    text.and_then(|text| text.parse().ok()).unwrap_or(otherwise)
}

pub fn titles(items: &[Item]) -> Vec<String> {
    items.iter().map(|item| item.title.clone()).collect()
}

pub fn rows(items: &[Item]) -> Value {
    let row = |item: &Item| json!({"id": item.id, "title": item.title, "craft": item.craft});
    items.iter().map(row).collect()
}

/// A list in which each item links to `link(item)`.
pub fn cards_to(items: &[Item], link: impl Fn(&Item) -> String) -> String {
    let card = |item: &Item| {
        format!(
            "<li class=card><h3><a href='{}'>{}</a></h3><span class=category>{}</span></li>",
            link(item),
            item.title,
            item.craft
        )
    };
    format!(
        "<ul class=cards>{}</ul>",
        items.iter().map(card).collect::<String>()
    )
}

pub fn cards(items: &[Item]) -> String {
    cards_to(items, |item| format!("/items/{}", item.id))
}

pub fn layout(title: &str, main: &str) -> String {
    format!(
        "<!doctype html><title>{title}</title><nav><a href='/'>Front desk</a></nav>
        <main><h1>{title}</h1>{main}</main>
        <footer>All of these things were invented, and so was the workshop that keeps them.</footer>"
    )
}

pub fn page(title: &str, main: &str) -> Reply {
    Reply::html(layout(title, main))
}

/// A page that scripts would fill.
pub fn shell() -> Reply {
    Reply::html(
        "<!doctype html><title>Stock</title><div id=app></div><script src=/app.js></script>",
    )
}

pub fn missing() -> Reply {
    page("Not found", "").status(404)
}

impl Item {
    pub fn slug(&self) -> String {
        self.title.to_lowercase().replace(' ', "-")
    }

    pub fn record(&self) -> Value {
        json!({"id": self.id, "title": self.title, "craft": self.craft, "serial": self.serial})
    }

    pub fn page(&self) -> Reply {
        let facts = format!(
            "<dl><dt>Serial</dt><dd>{}</dd><dt>Craft</dt><dd>{}</dd></dl><p>The <b>{}</b> is on the shelf.</p>",
            self.serial, self.craft, self.title
        );
        page(&self.title, &facts)
    }
}
