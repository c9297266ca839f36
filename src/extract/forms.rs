//! A page's forms as a browser would send them: each field, its type and its present value.

pub mod postbacks;

use scraper::{ElementRef, Html};
use serde_json::Value;
use url::Url;

use super::dom;
use crate::text::words::listed;

pub struct Form<'a> {
    pub element: ElementRef<'a>,
    pub posts: bool,
    pub action: Url,
    pub multipart: bool,
    /// The boxes or radio buttons of one name are one field.
    pub fields: Vec<Field>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Field {
    pub name: String,
    pub kind: Kind,
    /// What it sends when left alone.
    pub values: Vec<String>,
    /// Values with their labels. A button has its own.
    pub options: Vec<(String, String)>,
    pub required: bool,
    /// Where a button sends its form, if that is not the form's own address.
    pub action: Option<String>,
    /// It is hidden and has a label, as the field behind a picker or an editor does.
    pub is_labelled: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Kind {
    /// One line of text, with its `type`, such as `email` or `date`.
    Line(String),
    Prose,
    Integer,
    Number,
    /// A select, or radio buttons.
    One,
    /// Checkboxes, or a select that takes several options.
    Many,
    /// Hidden, read-only, or not meant for people.
    Fixed,
    Button,
    Password,
    File,
}

pub fn forms<'a>(document: &'a Html, url: &Url) -> Vec<Form<'a>> {
    let (root, base) = (document.root_element(), dom::base(document, url));
    let controls: Vec<ElementRef<'_>> = dom::tagged(root, &CONTROLS).take(MAX_CONTROLS).collect();
    let form = |element: ElementRef<'a>| {
        let mut action = match element.attr("action").map(str::trim) {
            Some(action) if !action.is_empty() => base.join(action).ok()?,
            _ => url.clone(),
        };
        action.set_fragment(None);
        let belongs = |control: &&ElementRef<'_>| match control.attr("form") {
            Some(id) => element.attr("id") == Some(id),
            None => dom::ancestors(**control).any(|above| above == element),
        };
        let is = |name, wanted| {
            element
                .attr(name)
                .is_some_and(|v| v.eq_ignore_ascii_case(wanted))
        };
        Some(Form {
            element,
            posts: is("method", "post"),
            action,
            multipart: is("enctype", "multipart/form-data"),
            fields: joined(
                controls
                    .iter()
                    .filter(belongs)
                    .filter_map(|c| field(element, *c))
                    // A button with no name sends nothing, but still says what the form does.
                    .filter(|f| {
                        !f.name.is_empty() || matches!(f.kind, Kind::Button | Kind::Password)
                    }),
            ),
        })
    };
    let elements = dom::tagged(root, &["form"]).take(MAX_FORMS);
    elements.filter_map(form).collect()
}

/// The control that a CSS selector finds, in a form or not, with the other boxes of its name.
pub fn control(document: &Html, css: &str) -> Option<Field> {
    let (root, selector) = (document.root_element(), dom::selector(css).ok()?);
    let found = document.select(&selector).take(MAX_CONTROLS);
    let fields = joined(found.filter_map(|control| field(root, control)));
    // A box may have a hidden twin, which speaks when the box does not.
    fields
        .into_iter()
        .min_by_key(|field| field.kind == Kind::Fixed)
}

/// Every control of a page, in a form or not, with a CSS selector by its name or id.
pub fn controls(document: &Html) -> Vec<(String, Field)> {
    let root = document.root_element();
    let each = dom::tagged(root, &CONTROLS[..3]).take(MAX_LOOSE_CONTROLS);
    let each = each.filter_map(|control| {
        let (key, name) = ["name", "id"]
            .into_iter()
            .find_map(|key| Some((key, control.attr(key).filter(|name| !name.is_empty())?)))?;
        let field = field(root, control).filter(|_| !name.contains(['"', '\\', '\n']))?;
        let name = name.to_owned();
        Some((format!("[{key}=\"{name}\"]"), Field { name, ..field }))
    });
    let mut all: Vec<(String, Field)> = Vec::new();
    for (css, field) in each {
        let is_box = field.options.len() == 1;
        let joins =
            |(own, known): &&mut (String, Field)| is_box && *own == css && known.kind == field.kind;
        match all.iter_mut().find(joins) {
            Some((_, known)) => {
                known.values.extend(field.values);
                known.options.extend(field.options);
            }
            None => all.push((css, field)),
        }
    }
    all
}

