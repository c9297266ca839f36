//! A browser that runs elsewhere, of which wma uses one context. `docs/browser-tools.md` has the rules.

mod check;
mod courier;
mod endpoint;
mod link;
mod webdriver;

use std::sync::Arc;

use chromiumoxide_cdp::cdp::browser_protocol::browser::{
    SetDownloadBehaviorBehavior, SetDownloadBehaviorParams,
};
use chromiumoxide_cdp::cdp::browser_protocol::target::{
    CreateBrowserContextParams, SetDiscoverTargetsParams,
};
use serde::Deserialize;

pub use courier::Courier;
pub use endpoint::Endpoint;
pub use link::Link;

use super::cdp::Session;
use super::events::{Events, only};
use super::launch::{Host, learn_agent};
use super::profile::Profile;
use super::{Browser, Error, Screen};
use crate::egress::{self, Keyring, Proxy};

/// What the user said of a remote browser.
#[derive(Clone)]
pub struct Remote {
    pub endpoint: Endpoint,
    pub network: egress::Settings,
    /// What wma cannot relay may leave by the browser's own network.
    pub is_unguarded: bool,
    pub gets_sessions: bool,
}

impl Browser {
    /// As [`Self::launch`], in a remote browser.
    pub async fn reach(remote: &Remote, proxy: &Proxy, screen: &Screen) -> Result<Self, Error> {
        let events = Events::new(Arc::clone(&screen.ledger), None);
        Self::join(remote, proxy, events, None).await
    }

    /// `folder` is kept for as long as the browser is.
    pub(super) async fn join(
        remote: &Remote,
        proxy: &Proxy,
        events: Events,
        folder: Option<Profile>,
    ) -> Result<Self, Error> {
        remote.admit(proxy.keyring())?;
        let courier = Courier::new(proxy.relay(), !remote.is_unguarded);
        let events = Arc::new(events.relayed_by(courier));
        let handler = Arc::clone(&events);
        let on_event = move |session: &Session, method: &str, params| {
            handler.handle(session, method, params);
        };
        let (link, session) = Link::open(remote, on_event).await?;
        let browser = Self {
            session,
            events,
            keyring: proxy.keyring().clone(),
            host: Host::Remote {
                link,
                _folder: folder,
            },
        };
        let prepared = browser.make_context(remote).await;
        prepared.map_err(|error| remote.endpoint.failure("gave wma no context", &error))?;
        if !remote.is_unguarded {
            check::no_way_out(&browser, proxy).await?;
        }
        Ok(browser)
    }

    async fn make_context(&self, remote: &Remote) -> Result<(), Error> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Created {
            browser_context_id: String,
        }
        let session = &self.session;
        learn_agent(session, &self.keyring, &self.events.user_agent).await?;
        let guarded = |setting: &str| (!remote.is_unguarded).then(|| setting.to_owned());
        let context = CreateBrowserContextParams {
            dispose_on_detach: Some(true),
            proxy_server: guarded(DEAD_PROXY),
            proxy_bypass_list: guarded("<-loopback>"),
            ..Default::default()
        };
        session.confine(session.ask::<Created>(context).await?.browser_context_id);
        let no_downloads = SetDownloadBehaviorParams {
            browser_context_id: session.context(),
            ..SetDownloadBehaviorParams::new(SetDownloadBehaviorBehavior::Deny)
        };
        session.run(no_downloads).await?;
        // Attaching automatically would take in, and pause, the tabs of every context.
        let discover = SetDiscoverTargetsParams {
            filter: Some(only(&["page"])),
            ..SetDiscoverTargetsParams::new(true)
        };
        session.run(discover).await
    }
}

impl Remote {
    /// Refuses a browser that would be given a session without the user's leave.
    pub(super) fn admit(&self, keyring: &Keyring) -> Result<(), Error> {
        match self.gets_sessions || keyring.session().is_none() {
            true => Ok(()),
            false => Err(Error::SessionKept),
        }
    }
}

/// Nothing can listen on port 0.
const DEAD_PROXY: &str = "http://127.0.0.1:0";
