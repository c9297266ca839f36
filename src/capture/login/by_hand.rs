//! A login by a person, in a browser that talks to the site itself and has no debugger.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use url::Url;

use super::{Error, try_out};
use crate::browser::{Bare, Screen, Window};
use crate::capture::passage::{Closed, Passage};
use crate::egress::{Egress, Proxy};
use crate::secrets::Session;

/// Shows the URL until the person closes the browser, or `done` completes.
pub async fn by_hand(
    egress: &Egress,
    url: &Url,
    done: impl Future<Output = ()>,
) -> Result<Session, Error> {
    let passage = Arc::new(Passage::default());
    let tunnel = Proxy::tunnelling(egress.clone(), passage.clone()).await?;
    let mut bare = Bare::show(&tunnel, url)?;
    tokio::select! {
        () = bare.closed() => if passage.origins().is_empty() {
            return Err(bare.failure().into());
        },
        () = done => {}
    }
    let closed = Proxy::start(egress.clone(), Arc::new(Closed)).await?;
    let window = bare.reopen(&closed, &Screen::new(egress.clone())).await?;
    drop(tunnel);
    let (session, landing) = harvest(&window, url, passage.origins()).await?;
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
    let restored = async {
        while !window.is_open() {
            tokio::time::sleep(POLL).await;
        }
    };
    let _ = tokio::time::timeout(SLOWEST_RESTORE, restored).await;
    let (mut session, mut landing) = (Session::new(url), None);
    let tabs = window.tabs();
    let blank = window.new_tab().await?;
    for site in reached.iter().chain([url]) {
        if session.is_kin(site) {
            let origin = site.origin().ascii_serialization();
            session.take_storage(&origin, blank.storage_of(&origin).await?);
        }
    }
    // Only the tab itself has its sessionStorage.
    for tab in tabs {
        let Some(address) = tab.address().await?.filter(|at| session.is_kin(at)) else {
            continue;
        };
        let origin = address.origin().ascii_serialization();
        let mut storage = tab.storage_of(&origin).await?;
        let known = session.storage.remove(&origin).unwrap_or_default();
        storage.session.extend(known.session);
        session.take_storage(&origin, storage);
        session.homes.insert(origin);
        landing = Some(address);
    }
    session.take_cookies(window.cookies().await?);
    Ok((session, landing))
}

const POLL: Duration = Duration::from_millis(50);
const SLOWEST_RESTORE: Duration = Duration::from_secs(10);
