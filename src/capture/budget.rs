//! How much exploring is allowed. Pages, steps and requests decide that, and the clock is a safety limit.

use std::time::Duration;

#[derive(Debug)]
pub struct Budget {
    pub max_pages: usize,
    /// Documents loaded, and routes of an app opened for the first time.
    pub pages: usize,
    pub steps: usize,
    /// Those for pages and for data.
    pub requests: usize,
    /// Page loads that are kept for forms, with the time for them.
    pub reserved: usize,
    /// Time spent waiting for a turn at a public host, or reading a list again.
    pub uncounted: Duration,
    time: Duration,
}

impl Budget {
    pub fn new(max_pages: usize) -> Self {
        let scale = max_pages.clamp(super::DEFAULT_MAX_PAGES, 100_000) as u32;
        Self {
            max_pages,
            pages: 0,
            steps: 0,
            requests: 0,
            reserved: 0,
            uncounted: Duration::ZERO,
            time: PER_PAGE * scale,
        }
    }

    pub fn has_pages(&self) -> bool {
        self.pages + self.reserved < self.max_pages
    }

    pub fn is_half_spent(&self) -> bool {
        (self.pages + self.reserved) * 2 >= self.max_pages
            || self.steps * 2 >= self.max_pages.saturating_mul(STEPS_PER_PAGE)
    }

    pub fn time_left(&self, elapsed: Duration) -> Duration {
        (self.time + self.uncounted).saturating_sub(elapsed + PER_PAGE * self.reserved as u32)
    }

    /// Which limit has been reached, if one has.
    pub fn spent(&self, elapsed: Duration) -> Option<&'static str> {
        if !self.has_pages() {
            Some("the page limit was reached")
        } else if self.steps >= self.max_pages.saturating_mul(STEPS_PER_PAGE) {
            Some("the limit on actions was reached")
        } else if self.requests >= self.max_pages.max(super::DEFAULT_MAX_PAGES) * REQUESTS_PER_PAGE
        {
            Some("the limit on requests was reached")
        } else {
            self.time_left(elapsed)
                .is_zero()
                .then_some("the time limit was reached")
        }
    }
}

const STEPS_PER_PAGE: usize = 3;
const REQUESTS_PER_PAGE: usize = 20;
const PER_PAGE: Duration = Duration::from_millis(2500);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pacing_is_not_taken_from_the_time_limit() {
        let (mut budget, long) = (Budget::new(60), Duration::from_secs(200));
        assert_eq!(budget.spent(long), Some("the time limit was reached"));
        budget.uncounted = long / 2;
        assert_eq!(budget.spent(long), None);
    }
}
