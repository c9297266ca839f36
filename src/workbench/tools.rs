//! `site_tools`: a site's tools, drafts and gaps in brief, or one tool in full.

use serde_json::{Map, Value, json};

use super::named;
use super::room::{ORDINARY, fitting, shortened};
use crate::replay::size;
use crate::spec::{Effect, Gap, Tool, Verdict};
use crate::store::{CHANGE, Site};
use crate::text::wording::{clip, count, list};
use crate::text::words::words;

/// `find` is a tool's name, or words to look for.
pub fn overview(site: &Site, find: Option<&str>) -> Value {
    let find = find.unwrap_or_default().trim();
    if let Ok(tool) = named(site, find) {
        return in_full(site, find, &tool);
    }
    let changes = site.changes();
    let changes = changes.into_iter().map(|change| {
        let name = format!("{}{CHANGE}", change.before.name);
        Tool {
            name,
            enabled: false,
            ..change.after
        }
    });
    let mut tools: Vec<Tool> = site.spec.tools.iter().cloned().chain(changes).collect();
    let wanted = words(find);
    let hits = |tool: &Tool| {
        let text = format!("{} {} {}", tool.name, tool.description, signature(tool));
        let text = text.to_lowercase();
        let stems = wanted
            .iter()
            .map(|word| crate::model::grammar::singular(word));
        stems.filter(|stem| text.contains(stem)).count()
    };
    tools.retain(|tool| wanted.is_empty() || hits(tool) > 0);
    tools.sort_by_key(|tool| (std::cmp::Reverse(hits(tool)), state(site, tool) == OFF));

    let mut answer = summary(site);
    let mut gaps = gaps(site);
    if !site.spec.dropped.is_empty() {
        let kinds = count(site.spec.dropped.len(), "kind");
        gaps.push(format!(
            "{kinds} of request gave no tool. The requests say why."
        ));
    }
    let (gaps, _) = fitting(gaps, GAPS);
    let room = ORDINARY - size(&answer) - size(&gaps) - OTHERS - 300;
    let briefly = |about| fitting(tools.iter().map(|tool| brief(site, tool, about)), room);
    let (shown, rest) = Some(briefly(110))
        .filter(|(_, rest)| *rest == 0)
        .unwrap_or_else(|| briefly(45));
    answer["tools"] = shown.into();
    if rest > 0 {
        let names = tools[tools.len() - rest..].iter().map(|t| t.name.as_str());
        answer["others"] = list(names, OTHERS).into();
    }
    answer["gaps"] = gaps.into();
    answer
}

/// What tells a site from the others that are served.
pub fn summary(site: &Site) -> Value {
    let mut summary = json!({"site": site.spec.id, "entry": site.spec.entry});
    if site.home.session_of(site).is_some_and(|file| file.exists()) {
        summary["logged_in"] = true.into();
    }
    summary
}

/// Its arguments, the optional ones with `?`.
pub(super) fn signature(tool: &Tool) -> String {
    let offered = tool.params.iter().filter(|(_, param)| param.is_offered());
    let each =
        offered.map(|(name, p)| format!("{name}{}", if p.must_be_given() { "" } else { "?" }));
    let each: Vec<String> = each.collect();
    list(each.iter().map(String::as_str), 120)
}

fn state(site: &Site, tool: &Tool) -> &'static str {
    let own = Tool {
        name: tool.name.trim_end_matches(CHANGE).to_owned(),
        ..tool.clone()
    };
    match (tool.enabled, site.is_draft(&own)) {
        (true, _) => "on",
        (false, true) => "draft",
        (false, false) => OFF,
    }
}

fn brief(site: &Site, tool: &Tool, about: usize) -> Value {
    let mut brief = Map::new();
    let mut add = |key: &str, value: Value| brief.insert(key.to_owned(), value);
    add("name", tool.name.as_str().into());
    if !tool.params.is_empty() {
        add("args", signature(tool).into());
    }
    add("state", state(site, tool).into());
    match tool.effect {
        Effect::Read if tool.enabled => None,
        Effect::Read => add("verdict", json!(tool.proof.verdict)),
        Effect::Write => add("effect", json!(tool.effect)),
    };
    add("about", clip(&tool.description, about).into());
    brief.into()
}

fn in_full(site: &Site, name: &str, tool: &Tool) -> Value {
    let mut schema = tool.input_schema();
    if let Some(Value::Object(properties)) = schema.get_mut("properties") {
        properties.retain(|name, _| tool.params.contains_key(name));
    }
    let fields = |is_default: bool| {
        let names = tool
            .result
            .fields
            .keys()
            .chain(&tool.proof.fields)
            .chain(&tool.result.extra);
        let names: indexmap::IndexSet<&String> = names.collect();
        let names = names
            .into_iter()
            .filter(|n| tool.result.returns(n) == is_default);
        list(names.map(String::as_str), 300)
    };
    let mut request = shortened(&json!(tool.request), 200);
    if tool.request.origin == site.spec.entry.origin().ascii_serialization() {
        request.as_object_mut().map(|r| r.shift_remove("origin"));
    }
    json!({
        "name": name, "state": state(site, tool), "effect": tool.effect,
        "verdict": tool.proof.verdict, "reason": clip(&tool.proof.reason, 300),
        "description": tool.description, "input_schema": schema, "request": request,
        "select": tool.result.at, "fields": fields(true), "more_fields": fields(false),
    })
}

/// What the tools are known to lack.
pub fn gaps(site: &Site) -> Vec<String> {
    let spec = &site.spec;
    let mut gaps = Vec::new();
    if !site.was_explored() && spec.tools.iter().all(|tool| site.is_draft(tool)) {
        gaps.push("The site has not been explored. Fetch its entry to begin.".to_owned());
    }
    let failed = spec
        .tools
        .iter()
        .filter(|t| t.proof.verdict == Verdict::Failed);
    let failed = failed.map(|t| format!("{} failed: {}", t.name, clip(&t.proof.reason, 70)));
    gaps.extend(failed.take(3));
    gaps.extend(
        site.invalid
            .iter()
            .map(|t| format!("{} is invalid.", t.name())),
    );
    gaps.extend(spec.gaps.iter().map(Gap::sentence));
    let is_unsupplied = |tool: &&Tool| {
        let is_record = tool.result.shape == crate::spec::Shape::Record;
        let takes_id = tool
            .params
            .values()
            .any(|p| p.must_be_given() && p.choices.is_empty());
        tool.enabled
            && tool.effect == Effect::Read
            && is_record
            && takes_id
            && tool.documentation.is_none()
            && tool.proof.suppliers.is_empty()
    };
    let unsupplied = spec.tools.iter().filter(is_unsupplied);
    let unsupplied = list(unsupplied.map(|tool| tool.name.as_str()), 150);
    if !unsupplied.is_empty() {
        gaps.push(format!(
            "No tool is known to list the ids for {unsupplied}."
        ));
    }
    gaps
}

const OFF: &str = "off";
const GAPS: usize = 700;
const OTHERS: usize = 300;
