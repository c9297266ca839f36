//! Finds axe-core. wma's packages carry it beside the binary, and npm adds it to any other build.

use std::path::{Path, PathBuf};

use crate::outcome::failure::{Code, Failure};
use crate::system::shell::quote;
use crate::text::digest::digest_bytes;

/// The pinned release of axe-core, followed by the functions that wma calls it through.
pub struct Axe(String);

impl Axe {
    /// `home` is `WMA_HOME`. A file that is not the pinned one, byte for byte, is never run.
    pub fn find(home: &Path) -> Result<Self, Failure> {
        let prefix = home.join("axe");
        let added = prefix.join("node_modules/axe-core");
        let mut folders = packaged().into_iter().chain([added]);
        let source = folders.find_map(|folder| {
            let source = std::fs::read_to_string(folder.join("axe.min.js")).ok()?;
            (digest_bytes(source.as_bytes()) == SHA256).then_some(source)
        });
        let source = source.ok_or_else(|| {
            let prefix = quote(&prefix.to_string_lossy());
            Failure::new(
                Code::BrowserFailed,
                format!("An audit needs axe-core {VERSION}, which is not installed."),
                format!("The user runs: npm install --prefix {prefix} axe-core@{VERSION}"),
            )
        })?;
        Ok(Self(source + "\n" + CALLERS))
    }

    pub(super) fn script(&self) -> &str {
        &self.0
    }
}

/// Every package has `bin/wma` and `share/wma` in one folder.
fn packaged() -> Option<PathBuf> {
    let binary = std::env::current_exe().and_then(dunce::canonicalize).ok()?;
    Some(binary.parent()?.parent()?.join("share/wma/axe-core"))
}

const CALLERS: &str = include_str!("../scripts/optional/audit.js");
/// The release that `package.json` pins, and the hash of its `axe.min.js`.
const VERSION: &str = "4.14.1";
const SHA256: &str = "29348999450cdf2849a8e70b7912fc2da85a849da39c0d0d5394f51d4a9ed95c";
