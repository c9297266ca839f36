//! Uses a served site as an agent would: from its schemas and results alone.

use std::process::Stdio;
use std::time::Instant;

use rmcp::model::{CallToolRequestParams, Tool};
use rmcp::service::RunningService;
use rmcp::{RoleClient, ServiceExt};
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::cli::Error;
use crate::spec::{CURSOR, RESERVED_PARAMS, WORKBENCH};
use crate::store::{HOME_VARIABLE, Home};

#[derive(Serialize)]
pub struct Call {
    pub tool: String,
    pub arguments: Map<String, Value>,
    pub result: Value,
    pub milliseconds: u128,
}

/// Starts `wma serve`, calls each of the site's tools, and continues the first result that has more.
pub async fn try_tools(home: &Home, id: &str) -> Result<Vec<Call>, Error> {
    let mut command = tokio::process::Command::new(std::env::current_exe().map_err(Error::system)?);
    command
        .args(["serve", id, "--no-browser"])
        .env(HOME_VARIABLE, home.path())
        .env_remove(crate::cli::network::PROXY_VARIABLE);
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    let mut server = command.kill_on_drop(true).spawn().map_err(Error::system)?;
    let streams = server
        .stdout
        .take()
        .zip(server.stdin.take())
        .expect("both were piped");
    let client = ().serve(streams).await.map_err(broken)?;

    let mut tools = client.list_all_tools().await.map_err(broken)?;
    tools.retain(|tool| !WORKBENCH.contains(&&*tool.name));
    // Listings come first, since their rows hold what the other tools require.
    tools.sort_by_key(|tool| tool.input_schema.contains_key("required"));
    let mut calls: Vec<Call> = Vec::new();
    for tool in &tools {
        let plain = call(&client, tool, required_arguments(tool, &calls)).await?;
        let mut later = Vec::new();
        let has_continued = calls.iter().any(|call| call.arguments.contains_key(CURSOR));
        if let Some(cursor) = plain.result.get("next_cursor").filter(|_| !has_continued) {
            later.push(Map::from_iter([(CURSOR.to_owned(), cursor.clone())]));
        }
        later.extend(with_each_option(tool, &plain.arguments));
        calls.push(plain);
        for arguments in later {
            calls.push(call(&client, tool, arguments).await?);
        }
    }
    client.cancel().await.map_err(broken)?;
    server.wait().await.map_err(Error::system)?;
    Ok(calls)
}

async fn call(
    client: &RunningService<RoleClient, ()>,
    tool: &Tool,
    arguments: Map<String, Value>,
) -> Result<Call, Error> {
    let started = Instant::now();
    let request = CallToolRequestParams::new(tool.name.clone()).with_arguments(arguments.clone());
    let result = client.call_tool(request).await.map_err(broken)?;
    Ok(Call {
        tool: tool.name.to_string(),
        arguments,
        result: result.structured_content.unwrap_or_default(),
        milliseconds: started.elapsed().as_millis(),
    })
}

/// Each comes from the field of that name in the latest row, or else from the schema.
fn required_arguments(tool: &Tool, earlier: &[Call]) -> Map<String, Value> {
    let schema = json!(tool.input_schema);
    let names = schema["required"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str);
    let value = |name: &str| {
        let from_row = |call: &Call| call.result["data"].get(0)?.get(name).cloned();
        let from_tool = |call: &&Call| schema["properties"][name].to_string().contains(&call.tool);
        let seen = earlier.iter().rev().filter(from_tool).find_map(from_row);
        seen.or_else(|| example(&schema["properties"][name]))
    };
    names
        .filter_map(|name| Some((name.to_owned(), value(name)?)))
        .collect()
}

/// The arguments with one optional parameter added, for each of the first few.
fn with_each_option(tool: &Tool, base: &Map<String, Value>) -> Vec<Map<String, Value>> {
    let properties = tool
        .input_schema
        .get("properties")
        .and_then(Value::as_object);
    let is_option = |name: &str| !base.contains_key(name) && !RESERVED_PARAMS.contains(&name);
    let options = properties
        .into_iter()
        .flatten()
        .filter(|(name, _)| is_option(name));
    let added = options.filter_map(|(name, schema)| {
        let mut arguments = base.clone();
        arguments.insert(name.clone(), example(schema)?);
        Some(arguments)
    });
    added.take(OPTIONS_TRIED).collect()
}

fn example(schema: &Value) -> Option<Value> {
    let values = ["examples", "enum"]
        .into_iter()
        .filter_map(|key| schema[key].as_array());
    values
        .flatten()
        .find(|value| **value != schema["default"])
        .cloned()
}

fn broken(error: impl std::fmt::Display) -> Error {
    let message = format!("The demo's MCP session failed: {error}.");
    Error::new("protocol", message, "Please report this as a bug in wma.")
}

const OPTIONS_TRIED: usize = 2;
