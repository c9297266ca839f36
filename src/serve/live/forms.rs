//! Setting fields of every kind, and checking what they then hold.

use serde_json::Value;

use super::catalog::invalid;
use super::driver::Driver;
use super::files::uploadable;
use super::operation::Field;
use super::quoted;
use super::turn::Turn;
use crate::browser::After;
use crate::browser::live::{Chord, Click, FieldKind, Found, Selector};
use crate::outcome::failure::{Code, Failure};
use crate::policy::Cause;
use crate::recording::Action;
use crate::secrets::{Secret, hide};
use crate::text::wording::count;

/// How text is typed.
#[derive(Clone, Copy, Default)]
pub struct Typing {
    pub submit: bool,
    pub slowly: bool,
}

impl Driver {
    pub async fn type_text(
        &mut self,
        turn: &mut Turn,
        target: &Selector,
        text: &str,
        how: Typing,
    ) -> Result<(), Failure> {
        if how.slowly && text.chars().count() > LONGEST_SLOW {
            let message = format!("At most {LONGEST_SLOW} characters can be typed key by key.");
            return Err(invalid(message, "Leave out `slowly`."));
        }
        let facts = self.tab().wait_for(target, false).await?.facts;
        if !matches!(
            facts.kind,
            FieldKind::Line | FieldKind::Text | FieldKind::Picker | FieldKind::Slider
        ) {
            let message = format!("The {} takes no text.", facts.label);
            return Err(invalid(
                message,
                "Click it, or choose one of its options, or type in a text field.",
            ));
        }
        let field = self.tab().focus(target, true).await?;
        let (facts, enter) = (&field.facts, Chord::named("Enter"));
        // In a field of one line, a line break would act as Enter.
        let text = match facts.kind {
            FieldKind::Text => text.replace("\r\n", "\n"),
            _ => text.replace(char::is_control, " "),
        };
        // A page may put it in its URL, or show it back.
        if let Some(password) = Secret::new(&text).filter(|_| facts.is_password) {
            hide(&password);
        }
        let action = Action::Type {
            target: facts.recorded.clone(),
            text: if facts.is_password {
                String::new()
            } else {
                text.clone()
            },
            submit: how.submit,
        };
        self.begin(turn, Some(action), facts.cause).await?;
        match facts.kind {
            FieldKind::Picker => self.tab().set_picked(&field, &text).await?,
            FieldKind::Slider => self.slide(&field, &text).await?,
            _ => self.tab().write(&text, how.slowly).await?,
        }
        let held = self.tab().holding(&field).await?;
        turn.said
            .push(checked(&field, &text, held.map(|held| held.value))?);
        if !how.submit {
            if let Some(acting) = &mut turn.acting {
                acting.after = After::Typing;
            }
            return Ok(());
        }
        // Only now, since typing often enables or renames the button.
        let (_, presses) = self.tab().focused(&enter).await?;
        self.vet(&presses)?;
        turn.said.push("Pressed Enter.".to_owned());
        self.tab().press(&enter).await
    }

    pub async fn fill(&mut self, turn: &mut Turn, fields: &[Field]) -> Result<(), Failure> {
        for Field { target, value } in fields {
            let text = |value: &Value| value.as_str().map_or(value.to_string(), str::to_owned);
            let found = self.found_even_hidden(target).await?;
            match (found.facts.kind, value) {
                (FieldKind::Box, _) => self.tick(turn, target, &found, &text(value)).await?,
                (FieldKind::Select, Value::Array(all)) => {
                    self.choose(turn, target, &all.iter().map(text).collect::<Vec<_>>())
                        .await?;
                }
                (FieldKind::Select | FieldKind::Other, _) => {
                    self.choose(turn, target, &[text(value)]).await?
                }
                _ => {
                    self.type_text(turn, target, &text(value), Typing::default())
                        .await?
                }
            }
        }
        Ok(())
    }

    pub async fn choose(
        &mut self,
        turn: &mut Turn,
        target: &Selector,
        values: &[String],
    ) -> Result<(), Failure> {
        let select = self.found_even_hidden(target).await?;
        if select.facts.kind != FieldKind::Select {
            return self.choose_drawn(turn, target, values).await;
        }
        let options = self.tab().options(&select, values).await?;
        let action = options
            .first()
            .cloned()
            .map(|(value, label)| Action::Choose {
                target: select.facts.recorded.clone(),
                value,
                label,
            });
        self.begin(turn, action, select.facts.cause).await?;
        self.tab().choose(&select, values).await?;
        let labels: Vec<String> = options.into_iter().map(|(_, label)| label).collect();
        // A choice may load another page at once.
        let held = self.tab().holding(&select).await.ok().flatten();
        turn.said.push(checked(
            &select,
            &labels.join(", "),
            held.map(|held| held.value),
        )?);
        Ok(())
    }

