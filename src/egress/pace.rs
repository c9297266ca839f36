//! Spaces out what is sent to one host.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::time::{Instant, sleep_until};
use url::Url;

use super::lock;

/// Lets at most `most` turns begin within any `period`, per host, first come first served.
pub struct Pacer {
    most: usize,
    period: Duration,
    recent: Mutex<HashMap<String, Arc<tokio::sync::Mutex<VecDeque<Instant>>>>>,
}

impl Pacer {
    pub fn new(most: usize, period: Duration) -> Self {
        Self {
            most,
            period,
            recent: Mutex::default(),
        }
    }

    /// A wait that is cancelled takes no turn.
    pub async fn wait(&self, url: &Url) {
        let host = url.host_str().unwrap_or_default().trim_end_matches('.');
        let queue = lock(&self.recent).entry(host.into()).or_default().clone();
        let mut turns = queue.lock().await;
        if turns.len() == self.most {
            sleep_until(turns[0] + self.period).await;
            turns.pop_front();
        }
        turns.push_back(Instant::now());
    }
}
