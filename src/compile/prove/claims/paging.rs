//! "Paging is whole": the rows add up to the site's total, or no other way of going on finds more.

use super::finding::Finding;
use super::walk::{End, Walk};
use super::{Halt, Opening, Run, Witnesses};
use crate::compile::prove::cursor_kind;
use crate::compile::prove::unread::{Unread, is_page};
use crate::extract::next::{spelt, whole};
use crate::extract::{Data, Next};
use crate::infer::totals::{self, Tally};
use crate::infer::{self, Arguments};
use crate::spec::{CURSOR, NextPage, Paging, Tool, Via};
use crate::text::wording::count;

/// Another way to ask for rows that the walk should have had.
struct Rival {
    tool: Tool,
    next: Option<Next>,
    /// What it shows if it has new rows, and what to do then.
    told: [&'static str; 2],
}

impl Run<'_> {
    /// Also says whether the rows added up to a number that the site stated.
    pub(super) async fn whole(
        &mut self,
        opening: &Opening,
        by: &Witnesses,
    ) -> Result<(Finding, bool), Halt> {
        let Opening { call, page } = opening;
        let tool = self.draft.tool.clone();
        let walk = self.walk(&tool, call, page).await?;
        let fault = |finding: Finding| Ok((finding.sent(&tool, call), false));
        if let End::Stuck(failure) = &walk.end {
            let got = failure
                .as_ref()
                .map_or("the same rows again", |f| &f.message);
            let why = format!("page {} cannot be had", walk.pages + 1);
            return fault(Finding::failed(CLAIM, why).got(got).fix(LEAVE_IT));
        }
        if walk.pages > 1 && page.data.rows().len() == 1 && !tool.grows_its_page() {
            let finding = Finding::failed(CLAIM, "each page has one row");
            return fault(finding.fix("Ask for larger pages, or select all of a page's rows."));
        }
        let tally = Tally::live(&tool.result, page, call);
        let stated = stated_total(&tool, page.total, tally.as_ref());
        let distinct = walk.rows.rows().len() as u64;
        let adds_up = stated.is_some_and(|total| [walk.counted, distinct].contains(&total));
        for rival in rivals(&tool, opening, &walk, adds_up, self.guesses(&walk, by)) {
            let answer = self.call(&rival.tool, call, rival.next.as_ref()).await?;
            let added = answer.map(|page| {
                let added = self.volatile.added(&walk.rows, &page.data);
                Data::Rows(added.into_iter().cloned().collect())
            });
            if let Some(added) = added.ok().filter(|added| !added.rows().is_empty()) {
                let [why, fix] = rival.told;
                let finding = match tool.paging.is_none() && says_when_cut(&tool) {
                    true => Finding::observed(CLAIM, why),
                    false => Finding::failed(CLAIM, why),
                };
                return fault(finding.got_data(&added).fix(fix));
            }
        }
        let rows = count(walk.counted as usize, "row");
        let is_counted = |test: &crate::spec::Test| {
            test.arguments == *call && test.rows == Some(walk.counted as usize)
        };
        // Beside the number of matches, a search may state that of all records.
        let counts_more_than_matches =
            page.total == Some(walk.counted) && (tool.paging.is_some() || !by.is_authored);
        let finding = match stated {
            _ if adds_up => Finding::proved(CLAIM, format!("{rows}, as the site states")),
            _ if walk.end == End::Beyond => {
                Finding::observed(CLAIM, format!("the end is past page {}", walk.pages))
                    .fix("Give an example with fewer rows, or ask for larger pages.")
            }
            _ if tool.proof.tests.iter().any(is_counted) => {
                Finding::proved(CLAIM, format!("{rows}, as the test says"))
            }
            Some(total) if total > walk.counted && !counts_more_than_matches => {
                let why = format!("{rows}, and the site counts {total}");
                match (total - walk.counted) * 10 > total && !says_when_cut(&tool) {
                    true => Finding::failed(CLAIM, why).fix(GIVE_PAGING),
                    false => Finding::observed(CLAIM, why).fix(GIVE_PAGING),
                }
            }
            _ if walk.pages == 1 && looks_cut(&tool, &walk, tally.as_ref()) => {
                Finding::observed(CLAIM, format!("just {rows}, which may be one page of more")).fix(
                    format!("{GIVE_PAGING} If that is all, add a test with `rows`."),
                )
            }
            _ => Finding::proved(CLAIM, "no row follows its last page"),
        };
        Ok((finding, adds_up))
    }

