//! Fields, keys and the mouse.

use serde_json::json;

use super::{Agent, Engine, ref_of};
use crate::support::assert_contains;

on_both_engines!(
    fields_of_every_kind_are_set_and_checked,
    the_mouse_reaches_what_a_hand_would,
);

async fn fields_of_every_kind_are_set_and_checked(engine: Engine) {
    let agent = engine.start(&[]).await;
    form_login_and_flash_message(&agent).await;
    agent.open("/fields.html").await;
    checkboxes(&agent).await;
    dropdowns(&agent).await;
    sliders(&agent).await;
    number_and_other_fields(&agent).await;
    key_presses(&agent).await;
}

async fn form_login_and_flash_message(agent: &Agent) {
    agent.open("/login.html").await;
    let fields = json!([
        {"target": "textbox \"Username\"", "value": "ines"},
        {"target": "[name=secret]", "value": "canary-glaze"},
    ]);
    let mut seen = agent.does("type", json!({"fields": fields})).await;
    assert_contains(&seen, "value=\"ines\"");
    seen += &agent.click("button \"Show\"").await;
    seen += &agent.does("snapshot", json!({})).await;
    assert_contains(&seen, "password filled");
    let login = json!({"target": "text=Log in", "postcondition": "url=/home"});
    seen += &agent.does("click", login).await;
    assert_contains(&seen, "]: \"Welcome back\"\n\"Cookie: potter=ines\"");
    seen += &agent.open("/canary-glaze").await;
    assert!(!seen.contains("canary"));
}

async fn checkboxes(agent: &Agent) {
    let clicked = agent.click("checkbox \"Glazed\"").await;
    assert_contains(
        &clicked,
        &format!("[{}] checked", ref_of(&clicked, "checkbox \"Glazed\"")),
    );
    let field = |name, value| json!({"target": format!("checkbox \"{name}\""), "value": value});
    let fields = [
        field("Glazed", true),
        field("Fired", false),
        field("Gift wrap", true),
    ];
    let filled = agent.does("type", json!({"fields": fields})).await;
    for (name, state) in [
        ("Glazed", "] checked"),
        ("Fired", "] checkbox"),
        ("Gift wrap", "] checked"),
    ] {
        let name = format!("checkbox \"{name}\"");
        assert_contains(
            &filled,
            &format!("{name} [{}{state}", ref_of(&filled, &name)),
        );
    }
}

async fn dropdowns(agent: &Agent) {
    let choice =
        |name: &str, value| json!({"target": format!("combobox \"{name}\""), "values": [value]});
    assert_contains(
        agent.does("select", choice("Clay", "po")).await,
        "value=\"Porcelain\"",
    );
    assert_contains(
        agent.does("select", choice("Kiln", "Wood")).await,
        "value=\"Wood\"",
    );
    let missing = agent
        .fails("not_actionable", "select", choice("Clay", "Tin"))
        .await;
    assert_contains(missing, "Any|Stoneware|Porcelain");
}

async fn sliders(agent: &Agent) {
    assert_contains(agent.types("slider \"Heat\"", "3.5").await, "Heat is 3.5");
    assert_contains(agent.types("slider \"Speed\"", "6").await, "value=\"6\"");
    let beyond = json!({"target": "slider \"Heat\"", "text": "9"});
    let said = agent.fails("value_mismatch", "type", beyond).await;
    assert_contains(said, "should hold \"9\", and holds \"5\"");
}

async fn number_and_other_fields(agent: &Agent) {
    assert_contains(agent.types("spinbutton", "42").await, "value=\"42\"");
    for (target, text) in [("spinbutton", "many"), ("textbox \"Code\"", "ABCDEF")] {
        let typing = json!({"target": target, "text": text});
        agent.fails("value_mismatch", "type", typing).await;
    }
    assert_contains(
        agent.types("textbox \"Day\"", "2031-04-05").await,
        "value=\"2031-04-05\"",
    );
    assert_contains(
        agent.types("textbox \"Phone\"", "5551234").await,
        "shows as \"555-1234\"",
    );
    assert_contains(
        agent.types("#tracked", "é \"jug\"").await,
        "Model has [é \\\"jug\\\"]",
    );
    assert_contains(agent.types("#tracked", "").await, "Model has []");
    let button = json!({"target": "button \"Attach\"", "text": "x"});
    assert_contains(
        agent.fails("invalid_arguments", "type", button).await,
        "takes no text",
    );
}

