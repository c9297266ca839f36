//! Each site's summary and health, as MCP resources.

use rmcp::ErrorData;
use rmcp::model::{ReadResourceResult, Resource, ResourceContents};
use serde_json::{Value, json};

use super::shelf::Served;
use crate::spec::{Tool, Via};
use crate::store::Site;
use crate::text::wording::{LONGEST_WORD, clip};

struct Kind {
    name: &'static str,
    description: &'static str,
    content: fn(&Site) -> Value,
}

pub fn list(served: &Served) -> Vec<Resource> {
    let resource = |(site, kind): (&Site, &Kind)| {
        Resource::new(uri(site, kind), format!("{} {}", site.spec.id, kind.name))
            .with_description(kind.description)
            .with_mime_type(JSON)
    };
    all(served).map(resource).collect()
}

pub fn read(served: &Served, wanted: &str) -> Result<ReadResourceResult, ErrorData> {
    let found = all(served).find(|(site, kind)| uri(site, kind) == wanted);
    let (site, kind) = found.ok_or_else(|| {
        let shown = clip(wanted, LONGEST_WORD);
        ErrorData::resource_not_found("There is no such resource.", Some(json!({"uri": shown})))
    })?;
    let mut content = (kind.content)(site);
    crate::secrets::redact_json(&mut content);
    let text = ResourceContents::text(content.to_string(), wanted).with_mime_type(JSON);
    Ok(ReadResourceResult::new(vec![text]))
}

fn all(served: &Served) -> impl Iterator<Item = (&Site, &'static Kind)> {
    let sites = served.sites.iter();
    sites.flat_map(|(site, _)| KINDS.iter().map(move |kind| (site, kind)))
}

fn uri(site: &Site, kind: &Kind) -> String {
    format!("wma://{}/{}", site.spec.id, kind.name)
}

/// A tool that is off has not been reviewed, so only its name and kind are told.
fn summary(site: &Site) -> Value {
    let tool = |tool: &Tool| {
        json!({
            "name": tool.name,
            "enabled": tool.enabled,
            "effect": tool.effect,
            "proof": tool.proof.verdict,
            "needs_browser": tool.via != Via::Http,
        })
    };
    let session = site.home.session_of(site);
    json!({
        "id": site.spec.id,
        "entry": site.spec.entry,
        "has_session": session.is_some_and(|session| session.exists()),
        "tools": site.spec.tools.iter().map(tool).collect::<Vec<_>>(),
    })
}

fn health(site: &Site) -> Value {
    let health = site.health();
    let tool = |tool: &Tool| match health.latest(tool) {
        Some(spell) => {
            let mut found = json!(spell.finding);
            found["name"] = json!(tool.name);
            found["since"] = json!(spell.since);
            found["checked_at"] = json!(spell.checked_at);
            found
        }
        None => json!({"name": tool.name, "status": "unchecked"}),
    };
    let enabled = site.spec.tools.iter().filter(|tool| tool.enabled);
    json!({"tools": enabled.map(tool).collect::<Vec<_>>()})
}

static KINDS: [Kind; 2] = [
    Kind {
        name: "summary",
        description: "The site's address and all its tools, also those that are switched off.",
        content: summary,
    },
    Kind {
        name: "health",
        description: "What `wma check` last found of each enabled tool.",
        content: health,
    },
];
const JSON: &str = "application/json";
