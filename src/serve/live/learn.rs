//! Turning what was done in the browser into disabled tools, for a person to review.

use std::time::Duration;

use tokio_util::sync::CancellationToken;
use url::Url;

use super::catalog::invalid;
use super::driver::Driver;
use super::operation::Proposal;
use super::{Settings, unstored};
use crate::compile;
use crate::outcome::failure::Failure;
use crate::recording::Recording;
use crate::replay::Runtime;
use crate::secrets::{self, Visitor};
use crate::spec::{Spec, Tool, one_line};
use crate::store::{CHANGE, Kept, Sighting, Site};
use crate::text::wording::count;
use crate::workbench::{self, Adopted};

/// The tools that this server has added, each as its spec's path and its name.
#[derive(Default)]
pub struct Drafts(Vec<(String, String)>);

impl Drafts {
    pub async fn learn(
        &mut self,
        driver: &Driver,
        goal: Option<String>,
    ) -> Result<Vec<String>, Failure> {
        let settings = &driver.settings;
        let mut recording = lesson(driver, None)?;
        recording.goal = goal;
        // A filter in the first page's address was only shown, where a typed URL's is chosen.
        let entry = recording.entry.clone();
        recording.entry.set_query(None);
        let known = site_at(&recording.entry, settings);
        let id = known.as_ref().map_or_else(
            || settings.home.free_id(&recording.entry),
            |site| site.spec.id.clone(),
        );
        let (runtime, stop) = (
            Runtime::new(driver.egress.clone()),
            CancellationToken::new(),
        );
        let compiling = compile::compile(&recording, &id, Some(&runtime), &|_| {}, &stop);
        let stopping = async {
            tokio::time::sleep(PROOF_TIME).await;
            stop.cancel();
            std::future::pending().await
        };
        let (mut spec, base) = tokio::select! {
            compiled = compiling => compiled,
            never = stopping => never,
        };
        spec.entry = entry;
        let compiled = spec.tools.len();
        let site = match known {
            Some(site) => site,
            None if spec.tools.is_empty() => return Ok(nothing(&spec)),
            None => {
                let origins = recording.exchanges.iter().map(|e| e.url.origin());
                let mut local = settings.local.clone();
                local.retain(|grant| {
                    origins
                        .clone()
                        .any(|o| o.ascii_serialization() == grant.origin)
                });
                let empty = Spec {
                    goal: spec.goal.clone(),
                    ..Spec::empty(id.clone(), spec.entry.clone())
                };
                settings.home.add_learned(empty, local).map_err(unstored)?
            }
        };
        site.keep_sighting(Sighting::Live, &recording)
            .map_err(unstored)?;
        let Adopted { added, improved } = workbench::adopt(&site, spec, base)?;
        if added.is_empty() && improved.is_empty() {
            return Ok(vec![format!(
                "Nothing new: {} came of this, and {id} has them all.",
                count(compiled, "tool")
            )]);
        }
        let path = site.path.to_string_lossy().into_owned();
        let mut lines = Vec::new();
        if !added.is_empty() {
            lines.push(format!(
                "Added {}, disabled, to {path}:",
                count(added.len(), "tool")
            ));
        }
        lines.extend(added.iter().map(summary));
        lines.extend(improved.iter().map(|(tool, kept, gains)| {
            let (name, gains) = (&tool.name, gains.join(", "));
            match kept {
                Kept::Change => format!("{name}{CHANGE} waits beside {name}: {gains}."),
                Kept::Draft => format!("Improved {name}: {gains}."),
                Kept::Not => {
                    format!("{name} stays as it is, since its improvement was not proved.")
                }
            }
        }));
        lines.push(advice(&site));
        self.0
            .extend(added.into_iter().map(|tool| (path.clone(), tool.name)));
        Ok(lines)
    }

