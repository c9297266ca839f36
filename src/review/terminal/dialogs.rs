//! What takes the place of the details while something is chosen, typed or asked.

use ratatui::text::Span;

use super::app::{App, Form, Mode, Question};
use super::details::{self, label, limits, name_width};
use super::prompt::{Limit, Prompt, Subject, as_typed};
use super::proposals;
use super::sheet::{BAD, BOLD, CAREFUL, FAINT, GOOD, KEY, PLAIN, Sheet, cell, span};
use crate::extract::json::plain;
use crate::replay::Arguments;
use crate::review::{ParamView, ToolView};
use crate::spec::Effect;
use crate::text::wording::count;

/// Fills the sheet and returns its title, if the mode has a dialog.
pub fn show(sheet: &mut Sheet, app: &App, view: Option<&ToolView>) -> Option<String> {
    Some(match &app.mode {
        Mode::Browse | Mode::Filter => return None,
        Mode::Params(row) => params(sheet, view?, *row),
        Mode::Fields(row) => fields(sheet, view?, *row),
        Mode::Prompt(prompt) => typing(sheet, app, view?, prompt),
        Mode::Try(form) => arguments(sheet, view?, form),
        Mode::Confirm(question) => ask(sheet, app, view, question)?,
    })
}

fn params(sheet: &mut Sheet, view: &ToolView, row: usize) -> String {
    let width = name_width(view.params.iter().map(|param| &param.name));
    for (index, param) in view.params.iter().enumerate() {
        let lead = vec![pointer(index == row), cell(&param.name, width, BOLD)];
        sheet.hang(lead, vec![limits(param)]);
        if index == row {
            if !param.description.is_empty() {
                let lead = vec![cell("", width + 2, PLAIN)];
                sheet.hang(lead, vec![span(&param.description, FAINT)]);
            }
            sheet.focus = Some(sheet.lines.len() - 1);
        }
    }
    format!("Parameters of {}", view.name)
}

fn fields(sheet: &mut Sheet, view: &ToolView, row: usize) -> String {
    sheet.text(
        "A call gets the ticked fields. An agent can still ask for the others.",
        FAINT,
    );
    let width = name_width(view.fields.iter().map(|field| &field.name));
    for (index, field) in view.fields.iter().enumerate() {
        let (tick, name) = match field.returned {
            true => (span("[x] ", GOOD), cell(&field.name, width, BOLD)),
            false => (span("[ ] ", FAINT), cell(&field.name, width, PLAIN)),
        };
        let example =
            crate::text::words::squeeze(&field.example.iter().map(plain).collect::<String>());
        let example = cell(&example, sheet.width.saturating_sub(width + 6), FAINT);
        sheet.push(vec![pointer(index == row), tick, name], vec![example]);
    }
    sheet.focus = Some(row + sheet.lines.len() - view.fields.len());
    format!("Fields of {}", view.name)
}

fn typing(sheet: &mut Sheet, app: &App, view: &ToolView, prompt: &Prompt) -> String {
    let (title, hint) = match prompt.subject {
        Subject::Name => ("Rename".to_owned(), "Descriptions that mention it follow."),
        Subject::Description => ("Describe".to_owned(), "An agent chooses its tools by this."),
        Subject::ParamName(row) => (
            format!("Rename {} of", view.params[row].name),
            "Only the agent sees this name. The site is sent the same request.",
        ),
        Subject::FieldName(row) => (
            format!("Rename {} of", view.fields[row].name),
            "The agent gets its values under this name.",
        ),
        Subject::Param(row, limit) => {
            let (verb, hint) = match limit {
                Limit::Fixed => ("Fix", "Always sent. The agent does not see the parameter."),
                Limit::Default => ("Default for", "Sent when the agent gives none."),
                Limit::Range => ("Range of", "Such as 1..50, or ..50 for only a maximum."),
                Limit::Choices => (
                    "Choices for",
                    "The only values allowed, with commas between.",
                ),
            };
            (format!("{verb} {} of", view.params[row].name), hint)
        }
    };
    sheet.text(hint, FAINT);
    if let Subject::Param(row, _) = prompt.subject {
        let param = &view.params[row];
        let known = match param.choices.is_empty() {
            true => format!("Now: {}", param.summary),
            false => format!(
                "The site offers: {}",
                as_typed(&param.choices.clone().into())
            ),
        };
        sheet.text(&crate::text::wording::clip(&known, 3 * sheet.width), FAINT);
    }
    sheet.gap();
    sheet.input(vec![pointer(true)], &prompt.input);
    if let Err(problem) = prompt.edit(&app.editor, view) {
        sheet.gap();
        // An empty line is not yet a mistake.
        match prompt.input.value().is_empty() {
            true => sheet.text(&problem.fix, FAINT),
            false => sheet.text(&format!("! {} {}", problem.message, problem.fix), BAD),
        }
    }
    format!("{title} {}", view.name)
}

