//! What a tab's origin has stored, and the browser's cookies.

use std::collections::BTreeMap;

use chromiumoxide_cdp::cdp::browser_protocol::network::DeleteCookiesParams;
use chromiumoxide_cdp::cdp::browser_protocol::storage::GetCookiesParams;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

use super::Tab;
use crate::outcome::failure::Failure;
use crate::secrets::{Cookie, Storage};

/// Changes to one storage area. `None` removes an item.
pub type Items = BTreeMap<String, Option<String>>;

#[derive(Deserialize)]
pub struct Database {
    pub name: String,
    pub version: u64,
    /// Each object store's name, and how many records it has.
    pub stores: Vec<(String, u64)>,
}

impl Tab {
    /// The browser's cookies, except those kept for a frame under one other site: set again, they
    /// would no longer be kept apart.
    pub async fn cookies(&self) -> Result<Vec<Cookie>, Failure> {
        #[derive(Deserialize)]
        struct All {
            cookies: Vec<One>,
        }
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct One {
            #[serde(flatten)]
            cookie: Cookie,
            partition_key: Option<IgnoredAny>,
        }
        let browser = self.page.session.browser();
        let browser_context_id = browser.context();
        let all: All = browser.ask(GetCookiesParams { browser_context_id }).await?;
        let shared = all
            .cookies
            .into_iter()
            .filter(|c| c.partition_key.is_none());
        Ok(shared.map(|one| one.cookie).collect())
    }

    pub async fn delete_cookie(&self, cookie: &Cookie) -> Result<(), Failure> {
        self.input(DeleteCookiesParams {
            domain: Some(cookie.domain.clone()),
            path: Some(cookie.path.clone()),
            ..DeleteCookiesParams::new(&cookie.name)
        })
        .await
    }

    /// The page's origin and its items. `None` for a page that can store nothing.
    pub async fn stored(&self) -> Result<Option<(String, Storage)>, Failure> {
        self.call_extra(&self.top(), SCRIPT, "storedItems", &[])
            .await
    }

    /// Nothing is changed if the page has moved to another origin.
    pub async fn store(&self, origin: &str, local: &Items, session: &Items) -> Result<(), Failure> {
        let (top, arguments) = (self.top(), [json!(origin), json!(local), json!(session)]);
        self.call_extra(&top, SCRIPT, "changeItems", &arguments)
            .await
    }

    pub async fn databases(&self) -> Result<Vec<Database>, Failure> {
        self.call_extra(&self.top(), SCRIPT, "listDatabases", &[])
            .await
    }
}

const SCRIPT: &str = concat!(
    include_str!("../scripts/storage.js"),
    include_str!("../scripts/live/stores.js")
);
