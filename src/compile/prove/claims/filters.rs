//! "No filter is hidden": each constant that could narrow the rows is tried without, or is named in
//! the description.

use super::finding::Finding;
use super::{Halt, Opening, Run};
use crate::compile::prove::hidden::breadth::{Listing, agreeing_field};
use crate::compile::prove::hidden::constant::{self, Constant};
use crate::compile::prove::hidden::may_go_without;
use crate::compile::prove::unread::Unread;
use crate::compile::{compare, trim};
use crate::extract::json::plain;
use crate::extract::{Extracted, dom};
use crate::infer::Arguments;
use crate::replay::drift::asked::nonsense;
use crate::spec::{Tool, Via};
use crate::text::words::words;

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
        let mut listing = self.listing(opening.page.clone());
        // A short page may be all that a constant leaves, which the page after it shows.
        if let Some(next) = &opening.page.next
            && listing.size().is_none()
            && !opening.page.says_more
        {
            let after = self.call(&tool, call, Some(next)).await?;
            listing.is_complete = after.is_ok_and(|page| page.data.rows().is_empty());
        }
        // Many a field is 0 in every row, so a flag or a number must also share its name.
        let agrees = |one: &Constant| {
            let is_its = |field: &String| words(field).iter().any(|w| words(&one.name).contains(w));
            agreeing_field(listing.rows(), &one.value).is_some_and(|f| !is_mute(one) || is_its(f))
        };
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
            let wide = match wide {
                // A filter makes no page longer.
                Some(wide) if (1..listing.rows().len()).contains(&wide.rows().len()) => continue,
                Some(wide)
                    if !wide.is_same(&listing)
                        && self.only_frames_arguments(&freed, call, &wide).await? =>
                {
                    continue;
                }
                // The rows that a constant leaves may all be on later pages.
                Some(wide) if wide.may_hold_later(&listing, &one.value) => {
                    let walk = self.read_on(&freed, call, wide.page.clone()).await?;
                    let data = walk.rows;
                    Some(Listing::new(Extracted { data, ..wide.page }, false))
                }
                wide => wide,
            };
            match wide {
                Some(wide) if wide.is_wider(&listing, &one.value) => {
                    let finding = Finding::failed(CLAIM, format!("{label} hides rows"));
                    let finding = finding.sent(&freed, call).got_data(&wide.page.data);
                    return Ok(Some(finding.fix(fix)));
                }
                // The site may assume it when it is left out.
                Some(wide) if wide.is_same(&listing) && has_rival(&tool, opening, one) => {
                    let why = format!("{label} is one of several views that the page links to");
                    doubt.get_or_insert(Finding::observed(CLAIM, why).fix(fix));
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

    /// Whether a constant is such as the operator beside an argument: without it, another value of
    /// that argument gives `wide` too.
    async fn only_frames_arguments(
        &mut self,
        freed: &Tool,
        call: &Arguments,
        wide: &Listing,
    ) -> Result<bool, Halt> {
        let given = call.iter().filter(|(name, _)| !trim::in_path(freed, name));
        let others = given.filter_map(|(name, value)| {
            let param = freed.params.get(name)?;
            let unknown = nonsense(param).filter(|_| param.allowed().is_empty());
            let listed = || param.allowed().iter().find(|one| *one != value).cloned();
            Some((name.clone(), unknown.or_else(listed)?))
        });
        for (name, value) in others.take(ARGUMENTS) {
            let mut other = call.clone();
            other.insert(name, value);
            let answer = self.listed(freed, &other).await?;
            if answer.is_some_and(|answer| !answer.rows().is_empty() && answer.is_same(wide)) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// Whether the description has its value or, for a flag, a number or a sign, its name.
fn is_named(tool: &Tool, constant: &Constant) -> bool {
    let told = words(&tool.description);
    let is_told = |text: &str| {
        let has = |word: &String| told.iter().any(|own| own.starts_with(word.as_str()));
        let own = words(text);
        !own.is_empty() && own.iter().all(has)
    };
    let value = plain(&constant.value);
    let telling = if is_mute(constant) {
        &constant.name
    } else {
        &value
    };
    tool.proof.constants.contains(&constant.label()) || is_told(telling)
}

/// Whether its value says nothing without its name.
fn is_mute(constant: &Constant) -> bool {
    let value = plain(&constant.value);
    constant.flipped().is_some() || value.parse::<f64>().is_ok() || words(&value).is_empty()
}

/// Whether the page links to itself with another value for a constant. That is not tried, since
/// nothing has shown that such a link only reads.
fn has_rival(tool: &Tool, opening: &Opening, constant: &Constant) -> bool {
    let answer = opening.page.answer.clone().map(Unread);
    let Some((page, own)) = answer.and_then(|one| Some((one.page(tool)?, one.0.url.clone())))
    else {
        return false;
    };
    let anchors = dom::tagged(page.root_element(), &["a"]);
    let mut links = anchors.filter_map(|anchor| dom::link(anchor.attr("href")?, &own));
    links.any(|link| {
        let mut pairs = link.query_pairs().filter(|(key, _)| *key == constant.name);
        link.path() == own.path() && pairs.any(|(_, other)| other != plain(&constant.value))
    })
}

/// As the word of a search that was frozen is.
fn is_in_every_row(opening: &Opening, constant: &Constant) -> bool {
    let word = constant.value.as_str().filter(|word| word.len() > 3);
    word.is_some_and(|word| {
        let mut rows = opening.page.data.rows().iter();
        // Links carry on the address of their page.
        let is_text = |cell: &&serde_json::Value| !plain(cell).starts_with("http");
        rows.all(|row| (row.values().filter(is_text)).any(|cell| compare::shows(cell, word)))
    })
}

const CLAIM: &str = "filters";
const ARGUMENTS: usize = 2;
const CONSTANTS: usize = 6;
