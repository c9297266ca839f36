//! The parts of an address that pick one record out of many.

use url::Url;

use super::reading::is_paging_key;

/// A number, or a code with several digits. Not `v2`.
pub fn is_id(text: &str) -> bool {
    let digits = text.chars().filter(char::is_ascii_digit).count();
    digits > 0 && (digits == text.len() || (digits >= 2 && text.len() >= 4))
}

/// The segments of the path, and of a route in the fragment.
pub fn segments(url: &Url) -> impl Iterator<Item = &str> {
    let route = url.fragment().unwrap_or_default();
    let route = route.split('?').next().unwrap_or_default();
    let parts = url.path().split('/').chain(route.split('/'));
    parts.filter(|part| !part.is_empty())
}

/// The ids in an address, in order.
pub fn ids(url: &Url) -> Vec<String> {
    let values = url.query_pairs().filter(|(key, _)| !is_paging_key(key));
    let values = values.map(|(_, value)| value.into_owned());
    let all = segments(url).map(str::to_owned).chain(values);
    all.filter(|part| is_id(part)).collect()
}

/// Whether a text holds an id whole, and not as part of a longer one.
pub fn holds(text: &str, id: &str) -> bool {
    text.match_indices(id).any(|(at, _)| {
        !text[..at].ends_with(char::is_alphanumeric)
            && !text[at + id.len()..].starts_with(char::is_alphanumeric)
    })
}

/// Equal for addresses that differ only in their ids.
pub fn pattern(url: &Url) -> String {
    let mask = |part: &str| if is_id(part) { "*" } else { part }.to_owned();
    let path: Vec<String> = segments(url).map(mask).collect();
    let query = url.query_pairs();
    let query: Vec<String> = query.map(|(k, v)| format!("{k}={}", mask(&v))).collect();
    let origin = url.origin().ascii_serialization();
    format!("{origin}/{}?{}", path.join("/"), query.join("&"))
}
