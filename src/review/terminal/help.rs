//! The key bar, and the help screen.

use super::app::{App, Mode, Question};
use super::sheet::{BOLD, KEY, PLAIN, Sheet, cell, span};
use crate::review::{State, ToolView};
use crate::spec::Effect;

/// The keys that work now, on as many lines as they need.
pub fn key_bar(sheet: &mut Sheet, app: &App, view: Option<&ToolView>) {
    for (key, what) in keys(app, view)
        .into_iter()
        .filter_map(|k| k.split_once(':'))
    {
        let spans = vec![span(key, KEY), span(&format!(" {what}  "), PLAIN)];
        let width = spans[0].width() + 1 + what.len();
        match sheet.lines.last_mut() {
            Some(line) if line.width() + width <= sheet.width => line.extend(spans),
            _ => sheet.push(spans, vec![]),
        }
    }
}

fn keys(app: &App, view: Option<&ToolView>) -> Vec<&'static str> {
    let is_write = view.is_some_and(|view| view.effect == Effect::Write);
    let is_on = view.is_some_and(|view| view.state == State::On);
    let of_tool =
        "↑↓:select|space:on/off|r:rename|d:describe|p:parameters|f:fields|t:try|tab:view|D:delete|";
    let groups: &[&str] = match &app.mode {
        _ if app.shows_help => &["↑↓:scroll|esc:back"],
        Mode::Browse => &[
            if view.is_some() { of_tool } else { "" },
            view.and_then(|view| view.repair.as_ref())
                .map_or("", |_| "a:repair"),
            view.and_then(|view| view.change.as_ref())
                .map_or("", |_| "c:change"),
            match () {
                () if app.calling.is_some() => "esc:cancel",
                () if !app.filter.value().is_empty() => "esc:all tools",
                () => "",
            },
            "/:filter|u:undo|s:save|?:help|q:quit",
        ],
        Mode::Filter => &["enter:keep|esc:clear|F1:help"],
        Mode::Params(_) => &[
            "↑↓:select|f:fix|h:hide|d:default|r:range|c:choices|x:reset|n:rename",
            "u:undo|s:save|esc:back|?:help",
        ],
        Mode::Fields(_) => &["↑↓:select|space:tick|n:rename|u:undo|s:save|esc:back|?:help"],
        Mode::Prompt(_) => &["enter:apply|ctrl+u:clear|esc:cancel|F1:help"],
        Mode::Try(_) => &[
            if is_write {
                "enter:dry run"
            } else {
                "enter:call"
            },
            if is_write && is_on {
                "ctrl+x:send it"
            } else {
                ""
            },
            "↑↓:argument|ctrl+u:clear|esc:cancel|F1:help",
        ],
        Mode::Confirm(question) => &[match question {
            Question::Enable => "y:enable it|n:leave it|?:help",
            Question::Accept => "y:accept it|n:leave it|↑↓:scroll|?:help",
            Question::Change => "y:accept it|x:turn it down|n:leave it|↑↓:scroll|?:help",
            Question::Delete => "y:delete it|n:keep it|?:help",
            Question::Send(_) => "y:send it|n:go back|?:help",
            Question::Reload => "y:load it|n:not now|?:help",
            Question::Quit => "s:save and quit|d:discard and quit|esc:stay|?:help",
        }],
    };
    groups.iter().flat_map(|group| group.split('|')).collect()
}

pub fn show(sheet: &mut Sheet) {
    for line in include_str!("help.txt").lines() {
        match line.split_once("  ") {
            Some((key, what)) => {
                sheet.hang(vec![cell(key, 12, KEY)], vec![span(what.trim(), PLAIN)])
            }
            None => sheet.text(line, BOLD),
        }
    }
}
