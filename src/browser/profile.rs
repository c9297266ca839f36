//! The browser's private profile: a temporary folder, locked for as long as it is in use.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use tempfile::TempDir;

use super::system::{self, snap};

pub struct Profile {
    _lock: File,
    folder: TempDir,
    /// A folder of the user's that holds the browser's data instead, and its lock.
    kept: Option<(PathBuf, File)>,
}

impl Profile {
    /// Makes a profile where this browser can see it.
    pub fn for_browser(program: Option<&Path>) -> io::Result<Self> {
        let Some(shared) = program.and_then(snap::shared_folder) else {
            return Self::create(&std::env::temp_dir());
        };
        fs::create_dir_all(&shared)?;
        Self::create(&shared)
    }

    /// Makes a profile in `parent`, and removes those that a wma which is gone left there.
    fn create(parent: &Path) -> io::Result<Self> {
        sweep(parent);
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix(PREFIX).tempdir_in(parent)?;
        // The file gets its name only once it is locked, so that no sweep finds it free.
        let unnamed = folder.path().join("wma.locking");
        let lock = File::create_new(&unnamed)?;
        lock.lock()?;
        fs::rename(unnamed, folder.path().join(LOCK))?;
        Ok(Self {
            _lock: lock,
            folder,
            kept: None,
        })
    }

    /// Only a folder that wma made is taken, so that an everyday profile is never driven.
    pub fn keep_data_in(&mut self, folder: &Path) -> io::Result<()> {
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(folder)?;
        if !folder.join(LOCK).exists() && fs::read_dir(folder)?.next().is_some() {
            return Err(io::Error::other(
                "it holds files that wma did not put there",
            ));
        }
        let lock = File::create(folder.join(LOCK))?;
        lock.try_lock()
            .map_err(|_| io::Error::other("another wma is using it"))?;
        self.kept = Some((folder.to_owned(), lock));
        Ok(())
    }

    /// Where the browser keeps its data.
    pub fn data(&self) -> &Path {
        self.kept.as_ref().map_or(self.path(), |(folder, _)| folder)
    }

    /// The temporary folder.
    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

impl Drop for Profile {
    /// A browser's helpers that are still dying may hold files open, or add one.
    fn drop(&mut self) {
        for _ in 0..REMOVAL_TRIES {
            let _ = fs::remove_dir_all(self.path());
            if !self.path().exists() {
                break;
            }
            std::thread::sleep(Duration::from_millis(20));
        }
    }
}

/// Removes the profiles of every wma that is gone.
pub fn clear_abandoned_profiles() {
    sweep(&std::env::temp_dir());
    snap::shared_folders().for_each(|folder| sweep(&folder));
}

fn sweep(parent: &Path) {
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(PREFIX) && is_stale(&entry.path()) {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}

fn is_stale(folder: &Path) -> bool {
    let Ok(about) = fs::symlink_metadata(folder) else {
        return false;
    };
    if !about.is_dir() || !system::is_mine(&about) {
        return false;
    }
    match File::open(folder.join(LOCK)) {
        Ok(lock) => lock.try_lock().is_ok(),
        Err(_) => {
            let age = about.modified().ok().and_then(|time| time.elapsed().ok());
            age.is_some_and(|age| age > LONGEST_UNLOCKED)
        }
    }
}

const PREFIX: &str = "wma-profile-";
const REMOVAL_TRIES: usize = 50;
const LOCK: &str = "wma.lock";
/// A folder with no lock file is either being made, or what a half-done removal left.
const LONGEST_UNLOCKED: Duration = Duration::from_secs(3600);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_abandoned_profiles_are_swept() {
        let parent = tempfile::tempdir().unwrap();
        let folder = |name: &str| {
            let path = parent.path().join(name);
            fs::create_dir(&path).unwrap();
            fs::write(path.join(LOCK), "").unwrap();
            path
        };
        let live = Profile::create(parent.path()).unwrap();
        let (abandoned, unrelated) = (folder("wma-profile-old"), folder("notes"));
        #[cfg(unix)]
        std::os::unix::fs::symlink(&unrelated, parent.path().join("wma-profile-link")).unwrap();

        let second = Profile::create(parent.path()).unwrap();

        assert!(!abandoned.exists());
        assert!(live.path().exists() && unrelated.join(LOCK).exists());
        let path = second.path().to_owned();
        drop(second);
        assert!(!path.exists());
    }
}
