//! `WMA_HOME/downloads`: files that the live browser fetched, under names of wma's own.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

use ring::digest::{Context, SHA256};

use super::{Error, Home, files};

pub struct Kept {
    pub path: PathBuf,
    pub size: u64,
    pub sha256: String,
}

impl Home {
    /// Moves a file here. Of the name that its site suggested, only a plain ending is used.
    pub fn keep_download(&self, from: &Path, suggested: &str) -> Result<Kept, Error> {
        let folder = self.path().join("downloads");
        files::private_folder(&folder)?;
        let is_plain = |ending: &&str| {
            (1..=LONGEST_ENDING).contains(&ending.len())
                && ending.chars().all(|c| c.is_ascii_alphanumeric())
        };
        let ending = suggested
            .rsplit_once('.')
            .map(|(_, ending)| ending)
            .filter(is_plain);
        let suffix = ending
            .map(|ending| format!(".{ending}"))
            .unwrap_or_default();
        let copy = || -> io::Result<Kept> {
            let mut builder = tempfile::Builder::new();
            let mut file = builder
                .prefix("download-")
                .suffix(&suffix)
                .tempfile_in(&folder)?;
            let mut source = BufReader::with_capacity(1 << 16, File::open(from)?);
            let (mut digest, mut size) = (Context::new(&SHA256), 0);
            while let chunk @ [_, ..] = source.fill_buf()? {
                digest.update(chunk);
                file.write_all(chunk)?;
                let length = chunk.len();
                size += length as u64;
                source.consume(length);
            }
            fs::remove_file(from)?;
            let sha256 = digest
                .finish()
                .as_ref()
                .iter()
                .map(|byte| format!("{byte:02x}"))
                .collect();
            Ok(Kept {
                path: file.keep()?.1,
                size,
                sha256,
            })
        };
        copy().map_err(Error::writing(&folder))
    }
}

const LONGEST_ENDING: usize = 8;
