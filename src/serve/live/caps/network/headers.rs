//! Headers that the agent adds to the requests for one origin.

use http::Method;
use http::header::{HeaderMap, HeaderName, HeaderValue};
use url::{Origin, Url};

use crate::egress::Outgoing;
use crate::outcome::failure::{Code, Failure};
use crate::secrets::names_a_credential;
use crate::serve::live::catalog::invalid;
use crate::serve::live::quoted;
use crate::spec::steers_a_request;
use crate::text::words::listed;

pub struct Additions {
    origin: Origin,
    headers: HeaderMap,
    /// Some APIs take a POST's operation from a header, so one could turn a search into a write.
    only_on_get: bool,
}

impl Additions {
    pub fn new(
        at: &Url,
        lines: &[String],
        has_session: bool,
        holds_writes: bool,
    ) -> Result<Self, Failure> {
        let mut headers = HeaderMap::new();
        for (index, line) in lines.iter().enumerate() {
            let (name, value) = parse(line).ok_or_else(|| {
                invalid(
                    format!("Header {} is not a legal one.", index + 1),
                    "Write it as \"Name: value\", with only letters, digits and - in the name.",
                )
            })?;
            if let Some(why) = objection(name.as_str(), has_session) {
                let message = format!("{} cannot be set: {why}.", quoted(name.as_str()));
                return Err(Failure::new(Code::Refused, message, "Leave it out."));
            }
            headers.append(name, value);
        }
        Ok(Self {
            origin: at.origin(),
            headers,
            only_on_get: holds_writes,
        })
    }

    /// Each hop of a redirect is a request of its own, so none takes them to another origin.
    pub fn for_request(&self, request: &Outgoing) -> Option<&HeaderMap> {
        let fits = request.url.origin() == self.origin;
        (fits && (request.method == Method::GET || !self.only_on_get)).then_some(&self.headers)
    }

    pub fn told(&self) -> String {
        let names: Vec<&str> = self.headers.keys().map(HeaderName::as_str).collect();
        let requests = if self.only_on_get {
            "GET requests"
        } else {
            "requests"
        };
        let origin = self.origin.ascii_serialization();
        format!("add {} to {requests} for {origin}", names.join(", "))
    }
}

/// Many servers read `_` and `.` in a name as `-`.
fn parse(line: &str) -> Option<(HeaderName, HeaderValue)> {
    let (name, value) = line.split_once(':')?;
    let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    let name = name.parse().ok().filter(|_| is_plain)?;
    Some((name, value.trim().parse().ok()?))
}

fn objection(name: &str, has_session: bool) -> Option<&'static str> {
    let has_word = |list| name.split('-').any(|word| listed(list, word));
    if steers_a_request(name) || has_word(STEERING_WORDS) {
        Some("it could change where a request goes, or what it does")
    } else if listed(BROWSERS_OWN, name) || has_word(BROWSERS_WORDS) {
        Some("it is the browser's own")
    } else if has_word("range charset encoding") {
        Some("secrets could not be found in an answer that is cut or encoded by it")
    } else if has_session && names_a_credential(name) {
        Some("a saved session's credentials come only from `wma login`")
    } else {
        None
    }
}

const STEERING_WORDS: &str = "method override forwarded rewrite original host url uri action \
    soapaction ip";
const BROWSERS_OWN: &str = "origin referer user-agent keep-alive upgrade-insecure-requests via";
const BROWSERS_WORDS: &str = "cookie sec proxy content wma";
