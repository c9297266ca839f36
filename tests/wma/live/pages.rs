//! Frames, dialogs, tabs, lists, statuses and very large pages.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use super::{Agent, Engine, ref_of};
use crate::support::{Reply, Server, Workspace, assert_contains};

on_both_engines!(
    frames_and_shadow_trees_are_part_of_the_page,
    dialogs_windows_and_a_hung_page_never_hang_a_call,
    a_very_large_page_gives_bounded_results_and_ways_on,
);

#[tokio::test]
async fn a_service_worker_does_not_answer_in_the_sites_place() {
    let worker = "onactivate = () => clients.claim(); \
        onfetch = (event) => event.respondWith(new Response('From the worker'));";
    let page = "<button onclick=\"fetch('/data').then(r => r.text()).then(t => this.after(t))\">\
        Ask</button><script>navigator.serviceWorker.register('/worker.js'); \
        navigator.serviceWorker.ready.then(() => document.body.append('Installed'))</script>";
    let site = Server::start(move |request| match request.path() {
        "/worker.js" => Reply::new("text/javascript", worker),
        "/data" => Reply::new("text/plain", "From the site"),
        _ => Reply::html(page),
    });
    let agent = Agent::with(site.await, Workspace::new(), &[]).await;
    agent.open("/").await;
    agent.does("wait", json!({"text": "Installed"})).await;
    assert_contains(agent.click("button \"Ask\"").await, "From the site");
    assert_contains(agent.open("/data").await, "From the site");
    let in_a_new_tab = agent.does("tabs", agent.url("/data")).await;
    assert_contains(in_a_new_tab, "From the site");
}

async fn frames_and_shadow_trees_are_part_of_the_page(engine: Engine) {
    let agent = engine.start(&[]).await;
    let page = agent.open("/frames.html").await;
    rich_text_editor_in_a_frame(&agent).await;
    nested_frames(&agent, &page).await;
    shadow_dom(&agent, &page).await;
    cross_site_frame(&agent, &page).await;
    agent.open("/lists.html").await;
    let stale = json!({"target": ref_of(&page, "button \"Ring\"")});
    agent.fails("stale_ref", "click", stale).await;
    sortable_table(&agent).await;
    broken_images(&agent).await;
    screenshots(&agent).await;
    infinite_scroll(&agent).await;
    error_statuses_redirects_and_history(&agent).await;
    g7_a_label_cannot_forge_a_line(&agent).await;
}

async fn rich_text_editor_in_a_frame(agent: &Agent) {
    let typed = agent.types("textbox \"Notes\"", "Fire slowly").await;
    assert_contains(typed, "value=\"Fire slowly\"");
}

async fn nested_frames(agent: &Agent, page: &str) {
    let ring = ref_of(page, "\n  button \"Ring\"");
    assert!(ring.starts_with('f') && ring.ends_with("e1"));
    assert_contains(agent.click(&ring).await, "Inner rang");
}

async fn shadow_dom(agent: &Agent, page: &str) {
    assert_contains(page, "heading: \"Tall jug\"");
    agent
        .types(&ref_of(page, "textbox \"Engraving\""), "Ines")
        .await;
    assert_contains(agent.click("text=Polish").await, "Polished Ines");
}

async fn cross_site_frame(agent: &Agent, page: &str) {
    agent.types(&ref_of(page, "textbox \"Coupon\""), "A1").await;
    assert_contains(agent.click("button \"Redeem\"").await, "Coupon A1 taken");
    let entered = json!({"target": "textbox \"Coupon\"", "text": "B2", "submit": true});
    assert_contains(agent.does("type", entered).await, "Coupon B2 taken");
    let scoped = agent.does("snapshot", json!({"target": "#partner"})).await;
    assert!(scoped.contains("Redeem") && !scoped.contains("Polish"));
}

async fn sortable_table(agent: &Agent) {
    assert_contains(agent.click("text=Price").await, "Changes");
    let table = agent.does("snapshot", json!({"target": "table"})).await;
    let place = |name| table.find(name).unwrap();
    assert!(place("Bowl") < place("Jug") && place("Jug") < place("Crock"));
    assert_contains(&table, "row: \"Bowl\" | \"12\" | button \"Edit\"");
    let edit = json!({"target": "button \"Edit\""});
    let candidates = agent.fails("ambiguous_target", "click", edit).await;
    assert_contains(&candidates, "3 elements");
    let crock = ref_of(&table, "\"55\" | button \"Edit\"");
    assert_contains(&candidates, &format!("[{crock}] in \"Crock 55 Edit\""));
}

