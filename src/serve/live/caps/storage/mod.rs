//! Cookies, local and session storage, IndexedDB, and saving and restoring them.

mod editing;
mod holdings;
mod listing;
mod states;

use serde::Deserialize;

use super::Offer;
use crate::outcome::failure::Failure;
use crate::serve::live::driver::Driver;
use crate::serve::live::tools::Entry;
use crate::serve::live::turn::Turn;
use crate::store::StateName;
use editing::Setting;

pub const OFFER: Offer = Offer {
    tools: &[
        Entry {
            name: "browser_storage",
            actions: "list states",
            arguments: "url area name",
            only_reads: true,
            description: "list: the cookies, web storage and IndexedDB stores of the page's origin, or of one `area`. With `name`, that entry's whole value. Secrets are left out. states: the names of the saved states.",
        },
        Entry {
            name: "browser_storage_edit",
            actions: "set delete clear save restore forget",
            arguments: "area name value path maxAge httpOnly sameSite state",
            only_reads: false,
            description: "For the current page's origin, set: area, name, value. delete: area, name. clear: one area, or all. save: keeps all cookies and the open tabs' storage, such as a login, as `state`. restore: puts a `state` in their place, and leaves the tab blank. forget: deletes a `state`.",
        },
    ],
    arguments: include_str!("arguments.json"),
};

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum Operation {
    List {
        area: Option<Area>,
        name: Option<String>,
    },
    States,
    Set(Setting),
    Delete {
        area: Area,
        name: String,
    },
    Clear {
        area: Option<Area>,
    },
    Save {
        state: StateName,
    },
    Restore {
        state: StateName,
    },
    Forget {
        state: StateName,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Area {
    Cookies,
    Local,
    Session,
    IndexedDb,
}

pub async fn perform(
    driver: &mut Driver,
    operation: &Operation,
    _turn: &mut Turn,
) -> Result<Vec<String>, Failure> {
    let line = match operation {
        Operation::List { area, name } => {
            return listing::list(driver, *area, name.as_deref()).await;
        }
        Operation::States => states::names(driver),
        Operation::Set(setting) => editing::set(driver, setting).await?,
        Operation::Delete { area, name } => {
            editing::remove(driver, Some(*area), Some(name)).await?
        }
        Operation::Clear { area } => editing::remove(driver, *area, None).await?,
        Operation::Save { state } => states::save(driver, state).await?,
        Operation::Restore { state } => states::restore(driver, state).await?,
        Operation::Forget { state } => states::forget(driver, state)?,
    };
    Ok(vec![line])
}
