//! Single steps: doing one thing, waiting for its effects, and recording the page.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::{Duration, Instant};

use url::{Position, Url};

use super::returning::Place;
use super::{Walked, Walker};
use crate::browser::{self, After, Key};
use crate::capture::Progress;
use crate::capture::frontier::{Sight, describe};
use crate::capture::recorder::Timed;
use crate::extract::consent::least_consent;
use crate::extract::dom;

use crate::policy::Cause;
use crate::recording::survey::{Arrival, Survey};
use crate::recording::{Action, Exchange, Kind, Outcome, Step};

impl Walker<'_> {
    /// Shows a URL: by asking the app for it where that works, or else by loading it.
    pub(super) async fn open(
        &mut self,
        after: Option<usize>,
        url: &Url,
        label: &str,
        is_new: bool,
    ) -> Walked<Sight> {
        let here = self.here().cloned();
        let same_document =
            |here: &Place| here.url[..Position::AfterQuery] == url[..Position::AfterQuery];
        let routes = |here: &Place| {
            let can_route = self.in_app || (same_document(here) && url.fragment().is_some());
            can_route && here.shown != *url && here.shown.origin() == url.origin()
        };
        let trusted = self.routes_ignored < MOST_IGNORED;
        let Some(here) = here.filter(|here| trusted && routes(here)) else {
            return self.load(after, url, label).await;
        };
        self.close_menus(&here).await?;
        let step = self.start(after, opening(url, label), Cause::Load).await;
        let documents = self.page.documents();
        self.page.route(url).await?;
        self.page.settle(After::Load).await?;
        let sight = self.look(step, documents, Cause::Load).await?;
        let unchanged = self.here().is_some_and(|now| now.text == here.text);
        if unchanged && !sight.arrival().fetched && is_new {
            self.routes_ignored += 1;
            return self.load_in(step, url).await;
        }
        if unchanged && here.is_altered {
            return self.load_in(step, url).await;
        }
        self.routes_ignored -= 1;
        self.budget.pages += usize::from(is_new && self.page.documents() == documents);
        Ok(sight)
    }

    pub(super) async fn load(
        &mut self,
        after: Option<usize>,
        url: &Url,
        label: &str,
    ) -> Walked<Sight> {
        let step = self.start(after, opening(url, label), Cause::Load).await;
        self.load_in(step, url).await
    }

    /// Takes a step other than opening a URL. A search whose box offers suggestions is two steps:
    /// one that shows them, and one that presses Enter.
    pub(super) async fn act(
        &mut self,
        after: usize,
        action: Action,
        cause: Cause,
    ) -> Walked<Vec<Sight>> {
        let documents = self.page.documents();
        let Action::Type {
            target,
            text,
            submit: true,
        } = &action
        else {
            let step = self.start(Some(after), action.clone(), cause).await;
            self.perform(&action).await?;
            return Ok(vec![self.look(step, documents, cause).await?]);
        };
        let typing = Action::Type {
            target: target.clone(),
            text: text.clone(),
            submit: false,
        };
        let mut step = self.start(Some(after), typing.clone(), cause).await;
        let links: usize = self.page.call("shownLinks", &[]).await?;
        self.perform(&typing).await?;
        // Typing can change what Enter would do.
        if !self.permits(&action).await? {
            return Ok(Vec::new());
        }
        let mut sights = Vec::new();
        if self.page.call("suggests", &[links.into()]).await? {
            sights.push(self.look(step, documents, cause).await?);
            step = self.start(Some(after), action, cause).await;
        } else {
            self.recorder.tape().recording.steps[step].action = action;
        }
        self.page.press(Key::Enter).await?;
        self.page.settle(After::Input).await?;
        let sight = self.look(step, documents, cause).await?;
        if let Some(suggested) = sights.first().filter(|first| {
            !sight.arrival().fetched && first.text == sight.text && first.url == sight.url
        }) {
            // Enter did nothing, so it is no step.
            self.places.pop();
            self.at = Some(suggested.step);
            let mut tape = self.recorder.tape();
            tape.step = self.at;
            tape.recording.steps.pop();
        } else {
            sights.push(sight);
        }
        Ok(sights)
    }

    /// Does an action and waits for its effects, recording no step.
    pub(super) async fn perform(&self, action: &Action) -> Walked<()> {
        let page = self.page;
        let gone = || browser::Error::Command("the element has left the page".to_owned());
        let find = async |target| page.find(target).await?.ok_or_else(gone);
        match action {
            Action::Open { url, .. } => page.open(url).await?,
            Action::Click { target } => page.click(&find(target).await?).await?,
            Action::DoubleClick { target } => page.click_times(&find(target).await?, 2).await?,
            Action::Scroll => page.scroll().await?,
            Action::Choose { target, value, .. } => {
                page.choose(&find(target).await?, value).await?;
            }
            Action::Type {
                target,
                text,
                submit,
            } => {
                page.fill(&find(target).await?, text).await?;
                page.settle(After::Typing).await?;
                if !submit {
                    return Ok(());
                }
                page.press(Key::Enter).await?;
            }
        }
        page.settle(After::Input).await
    }

    pub(super) async fn close_menus(&self, here: &Place) -> Walked<()> {
        if here.has_popup {
            self.page.press(Key::Escape).await?;
        }
        Ok(())
    }

    /// Waits for a turn to load a page if the next thing `may_load` one, or else for a turn to ask for
    /// data. A turn that was not used is still good.
    pub(super) async fn pace(&mut self, may_load: bool) {
        let began = Instant::now();
        let (documents, exchanges) = (self.page.documents(), self.recorder.tape().exchanges());
        if may_load && self.paced_documents.replace(documents) != Some(documents) {
            self.egress.pace_page(&self.entry).await;
        } else if self.paced_exchanges.replace(exchanges) != Some(exchanges) {
            self.egress.sit_out_pause(&self.entry).await;
            self.egress.pace_request(&self.entry).await;
        }
        self.budget.uncounted += began.elapsed();
    }

    /// Whether an action may load a page. An app keeps its own.
    pub(super) fn may_load(&self, action: &Action) -> bool {
        !self.in_app && *action != Action::Scroll
    }

    /// Tells the page which step it is, and ties the requests of its timers to their own.
    pub(super) async fn mark(&self, step: usize) {
        let step = [step.into()];
        let marking = self
            .page
            .call_as_page("(step) => globalThis.wmaMarkStep?.(step)", &step);
        let timed = tokio::time::timeout(MARKING, marking).await;
        let timed: Option<Vec<Timed>> = timed.ok().and_then(Result::ok).flatten();
        let mut tape = self.recorder.tape();
        timed.iter().flatten().for_each(|timed| tape.tie(timed));
    }

    async fn load_in(&mut self, step: usize, url: &Url) -> Walked<Sight> {
        // One more is expected, and counted even if it never comes.
        self.budget.pages += 1;
        let mut documents = self.page.documents() + 1;
        self.pace(true).await;
        self.page.open(url).await?;
        self.page.settle(After::Load).await?;
        if let Some(asker) = self
            .page
            .decline_consent(&self.recorder.screen, url)
            .await?
        {
            self.skip(
                "requests for consent, which were declined",
                &asker[..Position::AfterPath],
            );
            documents = self.page.documents();
        }
        let mut sight = self.look(step, documents, Cause::Load).await?;
        let Some(least) = least_consent(&sight.survey.overlay, |button| &button.name) else {
            return Ok(sight);
        };
        let target = sight.survey.overlay[least].clone();
        let click = Action::Click { target };
        let step = self.start(Some(step), click.clone(), Cause::Other).await;
        let documents = self.page.documents();
        self.perform(&click).await?;
        let cleared = self.look(step, documents, Cause::Other).await?;
        let arrival = sight.survey.arrival;
        (sight.step, sight.survey) = (
            step,
            Survey {
                arrival,
                ..cleared.survey
            },
        );
        if let Some(page) = &mut self.recorder.tape().recording.steps[step].page {
            page.survey = Some(Box::new(sight.survey.clone()));
        }
        // Each load dismisses what it finds, so the click is no part of the way back.
        if let Some(place) = &mut self.places[step] {
            place.path.clear();
            place.is_altered = false;
        }
        Ok(sight)
    }

    pub(super) async fn start(
        &mut self,
        after: Option<usize>,
        action: Action,
        cause: Cause,
    ) -> usize {
        self.pace(self.may_load(&action)).await;
        self.mark(self.places.len()).await;
        let exchanges = self.recorder.tape().exchanges();
        (self.progress)(Progress::Step {
            pages: self.budget.pages,
            max_pages: self.budget.max_pages,
            exchanges,
            doing: describe(&action),
        });
        self.budget.steps += 1;
        self.places.push(None);
        self.at = None;
        self.recorder.screen.expect(cause);
        let mut tape = self.recorder.tape();
        let page = None;
        tape.recording.steps.push(Step {
            after,
            action,
            page,
        });
        tape.step = Some(self.places.len() - 1);
        self.places.len() - 1
    }

    /// Completes a step. `documents` is how many the tab had loaded that are already counted.
    pub(super) async fn look(
        &mut self,
        step: usize,
        documents: usize,
        cause: Cause,
    ) -> Walked<Sight> {
        self.budget.pages += usize::from(self.page.documents() > documents);
        self.mark(step).await;
        let mut state = self.page.state().await?;
        let mut survey: Survey = self.page.call("survey", &[]).await?;
        let mut tape = self.recorder.tape();
        tape.read_as(step, &survey.charset);

        let is_page = |kind, url: &Url| {
            kind == Kind::Document
                && url[..Position::AfterQuery] == state.url[..Position::AfterQuery]
        };
        let document = tape
            .of_step(step)
            .filter(|(e, _)| is_page(e.kind, &e.url))
            .last();
        let posted = document.is_some_and(|(exchange, _)| exchange.method == "POST");
        let status = document.map(|(exchange, _)| match exchange.outcome {
            Outcome::Answered { status, .. } => Some(status),
            Outcome::Held { .. } | Outcome::Sent { .. } | Outcome::Failed { .. } => None,
        });
        if let Some((_, source)) = document {
            self.in_app = is_shell(source, &survey);
        }
        let fetched = tape.of_step(step).next().is_some();

        let unnumbered = |(exchange, _): (&Exchange, &[u8])| {
            let body = exchange.request.body.as_deref().unwrap_or_default();
            format!("{} {body}", exchange.url).replace(|c: char| c.is_ascii_digit(), "")
        };
        let known = self.asked.len();
        self.asked
            .extend(tape.of_step(step).map(|one| digest(&unnumbered(one))));
        let taken = &mut tape.recording.steps[step];
        let before = taken
            .after
            .filter(|_| !matches!(taken.action, Action::Open { .. }));
        let before = before.and_then(|after| self.places[after].as_ref());
        let mut place = Place::new(&state.url, digest(&state.text), digest(&survey.rows));
        place.has_popup =
            survey.controls.iter().any(|control| control.floats) || !survey.overlay.is_empty();
        let changed = before.is_none_or(|before| before.text != place.text);
        if let Some(before) = before.filter(|before| posted || before.shown == state.url) {
            place.continue_from(before, step, &taken.action, cause);
        }
        self.places[step] = Some(place);
        self.at = Some(step);
        survey.arrival = Arrival {
            answered: status != Some(None),
            is_error: status.flatten().is_some_and(|status| status >= 400),
            posted,
            fetched,
            changed,
            asked_anew: self.asked.len() > known,
            in_app: self.in_app,
            popup: self.page.popup(),
        };
        state.survey = Some(Box::new(survey.clone()));
        let sight = Sight {
            step,
            url: state.url.clone(),
            text: state.text.clone(),
            survey,
        };
        if let Ok(page) = dom::parse(&state.html) {
            self.frontier.read_links(&page, &state.url);
        }
        taken.page = Some(state);
        self.form_pages.note(&sight, &self.entry);
        Ok(sight)
    }
}

fn opening(url: &Url, label: &str) -> Action {
    Action::Open {
        url: url.clone(),
        label: label.to_owned(),
    }
}

/// Whether a page's links were made by its scripts, and not sent with it.
fn is_shell(source: &[u8], survey: &Survey) -> bool {
    let sent = source
        .windows(3)
        .filter(|three| three.eq_ignore_ascii_case(b"<a "));
    let has_script = source
        .windows(7)
        .any(|seven| seven.eq_ignore_ascii_case(b"<script"));
    has_script && sent.count() <= survey.links.len().min(8) / 4
}

fn digest(value: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

const MOST_IGNORED: i32 = 1;
/// A page that is being left, or hangs, answers nothing.
const MARKING: Duration = Duration::from_secs(2);
