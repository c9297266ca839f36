//! A grid whose pages are turned by posting its form back, with a state too large for a cursor.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::{escaped, the_search};
use crate::compiler::stock::{matching, stock, titles};
use crate::compiler::tour::{Tour, found};
use crate::support::{Reply, Request, Server, Workspace, assert_contains, serve, spec};

#[derive(Clone, Copy, PartialEq)]
enum Pager {
    Next,
    /// Three numbers at a time, and dots that lead on.
    Numbers,
    Button,
}

const ROWS: usize = 6;

fn state(word: &str, page: usize) -> String {
    format!("{word}.{page}.{}", "Zx".repeat(3_000))
}

fn grid(pager: Pager, request: &Request) -> Reply {
    let form: HashMap<_, _> = form_urlencoded::parse(request.body.as_bytes()).collect();
    let field = |name: &str| form.get(name).map_or("", |value| value);
    let (word, page) = match field("kept").split('.').collect::<Vec<_>>()[..] {
        _ if request.method == "GET" => ("", 1),
        [word, page, _] => match (
            field("what").strip_prefix("Page$"),
            page.parse::<usize>().unwrap(),
        ) {
            (Some("Next"), page) => (word, page + 1),
            (Some(number), _) => (word, number.parse().unwrap()),
            (None, page) if !field("onward").is_empty() => (word, page + 1),
            _ => (field("box"), 1),
        },
        _ => return Reply::html("<h1>The state is invalid</h1>").status(500),
    };
    let items = matching(Some(word.to_owned()));
    let last = items.len().div_ceil(ROWS);
    let link =
        |to: &str, label: &str| format!("<a href=\"javascript:back('grid','{to}')\">{label}</a> ");
    let first = (page - 1) / 3 * 3 + 1;
    let controls = match pager {
        Pager::Numbers => (first..=last.min(first + 3))
            .filter(|number| *number != page)
            .map(|n| {
                link(
                    &format!("Page${n}"),
                    &if n < first + 3 {
                        n.to_string()
                    } else {
                        "...".into()
                    },
                )
            })
            .collect(),
        _ if page >= last => String::new(),
        Pager::Next => link("Page$Next", "Next"),
        Pager::Button => "<input type=submit name=onward value=Next>".to_owned(),
    };
    let rows = items.iter().skip((page - 1) * ROWS).take(ROWS);
    let rows: String = rows
        .map(|i| format!("<tr><td>{}<td>{}<td>{}", i.title, i.craft, i.serial))
        .collect();
    Reply::html(format!(
        "<title>Tools</title><form method=post action=Tools.aspx><input type=hidden name=who>\
         <input type=hidden name=what><input type=hidden name=kept value={}>\
         <script>function back(a, b) {{ f.who.value = a; f.what.value = b; f.submit() }}</script>\
         <h1>Tools</h1><input name=box><table id=grid><tr><th>Title<th>Craft<th>Serial{rows}</table>\
         <div>{controls}</div></form>",
        state(word, page)
    ))
}

#[tokio::test]
async fn every_page_is_reached_from_any_process() {
    for pager in [Pager::Next, Pager::Numbers, Pager::Button] {
        let posted = |own: &str| format!("{own}&kept={}", escaped(&state("", 1)));
        let mut tour = Tour::of(move |request| grid(pager, request))
            .await
            .open("/Tools.aspx");
        if pager == Pager::Next {
            tour = tour
                .clicks("Next")
                .submits("/Tools.aspx", &posted("who=grid&what=Page%24Next&box="));
        }
        for word in ["kiln", "amber"] {
            tour = tour
                .types(word)
                .submits("/Tools.aspx", &posted(&format!("who=&what=&box={word}")));
        }
        let site = tour.compile().await;
        let name = the_search(&site, "/Tools.aspx")["name"].as_str().unwrap();
        assert_eq!(site.params(name), ["box"]);
        assert_eq!(site.titles(name, json!({"box": "n"})).await, found("n"));
        assert_eq!(site.titles("list_tools", json!({})).await, titles(&stock()));
    }
}

fn listing(to: &str) -> Value {
    let postback = json!({"script": "back", "sends": {"who": "grid", "what": to}, "label": "Next"});
    json!({
        "request": {"path": "/Tools.aspx", "postbacks": [postback]},
        "result": {"format": "table", "at": "#grid"},
        "paging": {"next": {"page": {"start": 1}}},
    })
}

#[tokio::test]
async fn a_server_asks_once_for_each_page_and_begins_again_when_the_state_is_lost() {
    let lost = std::sync::atomic::AtomicBool::new(false);
    let server = Server::start(move |request| {
        let is_fourth = request.body.contains("kept=.3.");
        match is_fourth && !lost.swap(true, std::sync::atomic::Ordering::SeqCst) {
            true => Reply::html("<h1>The state has expired</h1>").status(500),
            false => grid(Pager::Next, request),
        }
    })
    .await;
    let client = serve(&server, [listing("Page$Next")]).await;
    let pages = client.pages("list_items", json!({})).await;
    let rows = pages.iter().flat_map(|page| page.as_array().unwrap());
    let seen: Vec<&str> = rows.map(|row| row["title"].as_str().unwrap()).collect();
    assert_eq!(seen, titles(&stock()));
    // Six pages, the one that failed, and the three before it again.
    assert_eq!(server.targets().len(), 6 + 1 + 3);
}

#[tokio::test]
async fn a_postback_needs_approval_and_never_writes_or_leaves() {
    let server = Server::start(|request| grid(Pager::Next, request)).await;
    for (to, said) in [
        ("Page$Next", "wma enable"),
        ("Delete$0", "not known to only read"),
    ] {
        let workspace = Workspace::new();
        workspace.write("site.json", spec(&server.origin, [listing(to)]).to_string());
        let call = [
            "call",
            "site.json",
            "list_items",
            "--json",
            "--allow-local",
            &server.origin,
        ];
        assert_contains(format!("{:?}", workspace.run(&call).await), said);
    }
    assert!(server.targets().is_empty());

    let moved = Server::start(|_| {
        Reply::html(
            "<form method=post action=/Orders.aspx><table id=grid><tr><th>Title<th>Size\
             <tr><td>Jug<td>2</table><a href=\"javascript:back('grid','Page$Next')\">Next</a></form>",
        )
    })
    .await;
    let client = serve(&moved, [listing("Page$Next")]).await;
    let failure = client.fails("refused", "list_items", json!({})).await;
    assert_contains(failure, "posts to another address");
    assert_eq!(moved.targets(), ["/Tools.aspx"]);
}