    /// The usual paging parameters, for a list that may be cut. A capture's proof has tried them.
    fn guesses(&self, walk: &Walk, by: &Witnesses) -> Vec<Tool> {
        let rows = walk.counted as usize;
        let may_be_cut = totals::is_round(rows) || infer::limit(&self.draft.tool) == Some(rows);
        match by.is_authored && may_be_cut {
            true => infer::paged_variants(self.draft),
            false => Vec::new(),
        }
    }
}

/// The tool's own total, or one that the answer names as such.
fn stated_total(tool: &Tool, own: Option<u64>, tally: Option<&Tally>) -> Option<u64> {
    let named = || {
        let mut counting = tool.clone();
        totals::conclude(&mut counting, std::slice::from_ref(tally?));
        tally?.number(counting.result.total.as_ref()?)
    };
    own.max(named())
}

/// Whether a call of a tool with no paging notes that the site has more.
fn says_when_cut(tool: &Tool) -> bool {
    tool.paging.is_none() && (tool.result.total.is_some() || tool.result.most_rows.is_some())
}

/// A round number of rows on a page that states a range of them, as in "1-25 of 130".
fn looks_cut(tool: &Tool, walk: &Walk, tally: Option<&Tally>) -> bool {
    let rows = walk.counted as usize;
    let is_drawn = matches!(tool.via, Via::Page { .. });
    let is_at_its_limit = tool.paging.is_none() && tool.result.most_rows == Some(rows);
    is_at_its_limit
        || rows >= 10
            && totals::is_round(rows)
            && (is_drawn || tally.is_some_and(Tally::counts_beyond_itself))
}

fn rivals(
    tool: &Tool,
    opening: &Opening,
    walk: &Walk,
    adds_up: bool,
    guesses: Vec<Tool>,
) -> Vec<Rival> {
    let mut rivals = earlier(tool, opening);
    let has_earlier = !rivals.is_empty();
    rivals.extend(with_no_first(tool).filter(|_| !has_earlier));
    if adds_up || walk.end != End::Reached || tool.via != Via::Http && tool.paging.is_none() {
        return rivals;
    }
    let told = ["the site has rows after its last page", LEAVE_IT];
    let last = walk.last.answer.clone().map(Unread);
    let position = match &walk.last_at {
        Some(Next::Value(value)) => Some(value),
        _ => None,
    };
    for other in last
        .iter()
        .flat_map(|last| other_ways(tool, &opening.call, last))
    {
        let page = last
            .as_ref()
            .and_then(|l| l.extracted(&other, position).ok());
        let own = walk.last.next.as_ref().or(walk.last.beyond.as_ref());
        let next = page.and_then(|page| page.next.or(page.beyond));
        if next.is_some() && (next.as_ref() != own || other.request != tool.request) {
            let tool = other;
            rivals.push(Rival { tool, next, told });
        }
    }
    for tool in guesses {
        let second = tool.paging.as_ref().map(|paging| match paging.next {
            NextPage::Page { .. } => spelt(paging, 2),
            NextPage::Limit => spelt(paging, walk.counted * 2),
            _ => spelt(paging, walk.counted),
        });
        let next = second.map(Next::Value);
        rivals.push(Rival { tool, next, told });
    }
    // A page may have no link to the next one that wma can tell.
    if let Some(paging) = &tool.paging
        && let NextPage::Page { start } = paging.next
        && walk.last.beyond.is_none()
        && walk.last.data.rows().len() == opening.page.data.rows().len()
        && totals::is_round(walk.last.data.rows().len())
    {
        let next = Some(Next::Value(spelt(paging, start + walk.pages)));
        let tool = tool.clone();
        rivals.push(Rival { tool, next, told });
    }
    let larger = infer::with_larger_limit(tool, walk.counted).filter(|_| tool.paging.is_none());
    rivals.extend(larger.map(|tool| Rival {
        tool,
        next: None,
        told: ["a larger limit gives more rows", GIVE_PAGING],
    }));
    rivals
}

