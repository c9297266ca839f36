//! `wma config`

use super::client::{Client, Launch};
use super::{Context, Outcome, output};

#[derive(clap::Args)]
pub struct Args {
    /// A site's id, or the path of its spec; with none, the agent adds sites itself
    site: Option<String>,
    /// The MCP client to connect
    #[arg(
        long,
        value_name = "NAME",
        ignore_case = true,
        default_value = "claude-code"
    )]
    client: Client,
}

/// Only the text to paste goes to stdout, so that it can be piped.
pub fn run(context: &Context, args: &Args) -> Outcome {
    let launch = match &args.site {
        Some(site) => Launch::of(&context.home.site(site)?, context)?,
        None => Launch::without_site(context)?,
    };
    let setup = launch.setup(args.client);
    if context.json {
        output::json(&setup);
    } else {
        output::note(setup.instructions);
        setup.text.lines().for_each(output::line);
    }
    Ok(())
}
