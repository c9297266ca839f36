//! `--exclude`, which keeps a capture and its proof away from addresses.

use crate::egress::{Egress, Exclusion};
use crate::policy::Excluded;
use crate::recording::Recording;

#[derive(clap::Args, Default)]
pub struct Exclude {
    /// Send nothing to this path or URL, or below it; * matches anything (repeatable)
    #[arg(long = "exclude", value_name = "PATTERN", value_parser = pattern)]
    patterns: Vec<String>,
}

impl Exclude {
    /// The patterns given now, and those that an earlier recording was made with.
    pub fn with_those_of(&self, earlier: Option<&Recording>) -> Vec<String> {
        let mut all = earlier.map(|r| r.excluded.clone()).unwrap_or_default();
        all.retain(|pattern| !self.patterns.contains(pattern));
        all.extend(self.patterns.iter().cloned());
        all
    }
}

/// The patterns hold until the result is dropped.
pub fn enforce(patterns: &[String], egress: &Egress) -> Exclusion {
    let excluded = Excluded::new(patterns.to_vec());
    egress.exclude(move |url| excluded.covers(url))
}

/// A pattern that can match nothing would seem to protect what it names.
fn pattern(text: &str) -> Result<String, String> {
    let can_match = ["/", "*", "http://", "https://"].map(|start| text.starts_with(start));
    match can_match.contains(&true) {
        true => Ok(text.to_owned()),
        false => Err("begin it with /, * or http, as in /admin or '*/delete/*'".to_owned()),
    }
}
