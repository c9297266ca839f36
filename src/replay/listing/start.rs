//! Starting a listing at a given page.

use super::{Leaf, Listing, Purpose, ending};
use crate::extract::next::{spelt, whole};
use crate::extract::{Extracted, Next};
use crate::outcome::failure::Failure;
use crate::replay::cursor::Cursor;
use crate::replay::envelope::After;
use crate::replay::invalid;
use crate::spec::{NextPage, START_PAGE, Tool};

impl Listing<'_> {
    /// The site's page of this number, counted from 1. The page before it is read too, since a
    /// site may answer a number past the end with its last page.
    pub async fn open_page(&self, start: Cursor, number: u64) -> Result<Leaf, Failure> {
        let mut at = start;
        let mut reached = 1;
        while reached < number {
            let page = match self.fetch(&at, Purpose::Look).await {
                Err(failure)
                    if at.is_later() && ending::is_past_the_end(self.tool, &at, &failure) =>
                {
                    self.nothing()
                }
                answer => answer?,
            };
            at.total = at.total.or(page.total);
            let rows = page.data.rows();
            let jump = (reached == 1 && number > 3).then(|| step_between_pages(self.tool, &page));
            let (next, pages) = match jump.flatten() {
                Some(step) => (step.to(self.tool, number - 1), number - 2),
                None if reached == 1 && number > MOST_WALKED => return Err(too_far()),
                None => (ending::following(self.tool, &at, &page), 1),
            };
            let Some(next) = next.filter(|next| self.may_follow(&at, next)) else {
                at.jumped = true;
                return Ok(self.blank(at, Vec::new(), After::End(None)));
            };
            at = at
                .at(rows, rows.len(), Vec::new())
                .next_page(self.tool, &next, &page);
            at.given = at
                .given
                .saturating_add((pages - 1).saturating_mul(rows.len() as u64));
            at.jumped |= pages > 1;
            reached += pages;
        }
        self.open(at).await
    }
}

/// Paging values that rise evenly.
pub struct Step {
    second: u64,
    by: u64,
}

impl Step {
    /// The page of this number, counted from 1.
    pub fn to(&self, tool: &Tool, number: u64) -> Option<Next> {
        let value = number
            .checked_sub(2)?
            .checked_mul(self.by)?
            .checked_add(self.second)?;
        Some(Next::Value(spelt(tool.paging.as_ref()?, value)))
    }
}

/// How the pages are numbered, if the first one shows that they are.
pub fn step_between_pages(tool: &Tool, first: &Extracted) -> Option<Step> {
    let Next::Value(value) = first.next.as_ref().or(first.beyond.as_ref())? else {
        return None;
    };
    let (second, rows) = (whole(value)?, first.data.rows().len() as u64);
    let by = match tool.paging.as_ref()?.next {
        NextPage::Page { .. } => 1,
        NextPage::Offset => rows,
        NextPage::LinkParam(_) if second <= 2 => 1,
        NextPage::LinkParam(_) if second == rows => rows,
        _ => return None,
    };
    Some(Step { second, by })
}

fn too_far() -> Failure {
    invalid(
        format!(
            "This site's pages can only be read in turn, so `{START_PAGE}` is at most {MOST_WALKED}."
        ),
        "Start there and follow next_cursor, or narrow the arguments.",
    )
}

const MOST_WALKED: u64 = 30;
