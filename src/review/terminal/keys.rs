//! What each key does in each mode.

use ratatui::crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};
use tui_input::backend::crossterm::EventHandler;
use tui_input::{Input, InputRequest};

use super::app::{App, Form, Mode, Question, Request, Tab, moved};
use super::details::tabs;
use super::prompt::{Limit, Prompt, Subject};
use crate::review::{Edit, Narrow, State, ToolView};
use crate::spec::{Effect, ParamType};

impl App {
    pub fn handle(&mut self, event: &Event) -> Option<Request> {
        let request = match event {
            Event::Key(key) if key.kind != KeyEventKind::Release => self.press(*key),
            Event::Paste(text) => {
                let input = self.input()?;
                for c in crate::text::words::squeeze(text)
                    .chars()
                    .take(LONGEST_PASTE)
                {
                    input.handle(InputRequest::InsertChar(c));
                }
                None
            }
            _ => None,
        };
        self.select(0);
        if self.view().is_none() && matches!(self.mode, Mode::Params(_) | Mode::Fields(_)) {
            self.mode = Mode::Browse;
        }
        request
    }

    /// The text that is being typed, if any is.
    fn input(&mut self) -> Option<&mut Input> {
        match &mut self.mode {
            _ if self.shows_help => None,
            Mode::Filter => Some(&mut self.filter),
            Mode::Prompt(prompt) => Some(&mut prompt.input),
            Mode::Try(form) => form.inputs.get_mut(form.row).map(|(_, input)| input),
            _ => None,
        }
    }

    fn press(&mut self, key: KeyEvent) -> Option<Request> {
        self.notice = None;
        let typing = self.input();
        if typing.is_some_and(|input| input.handle_event(&Event::Key(key)).is_some()) {
            return None;
        }
        let code = match (key.code, key.modifiers.contains(KeyModifiers::CONTROL)) {
            (KeyCode::Char('c'), true) => return self.interrupt(),
            (KeyCode::Char('x'), true) => SEND,
            (KeyCode::Char(_), true) => return None,
            (KeyCode::Char('j'), _) => KeyCode::Down,
            (KeyCode::Char('k'), _) => KeyCode::Up,
            (code, _) => code,
        };
        let page = self.page.saturating_sub(1).max(1);
        match code {
            KeyCode::PageDown => self.scroll += page,
            KeyCode::PageUp => self.scroll = self.scroll.saturating_sub(page),
            KeyCode::Down if self.shows_help => self.scroll += 1,
            KeyCode::Up if self.shows_help => self.scroll = self.scroll.saturating_sub(1),
            _ if self.shows_help => (self.shows_help, self.scroll) = (false, 0),
            KeyCode::Char('?') | KeyCode::F(1) => (self.shows_help, self.scroll) = (true, 0),
            _ => return self.command(code),
        }
        None
    }

    /// Each mode falls back to browsing, unless its key says what comes next.
    fn command(&mut self, key: KeyCode) -> Option<Request> {
        let before = std::mem::discriminant(&self.mode);
        let mut request = None;
        match (std::mem::replace(&mut self.mode, Mode::Browse), self.view()) {
            (Mode::Filter, _) => self.in_filter(key),
            (Mode::Confirm(question), view) => request = self.answer(question, view, key),
            (Mode::Params(row), Some(view)) => self.in_params(row, &view, key),
            (Mode::Fields(row), Some(view)) => self.in_fields(row, &view, key),
            (Mode::Prompt(prompt), Some(view)) => self.in_prompt(prompt, &view, key),
            (Mode::Try(form), Some(view)) => request = self.in_form(form, &view, key),
            (_, view) => request = self.browse(view, key),
        }
        if std::mem::discriminant(&self.mode) != before {
            self.scroll = 0;
        }
        request
    }

    fn browse(&mut self, view: Option<ToolView>, key: KeyCode) -> Option<Request> {
        match key {
            KeyCode::Char('q') => return self.quit(),
            KeyCode::Char('/') => self.mode = Mode::Filter,
            KeyCode::Esc if self.calling.is_some() => {
                let cancels = !self.waits_for_answer();
                return self.calling.take_if(|_| cancels).map(|_| Request::Cancel);
            }
            KeyCode::Esc => self.filter.reset(),
            KeyCode::Char('u' | 's') => self.anywhere(key),
            _ if step(key) != 0 => self.select(step(key)),
            _ => return self.on_tool(view?, key),
        }
        None
    }