async fn key_presses(agent: &Agent) {
    let slowly = json!({"target": "textbox \"Keys\"", "text": "ab c", "slowly": true});
    assert_contains(agent.does("type", slowly).await, "Key c 67");
    for (key, shown) in [
        ("ArrowLeft", "Key ArrowLeft 37"),
        ("Control+a", "Key Ctrl-a 65"),
        ("z", "value=\"z\""),
    ] {
        assert_contains(agent.does("press", json!({"key": key})).await, shown);
    }
    agent
        .fails("invalid_arguments", "press", json!({"key": "Hyper"}))
        .await;
}

async fn the_mouse_reaches_what_a_hand_would(engine: Engine) {
    let agent = engine.start(&[]).await;
    assert!(!agent.open("/pointer.html").await.contains("Ines"));
    hover_and_nested_menus(&agent).await;
    context_menu_and_double_click(&agent).await;
    html5_and_mouse_drag(&agent).await;
    floating_menu(&agent).await;
    agent.open("/timing.html").await;
    controls_enabled_later(&agent).await;
    content_rendered_and_revealed_later(&agent).await;
    added_and_removed_elements(&agent).await;
    unstable_ids(&agent).await;
    shifting_content(&agent).await;
    assert_contains(agent.open("/shell.html").await, "A wood kiln");
}

async fn hover_and_nested_menus(agent: &Agent) {
    let hover = |text| agent.does("click", json!({"action": "hover", "target": text}));
    assert_contains(hover("text=Potter").await, "+ \"Ines,\" link \"profile\"");
    hover("text=Wares").await;
    assert_contains(hover("text=Cups").await, "link \"Tea cups\"");
    assert_contains(agent.click("link \"Tea cups\"").await, "pointer.html#tea");
}

async fn context_menu_and_double_click(agent: &Agent) {
    let right = json!({"target": "text=Shelf", "button": "right"});
    assert_contains(agent.does("click", right).await, "Own menu");
    let twice = json!({"target": "text=Shelf", "doubleClick": true});
    assert_contains(agent.does("click", twice).await, "Twice");
}

async fn html5_and_mouse_drag(agent: &Agent) {
    for (from, to, said) in [
        ("Mug", "Crate", "Mug in crate"),
        ("Vase", "Table", "Vase on table"),
    ] {
        let drag = json!({"startTarget": format!("draggable \"{from}\""), "endTarget": format!("text={to}")});
        assert_contains(agent.does("drag", drag).await, said);
    }
}

async fn floating_menu(agent: &Agent) {
    agent.click("button \"Float\"").await;
    assert_contains(agent.click("button \"Far down\"").await, "Reached");
    let covered = agent
        .fails("not_actionable", "click", json!({"target": "text=Shelf"}))
        .await;
    assert_contains(covered, "covered by navigation");
}

async fn controls_enabled_later(agent: &Agent) {
    agent.click("button \"Unlock\"").await;
    assert_contains(agent.types("#late", "now").await, "value=\"now\"");
}

async fn content_rendered_and_revealed_later(agent: &Agent) {
    agent.click("button \"Render\"").await;
    let waited = agent.does("wait", json!({"text": "cones are down"})).await;
    assert_eq!(waited, "\"cones are down\" is shown.");
    agent
        .fails("timeout", "wait", json!({"textGone": "Cones", "time": 0.1}))
        .await;
    agent.click("button \"Reveal\"").await;
    assert_contains(agent.click("button \"Hidden\"").await, "Found it");
}

async fn added_and_removed_elements(agent: &Agent) {
    let first = ref_of(&agent.click("text=Add tag").await, "button \"Tag 1\"");
    let again = agent.click("text=Add tag").await;
    assert_eq!(ref_of(&again, "~ button \"Tag 1\""), first);
    assert!(!again.contains("Unlock"));
    agent
        .does(
            "click",
            json!({"target": first, "postcondition": "gone=Tag 1"}),
        )
        .await;
    assert_contains(
        agent
            .fails("stale_ref", "click", json!({"target": first}))
            .await,
        "new snapshot",
    );
}

async fn unstable_ids(agent: &Agent) {
    for (target, round) in [("button \"Roll\"", "Round 2"), ("testid=roll", "Round 3")] {
        assert_contains(agent.click(target).await, round);
    }
}

async fn shifting_content(agent: &Agent) {
    let click = |target| json!({"tool": "browser_click", "arguments": {"target": target}});
    let steps = [click("text=Shift"), click("text=Catch")];
    let done = agent.does("batch", json!({"steps": steps})).await;
    assert!(done.contains("Caught") && !done.contains("Missed"));
}
