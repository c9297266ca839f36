//! Taking a token from the response that hands it out.

use percent_encoding::percent_decode_str;
use regex::Regex;

use super::{Response, dom, formats, json};
use crate::spec::Take;

pub fn token(take: &Take, response: &Response<'_>) -> Option<String> {
    let text = response.text(None);
    let found = match take {
        Take::Attribute { at, name } => {
            let document = dom::parse(&text).ok()?;
            document
                .select(&dom::selector(at).ok()?)
                .next()?
                .attr(name)?
                .to_owned()
        }
        Take::Json(pointer) => json::plain(formats::json(&text)?.pointer(pointer)?),
        Take::Pattern(pattern) => Regex::new(pattern)
            .ok()?
            .captures(&text)?
            .get(1)?
            .as_str()
            .to_owned(),
        Take::Cookie(name) => {
            let lines = response.headers.get_all("set-cookie").iter();
            let cookies =
                lines.filter_map(|line| cookie_store::RawCookie::parse(line.to_str().ok()?).ok());
            let cookie = cookies.rev().find(|cookie| cookie.name() == name)?;
            percent_decode_str(cookie.value())
                .decode_utf8_lossy()
                .into_owned()
        }
    };
    (!found.is_empty()).then_some(found)
}
