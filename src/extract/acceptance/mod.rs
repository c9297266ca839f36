//! Whether a site accepted a write. Many say no with a success status, so the answer is read.
//!
//! A caller who is told no will send the write again. So a no needs evidence that is about this
//! write, and evidence that points both ways gives `outcome_unknown`.

mod in_json;
mod in_page;
#[cfg(test)]
mod tests;

use scraper::Html;
use url::Url;

use super::barrier::Barrier;
use super::notes::{LONGEST_NOTE, Notes};
use super::walls::{self, quoted};
use super::{Response, Row, dom, formats, json};
use crate::outcome::failure::{Code, Failure};
use crate::text::words::{listed, words};

/// What is known of a write besides its answer.
#[derive(Clone, Copy)]
pub struct Sent<'a> {
    pub url: &'a Url,
    /// The names of the fields that its template sets.
    pub fields: &'a [&'a str],
    /// Its arguments, as text.
    pub values: &'a [String],
    pub was_redirected: bool,
    /// What the form's page said before.
    pub earlier: &'a Notes,
    /// What the page that it led to said at a [second look](needs_second_look).
    pub later: &'a Notes,
}

/// The record of an accepted write, or why it was not one.
pub fn read(response: &Response<'_>, text: &str, sent: &Sent<'_>) -> Result<Row, Failure> {
    if let Err(failure) = walls::by_status(response, text) {
        return Err(by_status(failure, response, text, sent));
    }
    let mut record = Row::from_iter([
        ("outcome".to_owned(), "accepted".into()),
        ("http_status".to_owned(), response.status.into()),
        ("url".to_owned(), response.url.as_str().into()),
    ]);
    let (kind, brief) = (response.header("content-type"), text.trim());
    if let Some(answer) = formats::json(text) {
        in_json::check(&answer, response.status, sent)?;
        record.extend(json::tidy(&answer).map(|answer| ("answer".to_owned(), answer)));
    } else if is_page(response) {
        let page = dom::parse(text).map_err(|_| unknown("The site's answer could not be read."))?;
        let said = in_page::read(&page, response, sent)?;
        record.extend(said.map(|said| ("message".to_owned(), said.into())));
    } else if kind.is_some_and(|kind| kind.contains("json")) && !brief.is_empty() {
        return Err(unknown("The site's answer is cut off, or is not JSON."));
    } else if (1..=LONGEST_NOTE).contains(&brief.len()) {
        let says_no = words(text).first().is_some_and(|word| listed(FAILED, word));
        if says_no && response.status != CREATED && !sent.has(brief) {
            return Err(match sent.was_redirected {
                true => doubted(&quoted(brief)),
                false => rejected(&quoted(brief)),
            });
        }
        record.insert("message".to_owned(), brief.into());
    }
    Ok(record)
}

/// Whether a write led to a page with an error banner. Only loading that page again shows whether
/// the banner is about the write, or always stands there.
pub fn needs_second_look(response: &Response<'_>, text: &str, sent: &Sent<'_>) -> bool {
    let has_banner = |page: Html| !Notes::of(&page).since(sent.earlier).bad.is_empty();
    sent.was_redirected
        && response.status == 200
        && is_page(response)
        && dom::parse(text).is_ok_and(has_banner)
}

/// What a login page means as the answer to a write. It may also come after one that took effect,
/// as when a password was changed, or only members may see the new record.
pub fn at_login(wall: Failure, landed: &Url, sent: &Sent<'_>) -> Failure {
    let is_address = |value: &str| value.starts_with('/') || value.starts_with("http");
    let mut addresses = landed.query_pairs().filter(|(_, value)| is_address(value));
    let returns_to = addresses.find_map(|(_, value)| landed.join(&value).ok());
    let was_turned_away = match returns_to {
        Some(url) => url.path() == sent.url.path(),
        // The session was good enough for the form a moment ago.
        None => !sent.earlier.was_read,
    };
    match was_turned_away {
        true => wall,
        false => unknown(&wall.message),
    }
}

/// Whether the site turned a write away without looking at it, so that it may be sent as it is.
pub fn was_turned_away(failure: &Failure) -> bool {
    use Code::{Blocked, LoginRequired, RateLimited};
    matches!(failure.code, Blocked | LoginRequired | RateLimited)
}

/// The failure for a write that was sent, with nothing to show whether it took effect.
pub fn unknown(what: &str) -> Failure {
    Failure::new(
        Code::OutcomeUnknown,
        format!("The write was sent, and may have taken effect. {what}"),
        "Do not send it again yet. Give the site time to finish, then read it. Only if the change \
         is not there, call again, with a new request_id if you gave one.",
    )
}

impl Sent<'_> {
    fn has(&self, text: &str) -> bool {
        self.values.iter().any(|value| value.trim() == text.trim())
    }
}

fn by_status(failure: Failure, response: &Response<'_>, text: &str, sent: &Sent<'_>) -> Failure {
    let status = response.status;
    // A gateway may give up on a request that the site goes on with.
    let is_refusal = (400..500).contains(&status) && status != TIMED_OUT;
    match failure.code {
        Code::LoginRequired if sent.was_redirected => at_login(failure, response.url, sent),
        // The status is that of another page.
        _ if sent.was_redirected => unknown(&format!(
            "It redirected to another page. {}",
            failure.message
        )),
        _ if !is_refusal && Barrier::announced(response).is_none() => unknown(&failure.message),
        Code::SiteError => {
            let said = match formats::json(text) {
                Some(answer) => Some(quoted(&in_json::said(&answer))),
                None if is_page(response) => dom::parse(text)
                    .ok()
                    .and_then(|page| Notes::of(&page).since(sent.earlier).objections()),
                None => None,
            };
            let with_status =
                |said| format!("The site rejected the input with status {status}: {said}.");
            let message = said.map_or(failure.message, with_status);
            Failure::new(Code::Rejected, message, CORRECT_IT)
        }
        _ => failure,
    }
}

fn is_page(response: &Response<'_>) -> bool {
    let kind = response.header("content-type");
    kind.is_some_and(|kind| kind.contains("html"))
}

fn rejected(said: &str) -> Failure {
    let message = format!("The site rejected the input: {said}.");
    Failure::new(Code::Rejected, message, CORRECT_IT)
}

/// For an error that may or may not be about the write.
fn doubted(said: &str) -> Failure {
    unknown(&format!("The site's answer also says {said}."))
}

const CREATED: u16 = 201;
const TIMED_OUT: u16 = 408;
const FAILED: &str = "error fail failed failure invalid denied";
const CORRECT_IT: &str =
    "Correct the arguments and call again, with a new request_id if you gave one.";
