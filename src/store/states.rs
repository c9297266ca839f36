//! `WMA_HOME/secrets/states`: a live browser's cookies and storage, saved under a name.

use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::files::Staged;
use super::{Error, Home};
use crate::secrets::{Cookie, Storage};

/// It has no `Debug`, so that it cannot be printed by accident.
#[derive(Serialize, Deserialize)]
pub struct State {
    format_version: u32,
    pub cookies: Vec<Cookie>,
    /// By origin.
    pub storage: BTreeMap<String, Storage>,
}

/// A name that is safe as part of a file's.
#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct StateName(String);

impl State {
    pub fn new(cookies: Vec<Cookie>, storage: BTreeMap<String, Storage>) -> Self {
        Self {
            format_version: FORMAT_VERSION,
            cookies,
            storage,
        }
    }
}

impl StateName {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for StateName {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "-_".contains(c);
        match (1..=40).contains(&name.len()) && name.chars().all(is_plain) {
            true => Ok(Self(name)),
            false => Err("a state's name has 1 to 40 lower-case letters, digits, - and _"),
        }
    }
}

impl Home {
    pub fn state_names(&self) -> Vec<String> {
        let name = |entry: fs::DirEntry| {
            let file = entry.file_name().into_string().ok()?;
            let name = file.strip_prefix(PREFIX)?.strip_suffix(".json")?;
            Some(StateName::try_from(name.to_owned()).ok()?.0)
        };
        let entries = fs::read_dir(self.states_folder()).into_iter().flatten();
        let mut names: Vec<String> = entries.flatten().filter_map(name).collect();
        names.sort();
        names
    }

    pub fn state(&self, name: &StateName) -> Result<Option<State>, Error> {
        #[derive(Deserialize)]
        struct Head {
            format_version: u32,
        }
        let path = self.state_path(name);
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            read => read.map_err(Error::reading(&path))?,
        };
        // serde's own message might quote a secret.
        let damaged = |_| Error::Damaged {
            path: path.clone(),
            reason: "it is not a saved state".to_owned(),
        };
        let head: Head = serde_json::from_slice(&bytes).map_err(damaged)?;
        if head.format_version > FORMAT_VERSION {
            return Err(Error::Newer(path));
        }
        serde_json::from_slice(&bytes).map_err(damaged)
    }

    pub fn save_state(&self, name: &StateName, state: &State) -> Result<(), Error> {
        Staged::stored(&self.state_path(name), FORMAT_VERSION.into(), state)?.put_in_place()
    }

    /// False if there was none.
    pub fn forget_state(&self, name: &StateName) -> Result<bool, Error> {
        let path = self.state_path(name);
        match fs::remove_file(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
            removed => removed.map(|()| true).map_err(Error::writing(&path)),
        }
    }

    fn states_folder(&self) -> PathBuf {
        self.path().join("secrets").join("states")
    }

    fn state_path(&self, name: &StateName) -> PathBuf {
        self.states_folder()
            .join(format!("{PREFIX}{}.json", name.0))
    }
}

/// Without it, a name such as `con` would be a device on Windows.
const PREFIX: &str = "state-";
const FORMAT_VERSION: u32 = 1;
