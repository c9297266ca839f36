//! Finding out what a written `{{cursor}}` is: an offset, a token, a page's number or a row's id.

use serde_json::Value;

use super::unread::Unread;
use super::{Halt, Run};
use crate::extract::next::spelt;
use crate::extract::{Extracted, Next};
use crate::infer::{Arguments, outside_rows};
use crate::spec::{NextPage, Paging, Tool};

impl Run<'_> {
    /// Keeps the tool's own guess if no kind is seen to work, as on a list of one page.
    pub(super) async fn choose_cursor_kind(
        &mut self,
        call: &Arguments,
        first: &Extracted,
    ) -> Result<(), Halt> {
        let own = self.draft.tool.clone();
        let answer = first.answer.clone().map(Unread);
        let may_tell = own.paging.as_ref().is_some_and(|p| p.first.is_none());
        let Some(answer) = answer.filter(|_| may_tell && first.data.rows().len() > 1) else {
            return Ok(());
        };
        let mut kinds = vec![NextPage::Offset];
        kinds.extend(tokens(&own, &answer));
        kinds.push(NextPage::Page { start: 1 });
        let id = own.result.fields.get("id").map(|field| field.at.clone());
        kinds.extend(id.filter(|at| at.starts_with('/')).map(NextPage::LastRow));
        for next in kinds {
            let mut tool = own.clone();
            tool.paging = Some(Paging::by(next.clone()));
            let works = match next {
                NextPage::Offset => {
                    self.obeys(&mut tool, call, &first.data, &self.volatile)
                        .await?
                }
                NextPage::Page { .. } => {
                    self.obeys(&mut tool, call, &first.data, &self.volatile)
                        .await?
                        && tool.proof.paged.is_some()
                }
                _ => self.leads_on(&tool, call, &answer).await?,
            };
            if works {
                self.draft.tool = tool;
                break;
            }
        }
        Ok(())
    }

    /// A page that has no link to its next one is told from the last one by being full.
    pub(super) async fn size_unlinked_pages(&mut self, call: &Arguments) -> Result<(), Halt> {
        let mut tool = self.draft.tool.clone();
        let Ok(first) = self.call(&tool, call, None).await? else {
            return Ok(());
        };
        let (Some(paging), None) = (&mut tool.paging, &first.next) else {
            return Ok(());
        };
        let (NextPage::Page { start }, None) = (&paging.next, paging.size) else {
            return Ok(());
        };
        let second = Next::Value(spelt(paging, start + 1));
        paging.size = Some(first.data.rows().len()).filter(|rows| *rows > 1);
        let second = self.call(&tool, call, Some(&second)).await?;
        if second.is_ok_and(|second| self.volatile.advances(&first.data, &second.data)) {
            self.draft.tool = tool;
        }
        Ok(())
    }

    /// A page's size or a count of pages gives new rows too, but is the same on the page that it gives.
    async fn leads_on(&self, tool: &Tool, call: &Arguments, answer: &Unread) -> Result<bool, Halt> {
        let Ok(first) = answer.extracted(tool, None) else {
            return Ok(false);
        };
        let Some(next @ Next::Value(value)) = &first.next else {
            return Ok(false);
        };
        let Ok(second) = self.call(tool, call, Some(next)).await? else {
            return Ok(false);
        };
        let again = second.answer.clone().map(Unread);
        let again = again.and_then(|again| again.extracted(tool, None).ok()?.next);
        Ok(self.volatile.advances(&first.data, &second.data)
            && again != Some(Next::Value(value.clone())))
    }
}

/// The values of an answer that could be the token for its next page, the likeliest first.
pub(super) fn tokens(tool: &Tool, answer: &Unread) -> Vec<NextPage> {
    let json = answer.json(tool).unwrap_or_default();
    let mut values = outside_rows(&json, "", &tool.result.at);
    values.retain(|(_, value)| match value {
        Value::String(text) => !text.is_empty() && !text.contains([' ', '?']),
        other => other.is_u64(),
    });
    values.sort_by_key(|(_, value)| !value.is_string());
    values
        .into_iter()
        .take(TOKENS)
        .map(|(at, _)| NextPage::Token(at))
        .collect()
}

const TOKENS: usize = 4;
