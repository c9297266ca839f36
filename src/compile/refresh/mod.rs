//! A refresh: check each tool, capture the site again, repair what drifted, and merge. It stores
//! nothing, so whatever stops it leaves everything as it was.

mod conclusion;

use tokio_util::sync::CancellationToken;

pub use conclusion::{Refreshed, Report, State};

use super::check::Checker;
use super::originals::Made;
use super::repair::{self, Mended, Patient, Unrepaired};
use crate::adapter::Adapter;
use crate::capture::Redone;
use crate::outcome::failure::{Code, Failure};
use crate::policy::afterwards::{CREATED_IN_PROOF, UNASKED_RECORD};
use crate::recording::{Recording, Trail};
use crate::replay::Runtime;
use crate::spec::{Dropped, Repair, Shape, Tool};
use crate::store::{Finding, Original, Site, Status};

pub struct Refresh<'a> {
    site: &'a Site,
    runtime: &'a Runtime,
    base: Vec<Original>,
    progress: &'a (dyn Fn(&str) + Send + Sync),
    /// One for each of the spec's tools.
    cases: Vec<Case>,
}

/// What has been found out about one tool.
struct Case {
    finding: Finding,
    /// The index of its original in the base.
    origin: Option<usize>,
    /// What became of each of its trails.
    redone: Vec<Redone>,
    /// Set once a repair has been tried.
    repair: Option<Result<Mended, Unrepaired>>,
}

impl<'a> Refresh<'a> {
    /// Checks the tools. Fails if a wall stands before one that is enabled.
    pub async fn begin(
        site: &'a Site,
        runtime: &'a Runtime,
        base: Vec<Original>,
        progress: &'a (dyn Fn(&str) + Send + Sync),
    ) -> Result<Self, Failure> {
        let mut refresh = Self {
            site,
            runtime,
            base,
            progress,
            cases: Vec::new(),
        };
        for tool in &site.spec.tools {
            let origin = tool.origin_in(refresh.base.iter().map(|original| &original.tool));
            // A tool that no capture here has called is not called until someone enables it.
            let finding = match tool.enabled || origin.is_some() {
                true => refresh.check(site, tool).await?,
                false => refresh.checker(site).disabled(tool),
            };
            let case = Case {
                finding,
                origin,
                redone: Vec::new(),
                repair: None,
            };
            refresh.cases.push(case);
        }
        Ok(refresh)
    }

    /// The outcome of applying only these repairs, if they still pass and leave nothing to do.
    pub async fn settle_for(&self, pending: &[Repair]) -> Option<Refreshed> {
        let is_left = |(tool, case): (&Tool, &Case)| match pending
            .iter()
            .find(|repair| repair.before.name == tool.name)
        {
            Some(repair) => repair.is_update() == case.is_ailing(),
            None => case.is_ailing() && tool.enabled && !tool.vanished,
        };
        if pending.is_empty() || self.tools().any(is_left) {
            return None;
        }
        let mut site = self.site.clone();
        for repair in pending {
            site.accept(repair).ok()?;
        }
        for repair in pending {
            (self.progress)(&format!("proving the repair of {}", repair.after.name));
            let finding = self.checker(&site).candidate(&repair.after).await;
            (finding.status == Status::Ok).then_some(())?;
        }
        Some(self.unchanged_but_for(pending))
    }

    /// The whole outcome for a spec that came from documentation, and so has no site to capture.
    pub fn without_capture(&self) -> Option<Refreshed> {
        let mut tools = self.site.spec.tools.iter();
        let is_documented = tools.len() > 0 && tools.all(|tool| tool.documentation.is_some());
        // A capture that found only an OpenAPI document may find more the next time.
        let was_captured = || {
            let id = self.site.registered_id();
            let recording = id.and_then(|id| self.site.home.saved_recording(id));
            recording.is_some_and(|recording| recording.entry == self.site.spec.entry)
        };
        let is_adapter = self
            .tools()
            .any(|(tool, _)| Adapter::of_tool(tool).is_some());
        (is_documented && (is_adapter || !was_captured())).then(|| self.unchanged_but_for(&[]))
    }

    /// The ways by which the drifted tools were first found.
    pub fn trails(&self) -> Vec<Trail> {
        let trails = self.cases.iter().flat_map(|case| case.trails(&self.base));
        trails.cloned().collect()
    }

