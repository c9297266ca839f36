//! Waiting until a page has finished responding to an action.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use chromiumoxide_cdp::cdp::browser_protocol::page::StopLoadingParams;
use serde::Deserialize;

use super::waiting::Trial;
use super::{Error, Page, lock};

/// What was just done.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum After {
    Load,
    /// Typing, which is often answered only after a pause.
    Typing,
    /// A click, a key, a choice or a scroll.
    Input,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Lag {
    /// A request for data has no answer yet.
    Answer,
    /// It has a new address and its old text.
    Address,
}

/// What `watch.js` reports. Times are in milliseconds.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Signs {
    parsing: bool,
    /// Scripts are running without a pause.
    working: bool,
    since_change: f64,
    /// The delays of the pending timers that the action set.
    timers: Vec<f64>,
    /// Those of the timers that were set later, and not by a clock.
    late_timers: Vec<f64>,
    /// The action has given the same document the address of another view.
    moved: bool,
    /// It shows the text that it showed before the action.
    unchanged: bool,
    /// Any short timer is pending, or an animation that will end is running.
    restless: bool,
    /// It has scripts and shows next to nothing.
    blank: bool,
    spinner: bool,
}

#[derive(Debug, Clone, Copy)]
struct Clock {
    /// Since the action.
    elapsed: Duration,
    network_quiet: Duration,
    /// Whether a script has asked for data.
    fetched: bool,
    spinners_stay: bool,
    /// An agent is waiting, who can look again. A recording cannot, so it gets a wider margin.
    is_awaited: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Wait {
    Network,
    Parser,
    Timer,
    /// For the view that a new address stands for.
    Route,
    Rendering,
    Content,
    Spinner,
}

impl Page {
    /// Returns when the page is at rest, or has had as long as any page gets.
    pub async fn settle(&self, after: After) -> Result<(), Error> {
        match tokio::time::timeout(LONGEST, self.rest_with_data(after)).await {
            Ok(outcome) => {
                outcome?;
                self.keep_storage().await;
                Ok(())
            }
            Err(_) => {
                // While a navigation is pending, the page takes no commands.
                self.session.send(StopLoadingParams::default());
                Ok(())
            }
        }
    }

    /// Why what it showed when it came to rest may not be the last action's outcome.
    pub fn lag(&self) -> Option<Lag> {
        let activity = lock(&self.activity);
        match activity.lacks_an_answer() {
            true => Some(Lag::Answer),
            false => activity.is_behind.then_some(Lag::Address),
        }
    }

    /// Each time that the page comes to rest without its data, one waiting request is let through.
    async fn rest_with_data(&self, after: After) -> Result<(), Error> {
        let (waiting, mut trial) = (&self.ledger.waiting, None);
        self.rest(after).await?;
        while waiting.state().is_on {
            let shown = match self.call("shown", &[]).await {
                Ok(shown) => shown,
                Err(error) if error.is_fatal() => return Err(error),
                Err(_) => break,
            };
            let has_waiting = waiting.addresses().is_some();
            trial = waiting.decide(shown, trial);
            if trial.as_ref().is_some_and(Trial::is_on_a_socket) {
                tokio::time::sleep(SOCKET_ANSWER).await;
            }
            // The page also has to hear of what was held.
            if has_waiting {
                self.rest(After::Input).await?;
            }
            if trial.is_none() {
                break;
            }
        }
        Ok(())
    }

    /// Returns whether any request is being kept waiting.
    fn set_waiting_aside(&self) -> bool {
        let addresses = self.ledger.waiting.addresses();
        let urls = addresses.as_deref().unwrap_or_default();
        lock(&self.activity).set_aside(urls, Instant::now());
        addresses.is_some()
    }

