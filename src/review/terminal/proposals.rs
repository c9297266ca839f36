//! What waits for a person's word: a refresh's repair, and an agent's draft or change.

use serde_json::json;

use super::details::{judged, label};
use super::sheet::{BAD, BOLD, CAREFUL, FAINT, GOOD, PLAIN, Sheet, cell, span};
use crate::extract::json::plain;
use crate::review::{Proposal, ToolView};

pub fn repair(sheet: &mut Sheet, view: &ToolView) {
    let Some(repair) = &view.repair else {
        return;
    };
    if !repair.drift.is_empty() {
        sheet.hang(vec![label("Drift")], vec![span(&repair.drift, PLAIN)]);
    }
    for (index, note) in repair.notes.iter().enumerate() {
        let lead = label(if index == 0 { "Repair" } else { "" });
        sheet.hang(vec![lead], vec![span(note, PLAIN)]);
    }
    diff(sheet, &repair.diff);
}

pub fn draft(sheet: &mut Sheet, view: &ToolView) {
    if let Some(draft) = &view.draft {
        sheet.text(
            "An agent wrote this tool. Space switches it on, x off, and D deletes it.",
            CAREFUL,
        );
        proposal(sheet, draft);
    }
}

pub fn change(sheet: &mut Sheet, view: &ToolView) {
    if let Some(change) = &view.change {
        sheet.text("An agent wrote this change.", CAREFUL);
        proposal(sheet, change);
    }
}

fn proposal(sheet: &mut Sheet, proposal: &Proposal) {
    for warning in proposal.caution.iter().chain(&proposal.notes) {
        sheet.text(&format!("! {warning}"), CAREFUL.patch(BOLD));
    }
    judged(
        sheet,
        "Proof",
        &plain(&json!(proposal.verdict)),
        &proposal.reason,
    );
    if proposal.tests.is_empty() {
        sheet.push(vec![label("Tests")], vec![span("none", FAINT)]);
    }
    for (index, test) in proposal.tests.iter().enumerate() {
        let lead = label(if index == 0 { "Tests" } else { "" });
        sheet.hang(vec![lead], vec![span(test, PLAIN)]);
    }
    diff(sheet, &proposal.diff);
}

fn diff(sheet: &mut Sheet, diff: &str) {
    sheet.gap();
    for line in diff.lines() {
        let (mark, rest) = line.split_at_checked(1).unwrap_or_default();
        let (lead, text, style) = match mark {
            "-" => (mark, rest, BAD),
            "+" => (mark, rest, GOOD),
            " " => (mark, rest, FAINT),
            _ => (" ", line, FAINT),
        };
        let words = text.trim_start();
        let lead = cell(
            lead,
            1 + (text.len() - words.len()).min(sheet.width / 2),
            style,
        );
        sheet.hang(vec![lead], vec![span(words, style)]);
    }
}
