//! What a capture held back or refused, and what it has reason to think changed the site.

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
    /// What the guard or robots.txt refused, and what did not get through.
    pub refused: Vec<Held>,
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
        let signs = [afterwards::CREATED_IN_PROOF, afterwards::UNASKED_RECORD];
        let later = dropped.iter().filter(|one| signs.contains(&&*one.reason));
        let later = later.map(|dropped| Change {
            request: dropped.request.clone(),
            reason: dropped.reason.clone(),
        });
        Self {
            held: by_route(recording, |outcome| match outcome {
                Outcome::Held { reason } => Some(reason),
                _ => None,
            }),
            refused: by_route(recording, Outcome::failure),
            changed: recording.changes.iter().cloned().chain(later).collect(),
            origin: recording.entry.origin().ascii_serialization() + "/",
        }
    }

    pub fn print_unsent(&self) {
        self.print("Held back:", &self.held);
        self.print("Refused, or not reached:", &self.refused);
    }

    fn print(&self, heading: &str, all: &[Held]) {
        if !all.is_empty() {
            output::line(heading);
        }
        for held in all.iter().take(HELD_SHOWN) {
            let times = Some(held.count).filter(|count| *count > 1);
            let times = times.map(|count| format!(" ({count} times)"));
            let (request, times) = (self.short(&held.request), times.unwrap_or_default());
            output::line(format!("  {request}{times}: {}", held.reason));
        }
        if all.len() > HELD_SHOWN {
            let more = all.len() - HELD_SHOWN;
            output::line(format!("  and {more} more, which --json lists"));
        }
    }

    pub fn print_changed(&self) {
        if self.changed.is_empty() {
            return;
        }
        output::line("");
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

fn by_route(recording: &Recording, reason_of: fn(&Outcome) -> Option<&str>) -> Vec<Held> {
    let mut all: IndexMap<String, Held> = IndexMap::new();
    for exchange in &recording.exchanges {
        if let Some(reason) = reason_of(&exchange.outcome) {
            let request = Attempt::of(exchange).outline();
            let route = request.replace(|c: char| c.is_ascii_digit(), "");
            let (reason, count) = (reason.to_owned(), 0);
            all.entry(route)
                .or_insert(Held {
                    request,
                    reason,
                    count,
                })
                .count += 1;
        }
    }
    all.into_values().collect()
}

const HELD_SHOWN: usize = 12;
const LONGEST_REQUEST: usize = 100;
