//! A tiny shop with a listing and its records, which can be rebuilt while it runs.

use serde_json::{Value, json};

use crate::support::{Reply, Request};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Cards,
    Table,
    Rest,
    GraphQl,
}

#[derive(Clone)]
pub struct Item {
    pub id: usize,
    pub title: String,
    pub craft: &'static str,
    pub weight: usize,
    pub serial: String,
}

#[derive(Clone)]
pub struct Shop {
    pub kind: Kind,
    pub items: Vec<Item>,
    /// The listing's page, and its data in an app.
    pub path: &'static str,
    pub api: String,
    /// The names of parameters. With no name, the shop has no such control.
    pub q: &'static str,
    pub craft: &'static str,
    /// `page`, `offset` or `after`.
    pub position: &'static str,
    pub size: usize,
    /// The classes of a list, a card, its craft and its weight.
    pub classes: [&'static str; 4],
    /// The headings of the title, the craft and the weight, and the order that they come in.
    pub headings: [&'static str; 3],
    pub order: [usize; 3],
    pub serial_label: &'static str,
    pub title_key: &'static str,
    pub hash: char,
    pub quirks: Vec<Quirk>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Quirk {
    Wrapped,
    TextIds,
    Token,
    Posts,
    /// The listing answers 200 with an error page.
    Broken,
    NoRecords,
    /// A list of other things has taken the listing's place.
    Staff,
    /// A second listing, of towns.
    Towns,
    /// The last item comes first, unless `sort` asks otherwise. No item has a rating.
    Sorted,
    BotCheck,
    Login,
    Closed,
}

pub const CRAFTS: [&str; 3] = ["joinery", "glazing", "soldering"];

pub fn item(n: usize) -> Item {
    let kinds = [
        "kiln", "loom", "easel", "sextant", "lantern", "anvil", "bellows", "chisel",
    ];
    let makes = [
        "Amber", "Basalt", "Cedar", "Ebony", "Flint", "Ivory", "Walnut", "Pewter",
    ];
    let (make, kind) = (n % 5 + n / 40 * 3 % 6, n % 4 + n / 20 % 2 * 4);
    Item {
        id: 101 + n,
        title: format!("{} {}", makes[make], kinds[kind]),
        craft: CRAFTS[n % 3],
        weight: 300 + n * 37,
        serial: format!("SN{}", 500_000 + n * 7919),
    }
}

impl Shop {
    pub fn new(kind: Kind) -> Self {
        Self {
            kind,
            items: (0..18).map(item).collect(),
            path: "/items",
            api: "/api/items".to_owned(),
            q: "q",
            craft: "craft",
            position: "page",
            size: 10,
            classes: ["cards", "card", "craft", "weight"],
            headings: ["Title", "Craft", "Weight"],
            order: [0, 1, 2],
            serial_label: "Serial",
            title_key: "title",
            hash: 'a',
            quirks: Vec::new(),
        }
    }

    pub fn matching(&self, word: &str, craft: &str) -> Vec<&Item> {
        let holds = |item: &&Item| {
            item.title.to_lowercase().contains(&word.to_lowercase()) && item.craft.contains(craft)
        };
        self.items.iter().filter(holds).collect()
    }

    pub fn answer(&self, request: &Request) -> Reply {
        let path = request.path();
        let api = self.api.find("/api").map_or("", |at| &self.api[at..]);
        let is_app = matches!(self.kind, Kind::Rest | Kind::GraphQl);
        let id = path
            .strip_prefix(self.path)
            .and_then(|rest| rest.strip_prefix('/'));
        let item = id.and_then(|id| self.by_id(id));
        match path {
            _ if self.has(Quirk::BotCheck) => Reply::html("<title>Just a moment...</title>")
                .status(403)
                .header("cf-mitigated", "challenge"),
            _ if self.has(Quirk::Login) => self.page("Sign in", LOGIN),
            _ if self.has(Quirk::Closed) => Reply::html("<h1>Down for maintenance</h1>"),
            "/" => self.page("Workshop", ""),
            "/app.js" => Reply::new("text/javascript", include_str!("app.js")),
            "/towns" if self.has(Quirk::Towns) => self.page("Towns", &others("towns", TOWNS)),
            "/graphql" if self.kind == Kind::GraphQl => self.graphql(request),
            _ if self.kind == Kind::Rest && path.starts_with(api) => {
                let reply = self.rest(request, &path[api.len()..]);
                reply.header("access-control-allow-origin", "*")
            }
            _ if path == self.path && self.has(Quirk::Broken) => {
                self.page("Something went wrong", "<p>Please try again later.</p>")
            }
            _ if path == self.path && self.has(Quirk::Staff) => {
                self.page("Items", &others("staff", STAFF))
            }
            _ if path == self.path && is_app => {
                let list = "<ul></ul><button id=next hidden>Next</button>";
                self.page("Items", &format!("{}{list}{APP}", self.form()))
            }
            _ if path == self.path => self.listing(request),
            _ => match item.filter(|_| !self.has(Quirk::NoRecords)) {
                Some(_) if is_app => self.page("Item", &format!("<article></article>{APP}")),
                Some(item) => self.record(item),
                None => self.page("Not found", "").status(404),
            },
        }
    }

    fn has(&self, quirk: Quirk) -> bool {
        self.quirks.contains(&quirk)
    }

    fn by_id(&self, id: &str) -> Option<&Item> {
        self.items.iter().find(|item| item.id.to_string() == id)
    }

    /// One page of items, and the position of the next.
    fn select(&self, given: impl Fn(&str) -> Option<String>) -> (Vec<&Item>, Option<String>) {
        let text = |name| given(name).unwrap_or_default();
        let mut all = self.matching(&text(self.q), &text(self.craft));
        if self.has(Quirk::Sorted) && matches!(&*text("sort"), "" | "newest") {
            all.reverse();
        }
        let number = text(self.position)
            .trim_start_matches("mark")
            .parse::<usize>()
            .ok();
        let from = match self.position {
            "page" => (number.unwrap_or(1).max(1) - 1) * self.size,
            _ => number.unwrap_or(0),
        };
        let end = from + self.size;
        let next = match self.position {
            "page" => (end / self.size + 1).to_string(),
            "offset" => end.to_string(),
            _ => format!("mark{end}"),
        };
        let next = (end < all.len()).then_some(next);
        (all.into_iter().skip(from).take(self.size).collect(), next)
    }

    fn page(&self, title: &str, main: &str) -> Reply {
        let hashes = json!({"ItemsQuery": self.hash_of("ItemsQuery"), "ItemQuery": self.hash_of("ItemQuery")});
        let build = json!({
            "path": self.path, "api": self.api, "q": self.q, "craft": self.craft,
            "position": self.position, "title": self.title_key, "posts": self.has(Quirk::Posts),
            "hash": (self.kind == Kind::GraphQl).then_some(hashes),
        });
        let only_with = |quirk, html: String| if self.has(quirk) { html } else { String::new() };
        let token = only_with(
            Quirk::Token,
            format!("<meta name=csrf-token content={TOKEN}>"),
        );
        let towns = only_with(Quirk::Towns, "<a href=/towns>Towns</a>".to_owned());
        Reply::html(format!(
            "<!doctype html><title>{title}</title>{token}<nav><a href={}>Items</a> {towns}</nav>
            <main data-build='{build}'><h1>{title}</h1>{main}</main>",
            self.path
        ))
    }

    fn form(&self) -> String {
        let options = CRAFTS
            .map(|craft| format!("<option>{craft}</option>"))
            .concat();
        let select = match self.craft {
            "" => String::new(),
            name => format!(
                "<select name={name} aria-label='Filter by craft'><option value=''>All</option>{options}</select>"
            ),
        };
        let sort = if self.has(Quirk::Sorted) { SORT } else { "" };
        format!(
            "<form action={}><input type=search name={} aria-label=Search>{select}{sort}<button>Search</button></form>",
            self.path, self.q
        )
    }

    fn listing(&self, request: &Request) -> Reply {
        let (items, next) = self.select(|name| request.query(name));
        let [list, card, craft, weight] = self.classes;
        let link = |item: &Item| match self.has(Quirk::NoRecords) {
            true => item.title.clone(),
            false => format!("<a href={}/{}>{}</a>", self.path, item.id, item.title),
        };
        let cells = |tag: &str, texts: [&str; 3]| {
            let cells = self.order.map(|at| format!("<{tag}>{}</{tag}>", texts[at]));
            format!("<tr>{}</tr>", cells.concat())
        };
        let row = |item: &&Item| match self.kind {
            Kind::Table => cells("td", [&link(item), item.craft, &item.weight.to_string()]),
            _ => format!(
                "<li class={card}><h3>{}</h3><span class={craft}>{}</span> <span class={weight}>{}</span></li>",
                link(item),
                item.craft,
                item.weight
            ),
        };
        let rows: String = items.iter().map(row).collect();
        let rows = match self.kind {
            Kind::Table => format!(
                "<table><thead>{}</thead>{rows}</table>",
                cells("th", self.headings)
            ),
            _ => format!("<ul class={list}>{rows}</ul>"),
        };
        let kept = [self.q, self.craft, "sort"]
            .map(|name| Some(format!("{name}={}&", request.query(name)?)));
        let kept: String = kept.into_iter().flatten().collect();
        let next =
            next.map(|at| format!("<a rel=next href='?{kept}{}={at}'>Next</a>", self.position));
        self.page(
            "Items",
            &format!("{}{rows}{}", self.form(), next.unwrap_or_default()),
        )
    }

    fn record(&self, item: &Item) -> Reply {
        let Item {
            title,
            craft,
            serial,
            ..
        } = item;
        let facts = format!(
            "<dl><dt>{}</dt><dd>{serial}</dd><dt>Craft</dt><dd>{craft}</dd></dl>
            <p>The <b>{title}</b> is on the shelf.</p>",
            self.serial_label
        );
        self.page(title, &facts)
    }

    fn rest(&self, request: &Request, rest: &str) -> Reply {
        let token = request.headers.get("x-csrf-token");
        if self.has(Quirk::Token) && token.is_none_or(|token| token != TOKEN) {
            return Reply::json(json!({"error": "Forbidden"})).status(403);
        }
        let body: Value = serde_json::from_str(&request.body).unwrap_or_default();
        match (
            rest,
            self.has(Quirk::Posts),
            self.by_id(rest.trim_start_matches('/')),
        ) {
            ("", false, _) => Reply::json(self.rows(|name| request.query(name))),
            ("/search", true, _) => Reply::json(self.rows(|name| text(&body[name]))),
            (_, _, Some(item)) => Reply::json(self.json(item, true)),
            _ => Reply::json(json!({"error": "Not found"})).status(404),
        }
    }

    fn graphql(&self, request: &Request) -> Reply {
        let body: Value = serde_json::from_str(&request.body).unwrap_or_default();
        let (operation, variables) = (
            text(&body["operationName"]).unwrap_or_default(),
            &body["variables"],
        );
        if body["extensions"]["persistedQuery"]["sha256Hash"] != self.hash_of(&operation) {
            return Reply::json(json!({"errors": [{"message": "PersistedQueryNotFound"}]}));
        }
        Reply::json(json!({"data": match text(&variables["id"]) {
            Some(id) => json!({"item": self.by_id(&id).map(|item| self.json(item, true))}),
            None => self.rows(|name| text(&variables[name])),
        }}))
    }

    fn hash_of(&self, operation: &str) -> String {
        format!("{}{:x}", self.hash, operation.len()).repeat(32)
    }

    fn rows(&self, given: impl Fn(&str) -> Option<String>) -> Value {
        let (items, next) = self.select(given);
        let rows = items.into_iter().map(|item| self.json(item, false));
        let mut answer = match self.has(Quirk::Wrapped) {
            true => {
                json!({"result": {"edges": rows.map(|row| json!({"node": row})).collect::<Value>()}})
            }
            false => json!({"items": rows.collect::<Value>()}),
        };
        match self.position {
            "after" => answer["next"] = json!(next),
            _ => answer["has_more"] = json!(next.is_some()),
        }
        answer
    }

    fn json(&self, item: &Item, in_full: bool) -> Value {
        let mut json = json!({"id": item.id, self.title_key: item.title, "craft": item.craft, "weight": item.weight});
        if self.has(Quirk::TextIds) {
            json["id"] = item.id.to_string().into();
        }
        if in_full {
            json["serial"] = item.serial.clone().into();
        }
        json
    }
}

fn text(value: &Value) -> Option<String> {
    let number = || value.as_u64().map(|number| number.to_string());
    value.as_str().map(str::to_owned).or_else(number)
}

/// Rows with the shape of the shop's own, and with its ids.
fn others(name: &str, titles: &str) -> String {
    let card = |(n, title): (usize, &str)| {
        format!(
            "<li class=person><h3><a href=/{name}/{}>{title}</a></h3><span class=craft>{}</span> <span class=weight>{}</span></li>",
            101 + n,
            CRAFTS[n % 3],
            61 + n
        )
    };
    let cards: String = titles.split(' ').enumerate().map(card).collect();
    format!("<ul class={name}>{cards}</ul>")
}

const APP: &str = "<script src=/app.js></script>";
const LOGIN: &str = "<form method=post action=/login><input name=user>\
    <input type=password name=password><button>Sign in</button></form>";
const SORT: &str = "<select name=sort aria-label='Sort by'><option>newest</option>\
    <option>rating</option><option>oldest</option></select>";
const TOKEN: &str = "k3Jx9QmZ7pLw2VtB8nRc5YhD";
const TOWNS: &str =
    "Orrowick Eskermouth Fenwater Haxley Kelmoor Lumbridge Morvale Nixton Pelham Quorn";
const STAFF: &str = "Odalys Bertram Cosima Dorian Elspeth Fenella Gideon Hester Isidore Jolyon";
