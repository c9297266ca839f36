//! Declines a request for consent that stands in a page's place, or lies over it in a frame.

use std::time::Duration;

use serde::Deserialize;
use serde_json::json;
use url::{Position, Url};

use super::frame::Frame;
use super::{After, Error, Page, Screen};
use crate::extract::consent::{is_wall, least_consent, speaks_of_consent};
use crate::extract::dom;
use crate::policy::Cause;
use crate::secrets::Cookie;

/// What `consent.js` reports.
#[derive(Deserialize)]
struct Question {
    url: Url,
    text: String,
    labels: Vec<String>,
}

impl Page {
    /// For a page that was opened at `asked`. Returns the address of what it declined, if anything.
    pub async fn decline_consent(
        &self,
        screen: &Screen,
        asked: &Url,
    ) -> Result<Option<Url>, Error> {
        let (frame, question) = match tokio::time::timeout(PATIENCE, self.question(asked)).await {
            Ok(Ok(Some(found))) => found,
            Ok(Err(error)) if error.is_fatal() => return Err(error),
            _ => return Ok(None),
        };
        let Some(answer) = least_consent(&question.labels, |label| label) else {
            return Ok(None);
        };
        // An account, or an application that anyone may run, has other things to reject.
        let (egress, asker) = (&screen.egress, question.url.origin());
        let may_act = egress.keyring().covers(&question.url)
            || egress.is_local(asked) && asker == asked.origin();
        if may_act && !speaks_of_consent(question.url.path()) {
            return Ok(None);
        }
        let before = self.all_cookies().await?;
        screen.answer_consent(Some(asker));
        screen.expect(Cause::Load);
        let press = async {
            self.begin().await?;
            // The frame may be gone before it can say that it was pressed.
            let _ = self
                .call_in(&frame, SCRIPT, "pressAnswer", &[json!(answer)])
                .await;
            self.settle(After::Input).await
        };
        let pressed = press.await;
        screen.answer_consent(None);
        pressed?;
        let landing = self.address().await?;
        let is_new = |cookie: &&Cookie| !before.contains(cookie);
        for cookie in self.all_cookies().await?.iter().filter(is_new) {
            let urls = landing
                .iter()
                .chain([asked])
                .filter(|url| cookie.fits_host(url));
            urls.for_each(|url| egress.adopt_cookie(url, cookie));
        }
        Ok(Some(question.url))
    }

    async fn question(&self, asked: &Url) -> Result<Option<(Frame, Question)>, Error> {
        let is_elsewhere = |at: Url| at[..Position::AfterPath] != asked[..Position::AfterPath];
        let mut frame = self.frame_from(SCRIPT, "coveringFrame").await?;
        if frame.is_none() && self.address().await?.is_some_and(is_elsewhere) {
            let state = self.state().await?;
            let stands_in = dom::parse(&state.html).is_ok_and(|page| is_wall(&page, &state.url));
            frame = stands_in.then(|| self.top());
        }
        let Some(frame) = frame else {
            return Ok(None);
        };
        let question: Question = self
            .call_in(&frame, SCRIPT, "consentQuestion", &[])
            .await?
            .value()?;
        Ok(speaks_of_consent(&question.text).then_some((frame, question)))
    }
}

const SCRIPT: &str = include_str!("scripts/consent.js");
/// A frame that is still loading does not answer.
const PATIENCE: Duration = Duration::from_secs(3);
