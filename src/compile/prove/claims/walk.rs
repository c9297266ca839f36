//! Going through a listing's pages to its last one, by leaps where they are numbered.

use super::{Halt, Run};
use crate::extract::{Data, Extracted, Next};
use crate::infer::Arguments;
use crate::outcome::failure::Failure;
use crate::replay::{PageStep, step_between_pages};
use crate::spec::Tool;

pub(super) struct Walk {
    /// The distinct rows of the pages that were read.
    pub rows: Data,
    /// The rows of all pages up to the last, whether or not they were read or repeat.
    pub counted: u64,
    pub pages: u64,
    /// The last page that had rows, and the paging value that gave it.
    pub last: Extracted,
    pub last_at: Option<Next>,
    pub end: End,
}

#[derive(Debug, PartialEq)]
pub(super) enum End {
    Reached,
    /// The pages go on for longer than a proof does.
    Beyond,
    /// The site says that a page follows, and the tool does not get it.
    Stuck(Option<Failure>),
}

impl Run<'_> {
    /// Reads every page in turn, up to a bound.
    pub(super) async fn read_on(
        &self,
        tool: &Tool,
        call: &Arguments,
        first: Extracted,
    ) -> Result<Walk, Halt> {
        let mut walk = Walk::from(first);
        self.turn_pages(tool, call, &mut walk, IN_TURN).await?;
        Ok(walk)
    }

    /// Finds the last page with few requests.
    pub(super) async fn walk(
        &self,
        tool: &Tool,
        call: &Arguments,
        first: &Extracted,
    ) -> Result<Walk, Halt> {
        let (mut walk, size) = (Walk::from(first.clone()), first.data.rows().len() as u64);
        self.turn_pages(tool, call, &mut walk, 2).await?;
        let step = step_between_pages(tool, first).filter(|_| walk.counted == 2 * size);
        match step {
            _ if walk.end != End::Beyond => {}
            Some(step) => self.leap(tool, call, &step, &mut walk).await?,
            None => self.turn_pages(tool, call, &mut walk, IN_TURN).await?,
        }
        Ok(walk)
    }

    async fn turn_pages(
        &self,
        tool: &Tool,
        call: &Arguments,
        walk: &mut Walk,
        most: u64,
    ) -> Result<(), Halt> {
        let (mut page, mut blanks) = (walk.last.clone(), 0);
        walk.end = loop {
            let is_met = page.total == Some(walk.counted) && !page.says_more;
            let Some(next) = page
                .next
                .clone()
                .or(page.beyond.clone())
                .filter(|_| !is_met)
            else {
                break End::Reached;
            };
            if walk.pages >= most {
                break End::Beyond;
            }
            let was_promised = page.says_more;
            page = match self.call(tool, call, Some(&next)).await? {
                Ok(page) => page,
                Err(failure) if was_promised => break End::Stuck(Some(failure)),
                Err(_) => break End::Reached,
            };
            if self.volatile.adds_to(&walk.rows, &page.data) {
                let before = if tool.grows_its_page() {
                    0
                } else {
                    walk.counted
                };
                walk.counted = before + page.data.rows().len() as u64;
                walk.pages += 1;
                self.arrive(walk, page.clone(), next);
                blanks = 0;
                continue;
            }
            blanks += 1;
            let is_empty = page.data.rows().is_empty();
            match (blanks, page.says_more) {
                (_, false) if is_empty => break End::Reached,
                (1, _) => {}
                (_, true) if !is_empty => break End::Stuck(None),
                _ => break End::Reached,
            }
        };
        Ok(())
    }

    /// Tries the page that the total points to, or doubles and then halves the number.
    async fn leap(
        &self,
        tool: &Tool,
        call: &Arguments,
        step: &PageStep,
        walk: &mut Walk,
    ) -> Result<(), Halt> {
        let size = walk.counted / 2;
        let pointed = walk.last.total.map(|total| total.div_ceil(size));
        let mut blank: Option<u64> = None;
        for _ in 0..LEAPS {
            let number = match (pointed.filter(|last| *last > walk.pages), blank) {
                (_, Some(blank)) if blank == walk.pages + 1 => {
                    walk.end = End::Reached;
                    break;
                }
                (_, Some(blank)) => walk.pages.midpoint(blank),
                (Some(last), None) => last,
                (None, None) if pointed == Some(walk.pages) => walk.pages + 1,
                (None, None) => walk.pages * 2,
            };
            let Some(next) = step.to(tool, number) else {
                break;
            };
            let page = self.call(tool, call, Some(&next)).await?.ok();
            let Some(page) = page.filter(|page| self.volatile.adds_to(&walk.rows, &page.data))
            else {
                blank = Some(number);
                continue;
            };
            let rows = page.data.rows().len() as u64;
            let counted = (number - 1) * size + rows;
            let goes_on = page.next.is_some() || page.beyond.is_some();
            let is_last =
                !page.says_more && (!goes_on || rows < size || page.total == Some(counted));
            // Past the end, a site may give its last page again, so that number counts for nothing.
            (walk.pages, walk.counted) = (number, counted);
            self.arrive(walk, page, next);
            if is_last {
                walk.end = End::Reached;
                break;
            }
        }
        Ok(())
    }

    fn arrive(&self, walk: &mut Walk, page: Extracted, at: Next) {
        let added = self.volatile.added(&walk.rows, &page.data).into_iter();
        let rows = walk.rows.rows().iter().chain(added).cloned().collect();
        (walk.rows, walk.last, walk.last_at) = (Data::Rows(rows), page, Some(at));
    }
}

impl Walk {
    fn from(first: Extracted) -> Self {
        Self {
            rows: first.data.clone(),
            counted: first.data.rows().len() as u64,
            pages: 1,
            last: first,
            last_at: None,
            end: End::Beyond,
        }
    }
}

const IN_TURN: u64 = 15;
const LEAPS: usize = 18;
