//! A running live browser: its tabs, and what was last seen in each.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use url::Url;

use super::Settings;
use super::caps::network::Archive;
use super::catalog::invalid;
use super::files::Saved;
use super::gate::LiveGate;
use crate::browser::live::{Line, Tab, WindowState};
use crate::browser::{Browser, Screen};
use crate::egress::{Egress, Proxy};
use crate::extract::barrier::Barrier;
use crate::outcome::failure::{Code, Failure};
use crate::store::SessionFile;

pub struct Driver {
    pub settings: Arc<Settings>,
    /// Never empty.
    pub panes: Vec<Pane>,
    pub current: usize,
    pub window_state: Arc<WindowState>,
    pub gate: Arc<LiveGate>,
    pub egress: Egress,
    /// The session that it was started with.
    pub session: Option<SessionFile>,
    /// The grants that it was started with.
    pub grants: String,
    /// For each origin, how long its recording was when the workbench last took it.
    pub told: HashMap<String, (usize, usize)>,
    /// Each download that has been reported, once it has ended.
    pub saved: Vec<Option<Saved>>,
    /// The values of the cookies that the agent set, which need not be kept from it.
    pub given_cookies: HashSet<String>,
    pub browser: Browser,
    _proxy: Proxy,
}

/// A tab, and what is remembered of it.
pub struct Pane {
    pub tab: Tab,
    /// What the last report was made from: how many documents, the address, and the lines.
    pub seen: (usize, String, Vec<Line>),
    /// The recorded step that left the page as it is.
    pub step: Option<usize>,
    /// The count of documents at which a form that is not a search was touched.
    pub form_in: Option<usize>,
    pub barrier: Option<Barrier>,
    /// The number of its document's first request.
    pub mark: usize,
}

impl Driver {
    pub async fn launch(
        settings: Arc<Settings>,
        session: Option<SessionFile>,
    ) -> Result<Self, Failure> {
        let sites = settings.sites();
        let granted = sites.iter().flat_map(|site| &site.local);
        let grants = granted.chain(&settings.local).cloned().collect();
        let egress = Egress::new(grants, &settings.network)?;
        let mut bounds = settings.bounds();
        if let Some(file) = &session {
            egress
                .keyring()
                .open(file.clone())
                .map_err(super::unstored)?;
            bounds.homes = super::homes(&sites);
        }
        let mut screen = Screen::new(egress.clone());
        if session.is_none() || settings.allows_writes {
            screen = screen.sending_writes();
        }
        let gate = Arc::new(LiveGate::new(
            egress.clone(),
            screen,
            bounds,
            Archive::for_groups(&settings.groups),
            settings.most_navigations,
        ));
        let proxy = Proxy::start(egress.clone(), gate.clone()).await?;
        let (browser, window_state) =
            Browser::steered(&proxy, &gate.screen, &settings.window).await?;
        Ok(Self {
            panes: vec![Pane::new(browser.tab().await?, 0)],
            current: 0,
            grants: settings.grants(),
            told: HashMap::new(),
            settings,
            window_state,
            gate,
            egress,
            session,
            saved: Vec::new(),
            given_cookies: HashSet::new(),
            browser,
            _proxy: proxy,
        })
    }

    pub fn pane(&self) -> &Pane {
        &self.panes[self.current]
    }

    pub fn pane_mut(&mut self) -> &mut Pane {
        &mut self.panes[self.current]
    }

    pub fn tab(&self) -> &Tab {
        &self.pane().tab
    }

    pub fn is_closed(&self) -> bool {
        !self
            .window_state
            .tabs()
            .iter()
            .any(|id| id == self.tab().id())
    }

    /// Takes in the tabs that pages have opened and closed, and says what became of the current one.
    pub async fn follow_tabs(
        &mut self,
        mark: usize,
        may_switch: bool,
    ) -> Result<Option<String>, Failure> {
        let (open, was) = (self.window_state.tabs(), self.tab().id().to_owned());
        let known = self.panes.len();
        let step = self.pane().step;
        for id in &open {
            if self.panes.iter().all(|pane| pane.tab.id() != id)
                && let Some(tab) = self.browser.adopt(id)
            {
                self.panes.push(Pane {
                    step,
                    ..Pane::new(tab, mark)
                });
            }
        }
        let is_new = self.panes.len() > known;
        if open.is_empty() {
            self.panes = vec![Pane::new(self.browser.tab().await?, mark)];
        } else if self
            .panes
            .iter()
            .any(|pane| open.iter().any(|id| id == pane.tab.id()))
        {
            self.panes
                .retain(|pane| open.iter().any(|id| id == pane.tab.id()));
        }
        let last = self.panes.len() - 1;
        let stays = self.panes.iter().position(|pane| pane.tab.id() == was);
        let (index, note) = match stays {
            Some(_) if is_new && may_switch => (
                last,
                format!("Tab {last} opened, and is now the current one."),
            ),
            Some(index) if is_new => (index, format!("The page opened tab {last}.")),
            Some(index) => (index, String::new()),
            None => (
                last,
                format!("The tab closed. Tab {last} is now the current one."),
            ),
        };
        self.current = index;
        if stays != Some(index) {
            self.tab().show();
        }
        Ok(Some(note).filter(|note| !note.is_empty()))
    }

    pub async fn new_tab(&mut self) -> Result<(), Failure> {
        if self.window_state.is_full() {
            let message = "No more tabs can be opened.";
            return Err(Failure::new(
                Code::Refused,
                message,
                "Close one with browser_tabs.",
            ));
        }
        let tab = self.browser.tab().await?;
        self.panes.push(Pane::new(tab, self.gate.mark()));
        self.select(self.panes.len() - 1)
    }

    pub fn select(&mut self, index: usize) -> Result<(), Failure> {
        self.current = self.checked(index)?;
        self.tab().show();
        Ok(())
    }

    /// The last tab gives way to an empty one.
    pub async fn close_tab(&mut self, index: usize) -> Result<(), Failure> {
        self.checked(index)?;
        if self.panes.len() == 1 {
            self.new_tab().await?;
        }
        self.window_state.closed(self.panes.remove(index).tab.id());
        let current = self.current - usize::from(self.current > index);
        self.select(current.min(self.panes.len() - 1))
    }

    pub async fn list_tabs(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for (index, pane) in self.panes.iter().enumerate() {
            let (url, title) = pane.tab.heading().await.unwrap_or_default();
            let mark = if index == self.current {
                " (current)"
            } else {
                ""
            };
            lines.push(format!(
                "{index}{mark}: {} {}",
                super::quoted(&title),
                super::shown_url(&url)
            ));
        }
        lines
    }

    /// Whether the URL belongs to a session other than the one in use.
    pub fn is_stranger_to(&self, url: &Url) -> bool {
        let wanted = self.settings.session_serving(url).map(|file| file.origin);
        wanted.is_some() && wanted.as_ref() != self.session.as_ref().map(|file| &file.origin)
    }

    fn checked(&self, index: usize) -> Result<usize, Failure> {
        let last = self.panes.len() - 1;
        let missing = || {
            invalid(
                format!("There is no tab {index}."),
                format!("Use an index from 0 to {last}."),
            )
        };
        (index <= last).then_some(index).ok_or_else(missing)
    }
}

impl Pane {
    fn new(tab: Tab, mark: usize) -> Self {
        Self {
            tab,
            seen: Default::default(),
            step: None,
            form_in: None,
            barrier: None,
            mark,
        }
    }
}
