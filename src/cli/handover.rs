//! The end of a capture: what was covered and what was not, the tools, and how to connect them.

use std::collections::HashSet;

use serde::Serialize;
use serde_json::json;

use super::client::Launch;
use super::new_site::{Compiled, Product};
use super::safety_report::SafetyReport;
use super::{Context, Error, Outcome, output, tools};
use crate::recording::{self, Action, Recording};
use crate::spec::{Effect, Gap, Lack, Spec, Tool, Verdict, pretty};
use crate::store::Site;
use crate::text::wording::{clip, count};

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
        print_findings(compiled);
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

/// The coverage and the tools, with the reasons when none is usable.
pub fn print_findings(compiled: &Compiled) {
    let (spec, recording) = (compiled.spec(), &compiled.recording);
    output::line(match compiled.saved_at {
        Some(_) => format!("Covered: {}.", Covered::by(recording).sentence()),
        None => format!(
            "Nothing was captured: these tools call the API at {}",
            spec.entry
        ),
    });
    if !recording.skipped.is_empty() {
        output::line("Not covered:");
    }
    for skipped in &recording.skipped {
        let origin = recording.entry.origin().ascii_serialization() + "/";
        let example = skipped
            .examples
            .first()
            .map(|e| e.replacen(&origin, "/", 1));
        let example = example.map(|e| format!(", such as {}", clip(&e, 60)));
        let (number, what) = (skipped.count, &skipped.what);
        output::line(format!("  {what}: {number}{}", example.unwrap_or_default()));
    }
    let safety = SafetyReport::of(recording, &spec.dropped);
    safety.print_unsent();
    safety.print_changed();
    if !spec.tools.is_empty() {
        output::line("");
        tools::print_overview(spec);
    }
    failures(spec).for_each(output::line);
    // What was not visited has been told above.
    let gaps = spec.gaps.iter().filter(|gap| gap.lack != Lack::Visit);
    for (at, gap) in gaps.take(GAPS_SHOWN).enumerate() {
        let heading = if at == 0 { "\nGaps:\n" } else { "" };
        for line in format!("{heading}  {}", gap.sentence()).lines() {
            output::line(line);
        }
    }
    if !spec.tools.iter().any(|tool| tool.enabled) {
        tools::print_dropped(spec, DROPPED_SHOWN);
    }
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
        output::line(format!("Try a tool:    wma call {id} {call}"));
    }
    output::line(format!("Review them:   wma review {id}"));
    output::line(format!("See why:       wma tools {id} --explain"));
    if site
        .spec
        .tools
        .iter()
        .any(|tool| tool.effect == Effect::Write)
    {
        output::line(format!("Allow a write: wma enable {id} TOOL"));
    }
    output::line("");
    output::line("Add to Claude Code:");
    output::line(format!("  {}", launch.claude_code()));
    output::line("");
    output::line("Add to Claude Desktop, in claude_desktop_config.json:");
    for line in pretty(&launch.claude_desktop()).lines() {
        output::line(format!("  {line}"));
    }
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

#[derive(Serialize)]
struct Covered {
    pages: usize,
    typed: usize,
    controls: usize,
    requests: usize,
    /// Requests that might have written, and never reached the site.
    held: usize,
}

impl Covered {
    fn by(recording: &Recording) -> Self {
        let done = || recording.steps.iter().filter(|step| step.page.is_some());
        let steps = |kind: fn(&Action) -> bool| done().filter(|step| kind(&step.action)).count();
        let pages: HashSet<_> = done().filter_map(|s| Some(&s.page.as_ref()?.url)).collect();
        let is_held =
            |e: &&recording::Exchange| matches!(e.outcome, recording::Outcome::Held { .. });
        Self {
            pages: pages.len(),
            typed: steps(|action| matches!(action, Action::Type { .. })),
            controls: steps(|action| {
                matches!(action, Action::Click { .. } | Action::Choose { .. })
            }),
            requests: recording.exchanges.len(),
            held: recording.exchanges.iter().filter(is_held).count(),
        }
    }

    fn sentence(&self) -> String {
        let counts = [
            (self.pages, "page"),
            (self.typed, "typed value"),
            (self.controls, "control"),
        ];
        let counts = counts.into_iter().filter(|(number, _)| *number > 0);
        let mut parts: Vec<String> = counts.map(|(number, noun)| count(number, noun)).collect();
        parts.push(count(self.requests, "request"));
        match self.held {
            0 => parts.join(", "),
            held => format!(
                "{} ({held} held back, since they might write)",
                parts.join(", ")
            ),
        }
    }
}

const DROPPED_SHOWN: usize = 10;
const GAPS_SHOWN: usize = 8;
