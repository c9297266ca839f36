//! "These are the rows": they are what the answer is mostly made of, or what a page drew from it.
//! Pure.

use super::Witnesses;
use super::finding::Finding;
use crate::compile::prove::unread::Unread;
use crate::extract::{Data, Extracted, Row};
use crate::infer::authoring::{self, Standing};
use crate::infer::is_shown;
use crate::spec::{Format, Shape, Tool};
use crate::text::wording::{count, list};

/// `is_borne_out` says that a test, an argument or the site's total has already spoken for them.
pub fn judge(tool: &Tool, page: &Extracted, by: &Witnesses, is_borne_out: bool) -> Finding {
    let is_record = tool.result.shape == Shape::Record;
    let claim = if is_record { "record" } else { "rows" };
    let answer = page.answer.clone().map(Unread);
    let standing = answer.and_then(|answer| match answer.page(tool) {
        Some(dom) => Some(authoring::standing_in_page(
            &tool.result,
            dom,
            &answer.0.url,
        )),
        None => Some(authoring::standing_in_json(
            &tool.result,
            &answer.json(tool)?,
        )),
    });
    let doubt = |why: String, fix: String| Finding::observed(claim, why).fix(fix);
    let is_text = matches!(
        tool.result.format,
        Format::Html | Format::Table | Format::Text
    );
    let is_drawn = || page.data.rows().iter().any(|row| was_drawn(row, &by.drawn));
    match standing.unwrap_or(Standing::Main) {
        Standing::Part { of, rows } if !is_counted(tool) => doubt(
            format!("they are only part of a list of {}", count(rows, "row")),
            format!("Use select `{of}`, or add a test with `rows`."),
        ),
        Standing::Mixed if !is_counted(tool) => doubt(
            "some of them are in the page's menus or margins".to_owned(),
            "Select the list alone, or add a test with `rows`.".to_owned(),
        ),
        _ if is_borne_out => Finding::proved(claim, "a test, an argument or a total bears it out"),
        Standing::Lesser { than } => doubt(
            format!("the answer's main list is `{than}`"),
            format!("Select that, or {ADD_A_TEST}"),
        ),
        Standing::Aside => doubt(
            "it is in the page's menus or margins".to_owned(),
            format!("Select another part, or {ADD_A_TEST}"),
        ),
        _ if !is_text && is_drawn() => Finding::proved(claim, "a page drew this data"),
        _ if is_text || !is_record => Finding::proved(claim, "it is the answer's main content"),
        _ => doubt(
            "no page was seen to show it".to_owned(),
            format!("To prove it, {ADD_A_TEST}"),
        ),
    }
}

/// A finding if the tool promises fields that no answer had.
pub fn fields(tool: &Tool, answers: &[&Data], by: &Witnesses) -> Option<Finding> {
    let rows = || answers.iter().flat_map(|data| data.rows());
    let returned = tool.result.fields.iter().filter(|(_, field)| !field.extra);
    let dead = returned.filter(|(name, _)| rows().all(|row| !row.contains_key(*name)));
    let is_doubted = |name: &&String| {
        tool.proof.fields.contains(name) || by.is_authored && !by.known_fields.contains(name)
    };
    let dead: Vec<&String> = dead.map(|(name, _)| name).filter(is_doubted).collect();
    let names = list(dead.iter().map(|name| name.as_str()), 200);
    let why = format!("no answer has {names}");
    let finding = match dead.iter().any(|name| tool.proof.fields.contains(name)) {
        true => Finding::failed("fields", why),
        false if dead.is_empty() => return None,
        false => Finding::observed("fields", why),
    };
    Some(finding.fix("Correct or drop them in `fields`, or add a test whose answer has them."))
}

fn is_counted(tool: &Tool) -> bool {
    tool.proof.tests.iter().any(|test| test.rows.is_some())
}

fn was_drawn(row: &Row, pages: &[String]) -> bool {
    let texts = row.values().filter_map(|value| value.as_str());
    let mut texts = texts.filter(|text| text.len() > 3);
    texts.any(|text| pages.iter().any(|page| is_shown(text, page)))
}

const ADD_A_TEST: &str = "add a test that expects some of its text.";
