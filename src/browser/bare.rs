//! A visible browser with no debugger, for sites that refuse a login under one. What it was left
//! with is read afterwards, by starting its profile again with none of its pages let through.

use std::fs::File;
use std::time::{Duration, Instant};

use url::Url;

use super::launch::own_agent;
use super::probe::check_policies;
use super::process::{Face, Process, last_words, not_started};
use super::profile::Profile;
use super::system::{self, Unwatched};
use super::window::Watching;
use super::{Error, Screen, Window};
use crate::egress::Proxy;

/// Dropping it ends the browser and removes its profile.
pub struct Bare {
    pub user_agent: String,
    process: Unwatched,
    profile: Profile,
    log: File,
    /// Being asked twice would end it before it has saved anything.
    was_asked_to_close: bool,
}

impl Bare {
    pub async fn show(proxy: &Proxy, url: &Url) -> Result<Self, Error> {
        let (program, profile) = (system::find()?, Face::Bare.profile()?);
        check_policies().await?;
        let log = tempfile::tempfile().map_err(not_started)?;
        let mut arguments = Face::Bare.command_line(proxy, profile.path());
        let user_agent = visible_agent(proxy).await?;
        arguments.extend([format!("--user-agent={user_agent}"), url.to_string()]);
        let errors = log.try_clone().map_err(not_started)?;
        let process = Unwatched::spawn(&program, &arguments, profile.path(), errors);
        Ok(Self {
            user_agent,
            process: process.map_err(not_started)?,
            profile,
            log,
            was_asked_to_close: false,
        })
    }

    /// Returns when the person has closed the browser. On macOS it outlives its last window, so it is
    /// asked to close once its tabs have gone.
    pub async fn closed(&mut self) {
        let mut last_tab_seen = None;
        while tokio::time::timeout(TAB_POLL, self.ended()).await.is_err() {
            match self.process.has_tabs().await {
                Some(true) => last_tab_seen = Some(Instant::now()),
                Some(false) if last_tab_seen.is_some_and(|seen| seen.elapsed() > GRACE) => {
                    self.ask_to_close();
                }
                _ => {}
            }
        }
    }

    async fn ended(&mut self) {
        while self.process.is_running() {
            tokio::time::sleep(POLL).await;
        }
    }

    fn ask_to_close(&mut self) {
        if !std::mem::replace(&mut self.was_asked_to_close, true) {
            self.process.ask_to_close();
        }
    }

    /// Why it ended before showing anything.
    pub fn failure(&mut self) -> Error {
        last_words(&mut self.log, "it closed at once")
    }

    /// Closes the browser as its menu would, so that it saves its tabs, and opens them again
    /// out of sight.
    pub async fn reopen(mut self, proxy: &Proxy, screen: &Screen) -> Result<Window, Error> {
        // What a page stored in the last moment is otherwise lost.
        let _ = tokio::time::timeout(GRACE, self.ended()).await;
        self.ask_to_close();
        let closed = tokio::time::timeout(SLOWEST_EXIT, self.ended()).await;
        closed.or(Err(Error::Timeout))?;
        drop(self.process);
        let watching = Watching::default();
        Window::start(proxy, screen, watching, Face::Restored, self.profile).await
    }
}

/// Only a debugger can ask a browser for its user agent, so a headless one is started for that.
async fn visible_agent(proxy: &Proxy) -> Result<String, Error> {
    let face = Face::Headless;
    let (mut process, session) = Process::spawn(proxy, face, face.profile()?, |_, _, _| {})?;
    let agent = own_agent(&session).await;
    let agent = agent.map_err(|error| process.explain(&error))?;
    Ok(agent.replace("Headless", ""))
}

const GRACE: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_millis(100);
const TAB_POLL: Duration = Duration::from_millis(500);
const SLOWEST_EXIT: Duration = Duration::from_secs(60);
