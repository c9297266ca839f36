//! The action policy in page steps.

use serde_json::{Value, json};

use crate::support::{Reply, Server, Workspace, assert_contains, spec};

#[tokio::test]
async fn c15_page_steps_reach_no_purchase_or_send_button_by_any_route() {
    let server = Server::start(|request| match request.path() {
        "/items" => Reply::html(
            "<form action=/a><input name=click aria-label=Code><button id=buy>Buy now</button></form>
            <form action=/b><input name=enter aria-label=Note><button>Send</button></form>
            <form action=/checkout><input name=bland aria-label=Coupon><button>Go</button></form>
            <form action=/c><input name=turns aria-label=Part oninput=\"next.textContent = 'Pay now'\">
            <button id=next>Look up</button></form>",
        ),
        _ => Reply::html("<ul><li>Done</ul>"),
    })
    .await;
    let target = |role, name, css| json!({"role": role, "name": name, "css": css});
    let typing = |name, submit| json!({"type": {"target": target("textbox", name, "x"), "text": "a", "submit": submit}});
    let click = |name, css| json!({"click": {"target": target("button", name, css)}});
    let tool = |name: &str, effect: &str, steps: Value| {
        json!({
            "name": name, "effect": effect, "via": {"page": {"steps": steps}},
            "result": {"format": "html", "at": "li", "fields": {"text": {}}},
        })
    };
    let tools = [
        tool("click", "read", json!([click("Buy now", "#buy")])),
        tool("enter", "read", json!([typing("Note", true)])),
        tool("bland", "read", json!([typing("Coupon", true)])),
        tool("turns", "read", json!([typing("Part", true)])),
        tool(
            "renamed",
            "read",
            json!([typing("Part", false), click("Look up", "#next")]),
        ),
        tool("buy", "write", json!([click("Buy now", "#buy")])),
    ];
    let workspace = Workspace::new();
    workspace.write("site.json", spec(&server.origin, tools).to_string());
    let enable = [
        "enable",
        "site.json",
        "click",
        "enter",
        "bland",
        "turns",
        "renamed",
        "buy",
    ];
    workspace.run(&enable).await.succeeded();
    let serve = ["site.json", "--allow-local", &server.origin];
    let reached = || {
        let targets = server.targets().into_iter();
        targets
            .filter(|target| target.contains('?'))
            .collect::<Vec<_>>()
    };

    let client = workspace.serve(&serve).await;
    for (tool, kind) in [
        ("click", "purchase"),
        ("enter", "send"),
        ("bland", "purchase"),
        ("turns", "purchase"),
    ] {
        let error = client.fails("refused", tool, json!({})).await;
        assert_contains(error, &format!("--allow-action {kind}"));
    }
    client.fails("drifted", "renamed", json!({})).await;
    assert_eq!(reached(), [""; 0]);
    // A write that the user enabled runs.
    client.call("buy", json!({})).await;
    drop(client);

    let client = workspace
        .serve(&[&serve[..], &["--allow-action", "send"]].concat())
        .await;
    client.call("enter", json!({})).await;
    client.fails("refused", "click", json!({})).await;
    assert_eq!(reached(), ["/a?click=", "/b?enter=a"]);
}
