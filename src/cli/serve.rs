//! `wma serve`

use super::actions::AllowAction;

use super::browser_options::BrowserOptions;
use super::local::AllowLocal;
use super::{Context, Error, Outcome, output};
use crate::browser::Browser;
use crate::replay::Runtime;
use crate::serve::Server;
use crate::serve::live::Live;
use crate::store::Site;
use crate::wording::count;

#[derive(clap::Args)]
pub struct Args {
    /// Sites' ids, or the paths of their specs; with none, only the browser tools are served
    #[arg(value_name = "SITE")]
    sites: Vec<String>,
    /// Serve only the sites' own tools
    #[arg(long, requires = "sites")]
    no_browser: bool,
    #[command(flatten)]
    local: AllowLocal,
    #[command(flatten)]
    actions: AllowAction,

    #[command(flatten)]
    browser: BrowserOptions,
}

pub async fn run(context: &Context, args: Args) -> Outcome {
    let mut sites: Vec<(Site, Runtime)> = Vec::new();
    for name in &args.sites {
        let site = context.home.site(name)?;
        if sites.iter().any(|(known, _)| known.path == site.path) {
            continue;
        }
        for tool in site.spec.tools.iter().filter(|tool| tool.enabled) {
            if let Err(failure) = site.permit(tool) {
                output::note(format!("warning: {failure}"));
            }
        }
        let runtime = args.local.runtime(context, &site).await?;
        let runtime = runtime.allowing(args.actions.allowed());
        sites.push((site, runtime));
    }
    if let Some(reason) = Browser::unsandboxed().filter(|_| !args.no_browser) {
        output::note(format!(
            "warning: The browser will run without its sandbox, since {reason}."
        ));
    }
    let served = sites.iter().map(|(site, _)| site.clone()).collect();
    let local = args.local.grants(context).await?;
    let settings = args
        .browser
        .settings(context, served, local, args.actions.allowed())?;
    let server = Server::new(sites, (!args.no_browser).then(|| Live::new(settings)));
    let tools = count(server.tool_count(), "tool");
    output::note(format!(
        "Serving {tools} over MCP on stdio, until stdin closes."
    ));
    if server.tool_count() > MANY_TOOLS {
        output::note(format!(
            "warning: Some clients take only {MANY_TOOLS} tools. Switch some off with `wma disable`."
        ));
    }
    let session = server.run(tokio::io::stdin(), tokio::io::stdout()).await;
    session.map_err(|error| {
        Error::new(
            "protocol",
            error.to_string(),
            "Start `wma serve` from an MCP client.",
        )
    })
}

const MANY_TOOLS: usize = 40;
