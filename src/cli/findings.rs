//! What a capture found, in words: what it covered, what its tools can do, and what is missing.

use std::collections::HashSet;

use serde::Serialize;

use super::new_site::Compiled;
use super::safety_report::SafetyReport;
use super::{output, tools};
use crate::compile::why_off;
use crate::recording::{self, Action, Recording};
use crate::spec::{Documentation, Effect, Gap, Lack, Spec, Tool, Verdict};
use crate::text::wording::{clip, count, list};

pub fn print(compiled: &Compiled) {
    let (spec, recording) = (compiled.spec(), &compiled.recording);
    output::line(match compiled.saved_at {
        Some(_) => format!("Covered: {}.", Covered::by(recording).sentence()),
        None => format!(
            "Nothing was captured: these tools call the API at {}",
            spec.entry
        ),
    });
    let safety = SafetyReport::of(recording, &spec.dropped);
    safety.print_unsent();
    let usable = spec.tools.iter().filter(|tool| tool.enabled);
    print_section("Your agent can use:", usable.flat_map(ability).collect());
    print_section("Switched off:", switched_off(spec));
    print_section("Missing:", missing(spec, recording));
    if !spec.tools.iter().any(|tool| tool.enabled) {
        tools::print_dropped(spec, DROPPED_SHOWN);
    }
    safety.print_changed();
}

fn print_section(heading: &str, lines: Vec<String>) {
    if !lines.is_empty() {
        output::line("");
        output::line(heading);
    }
    lines
        .iter()
        .for_each(|line| output::line(format!("  {line}")));
}

/// How a tool is called, and the first sentence of its description.
fn ability(tool: &Tool) -> [String; 2] {
    let standing = match (tool.proof.verdict, tool.documentation) {
        (Verdict::Proved, _) => "proved",
        (_, Some(_)) => "from documentation",
        (_, None) => "not proved",
    };
    let purpose = tool
        .description
        .split_inclusive(". ")
        .next()
        .unwrap_or_default();
    let (name, arguments) = (&tool.name, tools::arguments(tool));
    [
        format!("{name}({arguments}), {standing}"),
        format!("    {}", clip(purpose.trim_end(), LONGEST)),
    ]
}

/// An OpenAPI document may give hundreds of tools, so those are only counted.
fn switched_off(spec: &Spec) -> Vec<String> {
    let off = spec.tools.iter().filter(|tool| !tool.enabled);
    let (documented, found): (Vec<&Tool>, Vec<&Tool>) =
        off.partition(|tool| tool.documentation == Some(Documentation::Openapi));
    let mut by_reason: indexmap::IndexMap<String, Vec<&str>> = Default::default();
    for tool in found {
        let reason = match (tool.effect, tool.proof.verdict) {
            (Effect::Write, _) => "it changes the site".to_owned(),
            (_, Verdict::Failed) => format!("it failed: {}", clip(&tool.proof.reason, LONGEST)),
            _ => why_off(tool).unwrap_or("it was not chosen").to_owned(),
        };
        by_reason.entry(reason).or_default().push(&tool.name);
    }
    let told = |(reason, names): (String, Vec<&str>)| format!("{}: {reason}", list(names, LONGEST));
    let mut lines: Vec<String> = by_reason.into_iter().map(told).collect();
    let id = &spec.id;
    if !documented.is_empty() {
        let number = count(documented.len(), "tool");
        lines.push(format!(
            "{number} from the OpenAPI document, which `wma tools {id}` lists"
        ));
    }
    if !lines.is_empty() {
        lines.push(format!("`wma enable {id} TOOL` switches one on."));
    }
    lines
}

fn missing(spec: &Spec, recording: &Recording) -> Vec<String> {
    // The recording counts what was not visited, where a gap only names it.
    let gaps = spec.gaps.iter().filter(|gap| gap.lack != Lack::Visit);
    let mut lines: Vec<String> = gaps.take(GAPS_SHOWN).map(Gap::sentence).collect();
    let origin = recording.entry.origin().ascii_serialization() + "/";
    for skipped in &recording.skipped {
        let example = skipped
            .examples
            .first()
            .map(|one| one.replacen(&origin, "/", 1));
        let example = example.map(|one| format!(", such as {}", clip(&one, 60)));
        let (number, what) = (skipped.count, &skipped.what);
        lines.push(format!(
            "Not covered: {what}: {number}{}",
            example.unwrap_or_default()
        ));
    }
    lines
}

#[derive(Serialize)]
pub struct Covered {
    pages: usize,
    typed: usize,
    controls: usize,
    requests: usize,
    /// Requests that might have written, and never reached the site.
    held: usize,
}

impl Covered {
    pub fn by(recording: &Recording) -> Self {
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
const LONGEST: usize = 150;
