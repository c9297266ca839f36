//! Whether a tool still gives the right data: its proof is replayed, and the answers are judged.
//!
//! Whether data comes, and in the right fields, is for [`crate::replay::drift`] to say, which does
//! so for doubtful calls too. A check goes on to try each parameter, and paging.

mod effects;
mod paging;

pub use crate::replay::drift::Checker;

use super::compare::Volatile;
use crate::replay::drift::{Fault, Probe, judge};
use crate::spec::{Effect, Problem, Tool};
use crate::store::{Finding, Status};

pub const DISABLED: &str = "It is disabled.";

impl Checker<'_> {
    /// Checks the site's enabled tools, and skips the others.
    pub async fn all(&self, progress: &(dyn Fn(&str) + Send + Sync)) -> Vec<Finding> {
        let mut findings = Vec::new();
        for tool in &self.site.spec.tools {
            progress(&tool.name);
            findings.push(match tool.enabled || tool.effect == Effect::Write {
                true => self.tool(tool).await,
                false => self.disabled(tool),
            });
        }
        findings.extend(self.site.invalid.iter().map(|tool| {
            let Problem { at, message, fix } = tool.problem();
            Finding {
                name: tool.name(),
                status: Status::Invalid,
                reason: format!("{at}: {message}"),
                suggestion: fix,
            }
        }));
        findings
    }

    /// The finding for a tool that is not run because it is switched off.
    pub fn disabled(&self, tool: &Tool) -> Finding {
        self.finding(tool, Err(Fault::skipped(DISABLED)))
    }

    /// Checks one of the site's tools, enabled or not, unless it may not be run.
    pub async fn tool(&self, tool: &Tool) -> Finding {
        match self.reason_to_skip(tool) {
            Some(reason) => self.finding(tool, Err(Fault::skipped(reason))),
            None => self.candidate(tool).await,
        }
    }

    /// Checks a read that wma itself has just derived, and that is not approved yet, against the
    /// proof that it carries.
    pub async fn candidate(&self, tool: &Tool) -> Finding {
        let outcome = replay_proof(Probe::new(*self, &tool.as_checked())).await;
        self.finding(tool, outcome)
    }

    fn finding(&self, tool: &Tool, outcome: Result<(), Fault>) -> Finding {
        let (status, reason, suggestion) = match outcome {
            Ok(()) => (Status::Ok, String::new(), String::new()),
            Err(fault) if fault.status == Status::Drifted => {
                let repair = format!("To repair it, run: wma refresh {}", self.site.handle());
                (fault.status, fault.reason, repair)
            }
            Err(fault) => (fault.status, fault.reason, fault.suggestion),
        };
        Finding {
            name: tool.name.clone(),
            status,
            reason,
            suggestion,
        }
    }
}

async fn replay_proof(mut probe: Probe<'_>) -> Result<(), Fault> {
    let (tool, proof) = (probe.tool, &probe.tool.proof);
    probe.check_session().await?;
    probe.check_reading().await?;
    probe.gather(usize::MAX).await?;
    judge::fields(tool, &probe.rows())?;
    probe.repeat_failed_call().await?;
    let has_more = !proof.effects.is_empty() || proof.paged.is_some();
    let Some((call, first)) = probe.live().next().filter(|_| has_more) else {
        return Ok(());
    };
    let again = probe.send(tool, call, None).await?;
    let volatile = again.map(|again| Volatile::between(&first.data, &again.data));
    let volatile = volatile.unwrap_or_default();
    for (name, contrast) in &proof.effects {
        effects::check(&mut probe, name, contrast, &volatile).await?;
    }
    match &proof.paged {
        Some(paged) => paging::check(&mut probe, paged, &volatile).await,
        None => Ok(()),
    }
}
