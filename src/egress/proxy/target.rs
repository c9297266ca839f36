//! Works out the one URL that a request to the proxy names.

use http::header::HOST;
use http::request::Parts;
use url::Url;

use crate::egress::Error;
use crate::egress::guard::endpoint;

/// The origin that a `host:port` names, read by the same parser as any other URL.
pub fn origin(scheme: &str, authority: &str) -> Result<Url, Error> {
    let bare = !authority.contains(['/', '\\', '?', '#', '@']);
    let url = Url::parse(&format!("{scheme}://{authority}")).ok();
    let url = url.filter(|_| bare).ok_or(MALFORMED)?;
    endpoint(&url)?;
    Ok(url)
}

/// A request's URL. Its tunnel, its request line and its `Host` must all name the same origin.
pub fn url_of(request: &Parts, tunnel: Option<&Url>) -> Result<Url, Error> {
    let in_line = match (request.uri.scheme_str(), request.uri.authority()) {
        (Some(scheme), Some(authority)) => Some(origin(scheme, authority.as_str())?),
        _ => None,
    };
    let root = tunnel.or(in_line.as_ref()).ok_or(NOT_FOR_A_PROXY)?;
    if in_line.as_ref().is_some_and(|named| named != root) {
        return Err(TWO_HOSTS);
    }
    for host in request.headers.get_all(HOST) {
        if origin(root.scheme(), host.to_str().map_err(|_| MALFORMED)?)? != *root {
            return Err(TWO_HOSTS);
        }
    }
    let path = request.uri.path().strip_prefix('/').ok_or(MALFORMED)?;
    let mut url = Url::parse(&format!("{root}{path}")).map_err(|_| MALFORMED)?;
    url.set_query(request.uri.query());
    Ok(url)
}

const MALFORMED: Error = Error::BadUrl("it is malformed");
const NOT_FOR_A_PROXY: Error = Error::BadUrl("it has no host");
const TWO_HOSTS: Error = Error::BadUrl("its Host is not the host that it was sent to");
