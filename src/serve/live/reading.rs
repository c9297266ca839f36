//! Reading a page: reports, snapshots, waiting and logs.

use std::time::{Duration, Instant};

use super::catalog::invalid;
use super::driver::Driver;
use super::operation::Wait;
use super::{quoted, shown_url, view};
use crate::browser::Purpose;
use crate::browser::live::{Level, Line, Selector};
use crate::outcome::failure::{Code, Failure};
use crate::secrets::redact;
use crate::text::wording::count;

/// Which part of a page a snapshot shows, and how.
pub struct Scope<'a> {
    pub target: Option<&'a Selector>,
    pub depth: Option<usize>,
    pub urls: bool,
}

impl Driver {
    /// The page's address and title, and then what is new on it since the last report.
    pub async fn report(&mut self, find: Option<&str>) -> Result<Vec<String>, Failure> {
        let (mut shown, url, lines) = self.read_page(None, false).await?;
        let documents = self.tab().page.documents();
        let (seen_documents, seen_url, seen) = &self.pane().seen;
        if let Some(wanted) = find {
            shown.extend(found(&lines, wanted)?);
        } else if (documents, &url) != (*seen_documents, seen_url) {
            shown.extend(view::arrival(seen, &lines));
        } else {
            let changes = view::changes(seen, &lines);
            // When little stayed, or much went, the page itself says more.
            let is_thinned =
                seen.len() > lines.len() + FEW && size(&view::arrival(seen, &lines)) < SMALL_PAGE;
            if changes.is_empty() {
                shown.push("Nothing on the page changed.".to_owned());
            } else if is_thinned || (changes.len() > FEW && changes.len() > lines.len()) {
                shown.push("The page now:".to_owned());
                shown.extend(view::arrival(seen, &lines));
            } else {
                shown.push("Changes (+ new, - gone, ~ new state):".to_owned());
                shown.extend(changes);
            }
        }
        self.pane_mut().seen = (documents, url, lines);
        Ok(shown)
    }

    pub async fn snapshot(
        &mut self,
        scope: Scope<'_>,
        find: Option<&str>,
    ) -> Result<Vec<String>, Failure> {
        let (mut shown, url, mut lines) = self.read_page(scope.target, scope.urls).await?;
        if scope.target.is_none() && !scope.urls && scope.depth.is_none() && find.is_none() {
            self.pane_mut().seen = (self.tab().page.documents(), url, lines.clone());
        }
        let all = lines.len();
        lines.retain(|line| scope.depth.is_none_or(|depth| line.depth < depth));
        shown.extend(match find {
            Some(wanted) => found(&lines, wanted)?,
            None => view::whole(&lines),
        });
        let deeper = all - lines.len();
        shown.extend((deeper > 0).then(|| format!("({} left out)", count(deeper, "deeper line"))));
        Ok(shown)
    }

    pub async fn wait(&self, wait: &Wait) -> Result<String, Failure> {
        let time = wait.time.map(Duration::from_secs_f64);
        let texts = [&wait.text, &wait.text_gone];
        if texts
            .into_iter()
            .flatten()
            .any(|text| text.trim().is_empty())
        {
            return Err(invalid(
                "The text to wait for is empty.",
                "Give some, or leave it out.",
            ));
        }
        if texts.iter().all(|text| text.is_none()) && wait.target.is_none() {
            let nothing = || {
                invalid(
                    "There is nothing to wait for.",
                    "Give text, textGone, target or time.",
                )
            };
            let time = time.ok_or_else(nothing)?;
            tokio::time::sleep(time).await;
            return Ok(format!("Waited {} s.", time.as_secs_f64()));
        }
        let time = time.unwrap_or(USUAL_WAIT);
        let deadline = Instant::now() + time;
        loop {
            match self.awaited(wait).await {
                Ok(Some(line)) => return Ok(line),
                // One document may be giving way to the next.
                Err(failure) if failure.code != Code::BrowserFailed || self.tab().has_crashed() => {
                    return Err(failure);
                }
                _ if Instant::now() < deadline => tokio::time::sleep(POLL).await,
                _ => {
                    let message = format!("It did not happen within {} s.", time.as_secs_f64());
                    let suggestion =
                        "Look with browser_snapshot, or wait again with a longer `time`.";
                    return Err(Failure::new(Code::Timeout, message, suggestion));
                }
            }
        }
    }

