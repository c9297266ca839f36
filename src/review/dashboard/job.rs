//! The work that runs and the work that has ended, which a page can wait for. It is kept here, so
//! an outcome does not depend on the page that asked for it.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::Serialize;
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::task::{Kind, Outcome, Subject, Task};
use super::upload::Upload;
use super::{Commands, Fault};
use crate::replay::Runtime;
use crate::review::Trial;
use crate::secrets::redact;

#[derive(Clone, Default)]
pub struct Jobs(watch::Sender<Ledger>);

/// How a task and its page hear from each other.
pub struct Watch {
    /// Takes a line of progress. One that begins with "warning: " or "note: " outlasts the job.
    pub report: Box<dyn Fn(&str) + Send + Sync>,
    pub stop: CancellationToken,
    pub person: Person,
}

/// Whoever follows a job in the page.
pub struct Person {
    jobs: Jobs,
    job: u64,
}

#[derive(Default)]
struct Ledger {
    /// Grows with every change.
    version: u64,
    /// The newest first.
    jobs: VecDeque<Job>,
}

#[derive(Serialize)]
struct Job {
    id: u64,
    #[serde(flatten)]
    subject: Subject,
    /// RFC 3339.
    started_at: String,
    /// The latest reports, while it runs.
    lines: VecDeque<String>,
    /// The reports that still matter when it has ended.
    notes: Vec<String>,
    outcome: Option<Outcome>,
    error: Option<Fault>,
    /// The person has put its outcome away.
    dismissed: bool,
    #[serde(skip)]
    started: Instant,
    #[serde(skip)]
    took: Option<Duration>,
    #[serde(skip)]
    stop: CancellationToken,
    /// Set once it waits for the person, who cancels it to go on.
    #[serde(skip)]
    proceed: Option<CancellationToken>,
}

impl Jobs {
    /// Starts a task unless one runs, and returns its job's id. The upload is deleted when it ends.
    pub fn start(
        &self,
        commands: Arc<dyn Commands>,
        task: Task,
        upload: Option<Upload>,
    ) -> Result<u64, Fault> {
        let (id, stop) = self.admit(task.subject())?;
        let file = match &task {
            Task::Add(order) => order.file.as_ref().zip(Some(order.file_name())),
            _ => None,
        };
        let file = file.map(|(path, name)| (path.display().to_string(), name));
        let named = move |text: &str| match &file {
            Some((path, name)) => redact(&text.replace(path, name)).to_string(),
            None => redact(text).to_string(),
        };
        let (jobs, reporter, reword) = (self.clone(), self.clone(), named.clone());
        let watch = Watch {
            report: Box::new(move |text| reporter.update(id, |job| job.log(reword(text)))),
            stop,
            person: Person {
                jobs: self.clone(),
                job: id,
            },
        };
        tokio::spawn(async move {
            let work = tokio::task::spawn_blocking(move || commands.work(task, watch));
            let mut outcome = work.await.unwrap_or_else(|panic| Err(panic.into()));
            drop(upload);
            if let Err(fault) = &mut outcome {
                fault.message = named(&fault.message);
            }
            jobs.update(id, |job| job.end(outcome));
        });
        Ok(id)
    }

    /// Makes a call that may change the site, beside any other work, and keeps its answer.
    pub async fn send(
        &self,
        (site, ticket): (&str, Option<String>),
        trial: Trial,
        runtime: Arc<Runtime>,
    ) -> Result<Value, Fault> {
        let (id, _) = self.admit(Subject {
            kind: Kind::Send,
            title: format!("Sending {} to {site}", trial.tool()),
            site: Some(site.to_owned()),
            url: None,
            ticket,
        })?;
        let (jobs, arguments) = (self.clone(), trial.arguments().clone());
        // A task of its own, so that closing the page can neither cut it short nor lose its answer.
        let kept = tokio::spawn(async move {
            let call = tokio::spawn(async move { trial.run(&runtime).await });
            let answer = call.await.map_err(Fault::from);
            let sent = |result| Outcome::Sent { arguments, result };
            jobs.update(id, |job| job.end(answer.clone().map(sent)));
            answer
        });
        kept.await?
    }

    /// The jobs once they are no longer at `version`, or after a moment, so that their clocks move.
    pub async fn after(&self, version: Option<u64>) -> Value {
        let mut changes = self.0.subscribe();
        let changed = changes.wait_for(|ledger| Some(ledger.version) != version);
        drop(tokio::time::timeout(LONGEST_WAIT, changed).await);
        let ledger = self.0.borrow();
        let jobs: Value = ledger.jobs.iter().map(Job::document).collect();
        json!({"version": ledger.version, "jobs": jobs})
    }

