//! A page's subject in the state that its framework embeds, put in schema.org's terms.

use scraper::Html;
use serde_json::{Map, Value, json};

use super::{dom, formats};
use crate::text::words::words;

/// The fullest object that is named as the page is headed. One with a price is a product.
pub fn description(document: &Html) -> Option<Value> {
    let root = document.root_element();
    let heading = words(&dom::text(dom::tagged(root, &["h1"]).next()?));
    let scripts =
        dom::tagged(root, &["script"]).filter(|e| e.attr("type") != Some("application/ld+json"));
    let texts = scripts.map(|script| String::from_iter(script.text()));
    let longest_word = heading
        .iter()
        .filter(|word| word.is_ascii())
        .max_by_key(|word| word.len());
    let may_have_it =
        |text: &String| longest_word.is_none_or(|word| text.to_ascii_lowercase().contains(word));
    let states = texts
        .filter(may_have_it)
        .take(MOST_SCRIPTS)
        .filter_map(|text| formats::in_script(&text));
    let mut found = Vec::new();
    states.for_each(|state| gather(&state, &heading, &mut found));
    let size = |entity: &Value| super::json::leaves(entity).len();
    found
        .into_iter()
        .rev()
        .max_by_key(size)
        .filter(|_| !heading.is_empty())
}

fn gather(value: &Value, heading: &[String], found: &mut Vec<Value>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| gather(item, heading, found)),
        Value::Object(members) => {
            let name = member(members, "name title headline productname").and_then(Value::as_str);
            if let Some(name) =
                name.filter(|name| name.len() <= LONGEST_NAME && words(name) == heading)
            {
                found.push(described(name, members));
            }
            members
                .values()
                .for_each(|inner| gather(inner, heading, found));
        }
        _ => {}
    }
}

fn described(name: &str, members: &Map<String, Value>) -> Value {
    let priced = member(members, PRICES);
    let amount = priced.and_then(Value::as_object);
    let price = amount.map_or(priced, |inner| member(inner, AMOUNTS));
    let currency = [amount, Some(members)]
        .into_iter()
        .flatten()
        .find_map(|own| member(own, "currency currencycode"));
    json!({
        "@type": price.map(|_| "Product"), super::declared::SOURCE: "state", "name": name,
        "offers": {"price": price, "priceCurrency": currency},
        "brand": member(members, "brand brandname"), "sku": member(members, "sku"),
        "aggregateRating": {"ratingValue": member(members, "averagerating rating")},
        "author": member(members, "author authors"),
        "datePublished": member(members, "datepublished publishedat publishdate"),
    })
}

/// The first of some members that an object has, however their names are spelt.
fn member<'a>(members: &'a Map<String, Value>, names: &str) -> Option<&'a Value> {
    names.split(' ').find_map(|name| {
        let is_it = |key: &str| {
            key.len() >= name.len()
                && key.len() <= name.len() + 2
                && key.replace('_', "").eq_ignore_ascii_case(name)
        };
        members
            .iter()
            .find(|(key, value)| is_it(key) && !value.is_null())
            .map(|(_, value)| value)
    })
}

const PRICES: &str = "currentprice saleprice finalprice price";
const AMOUNTS: &str = "current amount value";
const MOST_SCRIPTS: usize = 20;
const LONGEST_NAME: usize = 400;
