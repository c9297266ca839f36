//! Leaves an origin alone for as long as it asks, or for longer each time that it is overloaded.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use http::header::{DATE, HeaderMap, RETRY_AFTER};
use url::Url;

use super::{Error, lock, origin_of};
use crate::store::{Home, Pause};

pub struct Backoff {
    /// Where pauses are shared with other processes.
    home: Option<Home>,
    /// The pauses that could not be stored there.
    unshared: Mutex<HashMap<String, Pause>>,
}

impl Backoff {
    pub fn new(home: Option<Home>) -> Self {
        let unshared = Mutex::default();
        Self { home, unshared }
    }

    /// How long the URL's origin must still be left alone.
    pub fn remaining(&self, url: &Url) -> Option<Duration> {
        self.held(&origin_of(url))
    }

    pub fn held(&self, what: &str) -> Option<Duration> {
        let until = self.pause(what)?.until;
        until.duration_since(SystemTime::now()).ok()
    }

    pub fn hold(&self, what: &str, wait: Duration) {
        let wait = wait
            .min(LONGEST_PAUSE)
            .max(self.held(what).unwrap_or_default());
        let until = SystemTime::now() + wait;
        self.keep(what.to_owned(), Some(Pause { until, strikes: 0 }));
    }

    pub fn check(&self, url: &Url) -> Result<(), Error> {
        self.remaining(url).map_or(Ok(()), |wait| {
            Err(Error::Paused {
                origin: origin_of(url),
                seconds: wait.as_secs_f64().ceil() as u64,
            })
        })
    }

    pub fn note(&self, url: &Url, status: u16, headers: &HeaderMap) {
        let origin = origin_of(url);
        let before = self.pause(&origin);
        let after = next_pause(before, status, headers, SystemTime::now());
        if after != before {
            self.keep(origin, after);
        }
    }

    fn keep(&self, origin: String, after: Option<Pause>) {
        let store = |home: &Home| home.set_pause(&origin, after).is_ok();
        let is_shared = self.home.as_ref().is_some_and(store);
        match after.filter(|_| !is_shared) {
            Some(pause) => lock(&self.unshared).insert(origin, pause),
            None => lock(&self.unshared).remove(&origin),
        };
    }

    fn pause(&self, origin: &str) -> Option<Pause> {
        let own = lock(&self.unshared).get(origin).copied();
        own.or_else(|| self.home.as_ref()?.pause(origin))
    }
}

/// The pause that stands after an answer.
fn next_pause(
    before: Option<Pause>,
    status: u16,
    headers: &HeaderMap,
    now: SystemTime,
) -> Option<Pause> {
    // An answer that arrives during a pause was asked for before it: it adds no strike.
    let running = before.filter(|pause| pause.until > now);
    let strikes = before.map_or(0, |pause| pause.strikes);
    let strikes = strikes.saturating_add(running.is_none().into());
    let doubled = |times: u32| (FIRST_BACKOFF * (1 << times.min(16))).min(LONGEST_BACKOFF);
    let wait = match (status, retry_after(headers, now)) {
        // Too many requests are not cured by sending another at once, whatever the header says.
        (429, None | Some(Duration::ZERO)) => doubled(strikes.saturating_sub(1)),
        (403 | 429 | 503, Some(asked)) => asked.min(LONGEST_PAUSE),
        // One broken route is no reason to stop using the others.
        (503, None) => strikes.checked_sub(3).map_or(Duration::ZERO, doubled),
        _ => return running,
    };
    let until = running.map_or(now, |pause| pause.until).max(now + wait);
    Some(Pause { until, strikes })
}

/// A date is measured against the site's own clock, where it gives that.
fn retry_after(headers: &HeaderMap, now: SystemTime) -> Option<Duration> {
    let text = |name| Some(headers.get(name)?.to_str().ok()?.trim());
    let date = |name| httpdate::parse_http_date(text(name)?).ok();
    if let Ok(seconds) = text(RETRY_AFTER)?.parse() {
        return Duration::try_from_secs_f64(seconds).ok();
    }
    let wait = date(RETRY_AFTER)?.duration_since(date(DATE).unwrap_or(now));
    Some(wait.unwrap_or_default())
}

const FIRST_BACKOFF: Duration = Duration::from_secs(5);
const LONGEST_BACKOFF: Duration = Duration::from_secs(10 * 60);
const LONGEST_PAUSE: Duration = Duration::from_secs(24 * 60 * 60);

#[cfg(test)]
mod tests {
    use super::*;

    /// The seconds of pause after each answer, when each pause is sat out.
    fn waits(statuses: &[u16], headers: &[(&'static str, &str)]) -> Vec<u64> {
        let header = |(name, value): &(&str, &str)| (name.parse().unwrap(), value.parse().unwrap());
        let headers: HeaderMap = headers.iter().map(header).collect();
        let (mut pause, mut now) = (None, SystemTime::UNIX_EPOCH);
        let each = statuses.iter().map(|status| {
            pause = next_pause(pause, *status, &headers, now);
            let wait = pause.map_or(Duration::ZERO, |p| p.until.duration_since(now).unwrap());
            now += wait;
            wait.as_secs()
        });
        each.collect()
    }

    #[test]
    fn backoff_doubles_until_the_site_answers_well() {
        assert_eq!(waits(&[429, 429, 429, 200, 429], &[]), [5, 10, 20, 0, 5]);
        assert_eq!(waits(&[503, 503, 503, 503, 500], &[]), [0, 0, 5, 10, 0]);
        assert_eq!(waits(&[429; 40], &[])[39], 600);
    }

    #[test]
    fn retry_after_is_seconds_or_a_date_on_the_sites_clock() {
        let date = ("date", "Sun, 06 Nov 1994 08:49:37 GMT");
        for (asked, expected) in [
            ("120", 120),
            ("Sun, 06 Nov 1994 08:50:07 GMT", 30),
            ("Sun, 06 Nov 1994 08:00:00 GMT", 5),
            ("0", 5),
            ("99999999999", 86_400),
            ("-1", 5),
            ("soon", 5),
        ] {
            let headers = [("retry-after", asked), date];
            assert_eq!(waits(&[429], &headers), [expected], "{asked}");
        }
        let headers = [("retry-after", "7")];
        assert_eq!(waits(&[403, 503, 200], &headers), [7, 7, 0]);
    }

    #[test]
    fn an_answer_that_was_already_on_its_way_does_not_end_a_pause() {
        let (none, now) = (HeaderMap::new(), SystemTime::UNIX_EPOCH);
        let pause = next_pause(None, 429, &none, now);
        assert_eq!(next_pause(pause, 200, &none, now), pause);
        assert_eq!(next_pause(pause, 429, &none, now), pause);
    }
}
