//! Turns what `person.js` reports into a recording's steps.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde::Deserialize;
use url::Url;

use super::sorting::Intent;
use crate::browser::{Onlooker, lock};
use crate::capture::recorder::Recorder;
use crate::recording::{Action, PageState, Step};
use crate::secrets::{self, Secret};

pub struct Diary {
    recorder: Arc<Recorder>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// One for each step.
    intents: Vec<Intent>,
    /// The last step of each tab.
    last: HashMap<String, usize>,
    /// The tab in use, and when something was last done on its page.
    tab: Option<(String, Option<Instant>)>,
    /// What each step typed into a secret field. It never enters the recording.
    secrets: HashMap<usize, String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    deed: Deed,
    /// It is more of the last deed, as the next letter of a word is.
    goes_on: bool,
    /// The page as the deed found it.
    before: Option<PageState>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case", tag = "kind")]
enum Deed {
    Act {
        action: Action,
        reads: bool,
    },
    /// Something in a form that holds a secret, and the secret if that is what was typed.
    Secret {
        text: Option<String>,
    },
    /// Something that no step can say, such as a shortcut or a drag.
    Other,
}

impl Diary {
    pub fn new(recorder: Arc<Recorder>) -> Self {
        let state = Mutex::default();
        Self { recorder, state }
    }

    /// The step under way, if there is one, and the tab in use.
    pub fn latest(&self) -> Option<(Option<usize>, String)> {
        let (tab, _) = lock(&self.state).tab.clone()?;
        Some((self.recorder.tape().step, tab))
    }

    /// Notes how a step left the page, unless the person has moved on.
    pub fn shows(&self, step: usize, page: PageState) {
        let mut tape = self.recorder.tape();
        if tape.step == Some(step) {
            tape.recording.steps[step].page = Some(page);
        }
    }

    pub fn counts(&self) -> (usize, usize) {
        let tape = self.recorder.tape();
        (tape.recording.steps.len(), tape.exchanges())
    }

    /// Hides the secrets that were typed, and gives each step's intent.
    pub fn finish(&self) -> Vec<Intent> {
        let state = std::mem::take(&mut *lock(&self.state));
        let typed = state.secrets.values().filter_map(|text| Secret::new(text));
        typed.for_each(|secret| secrets::hide(&secret));
        state.intents
    }

    fn add(&self, state: &mut State, tab: &str, action: Action, intent: Intent) -> usize {
        let mut tape = self.recorder.tape();
        let step = tape.recording.steps.len();
        tape.recording.steps.push(Step {
            after: state.last.insert(tab.to_owned(), step),
            action,
            page: None,
        });
        tape.step = Some(step);
        state.intents.push(intent);
        step
    }
}

impl Onlooker for Diary {
    fn reported(&self, tab: &str, report: &str) {
        let mut state = lock(&self.state);
        let current = self.recorder.tape().step;
        let current = current.filter(|step| state.last.get(tab) == Some(step));
        state.tab = Some((tab.to_owned(), Some(Instant::now())));
        let report = serde_json::from_str::<Report>(report).ok();
        let Some(report) = report.filter(|_| state.intents.len() < MOST_STEPS) else {
            self.recorder.tape().step = None;
            return;
        };
        if let Some((step, page)) = current.zip(report.before) {
            self.shows(step, page);
        }
        match (report.deed, current.filter(|_| report.goes_on)) {
            (Deed::Act { action, .. }, Some(step)) if state.intents[step] != Intent::Secret => {
                self.recorder.tape().recording.steps[step].action = action;
            }
            (Deed::Act { action, reads }, _) => {
                let intent = if reads {
                    Intent::Reading
                } else {
                    Intent::Unknown
                };
                self.add(&mut state, tab, action, intent);
            }
            (Deed::Secret { text }, going_on) => {
                let going_on = going_on.filter(|step| state.intents[*step] == Intent::Secret);
                let add = || self.add(&mut state, tab, Action::Scroll, Intent::Secret);
                let step = going_on.unwrap_or_else(add);
                state.secrets.extend(text.map(|text| (step, text)));
            }
            (Deed::Other, _) => self.recorder.tape().step = None,
        }
    }

    fn navigates(&self, tab: &str, url: &Url) {
        let mut state = lock(&self.state);
        let done_at = state.tab.as_ref().and_then(|(_, at)| *at);
        let step = self.recorder.tape().step;
        match step.filter(|_| done_at.is_some_and(|at| at.elapsed() < REACTION)) {
            // The last deed caused it, as a link that opens a new tab does.
            Some(step) => drop(state.last.insert(tab.to_owned(), step)),
            None => {
                state.last.remove(tab);
                let (url, label) = (url.clone(), String::new());
                self.add(
                    &mut state,
                    tab,
                    Action::Open { url, label },
                    Intent::Reading,
                );
            }
        }
        state.tab = Some((tab.to_owned(), None));
    }
}

const REACTION: Duration = Duration::from_millis(500);
const MOST_STEPS: usize = 2000;
