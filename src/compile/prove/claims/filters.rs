//! "No filter is hidden": each constant that could narrow the rows is tried without, or is named in
//! the description.

use super::finding::Finding;
use super::{Halt, Opening, Run};
use crate::compile::prove::hidden::breadth::agreeing_field;
use crate::compile::prove::hidden::constant::{self, Constant};
use crate::compile::prove::hidden::may_go_without;
use crate::extract::json::plain;
use crate::spec::{Tool, Via};
use crate::words::words;

impl Run<'_> {
    /// None for a request with no such constant.
    pub(super) async fn no_hidden_filter(
        &mut self,
        opening: &Opening,
    ) -> Result<Option<Finding>, Halt> {
        let (tool, call) = (self.draft.tool.clone(), &opening.call);
        let mut constants = constant::all_in(&tool.request);
        if constants.is_empty() || matches!(tool.via, Via::Page { .. }) {
            return Ok(None);
        }
        let listing = self.listing(opening.page.clone());
        let agrees = |one: &Constant| agreeing_field(listing.rows(), &one.value).is_some();
        constants.retain(|one| !is_named(&tool, one));
        constants.sort_by_key(|one| (!agrees(one), !one.names_a_view()));
        let mut doubt = None;
        for one in constants.iter().take(CONSTANTS) {
            let mut freed = tool.clone();
            one.free(&mut freed, &one.free_name_in(&tool));
            let wide = match may_go_without(one, agrees(one), &freed, call) {
                true => self.listed(&freed, call).await?,
                false => None,
            };
            let (label, name) = (one.label(), &one.name);
            let fix = format!("Name it in the description, or add the parameter {name}.");
            match wide {
                Some(wide) if wide.is_wider(&listing, &one.value) => {
                    let finding = Finding::failed(CLAIM, format!("{label} hides rows"));
                    let finding = finding.sent(&freed, call).got_data(&wide.page.data);
                    return Ok(Some(finding.fix(fix)));
                }
                Some(wide) if !agrees(one) && !wide.rows().is_empty() => {}
                _ if agrees(one) || is_in_every_row(opening, one) => {
                    let why = format!("every row has the value of {label}");
                    doubt.get_or_insert(Finding::observed(CLAIM, why).fix(fix));
                }
                _ => {}
            }
        }
        let cleared = || Finding::proved(CLAIM, "no constant hides rows unsaid");
        Ok(Some(doubt.unwrap_or_else(cleared)))
    }
}

/// Whether the description has its value or, for a flag or a number, its name.
fn is_named(tool: &Tool, constant: &Constant) -> bool {
    let told = words(&tool.description);
    let is_told = |text: &str| {
        let has = |word: &String| told.iter().any(|own| own.starts_with(word.as_str()));
        let own = words(text);
        !own.is_empty() && own.iter().all(has)
    };
    let value = plain(&constant.value);
    let is_mute = constant.flipped().is_some() || value.parse::<f64>().is_ok();
    tool.proof.constants.contains(&constant.label())
        || is_told(if is_mute { &constant.name } else { &value })
}

/// As the word of a search that was frozen is.
fn is_in_every_row(opening: &Opening, constant: &Constant) -> bool {
    let word = constant.value.as_str().filter(|word| word.len() > 3);
    word.is_some_and(|word| {
        let mut rows = opening.page.data.rows().iter();
        rows.all(|row| {
            row.values()
                .any(|cell| crate::compile::compare::shows(cell, word))
        })
    })
}

const CLAIM: &str = "filters";
const CONSTANTS: usize = 6;
