//! Starting a browser that is steered call by call, and opening its tabs.

use std::path::PathBuf;
use std::sync::Arc;

use chromiumoxide_cdp::cdp::browser_protocol::browser::{
    SetDownloadBehaviorBehavior, SetDownloadBehaviorParams,
};

use super::events::Events;
use super::live::{Tab, WindowState};
use super::process::{Face, skip_password_check};
use super::system;
use super::{Browser, Error, Page, Remote, Screen};
use crate::egress::Proxy;
use crate::outcome::failure::Failure;

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Engine {
    Chromium,
    Firefox,
}

pub struct Steering {
    pub engine: Engine,
    pub is_headed: bool,
    /// A folder that keeps cookies and storage from one run to the next.
    pub profile: Option<PathBuf>,
    pub remote: Option<Remote>,
}

impl Browser {
    /// Unlike [`Self::launch`], this leaves popups, dialogs and downloads to the caller.
    pub async fn steered(
        proxy: &Proxy,
        screen: &Screen,
        how: &Steering,
    ) -> Result<(Self, Arc<WindowState>), Failure> {
        let face = if how.is_headed {
            Face::Window
        } else {
            Face::Headless
        };
        let program = match how.engine {
            _ if how.remote.is_some() => None,
            Engine::Chromium => system::find().ok(),
            Engine::Firefox => system::find_firefox().ok(),
        };
        let mut profile = face
            .profile_for(program.as_deref())
            .map_err(|error| match error {
                Error::NoDisplay => Failure {
                    suggestion: "The user starts the server without --headed.".to_owned(),
                    ..error.into()
                },
                error => error.into(),
            })?;
        if let Some(folder) = &how.profile {
            let kept = profile.keep_data_in(folder);
            let kept = kept.and_then(|()| skip_password_check(folder));
            kept.map_err(|error| Error::Profile(folder.clone(), error.to_string()))?;
        }
        let window_state = Arc::new(WindowState::new(profile.path().join("downloads")));
        let events = Events::new(Arc::clone(&screen.ledger), Some(Arc::clone(&window_state)));
        if let Some(remote) = &how.remote {
            let browser = Self::join(remote, proxy, events, Some(profile)).await?;
            return Ok((browser, window_state));
        }
        let browser = match how.engine {
            Engine::Chromium => Self::start(proxy, events, face, profile).await?,
            Engine::Firefox => Self::start_firefox(proxy, events, how.is_headed, profile).await?,
        };
        let downloads = SetDownloadBehaviorParams {
            download_path: Some(window_state.staging.to_string_lossy().into_owned()),
            events_enabled: Some(true),
            ..SetDownloadBehaviorParams::new(SetDownloadBehaviorBehavior::AllowAndName)
        };
        browser.session.run(downloads).await?;
        Ok((browser, window_state))
    }

    /// Opens a blank tab in a steered browser, logged in if the proxy's egress has a session.
    pub async fn tab(&self) -> Result<Tab, Error> {
        let tab = self
            .adopt(&self.new_target().await?)
            .ok_or(Error::Crashed)?;
        tab.page.ready().await?;
        tab.page.log_in(&self.keyring).await?;
        Ok(tab)
    }

    /// Takes charge of a tab that is open. Dropping the result closes it.
    pub fn adopt(&self, target: &str) -> Option<Tab> {
        let (window_state, (session, activity)) = self
            .events
            .window_state
            .clone()
            .zip(self.events.page(target))?;
        let mut page = Page::new(self.session.child(&session), target.to_owned(), activity);
        page.ledger = Arc::clone(&self.events.ledger);
        page.window_state = Some(Arc::clone(&window_state));
        Some(Tab::new(page, window_state, Arc::clone(&self.events)))
    }
}
