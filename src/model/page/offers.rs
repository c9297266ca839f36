//! The links and forms that a page offers. They are evidence, even when never used.

use std::collections::HashSet;

use scraper::ElementRef;
use url::Url;

use super::Page;
use crate::extract::forms::{self, Field, Kind};
use crate::extract::{counts, dom};

pub struct Link {
    pub url: Url,
    pub label: String,
}

pub struct Form {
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
            label: counts::label(a),
        })
    });
    links.take(MAX_LINKS).collect()
}

/// The forms that are sent by GET.
pub fn forms(page: &Page) -> Vec<Form> {
    let sent_by_get = forms::forms(&page.dom, &page.url)
        .into_iter()
        .filter(|form| !form.posts);
    let offered = sent_by_get.map(|mut form| {
        form.action.set_query(None);
        Form {
            action: form.action,
            controls: form.fields.into_iter().filter_map(control).collect(),
        }
    });
    offered.collect()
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

fn control(field: Field) -> Option<Control> {
    let kind = match field.kind {
        _ if field.name.is_empty() => return None,
        Kind::File => return None,
        Kind::Line(_) | Kind::Prose | Kind::Integer | Kind::Number => ControlKind::Text,
        Kind::One | Kind::Many => ControlKind::Choice,
        Kind::Fixed => ControlKind::Hidden,
        Kind::Button => ControlKind::Button,
        Kind::Password => ControlKind::Password,
    };
    Some(Control {
        name: field.name,
        kind,
        value: field.values.into_iter().next(),
        options: field.options,
    })
}

const MAX_LINKS: usize = 2000;
