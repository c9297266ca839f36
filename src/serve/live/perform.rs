//! Sends each operation on a page to the code that does it.

use std::time::Duration;

use url::Url;

use super::caps;
use super::catalog::invalid;
use super::driver::Driver;
use super::forms::Typing;
use super::operation::{Operation, Request};
use super::reading::Scope;
use super::turn::Turn;
use crate::outcome::failure::Failure;
use crate::policy::Cause;
use crate::text::wording::count;

/// Returns the lines of what was read, if anything was.
pub async fn perform(
    driver: &mut Driver,
    request: &Request,
    url: Option<Url>,
    turn: &mut Turn,
) -> Result<Vec<String>, Failure> {
    match &request.operation {
        Operation::Open { .. } => {}
        Operation::Back => driver.travel(turn, -1).await?,
        Operation::Forward => driver.travel(turn, 1).await?,
        Operation::Reload => driver.travel(turn, 0).await?,
        Operation::Click { target, how } => driver.click(turn, target, how).await?,
        Operation::Hover { target } => driver.hover(turn, target).await?,
        &Operation::Type {
            ref target,
            ref text,
            submit,
            slowly,
        } => {
            driver
                .type_text(turn, target, text, Typing { submit, slowly })
                .await?;
        }
        Operation::Fill { fields } => driver.fill(turn, fields).await?,
        Operation::Choose { target, values } => driver.choose(turn, target, values).await?,
        Operation::Press { key, target } => driver.press(turn, key, target.as_ref()).await?,
        Operation::Drag {
            start_target,
            end_target,
        } => driver.drag(turn, start_target, end_target).await?,
        Operation::Scroll { target, direction } => {
            driver.scroll(turn, target.as_ref(), *direction).await?
        }
        Operation::Upload { target, paths } => driver.upload(turn, target.as_ref(), paths).await?,
        Operation::Dialog {
            accept,
            prompt_text,
        } => driver.answer(turn, *accept, prompt_text.clone()).await?,
        Operation::Evaluate { function, target } => {
            driver.evaluate(turn, function, target.as_ref()).await?
        }
        Operation::Resize { width, height } => {
            if driver.browser.overrides().device.is_some() {
                let message = "An emulated device decides the size of the window.";
                return Err(invalid(
                    message,
                    "End that first with browser_emulate action=reset.",
                ));
            }
            driver.begin(turn, None, Cause::Other).await?;
            driver.tab().resize(*width, *height).await?;
            turn.said
                .push(format!("The window is {width} by {height}."));
        }
        Operation::Wait(wait) => turn.said.push(driver.wait(wait).await?),
        Operation::Screenshot {
            target,
            full_page,
            format,
        } => {
            let found = driver.optional(target.as_ref()).await?;
            let picture = driver
                .tab()
                .picture(found.as_ref(), *full_page, *format)
                .await?;
            let cut = if picture.is_cut {
                ", cut to the largest size"
            } else {
                ""
            };
            turn.said.push(format!(
                "A picture of {} by {}{cut}.",
                picture.width, picture.height
            ));
            turn.images.push((picture.base64, picture.mime));
        }
        &Operation::Snapshot {
            ref target,
            depth,
            urls,
            ..
        } => {
            let scope = Scope {
                target: target.as_ref(),
                depth,
                urls,
            };
            turn.shows_page = false;
            return driver.snapshot(scope, request.find.as_deref()).await;
        }
        Operation::Downloads => {
            let lines = driver.downloads(DOWNLOAD_WAIT).await;
            turn.said.push(count(lines.len(), "download"));
            return Ok(lines);
        }
        Operation::Console { level, all } => return Ok(driver.console(*level, *all)),
        Operation::Network {
            filter,
            assets,
            all,
        } => return driver.network(filter.as_deref(), *assets, *all),
        Operation::List => return Ok(driver.list_tabs().await),
        Operation::New { .. } => {
            driver.new_tab().await?;
            turn.said.push(format!(
                "Tab {} is new, and the current one.",
                driver.current
            ));
        }
        Operation::Select { index } => {
            driver.select(*index)?;
            driver.pane_mut().seen.1.clear();
            turn.shows_page = true;
        }
        Operation::Close { index } => {
            driver.close_tab(index.unwrap_or(driver.current)).await?;
            return Ok(driver.list_tabs().await);
        }
        Operation::Optional(operation) => return caps::perform(driver, operation, turn).await,
        Operation::Batch { .. }
        | Operation::Learn { .. }
        | Operation::Propose(_)
        | Operation::Quit => {}
    }
    if let Some(url) = url {
        driver.open(turn, url).await?;
    }
    Ok(Vec::new())
}

const DOWNLOAD_WAIT: Duration = Duration::from_secs(30);