    pub fn console(&self, least: Option<Level>, all: bool) -> Vec<String> {
        let messages = self
            .window_state
            .console(least.unwrap_or(Level::Info), all)
            .into_iter();
        let line = |(level, text): (Level, String)| {
            format!(
                "{} {}",
                format!("{level:?}").to_lowercase(),
                serde_json::json!(text)
            )
        };
        headed("message", messages.map(line).collect())
    }

    pub fn network(
        &self,
        filter: Option<&str>,
        assets: bool,
        all: bool,
    ) -> Result<Vec<String>, Failure> {
        let filter = filter
            .map(|filter| view::pattern(&format!("/{filter}/")))
            .transpose()?;
        let mut lines = Vec::new();
        for one in self.gate.since(if all { 0 } else { self.pane().mark }) {
            let is_noise = one.purpose == Purpose::Asset && one.fate.is_fine() && !assets;
            // A filter that saw a secret would tell of it, a letter at a time.
            let url = redact(one.url.as_str()).to_string();
            if !is_noise && filter.as_ref().is_none_or(|filter| filter.is_match(&url)) {
                let (url, fate) = (shown_url(&url), one.fate.told());
                lines.push(format!("{} {url} => {fate}", one.method));
            }
        }
        Ok(headed("request", lines))
    }

    /// A line that says what was waited for, once it has happened.
    async fn awaited(&self, wait: &Wait) -> Result<Option<String>, Failure> {
        let mut news = Vec::new();
        if let Some(target) = &wait.target {
            match self.tab().locate(target, false).await {
                Ok(found) => news.push(format!("The {} is there.", found.facts.label)),
                Err(failure) if failure.code == Code::AmbiguousTarget => {
                    news.push(format!("{target} is there, more than once."))
                }
                Err(failure) if failure.code == Code::TargetNotFound => return Ok(None),
                Err(failure) => return Err(failure),
            }
        }
        if wait.text.is_some() || wait.text_gone.is_some() {
            let lines = self.tab().snapshot(None, false).await?;
            for (text, wanted, state) in [
                (&wait.text, true, "shown"),
                (&wait.text_gone, false, "gone"),
            ] {
                match text {
                    Some(text) if view::shows(&lines, text) != wanted => return Ok(None),
                    Some(text) => news.push(format!("{} is {state}.", quoted(text))),
                    None => {}
                }
            }
        }
        Ok(Some(news.join(" ")))
    }

    /// The lines that head a result, the page's address, and its snapshot.
    async fn read_page(
        &self,
        scope: Option<&Selector>,
        urls: bool,
    ) -> Result<(Vec<String>, String, Vec<Line>), Failure> {
        let scope = self.optional(scope).await?;
        let mut tries = 0;
        let (document, lines) = loop {
            let tab = self.tab();
            match tokio::try_join!(tab.document(), tab.snapshot(scope.as_ref(), urls)) {
                // One document may be giving way to the next.
                Err(failure) if failure.code == Code::BrowserFailed && tries < 3 => tries += 1,
                read => break read?,
            }
            tokio::time::sleep(POLL).await;
        };
        // The browser's own page, for an error that came with no body.
        if document.url.starts_with("chrome-error:") {
            let (url, _) = self.tab().heading().await?;
            return Ok((
                vec![format!("url: {}", shown_url(&url)), EMPTY.to_owned()],
                url,
                Vec::new(),
            ));
        }
        let mut head = vec![format!("url: {}", shown_url(&document.url))];
        head.extend(
            (!document.title.is_empty()).then(|| format!("title: {}", quoted(&document.title))),
        );
        head.extend(lines.is_empty().then(|| EMPTY.to_owned()));
        Ok((head, document.url, lines))
    }
}

fn found(lines: &[Line], wanted: &str) -> Result<Vec<String>, Failure> {
    let (hits, mut shown) = view::matches(lines, wanted)?;
    shown.insert(
        0,
        format!("{hits} of {} match:", count(lines.len(), "line")),
    );
    Ok(shown)
}

fn headed(noun: &str, mut lines: Vec<String>) -> Vec<String> {
    lines.insert(0, count(lines.len(), noun));
    lines
}

fn size(lines: &[String]) -> usize {
    lines.iter().map(String::len).sum()
}

const POLL: Duration = Duration::from_millis(80);
const USUAL_WAIT: Duration = Duration::from_secs(10);
const FEW: usize = 8;
const SMALL_PAGE: usize = 3_000;
const EMPTY: &str = "(nothing is shown)";
