//! A running server follows its specs and grants.

use std::process::Stdio;

use rmcp::model::{ProtocolVersion, SubscriptionFilter};
use rmcp::service::{ClientLifecycleMode, NotificationContext};
use rmcp::{ClientHandler, RoleClient, ServiceExt};
use serde_json::json;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::sync::mpsc;

use crate::support::{Client, Reply, Server, Workspace, assert_contains, spec};

struct Listener(mpsc::UnboundedSender<()>);

impl ClientHandler for Listener {
    async fn on_tool_list_changed(&self, _: NotificationContext<RoleClient>) {
        self.0.send(()).unwrap();
    }
}

async fn site() -> (Server, Workspace) {
    let server = Server::start(|_| Reply::json(json!({"id": 7})).status(201)).await;
    let workspace = Workspace::new();
    let save = json!({"name": "save", "effect": "write", "request": {"method": "POST"}});
    workspace.write(
        "site.json",
        spec(&server.origin, [json!({}), save]).to_string(),
    );
    (server, workspace)
}

#[tokio::test]
async fn a_saved_spec_is_announced_and_a_broken_one_changes_nothing() {
    let (_server, workspace) = site().await;
    let mut command = workspace.command(&["serve", "site.json", "--no-browser"]);
    let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
    let mut log = BufReader::new(child.stderr.take().unwrap()).lines();
    let streams = (child.stdout.take().unwrap(), child.stdin.take().unwrap());
    let (sender, mut changes) = mpsc::unbounded_channel();
    let client = Listener(sender).serve(streams).await.unwrap();
    let names = async || {
        let tools = client.list_all_tools().await.unwrap().into_iter();
        tools.map(|tool| tool.name).collect::<Vec<_>>()
    };
    assert_eq!(
        names().await,
        [
            "list_items",
            "save",
            "site_tools",
            "site_call",
            "action_status"
        ]
    );

    workspace
        .run(&["disable", "site.json", "save"])
        .await
        .succeeded();
    changes.recv().await.unwrap();
    assert_eq!(names().await, ["list_items", "site_tools", "site_call"]);

    let good = workspace.read("site.json");
    workspace.write("site.json", &good[..good.len() / 2]);
    while !(log.next_line().await.unwrap().unwrap()).contains("stay in service") {}
    assert_eq!(names().await, ["list_items", "site_tools", "site_call"]);
    assert!(changes.is_empty());

    workspace.write("site.json", good.replace("list_items", "list_things"));
    changes.recv().await.unwrap();
    assert_eq!(names().await, ["list_things", "site_tools", "site_call"]);
}

#[tokio::test]
async fn a_client_of_the_newer_protocol_is_told_while_it_listens() {
    let (_server, workspace) = site().await;
    let mode = ClientLifecycleMode::Discover {
        preferred_versions: vec![ProtocolVersion::V_2026_07_28],
    };
    let client = Client::start(&workspace, &["site.json", "--no-browser"], mode).await;
    let filter = SubscriptionFilter::builder().tools_list_changed().build();
    let mut subscription = client.session.listen(filter).await.unwrap();
    client.tools().await;
    let rename = ["rename", "site.json", "list_items", "list_things"];
    workspace.run(&rename).await.succeeded();
    let told = json!(subscription.next().await.unwrap());
    assert_eq!(told["method"], "notifications/tools/list_changed");
    assert_eq!(client.tools().await[0]["name"], "list_things");
}

#[tokio::test]
async fn an_approval_holds_from_the_next_call_and_ends_with_its_request() {
    let (server, workspace) = site().await;
    let client = workspace
        .serve(&["site.json", "--no-browser", "--allow-local", &server.origin])
        .await;
    client.fails("refused", "save", json!({})).await;
    workspace
        .run(&["enable", "site.json", "save"])
        .await
        .succeeded();
    client.call("save", json!({})).await;

    let changed = workspace.read("site.json").replace("/items", "/wipe");
    workspace.write("site.json", changed);
    assert_contains(
        client.fails("refused", "save", json!({})).await,
        "wma enable",
    );
    assert_eq!(server.targets(), ["/items"]);
}
