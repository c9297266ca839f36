//! What proving a logged-in site showed. It quotes the user's data, so it stays out of the spec.

use std::collections::BTreeMap;
use std::mem::take;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::spec::{Contrast, Paged, Signs, Spec, Test};

/// By the tool's name.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Proofs(BTreeMap<String, Kept>);

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct Kept {
    reason: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tests: Vec<Test>,
    calls: Vec<Map<String, Value>>,
    /// A short hash gives away a value that can be guessed.
    marks: IndexMap<String, String>,
    effects: IndexMap<String, Contrast>,
    paged: Option<Paged>,
    /// They may name the user.
    #[serde(skip_serializing_if = "Option::is_none")]
    signs: Option<Signs>,
    evidence: Vec<String>,
}

impl Proofs {
    /// The spec as it is written, and what was taken out of it.
    pub fn split(spec: &Spec) -> (Spec, Self) {
        let (mut spec, mut proofs) = (spec.clone(), Self::default());
        for tool in &mut spec.tools {
            let proof = &mut tool.proof;
            let kept = Kept {
                reason: take(&mut proof.reason),
                tests: take(&mut proof.tests),
                calls: take(&mut proof.calls),
                marks: take(&mut proof.marks),
                effects: take(&mut proof.effects),
                paged: take(&mut proof.paged),
                signs: take(&mut proof.signs),
                evidence: take(&mut tool.evidence),
            };
            proofs.0.insert(tool.name.clone(), kept);
        }
        (spec, proofs)
    }

    /// Adds the earlier proofs of these tools, which the spec could not give.
    pub fn keep_from(&mut self, earlier: &Self, names: impl Iterator<Item = String>) {
        for name in names {
            if let Some(kept) = earlier.0.get(&name) {
                self.0.entry(name).or_insert(kept.clone());
            }
        }
    }

    /// Puts them back, without the calls that a hand edit of the parameters has outdated.
    pub fn restore(mut self, spec: &mut Spec) {
        for tool in &mut spec.tools {
            if let Some(kept) = self.0.remove(&tool.name) {
                let proof = &mut tool.proof;
                (proof.reason, proof.calls, proof.marks) = (kept.reason, kept.calls, kept.marks);
                (proof.effects, proof.paged, proof.signs) = (kept.effects, kept.paged, kept.signs);
                // Tests that were written into the file since then replace these.
                if proof.tests.is_empty() {
                    proof.tests = kept.tests;
                }
                tool.evidence = kept.evidence;
                tool.proof = tool.current_proof();
            }
        }
    }
}
