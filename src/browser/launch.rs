//! Starting and stopping the browser.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::net::SocketAddr;
use std::path::Path;
use std::process::Child;
use std::sync::Arc;
use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::browser::{
    GetVersionParams, SetDownloadBehaviorBehavior, SetDownloadBehaviorParams,
};
use chromiumoxide_cdp::cdp::browser_protocol::fetch;
use chromiumoxide_cdp::cdp::browser_protocol::target::CreateTargetParams;
use serde::Deserialize;

use super::cdp::Session;
use super::events::{Events, auto_attach};
use super::profile::Profile;
use super::system::{self, Pipes};
use super::{Error, Page, Screen};
use crate::egress::{Keyring, Proxy};

/// A running browser. Dropping it ends its processes and removes its profile.
pub struct Browser {
    session: Session,
    events: Arc<Events>,
    process: Child,
    profile: Profile,
    keyring: Keyring,
}

impl Browser {
    /// Starts a browser behind a proxy, whose gate is to ask `screen` about each request.
    pub async fn launch(proxy: &Proxy, screen: &Screen) -> Result<Self, Error> {
        let program = system::find()?;
        let failed = |error: io::Error| Error::Launch(error.to_string());
        let mut log = tempfile::tempfile().map_err(failed)?;
        let browser = Self::spawn(&program, proxy, screen, &log).map_err(failed)?;
        match browser.prepare().await {
            Ok(()) => Ok(browser),
            Err(error) => Err(Error::Launch(
                last_words(&mut log).unwrap_or(error.to_string()),
            )),
        }
    }

    /// Opens a blank page, logged in if the proxy's egress has a session.
    ///
    /// `scripts` define functions for [`Page::call`] in each of its documents.
    pub async fn page(&self, scripts: &[&str]) -> Result<Page, Error> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Created {
            target_id: String,
        }
        let blank = CreateTargetParams::new("about:blank");
        let Created { target_id } = self.session.ask(blank).await?;
        let (session, activity) = self.events.page(&target_id).ok_or(Error::Crashed)?;
        let page =
            Page::prepare(self.session.child(&session), target_id, activity, scripts).await?;
        page.log_in(&self.keyring).await
    }

    pub fn is_running(&self) -> bool {
        self.session.is_open()
    }

    /// Why Chromium's sandbox is off, if it is.
    pub fn unsandboxed() -> Option<&'static str> {
        if std::env::var_os("WMA_NO_SANDBOX").is_some_and(|value| value == "1") {
            return Some("WMA_NO_SANDBOX is set");
        }
        system::is_root().then_some("wma is running as root")
    }

    fn spawn(program: &Path, proxy: &Proxy, screen: &Screen, log: &File) -> io::Result<Self> {
        let profile = Profile::create(&std::env::temp_dir())?;
        let arguments = arguments(
            proxy.address(),
            proxy.spki_pin(),
            profile.path(),
            Self::unsandboxed().is_none(),
        );
        let (commands, to_browser) = io::pipe()?;
        let (from_browser, replies) = io::pipe()?;
        let pipes = Pipes { commands, replies };
        let process = system::spawn(program, &arguments, profile.path(), pipes, log.try_clone()?)?;
        let events = Arc::new(Events::new(Arc::clone(&screen.ledger)));
        let handler = Arc::clone(&events);
        let session = Session::connect(to_browser, from_browser, move |session, method, params| {
            handler.handle(session, method, params);
        });
        Ok(Self {
            session,
            events,
            process,
            profile,
            keyring: proxy.keyring().clone(),
        })
    }

    async fn prepare(&self) -> Result<(), Error> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Version {
            user_agent: String,
        }
        let Version { user_agent } = self.session.ask(GetVersionParams::default()).await?;
        let agent = format!("{user_agent} wma/{}", env!("CARGO_PKG_VERSION"));
        self.events.user_agent.get_or_init(|| agent);
        let no_downloads = SetDownloadBehaviorParams::new(SetDownloadBehaviorBehavior::Deny);
        self.session.run(no_downloads).await?;
        self.session.run(fetch::EnableParams::default()).await?;
        self.session.run(auto_attach(&["page"])).await
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        system::kill(&mut self.process);
        let _ = self.process.wait();
        // Helpers that are still dying may hold files open, or add one.
        for _ in 0..REMOVAL_TRIES {
            let _ = std::fs::remove_dir_all(self.profile.path());
            if !self.profile.path().exists() {
                break;
            }
            std::thread::sleep(Duration::from_millis(20));
        }
    }
}

fn arguments(proxy: SocketAddr, pin: &str, profile: &Path, sandbox: bool) -> Vec<String> {
    let mut arguments = vec![
        format!("--user-data-dir={}", profile.display()),
        format!("--proxy-server=http://{proxy}"),
        format!(
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {}",
            proxy.ip()
        ),
        format!("--ignore-certificate-errors-spki-list={pin}"),
        format!("--disable-features={}", FEATURES_OFF.join(",")),
    ];
    arguments.extend(SWITCHES.iter().map(|switch| (*switch).to_owned()));
    arguments.extend((!sandbox).then(|| "--no-sandbox".to_owned()));
    arguments
}

/// The line of the browser's log that best says why it stopped.
fn last_words(log: &mut File) -> Option<String> {
    let mut bytes = Vec::new();
    log.rewind().ok()?;
    log.take(1 << 16).read_to_end(&mut bytes).ok()?;
    let text = String::from_utf8_lossy(&bytes);
    let fatal = text.lines().find(|line| line.contains("FATAL"));
    let line = fatal.or_else(|| text.lines().rfind(|line| !line.trim().is_empty()))?;
    Some(line.chars().filter(|c| !c.is_control()).take(300).collect())
}

const SWITCHES: &[&str] = &[
    "--remote-debugging-pipe",
    "--headless",
    "--no-startup-window",
    "--window-size=1366,1000",
    // Without these, loopback addresses and WebRTC would go round the proxy.
    "--proxy-bypass-list=<-loopback>",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    // The browser's own requests.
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

const REMOVAL_TRIES: usize = 50;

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