    async fn rest(&self, after: After) -> Result<(), Error> {
        let (start, is_awaited) = (Instant::now(), self.window_state.is_some());
        for round in 0.. {
            if round > 0 {
                tokio::time::sleep(if is_awaited { EAGER_POLL } else { POLL }).await;
            }
            self.await_network(start).await;
            let mut signs = match self.watcher("globalThis.wmaWatcher?.signs()").await {
                Ok(signs) => Option::<Signs>::unwrap_or_default(signs),
                Err(error) if error.is_fatal() => return Err(error),
                // One document is giving way to the next.
                Err(_) => continue,
            };
            // Content that wma itself is keeping back will not come by waiting.
            if self.set_waiting_aside() {
                (signs.blank, signs.spinner) = (false, false);
            }
            let mut activity = lock(&self.activity);
            let spinners_stay = self.spinners_stay.load(Ordering::Relaxed);
            let loading = signs.blank || (signs.spinner && !spinners_stay);
            let clock = Clock {
                elapsed: start.elapsed(),
                network_quiet: activity.quiet_for(Instant::now(), loading),
                fetched: activity.fetched,
                spinners_stay,
                is_awaited,
            };
            if wait(after, &signs, clock).is_none() {
                self.spinners_stay
                    .fetch_or(signs.spinner, Ordering::Relaxed);
                activity.is_behind = signs.moved && signs.unchanged;
                break;
            }
        }
        Ok(())
    }

    /// Asking a page how it is makes it lay itself out, so one that is loading is left to load.
    async fn await_network(&self, start: Instant) {
        let is_quiet = || {
            self.set_waiting_aside();
            let quiet = lock(&self.activity).quiet_at_a_glance(Instant::now());
            quiet.min(start.elapsed()) >= SHORTEST_CALM.saturating_sub(POLL)
        };
        while !is_quiet() && start.elapsed() < LEFT_ALONE {
            tokio::time::sleep(GLANCE).await;
        }
    }
}

/// What there is still to wait for. Only the network can hold a page for long: every other sign
/// counts for a limited time after the network fell quiet, as some pages never stop showing it.
fn wait(after: After, signs: &Signs, clock: Clock) -> Option<Wait> {
    let quiet = clock.network_quiet.min(clock.elapsed).as_secs_f64() * 1000.0;
    let calm = match (clock.fetched, clock.is_awaited && !signs.restless) {
        (true, false) => 150.0,
        (true, true) | (false, false) => 60.0,
        (false, true) => SHORTEST_CALM.as_secs_f64() * 1000.0,
    };
    let (least, longest_timer) = match after {
        After::Typing if !clock.fetched => (250.0, 1600.0),
        After::Typing => (calm, 1600.0),
        _ if clock.is_awaited && signs.moved && !clock.fetched => (calm, 1600.0),
        After::Input if clock.is_awaited && signs.unchanged && !clock.fetched => (calm, 1000.0),
        After::Load | After::Input => (calm, 350.0),
    };
    let is_undrawn = clock.is_awaited && clock.fetched && signs.since_change > quiet;
    let draws_later = is_undrawn && signs.late_timers.iter().any(|delay| *delay <= 600.0);
    let is_behind = clock.is_awaited && signs.moved && signs.unchanged;
    let timer = signs.timers.iter().any(|delay| *delay <= longest_timer);
    let spinner_limit = if clock.spinners_stay { 300.0 } else { 2000.0 };
    let reasons = [
        (Wait::Network, true, least),
        (Wait::Parser, signs.parsing, 5000.0),
        (Wait::Timer, timer, longest_timer + 400.0),
        (Wait::Timer, draws_later, 1000.0),
        (Wait::Route, is_behind, 1200.0),
        (
            Wait::Rendering,
            signs.working || signs.since_change < calm,
            1200.0,
        ),
        (Wait::Content, signs.blank, 3000.0),
        (Wait::Spinner, signs.spinner, spinner_limit),
    ];
    let mut holding = reasons
        .into_iter()
        .filter(|(_, shown, limit)| *shown && quiet < *limit);
    holding.next().map(|(reason, ..)| reason)
}

const POLL: Duration = Duration::from_millis(20);
const EAGER_POLL: Duration = Duration::from_millis(6);
const GLANCE: Duration = Duration::from_millis(4);
const SHORTEST_CALM: Duration = Duration::from_millis(30);
/// Less than the time after which an answer is taken for a long poll.
const LEFT_ALONE: Duration = Duration::from_secs(3);
const SOCKET_ANSWER: Duration = Duration::from_millis(300);
const LONGEST: Duration = Duration::from_secs(20);

#[cfg(test)]
mod tests {
    use super::*;

