//! A login by a person, in a browser that talks to the site itself and has no debugger.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use url::Url;

use super::{Error, try_out};
use crate::browser::{Bare, Screen, Window};
use crate::capture::open_gate::{Closed, OpenGate};
use crate::egress::{Egress, Proxy};
use crate::secrets::{Session, Storage};

/// Shows the URL until the person closes the browser, or `done` completes.
pub async fn by_hand(
    egress: &Egress,
    url: &Url,
    done: impl Future<Output = ()>,
) -> Result<Session, Error> {
    let open_gate = Arc::new(OpenGate::default());
    let tunnel = Proxy::tunnelling(egress.clone(), open_gate.clone()).await?;
    let mut bare = Bare::show(&tunnel, url).await?;
    let user_agent = bare.user_agent.clone();
    tokio::select! {
        () = bare.closed() => if open_gate.origins().is_empty() {
            return Err(bare.failure().into());
        },
        () = done => {}
    }
    let closed = Proxy::start(egress.clone(), Arc::new(Closed)).await?;
    let window = bare.reopen(&closed, &Screen::new(egress.clone())).await?;
    drop(tunnel);
    let (mut session, landing) = harvest(&window, url, open_gate.origins()).await?;
    session.identify(&user_agent);
    drop((window, closed));
    if session.is_empty() {
        return Err(Error::NothingKept);
    }
    try_out(egress, url, landing.as_ref(), session).await
}

/// The session, and the last page of the site that was open.
async fn harvest(
    window: &Window,
    url: &Url,
    reached: BTreeSet<Url>,
) -> Result<(Session, Option<Url>), Error> {
    let (mut session, mut landing) = (Session::new(url), None);
    let _ = tokio::time::timeout(SLOWEST_RESTORE, restored(window)).await;
    let mut tabs = window.tabs();
    for tab in &tabs {
        let address = tab.address().await?;
        landing = address.filter(|at| session.is_same_site(at)).or(landing);
        let history = tab.history().await.unwrap_or_default();
        session.providers.extend(providers(&session, &history));
    }
    if tabs.is_empty() {
        tabs.push(window.new_tab().await?);
    }
    let origin_of = |url: &Url| url.origin().ascii_serialization();
    session.homes.extend(landing.iter().map(origin_of));
    session.providers = &session.providers - &session.homes;
    let sites = reached.iter().filter(|site| session.is_same_site(site));
    for origin in sites.map(origin_of).collect::<Vec<_>>() {
        let mut storage = Storage::default();
        // Each tab has a sessionStorage of its own.
        for tab in &tabs {
            let of_tab = tab.storage_of(&origin).await?;
            storage.local.extend(of_tab.local);
            storage.session.extend(of_tab.session);
            storage.indexed.extend(of_tab.indexed);
        }
        session.take_storage(&origin, storage);
    }
    session.take_cookies(window.cookies().await?);
    Ok((session, landing))
}

/// The other origins whose pages led on to the site, with no address typed on the way.
fn providers(session: &Session, history: &[(Url, bool)]) -> BTreeSet<String> {
    let (mut found, mut way, mut has_left) = (BTreeSet::new(), Vec::new(), false);
    for (at, (url, was_chosen)) in history.iter().enumerate() {
        has_left |= *was_chosen && at > 0;
        way.push(url.origin().ascii_serialization());
        if session.is_same_site(url) {
            found.extend(
                way.drain(..)
                    .filter(|origin| !has_left && origin.starts_with("http")),
            );
            has_left = false;
        }
    }
    found
}

/// Returns once a tab has its address back.
async fn restored(window: &Window) {
    loop {
        for tab in window.tabs() {
            if matches!(tab.address().await, Ok(Some(at)) if at.scheme() != "about") {
                return;
            }
        }
        tokio::time::sleep(POLL).await;
    }
}

const POLL: Duration = Duration::from_millis(50);
const SLOWEST_RESTORE: Duration = Duration::from_secs(10);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_provider_is_on_the_way_back_to_the_site_and_a_typed_detour_is_not() {
        let page = |host: &str, typed| (Url::parse(&format!("https://{host}/")).unwrap(), typed);
        let history = [
            page("sso.test", true),
            page("site.test", false),
            page("mail.test", true),
            page("inbox.test", false),
            page("site.test", false),
            page("news.test", false),
        ];
        let session = Session::new(&history[1].0);
        let found = &providers(&session, &history) - &session.homes;
        assert_eq!(found, BTreeSet::from(["https://sso.test".to_owned()]));
    }
}
