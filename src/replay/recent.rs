//! A small cache whose entries expire.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

pub struct Recent<T> {
    /// The oldest first.
    entries: Mutex<VecDeque<(String, Instant, T)>>,
    capacity: usize,
    lifetime: Duration,
}

impl<T: Clone> Recent<T> {
    pub fn new(capacity: usize, lifetime: Duration) -> Self {
        Self {
            entries: Mutex::default(),
            capacity,
            lifetime,
        }
    }

    pub fn get(&self, key: &str) -> Option<T> {
        let entries = self.live();
        let found = entries.iter().find(|(known, _, _)| known == key);
        found.map(|(_, _, value)| value.clone())
    }

    pub fn put(&self, key: String, value: T) {
        let mut entries = self.live();
        entries.retain(|(known, _, _)| *known != key);
        if entries.len() >= self.capacity {
            entries.pop_front();
        }
        entries.push_back((key, Instant::now(), value));
    }

    fn live(&self) -> MutexGuard<'_, VecDeque<(String, Instant, T)>> {
        let mut entries = self.entries.lock().unwrap_or_else(PoisonError::into_inner);
        entries.retain(|(_, since, _)| since.elapsed() < self.lifetime);
        entries
    }
}
