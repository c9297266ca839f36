//! Request details and bodies, HAR export, and rules that block, mock or slow requests.

mod archive;
mod har;
mod headers;
mod mock;
mod plain;
mod requests;
mod rules;
mod scrubbing;
mod steering;

use serde::Deserialize;
use serde_json::{Map, Value};

pub use archive::{Archive, Slip};
pub use plain::check_plain;
pub use requests::pieces;
pub use rules::{Rules, Verdict};

use super::Offer;
use crate::outcome::failure::Failure;
use crate::serve::live::catalog::invalid;
use crate::serve::live::driver::Driver;
use crate::serve::live::tools::Entry;
use crate::serve::live::turn::Turn;
use mock::Wish;
use requests::Choice;

pub const OFFER: Offer = Offer {
    tools: &[
        Entry {
            name: "browser_requests",
            actions: "list show har",
            arguments: "url number filter static all",
            only_reads: true,
            description: "list: the page's requests, numbered, with status, size and time. show: the headers and bodies of one `number`. har: saves them as a HAR file, and gives its path. Secrets are left out.",
        },
        Entry {
            name: "browser_network",
            actions: "rules block mock headers throttle offline online clear",
            arguments: "pattern method status body contentType origin headers latency kbps rule",
            only_reads: false,
            description: "Changes later requests of all tabs. rules: lists what is in force. block: refuses those that fit `pattern` (and method). mock: answers them with status and body. Unless the user allows scripts, that is only for fetch and XHR, and the body is JSON with no markup or URL in it. headers: adds `headers` for one origin. throttle: latency, kbps; with neither it ends. offline, online. clear: removes one `rule`, or everything.",
        },
    ],
    arguments: include_str!("arguments.json"),
};

#[derive(Deserialize)]
#[serde(
    tag = "action",
    rename_all = "snake_case",
    rename_all_fields = "camelCase"
)]
pub enum Operation {
    List {
        number: Option<usize>,
        #[serde(flatten)]
        choice: Choice,
    },
    Show {
        number: usize,
    },
    Har(Choice),
    /// The default, so it also gets the arguments of a call that forgot its action.
    Rules(Map<String, Value>),
    Block {
        pattern: String,
        method: Option<String>,
    },
    Mock {
        pattern: String,
        method: Option<String>,
        #[serde(flatten)]
        wish: Wish,
    },
    Headers {
        origin: Option<String>,
        headers: Vec<String>,
    },
    Throttle {
        latency: Option<u32>,
        kbps: Option<u32>,
    },
    Offline,
    Online,
    Clear {
        rule: Option<usize>,
    },
}

pub async fn perform(
    driver: &mut Driver,
    operation: &Operation,
    _turn: &mut Turn,
) -> Result<Vec<String>, Failure> {
    match operation {
        &Operation::Show { number }
        | &Operation::List {
            number: Some(number),
            ..
        } => return requests::show(driver, number).await,
        Operation::List { choice, .. } => return requests::list(driver, choice).await,
        Operation::Har(choice) => return requests::export(driver, choice).await,
        Operation::Rules(given) if given.is_empty() => {}
        Operation::Rules(_) => {
            let suggestion = "Give an `action`, such as block, mock, headers, throttle or clear.";
            return Err(invalid("Listing the rules takes no arguments.", suggestion));
        }
        Operation::Block { pattern, method } => steering::block(driver, pattern, method)?,
        Operation::Mock {
            pattern,
            method,
            wish,
        } => steering::mock(driver, pattern, method, wish)?,
        Operation::Headers { origin, headers } => {
            steering::add_headers(driver, origin.as_deref(), headers).await?
        }
        &Operation::Throttle { latency, kbps } => steering::throttle(driver, latency, kbps)?,
        Operation::Offline => steering::go_offline(driver, true),
        Operation::Online => steering::go_offline(driver, false),
        &Operation::Clear { rule } => steering::clear(driver, rule)?,
    }
    steering::enforce(driver).await
}
