//! Whether a listing goes on, and what is said of it where it ends.

use crate::extract::next::{spelt, whole};
use crate::extract::{Extracted, Next};
use crate::outcome::failure::{Code, Failure};
use crate::outcome::note::{Note, NoteCode};
use crate::replay::cursor::Cursor;
use crate::spec::{NextPage, Tool};
use crate::text::wording::{clip, count};

/// What follows a page that has rows.
#[derive(Debug, PartialEq)]
pub enum Sequel<'a> {
    End,
    /// There is good reason to think that this page has more.
    Page(&'a Next),
    /// Only asking for this page will tell.
    Doubtful(&'a Next),
}

/// `end` is the place after the page's last row.
pub fn sequel<'a>(tool: &Tool, end: &Cursor, page: &'a Extracted) -> Sequel<'a> {
    let rows = page.data.rows().len();
    let size = full_size(tool, end);
    let is_full = !is_short(tool, end, page);
    let Some(next) = page.next.as_ref().or(page.beyond.as_ref()) else {
        return Sequel::End;
    };
    let falls_short = rows < size && !page.says_more;
    match end.total.map(|total| end.given < total) {
        Some(false) if falls_short => Sequel::End,
        // A total may be only that of this page, or the most that the site counts to.
        Some(false) => Sequel::Doubtful(next),
        // The rest may be rows that the site counts and does not show.
        Some(true) if falls_short && end.given + (size - rows) as u64 >= end.total.unwrap_or(0) => {
            Sequel::Doubtful(next)
        }
        Some(true) => Sequel::Page(next),
        None if page.says_more || is_full => Sequel::Page(next),
        None => Sequel::Doubtful(next),
    }
}

/// Whether a page may be less than full. With no size to go by, a round number of rows is full.
pub fn is_short(tool: &Tool, at: &Cursor, page: &Extracted) -> bool {
    let rows = page.data.rows().len();
    match full_size(tool, at) {
        _ if tool.grows_its_page() => page.next.is_none(),
        0 => rows < 10 || !rows.is_multiple_of(5),
        size => rows < size,
    }
}

/// A site may give fewer rows than it is asked for, so its own pages count first. 0 is unknown.
fn full_size(tool: &Tool, at: &Cursor) -> usize {
    let seen = Some(at.trail.size).filter(|size| *size > 0);
    let stated = || tool.paging.as_ref()?.size;
    let proved = || Some(tool.proof.paged.as_ref()?.rows);
    seen.or_else(stated).or_else(proved).unwrap_or(0)
}

/// The page to try after one with no new rows, which is the last of `blanks` such in a row.
pub fn past_blank(tool: &Tool, at: &Cursor, page: &Extracted, blanks: usize) -> Option<Next> {
    let hidden = (blanks * at.trail.size) as u64;
    let is_owed = at.total.is_some_and(|total| at.given + hidden < total);
    let is_met = at.total.is_some_and(|total| at.given >= total);
    let signs = blanks + usize::from(at.trail.was_short) + usize::from(is_met);
    (page.says_more || is_owed || signs < 2).then(|| following(tool, at, page))?
}

/// The page after this one, whether or not anything says that it has rows.
pub fn following(tool: &Tool, at: &Cursor, page: &Extracted) -> Option<Next> {
    let next = page.next.as_ref().or(page.beyond.as_ref())?;
    match (&tool.paging, next) {
        // An empty page hid as many rows as another showed.
        (Some(paging), Next::Value(value))
            if paging.next == NextPage::Offset && page.data.rows().is_empty() =>
        {
            let rest = at.trail.size.saturating_sub(1) as u64;
            let offset = whole(value)?.checked_add(rest)?;
            Some(Next::Value(spelt(paging, offset)))
        }
        _ => Some(next.clone()),
    }
}

/// Whether a later page's failure is how the site says that there is no such page.
pub fn is_past_the_end(tool: &Tool, at: &Cursor, failure: &Failure) -> bool {
    let is_counted = tool
        .paging
        .as_ref()
        .is_some_and(|paging| paging.is_counted());
    let is_met = at.total.is_some_and(|total| at.given >= total);
    match failure.code {
        Code::NotFound => is_counted || is_met,
        Code::Drifted => is_met || (is_counted && at.trail.was_short),
        Code::SiteError => is_met || (is_counted && failure.status < Some(500)),
        _ => false,
    }
}

/// A site may also refuse a page because it is too far in.
pub fn refused(at: &Cursor, failure: &Failure) -> Option<Note> {
    let is_plain = failure.code == Code::NotFound || at.trail.was_short || at.total.is_some();
    let said = clip(&failure.message, 200);
    (!is_plain).then(|| partial(format!("The site gives no further page. {said}")))
}

/// Why the rows up to `end`, where the listing stops, may not be all.
pub fn shortfall(tool: &Tool, end: &Cursor, last: &Extracted) -> Option<Note> {
    let (given, rows) = (end.given, last.data.rows().len());
    let is_capped = match tool.grows_its_page() {
        true => last.next.is_none() && rows > 0 && rows % ROUND == 0,
        false => tool.paging.is_none() && tool.result.most_rows == Some(rows),
    };
    let message = match end.total.filter(|total| given <= *total) {
        Some(total) if given < total && !end.jumped => {
            let gave = count(given as usize, "row");
            format!("The site counts {total}, and gave {gave}.")
        }
        Some(_) => return None,
        None if last.says_more && last.next.is_none() => {
            "The site says that more rows follow, and gives no way to them.".to_owned()
        }
        None if is_capped => format!("The site seems to stop at {rows} rows. There may be more."),
        None => return None,
    };
    Some(partial(message))
}

pub fn stuck() -> Note {
    partial("The site keeps giving the same page. If more rows follow, they cannot be reached.")
}

pub fn moved() -> Note {
    Note::new(
        NoteCode::ChangedWhilePaging,
        "The list changed since the previous result, so rows may be missing or repeated.",
    )
}

fn partial(message: impl Into<String>) -> Note {
    Note::new(NoteCode::Partial, message)
}

/// Sites cap a page at a multiple of this.
const ROUND: usize = 50;
