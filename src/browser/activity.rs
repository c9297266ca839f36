//! What a page is doing on the network, and whether any of it is worth waiting for.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::{Duration, Instant};

use tokio_util::sync::CancellationToken;
use url::Url;

use super::ledger::key;

#[derive(Default)]
pub struct Activity {
    flights: HashMap<String, Flight>,
    /// How many times in a row each request has been made since the last action.
    rounds: HashMap<Likeness, u32>,
    /// Requests that were waited for in vain: long polls, and slow third parties.
    endless: HashSet<Likeness>,
    /// The loader of each request for data since the last action that has no answer yet, whether
    /// or not it is waited for.
    unanswered: HashMap<String, String>,
    last_event: Option<Instant>,
    /// Whether a script has asked for data since the last action.
    pub fetched: bool,
    /// Whether the last action left it with a new address and its old text.
    pub is_behind: bool,
    /// How many documents the page has loaded.
    pub documents: usize,
    /// The address of the last popup that the page asked for.
    pub popup: Option<Url>,
    /// The address of the last document that the tab asked for.
    pub site: Option<Url>,
    pub crashed: CancellationToken,
}

/// Equal for requests that differ only in their numbers, such as a timestamp.
type Likeness = u64;

/// A request, as the browser reports it.
#[derive(Default)]
pub struct Asked<'a> {
    pub kind: &'a str,
    pub url: &'a str,
    pub body: &'a str,
    /// It is for another site's script or frame, and the page is parsed without waiting for it.
    pub is_aside: bool,
}

struct Flight {
    likeness: Likeness,
    /// Its address, as the ledger writes it.
    key: String,
    /// wma itself is keeping it waiting.
    is_set_aside: bool,
    loader: String,
    round: u32,
    is_data: bool,
    is_aside: bool,
    /// It is for a worker's own script. Only the worker hears of the end of a shared one's.
    is_worker: bool,
    began: Instant,
    /// When the last part of the answer came.
    heard: Option<Instant>,
}

impl Activity {
    /// Forgets what was under way: it is not the effect of the action that comes next.
    pub fn reset(&mut self) {
        self.flights.clear();
        self.rounds.clear();
        self.unanswered.clear();
        self.last_event = None;
        self.fetched = false;
        self.is_behind = false;
        self.popup = None;
    }

    pub fn began(&mut self, id: String, loader: String, asked: &Asked<'_>, now: Instant) {
        let Asked {
            kind,
            url,
            body,
            is_aside,
        } = *asked;
        let is_data = matches!(kind, "XHR" | "Fetch" | "EventSource");
        let awaited = is_data || matches!(kind, "Document" | "Script" | "Stylesheet");
        // Third parties put anything in their queries.
        let likeness = match is_aside {
            true => likeness((url.split('?').next().unwrap_or(url), "")),
            false => likeness((url, body)),
        };
        let round = self.rounds.get(&likeness).copied().unwrap_or(0) + 1;
        let is_worker = kind == "Script" && loader.is_empty();
        let polls =
            (is_data || is_worker) && (round > MOST_ROUNDS || self.endless.contains(&likeness));
        if is_data && round <= MOST_ROUNDS && url.starts_with("http") {
            self.unanswered.insert(id.clone(), loader.clone());
        }
        if !awaited || polls || !url.starts_with("http") {
            return;
        }
        self.fetched |= is_data;
        self.stirred(now);
        let flight = Flight {
            likeness,
            key: Url::parse(url).map_or_else(|_| String::new(), |url| key(&url)),
            is_set_aside: false,
            loader,
            round,
            is_data,
            is_aside,
            is_worker,
            began: now,
            heard: None,
        };
        self.flights.insert(id, flight);
    }

    pub fn lacks_an_answer(&self) -> bool {
        !self.unanswered.is_empty()
    }