    fn at(millis: u64, after: After, change: impl FnOnce(&mut Signs)) -> Option<Wait> {
        let mut signs = Signs {
            since_change: 1000.0,
            ..Signs::default()
        };
        change(&mut signs);
        let clock = Clock {
            elapsed: Duration::from_millis(millis),
            network_quiet: Duration::MAX,
            fetched: false,
            spinners_stay: false,
            is_awaited: false,
        };
        wait(after, &signs, clock)
    }

    #[test]
    fn a_static_page_is_soon_at_rest() {
        assert_eq!(at(20, After::Load, |_| {}), Some(Wait::Network));
        assert_eq!(at(70, After::Load, |_| {}), None);
    }

    #[test]
    fn an_agent_is_answered_sooner_unless_the_page_has_work_planned() {
        let clock = Clock {
            elapsed: Duration::from_secs(1),
            network_quiet: Duration::from_millis(70),
            fetched: true,
            spinners_stay: false,
            is_awaited: true,
        };
        let signs = |restless| Signs {
            since_change: 70.0,
            restless,
            ..Signs::default()
        };
        assert_eq!(wait(After::Input, &signs(false), clock), None);
        assert_eq!(wait(After::Input, &signs(true), clock), Some(Wait::Network));
        let recording = Clock {
            is_awaited: false,
            ..clock
        };
        assert_eq!(
            wait(After::Input, &signs(false), recording),
            Some(Wait::Network)
        );
    }

    #[test]
    fn a_long_timer_is_a_debounce_only_after_typing() {
        let timer = |signs: &mut Signs| signs.timers = vec![900.0];
        assert_eq!(at(800, After::Typing, timer), Some(Wait::Timer));
        assert_eq!(at(100, After::Input, timer), None);
    }

    #[test]
    fn an_agent_waits_longer_only_for_a_page_that_has_not_answered_yet() {
        let reason = |fetched, (moved, unchanged), timers: &[f64], late: &[f64], since_change| {
            let clock = Clock {
                elapsed: Duration::from_millis(900),
                network_quiet: Duration::from_millis(200),
                fetched,
                spinners_stay: false,
                is_awaited: true,
            };
            let signs = Signs {
                moved,
                unchanged,
                since_change,
                timers: timers.to_vec(),
                late_timers: late.to_vec(),
                ..Signs::default()
            };
            wait(After::Input, &signs, clock)
        };
        let (drawn, same, routed) = ((false, false), (false, true), (true, false));
        let (timer, route) = (Some(Wait::Timer), Some(Wait::Route));
        assert_eq!(reason(false, same, &[], &[], 900.0), None);
        assert_eq!(reason(false, same, &[700.0], &[], 900.0), timer);
        assert_eq!(reason(false, drawn, &[700.0], &[], 900.0), None);
        assert_eq!(reason(false, routed, &[700.0], &[], 900.0), timer);
        assert_eq!(reason(false, routed, &[], &[], 900.0), None);
        assert_eq!(reason(false, (true, true), &[], &[], 900.0), route);
        assert_eq!(reason(true, drawn, &[], &[400.0], 900.0), timer);
        assert_eq!(reason(true, drawn, &[], &[400.0], 190.0), None);
    }

    #[test]
    fn shells_spinners_and_animations_hold_a_page_for_a_limited_time() {
        type Sign = fn(&mut Signs);
        let cases: [(Sign, Wait); 3] = [
            (|signs| signs.blank = true, Wait::Content),
            (|signs| signs.spinner = true, Wait::Spinner),
            (|signs| signs.since_change = 0.0, Wait::Rendering),
        ];
        for (sign, reason) in cases {
            assert_eq!(at(1000, After::Load, sign), Some(reason));
            assert_eq!(at(3500, After::Load, sign), None);
        }
    }
}
