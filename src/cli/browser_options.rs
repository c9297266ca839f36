//! The options of `wma serve` that concern its live browser.

use std::path::PathBuf;

use clap::ValueEnum;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use super::{Context, Error, output};
use crate::browser::{Endpoint, Engine, Remote, Steering};
use crate::egress::Grant;
use crate::policy::{AllowedActions, OriginPattern};
use crate::serve::live::{Group, Names, Settings};
use crate::store::Site;

#[derive(clap::Args)]
#[command(next_help_heading = "Browser")]
pub struct BrowserOptions {
    /// The browser that the browser tools drive. Firefox has only the core tools
    #[arg(long = "browser", value_name = "ENGINE", default_value = "chromium")]
    pub engine: Engine,
    /// List the browser tools under these names
    #[arg(long, value_name = "NAMES", default_value = "wma")]
    browser_names: Names,
    /// Add these groups of browser tools, parted by commas, or `all`
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = groups())]
    caps: Vec<std::vec::Vec<Group>>,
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
    /// Use the browser whose DevTools are at this ws:// or http:// URL
    #[arg(
        long,
        value_name = "URL",
        env = "WMA_CDP_ENDPOINT",
        hide_env_values = true
    )]
    cdp_endpoint: Option<String>,
    /// Get browsers from this Selenium Grid or other WebDriver endpoint
    #[arg(long, value_name = "URL", env = "WMA_GRID", hide_env_values = true)]
    grid: Option<String>,
    /// Let a remote browser send by itself, unchecked, what wma cannot relay
    #[arg(long)]
    allow_unguarded_browser: bool,
    /// Give a remote browser, or Firefox, the saved sessions of the sites that are served
    #[arg(long)]
    share_sessions: bool,
}

impl BrowserOptions {
    pub fn remote(&self, context: &Context) -> Result<Option<Remote>, Error> {
        let [cdp, grid] = [&self.cdp_endpoint, &self.grid]
            .map(|url| url.as_deref().filter(|url| !url.is_empty()));
        if self.engine == Engine::Firefox {
            return self.suits_firefox(cdp.or(grid).is_some()).map(|()| None);
        }
        let (endpoint, option, example) = match (cdp, grid) {
            (Some(url), None) => (Endpoint::cdp(url), "--cdp-endpoint", "9222"),
            (None, Some(url)) => (Endpoint::grid(url), "--grid", "4444"),
            (Some(_), Some(_)) => {
                let message = "Both --cdp-endpoint and --grid are given, or their variables.";
                return Err(Error::usage(message, "Give one."));
            }
            (None, None) if self.allow_unguarded_browser || self.share_sessions => {
                let message =
                    "--allow-unguarded-browser and --share-sessions are for a remote browser.";
                return Err(Error::usage(message, "Add --cdp-endpoint or --grid."));
            }
            (None, None) => return Ok(None),
        };
        if self.headed || self.profile.is_some() {
            let message = format!("--headed and --profile cannot be used with {option}.");
            return Err(Error::usage(message, "Leave one or the other out."));
        }
        let endpoint = endpoint.map_err(|reason| {
            let suggestion = format!("Write it like http://127.0.0.1:{example}.");
            Error::usage(format!("The URL of {option} {reason}."), suggestion)
        })?;
        Ok(Some(Remote {
            endpoint,
            network: context.network.clone(),
            is_unguarded: self.allow_unguarded_browser,
            gets_sessions: self.share_sessions,
        }))
    }

    pub fn settings(
        self,
        context: &Context,
        sites: &[Site],
        local: Vec<Grant>,
        actions: AllowedActions,
    ) -> Result<Settings, Error> {
        let remote = self.remote(context)?;
        if let Some(remote) = &remote {
            if remote.is_unguarded {
                output::note(
                    "warning: The remote browser is unguarded: pages can reach its network.",
                );
            }
            self.warn_of_sessions("The remote browser", sites);
        } else if self.engine == Engine::Firefox {
            self.warn_of_sessions("Firefox", sites);
        }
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
            sites: Default::default(),
            withholds_sessions: !self.share_sessions
                && (remote.is_some() || self.engine == Engine::Firefox),
            local,
            names: self.browser_names,
            groups: Group::value_variants()
                .iter()
                .filter(|group| self.caps.iter().any(|named| named.contains(group)))
                .copied()
                .collect(),
            window: Steering {
                engine: self.engine,
                is_headed: self.headed,
                profile: profile.map_err(Error::system)?,
                remote,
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

    fn suits_firefox(&self, is_remote: bool) -> Result<(), Error> {
        let others = [
            (
                is_remote || self.allow_unguarded_browser,
                "A remote browser",
            ),
            (self.profile.is_some(), "--profile"),
            (!self.caps.is_empty(), "--caps"),
        ];
        match others.iter().find(|(is_given, _)| *is_given) {
            Some((_, other)) => Err(Error::usage(
                format!("{other} cannot be used with --browser firefox."),
                "Leave one or the other out.",
            )),
            None => Ok(()),
        }
    }

    /// Saved sessions are kept from a browser that others can reach, unless the user shares them.
    fn warn_of_sessions(&self, browser: &str, sites: &[Site]) {
        for site in sites.iter().filter(|_| !self.share_sessions) {
            if site.home.session_of(site).is_some_and(|file| file.exists()) {
                output::note(format!(
                    "warning: {browser} is not logged in to {}. --share-sessions changes that.",
                    site.handle()
                ));
            }
        }
    }
}

/// Reads the name of a group, or `all`.
fn groups() -> impl TypedValueParser<Value = Vec<Group>> {
    let all = Group::value_variants();
    let names = all.iter().filter_map(Group::to_possible_value);
    PossibleValuesParser::new(names.chain([PossibleValue::new("all")]))
        .map(|name| Group::from_str(&name, false).map_or(all.to_vec(), |group| vec![group]))
}
