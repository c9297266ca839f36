//! Web vitals, performance traces, computed styles and screen recording.

mod avi;
mod recording;
mod trace;
mod vitals;

use serde::Deserialize;

use super::Offer;
use super::network::pieces;
use crate::browser::live::Selector;
use crate::outcome::failure::Failure;
use crate::serve::live::driver::Driver;
use crate::serve::live::quoted;
use crate::serve::live::tools::Entry;
use crate::serve::live::turn::Turn;

pub const OFFER: Offer = Offer {
    tools: &[
        Entry {
            name: "browser_inspect",
            actions: "vitals styles",
            arguments: "url target properties",
            only_reads: true,
            description: "vitals: the page's TTFB, FCP, LCP, CLS, INP and long tasks so far. styles: the computed CSS `properties` of a `target`, which may be hidden.",
        },
        Entry {
            name: "browser_record",
            actions: "start_trace stop_trace start_video stop_video",
            arguments: "",
            only_reads: false,
            description: "Records the current tab from a start to its stop, which gives the file's path. A trace is for a performance panel, and comes with a summary of where the time went. A video is a Motion JPEG AVI file.",
        },
    ],
    arguments: include_str!("arguments.json"),
};

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum Operation {
    Vitals {
        target: Option<Selector>,
        #[serde(default)]
        properties: Vec<String>,
    },
    Styles {
        target: Selector,
        #[serde(default)]
        properties: Vec<String>,
    },
    StartTrace,
    StopTrace,
    StartVideo,
    StopVideo,
}

pub async fn perform(
    driver: &mut Driver,
    operation: &Operation,
    _turn: &mut Turn,
) -> Result<Vec<String>, Failure> {
    match operation {
        Operation::Vitals { target: None, .. } => vitals::report(driver).await,
        // A target gives away what was meant, when `action` is left out.
        Operation::Vitals {
            target: Some(target),
            properties,
        }
        | Operation::Styles { target, properties } => styles(driver, target, properties).await,
        Operation::StartTrace => recording::start_trace(driver).await,
        Operation::StopTrace => recording::stop_trace(driver).await,
        Operation::StartVideo => recording::start_video(driver).await,
        Operation::StopVideo => recording::stop_video(driver).await,
    }
}

async fn styles(
    driver: &Driver,
    target: &Selector,
    properties: &[String],
) -> Result<Vec<String>, Failure> {
    let tab = driver.tab();
    // What is shown is meant before what is hidden.
    let found = match tab.locate(target, false).await {
        Ok(found) => found,
        Err(_) => tab.wait_for(target, true).await?,
    };
    let usual: Vec<String> = USUAL_PROPERTIES.split(' ').map(str::to_owned).collect();
    let names = if properties.is_empty() {
        &usual
    } else {
        properties
    };
    let mut lines = vec![format!("Computed styles of {}:", found.facts.label)];
    for (name, value) in tab.styles(&found, names).await? {
        match value {
            Some(value) => lines.extend(pieces(&value).iter().map(|one| format!("{name}: {one}"))),
            None => lines.push(format!("{} is not a CSS property.", quoted(&name))),
        }
    }
    Ok(lines)
}

const USUAL_PROPERTIES: &str = "display position width height margin padding border box-sizing \
    overflow z-index visibility opacity color background-color font-family font-size font-weight \
    line-height text-align cursor";
