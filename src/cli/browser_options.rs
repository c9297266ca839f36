//! The options of `wma serve` that concern its live browser.

use std::path::PathBuf;

use super::{Context, Error};
use crate::browser::Steering;
use crate::egress::Grant;
use crate::policy::AllowedActions;
use crate::serve::live::{Names, OriginPattern, Settings};
use crate::store::Site;

#[derive(clap::Args)]
#[command(next_help_heading = "Browser")]
pub struct BrowserOptions {
    /// List the browser tools under these names
    #[arg(long, value_name = "NAMES", default_value = "wma")]
    browser_names: Names,
    /// Let pages be given files from this folder (repeatable)
    #[arg(long, value_name = "FOLDER")]
    upload_root: Vec<PathBuf>,
    /// With a saved session, send the browser's writes instead of holding them
    #[arg(long)]
    allow_browser_writes: bool,
    /// Reach only these, such as "https://example.org;*.example.net"
    #[arg(long, value_name = "ORIGINS", value_delimiter = ';')]
    allowed_origins: Vec<OriginPattern>,
    /// Never reach these
    #[arg(long, value_name = "ORIGINS", value_delimiter = ';')]
    blocked_origins: Vec<OriginPattern>,
    /// Add browser_evaluate, which runs an agent's JavaScript in the page
    #[arg(long)]
    allow_evaluate: bool,
    /// The most pages to load until the browser is closed
    #[arg(long, value_name = "N", default_value_t = 30, value_parser = clap::value_parser!(u32).range(1..))]
    max_navigations: u32,
    /// Show the browser's window
    #[arg(long)]
    headed: bool,
    /// Keep cookies and storage in this folder, from one run to the next
    #[arg(long, value_name = "FOLDER")]
    profile: Option<PathBuf>,
}

impl BrowserOptions {
    pub fn settings(
        self,
        context: &Context,
        sites: Vec<Site>,
        local: Vec<Grant>,
        actions: AllowedActions,
    ) -> Result<Settings, Error> {
        let real = |root: &PathBuf| {
            root.canonicalize()
                .ok()
                .filter(|real| real.is_dir())
                .ok_or_else(|| {
                    let message = format!("{} is not a folder.", root.display());
                    Error::usage(message, "Give --upload-root a folder that exists.")
                })
        };
        let profile = self.profile.map(std::path::absolute).transpose();
        Ok(Settings {
            home: context.home.clone(),
            network: context.network.clone(),
            sites,
            local,
            names: self.browser_names,
            window: Steering {
                is_headed: self.headed,
                profile: profile.map_err(Error::system)?,
            },
            upload_roots: self
                .upload_root
                .iter()
                .map(real)
                .collect::<Result<_, _>>()?,
            allowed_origins: self.allowed_origins,
            blocked_origins: self.blocked_origins,
            actions,
            allows_writes: self.allow_browser_writes,
            allows_evaluate: self.allow_evaluate,
            most_navigations: self.max_navigations as usize,
        })
    }
}
