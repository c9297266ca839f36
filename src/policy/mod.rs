//! Whether something reads or writes. The explorer, the proof, `check`, import, learning and the
//! live browser all ask here.
//!
//! What is not known to be safe is held. Words may allow (`reading`) and may refuse (`signs`), but
//! a request or a link that no word objects to still needs evidence: of its place in the page
//! (`links`), of the page's need for it (`need`), or of what it did (`afterwards`, `lists`).

mod actions;
pub mod afterwards;
mod audit;
mod bounds;
pub mod graphql;
mod ids;
mod links;
pub mod lists;
mod memory;
mod message;
pub mod need;
mod patterns;
pub mod read_names;
mod reading;
mod signs;
mod template;

use url::Url;

pub use actions::{ActionKind, AllowedActions, Gesture};
pub use audit::{Audit, Finding};
pub use bounds::{Bounds, OriginPattern};
pub use ids::is_id;
pub use links::{Doubt, Evidence, HeldLinks, Links, Stance, Verdict};
pub use memory::{Memory, identity};
pub use patterns::{AllowedPosts, Excluded};
pub use reading::is_viewing_label;
pub use signs::{
    ACTION_KEYS, ACTS, ENDINGS, LISTS, VIEWS, posts_back_a_write, risky_control, risky_link,
    says_it_writes, writes_after_login,
};

use crate::recording::Exchange;
use message::Message;

/// Part of every text that the explorer types into a form that is not a search.
pub const SAMPLE: &str = "wmasample";

/// The method of an [`Attempt`] that is a message on an open WebSocket.
pub const SOCKET: &str = "SOCKET";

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

impl<'a> Attempt<'a> {
    pub fn of(exchange: &'a Exchange) -> Self {
        Self {
            method: &exchange.method,
            url: &exchange.url,
            body: exchange.request.body.as_deref(),
        }
    }

    /// Whether it holds text that the explorer typed into a form. No such request may leave,
    /// however late it comes, as a saved draft does when the next page loads.
    pub fn carries_sample(&self) -> bool {
        carries_sample(self.url.as_str()) || self.body.is_some_and(carries_sample)
    }

    /// Whether its method alone says nothing of what it does.
    pub fn is_posted(&self) -> bool {
        self.method.eq_ignore_ascii_case("POST") || self.method == SOCKET
    }

    /// Its method and address, for the user. A query may hold secrets, and is left out.
    pub fn outline(&self) -> String {
        let (origin, path) = (self.url.origin().ascii_serialization(), self.url.path());
        match self.method {
            SOCKET => format!("a WebSocket message to {origin}{path}"),
            method => format!("{method} {origin}{path}"),
        }
    }
}

/// What was being done on the page when a request was made.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    /// A page, or a route or tab of a single-page app, was loading.
    Load,
    /// A box that is plainly for searching was used.
    Search,
    /// A filter or a pager was used, or a box that may be one.
    Filter,
    /// Something that may open a route was clicked. Unless it does, this is [`Self::Other`].
    Click,
    /// Any other control was used.
    Other,
    /// A form that is not a search was being filled or sent.
    Form,
    /// A row was opened, or nobody knows, as in an imported file.
    Unknown,
}

/// The decision, with its reason.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Judgement {
    Read(&'static str),
    /// A POST that is a read only if the page needs it, and its answer is the page's data.
    Unproved,
    /// It writes, or might.
    Write(&'static str),
}

impl Judgement {
    pub fn reads(self) -> bool {
        matches!(self, Self::Read(_))
    }

    pub fn reason(self) -> &'static str {
        match self {
            Self::Read(reason) | Self::Write(reason) => reason,
            Self::Unproved => NO_SIGN,
        }
    }
}

/// Judges a request by itself. A [`Memory`] also knows what the site has shown so far.
pub fn judge(attempt: &Attempt<'_>, cause: Cause) -> Judgement {
    use Judgement::{Read, Write};

    if let Some(reason) = signs::says_it_writes(attempt) {
        return Write(reason);
    }
    let (label, destination) = ("", Some(attempt.url));
    match attempt.method.to_ascii_uppercase().as_str() {
        "GET" if cause == Cause::Form && Gesture { label, destination }.kind().is_some() => {
            Write(signs::URL_ACTS)
        }
        "GET" | "HEAD" | "OPTIONS" => Read("its method only reads"),
        _ if attempt.is_posted() => posted(attempt, cause),
        _ => Write("its method writes"),
    }
}

/// Whether a POST asks as a known read did, with other values or further conditions.
pub fn reads_as(attempt: &Attempt<'_>, read: &Attempt<'_>) -> bool {
    if attempt.method != read.method || attempt.url.origin() != read.url.origin() {
        return false;
    }
    let only_queries = |one: &Attempt<'_>| graphql::only_reads(one.url, one.body);
    let (own, known) = (
        template::Template::of(attempt),
        template::Template::of(read),
    );
    match only_queries(read) {
        true => only_queries(attempt) && attempt.url.path() == read.url.path(),
        false => known.covers(&own, Cause::Filter) || known.is_narrowed_by(&own),
    }
}

/// A POST or a socket message in which nothing says that it writes.
fn posted(attempt: &Attempt<'_>, cause: Cause) -> Judgement {
    use Judgement::{Read, Unproved, Write};

    let message = Message::of(attempt);
    match cause {
        _ if reading::is_greeting(attempt, &message) => Read("it only keeps a socket open"),
        Cause::Form => Write("sent by a form that is not a search"),
        _ if graphql::only_reads(attempt.url, attempt.body) => Read(GRAPHQL_QUERY),
        Cause::Click | Cause::Other => Write(CLICKED),
        // A button beside a filter may save it, under the same name and with the same words.
        Cause::Filter
            if !reading::asks_for_a_page(&message)
                && !reading::is_named_a_get(attempt, &message) =>
        {
            Write(NO_SIGN)
        }
        _ if reading::is_named_a_read(attempt, &message) => Read("its name is that of a read"),
        Cause::Load if reading::resumes_a_login(&message) => Read("a step of single sign-on"),
        Cause::Unknown if !reading::has_reading_members(&message) => Write(NO_SIGN),
        Cause::Load | Cause::Search | Cause::Filter | Cause::Unknown => Unproved,
    }
}

const GRAPHQL_QUERY: &str = "a GraphQL query";
const CLICKED: &str = "a control sent it, and it is not known to read";
const NO_SIGN: &str = "nothing shows that it only reads";

#[cfg(test)]
mod tests;
