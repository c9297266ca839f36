//! Firefox's process, and the profile that keeps it behind the proxy.

use std::fs::{self, File};
use std::net::SocketAddr;
use std::path::Path;
use std::time::{Duration, Instant};

use serde_json::Value;
use url::Url;

use crate::browser::Error;
use crate::browser::process::{last_words, not_started};
use crate::browser::profile::Profile;
use crate::browser::system::{self, Unwatched};
use crate::egress::{self, Service, Socket};

pub struct Process {
    // Dropped before its profile is.
    firefox: Unwatched,
    profile: Profile,
    log: File,
}

impl Process {
    pub fn spawn(proxy: SocketAddr, is_headed: bool, profile: Profile) -> Result<Self, Error> {
        let program = system::find_firefox()?;
        let mut arguments: Vec<String> = ARGUMENTS.split(' ').map(str::to_owned).collect();
        arguments.extend((!is_headed).then(|| "--headless".to_owned()));
        arguments.extend(["--profile".into(), profile.path().display().to_string()]);
        let spawn = || {
            fs::write(
                profile.path().join("user.js"),
                preferences(proxy, profile.path()),
            )?;
            let log = tempfile::tempfile()?;
            let firefox = Unwatched::spawn(&program, &arguments, profile.path(), log.try_clone()?)?;
            Ok((firefox, log))
        };
        let (firefox, log) = spawn().map_err(not_started)?;
        Ok(Self {
            firefox,
            profile,
            log,
        })
    }

    /// Waits until Firefox has written down the port that it chose.
    pub async fn connect(&mut self) -> Result<Socket, Error> {
        let began = Instant::now();
        let url = loop {
            if let Some(url) = self.address() {
                break url;
            }
            if !self.firefox.is_running() || began.elapsed() > SLOWEST_START {
                return Err(last_words(&mut self.log, "it opened no BiDi port"));
            }
            tokio::time::sleep(POLL).await;
        };
        let unreached = |error: egress::Error| Error::Launch(error.to_string());
        let service = Service::at(&url, &egress::Settings::default()).await;
        let socket = service
            .map_err(unreached)?
            .socket(&url, Duration::from_secs(30))
            .await;
        let refused = |status| Error::Launch(format!("its BiDi port answered {status}"));
        socket.map_err(unreached)?.map_err(refused)
    }

    /// Why a Firefox that gave this error at its start did so. One that runs logs much else.
    pub fn explain(&mut self, error: &Error) -> Error {
        match self.firefox.is_running() {
            true => Error::Launch(format!("Firefox may be too old. {error}")),
            false => last_words(&mut self.log, &error.to_string()),
        }
    }

    fn address(&self) -> Option<Url> {
        let written = fs::read(self.profile.path().join("WebDriverBiDiServer.json")).ok()?;
        let port = serde_json::from_slice::<Value>(&written).ok()?["ws_port"].as_u64()?;
        format!("http://127.0.0.1:{port}/session").parse().ok()
    }
}

fn preferences(proxy: SocketAddr, profile: &Path) -> String {
    let folder = Value::from(profile.to_string_lossy()).to_string();
    let (host, port) = (format!("\"{}\"", proxy.ip()), proxy.port().to_string());
    let own = [
        ("network.proxy.http", host.as_str()),
        ("network.proxy.http_port", &port),
        ("network.proxy.ssl", &host),
        ("network.proxy.ssl_port", &port),
        // Or else it makes a folder for downloads in the user's home.
        ("browser.download.folderList", "2"),
        ("browser.download.dir", &folder),
    ];
    let line = |(name, value): &(&str, &str)| format!("user_pref(\"{name}\", {value});\n");
    own.iter().chain(PREFERENCES).map(line).collect()
}

const ARGUMENTS: &str =
    "about:blank --no-remote --remote-debugging-port 0 --width 1366 --height 1000";
const SLOWEST_START: Duration = Duration::from_secs(40);
const POLL: Duration = Duration::from_millis(25);

const PREFERENCES: &[(&str, &str)] = &[
    // Everything goes to the proxy, loopback addresses too, and nowhere if that fails.
    ("network.proxy.type", "1"),
    ("network.proxy.no_proxies_on", "\"\""),
    ("network.proxy.allow_hijacking_localhost", "true"),
    ("network.proxy.failover_direct", "false"),
    ("network.proxy.allow_bypass", "false"),
    // These would go round it.
    ("media.peerconnection.enabled", "false"),
    ("network.webtransport.enabled", "false"),
    ("network.http.http3.enable", "false"),
    ("network.dns.disabled", "true"),
    ("network.trr.mode", "5"),
    ("network.protocol-handler.external-default", "false"),
    ("network.protocol-handler.external.mailto", "false"),
    // BiDi cannot bypass a service worker, which would answer in the site's place.
    ("dom.serviceWorkers.enabled", "false"),
    // Firefox's own requests. The proxy would take the push service's socket for a page's.
    ("dom.push.enabled", "false"),
    ("dom.push.connection.enabled", "false"),
    ("network.captive-portal-service.enabled", "false"),
    ("network.connectivity-service.enabled", "false"),
    ("network.prefetch-next", "false"),
    ("browser.chrome.site_icons", "false"),
    ("browser.safebrowsing.downloads.enabled", "false"),
    // These would ask for a page other than the one named, or show one of Firefox's.
    ("dom.security.https_first", "false"),
    ("browser.fixup.fallback-to-https", "false"),
    (
        "browser.http.blank_page_with_error_response.enabled",
        "true",
    ),
    ("browser.sessionhistory.max_total_viewers", "0"),
    ("devtools.jsonview.enabled", "false"),
    // A download is saved, and never opened.
    ("pdfjs.disabled", "true"),
    ("browser.download.viewableInternally.enabledTypes", "\"\""),
    ("browser.download.alwaysOpenPanel", "false"),
    ("dom.block_download_insecure", "false"),
    // Mouse events find frames of other sites only if they enter by the window.
    ("remote.events.async.mouse.enabled", "true"),
    // As in Chromium.
    ("dom.disable_open_during_load", "true"),
    ("ui.useOverlayScrollbars", "1"),
    // Prompts.
    ("permissions.default.geo", "2"),
    ("permissions.default.camera", "2"),
    ("permissions.default.microphone", "2"),
    ("permissions.default.desktop-notification", "2"),
    // Speed.
    ("dom.ipc.processPrelaunch.fission.number", "1"),
    ("browser.newtab.preload", "false"),
    ("browser.translations.enable", "false"),
    ("browser.ml.enable", "false"),
    ("places.history.enabled", "false"),
    ("general.smoothScroll", "false"),
    ("ui.prefersReducedMotion", "1"),
    ("media.volume_scale", "\"0.0\""),
];
