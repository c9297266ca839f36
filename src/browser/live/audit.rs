//! An accessibility audit by axe-core, which runs in wma's own world of each frame.

use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::json;

use super::{Axe, Found, Tab};
use crate::outcome::failure::Failure;

/// The outcome in one frame.
#[derive(Deserialize)]
pub struct Audit {
    pub version: String,
    pub violations: Vec<Finding>,
    /// What a person has to judge.
    pub undecided: Vec<Finding>,
    /// The rules that some element passed.
    pub passed: Vec<String>,
}

#[derive(Deserialize)]
pub struct Finding {
    pub rule: String,
    pub impact: String,
    pub help: String,
    pub count: usize,
    /// The first of the elements as a snapshot writes them, each with the reason in quotes.
    pub elements: Vec<(String, String)>,
}

impl Tab {
    /// The tags and the names of the rules.
    pub async fn audit_choices(&self, axe: &Axe) -> Result<Vec<String>, Failure> {
        self.call_extra(&self.top(), axe.script(), "auditChoices", &[])
            .await
    }

    /// Audits one element, or else every frame. A frame that gave no answer in time is None.
    pub async fn audit(
        &self,
        axe: &Axe,
        scope: Option<&Found>,
        only: &[String],
        time: Duration,
    ) -> Result<Vec<Option<Audit>>, Failure> {
        let deadline = Instant::now() + time;
        let frames = match scope {
            Some(found) => vec![found.frame.clone()],
            None => self.shown_frames().await,
        };
        let arguments = [json!(scope.map(|found| found.facts.number)), json!(only)];
        let mut audits = Vec::new();
        for frame in &frames {
            let left = deadline.saturating_duration_since(Instant::now());
            let audit = self.enter(frame, Some(axe.script()), "auditDocument", &arguments, left);
            audits.push(match audits.is_empty() {
                true => Some(audit.await?),
                false => tokio::time::timeout(left, audit)
                    .await
                    .ok()
                    .and_then(Result::ok),
            });
        }
        Ok(audits)
    }
}
