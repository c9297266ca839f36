//! What `scripts/survey.js` reports about a page.

use serde::Deserialize;
use url::Url;

use crate::target::Target;

pub const SCRIPTS: [&str; 3] = [
    include_str!("scripts/layout.js"),
    include_str!("scripts/survey.js"),
    include_str!("scripts/drafts.js"),
];

#[derive(Debug, Default, Deserialize)]
pub struct Survey {
    /// The encoding in which the browser read the document.
    pub charset: String,
    pub links: Vec<Link>,
    pub controls: Vec<Control>,
    /// The pieces of text in each row of the main list.
    pub rows: Vec<Vec<String>>,
    /// Whether there is more below what is on screen.
    pub scrolls: bool,
    /// The buttons of a dialog or consent banner that lies over the page.
    pub overlay: Vec<Target>,
    pub folded: Vec<FoldedForm>,
}

/// A form that a closed section or tab hides.
#[derive(Debug, Clone, Deserialize)]
pub struct FoldedForm {
    pub css: String,
    /// What its button and its heading say.
    pub label: String,
    /// The names of its first fields.
    pub fields: String,
}

#[derive(Debug, Clone, Default, Deserialize)]
pub struct Place {
    pub region: Region,
    /// The list in one of whose rows it is.
    pub list: Option<List>,
    /// The index of that row, in the main list.
    pub row: Option<usize>,
    /// Equal for the items of one menu, or for one column of a list.
    pub group: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Region {
    #[default]
    Main,
    /// A menu or toolbar within the main content.
    Bar,
    /// The site's header, sidebar or menu.
    Nav,
    Footer,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum List {
    Main,
    Other,
}

/// A link, whether it is on screen or in a closed menu.
#[derive(Debug, Clone, Default, Deserialize)]
pub struct Link {
    #[serde(flatten)]
    pub place: Place,
    pub url: String,
    pub label: String,
    pub hidden: bool,
    /// Its markup says that it leads to the next page.
    pub next: bool,
    /// Its markup says that it asks for confirmation, or is sent by another method than GET.
    pub acts: bool,
    /// Its markup says that it is a file, or this page in another form.
    pub download: bool,
}

/// A visible field, button or clickable row.
#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Control {
    #[serde(flatten)]
    pub place: Place,
    pub target: Target,
    pub sort: Sort,
    /// Its `name` attribute.
    pub key: String,
    /// The ids, classes and labels of it and its icons.
    pub hints: String,
    /// The roles, ids and classes of the elements around it.
    pub around: String,
    pub selected: bool,
    /// Its markup says that it opens a menu or a panel.
    pub opens: bool,
    /// The menu that it opens is already in the page, and holds links.
    pub holds_links: bool,
    /// It is in a menu or a list of suggestions.
    pub floats: bool,
    pub submits: bool,
    pub form: Option<Form>,
    /// The first few options of a select, other than the current one.
    pub options: Vec<Choice>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Sort {
    Text,
    Select,
    Button,
    Row,
}

#[derive(Debug, Clone, Default, Deserialize)]
pub struct Form {
    /// In lower case. Empty when the markup gives none.
    pub method: String,
    pub action: Option<Url>,
    pub hints: String,
    /// The name of its first button.
    pub button: String,
    /// It asks for a password, a file, an address or a telephone number.
    pub personal: bool,
    /// It has a text area.
    pub prose: bool,
    /// How many text fields it shows.
    pub texts: usize,
    /// One of them has a value.
    pub filled: bool,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Choice {
    pub value: String,
    pub label: String,
}

impl Form {
    /// A form that names neither method nor action is sent by a script, by any method.
    pub fn is_get(&self) -> bool {
        self.method == "get" || (self.method.is_empty() && self.action.is_some())
    }
}
