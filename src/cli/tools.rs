//! `wma tools`

use serde::Serialize;
use serde_json::{Value, json};

use super::{Context, Error, Outcome, output, table};
use crate::spec::{Param, Spec, Tool, Via};
use crate::store::{InvalidTool, Site};
use crate::text::wording::{clip, list};

#[derive(clap::Args)]
pub struct Args {
    /// A site's id, or the path of its spec
    site: String,
    /// Show each tool's request, proof and evidence, and why other requests were dropped
    #[arg(long)]
    explain: bool,
    /// Print what site_tools gives an agent: the tools, drafts and gaps in brief, as JSON
    #[arg(long, conflicts_with = "explain")]
    gaps: bool,
    /// The same for the tools with these words, or for one tool by its name
    #[arg(long, value_name = "TEXT", conflicts_with = "explain")]
    find: Option<String>,
}

pub fn run(context: &Context, args: &Args) -> Outcome {
    let site = context.home.site(&args.site)?;
    if args.gaps || args.find.is_some() {
        output::json(&crate::workbench::overview(&site, args.find.as_deref()));
        return Ok(());
    }
    let Site {
        spec,
        invalid,
        path,
        ..
    } = site;
    match (context.json, args.explain) {
        (true, _) if !invalid.is_empty() => {}
        (true, false) => output::json(&documents(&spec)),
        (true, true) => {
            let mut tools = documents(&spec);
            for (document, tool) in tools.iter_mut().zip(&spec.tools) {
                document["definition"] = json!(tool);
            }
            output::json(&json!({"tools": tools, "dropped": spec.dropped}));
        }
        (false, false) => print_table(&spec),
        (false, true) => {
            spec.tools.iter().for_each(explain);
            print_dropped(&spec, usize::MAX);
        }
    }
    if invalid.is_empty() {
        return Ok(());
    }
    let told: Vec<String> = invalid.iter().map(ToString::to_string).collect();
    let message = format!("{}: {}", path.display(), told.join(" "));
    let invalid: Value = invalid.iter().map(mistakes).collect();
    let error = Error::new("invalid_spec", message, "The other tools work.");
    Err(error.with_findings(json!({"tools": documents(&spec), "invalid": invalid})))
}

fn mistakes(tool: &InvalidTool) -> Value {
    let each = tool.problems.iter();
    let each = each.map(|p| json!({"at": p.at, "message": p.message, "fix": p.fix}));
    json!({"name": tool.name(), "problems": each.collect::<Value>()})
}

/// The tools as `--json` gives them.
pub fn documents(spec: &Spec) -> Vec<Value> {
    let document = |tool: &Tool| {
        let mut document = json!({
            "name": tool.name, "enabled": tool.enabled, "effect": tool.effect,
            "proof": tool.proof.verdict, "description": tool.description,
            "input_schema": tool.input_schema(), "vanished": tool.vanished,
        });
        if let Some(documentation) = tool.documentation {
            document["documentation"] = json!(documentation);
        }
        document
    };
    spec.tools.iter().map(document).collect()
}

/// The names of a tool's arguments, with `?` after each one that may be left out.
pub fn arguments(tool: &Tool) -> String {
    let optional = |param: &Param| if param.must_be_given() { "" } else { "?" };
    let params = tool
        .params
        .iter()
        .map(|(name, param)| format!("{name}{}", optional(param)));
    let params: Vec<String> = params.collect();
    list(params.iter().map(String::as_str), 44)
}

pub fn print_table(spec: &Spec) {
    let row = |tool: &Tool| {
        let (state, effect) = (state(tool).to_owned(), word(tool.effect));
        [
            tool.name.clone(),
            state,
            effect,
            if tool.vanished {
                "vanished".to_owned()
            } else {
                word(tool.proof.verdict) + tool.documentation.map_or("", |_| ", from docs")
            },
            arguments(tool),
        ]
    };
    let headings = ["TOOL", "STATE", "EFFECT", "PROOF", "ARGUMENTS"];
    table::print(headings, spec.tools.iter().map(row));
}

