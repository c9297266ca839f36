//! The one cursor. It holds all that a continuation needs, so a server keeps no state for it.
//!
//! Its checksum catches a slip in copying and another tool's cursor. It is not a signature:
//! whatever a cursor holds is checked as arguments are.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use super::{Arguments, invalid};
use crate::digest::digest;
use crate::extract::Next;
use crate::failure::Failure;
use crate::spec::{NextPage, Tool};

/// Where a result begins. The default is the start of the first page.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Cursor {
    /// The call's arguments, `fields` included.
    #[serde(rename = "a", skip_serializing_if = "Arguments::is_empty")]
    pub arguments: Arguments,
    /// The site's paging value, or its link from the path on.
    #[serde(rename = "p", skip_serializing_if = "Option::is_none")]
    page: Option<Value>,
    /// The start of the previous page's digest.
    #[serde(rename = "d", skip_serializing_if = "Option::is_none")]
    pub previous: Option<String>,
    /// The number of the page's rows already returned.
    #[serde(rename = "r", skip_serializing_if = "is_zero")]
    pub row: usize,
    /// A place inside the record, or inside that row: a member, then an item or a byte, and so on.
    #[serde(rename = "w", skip_serializing_if = "Vec::is_empty")]
    pub within: Vec<usize>,
}

impl Cursor {
    pub fn start(arguments: Arguments) -> Self {
        Self {
            arguments,
            ..Self::default()
        }
    }

    /// Another place on the same page.
    pub fn at(&self, row: usize, within: Vec<usize>) -> Self {
        Self {
            previous: None,
            row,
            within,
            ..self.clone()
        }
    }

    /// The start of the site's next page.
    pub fn next_page(&self, next: &Next, this_page: String) -> Self {
        let page = match next {
            Next::Value(value) => value.clone(),
            Next::Url(url) => url[url::Position::BeforePath..].into(),
        };
        Self {
            page: Some(page),
            previous: Some(this_page),
            ..Self::start(self.arguments.clone())
        }
    }

    /// Which of the site's pages this is, unless it is the first.
    pub fn page(&self, tool: &Tool) -> Result<Option<Next>, Failure> {
        let Some(value) = &self.page else {
            return Ok(None);
        };
        let counts = value.is_u64() || value.as_str().is_some_and(|n| n.parse::<u64>().is_ok());
        let next = match &tool.paging.as_ref().ok_or_else(unreadable)?.next {
            NextPage::Link | NextPage::LinkAt(_) => {
                let path = value.as_str().filter(|path| path.starts_with('/'));
                let origin = tool.request.origin.trim_end_matches('/');
                path.and_then(|path| Url::parse(&format!("{origin}{path}")).ok())
                    .map(Next::Url)
            }
            NextPage::Page { .. } | NextPage::Offset if !counts => None,
            NextPage::LinkParam(_) if !value.is_string() => None,
            _ => Some(Next::Value(value.clone())),
        };
        next.map(Some).ok_or_else(unreadable)
    }

    pub fn encode(&self, tool: &Tool) -> String {
        let json = serde_json::to_string(self).expect("plain data with string keys");
        let payload = BASE64_URL_SAFE_NO_PAD.encode(json);
        checksum(tool, &payload) + &payload
    }

    pub fn decode(text: &str, tool: &Tool) -> Result<Self, Failure> {
        let (sum, payload) = text
            .trim()
            .split_at_checked(CHECKSUM)
            .ok_or_else(unreadable)?;
        let json = BASE64_URL_SAFE_NO_PAD.decode(payload).ok();
        let json = json
            .filter(|_| sum == checksum(tool, payload))
            .ok_or_else(unreadable)?;
        serde_json::from_slice(&json).map_err(|_| unreadable())
    }
}

/// It leaves out the tool's name, so that a cursor outlives a rename.
fn checksum(tool: &Tool, payload: &str) -> String {
    digest(&(&tool.request, &tool.result.at, payload))[..CHECKSUM].to_owned()
}

fn unreadable() -> Failure {
    invalid(
        "`cursor` is not one that this tool gave.",
        "Pass a result's next_cursor unchanged to the same tool, or leave it out to start again.",
    )
}

fn is_zero(number: &usize) -> bool {
    *number == 0
}

/// A result may hold two cursors, and still needs room for data.
pub const MAX_CURSOR: usize = 4_000;

const CHECKSUM: usize = 6;
