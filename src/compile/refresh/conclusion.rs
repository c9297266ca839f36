//! From what a refresh found to the new spec, the new base and the report. Pure.

use std::collections::HashMap;

use serde::Serialize;

use super::{Case, Refresh};
use crate::capture::Redone;
use crate::compile::originals::{self, Made};
use crate::compile::repair::Unrepaired;
use crate::outcome::failure::{Code, Failure};
use crate::spec::{Effect, Fate, Gain, Merged, Repair, Spec, Standing, Tool, Verdict, merge};
use crate::store::{Finding, Original, Status};

pub struct Refreshed {
    /// Merged, and without the repairs.
    pub spec: Spec,
    pub repairs: Vec<Repair>,
    pub base: Vec<Original>,
    /// For each of the spec's tools, in its order.
    pub reports: Vec<Report>,
    /// What the check found of the tools as they were.
    pub findings: Vec<Finding>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Report {
    pub name: String,
    pub status: State,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub reason: String,
}

/// Scripts match on these names, so they never change.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    /// It works and is enabled, and what the site now offers it waits to be accepted.
    Updatable,
    Updated,
    New,
    /// It has drifted, and a repair waits to be accepted.
    Repairable,
    Repaired,
    Vanished,
    #[serde(untagged)]
    Checked(Status),
}

impl Refresh<'_> {
    pub(super) fn unchanged_but_for(&self, repairs: &[Repair]) -> Refreshed {
        let report = |(tool, case): (&Tool, &Case)| {
            let status = match repairs
                .iter()
                .find(|repair| repair.before.name == tool.name)
            {
                Some(update) if update.is_update() => {
                    return Report::new(tool, State::Updatable, update.notes.join(" "));
                }
                Some(_) => State::Repairable,
                None if tool.vanished && case.is_ailing() => State::Vanished,
                None => State::Checked(case.finding.status),
            };
            Report::new(tool, status, case.finding.reason.clone())
        };
        Refreshed {
            spec: self.site.spec.clone(),
            repairs: repairs.to_vec(),
            base: self.base.clone(),
            reports: self.tools().map(report).collect(),
            findings: self.cases.iter().map(|case| case.finding.clone()).collect(),
        }
    }

    pub(super) fn conclude(self, made: Vec<Made>) -> Result<Refreshed, Failure> {
        let theirs: Vec<Tool> = made.iter().map(|made| made.original.tool.clone()).collect();
        self.check_for_life(&theirs)?;
        let base: Vec<Tool> = self
            .base
            .iter()
            .map(|original| original.tool.clone())
            .collect();
        let standings = self
            .tools()
            .filter_map(|(tool, case)| Some((tool.name.clone(), case.standing()?)));
        let standings: HashMap<String, Standing> = standings.collect();
        let mut merged = merge(&base, &self.site.spec, &theirs, &standings);
        let mut reports = Vec::new();
        for (index, tool) in merged.spec.tools.iter_mut().enumerate() {
            let gain = merged.gains.iter().find(|gain| gain.tool.name == tool.name);
            let report = match self.cases.get(index) {
                Some(case) => case.report(tool, gain),
                None => Report::new(tool, State::New, tool.description.clone()),
            };
            tool.vanished = match report.status {
                State::Vanished => true,
                State::Checked(Status::Ok | Status::Drifted) => false,
                State::Updatable | State::Updated => false,
                _ => tool.vanished,
            };
            reports.push(report);
        }
        let mended = || {
            self.cases
                .iter()
                .filter_map(|case| case.repair.as_ref()?.as_ref().ok())
        };
        let of_repairs = mended().map(|mended| mended.original.clone());
        let base = new_base(
            of_repairs.collect(),
            self.base.clone(),
            &merged,
            made,
            &standings,
        );
        let repairs = mended().map(|mended| mended.repair.clone());
        let updates = merged
            .gains
            .iter()
            .filter_map(|gain| update(&merged.spec, gain));
        Ok(Refreshed {
            repairs: repairs.chain(updates).collect(),
            spec: merged.spec,
            base,
            reports,
            findings: self.cases.iter().map(|case| case.finding.clone()).collect(),
        })
    }

    /// A site that is down for the day has lost no tool, and its notice is not a new one.
    fn check_for_life(&self, theirs: &[Tool]) -> Result<(), Failure> {
        let gives_data = |tool: &Tool| {
            let has_rows = !tool.params.is_empty() || tool.result.shape == crate::spec::Shape::Rows;
            tool.effect == Effect::Read && tool.proof.verdict != Verdict::Failed && has_rows
        };
        let works =
            |case: &Case| case.finding.status == Status::Ok || matches!(case.repair, Some(Ok(_)));
        let Some(ailing) = self.cases.iter().find(|case| case.is_ailing()) else {
            return Ok(());
        };
        if self.cases.iter().any(works) || theirs.iter().any(gives_data) {
            return Ok(());
        }
        Err(Failure::new(
            Code::SiteError,
            format!(
                "No tool works, and a new capture found no data. {}",
                ailing.finding.reason
            ),
            "Open the site in a browser, and refresh again when it is back.",
        ))
    }
}