    pub fn progressed(&mut self, id: &str, now: Instant) {
        self.unanswered.remove(id);
        if let Some(flight) = self.flights.get_mut(id) {
            (flight.heard, flight.is_set_aside) = (Some(now), false);
        }
    }

    pub fn ended(&mut self, id: &str, now: Instant) {
        self.unanswered.remove(id);
        if let Some(flight) = self.flights.remove(id) {
            self.rounds.insert(flight.likeness, flight.round);
            self.stirred(now);
        }
    }

    pub fn navigated(&mut self, loader: &str, now: Instant) {
        self.flights.retain(|_, flight| flight.loader == loader);
        self.unanswered.retain(|_, own| own == loader);
        self.documents += 1;
        self.stirred(now);
    }

    pub fn stirred(&mut self, now: Instant) {
        self.last_event = Some(now);
    }

    /// Says which requests wma is keeping waiting. Their time begins once they are let through.
    pub fn set_aside(&mut self, addresses: &[Url], now: Instant) {
        let mut keys: Vec<String> = addresses.iter().map(key).collect();
        for flight in self.flights.values_mut().filter(|f| f.heard.is_none()) {
            let at = keys.iter().position(|key| *key == flight.key);
            if at.is_some() || flight.is_set_aside {
                flight.began = now;
            }
            flight.is_set_aside = at.map(|at| keys.swap_remove(at)).is_some();
        }
    }

    /// How long the network has been quiet; zero while an answer is due. A page that shows itself
    /// to be `loading` gets longer for a slow answer before that is taken for a long poll.
    pub fn quiet_for(&mut self, now: Instant, loading: bool) -> Duration {
        self.quiet(now, loading, loading)
    }

    /// As [`Self::quiet_for`], before the page has been asked whether it is loading.
    pub fn quiet_at_a_glance(&mut self, now: Instant) -> Duration {
        self.quiet(now, true, false)
    }

    fn quiet(&mut self, now: Instant, is_patient: bool, awaits_asides: bool) -> Duration {
        let patience = if is_patient {
            SLOW_ANSWER * 4
        } else {
            SLOW_ANSWER
        };
        self.flights.retain(|_, flight| {
            if flight.is_aside && flight.heard.is_none() && now - flight.began > SLOW_ASIDE {
                self.endless.insert(flight.likeness);
            }
            if !flight.is_data && !flight.is_worker {
                return now - flight.began < SLOW_ANSWER * 4;
            }
            let overdue = now - flight.began > if flight.is_worker { STALLED } else { patience };
            if overdue {
                self.endless.insert(flight.likeness);
            }
            // An open stream never ends, and nor does an answer that the page leaves unread.
            !overdue && flight.heard.is_none_or(|heard| now - heard < STALLED)
        });
        let is_due = |flight: &Flight| {
            let is_slow = flight.is_aside && self.endless.contains(&flight.likeness);
            !flight.is_set_aside && (!is_slow || awaits_asides)
        };
        match self.last_event {
            _ if self.flights.values().any(is_due) => Duration::ZERO,
            Some(last) => now - last,
            None => Duration::MAX,
        }
    }
}

fn likeness((url, body): (&str, &str)) -> Likeness {
    let mut hasher = DefaultHasher::new();
    let bytes = url.bytes().chain(body.bytes());
    bytes
        .filter(|byte| !byte.is_ascii_digit())
        .for_each(|byte| byte.hash(&mut hasher));
    hasher.finish()
}

/// A request made more often than this, each time after the last one ended, is polling.
const MOST_ROUNDS: u32 = 3;
const SLOW_ANSWER: Duration = Duration::from_secs(4);
const SLOW_ASIDE: Duration = Duration::from_millis(1500);
const STALLED: Duration = Duration::from_millis(700);

#[cfg(test)]
mod tests {
    use super::*;

    fn fetch(activity: &mut Activity, id: u32, url: &str, now: Instant) {
        let asked = Asked {
            kind: "Fetch",
            url,
            ..Asked::default()
        };
        activity.began(id.to_string(), String::new(), &asked, now);
    }

