//! The part of a spec that says how a listing goes on, and where it ends.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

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
    /// The number of rows on a full page. A shorter page is the last.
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
