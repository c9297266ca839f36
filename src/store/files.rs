//! Files that appear whole or not at all, and the permissions that they get on each platform.

use std::fs::{self, DirBuilder, File};
use std::io::{self, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use super::{Error, unfinished};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// Only the owner can read it. It replaces any file of that name.
    Private,
    /// Only the owner can read it, and it must not exist yet.
    PrivateNew,
    /// An ordinary file, which must not exist yet.
    New,
    /// It replaces a file, and keeps that file's permissions.
    Replace,
}

/// A file that is on the disk whole, beside its place. Dropping it removes it.
pub struct Staged {
    pub path: PathBuf,
    mode: Mode,
    file: NamedTempFile,
}

impl Staged {
    pub fn new(
        path: &Path,
        mode: Mode,
        contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<Self, Error> {
        let attempt = || {
            let folder = path.parent().unwrap_or(Path::new("."));
            let file = unfinished::create(folder, mode == Mode::New)?;
            let mut writer = BufWriter::new(file.as_file());
            contents(&mut writer)?;
            writer.into_inner()?.sync_all()?;
            if mode == Mode::Replace {
                fs::set_permissions(&file, fs::metadata(path)?.permissions())?;
            }
            Ok(file)
        };
        Ok(Self {
            file: attempt().map_err(Error::writing(path))?,
            path: path.to_owned(),
            mode,
        })
    }

    /// One of the files in `WMA_HOME`, with its folder. It never replaces a newer format.
    pub fn stored(path: &Path, format: u64, json: &impl Serialize) -> Result<Self, Error> {
        check_not_newer(path, format)?;
        private_folder(path.parent().unwrap_or(Path::new(".")))?;
        Self::new(path, Mode::Private, |file| {
            Ok(serde_json::to_writer(file, json)?)
        })
    }

    /// Renames it, which needs no room on the disk.
    pub fn put_in_place(self) -> Result<(), Error> {
        let placed = match self.mode {
            Mode::New | Mode::PrivateNew => self.file.persist_noclobber(&self.path),
            Mode::Private | Mode::Replace => self.file.persist(&self.path),
        };
        match placed.map_err(|failed| failed.error) {
            Ok(_) => Ok(()),
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                Err(Error::Exists(self.path))
            }
            Err(error) => Err(Error::writing(&self.path)(error)),
        }
    }
}

/// Writes a temporary file beside `path`, then renames it.
pub fn write(
    path: &Path,
    mode: Mode,
    contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    Staged::new(path, mode, contents)?.put_in_place()
}

/// Fails for a file whose format is later than `format`. A missing or damaged one passes.
pub fn check_not_newer(path: &Path, format: u64) -> Result<(), Error> {
    #[derive(Deserialize)]
    struct Head {
        format_version: u64,
    }
    let file = File::open(path).ok().map(BufReader::new);
    match file.and_then(|file| serde_json::from_reader::<_, Head>(file).ok()) {
        Some(head) if head.format_version > format => Err(Error::Newer(path.to_owned())),
        _ => Ok(()),
    }
}

/// Checks, before work that would be lost, that the folder of `path` has room for a file.
pub fn check_writable(path: &Path) -> Result<(), Error> {
    Staged::new(path, Mode::Private, |file| file.write_all(b"{}")).map(drop)
}

/// Makes a folder, and any missing above it, that only the owner can enter.
pub fn private_folder(path: &Path) -> Result<(), Error> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder
        .recursive(true)
        .create(path)
        .map_err(Error::writing(path))
}

/// Takes from a folder whatever access others had.
#[cfg_attr(not(unix), expect(unused_variables))]
pub fn close_folder(path: &Path) -> Result<(), Error> {
    #[cfg(unix)]
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o700))
        .map_err(Error::writing(path))?;
    Ok(())
}

/// Opens an empty file that exists only to be locked.
pub fn lock_file(path: &Path) -> Result<File, Error> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let opened = options.append(true).read(true).create(true).open(path);
    opened.map_err(Error::writing(path))
}
