//! Browsers that are snaps. A snap has a `/tmp` of its own, which wma cannot see.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

/// The folder that both wma and this program can see, if the program is a snap or starts one.
pub fn shared_folder(program: &Path) -> Option<PathBuf> {
    let follow = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    let mut links = std::iter::successors(Some(program.to_owned()), follow).take(MOST_LINKS);
    let entry = links.find(|path| path.parent().is_some_and(|bin| bin.ends_with("snap/bin")));
    match entry {
        Some(entry) => folder_of(entry.file_name()?.to_str()?),
        None => folder_of(started_by(program)?),
    }
}

pub fn shared_folders() -> impl Iterator<Item = PathBuf> {
    SNAPS.into_iter().filter_map(folder_of)
}

fn folder_of(snap: &str) -> Option<PathBuf> {
    Some(std::env::home_dir()?.join("snap").join(snap).join("common"))
}

/// Ubuntu's `chromium-browser` and `firefox` are scripts that start the snap.
fn started_by(program: &Path) -> Option<&'static str> {
    let mut script = String::new();
    let mut start = File::open(program).ok()?.take(LONGEST_SCRIPT);
    start.read_to_string(&mut script).ok()?;
    let is_started = |snap: &&str| script.contains(&format!("/snap/bin/{snap}"));
    SNAPS.into_iter().find(is_started)
}

const SNAPS: [&str; 2] = ["chromium", "firefox"];
const MOST_LINKS: usize = 8;
const LONGEST_SCRIPT: u64 = 16 << 10;
