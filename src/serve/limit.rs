//! The limit on how fast a client may call, which stops an agent that is caught in a loop.

use std::collections::HashMap;
use std::num::NonZeroU32;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::browser::lock;
use crate::outcome::failure::{Code, Failure};

/// What the user asked for.
#[derive(Debug, Clone, Copy, Default)]
pub struct Limits {
    /// Calls a minute; zero is no limit. Without it, only calls to public sites are limited.
    pub rate: Option<u32>,
    pub burst: Option<NonZeroU32>,
}

/// One allowance for each site, and one for the browser tools. All clients share them.
pub struct Limiter {
    limits: Limits,
    /// When each allowance is whole again.
    whole_at: Mutex<HashMap<String, Instant>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Rate {
    per_minute: u32,
    burst: u32,
}

impl Limiter {
    pub fn new(limits: Limits) -> Self {
        let whole_at = Mutex::default();
        Self { limits, whole_at }
    }

    /// Takes one call from an allowance. A call that is refused takes nothing.
    pub fn admit(&self, allowance: &str, is_public: bool) -> Result<(), Failure> {
        let Some(rate) = self.limits.rate(is_public) else {
            return Ok(());
        };
        let (mut all, now) = (lock(&self.whole_at), Instant::now());
        let whole_at = all.entry(allowance.to_owned()).or_insert(now);
        *whole_at = rate
            .take(*whole_at, now)
            .map_err(|wait| rate.refusal(wait))?;
        Ok(())
    }
}

impl Limits {
    fn rate(self, is_public: bool) -> Option<Rate> {
        let applies = is_public || self.burst.is_some();
        let per_minute = self.rate.or(applies.then_some(USUAL_RATE))?;
        let burst = self.burst.map_or(USUAL_BURST.min(per_minute), u32::from);
        (per_minute > 0).then_some(Rate { per_minute, burst })
    }
}

impl Rate {
    /// When the allowance is whole after one more call, or else the wait for that call.
    fn take(self, whole_at: Instant, now: Instant) -> Result<Instant, Duration> {
        let interval = Duration::from_secs(60) / self.per_minute;
        let owed = whole_at.saturating_duration_since(now) + interval;
        match owed.saturating_sub(interval * self.burst) {
            Duration::ZERO => Ok(now + owed),
            wait => Err(wait),
        }
    }

    fn refusal(self, wait: Duration) -> Failure {
        let message = format!(
            "wma's limit of {} calls a minute was reached. Nothing was sent.",
            self.per_minute
        );
        let suggestion = "Call again after retry_after_ms. The user can raise --rate-limit.";
        Failure::new(Code::RateLimited, message, suggestion).retry_after(wait)
    }
}

const USUAL_RATE: u32 = 60;
const USUAL_BURST: u32 = 30;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_passes_at_once_and_then_calls_come_at_the_rate() {
        let (per_minute, burst, start) = (30, 3, Instant::now());
        let rate = Rate { per_minute, burst };
        let at = |millis| start + Duration::from_millis(millis);
        let spent = (0..3).fold(start, |whole, _| rate.take(whole, start).unwrap());
        assert_eq!(rate.take(spent, at(500)), Err(Duration::from_millis(1500)));
        assert_eq!(rate.take(spent, at(2000)), Ok(at(8000)));
        // A long rest does not save up more than one burst.
        assert_eq!(rate.take(spent, at(90_000)), Ok(at(92_000)));
    }

    #[test]
    fn a_local_site_is_limited_only_when_the_user_asks() {
        let rate = |rate, burst, is_public| {
            let burst = NonZeroU32::new(burst);
            let rate = Limits { rate, burst }.rate(is_public);
            rate.map(|rate| (rate.per_minute, rate.burst))
        };
        assert_eq!(rate(None, 0, true), Some((60, 30)));
        assert_eq!(rate(None, 0, false), None);
        assert_eq!(rate(Some(6), 0, false), Some((6, 6)));
        assert_eq!(rate(None, 2, false), Some((60, 2)));
        assert_eq!(rate(Some(0), 2, true), None);
    }
}
