//! Noticing that a step which passed for a read has changed the site, so that it is not repeated.

use std::time::Instant;

use url::Url;

use super::Walker;
use crate::capture::frontier::{Act, Lead, Role, Sight};
use crate::egress::Outgoing;
use crate::policy::lists::{self, Difference};
use crate::policy::{Attempt, Stance, afterwards};
use crate::recording::{Action, Exchange, Kind, Outcome, PageState};

/// The request that gave a list, and its answer just before one of the list's links was followed.
pub struct ListBefore {
    request: Outgoing,
    answer: String,
}

impl Walker<'_> {
    pub(super) async fn list_before(&mut self, lead: &Lead) -> Option<ListBefore> {
        let is_watched = match self.stance {
            Stance::Visitor => false,
            Stance::Operator => lead.row.is_some(),
            Stance::LoggedIn => lead.row.is_some() || lead.is_beside_list,
        };
        let request = self.source_of_list(lead).filter(|_| is_watched)?;
        let answer = self.read_list(&request).await?;
        Some(ListBefore { request, answer })
    }

    /// Returns whether following the lead showed signs of a write. If so, the steps of its kind
    /// give no read tool. After any sign at all, no more of them are taken.
    pub(super) async fn wrote(
        &mut self,
        lead: &Lead,
        sight: &Sight,
        before: Option<ListBefore>,
    ) -> bool {
        let own = self.first_of(lead, sight.step)..=sight.step;
        let steps = self.steps_by_kind.entry(lead.kind().to_owned());
        steps.or_default().extend(own.clone());
        let mut difference = None;
        if let Some(before) = before
            && let Some(after) = self.read_list(&before.request).await
        {
            difference = lists::difference(&before.answer, &after, lead.row.as_deref());
            // A row that goes on changing with nothing done to it shows nothing.
            if difference.is_some() {
                let again = self.read_list(&before.request).await;
                difference.take_if(|_| {
                    again.is_some_and(|again| {
                        lists::difference(&after, &again, lead.row.as_deref()).is_some()
                    })
                });
            }
        }
        let sent_back = self
            .was_sent_back(lead, sight)
            .then_some(afterwards::SENT_BACK);
        let Some(reason) = sent_back.or(difference.map(Difference::reason)) else {
            return false;
        };
        let Some(cause) = self.cause_of(own.clone()) else {
            return false;
        };
        self.recorder
            .screen
            .note_change(&Attempt::of(&cause), reason);
        // With no account, to mark a record as opened is all that reading it anywhere does.
        let only_opens = sent_back.is_none()
            && difference == Some(Difference::Marked)
            && self.stance != Stance::LoggedIn
            && matches!(lead.role, Role::Record | Role::Row);
        self.turn().wrote = true;
        self.frontier.give_up(lead);
        if only_opens {
            self.recorder.tape().recording.marking_steps.extend(own);
            return false;
        }
        self.recorder.screen.never_again(&Attempt::of(&cause));
        let steps = self.steps_by_kind[lead.kind()].clone();
        self.recorder.tape().mark_as_writes(&steps, reason);
        true
    }

    /// A load may have gone on to dismiss a dialog, which is a step of its own.
    fn first_of(&self, lead: &Lead, last: usize) -> usize {
        let tape = self.recorder.tape();
        let step = &tape.recording.steps[last];
        let opens = matches!(lead.act, Act::Do(Action::Open { .. }));
        let dismissed = opens && !matches!(step.action, Action::Open { .. });
        step.after.filter(|_| dismissed).unwrap_or(last)
    }

    /// The request of these steps that is likeliest to have written.
    fn cause_of(&self, steps: impl Iterator<Item = usize>) -> Option<Exchange> {
        let tape = self.recorder.tape();
        let steps: Vec<usize> = steps.collect();
        let caused = steps.iter().flat_map(|step| tape.of_step(*step));
        let mut sent = caused.map(|(exchange, _)| exchange);
        let is_new = |exchange: &&Exchange| {
            matches!(exchange.outcome, Outcome::Answered { .. })
                && !tape.was_made_outside(exchange, &steps)
        };
        sent.find(is_new).cloned()
    }

    fn was_sent_back(&self, lead: &Lead, sight: &Sight) -> bool {
        let tape = self.recorder.tape();
        let redirects = |exchange: &&Exchange| {
            exchange.kind == Kind::Document
                && matches!(
                    exchange.outcome,
                    Outcome::Answered {
                        status: 302 | 303,
                        ..
                    }
                )
        };
        let Some(asked) = tape.of_step(sight.step).map(|(e, _)| e).find(redirects) else {
            return false;
        };
        // A record's own page sends the browser to the list that it was reached from.
        let trail = std::iter::successors(Some(lead.from), |at| tape.recording.steps[*at].after);
        let steps = trail.take(2).chain([0]);
        let mut pages = steps.filter_map(|at| tape.recording.steps[at].page.as_ref());
        // One script may serve every page of a site, its login among them.
        let is_back_on = |page: &PageState| {
            let landed = tape.recording.steps[sight.step].page.as_ref();
            let name = |page: &PageState| page.title.replace(|c: char| !c.is_alphabetic(), "");
            afterwards::is_sent_back(&Attempt::of(asked), &sight.url, &page.url)
                && landed.is_some_and(|landed| name(landed) == name(page))
        };
        pages.any(is_back_on)
    }

    /// The last read of the lead's page that holds its row, or else that page's document.
    fn source_of_list(&self, lead: &Lead) -> Option<Outgoing> {
        let tape = self.recorder.tape();
        let steps = std::iter::successors(Some(lead.from), |at| tape.recording.steps[*at].after);
        let word = lead
            .row
            .iter()
            .flat_map(|title| title.split(|c: char| !c.is_alphanumeric()));
        let word = word.max_by_key(|word| word.len()).unwrap_or_default();
        let is_it = |(exchange, body): &(&Exchange, &[u8])| {
            matches!(exchange.outcome, Outcome::Answered { status: 200, .. })
                && (lead.row.is_some() || exchange.kind == Kind::Document)
                && memchr::memmem::find(body, word.as_bytes()).is_some()
        };
        let of_step = |step| {
            tape.of_step(step)
                .filter(is_it)
                .max_by_key(|(_, body)| body.len())
        };
        let (exchange, _) = steps.take(2).find_map(of_step)?;
        let kept = exchange.request.headers.iter().filter(|(name, _)| {
            !name.starts_with("sec-") && !name.starts_with("if-") && name != "cookie"
        });
        let header =
            |(name, value): &(String, String)| Some((name.parse().ok()?, value.parse().ok()?));
        Some(Outgoing {
            method: exchange.method.parse().ok()?,
            url: exchange.url.clone(),
            headers: kept.filter_map(header).collect(),
            body: exchange.request.body.clone().map(Into::into),
        })
        .filter(|request| self.is_known_read(request, &exchange.url))
    }

    fn is_known_read(&self, request: &Outgoing, url: &Url) -> bool {
        let body = request.body.as_deref().map(String::from_utf8_lossy);
        let (method, body) = (request.method.as_str(), body.as_deref());
        self.recorder
            .screen
            .is_known_read(&Attempt { method, url, body })
    }

    /// Its time is no part of the exploring.
    async fn read_list(&mut self, request: &Outgoing) -> Option<String> {
        let began = Instant::now();
        let answer = self.egress.fetch(request.clone()).await;
        self.budget.uncounted += began.elapsed();
        let answer = answer.ok().filter(|answer| answer.status == 200)?;
        let stayed = answer.url.path() == request.url.path();
        stayed.then(|| String::from_utf8_lossy(&answer.body).into_owned())
    }
}
