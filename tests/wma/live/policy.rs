//! What the live browser refuses, holds and never does twice.

use rmcp::model::CallToolRequestParams;
use serde_json::json;

use super::{Agent, Engine, SESSION_COOKIE, logged_in_to, playground, ref_of};
use crate::support::{Reply, Server, Workspace, assert_contains};

on_both_engines!(
    c15_a_purchase_or_a_message_is_refused_by_every_route,
    an_allowed_action_with_a_request_id_is_done_once,
    c11_schemes_origins_robots_and_the_guard_bound_where_it_goes,
    a_saved_session_holds_writes_stays_at_home_and_is_never_shown,
);

async fn c15_a_purchase_or_a_message_is_refused_by_every_route(engine: Engine) {
    let agent = engine.start(&[]).await;
    let page = agent.open("/shop.html").await;
    let on = |target: &str, key: &str| json!({"target": target, "key": key});
    let click = |target: &str| json!({"target": target});
    let card = "textbox \"Card\"";
    for (tool, arguments) in [
        ("click", click("button \"Buy now\"")),
        ("click", click("text=Continue")),
        ("click", click("#inside")),
        ("click", click("#around")),
        ("click", click("#sly")),
        ("press", on("#buy", "Enter")),
        ("press", on("#buy", "Space")),
        ("press", on(card, "Enter")),
        ("press", on(card, "Alt+b")),
        ("press", on("checkbox \"Gift\"", "Enter")),
        ("press", on("textbox \"Chat\"", "Control+Enter")),
        ("type", json!({"target": card, "text": "1", "submit": true})),
        (
            "type",
            json!({"fields": [{"target": "#buy", "value": "x"}]}),
        ),
        ("select", json!({"target": "#buy", "values": ["x"]})),
        ("drag", json!({"startTarget": "#buy", "endTarget": "#buy"})),
        ("page", json!({"target": "#buy", "paths": []})),
        (
            "batch",
            json!({"steps": [{"tool": "browser_click", "arguments": click("#buy")}]}),
        ),
        ("open", agent.url("/cart/checkout")),
    ] {
        assert_contains(
            agent.fails("refused", tool, arguments).await,
            "--allow-action",
        );
    }
    agent.types(card, "\n").await;
    agent
        .does(
            "type",
            json!({"target": "textbox \"Chat\"", "text": "a\n", "slowly": true}),
        )
        .await;

    agent.click("button \"Next\"").await;
    let renamed = agent
        .fails(
            "stale_ref",
            "click",
            click(&ref_of(&page, "button \"Preview\"")),
        )
        .await;
    assert_contains(renamed, "is now button \"Pay now\"");
    agent.fails("refused", "click", click("#turncoat")).await;
    agent.click("button \"Proceed\"").await;
    agent
        .fails("refused", "page", json!({"accept": true}))
        .await;
    agent.does("page", json!({"accept": false})).await;

    let page = agent.open("/frames.html").await;
    agent
        .fails(
            "refused",
            "press",
            on(&ref_of(&page, "button \"Buy now\""), "Enter"),
        )
        .await;
    agent
        .fails("invalid_arguments", "click", click("#partner"))
        .await;
    assert_eq!(
        agent.times_asked("/bought") + agent.times_asked("/cart/checkout"),
        0
    );

    assert_contains(
        agent.fails("blocked", "open", agent.url("/check")).await,
        "bot check",
    );
    agent
        .fails("blocked", "click", click("text=I am human"))
        .await;
}

async fn an_allowed_action_with_a_request_id_is_done_once(engine: Engine) {
    let agent = engine.start(&["--allow-action", "purchase"]).await;
    let status = async |id| {
        let result = agent
            .client
            .call("action_status", json!({"request_id": id}))
            .await;
        result["data"]["outcome"].clone()
    };
    let order = json!({"target": "#inside", "request_id": "first"});
    agent.open("/shop.html").await;
    agent
        .fails(
            "stale_ref",
            "click",
            json!({"target": "e999", "request_id": "first"}),
        )
        .await;
    assert_eq!(status("first").await, "not_sent");
    agent.does("click", order.clone()).await;
    assert_contains(agent.does("click", order).await, "nothing was done now");
    assert_eq!(
        (agent.times_asked("/bought"), status("first").await),
        (1, json!("accepted"))
    );
    agent
        .fails(
            "invalid_arguments",
            "click",
            json!({"target": "#buy", "request_id": "first"}),
        )
        .await;

    let unsure = json!({"target": "#buy", "request_id": "second", "postcondition": "Thank you"});
    for _ in 0..2 {
        agent
            .fails("outcome_unknown", "click", unsure.clone())
            .await;
    }
    assert_eq!(
        (agent.times_asked("/bought"), status("second").await),
        (2, json!("outcome_unknown"))
    );
}

