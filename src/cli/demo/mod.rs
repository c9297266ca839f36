//! `wma demo`: the whole job on a sample site, leaving nothing behind.

mod agent;
mod pages;
mod site;

use serde_json::{Value, json};

use super::progress::Progress;
use super::{Context, Error, Outcome, add, findings, handover, output, tools};
use crate::store::Home;
use crate::text::wording::{clip, count};
use agent::Call;
use site::SampleSite;

#[derive(clap::Args)]
pub struct Args {
    /// Only run the sample site, on this port of this machine, until Ctrl+C; 0 takes a free one
    #[arg(long, value_name = "PORT")]
    site: Option<u16>,
}

pub async fn run(context: &Context, args: &Args) -> Outcome {
    let site = SampleSite::start(args.site.unwrap_or(0))
        .await
        .map_err(|error| {
            let message = format!("The sample site could not start: {error}.");
            Error::new(
                "io",
                message,
                "Give another port, with `wma demo --site PORT`.",
            )
        })?;
    let url = format!("{}/seeds", site.origin);
    if args.site.is_none() {
        return show_the_job(context, &site, &url).await;
    }
    match context.json {
        true => output::json(&json!({"url": url})),
        false => output::line(format!(
            "The sample site is at {url}, until you press Ctrl+C."
        )),
    }
    tokio::signal::ctrl_c().await.map_err(Error::system)
}

async fn show_the_job(context: &Context, site: &SampleSite, url: &str) -> Outcome {
    let say = |text: &str| {
        if context.json {
            output::note(text)
        } else {
            output::line(text)
        }
    };
    let folder = tempfile::tempdir().map_err(Error::system)?;
    let own = Context {
        home: Home::at(&folder.path().join("home"))?,
        json: context.json,
        network: Default::default(),
        network_options: Vec::new(),
    };
    say("1. Compile a sample site, a seed library that runs inside this demo:");
    say(&format!("   wma {url} --goal \"{GOAL}\""));
    say("");
    let args = add::Args::new(url, Some(GOAL), Some(ID));
    let compiled = add::capture(&own, folder.path(), args, Progress::start()).await?;
    if !context.json {
        findings::print(&compiled);
    }
    if !compiled.spec().tools.iter().any(|tool| tool.enabled) {
        return Err(handover::nothing_usable(&compiled));
    }

    say("");
    say(&format!(
        "2. Call its tools through MCP, from `wma serve {ID}`:"
    ));
    let calls = agent::try_tools(&own.home, ID).await?;
    let tools = tools::documents(compiled.spec());
    let document = json!({"tools": tools, "calls": calls, "writes_received": site.writes()});
    if !context.json {
        calls.iter().for_each(print_call);
    }
    if let Some(call) = calls.iter().find(|call| call.result["status"] != "ok") {
        let message = format!("The demo's call of {} failed.", call.tool);
        let error = Error::new(
            "demo_failed",
            message,
            "Please report this as a bug in wma.",
        );
        return Err(error.with_findings(document));
    }
    say("");
    say(&format!(
        "The site received {}.",
        count(site.writes(), "write")
    ));
    say("Now try a site of your own: wma <url> --goal \"what you want to do there\"");
    if context.json {
        output::json(&document);
    }
    Ok(())
}

fn print_call(call: &Call) {
    let arguments = clip(&json!(call.arguments).to_string(), 60);
    let (bytes, time) = (call.result.to_string().len(), call.milliseconds);
    let show = |text: String| output::line(format!("     {}", clip(&text, LINE)));
    output::line("");
    output::line(format!(
        "   {} {arguments}   ({bytes} bytes, {time} ms)",
        call.tool
    ));
    match call.result.get("data").unwrap_or(&call.result) {
        Value::Array(rows) => {
            rows.iter()
                .take(ROWS_SHOWN)
                .for_each(|row| show(row.to_string()));
            if rows.len() > ROWS_SHOWN {
                show(format!(
                    "and {}",
                    count(rows.len() - ROWS_SHOWN, "more row")
                ));
            }
        }
        Value::Object(record) => record
            .iter()
            .for_each(|(key, v)| show(format!("{key}: {v}"))),
        other => show(other.to_string()),
    }
}

const GOAL: &str = "find seeds, read how to grow them, and list workshops";
const ID: &str = "seeds";
const ROWS_SHOWN: usize = 2;
const LINE: usize = 110;
