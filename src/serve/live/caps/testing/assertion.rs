//! Claims about a page, which are checked until they hold or their time runs out.

use std::time::{Duration, Instant};

use regex::Regex;
use serde::Deserialize;

use crate::browser::live::{Condition, Selector};
use crate::outcome::failure::{Code, Failure};
use crate::secrets::redact;
use crate::serve::live::catalog::invalid;
use crate::serve::live::driver::Driver;
use crate::serve::live::{quoted, shown_url, view};
use crate::text::wording::count;
use crate::text::words::squeeze;

#[derive(Deserialize)]
pub struct Assertion {
    #[serde(flatten)]
    claim: Claim,
    /// In seconds.
    time: Option<f64>,
}

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
enum Claim {
    Text {
        target: Option<Selector>,
        expected: String,
    },
    NoText {
        target: Option<Selector>,
        expected: String,
    },
    Visible {
        target: Selector,
    },
    Hidden {
        target: Selector,
    },
    Enabled {
        target: Selector,
    },
    Disabled {
        target: Selector,
    },
    Checked {
        target: Selector,
    },
    Unchecked {
        target: Selector,
    },
    Focused {
        target: Selector,
    },
    Value {
        target: Selector,
        expected: String,
    },
    Count {
        target: Selector,
        count: usize,
    },
    Url {
        expected: String,
    },
    Title {
        expected: String,
    },
}

/// Whether a claim holds, and what was found.
type Verdict = (bool, String);

impl Assertion {
    pub async fn verify(&self, driver: &Driver, most: Duration) -> Result<String, Failure> {
        let time = self.time.map_or(USUAL_TIME, Duration::from_secs_f64);
        let deadline = Instant::now() + time.min(most);
        loop {
            let is_last = Instant::now() >= deadline;
            match self.claim.check(driver).await {
                Ok((true, found)) => return Ok(format!("Passed: {found}")),
                Ok((false, found)) if is_last => {
                    return Err(Failure::new(
                        Code::AssertionFailed,
                        format!("Expected {}, but {found}", self.claim.expectation()),
                        "Look with browser_snapshot, or allow a longer `time`.",
                    ));
                }
                // One document may be giving way to the next.
                Err(failure) if is_last || failure.code != Code::BrowserFailed => {
                    return Err(failure);
                }
                _ => tokio::time::sleep(POLL).await,
            }
        }
    }
}

impl Claim {
    async fn check(&self, driver: &Driver) -> Result<Verdict, Failure> {
        let tab = driver.tab();
        let matching = async |target: &Selector, holds: &(dyn Fn(usize) -> bool + Sync)| {
            let shown = tab.count(target).await?;
            Ok((
                holds(shown),
                format!("{target} matches {}.", count(shown, "shown element")),
            ))
        };
        match self {
            Self::Visible { target } => matching(target, &|shown| shown > 0).await,
            Self::Hidden { target } => matching(target, &|shown| shown == 0).await,
            Self::Count { target, count } => matching(target, &|shown| shown == *count).await,
            Self::Url { expected } => {
                let url = tab.heading().await?.0;
                let holds = holds(&url, expected)?.is_some();
                Ok((holds, format!("the URL is {}", shown_url(&url))))
            }
            Self::Title { expected } => {
                let title = tab.document().await?.title;
                Ok((
                    holds(&title, expected)?.is_some(),
                    format!("the title is {}.", quoted(&title)),
                ))
            }
            Self::Text {
                target: None,
                expected,
            }
            | Self::NoText {
                target: None,
                expected,
            } => {
                let lines = tab.snapshot(None, false).await?;
                let text: Vec<String> = lines.iter().map(view::said).collect();
                let found = holds(&squeeze(&text.join(" ")), expected)?;
                let is_wanted = matches!(self, Self::Text { .. });
                Ok(match found {
                    Some(found) => (is_wanted, format!("the page shows {}.", quoted(&found))),
                    None => (!is_wanted, "the page shows no such text.".to_owned()),
                })
            }
            Self::Text {
                target: Some(target),
                ..
            }
            | Self::NoText {
                target: Some(target),
                ..
            }
            | Self::Enabled { target }
            | Self::Disabled { target }
            | Self::Checked { target }
            | Self::Unchecked { target }
            | Self::Focused { target }
            | Self::Value { target, .. } => match tab.condition(target).await? {
                Some(element) => self.judge(&element),
                None => Ok((false, format!("nothing that is shown matches {target}."))),
            },
        }
    }

