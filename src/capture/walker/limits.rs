//! What the explorer stops at: an action that the policy refuses, and a wall.

use std::collections::HashSet;

use super::{Walked, Walker};
use crate::extract::barrier::Barrier;
use crate::extract::{Response, dom};
use crate::policy::Stance;
use crate::recording::{Action, Kind, Outcome};

impl Walker<'_> {
    /// Asks the action policy about a click or an Enter, by what the page shows at this moment.
    pub(super) async fn permits(&self, action: &Action) -> Walked<bool> {
        let (Action::Click { target }
        | Action::DoubleClick { target }
        | Action::Type {
            target,
            submit: true,
            ..
        }) = action
        else {
            return Ok(true);
        };
        let Some(element) = self.page.find(target).await? else {
            return Ok(true);
        };
        let stakes = self.page.stakes(&element).await?;
        let verdict = self.allowed_actions.check(stakes.gesture());
        if verdict.is_err() {
            self.skip("controls that the action policy refuses", &stakes.label);
        }
        Ok(verdict.is_ok())
    }

    /// The bot check or paywall that a step met, even if the page's scripts then got past it.
    pub(super) fn barrier(&self, step: usize) -> Option<Barrier> {
        let tape = self.recorder.tape();
        let documents = tape.of_step(step).filter(|(e, _)| e.kind == Kind::Document);
        let mut answers = documents.filter_map(|(exchange, body)| match &exchange.outcome {
            Outcome::Answered {
                status: 300..400, ..
            } => None,
            Outcome::Answered { status, response } => {
                Some((&exchange.url, *status, response, body))
            }
            _ => None,
        });
        let (url, status, message, body) = answers.next()?;
        let header =
            |(name, value): &(String, String)| Some((name.parse().ok()?, value.parse().ok()?));
        let headers = &message.headers.iter().filter_map(header).collect();
        let announced = Barrier::announced(&Response {
            url,
            status,
            headers,
            body,
        });
        let in_html = |html: &str, url| Barrier::in_page(&dom::parse(html).ok()?, url);
        // A request for consent has been declined by now, if it can be.
        let as_sent =
            || in_html(&String::from_utf8_lossy(body), url).filter(|b| *b != Barrier::Consent);
        let as_shown = || {
            let page = tape.recording.steps[step].page.as_ref()?;
            in_html(&page.html, &page.url)
        };
        // Whatever it said, an empty page that only had the browser ask again tested the browser.
        let mut tested = || {
            let is_again = answers
                .next()
                .is_some_and(|(again, .., more)| again == url && more != body);
            let was_bare = || {
                dom::parse(&String::from_utf8_lossy(body)).is_ok_and(|page| {
                    dom::text(page.root_element()).len() < BARE_TEXT
                        && dom::tagged(page.root_element(), &["a", "button"])
                            .nth(2)
                            .is_none()
                })
            };
            let sets_cookie = || {
                tape.of_step(step)
                    .filter(|(e, _)| e.url == *url)
                    .map(|(e, _)| e.request.header("cookie"))
                    .collect::<HashSet<_>>()
                    .len()
                    > 1
            };
            (self.stance == Stance::Visitor && is_again && sets_cookie() && was_bare())
                .then_some(Barrier::BotCheck)
        };
        announced
            .or_else(as_sent)
            .or_else(as_shown)
            .or_else(&mut tested)
            .filter(|barrier| *barrier != Barrier::Login)
    }
}

const BARE_TEXT: usize = 600;