    pub fn stop(&self, id: u64) {
        self.update(id, |job| job.stop.cancel());
    }

    /// Tells a job that waits for the person to go on.
    pub fn proceed(&self, id: u64) {
        self.update(id, |job| {
            job.proceed.iter().for_each(|token| token.cancel())
        });
    }

    pub fn dismiss(&self, id: u64) {
        self.update(id, |job| job.dismissed = !job.is_running());
    }

    /// Refuses what would pull a site from under a job that works on it.
    pub fn check_idle(&self, site: &str) -> Result<(), Fault> {
        let is_on_it = |job: &&Job| job.is_running() && job.subject.site.as_deref() == Some(site);
        let ledger = self.0.borrow();
        let busy = ledger.jobs.iter().find(is_on_it);
        busy.map_or(Ok(()), |job| Err(job.busy()))
    }

    /// Stops what can be stopped, and waits until all has ended.
    pub async fn finish(&self) {
        let mut changes = self.0.subscribe();
        let ended = changes.wait_for(|ledger| {
            ledger.jobs.iter().for_each(|job| job.stop.cancel());
            !ledger.jobs.iter().any(Job::is_running)
        });
        drop(ended.await);
    }

    fn admit(&self, subject: Subject) -> Result<(u64, CancellationToken), Fault> {
        let mut admitted = None;
        self.0
            .send_modify(|ledger| admitted = Some(ledger.admit(subject)));
        admitted.expect("send_modify always calls its function")
    }

    fn update(&self, id: u64, change: impl FnOnce(&mut Job)) {
        self.0.send_modify(|ledger| {
            if let Some(job) = ledger.jobs.iter_mut().find(|job| job.id == id) {
                ledger.version += 1;
                change(job);
            }
        });
    }
}

impl Person {
    /// Asks them to log in in the window, and ends when they say that they have.
    pub async fn has_logged_in(&self) {
        let said = CancellationToken::new();
        let ask = |job: &mut Job| job.proceed = Some(said.clone());
        self.jobs.update(self.job, ask);
        said.cancelled().await;
    }
}

impl Ledger {
    /// Tasks run one at a time, since each may need a browser. A new one puts the outcomes of
    /// earlier ones away, though never the answer to a send.
    fn admit(&mut self, subject: Subject) -> Result<(u64, CancellationToken), Fault> {
        let is_task = |subject: &Subject| subject.kind != Kind::Send;
        if is_task(&subject) {
            let mut tasks = self.jobs.iter().filter(|job| is_task(&job.subject));
            if let Some(running) = tasks.find(|job| job.is_running()) {
                return Err(running.busy());
            }
            let tasks = self.jobs.iter_mut().filter(|job| is_task(&job.subject));
            tasks.for_each(|job| job.dismissed = true);
        }
        self.version += 1;
        let job = Job::new(self.version, subject);
        let admitted = (job.id, job.stop.clone());
        self.jobs.push_front(job);
        let oldest = self.jobs.iter().rposition(|job| !job.is_running());
        if let Some(at) = oldest.filter(|_| self.jobs.len() > MOST_JOBS) {
            self.jobs.remove(at);
        }
        Ok(admitted)
    }
}

impl Job {
    fn new(id: u64, subject: Subject) -> Self {
        Self {
            id,
            subject,
            started_at: format!("{:.0}", jiff::Timestamp::now()),
            lines: VecDeque::new(),
            notes: Vec::new(),
            outcome: None,
            error: None,
            dismissed: false,
            started: Instant::now(),
            took: None,
            stop: CancellationToken::new(),
            proceed: None,
        }
    }

    fn is_running(&self) -> bool {
        self.took.is_none()
    }

    fn busy(&self) -> Fault {
        let message = format!("Another job is running: {}.", self.subject.title);
        Fault::new("busy", message, "Wait for it, or stop it.")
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

    fn end(&mut self, outcome: Result<Outcome, Fault>) {
        self.took = Some(self.started.elapsed());
        self.lines.clear();
        match outcome {
            Ok(outcome) => self.outcome = Some(outcome),
            Err(fault) => self.error = Some(fault),
        }
    }

    fn document(&self) -> Value {
        let mut document = json!(self);
        let waits = self.proceed.as_ref().is_some_and(|t| !t.is_cancelled());
        document["seconds"] = self.took.unwrap_or(self.started.elapsed()).as_secs().into();
        document["running"] = self.is_running().into();
        document["stopping"] = (self.is_running() && self.stop.is_cancelled()).into();
        document["waiting"] = (self.is_running() && waits).into();
        document
    }
}

const LONGEST_WAIT: Duration = Duration::from_secs(1);
const MOST_LINES: usize = 100;
const MOST_JOBS: usize = 30;
