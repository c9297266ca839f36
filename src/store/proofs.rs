//! What proving a logged-in site showed. It quotes the user's data, so it stays out of the spec.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::spec::Spec;

/// By the tool's name.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Proofs(BTreeMap<String, Kept>);

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Kept {
    reason: String,
    calls: Vec<Map<String, Value>>,
    evidence: Vec<String>,
}

impl Proofs {
    /// The spec as it is written, and what was taken out of it.
    pub fn split(spec: &Spec) -> (Spec, Self) {
        let (mut spec, mut proofs) = (spec.clone(), Self::default());
        for tool in &mut spec.tools {
            let kept = Kept {
                reason: std::mem::take(&mut tool.proof.reason),
                calls: std::mem::take(&mut tool.proof.calls),
                evidence: std::mem::take(&mut tool.evidence),
            };
            proofs.0.insert(tool.name.clone(), kept);
        }
        (spec, proofs)
    }

    /// Puts them back, without the calls that a hand edit of the parameters has outdated.
    pub fn restore(mut self, spec: &mut Spec) {
        for tool in &mut spec.tools {
            if let Some(mut kept) = self.0.remove(&tool.name) {
                let fits = |call: &Map<_, _>| call.keys().all(|n| tool.params.contains_key(n));
                kept.calls.retain(fits);
                (tool.proof.reason, tool.proof.calls) = (kept.reason, kept.calls);
                tool.evidence = kept.evidence;
            }
        }
    }
}