    #[test]
    fn a_slow_third_party_is_waited_for_once_and_then_only_by_an_empty_page() {
        let (mut activity, start) = (Activity::default(), Instant::now());
        let load = |activity: &mut Activity, url, is_aside| {
            activity.reset();
            let asked = Asked {
                kind: "Script",
                url,
                is_aside,
                body: "",
            };
            activity.began("1".into(), "page".into(), &asked, start);
        };
        let (soon, late) = (start + SLOW_ASIDE / 2, start + SLOW_ASIDE * 2);
        load(&mut activity, "http://ads.test/tag.js?v=a", true);
        assert!(is_awaited(&mut activity, soon) && !is_awaited(&mut activity, late));
        load(&mut activity, "http://ads.test/tag.js?v=b", true);
        assert!(!is_awaited(&mut activity, soon));
        assert!(activity.quiet_for(late, true).is_zero());
        load(&mut activity, "http://s.test/app.js", false);
        assert!(is_awaited(&mut activity, late));
    }

    fn is_awaited(activity: &mut Activity, now: Instant) -> bool {
        activity.quiet_for(now, false).is_zero()
    }

    #[test]
    fn polling_stops_counting_but_a_burst_of_like_requests_does_not() {
        let (mut activity, start) = (Activity::default(), Instant::now());
        let later = start + Duration::from_millis(50);
        for id in 0..9 {
            fetch(
                &mut activity,
                id,
                &format!("http://s.test/item/{id}"),
                start,
            );
        }
        (0..8).for_each(|id| activity.ended(&id.to_string(), start));
        assert!(is_awaited(&mut activity, later));

        activity.reset();
        for id in 0..3 {
            fetch(
                &mut activity,
                id,
                &format!("http://s.test/poll?t={id}"),
                start,
            );
            assert!(is_awaited(&mut activity, later));
            activity.ended(&id.to_string(), start);
        }
        fetch(&mut activity, 3, "http://s.test/poll?t=3", start);
        assert!(!is_awaited(&mut activity, later));
    }

    #[test]
    fn a_long_poll_is_waited_for_once() {
        let (mut activity, start) = (Activity::default(), Instant::now());
        let at = |seconds| start + Duration::from_secs(seconds);
        fetch(&mut activity, 1, "http://s.test/wait?since=1", start);
        assert!(is_awaited(&mut activity, at(3)));
        assert!(activity.quiet_for(at(5), true).is_zero());
        assert!(!is_awaited(&mut activity, at(5)));

        activity.reset();
        fetch(&mut activity, 2, "http://s.test/wait?since=2", at(6));
        assert!(!is_awaited(&mut activity, at(7)) && activity.lacks_an_answer());
        activity.progressed("2", at(8));
        assert!(!activity.lacks_an_answer());
    }

    #[test]
    fn an_open_stream_is_not_waited_for() {
        let (mut activity, start) = (Activity::default(), Instant::now());
        fetch(&mut activity, 1, "http://s.test/events", start);
        activity.progressed("1", start);
        assert!(is_awaited(&mut activity, start + STALLED / 2));
        assert!(!is_awaited(&mut activity, start + STALLED));
    }

    #[test]
    fn a_shared_workers_script_is_waited_for_briefly_and_once() {
        let (mut activity, now) = (Activity::default(), Instant::now());
        let script = Asked {
            kind: "Script",
            url: "http://site.test/worker.js",
            ..Asked::default()
        };
        let later = now + 2 * STALLED;
        activity.began("1".into(), String::new(), &script, now);
        assert!(activity.quiet_for(now, false).is_zero());
        assert!(!activity.quiet_for(later, false).is_zero());
        activity.began("2".into(), String::new(), &script, later);
        assert!(!activity.quiet_for(later, false).is_zero());
    }
}
