//! An MCP client that holds every result to the contract.

use std::process::Stdio;

use rmcp::RoleClient;
use rmcp::model::CallToolRequestParams;
use rmcp::service::{ClientLifecycleMode, ClientServiceExt, RunningService};
use serde_json::{Value, json};
use tokio::process::Child;

use super::Workspace;

pub struct Client {
    pub session: RunningService<RoleClient, ()>,
    #[cfg_attr(not(unix), expect(dead_code))]
    pub server: Child,
    _workspace: Workspace,
}

impl Client {
    pub async fn start(
        workspace: &Workspace,
        arguments: &[&str],
        mode: ClientLifecycleMode,
    ) -> Self {
        let mut command = workspace.contained(&[&["serve"], arguments].concat());
        let mut server = command.stderr(Stdio::null()).spawn().unwrap();
        let streams = (server.stdout.take().unwrap(), server.stdin.take().unwrap());
        Self {
            session: ().serve_with_lifecycle(streams, mode).await.unwrap(),
            server,
            _workspace: workspace.clone(),
        }
    }

    /// The tool definitions, as they are on the wire.
    pub async fn tools(&self) -> Vec<Value> {
        let tools = self.session.list_all_tools().await.unwrap();
        tools.iter().map(|tool| json!(tool)).collect()
    }

    /// The tools without the workbench's.
    pub async fn own_tools(&self) -> Vec<Value> {
        let mut tools = self.tools().await;
        let is_workbench = |name: &str| name.starts_with("site_") || name == "tool_draft";
        tools.retain(|tool| !is_workbench(tool["name"].as_str().unwrap()));
        tools
    }

    /// The result of a call that must succeed.
    pub async fn call(&self, tool: &str, arguments: Value) -> Value {
        let result = self.result(tool, arguments).await;
        assert_eq!(result["status"], "ok", "{result}");
        result
    }

    /// The `error` of a call that must fail with this code.
    pub async fn fails(&self, code: &str, tool: &str, arguments: Value) -> Value {
        let result = self.result(tool, arguments).await;
        assert_eq!(result["error"]["code"], code, "{result}");
        result["error"].clone()
    }

    /// The `data` of a call and of each continuation.
    pub async fn pages(&self, tool: &str, mut arguments: Value) -> Vec<Value> {
        let mut pages = Vec::new();
        while pages.len() < 100 {
            let result = self.call(tool, arguments).await;
            pages.push(result["data"].clone());
            match result.get("next_cursor") {
                Some(cursor) => arguments = json!({"cursor": cursor}),
                None => return pages,
            }
        }
        panic!("paging does not end");
    }

    /// The result of a call, or its error.
    pub async fn result(&self, tool: &str, arguments: Value) -> Value {
        let request = CallToolRequestParams::new(tool.to_owned())
            .with_arguments(arguments.as_object().unwrap().clone());
        let result = json!(self.session.call_tool(request).await.unwrap());
        let structured = &result["structuredContent"];
        assert_eq!(
            result["content"],
            json!([{"type": "text", "text": structured.to_string()}])
        );
        assert_eq!(result["isError"], structured.get("error").is_some());
        assert!(structured.to_string().len() <= 12_000);
        structured.clone()
    }
}
