//! `--caps testing`

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::live::{Agent, ref_of};
use crate::support::{Reply, Server, Workspace, assert_contains};

const FORM: &str = r#"<!doctype html><html lang=en><title>Order form</title>
<input aria-label=Name value=Ines autofocus><input type=password aria-label=Password oninput="echo.textContent = this.value">
<input type=checkbox aria-label=Glazed checked><input type=checkbox aria-label=Boxed><button disabled>Ship</button>
<button onclick="fetch('/').then(() => (this.textContent = 'Fired'))">Fire</button><p id=echo></p><p hidden>Unseen</p>
<ul><li><a href=/pot>Pot</a><li><a href=/pot>Pot</a></ul><b data-testid=total>12</b>
<iframe title=Chat id=chat srcdoc="<button>Wave</button>"></iframe>"#;
const SQUARE: &str = r#"<!doctype html><body style="margin: 0; height: 1200px"><input aria-label=Name autofocus style="margin-top: 200px">
<div id=square style="position: absolute; left: 20px; top: 30px; width: 10px; height: 10px; background: navy" onclick="this.style.background = 'teal'"></div>"#;
const FAULTY: &str = r#"<!doctype html><html lang=en><title>Faulty</title><link rel=stylesheet href=/style.css>
<main><h1>Pots</h1><img src=/pot.png><p id=pale>Pale words</p><iframe title=Chat src=/frame></iframe></main>"#;

async fn tester() -> Agent {
    let site = Server::start(|request| match request.path() {
        "/square" => Reply::html(SQUARE),
        "/faulty" => Reply::html(FAULTY).header(
            "content-security-policy",
            "default-src 'self'; script-src 'none'; require-trusted-types-for 'script'",
        ),
        "/style.css" => {
            Reply::new("text/css", "#pale { color: #ddd }").header("cache-control", "no-store")
        }
        "/frame" => Reply::html("<button></button>"),
        _ => Reply::html(FORM),
    });
    Agent::with(site.await, Workspace::new(), &["--caps", "testing"]).await
}

fn claim(action: &str, target: &str, expected: &str) -> Value {
    let given = |text: &str| Some(text.to_owned()).filter(|text| !text.is_empty());
    json!({"action": action, "target": given(target), "expected": given(expected), "time": 0})
}

#[tokio::test]
async fn assertions_pass_and_fail_and_locators_single_an_element_out() {
    let agent = tester().await;
    let page = agent.open("/order?step=1").await;
    let (name, glazed, boxed) = (
        "textbox \"Name\"",
        "checkbox \"Glazed\"",
        "checkbox \"Boxed\"",
    );
    let (ship, fire) = ("button \"Ship\"", ref_of(&page, "button \"Fire\""));
    for (action, right, wrong, found) in [
        ("text", ["", "wave"], ["", "Unseen"], "shows no such text"),
        ("text", ["b", "/^\\d+$/"], ["b", "13"], "shows \"12\""),
        ("no_text", ["", "Unseen"], ["", "ship"], "shows \"Ship\""),
        ("no_text", ["b", "13"], ["i", "13"], "nothing that is shown"),
        (
            "visible",
            [&fire, ""],
            ["text=Unseen", ""],
            "0 shown elements",
        ),
        (
            "hidden",
            ["text=Unseen", ""],
            ["li", ""],
            "2 shown elements",
        ),
        ("enabled", [&fire, ""], [ship, ""], "is disabled"),
        ("disabled", [ship, ""], [name, ""], "is enabled"),
        ("checked", [glazed, ""], [boxed, ""], "is not checked"),
        ("unchecked", [boxed, ""], [glazed, ""], "is checked"),
        ("focused", [name, ""], [boxed, ""], "is not focused"),
        ("value", [name, "Ines"], [name, "Ine"], "holds \"Ines\""),
        ("url", ["", "step=1"], ["", "step=2"], "/order?step=1"),
        ("title", ["", "order"], ["", "/^form/"], "\"Order form\""),
    ] {
        let passed = agent
            .does("assert", claim(action, right[0], right[1]))
            .await;
        assert!(passed.starts_with("Passed: "));
        let wrong = claim(action, wrong[0], wrong[1]);
        assert_contains(
            agent.fails("assertion_failed", "assert", wrong).await,
            found,
        );
    }
    let links = |count: u32| json!({"action": "count", "target": "a", "count": count, "time": 0});
    agent.does("assert", links(2)).await;
    agent.fails("assertion_failed", "assert", links(1)).await;
    agent.click(&fire).await;
    agent
        .does("assert", json!({"target": fire, "expected": "Fired"}))
        .await;
    for wrong in [
        claim("value", name, ""),
        claim("checked", name, ""),
        claim("text", "", "/(/"),
    ] {
        agent.fails("invalid_arguments", "assert", wrong).await;
    }

    // Guesses must not spell out a secret.
    agent.types("textbox \"Password\"", "c4nary9Xq2Lm7").await;
    agent
        .fails(
            "invalid_arguments",
            "assert",
            claim("value", "[type=password]", "/^c/"),
        )
        .await;
    for target in ["", "#echo"] {
        agent
            .fails("assertion_failed", "assert", claim("text", target, "c4n"))
            .await;
    }

    for (target, own, playwright) in [
        (
            "[autofocus]",
            "textbox \"Name\"",
            "getByRole(\"textbox\", { name: \"Name\", exact: true })",
        ),
        ("b", "testid=\"total\"", "getByTestId(\"total\")"),
        (
            "li + li a",
            "css=body > ul > li:nth-of-type(2) > a",
            "locator(\"body > ul > li:nth-of-type(2) > a\")",
        ),
        (
            "text=Wave",
            "button \"Wave\"",
            "frameLocator(\"iframe[id=\\\"chat\\\"]\").getByRole(\"button\"",
        ),
    ] {
        let named = agent.does("locator", json!({"target": target})).await;
        assert_contains(
            named,
            &format!("\ntarget: {own}\nplaywright: page.{playwright}"),
        );
    }
}

