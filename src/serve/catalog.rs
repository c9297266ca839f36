//! The tool list that a client sees: enabled tools only, each under a name of its own.

use std::collections::HashSet;

use rmcp::model::{self, ToolAnnotations};

use crate::spec::{ACTION_STATUS, Effect, MAX_TOOL_NAME, REQUEST_ID, Spec, Tool, envelope_schema};

/// A tool's MCP definition, and the indexes of its site and of the tool in that site's spec.
pub struct Listed {
    pub definition: model::Tool,
    pub site: usize,
    pub tool: usize,
}

/// A name that several sites use gets each site's id after it, whatever their order.
pub fn list(specs: &[&Spec]) -> Vec<Listed> {
    let every_tool = || specs.iter().flat_map(|spec| &spec.tools);
    let clashes = |name: &str| every_tool().filter(|t| t.enabled && t.name == name).count() > 1;
    let mut taken: HashSet<String> = every_tool().map(|tool| tool.name.clone()).collect();
    let mut listed = Vec::new();
    for (site, spec) in specs.iter().enumerate() {
        let mut shown = Spec::clone(spec);
        for tool in spec.tools.iter().filter(|t| t.enabled && clashes(&t.name)) {
            let mut names = (1..).map(|attempt| qualified(&tool.name, &spec.id, attempt));
            names.any(|name| taken.insert(name.clone()) && shown.rename(&tool.name, &name).is_ok());
        }
        let of_site = (specs.len() > 1).then_some(spec.id.as_str());
        let enabled = shown
            .tools
            .iter()
            .enumerate()
            .filter(|(_, tool)| tool.enabled);
        listed.extend(enabled.map(|(index, tool)| Listed {
            definition: definition(tool, of_site),
            site,
            tool: index,
        }));
    }
    listed
}

fn qualified(name: &str, id: &str, attempt: usize) -> String {
    let mut suffix = format!("_{}", id.replace('-', "_"));
    if attempt > 1 {
        suffix += &format!("_{attempt}");
    }
    let kept = &name[..name.len().min(MAX_TOOL_NAME - suffix.len())];
    match kept.trim_end_matches('_') {
        // With any suffix, it would pass for one of wma's own tools.
        "browser" => format!("browse{suffix}"),
        kept => format!("{kept}{suffix}"),
    }
}

/// What a client is told of a tool. `site` is given when several are served.
pub fn definition(tool: &Tool, site: Option<&str>) -> model::Tool {
    let description = match site {
        Some(id) => format!("[{id}] {}", tool.description),
        None => tool.description.clone(),
    };
    let annotations = match tool.effect {
        Effect::Read => ToolAnnotations::new().read_only(true),
        Effect::Write => ToolAnnotations::new()
            .read_only(false)
            .destructive(!only_adds(tool))
            .idempotent(matches!(&*tool.request.method, "PUT" | "DELETE")),
    };
    model::Tool::new(tool.name.clone(), description, tool.input_schema())
        .with_raw_output_schema(tool.output_schema().into())
        .with_annotations(annotations.open_world(true))
}

fn only_adds(tool: &Tool) -> bool {
    let verb = tool.name.split('_').next();
    tool.request.method == "POST" && matches!(verb, Some("create" | "add"))
}

/// wma's own tool that reads the journal. It is listed beside any tool that takes a `request_id`.
pub fn action_status() -> model::Tool {
    let description = "Tells what became of the call that had this request_id: accepted, rejected, \
        outcome_unknown or not_sent. It reads wma's journal, not the site.";
    let schema = rmcp::model::object(serde_json::json!({
        "type": "object", "properties": {REQUEST_ID: {"type": "string"}},
        "required": [REQUEST_ID], "additionalProperties": false,
    }));
    let annotations = ToolAnnotations::new().read_only(true).open_world(false);
    model::Tool::new(ACTION_STATUS, description, schema)
        .with_raw_output_schema(envelope_schema(serde_json::json!({"type": "object"})).into())
        .with_annotations(annotations)
}
