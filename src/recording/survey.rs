//! What the explorer saw of a page: its links, controls and rows, as the browser drew them.

use std::ops::Not;

use serde::{Deserialize, Serialize};
use url::Url;

use crate::spec::target::Target;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Survey {
    /// The encoding in which the browser read the document.
    pub charset: String,
    pub links: Vec<Link>,
    pub controls: Vec<Control>,
    /// The pieces of text in each row of the main list.
    pub rows: Vec<Vec<String>>,
    /// Whether there is more below what is on screen.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub scrolls: bool,
    /// The buttons of a dialog or consent banner that lies over the page.
    pub overlay: Vec<Target>,
    pub folded: Vec<FoldedForm>,
    #[serde(default)]
    pub arrival: Arrival,
}

/// How a step came to its page.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Arrival {
    /// False when the page is the proxy's own refusal.
    pub answered: bool,
    pub is_error: bool,
    /// The page is the answer to a POST, so its address says nothing of it.
    pub posted: bool,
    /// The step caused a request.
    pub fetched: bool,
    /// One of them was unlike all earlier ones.
    #[serde(default)]
    pub asked_anew: bool,
    /// The step changed the text on screen.
    pub changed: bool,
    /// The page is a single-page app.
    pub in_app: bool,
    pub popup: Option<Url>,
}

/// A form that a closed section or tab hides.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FoldedForm {
    pub css: String,
    /// What its button and its heading say.
    pub label: String,
    /// The names of its first fields.
    pub fields: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub region: Region,
    /// The list in one of whose rows it is.
    pub list: Option<List>,
    /// The index of that row, in the main list.
    pub row: Option<usize>,
    /// Equal for the items of one menu, or for one column of a list.
    pub group: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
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

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum List {
    Main,
    Other,
}

/// A link, whether it is on screen or in a closed menu.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Link {
    #[serde(flatten)]
    pub place: Place,
    pub url: String,
    pub label: String,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub hidden: bool,
    /// Its markup says that it leads to the next page.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub next: bool,
    /// Its markup says that it asks for confirmation, or is sent by another method than GET.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub acts: bool,
    /// Its markup says that it is a file, or this page in another form.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub download: bool,
    /// It is the address of a frame, which the page has loaded by itself.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub frame: bool,
}

/// A visible field, button or clickable row.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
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
    #[serde(default, skip_serializing_if = "Not::not")]
    pub selected: bool,
    /// Its markup says that it opens a menu or a panel.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub opens: bool,
    /// The menu that it opens is already in the page, and holds links.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub holds_links: bool,
    /// It is in a menu or a list of suggestions.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub floats: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    pub submits: bool,
    /// It, or the list that it is a row of, listens for a double click.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub takes_double: bool,
    pub form: Option<Form>,
    /// The first few options of a select, other than the current one.
    pub options: Vec<Choice>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Sort {
    Text,
    Select,
    Button,
    Row,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Form {
    /// In lower case. Empty when the markup gives none.
    pub method: String,
    pub action: Option<Url>,
    pub hints: String,
    /// The name of its first button.
    pub button: String,
    /// It asks for a password, a file, an address or a telephone number.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub personal: bool,
    /// It has a text area.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub prose: bool,
    /// How many text fields it shows.
    pub texts: usize,
    /// One of them has a value.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub filled: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Choice {
    pub value: String,
    pub label: String,
}

impl Survey {
    /// Its addresses, and all else that the page wrote.
    pub fn texts_mut(&mut self) -> (Vec<&mut Url>, Vec<&mut String>) {
        let mut urls = Vec::from_iter(&mut self.arrival.popup);
        let mut texts = Vec::from_iter(self.rows.iter_mut().flatten());
        let mut targets = Vec::from_iter(&mut self.overlay);
        for link in &mut self.links {
            texts.extend([&mut link.url, &mut link.label, &mut link.place.group]);
        }
        for form in &mut self.folded {
            texts.extend([&mut form.css, &mut form.label, &mut form.fields]);
        }
        for control in &mut self.controls {
            targets.push(&mut control.target);
            texts.extend([&mut control.key, &mut control.hints, &mut control.around]);
            texts.push(&mut control.place.group);
            let options = control.options.iter_mut();
            texts.extend(options.flat_map(|option| [&mut option.value, &mut option.label]));
            if let Some(form) = &mut control.form {
                urls.extend(&mut form.action);
                texts.extend([&mut form.hints, &mut form.button]);
            }
        }
        let targets = targets.into_iter();
        texts.extend(targets.flat_map(|target| [&mut target.name, &mut target.css]));
        (urls, texts)
    }
}

impl Form {
    /// A form that names neither method nor action is sent by a script, by any method.
    pub fn is_get(&self) -> bool {
        self.method == "get" || (self.method.is_empty() && self.action.is_some())
    }
}
