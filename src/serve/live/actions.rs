//! Actions on a page: vetting each one, recording it, and giving its input.

use url::Url;

use super::catalog::invalid;
use super::driver::Driver;
use super::turn::{Acting, Turn};
use crate::browser::live::{Aim, Chord, Click, Direction, FieldKind, Found, Press, Selector};
use crate::browser::{self, After};
use crate::extract::barrier::Barrier;
use crate::outcome::failure::Failure;
use crate::policy::{Cause, Gesture};
use crate::recording::{Action, Step};
use crate::text::words::listed;

impl Driver {
    pub async fn open(&mut self, turn: &mut Turn, url: Url) -> Result<(), Failure> {
        let (label, destination) = ("", Some(&url));
        self.settings
            .actions
            .check(Gesture { label, destination })?;
        self.pane_mut().step = None;
        let action = Action::Open {
            url: url.clone(),
            label: String::new(),
        };
        self.start(turn, Some(action), Cause::Load, After::Load)?;
        let mark = self.gate.mark();
        match self.tab().page.open(&url).await {
            // A download, a refusal or an empty error: the gate knows which.
            Err(browser::Error::Load(why))
                if self.gate.mark() > mark && listed(EXPLAINED, &why) =>
            {
                Ok(())
            }
            opened => Ok(opened?),
        }
    }

    /// Goes so many pages forward, or back. Zero reloads.
    pub async fn travel(&mut self, turn: &mut Turn, steps: isize) -> Result<(), Failure> {
        let Some((visit, url)) = self.tab().visit(steps).await? else {
            return Err(invalid(
                "The tab's history has no such page.",
                "Open a URL instead.",
            ));
        };
        let (label, destination) = ("", Some(&url));
        self.settings
            .actions
            .check(Gesture { label, destination })?;
        self.pane_mut().step = None;
        let action = Action::Open {
            url,
            label: String::new(),
        };
        self.start(turn, Some(action), Cause::Load, After::Load)?;
        self.tab().travel((steps != 0).then_some(visit)).await
    }

    pub async fn click(
        &mut self,
        turn: &mut Turn,
        target: &Selector,
        how: &Click,
    ) -> Result<(), Failure> {
        let aim = self.tab().aim(target, true).await?;
        self.click_on(turn, &aim, how).await
    }

    pub async fn click_on(
        &mut self,
        turn: &mut Turn,
        aim: &Aim,
        how: &Click,
    ) -> Result<(), Failure> {
        self.vet(&aim.presses)?;
        let facts = &aim.found.facts;
        let action = match facts.link.clone() {
            Some(url) => Action::Open {
                url,
                label: facts.recorded.name.clone(),
            },
            None => Action::Click {
                target: facts.recorded.clone(),
            },
        };
        self.begin(turn, Some(action), facts.cause).await?;
        turn.said.push(format!("Clicked {}.", facts.label));
        self.tab().click(aim, how).await
    }

    pub async fn hover(&mut self, turn: &mut Turn, target: &Selector) -> Result<(), Failure> {
        self.tab().wait_for(target, false).await?;
        self.begin(turn, None, Cause::Unknown).await?;
        let aim = self.tab().aim(target, false).await?;
        turn.said
            .push(format!("The mouse is on {}.", aim.found.facts.label));
        Ok(())
    }

    pub async fn drag(
        &mut self,
        turn: &mut Turn,
        from: &Selector,
        to: &Selector,
    ) -> Result<(), Failure> {
        // A short drag is a click, and a drop on a bin deletes.
        let end = self.tab().aim(to, false).await?;
        self.vet(&end.presses)?;
        let start = self.tab().aim(from, true).await?;
        self.vet(&start.presses)?;
        self.begin(turn, None, Cause::Other).await?;
        let [dragged, onto] = [&start, &end].map(|aim| &aim.found.facts.label);
        turn.said.push(format!("Dragged {dragged} onto {onto}."));
        self.tab().drag(&start, &end.found).await
    }

    pub async fn press(
        &mut self,
        turn: &mut Turn,
        key: &Chord,
        on: Option<&Selector>,
    ) -> Result<(), Failure> {
        if let Some(target) = on {
            self.tab().focus(target, false).await?;
        }
        let (focused, presses) = self.tab().focused(key).await?;
        self.vet(&presses)?;
        let action = self.entering(&focused, key).await?;
        self.begin(turn, action, focused.facts.cause).await?;
        // The key may be part of a password.
        let shown = match focused.facts.is_password && key.key.chars().count() == 1 {
            true => "a key".to_owned(),
            false => key.to_string(),
        };
        turn.said
            .push(format!("Pressed {shown} in {}.", focused.facts.label));
        self.tab().press(key).await
    }

    pub async fn scroll(
        &mut self,
        turn: &mut Turn,
        at: Option<&Selector>,
        to: Option<Direction>,
    ) -> Result<(), Failure> {
        let found = self.optional(at).await?;
        self.begin(turn, Some(Action::Scroll), Cause::Filter)
            .await?;
        let percent = self.tab().scroll(found.as_ref(), to).await?;
        turn.said.push(format!("Scrolled to {percent}%."));
        Ok(())
    }

