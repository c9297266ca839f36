//! A search that is started, and then waited for.

use std::collections::HashMap;
use std::sync::Mutex;

use serde_json::{Value, json};

use super::the_search;
use crate::compiler::stock::{matching, rows};
use crate::compiler::tour::{Tour, body, found, text};
use crate::support::{Reply, Request, Server, Workspace, assert_contains, serve, spec};

#[derive(Clone, Copy, PartialEq)]
enum Way {
    /// The rows come with the state, and only once.
    Together,
    Apart,
    ByStatus,
}

/// Each job is ready when it is asked about for the third time.
fn site(way: Way) -> impl Fn(&Request) -> Reply {
    let jobs: Mutex<HashMap<String, (String, usize)>> = Mutex::default();
    move |request| {
        let mut jobs = jobs.lock().unwrap();
        let parts: Vec<&str> = request.path().split('/').collect();
        if request.path() == "/api/search" {
            let id = format!("{}", 7001 + jobs.len());
            jobs.insert(
                id.clone(),
                (text(&body(request)["term"]).unwrap_or_default(), 0),
            );
            return Reply::json(json!({"job": id})).status(202);
        }
        let Some((word, polls)) = parts.get(3).and_then(|id| jobs.get_mut(*id)) else {
            return Reply::html("<title>Tools</title>");
        };
        let hits = rows(&matching(Some(word.clone())));
        *polls += 1;
        match (way, *polls) {
            _ if word == "rust" && *polls > 1 => {
                Reply::json(json!({"phase": "failed", "why": "no disk"}))
            }
            (Way::ByStatus, ..=2) => Reply::json(json!({"eta": 1})).status(202),
            (_, ..=2) => Reply::json(json!({"phase": "busy", "tools": []})),
            (Way::Apart, 3) => Reply::json(json!({"phase": "over"})),
            (Way::Together, 4..) => Reply::json(json!({})).status(410),
            (Way::Together, _) => Reply::json(json!({"phase": "over", "tools": hits})),
            _ => Reply::json(json!({"tools": hits})),
        }
    }
}

#[tokio::test]
async fn the_start_the_wait_and_the_rows_are_one_tool() {
    for way in [Way::Together, Way::Apart, Way::ByStatus] {
        let mut tour = Tour::of(site(way)).await.open("/");
        for (id, word) in [(7001, "kiln"), (7002, "amber"), (7003, "")] {
            let job = format!("/api/jobs/{id}");
            tour = tour.types(word).posts("/api/search", json!({"term": word}));
            tour = tour.gets(&job).gets(&job).gets(&job);
            if way == Way::Apart {
                tour = tour.gets(&format!("{job}/tools"));
            }
        }
        let site = tour.compile().await;
        let rest = if way == Way::Apart { "/tools" } else { "" };
        let name = the_search(&site, &["/api/jobs/{{step.job}}", rest].concat())["name"]
            .as_str()
            .unwrap();
        assert_eq!(site.enabled(), [name]);
        assert_eq!(
            site.titles(name, json!({"term": "loom"})).await,
            found("loom")
        );
        if way != Way::ByStatus {
            let failure = site.call(name, json!({"term": "rust"})).await;
            assert_eq!(failure["error"]["code"], "site_error");
            assert_contains(&failure, "The step `wait` failed");
            assert_contains(&failure, "its state is `failed`");
            assert_contains(&failure, "no disk");
        }
    }
}

fn waiting(origin: &str, method: &str, path: &str, tries: usize) -> Value {
    let wait = json!({"state": {"json": "/phase"}, "ready": ["over"], "tries": tries});
    let request = json!({"method": method, "origin": origin, "path": path});
    json!({"steps": [{"name": "job", "request": request, "wait": wait}]})
}

#[tokio::test]
async fn a_job_that_never_ends_is_given_up_and_named() {
    let server = Server::start(|_| Reply::json(json!({"phase": "busy"}))).await;
    let client = serve(&server, [waiting(&server.origin, "GET", "/job", 3)]).await;
    let failure = client.fails("timeout", "list_items", json!({})).await;
    assert_contains(&failure, "The step `job` failed");
    assert_contains(&failure, "not ready after 3 requests: its state is `busy`");
    assert_eq!(server.targets(), ["/job"; 3]);
}

#[tokio::test]
async fn a_wait_keeps_the_rules_of_any_request() {
    let robots = "User-agent: *\nDisallow: /closed";
    let server = Server::with_robots(robots, |_| Reply::json(json!({})).status(201)).await;
    let other = Server::start(|_| Reply::json(json!({"phase": "over"}))).await;
    for (tool, said, sent) in [
        (
            waiting(&server.origin, "GET", "/job", 41),
            "from 1 to 40",
            0,
        ),
        (
            waiting(&server.origin, "POST", "/jobs", 3),
            "not known to only read",
            0,
        ),
        (
            waiting(&server.origin, "GET", "/closed", 3),
            "robots.txt",
            0,
        ),
        (waiting(&other.origin, "GET", "/job", 3), "refused", 0),
        (
            waiting(&server.origin, "GET", "/job", 3),
            "had created something",
            1,
        ),
    ] {
        let workspace = Workspace::new();
        workspace.write("site.json", spec(&server.origin, [tool]).to_string());
        let call = [
            "call",
            "site.json",
            "list_items",
            "--json",
            "--allow-local",
            &server.origin,
        ];
        assert_contains(format!("{:?}", workspace.run(&call).await), said);
        assert_eq!(
            (server.targets().len(), other.targets().len()),
            (sent, 0),
            "{said}"
        );
    }
}
