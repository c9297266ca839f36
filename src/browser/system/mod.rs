//! What differs between platforms: where browsers live, and how one is given a debugging pipe.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::io::{PipeReader, PipeWriter};
use std::path::PathBuf;

#[cfg(unix)]
use unix as platform;
#[cfg(windows)]
use windows as platform;

pub use platform::{INSTALL_HINT, Unwatched, has_display, is_mine, is_root, kill, spawn};

use super::Error;

/// The browser's ends of the debugging pipes.
pub struct Pipes {
    pub commands: PipeReader,
    pub replies: PipeWriter,
}

/// The browser that `WMA_BROWSER` names, or else the first one on the path or in a usual place.
pub fn find() -> Result<PathBuf, Error> {
    first("WMA_BROWSER", &NAMES, platform::usual_places())?.ok_or(Error::Missing)
}

pub fn find_firefox() -> Result<PathBuf, Error> {
    let names = ["firefox-esr", "firefox", platform::USUAL_FIREFOX];
    first("WMA_FIREFOX", &names, Vec::new())?.ok_or(Error::NoFirefox)
}

fn first(
    variable: &'static str,
    names: &[&str],
    places: Vec<PathBuf>,
) -> Result<Option<PathBuf>, Error> {
    if let Some(named) = std::env::var_os(variable).filter(|name| !name.is_empty()) {
        let found = which::which(&named).map(Some);
        return found.map_err(|_| Error::NotAProgram(variable, named.into()));
    }
    let mut all = names.iter().map(PathBuf::from).chain(places);
    Ok(all.find_map(|place| which::which(place).ok()))
}

/// Firefox's crash reporter would keep a copy of its memory outside the profile.
const ENVIRONMENT: [(&str, &str); 1] = [("MOZ_CRASHREPORTER_DISABLE", "1")];
const NAMES: [&str; 8] = [
    "chromium",
    "google-chrome",
    "google-chrome-stable",
    "chromium-browser",
    "chrome",
    "microsoft-edge",
    "microsoft-edge-stable",
    "msedge",
];
