//! `wma export`: its files, and its scripts in a Chromium that has WebMCP switched on.

mod cases;
mod command;
mod extension;
mod openapi;

use serde_json::{Value, json};

use crate::dashboard::browser::Tab;
use crate::support::{Run, Workspace, spec};

const WEBMCP: &str = "--enable-features=WebMCP";

/// A site with these tools, of which the enabled ones are approved.
async fn site(origin: &str, tools: impl IntoIterator<Item = Value>) -> Workspace {
    let (workspace, spec) = (Workspace::new(), spec(origin, tools));
    workspace.write("site.json", spec.to_string());
    let tools = spec["tools"].as_array().unwrap().iter();
    let names = tools
        .filter(|t| t["enabled"] == true)
        .map(|t| t["name"].as_str().unwrap());
    let enable: Vec<&str> = ["enable", "site.json"].into_iter().chain(names).collect();
    workspace.run(&enable).await.succeeded();
    workspace
}

async fn export(workspace: &Workspace, format: &str, origin: &str) -> Run {
    let command = ["export", "site.json", "--json", "--format", format];
    workspace
        .run(&[&command[..], &["--allow-local", origin]].concat())
        .await
}

/// Waits until the tab has loaded a page at this address.
async fn arrive(tab: &mut Tab, url: &str) {
    let is_there = format!("location.href.startsWith({})", json!(url));
    tab.until(&format!("{is_there} && document.readyState === 'complete'"))
        .await;
}

/// The names of the tools that the page offers, once it offers any.
async fn offered(tab: &mut Tab) -> Value {
    tab.eval(
        "new Promise((resolve) => {
            const look = async () => {
                const tools = await document.modelContext.getTools();
                if (tools.length) resolve(tools.map((tool) => tool.name));
            };
            document.modelContext.addEventListener('toolchange', look);
            setTimeout(resolve, 60000);
            look();
        })",
    )
    .await
}

/// Calls a tool through the browser, as its agent would.
async fn call(tab: &mut Tab, name: &str, arguments: &Value) -> Value {
    let (name, arguments) = (json!(name), json!(arguments.to_string()));
    let script = format!(
        "document.modelContext.getTools().then((tools) => document.modelContext.executeTool(
            tools.find((tool) => tool.name === {name}), JSON.parse({arguments})))"
    );
    let result = tab.eval(&script).await;
    let text = result
        .as_str()
        .unwrap_or_else(|| panic!("{name}: {:?}", tab.errors));
    assert!(text.len() < 12_000);
    serde_json::from_str(text).unwrap()
}
