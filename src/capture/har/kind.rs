//! What asked for a request, from whichever signs its exporter kept.

use url::Url;

use crate::extract::formats;
use crate::recording::{Kind, Message};
use crate::text::words::listed;

pub struct Signs<'a> {
    /// Chrome's and Playwright's `_resourceType`.
    pub resource_type: &'a str,
    pub url: &'a Url,
    pub request: &'a Message,
    pub response_type: &'a str,
    pub response_text: &'a str,
}

/// `None` for an asset.
pub fn kind_of(signs: &Signs) -> Option<Kind> {
    let header = |name| signs.request.header(name).unwrap_or_default();
    let declared = [signs.resource_type, header("sec-fetch-dest")].map(str::to_ascii_lowercase);
    let is = |list| declared.iter().any(|word| listed(list, word));
    if is("websocket") || !header("sec-websocket-key").is_empty() {
        Some(Kind::WebSocket)
    } else if is("ping beacon report cspviolationreport") {
        Some(Kind::Beacon)
    } else if is_jsonp(signs) {
        Some(Kind::Script)
    } else if is(ASSET_DESTINATIONS) || answers_with_asset(signs) {
        None
    } else if is("document iframe frame") {
        Some(Kind::Document)
    } else if is("xhr fetch eventsource empty") || !header("x-requested-with").is_empty() {
        Some(Kind::Script)
    } else if header("accept").starts_with("text/html") {
        Some(Kind::Document)
    } else if asks_for_asset(signs) {
        None
    } else if header("accept").is_empty() && signs.response_type.contains("html") {
        Some(Kind::Document)
    } else {
        Some(Kind::Script)
    }
}

fn is_jsonp(signs: &Signs) -> bool {
    let mut values = signs.url.query_pairs().map(|(_, value)| value);
    formats::padded(signs.response_text).is_some_and(|(name, _)| values.any(|own| own == name))
}

fn answers_with_asset(signs: &Signs) -> bool {
    let kind = signs.response_type.to_ascii_lowercase();
    // Some APIs label their JSON as JavaScript.
    let is_json = signs.response_text.trim_start().starts_with(['{', '[']);
    ASSET_TYPES.split(' ').any(|part| kind.contains(part))
        || kind.contains("javascript") && !is_json
}

/// For a cached or failed request, whose answer has no type.
fn asks_for_asset(signs: &Signs) -> bool {
    let accept = signs.request.header("accept").unwrap_or_default();
    let extension = signs.url.path().rsplit('.').next().unwrap_or_default();
    !signs.response_type.contains("json")
        && (accept.starts_with("image/")
            || accept.starts_with("text/css")
            || listed(ASSET_EXTENSIONS, extension))
}

const ASSET_DESTINATIONS: &str = "script style stylesheet image font media audio video track \
    texttrack manifest worker sharedworker serviceworker wasm";
const ASSET_TYPES: &str = "image/ audio/ video/ font text/css application/wasm";
const ASSET_EXTENSIONS: &str = "js mjs css map png jpg jpeg gif svg webp avif ico woff woff2 ttf";
