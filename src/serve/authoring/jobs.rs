//! Captures that run while an agent goes on working.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use crate::browser::lock;
use crate::outcome::failure::{Code, Failure};
use crate::policy::Bounds;
use crate::replay::Runtime;
use crate::store::Site;
use crate::text::wording::{clip, count};
use crate::workbench::{Adopted, Bench};

/// The latest job of each site, by its path.
#[derive(Default)]
pub struct Jobs(Mutex<HashMap<PathBuf, Arc<Job>>>);

struct Job {
    started: Instant,
    stop: CancellationToken,
    state: Mutex<State>,
}

enum State {
    Running(String),
    Ended(Result<String, Failure>),
}

impl Jobs {
    /// The runtime is the job's own.
    pub fn start(
        &self,
        site: Site,
        runtime: Runtime,
        bounds: Bounds,
        goal: Option<String>,
    ) -> Result<(), Failure> {
        let mut jobs = lock(&self.0);
        let is_busy = jobs.get(&site.path).is_some_and(|job| job.is_running());
        if is_busy || jobs.values().filter(|job| job.is_running()).count() >= AT_ONCE {
            let suggestion = "Wait until site_tools says that it has ended, or cancel it.";
            return Err(Failure::new(
                Code::RateLimited,
                "A job is under way.",
                suggestion,
            ));
        }
        let job = Arc::new(Job {
            started: Instant::now(),
            stop: CancellationToken::new(),
            state: Mutex::new(State::Running("starting".to_owned())),
        });
        jobs.insert(site.path.clone(), job.clone());
        // Inference is long work for a processor, which would hold up other calls.
        let engine = tokio::runtime::Handle::current();
        tokio::task::spawn_blocking(move || {
            let report = |text: &str| *lock(&job.state) = State::Running(text.to_owned());
            let bench = Bench::new(&site, &runtime).within(bounds);
            let outcome = engine.block_on(bench.explore(goal, &report, &job.stop));
            *lock(&job.state) = State::Ended(outcome.as_ref().map(told).map_err(Clone::clone));
        });
        Ok(())
    }

    pub fn cancel(&self, site: &Site) {
        if let Some(job) = lock(&self.0).get(&site.path).filter(|job| job.is_running()) {
            job.stop.cancel();
        }
    }

    pub fn report(&self, site: &Site) -> Option<Value> {
        let job = lock(&self.0).get(&site.path)?.clone();
        let seconds = job.started.elapsed().as_secs();
        Some(match &*lock(&job.state) {
            State::Running(doing) => {
                json!({"state": "running", "seconds": seconds, "progress": clip(doing, 80)})
            }
            State::Ended(Ok(outcome)) => {
                let state = if job.stop.is_cancelled() {
                    "cancelled"
                } else {
                    "done"
                };
                json!({"state": state, "outcome": outcome})
            }
            State::Ended(Err(_)) if job.stop.is_cancelled() => json!({"state": "cancelled"}),
            State::Ended(Err(failure)) => {
                json!({"state": "failed", "outcome": clip(&failure.to_string(), 200)})
            }
        })
    }
}

impl Job {
    fn is_running(&self) -> bool {
        matches!(*lock(&self.state), State::Running(_))
    }
}

fn told(adopted: &Adopted) -> String {
    let (added, improved) = (adopted.added.len(), adopted.improved.len());
    format!("{}, and {improved} improved", count(added, "new draft"))
}

const AT_ONCE: usize = 2;
