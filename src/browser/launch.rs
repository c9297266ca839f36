//! Starting and stopping the browser.

use std::net::SocketAddr;
use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use chromiumoxide_cdp::cdp::browser_protocol::browser::{
    CloseParams, GetVersionParams, SetDownloadBehaviorBehavior, SetDownloadBehaviorParams,
};
use chromiumoxide_cdp::cdp::browser_protocol::fetch;
use chromiumoxide_cdp::cdp::browser_protocol::target::CreateTargetParams;
use serde::Deserialize;

use super::cdp::Session;
use super::events::{Events, auto_attach};
use super::firefox::Firefox;
use super::page::equip;
use super::probe::check_policies;
use super::process::{Face, Process};
use super::profile::Profile;
use super::remote::Link;
use super::system;
use super::{Error, Page, Screen};
use crate::egress::{Keyring, Proxy};

/// A running browser. Dropping it ends its processes and removes its profile, or, if it is remote,
/// its context.
pub struct Browser {
    pub(super) session: Session,
    pub(super) events: Arc<Events>,
    pub(super) keyring: Keyring,
    pub(super) host: Host,
}

pub(super) enum Host {
    Local(Process),
    Firefox {
        _running: Firefox,
    },
    Remote {
        link: Link,
        _folder: Option<Profile>,
    },
}

impl Browser {
    /// Starts a browser behind a proxy, whose gate is to ask `screen` about each request.
    pub async fn launch(proxy: &Proxy, screen: &Screen) -> Result<Self, Error> {
        let events = Events::new(Arc::clone(&screen.ledger), None);
        Self::start(proxy, events, Face::Headless, Face::Headless.profile()?).await
    }

    pub(super) async fn start(
        proxy: &Proxy,
        events: Events,
        face: Face,
        profile: Profile,
    ) -> Result<Self, Error> {
        check_policies().await?;
        Self::start_unchecked(proxy, events, face, profile).await
    }

    /// Only for finding out whether the browser uses the proxy.
    pub(super) async fn start_unchecked(
        proxy: &Proxy,
        events: Events,
        face: Face,
        profile: Profile,
    ) -> Result<Self, Error> {
        let events = Arc::new(events);
        let handler = Arc::clone(&events);
        let on_event = move |session: &Session, method: &str, params| {
            handler.handle(session, method, params);
        };
        let (mut process, session) = Process::spawn(proxy, face, profile, on_event)?;
        let prepared = prepare(&session, proxy.keyring(), &events.user_agent).await;
        prepared.map_err(|error| process.explain(&error))?;
        identify(proxy.keyring(), &events.user_agent);
        Ok(Self {
            session,
            events,
            host: Host::Local(process),
            keyring: proxy.keyring().clone(),
        })
    }

    /// Opens a blank page, logged in if the proxy's egress has a session.
    ///
    /// `scripts` define functions for [`Page::call`] in each of its documents.
    pub async fn page(&self, scripts: &[&str]) -> Result<Page, Error> {
        let page = self.blank_page(scripts).await?;
        page.log_in(&self.keyring).await?;
        Ok(page)
    }

    pub(super) async fn blank_page(&self, scripts: &[&str]) -> Result<Page, Error> {
        let target = self.new_target().await?;
        let (session, activity) = self.events.page(&target).ok_or(Error::Crashed)?;
        let mut page = Page::new(self.session.child(&session), target, activity);
        page.ledger = Arc::clone(&self.events.ledger);
        page.events = Arc::downgrade(&self.events);
        equip(&page.session, scripts);
        page.ready().await?;
        Ok(page)
    }

    pub(super) async fn new_target(&self) -> Result<String, Error> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Created {
            target_id: String,
        }
        if let Host::Remote { link, .. } = &self.host {
            link.remote.admit(&self.keyring)?;
        }
        let blank = CreateTargetParams {
            browser_context_id: self.session.context(),
            ..CreateTargetParams::new("about:blank")
        };
        let target = self.session.ask::<Created>(blank).await?.target_id;
        // wma attaches to a remote tab when it has heard of it.
        let asked = Instant::now();
        while self.events.page(&target).is_none() && asked.elapsed() < SLOWEST_ATTACHMENT {
            self.session.run(GetVersionParams::default()).await?;
        }
        Ok(target)
    }

    /// Asks it, since its pipe closes a moment after its end.
    pub async fn is_running(&self) -> bool {
        self.session.run(GetVersionParams::default()).await.is_ok()
    }

    /// Why it is not running.
    pub fn end(&self) -> Error {
        self.session.end()
    }

    /// Why Chromium's sandbox is off, if it is.
    pub fn unsandboxed() -> Option<&'static str> {
        if Self::is_sandbox_waived() {
            return Some("WMA_NO_SANDBOX is set");
        }
        system::is_root().then_some("wma is running as root")
    }

    pub(super) fn is_sandbox_waived() -> bool {
        std::env::var_os("WMA_NO_SANDBOX").is_some_and(|value| value == "1")
    }
}

impl Drop for Browser {
    /// A browser writes its cookies only now and then, so a kept profile needs an orderly end.
    fn drop(&mut self) {
        if matches!(&self.host, Host::Local(process) if process.keeps_data()) {
            self.session.send(CloseParams::default());
            let asked = Instant::now();
            while self.session.is_open() && asked.elapsed() < SLOWEST_EXIT {
                std::thread::sleep(Duration::from_millis(20));
            }
        }
    }
}

