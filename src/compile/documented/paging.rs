//! Trying the paging that a document declares.

use crate::compile::compare::Volatile;
use crate::extract::next::spelt;
use crate::extract::{Extracted, Next};
use crate::infer::is_size_name;
use crate::infer::totals::{self, Tally};
use crate::replay::{Arguments, Runtime};
use crate::spec::{Documentation, NextPage, Paged, Tool};

/// Corrects a tool by what its pages show. `first` is its answer to `call`.
pub async fn try_paging(
    tool: &mut Tool,
    call: &Arguments,
    first: &Extracted,
    runtime: &Runtime,
) -> Option<Paged> {
    let is_guessed = tool.documentation == Some(Documentation::Openapi);
    if is_guessed {
        let tallies = Vec::from_iter(Tally::live(&tool.result, first, call));
        totals::conclude(tool, &tallies);
    }
    tool.paging.as_ref()?;
    let (mut call, mut first) = (call.clone(), first.clone());
    // With one row to a page, even a short list has a second page.
    let size = tool.params.keys().find(|name| is_size_name(name));
    if let Some(size) = size.filter(|_| is_guessed && first.data.rows().len() > 1) {
        let mut smaller = call.clone();
        smaller.insert(size.clone(), 1.into());
        let page = runtime.page(tool, &smaller, None).await.ok();
        if let Some(page) = page.filter(|page| page.data.rows().len() == 1) {
            (call, first) = (
                smaller,
                Extracted {
                    says_more: true,
                    ..page
                },
            );
        }
    }
    if is_guessed {
        first = from_page_zero(tool, &call, &first, runtime)
            .await
            .unwrap_or(first);
    }
    let next = first.next.as_ref().or(first.beyond.as_ref())?;
    let second = runtime.page(tool, &call, Some(next)).await.ok()?;
    let volatile = Volatile::default();
    if is_guessed && first.says_more && volatile.same(&first.data, &second.data) {
        let is_needed = tool
            .paging
            .as_ref()
            .is_some_and(|paging| paging.first.is_some());
        if !is_needed {
            crate::compile::trim::retire(tool, crate::spec::CURSOR, None);
            tool.paging = None;
            tool.description = tool.description.replace(", a page at a time", "");
        }
        tool.evidence
            .push("its paging parameter made no difference".to_owned());
    }
    let rows = first.data.rows().len();
    volatile
        .advances(&first.data, &second.data)
        .then_some(Paged { call, rows })
}

/// A document seldom says that its pages count from 0. Gives the first page, if they do.
async fn from_page_zero(
    tool: &mut Tool,
    call: &Arguments,
    first: &Extracted,
    runtime: &Runtime,
) -> Option<Extracted> {
    let mut paging = tool
        .paging
        .clone()
        .filter(|paging| paging.next == NextPage::Page { start: 1 })?;
    // The page that the tool has not asked for yet differs from the one that it has.
    let other = Next::Value(spelt(&paging, u64::from(paging.first.is_none())));
    let other = runtime.page(tool, call, Some(&other)).await.ok()?;
    let volatile = Volatile::default();
    let is_past_the_end = paging.first.is_none() && other.data.rows().is_empty();
    (is_past_the_end || volatile.advances(&first.data, &other.data)).then_some(())?;
    paging.first = paging.first.as_ref().map(|_| spelt(&paging, 0));
    paging.next = NextPage::Page { start: 0 };
    tool.paging = Some(paging);
    tool.evidence.push("its pages count from 0".to_owned());
    let page = runtime.page(tool, call, None).await.ok()?;
    Some(Extracted {
        says_more: first.says_more,
        ..page
    })
}