    pub async fn answer(
        &mut self,
        turn: &mut Turn,
        accept: bool,
        text: Option<String>,
    ) -> Result<(), Failure> {
        let Some(dialog) = self.window_state.dialog() else {
            return Err(invalid("No dialog is open.", "A result says when one is."));
        };
        if accept && dialog.kind != "alert" {
            let (label, destination) = (dialog.message.as_str(), None);
            self.settings
                .actions
                .check(Gesture { label, destination })?;
        }
        self.start(turn, None, Cause::Other, After::Input)?;
        let verb = if accept { "Accepted" } else { "Dismissed" };
        turn.said
            .push(format!("{verb} the {} dialog.", dialog.kind));
        Ok(self.window_state.answer(accept, text).await?)
    }

    pub async fn evaluate(
        &mut self,
        turn: &mut Turn,
        function: &str,
        on: Option<&Selector>,
    ) -> Result<(), Failure> {
        let found = self.optional(on).await?;
        self.begin(turn, None, Cause::Other).await?;
        let value = self.tab().evaluate(function, found.as_ref()).await?;
        let value = crate::secrets::redact(&value.to_string()).to_string();
        let shown = &value[..value.floor_char_boundary(LONGEST_VALUE)];
        let cut = if shown.len() < value.len() {
            format!("… (cut from {} bytes)", value.len())
        } else {
            String::new()
        };
        turn.said.push(format!("result: {shown}{cut}"));
        Ok(())
    }

    pub async fn optional(&self, target: Option<&Selector>) -> Result<Option<Found>, Failure> {
        match target {
            Some(target) => self.tab().wait_for(target, false).await.map(Some),
            None => Ok(None),
        }
    }

    /// Applies the action policy to every reading of a press.
    pub fn vet(&self, presses: &[Press]) -> Result<(), Failure> {
        let check = |press: &Press| self.settings.actions.check(press.gesture());
        presses.iter().try_for_each(check)
    }

    /// Everything that comes between vetting an action in a page and giving its input.
    pub async fn begin(
        &mut self,
        turn: &mut Turn,
        action: Option<Action>,
        cause: Cause,
    ) -> Result<(), Failure> {
        if self.pane().barrier == Some(Barrier::BotCheck) {
            return Err(Barrier::BotCheck.into());
        }
        self.tab().begin().await?;
        self.start(turn, action, cause, After::Input)
    }

    fn start(
        &mut self,
        turn: &mut Turn,
        action: Option<Action>,
        cause: Cause,
        after: After,
    ) -> Result<(), Failure> {
        turn.commit()?;
        let documents = self.tab().page.documents();
        let pane = self.pane_mut();
        if cause == Cause::Form {
            pane.form_in = Some(documents);
        }
        // A form may save itself at any time, until its page is left.
        let is_in_form =
            pane.form_in == Some(documents) && !matches!(action, Some(Action::Open { .. }));
        self.gate
            .screen
            .expect(if is_in_form { Cause::Form } else { cause });

        let is_full = |tape: &crate::capture::Tape| {
            tape.recording.steps.len() >= MOST_STEPS || tape.exchanges() >= MOST_EXCHANGES
        };
        if is_full(&self.gate.recorder().tape()) {
            self.forget_steps();
        }
        let recorder = self.gate.recorder();
        let mut tape = recorder.tape();
        tape.step = action.map(|action| {
            let (after, page) = (self.pane().step, None);
            tape.recording.steps.push(Step {
                after,
                action,
                page,
            });
            tape.recording.steps.len() - 1
        });
        self.pane_mut().step = tape.step.or(self.pane().step);
        let mark = turn.acting.map_or(self.gate.mark(), |earlier| earlier.mark);
        turn.acting = Some(Acting {
            after,
            mark,
            step: tape.step,
            documents,
        });
        turn.shows_page = true;
        Ok(())
    }

    fn forget_steps(&mut self) {
        self.gate.rewind();
        self.panes.iter_mut().for_each(|pane| pane.step = None);
    }

    /// How a recording tells of a key: Enter sends a field's text, or clicks a control.
    async fn entering(&self, focused: &Found, key: &Chord) -> Result<Option<Action>, Failure> {
        let (facts, target) = (&focused.facts, focused.facts.recorded.clone());
        if key.key != "Enter" || facts.is_password {
            return Ok(None);
        }
        if facts.kind != FieldKind::Line {
            return Ok(Some(Action::Click { target }));
        }
        let held = self.tab().holding(focused).await?;
        Ok(held.map(|held| Action::Type {
            target,
            text: held.value,
            submit: true,
        }))
    }
}

const EXPLAINED: &str =
    "net::ERR_ABORTED net::ERR_HTTP_RESPONSE_CODE_FAILURE net::ERR_INVALID_AUTH_CREDENTIALS";
const LONGEST_VALUE: usize = 6_000;
/// A recording that has grown to this is dropped, and a new one begins.
const MOST_STEPS: usize = 150;
const MOST_EXCHANGES: usize = 10_000;
