//! The one cursor. It holds all that a continuation needs, so a server keeps no state for it.
//!
//! Its checksum catches a slip in copying and another tool's cursor. It is not a signature:
//! whatever a cursor holds is checked as arguments are.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use super::listing::{Trail, is_short, lead_mark};
use super::{Arguments, invalid};
use crate::extract::{Extracted, Next, Row};
use crate::outcome::failure::Failure;
use crate::spec::{NextPage, Tool};
use crate::text::digest::digest;

/// Where a result begins. The default is the start of the first page.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Cursor {
    /// The call's arguments, `fields` included.
    #[serde(rename = "a", skip_serializing_if = "Arguments::is_empty")]
    pub arguments: Arguments,
    /// The site's paging value, or its link from the path on.
    #[serde(rename = "p", skip_serializing_if = "Option::is_none")]
    page: Option<Value>,
    #[serde(rename = "s", skip_serializing_if = "is_default")]
    pub trail: Trail,
    /// The number of rows returned so far, from all pages.
    #[serde(rename = "n", skip_serializing_if = "is_default")]
    pub given: u64,
    /// The total that the site last stated.
    #[serde(rename = "t", skip_serializing_if = "Option::is_none")]
    pub total: Option<u64>,
    /// Some rows were passed over uncounted, so `given` is only an estimate.
    #[serde(rename = "j", skip_serializing_if = "is_default")]
    pub jumped: bool,
    /// The mark of the row before `row`, by which the place is found if the rows have moved.
    #[serde(rename = "l", skip_serializing_if = "Option::is_none")]
    pub lead: Option<String>,
    /// The number of the page's rows already returned.
    #[serde(rename = "r", skip_serializing_if = "is_default")]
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

    /// The start of the same listing.
    pub fn restart(&self) -> Self {
        Self::start(self.arguments.clone())
    }

    /// A later place on the same page, which has these rows.
    pub fn at(&self, rows: &[Row], row: usize, within: Vec<usize>) -> Self {
        Self {
            given: self
                .given
                .saturating_add(row.saturating_sub(self.row) as u64),
            lead: row
                .checked_sub(1)
                .and_then(|last| rows.get(last))
                .map(lead_mark),
            row,
            within,
            ..self.clone()
        }
    }

    /// From the end of `page`, the place where the site's next page goes on.
    pub fn next_page(&self, tool: &Tool, next: &Next, page: &Extracted) -> Self {
        let turned = self.past(next);
        match tool.grows_its_page() {
            // The next page begins with the rows of this one.
            true => Self {
                page: turned.page,
                ..self.clone()
            },
            false => Self {
                trail: self
                    .trail
                    .after(page.data.rows(), is_short(tool, self, page)),
                ..turned
            },
        }
    }

    /// The start of another page, when this one gave no rows.
    pub fn past(&self, next: &Next) -> Self {
        let page = match next {
            Next::Value(value) => value.clone(),
            Next::Url(url) => url[url::Position::BeforePath..].into(),
        };
        Self {
            page: Some(page),
            lead: None,
            row: 0,
            within: Vec::new(),
            ..self.clone()
        }
    }

    /// Whether it is past the site's first page.
    pub fn is_later(&self) -> bool {
        self.page.is_some()
    }

    pub fn continues_a_page(&self) -> bool {
        self.row > 0 || !self.within.is_empty()
    }

    pub fn is_on(&self, tool: &Tool, page: &Next) -> bool {
        self.page(tool).is_ok_and(|own| own.as_ref() == Some(page))
    }

    /// The arguments that go into the tool's request.
    pub fn sent(&self, tool: &Tool) -> Arguments {
        let mut sent = self.arguments.clone();
        sent.retain(|name, _| tool.params.contains_key(name));
        sent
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
            NextPage::Page { .. } | NextPage::Offset | NextPage::Limit if !counts => None,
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
        let cursor: Self = serde_json::from_slice(&json).map_err(|_| unreadable())?;
        let counts = [
            cursor.given,
            cursor.trail.size as u64,
            cursor.total.unwrap_or(0),
        ];
        let is_sane = counts.iter().all(|count| *count < MOST_ROWS);
        is_sane.then_some(cursor).ok_or_else(unreadable)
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

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// A result may hold two cursors, and still needs room for data.
pub const MAX_CURSOR: usize = 4_000;

/// Sums of counts below this cannot overflow.
const MOST_ROWS: u64 = 1 << 48;

const CHECKSUM: usize = 6;
