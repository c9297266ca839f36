//! The links and forms that a page offers. They are evidence, even when never used.

use std::collections::HashSet;

use scraper::ElementRef;
use url::Url;

use super::Page;
use crate::extract::dom;

pub struct Link {
    pub url: Url,
    pub label: String,
}

pub struct Form {
    /// In upper case.
    pub method: String,
    pub action: Url,

    pub controls: Vec<Control>,
}

pub struct Control {
    pub name: String,
    pub kind: ControlKind,
    /// What it sends when left alone.
    pub value: Option<String>,
    /// Values with their labels.
    pub options: Vec<(String, String)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ControlKind {
    Text,
    Choice,
    Hidden,
    Button,
    Password,
}

pub fn links(page: &Page) -> Vec<Link> {
    let anchors = dom::tagged(page.dom.root_element(), &["a"]);
    let links = anchors.filter_map(|a| {
        let url = dom::link(a.attr("href")?, &page.base)?;
        Some(Link {
            url,
            label: dom::text(a),
        })
    });
    links.take(MAX_LINKS).collect()
}

pub fn forms(page: &Page) -> Vec<Form> {
    let forms = dom::tagged(page.dom.root_element(), &["form"]).take(MAX_FORMS);
    forms.filter_map(|form| self::form(page, form)).collect()
}

/// The names, without their numbers, of the fields in the GET forms of a page's content.
pub(super) fn shown_fields(page: &Page) -> HashSet<String> {
    let is_get = |e: &ElementRef<'_>| {
        dom::tag(*e) == "form"
            && e.attr("method")
                .is_none_or(|method| method.eq_ignore_ascii_case("get"))
    };
    let fields = page
        .content()
        .filter(is_get)
        .flat_map(|form| dom::tagged(form, &["input", "select", "textarea"]));
    let shown = fields.filter(|field| {
        !matches!(
            field.attr("type"),
            Some("hidden" | "submit" | "checkbox" | "radio")
        )
    });
    let names = shown.filter_map(|field| field.attr("name"));
    names
        .map(|name| name.replace(|c: char| !c.is_alphabetic(), ""))
        .collect()
}

fn form(page: &Page, element: ElementRef<'_>) -> Option<Form> {
    let mut action = match element.attr("action").map(str::trim) {
        None | Some("" | "#") => page.url.clone(),
        Some(action) => dom::link(action, &page.base)?,
    };
    action.set_fragment(None);
    let method = element.attr("method").unwrap_or("get").to_ascii_uppercase();
    if method != "POST" {
        action.set_query(None);
    }
    let mut controls: Vec<Control> = Vec::new();
    let fields = dom::tagged(element, &["input", "select", "textarea", "button"]);
    for control in fields
        .filter_map(|field| control(element, field))
        .take(MAX_CONTROLS)
    {
        let joins = |known: &&mut Control| known.name == control.name && known.kind == control.kind;
        match controls.iter_mut().find(joins) {
            Some(known) => {
                known.options.extend(control.options);
                known.value = known.value.take().or(control.value);
            }
            None => controls.push(control),
        }
    }
    Some(Form {
        method,
        action,

        controls,
    })
}

fn control(form: ElementRef<'_>, field: ElementRef<'_>) -> Option<Control> {
    let name = field
        .attr("name")
        .filter(|name| !name.is_empty() && field.attr("disabled").is_none())?;
    let label = label(form, field);
    let given = field.attr("value").map(str::to_owned);
    let own_option =
        |fallback: &str| vec![(given.clone().unwrap_or(fallback.to_owned()), label.clone())];
    let (kind, value, options) = match (dom::tag(field), field.attr("type")) {
        ("select", _) => {
            let value =
                |o: ElementRef<'_>| o.attr("value").map_or_else(|| dom::text(o), str::to_owned);
            let all = || dom::tagged(field, &["option"]);
            let chosen = all()
                .find(|o| o.attr("selected").is_some())
                .or_else(|| all().next());
            let chosen =
                chosen.filter(|o| field.attr("multiple").is_none() || o.attr("selected").is_some());
            (
                ControlKind::Choice,
                chosen.map(value),
                all().map(|o| (value(o), dom::text(o))).collect(),
            )
        }
        ("textarea", _) => (ControlKind::Text, Some(field.text().collect()), Vec::new()),
        (_, Some("file" | "reset" | "button" | "image")) => return None,
        ("button", _) | (_, Some("submit")) => (ControlKind::Button, None, own_option("")),
        (_, Some("checkbox" | "radio")) => {
            let options = own_option("on");
            (
                ControlKind::Choice,
                field.attr("checked").map(|_| options[0].0.clone()),
                options,
            )
        }
        (_, Some("hidden")) => (
            ControlKind::Hidden,
            Some(given.unwrap_or_default()),
            Vec::new(),
        ),
        (_, Some("password")) => (ControlKind::Password, None, Vec::new()),
        _ => (
            ControlKind::Text,
            Some(given.unwrap_or_default()),
            Vec::new(),
        ),
    };

    Some(Control {
        name: name.to_owned(),
        kind,
        value,
        options,
    })
}

fn label(form: ElementRef<'_>, field: ElementRef<'_>) -> String {
    if dom::tag(field) == "button" {
        return dom::text(field);
    }
    let mut labels = dom::tagged(form, &["label"]);
    let by_id = field
        .attr("id")
        .and_then(|id| labels.find(|label| label.attr("for") == Some(id)));
    let around = || dom::ancestors(field).find(|e| dom::tag(*e) == "label");
    let button = field
        .attr("value")
        .filter(|_| field.attr("type") == Some("submit"));
    let hint = || {
        button
            .or(field.attr("aria-label"))
            .or(field.attr("placeholder"))
            .map(str::to_owned)
    };
    by_id
        .or_else(around)
        .map(dom::text)
        .or_else(hint)
        .unwrap_or_default()
}

const MAX_LINKS: usize = 2000;
const MAX_FORMS: usize = 50;
const MAX_CONTROLS: usize = 300;