#[tokio::test]
async fn f1_screenshots_are_compared_by_name_and_an_audit_fetches_nothing() {
    let agent = tester().await;
    agent.open("/square").await;
    for name in ["../out", "a/b", "a.png", "", "Home"] {
        agent
            .fails("invalid_arguments", "baseline", json!({"name": name}))
            .await;
    }
    agent
        .fails("not_found", "compare", json!({"name": "home"}))
        .await;
    let masked = json!({"name": "masked", "mask": ["#square"]});
    agent.does("baseline", masked.clone()).await;
    agent.does("baseline", json!({"name": "home"})).await;
    assert_contains(
        agent.does("compare", json!({"name": "home"})).await,
        "matches",
    );
    agent.does("click", json!({"target": "#square"})).await;
    agent.click("input").await;
    agent
        .does("click", json!({"target": "#square", "action": "hover"}))
        .await;
    let differs = agent
        .fails("assertion_failed", "compare", json!({"name": "home"}))
        .await;
    assert_contains(&differs, "100 pixels (");
    assert_contains(&differs, "between 20,30 and 29,39");
    let path = differs
        .split_once("path=")
        .unwrap()
        .1
        .split_once(" size=")
        .unwrap()
        .0;
    let marked = std::fs::read(serde_json::from_str::<PathBuf>(path).unwrap()).unwrap();
    assert!(marked.starts_with(b"\x89PNG"));
    agent
        .does("compare", json!({"name": "home", "tolerance": 0.1}))
        .await;
    agent.does("compare", masked).await;
    let part = json!({"name": "home", "target": "#square"});
    assert_contains(
        agent.fails("assertion_failed", "compare", part).await,
        "it is 10 by 10",
    );
    agent
        .does("baseline", json!({"action": "remove", "name": "masked"}))
        .await;
    assert_eq!(
        agent.does("baseline", json!({"action": "list"})).await,
        "1 baseline\nhome"
    );

    let whole = json!({"name": "whole", "fullPage": true});
    agent.does("baseline", whole.clone()).await;
    agent.does("compare", whole).await;

    agent.open("/faulty").await;
    let asked = || agent.site.requests().len() - agent.times_asked("/favicon.ico");
    let before = asked();
    let added = agent.workspace.path("home/axe/node_modules/axe-core");
    std::fs::create_dir_all(&added).unwrap();
    std::fs::write(added.join("axe.min.js"), "fetch('/not-the-pinned-one')").unwrap();
    let missing = agent.fails("browser_failed", "audit", json!({})).await;
    let pinned: serde_json::Value =
        serde_json::from_str(include_str!("../../../../package.json")).unwrap();
    let pinned = pinned["dependencies"]["axe-core"].as_str().unwrap();
    assert_contains(&missing, "npm install --prefix ");
    assert_contains(&missing, &format!(" axe-core@{pinned}"));
    let fetched = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/node_modules/axe-core/axe.min.js"
    );
    std::fs::copy(fetched, added.join("axe.min.js")).expect("`make test` fetches axe-core");
    let audit = agent.does("audit", json!({})).await;
    assert_contains(&audit, "3 rules broken");
    assert_contains(&audit, "critical image-alt: ");
    assert_contains(
        &audit,
        "critical button-name: Buttons must have discernible text (1 element)\n button [f1e",
    );
    assert_contains(
        &audit,
        "text=\"Pale words\": \"Element has insufficient color contrast",
    );
    assert_eq!(asked(), before);
    for narrow in [
        json!({"only": ["color-contrast"]}),
        json!({"target": "#pale", "only": ["wcag2aa"]}),
    ] {
        let audit = agent.does("audit", narrow).await;
        assert!(audit.contains("1 rule broken") && audit.contains("serious color-contrast"));
    }
    let unknown = agent
        .fails("invalid_arguments", "audit", json!({"only": ["image-at"]}))
        .await;
    assert_contains(unknown, "image-alt");
}
