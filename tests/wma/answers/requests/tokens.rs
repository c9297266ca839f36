//! A token that is good for one query only.

use serde_json::{Value, json};

use super::the_search;
use crate::compiler::stock::{matching, rows};
use crate::compiler::tour::{Site, Tour, found};
use crate::support::{Reply, Request};

fn seal(word: &str) -> String {
    let sum = word
        .bytes()
        .fold(7_u64, |sum, byte| sum.wrapping_mul(131) ^ u64::from(byte));
    format!("k9-{sum:016x}")
}

fn hits(request: &Request, is_sealed: bool) -> Reply {
    let items = matching(request.query("w"));
    Reply::json(json!({"hits": rows(&items[..if is_sealed { items.len() } else { 0 }])}))
}

/// A site whose `/find` gives the token so, and whose API answers a wrong one with no rows.
async fn sealed(is_page: bool, give: fn(&str) -> Reply, seal: fn(&str) -> String) -> Site {
    let mut tour = Tour::of(move |request| {
        let word = request.query("w").unwrap_or_default();
        match request.path() {
            "/find" => give(&seal(&word)),
            "/api/tools" => hits(request, request.query("mark") == Some(seal(&word))),
            _ => Reply::html("<title>Tools</title><h1>Tools</h1>"),
        }
    })
    .await
    .open("/");
    for word in ["kiln", "amber"] {
        let find = format!("/find?w={word}");
        tour = match is_page {
            true => tour.types(word).loads(&find),
            false => tour.types(word).quietly("GET", &find, ""),
        };
        tour = tour.gets(&format!("/api/tools?w={word}&mark={}", seal(word)));
    }
    tour.compile().await
}

fn page(inside: String) -> Reply {
    Reply::html(format!("<title>Tools</title><h1>Tools</h1>{inside}"))
}

#[tokio::test]
async fn it_is_fetched_for_each_word_from_wherever_the_site_puts_it() {
    type Give = fn(&str) -> Reply;
    let ways: [(bool, Give, &str); 5] = [
        (
            true,
            |t| page(format!("<script>var m='{t}'</script>")),
            "pattern",
        ),
        (
            true,
            |t| page(format!("<script>get('/api/tools?mark={t}&w='+w)</script>")),
            "pattern",
        ),
        (
            true,
            |t| {
                page(format!(
                    "<div id=app data-m={t}></div><script>go()</script>"
                ))
            },
            "attribute",
        ),
        (false, |t| Reply::json(json!({"grant": {"m": t}})), "json"),
        (
            false,
            |t| Reply::json(json!({"up": 1})).header("x-mark", t),
            "header",
        ),
    ];
    for (is_page, give, source) in ways {
        let site = sealed(is_page, give, seal).await;
        let tool = the_search(&site, "/api/tools");
        assert!(
            tool["steps"][0]["take"]["step.mark"].get(source).is_some(),
            "{tool}"
        );
        assert_eq!(tool["proof"]["verdict"], "proved", "{tool}");
        let name = tool["name"].as_str().unwrap();
        assert_eq!(site.params(name), ["w"]);
        assert_eq!(
            site.titles(name, json!({"w": "sextant"})).await,
            found("sextant")
        );
    }
}

#[tokio::test]
async fn that_of_a_page_with_no_query_is_sent_with_no_word() {
    let mut tour = Tour::of(|request| {
        let mark = seal(&request.query("w").unwrap_or_default());
        match request.path() {
            "/api/tools" => hits(request, request.query("mark") == Some(mark)),
            _ => page(format!("<script>var m='{mark}'</script>")),
        }
    })
    .await
    .open("/")
    .gets(&format!("/api/tools?w=&mark={}", seal("")));
    for word in ["kiln", "amber"] {
        tour = tour.types(word).loads(&format!("/find?w={word}"));
        tour = tour.gets(&format!("/api/tools?w={word}&mark={}", seal(word)));
    }
    let site = tour.compile().await;
    assert_eq!(site.enabled(), ["search_tools", "list_tools"]);
    assert!(site.params("list_tools").is_empty());
    assert_eq!(site.titles("list_tools", json!({})).await, found(""));
    assert_eq!(
        site.titles("search_tools", json!({"w": "loom"})).await,
        found("loom")
    );
}

#[tokio::test]
async fn one_in_the_path_follows_a_word_in_the_pages_path() {
    let mut tour = Tour::of(
        |request| match request.path().split('/').collect::<Vec<_>>()[..] {
            ["", "find", word] => {
                page(format!("<script>start({{m: \"{}\"}})</script>", seal(word)))
            }
            ["", "api", mark, "tools"] => hits(
                request,
                Some(mark.into()) == request.query("w").map(|w| seal(&w)),
            ),
            _ => page(String::new()),
        },
    )
    .await
    .open("/");
    for word in ["kiln", "amber"] {
        tour = tour.types(word).loads(&format!("/find/{word}"));
        tour = tour.gets(&format!("/api/{}/tools?w={word}", seal(word)));
    }
    let site = tour.compile().await;
    let name = the_search(&site, "/api/{{step.api}}/tools")["name"]
        .as_str()
        .unwrap();
    assert_eq!(site.titles(name, json!({"w": "loom"})).await, found("loom"));
}

#[tokio::test]
async fn one_that_serves_every_word_costs_no_step() {
    let mut tour = Tour::of(|request| match request.path() {
        "/find" => page(format!(
            "<script>var m='{}'</script>",
            seal(&request.target)
        )),
        "/api/tools" => hits(
            request,
            request.query("mark").is_some_and(|m| m.starts_with("k9")),
        ),
        _ => page(String::new()),
    })
    .await
    .open("/");
    for word in ["kiln", "amber"] {
        let find = format!("/find?w={word}");
        tour = tour.types(word).loads(&find);
        tour = tour.gets(&format!("/api/tools?w={word}&mark={}", seal(&find)));
    }
    let site = tour.compile().await;
    let tool = the_search(&site, "/api/tools");
    assert_eq!(tool["steps"], Value::Null, "{tool}");
    assert!(tool["tokens"]["step.mark"].is_object(), "{tool}");
}