    pub async fn upload(
        &mut self,
        turn: &mut Turn,
        target: Option<&Selector>,
        paths: &[String],
    ) -> Result<(), Failure> {
        let files = paths.iter().map(|path| uploadable(path, &self.settings));
        let files = files.collect::<Result<Vec<_>, _>>()?;
        let mut input = None;
        if let Some(target) = target {
            let found = self.found_even_hidden(target).await?;
            if found.facts.kind == FieldKind::File {
                input = Some(found);
            } else {
                self.click(turn, target, &Click::default()).await?;
                self.tab().page.settle(After::Input).await?;
            }
        }
        if input.is_none() && !self.window_state.asks_for_files() {
            let suggestion = "Give the file field, or the button that asks for files, as `target`.";
            return Err(invalid("The page has not asked for files.", suggestion));
        }
        self.begin(turn, None, Cause::Form).await?;
        self.tab().attach(input.as_ref(), &files).await?;
        turn.said
            .push(format!("Gave the page {}.", count(files.len(), "file")));
        Ok(())
    }

    /// Pages often hide a real `<select>` or file field behind one that they draw.
    async fn found_even_hidden(&self, target: &Selector) -> Result<Found, Failure> {
        match self.tab().locate(target, false).await {
            Err(failure) if failure.code == Code::TargetNotFound => {
                self.tab().wait_for(target, true).await
            }
            found => found,
        }
    }

    /// A list that the page draws is opened, and its option is clicked.
    async fn choose_drawn(
        &mut self,
        turn: &mut Turn,
        target: &Selector,
        values: &[String],
    ) -> Result<(), Failure> {
        for value in values {
            let option = Selector::Role("option".to_owned(), value.clone());
            if self.tab().locate(&option, false).await.is_err() {
                self.click(turn, target, &Click::default()).await?;
                self.tab().page.settle(After::Input).await?;
            }
            let option = match self.tab().locate(&option, false).await {
                Err(failure) if failure.code == Code::TargetNotFound => {
                    Selector::Text(value.clone())
                }
                _ => option,
            };
            self.click(turn, &option, &Click::default()).await?;
        }
        Ok(())
    }

    async fn tick(
        &mut self,
        turn: &mut Turn,
        target: &Selector,
        found: &Found,
        value: &str,
    ) -> Result<(), Failure> {
        let label = &found.facts.label;
        let wanted: bool = value.parse().map_err(|_| {
            invalid(
                format!("The {label} cannot be {}.", quoted(value)),
                "Give true or false.",
            )
        })?;
        if found.facts.is_checked != wanted {
            self.click(turn, target, &Click::default()).await?;
            turn.said.pop();
        }
        let actual = self
            .tab()
            .holding(found)
            .await?
            .map(|held| held.is_checked.to_string());
        turn.said.push(checked(found, &wanted.to_string(), actual)?);
        Ok(())
    }

    /// Steps a drawn slider with the arrow keys, until it reaches the value, passes it or stops.
    async fn slide(&self, slider: &Found, text: &str) -> Result<(), Failure> {
        let wanted: f64 = text
            .parse()
            .map_err(|_| invalid("A slider takes a number.", "Give one as `text`."))?;
        let mut last_gap = f64::INFINITY;
        for _ in 0..MOST_SLIDES {
            let held = self.tab().holding(slider).await?;
            let gap = held
                .and_then(|held| held.value.parse().ok())
                .map_or(0.0, |now: f64| wanted - now);
            if gap == 0.0 || gap.abs() >= last_gap {
                break;
            }
            last_gap = gap.abs();
            self.tab()
                .press(&Chord::named(if gap > 0.0 {
                    "ArrowRight"
                } else {
                    "ArrowLeft"
                }))
                .await?;
        }
        Ok(())
    }
}

/// What to say of a field that should hold `expected`. A mask may add or drop signs and spaces.
fn checked(field: &Found, expected: &str, actual: Option<String>) -> Result<String, Failure> {
    let (label, is_secret) = (&field.facts.label, field.facts.is_password);
    let shown = |text: &str| match is_secret {
        true => count(text.chars().count(), "character"),
        false => quoted(text),
    };
    let Some(actual) = actual else {
        return Ok(format!(
            "Set {label} to {}, and the page then removed it.",
            shown(expected)
        ));
    };
    let is_number = |text: &str| text.parse::<f64>().ok();
    let bare = |text: &str| {
        text.to_lowercase()
            .replace(|c: char| !c.is_alphanumeric(), "")
    };
    let is_alike = match (is_number(expected), is_number(&actual)) {
        _ if is_secret => false,
        (Some(expected), Some(actual)) => expected == actual,
        _ => bare(expected) == bare(&actual) && !actual.is_empty(),
    };
    if actual == expected {
        Ok(format!("Set {label} to {}.", shown(expected)))
    } else if is_alike {
        Ok(format!(
            "Set {label} to {}, which it shows as {}.",
            shown(expected),
            shown(&actual)
        ))
    } else {
        Err(Failure::new(
            Code::ValueMismatch,
            format!(
                "The {label} should hold {}, and holds {}.",
                shown(expected),
                shown(&actual)
            ),
            "Give a value in the form and range that the field takes, or type it with `slowly`.",
        ))
    }
}

const LONGEST_SLOW: usize = 1_000;
const MOST_SLIDES: usize = 1_000;
