//! Generated listings, with every way of paging and every habit that wma knows sites to have.

use std::sync::Arc;

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value, json};

use super::{Walk, slice};
use crate::compiler::stock::number;
use crate::support::{Reply, Request, Server, serve};

#[tokio::test]
async fn a_cursor_gives_each_row_once_or_a_note() {
    let config = Config {
        rng_seed: RngSeed::Fixed(29),
        ..Config::default()
    };
    let mut runner = TestRunner::new(config);
    let generated = std::iter::repeat_with(|| listing().new_tree(&mut runner).unwrap().current());
    let listings: Arc<Vec<Listing>> =
        Arc::new(generated.filter(Listing::can_be_known).take(500).collect());
    let served = listings.clone();
    let server = Server::start(move |request| {
        let index: usize = request.path()[1..].parse().unwrap();
        served[index].answer(request)
    })
    .await;

    let (mut faults, mut whole) = (Vec::new(), 0);
    let tools: Vec<Value> = listings
        .iter()
        .enumerate()
        .map(|(n, l)| l.tool(n))
        .collect();
    let mut client = serve(&server, slice(&tools, 0, AT_ONCE).to_vec()).await;
    for (index, listing) in listings.iter().enumerate() {
        if index > 0 && index % AT_ONCE == 0 {
            client = serve(&server, slice(&tools, index, AT_ONCE).to_vec()).await;
        }
        let tool = format!("list_{index}");
        let walk = Walk::of(json!({}), async |a| client.result(&tool, a).await).await;
        let got: Vec<&str> = walk
            .rows
            .iter()
            .map(|row| row["name"].as_str().unwrap())
            .collect();
        let is_whole = got == listing.shown();
        let is_counted = |total: &Value| total.is_null() || *total == listing.length;
        let fault = match () {
            () if !is_whole && walk.notes.is_empty() => "wrong, with no note",
            () if listing.is_healthy() && !(is_whole && walk.notes.is_empty()) => "doubted",
            () if !walk.totals.iter().all(is_counted) => "miscounted",
            () => "",
        };
        whole += usize::from(is_whole);
        faults.extend(
            (!fault.is_empty()).then(|| format!("{fault}: {listing:?}\n {got:?} {:?}", walk.notes)),
        );
    }
    assert!(
        faults.is_empty(),
        "{}\n{}",
        faults.len(),
        slice(&faults, 0, 12).join("\n")
    );
    // A note is no way out where the rows can be had.
    assert!(
        whole * 100 >= listings.len() * 88,
        "only {whole} were whole"
    );
}

/// The tools of one spec.
const AT_ONCE: usize = 50;