    fn on_tool(&mut self, view: ToolView, key: KeyCode) -> Option<Request> {
        let ask = |subject| Mode::Prompt(Prompt::new(subject, &view));
        match key {
            KeyCode::Char(' ') => self.toggle(view),
            KeyCode::Char('x') => self.apply(Edit::Disable { tool: view.name }),
            KeyCode::Char('r') => self.mode = ask(Subject::Name),
            KeyCode::Char('d') => self.mode = ask(Subject::Description),
            KeyCode::Char('p') if view.params.is_empty() => self.say("It has no parameters."),
            KeyCode::Char('p') => self.mode = Mode::Params(0),
            KeyCode::Char('f') if view.fields.is_empty() => self.say("It has no known fields."),
            KeyCode::Char('f') => self.mode = Mode::Fields(0),
            KeyCode::Char('a') if view.repair.is_some() => {
                self.mode = Mode::Confirm(Question::Accept);
            }
            KeyCode::Char('c') if view.change.is_some() => {
                self.mode = Mode::Confirm(Question::Change);
            }
            KeyCode::Char('D') | KeyCode::Delete => self.mode = Mode::Confirm(Question::Delete),
            KeyCode::Char('t') => match self.form(&view) {
                form if form.inputs.is_empty() && view.effect == Effect::Read => {
                    return self.call(&view, form, false);
                }
                form => self.mode = Mode::Try(form),
            },
            KeyCode::Tab | KeyCode::Right | KeyCode::BackTab | KeyCode::Left => {
                let tabs: Vec<Tab> = tabs(&view).into_iter().map(|(tab, _)| tab).collect();
                let now = tabs.iter().position(|tab| *tab == self.tab).unwrap_or(0);
                let goes_on = matches!(key, KeyCode::Tab | KeyCode::Right);
                let next = now + if goes_on { 1 } else { tabs.len() - 1 };
                (self.tab, self.scroll) = (tabs[next % tabs.len()], 0);
            }
            _ => {}
        }
        None
    }

    /// The keys of every mode in which nothing is typed or asked.
    fn anywhere(&mut self, key: KeyCode) {
        match key {
            KeyCode::Char('u') => self.undo(),
            KeyCode::Char('s') => drop(self.save()),
            KeyCode::Esc | KeyCode::Char('q') => self.mode = Mode::Browse,
            _ => {}
        }
    }

    fn in_filter(&mut self, key: KeyCode) {
        match key {
            KeyCode::Esc => self.filter.reset(),
            KeyCode::Enter => {}
            _ => {
                self.mode = Mode::Filter;
                self.select(step(key));
            }
        }
    }

    fn in_params(&mut self, row: usize, view: &ToolView, key: KeyCode) {
        let row = moved(row, step(key), view.params.len());
        let Some(param) = view.params.get(row) else {
            return;
        };
        self.mode = Mode::Params(row);
        let ask = |limit| Mode::Prompt(Prompt::new(Subject::Param(row, limit), view));
        let narrow = |to| Edit::Narrow {
            tool: view.name.clone(),
            param: param.name.clone(),
            to,
        };
        let is_number = matches!(param.kind, ParamType::Integer | ParamType::Number);
        match key {
            KeyCode::Char('f') => self.mode = ask(Limit::Fixed),
            KeyCode::Char('d') => self.mode = ask(Limit::Default),
            KeyCode::Char('c') => self.mode = ask(Limit::Choices),
            KeyCode::Char('r') if is_number => self.mode = ask(Limit::Range),
            KeyCode::Char('r') => self.refuse("Only a number has a range.", "Give it choices."),
            KeyCode::Char('n') => {
                self.mode = Mode::Prompt(Prompt::new(Subject::ParamName(row), view))
            }
            KeyCode::Char('h') => self.apply(narrow(Narrow::Hidden)),
            KeyCode::Char('x') => self.apply(narrow(Narrow::Open)),
            _ => self.anywhere(key),
        }
    }

    fn in_fields(&mut self, row: usize, view: &ToolView, key: KeyCode) {
        let row = moved(row, step(key), view.fields.len());
        self.mode = Mode::Fields(row);
        match (key, view.fields.get(row)) {
            (KeyCode::Char(' '), Some(field)) => self.apply(Edit::Field {
                tool: view.name.clone(),
                field: field.name.clone(),
                returned: !field.returned,
            }),
            (KeyCode::Char('n'), Some(_)) => {
                self.mode = Mode::Prompt(Prompt::new(Subject::FieldName(row), view));
            }
            (KeyCode::Enter, _) => self.mode = Mode::Browse,
            _ => self.anywhere(key),
        }
    }