impl Case {
    fn standing(&self) -> Option<Standing> {
        match &self.repair {
            Some(Ok(mended)) => Some(Standing::Repaired(mended.source)),
            Some(Err(_)) => Some(Standing::Drifted),
            None => (self.finding.status == Status::Skipped).then_some(Standing::Unchecked),
        }
    }

    fn report(&self, tool: &Tool, gain: Option<&Gain>) -> Report {
        let Finding { status, reason, .. } = &self.finding;
        let is_gone = *status == Status::Drifted && self.redone.iter().all(|r| *r == Redone::Gone);
        let (status, reason) = match (&self.repair, gain) {
            (Some(Ok(_)), _) => (State::Repairable, reason.clone()),
            (Some(Err(Unrepaired::NoCandidate)), _) if is_gone => (
                State::Vanished,
                format!("{reason} Its steps cannot be redone."),
            ),
            (Some(Err(Unrepaired::Unfit(why))), _) => (
                State::Checked(*status),
                format!("{reason} No repair: {}.", why.trim_end_matches('.')),
            ),
            (Some(Err(_)), _) => (
                State::Checked(*status),
                format!("{reason} No repair: its steps lead to no such data now."),
            ),
            (None, Some(gain)) if tool.enabled => (State::Updatable, told(gain)),
            (None, Some(gain)) => (State::Updated, told(gain)),
            (None, None) => (State::Checked(*status), reason.clone()),
        };
        Report::new(tool, status, reason)
    }
}

impl Report {
    fn new(tool: &Tool, status: State, reason: String) -> Self {
        let name = tool.name.clone();
        Self {
            name,
            status,
            reason,
        }
    }
}

/// What an enabled tool is offered. A disabled one has it already.
fn update(spec: &Spec, gain: &Gain) -> Option<Repair> {
    let before = spec
        .tool(&gain.tool.name)
        .ok()
        .filter(|tool| tool.enabled)?;
    Some(Repair {
        before: before.clone(),
        after: Tool {
            vanished: false,
            ..gain.tool.clone()
        },
        drift: String::new(),
        notes: vec![told(gain)],
    })
}

fn told(gain: &Gain) -> String {
    format!("The new capture adds {}.", gain.what.join(", "))
}

/// The originals of repairs and of new tools, then the earlier ones. Those stay, since a repair may
/// never be accepted, a backup may be restored, and a deleted tool must not return.
fn new_base(
    mut newest: Vec<Original>,
    mut earlier: Vec<Original>,
    merged: &Merged,
    made: Vec<Made>,
    standings: &HashMap<String, Standing>,
) -> Vec<Original> {
    for (original, tool) in earlier.iter_mut().zip(&merged.base) {
        original.tool.clone_from(tool);
    }
    for (Made { original, .. }, fate) in made.into_iter().zip(&merged.fates) {
        match fate {
            Fate::Known(name, _) if standings.get(name).is_some_and(|s| s.has_failed()) => {}
            Fate::Known(_, Some(origin)) => originals::renew(&mut earlier[*origin], &original),
            Fate::Known(_, None) => newest.push(original),
            Fate::Added(name) | Fate::Replaces(name) => {
                let mut tool = original.tool;
                if let Ok(placed) = merged.spec.tool(name) {
                    tool.name.clone_from(name);
                    if matches!(fate, Fate::Added(_)) {
                        tool.description.clone_from(&placed.description);
                    }
                }
                newest.push(Original { tool, ..original });
            }
            Fate::Left => {}
        }
    }
    earlier.retain(|old| !newest.iter().any(|new| new.tool.works_as(&old.tool)));
    newest.extend(earlier);
    let tools = merged.spec.tools.iter();
    let in_use: Vec<usize> = tools
        .filter_map(|t| t.origin_in(newest.iter().map(|o| &o.tool)))
        .collect();
    let kept = newest.into_iter().enumerate();
    let kept = kept.filter(|(index, _)| *index < MOST_ORIGINALS || in_use.contains(index));
    kept.map(|(_, original)| original).collect()
}

const MOST_ORIGINALS: usize = 300;
