//! Lays out the screen: a heading, the tools, the details, a notice and the key bar.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Margin, Rect};
use ratatui::style::Color;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Padding, Paragraph};
use serde_json::json;

use super::app::{App, Mode, Tab};
use super::details::{self, tone};
use super::sheet::{BAD, BOLD, CAREFUL, FAINT, GOOD, KEY, PLAIN, SELECTED, Sheet, cell, span};
use super::{dialogs, help};
use crate::extract::json::plain;
use crate::review::{State, ToolView};
use crate::spec::Tool;
use crate::text::wording::count;

pub fn draw(frame: &mut Frame<'_>, app: &mut App, has_colour: bool) {
    let area = frame.area();
    if area.width < SMALLEST.0 || area.height < SMALLEST.1 {
        let mut sheet = Sheet::new(area.width);
        let (columns, rows) = SMALLEST;
        sheet.text(
            &format!("Enlarge the window to {columns}x{rows}, or press q."),
            PLAIN,
        );
        return frame.render_widget(Paragraph::new(sheet.lines), area);
    }
    let view = app.view();
    let foot = foot(app, view.as_ref(), area.width - 2);
    let parts = [1, u16::MAX, foot.lines.len() as u16].map(|rows| match rows {
        u16::MAX => Constraint::Fill(1),
        rows => Constraint::Length(rows),
    });
    let [top, body, bottom] = Layout::vertical(parts).areas(area);
    heading(frame, app, top.inner(Margin::new(1, 0)));
    frame.render_widget(Paragraph::new(foot.lines), bottom.inner(Margin::new(1, 0)));
    if app.shows_help {
        let mut sheet = Sheet::new(body.width - 4);
        help::show(&mut sheet);
        pane(frame, app, body, frame_for(title("Help")), sheet);
    } else {
        let [list, rest] = split(app, body, area.height);
        tools(frame, app, list);
        selected(frame, app, view.as_ref(), rest);
    }
    if !has_colour {
        for cell in &mut frame.buffer_mut().content {
            cell.set_fg(Color::Reset);
        }
    }
}

/// A tool's row: its name, state, effect, proof and health.
pub fn words(app: &App, tool: &Tool) -> [String; 5] {
    let has_change = app.editor.site().change_of(&tool.name).is_some();
    let health = match app.editor.health(tool) {
        _ if has_change && app.editor.repair(tool).is_some() => "repair+change".to_owned(),
        _ if has_change => "change".to_owned(),
        _ if app.editor.repair(tool).is_some() => "repair".to_owned(),
        _ if tool.vanished => "vanished".to_owned(),
        Some(spell) => spell.finding.status.to_string(),
        None => "-".to_owned(),
    };
    [
        tool.name.clone(),
        plain(&json!(State::of(app.editor.site(), tool))),
        plain(&json!(tool.effect)),
        plain(&json!(tool.proof.verdict)),
        health,
    ]
}

/// Side by side if both fit, and otherwise the list above. Its height follows the window's, and not
/// the body's, so that it keeps still when the key bar grows.
fn split(app: &App, body: Rect, window_height: u16) -> [Rect; 2] {
    let width = (column_widths(app).iter().sum::<usize>() + LIST_MARGINS) as u16;
    if body.width >= width + NARROWEST_DETAILS {
        return Layout::horizontal([Constraint::Length(width), Constraint::Fill(1)]).areas(body);
    }
    let tools = app.editor.site().spec.tools.len();
    let rows = tools.clamp(1, usize::from((window_height - 4) / 3)) as u16;
    Layout::vertical([Constraint::Length(rows + 1), Constraint::Fill(1)]).areas(body)
}

/// Each with the space after it. A name also has room for its mark.
fn column_widths(app: &App) -> [usize; 5] {
    let mut widths = HEADINGS.map(str::len);
    for tool in &app.editor.site().spec.tools {
        for (width, word) in widths.iter_mut().zip(words(app, tool)) {
            *width = word.len().max(*width);
        }
    }
    widths[0] += 1;
    widths.map(|width| width + 2)
}

fn heading(frame: &mut Frame<'_>, app: &App, area: Rect) {
    let spec = &app.editor.site().spec;
    let on = spec.tools.iter().filter(|tool| tool.enabled).count();
    let mut right = Line::from(span(&format!("{on} of {} on", spec.tools.len()), PLAIN));
    if app.editor.is_dirty() {
        let edits = count(app.editor.edits().len(), "unsaved edit");
        right.extend([span(", ", PLAIN), span(&edits, CAREFUL)]);
    }
    let name = span(&format!("wma review {}  ", spec.id), BOLD);
    let room = usize::from(area.width).saturating_sub(name.width() + right.width() + 2);
    frame.render_widget(name + cell(spec.entry.as_str(), room, FAINT), area);
    frame.render_widget(right.right_aligned(), area);
}

