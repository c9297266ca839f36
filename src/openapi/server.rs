//! Where a document's API is.

use serde_json::Value;
use url::Url;

use crate::extract::json::plain;
use crate::text::typed_url::needs_no_dns;

/// What is known beside the document.
#[derive(Debug, Clone, Copy)]
pub enum Source<'a> {
    /// It is a file, and the user may have said where its API is.
    File(Option<&'a Url>),
    /// It was found at this URL.
    Published(&'a Url),
}

/// The URL that paths are below. `scopes` may name servers of their own, the nearest first.
pub fn base(root: &Value, scopes: &[&Value], source: Source<'_>) -> Option<Url> {
    let known = match source {
        Source::File(entry) => entry,
        Source::Published(url) => Some(url),
    };
    let declared = declared(root, scopes, known);
    let urls = declared.iter().filter_map(|text| match known {
        Some(known) if matches!(source, Source::Published(_)) => known.join(text).ok(),
        Some(known) => known.join("/").ok()?.join(text).ok(),
        None => Url::parse(text).ok(),
    });
    let urls: Vec<Url> = urls.filter(|u| u.scheme().starts_with("http")).collect();
    let is_known = |url: &&Url| known.is_some_and(|known| known.origin() == url.origin());
    let named = urls.iter().find(is_known).or(urls.first());
    let at = |known: &Url, path: &str| {
        let mut url = known.clone();
        url.set_path(path);
        url
    };
    let mut base = match (source, named) {
        (Source::File(Some(entry)), _) if entry.path() != "/" => entry.clone(),
        (Source::File(Some(entry)), Some(named)) => at(entry, named.path()),
        // A generated document often names the address that its server has behind a proxy.
        (Source::Published(url), Some(named))
            if needs_no_dns(named) || named.host() == url.host() =>
        {
            at(url, named.path())
        }
        (_, Some(named)) => named.clone(),
        (_, None) => at(known?, "/"),
    };
    base.set_query(None);
    base.set_fragment(None);
    base.set_username("").ok()?;
    base.set_password(None).ok()?;
    Some(base).filter(|base| matches!(base.scheme(), "http" | "https"))
}

fn declared(root: &Value, scopes: &[&Value], known: Option<&Url>) -> Vec<String> {
    if root.get("swagger").is_some() {
        let mut schemes = root["schemes"].as_array().into_iter().flatten().take(MOST);
        let scheme = match root["schemes"][0] == "http" && !schemes.any(|one| one == "https") {
            true => "http",
            false => known.map_or("https", Url::scheme),
        };
        let host = short(&root["host"]).map(|host| format!("{scheme}://{host}"));
        return vec![host.unwrap_or_default() + short(&root["basePath"]).unwrap_or("/")];
    }
    let lists = scopes.iter().copied().chain([root]);
    let mut lists = lists.filter_map(|scope| scope["servers"].as_array());
    let servers = lists.find(|list| !list.is_empty()).into_iter().flatten();
    servers.take(MOST).filter_map(with_defaults).collect()
}

fn with_defaults(server: &Value) -> Option<String> {
    let mut parts = short(&server["url"])?.split('{');
    let mut url = parts.next()?.to_owned();
    for part in parts {
        let (name, rest) = part.split_once('}')?;
        let default = &server["variables"][name]["default"];
        match default.is_number() {
            true => url += &plain(default),
            false => url += short(default)?,
        }
        url += rest;
    }
    Some(url).filter(|url| url.len() <= LONGEST)
}

fn short(text: &Value) -> Option<&str> {
    text.as_str().filter(|text| text.len() <= LONGEST)
}

const MOST: usize = 10;
const LONGEST: usize = 500;
