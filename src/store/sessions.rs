//! `WMA_HOME/secrets`: one file for each login, shared safely between processes.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use url::Url;

use super::files::{self, Mode, Staged};
use super::site::open;
use super::{Error, Home, Site, id_for};
use crate::egress::Grant;
use crate::secrets::{SESSION_FORMAT, Session};
use crate::text::digest::digest;

/// Where one origin's session is kept, whether or not there is one.
#[derive(Debug, Clone)]
pub struct SessionFile {
    pub origin: String,
    home: Home,
    folder: PathBuf,
    path: PathBuf,
}

impl Home {
    pub fn session_at(&self, url: &Url) -> SessionFile {
        let origin = url.origin().ascii_serialization();
        let folder = self.path().join("secrets");
        let path = folder.join(format!("{}-{}.json", id_for(url), &digest(&origin)[..16]));
        SessionFile {
            origin,
            home: self.clone(),
            folder,
            path,
        }
    }

    /// The session for a site at this URL: its origin's own, or one whose login led there.
    pub fn session_for(&self, url: &Url) -> SessionFile {
        let own = self.session_at(url);
        if own.exists() {
            return own;
        }
        let entries = fs::read_dir(&own.folder).into_iter().flatten().flatten();
        let mut paths: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
        paths.retain(|path| path.extension().is_some_and(|ending| ending == "json"));
        paths.sort();
        let read = |path: PathBuf| parse(&path, &fs::read(&path).ok()?).ok();
        let serving = paths.into_iter().filter_map(read).find(|s| s.serves(url));
        serving.map_or(own, |session| self.session_at(&session.login))
    }

    /// The session that a site was granted.
    pub fn session_of(&self, site: &Site) -> Option<SessionFile> {
        site.session.as_ref().map(|url| self.session_at(url))
    }

    /// The ids of the sites that were granted a session.
    pub fn sites_using(&self, file: &SessionFile) -> Result<Vec<String>, Error> {
        let is_it = |url: &Url| url.origin().ascii_serialization() == file.origin;
        let sites = self.registry()?.sites.into_iter();
        let using = sites.filter(|(_, entry)| entry.session.as_ref().is_some_and(is_it));
        Ok(using.map(|(id, _)| id).collect())
    }

    /// Stores a new login in place of the last, and gives it to the sites that were captured there.
    /// The site that is `named` gets it too, with these local origins.
    pub fn save_session(
        &self,
        session: &Session,
        named: Option<(&str, &[Grant])>,
    ) -> Result<(), Error> {
        let file = self.session_at(&session.login);
        let _lock = file.lock()?;
        let mut session = session.clone();
        if let Ok(Some(old)) = file.load() {
            session.renew_headers(&old);
            session.data.extend(old.data);
            session.rotates |= old.rotates;
        }
        self.update(|registry, batch| {
            batch.add(Staged::stored(&file.path, SESSION_FORMAT.into(), &session)?);
            for entry in registry.sites.values_mut() {
                let waits = |url: &Url| session.serves(url) && !self.session_at(url).exists();
                if entry.session.as_ref().is_some_and(waits) {
                    entry.session = Url::parse(&file.origin).ok();
                }
            }
            if let Some((name, local)) = named {
                open(self, registry, name)?.change(registry, batch, |site| {
                    site.grant_session(&session.login, local);
                    Ok(())
                })?;
            }
            Ok(())
        })
    }
}

impl SessionFile {
    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn exists(&self) -> bool {
        self.path.exists()
    }

    /// Needs no lock, since the file is only ever replaced whole.
    pub fn bytes(&self) -> Result<Option<Vec<u8>>, Error> {
        match fs::read(&self.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            read => read.map(Some).map_err(Error::reading(&self.path)),
        }
    }

    pub fn parse(&self, bytes: &[u8]) -> Result<Session, Error> {
        parse(&self.path, bytes)
    }

    pub fn load(&self) -> Result<Option<Session>, Error> {
        self.bytes()?.map(|bytes| self.parse(&bytes)).transpose()
    }

    /// Fails if a login here would replace a session that only a newer wma can read.
    pub fn check_replaceable(&self) -> Result<(), Error> {
        files::check_not_newer(&self.path, SESSION_FORMAT.into())
    }

    /// The user agent under which wma's browser captured a site that uses this session.
    pub fn recorded_user_agent(&self) -> Option<String> {
        let ids = self.home.sites_using(self).ok()?;
        let recordings = ids.iter().filter_map(|id| self.home.saved_recording(id));
        let mut exchanges = recordings.flat_map(|recording| recording.exchanges);
        exchanges.find_map(|exchange| {
            let agent = exchange.request.header("user-agent")?;
            agent.contains(" wma/").then(|| agent.to_owned())
        })
    }

    /// Keeps other processes from changing any session until the result is dropped.
    pub fn lock(&self) -> Result<File, Error> {
        files::private_folder(&self.folder)?;
        files::close_folder(&self.folder)?;
        let path = self.folder.join("lock");
        let lock = files::lock_file(&path)?;
        lock.lock().map_err(Error::writing(&path))?;
        Ok(lock)
    }

    /// A file to lock for the length of a request.
    pub fn turn(&self) -> Result<File, Error> {
        files::lock_file(&self.path.with_extension("turn"))
    }

    /// To be called with the lock held. Returns the file's new contents.
    pub fn write(&self, session: &Session) -> Result<Vec<u8>, Error> {
        let bytes = serde_json::json!(session).to_string().into_bytes();
        files::write(&self.path, Mode::Private, |file| file.write_all(&bytes))?;
        Ok(bytes)
    }

    /// False if there was no session.
    pub fn remove(&self) -> Result<bool, Error> {
        if !self.exists() {
            return Ok(false);
        }
        let _lock = self.lock()?;
        let _ = fs::remove_file(self.path.with_extension("turn"));
        fs::remove_file(&self.path).map_err(Error::writing(&self.path))?;
        Ok(true)
    }
}

/// serde's own message might quote a secret.
fn parse(path: &Path, bytes: &[u8]) -> Result<Session, Error> {
    #[derive(Deserialize)]
    struct Head {
        format_version: u32,
    }
    let damaged = |_| Error::DamagedSession(path.to_owned());
    let head: Head = serde_json::from_slice(bytes).map_err(damaged)?;
    if head.format_version > SESSION_FORMAT {
        return Err(Error::Newer(path.to_owned()));
    }
    serde_json::from_slice(bytes).map_err(damaged)
}
