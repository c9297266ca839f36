//! How an MCP client starts wma for a site, in forms that can be pasted as they are.

use std::path::Path;

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::{Value, json};

use super::{Context, Error};
use crate::shell::quote;
use crate::store::{HOME_VARIABLE, Site};

/// A client has its own folder and environment, so every path is absolute.
#[derive(Serialize)]
pub struct Launch {
    #[serde(skip)]
    name: String,
    command: String,
    args: Vec<String>,
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    env: IndexMap<&'static str, String>,
}

impl Launch {
    pub fn of(site: &Site, context: &Context) -> Result<Self, Error> {
        let text = |path: &Path| path.to_string_lossy().into_owned();
        let setting = |name| Some((name, std::env::var(name).ok().filter(|v| !v.is_empty())?));
        let own_home = setting(HOME_VARIABLE).map(|(name, _)| (name, text(context.home.path())));
        Ok(Self {
            name: site.spec.id.clone(),
            command: text(&std::env::current_exe().map_err(Error::system)?),
            args: [
                vec!["serve".to_owned(), text(&site.path)],
                context.network_options.clone(),
            ]
            .concat(),
            env: own_home
                .into_iter()
                .chain(SETTINGS.into_iter().filter_map(setting))
                .collect(),
        })
    }

    /// `--env` takes any number of values, so another option parts it from the server's name.
    pub fn claude_code(&self) -> String {
        let mut line = "claude mcp add".to_owned();
        for (name, value) in &self.env {
            line += &format!(" --env {name}={}", quote(value));
        }
        let command = [&self.command].into_iter().chain(&self.args);
        let command: Vec<String> = command.map(|word| quote(word)).collect();
        format!(
            "{line} --transport stdio {} -- {}",
            self.name,
            command.join(" ")
        )
    }

    pub fn claude_desktop(&self) -> Value {
        json!({"mcpServers": {&self.name: self}})
    }
}

/// Variables that the capture may have needed, and that serving then needs too.
const SETTINGS: [&str; 3] = ["WMA_BROWSER", "WMA_NO_SANDBOX", "SSL_CERT_FILE"];
