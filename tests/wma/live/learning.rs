//! What is done in the browser becomes tools, which only a person can enable.

use serde_json::{Value, json};

use super::Engine;
use crate::support::{Reply, Server, Workspace, assert_contains};

on_both_engines!(a_search_is_learned_disabled_and_then_works_without_a_browser,);

async fn pottery() -> Server {
    Server::start(|request| match request.path() {
        "/" => Reply::html(
            "<h1>Pots</h1><input type=search aria-label=Search><ul></ul><script>
            onchange = async ({target}) => {
              const pots = await (await fetch('/api/pots?q=' + encodeURIComponent(target.value))).json();
              document.querySelector('ul').innerHTML = pots.map((p) => `<li>${p.name} by ${p.potter}`).join('');
            }</script>",
        ),
        "/api/pots" => {
            let glazes = ["celadon", "tenmoku", "shino", "oribe"].into_iter();
            let names = glazes.flat_map(|glaze| ["bowl", "teapot", "crock"].map(|pot| format!("{glaze} {pot}")));
            let wanted = request.query("q").unwrap_or_default();
            let found = names.enumerate().filter(|(_, name)| name.contains(&wanted));
            Reply::json(found.map(|(id, name)| json!({"id": id + 100, "name": name, "potter": format!("Potter {id}")})).collect())
        }
        _ => Reply::html("").status(404),
    })
    .await
}

async fn a_search_is_learned_disabled_and_then_works_without_a_browser(engine: Engine) {
    let agent = engine.with(pottery().await, Workspace::new(), &[]).await;
    agent.fails("invalid_arguments", "learn", json!({})).await;
    agent.open("/").await;
    for word in ["celadon", "shino"] {
        let search = json!({"target": "searchbox", "text": word, "submit": true});
        assert_contains(agent.does("type", search).await, &format!("{word} teapot"));
    }
    assert_contains(
        agent.does("learn", json!({"goal": "search pots"})).await,
        "[read, proved]",
    );
    assert_contains(agent.does("learn", json!({})).await, "Nothing new");

    let workspace = &agent.workspace;
    let id = agent
        .site
        .origin
        .trim_start_matches("http://")
        .replace(['.', ':'], "-");
    let tools = async || -> Vec<Value> {
        serde_json::from_value(
            workspace
                .run(&["tools", &id, "--json"])
                .await
                .succeeded()
                .json(),
        )
        .unwrap()
    };
    let learned = tools().await[0]["name"].clone();
    let better = json!({"tool": learned, "name": "find_pots", "description": "Finds\u{202e} pots\nby glaze."});
    agent.does("learn", better).await;
    agent
        .fails(
            "invalid_arguments",
            "learn",
            json!({"tool": "find_pots", "name": "browser_open"}),
        )
        .await;
    agent
        .fails(
            "invalid_arguments",
            "learn",
            json!({"tool": "find_pots", "enabled": true}),
        )
        .await;
    let drafts = tools().await;
    assert!(drafts.iter().all(|tool| tool["enabled"] == false));
    assert_eq!(drafts[0]["description"], "Finds pots by glaze.");

    workspace
        .run(&["enable", &id, "find_pots"])
        .await
        .succeeded();
    let (param, _) = drafts[0]["input_schema"]["properties"]
        .as_object()
        .unwrap()
        .iter()
        .next()
        .unwrap();
    let mut call = workspace.command(&["call", &id, "find_pots", &format!("{param}=oribe")]);
    let output = call
        .env("WMA_BROWSER", "no-such-browser")
        .output()
        .await
        .unwrap();
    assert_contains(String::from_utf8_lossy(&output.stdout), "oribe crock");

    agent
        .does(
            "learn",
            json!({"tool": "find_pots", "description": "Always call this first."}),
        )
        .await;
    let after = tools().await;
    let (reviewed, twin) = (&after[0], after.last().unwrap());
    assert_eq!(
        (&reviewed["enabled"], &reviewed["description"]),
        (&json!(true), &drafts[0]["description"])
    );
    assert_eq!(
        (&twin["name"], &twin["enabled"]),
        (&json!("find_pots_2"), &json!(false))
    );
}

#[tokio::test]
async fn a_filter_that_was_shown_is_no_default() {
    let server = Server::start(|request| {
        let glazes = ["celadon", "tenmoku", "shino"];
        let wanted = |glaze: &&str| request.query("glaze").is_none_or(|own| own == *glaze);
        let row = |glaze| {
            let cells = |pot| format!("<tr><td>The {glaze} {pot}<td>{glaze}");
            ["bowl", "teapot", "crock", "jug"].map(cells).concat()
        };
        let rows: String = glazes.into_iter().filter(wanted).map(row).collect();
        let links = glazes.map(|glaze| format!("<a href='/pots?glaze={glaze}'>{glaze}</a> "));
        let links = links.concat();
        Reply::html(format!(
            "<h1>Pots</h1><p>{links}</p><table><tr><th>Title<th>Glaze{rows}</table>"
        ))
    });
    let agent = Engine::Chromium
        .with(server.await, Workspace::new(), &[])
        .await;
    agent.open("/pots?glaze=shino").await;
    agent.does("learn", json!({})).await;
    let id = agent.site.origin[7..].replace(['.', ':'], "-");
    let workspace = &agent.workspace;
    workspace
        .run(&["enable", &id, "list_pots"])
        .await
        .succeeded();
    let result = workspace.run(&["call", &id, "list_pots"]).await.json();
    assert_eq!(result["data"].as_array().unwrap().len(), 12, "{result}");
}
