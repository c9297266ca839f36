//! Changes to several files that are made together, or not at all.
//!
//! Every new file is on the disk whole before the first is renamed, so a full disk changes nothing.

use std::fs::{self, Permissions};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::Error;
use super::files::{self, Mode, Staged};

/// Dropping it changes nothing.
#[derive(Default)]
#[must_use]
pub struct Batch(Vec<Change>);

enum Change {
    Write(Staged),
    Remove(PathBuf),
}

/// A file as it was before its change.
struct Earlier {
    path: PathBuf,
    /// None if there was no file.
    contents: Option<(Vec<u8>, Permissions)>,
}

impl Batch {
    pub fn add(&mut self, file: Staged) {
        self.0.push(Change::Write(file));
    }

    pub fn write(&mut self, path: &Path, mode: Mode, bytes: &[u8]) -> Result<(), Error> {
        self.add(Staged::new(path, mode, |file| file.write_all(bytes))?);
        Ok(())
    }

    /// A file that is not there is no fault.
    pub fn remove(&mut self, path: &Path) {
        self.0.push(Change::Remove(path.to_owned()));
    }

    /// Makes the changes in their order. If one fails, those before it are taken back.
    pub fn commit(self) -> Result<(), Error> {
        let earlier = self.0.iter().map(|change| Earlier::read(change.path()));
        let earlier = earlier.collect::<Result<Vec<_>, _>>()?;
        for (done, change) in self.0.into_iter().enumerate() {
            if let Err(error) = change.make() {
                return Err(take_back(&earlier[..done], error));
            }
        }
        Ok(())
    }
}

impl Change {
    fn path(&self) -> &Path {
        match self {
            Self::Write(file) => &file.path,
            Self::Remove(path) => path,
        }
    }

    fn make(self) -> Result<(), Error> {
        match self {
            Self::Write(file) => file.put_in_place(),
            Self::Remove(path) => remove(&path),
        }
    }
}

impl Earlier {
    fn read(path: &Path) -> Result<Self, Error> {
        let read = fs::metadata(path).and_then(|about| Ok((fs::read(path)?, about.permissions())));
        let contents = match read {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            read => Some(read.map_err(Error::writing(path))?),
        };
        let path = path.to_owned();
        Ok(Self { path, contents })
    }

    fn put_back(&self) -> Result<(), Error> {
        let Some((bytes, permissions)) = &self.contents else {
            return remove(&self.path);
        };
        files::write(&self.path, Mode::Private, |file| file.write_all(bytes))?;
        fs::set_permissions(&self.path, permissions.clone()).map_err(Error::writing(&self.path))
    }
}

fn take_back(done: &[Earlier], error: Error) -> Error {
    let stuck = done.iter().rev().filter(|file| file.put_back().is_err());
    let changed: Vec<PathBuf> = stuck.map(|file| file.path.clone()).collect();
    match changed.is_empty() {
        true => error,
        false => Error::Partly {
            cause: Box::new(error),
            changed,
        },
    }
}

fn remove(path: &Path) -> Result<(), Error> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed.map_err(Error::writing(path)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_that_fails_takes_back_those_before_it() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(name);
        for name in ["replaced", "removed", "taken"] {
            fs::write(path(name), name).unwrap();
        }
        let permissions = path("removed").metadata().unwrap().permissions();
        let mut batch = Batch::default();
        batch.write(&path("replaced"), Mode::Replace, b"x").unwrap();
        batch.write(&path("added"), Mode::New, b"x").unwrap();
        batch.remove(&path("removed"));
        batch.write(&path("taken"), Mode::New, b"x").unwrap();
        batch.write(&path("later"), Mode::New, b"x").unwrap();

        assert!(matches!(batch.commit(), Err(Error::Exists(_))));

        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
        for name in ["replaced", "removed", "taken"] {
            assert_eq!(fs::read_to_string(path(name)).unwrap(), name);
        }
        assert_eq!(
            path("removed").metadata().unwrap().permissions(),
            permissions
        );
    }

    #[test]
    fn what_cannot_be_taken_back_is_named() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("gone").join("spec.json");
        let contents = Some((Vec::new(), folder.path().metadata().unwrap().permissions()));
        let earlier = [Earlier { path, contents }];
        let said = take_back(&earlier, Error::NoHome).to_string();
        let expected = format!("could not be put back: {}.", earlier[0].path.display());
        assert!(said.ends_with(&expected), "{said}");
    }
}
