//! What the current page's origin holds, and which of it may be a credential.

use std::collections::BTreeMap;

use url::Url;

use super::Area;
use crate::outcome::failure::Failure;
use crate::secrets::{Cookie, Storage, redact, secrets_in_item};
use crate::serve::live::catalog::invalid;
use crate::serve::live::driver::Driver;
use crate::text::wording::count;

pub struct Holdings {
    pub origin: String,
    pub url: Url,
    /// Those that go to its host, under any path.
    pub cookies: Vec<Cookie>,
    pub storage: Storage,
}

impl Holdings {
    pub async fn of_page(driver: &Driver) -> Result<Self, Failure> {
        let nowhere = || {
            invalid(
                "This tab has no page that can store anything.",
                "Open one first.",
            )
        };
        let (origin, storage) = driver.tab().stored().await?.ok_or_else(nowhere)?;
        let url = Url::parse(&origin).map_err(|_| nowhere())?;
        let mut cookies = driver.tab().cookies().await?;
        cookies.retain(|cookie| cookie.fits_host(&url));
        cookies.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(Self {
            origin,
            url,
            cookies,
            storage,
        })
    }

    pub fn items(&self, area: Area) -> &BTreeMap<String, String> {
        match area {
            Area::Session => &self.storage.session,
            _ => &self.storage.local,
        }
    }
}

/// Leaves a saved session's credentials to `wma login` and `wma logout`. wma saves what a browser
/// makes of them, so a changed one would put the user's tools in another account.
pub struct Lock {
    is_shut: bool,
}

impl Lock {
    pub fn of(driver: &Driver) -> Self {
        // Looking at the session has its newest secrets hidden.
        driver.egress.keyring().session();
        let is_shut = driver.session.is_some();
        Self { is_shut }
    }

    pub fn holds_cookie(&self, cookie: &Cookie) -> bool {
        self.is_shut && (!cookie.is_setting() || is_hidden(&cookie.value))
    }

    pub fn holds_item(&self, key: &str, value: &str) -> bool {
        self.is_shut && (!secrets_in_item(key, value).is_empty() || is_hidden(value))
    }
}

/// A sentence to follow another, if the lock held anything.
pub fn left_alone(held: usize) -> String {
    match held {
        0 => String::new(),
        _ => format!(
            " Left alone, as the saved session's: {}.",
            count(held, "possible credential")
        ),
    }
}

fn is_hidden(text: &str) -> bool {
    redact(text).to_string() != text
}
