//! Downloads. Firefox names its files itself, reports no progress, and cannot be told to stop one.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Value, json};

use super::bridge::{Bridge, text};
use crate::browser::live::LONGEST_FILE;
use crate::browser::process::not_started;
use crate::browser::{Error, lock};

#[derive(Default)]
pub struct Downloads {
    /// Where a finished file is expected, under its id.
    staging: PathBuf,
    running: Vec<Running>,
    count: usize,
}

struct Running {
    id: String,
    /// BiDi tells downloads apart by their navigation, if they have one, and their URL.
    key: [Value; 2],
}

impl Bridge {
    pub async fn allow_downloads(&self, asked: &Value) -> Result<Value, Error> {
        let behavior = match asked["downloadPath"].as_str().map(Path::new) {
            Some(staging) => {
                let folders = [staging.to_owned(), arriving(staging)];
                folders
                    .iter()
                    .try_for_each(fs::create_dir_all)
                    .map_err(not_started)?;
                lock(&self.state).downloads.staging = staging.to_owned();
                json!({"type": "allowed", "destinationFolder": arriving(staging).to_string_lossy()})
            }
            None => json!({"type": "denied"}),
        };
        self.ask(
            "browser.setDownloadBehavior",
            json!({"downloadBehavior": behavior}),
        )
        .await
    }

    pub fn download_began(&self, event: &Value) {
        let mut state = lock(&self.state);
        let (id, name) = (
            state.downloads.count.to_string(),
            &event["suggestedFilename"],
        );
        let began = json!({"guid": id, "url": event["url"], "suggestedFilename": name});
        state.downloads.count += 1;
        state.downloads.running.push(Running {
            id,
            key: key(event),
        });
        drop(state);
        self.raise(None, "Browser.downloadWillBegin", began);
    }

    pub fn download_ended(&self, event: &Value) {
        let mut state = lock(&self.state);
        let Downloads {
            staging, running, ..
        } = &mut state.downloads;
        let Some(at) = running.iter().position(|one| one.key == key(event)) else {
            return;
        };
        let id = running.remove(at).id;
        let path = staging.join(&id);
        drop(state);
        match fs::rename(text(&event["filepath"]), &path).and_then(|()| path.metadata()) {
            Ok(file) => self.report(&id, "completed", file.len()),
            Err(_) => self.report(&id, "canceled", 0),
        }
    }

    /// Returns, with Firefox closed, once a file has grown past the limit.
    pub async fn watch_downloads(&self) {
        let is_flooded = || {
            let downloads = &lock(&self.state).downloads;
            !downloads.running.is_empty() && has_too_large(&arriving(&downloads.staging))
        };
        while !is_flooded() {
            tokio::time::sleep(POLL).await;
        }
        self.devtools.close_with(Error::Flooded);
        let running = std::mem::take(&mut lock(&self.state).downloads.running);
        for one in running {
            self.report(&one.id, "canceled", 0);
        }
        let _ = self.ask("browser.close", json!({})).await;
    }

    fn report(&self, id: &str, state: &str, bytes: u64) {
        let progress = json!({"guid": id, "state": state, "receivedBytes": bytes});
        self.raise(None, "Browser.downloadProgress", progress);
    }
}

/// Where Firefox writes. It is apart, since a site could name its file as an id.
fn arriving(staging: &Path) -> PathBuf {
    staging.with_extension("arriving")
}

fn key(event: &Value) -> [Value; 2] {
    [event["navigation"].clone(), event["url"].clone()]
}

fn has_too_large(folder: &Path) -> bool {
    let mut files = fs::read_dir(folder).into_iter().flatten().flatten();
    files.any(|file| {
        file.metadata()
            .is_ok_and(|about| about.len() > LONGEST_FILE)
    })
}

const POLL: Duration = Duration::from_millis(100);
