//! Lines of styled text, wrapped to a width. All text reaches the screen through [`span`], so it
//! holds no secret and cannot steer the terminal.

use ratatui::style::{Color, Modifier, Style};
use ratatui::text::{Line, Span};
use tui_input::Input;
use unicode_width::UnicodeWidthStr;

use crate::secrets::redact;
use crate::text::wording::visible;

/// The terminal's own sixteen colours, which suit its theme. No meaning rests on one alone.
pub const PLAIN: Style = Style::new();
pub const BOLD: Style = PLAIN.add_modifier(Modifier::BOLD);
pub const FAINT: Style = PLAIN.add_modifier(Modifier::DIM);
pub const KEY: Style = BOLD.fg(Color::Cyan);
pub const ACCENT: Style = PLAIN.fg(Color::Cyan);
pub const GOOD: Style = PLAIN.fg(Color::Green);
pub const CAREFUL: Style = PLAIN.fg(Color::Yellow);
pub const BAD: Style = PLAIN.fg(Color::Red);
pub const SELECTED: Style = PLAIN.add_modifier(Modifier::REVERSED);

pub struct Sheet {
    pub lines: Vec<Line<'static>>,
    pub width: usize,
    /// The line that must be in view.
    pub focus: Option<usize>,
}

impl Sheet {
    pub fn new(width: u16) -> Self {
        Self {
            lines: Vec::new(),
            width: width.into(),
            focus: None,
        }
    }

    pub fn gap(&mut self) {
        self.lines.push(Line::default());
    }

    pub fn text(&mut self, text: &str, style: Style) {
        self.hang(vec![], vec![span(text, style)]);
    }

    /// Lines whose indentation matters. What is wrapped goes a little further in.
    pub fn code(&mut self, text: &str, style: impl Fn(&str) -> Style) {
        for line in text.lines() {
            let (first, rest) = (self.lines.len(), line.trim_start_matches(' '));
            let indent = (line.len() - rest.len()).min(self.width / 2);
            let rows = wrap(
                &[span(rest, style(line))],
                self.width.saturating_sub(indent + 2),
            );
            for row in rows {
                let indent = indent + if self.lines.len() == first { 0 } else { 2 };
                self.push(vec![Span::raw(" ".repeat(indent))], row);
            }
        }
    }

    /// Text beside a lead, and below it a margin as wide.
    pub fn hang(&mut self, mut lead: Vec<Span<'static>>, text: Vec<Span<'static>>) {
        let margin: usize = lead.iter().map(Span::width).sum();
        for row in wrap(&text, self.width.saturating_sub(margin)) {
            let blank = vec![Span::raw(" ".repeat(margin))];
            self.push(std::mem::replace(&mut lead, blank), row);
        }
    }

    /// Text that is being typed, with its cursor.
    pub fn input(&mut self, lead: Vec<Span<'static>>, input: &Input) {
        let mut chars = input.value().chars();
        let before: String = chars.by_ref().take(input.cursor()).collect();
        let under = chars.next().unwrap_or(' ').to_string();
        let cursor = span(&under, SELECTED);
        self.hang(
            lead,
            vec![span(&before, PLAIN), cursor, span(chars.as_str(), PLAIN)],
        );
        let has_cursor = |line: &Line| line.spans.iter().any(|span| span.style == SELECTED);
        self.focus = self.lines.iter().rposition(has_cursor);
    }

    pub fn push(&mut self, lead: Vec<Span<'static>>, rest: Vec<Span<'static>>) {
        self.lines.push([lead, rest].concat().into());
    }
}

pub fn span(text: &str, style: Style) -> Span<'static> {
    Span::styled(visible(&redact(text).to_string()), style)
}

/// Text padded, or cut with an ellipsis, to so many columns.
pub fn cell(text: &str, width: usize, style: Style) -> Span<'static> {
    let whole = span(text, style);
    let mut text = whole.content.to_string();
    if whole.width() > width {
        let mut used = 0;
        let letters = whole.styled_graphemes(PLAIN).map(|letter| letter.symbol);
        let kept = letters.take_while(|letter| {
            used += letter.width();
            used < width
        });
        text = kept.chain((width > 0).then_some("…")).collect();
    }
    let padding = " ".repeat(width.saturating_sub(text.width()));
    Span::styled(text + &padding, style)
}

/// Breaks after a space, or else after the punctuation of an address, or else anywhere.
fn wrap(text: &[Span<'_>], width: usize) -> Vec<Vec<Span<'static>>> {
    let letters: Vec<_> = text
        .iter()
        .flat_map(|s| s.styled_graphemes(PLAIN))
        .collect();
    let (mut rows, mut rest) = (Vec::new(), &letters[..]);
    while !rest.is_empty() || rows.is_empty() {
        let mut used = 0;
        let fitting = rest.iter().take_while(|letter| {
            used += letter.symbol.width();
            used <= width
        });
        let mut end = fitting.count().max(1).min(rest.len());
        if end < rest.len() {
            let after = |marks: &str| {
                let found = rest[..end].iter().rposition(|l| marks.contains(l.symbol));
                found.map(|at| at + 1).filter(|at| *at > end / 2)
            };
            end = after(" ").or(after("&?/,")).unwrap_or(end);
        }
        let runs = rest[..end].chunk_by(|a, b| a.style == b.style);
        let run = |run: &[ratatui::text::StyledGrapheme<'_>]| {
            Span::styled(
                run.iter().map(|l| l.symbol).collect::<String>(),
                run[0].style,
            )
        };
        rows.push(runs.map(run).collect());
        rest = &rest[end..];
    }
    rows
}