    /// Rewords a draft of this server's. Any other tool stays as it is, and gets a disabled twin.
    pub fn propose(
        &mut self,
        settings: &Settings,
        proposal: &Proposal,
    ) -> Result<Vec<String>, Failure> {
        let Proposal {
            tool: old,
            name,
            description,
        } = proposal;
        if name.is_none() && description.is_none() {
            return Err(invalid(
                "There is nothing to propose.",
                "Give a `name` or a `description`.",
            ));
        }
        let draft = self.0.iter().rposition(|(_, name)| name == old);
        let sites = settings.sites();
        let served = sites.iter().find(|site| site.spec.tool(old).is_ok());
        let path = draft.map(|at| self.0[at].0.clone());
        let Some(path) = path.or(served.map(|site| site.path.to_string_lossy().into_owned()))
        else {
            let message = format!("There is no tool {}.", super::quoted(old));
            return Err(invalid(
                message,
                "Name a tool of a site that is served, or one that was just learned.",
            ));
        };
        let mut new = String::new();
        let edited = settings.home.edit(&path, |site| {
            let spec = &mut site.spec;
            let tool = spec.tool(old)?.clone();
            new = old.clone();
            if draft.is_none() || tool.enabled {
                new = spec.free_name(old);
                spec.tools.push(Tool {
                    name: new.clone(),
                    enabled: false,
                    ..tool
                });
            }
            if let Some(name) = name {
                spec.rename(&std::mem::replace(&mut new, name.clone()), name)?;
            }
            for tool in spec.tools.iter_mut().filter(|tool| tool.name == new) {
                if let Some(description) = description {
                    tool.description = one_line(description);
                }
                tool.evidence.retain(|line| line != REWORDED);
                tool.evidence.push(REWORDED.to_owned());
            }
            site.take_as_drafts(std::slice::from_ref(&new));
            Ok(())
        });
        let site = edited.map_err(|error| invalid(error.to_string(), error.suggestion()))?;
        let lines = vec![format!("{new} is in {path}, disabled."), advice(&site)];
        self.0.push((path, new));
        Ok(lines)
    }
}

/// The recording, with the first page seen on an origin as its entry, and no secrets. The origin is
/// the current one, unless another is given.
pub fn lesson(driver: &Driver, origin: Option<url::Origin>) -> Result<Recording, Failure> {
    crate::browser::lock(&driver.gate.rules).check_unmocked()?;
    let mut recording = driver.gate.recorder().finish();
    let pages = || {
        recording
            .steps
            .iter()
            .filter_map(|step| Some(&step.page.as_ref()?.url))
    };
    let origin = origin.or_else(|| pages().next_back().map(Url::origin));
    let entry = pages().find(|url| Some(url.origin()) == origin).cloned();
    let nothing = || {
        invalid(
            "Nothing has been done in the browser yet.",
            "Open a site, do the task, and then learn it.",
        )
    };
    recording.entry = entry.ok_or_else(nothing)?;
    // What was done on other sites is no part of this one.
    let is_foreign = |step: usize| {
        let page = recording.steps[step].page.as_ref();
        page.is_some_and(|page| Some(page.url.origin()) != origin)
    };
    let foreign: Vec<usize> = (0..recording.steps.len())
        .filter(|step| is_foreign(*step))
        .collect();
    recording
        .exchanges
        .retain(|exchange| exchange.step.is_some_and(|step| !foreign.contains(&step)));
    foreign
        .into_iter()
        .for_each(|step| recording.steps[step].page = None);
    let is_anonymous = driver.session.is_none() && driver.settings.window.profile.is_none();
    recording.is_logged_in = !is_anonymous;
    secrets::scrub(
        &mut recording,
        if is_anonymous {
            Visitor::LoggedOut
        } else {
            Visitor::MaybeLoggedIn
        },
    );
    Ok(recording)
}

/// A served site of this origin, or else a registered one.
fn site_at(url: &Url, settings: &Settings) -> Option<Site> {
    let is_it = |site: &Site| site.spec.entry.origin() == url.origin();
    let registered = settings.home.sites().unwrap_or_default().into_iter();
    let registered = registered.filter_map(|(id, _)| settings.home.site(&id).ok());
    let served = settings.sites();
    served.iter().cloned().chain(registered).find(is_it)
}

fn summary(tool: &Tool) -> String {
    let params: Vec<&str> = tool.params.keys().map(String::as_str).collect();
    let verdict = format!("{:?}, {:?}", tool.effect, tool.proof.verdict).to_lowercase();
    format!(
        "{}({}) [{verdict}] {}",
        tool.name,
        params.join(", "),
        tool.description
    )
}

fn advice(site: &Site) -> String {
    let site = site.handle();
    format!(
        "site_call takes a proved read now, and tool_draft mends one. Only the user can switch a tool on: wma enable {site} TOOL. `wma serve {site}` then has it."
    )
}

fn nothing(spec: &Spec) -> Vec<String> {
    let reasons = spec
        .dropped
        .iter()
        .take(10)
        .map(|one| format!("{}: {}", one.request, one.reason));
    let head = "No tool came of this. Do a search, or open a list and one of its records, and learn again.";
    std::iter::once(head.to_owned()).chain(reasons).collect()
}

/// Some clients give up on a call after a minute.
const PROOF_TIME: Duration = Duration::from_secs(35);
const REWORDED: &str = "an agent proposed its name or description";
