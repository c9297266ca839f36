//! Asking for a second page.

use super::{Halt, Run};
use crate::compile::compare::Volatile;
use crate::compile::trim;
use crate::extract::{Data, Extracted, Next};
use crate::infer::Arguments;
use crate::spec::{NextPage, Paged, Tool};

impl Run<'_> {
    /// Drops paging that leads nowhere.
    pub(super) async fn paging(
        &mut self,
        base: &Arguments,
        first: &Extracted,
        volatile: &Volatile,
    ) -> Result<(), Halt> {
        let Some(next) = &first.next else {
            return self.guessed_paging(base, &first.data, volatile).await;
        };
        let second = self.call(&self.draft.tool, base, Some(next)).await?;
        let tool = &mut self.draft.tool;
        match second {
            Ok(second) if volatile.adds_to(&first.data, &second.data) => {
                tool.evidence
                    .push("the second page gave new rows".to_owned());
                tool.proof.paged = paged(base, &first.data, &second.data, volatile);
            }
            Ok(second) if second.data.rows().is_empty() => {}
            // Some sites answer a page past the end with the last one, or with an error.
            _ if self.draft.saw_later_page
                || tool
                    .paging
                    .as_ref()
                    .is_some_and(|paging| paging.first.is_some()) => {}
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
        first: &Data,
        volatile: &Volatile,
    ) -> Result<(), Halt> {
        for guess in std::mem::take(&mut self.draft.paged)
            .into_iter()
            .filter(|_| first.rows().len() > 1)
        {
            let mut tool = Tool {
                via: self.draft.tool.via.clone(),
                ..guess
            };
            let second = match tool.paging.as_ref().map(|paging| &paging.next) {
                Some(NextPage::Page { start }) => Some(start + 1),
                _ => None,
            };
            let next = Next::Value(second.unwrap_or(1).into());
            let Ok(answer) = self.call(&tool, base, Some(&next)).await? else {
                continue;
            };
            // An offset of one shows itself even where all rows fit on one page.
            let rest = Data::Rows(first.rows()[1..].to_vec());
            let head = Data::Rows(
                answer
                    .data
                    .rows()
                    .iter()
                    .take(rest.rows().len())
                    .cloned()
                    .collect(),
            );
            let obeys = match second {
                Some(_) => answer.data.rows().is_empty() || volatile.adds_to(first, &answer.data),
                None => volatile.same(&rest, &head),
            };
            if obeys {
                tool.evidence.push(
                    "the site obeyed a paging parameter that the capture never sent".to_owned(),
                );
                tool.proof.paged = second.and(paged(base, first, &answer.data, volatile));
                self.draft.tool = tool;
                break;
            }
        }
        Ok(())
    }
}

fn paged(call: &Arguments, first: &Data, second: &Data, volatile: &Volatile) -> Option<Paged> {
    volatile.advances(first, second).then(|| Paged {
        call: call.clone(),
        rows: first.rows().len(),
    })
}
