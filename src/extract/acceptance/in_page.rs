//! Whether a page refuses a write.

use scraper::Html;

use super::{CREATED, Sent, at_login, doubted, rejected, unknown};
use crate::extract::forms::{self, Field, Form, Kind};
use crate::extract::notes::{Notes, Remark, quotes};
use crate::extract::{Response, dom, walls};
use crate::outcome::failure::{Code, Failure};
use crate::text::words::squeeze;

/// What a page with a success status says of a write that it accepted.
pub fn read(
    page: &Html,
    response: &Response<'_>,
    sent: &Sent<'_>,
) -> Result<Option<String>, Failure> {
    let notes = Notes::of(page).since(sent.earlier);
    if response.status == CREATED {
        return Ok(joined(notes.good));
    }
    let forms = forms::forms(page, response.url);
    let again = forms::sending(&forms, sent.url, sent.fields);
    // A form that goes elsewhere is the next step, or edits the record that was just made.
    let same = again.filter(|form| form.action.path() == sent.url.path());
    if let Some(said) = same.and_then(|form| refusal_in_form(form, &notes, sent)) {
        return Err(match notes.good.is_empty() {
            true => rejected(&said),
            false => doubted(&said),
        });
    }
    let wall = walls::instead_of_answer(page, response.url);
    match wall.clone() {
        Some(wall) if wall.code == Code::LoginRequired => {
            return Err(at_login(wall, response.url, sent));
        }
        Some(wall) if wall.code == Code::Blocked && !sent.was_redirected => return Err(wall),
        _ => {}
    }
    let notes = without_standing(notes, page, response, sent)?;
    if notes.good.is_empty() && !notes.bad.is_empty() {
        let is_about_it = match sent.was_redirected {
            true => sent.later.was_read,
            false => (same.is_some() && sent.earlier.was_read) || fills(&notes.bad, page),
        };
        return Err(match is_about_it && !shows_record(&notes, sent) {
            true => rejected(&quotes(&notes.bad)),
            false => doubted(&quotes(&notes.bad)),
        });
    }
    // Only now, since a page that shows its errors often has "Error" in its title too.
    if let Some(error_page) = wall {
        return Err(unknown(&error_page.message));
    }
    if let Some(form) = again.filter(|_| notes.good.is_empty() && !sent.was_redirected) {
        if !notes.marked.is_empty() {
            return Err(doubted(&quotes(&notes.marked)));
        }
        if typed_in(form).any(|value| !value.is_empty()) {
            let news = match notes.texts.is_empty() || !sent.earlier.was_read {
                true => "no word of success or error".to_owned(),
                false => format!("the new text {}", quotes(&notes.texts)),
            };
            let what = format!("The site showed the filled form again, with {news}.");
            return Err(unknown(&what));
        }
    }
    Ok(joined([notes.good, notes.bad].concat()))
}

/// The site's words, if the form has come back to be corrected.
fn refusal_in_form(form: &Form<'_>, notes: &Notes, sent: &Sent<'_>) -> Option<String> {
    let holds_ours = typed_in(form).any(|value| sent.has(&value.replace("\r\n", "\n")));
    let is_returned = holds_ours && sent.earlier.was_read && !sent.was_redirected;
    // Text that repeats an argument may be a preview of it.
    let repeats = |text: &str| (sent.values.iter()).any(|v| v.len() > 2 && text.contains(v));
    let objects = |remark: &&Remark| match remark.is_marked {
        _ if form.field(&remark.field).is_none() => false,
        true => holds_ours || sent.earlier.was_read,
        false => is_returned && notes.good.is_empty() && !repeats(&remark.text),
    };
    let remarks = notes.remarks.iter().filter(objects);
    let mut said: Vec<String> = remarks.map(Remark::to_string).collect();
    if said.is_empty() && is_returned && notes.good.is_empty() {
        said = [&notes.bad[..], &notes.marked].concat();
    }
    (!said.is_empty()).then(|| quotes(&said))
}

/// The notes that the page no longer had at a second look.
fn without_standing(
    notes: Notes,
    page: &Html,
    response: &Response<'_>,
    sent: &Sent<'_>,
) -> Result<Notes, Failure> {
    let (banners, texts) = (notes.bad.clone(), notes.texts.clone());
    let passing = Notes {
        texts,
        ..notes.since(sent.later)
    };
    // A banner also stays if the address asks for it, or the page is there to show it.
    let may_be_meant = response.url.query().is_some() || fills(&banners, page);
    let all_stand = !banners.is_empty() && passing.bad.is_empty() && passing.good.is_empty();
    match all_stand && may_be_meant {
        true => Err(doubted(&quotes(&banners))),
        false => Ok(passing),
    }
}

/// Whether a page has little else to say.
fn fills(banners: &[String], page: &Html) -> bool {
    2 * banners.concat().len() > dom::text(page.root_element()).len()
}

/// Whether the page has gained the longest argument, other than in an error.
fn shows_record(notes: &Notes, sent: &Sent<'_>) -> bool {
    let values = sent.values.iter().map(|value| squeeze(value));
    let longest = values.max_by_key(String::len).filter(|v| v.len() > 2);
    let is_error = |text: &str| notes.bad.iter().any(|banner| banner.contains(text));
    let mut texts = notes.texts.iter();
    longest.is_some_and(|value| texts.any(|text| text.contains(&value) && !is_error(text)))
}

fn typed_in<'a>(form: &'a Form<'_>) -> impl Iterator<Item = &'a String> {
    let is_text = |field: &&Field| matches!(field.kind, Kind::Line(_) | Kind::Prose);
    let fields = form.fields.iter().filter(is_text);
    fields.flat_map(|field| &field.values)
}

fn joined(notes: Vec<String>) -> Option<String> {
    (!notes.is_empty()).then(|| notes.join(" "))
}