/// The form that is most likely to post these names to `action`. The first wins a tie.
pub fn sending<'a, 'b>(
    forms: &'b [Form<'a>],
    action: &Url,
    names: &[&str],
) -> Option<&'b Form<'a>> {
    let fit = |form: &Form<'_>| {
        let shared = names
            .iter()
            .filter(|name| form.field(name).is_some())
            .count();
        let same_place =
            form.action.origin() == action.origin() && form.action.path() == action.path();
        let fits = shared * 2 > names.len() || (same_place && names.is_empty());
        fits.then_some((same_place, form.posts, shared))
    };
    let fitting = forms.iter().rev().filter(|form| fit(form).is_some());
    fitting.max_by_key(|form| fit(form))
}

impl Field {
    /// Its value as a script reads it: whether a lone box is ticked, a list, or text.
    pub fn value(&self) -> Value {
        match self.kind {
            Kind::Many if self.options.len() == 1 => (!self.values.is_empty()).into(),
            Kind::Many => self.values.clone().into(),
            _ => self.values.concat().replace("\r\n", "\n").into(),
        }
    }
}

impl Form<'_> {
    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.name == name)
    }

    /// What it sends when left alone, without any button's own value.
    pub fn presets(&self) -> Vec<(String, String)> {
        let pairs = |field: &Field| {
            let named = |value: &String| (field.name.clone(), value.clone());
            field.values.iter().map(named).collect::<Vec<_>>()
        };
        self.fields.iter().flat_map(pairs).collect()
    }
}

fn joined(fields: impl Iterator<Item = Field>) -> Vec<Field> {
    let mut all: Vec<Field> = Vec::new();
    for field in fields {
        let joins = |known: &&mut Field| {
            matches!(field.kind, Kind::One | Kind::Many)
                && (&known.name, &known.kind) == (&field.name, &field.kind)
        };
        match all.iter_mut().find(joins) {
            Some(known) => {
                known.values.extend(field.values);
                known.options.extend(field.options);
                known.required |= field.required;
            }
            None => all.push(field),
        }
    }
    all
}

fn field(form: ElementRef<'_>, control: ElementRef<'_>) -> Option<Field> {
    let has = |name| control.attr(name).is_some();
    let is_off = |above: ElementRef<'_>| match dom::tag(above) {
        "fieldset" => above.attr("disabled").is_some(),
        tag => tag == "template",
    };
    if has("disabled") || dom::ancestors(control).any(is_off) {
        return None;
    }
    let typed = control
        .attr("type")
        .unwrap_or_default()
        .to_ascii_lowercase();
    let given = |fallback: &str| control.attr("value").unwrap_or(fallback).to_owned();
    let (mut values, mut options) = (vec![given("")], Vec::new());
    let kind = match (dom::tag(control), typed.as_str()) {
        ("select", _) => {
            (values, options) = choices(control);
            if has("multiple") {
                Kind::Many
            } else {
                Kind::One
            }
        }
        ("textarea", _) => {
            values = vec![control.text().collect::<String>().replace('\n', "\r\n")];
            if has("readonly") {
                Kind::Fixed
            } else {
                Kind::Prose
            }
        }
        (_, "reset" | "button" | "image") => return None,
        ("button", _) | (_, "submit") => {
            let label = format!("{} {}", dom::text(control), given(""));
            options.push((given(""), label.trim().to_owned()));
            Kind::Button
        }
        (_, "checkbox" | "radio") => {
            values = has("checked").then(|| given("on")).into_iter().collect();
            options.push((given("on"), label(form, control)));
            if typed == "radio" {
                Kind::One
            } else {
                Kind::Many
            }
        }
        (_, "hidden") => Kind::Fixed,
        (_, "password") => Kind::Password,
        (_, "file") => Kind::File,
        _ if has("readonly") || is_trap(form, control) => Kind::Fixed,
        (_, "number" | "range") => match control.attr("step").map(str::parse::<u64>) {
            Some(Err(_)) => Kind::Number,
            _ => Kind::Integer,
        },
        (_, typed) if listed(LINES, typed) => Kind::Line(typed.to_owned()),
        _ => Kind::Line("text".to_owned()),
    };
    let name = control.attr("name").unwrap_or_default().to_owned();
    if matches!(kind, Kind::Button | Kind::Password | Kind::File) {
        values.clear();
    }
    Some(Field {
        name,
        action: control.attr("formaction").map(str::to_owned),
        is_labelled: kind == Kind::Fixed && typed == "hidden" && !label(form, control).is_empty(),
        kind,
        values,
        options,
        required: has("required") || control.attr("aria-required") == Some("true"),
    })
}

