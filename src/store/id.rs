//! The id that a site gets when the user names none.

use url::{Host, Url};

use crate::spec::MAX_ID;

/// The host without `www` and its last label, then the port if the URL has one.
pub fn id_for(url: &Url) -> String {
    let host = url.host_str().unwrap_or_default();
    let name = match url.host() {
        Some(Host::Domain(domain)) => {
            let domain = domain.trim_end_matches('.').trim_start_matches("www.");
            domain.rsplit_once('.').map_or(domain, |(name, _)| name)
        }
        _ => host,
    };
    let words = name.split(|c: char| !c.is_ascii_alphanumeric());
    let mut id = words
        .filter(|w| !w.is_empty())
        .collect::<Vec<_>>()
        .join("-");
    if id.is_empty() {
        id += "site";
    } else if RESERVED_BY_CLIENTS.contains(&id.as_str()) {
        id.insert_str(0, "www-");
    }
    let port = url
        .port()
        .map(|port| format!("-{port}"))
        .unwrap_or_default();
    id.truncate(MAX_ID - port.len());
    id.trim_end_matches('-').to_ascii_lowercase() + &port
}

const RESERVED_BY_CLIENTS: [&str; 3] = ["workspace", "computer-use", "claude-in-chrome"];
