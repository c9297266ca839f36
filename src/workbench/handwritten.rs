//! The proof of the tools that were written or edited by hand, which a check makes.

use super::{Bench, unstored};
use crate::compile::Finding as Claim;
use crate::outcome::failure::Failure;
use crate::spec::{Effect, Tool, Verdict, Via};
use crate::store::{Finding, Original, Site, Status};

impl Bench<'_> {
    /// Proves each such read that the site lets be tried, adds the verdict to its finding,
    /// and saves the proofs. Returns the site as it is then.
    pub async fn prove_handwritten(&self, findings: &mut [Finding]) -> Result<Site, Failure> {
        let (site, base) = (self.site, self.site.base().unwrap_or_default());
        let mut proved: Vec<Tool> = Vec::new();
        for finding in findings {
            let Ok(tool) = site.spec.tool(&finding.name) else {
                continue;
            };
            let may_run = tool.enabled
                && tool.effect == Effect::Read
                && !matches!(tool.via, Via::Page { .. })
                && site.permit(tool).is_ok();
            let is_open = matches!(
                finding.status,
                Status::Ok | Status::Drifted | Status::Invalid
            ) || tool.proof.verdict == Verdict::Failed;
            if !may_run || !is_open || !lacks_proof(tool, &base) {
                continue;
            }
            let written = self.witnessed(&mut self.reach()?, tool.clone()).await;
            let outcome = self.prove(written).await;
            let (after, claims) = (outcome.tool, outcome.findings);
            let failed = claims.iter().find(|one| one.verdict == Verdict::Failed);
            let (status, (reason, suggestion)) = match (after.proof.verdict, failed) {
                (Verdict::Proved, _) => (Status::Ok, Default::default()),
                (_, Some(claim)) => (Status::Invalid, told(claim)),
                _ => (
                    Status::Ok,
                    (
                        format!("It is not proved: {}.", after.proof.reason),
                        String::new(),
                    ),
                ),
            };
            // A fault that the check has found says more, unless its old proof was at fault.
            if !finding.status.is_fault() || after.proof.verdict == Verdict::Proved {
                (finding.status, finding.reason, finding.suggestion) = (status, reason, suggestion);
            }
            proved.push(after);
        }
        if proved.is_empty() {
            return Ok(site.clone());
        }
        site.keep_proofs(&proved).map_err(unstored)
    }
}

/// Whether no proof is of the tool as it works now.
fn lacks_proof(tool: &Tool, base: &[Original]) -> bool {
    let is_compiled = !tool.evidence.is_empty() || !tool.proof.fields.is_empty();
    match &tool.proof.of {
        Some(of) => *of != tool.workings() || tool.proof.verdict != Verdict::Proved,
        None if tool.documentation.is_some() => {
            let mut own = base.iter().filter(|one| one.tool.name == tool.name);
            own.any(|one| !one.tool.works_as(tool))
        }
        None if is_compiled => !base.is_empty() && base.iter().all(|one| !one.tool.works_as(tool)),
        None => true,
    }
}

fn told(claim: &Claim) -> (String, String) {
    let mut reason = format!("Its proof failed. {}: {}.", claim.claim, claim.why);
    for (label, text) in [("Sent", &claim.sent), ("Got", &claim.got)] {
        if !text.is_empty() {
            reason += &format!(" {label}: {}.", text.trim_end_matches('.'));
        }
    }
    let advice = Some(claim.fix.as_str()).filter(|fix| !fix.is_empty());
    (
        reason,
        advice.unwrap_or("Correct it in the spec.").to_owned(),
    )
}