/// The pages that a wrong first number would skip: the site's own first, and the one before the
/// tool's second.
fn earlier(tool: &Tool, opening: &Opening) -> Vec<Rival> {
    let counted = tool.paging.as_ref().filter(|paging| match paging.next {
        NextPage::Page { start } => start > 0,
        NextPage::Offset => paging.first.as_ref().and_then(whole) > Some(0),
        _ => false,
    });
    let Some(paging) = counted.filter(|_| opening.page.data.rows().len() > 1) else {
        return Vec::new();
    };
    let (start, first) = match paging.next {
        NextPage::Page { start } => (start, paging.first.as_ref().and_then(whole)),
        _ => (0, Some(1)),
    };
    let numbers = match first {
        Some(first) => Vec::from_iter(first.checked_sub(1)),
        None => vec![start],
    };
    let rival = |number| Rival {
        tool: tool.clone(),
        next: Some(Next::Value(spelt(paging, number))),
        told: SKIPPED,
    };
    numbers.into_iter().map(rival).collect()
}

/// The tool as it asks for the site's own first page, where it gives that page a value.
fn with_no_first(tool: &Tool) -> Option<Rival> {
    let in_query = tool.slot_of(CURSOR)?.starts_with("/query/");
    let mut tool = tool.clone();
    tool.paging.as_mut()?.first.take().filter(|_| in_query)?;
    Some(Rival {
        tool,
        next: None,
        told: SKIPPED,
    })
}

/// The tool as it would page by the answer's next link, by whatever else the answer offers, and
/// with no flag or size to end it.
fn other_ways(tool: &Tool, call: &Arguments, last: &Unread) -> Vec<Tool> {
    let paged = |paging: Paging| Tool {
        paging: Some(paging),
        ..tool.clone()
    };
    let by_link = (tool.request.method == "GET").then(|| paged(Paging::by(NextPage::Link)));
    let unending = tool.paging.clone().filter(|paging| paging.more.is_some());
    let unending = unending.map(|paging| {
        paged(Paging {
            more: None,
            ..paging
        })
    });
    let offered = crate::replay::rehearsed(tool, call).ok().and_then(|sent| {
        let answers = infer::authoring::Answers::of([(&sent, &*last.0)]);
        answers.paged(tool).filter(|own| own.paging != tool.paging)
    });
    let offered = offered.filter(|_| tool.paging.is_none() || !is_page(tool));
    let by_token = |paging: &Paging| matches!(paging.next, NextPage::Token(_));
    let tokens = tool.paging.iter().filter(|paging| by_token(paging));
    let tokens = tokens.flat_map(|_| cursor_kind::tokens(tool, last));
    let others = tokens.map(|next| paged(Paging::by(next)));
    by_link
        .into_iter()
        .chain(unending)
        .chain(offered)
        .chain(others)
        .collect()
}

const CLAIM: &str = "paging";
const LEAVE_IT: &str = "Set `paging` to null, and wma works it out.";
const SKIPPED: [&str; 2] = ["a page is skipped", LEAVE_IT];
const GIVE_PAGING: &str = "Put {{cursor}} where the page's number, offset or token goes.";
