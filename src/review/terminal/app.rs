//! What the terminal UI holds, and what its commands do. `keys` says which key gives which.

use std::collections::HashMap;

use serde_json::Value;
use tui_input::Input;

use super::prompt::{Prompt, as_typed};
use crate::replay::Arguments;
use crate::review::trial::OUTDATED;
use crate::review::{Edit, Editor, State, ToolView, Trial};
use crate::spec::{Effect, Tool};
use crate::store;
use crate::text::wording::count;

pub struct App {
    pub editor: Editor,
    pub mode: Mode,
    /// Help covers any mode, and leaves it as it was.
    pub shows_help: bool,
    /// The selected tool's place in the spec.
    pub selected: usize,
    pub tab: Tab,
    /// The first line shown of the details, or of help. Drawing keeps it within them.
    pub scroll: usize,
    /// How many lines of them were last drawn.
    pub page: usize,
    pub filter: Input,
    pub notice: Option<Notice>,
    /// The last live call of each tool, by its place in the spec.
    pub tried: HashMap<usize, Tried>,
    /// The call under way.
    pub calling: Option<Calling>,
    pub has_saved: bool,
}

pub enum Mode {
    Browse,
    Filter,
    /// With the row that is selected.
    Params(usize),
    Fields(usize),
    Prompt(Prompt),
    Try(Form),
    Confirm(Question),
}

pub enum Question {
    Enable,
    Accept,
    /// What to do with an agent's change.
    Change,
    Delete,
    /// A call that could change the site.
    Send(Form),
    Reload,
    Quit,
}

/// The arguments of a live call.
pub struct Form {
    pub inputs: Vec<(String, Input)>,
    pub row: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tab {
    Overview,
    Definition,
    Request,
    Result,
    Repair,
    Draft,
    Change,
}

pub struct Notice {
    pub text: String,
    pub is_error: bool,
}

pub struct Tried {
    pub arguments: Arguments,
    pub result: Value,
}

pub struct Calling {
    pub tool: usize,
    arguments: Arguments,
    /// It may change the site, so its answer is waited for.
    pub is_binding: bool,
}

/// What the event loop is to do.
pub enum Request {
    Quit,
    Call(Box<Trial>),
    Cancel,
}

impl App {
    pub fn new(editor: Editor) -> Self {
        Self {
            editor,
            mode: Mode::Browse,
            shows_help: false,
            selected: 0,
            tab: Tab::Overview,
            scroll: 0,
            page: 1,
            filter: Input::default(),
            notice: None,
            tried: HashMap::new(),
            calling: None,
            has_saved: false,
        }
    }

    /// The tools that match the filter, with their places in the spec.
    pub fn listed(&self) -> Vec<(usize, &Tool)> {
        let wanted = self.filter.value().to_lowercase();
        let matches = |(_, tool): &(usize, &Tool)| {
            let words = super::screen::words(self, tool);
            wanted.split_whitespace().all(|word| {
                let is_column = words[1..]
                    .iter()
                    .any(|column| column.split('+').any(|own| own == word));
                // As text, `on` and `read` would match nearly every tool.
                let text = format!("{} {}", tool.name, tool.description).to_lowercase();
                is_column
                    || (!["on", "off", "read", "write"].contains(&word) && text.contains(word))
            })
        };
        let tools = self.editor.site().spec.tools.iter().enumerate();
        tools.filter(matches).collect()
    }

    /// The selected tool, unless none is listed.
    pub fn view(&self) -> Option<ToolView> {
        let (_, tool) = (self.listed().into_iter()).find(|(at, _)| *at == self.selected)?;
        self.editor.view(&tool.name).ok()
    }

    /// Moves through the listed tools. With 0, it only makes sure that one of them is selected.
    pub fn select(&mut self, by: isize) {
        let listed: Vec<usize> = self.listed().iter().map(|(at, _)| *at).collect();
        let now = listed.partition_point(|at| *at < self.selected);
        let next = listed.get(moved(now, by, listed.len()));
        if let Some(next) = next.filter(|next| **next != self.selected) {
            (self.selected, self.scroll) = (*next, 0);
        }
    }

    pub fn say(&mut self, text: impl Into<String>) {
        let (text, is_error) = (text.into(), false);
        self.notice = Some(Notice { text, is_error });
    }

    pub fn refuse(&mut self, what: impl ToString, fix: &str) {
        let (text, is_error) = (format!("{} {fix}", what.to_string()), true);
        self.notice = Some(Notice { text, is_error });
    }

    pub fn apply(&mut self, edit: Edit) {
        let (summary, before) = (edit.summary(), self.editor.edits().len());
        if matches!(edit, Edit::Delete { .. }) && self.waits_for_answer() {
            return;
        }
        match self.editor.apply(edit.clone()) {
            Ok(()) if self.editor.edits().len() == before => {}
            Ok(()) => {
                self.forget_calls_outdated_by(&edit);
                self.say(format!("Not saved yet: {summary}."));
            }
            Err(problem) => self.refuse(problem.message, &problem.fix),
        }
    }

    pub fn toggle(&mut self, view: ToolView) {
        let (tool, confirmed) = (view.name, false);
        match (view.state, view.caution) {
            (State::On, _) => self.apply(Edit::Disable { tool }),
            (_, None) => self.apply(Edit::Enable { tool, confirmed }),
            (_, Some(_)) => self.mode = Mode::Confirm(Question::Enable),
        }
    }

