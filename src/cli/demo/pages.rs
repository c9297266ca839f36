//! The sample site's pages. It is an ordinary site: nothing in it is made for wma.

use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::{Value, json};

/// A status, a content type and a body.
pub type Page = (u16, &'static str, String);

pub fn get(path: &str, query: &str) -> Page {
    let param = |key: &str| {
        let found = form_urlencoded::parse(query.as_bytes()).find(|(name, _)| name == key);
        found
            .map(|(_, value)| value.into_owned())
            .unwrap_or_default()
    };
    let seed = SEEDS
        .iter()
        .find(|seed| path == format!("/seeds/{}", seed.id));
    match (path, seed) {
        (_, Some(seed)) => detail(seed),
        ("/" | "/seeds", _) => listing(
            &param("q"),
            &param("kind"),
            param("page").parse().unwrap_or(1),
        ),
        ("/workshops", _) => html(200, "Workshops", fixture!("workshops.html")),
        ("/workshops.js", _) => (200, "text/javascript", fixture!("workshops.js").to_owned()),
        ("/api/workshops", _) => workshops(&param("season")),
        ("/suggestions", _) => html(200, "Suggest a variety", fixture!("suggestions.html")),
        _ => html(404, "Not found", "<p>There is no such page.</p>"),
    }
}

pub fn thanks() -> Page {
    html(200, "Thank you", "<p>Your suggestion was added.</p>")
}

#[derive(Deserialize)]
struct Seed {
    id: u32,
    name: String,
    kind: String,
    days: u32,
    sow: String,
    packets: u32,
    summary: String,
    advice: String,
}

fn listing(words: &str, kind: &str, page: usize) -> Page {
    let matches = |seed: &&Seed| {
        seed.name.to_lowercase().contains(&words.to_lowercase())
            && (kind.is_empty() || seed.kind == kind)
    };
    let found: Vec<&Seed> = SEEDS.iter().filter(matches).collect();
    let mut pages = found.chunks(PAGE_SIZE).skip(page.saturating_sub(1));
    let cards: String = pages
        .next()
        .unwrap_or_default()
        .iter()
        .map(|seed| card(seed))
        .collect();
    let mut main = format!(
        "{}<ul class=\"seeds\">{cards}</ul>",
        search_form(words, kind)
    );
    if cards.is_empty() {
        main += "<p>No seeds match.</p>";
    }
    if pages.next().is_some() {
        let next = (page + 1).to_string();
        let pairs = [("q", words), ("kind", kind), ("page", &next)];
        let mut query = form_urlencoded::Serializer::new(String::new());
        query.extend_pairs(pairs.into_iter().filter(|(_, value)| !value.is_empty()));
        let query = escape(&query.finish());
        main +=
            &format!(r#"<nav class="pager"><a rel="next" href="/seeds?{query}">Next</a></nav>"#);
    }
    html(200, "Seeds", &main)
}

fn search_form(words: &str, kind: &str) -> String {
    let option = |name| {
        let selected = if name == kind { " selected" } else { "" };
        format!("<option{selected}>{name}</option>")
    };
    format!(
        r#"<form action="/seeds" role="search">
          <label>Search seeds <input type="search" name="q" value="{}"></label>
          <label>Kind <select name="kind"><option value="">Any kind</option>{}</select></label>
          <button>Search</button>
        </form>"#,
        escape(words),
        ["Vegetable", "Fruit", "Herb", "Flower"]
            .map(option)
            .concat(),
    )
}

fn card(seed: &Seed) -> String {
    let Seed {
        id,
        name,
        kind,
        summary,
        ..
    } = seed;
    format!(
        r#"<li class="seed"><h2><a href="/seeds/{id}">{name}</a></h2>
        <span class="kind">{kind}</span> <p class="summary">{summary}</p></li>"#
    )
}

fn detail(seed: &Seed) -> Page {
    let Seed {
        name,
        kind,
        days,
        sow,
        packets,
        summary,
        advice,
        ..
    } = seed;
    let main = format!(
        "<dl><dt>Kind</dt><dd>{kind}</dd><dt>Sow in</dt><dd>{sow}</dd>\
         <dt>Days to harvest</dt><dd>{days}</dd><dt>Packets left</dt><dd>{packets}</dd></dl>\
         <p>{summary}</p><h2>Growing it</h2><p>{advice}</p>"
    );
    html(200, name, &main)
}

fn workshops(season: &str) -> Page {
    let mut all: Vec<Value> = serde_json::from_str(fixture!("workshops.json")).expect("valid JSON");
    all.retain(|workshop| season.is_empty() || workshop["season"] == season);
    (
        200,
        "application/json",
        json!({"workshops": all}).to_string(),
    )
}

fn html(status: u16, title: &str, main: &str) -> Page {
    let page = fixture!("layout.html")
        .replace("{title}", title)
        .replace("{main}", main);
    (status, "text/html; charset=utf-8", page)
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('"', "&quot;")
}

macro_rules! fixture {
    ($name:literal) => {
        include_str!(concat!("../../../fixtures/demo/", $name))
    };
}
use fixture;

static SEEDS: LazyLock<Vec<Seed>> =
    LazyLock::new(|| serde_json::from_str(fixture!("seeds.json")).expect("valid JSON"));

const PAGE_SIZE: usize = 6;
