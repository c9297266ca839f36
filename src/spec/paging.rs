//! The part of a spec that says how a listing goes on, and where it ends.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Tool;

/// How to reach the next page. The paging value fills `{{cursor}}` in the request.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Paging {
    pub next: NextPage,
    /// The paging value of the first page. Without one, the first request leaves it out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub first: Option<Value>,
    /// A JSON pointer to a flag that says whether there are more rows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub more: Option<String>,
    /// The number of rows on a full page. After a shorter one, wma looks whether any follow.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub size: Option<usize>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum NextPage {
    /// One more than the last page's number. `start` is the number of the first page.
    Page { start: u64 },
    /// The number of rows so far.
    Offset,
    /// The number of rows to give from the start, which is `first` and then doubles.
    Limit,
    /// The value at this JSON pointer in the response.
    Token(String),
    /// The value at this JSON pointer in the last row.
    LastRow(String),
    /// This query parameter of the link that the page offers to its next page.
    LinkParam(String),
    /// The URL that the page's next link or the `Link` header gives.
    Link,
    /// The URL at this JSON pointer in the response.
    LinkAt(String),
}

/// Where an answer states the number of rows on all of its pages.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Total {
    /// A JSON pointer.
    Json(String),
    /// The number that ends this header's value.
    Header(String),
    /// The first group of a regular expression, in the text of an element that matches a CSS
    /// selector.
    Text { at: String, pattern: String },
}

impl Tool {
    /// Whether each of its pages holds the rows of the one before.
    pub fn grows_its_page(&self) -> bool {
        self.paging
            .as_ref()
            .is_some_and(|paging| paging.next == NextPage::Limit)
    }
}

impl Paging {
    pub fn by(next: NextPage) -> Self {
        Self {
            next,
            first: None,
            more: None,
            size: None,
        }
    }

    /// Whether wma works out the next page by itself, without the site's word that there is one.
    pub fn is_counted(&self) -> bool {
        use NextPage::{LastRow, Limit, Offset, Page};
        matches!(self.next, Page { .. } | Offset | Limit | LastRow(_)) && self.more.is_none()
    }
}
