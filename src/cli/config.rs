//! `wma config`

use super::client::{Client, Launch};
use super::{Context, Outcome, output};

#[derive(clap::Args)]
pub struct Args {
    /// A site's id, or the path of its spec
    site: String,
    /// The MCP client to connect
    #[arg(long, value_name = "NAME", ignore_case = true)]
    client: Client,
}

/// Only the text to paste goes to stdout, so that it can be piped.
pub fn run(context: &Context, args: &Args) -> Outcome {
    let site = context.home.site(&args.site)?;
    let setup = Launch::of(&site, context)?.setup(args.client);
    if context.json {
        output::json(&setup);
    } else {
        output::note(setup.instructions);
        setup.text.lines().for_each(output::line);
    }
    Ok(())
}
