//! `WMA_HOME/downloads` and `outputs`: files that the live browser or a call fetched, and that the
//! browser's tools made, under names of wma's own.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

use ring::digest::{Context, SHA256};

use super::{Error, Home, files, unfinished};

pub struct Kept {
    pub path: PathBuf,
    pub size: u64,
    pub sha256: String,
}

impl Home {
    /// Moves a file here. Of the name that its site suggested, only a plain ending is used.
    pub fn keep_download(&self, from: &Path, suggested: &str) -> Result<Kept, Error> {
        let ending = suggested.rsplit_once('.').map_or("", |(_, ending)| ending);
        let source = File::open(from).map_err(Error::writing(from))?;
        let source = BufReader::with_capacity(1 << 16, source);
        let kept = keep(&self.path().join("downloads"), "download-", ending, source)?;
        fs::remove_file(from).map_err(Error::writing(from))?;
        Ok(kept)
    }

    /// Keeps a file that a call returned, and removes all but the latest few of those.
    pub fn keep_result(&self, bytes: &[u8], ending: &str) -> Result<Kept, Error> {
        let folder = self.path().join("downloads");
        let earlier = fs::read_dir(&folder).into_iter().flatten().flatten();
        let earlier = earlier.filter(|file| file.file_name().to_string_lossy().starts_with(RESULT));
        let mut earlier: Vec<_> = earlier.collect();
        earlier.sort_by_cached_key(|file| file.metadata().and_then(|data| data.modified()).ok());
        let kept = keep(&folder, RESULT, ending, bytes)?;
        for file in earlier.iter().rev().skip(MOST_RESULTS - 1) {
            // Another process may have removed it first.
            let _ = fs::remove_file(file.path());
        }
        Ok(kept)
    }

    /// Keeps a file that a tool made. It may hold a session, so it is not among the downloads,
    /// which can be uploaded.
    pub fn keep_output(&self, bytes: &[u8], ending: &str) -> Result<Kept, Error> {
        keep(&self.path().join("outputs"), "output-", ending, bytes)
    }
}

fn keep(
    folder: &Path,
    prefix: &str,
    ending: &str,
    mut source: impl BufRead,
) -> Result<Kept, Error> {
    files::private_folder(folder)?;
    let is_plain = (1..=LONGEST_ENDING).contains(&ending.len())
        && ending.chars().all(|c| c.is_ascii_alphanumeric());
    let suffix = match is_plain {
        true => format!(".{ending}"),
        false => String::new(),
    };
    let mut copy = || -> io::Result<Kept> {
        let mut file = unfinished::create(folder, false)?;
        let (mut digest, mut size) = (Context::new(&SHA256), 0);
        while let chunk @ [_, ..] = source.fill_buf()? {
            digest.update(chunk);
            file.write_all(chunk)?;
            let length = chunk.len();
            size += length as u64;
            source.consume(length);
        }
        let sha256 = digest
            .finish()
            .as_ref()
            .iter()
            .map(|byte| format!("{byte:02x}"))
            .collect();
        let mut builder = tempfile::Builder::new();
        let place = builder.prefix(prefix).suffix(&suffix).tempfile_in(folder)?;
        let place = place.into_temp_path();
        file.persist(&place)?;
        Ok(Kept {
            path: place.keep()?,
            size,
            sha256,
        })
    };
    copy().map_err(Error::writing(folder))
}

const RESULT: &str = "result-";
const MOST_RESULTS: usize = 50;
const LONGEST_ENDING: usize = 8;
