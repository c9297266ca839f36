//! Temporary files: how one is made, and how those of a wma that was killed are found.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::Home;

impl Home {
    /// Removes what a killed wma was writing: here, beside the specs, and in the current and the
    /// temporary folder.
    pub fn clear_unfinished(&self) {
        let backups = fs::read_dir(self.path().join("backups")).into_iter();
        let backups = backups.flatten().flatten().map(|entry| entry.path());
        let own = OWN_FOLDERS.iter().map(|name| self.path().join(name));
        for folder in own.chain(backups) {
            clear(&folder, |name| is_temporary(name) || is_short_form(name));
        }
        let specs = self.sites().unwrap_or_default().into_iter();
        let mut shared: BTreeSet<PathBuf> = specs
            .filter_map(|(_, spec)| Some(spec.parent()?.to_owned()))
            .collect();
        shared.extend(std::env::current_dir());
        shared.insert(std::env::temp_dir());
        shared.iter().for_each(|folder| clear_folder(folder));
    }
}

/// A private file that goes when it is dropped, or else at the next start.
pub fn temporary_file() -> io::Result<NamedTempFile> {
    create(&std::env::temp_dir(), false)
}

/// A file that only its owner can read, unless it `is_ordinary`. No wma clears it while it is open.
///
/// On Windows a file takes the access rules of its folder, and a user's profile is private.
pub fn create(folder: &Path, is_ordinary: bool) -> io::Result<NamedTempFile> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(PREFIX).suffix(SUFFIX);
    if is_ordinary {
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    }
    loop {
        let file = builder.tempfile_in(folder)?;
        // Where nothing can be locked, nothing is cleared either.
        #[cfg(unix)]
        let _ = file.as_file().lock();
        // Another wma may have cleared it before it was locked.
        if file.path().try_exists()? {
            return Ok(file);
        }
    }
}

/// Removes what a killed wma was writing in a folder that may hold anybody's files.
pub fn clear_folder(folder: &Path) {
    clear(folder, is_temporary);
}

fn clear(folder: &Path, is_named: fn(&str) -> bool) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().to_str().is_some_and(is_named)
            && entry.file_type().is_ok_and(|kind| kind.is_file())
            && let Ok(file) = File::open(entry.path())
            && is_abandoned(&file)
        {
            let _ = fs::remove_file(entry.path());
        }
    }
}

fn is_temporary(name: &str) -> bool {
    name.starts_with(PREFIX) && name.ends_with(SUFFIX)
}

/// As release 1 named them. Outside `WMA_HOME` that could be the user's own `.wma-backup`.
fn is_short_form(name: &str) -> bool {
    let random = name.strip_prefix(PREFIX);
    random.is_some_and(|text| text.len() == 6 && text.bytes().all(|b| b.is_ascii_alphanumeric()))
}

/// The lock is held until `file` is closed, so its maker cannot take it up meanwhile.
#[cfg(unix)]
fn is_abandoned(file: &File) -> bool {
    file.try_lock().is_ok()
}

/// A lock would keep readers out on Windows, so age decides.
#[cfg(not(unix))]
fn is_abandoned(file: &File) -> bool {
    let written = file.metadata().and_then(|about| about.modified()).ok();
    let age = written.and_then(|time| time.elapsed().ok());
    age.is_some_and(|age| age.as_secs() > 3600)
}

const PREFIX: &str = ".wma-";
const SUFFIX: &str = ".unfinished";
const OWN_FOLDERS: [&str; 15] = [
    "",
    "baselines",
    "bases",
    "captures",
    "deleted",
    "doubts",
    "downloads",
    "health",
    "journal",
    "outputs",
    "pauses",
    "repairs",
    "secrets",
    "secrets/states",
    "specs",
];
