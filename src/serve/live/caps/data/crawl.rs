//! A crawl: each page is loaded in a tab of its own, so the caller's tab stays as it is.

use std::time::Duration;

use serde::Deserialize;
use tokio::time::{Instant, timeout_at};
use url::Url;

use super::content::Content;
use super::frontier::{Frontier, Rules};
use crate::browser;
use crate::outcome::failure::{Code, Failure};
use crate::serve::live::driver::Driver;
use crate::serve::live::turn::Turn;
use crate::serve::live::{shown_url, view};
use crate::text::wording::count;

#[derive(Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Limits {
    max_pages: usize,
    max_depth: usize,
    include: Option<String>,
    exclude: Option<String>,
    characters: usize,
    /// In seconds.
    time: f64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            max_pages: 10,
            max_depth: 2,
            include: None,
            exclude: None,
            characters: 1_000,
            time: 30.0,
        }
    }
}

struct Crawl<'a> {
    limits: &'a Limits,
    frontier: Frontier,
    lines: Vec<String>,
    read: usize,
    failed: usize,
}

pub async fn crawl(
    driver: &mut Driver,
    limits: &Limits,
    turn: &mut Turn,
) -> Result<Vec<String>, Failure> {
    let deadline = Instant::now() + turn.time_left().min(Duration::from_secs_f64(limits.time));
    let rules = Rules {
        deepest: limits.max_depth,
        include: limits.include.as_deref().map(view::pattern).transpose()?,
        exclude: limits.exclude.as_deref().map(view::pattern).transpose()?,
    };
    let start = super::read(driver, None).await?;
    let _fence = driver.gate.fence.raise(start.url().origin());
    let frontier = Frontier::new(start.url(), rules);
    let mut crawl = Crawl {
        limits,
        frontier,
        lines: Vec::new(),
        read: 0,
        failed: 0,
    };
    crawl.take(&start.url().clone(), Ok((start, Vec::new())), 0);

    let ending = loop {
        let Some((url, depth)) = crawl.frontier.next() else {
            break "No link is left to follow.".to_owned();
        };
        if crawl.read + crawl.failed >= limits.max_pages {
            break "It stopped at maxPages.".to_owned();
        }
        let tabs = Tabs::of(driver);
        let visited = timeout_at(deadline, visit(driver, &url)).await;
        tabs.restore(driver).await?;
        match visited {
            Err(_) => break "It stopped when its time ran out.".to_owned(),
            Ok(Err(failure)) if matches!(failure.code, Code::RateLimited | Code::Blocked) => {
                break format!("It stopped: {failure}");
            }
            Ok(visited) => {
                crawl.frontier.strike(&url);
                match visited.transpose() {
                    Some(visited) => crawl.take(&url, visited, depth),
                    None => crawl.frontier.pass(url, "that robots.txt forbids"),
                }
            }
        }
    };
    turn.said.extend(crawl.summary(&ending));
    Ok(crawl.lines)
}

/// A page, and what there is to say about its loading.
type Visited = (Content, Vec<String>);

impl Crawl<'_> {
    fn take(&mut self, url: &Url, visited: Result<Visited, Failure>, depth: usize) {
        self.lines.push(String::new());
        let lines = visited
            .map_err(|failure| failure.message)
            .and_then(|(content, notes)| {
                self.frontier.arrive(content.url())?;
                self.frontier.offer(&content.links(), depth);
                let text = match self.limits.characters {
                    0 => Vec::new(),
                    most => content.markdown(most).map_err(|failure| failure.message)?,
                };
                Ok([content.heading(), notes, text].concat())
            });
        match lines {
            Ok(lines) => {
                self.read += 1;
                self.lines.extend(lines);
            }
            Err(reason) => {
                self.failed += 1;
                self.lines
                    .push(format!("not read: {} {reason}", shown_url(url.as_str())));
            }
        }
    }

    fn summary(&self, ending: &str) -> Vec<String> {
        let mut said = vec![format!("Read {}. {ending}", count(self.read, "page"))];
        if let Some((next, _)) = self.frontier.next() {
            let (left, next) = (self.frontier.left(), shown_url(next.as_str()));
            said.push(format!("Still to read: {left}, from {next}"));
        }
        let passed = self.frontier.passed().into_iter();
        let passed: Vec<String> = passed
            .map(|(why, links)| format!("{links} {why}"))
            .collect();
        said.extend(
            (!passed.is_empty()).then(|| format!("Links not followed: {}.", passed.join(", "))),
        );
        said
    }
}

/// None if robots.txt forbids it, which then costs no navigation.
async fn visit(driver: &mut Driver, url: &Url) -> Result<Option<Visited>, Failure> {
    match driver.egress.robots(url).await {
        Err(crate::egress::Error::Disallowed { .. }) => return Ok(None),
        allowed => allowed?,
    }
    let mut own = Turn::default();
    driver.new_tab().await?;
    driver.open(&mut own, url.clone()).await?;
    driver.await_effects(&mut own).await?;
    if driver.window_state.dialog().is_some() {
        return Err(browser::Error::Dialog.into());
    }
    if own.said.iter().any(|line| line == "status: 429") {
        let message = "The site asks for fewer requests.";
        return Err(Failure::new(Code::RateLimited, message, "Try again later."));
    }
    let content = super::read(driver, None)
        .await
        .map_err(|failure| match failure.code {
            Code::InvalidArguments => Failure {
                message: format!("It is not a web page. {}", own.said.join(" ")),
                ..failure
            },
            _ => failure,
        })?;
    Ok(Some((content, own.said)))
}

/// The tabs that were open before a visit.
struct Tabs {
    open: Vec<String>,
    current: String,
}

impl Tabs {
    fn of(driver: &Driver) -> Self {
        Self {
            open: driver.window_state.tabs(),
            current: driver.tab().id().to_owned(),
        }
    }

    /// Closes the visit's tab, and any that its page opened.
    async fn restore(&self, driver: &mut Driver) -> Result<(), Failure> {
        driver.follow_tabs(driver.gate.mark(), false).await?;
        for index in (0..driver.panes.len()).rev() {
            if !self
                .open
                .iter()
                .any(|id| id == driver.panes[index].tab.id())
            {
                driver.close_tab(index).await?;
            }
        }
        let current = driver
            .panes
            .iter()
            .position(|pane| pane.tab.id() == self.current);
        driver.select(current.unwrap_or(0))
    }
}
