//! Faults in `WMA_HOME` and in the registered specs, each with its fix.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Error, Home};
use crate::system::shell::quote;

#[derive(Debug)]
pub struct Fault {
    pub message: String,
    pub fix: String,
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self {
            message: error.to_string(),
            fix: error.suggestion(),
        }
    }
}

impl Home {
    /// Whether files can be made here, or where this folder will be made.
    pub fn check_writable(&self) -> Result<(), Fault> {
        let mut folders = self.path().ancestors();
        let nearest = folders.find(|path| path.exists()).unwrap_or(self.path());
        let made = tempfile::tempfile_in(nearest).map(drop);
        made.map_err(|error| Fault {
            message: Error::writing(nearest)(error).to_string(),
            fix: "Make it a folder that you can write to, or set WMA_HOME to one.".to_owned(),
        })
    }

    /// What other users of this machine can read or change, and should not.
    pub fn exposed(&self) -> Vec<Fault> {
        let private = PRIVATE.iter().map(|name| self.path().join(name));
        let secrets = fs::read_dir(self.path().join("secrets")).into_iter();
        let secrets = secrets.flatten().flatten().map(|entry| entry.path());
        let mut paths: Vec<PathBuf> = private.chain(secrets).collect();
        paths.retain(|path| mode(path) & 0o077 != 0);
        let fault = |path: &Path, verb: &str, change: &str| Fault {
            message: format!("Other users can {verb} {}.", path.display()),
            fix: format!("Run: chmod {change} {}", quote(&path.to_string_lossy())),
        };
        let home = (mode(self.path()) & 0o022 != 0).then(|| fault(self.path(), "change", "go-w"));
        let files = paths.iter().map(|path| fault(path, "open", "go-rwx"));
        home.into_iter().chain(files).collect()
    }

    /// What keeps a registered site's enabled tools from running, short of the site itself.
    pub fn faults_of(&self, id: &str) -> Vec<Fault> {
        let site = match self.site(id) {
            Ok(site) => site,
            Err(error) => return vec![error.into()],
        };
        let enabled = site.spec.tools.iter().filter(|tool| tool.enabled);
        let refusals = enabled.filter_map(|tool| site.permit(tool).err());
        let mut faults: Vec<Fault> = refusals
            .map(|refusal| Fault {
                message: refusal.message,
                fix: refusal.suggestion,
            })
            .collect();
        match self.session_of(&site).map(|file| (file.load(), file)) {
            Some((Err(error), _)) => faults.push(error.into()),
            Some((Ok(None), file)) if site.is_private => faults.push(Fault {
                message: "It was captured logged in, and has no session now.".to_owned(),
                fix: format!("Run: wma login {}", quote(&file.origin)),
            }),
            _ => {}
        }
        faults
    }
}

#[cfg(unix)]
fn mode(path: &Path) -> u32 {
    use std::os::unix::fs::PermissionsExt;
    fs::metadata(path).map_or(0, |metadata| metadata.permissions().mode())
}

/// On Windows a file takes the access rules of its folder.
#[cfg(not(unix))]
fn mode(_: &Path) -> u32 {
    0
}

const PRIVATE: [&str; 6] = [
    "sites.json",
    "secrets",
    "captures",
    "backups",
    "journal",
    "specs",
];
