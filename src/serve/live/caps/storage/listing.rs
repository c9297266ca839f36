//! An origin's cookies, items and databases as lines, without their secrets.

use jiff::Timestamp;
use serde_json::json;

use super::Area;
use super::holdings::Holdings;
use crate::outcome::failure::Failure;
use crate::secrets::{Cookie, holds_placeholder, redact_scrubbed};
use crate::serve::live::caps::network::pieces;
use crate::serve::live::driver::Driver;
use crate::serve::live::quoted;
use crate::text::wording::count;

pub async fn list(
    driver: &Driver,
    only: Option<Area>,
    name: Option<&str>,
) -> Result<Vec<String>, Failure> {
    let holdings = Holdings::of_page(driver).await?;
    let is_named = |own: &str| name.is_none_or(|name| name == own);
    let mut lines = vec![format!("origin: {}", holdings.origin)];
    for (area, title) in TITLES {
        if only.is_some_and(|only| only != area) {
            continue;
        }
        let entries: Vec<Vec<String>> = match area {
            Area::Cookies => {
                let cookies = holdings.cookies.iter().filter(|one| is_named(&one.name));
                cookies
                    .map(|one| cookie(driver, one, name.is_some()))
                    .collect()
            }
            Area::Local | Area::Session => {
                let items = holdings.items(area).iter().filter(|(key, _)| is_named(key));
                let items = scrubbed(driver, items.collect()).await.into_iter();
                items
                    .map(|(key, value)| entry(&key, &value, name.is_some()))
                    .collect()
            }
            Area::IndexedDb => databases(driver, is_named).await?,
        };
        lines.push(format!("{title} ({})", entries.len()));
        lines.extend(entries.concat().iter().map(|line| format!(" {line}")));
    }
    Ok(lines)
}

/// A cookie's value is shown only if it is plainly a setting, or the agent's own.
fn cookie(driver: &Driver, cookie: &Cookie, whole: bool) -> Vec<String> {
    let mut lines = match cookie.is_setting() || driver.given_cookies.contains(&cookie.value) {
        true => entry(&cookie.name, &cookie.value, whole),
        false => vec![format!("{} = [redacted]", quoted(&cookie.name))],
    };
    let expires = cookie.expires.filter(|time| *time >= 0.0);
    let expires = expires.and_then(|time| Timestamp::from_second(time as i64).ok());
    let attributes = [
        cookie
            .domain
            .starts_with('.')
            .then(|| format!("domain={}", quoted(&cookie.domain))),
        (cookie.path != "/").then(|| format!("path={}", quoted(&cookie.path))),
        expires.map(|time| format!("expires={time}")),
        cookie
            .same_site
            .as_ref()
            .map(|rule| format!("sameSite={rule}")),
        cookie.http_only.then(|| "httpOnly".to_owned()),
        cookie.secure.then(|| "secure".to_owned()),
    ];
    for attribute in attributes.into_iter().flatten() {
        lines[0] += &format!(" {attribute}");
    }
    lines
}

/// Each value is scrubbed by itself, and under its key, which may be all that gives it away.
async fn scrubbed(driver: &Driver, items: Vec<(&String, &String)>) -> Vec<(String, String)> {
    let spell = |(key, value): (&String, &String)| {
        let is_json = value.starts_with(['{', '[']);
        let named = json!({key: if is_json { "" } else { value.trim_matches('"') }});
        [key.clone(), value.clone(), named.to_string()]
    };
    let mut texts: Vec<String> = items.into_iter().flat_map(spell).collect();
    if !texts.is_empty() {
        driver.scrub_texts(&mut texts).await;
    }
    let choose = |[key, value, named]: &[String; 3]| {
        let is_missed = holds_placeholder(named) && !holds_placeholder(value);
        let key = redact_scrubbed(key).to_string();
        (
            key,
            if is_missed {
                "[redacted]".to_owned()
            } else {
                value.clone()
            },
        )
    };
    texts.as_chunks().0.iter().map(choose).collect()
}

fn entry(name: &str, value: &str, whole: bool) -> Vec<String> {
    let (name, shown) = (quoted(name), redact_scrubbed(value).to_string());
    match shown.chars().count() {
        _ if shown == "[redacted]" => vec![format!("{name} = {shown}")],
        ..=LONGEST_SHOWN => vec![format!("{name} = {}", quoted(&shown))],
        _ if whole => [vec![format!("{name}, in quoted pieces:")], pieces(value)].concat(),
        length => vec![format!(
            "{name} = {} (cut from {length} characters)",
            quoted(&shown)
        )],
    }
}

async fn databases(
    driver: &Driver,
    is_named: impl Fn(&str) -> bool,
) -> Result<Vec<Vec<String>>, Failure> {
    let mut entries = Vec::new();
    for database in driver.tab().databases().await? {
        let head = format!("{} version {}", quoted(&database.name), database.version);
        let stores = database.stores.iter().map(|(name, records)| {
            format!(
                " store {}: {}",
                quoted(name),
                count(*records as usize, "record")
            )
        });
        if is_named(&database.name) {
            entries.push([head].into_iter().chain(stores).collect());
        }
    }
    Ok(entries)
}

const TITLES: [(Area, &str); 4] = [
    (Area::Cookies, "cookies"),
    (Area::Local, "local"),
    (Area::Session, "session"),
    (Area::IndexedDb, "indexeddb"),
];
const LONGEST_SHOWN: usize = crate::serve::live::LONGEST_QUOTE;