fn tools(frame: &mut Frame<'_>, app: &App, area: Rect) {
    let mut widths = column_widths(app);
    let others = widths[1..].iter().sum::<usize>() + LIST_MARGINS;
    widths[0] = widths[0].min(usize::from(area.width).saturating_sub(others).max(8));
    let (listed, rows) = (app.listed(), usize::from(area.height.saturating_sub(1)));
    let at = listed.partition_point(|(index, _)| *index < app.selected);
    let first = at
        .saturating_sub(rows / 2)
        .min(listed.len().saturating_sub(rows));
    let headings = HEADINGS
        .iter()
        .zip(widths)
        .map(|(h, width)| cell(h, width, FAINT));
    let mut lines: Vec<Line> = vec![[Span::raw("   ")].into_iter().chain(headings).collect()];
    for (index, tool) in listed.iter().skip(first).take(rows) {
        let is_selected = *index == app.selected;
        let mut words = words(app, tool);
        words[0] += if app.editor.is_edited(tool) { "*" } else { "" };
        let mut line = Line::from(span(if is_selected { " > " } else { "   " }, KEY));
        for (column, (word, width)) in words.iter().zip(widths).enumerate() {
            let style = match column {
                _ if is_selected => SELECTED,
                0 if tool.enabled => PLAIN,
                0 => FAINT,
                _ => tone(word),
            };
            line.extend([cell(word, width - 1, style), span(" ", style)]);
        }
        lines.push(line);
    }
    let below = listed.len().saturating_sub(first + rows);
    for (row, arrow, more) in [(1, '↑', first), (rows, '↓', below)] {
        if let Some(line) = lines.get_mut(row).filter(|_| more > 0) {
            line.push_span(span(&format!(" {arrow}{more}"), FAINT));
        }
    }
    frame.render_widget(Paragraph::new(lines), area);
}

fn selected(frame: &mut Frame<'_>, app: &mut App, view: Option<&ToolView>, area: Rect) {
    let mut sheet = Sheet::new(area.width.saturating_sub(4));
    let block = match (dialogs::show(&mut sheet, app, view), view) {
        (Some(name), _) => {
            let asks = matches!(app.mode, Mode::Confirm(_));
            frame_for(title(&name)).border_style(if asks { CAREFUL } else { KEY })
        }
        (None, Some(view)) => {
            let tabs = details::tabs(view);
            let shown = tabs.iter().find(|(tab, _)| *tab == app.tab);
            let shown = shown.map_or(Tab::Overview, |(tab, _)| *tab);
            details::show(&mut sheet, app, view, shown);
            let names = tabs.iter().map(|(tab, name)| match *tab == shown {
                true => span(
                    &format!("[{name}]"),
                    KEY.remove_modifier(FAINT.add_modifier),
                ),
                false => span(&format!(" {name} "), FAINT),
            });
            frame_for(names.collect())
        }
        (None, None) => {
            let is_empty = app.editor.site().spec.tools.is_empty();
            let text = if is_empty {
                "The site has no tools."
            } else {
                "No tool matches the filter."
            };
            sheet.text(text, FAINT);
            frame_for(Line::default())
        }
    };
    pane(frame, app, area, block, sheet);
}

fn title(text: &str) -> Line<'static> {
    span(
        &format!(" {text} "),
        BOLD.remove_modifier(FAINT.add_modifier),
    )
    .into()
}

fn frame_for(title: Line<'static>) -> Block<'static> {
    Block::bordered()
        .border_type(BorderType::Rounded)
        .border_style(FAINT)
        .padding(Padding::horizontal(1))
        .title(title)
}

/// Draws the part of a sheet that is scrolled to, and says how much lies beyond it.
fn pane(frame: &mut Frame<'_>, app: &mut App, area: Rect, mut block: Block<'_>, sheet: Sheet) {
    app.page = block.inner(area).height.max(1).into();
    if let Some(focus) = sheet.focus {
        // A line of margin shows what is said about the line in focus.
        let (least, most) = (
            (focus + 2).saturating_sub(app.page),
            focus.saturating_sub(1),
        );
        app.scroll = app.scroll.min(most).max(least).min(focus);
    }
    app.scroll = app.scroll.min(sheet.lines.len().saturating_sub(app.page));
    let below = sheet.lines.len().saturating_sub(app.scroll + app.page);
    let more = match (below, sheet.focus) {
        (0, None) if app.scroll > 0 => " PgUp ".to_owned(),
        (0, _) => String::new(),
        (_, None) => format!(" PgDn: {} ", count(below, "more line")),
        (_, Some(_)) => format!(" ↓{below} "),
    };
    block = block.title_bottom(Line::from(more).right_aligned());
    let lines: Vec<Line> = (sheet.lines.into_iter().skip(app.scroll).take(app.page)).collect();
    frame.render_widget(Paragraph::new(lines).block(block), area);
}

/// The notice or the filter, then the key bar.
fn foot(app: &App, view: Option<&ToolView>, width: u16) -> Sheet {
    let mut sheet = Sheet::new(width);
    let filter = vec![span("Filter: ", FAINT)];
    match (&app.notice, &app.mode) {
        (_, Mode::Filter) => sheet.input(filter, &app.filter),
        (Some(notice), _) if notice.is_error => sheet.text(&format!("! {}", notice.text), BAD),
        (Some(notice), _) => sheet.text(&notice.text, GOOD),
        _ if app.filter.value().is_empty() => sheet.gap(),
        _ => sheet.hang(filter, vec![span(app.filter.value(), PLAIN)]),
    }
    sheet.lines.truncate(LONGEST_NOTICE);
    let mut bar = Sheet::new(width);
    help::key_bar(&mut bar, app, view);
    sheet.lines.extend(bar.lines);
    sheet
}

const HEADINGS: [&str; 5] = ["TOOL", "STATE", "EFFECT", "PROOF", "HEALTH"];
/// The pointer before a row, and the count of hidden rows after it.
const LIST_MARGINS: usize = 7;
const NARROWEST_DETAILS: u16 = 70;
const SMALLEST: (u16, u16) = (50, 16);
const LONGEST_NOTICE: usize = 5;
