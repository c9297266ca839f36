//! The pauses that sites have asked for, which every wma process honours.

use std::fs;
use std::path::PathBuf;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::files::{self, Staged};
use super::{Error, Home};
use crate::text::digest::digest;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pause {
    pub until: SystemTime,
    /// How many answers in a row have said that the site is overloaded.
    pub strikes: u32,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    format_version: u32,
    origin: String,
    pause: Pause,
}

impl Home {
    /// A file that cannot be read asks for no pause. The site will ask again if it must.
    pub fn pause(&self, origin: &str) -> Option<Pause> {
        let bytes = fs::read(self.pause_path(origin)).ok()?;
        let stored: Stored = serde_json::from_slice(&bytes).ok()?;
        (stored.format_version == FORMAT_VERSION).then_some(stored.pause)
    }

    pub fn set_pause(&self, origin: &str, pause: Option<Pause>) -> Result<(), Error> {
        let path = self.pause_path(origin);
        let Some(pause) = pause else {
            files::check_not_newer(&path, FORMAT_VERSION.into())?;
            return fs::remove_file(&path).map_err(Error::writing(&path));
        };
        let stored = Stored {
            format_version: FORMAT_VERSION,
            origin: origin.to_owned(),
            pause,
        };
        Staged::stored(&path, FORMAT_VERSION.into(), &stored)?.put_in_place()
    }

    fn pause_path(&self, origin: &str) -> PathBuf {
        let name = format!("{}.json", digest(&origin));
        self.path().join(FOLDER).join(name)
    }
}

const FOLDER: &str = "pauses";
const FORMAT_VERSION: u32 = 1;
