//! `wma <url> --interactive`

use std::time::Duration;

use super::Error;
use super::output;
use super::progress::Progress;
use crate::browser::Browser;
use crate::capture::Options;
use crate::capture::interactive::{self, Route};
use crate::egress::Egress;
use crate::recording::Recording;
use crate::text::wording::count;

#[derive(clap::Args, Default)]
#[group(skip)]
pub struct Interactive {
    /// Open a visible browser, and record what you do in it
    #[arg(long = "interactive", id = "interactive", conflicts_with = "max_pages")]
    pub is_wanted: bool,
    /// With --interactive: let the site talk to the browser itself, and record from the browser
    #[arg(long, requires = "interactive")]
    no_intercept: bool,
    /// With --interactive: when to stop recording [default: 10]
    #[arg(long, requires = "interactive", value_name = "N", value_parser = minutes)]
    max_minutes: Option<Duration>,
}

impl Interactive {
    /// Here Ctrl+C is one of the usual ways to finish, so the tools are still proved.
    pub async fn record(
        &self,
        egress: &Egress,
        options: Options,
        progress: &Progress,
    ) -> Result<Recording, Error> {
        let limit = self.max_minutes.unwrap_or(DEFAULT_LIMIT);
        let route = match self.no_intercept {
            true => Route::Tunnelled,
            false => Route::Intercepted,
        };
        let done = async {
            tokio::select! {
                Ok(()) = tokio::signal::ctrl_c() => {}
                () = tokio::time::sleep(limit) => progress.report("warning: The time is up."),
            }
        };
        let is_announced = std::sync::Once::new();
        let report = |steps, requests| {
            is_announced.call_once(|| {
                warn_of_sandbox();
                output::note(INSTRUCTIONS);
            });
            let (steps, requests) = (count(steps, "step"), count(requests, "request"));
            progress.report(&format!("Recording: {steps}, {requests}"));
        };
        Ok(interactive::record(egress, options, route, &report, done).await?)
    }
}

pub fn warn_of_sandbox() {
    if let Some(reason) = Browser::unsandboxed() {
        output::note(format!(
            "warning: The browser runs without its sandbox, since {reason}."
        ));
    }
}

fn minutes(text: &str) -> Result<Duration, String> {
    let number = text.parse::<f64>().ok();
    let number = number.filter(|minutes| *minutes > 0.0 && *minutes <= MOST_MINUTES);
    let duration = number.map(|minutes| Duration::from_secs_f64(minutes * 60.0));
    duration.ok_or_else(|| format!("give a number above 0, up to {MOST_MINUTES}"))
}

const INSTRUCTIONS: &str = "Use the site in the window: log in, search for two different things, \
    turn a page, open a record. What you send is really sent. Close the window or press Ctrl+C to \
    finish.";
const DEFAULT_LIMIT: Duration = Duration::from_secs(600);
const MOST_MINUTES: f64 = 1440.0;
