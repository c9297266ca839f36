//! A browser's process, and the ways in which one is started.

use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::path::Path;
use std::process::Child;

use serde_json::{Value, json};

use super::cdp::Session;
use super::launch::arguments;
use super::profile::Profile;
use super::system::{self, Pipes};
use super::{Browser, Error};
use crate::egress::Proxy;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Face {
    Headless,
    Window,
    /// A window with no debugger.
    Bare,
    /// Headless, with the tabs that its profile was closed with.
    Restored,
}

/// Dropping it ends the browser's processes and removes its profile.
pub struct Process {
    child: Child,
    profile: Profile,
    log: File,
}

impl Process {
    /// Returns the browser's own debugging session too.
    pub fn spawn(
        proxy: &Proxy,
        face: Face,
        profile: Profile,
        on_event: impl Fn(&Session, &str, Value) + Send + 'static,
    ) -> Result<(Self, Session), Error> {
        let program = system::find()?;
        let arguments = face.command_line(proxy, profile.data());
        let spawn = || {
            let log = tempfile::tempfile()?;
            let (commands, to_browser) = io::pipe()?;
            let (from_browser, replies) = io::pipe()?;
            let pipes = Pipes { commands, replies };
            let child = system::spawn(
                &program,
                &arguments,
                profile.path(),
                pipes,
                log.try_clone()?,
            )?;
            let session = Session::connect(to_browser, from_browser, on_event);
            Ok((
                Self {
                    child,
                    profile,
                    log,
                },
                session,
            ))
        };
        spawn().map_err(not_started)
    }

    pub fn keeps_data(&self) -> bool {
        self.profile.data() != self.profile.path()
    }

    /// Why a browser that gave this error at its start did so.
    pub fn explain(&mut self, error: &Error) -> Error {
        last_words(&mut self.log, &error.to_string())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        system::kill(&mut self.child);
        let _ = self.child.wait();
    }
}

impl Face {
    /// A new profile for this machine's Chromium.
    pub fn profile(self) -> Result<Profile, Error> {
        self.profile_for(system::find().ok().as_deref())
    }

    /// A new profile. It offers to keep no password or card.
    pub fn profile_for(self, program: Option<&Path>) -> Result<Profile, Error> {
        if self.is_visible() && !system::has_display() {
            return Err(Error::NoDisplay);
        }
        let profile = Profile::for_browser(program).map_err(not_started)?;
        let mut preferences = json!({
        "credentials_enable_service": false,
        // A silent login needs its cookie in a frame. The proxy says which cookies go where.
        "profile": {"password_manager_leak_detection": false, "cookie_controls_mode": 0},
        "autofill": {"profile_enabled": false, "credit_card_enabled": false},
        "search": {"suggest_enabled": false},
        });
        if self == Self::Bare {
            // "Continue where you left off". Otherwise session cookies go with the last window.
            preferences["session"] = json!({"restore_on_startup": 1});
        }
        let folder = profile.path().join("Default");
        fs::create_dir(&folder).map_err(not_started)?;
        fs::write(folder.join("Preferences"), preferences.to_string()).map_err(not_started)?;
        skip_password_check(profile.path()).map_err(not_started)?;
        Ok(profile)
    }

    pub fn command_line(self, proxy: &Proxy, profile: &Path) -> Vec<String> {
        let sandbox = Browser::unsandboxed().is_none();
        let mut all = arguments(proxy.address(), proxy.spki_pin(), profile, sandbox);
        let (without, with): (&[&str], &[&str]) = match self {
            Self::Headless => (&[], &[]),
            Self::Window => (&["--headless"], &["--ozone-platform-hint=auto"]),
            Self::Bare => (
                &[
                    "--headless",
                    "--no-startup-window",
                    "--remote-debugging",
                    "--ignore-cert",
                ],
                &["--ozone-platform-hint=auto"],
            ),
            Self::Restored => (&["--no-startup-window"], &["--restore-last-session"]),
        };
        if self == Self::Bare {
            // A process that is kept ready for the next tab would pass for an open one.
            let features = all
                .iter_mut()
                .find(|a| a.starts_with("--disable-features="));
            features
                .expect("one of the switches")
                .push_str(",SpareRendererForSitePerProcess");
        }
        all.retain(|argument| !without.iter().any(|start| argument.starts_with(start)));
        all.extend(with.iter().map(|argument| (*argument).to_owned()));
        all
    }

    fn is_visible(self) -> bool {
        matches!(self, Self::Window | Self::Bare)
    }
}

/// On Windows, Chromium finds out whether the user's password is blank by trying to log on with it,
/// and enough failures lock the account. It does not if the answer is newer than the password.
pub fn skip_password_check(data: &Path) -> io::Result<()> {
    let file = data.join("Local State");
    if file.exists() {
        return Ok(());
    }
    let answer =
        json!({"os_password_blank": false, "os_password_last_changed": i64::MAX.to_string()});
    fs::write(file, json!({"password_manager": answer}).to_string())
}

pub fn not_started(error: io::Error) -> Error {
    Error::Launch(error.to_string())
}

/// The line of the browser's log that best says why it stopped.
pub fn last_words(log: &mut File, otherwise: &str) -> Error {
    let mut bytes = Vec::new();
    let _ = log
        .rewind()
        .and_then(|()| log.take(1 << 16).read_to_end(&mut bytes));
    let text = String::from_utf8_lossy(&bytes);
    if text.contains("Missing X server") {
        return Error::NoDisplay;
    }
    let fatal = text.lines().find(|line| line.contains("FATAL"));
    let line = fatal.or_else(|| text.lines().rfind(|line| !line.trim().is_empty()));
    let printable = line
        .unwrap_or(otherwise)
        .chars()
        .filter(|c| !c.is_control());
    Error::Launch(printable.take(300).collect())
}
