//! Tools that come from documentation: finding what a site documents, and trying the tools.

mod detect;
mod joining;
mod paging;
mod published;
mod trial;

use std::time::Duration;

use url::Url;

pub use detect::detect;
pub use joining::join;
pub use published::{add_published, document_at, find_published, in_recording};
pub use trial::try_tools;

use crate::egress::{self, Egress, Fetched, Outgoing};
use crate::policy::{Attempt, Cause, judge};
use crate::secrets::redact_bytes;

/// Asks for addresses that may well not exist, as a capture would: robots.txt has its say.
struct Scout<'a> {
    egress: &'a Egress,
    /// The site has shown that more guesses would be unwelcome, or in vain.
    has_stopped: bool,
}

impl<'a> Scout<'a> {
    fn new(egress: &'a Egress) -> Self {
        Self {
            egress,
            has_stopped: false,
        }
    }

    /// The body of a successful answer.
    async fn get(&mut self, url: &Url) -> Option<Vec<u8>> {
        let fetched = self.ask(url).await.filter(|answer| answer.status == 200)?;
        Some(redact_bytes(&fetched.body).into_owned())
    }

    async fn ask(&mut self, url: &Url) -> Option<Fetched> {
        if self.has_stopped || !only_reads(url) {
            return None;
        }
        let fetching = self.egress.fetch(Outgoing::get(url.clone()));
        let answer = tokio::time::timeout(PATIENCE, fetching).await;
        self.has_stopped = match &answer {
            Ok(Ok(fetched)) => matches!(fetched.status, 429 | 503),
            Ok(Err(error)) => !matches!(error, egress::Error::Disallowed { .. }),
            Err(_) => true,
        };
        answer.ok()?.ok()
    }
}

fn only_reads(url: &Url) -> bool {
    let (method, body) = ("GET", None);
    judge(&Attempt { method, url, body }, Cause::Load).reads()
}

const PATIENCE: Duration = Duration::from_secs(10);
