//! Saved recordings, from which a site can be compiled again.

use std::fs::File;
use std::io::{BufRead, Read};
use std::path::{Path, PathBuf};

use super::files::{self, Staged};
use super::{Error, Home};
use crate::recording::{FORMAT_VERSION, Recording};

impl Home {
    /// Keeps a site's recording where only the user can read it, and returns the path.
    pub fn save_recording(&self, id: &str, recording: &Recording) -> Result<PathBuf, Error> {
        let path = self.recording_path(id);
        Staged::stored(&path, FORMAT_VERSION.into(), recording)?.put_in_place()?;
        Ok(path)
    }

    /// The size of a site's recording, if it is of version 1.
    pub(super) fn size_of_unjudged_recording(&self, id: &str) -> Option<u64> {
        const BEGINNING: &[u8; 20] = b"{\"format_version\":1,";
        let (mut file, mut first) = (File::open(self.recording_path(id)).ok()?, [0; 20]);
        file.read_exact(&mut first).ok()?;
        (first == *BEGINNING).then_some(file.metadata().ok()?.len())
    }

    /// The recording that a site was compiled from, if it is here and can be read.
    pub fn saved_recording(&self, id: &str) -> Option<Recording> {
        let path = self.recording_path(id);
        read_recording(&path, &std::fs::read(&path).ok()?[..]).ok()
    }

    pub(super) fn check_room_for_recording(&self, id: &str) -> Result<(), Error> {
        files::check_not_newer(&self.recording_path(id), FORMAT_VERSION.into())?;
        files::private_folder(self.path())?;
        files::check_writable(&self.path().join(super::registry::FILE))
    }

    pub(super) fn recording_path(&self, id: &str) -> PathBuf {
        self.path().join("captures").join(format!("{id}.json"))
    }
}

/// Whether a file that begins with these bytes is one of wma's own, which all begin alike.
pub fn looks_like_own_file(beginning: &[u8]) -> bool {
    let first_key = beginning.split(|byte| *byte == b'"').nth(1);
    first_key == Some(b"format_version")
}

pub fn read_recording(path: &Path, mut file: impl BufRead) -> Result<Recording, Error> {
    #[derive(serde::Deserialize)]
    struct Head {
        format_version: u32,
        tools: Option<serde::de::IgnoredAny>,
    }

    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes).map_err(Error::reading(path))?;
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    let damaged = |error: serde_json::Error| Error::Damaged {
        path: path.to_owned(),
        reason: error.to_string(),
    };
    match serde_json::from_str::<Head>(&text).map_err(damaged)? {
        Head { tools: Some(_), .. } => Err(Error::NotARecording(path.to_owned())),
        head if head.format_version > FORMAT_VERSION => Err(Error::Newer(path.to_owned())),
        _ => serde_json::from_str(&text).map_err(damaged),
    }
}
