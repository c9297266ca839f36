//! Adding a site, one at a time, with progress that a page can wait for.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::Serialize;
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::upload::Upload;
use super::{Commands, Fault, Order};
use crate::spec::Spec;
use crate::text::wording::{LONGEST_WORD, clip};

/// The job that runs, or else the last one.
#[derive(Clone, Default)]
pub struct Jobs(watch::Sender<Option<Job>>);

#[derive(Serialize)]
struct Job {
    /// Grows with every change.
    version: u64,
    subject: String,
    /// The latest reports.
    lines: VecDeque<String>,
    /// The reports that still matter when it has ended.
    notes: Vec<String>,
    made: Option<Made>,
    error: Option<Fault>,
    #[serde(skip)]
    started: Instant,
    #[serde(skip)]
    stop: CancellationToken,
}

#[derive(Serialize)]
struct Made {
    id: String,
    tools: usize,
    enabled: usize,
}

impl Jobs {
    /// The upload is deleted when the job ends.
    pub fn start(
        &self,
        commands: Arc<dyn Commands>,
        mut order: Order,
        upload: Option<Upload>,
    ) -> Result<Value, Fault> {
        order.file = upload.as_ref().map(Upload::path);
        let name = clip(order.name.as_deref().unwrap_or("the file"), LONGEST_WORD);
        let job = Job::new(match (&order.file, &order.url) {
            (Some(_), _) => format!("Importing {name}"),
            (None, url) => {
                let url = url.as_deref().map(crate::text::typed_url::parse);
                let url = url.and_then(Result::ok).map(String::from);
                format!("Exploring {}", clip(&url.unwrap_or_default(), LONGEST_WORD))
            }
        });
        let stop = job.stop.clone();
        let is_started = self.0.send_if_modified(|last| {
            let is_free = !last.as_ref().is_some_and(Job::is_running);
            if is_free {
                *last = Some(job);
            }
            is_free
        });
        if !is_started {
            let message = "Another site is being added.";
            return Err(Fault::new("busy", message, "Wait for it, or stop it."));
        }
        let path = order.file.as_ref().map(|path| path.display().to_string());
        let named = move |text: &str| match &path {
            Some(path) => text.replace(path, &name),
            None => text.to_owned(),
        };
        let (jobs, reporter, reword) = (self.clone(), self.clone(), named.clone());
        let report = Box::new(move |text: &str| reporter.update(|job| job.log(reword(text))));
        tokio::spawn(async move {
            let work = tokio::task::spawn_blocking(move || commands.compile(order, report, stop));
            let outcome = work.await.unwrap_or_else(|panic| Err(panic.into()));
            drop(upload);
            jobs.update(|job| match outcome {
                Ok(spec) => job.made = Some(Made::of(spec)),
                Err(mut fault) => {
                    fault.message = named(&fault.message);
                    job.error = Some(fault);
                }
            });
        });
        Ok(self.document())
    }

    /// The job once it is no longer at `version`, or after a moment, so that its clock moves.
    pub async fn after(&self, version: Option<u64>) -> Value {
        let is_old = |job: &Job| job.is_running() && Some(job.version) == version;
        let mut changes = self.0.subscribe();
        let changed = changes.wait_for(|job| !job.as_ref().is_some_and(is_old));
        drop(tokio::time::timeout(LONGEST_WAIT, changed).await);
        self.document()
    }

    pub fn stop(&self) -> Value {
        self.update(|job| job.stop.cancel());
        self.document()
    }

    pub async fn finish(&self) {
        self.stop();
        let mut changes = self.0.subscribe();
        let ended = changes.wait_for(|job| !job.as_ref().is_some_and(Job::is_running));
        drop(ended.await);
    }

    fn document(&self) -> Value {
        self.0.borrow().as_ref().map_or(Value::Null, |job| {
            let mut document = json!(job);
            document["seconds"] = job.started.elapsed().as_secs().into();
            document["stopping"] = job.stop.is_cancelled().into();
            document
        })
    }

    fn update(&self, change: impl FnOnce(&mut Job)) {
        self.0.send_modify(|job| {
            if let Some(job) = job {
                job.version += 1;
                change(job);
            }
        });
    }
}

impl Job {
    fn new(subject: String) -> Self {
        Self {
            version: 0,
            subject,
            lines: VecDeque::new(),
            notes: Vec::new(),
            made: None,
            error: None,
            started: Instant::now(),
            stop: CancellationToken::new(),
        }
    }

    fn is_running(&self) -> bool {
        self.made.is_none() && self.error.is_none()
    }

    fn log(&mut self, text: String) {
        match text.split_once(": ") {
            Some(("warning" | "note", note)) => self.notes.push(note.to_owned()),
            _ => self.lines.push_back(text),
        }
        if self.lines.len() > MOST_LINES {
            self.lines.pop_front();
        }
    }
}

impl Made {
    fn of(spec: Spec) -> Self {
        Self {
            tools: spec.tools.len(),
            enabled: spec.tools.iter().filter(|tool| tool.enabled).count(),
            id: spec.id,
        }
    }
}

const LONGEST_WAIT: Duration = Duration::from_secs(1);
const MOST_LINES: usize = 100;
