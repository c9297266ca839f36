//! URLs on the command line.

use url::Url;

pub use crate::text::typed_url::{looks_like_url, needs_no_dns};

use super::Error;
use crate::text::wording::{LONGEST_WORD, clip};

pub fn parse(text: &str) -> Result<Url, Error> {
    crate::text::typed_url::parse(text).map_err(|reason| {
        // What precedes an @ may be a password.
        let shown = clip(
            text.trim().rsplit('@').next().unwrap_or_default(),
            LONGEST_WORD,
        );
        let message = format!("`{shown}` is not a URL that wma can open: {reason}.");
        Error::usage(
            message,
            "Give one such as https://example.org or localhost:3000.",
        )
    })
}