    /// `redone` says what became of each of [`Self::trails`] in the recording.
    pub async fn finish(
        mut self,
        recording: &Recording,
        redone: Vec<Redone>,
    ) -> Result<Refreshed, Failure> {
        let mut redone = redone.into_iter();
        for case in &mut self.cases {
            case.redone = redone
                .by_ref()
                .take(case.trails(&self.base).len())
                .collect();
        }
        let urgent: Vec<usize> = self.cases.iter().flat_map(Case::steps).collect();
        let (id, never) = (&self.site.spec.id, CancellationToken::new());
        let runtime = Some(self.runtime);
        let (new, made) =
            super::build(recording, id, runtime, &urgent, self.progress, &never).await;
        let signs = [CREATED_IN_PROOF, UNASKED_RECORD];
        for Dropped {
            request, reason, ..
        } in &new.dropped
        {
            if signs.contains(&&**reason) {
                (self.progress)(&format!(
                    "warning: {request} may have changed the site: {reason}."
                ));
            }
        }
        self.repair_all(&made).await?;
        let mut refreshed = self.conclude(made)?;
        refreshed.spec.gaps = new.gaps;
        Ok(refreshed)
    }

    async fn repair_all(&mut self, made: &[Made]) -> Result<(), Failure> {
        // A record's proof takes its ids from a listing, so listings are mended first.
        let mut mended = self.site.clone();
        let mut order: Vec<usize> = (0..self.cases.len()).collect();
        order.retain(|index| self.cases[*index].is_ailing());
        order.sort_by_key(|index| self.site.spec.tools[*index].result.shape == Shape::Record);
        for index in order {
            let (tool, case) = (&self.site.spec.tools[index], &self.cases[index]);
            (self.progress)(&format!("repairing {}", tool.name));
            let patient = Patient {
                tool,
                drift: &case.finding.reason,
                original: case.origin.map(|origin| &self.base[origin]),
                steps: &case.steps(),
            };
            let outcome = repair::repair(&self.checker(&mended), &patient, made).await;
            // A wall that went up meanwhile, or a fault that has passed, is no reason to change it.
            let finding = self.check(&mended, tool).await?;
            let case = &mut self.cases[index];
            case.finding = finding;
            match outcome {
                Err(Unrepaired::Wall(failure)) => return Err(failure),
                _ if !case.is_ailing() => continue,
                Ok(ref done) => drop(mended.accept(&done.repair)),
                Err(_) => {}
            }
            case.repair = Some(outcome);
        }
        Ok(())
    }

    async fn check(&self, site: &Site, tool: &Tool) -> Result<Finding, Failure> {
        (self.progress)(&format!("checking {}", tool.name));
        let finding = self.checker(site).tool(tool).await;
        let code = match finding.status {
            Status::Blocked if tool.enabled => Code::Blocked,
            Status::LoginRequired if tool.enabled => Code::LoginRequired,
            _ => return Ok(finding),
        };
        let (name, site) = (&tool.name, site.handle());
        Err(Failure::new(
            code,
            format!("{name} cannot be checked. {}", finding.reason),
            format!(
                "{} To refresh without it, run: wma disable {site} {name}",
                finding.suggestion
            ),
        ))
    }

    fn checker<'c>(&'c self, site: &'c Site) -> Checker<'c> {
        Checker {
            runtime: self.runtime,
            site,
            pages: true,
        }
    }

    fn tools(&self) -> impl Iterator<Item = (&Tool, &Case)> {
        self.site.spec.tools.iter().zip(&self.cases)
    }
}

impl Case {
    /// An endpoint that the site has given up may answer with a server's error.
    fn is_ailing(&self) -> bool {
        matches!(self.finding.status, Status::Drifted | Status::Unreachable)
    }

    fn trails<'b>(&self, base: &'b [Original]) -> &'b [Trail] {
        let origin = self.origin.filter(|_| self.is_ailing());
        origin.map_or(&[], |origin| &base[origin].trails)
    }

    fn steps(&self) -> Vec<usize> {
        let steps = self.redone.iter().flat_map(|redone| match redone {
            Redone::At(steps) => &steps[..],
            Redone::Gone | Redone::Unknown => &[],
        });
        steps.copied().collect()
    }
}