    fn in_prompt(&mut self, prompt: Prompt, view: &ToolView, key: KeyCode) {
        self.mode = match prompt.subject {
            Subject::Param(row, _) | Subject::ParamName(row) => Mode::Params(row),
            Subject::FieldName(row) => Mode::Fields(row),
            Subject::Name | Subject::Description => Mode::Browse,
        };
        match (key, prompt.edit(&self.editor, view)) {
            (KeyCode::Esc, _) => {}
            (KeyCode::Enter, Ok(edit)) => self.apply(edit),
            _ => self.mode = Mode::Prompt(prompt),
        }
    }

    fn in_form(&mut self, mut form: Form, view: &ToolView, key: KeyCode) -> Option<Request> {
        let by = match key {
            KeyCode::Esc => return None,
            KeyCode::Enter => return self.call(view, form, false),
            SEND if self.waits_for_answer() => 0,
            SEND if view.effect == Effect::Write && view.state == State::On => {
                self.mode = Mode::Confirm(Question::Send(form));
                return None;
            }
            SEND if view.effect == Effect::Write => {
                self.refuse(
                    "It is not on, so it can only be a dry run.",
                    "Enable it first.",
                );
                0
            }
            KeyCode::Tab => 1,
            KeyCode::BackTab => -1,
            _ => step(key),
        };
        form.row = moved(form.row, by, form.inputs.len());
        self.mode = Mode::Try(form);
        None
    }

    /// Only the key that is named agrees: never Enter or space, which may have been held down.
    fn answer(&mut self, asked: Question, view: Option<ToolView>, key: KeyCode) -> Option<Request> {
        let (yes, confirmed) = (key == KeyCode::Char('y'), true);
        match (asked, view.map(|view| (view.name.clone(), view))) {
            (Question::Send(form), _) if is_no(key) => self.mode = Mode::Try(form),
            _ if is_no(key) => {}
            (Question::Enable, Some((tool, _))) if yes => {
                self.apply(Edit::Enable { tool, confirmed });
            }
            (Question::Accept, Some((tool, _))) if yes => self.apply(Edit::Repair { tool }),
            (Question::Change, Some((tool, _))) if yes => {
                self.apply(Edit::AcceptChange { tool, confirmed });
            }
            (Question::Change, Some((tool, _))) if key == KeyCode::Char('x') => {
                self.apply(Edit::DismissChange { tool });
            }
            (Question::Delete, Some((tool, _))) if yes => self.apply(Edit::Delete { tool }),
            (Question::Send(form), Some((_, view))) if yes => return self.call(&view, form, true),
            (Question::Reload, _) if yes => self.reload(),
            (Question::Quit, _) if key == KeyCode::Char('d') => return Some(Request::Quit),
            (Question::Quit, _) if key == KeyCode::Char('s') => {
                return self.save().then_some(Request::Quit);
            }
            (asked, _) => {
                self.scroll = self.scroll.saturating_add_signed(step(key).signum());
                self.mode = Mode::Confirm(asked);
            }
        }
        None
    }

    fn quit(&mut self) -> Option<Request> {
        if self.waits_for_answer() {
            return None;
        }
        self.mode = Mode::Confirm(Question::Quit);
        (!self.editor.is_dirty()).then_some(Request::Quit)
    }

    /// Ctrl+C asks as quitting does. A second one does not.
    fn interrupt(&mut self) -> Option<Request> {
        self.shows_help = false;
        match self.mode {
            Mode::Confirm(Question::Quit) => Some(Request::Quit),
            _ => self.quit(),
        }
    }
}

/// How many rows a key moves by.
fn step(key: KeyCode) -> isize {
    match key {
        KeyCode::Down => 1,
        KeyCode::Up => -1,
        KeyCode::End => isize::MAX,
        KeyCode::Home => isize::MIN,
        _ => 0,
    }
}

fn is_no(key: KeyCode) -> bool {
    matches!(key, KeyCode::Esc | KeyCode::Char('n' | 'q'))
}

/// Ctrl+X, by its control character.
const SEND: KeyCode = KeyCode::Char('\u{18}');
const LONGEST_PASTE: usize = 4096;
