//! The files of `wma export`. They replace an earlier export, and nothing else.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use super::batch::Batch;
use super::files::Mode;
use super::{Error, unfinished};

/// Whether nothing at `path` would be lost: it is missing, an empty folder, or an earlier export.
///
/// An export is known by the `opening` of its file or, for a folder, of the file `marked` in it.
pub fn is_free_for_export(path: &Path, marked: Option<&str>, opening: &str) -> bool {
    let Ok(found) = path.symlink_metadata() else {
        return true;
    };
    match marked {
        Some(name) if found.is_dir() => {
            let is_empty = fs::read_dir(path).is_ok_and(|mut entries| entries.next().is_none());
            is_empty || opens_with(&path.join(name), opening)
        }
        Some(_) => false,
        None => opens_with(path, opening),
    }
}

/// Writes all of the files or none, and any folder that they need. A link of a file's name is
/// replaced, not followed.
pub fn write_export<'a>(files: impl IntoIterator<Item = (PathBuf, &'a str)>) -> Result<(), Error> {
    let mut batch = Batch::default();
    for (path, text) in files {
        if let Some(folder) = path.parent() {
            fs::create_dir_all(folder).map_err(Error::writing(folder))?;
            unfinished::clear_folder(folder);
        }
        let mode = if path.exists() {
            Mode::Replace
        } else {
            Mode::New
        };
        batch.write(&path, mode, text.as_bytes())?;
    }
    batch.commit()
}

fn opens_with(path: &Path, opening: &str) -> bool {
    let mut start = vec![0; opening.len()];
    let is_file = path.symlink_metadata().is_ok_and(|found| found.is_file());
    let mut read = || File::open(path)?.read_exact(&mut start);
    is_file && read().is_ok() && start == opening.as_bytes()
}
