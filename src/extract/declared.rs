//! What a page declares of its subject for machines: JSON-LD, microdata, Open Graph and its
//! framework's state.

use std::sync::LazyLock;

use regex::Regex;
use scraper::{ElementRef, Html};
use serde_json::{Map, Value, json};

use super::dom;
use crate::text::words::{listed, words};

/// The subjects that wma reads. A recipe may be declared as an article too, so it comes first.
pub const SUBJECTS: [&str; 5] = ["recipe", "product", "job", "event", "article"];

/// What a page says that it is about.
pub fn subject(document: &Html) -> Option<&'static str> {
    let all = entities(document);
    let is_declared = |subject: &&str| !own(&all, subject, document).is_empty();
    SUBJECTS.into_iter().find(is_declared)
}

/// Each description of the page's own subject, in schema.org's terms, the fullest kind first.
pub fn descriptions(subject: &str, document: &Html) -> Vec<Value> {
    let all = entities(document);
    own(&all, subject, document).into_iter().cloned().collect()
}

/// A page may describe other things of its kind too, so a name must be in its title or heading.
fn own<'a>(all: &'a [Value], subject: &str, document: &Html) -> Vec<&'a Value> {
    let headings = dom::tagged(document.root_element(), &["title", "h1"]).take(MOST_HEADINGS);
    let headed: Vec<String> = headings.flat_map(|e| words(&dom::text(e))).collect();
    let is_headed = |entity: &Value| {
        let name = entity["headline"].as_str().or(entity["name"].as_str());
        let own = words(name.unwrap_or_default());
        own.iter().filter(|word| headed.contains(word)).count() * 2 > own.len()
    };
    let of_kind: Vec<&Value> = all.iter().filter(|e| is_a(e, subject)).collect();
    let mut found: Vec<&Value> = of_kind.iter().copied().filter(|e| is_headed(e)).collect();
    found.dedup_by_key(|entity| entity.get(SOURCE).cloned());
    // A rating may be declared apart, under the same id.
    let id = found.first().and_then(|entity| entity.get("@id"));
    let is_more = |e: &&Value| id.is_some() && e.get("@id") == id && e.get("name").is_none();
    found.extend(all.iter().filter(is_more));
    if !found.is_empty() {
        found.extend(
            all.iter()
                .filter(|e| e[SOURCE] == "state" && !is_a(e, subject)),
        );
    }
    found
}

fn is_a(entity: &Value, subject: &str) -> bool {
    let types = super::json::leaves(&entity["@type"]);
    let mut names = types
        .into_iter()
        .filter_map(|own| own.as_str()?.rsplit('/').next());
    names.any(|name| match subject {
        "product" => listed("Product product ProductGroup Book Car Vehicle", name),
        "job" => name == "JobPosting",
        "article" => name.ends_with("Article") || name.ends_with("BlogPosting"),
        other => name.eq_ignore_ascii_case(other),
    })
}

fn entities(document: &Html) -> Vec<Value> {
    let (mut linked, mut marked, mut tags) = (Vec::new(), Vec::new(), Map::new());
    for element in document.root_element().descendent_elements() {
        if element.attr("type") == Some("application/ld+json") {
            // Sites leave line breaks in their strings, and wrap the whole as XHTML asks.
            let text = String::from_iter(element.text()).replace(char::is_control, " ");
            let text = CDATA.replace_all(&text, "");
            flatten(serde_json::from_str(&text).unwrap_or_default(), &mut linked);
        } else if let Some(kind) = element.attr("itemtype") {
            let mut entity = json!({"@type": kind, SOURCE: "microdata"});
            if marked.len() < MOST_ENTITIES && SUBJECTS.iter().any(|own| is_a(&entity, own)) {
                add_properties(element, &mut entity);
                marked.push(entity);
            }
        } else if let Some((name, value)) = element.attr("property").zip(element.attr("content")) {
            tags.entry(name).or_insert(value.into());
        }
    }
    linked.truncate(MOST_ENTITIES);
    let people = linked.clone();
    let authors = linked.iter_mut().filter_map(|own| own.get_mut("author"));
    let authors = authors.flat_map(|own| match own {
        Value::Array(several) => several.as_mut_slice(),
        one => std::slice::from_mut(one),
    });
    for author in authors.take(MOST_ENTITIES) {
        let is_it = |e: &&Value| author.get("@id").is_some() && e.get("@id") == author.get("@id");
        if let Some(person) = people.iter().find(is_it) {
            author.clone_from(person);
        }
    }
    let state = Vec::from_iter(super::embedded::description(document));
    [linked, marked, vec![open_graph(&tags.into())], state].concat()
}

fn flatten(mut value: Value, found: &mut Vec<Value>) {
    if let Value::Array(items) = value {
        return items.into_iter().for_each(|item| flatten(item, found));
    }
    let Some(members) = value.as_object_mut() else {
        return;
    };
    let inner = ["@graph", "mainEntity"].map(|key| members.shift_remove(key));
    found.push(value);
    inner
        .into_iter()
        .flatten()
        .for_each(|own| flatten(own, found));
}

fn add_properties(scope: ElementRef<'_>, entity: &mut Value) {
    for element in scope.child_elements() {
        let is_scope = element.attr("itemscope").is_some();
        let is_wanted = |name: &&str| entity.get(name).is_none() || listed(REPEATED, name);
        if let Some(name) = element.attr("itemprop").filter(is_wanted) {
            let given = ["content", "datetime"]
                .iter()
                .find_map(|own| element.attr(own));
            let link = element.attr("href").filter(|_| dom::tag(element) == "link");
            let mut value = match given.or(link) {
                _ if is_scope => json!({}),
                // A code is looked up as the page prints it.
                Some(value) if name != "sku" || dom::text(element).is_empty() => value.into(),
                _ => super::shown::text(element).into(),
            };
            if is_scope {
                add_properties(element, &mut value);
            }
            match &mut entity[name] {
                Value::Array(all) => all.push(value),
                first if listed(REPEATED, name) => *first = json!([value]),
                first => *first = value,
            }
        }
        if !is_scope {
            add_properties(element, entity);
        }
    }
}

/// Any page may call itself an article. One that has a date is one.
fn open_graph(tags: &Value) -> Value {
    let either = |name: &str| {
        let own = ["product", "og"].map(|space| &tags[format!("{space}:{name}")]);
        own.into_iter().find(|value| !value.is_null())
    };
    let published = &tags["article:published_time"];
    let kind = match tags["og:type"].as_str() {
        Some("product" | "og:product" | "product.item") => "Product",
        Some("article") if !published.is_null() => "Article",
        _ => "",
    };
    json!({
        "@type": kind, SOURCE: "og", "name": tags["og:title"], "datePublished": published,
        "offers": {"price": either("price:amount"), "priceCurrency": either("price:currency")},
    })
}

/// The member that says how an entity was declared. JSON-LD has none.
pub const SOURCE: &str = "@source";
/// Of any other property in microdata, the first value counts.
const REPEATED: &str = "recipeIngredient author offers";
static CDATA: LazyLock<Regex> =
    LazyLock::new(|| super::walls::pattern(r"^[\s/*]*<!\[CDATA\[[\s/*]*|[\s/*]*\]\]>[\s/*]*$"));
const MOST_ENTITIES: usize = 100;
const MOST_HEADINGS: usize = 4;
