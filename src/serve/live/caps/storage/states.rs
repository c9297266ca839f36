//! Saving the browser's cookies and storage under a name, and putting them back where they were.

use std::collections::BTreeMap;

use url::Url;

use super::holdings::{Lock, left_alone};
use crate::browser::live::Items;
use crate::outcome::failure::{Code, Failure};
use crate::secrets::{Cookie, Secret, Storage, hide, secrets_in_item};
use crate::serve::live::catalog::invalid;
use crate::serve::live::driver::Driver;
use crate::serve::live::unstored;
use crate::store::{State, StateName};
use crate::text::wording::{count, suggest};

pub fn names(driver: &Driver) -> String {
    let names = driver.settings.home.state_names();
    let head = count(names.len(), "saved state");
    [vec![head], names].concat().join("\n")
}

pub async fn save(driver: &Driver, name: &StateName) -> Result<String, Failure> {
    let home = &driver.settings.home;
    let names = home.state_names();
    if names.len() >= MOST_STATES && !names.iter().any(|known| known == name.as_str()) {
        let message = format!("There are {MOST_STATES} saved states already.");
        return Err(invalid(message, "Delete one with action=forget."));
    }
    let mut storage = BTreeMap::new();
    for (index, pane) in driver.panes.iter().enumerate() {
        if index != driver.current {
            storage.extend(pane.tab.stored().await.ok().flatten());
        }
    }
    // Of two tabs on one origin, the current one's sessionStorage is kept.
    storage.extend(driver.tab().stored().await?);
    let mut state = State::new(driver.tab().cookies().await?, storage);
    let held = drop_held(&mut state, &Lock::of(driver));
    if serde_json::json!(state).to_string().len() > LARGEST_STATE {
        let suggestion = "Close some tabs, or clear what they have stored.";
        return Err(Failure::new(
            Code::TooLarge,
            "The state is over 16 MiB.",
            suggestion,
        ));
    }
    home.save_state(name, &state).map_err(unstored)?;
    Ok(format!(
        "Saved {} as {}.{}",
        size(&state),
        name.as_str(),
        left_alone(held)
    ))
}

pub async fn restore(driver: &mut Driver, name: &StateName) -> Result<String, Failure> {
    let found = driver.settings.home.state(name).map_err(unstored)?;
    let mut state = found.ok_or_else(|| unknown(driver, name))?;
    let lock = Lock::of(driver);
    let held = drop_held(&mut state, &lock);
    let remote = driver.settings.window.remote.as_ref();
    if remote.is_some_and(|remote| !remote.gets_sessions) {
        return Err(Failure::new(
            Code::Refused,
            "A saved state may hold a login, which a remote browser is not given.",
            "The user trusts that browser with it by --share-sessions.",
        ));
    }
    let bounds = &driver.gate.bounds;
    let may_open =
        |origin: &String| Url::parse(origin).is_ok_and(|u| bounds.admit(&u, true).is_ok());
    state.storage.retain(|origin, _| may_open(origin));
    secrets_of(&state)
        .filter_map(|value| Secret::new(&value))
        .for_each(|secret| hide(&secret));

    let tab = driver.tab();
    // A page that stayed would go on writing.
    tab.page.start_afresh().await?;
    for (origin, wanted) in &state.storage {
        let Storage { local, session, .. } = tab.page.storage_of(origin).await?;
        let local = replacing(&local, &wanted.local, &lock);
        let session = replacing(&session, &wanted.session, &lock);
        tab.store(origin, &local, &session).await?;
    }
    tab.page.start_afresh().await?;
    let (kept, gone): (Vec<Cookie>, _) = tab
        .cookies()
        .await?
        .into_iter()
        .partition(|one| lock.holds_cookie(one));
    for cookie in &gone {
        tab.delete_cookie(cookie).await?;
    }
    let now = crate::egress::now();
    let shadows = |cookie: &Cookie| kept.iter().any(|own| own.name == cookie.name);
    state
        .cookies
        .retain(|cookie| !cookie.has_expired(now) && !shadows(cookie));
    for cookie in &state.cookies {
        tab.page.set_cookie(cookie).await?;
    }
    let pane = driver.pane_mut();
    (pane.step, pane.barrier) = (None, None);
    let (size, rest) = (size(&state), left_alone(held));
    Ok(format!(
        "Restored {size}.{rest} The tab is blank: open a page."
    ))
}

pub fn forget(driver: &Driver, name: &StateName) -> Result<String, Failure> {
    match driver.settings.home.forget_state(name).map_err(unstored)? {
        true => Ok(format!("Deleted the state {}.", name.as_str())),
        false => Err(unknown(driver, name)),
    }
}

/// Returns how many cookies and items were dropped.
fn drop_held(state: &mut State, lock: &Lock) -> usize {
    let before = state.cookies.len() + items(state).count();
    state.cookies.retain(|cookie| !lock.holds_cookie(cookie));
    for Storage { local, session, .. } in state.storage.values_mut() {
        for area in [local, session] {
            area.retain(|key, value| !lock.holds_item(key, value));
        }
    }
    before - state.cookies.len() - items(state).count()
}

/// The changes that turn what an area has into what is wanted, apart from what the lock holds.
fn replacing(
    has: &BTreeMap<String, String>,
    wanted: &BTreeMap<String, String>,
    lock: &Lock,
) -> Items {
    let is_free = |key: &&String| has.get(*key).is_none_or(|old| !lock.holds_item(key, old));
    let keys = has.keys().chain(wanted.keys()).filter(is_free);
    keys.map(|key| (key.clone(), wanted.get(key).cloned()))
        .collect()
}

fn secrets_of(state: &State) -> impl Iterator<Item = String> {
    let cookies = state.cookies.iter().filter(|cookie| cookie.is_secret());
    let cookies = cookies.flat_map(|cookie| [cookie.value.clone(), cookie.decoded()]);
    cookies.chain(items(state).flat_map(|(key, value)| secrets_in_item(key, value)))
}

fn items(state: &State) -> impl Iterator<Item = (&String, &String)> {
    let all = state.storage.values();
    all.flat_map(|storage| storage.local.iter().chain(&storage.session))
}

fn size(state: &State) -> String {
    let (cookies, origins) = (state.cookies.len(), state.storage.len());
    let items = count(items(state).count(), "item");
    format!(
        "{}, and {items} of {}",
        count(cookies, "cookie"),
        count(origins, "origin")
    )
}

fn unknown(driver: &Driver, name: &StateName) -> Failure {
    let names = driver.settings.home.state_names();
    let suggestion = match names.is_empty() {
        true => "Save one first.".to_owned(),
        false => suggest(name.as_str(), names.iter().map(String::as_str)),
    };
    invalid(
        format!("There is no saved state {}.", name.as_str()),
        suggestion,
    )
}

const MOST_STATES: usize = 50;
const LARGEST_STATE: usize = 16 << 20;
