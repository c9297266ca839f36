//! What the explorer stops at: an action that the policy refuses, and a wall.

use super::{Walked, Walker};
use crate::extract::barrier::Barrier;
use crate::extract::{Response, dom};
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
        let in_html = |html: &str| Barrier::in_page(&dom::parse(html).ok()?, url);
        let as_sent = || in_html(&String::from_utf8_lossy(body));
        let as_shown = || in_html(&tape.recording.steps[step].page.as_ref()?.html);
        announced
            .or_else(as_sent)
            .or_else(as_shown)
            .filter(|barrier| *barrier != Barrier::Login)
    }
}
