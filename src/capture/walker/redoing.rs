//! Taking the steps of an earlier capture again.

use std::time::Instant;

use super::{Walked, Walker};
use crate::capture::budget::Budget;
use crate::capture::frontier::Sight;
use crate::capture::{Error, Redone};
use crate::extract::{dom, walls};
use crate::outcome::failure::Code;
use crate::recording::{Action, Kind, Outcome, Trail};

/// The beginning of a trail that has been taken.
struct Taken<'a> {
    actions: &'a [Action],
    redone: Redone,
    /// The index of the sight from which the trail goes on, if it can.
    reached: Option<usize>,
}

impl Walker<'_> {
    /// Takes each trail, and each shared beginning once. None of it counts against the budget.
    pub(super) async fn redo(
        &mut self,
        entry: Sight,
        trails: &[Trail],
    ) -> Result<Vec<Redone>, Error> {
        if trails.is_empty() {
            return Ok(Vec::new());
        }
        let actions: usize = trails.iter().map(Vec::len).sum();
        let own = Budget::new(self.budget.pages + actions * PAGES_PER_ACTION);
        let budget = std::mem::replace(&mut self.budget, own);
        let mut taken = vec![Taken {
            actions: &[],
            redone: Redone::At((0..=entry.step).collect()),
            reached: Some(0),
        }];
        let mut sights = vec![entry];
        let mut outcomes = Vec::new();
        for trail in trails {
            let mut last = 0;
            for actions in (1..=trail.len()).map(|end| &trail[..end]) {
                if let Some(known) = taken.iter().position(|taken| taken.actions == actions) {
                    last = known;
                    continue;
                }
                let next = self.go_on(&taken[last], actions, &mut sights).await?;
                last = taken.len();
                taken.push(next);
            }
            outcomes.push(taken[last].redone.clone());
        }
        (self.budget, self.started) = (budget, Instant::now());
        Ok(outcomes)
    }

    /// Does the last of `actions`. A control that has gone may have been a dialog's or a menu's, so
    /// the trail goes on without it. After a page that has gone, only an address can be tried.
    async fn go_on<'a>(
        &mut self,
        before: &Taken<'_>,
        actions: &'a [Action],
        sights: &mut Vec<Sight>,
    ) -> Result<Taken<'a>, Error> {
        let action = &actions[actions.len() - 1];
        let opens = matches!(action, Action::Open { .. });
        let stuck = |redone| Taken {
            actions,
            redone,
            reached: before.reached.filter(|_| !opens),
        };
        let Some(from) = before.reached.or(opens.then_some(0)) else {
            return Ok(stuck(before.redone.clone()));
        };
        if !self.egress.sit_out_pause(&self.entry).await {
            return Err(Error::Wall(walls::failure(
                Code::RateLimited,
                "The site asked for a pause.".to_owned(),
            )));
        }
        let mut seen = match self.again(&sights[from], action).await {
            Ok(Some(seen)) => seen,
            Ok(None) if before.redone == Redone::Unknown => return Ok(stuck(Redone::Unknown)),
            Ok(None) => return Ok(stuck(Redone::Gone)),
            Err(error) if error.is_fatal() => return Err(error.into()),
            Err(_) => {
                self.at = None;
                Vec::new()
            }
        };
        let Some((first, last)) = seen.first().map(|sight| sight.step).zip(seen.pop()) else {
            return Ok(stuck(Redone::Unknown));
        };
        // A load may have gone on to dismiss a dialog, which is a step of its own.
        let loaded = self.recorder.tape().recording.steps[first].after;
        let dismissed = opens && loaded != Some(sights[from].step);
        let first = loaded.filter(|_| dismissed).unwrap_or(first);
        if let Some(barrier) = self.barrier(first) {
            return Err(Error::Wall(barrier.into()));
        }
        if let Some(redone) = self.mishap(first, &last) {
            return Ok(stuck(redone));
        }
        let redone = Redone::At((first..=last.step).collect());
        sights.push(last);
        Ok(Taken {
            actions,
            redone,
            reached: Some(sights.len() - 1),
        })
    }

    /// None if the page no longer offers the action, and no sight if it could not be taken.
    async fn again(&mut self, from: &Sight, action: &Action) -> Walked<Option<Vec<Sight>>> {
        let Some((lead, action)) = self.frontier.again(from, action) else {
            return Ok(None);
        };
        let sights = match &action {
            Action::Open { url, .. } if self.egress.robots(url).await.is_err() => Vec::new(),
            Action::Open { url, label } => {
                vec![self.open(Some(from.step), url, label, true).await?]
            }
            _ => match self.reach(&lead, &action).await? {
                Some(after) if self.permits(&action).await? => {
                    self.act(after, action, lead.cause).await?
                }
                _ => Vec::new(),
            },
        };
        for sight in &sights {
            self.frontier.observe(&lead, sight);
        }
        Ok(Some(sights))
    }

    /// Only a page that says that it is missing has gone. Any other error may pass.
    fn mishap(&self, step: usize, sight: &Sight) -> Option<Redone> {
        let tape = self.recorder.tape();
        let is_missing = tape.of_step(step).any(|(exchange, _)| {
            exchange.kind == Kind::Document
                && exchange.url.path() == sight.url.path()
                && matches!(
                    exchange.outcome,
                    Outcome::Answered {
                        status: 404 | 410,
                        ..
                    }
                )
        });
        let page = tape.recording.steps[sight.step].page.as_ref();
        let page = page.filter(|_| sight.survey.rows.is_empty());
        let document = page.and_then(|page| dom::parse(&page.html).ok());
        let said = document.and_then(|document| walls::instead_of_answer(&document, &sight.url));
        let said = said.map(|failure| failure.code);
        if is_missing || said == Some(Code::NotFound) {
            return Some(Redone::Gone);
        }
        let is_away = !self.frontier.is_of_the_site(&sight.url);
        (said.is_some() || sight.arrival().is_error || !sight.arrival().answered || is_away)
            .then_some(Redone::Unknown)
    }
}

/// An action may have to bring its page back first, twice.
const PAGES_PER_ACTION: usize = 4;
