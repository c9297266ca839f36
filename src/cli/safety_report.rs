//! What a capture held back, and what it has reason to think changed the site.

use indexmap::IndexMap;
use serde::Serialize;

use super::output;
use crate::policy::{Attempt, afterwards};
use crate::recording::{Change, Outcome, Recording};
use crate::spec::Dropped;
use crate::text::wording::clip;

#[derive(Serialize)]
pub struct SafetyReport {
    pub held: Vec<Held>,
    pub changed: Vec<Change>,
    #[serde(skip)]
    origin: String,
}

/// Requests of one route that never reached the site.
#[derive(Serialize)]
pub struct Held {
    /// The first one's method and address, without the query.
    request: String,
    reason: String,
    count: usize,
}

impl SafetyReport {
    pub fn of(recording: &Recording, dropped: &[Dropped]) -> Self {
        let mut held: IndexMap<String, Held> = IndexMap::new();
        for exchange in &recording.exchanges {
            if let Outcome::Held { reason } = &exchange.outcome {
                let request = Attempt::of(exchange).outline();
                let route = request.replace(|c: char| c.is_ascii_digit(), "");
                let (reason, count) = (reason.clone(), 0);
                let first = Held {
                    request,
                    reason,
                    count,
                };
                held.entry(route).or_insert(first).count += 1;
            }
        }
        let signs = [afterwards::CREATED_IN_PROOF, afterwards::UNASKED_RECORD];
        let later = dropped.iter().filter(|one| signs.contains(&&*one.reason));
        let later = later.map(|dropped| Change {
            request: dropped.request.clone(),
            reason: dropped.reason.clone(),
        });
        Self {
            held: held.into_values().collect(),
            changed: recording.changes.iter().cloned().chain(later).collect(),
            origin: recording.entry.origin().ascii_serialization() + "/",
        }
    }

    pub fn print_held(&self) {
        if !self.held.is_empty() {
            output::line("Held back:");
        }
        for held in self.held.iter().take(HELD_SHOWN) {
            let times = Some(held.count).filter(|count| *count > 1);
            let times = times.map(|count| format!(" ({count} times)"));
            let (request, times) = (self.short(&held.request), times.unwrap_or_default());
            output::line(format!("  {request}{times}: {}", held.reason));
        }
        if self.held.len() > HELD_SHOWN {
            let more = self.held.len() - HELD_SHOWN;
            output::line(format!("  and {more} more, which --json lists"));
        }
    }

    pub fn print_changed(&self) {
        if self.changed.is_empty() {
            return;
        }
        output::line("These were sent, and may have changed the site:");
        for change in &self.changed {
            output::line(format!(
                "  {}: {}",
                self.short(&change.request),
                change.reason
            ));
        }
        output::line("Look at them on the site. --exclude PATTERN keeps a capture away from one.");
    }

    fn short(&self, request: &str) -> String {
        clip(&request.replacen(&self.origin, "/", 1), LONGEST_REQUEST)
    }
}

const HELD_SHOWN: usize = 12;
const LONGEST_REQUEST: usize = 100;
