//! The registry that the user's npm or pip is set to.

use std::process::Stdio;
use std::time::Duration;

use tokio::process::Command;
use url::Url;

use crate::adapter::Adapter;

/// Without any user name and password. No request is made.
pub async fn registry(adapter: Adapter) -> Option<Url> {
    let setting = match adapter {
        Adapter::Npm => npm().await,
        Adapter::Pypi => pip().await,
        Adapter::StackOverflow => None,
    };
    let mut url = Url::parse(setting?.trim()).ok()?;
    url.set_username("").ok()?;
    url.set_password(None).ok()?;
    matches!(url.scheme(), "http" | "https").then_some(url)
}

async fn npm() -> Option<String> {
    let question = ["config", "get", "registry", "--no-update-notifier"];
    match variable(&["npm_config_registry", "NPM_CONFIG_REGISTRY"]) {
        None => ask("npm", &question).await,
        set => set,
    }
}

async fn pip() -> Option<String> {
    if let set @ Some(_) = variable(&["PIP_INDEX_URL", "UV_DEFAULT_INDEX"]) {
        return set;
    }
    let settings = match ask("pip", &["config", "list"]).await {
        None => ask("pip3", &["config", "list"]).await?,
        Some(settings) => settings,
    };
    ["install", "global"].iter().find_map(|section| {
        let key = format!("{section}.index-url=");
        let value = settings.lines().find_map(|line| line.strip_prefix(&key))?;
        Some(value.trim_matches(['\'', '"']).to_owned())
    })
}

fn variable(names: &[&str]) -> Option<String> {
    let mut values = names.iter().filter_map(|name| std::env::var(name).ok());
    values.find(|value| !value.is_empty())
}

/// What a client prints. It knows its own files, and their order, better than a copy of its rules.
async fn ask(program: &str, arguments: &[&str]) -> Option<String> {
    let mut command = Command::new(which::which(program).ok()?);
    command
        .args(arguments)
        .stdin(Stdio::null())
        .kill_on_drop(true);
    let output = tokio::time::timeout(PATIENCE, command.output()).await;
    let output = output.ok()?.ok().filter(|output| output.status.success())?;
    String::from_utf8(output.stdout).ok()
}

const PATIENCE: Duration = Duration::from_secs(20);
