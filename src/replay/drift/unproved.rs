//! A reading that has never worked cannot have drifted. It is told what the answer holds instead.

use indexmap::IndexMap;
use scraper::ElementRef;
use serde_json::Value;

use super::probe::Answer;
use super::{Checker, doubt, fresh};
use crate::extract::{dom, formats};
use crate::outcome::failure::{Code, Failure};
use crate::replay::Arguments;
use crate::spec::{Extraction, Format, Shape, Tool, Via};
use crate::store::{Site, Status};
use crate::text::pointer::child;
use crate::text::wording::{LONGEST_WORD, clip, list};

impl Checker<'_> {
    /// The failure for an answer without data, if the spec looks for it in the wrong place.
    pub(super) async fn misreading(
        &self,
        tool: &Tool,
        call: &Arguments,
        answer: &Answer,
    ) -> Option<Failure> {
        let how = &tool.result;
        let has_none = match answer {
            Ok(page) => page.data.rows().is_empty() && how.no_results.is_none(),
            Err(failure) => failure.unread.is_some(),
        };
        if !has_none || has_worked(self.site, tool) {
            return None;
        }
        let may_ask = tool.via == Via::Http && self.reason_to_skip(tool).is_none();
        let body = match answer {
            Ok(page) => String::from_utf8_lossy(&page.answer.as_ref()?.body),
            Err(failure) => failure.unread.as_deref()?.into(),
        };
        let found = found_instead(how, &body)?;
        if answer.is_ok() {
            // Other arguments may show that the selector is right, and these just match nothing.
            let example = fresh::known_calls(tool).swap_remove(0);
            let is_empty = !call.is_empty() && doubt::declares_empty(how, &body);
            if is_empty || example != *call && self.may_have_rows(tool, &example, may_ask).await {
                return None;
            }
        }
        let at = clip(&how.at, 2 * LONGEST_WORD);
        Some(Failure::new(
            Code::InvalidSpec,
            crate::secrets::redact(&format!(
                "`{at}` gives no data, and is not known to have ever worked. The answer has: {found}."
            ))
            .to_string(),
            format!("Correct the `result` of {} in the spec.", tool.name),
        ))
    }

    async fn may_have_rows(&self, tool: &Tool, call: &Arguments, may_ask: bool) -> bool {
        !may_ask || {
            let page = self.runtime.page(tool, call, None).await;
            page.is_ok_and(|page| !page.data.rows().is_empty())
        }
    }
}

/// Keeps the answer with a failure to find data in it.
pub fn with_answer(mut failure: Failure, body: &[u8]) -> Failure {
    if failure.code == Code::Drifted && failure.status.is_none() {
        failure.unread = Some(String::from_utf8_lossy(body).into());
    }
    failure
}

pub(super) fn has_proof(tool: &Tool) -> bool {
    !tool.proof.calls.is_empty() || !tool.proof.fields.is_empty()
}

/// A proof says nothing of a selector that was edited after it.
fn has_worked(site: &Site, tool: &Tool) -> bool {
    if tool.documentation.is_some() || site.health().has_had(tool, Status::Ok) {
        return true;
    }
    let base = site.base().unwrap_or_default();
    let mut compiled = base.iter().map(|original| &original.tool.result);
    has_proof(tool) && (base.is_empty() || compiled.any(|how| how.reads_where(&tool.result)))
}

/// The places that do hold data, if the answer is of the right format and lacks the spec's place.
fn found_instead(how: &Extraction, body: &str) -> Option<String> {
    let mut places = match how.format {
        Format::Html | Format::Table if how.markup.is_none() => {
            let page = dom::parse(body).ok()?;
            let matches: Vec<ElementRef<'_>> = page.select(&dom::selector(&how.at).ok()?).collect();
            match matches[..] {
                [] => repeated(page.root_element()),
                [first, _, _, ..] if how.format == Format::Html => {
                    let inner = first.descendent_elements().skip(1).take(2 * TOLD);
                    let inner: Vec<String> = inner.map(selector_for).collect();
                    let (count, inner) =
                        (matches.len(), list(inner.iter().map(String::as_str), 200));
                    return Some(format!(
                        "{count} elements there with none of the fields, and in the first: {inner}"
                    ));
                }
                // One element may be the site's way to say that it has nothing.
                _ => return None,
            }
        }
        Format::Json | Format::Xml | Format::Events => {
            let (json, mut places) = (formats::parse(how, body)?, IndexMap::new());
            if json.pointer(&how.at).is_none() {
                lists(&json, "", 0, &mut places);
            }
            let has_a_field = |place: &String| {
                let mut fields = how.fields.values();
                fields.any(|field| json.pointer(&format!("{place}{}", field.at)).is_some())
            };
            let could_be_record = how.fields.is_empty() || places.keys().any(has_a_field);
            (how.shape == Shape::Rows || could_be_record).then_some(places)?
        }
        _ => return None,
    };
    places.sort_by(|_, a, _, b| b.cmp(a));
    let told = places.iter().take(TOLD).map(|(place, count)| match count {
        0 => format!("an object at `{}`", clip(place, LONGEST_WORD)),
        _ => format!("{count} at `{}`", clip(place, LONGEST_WORD)),
    });
    let told: Vec<String> = told.collect();
    (!told.is_empty()).then(|| list(told.iter().map(String::as_str), 400))
}

/// Selectors for the siblings that look alike, outside menus, with how many each finds.
fn repeated(root: ElementRef<'_>) -> IndexMap<String, usize> {
    let (mut places, mut waiting) = (IndexMap::new(), vec![root]);
    while let Some(parent) = waiting.pop() {
        let mut counts: IndexMap<String, usize> = IndexMap::new();
        for child in parent.child_elements().filter(|child| !dom::unseen(*child)) {
            if !matches!(
                dom::tag(child),
                "nav" | "header" | "footer" | "select" | "td" | "th"
            ) {
                let is_item = matches!(dom::tag(child), "li" | "tr" | "article")
                    || child
                        .descendent_elements()
                        .take(NEAR)
                        .any(|e| dom::tag(e) == "a");
                *counts.entry(selector_for(child)).or_default() += usize::from(is_item);
                waiting.push(child);
            }
        }
        for (child, count) in counts.into_iter().filter(|(_, count)| *count > 2) {
            *places
                .entry(format!("{} > {child}", selector_for(parent)))
                .or_default() += count;
        }
    }
    places
}

fn selector_for(element: ElementRef<'_>) -> String {
    let is_plain = |class: &&str| {
        class
            .chars()
            .all(|c| c.is_alphanumeric() || "-_".contains(c))
    };
    let class = element.value().classes().find(is_plain);
    dom::tag(element).to_owned() + &class.map(|c| format!(".{c}")).unwrap_or_default()
}

/// Pointers to the arrays of objects with their lengths, and to the outer objects with 0.
fn lists(value: &Value, at: &str, depth: usize, places: &mut IndexMap<String, usize>) {
    match value {
        Value::Array(items) if items.first().is_some_and(Value::is_object) => {
            places.insert(at.to_owned(), items.len());
        }
        Value::Object(members) if depth < DEEPEST && !members.contains_key("errors") => {
            places.extend((depth == 1).then(|| (at.to_owned(), 0)));
            for (key, member) in members {
                lists(member, &child(at, key), depth + 1, places);
            }
        }
        _ => {}
    }
}

const TOLD: usize = 4;
const DEEPEST: usize = 5;
/// How far into an element its link is looked for.
const NEAR: usize = 12;
