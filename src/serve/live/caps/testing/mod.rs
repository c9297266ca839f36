//! Assertions, locators, screenshot comparison and an accessibility audit.

mod assertion;
mod audit;
mod baseline;
mod difference;
mod locator;

use serde::Deserialize;

use super::Offer;
use crate::browser::live::Selector;
use crate::outcome::failure::Failure;
use crate::serve::live::driver::Driver;
use crate::serve::live::tools::Entry;
use crate::serve::live::turn::Turn;
use crate::store::BaselineName;
use assertion::Assertion;
use baseline::Shot;

pub const OFFER: Offer = Offer {
    tools: &[
        Entry {
            name: "browser_assert",
            actions: "text no_text visible hidden enabled disabled checked unchecked focused value count url title",
            arguments: "url target expected count time",
            only_reads: true,
            description: "Waits until something is true of the page, or fails with assertion_failed and what was found. text and no_text look for expected in the page, or in target. url and title take expected. value takes target and expected, count takes target and count, and the others take target.",
        },
        Entry {
            name: "browser_locator",
            actions: "locator",
            arguments: "url target!",
            only_reads: true,
            description: "Names an element, such as a ref, in ways that outlast the page: as a target for these tools, as a Playwright locator, and in CSS.",
        },
        Entry {
            name: "browser_baseline",
            actions: "save list remove",
            arguments: "name target fullPage mask",
            only_reads: false,
            description: "save keeps a screenshot of the window, the full page or a target under a name, for browser_compare, and replaces any of that name. list gives the names, and remove deletes one.",
        },
        Entry {
            name: "browser_compare",
            actions: "compare",
            arguments: "url name! target fullPage mask tolerance",
            only_reads: true,
            description: "Compares a screenshot with a baseline. Give the target, fullPage and mask that it was saved with. If they differ, it fails with assertion_failed, the region, and the path of a picture that marks the pixels.",
        },
        Entry {
            name: "browser_audit",
            actions: "audit",
            arguments: "url target only",
            only_reads: true,
            description: "Checks the accessibility of the page and its frames, or of a target, with axe-core. Returns the broken rules, worst first, with the refs of their elements.",
        },
    ],
    arguments: include_str!("arguments.json"),
};

#[derive(Deserialize)]
#[serde(try_from = "serde_json::Value")]
pub enum Operation {
    Assert(Assertion),
    Other(Other),
}

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum Other {
    Locator {
        target: Selector,
    },
    Save(Shot),
    List,
    Remove {
        name: BaselineName,
    },
    Compare {
        #[serde(flatten)]
        shot: Shot,
        #[serde(default)]
        tolerance: f64,
    },
    Audit {
        target: Option<Selector>,
        #[serde(default)]
        only: Vec<String>,
    },
}

/// An untagged enum would not say which argument is missing.
impl TryFrom<serde_json::Value> for Operation {
    type Error = serde_json::Error;

    fn try_from(call: serde_json::Value) -> serde_json::Result<Self> {
        let action = call["action"].as_str().unwrap_or_default();
        match crate::text::words::listed(OFFER.tools[0].actions, action) {
            true => serde_json::from_value(call).map(Self::Assert),
            false => serde_json::from_value(call).map(Self::Other),
        }
    }
}

pub async fn perform(
    driver: &mut Driver,
    operation: &Operation,
    turn: &mut Turn,
) -> Result<Vec<String>, Failure> {
    let said = match operation {
        Operation::Assert(assertion) => assertion.verify(driver, turn.time_left()).await?,
        Operation::Other(Other::Locator { target }) => return locator::name(driver, target).await,
        Operation::Other(Other::Save(shot)) => baseline::save(driver, shot).await?,
        Operation::Other(Other::List) => return baseline::list(driver),
        Operation::Other(Other::Remove { name }) => baseline::remove(driver, name)?,
        Operation::Other(Other::Compare { shot, tolerance }) => {
            baseline::compare(driver, shot, *tolerance).await?
        }
        Operation::Other(Other::Audit { target, only }) => {
            return audit::run(driver, target.as_ref(), only, turn).await;
        }
    };
    turn.said.push(said);
    Ok(Vec::new())
}
