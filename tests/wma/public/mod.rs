//! Sites as they behave on the public web.

mod books;
mod first_tries;
mod logins;
mod manners;
mod news;
mod shop;

use serde_json::{Value, json};

use crate::support::{Reply, Request, Web};

/// The same invented things stand for products, books and stories.
#[derive(Clone)]
struct Thing {
    id: usize,
    title: String,
    kind: &'static str,
    cents: usize,
}

impl Thing {
    fn all(count: usize) -> Vec<Self> {
        let make = |at: usize| Self {
            id: 1000 + at * 7,
            title: format!(
                "{} {} of {}",
                SHADES[at % 11],
                OBJECTS[at % 13],
                PLACES[at % 7]
            ),
            kind: KINDS[at * at % 23 % KINDS.len()],
            cents: 1005 + at * 731 % 4900,
        };
        (0..count).map(make).collect()
    }

    fn matching(count: usize, words: &str) -> Vec<Self> {
        let mut all = Self::all(count);
        all.retain(|thing| {
            words
                .split_whitespace()
                .all(|word| thing.title.to_lowercase().contains(&word.to_lowercase()))
        });
        all
    }

    fn slug(&self) -> String {
        self.title.to_lowercase().replace(' ', "-")
    }

    fn price(&self) -> String {
        format!("{}.{:02}", self.cents / 100, self.cents % 100)
    }

    fn prose(&self) -> String {
        format!(
            "The {} was first seen in the year {}, and those who know it have spoken well of it ever since.",
            self.title,
            self.id + 600
        )
    }
}

/// A hosted search: a POST with a public key, answered in pages from 0.
fn hosted_search(request: &Request, count: usize, hit: impl Fn(&Thing) -> Value) -> Reply {
    let asked: Value = serde_json::from_str(&request.body).unwrap_or_default();
    if request.query("x-finder-api-key").as_deref() != Some(SEARCH_KEY) {
        return open(Reply::json(json!({"message": "Invalid API key", "status": 403})).status(403));
    }
    let query = asked["query"].as_str().unwrap_or_default();
    let [page, size] = [("page", 0), ("hitsPerPage", 20)]
        .map(|(key, usual)| asked[key].as_u64().unwrap_or(usual) as usize);
    let found = Thing::matching(count, query);
    let hits: Vec<Value> = found.iter().skip(page * size).take(size).map(hit).collect();
    open(Reply::json(json!({
        "hits": hits, "nbHits": found.len(), "page": page, "nbPages": found.len().div_ceil(size.max(1)),
        "hitsPerPage": size, "exhaustiveNbHits": true, "query": query, "processingTimeMS": 2,
    })))
}

/// Lets any page read an answer.
fn open(reply: Reply) -> Reply {
    reply.header("access-control-allow-origin", "*").header(
        "access-control-allow-headers",
        "content-type, authorization",
    )
}

fn missing() -> Reply {
    Reply::html("<title>404 Not Found</title><h1>Not Found</h1>").status(404)
}

fn script(code: impl Into<String>) -> Reply {
    Reply::new("text/javascript", code.into()).header("cache-control", "max-age=3600")
}

/// A captured site.
struct Captured<'a> {
    web: &'a Web,
    report: Value,
    tools: Vec<Value>,
}

impl<'a> Captured<'a> {
    async fn at(web: &'a Web, url: &str, options: &[&str]) -> Self {
        let began = std::time::Instant::now();
        let run = web
            .run(&[&[url, "--id", "site", "--json"], options].concat(), "")
            .await;
        // Read with `--show-output`: a time is no assertion.
        println!("{url} took {} s", began.elapsed().as_secs());
        let report = run.succeeded().json();
        let spec: Value = serde_json::from_str(&web.workspace.read("site.wma.json")).unwrap();
        let mut tools = spec["tools"].as_array().unwrap().clone();
        tools.retain(|tool| tool["enabled"] == true);
        Self { web, report, tools }
    }

    /// The first proved tool whose name begins so.
    #[track_caller]
    fn proved(&self, start: &str) -> &Value {
        let is_it = |tool: &&Value| {
            tool["name"].as_str().unwrap().starts_with(start)
                && tool["proof"]["verdict"] == "proved"
        };
        self.tools
            .iter()
            .find(is_it)
            .unwrap_or_else(|| panic!("no proved {start} in {}", self.report))
    }

    #[track_caller]
    fn named(&self, name: &str) -> &Value {
        let tool = self
            .tools
            .iter()
            .find(|tool| tool["name"] == name)
            .unwrap_or_else(|| panic!("no {name} in {}", self.report));
        assert_eq!(tool["proof"]["verdict"], "proved");
        tool
    }

    async fn call(&self, tool: &Value, arguments: &[&str]) -> Value {
        let call = [&["call", "site", tool["name"].as_str().unwrap()], arguments].concat();
        self.web.run(&call, "").await.succeeded().json()
    }

    /// Calls a record's tool with the field of a row that its one argument is named for.
    async fn open(&self, tool: &Value, row: &Value) -> Value {
        let params = tool["params"].as_object().unwrap();
        let (name, _) = params
            .iter()
            .find(|(_, param)| param["required"] == true)
            .unwrap();
        let id = row
            .get(name)
            .unwrap_or_else(|| panic!("no {name} in {row}"));
        let argument = format!(
            "{name}={}",
            id.as_str().map_or(id.to_string(), str::to_owned)
        );
        self.call(tool, &[&argument]).await["data"].take()
    }
}

fn titles(result: &Value) -> Vec<&str> {
    let rows = result["data"].as_array().unwrap().iter();
    rows.map(|row| row["title"].as_str().unwrap()).collect()
}

const SEARCH_KEY: &str = "28f0e1ec37a5e792e6845e67da5f20dd";
const SHADES: [&str; 11] = [
    "Amber", "Brisk", "Copper", "Dusty", "Early", "Faded", "Gilded", "Hollow", "Ivory", "Jade",
    "Knotted",
];
const OBJECTS: [&str; 13] = [
    "Lantern", "Meadow", "Needle", "Orchard", "Pitcher", "Quilt", "Ribbon", "Saddle", "Thimble",
    "Urn", "Violin", "Wagon", "Yarn",
];
const PLACES: [&str; 7] = [
    "Arden", "Belmont", "Corinth", "Dunmore", "Elsinore", "Fenwick", "Galway",
];
const KINDS: [&str; 12] = [
    "Travel", "Mystery", "History", "Poetry", "Science", "Music", "Humor", "Fantasy", "Cooking",
    "Sports", "Art", "Crime",
];
