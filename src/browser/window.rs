//! A browser whose tabs, popups and dialogs are a person's. wma only looks on.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use chromiumoxide_cdp::cdp::browser_protocol::emulation::SetUserAgentOverrideParams;
use chromiumoxide_cdp::cdp::browser_protocol::fetch::ContinueRequestParams;
use chromiumoxide_cdp::cdp::browser_protocol::network::{
    self, SetBypassServiceWorkerParams, SetCacheDisabledParams,
};
use chromiumoxide_cdp::cdp::browser_protocol::page;
use chromiumoxide_cdp::cdp::browser_protocol::target::CreateTargetParams;
use chromiumoxide_cdp::cdp::js_protocol::runtime::{
    self, AddBindingParams, RunIfWaitingForDebuggerParams,
};
use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::Value;
use url::Url;

use super::cdp::Session;
use super::credentials::{all_cookies, answer_blank};
use super::events::auto_attach;
use super::launch::{identify, prepare};
use super::overhear::Overhearer;
use super::page::{WORLD, isolated};
use super::probe::check_policies;
use super::process::{Face, Process};
use super::profile::Profile;
use super::{Error, Ledger, Page, Screen, lock};
use crate::egress::{Gate, Keyring, Proxy};
use crate::secrets::Cookie;

/// Hears of a person's doings before any request that they cause is let go.
pub trait Onlooker: Send + Sync + 'static {
    /// One of wma's page scripts called `wmaReport` with this text.
    fn reported(&self, tab: &str, report: &str);

    /// A tab loads a page that the page in it did not ask for: an address was typed, say.
    fn navigates(&self, tab: &str, url: &Url);
}

/// What to do in each tab.
#[derive(Default)]
pub struct Watching {
    pub scripts: &'static [&'static str],
    pub onlooker: Option<Arc<dyn Onlooker>>,
    /// Is shown the traffic as the browser reports it, for when the proxy cannot see it.
    pub overhearer: Option<Arc<dyn Gate>>,
}

/// Dropping it ends the browser and removes its profile.
pub struct Window {
    session: Session,
    tabs: Arc<Tabs>,
    keyring: Keyring,
    _process: Process,
}

struct Tabs {
    ledger: Arc<Ledger>,
    watching: Watching,
    overhearer: Option<Overhearer>,
    user_agent: OnceLock<String>,
    /// By target, the oldest first.
    open: Mutex<IndexMap<String, Arc<Page>>>,
    /// For each tab, whether its page has asked for the load that comes next.
    asked: Mutex<HashMap<String, bool>>,
}

/// The members that are read, of all the events that are read.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Event {
    session_id: String,
    target_info: Value,
    request_id: String,
    redirected_request_id: Option<String>,
    request: Value,
    resource_type: String,
    frame_id: String,
    payload: String,
}

impl Window {
    /// Starts a visible browser, with no tab yet.
    pub async fn show(proxy: &Proxy, screen: &Screen, watching: Watching) -> Result<Self, Error> {
        let profile = Face::Window.profile()?;
        check_policies().await?;
        Self::start(proxy, screen, watching, Face::Window, profile).await
    }

    /// Opens a tab at the URL, logged in if the proxy's egress has a session.
    pub async fn open(&self, url: &Url) -> Result<(), Error> {
        let tab = self.new_tab().await?;
        tab.log_in(&self.keyring).await?;
        tab.open(url).await
    }

    pub async fn new_tab(&self) -> Result<Arc<Page>, Error> {
        let blank = CreateTargetParams::new("about:blank");
        let created: Value = self.session.ask(blank).await?;
        let tab = created["targetId"].as_str().and_then(|id| self.tab(id));
        let tab = tab.ok_or(Error::Crashed)?;
        // A load that overtook the tab's setting up would run without wma's scripts.
        tab.session.run(page::EnableParams::default()).await?;
        Ok(tab)
    }

    pub fn tab(&self, id: &str) -> Option<Arc<Page>> {
        lock(&self.tabs.open).get(id).cloned()
    }

    pub fn tabs(&self) -> Vec<Arc<Page>> {
        lock(&self.tabs.open).values().cloned().collect()
    }

    pub fn is_open(&self) -> bool {
        self.session.is_open() && !lock(&self.tabs.open).is_empty()
    }

    pub async fn cookies(&self) -> Result<Vec<Cookie>, Error> {
        all_cookies(&self.session).await
    }