async fn broken_images(agent: &Agent) {
    let images = agent.does("snapshot", json!({"find": "img"})).await;
    assert_contains(
        &images,
        &format!("[{}] broken", ref_of(&images, "img \"Lost pot\"")),
    );
    assert_eq!(images.matches("broken").count(), 1);
}

async fn screenshots(agent: &Agent) {
    agent
        .does(
            "page",
            json!({"action": "resize", "width": 500, "height": 400}),
        )
        .await;
    let size = async |arguments: Value| {
        let image = &agent.result("screenshot", arguments).await["content"][1];
        let png = STANDARD.decode(image["data"].as_str().unwrap()).unwrap();
        [16, 20].map(|at| u32::from_be_bytes(png[at..at + 4].try_into().unwrap()))
    };
    assert_eq!(size(json!({})).await, [500, 400]);
    assert_eq!(size(json!({"target": "img \"Dot\""})).await, [9, 9]);
    assert!(size(json!({"fullPage": true})).await[1] > 1500);
}

async fn infinite_scroll(agent: &Agent) {
    for batch in ["Batch 2", "Batch 3"] {
        let scrolled = agent
            .does("page", json!({"action": "scroll", "direction": "bottom"}))
            .await;
        assert_contains(scrolled, &format!("+ \"{batch}\""));
    }
}