/// Has a new browser announce its requests and its tabs. `agent` gets the user agent for those.
pub(super) async fn prepare(
    session: &Session,
    keyring: &Keyring,
    agent: &OnceLock<String>,
) -> Result<(), Error> {
    learn_agent(session, keyring, agent).await?;
    let no_downloads = SetDownloadBehaviorParams::new(SetDownloadBehaviorBehavior::Deny);
    session.run(no_downloads).await?;
    session.run(fetch::EnableParams::default()).await?;
    session.run(auto_attach(&["page"])).await
}

/// The user agent is the session's, or else the browser's own.
pub(super) async fn learn_agent(
    session: &Session,
    keyring: &Keyring,
    agent: &OnceLock<String>,
) -> Result<(), Error> {
    let own = own_agent(session).await?;
    agent.get_or_init(|| keyring.user_agent().unwrap_or(own));
    Ok(())
}

/// The browser's own user agent, with wma's token.
pub(super) async fn own_agent(session: &Session) -> Result<String, Error> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Version {
        user_agent: String,
    }
    let Version { user_agent } = session.ask(GetVersionParams::default()).await?;
    Ok(format!("{user_agent} wma/{}", env!("CARGO_PKG_VERSION")))
}

/// Logins are made in this machine's Chromium, so a session with no user agent yet takes that one's.
pub(super) fn identify(keyring: &Keyring, agent: &OnceLock<String>) {
    if let Some(agent) = agent.get() {
        keyring.update(|session| session.identify(agent));
    }
}

pub(super) fn arguments(
    proxy: SocketAddr,
    pin: &str,
    profile: &Path,
    sandbox: bool,
) -> Vec<String> {
    let mut arguments = vec![
        format!("--user-data-dir={}", profile.display()),
        format!("--proxy-server=http://{proxy}"),
        format!(
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {}",
            proxy.ip()
        ),
        format!("--ignore-certificate-errors-spki-list={pin}"),
        "--remote-debugging-pipe".to_owned(),
        "--no-startup-window".to_owned(),
        // On Windows, Chrome under an administrator and Edge may start anew, without the pipe.
        "--do-not-de-elevate".to_owned(),
        "--edge-skip-compat-layer-relaunch".to_owned(),
    ];
    arguments.extend(switches(sandbox));
    arguments
}

/// What every browser is started with, also one that a grid starts.
pub(super) fn switches(sandbox: bool) -> Vec<String> {
    let mut all = vec![format!("--disable-features={}", FEATURES_OFF.join(","))];
    all.extend(SWITCHES.iter().map(|switch| (*switch).to_owned()));
    all.extend((!sandbox).then(|| "--no-sandbox".to_owned()));
    all
}

const SLOWEST_ATTACHMENT: Duration = Duration::from_secs(10);
const SLOWEST_EXIT: Duration = Duration::from_secs(10);

const SWITCHES: &[&str] = &[
    "--headless",
    "--window-size=1366,1000",
    // Without these, loopback addresses and WebRTC would go round the proxy.
    "--proxy-bypass-list=<-loopback>",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    // The browser's own requests.
    "--disable-auto-reload",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-component-extensions-with-background-pages",
    "--disable-default-apps",
    "--disable-domain-reliability",
    "--disable-extensions",
    "--disable-sync",
    "--disable-breakpad",
    "--gaia-url=https://sink.invalid",
    "--component-updater=url-source=https://sink.invalid",
    // Prompts, and the user's own key store.
    "--no-first-run",
    "--no-default-browser-check",
    "--deny-permission-prompts",
    "--password-store=basic",
    "--use-mock-keychain",
    // Speed.
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-background-timer-throttling",
    "--disable-renderer-backgrounding",
    "--disable-smooth-scrolling",
    "--force-prefers-reduced-motion",
    "--mute-audio",
];

const FEATURES_OFF: &[&str] = &[
    "NetworkTimeServiceQuerying",
    "OptimizationHints",
    "AutofillServerCommunication",
    "MediaRouter",
    "Translate",
    // These would ask for a page other than the one named.
    "HttpsUpgrades",
    "HttpsFirstBalancedModeAutoEnable",
    // These keep processes that a headless browser never shows.
    "BackForwardCache",
    "WebUIOmniboxPopup",
    "WebUIOmniboxAimPopup",
];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_browser_gets_a_pipe_a_private_profile_its_sandbox_and_one_trusted_key() {
        let proxy = "127.0.0.1:4000".parse().unwrap();
        let sandboxed = arguments(proxy, "PIN", Path::new("private"), true);
        let starting = |start: &str| -> Vec<&String> {
            sandboxed.iter().filter(|a| a.starts_with(start)).collect()
        };
        assert_eq!(starting("--remote"), ["--remote-debugging-pipe"]);
        assert_eq!(starting("--user-data"), ["--user-data-dir=private"]);
        assert_eq!(
            starting("--ignore"),
            ["--ignore-certificate-errors-spki-list=PIN"]
        );
        assert!(
            !sandboxed
                .iter()
                .any(|a| a.contains("sandbox") || a.contains("security"))
        );
        assert!(
            arguments(proxy, "PIN", Path::new("private"), false).contains(&"--no-sandbox".into())
        );
    }
}
