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
    if let Some(named) = std::env::var_os("WMA_BROWSER").filter(|name| !name.is_empty()) {
        return which::which(&named).map_err(|_| Error::NotAProgram(named.into()));
    }
    let on_path = NAMES.iter().map(PathBuf::from);
    let mut places = on_path.chain(platform::usual_places());
    let found = places.find_map(|place| which::which(place).ok());
    found.ok_or(Error::Missing)
}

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
