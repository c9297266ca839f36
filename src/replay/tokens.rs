//! Fetches the values that a site hands out and wants back, and keeps them for a short time.

use std::collections::HashMap;

use percent_encoding::percent_decode_str;
use serde_json::{Map, Value};

use super::{Runtime, response};
use crate::digest::digest;
use crate::egress::Outgoing;
use crate::extract::{self, Response, walls};
use crate::failure::{Code, Failure};
use crate::spec::{Take, Tool, Via};

impl Runtime {
    /// All of a tool's tokens, if it has any and each is still in the cache.
    pub(super) fn cached_tokens(&self, tool: &Tool) -> Option<Map<String, Value>> {
        let cached =
            |(name, token)| Some((String::clone(name), self.tokens.get(&digest(token))?.into()));
        let tokens: Map<_, _> = tool.tokens.iter().map(cached).collect::<Option<_>>()?;
        (!tokens.is_empty()).then_some(tokens)
    }

    /// Tokens from one page share one request, since they may be valid only together.
    pub(super) async fn fetch_tokens(&self, tool: &Tool) -> Result<Map<String, Value>, Failure> {
        let mut pages = HashMap::new();
        let mut tokens = Map::new();
        for (name, token) in &tool.tokens {
            if !pages.contains_key(&token.from) {
                let page = self.send(tool, Outgoing::get(token.from.clone())).await?;
                super::session::check_landing(&token.from, page.url.path())?;
                pages.insert(&token.from, page);
            }
            let page = response(&pages[&token.from]);
            // A site sets a cookie once, and expects it to be kept.
            let kept = match (&token.take, &tool.via) {
                (Take::Cookie(name), Via::Fetch { .. }) => {
                    self.browser.cookie(&token.from, name).await
                }
                (Take::Cookie(name), _) => self.egress.cookie(&token.from, name),
                _ => None,
            };
            let kept = kept.map(|kept| percent_decode_str(&kept).decode_utf8_lossy().into_owned());
            let value = extract::token(&token.take, &page).or(kept);
            let value = value.ok_or_else(|| missing(name, &page))?;
            self.tokens.put(digest(token), value.clone());
            tokens.insert(name.clone(), value.into());
        }
        Ok(tokens)
    }
}

/// Harmless values for a tool's tokens, to try its template with before fetching the real ones.
pub fn stand_ins(tool: &Tool) -> Map<String, Value> {
    let names = tool.tokens.keys();
    names.map(|name| (name.clone(), STAND_IN.into())).collect()
}

/// Whether a site might answer so to an expired token or an old build id.
pub fn may_be_stale(failure: &Failure) -> bool {
    use Code::{Blocked, Drifted, LoginRequired, NotFound, SiteError};
    matches!(
        failure.code,
        Blocked | Drifted | LoginRequired | NotFound | SiteError
    )
}

fn missing(name: &str, page: &Response<'_>) -> Failure {
    let text = page.text(None);
    let wall = walls::by_status(page, &text)
        .err()
        .or_else(|| walls::instead_of_data(page, &text));
    let message = format!("The page that gives the token `{name}` had none.");
    match wall.filter(|wall| wall.code != Code::NotFound) {
        Some(wall) => Failure {
            message: format!("{message} {}", wall.message),
            ..wall
        },
        None => Failure::new(
            Code::Drifted,
            message,
            "The site may have changed: capture it again.",
        ),
    }
}

pub const STAND_IN: &str = "wma-token";
