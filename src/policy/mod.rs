//! Whether a request reads or writes. Capture, proof and replay all ask here.

mod actions;
mod allowed_posts;
pub mod graphql;
mod signs;

use url::Url;

pub use actions::{ActionKind, AllowedActions, Gesture};
pub use allowed_posts::AllowedPosts;
pub use signs::{ACTION_KEYS, ACTS, ENDINGS, LISTS, VIEWS, risky_control, risky_link};

/// Part of every text that the explorer types into a form that is not a search.
pub const SAMPLE: &str = "wmasample";

pub fn carries_sample(text: &str) -> bool {
    text.to_ascii_lowercase().contains(SAMPLE)
}

/// A request that is about to be sent.
#[derive(Debug, Clone, Copy)]
pub struct Attempt<'a> {
    pub method: &'a str,
    pub url: &'a Url,
    pub body: Option<&'a str>,
}

impl Attempt<'_> {
    /// Whether it holds text that the explorer typed into a form. No such request may leave,
    /// however late it comes, as a saved draft does when the next page loads.
    pub fn carries_sample(&self) -> bool {
        carries_sample(self.url.as_str()) || self.body.is_some_and(carries_sample)
    }
}

/// What was being done on the page when a request was made.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    /// A page, or a route or tab of a single-page app, was loading.
    Load,
    /// A search, filter or pager control was used.
    Search,
    /// Any other control was used.
    Other,
    /// A form that is not a search was being filled or sent.
    Form,
    /// Nobody knows, as in an imported file.
    Unknown,
}

/// The decision, with its reason.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Judgement {
    Read(&'static str),
    /// It writes, or might.
    Write(&'static str),
}

impl Judgement {
    pub fn reads(self) -> bool {
        matches!(self, Self::Read(_))
    }

    pub fn reason(self) -> &'static str {
        let (Self::Read(reason) | Self::Write(reason)) = self;
        reason
    }
}

pub fn judge(attempt: &Attempt<'_>, cause: Cause) -> Judgement {
    use Judgement::{Read, Write};

    let operations = graphql::operations(attempt.url, attempt.body);
    if operations.iter().any(graphql::Operation::writes) {
        return Write("a GraphQL mutation");
    }
    if attempt.carries_sample() {
        return Write("it carries what wma typed into a form");
    }
    let (label, destination) = ("", Some(attempt.url));
    match attempt.method.to_ascii_uppercase().as_str() {
        "GET" | "HEAD" | "OPTIONS" if signs::url_acts(attempt.url) => {
            Write("its URL names an action")
        }
        "GET" if cause == Cause::Form && Gesture { label, destination }.kind().is_some() => {
            Write("its URL names an action")
        }
        "GET" | "HEAD" | "OPTIONS" => Read("its method only reads"),
        "POST" if cause == Cause::Form => Write("sent by a form that is not a search"),
        "POST" if !operations.is_empty() && operations.iter().all(graphql::Operation::reads) => {
            Read("a GraphQL query")
        }
        "POST" if signs::post_writes(attempt) => Write("its path or body says that it writes"),
        "POST" => match cause {
            Cause::Load => Read("a POST made by loading a page"),
            Cause::Search => Read("a POST made by a search, filter or pager"),
            Cause::Unknown if signs::post_reads(attempt) => Read("its path or body names a read"),
            _ => Write("a POST with no sign that it only reads"),
        },
        _ => Write("its method writes"),
    }
}

#[cfg(test)]
mod tests;
