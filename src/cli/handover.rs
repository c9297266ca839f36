//! The end of a capture: its report, and the next step.

use serde_json::json;

use super::client::Launch;
use super::findings::{self, Covered};
use super::new_site::{Compiled, Product};
use super::safety_report::SafetyReport;
use super::{Context, Error, Outcome, output, tools};
use crate::spec::{Effect, Gap, Spec, Tool, Verdict};
use crate::store::Site;
use crate::text::wording::clip;

pub fn print(context: &Context, compiled: &Compiled) -> Outcome {
    let (spec, recording) = (compiled.spec(), &compiled.recording);
    let site = match &compiled.product {
        Product::Site(site) => Some(&**site),
        Product::Nothing(_) => None,
    };
    let usable = site.filter(|site| site.spec.tools.iter().any(|tool| tool.enabled));
    let launch = usable.map(|site| Launch::of(site, context)).transpose()?;
    let safety = SafetyReport::of(recording, &spec.dropped);
    let document = json!({
        "id": spec.id, "entry": spec.entry, "spec": site.map(|site| site.path.to_string_lossy()),
        "recording": compiled.saved_at.as_ref().map(|path| path.to_string_lossy()),
        "covered": Covered::by(recording), "held": safety.held, "refused": safety.refused, "changed": safety.changed,
        "not_covered": recording.skipped, "tools": tools::documents(spec), "dropped": spec.dropped,
        "failed": Vec::from_iter(failures(spec)),
        "gaps": Vec::from_iter(spec.gaps.iter().map(Gap::sentence)),
        "claude_code": launch.as_ref().map(Launch::claude_code),
        "claude_desktop": launch.as_ref().map(Launch::claude_desktop),
    });
    if !context.json {
        findings::print(compiled);
    }
    match usable.zip(launch) {
        Some(_) if context.json => output::json(&document),
        Some((site, launch)) => print_next_steps(site, &launch),
        None => return Err(nothing_usable(compiled).with_findings(document)),
    }
    Ok(())
}

/// For a site that was registered without a capture.
pub fn print_unexplored(context: &Context, site: &Site) -> Outcome {
    let (spec, launch) = (&site.spec, Launch::of(site, context)?);
    if context.json {
        output::json(&json!({
            "id": spec.id, "entry": spec.entry, "spec": site.path.to_string_lossy(),
            "tools": tools::documents(spec), "claude_code": launch.claude_code(),
            "claude_desktop": launch.claude_desktop(),
        }));
        return Ok(());
    }
    output::line(format!(
        "{} is registered, in {}.",
        spec.id,
        site.path.display()
    ));
    output::line(match site.for_agents {
        true => "Your agent can now add it with site_add.".to_owned(),
        false => format!("To give it to an agent: {}", launch.claude_code()),
    });
    Ok(())
}

fn failures(spec: &Spec) -> impl Iterator<Item = String> {
    let failed = spec
        .tools
        .iter()
        .filter(|tool| tool.proof.verdict == Verdict::Failed);
    failed.map(|tool| format!("{} failed: {}", tool.name, clip(&tool.proof.reason, 200)))
}

pub fn nothing_usable(compiled: &Compiled) -> Error {
    let spec = compiled.spec();
    let failed = spec
        .tools
        .iter()
        .find(|t| t.proof.verdict == Verdict::Failed);
    let commonest = spec.dropped.iter().max_by_key(|dropped| dropped.count);
    let reason = match (failed, commonest) {
        (Some(tool), _) => format!("{} failed its proof: {}", tool.name, tool.proof.reason),
        _ if spec.tools.iter().any(|tool| tool.effect == Effect::Read) => {
            "the reads come from an OpenAPI document, so they are off".to_owned()
        }
        _ if !spec.tools.is_empty() => "each one that was found writes, so it is off".to_owned(),
        (None, Some(dropped)) => format!("{} gave none: {}", dropped.request, dropped.reason),
        (None, None) if compiled.saved_at.is_none() => "the document has no operation".to_owned(),
        (None, None) => "no request for a page or for data was answered".to_owned(),
    };
    let suggestion = match &compiled.product {
        Product::Site(site) => {
            let id = site.handle();
            format!("See `wma tools {id} --explain`, then `wma enable {id} TOOL`.")
        }
        Product::Nothing(_) if compiled.saved_at.is_none() => {
            "Give a document that holds all that it refers to, or capture the site.".to_owned()
        }
        Product::Nothing(_) => "Begin at a page that lists or searches the data, or use the site \
            in your browser and give its HAR file to `wma import`."
            .to_owned(),
    };
    let mut message = format!("No usable tool: {}.", reason.trim_end_matches('.'));
    if let (Product::Nothing(_), Some(path)) = (&compiled.product, &compiled.saved_at) {
        message += &format!(" Only the recording was saved, as {}.", path.display());
    }
    Error::new("no_tools", message, suggestion)
}

fn print_next_steps(site: &Site, launch: &Launch) {
    let id = site.handle();
    output::line("");
    output::line(format!("Wrote {}", site.path.display()));
    if let Some(call) = sample_call(&site.spec) {
        output::line(format!("To try a tool: wma call {id} {call}"));
    }
    output::line("");
    output::line(format!(
        "Next, give the tools to Claude Code. For another client, run `wma config {id}`."
    ));
    output::line(format!("  {}", launch.claude_code()));
}

/// The best tool's name and example arguments, as words for `wma call`.
fn sample_call(spec: &Spec) -> Option<String> {
    let words = |tool: &Tool| {
        let pairs = tool.example_arguments().into_iter().map(|(name, value)| {
            let text = value
                .as_str()
                .map_or_else(|| value.to_string(), str::to_owned);
            format!(" {name}={}", crate::system::shell::quote(&text))
        });
        tool.name.clone() + &pairs.collect::<String>()
    };
    spec.tools.iter().find(|tool| tool.enabled).map(words)
}
