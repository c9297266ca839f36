//! The requests that a page has made by itself and that are not known to read. Each waits until
//! the page is at rest, and is let through only if the page then lacks its data.

use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use tokio::sync::oneshot;
use url::Url;

use super::lock;
use crate::policy::need::{self, Candidate, Gain, Shown};
use crate::policy::{Attempt, Cause, Memory, SOCKET};
use crate::recording::Change;

#[derive(Default)]
pub struct Waiting(Mutex<State>);

#[derive(Default)]
pub struct State {
    pub memory: Memory,
    /// Whether requests are kept waiting at all.
    pub is_on: bool,
    /// What was let through, and may have changed the site.
    pub changes: Vec<Change>,
    /// How many requests for data pages have made.
    pub requests: usize,
    queue: Vec<(Request, oneshot::Sender<()>)>,
    /// The page when it was last at rest, and when the current action began.
    last: Option<Shown>,
    before: Option<Shown>,
}

/// A request that was let through, to see what it does for the page.
pub struct Trial {
    request: Request,
    without: Shown,
    requests: usize,
}

struct Request {
    method: String,
    url: Url,
    body: Option<String>,
    cause: Cause,
}

impl Waiting {
    pub fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.0)
    }

    /// Returns whether the page needs the request.
    pub async fn wait(&self, attempt: &Attempt<'_>, cause: Cause) -> bool {
        let (release, released) = oneshot::channel();
        let request = Request {
            method: attempt.method.to_owned(),
            url: attempt.url.clone(),
            body: attempt.body.map(str::to_owned),
            cause,
        };
        {
            let mut state = self.state();
            state.queue.retain(|(_, release)| !release.is_closed());
            if state.queue.len() < MOST_WAITING {
                state.queue.push((request, release));
            }
        }
        matches!(tokio::time::timeout(PATIENCE, released).await, Ok(Ok(())))
    }

    /// Holds what is still waiting, since another action begins.
    pub fn begin_action(&self, continues_the_last: bool) {
        let mut state = self.state();
        state.hold_all();
        if !continues_the_last {
            state.before = state.last.clone();
        }
    }

    /// The addresses of the HTTP requests that are waiting, or none if nothing is.
    pub fn addresses(&self) -> Option<Vec<Url>> {
        let mut state = self.state();
        state.queue.retain(|(_, release)| !release.is_closed());
        let requests = state.queue.iter().map(|(request, _)| request);
        let urls = requests.filter(|request| request.method != SOCKET);
        (!state.queue.is_empty()).then(|| urls.map(|request| request.url.clone()).collect())
    }

    /// Takes in a page at rest, and what the last trial did for it. Lets through one request that
    /// it needs, or else holds all that are waiting.
    pub fn decide(&self, now: Shown, last: Option<Trial>) -> Option<Trial> {
        let state = &mut *self.state();
        if let Some(trial) = last {
            state.conclude(&trial, &now);
        }
        state.last = Some(now.clone());
        let waiting = state.queue.iter().map(|(request, _)| request.candidate());
        let waiting: Vec<Candidate<'_>> = waiting.collect();
        let Some(at) = need::needed(&waiting, &now, state.before.as_ref(), &state.memory) else {
            state.hold_all();
            return None;
        };
        let (request, release) = state.queue.remove(at);
        let _ = release.send(());
        Some(Trial {
            request,
            without: now,
            requests: state.requests,
        })
    }
}

impl State {
    /// Holds what is waiting. The page may need the same elsewhere, unless it is about this page.
    pub fn hold_all(&mut self) {
        for (request, _) in std::mem::take(&mut self.queue) {
            let (attempt, _) = request.candidate();
            let is_about = |page: &Shown| need::is_about_the_page(&attempt, &page.url);
            if self.last.as_ref().is_some_and(is_about) {
                self.memory.hold_repeats(&attempt);
            }
        }
    }

    pub fn note_change(&mut self, attempt: &Attempt<'_>, reason: &str) {
        let (request, reason) = (attempt.outline(), reason.to_owned());
        if self.changes.len() < MOST_CHANGES && self.changes.iter().all(|c| c.request != request) {
            self.changes.push(Change { request, reason });
        }
    }

    fn conclude(&mut self, trial: &Trial, now: &Shown) {
        let candidate = trial.request.candidate();
        let went_on = self.requests > trial.requests;
        let attempt = &candidate.0;
        match need::gain(&candidate, &trial.without, now, went_on) {
            Gain::Data => self.memory.learn_read(attempt),
            Gain::Progress => self.memory.learn_prelude(attempt),
            Gain::NoRows => {}
            Gain::Nothing => {
                self.memory.never_again(attempt);
                self.note_change(attempt, need::FRUITLESS);
            }
        }
    }
}

impl Trial {
    /// A socket's answer comes as no request's, so nothing shows that it is due.
    pub fn is_on_a_socket(&self) -> bool {
        self.request.method == SOCKET
    }
}

impl Request {
    fn candidate(&self) -> Candidate<'_> {
        let attempt = Attempt {
            method: &self.method,
            url: &self.url,
            body: self.body.as_deref(),
        };
        (attempt, self.cause)
    }
}

/// A request that nobody comes to judge is held after this long.
const PATIENCE: Duration = Duration::from_secs(15);
const MOST_WAITING: usize = 64;
const MOST_CHANGES: usize = 50;
