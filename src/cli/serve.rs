//! `wma serve`

use std::num::NonZeroU32;

use super::actions::AllowAction;
use super::browser_options::BrowserOptions;
use super::http_options::HttpOptions;
use super::local::{self, AllowLocal};
use super::{Context, Error, Outcome, output};
use crate::browser::{Browser, Engine, Remote};
use crate::egress::{Grant, Settings};
use crate::policy::AllowedActions;
use crate::replay::Runtime;
use crate::serve::live::Live;
use crate::serve::{Limits, Reloader, Server};
use crate::store::Site;
use crate::system::signals::Signals;
use crate::text::wording::count;

#[derive(clap::Args)]
pub struct Args {
    /// Sites' ids, or the paths of their specs; with none, those that agents have added
    #[arg(value_name = "SITE")]
    sites: Vec<String>,
    /// Serve no browser tools, and of the workbench only site_tools and site_call
    #[arg(long, requires = "sites")]
    no_browser: bool,
    /// Over HTTP, also serve site_add, site_fetch, site_requests and tool_draft
    #[arg(long, requires = "http", conflicts_with = "no_browser")]
    allow_authoring: bool,
    /// The most calls a minute to each site; 0 is no limit [default: 60, and none for a local site]
    #[arg(long, value_name = "N")]
    rate_limit: Option<u32>,
    /// The most calls in a row before that rate applies [default: 30]
    #[arg(long, value_name = "N")]
    rate_burst: Option<NonZeroU32>,
    #[command(flatten)]
    local: AllowLocal,
    #[command(flatten)]
    actions: AllowAction,
    #[command(flatten)]
    pub http: HttpOptions,
    #[command(flatten)]
    browser: BrowserOptions,
}

pub async fn run(context: &Context, args: Args) -> Outcome {
    let local = args.local.grants(context).await?;
    let runtimes = Runtimes {
        local: local.clone(),
        network: context.network.clone(),
        actions: args.actions.allowed(),
        remote: args.browser.remote(context)?,
    };
    let mut sites: Vec<(Site, Runtime)> = Vec::new();
    let may_author = !args.no_browser && (!args.http.is_on() || args.allow_authoring);
    let named = args.sites.iter().map(|name| context.home.site(name));
    let mut wanted = named.collect::<Result<Vec<Site>, _>>()?;
    if wanted.is_empty() && may_author {
        wanted = context.home.sites_for_agents();
    }
    for site in wanted {
        if sites.iter().any(|(known, _)| known.path == site.path) {
            continue;
        }
        for tool in site.spec.tools.iter().filter(|tool| tool.enabled) {
            if let Err(failure) = site.permit(tool) {
                output::note(format!("warning: {failure}"));
            }
        }
        for tool in &site.invalid {
            output::note(format!("warning: {tool}"));
        }
        let runtime = runtimes.of(&site)?;
        sites.push((site, runtime));
    }
    let is_remote = runtimes.remote.is_some();
    let runs_chromium = !args.no_browser && !is_remote && args.browser.engine == Engine::Chromium;
    if let Some(reason) = Browser::unsandboxed().filter(|_| runs_chromium) {
        output::note(format!(
            "warning: The browser will run without its sandbox, since {reason}."
        ));
    }
    let served: Vec<Site> = sites.iter().map(|(site, _)| site.clone()).collect();
    let settings = args
        .browser
        .settings(context, &served, local, args.actions.allowed())?;
    let live = (!args.no_browser).then(|| Live::new(settings, args.http.sharing()));
    let limits = Limits {
        rate: args.rate_limit,
        burst: args.rate_burst,
    };
    let server = Server::new(sites, live, Box::new(runtimes), limits, may_author);
    if server.tool_count() > MANY_TOOLS {
        output::note(format!(
            "warning: Some clients take only {MANY_TOOLS} tools. Switch some off with `wma disable`."
        ));
    }
    match args.http.is_on() {
        true => args.http.serve(server, context.json).await,
        false if is_remote => until_a_signal(on_stdio(server)).await,
        false => on_stdio(server).await,
    }
}

/// A grid's session would outlive a process that a signal simply ended.
async fn until_a_signal(work: impl Future<Output = Outcome>) -> Outcome {
    let mut signals = Signals::new().map_err(Error::system)?;
    tokio::select! {
        outcome = work => outcome,
        _ = signals.next() => Ok(()),
    }
}

async fn on_stdio(server: Server) -> Outcome {
    let tools = count(server.tool_count(), "tool");
    output::note(format!(
        "Serving {tools} over MCP on stdio, until stdin closes."
    ));
    let session = server.run(tokio::io::stdin(), tokio::io::stdout()).await;
    session.map_err(|error| {
        Error::new(
            "protocol",
            error.to_string(),
            "Start `wma serve` from an MCP client.",
        )
    })
}

/// What the command line adds to every site's own grants.
struct Runtimes {
    local: Vec<Grant>,
    network: Settings,
    actions: AllowedActions,
    remote: Option<Remote>,
}

impl Runtimes {
    fn of(&self, site: &Site) -> Result<Runtime, Error> {
        let runtime = local::runtime(site, &self.local, &self.network)?;
        Ok(runtime
            .allowing(self.actions.clone())
            .browsing_in(self.remote.clone()))
    }
}

impl Reloader for Runtimes {
    fn runtime(&self, site: &Site) -> Result<Runtime, String> {
        self.of(site).map_err(|error| error.sentences())
    }

    fn warn(&self, text: &str) {
        output::note(format!("warning: {text}"));
    }
}

const MANY_TOOLS: usize = 40;
