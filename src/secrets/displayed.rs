//! Which of some doubtful values a recording shows the site to treat as data.

use std::collections::HashSet;
use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use regex::Regex;

use super::names::sort_of;
use super::personal::{is_digest, is_name_like};
use super::scan::regex;
use crate::recording::{Outcome, Recording};

#[derive(Default)]
pub struct Displayed {
    /// As a word on a page, an element's text, or a member whose name says nothing.
    shown: HashSet<String>,
    /// As a segment of a path that was read.
    opened: HashSet<String>,
}

impl Displayed {
    pub fn among(values: &HashSet<&str>, recording: &Recording) -> Self {
        static VALUE: LazyLock<Regex> = LazyLock::new(|| {
            regex(r#"(?-u:"([\w-]*)": ?)"([^"]+)"|(?-u:>()\s*)([^<>"]+?)(?-u:\s*<)"#)
        });
        let mut found = Self::default();
        let note = |set: &mut HashSet<String>, text: &str| {
            set.extend(values.get(text).map(|value| (*value).to_owned()));
        };
        for exchange in recording.exchanges.iter().filter(|_| !values.is_empty()) {
            let Outcome::Answered {
                status: 200,
                response,
            } = &exchange.outcome
            else {
                continue;
            };
            for segment in exchange
                .url
                .path()
                .split('/')
                .filter(|_| exchange.method == "GET")
            {
                note(
                    &mut found.opened,
                    &percent_decode_str(segment).decode_utf8_lossy(),
                );
            }
            let body = response.body.as_deref().unwrap_or_default();
            if values.len() > FEW || values.iter().any(|value| body.contains(value)) {
                for (_, [name, text]) in VALUE.captures_iter(body).map(|one| one.extract()) {
                    if values.contains(text) && sort_of(name).is_none() {
                        note(&mut found.shown, text);
                    }
                }
            }
        }
        for page in recording.steps.iter().filter_map(|step| step.page.as_ref()) {
            for word in page.text.split_whitespace() {
                note(
                    &mut found.shown,
                    word.trim_matches(|c: char| !c.is_alphanumeric()),
                );
            }
        }
        found
    }

    pub fn shows(&self, value: &str) -> bool {
        self.shown.contains(value)
    }

    /// A page may print a token too, so being shown is not enough for a value that looks like one.
    /// `is_guarded` says that the site keeps it from its own scripts, or may.
    pub fn is_data(&self, value: &str, is_guarded: bool) -> bool {
        self.shows(value)
            && (is_name_like(value)
                || self.opened.contains(value)
                || (!is_guarded && is_digest(value)))
    }
}

/// Up to this many values are quicker to search for than a body is to take apart.
const FEW: usize = 32;
