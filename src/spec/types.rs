//! The on-disk types of a spec. Their comments become the descriptions in its JSON Schema.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use url::Url;

use super::{
    CURSOR, DRY_RUN, Extraction, FIELDS, Narrowing, Paging, Postback, Proof, REQUEST_ID, Step,
    Verdict,
};
use crate::spec::target::Target;

/// Each version has only added to the one before, so all are read by the same types.
pub const FORMAT_VERSION: u32 = 2;

/// Argument names that wma itself gives meaning to.
pub const RESERVED_PARAMS: [&str; 4] = [CURSOR, FIELDS, DRY_RUN, REQUEST_ID];

/// wma's own tool, which reads the journal.
pub const ACTION_STATUS: &str = "action_status";

/// The workbench's tools. A stored tool that has one of these names keeps it.
pub const WORKBENCH: [&str; 6] = [
    "site_add",
    "site_tools",
    "site_call",
    "site_fetch",
    "site_requests",
    "tool_draft",
];

/// The longest tool name that every client takes, once it has added its own prefix.
pub const MAX_TOOL_NAME: usize = 36;

/// A site's tools.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Spec {
    pub format_version: u32,
    /// The site's short name, used in commands and as the MCP server's name.
    pub id: String,
    /// Where the capture began.
    pub entry: Url,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub goal: Option<String>,
    /// The best match for the goal comes first.
    pub tools: Vec<Tool>,
    /// Requests that were seen and gave no tool.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub dropped: Vec<Dropped>,
    /// What the last capture saw and made no tool for, the costliest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub gaps: Vec<super::Gap>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Tool {
    pub name: String,
    pub description: String,
    pub enabled: bool,
    /// A refresh found that its proof fails and that its steps cannot be redone.
    #[serde(default, skip_serializing_if = "is_default")]
    pub vanished: bool,
    pub effect: Effect,
    /// The tool was written from this documentation, and not captured.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub documentation: Option<Documentation>,
    /// The arguments, by the name that an agent uses. Templates refer to them as `{{name}}`.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub params: IndexMap<String, Param>,
    /// Values fetched from the site when a call needs them. Templates refer to them as `{{name}}`.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub tokens: IndexMap<String, Token>,
    /// Reads that are made in order for each call, after the tokens and before the request.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<Step>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub via: Via,
    pub request: Request,
    pub result: Extraction,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub paging: Option<Paging>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub meter: Option<Meter>,
    #[serde(default)]
    pub proof: Proof,
    /// Why inference made this tool, and ranked it as it did.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub evidence: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    Read,
    Write,
}

/// One of the built-in adapters, or an OpenAPI document.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Documentation {
    Npm,
    Pypi,
    Stackoverflow,
    Openapi,
}

/// Where the answers of an API that limits its calls say so. Each is a JSON pointer to a number.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Meter {
    /// The calls that are left, which a result gives as `quota_remaining`.
    pub quota: String,
    /// The seconds before this route may be called again, with any arguments.
    pub backoff: String,
    /// An error's own status, where every error has the same HTTP status.
    pub status: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Param {
    #[serde(rename = "type")]
    pub kind: ParamType,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub description: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub required: bool,
    /// Used when the argument is omitted. Without one, an omitted argument is not sent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub default: Option<Value>,
    /// The only values allowed. For a list, the only items allowed.
    #[serde(rename = "enum", default, skip_serializing_if = "Vec::is_empty")]
    pub choices: Vec<Value>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub examples: Vec<Value>,
    /// What to send for each label, matched without regard to case. Other values pass unchanged.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub wire: IndexMap<String, Value>,
    /// In a path, the value's slashes separate segments instead of being encoded.
    #[serde(default, skip_serializing_if = "is_default")]
    pub spans_segments: bool,
    /// A list is sent as one value, with this between its items.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub joined_by: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub narrow: Narrowing,
    #[serde(default)]
    pub proof: Verdict,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ParamType {
    #[default]
    String,
    Integer,
    Number,
    Boolean,
    /// An array of strings.
    List,
    /// An array of any JSON values.
    Array,
    /// A JSON object. Where a step keeps the record's own, it is laid over that, and a member that
    /// is `null` is removed.
    Object,
}

/// A value that the site hands out and later wants back, such as a CSRF token or a build id.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Token {
    /// Fetched with GET. Cookies that it sets go with the tool's request.
    pub from: Url,
    pub take: Take,
}

/// Where a value is in the response that gives it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Take {
    /// An attribute of the first element that matches a CSS selector.
    Attribute { at: String, name: String },
    /// A JSON pointer.
    Json(String),
    /// The first group of a regular expression over the body.
    Pattern(String),
    /// The percent-decoded value of a cookie.
    Cookie(String),
    /// The value of a header.
    Header(String),
    /// What the form control that matches a CSS selector would send.
    Field(String),
}

