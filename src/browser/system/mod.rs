//! What differs between platforms: where browsers live, and how one is given a debugging pipe.

mod install_hint;
pub mod snap;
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

pub use install_hint::install_hint;
pub use platform::{Unwatched, has_display, has_policies, is_mine, is_root, kill, spawn};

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

/// The browser that is found now, unless it would also be with the few variables that an MCP client
/// passes on.
pub fn browser_to_name() -> Option<PathBuf> {
    find()
        .ok()
        .filter(|found| !platform::is_always_found(found))
}

/// Where the user's own browsers keep their profiles.
pub fn user_data_folders() -> Vec<PathBuf> {
    let named = |variable| std::env::var_os(variable).map(PathBuf::from);
    let at_home = |folder| std::env::home_dir().map(|home| home.join(folder));
    let (base, names, last) = if cfg!(windows) {
        (
            named("LOCALAPPDATA"),
            ["Google/Chrome", "Chromium", "Microsoft/Edge"],
            "User Data",
        )
    } else if cfg!(target_os = "macos") {
        (
            at_home("Library/Application Support"),
            ["Google/Chrome", "Chromium", "Microsoft Edge"],
            "",
        )
    } else {
        (
            named("XDG_CONFIG_HOME").or(at_home(".config")),
            ["google-chrome", "chromium", "microsoft-edge"],
            "",
        )
    };
    let usual = base
        .iter()
        .flat_map(|base| names.map(|name| base.join(name).join(last)));
    usual
        .chain(at_home("snap/chromium/common/chromium"))
        .collect()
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