    pub fn undo(&mut self) {
        let restores = matches!(self.editor.edits().last(), Some(Edit::Delete { .. }));
        if restores && self.waits_for_answer() {
            return;
        }
        let Some(edit) = self.editor.undo() else {
            return self.say("There is no unsaved edit to undo.");
        };
        self.forget_calls_outdated_by(&edit);
        let mut tools = self.editor.site().spec.tools.iter();
        if let Some(at) = tools.position(|tool| restores && tool.name == edit.tool()) {
            self.selected = at;
        }
        self.say(format!("Undone: {}.", edit.summary()));
    }

    /// Calls are kept by their tools' places, and hold the names of parameters and fields.
    fn forget_calls_outdated_by(&mut self, edit: &Edit) {
        match edit {
            Edit::Delete { .. } => (self.tried, self.calling) = (HashMap::new(), None),
            Edit::RenameParam { .. } | Edit::RenameField { .. } | Edit::AcceptChange { .. } => {
                let tools = &self.editor.site().spec.tools;
                self.tried.retain(|at, _| tools[*at].name != edit.tool());
            }
            _ => {}
        }
    }

    /// Whether all is saved now.
    pub fn save(&mut self) -> bool {
        if !self.editor.is_dirty() {
            self.say("There is nothing to save.");
            return true;
        }
        let edits = count(self.editor.edits().len(), "edit");
        match self.editor.save() {
            Ok(()) => {
                self.has_saved = true;
                self.say(format!("Saved {edits}. A running wma serve takes them up."));
                return true;
            }
            Err(store::Error::Changed(_)) => self.mode = Mode::Confirm(Question::Reload),
            Err(error) => self.refuse_file(&error),
        }
        false
    }

    /// Tools may change places, so no earlier call's result is kept.
    pub fn reload(&mut self) {
        if self.waits_for_answer() {
            return;
        }
        match self.editor.reload() {
            Ok(dropped) if dropped.is_empty() => {
                self.say("Loaded the file, with your edits on top. Look it over, then save.");
            }
            Ok(dropped) => self.refuse("Loaded the file.", &dropped.join(" ")),
            Err(error) => return self.refuse_file(&error),
        }
        self.tried.clear();
        self.calling = None;
    }

    fn refuse_file(&mut self, error: &store::Error) {
        let fix = match error {
            store::Error::Moved { .. } | store::Error::UnknownSite { .. } => {
                "Put it back, then save again.".to_owned()
            }
            _ => error.suggestion(),
        };
        self.refuse(error, &format!("{fix} Your edits are still here."));
    }

    /// A form with the last arguments that were tried, or else the examples.
    pub fn form(&self, view: &ToolView) -> Form {
        let tried = self.tried.get(&self.selected);
        let values = tried.map_or(&view.example, |tried| &tried.arguments);
        let offered = view.params.iter().filter(|param| param.offered);
        let inputs = offered.map(|param| {
            let text = values.get(&param.name).map(as_typed).unwrap_or_default();
            (param.name.clone(), Input::new(text))
        });
        Form {
            inputs: inputs.collect(),
            row: 0,
        }
    }

    pub fn call(&mut self, view: &ToolView, form: Form, confirmed: bool) -> Option<Request> {
        if self.waits_for_answer() {
            self.mode = Mode::Try(form);
            return None;
        }
        if self.editor.is_outdated().unwrap_or_default() {
            self.reload();
            let loaded = self.notice.take().map(|notice| notice.text);
            self.refuse(OUTDATED, &loaded.unwrap_or_default());
            return None;
        }
        let is_unapproved = view.caution.is_some() && view.state != State::On;
        if view.effect == Effect::Read && is_unapproved && !confirmed {
            self.mode = Mode::Confirm(Question::Send(form));
            return None;
        }
        let arguments = form.arguments();
        self.tried.remove(&self.selected);
        let trial = self.editor.trial(&view.name, arguments.clone(), confirmed);
        let trial = trial
            .map_err(|f| self.refuse(f.message, &f.suggestion))
            .ok()?;
        self.calling = Some(Calling {
            tool: self.selected,
            arguments,
            is_binding: confirmed,
        });
        (self.tab, self.scroll) = (Tab::Result, 0);
        Some(Request::Call(Box::new(trial)))
    }

    pub fn finish_call(&mut self, result: Value) {
        self.notice = None;
        self.editor.reread_health();
        if let Some(Calling {
            tool, arguments, ..
        }) = self.calling.take()
        {
            self.tried.insert(tool, Tried { arguments, result });
        }
    }

    /// Whether a call that may change the site is under way. If so, it says so.
    pub fn waits_for_answer(&mut self) -> bool {
        let waits = self.calling.as_ref().is_some_and(|call| call.is_binding);
        if waits {
            self.refuse("A request is on its way.", "Wait for its answer.");
        }
        waits
    }
}

impl Form {
    pub fn arguments(&self) -> Arguments {
        let given = self.inputs.iter().filter(|(_, i)| !i.value().is_empty());
        let pairs = given.map(|(name, input)| (name.clone(), input.value().into()));
        pairs.collect()
    }
}

/// A place among so many rows, after a move that stops at either end.
pub fn moved(row: usize, by: isize, rows: usize) -> usize {
    row.saturating_add_signed(by).min(rows.saturating_sub(1))
}
