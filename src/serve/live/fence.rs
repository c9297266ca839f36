//! Keeps tabs on one origin while a crawl runs, wherever a redirect or a script would send them.

use std::sync::{Arc, Mutex};

use url::{Origin, Url};

use super::shown_url;
use crate::browser::lock;
use crate::outcome::failure::{Code, Failure};
use crate::policy::risky_link;

#[derive(Default)]
pub struct Fence(Arc<Mutex<Option<Origin>>>);

/// The fence stands until this is dropped, as it also is when a call is cancelled.
pub struct Raised(Arc<Mutex<Option<Origin>>>);

impl Fence {
    pub fn raise(&self, around: Origin) -> Raised {
        *lock(&self.0) = Some(around);
        Raised(Arc::clone(&self.0))
    }

    /// Judges the address of a tab's document.
    pub fn admit(&self, url: &Url) -> Result<(), Failure> {
        let objection = match &*lock(&self.0) {
            None => None,
            Some(origin) if *origin != url.origin() => Some("it is on another origin"),
            Some(_) => risky_link(url, ""),
        };
        objection.map_or(Ok(()), |reason| {
            let message = format!("It leads to {}, and {reason}.", shown_url(url.as_str()));
            Err(Failure::new(
                Code::Refused,
                message,
                "Open it with browser_open.",
            ))
        })
    }
}

impl Drop for Raised {
    fn drop(&mut self) {
        *lock(&self.0) = None;
    }
}