/// How a request is made.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Via {
    /// Directly, with no browser.
    #[default]
    Http,
    /// By `fetch` from inside this page, for a request that only works from a browser.
    Fetch { page: Url },
    /// By opening the request's URL in a browser, taking these steps and reading the rendered page.
    Page { steps: Vec<PageStep> },
}

/// A step whose argument was omitted is skipped.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum PageStep {
    Click {
        target: Target,
    },
    /// Replaces a field's text with a template's, then presses Enter if `submit` is set.
    Type {
        target: Target,
        text: String,
        submit: bool,
    },
    /// Picks the option of a `<select>` whose label or value is a template's text.
    Choose {
        target: Target,
        option: String,
    },
}

/// A request template. Its strings may hold `{{name}}`: a parameter, a token, a step's value, or
/// `cursor` for the paging value. `{{}}` stands for nothing, so that `{{{{}}x}}` is the literal
/// text `{{x}}`.
///
/// A string that is one placeholder and nothing else takes its value's JSON type. An object
/// whose one key is `$json`, `$form`, `$percent`, `$base64`, `$base64_unpadded`, `$base64url` or
/// `$base64url_padded` is sent as its contents in that encoding. A clause, member or item whose
/// argument was omitted is left out, and so is an array, or an object in an array, that loses every
/// placeholder. The member `"$members": "{{name}}"`
/// stands for those members of the object `name` that are not set beside it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Request {
    pub method: String,
    /// Scheme, host and port. Never a template.
    pub origin: String,
    /// Begins with a slash. Text outside placeholders is already percent-encoded.
    pub path: String,
    /// An array repeats its key. A key may hold `{{cursor}}`.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub query: Map<String, Value>,
    /// The part after `#`, for a page that routes by it. Written as `path` is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fragment: Option<String>,
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub headers: IndexMap<String, String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub body: Option<Body>,
    /// Values in an encoding, for a place that takes only text, such as the path. This request's
    /// other templates refer to them as `{{name}}`.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub encoded: Map<String, Value>,
    /// For a write, the page whose form this request sends. It is fetched for each call, and every
    /// field that the arguments do not set is sent as the form then has it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub form_page: Option<FormPage>,
    /// For a listing whose pages are turned by posting its form back, the controls that do so. The
    /// first that a page has is used. `paging` then counts pages from 1.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub postbacks: Vec<Postback>,
    /// The encoding of query and form values, where the site does not use UTF-8.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub charset: Option<String>,
}

/// A page at the request's own origin, written as the request's `path` and `query` are.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FormPage {
    pub path: String,
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub query: Map<String, Value>,
}

/// A request body. It sets `Content-Type`, unless `headers` does.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Body {
    Json(Value),
    /// URL-encoded, and written as `query` is.
    Form(Map<String, Value>),
    /// `multipart/form-data` with text parts, written as `query` is.
    Multipart(Map<String, Value>),
    Text(String),
}

/// Requests of one shape that gave no tool.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Dropped {
    /// Method and URL, without the query's values.
    pub request: String,
    pub reason: String,
    pub count: usize,
}

pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Spec {
    /// A site with no tools.
    pub fn empty(id: String, entry: Url) -> Self {
        Self {
            format_version: FORMAT_VERSION,
            id,
            entry,
            goal: None,
            tools: Vec::new(),
            dropped: Vec::new(),
            gaps: Vec::new(),
        }
    }
}

impl Tool {
    /// A disabled read with no name, which returns its answer as text.
    pub fn of(request: Request) -> Self {
        Self {
            name: String::new(),
            description: String::new(),
            enabled: false,
            vanished: false,
            effect: Effect::Read,
            documentation: None,
            params: IndexMap::new(),
            tokens: IndexMap::new(),
            steps: Vec::new(),
            via: Via::Http,
            request,
            result: Extraction::default(),
            paging: None,
            meter: None,
            proof: Proof::default(),
            evidence: Vec::new(),
        }
    }
}

impl Request {
    /// A GET with no query and no headers.
    pub fn get(origin: &str, path: &str) -> Self {
        Self {
            method: "GET".to_owned(),
            origin: origin.to_owned(),
            path: path.to_owned(),
            query: Map::new(),
            fragment: None,
            headers: IndexMap::new(),
            body: None,
            encoded: Map::new(),
            form_page: None,
            postbacks: Vec::new(),
            charset: None,
        }
    }

    pub fn sends_form(&self) -> bool {
        matches!(self.body, Some(Body::Form(_) | Body::Multipart(_)))
    }
}
