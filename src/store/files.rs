//! Files that appear whole or not at all, and the permissions that they get on each platform.

use std::fs::{self, DirBuilder, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use super::Error;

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

/// Writes a temporary file beside `path`, then renames it.
pub fn write(
    path: &Path,
    mode: Mode,
    contents: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), Error> {
    let attempt = || {
        let file = temporary(path.parent().unwrap_or(Path::new(".")), mode)?;
        let mut writer = BufWriter::new(file.as_file());
        contents(&mut writer)?;
        writer.into_inner()?.sync_all()?;
        if mode == Mode::Replace {
            fs::set_permissions(&file, fs::metadata(path)?.permissions())?;
        }
        match mode {
            Mode::New | Mode::PrivateNew => file.persist_noclobber(path)?,
            Mode::Private | Mode::Replace => file.persist(path)?,
        };
        Ok(())
    };
    attempt().map_err(|error: io::Error| match error.kind() {
        io::ErrorKind::AlreadyExists => Error::Exists(path.to_owned()),
        _ => Error::writing(path)(error),
    })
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

/// Removes the temporary files of writes that never finished. No write may be under way there.
pub fn remove_unfinished(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(UNFINISHED) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

/// On Windows a file takes the access rules of its folder, and a user's profile is private.
fn temporary(folder: &Path, mode: Mode) -> io::Result<tempfile::NamedTempFile> {
    let mut builder = tempfile::Builder::new();
    if mode == Mode::New {
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    }
    builder.prefix(UNFINISHED).tempfile_in(folder)
}

const UNFINISHED: &str = ".wma-";