    pub(super) async fn start(
        proxy: &Proxy,
        screen: &Screen,
        mut watching: Watching,
        face: Face,
        profile: Profile,
    ) -> Result<Self, Error> {
        let keyring = proxy.keyring().clone();
        let overhearer = watching.overhearer.take();
        let tabs = Arc::new(Tabs {
            ledger: Arc::clone(&screen.ledger),
            overhearer: overhearer.map(|gate| Overhearer::new(gate, keyring.clone())),
            watching,
            user_agent: OnceLock::new(),
            open: Mutex::default(),
            asked: Mutex::default(),
        });
        let handler = Arc::clone(&tabs);
        let on_event = move |session: &Session, method: &str, params| {
            handler.handle(session, method, params);
        };
        let (mut process, session) = Process::spawn(proxy, face, profile, on_event)?;
        let prepared = async {
            prepare(&session, &keyring, &tabs.user_agent).await?;
            identify(&keyring, &tabs.user_agent);
            match tabs.overhearer {
                Some(_) => session.run(Overhearer::interest()).await,
                None => Ok(()),
            }
        };
        prepared.await.map_err(|error| process.explain(&error))?;
        Ok(Self {
            session,
            tabs,
            keyring,
            _process: process,
        })
    }
}

impl Tabs {
    fn handle(&self, session: &Session, method: &str, params: Value) {
        let Ok(event) = Event::deserialize(&params) else {
            return;
        };
        match method {
            "Fetch.requestPaused" => self.let_go(session, &event, params),
            "Target.attachedToTarget" => self.attach(session.child(&event.session_id), &event),
            "Target.detachedFromTarget" => {
                let is_gone = |page: &Page| page.session.id() == Some(&event.session_id);
                lock(&self.open).retain(|_, page| !is_gone(page));
            }
            "Page.frameRequestedNavigation" => {
                let mut asked = lock(&self.asked);
                asked
                    .entry(event.frame_id)
                    .and_modify(|asked| *asked = true);
            }
            "Runtime.bindingCalled" => {
                if let Some((onlooker, tab)) = self.watching.onlooker.as_ref().zip(self.id(session))
                {
                    onlooker.reported(&tab, &event.payload);
                }
            }
            _ => {}
        }
    }

    fn id(&self, session: &Session) -> Option<String> {
        let open = lock(&self.open);
        let found = open
            .iter()
            .find(|(_, tab)| tab.session.id() == session.id());
        found.map(|(id, _)| id.clone())
    }

    fn let_go(&self, session: &Session, event: &Event, params: Value) {
        let url = event.request["url"].as_str().unwrap_or_default();
        if answer_blank(session, &event.request_id, url) {
            return;
        }
        if let Ok(url) = Url::parse(url).as_ref()
            && !Overhearer::is_answer(&params)
        {
            let is_top = lock(&self.open).contains_key(&event.frame_id);
            self.ledger.announce(url, &event.resource_type, is_top);
            let is_load = is_top && event.resource_type == "Document";
            if is_load
                && event.redirected_request_id.is_none()
                && lock(&self.asked).insert(event.frame_id.clone(), false) == Some(false)
                && event.request["method"] == "GET"
                && let Some(onlooker) = &self.watching.onlooker
            {
                onlooker.navigates(&event.frame_id, url);
            }
        }
        match &self.overhearer {
            Some(overhearer) => overhearer.hear(session, params),
            None => session.send(ContinueRequestParams::new(event.request_id.clone())),
        }
    }

    fn attach(&self, session: Session, event: &Event) {
        session.send(network::EnableParams::default());
        session.send(SetBypassServiceWorkerParams::new(true));
        if self.overhearer.is_some() {
            session.send(SetCacheDisabledParams::new(true));
        }
        if let Some(agent) = self.user_agent.get() {
            session.send(SetUserAgentOverrideParams::new(agent));
        }
        let target = event.target_info["targetId"].as_str().unwrap_or_default();
        session.send(auto_attach(&["iframe"]));
        if event.target_info["type"] == "page" {
            session.send(page::EnableParams::default());
            session.send(runtime::EnableParams::default());
            session.send(AddBindingParams {
                execution_context_name: Some(WORLD.to_owned()),
                ..AddBindingParams::new("wmaReport")
            });
            session.send(page::AddScriptToEvaluateOnNewDocumentParams {
                run_immediately: Some(true),
                ..isolated(self.watching.scripts)
            });
            let page = Page::new(session.clone(), target.to_owned(), Arc::default());
            lock(&self.open).insert(target.to_owned(), Arc::new(page));
            lock(&self.asked).insert(target.to_owned(), false);
        }
        session.send(RunIfWaitingForDebuggerParams::default());
    }
}
