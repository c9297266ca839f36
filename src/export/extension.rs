//! A Manifest V3 extension that runs on the site's origins, and on no others.

use indexmap::IndexSet;
use serde_json::{Value, json};
use url::Url;

use super::script;
use crate::spec::pretty;

pub const MANIFEST: &str = "manifest.json";
pub const OPENING: &str = "{\n  \"manifest_version\": 3,\n  \"description\": \"Made by wma export.";

/// The manifest comes first, so that a folder left half written is still known as an export.
pub fn files(id: &str, homes: &IndexSet<String>, site: &Value) -> Vec<(&'static str, String)> {
    let mut files = vec![
        (MANIFEST, pretty(&manifest(id, homes))),
        ("popup.html", POPUP_PAGE.to_owned()),
        ("popup.css", POPUP_STYLE.to_owned()),
    ];
    for name in ["popup.js", "content.js", "recorder.js", "overhear.js"] {
        let entry = format!("export/extension/{name}");
        files.push((name, script::linked(&entry, site)));
    }
    files
}

fn manifest(id: &str, homes: &IndexSet<String>) -> Value {
    let matches: Vec<String> = homes.iter().filter_map(|one| match_pattern(one)).collect();
    json!({
        "manifest_version": 3,
        "description": "Made by wma export. Runs this site's tools, and records a visit for wma.",
        "name": format!("{id} (wma)"),
        "version": env!("CARGO_PKG_VERSION"),
        "minimum_chrome_version": "135",
        "permissions": ["scripting", "storage", "unlimitedStorage"],
        "host_permissions": matches,
        "content_scripts": [{"matches": matches, "js": ["content.js"], "run_at": "document_end"}],
        "action": {"default_popup": "popup.html"},
    })
}

/// It always names the port, since a pattern without one matches them all.
fn match_pattern(origin: &str) -> Option<String> {
    let url = Url::parse(origin).ok()?;
    let (scheme, host, port) = (url.scheme(), url.host()?, url.port_or_known_default()?);
    Some(format!("{scheme}://{host}:{port}/*"))
}

const POPUP_PAGE: &str = include_str!("../../ui/export/extension/popup.html");
const POPUP_STYLE: &str = include_str!("../../ui/export/extension/popup.css");
