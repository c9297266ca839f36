//! The part of a spec that says how a response becomes data.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Total;
use super::types::is_default;

/// Where the value goes in a field's `link`.
pub const LINKED_VALUE: &str = "{}";

/// How a response becomes data.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Extraction {
    pub format: Format,
    pub shape: Shape,
    /// Where the data is: a CSS selector for `html` and `table`, otherwise a JSON pointer.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub at: String,
    /// The answer's encoding, where its `Content-Type` does not name it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub charset: Option<String>,
    /// What stands between the cells of `csv`. Without it, each answer's first lines tell.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub delimiter: Option<char>,
    /// Returns the rows of a JSON answer last first.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reversed: bool,
    /// A CSS selector for the script element that holds the JSON, when a page embeds it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub script: Option<String>,
    /// A JSON pointer to the string that holds the HTML, when a JSON answer wraps it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub markup: Option<String>,
    /// CSS selectors for the parts of a page to leave out of a record's text.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub without: Vec<String>,
    /// What a record's page declares that it is about: `product`, `article`, `recipe`, `job` or
    /// `event`. The declared values that the page also shows become fields.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subject: Option<String>,
    /// The address that relative links in JSON start from, where that is not the answer's own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub links_from: Option<url::Url>,
    /// Leaves a record's text only its prose, without menus, teasers, prompts and pictures.
    #[serde(default, skip_serializing_if = "is_default")]
    pub only_prose: bool,
    /// The heading of the page that the site serves, as a success, for a record that is missing.
    /// `{}` in it stands for any text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub missing: Option<String>,
    /// How else the site says that a record is missing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub missing_by: Option<MissingBy>,
    /// What a record's page has and an error page lacks. With it, a page is a record whatever its
    /// heading says.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub found: Option<Marker>,
    /// For a search that answers with the page of its only hit, how that page becomes a row.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub only_hit: Option<Box<OnlyHit>>,
    /// What the site shows when nothing matches. An answer that has it has no rows, whatever else
    /// it lists.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub no_results: Option<Marker>,
    /// Where the answer states the number of rows on all pages.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub total: Option<Total>,
    /// The most rows that the site gives for a listing with no paging. An answer that has this
    /// many, and no total, is noted as partial.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub most_rows: Option<usize>,
    /// The result's fields by name. Tables and pages add those that they label themselves.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub fields: IndexMap<String, Field>,
    /// JSON gives no fields but these, where it would otherwise give its other members too.
    #[serde(default, skip_serializing_if = "is_default")]
    pub only_listed: bool,
    /// For a field that the site labels itself, the name to return it under, by its label. A repair
    /// keeps a field's name this way.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub labels: IndexMap<String, String>,
    /// Of the fields that a table or page adds, those that are numbers. The others are text.
    /// Without this list, those are numbers that are whole ones throughout the answer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub numbers: Option<Vec<String>>,
    /// Fields that a table or page adds, and that are returned only when `fields` asks.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub extra: Vec<String>,
}

/// Something that an answer has or lacks.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Marker {
    /// A CSS selector for a page, otherwise a JSON pointer.
    pub at: String,
    /// Text that it must hold.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum MissingBy {
    /// It answers 404.
    Status,
    /// It sends the request on to this path.
    Redirect(String),
}

/// A record's page that stands in for a list of one.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OnlyHit {
    /// The path of a record's page, such as `/books/*` or `/show.php?id=*`, for a redirect to it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub address: Option<String>,
    /// What a record's page has and a list lacks, for one that is served in the list's place.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub found: Option<Marker>,
    /// A record's page may list other records as the search does, so `found` counts beside rows.
    #[serde(default, skip_serializing_if = "is_default")]
    pub lists_others: bool,
    /// A CSS selector for the page's content, whose labelled values join the row.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub at: String,
    /// The row's other fields. Those of its link come from the page's address.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub fields: IndexMap<String, Field>,
}

impl Extraction {
    /// Whether a call that chooses no fields gets this one.
    pub fn returns(&self, name: &str) -> bool {
        match self.fields.get(name) {
            Some(field) => !field.extra,
            None => !self.extra.iter().any(|extra| extra == name),
        }
    }

    /// Takes any answer for one with no rows, and does not parse it.
    pub fn unread() -> Self {
        Self {
            format: Format::Html,
            shape: Shape::Rows,
            at: UNREAD.to_owned(),
            ..Self::default()
        }
    }

    pub fn is_unread(&self) -> bool {
        self.at == UNREAD
    }
}

/// It is no selector and no pointer, so no spec has it.
const UNREAD: &str = "<unread>";

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    Json,
    /// Read as JSON, with attributes and child elements as members.
    Xml,
    /// Server-sent events or JSON lines, read as a JSON array.
    Events,
    /// Lines of cells below a line of headings, read as a JSON array of objects.
    Csv,
    /// Saved as it is. The record says where.
    File,
    Html,
    /// An HTML table, whose header names the fields.
    Table,
    #[default]
    Text,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Shape {
    /// An array of objects.
    Rows,
    /// One object.
    #[default]
    Record,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Field {
    /// Within the row or record: a CSS selector, a column's heading, or a JSON pointer in which
    /// `*` stands for every item of an array. Empty for the row itself.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub at: String,
    /// The HTML attribute to read instead of the text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub attribute: Option<String>,
    /// Reads the element's text without that of its child elements.
    #[serde(default, skip_serializing_if = "is_default")]
    pub own_text: bool,
    /// In a page's list, it is read from the element that follows the row.
    #[serde(default, skip_serializing_if = "is_default")]
    pub in_next: bool,
    /// In a page's list, a line that has only such fields is no row. The rows below it get its values.
    #[serde(default, skip_serializing_if = "is_default")]
    pub heading: bool,
    /// A regular expression whose first group is the value. A link is matched in absolute form,
    /// and the group is percent-decoded.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pattern: Option<String>,
    /// For JSON, an address to return instead, in which `{}` stands for the value. A repair keeps a
    /// link this way when a page has become an API.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub link: Option<String>,
    /// The encodings that its text is in, the outermost first. It is returned as what is inside.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub decode: Vec<super::Layer>,
    #[serde(rename = "type", default, skip_serializing_if = "is_default")]
    pub kind: FieldType,
    /// Makes the field rows of its own, one for each element or item at `at`, with these fields.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub fields: IndexMap<String, Field>,
    /// Returned only when `fields` asks for it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub extra: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FieldType {
    /// Text from HTML; from JSON, whatever is there.
    #[default]
    Plain,
    /// A number where the value is one, and text otherwise. From a page, all of an answer's values
    /// are text if one is.
    Number,
    /// Text, even where the site gives a number.
    Text,
    /// An absolute URL.
    Link,
    /// The text of every match, as an array.
    List,
    /// Text from a JSON string that holds HTML.
    Markup,
    /// Markdown from an element, or from a JSON string that holds HTML.
    Markdown,
    /// A Unix time in seconds or milliseconds, as an RFC 3339 time.
    Time,
}
