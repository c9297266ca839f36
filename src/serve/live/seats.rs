//! Which client has which browser, on a server that many share.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use crate::browser::lock;
use crate::outcome::failure::{Code, Failure};
use crate::text::wording::count;

/// The bounds on the browsers of an HTTP server.
#[derive(Debug, Clone, Copy)]
pub struct Sharing {
    pub most: usize,
    pub idle: Duration,
}

/// What each client holds, by its secret key.
pub struct Seats<T> {
    sharing: Sharing,
    taken: Mutex<HashMap<String, Seat<T>>>,
}

struct Seat<T> {
    /// A call holds a second reference while it runs.
    held: Arc<T>,
    used: Instant,
}

impl<T> Seats<T> {
    pub fn new(sharing: Sharing) -> Self {
        let taken = Mutex::default();
        Self { sharing, taken }
    }

    /// A client's own, or else a new one if it may have one.
    pub fn take(&self, key: &str, new: Option<impl FnOnce() -> T>) -> Result<Arc<T>, Failure> {
        let (mut taken, used) = (lock(&self.taken), Instant::now());
        if let Some(seat) = taken.get(key) {
            return Ok(Arc::clone(&seat.held));
        }
        let new = new.ok_or_else(|| self.absent())?;
        if taken.len() >= self.sharing.most {
            let longest_idle = taken.values().map(|seat| used - seat.used).max();
            let wait = self
                .sharing
                .idle
                .saturating_sub(longest_idle.unwrap_or_default());
            return Err(self.full().retry_after(wait + SWEEP));
        }
        let held = Arc::new(new());
        let seat = Seat {
            held: Arc::clone(&held),
            used,
        };
        taken.insert(key.to_owned(), seat);
        Ok(held)
    }

    pub fn leave(&self, key: &str) -> Option<Arc<T>> {
        lock(&self.taken).remove(key).map(|seat| seat.held)
    }

    /// Notes that a call has ended.
    pub fn touch(&self, key: &str) {
        if let Some(seat) = lock(&self.taken).get_mut(key) {
            seat.used = Instant::now();
        }
    }

    /// Takes out those that have been idle for too long.
    pub fn sweep(&self, now: Instant) -> Vec<Arc<T>> {
        let is_idle = |_: &String, seat: &mut Seat<T>| {
            Arc::strong_count(&seat.held) == 1 && now - seat.used > self.sharing.idle
        };
        let mut taken = lock(&self.taken);
        let idle = taken.extract_if(is_idle);
        idle.map(|(_, seat)| seat.held).collect()
    }

    fn absent(&self) -> Failure {
        let message = format!(
            "This call names no open browser. One is closed after {} s without a call.",
            self.sharing.idle.as_secs()
        );
        let suggestion = "Pass the `browser` that opening a page gave, or open a page without it.";
        Failure::new(Code::InvalidArguments, message, suggestion)
    }

    fn full(&self) -> Failure {
        let most = count(self.sharing.most, "browser");
        Failure::new(
            Code::RateLimited,
            format!("The server has its limit of {most} open."),
            "Close one that you opened, or call again later. The user can raise --max-browsers.",
        )
    }
}

/// How often idle browsers are looked for.
pub const SWEEP: Duration = Duration::from_secs(1);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_seat_with_no_call_under_way_is_swept() {
        let idle = Duration::from_secs(60);
        let seats = Seats::new(Sharing { most: 2, idle });
        let _busy = seats.take("a", Some(|| 1)).unwrap();
        seats.take("b", Some(|| 2)).unwrap();
        assert_eq!(
            seats.take("c", Some(|| 3)).unwrap_err().code,
            Code::RateLimited
        );
        assert_eq!(seats.sweep(Instant::now()), []);
        assert_eq!(seats.sweep(Instant::now() + 2 * idle), [Arc::new(2)]);
        assert_eq!(seats.take("c", Some(|| 3)), Ok(Arc::new(3)));
    }
}