/// A field that is hidden by itself is not for people. Filling it marks the sender as a robot.
fn is_trap(form: ElementRef<'_>, control: ElementRef<'_>) -> bool {
    let around = dom::ancestors(control)
        .take(2)
        .take_while(|above| *above != form);
    let hides_only_it =
        |e: ElementRef<'_>| dom::unseen(e) && dom::tagged(e, &CONTROLS).nth(1).is_none();
    around.chain([control]).any(hides_only_it)
}

/// A select's chosen values, and its options.
fn choices(select: ElementRef<'_>) -> (Vec<String>, Vec<(String, String)>) {
    let label =
        |option: &ElementRef<'_>| crate::text::words::squeeze(&option.text().collect::<String>());
    let value = |o: &ElementRef<'_>| o.attr("value").map_or_else(|| label(o), str::to_owned);
    let all: Vec<ElementRef<'_>> = dom::tagged(select, &["option"]).collect();
    let enabled = |option: &&ElementRef<'_>| option.attr("disabled").is_none();
    let mut chosen: Vec<_> = all
        .iter()
        .filter(|o| o.attr("selected").is_some())
        .collect();
    if select.attr("multiple").is_none() {
        chosen = chosen
            .pop()
            .or(all.iter().find(enabled))
            .into_iter()
            .collect();
    }
    let options = all.iter().filter(enabled).map(|o| (value(o), label(o)));
    (
        chosen.into_iter().filter(enabled).map(value).collect(),
        options.collect(),
    )
}

fn label(form: ElementRef<'_>, control: ElementRef<'_>) -> String {
    let around = dom::ancestors(control).find(|above| dom::tag(*above) == "label");
    let by_id = || {
        let id = control.attr("id")?;
        dom::tagged(form, &["label"]).find(|label| label.attr("for") == Some(id))
    };
    around.or_else(by_id).map(dom::text).unwrap_or_default()
}

const CONTROLS: [&str; 4] = ["input", "select", "textarea", "button"];
const LINES: &str = "search email url tel date time datetime-local month week color";
const MAX_FORMS: usize = 200;
const MAX_LOOSE_CONTROLS: usize = 600;
const MAX_CONTROLS: usize = 5000;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_form_left_alone_sends_what_a_browser_would() {
        let page = dom::parse(
            "<form id=f method=POST action='save?v=2#top'><input type=hidden name=t value=x>
            <input name=off value=1 disabled><fieldset disabled><input name=off2></fieldset>
            <input type=checkbox name=c value=a checked><input type=checkbox name=c value=b>
            <input type=checkbox name=on checked><input type=radio name=r value=1>
            <select name=s><option disabled>pick<option>one<option>two</select>
            <select name=m multiple><option>one</select><textarea name=p>\na\nb</textarea>
            <input type=password name=w value=p><button name=go value=1>Go</button></form>
            <input form=f name=outside value=o>",
        )
        .unwrap();
        let forms = forms(&page, &"https://site.test/a/edit".parse().unwrap());
        let sent = forms[0]
            .presets()
            .into_iter()
            .map(|(k, v)| format!("{k}={v}"));
        assert_eq!(
            sent.collect::<Vec<_>>(),
            ["t=x", "c=a", "on=on", "s=one", "p=a\r\nb", "outside=o"]
        );
        assert_eq!(forms[0].action.as_str(), "https://site.test/a/save?v=2");
        assert!(forms[0].posts);
    }
}
