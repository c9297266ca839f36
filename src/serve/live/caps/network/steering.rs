//! Changing the rules, and telling the browser what it must know of them.

use std::sync::MutexGuard;

use url::Url;

use super::headers::Additions;
use super::mock::{Mock, Wish};
use super::rules::{Effect, Rules, Scope};
use crate::browser::live::Throttle;
use crate::browser::lock;
use crate::outcome::failure::{Code, Failure};
use crate::serve::live::catalog::invalid;
use crate::serve::live::driver::Driver;

pub fn block(driver: &Driver, pattern: &str, method: &Option<String>) -> Result<(), Failure> {
    rules(driver).add(Effect::Block(Scope::new(pattern, method.clone())?))
}

pub fn mock(
    driver: &Driver,
    pattern: &str,
    method: &Option<String>,
    wish: &Wish,
) -> Result<(), Failure> {
    let mock = Mock::new(
        wish,
        driver.settings.allows_evaluate,
        driver.session.is_some(),
    )?;
    rules(driver).add(Effect::Mock(Scope::new(pattern, method.clone())?, mock))
}

pub async fn add_headers(
    driver: &Driver,
    origin: Option<&str>,
    lines: &[String],
) -> Result<(), Failure> {
    let address = match origin {
        Some(origin) => origin.to_owned(),
        None => driver.tab().heading().await?.0,
    };
    let is_one = |url: &Url| !url.host_str().unwrap_or_default().contains('*');
    let Some(url) = crate::text::typed_url::parse(&address).ok().filter(is_one) else {
        return Err(invalid(
            "Headers need one http or https origin to go to.",
            "Give an `origin` such as https://example.org, or open a page there.",
        ));
    };
    let has_session = driver.session.is_some();
    let holds_writes = has_session && !driver.settings.allows_writes;
    let additions = Additions::new(&url, lines, has_session, holds_writes)?;
    rules(driver).add(Effect::Headers(additions))
}

pub fn throttle(driver: &Driver, latency: Option<u32>, kbps: Option<u32>) -> Result<(), Failure> {
    let latency_ms = latency.unwrap_or(0);
    let throttle = Some(Throttle { latency_ms, kbps }).filter(|one| *one != Throttle::default());
    if throttle.is_some() && driver.settings.window.remote.is_some() {
        return Err(Failure::new(
            Code::Refused,
            "A remote browser cannot be throttled, since wma hands it each answer whole.",
            "The user starts the server with a local browser.",
        ));
    }
    rules(driver).throttle = throttle;
    Ok(())
}

pub fn go_offline(driver: &Driver, is_offline: bool) {
    rules(driver).is_offline = is_offline;
}

pub fn clear(driver: &Driver, rule: Option<usize>) -> Result<(), Failure> {
    rules(driver).clear(rule)
}

/// Returns the lines that say what is in force.
pub async fn enforce(driver: &Driver) -> Result<Vec<String>, Failure> {
    let mut overrides = driver.browser.overrides();
    let lines = {
        let rules = rules(driver);
        (overrides.is_offline, overrides.throttle) = (rules.is_offline, rules.throttle);
        // What comes from the cache passes no rule.
        overrides.skips_cache = !rules.is_empty();
        rules.lines()
    };
    driver.browser.set_overrides(overrides).await?;
    Ok(lines)
}

fn rules(driver: &Driver) -> MutexGuard<'_, Rules> {
    lock(&driver.gate.rules)
}
