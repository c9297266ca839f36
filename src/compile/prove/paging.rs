//! Asking for later pages, to see how a listing goes on and whether its total is one.

use std::sync::PoisonError;

use super::{Halt, Run};
use crate::compile::compare::Volatile;
use crate::compile::trim;
use crate::extract::next::spelt;
use crate::extract::{Data, Extracted, Next};
use crate::infer::Arguments;
use crate::infer::totals::{self, Tally};
use crate::replay::step_between_pages;
use crate::spec::{NextPage, Paged, Shape, Tool};

impl Run<'_> {
    /// Settles how the listing goes on, and drops paging that leads nowhere.
    pub(super) async fn paging(
        &mut self,
        base: &Arguments,
        first: &Extracted,
        volatile: &Volatile,
    ) -> Result<(), Halt> {
        let rows = first.data.rows().len();
        if self.draft.tool.paging.is_none() {
            return self.guessed_paging(base, first, volatile).await;
        }
        let is_all = first.total.is_some_and(|total| total <= rows as u64) && !first.says_more;
        let next = first.next.as_ref().or(first.beyond.as_ref());
        let Some(next) = next.filter(|_| rows > 0 && !is_all) else {
            return Ok(());
        };
        let second = self.call(&self.draft.tool, base, Some(next)).await?;
        let tool = &mut self.draft.tool;
        let is_needed = tool
            .paging
            .as_ref()
            .is_some_and(|paging| paging.first.is_some());
        match second {
            Ok(second) if volatile.adds_to(&first.data, &second.data) => {
                tool.evidence
                    .push("the second page gave new rows".to_owned());
                keep_second_page(tool, base, &first.data, &second.data, volatile);
                self.count_rows(base, first, second).await?;
            }
            Ok(second) if second.data.rows().is_empty() => {}
            // Some sites answer a page past the end with the last one, or with an error.
            _ if self.draft.saw_later_page || is_needed || first.next.is_none() => {}
            _ => {
                trim::retire(tool, "cursor", None);
                tool.paging = None;
                tool.evidence
                    .push("paging was dropped: the second page gave no new rows".to_owned());
            }
        }
        Ok(())
    }

    /// Adopts a guess that the site is seen to obey.
    async fn guessed_paging(
        &mut self,
        base: &Arguments,
        first: &Extracted,
        volatile: &Volatile,
    ) -> Result<(), Halt> {
        let rows = first.data.rows().len();
        let limit = crate::infer::limit(&self.draft.tool);
        let is_cut = match first.total {
            Some(total) => total > rows as u64,
            None => limit == Some(rows) || (rows >= 10 && totals::is_round(rows)),
        };
        let guesses = crate::infer::paged_variants(self.draft)
            .into_iter()
            .enumerate();
        // A list that fits now may not later, which is worth the likeliest guesses.
        let is_worth = |(rank, guess): &(usize, Tool)| {
            rows > 1 && (is_cut || (limit.is_some() && (*rank < 2 || guess.grows_its_page())))
        };
        for (_, mut tool) in guesses.filter(is_worth) {
            if self.obeys(&mut tool, base, &first.data, volatile).await? {
                let said = "the site obeyed a paging parameter that the capture never sent";
                tool.evidence.push(said.to_owned());
                self.draft.tool = tool;
                break;
            }
        }
        Ok(())
    }

    /// Each way is tried with a value that shows itself even where all rows fit on one page.
    pub(super) async fn obeys(
        &self,
        tool: &mut Tool,
        base: &Arguments,
        first: &Data,
        volatile: &Volatile,
    ) -> Result<bool, Halt> {
        let Some(mut paging) = tool.paging.clone() else {
            return Ok(false);
        };
        let rows = first.rows();
        let page = async |number: usize| {
            let next = Next::Value(spelt(&paging, number as u64));
            Ok(self
                .call(tool, base, Some(&next))
                .await?
                .ok()
                .map(|page| page.data))
        };
        let begins_with = |answer: Option<Data>, expected: &[_]| {
            let head = answer.map(|all| all.rows().iter().take(expected.len()).cloned().collect());
            head.is_some_and(|head| {
                volatile.same(&Data::Rows(expected.to_vec()), &Data::Rows(head))
            })
        };
        let goes_on = |later: &Data| later.rows().is_empty() || volatile.adds_to(first, later);
        let (start, second) = match paging.next {
            NextPage::Offset => return Ok(begins_with(page(1).await?, &rows[1..])),
            NextPage::Limit => {
                let fewer = page(rows.len() - 1)
                    .await?
                    .filter(|a| a.rows().len() < rows.len());
                return Ok(begins_with(fewer, &rows[..rows.len() - 1]));
            }
            _ => match page(2).await?.filter(goes_on) {
                None => return Ok(false),
                // Where pages count from 0, that was the third.
                Some(later) => match page(1).await?.filter(goes_on) {
                    Some(second) => (0, second),
                    None => (1, later),
                },
            },
        };
        paging.next = NextPage::Page { start };
        tool.paging = Some(paging);
        keep_second_page(tool, base, first, &second, volatile);
        Ok(true)
    }

    /// Counts a listing's rows, where a number on its first page may be their total.
    async fn count_rows(
        &mut self,
        base: &Arguments,
        first: &Extracted,
        second: Extracted,
    ) -> Result<(), Halt> {
        let Some(mut tally) = Tally::live(&self.draft.tool.result, first, base) else {
            return Ok(());
        };
        tally.says_more = true;
        self.draft.tallies.push(tally.clone());
        totals::conclude(&mut self.draft.tool, &self.draft.tallies);
        let (tool, size) = (&self.draft.tool, tally.rows as u64);
        let is_last = |page: &Extracted| page.next.is_none() && !page.says_more;
        let rivals = tally.rivals(&self.draft.tallies);
        if rivals.is_empty() || tool.result.total.is_some() {
            return Ok(());
        }
        match step_between_pages(tool, first).filter(|_| !is_last(&second)) {
            Some(step) => {
                for total in rivals.into_iter().take(RIVALS) {
                    let before = (total - 1) / size;
                    let last = match before {
                        1 => Ok(second.clone()),
                        _ => {
                            self.call(tool, base, step.to(tool, before + 1).as_ref())
                                .await?
                        }
                    };
                    let rest = (total - before * size) as usize;
                    // Past the end, a site may give its last page again, or its first.
                    let fits = |last: &Extracted| {
                        let rows = last.data.rows().len();
                        rows == rest && !last.says_more && (rest < tally.rows || first.says_more)
                    };
                    if last.as_ref().is_ok_and(fits) {
                        tally.counted = Some(total);
                        break;
                    }
                }
            }
            None => {
                let (mut page, mut rows) = (second, size);
                for _ in 0..WALKED_PAGES {
                    rows += page.data.rows().len() as u64;
                    let is_in_reach = |total: &u64| (rows..=size * WALKED_PAGES).contains(total);
                    let Some(next) = page.next.as_ref() else {
                        // Pinned rows come on every page, so a count that fits nothing says nothing.
                        tally.counted = Some(rows).filter(|rows| rivals.contains(rows));
                        break;
                    };
                    let later = match rivals.iter().any(is_in_reach) {
                        true => self.call(tool, base, Some(next)).await?.ok(),
                        false => None,
                    };
                    let Some(later) = later else { break };
                    page = later;
                }
            }
        }
        self.draft.tallies.push(tally);
        totals::conclude(&mut self.draft.tool, &self.draft.tallies);
        Ok(())
    }

    /// Judges the total again, by every first page that the proof has seen.
    pub(super) fn settle_total(&mut self) {
        let seen = self
            .tallies
            .get_mut()
            .unwrap_or_else(PoisonError::into_inner);
        self.draft.tallies.append(seen);
        totals::conclude(&mut self.draft.tool, &self.draft.tallies);
    }

    /// Keeps a first page that the tool as it stands has given.
    pub(super) fn note_page(&self, tool: &Tool, arguments: &Arguments, page: &Extracted) {
        let own = &self.draft.tool;
        let is_own = tool.request == own.request && tool.result.at == own.result.at;
        if is_own && own.result.shape == Shape::Rows {
            let tally = Tally::live(&tool.result, page, arguments);
            let tallies = self.tallies.lock();
            tallies
                .unwrap_or_else(PoisonError::into_inner)
                .extend(tally);
        }
    }
}

/// A site may give fewer rows than it is asked for. A page that another follows shows how many.
fn keep_second_page(
    tool: &mut Tool,
    call: &Arguments,
    first: &Data,
    second: &Data,
    volatile: &Volatile,
) {
    let rows = first.rows().len();
    tool.proof.paged = volatile.advances(first, second).then(|| Paged {
        call: call.clone(),
        rows,
    });
    let paging = tool.paging.as_mut().filter(|_| tool.proof.paged.is_some());
    if let Some(size) = paging.and_then(|paging| paging.size.as_mut()) {
        *size = rows.max(second.rows().len());
    }
}

const RIVALS: usize = 2;
const WALKED_PAGES: u64 = 6;
