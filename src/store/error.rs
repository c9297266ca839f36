//! Why a file of wma's could not be found, read or written.

use std::io;
use std::path::{Path, PathBuf};

use crate::spec::Problem;
use crate::text::wording::suggest;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("No home folder was found.")]
    NoHome,
    #[error("Cannot read {}: {}.", path.display(), reason(error))]
    Read { path: PathBuf, error: io::Error },
    #[error("Cannot write {}: {}.", path.display(), reason(error))]
    Write { path: PathBuf, error: io::Error },
    #[error("{}: {}: {}", path.display(), problem.at, problem.message)]
    Spec { path: PathBuf, problem: Problem },
    #[error("{}", .0.message)]
    Edit(Problem),
    #[error("{} is over {} MiB, too large for a spec.", .0.display(), super::site::MAX_SPEC_BYTES >> 20)]
    TooLarge(PathBuf),
    #[error("{} is damaged: {reason}.", path.display())]
    Damaged { path: PathBuf, reason: String },
    #[error("The session in {} is damaged.", .0.display())]
    DamagedSession(PathBuf),
    #[error("{} was written by a newer wma.", .0.display())]
    Newer(PathBuf),
    #[error("{} is a spec, not a HAR file or a recording.", .0.display())]
    NotARecording(PathBuf),
    #[error("`{name}` is neither a registered site nor a file.")]
    UnknownSite { name: String, known: Vec<String> },
    #[error("`{name}` is not a registered site.")]
    Unregistered { name: String, known: Vec<String> },
    #[error("There is no backup of `{name}`.")]
    NoBackup { name: String, known: Vec<String> },
    #[error("{} is already registered, as `{id}`.", path.display())]
    Registered { id: String, path: PathBuf },
    #[error("The spec of `{id}` is no longer at {}.", path.display())]
    Moved { id: String, path: PathBuf },
    #[error("{} has changed since it was loaded, so nothing was saved.", .0.display())]
    Changed(PathBuf),
    #[error("{} already exists, and wma never overwrites a spec.", .0.display())]
    Exists(PathBuf),
    #[error("The id `{id}` already belongs to {}.", path.display())]
    Taken { id: String, path: PathBuf },
    #[error(
        "{cause} Only these were changed, and could not be put back: {}.",
        paths(changed)
    )]
    Partly {
        cause: Box<Error>,
        changed: Vec<PathBuf>,
    },
}

impl Error {
    /// The next step, as a sentence.
    pub fn suggestion(&self) -> String {
        let text = match self {
            Self::NoHome => "Set WMA_HOME to a folder for wma's files.",
            Self::Read { .. } => "Check the path and its permissions.",
            Self::Write { .. } => "Check that the folder is writable and the disk is not full.",
            Self::Spec { problem, .. } | Self::Edit(problem) => &problem.fix,
            Self::TooLarge(_) => "If it is a HAR file, use `wma import`.",
            Self::Damaged { .. } => "Restore it, or delete it and capture again.",
            Self::DamagedSession(_) => {
                "Replace it with `wma login`, or delete it with `wma logout`."
            }
            Self::Newer(_) => "Upgrade wma.",
            Self::NotARecording(_) => "Give its path to `wma tools` or `wma serve`.",
            Self::UnknownSite { known, .. } if known.is_empty() => "Add a site with `wma <url>`.",
            Self::UnknownSite { name, known }
            | Self::Unregistered { name, known }
            | Self::NoBackup { name, known } => {
                return suggest(name, known.iter().map(String::as_str));
            }
            Self::Moved { id, .. } => {
                return format!(
                    "If it has moved, run `wma add NEW_PATH --moved`. Otherwise run `wma remove {id}`."
                );
            }
            Self::Registered { id, .. } => return format!("See it with `wma tools {id}`."),
            Self::Changed(_) => "Load it again, and make the change on what it holds now.",
            Self::Exists(_) => "Choose another name with --id, or delete that file.",
            Self::Taken { .. } => "Choose another with --id, or free it with `wma remove`.",
            Self::Partly { cause, .. } => return cause.suggestion(),
        };
        text.to_owned()
    }

    /// The kind of failure, for scripts.
    pub fn code(&self) -> &'static str {
        match self {
            Self::NoHome | Self::Read { .. } | Self::Write { .. } | Self::Partly { .. } => "io",
            Self::Spec { .. } | Self::TooLarge(_) => "invalid_spec",
            Self::Edit(_) => "invalid_edit",
            Self::Changed(_) => "changed_on_disk",
            Self::Damaged { .. }
            | Self::DamagedSession(_)
            | Self::Newer(_)
            | Self::NotARecording(_) => "invalid_file",
            Self::UnknownSite { .. } | Self::Unregistered { .. } | Self::Moved { .. } => {
                "unknown_site"
            }
            Self::NoBackup { .. } => "no_backup",
            Self::Exists(_) | Self::Taken { .. } | Self::Registered { .. } => "exists",
        }
    }

    pub fn reading(path: &Path) -> impl FnOnce(io::Error) -> Self {
        let path = path.to_owned();
        |error| Self::Read { path, error }
    }

    pub fn writing(path: &Path) -> impl FnOnce(io::Error) -> Self {
        let path = path.to_owned();
        |error| Self::Write { path, error }
    }
}

fn paths(paths: &[PathBuf]) -> String {
    let shown = paths.iter().map(|path| path.display().to_string());
    shown.collect::<Vec<_>>().join(", ")
}

fn reason(error: &io::Error) -> String {
    let text = error.to_string().to_lowercase();
    text.split(" (os error")
        .next()
        .unwrap_or_default()
        .to_owned()
}
