//! How an MCP client starts wma, in forms that can be pasted as they are.

use std::path::Path;

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::{Value, json};

use super::{Context, Error, launcher};
use crate::browser::browser_to_name;
use crate::spec::pretty;
use crate::store::{HOME_VARIABLE, Site};
use crate::system::shell::quote;

#[derive(Clone, Copy, Serialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Client {
    ClaudeCode,
    ClaudeDesktop,
    Cursor,
    Vscode,
    Codex,
    #[value(alias = "gemini")]
    GeminiCli,
}

/// What to give a client, and where.
#[derive(Serialize)]
pub struct Setup {
    client: Client,
    name: &'static str,
    pub instructions: &'static str,
    /// A command, or part of a file.
    pub text: String,
    /// The client's configuration as data.
    config: Value,
}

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
        Self::new(&site.spec.id, Some(&site.path), context)
    }

    /// A server whose agent adds the sites.
    pub fn without_site(context: &Context) -> Result<Self, Error> {
        Self::new("wma", None, context)
    }

    fn new(name: &str, spec: Option<&Path>, context: &Context) -> Result<Self, Error> {
        let text = |path: &Path| path.to_string_lossy().into_owned();
        let (command, mut args) = launcher::command().map_err(Error::system)?;
        args.push("serve".to_owned());
        args.extend(spec.map(text));
        args.extend(context.network_options.clone());
        let setting = |name| Some((name, std::env::var(name).ok().filter(|v| !v.is_empty())?));
        let own_home = setting(HOME_VARIABLE).map(|(name, _)| (name, text(context.home.path())));
        let settings = SETTINGS.into_iter().filter_map(setting);
        let browser = browser_to_name().map(|path| ("WMA_BROWSER", text(&path)));
        Ok(Self {
            name: name.to_owned(),
            command,
            args,
            env: own_home
                .into_iter()
                .chain(settings)
                .chain(browser)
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

    pub fn setup(&self, client: Client) -> Setup {
        let mut typed = json!({"type": "stdio"});
        for (key, value) in json!(self).as_object().into_iter().flatten() {
            typed[key] = value.clone();
        }
        let (name, instructions, config) = match client {
            Client::ClaudeCode => (
                "Claude Code",
                "Run this in your project's folder:",
                json!({"mcpServers": {&self.name: typed}}),
            ),
            Client::ClaudeDesktop => ("Claude Desktop", IN_CLAUDE_DESKTOP, self.claude_desktop()),
            Client::Cursor => (
                "Cursor",
                "Merge this into .cursor/mcp.json, or into ~/.cursor/mcp.json for every project:",
                self.claude_desktop(),
            ),
            Client::Vscode => (
                "VS Code",
                "Merge this into .vscode/mcp.json:",
                json!({"servers": {&self.name: typed}}),
            ),
            Client::Codex => (
                "Codex",
                "Add this to ~/.codex/config.toml:",
                json!({"mcp_servers": {&self.name: self}}),
            ),
            Client::GeminiCli => (
                "Gemini CLI",
                "Merge this into .gemini/settings.json, or into ~/.gemini/settings.json for every project:",
                self.claude_desktop(),
            ),
        };
        let text = match client {
            Client::ClaudeCode => self.claude_code(),
            Client::Codex => self.codex(),
            _ => pretty(&config).trim_end().to_owned(),
        };
        Setup {
            client,
            name,
            instructions,
            text,
            config,
        }
    }

    /// An id is a bare TOML key, and a JSON string is a TOML string.
    fn codex(&self) -> String {
        let table = format!("mcp_servers.{}", self.name);
        let args: Vec<String> = self.args.iter().map(|a| json!(a).to_string()).collect();
        let (command, args) = (json!(self.command), args.join(", "));
        let mut text = format!("[{table}]\ncommand = {command}\nargs = [{args}]");
        if !self.env.is_empty() {
            text += &format!("\n\n[{table}.env]");
        }
        for (name, value) in &self.env {
            text += &format!("\n{name} = {}", json!(value));
        }
        text
    }
}

const IN_CLAUDE_DESKTOP: &str = if cfg!(windows) {
    r"Merge this into %APPDATA%\Claude\claude_desktop_config.json, then restart Claude:"
} else if cfg!(target_os = "macos") {
    "Merge this into ~/Library/Application Support/Claude/claude_desktop_config.json, then restart Claude:"
} else {
    "Merge this into claude_desktop_config.json, then restart Claude:"
};

/// Variables that the capture may have needed, and that serving then needs too.
const SETTINGS: [&str; 4] = [
    "WMA_BROWSER",
    "WMA_FIREFOX",
    "WMA_NO_SANDBOX",
    "SSL_CERT_FILE",
];