#[derive(Debug, Clone)]
struct Listing {
    way: Way,
    length: usize,
    /// The rows that the tool asks for, and the most that the site gives.
    asked: usize,
    cap: usize,
    /// Rows that the site counts, and leaves out of their page.
    hidden: std::ops::Range<usize>,
    /// In a listing with no ids, rows that are all alike.
    alike: Option<std::ops::Range<usize>>,
    past_the_end: PastTheEnd,
    states_total: bool,
    has_flag: bool,
    /// The first row is at the top of every page.
    is_pinned: bool,
    /// A page is too long for one result.
    is_wordy: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Way {
    PageFrom(usize),
    Offset,
    Limit,
    Token,
    LastRow,
    LinkHeader,
    LinkInJson,
    NextLink,
    NumberLinks,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum PastTheEnd {
    Empty,
    LastPage,
    FirstPage,
    Missing,
}

fn listing() -> impl Strategy<Value = Listing> {
    use {PastTheEnd::*, Way::*, prop::bool::weighted, prop::option, prop::sample::select};
    let ways = vec![
        PageFrom(0),
        PageFrom(1),
        Offset,
        Limit,
        Token,
        LastRow,
        LinkHeader,
        LinkInJson,
        NextLink,
        NumberLinks,
    ];
    let run = |often| {
        option::weighted(
            often,
            (0..30usize, 1..14usize).prop_map(|(at, n)| at..at + n),
        )
    };
    let sizes = (0..40usize, 2..12usize, option::weighted(0.25, 2..8usize));
    let habits = (weighted(0.5), weighted(0.2), weighted(0.1), weighted(0.03));
    let endings = select(vec![Empty, Empty, LastPage, FirstPage, Missing]);
    (select(ways), sizes, run(0.35), run(0.2), endings, habits).prop_map(
        |(way, (length, asked, cap), hidden, alike, past_the_end, habits)| {
            let (states_total, has_flag, is_pinned, is_wordy) = habits;
            let is_numbered = matches!(way, PageFrom(_) | NextLink | NumberLinks);
            let hidden = hidden.unwrap_or_default();
            Listing {
                way,
                length,
                asked,
                cap: cap.unwrap_or(usize::MAX),
                is_pinned: is_pinned && is_numbered && alike.is_none() && !hidden.contains(&0),
                hidden,
                alike: alike.filter(|_| way != LastRow),
                past_the_end: if is_numbered { past_the_end } else { Empty },
                states_total,
                has_flag: has_flag && matches!(way, PageFrom(_) | Offset | Token | LastRow),
                is_wordy,
            }
        },
    )
}

impl Listing {
    fn size(&self) -> usize {
        self.asked.min(self.cap)
    }

    fn hides(&self) -> usize {
        self.hidden.clone().filter(|row| *row < self.length).count()
    }

    /// Where a site says nothing of its end, some listings give the same answers as a shorter one:
    /// those that hide a whole page or more, or stop a growing page at a number that is not round.
    fn can_be_known(&self) -> bool {
        let is_counted = matches!(
            self.way,
            Way::PageFrom(_) | Way::Offset | Way::LastRow | Way::Limit
        );
        let has_gap = match self.way {
            Way::Limit => self.hides() > 0 || self.cap < self.length,
            Way::Offset => self.hides() * 2 >= self.size(),
            _ => self.hides() >= self.size(),
        };
        !is_counted || self.states_total || self.has_flag || !has_gap
    }

    fn is_healthy(&self) -> bool {
        self.hides() == 0
            && self.alike.is_none()
            && (self.way != Way::Limit || self.cap > self.length)
    }

    fn name(&self, row: usize) -> String {
        match &self.alike {
            Some(alike) if alike.contains(&row) => "again".to_owned(),
            _ => format!("r{row}"),
        }
    }

    fn shown(&self) -> Vec<String> {
        let rows = (0..self.length).filter(|row| !self.hidden.contains(row));
        rows.map(|row| self.name(row)).collect()
    }

    fn tool(&self, index: usize) -> Value {
        let next = match self.way {
            Way::PageFrom(start) => json!({"page": {"start": start}}),
            Way::Offset => json!("offset"),
            Way::Limit => json!("limit"),
            Way::Token => json!({"token": "/next"}),
            Way::LastRow => json!({"last_row": "/id"}),
            Way::LinkInJson => json!({"link_at": "/next"}),
            Way::LinkHeader | Way::NextLink | Way::NumberLinks => json!("link"),
        };
        let mut tool = json!({
            "name": format!("list_{index}"), "request": {"path": format!("/{index}")},
            "result": {"at": "/rows"}, "paging": {"next": next, "size": self.asked},
        });
        if matches!(
            self.way,
            Way::PageFrom(_) | Way::Offset | Way::Limit | Way::Token | Way::LastRow
        ) {
            tool["request"]["query"] = json!({"at": "{{cursor}}"});
        }
        if self.way == Way::Limit {
            tool["paging"]["first"] = self.asked.into();
        }
        if self.has_flag {
            tool["paging"]["more"] = "/more".into();
        }
        let mut total = json!({"json": "/total"});
        if matches!(self.way, Way::NextLink | Way::NumberLinks) {
            let fields = json!({"id": {"at": "u"}, "name": {"at": "b"}, "text": {"at": "i"}});
            tool["result"] = json!({"format": "html", "at": "li", "fields": fields});
            total = json!({"text": {"at": "p", "pattern": "([0-9]+) rows"}});
        }
        if self.states_total {
            tool["result"]["total"] = total;
        }
        tool
    }

    fn answer(&self, request: &Request) -> Reply {
        let (at, mut size) = (request.query("at"), self.size());
        let mut offset = match self.way {
            Way::PageFrom(start) => (number(at, start) - start) * size,
            Way::NextLink | Way::NumberLinks => (number(at, 1) - 1) * size,
            Way::LastRow => at.map_or(0, |id| number(Some(id), 0) + 1),
            Way::Limit => {
                size = number(at, 0).min(self.cap);
                0
            }
            _ => number(at, 0),
        };
        if offset >= self.length && offset > 0 {
            match self.past_the_end {
                PastTheEnd::Empty => {}
                PastTheEnd::LastPage => offset = self.length.saturating_sub(1) / size * size,
                PastTheEnd::FirstPage => offset = 0,
                PastTheEnd::Missing => return Reply::json(json!({})).status(404),
            }
        }
        let end = (offset + size).min(self.length);
        let pinned = (self.is_pinned && offset > 0 && offset < end).then_some(0);
        let rows = pinned
            .into_iter()
            .chain(offset..end)
            .filter(|row| !self.hidden.contains(row));
        let text = if self.is_wordy {
            "word ".repeat(700)
        } else {
            "w".to_owned()
        };
        let row = |row| match self.alike {
            Some(_) => json!({"name": self.name(row), "text": text}),
            None => json!({"id": row, "name": self.name(row), "text": text}),
        };
        let rows: Vec<Value> = rows.map(row).collect();
        let (has_more, path) = (end < self.length, request.path());
        if matches!(self.way, Way::NextLink | Way::NumberLinks) {
            return self.page(&rows, offset / size + 1, path);
        }
        let link = format!("{path}?at={end}");
        let next = has_more.then(|| {
            if self.way == Way::Token {
                end.to_string()
            } else {
                link.clone()
            }
        });
        let reply = Reply::json(
            json!({"rows": rows, "total": self.length, "more": has_more, "next": next}),
        );
        match has_more && self.way == Way::LinkHeader {
            true => reply.header("link", &format!("<{link}>; rel=\"next\"")),
            false => reply,
        }
    }

    fn page(&self, rows: &[Value], number: usize, path: &str) -> Reply {
        let item = |row: &Value| {
            let id = row
                .get("id")
                .map(|id| format!("<u>{id}</u> "))
                .unwrap_or_default();
            let [name, text] = ["name", "text"].map(|key| row[key].as_str().unwrap());
            format!("<li>{id}<b>{name}</b> <i>{text}</i>")
        };
        let link = |page: usize| match self.way {
            Way::NumberLinks if page != number => format!("<a href={path}?at={page}>{page}</a> "),
            Way::NextLink if page == number + 1 => {
                format!("<a rel=next href={path}?at={page}>On</a>")
            }
            _ => String::new(),
        };
        let pager: String = (1..=self.length.div_ceil(self.size())).map(link).collect();
        let items: String = rows.iter().map(item).collect();
        Reply::html(format!(
            "<title>Rows</title><p>{} rows</p><ul>{items}</ul><nav>{pager}</nav>",
            self.length
        ))
    }
}