fn arguments(sheet: &mut Sheet, view: &ToolView, form: &Form) -> String {
    sheet.text(
        match view.effect {
            Effect::Read => "Calls the site as an agent would, with your unsaved edits.",
            Effect::Write => "A dry run shows the request, and sends nothing.",
        },
        FAINT,
    );
    sheet.gap();
    let width = name_width(form.inputs.iter().map(|(name, _)| name));
    for (index, (name, input)) in form.inputs.iter().enumerate() {
        let lead = vec![pointer(index == form.row), cell(name, width, BOLD)];
        if index != form.row {
            sheet.hang(lead, vec![span(input.value(), PLAIN)]);
            continue;
        }
        sheet.input(lead, input);
        for param in view.params.iter().filter(|param| param.name == *name) {
            let lead = vec![cell("", width + 2, PLAIN)];
            sheet.hang(lead, vec![span(&param.summary, FAINT)]);
        }
    }
    format!("Try {}", view.name)
}

fn ask(sheet: &mut Sheet, app: &App, view: Option<&ToolView>, asked: &Question) -> Option<String> {
    let caution = |sheet: &mut Sheet, view: &ToolView, then: &str| {
        let what = match view.effect {
            Effect::Write => "This tool CHANGES the site.",
            Effect::Read => "This tool is listed as a read, but its request could change the site.",
        };
        sheet.text(&format!("{what} {then}"), CAREFUL.patch(BOLD));
        sheet.gap();
        details::request(sheet, view);
    };
    Some(match asked {
        Question::Enable => {
            caution(sheet, view?, "Once it is on, an agent can call it.");
            let withheld = view?.params.iter().filter(|param| !param.offered);
            values(sheet, withheld, &Arguments::new());
            format!("Enable {}?", view?.name)
        }
        Question::Send(form) => {
            caution(sheet, view?, "This is not a dry run.");
            values(sheet, view?.params.iter(), &form.arguments());
            format!("Really send {}?", view?.name)
        }
        Question::Accept => {
            proposals::repair(sheet, view?);
            format!("Accept this repair of {}?", view?.name)
        }
        Question::Change => {
            proposals::change(sheet, view?);
            format!("Accept the agent's change of {}?", view?.name)
        }
        Question::Delete => {
            deletion(sheet, view?);
            format!("Delete {}?", view?.name)
        }
        Question::Reload => {
            let text = "The spec has changed on disk since it was loaded, so nothing was saved.";
            sheet.text(text, CAREFUL.patch(BOLD));
            sheet.text("wma can load it again, and make these edits on top:", PLAIN);
            edits(sheet, app);
            "Load the changed file?".to_owned()
        }
        Question::Quit => {
            edits(sheet, app);
            format!("Save {}?", count(app.editor.edits().len(), "edit"))
        }
    })
}

fn deletion(sheet: &mut Sheet, view: &ToolView) {
    let text = "It leaves the spec with its approval, and wma refresh will not add it again.";
    sheet.text(text, CAREFUL.patch(BOLD));
    sheet.text(
        "Saving keeps a backup, which wma restore brings back.",
        PLAIN,
    );
    if view.change.is_some() {
        sheet.text("! The agent's change of it goes too.", CAREFUL);
    }
    if !view.mentioned_by.is_empty() {
        let others = view.mentioned_by.join(", ");
        sheet.text(&format!("! It is still mentioned by {others}."), CAREFUL);
    }
    sheet.gap();
    details::request(sheet, view);
}

/// What each of these parameters is sent as, whether it was typed or not.
fn values<'a>(sheet: &mut Sheet, params: impl Iterator<Item = &'a ParamView>, given: &Arguments) {
    for (index, param) in params.enumerate() {
        let (value, source) = match (given.get(&param.name), &param.fallback) {
            (Some(value), _) => (Some(value), ""),
            (None, Some(value)) if param.offered => (Some(value), " (default)"),
            (None, Some(value)) => (Some(value), " (fixed)"),
            (None, None) => (None, " (not set)"),
        };
        let value = value.map(|value| format!("={}", as_typed(value)));
        let pair = span(
            &format!("{}{}", param.name, value.unwrap_or_default()),
            PLAIN,
        );
        let lead = label(if index == 0 { "With" } else { "" });
        sheet.hang(vec![lead], vec![pair, span(source, FAINT)]);
    }
}

fn edits(sheet: &mut Sheet, app: &App) {
    for edit in app.editor.edits() {
        sheet.hang(vec![span("- ", FAINT)], vec![span(&edit.summary(), PLAIN)]);
    }
}

fn pointer(is_here: bool) -> Span<'static> {
    span(if is_here { "> " } else { "  " }, KEY)
}
