//! Taking one of a tool's page steps.

use std::time::{Duration, Instant};

use crate::browser::{After, Element, Key, Page};
use crate::extract::{dom, walls};
use crate::outcome::failure::{Code, Failure};
use crate::policy::{AllowedActions, risky_control};
use crate::spec::target::Target;
use crate::spec::{Effect, PageStep};
use crate::text::wording::{LONGEST_WORD, clip};

/// Takes a step, and waits for its effects.
pub async fn take(
    page: &Page,
    step: &PageStep,
    effect: Effect,
    allowed: &AllowedActions,
) -> Result<(), Failure> {
    match step {
        PageStep::Click { target } => {
            // Another button in the same place would give other data, with no sign of it.
            let element = wait_for(page, target, |element| !element.renamed).await?;
            let is_allowed_kind = vet(page, &element, effect, allowed).await?;
            if let Some(why) =
                risky_control(&element.name).filter(|_| effect == Effect::Read && !is_allowed_kind)
            {
                return Err(Failure::new(
                    Code::Refused,
                    format!("A read tool may not click {}: {why}.", named(target)),
                    "If the tool is meant to write, set its `effect` to `write` in the spec.",
                ));
            }
            page.click(&element).await?;
        }
        PageStep::Type {
            target,
            text,
            submit,
        } => {
            let field = wait_for(page, target, |_| true).await?;
            page.fill(&field, text).await?;
            page.settle(After::Typing).await?;
            if !submit {
                return Ok(());
            }
            vet(
                page,
                &wait_for(page, target, |_| true).await?,
                effect,
                allowed,
            )
            .await?;
            page.press(Key::Enter).await?;
        }
        PageStep::Choose { target, option } => {
            let select = wait_for(page, target, |_| true).await?;
            if !page.choose(&select, option).await? {
                let option = clip(option, LONGEST_WORD);
                return Err(Failure::new(
                    Code::InvalidArguments,
                    format!("The page has no option {option:?} in {}.", named(target)),
                    "Use one of the values that the tool's schema shows.",
                ));
            }
        }
    }
    page.settle(After::Input).await?;
    if let Some(popup) = page.popup() {
        page.open(&popup).await?;
        page.settle(After::Load).await?;
    }
    Ok(())
}

/// Applies the action policy, except to a write, which the user has enabled. True for a gesture of
/// a restricted kind that passes.
async fn vet(
    page: &Page,
    element: &Element,
    effect: Effect,
    allowed: &AllowedActions,
) -> Result<bool, Failure> {
    let stakes = page.stakes(element).await?;
    if effect == Effect::Read {
        allowed.check(stakes.gesture())?;
    }
    Ok(stakes.gesture().kind().is_some())
}

async fn wait_for(
    page: &Page,
    target: &Target,
    fits: impl Fn(&Element) -> bool,
) -> Result<Element, Failure> {
    let deadline = Instant::now() + PATIENCE;
    while Instant::now() < deadline {
        match page.find(target).await {
            Ok(Some(element)) if fits(&element) => return Ok(element),
            Err(error) if error.is_fatal() => return Err(error.into()),
            _ => tokio::time::sleep(POLL).await,
        }
    }
    let state = page.state().await?;
    let wall = walls::in_page(&dom::parse(&state.html)?, &state.url);
    Err(wall.unwrap_or_else(|| {
        Failure::new(
            Code::Drifted,
            format!("The page no longer has {}.", named(target)),
            "The site may have changed: capture it again.",
        )
    }))
}

fn named(target: &Target) -> String {
    let [role, name] = [&target.role, &target.name].map(|text| clip(text, LONGEST_WORD));
    format!("the {role} {name:?}")
}

const PATIENCE: Duration = Duration::from_secs(4);
const POLL: Duration = Duration::from_millis(100);
