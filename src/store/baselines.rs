//! `WMA_HOME/baselines`: the pictures that later screenshots are compared with.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::PathBuf;

use serde::Deserialize;

use super::files::{self, Mode};
use super::{Error, Home};

/// A name that cannot be a path, and that means one file on every platform.
#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct BaselineName(String);

impl TryFrom<String> for BaselineName {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let is_plain = |c: char| matches!(c, 'a'..='z' | '0'..='9' | '-' | '_');
        match (1..=LONGEST_NAME).contains(&name.len()) && name.chars().all(is_plain) {
            true => Ok(Self(name)),
            false => Err(format!(
                "a name has 1 to {LONGEST_NAME} of a-z, 0-9, - and _"
            )),
        }
    }
}

impl BaselineName {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Home {
    /// Replaces any baseline of that name.
    pub fn save_baseline(&self, name: &BaselineName, png: &[u8]) -> Result<PathBuf, Error> {
        files::private_folder(&self.path().join(FOLDER))?;
        let path = self.baseline_path(name);
        files::write(&path, Mode::Private, |file| file.write_all(png))?;
        Ok(path)
    }

    pub fn baseline(&self, name: &BaselineName) -> Result<Option<Vec<u8>>, Error> {
        let path = self.baseline_path(name);
        if_there(fs::read(&path)).map_err(Error::reading(&path))
    }

    /// False if there was none.
    pub fn remove_baseline(&self, name: &BaselineName) -> Result<bool, Error> {
        let path = self.baseline_path(name);
        let removed = if_there(fs::remove_file(&path)).map_err(Error::writing(&path))?;
        Ok(removed.is_some())
    }

    /// Their names, in order.
    pub fn baselines(&self) -> Result<Vec<String>, Error> {
        let folder = self.path().join(FOLDER);
        let entries = if_there(fs::read_dir(&folder)).map_err(Error::reading(&folder))?;
        let name = |entry: fs::DirEntry| {
            let file = entry.file_name().into_string().ok()?;
            let name = file.strip_prefix(PREFIX)?.strip_suffix(".png")?;
            Some(BaselineName::try_from(name.to_owned()).ok()?.0)
        };
        let mut names: Vec<String> = entries
            .into_iter()
            .flatten()
            .flatten()
            .filter_map(name)
            .collect();
        names.sort();
        Ok(names)
    }

    fn baseline_path(&self, BaselineName(name): &BaselineName) -> PathBuf {
        self.path().join(FOLDER).join(format!("{PREFIX}{name}.png"))
    }
}

fn if_there<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        outcome => outcome.map(Some),
    }
}

const FOLDER: &str = "baselines";
/// Without it, a name such as `con` would be a device on Windows.
const PREFIX: &str = "baseline-";
const LONGEST_NAME: usize = 64;
