//! Telling a package registry by what it answers.

use std::sync::LazyLock;

use regex::bytes::Regex;
use serde_json::Value;
use url::Url;

use super::{Scout, only_reads};
use crate::adapter::{Adapter, Address};
use crate::egress::{self, Egress, Fetched};
use crate::extract::dom;

/// The adapter whose API is behind a URL. It costs most sites one request, for that URL.
pub async fn detect(egress: &Egress, url: &Url) -> Option<(Adapter, Address)> {
    let mut scout = Scout::new(egress);
    let [npm, mut pypi] = [Adapter::Npm, Adapter::Pypi].map(|kind| Address::read(kind, url));
    let whole = Address::at(url);
    let [is_npm_page, is_pypi_page] = [&npm, &pypi].map(|address| address.base != whole.base);
    let is_file = url.path().rsplit('/').next()?.contains('.');
    // Nothing is below a file or a query's answer.
    let may_be_base = !(is_npm_page || is_pypi_page || is_file || url.query().is_some())
        && scout.ask(url).await.as_ref().is_some_and(may_be_registry);
    if !only_reads(url) {
        return None;
    }
    if (is_pypi_page || may_be_base) && is_index(&mut scout, &mut pypi, url).await {
        return Some((Adapter::Pypi, pypi));
    }
    let search = npm.base.join("-/v1/search?text=wma&size=1").ok()?;
    let is_registry =
        (is_npm_page || may_be_base) && json(scout.get(&search).await)["objects"].is_array();
    is_registry.then_some((Adapter::Npm, npm))
}

/// A registry's base has no page at all, or one about packages.
fn may_be_registry(answer: &Fetched) -> bool {
    let is_json = answer.body.trim_ascii_start().starts_with(b"{");
    match answer.status {
        200 => is_json || PACKAGES.is_match(&answer.body),
        status => matches!(status, 400 | 404 | 405),
    }
}

async fn is_index(scout: &mut Scout<'_>, address: &mut Address, typed: &Url) -> bool {
    if typed.path().trim_end_matches('/').ends_with("/simple")
        && let Some(name) = scout.get(typed).await.as_deref().and_then(first_project)
    {
        address.examples.insert("name".to_owned(), name.into());
    }
    let name = address.examples.get("name").and_then(Value::as_str);
    let route = format!("pypi/{}/", name.unwrap_or("pip"));
    let [Ok(page), Ok(api)] = ["", "json"].map(|end| address.base.join(&(route.clone() + end)))
    else {
        return false;
    };
    // Rules that keep crawlers from this one route say as much as its answer would.
    match scout.egress.robots(&api).await {
        Ok(()) => json(scout.get(&api).await)["info"]["version"].is_string(),
        Err(egress::Error::Disallowed { .. }) => scout.egress.robots(&page).await.is_ok(),
        Err(_) => {
            scout.has_stopped = true;
            false
        }
    }
}

/// The first name in a simple index's list of projects.
fn first_project(listing: &[u8]) -> Option<String> {
    let beginning = String::from_utf8_lossy(&listing[..listing.len().min(BEGINNING)]);
    let page = dom::parse(&beginning).ok()?;
    let name = dom::text(dom::tagged(page.root_element(), &["a"]).next()?);
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "._-".contains(c);
    (name.starts_with(char::is_alphanumeric) && name.chars().all(is_plain)).then_some(name)
}

fn json(body: Option<Vec<u8>>) -> Value {
    serde_json::from_slice(&body.unwrap_or_default()).unwrap_or_default()
}

const BEGINNING: usize = 4096;

static PACKAGES: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i-u)\b(npm|pip|pypi|packages?|registry)\b").expect("a valid pattern")
});
