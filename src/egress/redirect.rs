//! What a redirect may carry, and where.

use http::Method;
use http::header::{self, HeaderMap, HeaderName};

use super::{Error, Outgoing, cookies, origin_of};

/// The request that a response redirects to, or `None` when the response is final.
pub fn follow(
    request: &Outgoing,
    status: u16,
    response: &HeaderMap,
) -> Result<Option<Outgoing>, Error> {
    let (301..=303 | 307 | 308, Some(location)) = (status, response.get(header::LOCATION)) else {
        return Ok(None);
    };
    let origin = origin_of(&request.url);
    let location = String::from_utf8_lossy(location.as_bytes());
    let url = match request.url.join(&location) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => url,
        _ => return Err(Error::BadRedirect { origin }),
    };
    let mut next = Outgoing {
        url,
        ..request.clone()
    };
    cookies::drop_replaced(&mut next.headers, response);
    if status < 307 && next.method != Method::HEAD {
        next.method = Method::GET;
        next.body = None;
        for name in BODY_HEADERS {
            next.headers.remove(name);
        }
    }
    let to = origin_of(&next.url);
    if to != origin {
        let has_body = next.body.as_ref().is_some_and(|body| !body.is_empty());
        if has_body || ![Method::GET, Method::HEAD].contains(&next.method) {
            return Err(Error::RedirectWithData { origin, to });
        }
        let safe = |name| Some((HeaderName::clone(name), request.headers.get(name)?.clone()));
        next.headers = CROSS_ORIGIN_HEADERS.iter().filter_map(safe).collect();
    }
    Ok(Some(next))
}

/// The only headers that follow a redirect to another origin. Any other may be a credential.
static CROSS_ORIGIN_HEADERS: [HeaderName; 4] = [
    header::ACCEPT,
    header::ACCEPT_ENCODING,
    header::ACCEPT_LANGUAGE,
    header::USER_AGENT,
];

const BODY_HEADERS: [HeaderName; 4] = [
    header::CONTENT_ENCODING,
    header::CONTENT_LANGUAGE,
    header::CONTENT_TYPE,
    header::ORIGIN,
];
