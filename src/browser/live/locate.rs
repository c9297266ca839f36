//! From a target to the one element that it names, in whichever frame that is.

use std::time::{Duration, Instant};

use futures_util::future::join_all;
use serde::Deserialize;
use serde_json::json;
use url::Url;

use super::snapshot::{FRAME_PATIENCE, MOST_FRAMES};
use super::tab::{Frame, obstacle};
use super::{Selector, Tab};
use crate::outcome::failure::{Code, Failure};
use crate::policy::Cause;
use crate::spec::target::Target;

/// An element, as it was when it was found.
pub struct Found {
    pub(super) frame: Frame,
    pub facts: Facts,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Facts {
    pub(super) number: u64,
    /// Its role and its quoted name.
    pub label: String,
    /// How a recording names it.
    pub recorded: Target,
    pub kind: FieldKind,
    /// What requests that it sets off are taken for.
    #[serde(with = "CauseName")]
    pub cause: Cause,
    pub link: Option<Url>,
    pub is_password: bool,
    pub is_checked: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FieldKind {
    Line,
    Text,
    /// A date, a colour or a range, which the browser's own picker sets.
    Picker,
    /// A slider that the page draws.
    Slider,
    /// A checkbox, a radio button or a switch.
    Box,
    Select,
    File,
    Other,
}

#[derive(Deserialize)]
#[serde(remote = "Cause", rename_all = "lowercase")]
enum CauseName {
    Load,
    Search,
    Filter,
    Click,
    Other,
    Form,
    Unknown,
}

/// Tries again while an element may yet appear, or become usable.
pub struct Patience(Instant);

#[derive(Deserialize)]
struct Matches {
    rank: u8,
    /// Links to one address count as one.
    count: usize,
    elements: usize,
    shown: Vec<Candidate>,
}

#[derive(Deserialize)]
struct Candidate {
    number: u64,
    line: String,
}

impl Patience {
    pub fn begin() -> Self {
        Self::lasting(PATIENCE)
    }

    pub(super) fn lasting(time: Duration) -> Self {
        Self(Instant::now() + time)
    }

    /// Pauses before another try, or gives the failure back if none is worth making.
    pub async fn bear(&self, failure: Failure) -> Result<(), Failure> {
        let may_pass = matches!(failure.code, Code::TargetNotFound | Code::NotActionable);
        if !may_pass || Instant::now() > self.0 {
            return Err(failure);
        }
        tokio::time::sleep(POLL).await;
        Ok(())
    }
}

impl Found {
    /// A failure of this element, whose message then names it.
    pub(super) fn blame(&self, mut failure: Failure) -> Failure {
        if let Some(rest) = failure.message.strip_prefix("It ") {
            failure.message = format!("The {} {rest}", self.facts.label);
        }
        failure
    }
}

impl Tab {
    /// Waits for the element that a target names. Hidden ones count only if asked for.
    pub async fn wait_for(&self, target: &Selector, even_hidden: bool) -> Result<Found, Failure> {
        let patience = Patience::begin();
        loop {
            match self.locate(target, even_hidden).await {
                Ok(found) => return Ok(found),
                Err(failure) => patience.bear(failure).await?,
            }
        }
    }

    pub async fn locate(&self, target: &Selector, even_hidden: bool) -> Result<Found, Failure> {
        let is_ref = matches!(target, Selector::Ref { .. });
        let gone = || obstacle("stale", format!("{target} is not on the page."));
        let (frame, number) = match *target {
            Selector::Ref { frame, element } => (self.frame(frame).ok_or_else(gone)?, element),
            _ => self.only_match(target, even_hidden).await?,
        };
        match self.call(&frame, "factsOf", &[json!(number)]).await {
            Ok(facts) => Ok(Found { frame, facts }),
            // Its frame has gone.
            Err(failure) if failure.code == Code::BrowserFailed && is_ref => Err(gone()),
            Err(failure) if failure.code == Code::StaleRef && !is_ref => Err(missing(target)),
            Err(failure) => Err(failure),
        }
    }

    /// How many elements that are shown fit a target as well as any does. Each link counts.
    pub async fn count(&self, target: &Selector) -> Result<usize, Failure> {
        if let Selector::Ref { .. } = target {
            let condition = self.condition(target).await?;
            return Ok(condition.is_some_and(|one| one.is_shown).into());
        }
        let all = self.best_matches(target, false).await?;
        Ok(all.iter().map(|(_, matches)| matches.elements).sum())
    }

    async fn only_match(&self, target: &Selector, hidden: bool) -> Result<(Frame, u64), Failure> {
        let all = self.best_matches(target, hidden).await?;
        let count: usize = all.iter().map(|(_, matches)| matches.count).sum();
        match &all[..] {
            [] => Err(missing(target)),
            [(frame, matches)] if count == 1 => Ok((frame.clone(), matches.shown[0].number)),
            _ => {
                let shown = all.iter().flat_map(|(_, matches)| &matches.shown);
                let lines: Vec<&str> = shown.take(8).map(|one| one.line.as_str()).collect();
                Err(Failure::new(
                    Code::AmbiguousTarget,
                    format!("{target} matches {count} elements: {}", lines.join("; ")),
                    "Use the ref of the one that you mean.",
                ))
            }
        }
    }

    async fn best_matches(
        &self,
        target: &Selector,
        hidden: bool,
    ) -> Result<Vec<(Frame, Matches)>, Failure> {
        let arguments = [json!(target), json!(hidden)];
        let mut all: Vec<(Frame, Matches)> = Vec::new();
        let mut level = vec![self.top()];
        while !level.is_empty() && all.len() < MOST_FRAMES {
            let searches = level.iter().map(|frame| self.search(frame, &arguments));
            let searched = join_all(searches).await;
            for (frame, outcome) in std::mem::take(&mut level).into_iter().zip(searched) {
                match outcome {
                    Ok((matches, inner)) => {
                        all.push((frame, matches));
                        level.extend(inner);
                    }
                    Err(failure) if frame.number == 0 => return Err(failure),
                    Err(_) => {}
                }
            }
        }
        all.retain(|(_, matches)| matches.count > 0);
        let best = all.iter().map(|(_, matches)| matches.rank).min();
        all.retain(|(_, matches)| Some(matches.rank) == best);
        Ok(all)
    }

    /// A frame's matches, and the frames inside it.
    async fn search(
        &self,
        frame: &Frame,
        arguments: &[serde_json::Value],
    ) -> Result<(Matches, Vec<Frame>), Failure> {
        let search = async {
            let matches = self.call(frame, "matchingElements", arguments).await?;
            Ok((matches, self.frames_in(frame).await?))
        };
        match frame.number {
            0 => search.await,
            _ => (tokio::time::timeout(FRAME_PATIENCE, search).await)
                .unwrap_or(Err(crate::browser::Error::Hung.into())),
        }
    }
}

fn missing(target: &Selector) -> Failure {
    Failure::new(
        Code::TargetNotFound,
        format!("Nothing that is shown matches {target}."),
        "Look with browser_snapshot. A target is a ref (e12), a role and name (button \"Save\"), \
         text=..., testid=... or CSS.",
    )
}

const PATIENCE: Duration = Duration::from_secs(5);
const POLL: Duration = Duration::from_millis(60);
