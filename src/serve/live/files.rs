//! Files that cross between the machine and a page.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::driver::Driver;
use super::gate::Fate;
use super::{Settings, quoted};
use crate::browser::live::{Download, Progress};
use crate::outcome::failure::{Code, Failure};

/// How a download ended, as one line.
pub type Saved = String;

impl Driver {
    /// Every download of this browser, once those under way have ended or had `time` to.
    pub async fn downloads(&mut self, time: Duration) -> Vec<String> {
        let deadline = Instant::now() + time;
        let is_running = |one: &Download| matches!(one.progress, Progress::Running { .. });
        while self.window_state.downloads().iter().any(is_running) && Instant::now() < deadline {
            tokio::time::sleep(POLL).await;
        }
        let all = self.window_state.downloads();
        self.saved.resize(all.len(), None);
        let mut lines = Vec::new();
        for (index, download) in all.iter().enumerate() {
            let line = match (&self.saved[index], &download.progress) {
                (Some(line), _) => line.clone(),
                (None, Progress::Running { bytes }) => {
                    format!("is under way, at {bytes} bytes. browser_downloads waits for it.")
                }
                (None, Progress::Stopped(why)) => format!("was not kept: {why}."),
                (None, Progress::Complete(staged)) => {
                    let line = self.keep(staged, download);
                    self.saved[index].insert(line).clone()
                }
            };
            lines.push(format!(
                "Download {} {line}",
                quoted(&download.suggested_name)
            ));
        }
        lines
    }

    /// The downloads that have begun since any was last reported.
    pub async fn new_downloads(&mut self, time: Duration) -> Vec<String> {
        let known = self.saved.len();
        if self.window_state.downloads().len() == known {
            return Vec::new();
        }
        self.downloads(time).await.split_off(known)
    }

    /// Keeps a file that a tool made, and tells of it as `path="..." size=N`.
    pub fn keep_output(&self, bytes: &[u8], ending: &str) -> Result<String, Failure> {
        let home = &self.settings.home;
        let kept = tokio::task::block_in_place(|| home.keep_output(bytes, ending));
        let kept = kept.map_err(super::unstored)?;
        let path = serde_json::json!(kept.path.to_string_lossy());
        Ok(format!("path={path} size={}", kept.size))
    }

    fn keep(&self, staged: &Path, download: &Download) -> Saved {
        let mut requests_seen = self.gate.since(0).into_iter().rev();
        let declared = requests_seen.find_map(|one| match one.fate {
            Fate::Answered { mime, .. } if one.url.as_str() == download.url => mime,
            _ => None,
        });
        // A file that the page made itself has only its name to go by.
        let guessed = || {
            mime_guess::from_path(&download.suggested_name)
                .first_or_octet_stream()
                .to_string()
        };
        let mime = declared.unwrap_or_else(guessed);
        let home = &self.settings.home;
        match tokio::task::block_in_place(|| home.keep_download(staged, &download.suggested_name)) {
            Ok(kept) => {
                let path = serde_json::json!(kept.path.to_string_lossy());
                format!(
                    "path={path} size={} mime={mime} sha256={}",
                    kept.size, kept.sha256
                )
            }
            Err(error) => format!("was not kept. {error}"),
        }
    }
}

/// The real path of a file that may be uploaded. A relative path is looked for in each root.
pub fn uploadable(path: &str, settings: &Settings) -> Result<PathBuf, Failure> {
    let roots = &settings.upload_roots;
    let own = settings.home.path().canonicalize().ok();
    // Sessions must not leave, even if a root holds them.
    let is_own = |real: &Path| {
        own.as_ref()
            .is_some_and(|own| real.starts_with(own) && !real.starts_with(own.join("downloads")))
    };
    let is_inside = |real: &PathBuf| roots.iter().any(|root| real.starts_with(root));
    let real = roots
        .iter()
        .filter_map(|root| root.join(path).canonicalize().ok());
    let mut files = real
        .filter(is_inside)
        .filter(|real| real.is_file() && !is_own(real));
    let file = files.next().map(|real| dunce::simplified(&real).to_owned());
    file.ok_or_else(|| {
        let roots: Vec<String> = roots
            .iter()
            .map(|root| dunce::simplified(root).display().to_string())
            .collect();
        let suggestion = match roots.is_empty() {
            true => "The user names a folder to upload from with --upload-root.".to_owned(),
            false => format!("Use a file in: {}.", roots.join(", ")),
        };
        Failure::new(
            Code::Refused,
            format!("{} is not a file in an upload folder.", quoted(path)),
            suggestion,
        )
    })
}

const POLL: Duration = Duration::from_millis(25);
