//! The tabs that show the selected tool.

use ratatui::style::Style;
use ratatui::text::Span;
use serde_json::Value;

use super::app::{App, Tab};
use super::prompt::as_typed;
use super::proposals;
use super::sheet::{ACCENT, BAD, BOLD, CAREFUL, FAINT, GOOD, PLAIN, Sheet, cell, span};
use crate::extract::json::plain;
use crate::review::{ParamView, State, ToolView};
use crate::spec::{Effect, Narrowing, pretty};
use crate::text::wording::count;
use crate::text::words::squeeze;

pub fn tabs(view: &ToolView) -> Vec<(Tab, &'static str)> {
    let mut tabs = vec![
        (Tab::Overview, "Overview"),
        (Tab::Definition, "What the agent gets"),
        (Tab::Request, "Request"),
        (Tab::Result, "Result"),
    ];
    tabs.extend(view.repair.as_ref().map(|_| (Tab::Repair, "Repair")));
    tabs.extend(view.draft.as_ref().map(|_| (Tab::Draft, "Draft")));
    tabs.extend(view.change.as_ref().map(|_| (Tab::Change, "Change")));
    tabs
}

pub fn show(sheet: &mut Sheet, app: &App, view: &ToolView, tab: Tab) {
    match tab {
        Tab::Overview => overview(sheet, app, view),
        Tab::Definition => {
            if matches!(view.state, State::Off | State::Draft) {
                sheet.text("Nothing, while it is off. Once it is on:", CAREFUL);
            }
            sheet.code(&pretty(&view.definition), |_| PLAIN);
        }
        Tab::Request => request(sheet, view),
        Tab::Result => result(sheet, app, view),
        Tab::Repair => proposals::repair(sheet, view),
        Tab::Draft => proposals::draft(sheet, view),
        Tab::Change => proposals::change(sheet, view),
    }
}

fn overview(sheet: &mut Sheet, app: &App, view: &ToolView) {
    sheet.text(&view.description, PLAIN);
    for warning in &view.warnings {
        sheet.text(&format!("! {warning}"), CAREFUL);
    }
    if view.state == State::Unapproved {
        let text = "! Calls fail until its request is approved. Space approves it; x turns it off.";
        sheet.text(text, CAREFUL);
    }
    if view.vanished {
        sheet.text("! wma refresh found no trace of it on the site.", CAREFUL);
    }
    if view.draft.is_some() {
        sheet.text(
            "! An agent drafted it. Press ← for its proof and its whole text.",
            CAREFUL,
        );
    }
    if view.change.is_some() {
        sheet.text(
            "! An agent has proposed a change. Press c to see it.",
            CAREFUL,
        );
    }
    if view.repair.is_some() {
        sheet.text("! A repair is waiting. Press a to see it.", CAREFUL);
    }
    sheet.gap();
    let end = sheet.lines.len() + REQUEST_LINES;
    request(sheet, view);
    if sheet.lines.len() > end + 1 {
        sheet.lines.truncate(end);
        sheet.push(
            vec![label("")],
            vec![span("… the rest is under Request", FAINT)],
        );
    }
    let width = name_width(view.params.iter().map(|param| &param.name));
    let room = sheet.width.saturating_sub(LABEL + width);
    for (index, param) in view.params.iter().enumerate() {
        let lead = label(if index == 0 { "Takes" } else { "" });
        let limits = cell(&param.summary, room, limits(param).style);
        sheet.push(vec![lead, cell(&param.name, width, BOLD)], vec![limits]);
    }
    if let Some(step) = &view.step {
        sheet.hang(vec![label("From")], vec![span(step, PLAIN)]);
    }
    let verdict = plain(&serde_json::json!(view.proof));
    judged(sheet, "Proof", &verdict, &view.proof_reason);
    if let Some(health) = &view.health {
        let (found, day) = (&health.finding, health.checked_at.split('T').next());
        let (day, status) = (day.unwrap_or_default(), found.status.to_string());
        let why = format!("checked on {day}. {} {}", found.reason, found.suggestion);
        judged(sheet, "Health", &status, why.trim());
    }
    let tried = app.tried.get(&app.selected).map(|t| &t.result["data"]);
    let data = view
        .sample
        .as_ref()
        .or(tried.filter(|data| !data.is_null()));
    match data.filter(|_| view.effect == Effect::Read) {
        Some(data) => table(sheet, label("Sample"), data, SAMPLE_ROWS),
        None if view.effect == Effect::Write => {}
        None => sheet.push(vec![label("Sample")], vec![span(NO_SAMPLE, FAINT)]),
    }
}

pub fn request(sheet: &mut Sheet, view: &ToolView) {
    for (index, line) in view.request.iter().enumerate() {
        let pieces = crate::spec::pieces(line)
            .into_iter()
            .map(|piece| match piece {
                crate::spec::Piece::Text(text) => span(text, PLAIN),
                crate::spec::Piece::Placeholder(name) => span(&format!("{{{name}}}"), ACCENT),
            });
        let lead = label(if index == 0 { "Sends" } else { "" });
        sheet.hang(vec![lead], pieces.collect());
    }
}

/// What an agent may give for a parameter.
pub fn limits(param: &ParamView) -> Span<'static> {
    let is_narrowed = param.narrow != Narrowing::default();
    span(&param.summary, if is_narrowed { CAREFUL } else { PLAIN })
}