/// Up to `most` of the requests that gave no tool.
pub fn print_dropped(spec: &Spec, most: usize) {
    if !spec.dropped.is_empty() {
        output::line("Requests that gave no tool:");
    }
    for dropped in spec.dropped.iter().take(most) {
        let (count, request) = (dropped.count, clip(&dropped.request, 160));
        output::line(format!("  {count:>3} × {request}: {}", dropped.reason));
    }
    if spec.dropped.len() > most {
        output::line(format!("  and {} more kinds", spec.dropped.len() - most));
    }
}

fn explain(tool: &Tool) {
    let part = |label: &str, text: &str| output::line(format!("  {label:<9} {text}"));
    output::line(format!(
        "{} ({}, {})",
        tool.name,
        word(tool.effect),
        state(tool)
    ));
    output::line(format!("  {}", tool.description));
    if let Some(documentation) = tool.documentation {
        part(
            "source",
            &format!("documentation ({})", word(documentation)),
        );
    }
    part("request", &request_line(tool));
    if let Some(body) = &tool.request.body {
        part("body", &clip(&json!(body).to_string(), 400));
    }
    match &tool.via {
        Via::Http => {}
        Via::Fetch { page } => part("via", &format!("a fetch from inside {page}")),
        Via::Page { steps } => part("via", &format!("a browser: {}", json!(steps))),
    }
    for (name, token) in &tool.tokens {
        part("token", &format!("{name}, from {}", token.from));
    }
    for step in &tool.steps {
        let (method, path) = (&step.request.method, &step.request.path);
        let gives = list(step.gives().map(String::as_str), 300);
        part(
            "step",
            &format!("{}: {method} {path}, for {gives}", step.name),
        );
    }
    for (name, param) in &tool.params {
        part("argument", &format!("{name}: {}", describe(param)));
    }
    let result = &tool.result;
    let at = if result.at.is_empty() { "" } else { " at " };
    let fields = list(result.fields.keys().map(String::as_str), 300);
    let (shape, format) = (word(result.shape), word(result.format));
    let returns = format!("{shape} from {format}{at}{}: {fields}", result.at);
    part("returns", returns.trim_end_matches([':', ' ']));
    if let Some(paging) = &tool.paging {
        part("paging", &word(&paging.next));
    }
    let proof = format!("{}: {}", word(tool.proof.verdict), tool.proof.reason);
    part("proof", proof.trim_end_matches([':', ' ']));
    for arguments in &tool.proof.calls {
        part("tried", &json!(arguments).to_string());
    }
    tool.evidence.iter().for_each(|line| part("evidence", line));
    output::line("");
}

fn request_line(tool: &Tool) -> String {
    let request = &tool.request;
    let mut line = format!("{} {}{}", request.method, request.origin, request.path);
    for (index, (key, value)) in request.query.iter().enumerate() {
        line += &format!(
            "{}{key}={}",
            if index == 0 { '?' } else { '&' },
            word(value)
        );
    }
    line.extend(
        request
            .fragment
            .iter()
            .map(|fragment| format!("#{fragment}")),
    );
    line
}

fn describe(param: &Param) -> String {
    let mut facts = vec![word(param.kind)];
    facts.extend(param.must_be_given().then(|| "required".to_owned()));
    facts.extend(param.default.iter().map(|value| format!("default {value}")));
    for (label, values) in [("one of", &param.choices), ("such as", &param.examples)] {
        let values: Vec<String> = values.iter().map(Value::to_string).collect();
        if !values.is_empty() {
            facts.push(format!(
                "{label} {}",
                list(values.iter().map(String::as_str), 120)
            ));
        }
    }
    facts.push(word(param.proof));
    facts.join("; ")
}

fn state(tool: &Tool) -> &'static str {
    if tool.enabled { "on" } else { "off" }
}

/// A value as the spec spells it, without quotes if it is a string.
fn word(value: impl Serialize) -> String {
    match json!(value) {
        Value::String(text) => text,
        other => other.to_string(),
    }
}
