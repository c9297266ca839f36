//! Drives a private Chromium whose only way out is a proxy.

mod activity;
mod bare;
mod cdp;
mod consent;
mod credentials;
mod events;
mod fetch;
mod firefox;
mod frame;
mod input;
mod launch;
mod ledger;
pub mod live;
mod overhear;
mod page;
mod probe;
mod process;
mod profile;
mod remote;
mod screen;
mod settle;
mod steered;
mod system;
pub mod users_own;
mod waiting;
mod window;

use std::path::PathBuf;

pub use bare::Bare;
pub use input::{Element, Key};
pub use launch::Browser;
pub use ledger::Purpose;
pub use page::Page;
pub use probe::probe;
pub use profile::clear_abandoned_profiles;
pub use remote::{Endpoint, Remote};
pub use screen::{ASSET_ENDINGS, Ruling, Screen};
pub use settle::{After, Lag};
pub use steered::{Engine, Steering};
pub use system::browser_to_name;
pub use window::{Onlooker, Watching, Window};

use crate::outcome::failure::{Code, Failure};
use ledger::Ledger;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("No Chromium, Chrome or Edge was found.")]
    Missing,
    #[error("No Firefox was found.")]
    NoFirefox,
    #[error("{} names {}, which is not a program.", .0, .1.display())]
    NotAProgram(&'static str, PathBuf),
    #[error("The browser did not start: {0}")]
    Launch(String),
    #[error("A proxy policy on this machine keeps the browser from using wma's proxy and guard.")]
    ProxyOverridden,
    #[error("There is no display to show a browser on.")]
    NoDisplay,
    #[error("The browser stopped.")]
    Gone,
    #[error("A download went over the limit of 100 MiB, and Firefox was closed to stop it.")]
    Flooded,
    #[error("The page crashed.")]
    Crashed,
    #[error("The page did not answer in time.")]
    Timeout,
    #[error("The page is not responding.")]
    Hung,
    #[error("A dialog is open.")]
    Dialog,
    #[error("The profile {} cannot be used: {}.", .0.display(), .1)]
    Profile(PathBuf, String),
    #[error("Only http and https pages can be opened, not {0}: ones.")]
    Scheme(String),
    #[error("The page did not load: {0}.")]
    Load(String),
    #[error("The browser refused a command: {0}")]
    Command(String),
    #[error("{0}")]
    Remote(String),
    #[error("The remote browser would not stay behind wma's guard: {0}.")]
    Unguarded(String),
    #[error("The remote browser would not stay behind wma's guard: its pages can send UDP.")]
    SendsUdp,
    #[error("This needs the site's saved session, which a remote browser is not given.")]
    SessionKept,
}

impl Error {
    pub fn suggestion(&self) -> &'static str {
        match self {
            Self::Missing => system::install_hint(),
            Self::NoFirefox => {
                "Install it (Debian's is firefox-esr), or give its path in WMA_FIREFOX."
            }
            Self::NotAProgram("WMA_FIREFOX", _) => "Set it to the path of Firefox, or unset it.",
            Self::NotAProgram(..) => "Set it to the path of Chromium, Chrome or Edge, or unset it.",
            Self::Launch(said) if said.to_lowercase().contains("sandbox") => {
                "If this machine cannot run the browser's sandbox, set WMA_NO_SANDBOX=1."
            }
            Self::Launch(_) => "Check that it runs by itself, or name another in WMA_BROWSER.",
            Self::ProxyOverridden => {
                "The browser shows it at chrome://policy. Ask its administrator to lift it, or name \
                 a browser that is not managed in WMA_BROWSER."
            }
            Self::NoDisplay => {
                "Log in with `wma login URL --username NAME`, or with --storage-state FILE, then \
                 capture without --interactive. Or use the site in a browser elsewhere, and give \
                 its HAR file to `wma import`."
            }
            Self::Hung => "Look at it again, reload it, or open another page.",
            Self::Flooded => "Open another page.",
            Self::Dialog => "Answer it first.",
            Self::Profile(..) => "Give --profile a new or empty folder, one for each server.",
            Self::Scheme(_) => "Give a URL that begins with http:// or https://.",
            Self::Load(why) if why.ends_with("INTERNET_DISCONNECTED") => {
                "The browser was put offline. Put it online again."
            }
            Self::Load(_) | Self::Timeout => "Check that the page opens in your own browser.",
            Self::Remote(_) => "The user checks that it runs, and --cdp-endpoint or --grid.",
            Self::Unguarded(_) => {
                "The user names another browser, or accepts this with --allow-unguarded-browser."
            }
            Self::SendsUdp => {
                "The user starts it with --webrtc-ip-handling-policy=disable_non_proxied_udp, or \
                 accepts this with --allow-unguarded-browser."
            }
            Self::SessionKept => "The user trusts that browser with it by --share-sessions.",
            Self::Gone | Self::Crashed | Self::Command(_) => "Try again.",
        }
    }

    /// Whether there is no use in asking the page again.
    pub fn is_fatal(&self) -> bool {
        matches!(
            self,
            Self::Gone | Self::Flooded | Self::Crashed | Self::Dialog
        )
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let code = match error {
            Error::Scheme(_) | Error::Unguarded(_) | Error::SendsUdp | Error::SessionKept => {
                Code::Refused
            }
            Error::Hung => Code::Timeout,
            Error::Dialog => Code::DialogOpen,
            Error::Load(_) | Error::Timeout => Code::Unreachable,
            _ => Code::BrowserFailed,
        };
        Self::new(code, error.to_string(), error.suggestion())
    }
}

/// Locks state that stays consistent even if a holder panicked.
pub fn lock<T>(state: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    state.lock().unwrap_or_else(|poison| poison.into_inner())
}

#[cfg(test)]
mod tests;
