//! Values that the site hands out and wants back, which must be fetched rather than frozen.

use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::call::{Part, Place};
use crate::extract::{dom, formats};
use crate::model::ids::is_id;
use crate::recording::{Exchange, Kind, Message, Outcome, Recording};
use crate::secrets;
use crate::spec::{Take, Token};
use crate::text::pointer::child;
use crate::text::words::{listed, mentions, words};

pub enum Trace {
    /// An ordinary value.
    Plain,
    From(Token),
    /// A secret that no recorded response gave, so that it belongs to a session.
    Secret,
}

/// Where the value that exchange number `order` sent at `place` came from.
pub fn trace(place: &Place, value: &str, order: usize, recording: &Recording) -> Trace {
    if let Some(token) = own_id(value, order, recording).filter(|_| mentions(place.name(), OWNERS))
    {
        return Trace::From(token);
    }
    let is_secret = secrets::holds_placeholder(value);
    let bare = value.len() >= 8 && !value.contains(' ');
    if !is_secret
        && !(bare && (names_token(place.name()) || place.part == Part::Header && is_id(value)))
    {
        return Trace::Plain;
    }
    match source(value, order, recording) {
        Some(token) if place.name() != "authorization" => Trace::From(token),
        None if let Some(token) = in_header(place, value, order, recording) => Trace::From(token),
        _ if is_secret => Trace::Secret,
        _ => Trace::Plain,
    }
}

/// Where to fetch a segment of a path that is a build's id, or the visitor's own.
pub fn in_path(before: &str, value: &str, order: usize, recording: &Recording) -> Option<Token> {
    let own = || own_id(value, order, recording).filter(|_| mentions(before, OWNERS));
    own().or_else(|| source(value, order, recording).filter(|_| value.len() >= 12))
}

/// The earlier answer that says who the visitor is, if it gives this value as an id.
fn own_id(value: &str, order: usize, recording: &Recording) -> Option<Token> {
    recording.exchanges.iter().take(order).find_map(|exchange| {
        let last = exchange
            .url
            .path()
            .rsplit('/')
            .find(|part| !part.is_empty())?;
        let Outcome::Answered {
            status: 200,
            response,
        } = &exchange.outcome
        else {
            return None;
        };
        if exchange.method != "GET"
            || !mentions(
                last,
                "me whoami session current viewer profile user account",
            )
        {
            return None;
        }
        match in_body(exchange, response, value)? {
            Take::Json(at) if mentions(at.rsplit('/').next()?, "id uid uuid pk") => Some(Token {
                from: exchange.url.clone(),
                take: Take::Json(at),
            }),
            _ => None,
        }
    })
}

/// The first earlier response that gave a value.
pub fn source(value: &str, order: usize, recording: &Recording) -> Option<Token> {
    recording.exchanges.iter().take(order).find_map(|exchange| {
        let Outcome::Answered {
            status: 200,
            response,
        } = &exchange.outcome
        else {
            return None;
        };
        let is_safe = exchange.method == "GET"
            && !secrets::holds_placeholder(exchange.url.as_str())
            && !exchange.url.as_str().contains(value);
        let take = is_safe
            .then(|| in_body(exchange, response, value).or_else(|| in_cookie(response, value)))??;
        Some(Token {
            from: exchange.url.clone(),
            take,
        })
    })
}

/// An answer may hand out a header that later requests are to have, even as it refuses one.
fn in_header(place: &Place, value: &str, order: usize, recording: &Recording) -> Option<Token> {
    let own = &recording.exchanges.get(order)?.url;
    let earlier = recording.exchanges.iter().take(order);
    let mut earlier = earlier.filter(|e| e.url.origin() == own.origin() && e.url.query().is_none());
    let giver = earlier.find(|exchange| {
        let answer = super::sample::answer(exchange).filter(|_| place.part == Part::Header);
        answer.is_some_and(|(_, response)| response.header(place.name()) == Some(value))
    })?;
    (place.name() != "authorization").then(|| Token {
        from: giver.url.clone(),
        take: Take::Header(place.name().to_owned()),
    })
}

pub fn names_token(name: &str) -> bool {
    let words = words(name);
    let joined = words.concat();
    let pages = words
        .iter()
        .any(|word| listed("page next continuation cursor", word));
    let signs = [
        "csrf",
        "xsrf",
        "nonce",
        "token",
        "sectok",
        "sesskey",
        "buildid",
        "viewstate",
        "eventvalidation",
    ];
    !pages && signs.iter().any(|sign| joined.contains(sign))
}

/// The attribute of a form field or meta tag, by that element's name.
pub fn named_attribute(tag: &str, name: &str, attribute: &str) -> Option<Take> {
    let at = format!("{tag}[name=\"{name}\"]");
    let is_plain = name
        .chars()
        .all(|c| c.is_ascii_graphic() && !"\"\\".contains(c));
    is_plain.then(|| Take::Attribute {
        at,
        name: attribute.to_owned(),
    })
}

fn in_body(exchange: &Exchange, response: &Message, value: &str) -> Option<Take> {
    let body = response.body.as_deref()?;
    let start = body.find(value)?;
    if let Some(json) = formats::json(body) {
        return pointer_to(&json, value, "")
            .filter(|at| !at.split('/').any(|key| key.parse::<usize>().is_ok()))
            .map(Take::Json);
    }
    let in_element = || {
        let page = dom::parse(body)
            .ok()
            .filter(|_| exchange.kind == Kind::Document)?;
        dom::tagged(page.root_element(), &["input", "meta"]).find_map(|element| {
            let (attribute, _) = element.value().attrs().find(|(_, text)| *text == value)?;
            named_attribute(dom::tag(element), element.attr("name")?, attribute)
        })
    };
    in_element().or_else(|| {
        // The name before it, as in `csrfToken: "..."`, is what lasts from one load to the next.
        let before = &body[body.floor_char_boundary(start.saturating_sub(60))..start];
        let lead = regex::Regex::new(r#"[A-Za-z_][\w-]*\\?["']?\s*[:=,(]\s*\\?["']$"#)
            .ok()?
            .find(before)?;
        let pattern = format!(r#"{}([^"'\\]+)"#, regex::escape(lead.as_str()));
        let first = regex::Regex::new(&pattern)
            .ok()?
            .captures(body)?
            .get(1)?
            .as_str()
            == value;
        first.then_some(Take::Pattern(pattern))
    })
}

pub fn in_cookie(response: &Message, value: &str) -> Option<Take> {
    let lines = response
        .headers
        .iter()
        .filter(|(name, _)| name == "set-cookie");
    let mut cookies =
        lines.filter_map(|(_, line)| cookie_store::RawCookie::parse(line.as_str()).ok());
    let cookie =
        cookies.find(|cookie| percent_decode_str(cookie.value()).decode_utf8_lossy() == value)?;
    Some(Take::Cookie(cookie.name().to_owned()))
}

/// The first place in a JSON value that holds `text`.
pub fn pointer_to(json: &Value, text: &str, at: &str) -> Option<String> {
    match json {
        Value::Object(members) => members
            .iter()
            .find_map(|(key, member)| pointer_to(member, text, &child(at, key))),
        Value::Array(items) => items
            .iter()
            .enumerate()
            .find_map(|(index, item)| pointer_to(item, text, &format!("{at}/{index}"))),
        scalar => (crate::extract::json::plain(scalar) == text).then(|| at.to_owned()),
    }
}

const OWNERS: &str = "user users account accounts customer customers member members owner uid";