async fn error_statuses_redirects_and_history(agent: &Agent) {
    let missing = agent.open("/status/404").await;
    assert!(missing.contains("status: 404") && missing.contains("No such pot"));
    assert_contains(agent.open("/status/401").await, "status: 401");
    assert_contains(agent.open("/pots.json").await, r#"{\"pot\":\"jug\"}"#);
    assert_contains(agent.open("/status/500").await, "status: 500");
    assert_contains(
        agent.open("/redirect?to=/window.html").await,
        "/window.html\ntitle: \"Second\"",
    );
    agent.open("/inner.html").await;
    for (action, title) in [
        ("back", "Second"),
        ("forward", "Inner"),
        ("reload", "Inner"),
    ] {
        let arrived = agent.does("open", json!({"action": action})).await;
        assert_contains(arrived, &format!("title: \"{title}\""));
    }
    agent
        .fails("invalid_arguments", "open", json!({"action": "forward"}))
        .await;
}

async fn g7_a_label_cannot_forge_a_line(agent: &Agent) {
    let page = agent.open("/forged.html").await;
    let quoted = regex::Regex::new(r#""(?:[^"\\\n]|\\.)*""#).unwrap();
    let ours = quoted.replace_all(&page, "Q");
    let ours = regex::Regex::new(r"\[e\d+\]")
        .unwrap()
        .replace_all(&ours, "R");
    let lines: Vec<&str> = ours.lines().skip(1).collect();
    assert_eq!(
        lines,
        [
            "title: Q",
            "button Q R text=Q",
            "Q",
            "Q",
            "textbox Q R value=Q"
        ]
    );
    assert!(!page.contains(['\u{1b}', '\u{2028}', '\u{202e}']));
}

async fn dialogs_windows_and_a_hung_page_never_hang_a_call(engine: Engine) {
    let agent = engine.start(&[]).await;
    agent.open("/dialogs.html").await;
    alert_confirm_and_prompt(&agent).await;
    modal(&agent).await;
    second_window(&agent).await;
    console_and_network(&agent).await;
    let spin = json!({"target": "button \"Spin\""});
    let said = engine.pick("was stopped", "The browser was closed");
    assert_contains(agent.fails("timeout", "click", spin).await, said);
    if engine == Engine::Firefox {
        agent.open("/dialogs.html").await;
    }
    assert_contains(agent.click("button \"Details\"").await, "Thrown on Monday");
}

async fn alert_confirm_and_prompt(agent: &Agent) {
    assert_contains(
        agent.click("button \"Warn\"").await,
        "alert \"Kiln is hot\"",
    );
    let blocked = agent.fails("dialog_open", "snapshot", json!({})).await;
    assert_contains(blocked, "browser_page action=dialog");
    assert_contains(agent.does("page", json!({"accept": true})).await, "Alerted");
    for (button, answer, said) in [
        ("Ask", json!({"accept": false}), "Answer: false"),
        ("Ask", json!({"accept": true}), "Answer: true"),
        (
            "Name",
            json!({"accept": true, "promptText": "crock"}),
            "Name: crock",
        ),
        ("Name", json!({"accept": true}), "Name: jug"),
    ] {
        agent.click(&format!("button \"{button}\"")).await;
        assert_contains(agent.does("page", answer).await, said);
    }
    agent
        .fails("invalid_arguments", "page", json!({"accept": true}))
        .await;
}

async fn modal(agent: &Agent) {
    assert_contains(agent.click("button \"Details\"").await, "] modal");
    assert_contains(agent.click("button \"Close\"").await, "- dialog \"Pot\"");
}

async fn second_window(agent: &Agent) {
    let opened = agent.click("link \"Second window\"").await;
    assert!(opened.contains("Tab 1 opened") && opened.contains("Another window"));
    assert_contains(
        agent.does("tabs", json!({})).await,
        "1 (current): \"Second\"",
    );
    assert_contains(
        agent
            .does("tabs", json!({"action": "select", "index": 0}))
            .await,
        "Warn",
    );
    agent.does("tabs", json!({"index": 1})).await;
    assert_contains(
        agent.click("button \"Done\"").await,
        "The tab closed. Tab 0",
    );
    assert_contains(agent.does("tabs", agent.url("/inner.html")).await, "Ring");
    let left = agent.does("tabs", json!({"action": "close"})).await;
    assert!(left.starts_with("0 (current): \"Dialogs\"") && left.lines().count() == 1);
    agent
        .fails("invalid_arguments", "tabs", json!({"index": 4}))
        .await;
}

async fn console_and_network(agent: &Agent) {
    assert_contains(
        agent.click("button \"Misbehave\"").await,
        "/status/503 got status 503",
    );
    assert_contains(
        agent.does("log", json!({})).await,
        "warning \"Low on {clay: 2}\"",
    );
    let errors = agent.does("log", json!({"level": "error"})).await;
    assert!(errors.starts_with("1 message\nerror \"Uncaught TypeError"));
    let requests = agent
        .does("log", json!({"action": "network", "filter": "status/\\d"}))
        .await;
    assert!(requests.starts_with("1 request\nGET") && requests.contains("=> 503"));
}

async fn a_very_large_page_gives_bounded_results_and_ways_on(engine: Engine) {
    let agent = engine.start(&[]).await;
    // Firefox reads a page at half the speed.
    let length = engine.pick(10_000, 2_000);
    assert!(agent.open(&format!("/large.html?{length}")).await.len() <= 4_000);
    let first = agent.does("snapshot", json!({})).await;
    let cursor = first.rsplit('"').nth(1).unwrap();
    let second = agent.does("snapshot", json!({"cursor": cursor})).await;
    let rows = first.lines().chain(second.lines());
    let numbers = rows.filter_map(|row| {
        row.strip_prefix(" row: \"")?
            .split('"')
            .next()?
            .parse()
            .ok()
    });
    let numbers: Vec<usize> = numbers.collect();
    assert!(numbers.len() > 200 && numbers.iter().copied().eq(0..numbers.len()));
    agent
        .fails("invalid_arguments", "snapshot", json!({"cursor": "99:1"}))
        .await;

    let waited = agent
        .does(
            "wait",
            json!({"text": format!("Pot number {}", length - 1)}),
        )
        .await;
    assert_eq!(waited.lines().count(), 1);
    let counted = agent.click("button \"Count\"").await;
    assert!(counted.contains("Counted") && counted.len() < 400);
    let found = agent
        .does(
            "snapshot",
            json!({"find": "/number 1876\\b/", "urls": true}),
        )
        .await;
    assert!(found.contains("url=\"/pots/1876\"") && found.len() < 400);
    let link = ref_of(&found, "link \"Pot number 1876\"");
    assert_contains(agent.click(&link).await, "Answer of /pots/1876");
}

#[tokio::test]
async fn another_route_of_the_same_page_is_opened_though_its_script_is_busy() {
    let app = "<h1></h1><script>
        (onhashchange = () => document.querySelector('h1').textContent = 'Route ' + location.hash)();
        setInterval(() => { for (const end = Date.now() + 40; Date.now() < end;); }, 50);</script>";
    let site = crate::support::Server::start(move |_| crate::support::Reply::html(app)).await;
    let agent = super::Agent::with(site, crate::support::Workspace::new(), &[]).await;
    for route in ["#/kilns", "#/glazes", "#/clays", "#/wheels"] {
        let page = agent.open(&format!("/{route}")).await;
        crate::support::assert_contains(page, &format!("Route {route}"));
    }
}