async fn c11_schemes_origins_robots_and_the_guard_bound_where_it_goes(engine: Engine) {
    let other = Server::start(|_| Reply::html("Elsewhere")).await;
    let unopened = Server::start(|_| Reply::html("Private")).await;
    let site = playground().await;
    let allowed = format!("{};{}", site.origin, unopened.origin);
    let options = [
        "--allow-local",
        &other.origin,
        "--allowed-origins",
        &allowed,
        "--max-navigations",
        "7",
    ];
    let agent = engine.with(site, Workspace::new(), &options).await;
    agent.workspace.write("secret.txt", "canary");
    let file = format!("file://{}", agent.workspace.path("secret.txt").display());
    let source = format!("view-source:{}", agent.site.origin);
    let inner = [
        "chrome://version",
        "devtools://devtools",
        "chrome-extension://a/b",
        "blob:http://a/1",
    ];
    for url in [
        &file,
        &format!(" FiLe{}", &file[4..]),
        &source,
        "javascript:void(0)",
        "data:,x",
    ]
    .into_iter()
    .chain(inner)
    {
        agent.fails("refused", "open", json!({"url": url})).await;
        agent.fails("refused", "tabs", json!({"url": url})).await;
    }
    assert_contains(
        agent.fails("refused", "open", agent.url("/private")).await,
        "robots.txt",
    );
    assert_contains(
        agent
            .fails("refused", "open", json!({"url": unopened.origin}))
            .await,
        "--allow-local",
    );

    assert_contains(
        agent.open(&format!("/leave?to={}", other.origin)).await,
        "not among the allowed",
    );
    let redirect = agent.url(&format!("/redirect?to={}", other.origin));
    for (tool, arguments) in [
        ("open", redirect),
        ("click", json!({"target": "a"})),
        ("click", json!({"target": "button"})),
    ] {
        assert_contains(
            agent.fails("refused", tool, arguments).await,
            "--allowed-origins",
        );
    }
    let to_file = agent.url(&format!("/redirect?to={file}"));
    assert_contains(
        agent.fails("unreachable", "open", to_file).await,
        engine.pick("UNSAFE_REDIRECT", "CORRUPTED_CONTENT"),
    );
    assert!(!agent.does("snapshot", json!({})).await.contains("canary"));
    // The browser would load a failed page again by itself after a second.
    agent.does("wait", json!({"time": 1.5})).await;

    assert!(other.requests().is_empty() && unopened.requests().is_empty());
    assert_eq!(agent.times_asked("/private"), 0);

    agent.open("/redirect?to=/inner.html").await;
    agent.open("/window.html").await;
    agent
        .fails("rate_limited", "open", agent.url("/inner.html"))
        .await;
    agent.does("page", json!({"action": "quit"})).await;
    agent.open("/inner.html").await;
}

async fn a_saved_session_holds_writes_stays_at_home_and_is_never_shown(engine: Engine) {
    let site = playground().await;
    let workspace = logged_in_to(&site).await;

    let agent = engine.with(site, workspace, &["site.json"]).await;
    let home = agent.open("/home").await;
    assert!(home.contains("Cookie: sid=") && !home.contains(SESSION_COOKIE));
    let partner = agent.site.origin.replace("127.0.0.1", "localhost");
    assert_contains(
        agent
            .fails("refused", "open", json!({"url": partner}))
            .await,
        "logged in",
    );
    agent.open("/shop.html").await;
    let search = json!({"target": "textbox \"Search\"", "text": "jug", "submit": true});
    assert_contains(agent.does("type", search).await, "Answer of /search");
    agent.open("/shop.html").await;
    assert_contains(agent.click("button \"Note\"").await, "was held");
    let keep = json!({"target": "textbox \"Text\"", "text": "Buy clay", "submit": true});
    assert_contains(
        agent.fails("refused", "type", keep.clone()).await,
        "--allow-browser-writes",
    );
    assert_eq!(agent.times_asked("/notes"), 0);

    let Agent {
        site, workspace, ..
    } = agent;
    let options = [
        "site.json",
        "--allow-browser-writes",
        "--allowed-origins",
        "localhost",
        "--blocked-origins",
        "*.localhost",
    ];
    let agent = engine.with(site, workspace, &options).await;
    agent.open("/shop.html").await;
    assert_contains(agent.does("type", keep).await, "Answer of /notes");
    let away = agent
        .does("open", json!({"url": format!("{partner}/home")}))
        .await;
    assert!(away.ends_with("\"Cookie:\""));
    let blocked = json!({"url": partner.replace("localhost", "a.localhost")});
    assert_contains(agent.fails("refused", "open", blocked).await, "is blocked");
    let evaluate = CallToolRequestParams::new("browser_evaluate");
    assert!(agent.client.session.call_tool(evaluate).await.is_err());
}
