//! `wma fetch`, `wma requests` and `wma draft`

use serde_json::Value;

use super::call::from_json;
use super::local::AllowLocal;
use super::{Context, Error, Outcome, output};
use crate::workbench::{self, Bench};

#[derive(clap::Args)]
pub struct Fetch {
    /// A site's id, or the path of its spec
    site: String,
    /// A path, or an address of the site
    #[arg(required_unless_present = "cursor")]
    url: Option<String>,
    /// Keep only what holds this text
    #[arg(long, value_name = "TEXT")]
    find: Option<String>,
    /// Read this part: a CSS selector, or a JSON pointer
    #[arg(long, value_name = "PART")]
    select: Option<String>,
    /// Continue from a result's next_cursor
    #[arg(long)]
    cursor: Option<String>,
    #[command(flatten)]
    local: AllowLocal,
}

#[derive(clap::Args)]
pub struct Requests {
    /// A site's id, or the path of its spec
    site: String,
    /// Only those with this text in their answer or their address, or with this id
    #[arg(long, value_name = "TEXT")]
    find: Option<String>,
}

#[derive(clap::Args)]
pub struct Draft {
    /// A site's id, or the path of its spec
    site: String,
    /// The draft, as a JSON object
    #[arg(long, value_name = "JSON")]
    args: String,
    #[command(flatten)]
    local: AllowLocal,
}

pub async fn fetch(context: &Context, args: Fetch) -> Outcome {
    let site = context.home.site(&args.site)?;
    let runtime = args.local.runtime(context, &site).await?;
    let order = workbench::Fetch {
        url: args.url.unwrap_or_default(),
        find: args.find,
        select: args.select,
        cursor: args.cursor,
    };
    output::json(&Box::pin(Bench::new(&site, &runtime).fetch(order)).await?);
    Ok(())
}

pub fn requests(context: &Context, args: &Requests) -> Outcome {
    let site = context.home.site(&args.site)?;
    let runtime = super::local::runtime(&site, &[], &context.network)?;
    output::json(&Bench::new(&site, &runtime).requests(args.find.as_deref()));
    Ok(())
}

pub async fn draft(context: &Context, args: Draft) -> Outcome {
    let site = context.home.site(&args.site)?;
    let runtime = args.local.runtime(context, &site).await?;
    let mut order = from_json(&args.args)?;
    order.shift_remove("site");
    let answer = Box::pin(Bench::new(&site, &runtime).draft(order)).await?;
    if answer["verdict"] != "failed" {
        output::json(&answer);
        return Ok(());
    }
    let first = &answer["findings"][0];
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let message = format!("The proof failed: {}.", text(&first["why"]));
    Err(Error::new("proof_failed", message, text(&first["try"])).with_findings(answer))
}
