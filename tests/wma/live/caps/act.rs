//! `--caps act`

use serde_json::json;

use super::rig::logged_in;
use crate::live::{Agent, ref_of};
use crate::support::{Reply, Server, Workspace, assert_contains};

const STUDIO: &str = r#"<!doctype html><title>Studio</title>
<header><a href=/in>Sign in</a><form role=search action=/found><input name=q></form></header>
<label>Your name <input></label><label><input type=checkbox> Remember me</label>
<label>Size <select><option>Small<option>Large</select></label>
<table><tr><td>Blue jug<td><button onclick="say('editing jug')">Edit</button>
<tr><td>Red bowl<td><button onclick="say('editing bowl')">Edit</button></table>
<button ondblclick="say('twice')" oncontextmenu="say('menu'); return false" onmouseenter="say('over')">Kiln</button>
<button aria-label=Tidy onclick="fetch('/acted')">Delete all</button><p role=status></p>
<style>[title] b { display: none } [title]:hover b { display: inline }</style>
<button title="History [h]" onclick="say('history')"><b>History</b></button>
<iframe srcdoc="<form action=/acted><input aria-label=Message><button>Send</button></form>"></iframe>
<p style="margin-top: 3000px"><a href=/end>Imprint</a></p>
<script>
const say = (text) => (document.querySelector("[role=status]").textContent = text);
addEventListener("keydown", (event) => event.key === "Escape" && say("escaped"));
</script>"#;

#[tokio::test]
async fn c15_an_instruction_is_done_when_sure_and_allowed_and_otherwise_not_at_all() {
    let site = Server::start(|request| match request.path() {
        "/" => Reply::html(STUDIO),
        _ => Reply::html(format!("<p>Answer of {}", request.target)),
    });
    let agent = Agent::with(site.await, Workspace::new(), &["--caps", "act"]).await;
    agent.open("/").await;
    let say = |instruction: &str| json!({"instruction": instruction});

    let unsure = agent
        .fails("ambiguous_target", "act", say("click Edit"))
        .await;
    assert_contains(&unsure, "in \"Red bowl Edit\"");
    agent
        .fails("target_not_found", "act", say("click the potter's wheel"))
        .await;
    agent
        .fails(
            "invalid_arguments",
            "act",
            say("fill name with Ines and click Kiln"),
        )
        .await;
    for instruction in ["click Tidy", "type hello into Message and press Enter"] {
        assert_contains(
            agent.fails("refused", "act", say(instruction)).await,
            "--allow-action",
        );
    }
    let page = agent.does("snapshot", json!({})).await;
    assert!(!page.contains("editing") && !page.contains("Ines"));
    assert_eq!(agent.times_asked("/acted"), 0);

    for (instruction, effect) in [
        (
            format!("click {}", ref_of(&unsure, "\"Edit\"")).as_str(),
            "editing jug",
        ),
        ("click Edit in the red bowl row", "editing bowl"),
        (
            "type \"Ines in Delft\" in the name field",
            "value=\"Ines in Delft\"",
        ),
        ("set your name to Omar", "value=\"Omar\""),
        ("clear the name field", "Set textbox \"Your name\" to \"\""),
        ("tick remember me", "] checked"),
        ("uncheck the checkbox", "to \"false\""),
        ("select Large from the size dropdown", "value=\"Large\""),
        ("choose small", "value=\"Small\""),
        ("open history", "\"history\""),
        ("hover over Kiln", "\"over\""),
        ("double-click Kiln", "\"twice\""),
        ("right click Kiln", "\"menu\""),
        ("press esc", "\"escaped\""),
        ("scroll to the imprint link", "Scrolled to 100%"),
        ("scroll to the top", "Scrolled to 0%"),
        ("search for blue jugs", "Answer of /found?q=blue+jugs"),
        ("go back", "title: \"Studio\""),
        ("click the login button", "Answer of /in"),
    ] {
        assert_contains(agent.does("act", say(instruction)).await, effect);
    }
    let reload = json!({"instruction": "reload", "request_id": "once"});
    agent.does("act", reload.clone()).await;
    assert_contains(agent.does("act", reload).await, "used before");
    assert_eq!(agent.times_asked("/in"), 2);
}

#[tokio::test]
async fn a_saved_session_holds_the_writes_of_an_instruction_and_of_the_mouse() {
    let page = "<button onclick=\"fetch('/notes', {method: 'PUT'})\">Note</button>";
    let site = Server::start(move |_| Reply::html(page)).await;
    let agent = logged_in(site, &["--caps", "act,vision"]).await;
    agent.open("/").await;
    assert_contains(
        agent
            .does("act", json!({"instruction": "click Note"}))
            .await,
        "was held",
    );
    assert_contains(
        agent.does("mouse", json!({"x": 20, "y": 18})).await,
        "was held",
    );
    assert_eq!(agent.times_asked("/notes"), 0);
}
