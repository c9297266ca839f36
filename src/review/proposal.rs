//! What an agent has written, as a reviewer is shown it: a new tool, or a change of one.

use serde::Serialize;
use serde_json::json;

use super::edit::caution_of_change;
use crate::spec::{Repair, Test, Tool, Verdict, pretty};
use crate::text::wording::count;

#[derive(Debug, Clone, Serialize)]
pub struct Proposal {
    pub verdict: Verdict,
    pub reason: String,
    /// Each call that the proof made for its author, with what that had to return.
    pub tests: Vec<String>,
    pub notes: Vec<String>,
    /// What to ask a person before accepting it.
    pub caution: Option<String>,
    /// As [`Repair::diff`].
    pub diff: String,
}

impl Proposal {
    pub(super) fn of_draft(tool: &Tool) -> Self {
        let text = pretty(tool);
        Self::new(
            tool,
            text.lines().map(|line| format!("+{line}\n")).collect(),
        )
    }

    pub(super) fn of_change(change: &Repair) -> Self {
        Self {
            notes: change.notes.clone(),
            caution: caution_of_change(change),
            ..Self::new(&change.after, change.diff())
        }
    }

    fn new(tool: &Tool, diff: String) -> Self {
        Self {
            verdict: tool.proof.verdict,
            reason: tool.proof.reason.clone(),
            tests: tool.proof.tests.iter().map(told).collect(),
            notes: Vec::new(),
            caution: None,
            diff,
        }
    }
}

fn told(test: &Test) -> String {
    let rows = test.rows.map(|rows| format!("give {}", count(rows, "row")));
    let held = test
        .expect
        .iter()
        .map(|text| format!("hold {}", json!(text)));
    let lacked = test
        .reject
        .iter()
        .map(|text| format!("lack {}", json!(text)));
    let claims: Vec<String> = rows.into_iter().chain(held).chain(lacked).collect();
    match claims.is_empty() {
        true => format!("{} must answer", json!(test.arguments)),
        false => format!("{} must {}", json!(test.arguments), claims.join(", ")),
    }
}
