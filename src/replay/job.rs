//! A step that is asked again until the site has finished some work.

use std::time::Duration;

use super::asking::Call;
use super::{Runtime, response};
use crate::egress::Fetched;
use crate::extract::{Source, formats, walls};
use crate::outcome::failure::{Code, Failure};
use crate::spec::{Step, Wait};
use crate::template::{Filled, as_text};
use crate::text::wording::{LONGEST_WORD, clip, count};
use crate::text::words::squeeze;

enum Progress {
    Ready,
    /// With what shows it.
    Pending(String),
}

impl Runtime {
    /// The first answer that says that the job is ready.
    pub(super) async fn await_job(
        &self,
        call: Call<'_>,
        step: &Step,
        wait: &Wait,
        filled: &Filled,
    ) -> Result<Fetched, Failure> {
        let (mut pause, mut tries) = (FIRST_PAUSE, 0);
        loop {
            let fetched = self.send_step(call, step, filled).await?;
            tries += 1;
            match progress(step, wait, &fetched)? {
                Progress::Ready => return Ok(fetched),
                Progress::Pending(sign) if tries >= wait.tries => {
                    let tries = count(tries, "request");
                    let message = format!("The job was not ready after {tries}: {sign}.");
                    let fix = "Try again later, or with narrower arguments.";
                    return Err(Failure::new(Code::Timeout, message, fix));
                }
                Progress::Pending(_) => {}
            }
            let asked = response(&fetched)
                .header("retry-after")
                .and_then(|s| s.parse().ok());
            tokio::time::sleep(pause.max(Duration::from_secs(asked.unwrap_or(0)))).await;
            pause = LONGEST_PAUSE.min(pause * 2);
        }
    }
}

fn progress(step: &Step, wait: &Wait, fetched: &Fetched) -> Result<Progress, Failure> {
    let page = response(fetched);
    let source = Source::new(&page, step.request.charset.as_deref());
    let state = wait.state.as_ref().and_then(|take| source.value(take));
    let state = state
        .filter(|state| !state.is_null())
        .map(|state| as_text(&state));
    let is_among = |states: &[String]| {
        let mut states = states.iter();
        states.any(|one| {
            state
                .as_ref()
                .is_some_and(|own| own.eq_ignore_ascii_case(one))
        })
    };
    let sign = match &state {
        Some(state) => format!("its state is `{}`", clip(state, LONGEST_WORD)),
        None => format!("it got {} with no state", page.status),
    };
    let is_ready = match (&wait.state, wait.ready.is_empty()) {
        (Some(_), false) => is_among(&wait.ready),
        (Some(_), true) => state.is_some(),
        (None, _) => page.status != ACCEPTED,
    };
    let error = || formats::json(source.text()).and_then(|answer| walls::reported(&answer));
    if is_among(&wait.failed) || (!is_ready && page.status < 300 && error().is_some()) {
        let said = error().unwrap_or_else(|| clip(&squeeze(source.text()), LONGEST_SAYING));
        let message = format!("The job failed: {sign}. The site said: {said}");
        return Err(Failure::new(
            Code::SiteError,
            message,
            "Check the arguments, or try again later.",
        ));
    }
    walls::by_status(&page, source.text())?;
    Ok(match is_ready {
        true => Progress::Ready,
        false => Progress::Pending(sign),
    })
}

const ACCEPTED: u16 = 202;
const FIRST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);
const LONGEST_SAYING: usize = 200;
