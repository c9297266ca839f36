//! `wma add SPEC`

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;
use serde_json::json;
use url::Url;

use super::local::AllowLocal;
use super::{Context, Error, Outcome, confirm, output, table, tools, typed_url};
use crate::egress::Grant;
use crate::spec::{Effect, Spec, Tool};
use crate::store::{self, Offer};
use crate::text::wording::{clip, count};

#[derive(clap::Args, Default)]
#[group(skip)]
pub struct Args {
    /// With a spec: do not ask first
    #[arg(long, short)]
    yes: bool,
    /// With a spec: it is that of a registered site, in a new place, and keeps its grants
    #[arg(long, conflicts_with_all = ["id", "origins"])]
    moved: bool,
}

/// An origin that a spec's tools reach.
#[derive(Default, Serialize)]
struct Destination {
    origin: String,
    reads: usize,
    writes: usize,
}

impl Args {
    /// Whether the word is meant as a file, even one that is not there.
    pub fn wants_file(&self, word: &str) -> bool {
        let is_spelt_so = word.starts_with(['/', '\\', '.']) || word.ends_with(".wma.json");
        self.moved || Path::new(word).is_file() || (is_spelt_so && !word.contains("://"))
    }

    pub async fn run(
        &self,
        context: &Context,
        path: &Path,
        id: Option<&str>,
        local: &AllowLocal,
    ) -> Outcome {
        if self.moved {
            return relocate(context, path);
        }
        let offer = context.home.offer(path, id);
        let offer = offer.map_err(|error| explain(path, error))?;
        let grants = local.grants(context).await?;
        let spec = &offer.site.spec;
        let destinations = destinations(spec);
        if !context.json {
            print_offer(&offer, &destinations);
        }
        let origins: Vec<&str> = destinations.iter().map(|d| d.origin.as_str()).collect();
        let question = format!(
            "Register {}, which reaches {}?",
            spec.id,
            origins.join(", ")
        );
        if !self.yes && confirm::ask(&question) == Some(false) {
            return Err(confirm::declined());
        }
        let site = context.home.accept(&offer, grants)?;
        for origin in closed(context, &origins, &site.local).await {
            output::note(format!(
                "warning: {origin} is local, and a file cannot open it. Add --allow-local {origin} \
                 to `wma call` and `wma serve`."
            ));
        }
        if context.json {
            output::json(&json!({
                "id": spec.id, "spec": site.path.to_string_lossy(), "origins": destinations,
                "switched_off": offer.switched_off, "tools": tools::documents(spec),
            }));
        } else {
            let id = &spec.id;
            output::line(format!("Registered {id}: {}", site.path.display()));
            output::line(format!(
                "Its descriptions are its author's words, and your agent will read them: wma review {id}"
            ));
        }
        Ok(())
    }
}

fn relocate(context: &Context, path: &Path) -> Outcome {
    let site = context.home.relocate(path)?;
    let (id, path) = (&site.spec.id, site.path.to_string_lossy());
    match context.json {
        true => output::json(&json!({"id": id, "spec": path})),
        false => output::line(format!(
            "{id} is now at {path}. Give your client the new path: wma config {id} --client NAME"
        )),
    }
    Ok(())
}

/// What is not a spec is most often a HAR file.
fn explain(path: &Path, error: store::Error) -> Error {
    let is_har = path
        .extension()
        .is_some_and(|e| e.eq_ignore_ascii_case("har"));
    match error {
        store::Error::Spec { .. } | store::Error::TooLarge(_) if is_har => {
            let path = path.to_string_lossy();
            let suggestion = format!("Run: wma import {}", crate::system::shell::quote(&path));
            Error::usage(format!("{path} is a HAR file, not a spec."), suggestion)
        }
        error => error.into(),
    }
}

fn print_offer(offer: &Offer, destinations: &[Destination]) {
    let spec = &offer.site.spec;
    output::line(format!("{} sends requests to:", spec.id));
    for destination in destinations {
        let reads = count(destination.reads, "read");
        let writes = count(destination.writes, "write");
        output::line(format!("  {} ({reads}, {writes})", destination.origin));
    }
    output::line("");
    let row = |tool: &Tool| {
        let request = &tool.request;
        let (origin, path) = (&request.origin, clip(&request.path, 60));
        [
            tool.name.clone(),
            if tool.enabled { "on" } else { "off" }.to_owned(),
            json!(tool.effect).as_str().unwrap_or_default().to_owned(),
            format!("{} {origin}{path}", request.method),
        ]
    };
    let headings = ["TOOL", "STATE", "EFFECT", "REQUEST"];
    table::print(headings, spec.tools.iter().map(row));
    output::line("");
    if !offer.switched_off.is_empty() {
        output::line(format!(
            "These could change the site, so they are switched off in the file: {}.",
            offer.switched_off.join(", ")
        ));
        output::line(format!("To allow one: wma enable {} TOOL", spec.id));
    }
}

fn destinations(spec: &Spec) -> Vec<Destination> {
    let mut found: BTreeMap<String, Destination> = BTreeMap::new();
    for tool in &spec.tools {
        for origin in tool.origins() {
            let destination = found.entry(origin.clone()).or_default();
            destination.origin = origin;
            match tool.effect {
                Effect::Read => destination.reads += 1,
                Effect::Write => destination.writes += 1,
            }
        }
    }
    found.into_values().collect()
}

/// The origins that are plainly local and were not opened. It looks up no name.
async fn closed(context: &Context, origins: &[&str], open: &[Grant]) -> Vec<String> {
    let mut closed = Vec::new();
    for url in origins.iter().filter_map(|origin| Url::parse(origin).ok()) {
        if typed_url::needs_no_dns(&url)
            && let Ok(Some(grant)) = context.network.grant_for(&url).await
            && open.iter().all(|open| open.origin != grant.origin)
        {
            closed.push(grant.origin);
        }
    }
    closed
}
