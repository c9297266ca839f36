//! A temporary folder and `WMA_HOME`, in which the binary runs.

use std::path::{Path, PathBuf};
use std::process::{Output, Stdio};
use std::sync::Arc;

use rmcp::service::ClientLifecycleMode;
use serde_json::Value;
use tempfile::TempDir;
use tokio::process::Command;

use super::Client;

#[derive(Clone)]
pub struct Workspace(Arc<TempDir>);

/// How a command ended.
#[derive(Debug)]
pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Workspace {
    pub fn new() -> Self {
        Self(Arc::new(TempDir::new().unwrap()))
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// `wma` with these arguments and piped streams, not yet started.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_wma"));
        command
            .args(arguments)
            .current_dir(self.0.path())
            .env("WMA_HOME", self.path("home"));
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        // No test may reach the registry that this machine's package clients use.
        for name in [
            "npm_config_registry",
            "NPM_CONFIG_REGISTRY",
            "PIP_INDEX_URL",
            "UV_DEFAULT_INDEX",
        ] {
            command.env_remove(name);
        }
        command.kill_on_drop(true);
        command
    }

    /// As [`Self::command`], with temporary files kept in the workspace.
    pub fn contained(&self, arguments: &[&str]) -> Command {
        std::fs::create_dir_all(self.path("tmp")).unwrap();
        let mut command = self.command(arguments);
        command.env("TMPDIR", self.path("tmp"));
        command
    }

    /// How many processes and temporary files a contained command's browser has.
    pub fn browser_traces(&self) -> (usize, usize) {
        let files = std::fs::read_dir(self.path("tmp")).unwrap().count();
        (self.browser_processes().len(), files)
    }

    /// Their ids and command lines.
    pub fn browser_processes(&self) -> Vec<(i32, String)> {
        let mut ps = std::process::Command::new("ps");
        let listing = ps.args(["-A", "-ww", "-o", "pid,args"]).output().unwrap();
        let listing = String::from_utf8_lossy(&listing.stdout);
        let folder = self.path("tmp");
        let ours = listing
            .lines()
            .filter(|line| line.contains(folder.to_str().unwrap()));
        let split = ours.filter_map(|line| line.trim().split_once(' '));
        split
            .map(|(id, line)| (id.parse().unwrap(), line.to_owned()))
            .collect()
    }

    pub async fn run(&self, arguments: &[&str]) -> Run {
        self.command(arguments).output().await.unwrap().into()
    }

    /// A client of `wma serve` with these arguments.
    pub async fn serve(&self, arguments: &[&str]) -> Client {
        Client::start(self, arguments, ClientLifecycleMode::Initialize).await
    }
}

impl Run {
    #[track_caller]
    pub fn succeeded(self) -> Self {
        self.exited(0)
    }

    #[track_caller]
    pub fn exited(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}{}", self.stdout, self.stderr);
        self
    }

    /// The one document on stdout.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        Self {
            code: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }
}