pub fn judged(sheet: &mut Sheet, name: &str, word: &str, why: &str) {
    let why = (!why.is_empty()).then(|| span(&format!(": {why}"), PLAIN));
    let text = [span(word, tone(word))].into_iter().chain(why);
    sheet.hang(vec![label(name)], text.collect());
}

/// Rows as a table of the columns that fit, or a record as a line for each field.
fn table(sheet: &mut Sheet, mut lead: Span<'static>, data: &Value, most_rows: usize) {
    let text = |value: &Value| squeeze(&as_typed(value));
    let (blank, mut room) = (
        cell("", lead.width(), PLAIN),
        sheet.width.saturating_sub(lead.width()),
    );
    let mut line = |cells| sheet.push(vec![std::mem::replace(&mut lead, blank.clone())], cells);
    if let Some(record) = data.as_object() {
        let width = name_width(record.keys());
        for (name, value) in record {
            let value = cell(&text(value), room.saturating_sub(width), PLAIN);
            line(vec![cell(name, width, BOLD), value]);
        }
        return;
    }
    let rows: Vec<&Value> = data
        .as_array()
        .into_iter()
        .flatten()
        .take(most_rows)
        .collect();
    let names = rows.iter().filter_map(|row| row.as_object());
    let names: indexmap::IndexSet<&String> = names.flat_map(|row| row.keys()).collect();
    let mut table = vec![Vec::new(); rows.len() + 1];
    for name in names {
        let values = rows.iter().map(|row| row.get(name).map(text));
        let mut column = vec![name.clone()];
        column.extend(values.map(Option::unwrap_or_default));
        let widest = column.iter().map(|text| span(text, PLAIN).width()).max();
        let width = widest.unwrap_or(0).min(WIDEST_COLUMN);
        if width.min(NARROWEST_COLUMN) + 2 > room {
            table[0].push(span("…", FAINT));
            break;
        }
        let width = width.min(room - 2);
        room -= width + 2;
        for (index, text) in column.iter().enumerate() {
            let style = if index == 0 { BOLD } else { PLAIN };
            table[index].extend([cell(text, width, style), Span::raw("  ")]);
        }
    }
    if rows.is_empty() {
        table[0].push(span("no rows", FAINT));
    }
    table.into_iter().for_each(line);
}

fn result(sheet: &mut Sheet, app: &App, view: &ToolView) {
    if app.calling.as_ref().is_some_and(|c| c.tool == app.selected) {
        return sheet.text(&format!("Calling {}…", view.name), ACCENT);
    }
    let Some(tried) = app.tried.get(&app.selected) else {
        return match (&view.sample, view.effect) {
            (Some(sample), _) => {
                sheet.text("A sample from the capture. Press t to try it live.", FAINT);
                sheet.code(&pretty(sample), |_| PLAIN);
            }
            (None, Effect::Read) => sheet.text(NO_SAMPLE, FAINT),
            (None, Effect::Write) => sheet.text("Press t for a dry run.", FAINT),
        };
    };
    let (result, data) = (&tried.result, &tried.result["data"]);
    let bytes = count(result.to_string().len(), "byte");
    let (outcome, style) = match (result.get("error"), data.as_array()) {
        (Some(_), _) => ("Failed".to_owned(), BAD),
        _ if view.effect == Effect::Write && data["dry_run"] == true => {
            ("Dry run, nothing was sent".to_owned(), CAREFUL)
        }
        _ if view.effect == Effect::Write => ("Sent".to_owned(), GOOD),
        (None, Some(rows)) => (format!("Live: {}, {bytes}", count(rows.len(), "row")), GOOD),
        (None, None) => (format!("Live: {bytes}"), GOOD),
    };
    let pairs = tried.arguments.iter();
    let pairs: String = pairs.map(|(k, v)| format!("  {k}={}", plain(v))).collect();
    sheet.hang(vec![], vec![span(&outcome, style), span(&pairs, FAINT)]);
    for note in result["notes"].as_array().into_iter().flatten() {
        sheet.text(&plain(&note["message"]), CAREFUL);
    }
    if data.is_array() {
        table(sheet, Span::default(), data, usize::MAX);
        sheet.gap();
        sheet.text("As the agent gets it:", FAINT);
    }
    sheet.code(&pretty(result), |_| PLAIN);
}

/// The colour of a word for a state, an effect, a proof or health.
pub fn tone(word: &str) -> Style {
    match word {
        "on" | "proved" | "ok" => GOOD,
        "off" | "-" => FAINT,
        "read" | "observed" => PLAIN,
        "failed" | "drifted" | "invalid" | "vanished" => BAD,
        _ => CAREFUL,
    }
}

pub fn label(text: &str) -> Span<'static> {
    cell(text, LABEL, FAINT)
}

/// The width of a column of names, with the space after it.
pub fn name_width<'a>(names: impl Iterator<Item = &'a String>) -> usize {
    let widest = names.map(|name| span(name, PLAIN).width()).max();
    widest.unwrap_or(0).min(WIDEST_COLUMN) + 2
}

const NO_SAMPLE: &str = "None was kept. Press t to try it live.";
const REQUEST_LINES: usize = 3;
const SAMPLE_ROWS: usize = 3;
const LABEL: usize = 8;
const WIDEST_COLUMN: usize = 28;
const NARROWEST_COLUMN: usize = 8;
