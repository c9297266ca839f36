//! The optional groups of browser tools, which `--caps` adds. `docs/browser-tools.md` lists them.

pub mod act;
pub mod data;
pub mod devtools;
pub mod emulation;
pub mod network;
pub mod storage;
pub mod testing;
pub mod vision;

use serde_json::{Value, from_value};

use super::driver::Driver;
use super::tools::Entry;
use super::turn::Turn;
use crate::outcome::failure::Failure;

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Group {
    /// Request details and bodies, HAR export, and rules that block, mock or slow requests
    Network,
    /// Cookies, local and session storage, IndexedDB, and saving and restoring them
    Storage,
    /// Device, place, permissions, time zone, locale and colour scheme
    Emulation,
    /// The mouse by coordinates, and a screenshot labelled with refs
    Vision,
    /// The page as Markdown, rows or PDF, and a bounded crawl
    Data,
    /// Assertions, locators, screenshot comparison and an accessibility audit
    Testing,
    /// Web vitals, performance traces, computed styles and screen recording
    Devtools,
    /// A short instruction, matched with no model
    Act,
}

/// What a group adds to the list of tools.
pub struct Offer {
    pub tools: &'static [Entry],
    /// The schemas of its arguments by name, as JSON. Other names are those of the core tools.
    pub arguments: &'static str,
}

pub enum Operation {
    Network(network::Operation),
    Storage(storage::Operation),
    Emulation(emulation::Operation),
    Vision(vision::Operation),
    Data(data::Operation),
    Testing(testing::Operation),
    Devtools(devtools::Operation),
    Act(act::Operation),
}

impl Group {
    pub fn offer(self) -> Offer {
        match self {
            Self::Network => network::OFFER,
            Self::Storage => storage::OFFER,
            Self::Emulation => emulation::OFFER,
            Self::Vision => vision::OFFER,
            Self::Data => data::OFFER,
            Self::Testing => testing::OFFER,
            Self::Devtools => devtools::OFFER,
            Self::Act => act::OFFER,
        }
    }

    pub fn read(self, arguments: Value) -> serde_json::Result<Operation> {
        match self {
            Self::Network => from_value(arguments).map(Operation::Network),
            Self::Storage => from_value(arguments).map(Operation::Storage),
            Self::Emulation => from_value(arguments).map(Operation::Emulation),
            Self::Vision => from_value(arguments).map(Operation::Vision),
            Self::Data => from_value(arguments).map(Operation::Data),
            Self::Testing => from_value(arguments).map(Operation::Testing),
            Self::Devtools => from_value(arguments).map(Operation::Devtools),
            Self::Act => from_value(arguments).map(Operation::Act),
        }
    }
}

/// Returns the lines of what was read, if anything was.
pub async fn perform(
    driver: &mut Driver,
    operation: &Operation,
    turn: &mut Turn,
) -> Result<Vec<String>, Failure> {
    match operation {
        Operation::Network(one) => network::perform(driver, one, turn).await,
        Operation::Storage(one) => storage::perform(driver, one, turn).await,
        Operation::Emulation(one) => emulation::perform(driver, one, turn).await,
        Operation::Vision(one) => vision::perform(driver, one, turn).await,
        Operation::Data(one) => data::perform(driver, one, turn).await,
        Operation::Testing(one) => testing::perform(driver, one, turn).await,
        Operation::Devtools(one) => devtools::perform(driver, one, turn).await,
        Operation::Act(one) => act::perform(driver, one, turn).await,
    }
}
