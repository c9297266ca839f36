//! `wma list`

use serde_json::json;

use super::{Context, Outcome, output, table};
use crate::extract::json::plain;
use crate::store::Summary;
use crate::text::wording::count;

pub fn run(context: &Context) -> Outcome {
    let sites = context.home.summaries()?;
    if context.json {
        output::json(&sites);
    } else if sites.is_empty() {
        output::line("No sites yet. Add one with `wma <url>`.");
    } else {
        let headings = ["SITE", "ENABLED", "HEALTH", "SESSION", "ENTRY", "SPEC"];
        table::print(headings, sites.iter().map(row));
        sites.iter().filter_map(remark).for_each(output::note);
    }
    Ok(())
}

fn row(site: &Summary) -> [String; 6] {
    let facts = site.facts.as_ref().map(|facts| {
        let health = match facts.checked_at.as_ref().and_then(|at| at.split_once('T')) {
            Some((day, _)) => format!("{} ({day})", facts.health),
            None => facts.health.clone(),
        };
        let enabled = format!("{} of {}", facts.enabled, facts.tools);
        let session = plain(&json!(facts.session));
        [enabled, health, session, facts.entry.to_string()]
    });
    let [enabled, health, session, entry] = facts.unwrap_or(["-"; 4].map(str::to_owned));
    let (id, spec) = (site.id.clone(), site.spec.clone());
    [id, enabled, health, session, entry, spec]
}

fn remark(site: &Summary) -> Option<String> {
    let Some(facts) = &site.facts else {
        return Some(format!("warning: {}", site.problem.as_ref()?));
    };
    let (id, repairs) = (&site.id, count(facts.repairs, "repair"));
    (facts.repairs > 0).then(|| format!("note: {id} has {repairs} waiting. See `wma review {id}`."))
}
