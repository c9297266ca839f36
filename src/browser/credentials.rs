//! Moves a session into a tab, and what the site changes of it back out.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::fetch::{FulfillRequestParams, HeaderEntry};
use chromiumoxide_cdp::cdp::browser_protocol::network::CookieParam;
use chromiumoxide_cdp::cdp::browser_protocol::page::{
    GetNavigationHistoryParams, NavigateParams, ResetNavigationHistoryParams,
};
use chromiumoxide_cdp::cdp::browser_protocol::storage::{GetCookiesParams, SetCookiesParams};
use chromiumoxide_cdp::cdp::browser_protocol::target::GetTargetInfoParams;
use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use super::cdp::Session;
use super::page::Evaluated;
use super::{Error, Page, lock};
use crate::egress::Keyring;
use crate::secrets::{Cookie, Storage};
use crate::text::words::listed;

/// A tab's tie to the session that it was opened with.
#[derive(Default)]
pub struct Credentials {
    keyring: OnceLock<Keyring>,
    /// Each origin's storage when it was last looked at.
    seen: Mutex<HashMap<String, Storage>>,
}

impl Page {
    /// Gives a new tab the keyring's session, if it has one. No request is made.
    pub(super) async fn log_in(&self, keyring: &Keyring) -> Result<(), Error> {
        self.credentials.keyring.get_or_init(|| keyring.clone());
        let Some(session) = keyring.session() else {
            return Ok(());
        };
        for cookie in &session.cookies {
            // One that the browser refuses is one that it would not have kept.
            let _ = self.set_cookie(cookie).await;
        }
        for (origin, storage) in &session.storage {
            self.storage_of(origin).await?;
            let arguments = [json!(origin), json!(storage)];
            self.call::<()>("writeStorage", &arguments).await?;
            if !storage.indexed.is_empty() {
                let arguments = [json!(origin), json!(storage.indexed)];
                self.call_in(&self.top(), DATABASES, "writeDatabases", &arguments)
                    .await?
                    .value::<()>()?;
            }
            lock(&self.credentials.seen).insert(origin.clone(), storage.clone());
        }
        if !session.storage.is_empty() {
            self.start_afresh().await?;
        }
        Ok(())
    }

    pub async fn set_cookie(&self, cookie: &Cookie) -> Result<(), Error> {
        let mut cookie = cookie.clone();
        cookie.expires.take_if(|time| *time < 0.0);
        let cookie = serde_json::from_value::<CookieParam>(json!(cookie));
        let cookie = cookie.or(Err(Error::Command("it is no cookie".to_owned())))?;
        let command = SetCookiesParams {
            browser_context_id: self.session.context(),
            ..SetCookiesParams::new(vec![cookie])
        };
        self.session.browser().run(command).await
    }

    /// Leaves the tab blank, with no history.
    pub async fn start_afresh(&self) -> Result<(), Error> {
        self.session.run(NavigateParams::new("about:blank")).await?;
        self.session.send(ResetNavigationHistoryParams::default());
        Ok(())
    }

    /// Saves a token that the page has renewed in its storage.
    pub(super) async fn keep_storage(&self) {
        let Credentials { keyring, seen } = &self.credentials;
        let Some((keyring, session)) = keyring.get().and_then(|k| Some((k, k.session()?))) else {
            return;
        };
        if let Ok((origin, mut now)) = self.web_storage().await
            && session.covers(&origin)
        {
            if session
                .storage
                .get(&origin)
                .is_some_and(|kept| !kept.indexed.is_empty())
            {
                now.indexed = self.databases().await;
            }
            let before = lock(seen).insert(origin.clone(), now.clone());
            let before = before.unwrap_or_default();
            keyring.update(|session| session.take_changes(&origin, &before, &now));
        }
    }

    /// The origin of the page, and what it has stored.
    pub async fn storage(&self) -> Result<(String, Storage), Error> {
        let (origin, storage) = self.web_storage().await?;
        let indexed = self.databases().await;
        Ok((origin, Storage { indexed, ..storage }))
    }

    async fn web_storage(&self) -> Result<(String, Storage), Error> {
        self.call("readStorage", &[]).await
    }

    async fn databases(&self) -> BTreeMap<String, String> {
        let read = self
            .call_in(&self.top(), DATABASES, "readDatabases", &[])
            .await;
        read.and_then(Evaluated::value).unwrap_or_default()
    }

    /// What an origin has stored, as this tab sees it. The tab leaves its page.
    pub async fn storage_of(&self, origin: &str) -> Result<Storage, Error> {
        // A tab that is being restored may still overtake this load with its own.
        for _ in 0..BLANK_TRIES {
            let blank = NavigateParams::new(format!("{origin}{BLANK_PATH}"));
            self.session.run(blank).await?;
            match self.storage().await {
                Ok((shown, storage)) if shown == origin => return Ok(storage),
                Err(error) if error.is_fatal() => return Err(error),
                _ => tokio::time::sleep(Duration::from_millis(100)).await,
            }
        }
        Err(Error::Load(format!(
            "the storage of {origin} could not be read"
        )))
    }

    /// The address in the tab's bar, also when its page did not load.
    pub async fn address(&self) -> Result<Option<Url>, Error> {
        let about: Value = self.session.ask(GetTargetInfoParams::default()).await?;
        Ok(about["targetInfo"]["url"]
            .as_str()
            .and_then(|url| url.parse().ok()))
    }

    /// The pages that the tab has shown, each with whether a person typed its address or chose it.
    pub async fn history(&self) -> Result<Vec<(Url, bool)>, Error> {
        let history: Value = self
            .session
            .ask(GetNavigationHistoryParams::default())
            .await?;
        let entries = history["entries"].as_array().into_iter().flatten();
        let read = |entry: &Value| {
            let way = entry["transitionType"].as_str()?;
            Some((entry["url"].as_str()?.parse().ok()?, listed(CHOSEN, way)))
        };
        Ok(entries.filter_map(read).collect())
    }

    /// The cookies of the whole browser.
    pub async fn all_cookies(&self) -> Result<Vec<Cookie>, Error> {
        all_cookies(&self.session.browser()).await
    }
}

pub(super) async fn all_cookies(browser: &Session) -> Result<Vec<Cookie>, Error> {
    #[derive(Deserialize)]
    struct All {
        cookies: Vec<Cookie>,
    }
    let browser_context_id = browser.context();
    let all: All = browser.ask(GetCookiesParams { browser_context_id }).await?;
    Ok(all.cookies)
}

/// Answers a paused request if it is for the empty page that wma has on every origin.
pub(super) fn answer_blank(session: &Session, request: &str, url: &str) -> bool {
    let is_blank = url.ends_with(BLANK_PATH);
    if is_blank {
        // The policy keeps the browser from asking the site for an icon.
        let headers = [
            HeaderEntry::new("content-type", "text/html"),
            HeaderEntry::new("content-security-policy", "default-src 'none'"),
        ];
        session.send(FulfillRequestParams {
            response_headers: Some(headers.into()),
            body: Some(String::new().into()),
            ..FulfillRequestParams::new(request.to_owned(), 200)
        });
    }
    is_blank
}

pub(super) const DATABASES: &str = include_str!("scripts/databases.js");
const CHOSEN: &str = "typed address_bar auto_bookmark generated keyword keyword_generated";
pub(super) const BLANK_PATH: &str = "/.well-known/wma-blank";
const BLANK_TRIES: usize = 20;
