//! A short instruction, matched with no model.

mod instruction;
mod matching;
mod phrase;
#[cfg(test)]
mod tests;

use serde::Deserialize;
use serde_json::json;

use super::Offer;
use crate::browser::live::{Click, Control, FieldKind};
use crate::outcome::failure::{Code, Failure};
use crate::serve::live::catalog::invalid;
use crate::serve::live::driver::Driver;
use crate::serve::live::forms::Typing;
use crate::serve::live::operation::Field;
use crate::serve::live::quoted;
use crate::serve::live::tools::Entry;
use crate::serve::live::turn::Turn;
use instruction::{Deed, Instruction};
use matching::Choice;

pub const OFFER: Offer = Offer {
    tools: &[Entry {
        name: "browser_act",
        actions: "act",
        arguments: "instruction! find postcondition request_id",
        only_reads: false,
        description: "Does one step that is said in words, with no snapshot needed: click the login button; click Edit in the Blue jug row; click the second Reply link; hover over Help; type \"ines\" into Username and press Enter; search for kilns; select Large from Size; check Remember me; clear Notes; press Escape; scroll down; go back. It matches words to the page's labels. If it is not sure, it does nothing and lists candidates with refs.",
    }],
    arguments: include_str!("arguments.json"),
};

#[derive(Deserialize)]
#[serde(
    tag = "action",
    rename_all = "snake_case",
    rename_all_fields = "camelCase"
)]
pub enum Operation {
    Act { instruction: String },
}

pub async fn perform(
    driver: &mut Driver,
    Operation::Act {
        instruction: sentence,
    }: &Operation,
    turn: &mut Turn,
) -> Result<Vec<String>, Failure> {
    let instruction = instruction::parse(sentence).map_err(|advice| {
        invalid(
            "The instruction was not understood, so nothing was done.",
            advice,
        )
    })?;
    match instruction {
        Instruction::Press(key) => driver.press(turn, &key, None).await?,
        Instruction::Scroll(direction) => driver.scroll(turn, None, Some(direction)).await?,
        Instruction::Travel(steps) => driver.travel(turn, steps).await?,
        Instruction::On(phrase, deed) => {
            let controls = driver.tab().controls().await?;
            match matching::choose(sentence, &phrase, &deed, &controls) {
                Choice::Sure(control) => act_on(driver, turn, control, &phrase, deed).await?,
                Choice::Unsure(candidates) => return Err(unsure(&phrase, &candidates)),
            }
        }
    }
    Ok(Vec::new())
}

/// Every deed is that of a core tool, which vets it.
async fn act_on(
    driver: &mut Driver,
    turn: &mut Turn,
    control: &Control,
    phrase: &str,
    deed: Deed,
) -> Result<(), Failure> {
    let target = control.selector();
    let field = |value| {
        [Field {
            target: target.clone(),
            value,
        }]
    };
    match deed {
        Deed::Pick if control.kind == FieldKind::Select => {
            let option = matching::option_named(phrase, control).unwrap_or(phrase);
            driver.choose(turn, &target, &[option.to_owned()]).await
        }
        Deed::Pick if control.kind == FieldKind::Box => {
            driver.fill(turn, &field(json!(true))).await
        }
        Deed::Click | Deed::Open | Deed::Pick | Deed::Named => {
            driver.click(turn, &target, &Click::default()).await
        }
        Deed::DoubleClick => driver.click(turn, &target, &Click::double()).await,
        Deed::RightClick => driver.click(turn, &target, &Click::right()).await,
        Deed::Hover => driver.hover(turn, &target).await,
        Deed::Reveal => driver.scroll(turn, Some(&target), None).await,
        Deed::Tick(is_on) => driver.fill(turn, &field(json!(is_on))).await,
        Deed::Set(value) => driver.fill(turn, &field(json!(value))).await,
        Deed::Choose(value) => driver.choose(turn, &target, &[value]).await,
        Deed::Type { text, submit } => {
            driver
                .type_text(
                    turn,
                    &target,
                    &text,
                    Typing {
                        submit,
                        slowly: false,
                    },
                )
                .await
        }
    }
}

fn unsure(phrase: &str, candidates: &[&Control]) -> Failure {
    if candidates.is_empty() {
        return Failure::new(
            Code::TargetNotFound,
            format!(
                "Nothing was done: no control that can take this fits {}.",
                quoted(phrase)
            ),
            "Look with browser_snapshot, and use the words that the page does, or a ref.",
        );
    }
    let line = |control: &&Control| {
        let has_twin = candidates
            .iter()
            .filter(|one| one.names.first() == control.names.first())
            .count()
            > 1;
        match has_twin && !control.quoted_beside.is_empty() {
            true => format!("{} in {}", control.head, control.quoted_beside),
            false => control.head.clone(),
        }
    };
    let lines: Vec<String> = candidates.iter().map(line).collect();
    Failure::new(
        Code::AmbiguousTarget,
        format!(
            "Nothing was done: {} could mean {}",
            quoted(phrase),
            lines.join("; ")
        ),
        format!(
            "If one of these is meant, say it again with its ref, as in: click {}.",
            candidates[0].selector()
        ),
    )
}
