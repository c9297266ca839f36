//! Telling a package registry by what it answers.

use serde_json::Value;
use url::Url;

use super::{Scout, only_reads};
use crate::adapter::{Adapter, Address};
use crate::egress::{self, Egress};
use crate::extract::dom;

/// The adapter whose API is behind a URL. It costs most sites two requests.
pub async fn detect(egress: &Egress, url: &Url) -> Option<(Adapter, Address)> {
    let mut scout = Scout::new(egress);
    let [npm, mut pypi] = [Adapter::Npm, Adapter::Pypi].map(|kind| Address::read(kind, url));
    if may_be_base(&pypi.base, url) && is_index(&mut scout, &mut pypi, url).await {
        return Some((Adapter::Pypi, pypi));
    }
    let search = npm.base.join("-/v1/search?text=wma&size=1").ok()?;
    let is_registry =
        may_be_base(&npm.base, url) && json(scout.get(&search).await)["objects"].is_array();
    is_registry.then_some((Adapter::Npm, npm))
}

/// Nothing is below a file or a query's answer, and below an action is the action.
fn may_be_base(base: &Url, typed: &Url) -> bool {
    let is_whole = base.path().trim_end_matches('/') == typed.path().trim_end_matches('/');
    let is_file = typed
        .path()
        .rsplit('/')
        .next()
        .is_some_and(|s| s.contains('.'));
    only_reads(typed) && !(is_whole && (is_file || typed.query().is_some()))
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
