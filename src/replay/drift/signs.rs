//! Whose answer this is, the session's or a visitor's, by the signs that the proof found.

use super::expected::mark;
use crate::egress::Fetched;
use crate::extract::{Extracted, Row};
use crate::outcome::note::{Note, NoteCode};
use crate::spec::{Signs, Tool};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Look {
    Member,
    Unclear,
    Visitor,
}

/// Begins a sign that is the name of a header.
pub const HEADER: &str = "header ";

/// Notes an answer that does not look like the session's, for a second look to settle.
pub fn note_doubt(page: &mut Extracted, tool: &Tool, answer: &Fetched) {
    let signs = tool.proof.signs.as_ref();
    if signs.is_some_and(|signs| look(signs, answer, page.data.rows()) != Look::Member) {
        page.notes.push(anonymous_view(MAY_HAVE_ENDED));
    }
}

pub fn look(signs: &Signs, answer: &Fetched, rows: &[Row]) -> Look {
    let has_most =
        |signs: &[String]| signs.iter().filter(|sign| has(answer, sign)).count() * 2 > signs.len();
    let are_one_sided = signs.member.is_empty() && !signs.visitor.is_empty();
    match (has_most(&signs.member), has_most(&signs.visitor)) {
        (true, false) => Look::Member,
        (false, true) => Look::Visitor,
        (false, false) if are_one_sided || have_marks(rows, &signs.marks) => Look::Member,
        _ => Look::Unclear,
    }
}

pub fn has(answer: &Fetched, sign: &str) -> bool {
    match sign.strip_prefix(HEADER) {
        Some(name) => answer.headers.contains_key(name),
        None => memchr::memmem::find(&answer.body, sign.as_bytes()).is_some(),
    }
}

pub(super) fn anonymous_view(why: &str) -> Note {
    let message = format!("{why} What only a logged-in user sees may be missing.");
    Note::new(NoteCode::AnonymousView, message)
}

/// One private row may have been made public since, so it takes two where there were two.
fn have_marks(rows: &[Row], marks: &[String]) -> bool {
    let is_private = |row: &&Row| row.values().any(|value| marks.contains(&mark(value)));
    let needed = marks.len().min(2);
    needed > 0 && rows.iter().filter(is_private).take(needed).count() == needed
}

pub(super) const MAY_HAVE_ENDED: &str =
    "This is what a visitor gets, so the session may have ended.";
