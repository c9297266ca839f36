//! A write's form, as the site serves it for this call. Pure.

use url::Url;

use super::{Arguments, invalid, response};
use crate::egress::Fetched;
use crate::extract::forms::{self, Form};
use crate::extract::notes::Notes;
use crate::extract::{dom, walls};
use crate::outcome::failure::{Code, Failure};
use crate::spec::{Body, MEMBERS, Tool, placeholders};
use crate::store::lint;
use crate::template::Presets;

pub struct FreshForm {
    /// The address of its page, before any redirect.
    pub asked: Url,
    pub page: Fetched,
    /// What it sends when it is left alone.
    pub presets: Presets,
    /// What its page says.
    pub notes: Notes,
}

/// Finds the form that posts to `action` in the answer to a request for `asked`.
pub fn read(
    tool: &Tool,
    arguments: &Arguments,
    asked: &Url,
    page: &Fetched,
    action: &Url,
) -> Result<FreshForm, Failure> {
    let response = response(page);
    let document = dom::parse(&response.text(tool.request.charset.as_deref()))?;
    let forms = forms::forms(&document, response.url);
    // Another origin's fields are not this one's to receive.
    let form = forms::sending(&forms, action, &tool.request.field_names())
        .filter(|_| page.url.origin() == asked.origin() && page.url.origin() == action.origin());
    let Some(form) = form else {
        let wall = walls::in_page(&document, response.url);
        return Err(wall.unwrap_or_else(|| no_form(page.url.path() != asked.path())));
    };
    if let Some(name) = without_field(tool, arguments, form) {
        return Err(invalid(
            format!("This record's form has no field for `{name}`."),
            "Leave that argument out, or check that this is the record that you mean.",
        ));
    }
    let presets = Presets {
        query: form.action.query_pairs().into_owned().collect(),
        body: form.presets(),
    };
    Ok(FreshForm {
        asked: asked.clone(),
        page: page.clone(),
        presets,
        notes: Notes::of(&document),
    })
}

/// An argument that was learned from a form's field, which the form of this record does not have.
fn without_field<'a>(tool: &'a Tool, arguments: &Arguments, form: &Form<'_>) -> Option<&'a str> {
    let Some(Body::Form(members) | Body::Multipart(members)) = &tool.request.body else {
        return None;
    };
    let absent = members
        .iter()
        .filter(|(key, _)| *key != MEMBERS && form.field(key).is_none());
    let mut names = absent.flat_map(|(_, value)| placeholders(value.as_str().unwrap_or_default()));
    let is_of_form =
        |name: &str| tool.params.get(name).is_some_and(|p| !p.required) && !tool.keeps(name);
    names.find(|name| lint::is_compiled(tool) && arguments.contains_key(*name) && is_of_form(name))
}

fn no_form(was_redirected: bool) -> Failure {
    let (code, what) = match was_redirected {
        true => (Code::NotFound, "led to another page"),
        false => (Code::Drifted, "no longer has the form"),
    };
    Failure::new(
        code,
        format!("The form's address {what}."),
        "Check that the record exists and may be changed. If so, capture the site again.",
    )
}