    fn judge(&self, element: &Condition) -> Result<Verdict, Failure> {
        let head = &element.head;
        let state = |is_wanted: bool, is: bool, [yes, no]: [&str; 2]| {
            (
                is == is_wanted,
                format!("{head} is {}.", if is { yes } else { no }),
            )
        };
        Ok(match self {
            Self::Text { expected, .. } | Self::NoText { expected, .. } => (
                holds(&element.text, expected)?.is_some() == matches!(self, Self::Text { .. }),
                format!("{head} shows {}.", quoted(&element.text)),
            ),
            Self::Value { expected, .. } => {
                let value = element.value.as_deref().ok_or_else(|| {
                    let message = format!("{head} has no value that can be read.");
                    invalid(
                        message,
                        "Name a field that is not a password, or use action=text.",
                    )
                })?;
                (
                    is_value(value, expected)?,
                    format!("{head} holds {}.", quoted(value)),
                )
            }
            Self::Checked { .. } | Self::Unchecked { .. } => {
                let is_checked = element.is_checked.ok_or_else(|| {
                    invalid(
                        format!("{head} cannot be checked."),
                        "Name a checkbox, a radio button or a switch.",
                    )
                })?;
                state(
                    matches!(self, Self::Checked { .. }),
                    is_checked,
                    ["checked", "not checked"],
                )
            }
            Self::Focused { .. } => state(true, element.is_focused, ["focused", "not focused"]),
            _ => state(
                matches!(self, Self::Enabled { .. }),
                element.is_enabled,
                ["enabled", "disabled"],
            ),
        })
    }

    fn expectation(&self) -> String {
        match self {
            Self::Text { expected, .. } => format!("the text {}", quoted(expected)),
            Self::NoText { expected, .. } => format!("no text {}", quoted(expected)),
            Self::Value { expected, .. } => format!("the value {}", quoted(expected)),
            Self::Url { expected } => format!("a URL with {}", quoted(expected)),
            Self::Title { expected } => format!("a title with {}", quoted(expected)),
            Self::Count { count: wanted, .. } => count(*wanted, "element"),
            Self::Visible { .. } => "it to be visible".to_owned(),
            Self::Hidden { .. } => "it to be hidden".to_owned(),
            Self::Enabled { .. } => "it to be enabled".to_owned(),
            Self::Disabled { .. } => "it to be disabled".to_owned(),
            Self::Checked { .. } => "it to be checked".to_owned(),
            Self::Unchecked { .. } => "it not to be checked".to_owned(),
            Self::Focused { .. } => "it to be focused".to_owned(),
        }
    }
}

/// The part of a text that fits. Secrets are taken out first, or guesses could spell one out.
fn holds(text: &str, expected: &str) -> Result<Option<String>, Failure> {
    let pattern: Regex = view::pattern(expected)?;
    let text = redact(text).to_string();
    Ok(pattern.find(&text).map(|found| found.as_str().to_owned()))
}

fn is_value(value: &str, expected: &str) -> Result<bool, Failure> {
    let is_regex = expected.len() > 2
        && expected.starts_with('/')
        && (expected.ends_with('/') || expected.ends_with("/i"));
    Ok(redact(value).to_string() == expected || (is_regex && holds(value, expected)?.is_some()))
}

const USUAL_TIME: Duration = Duration::from_secs(5);
const POLL: Duration = Duration::from_millis(80);
