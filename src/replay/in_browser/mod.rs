//! The two ways to replay that need a browser: a `fetch` from inside a page, and page steps.

mod gate;
mod steps;

use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use http::header::{CONTENT_TYPE, HeaderValue};
use tokio::sync::{MappedMutexGuard, Mutex, MutexGuard};
use url::Url;

use crate::browser::{self, After, Browser, Page, Remote};
use crate::egress::{self, Egress, Fetched, MOST_REDIRECTS, Outgoing, Proxy, follow_redirect};
use crate::outcome::failure::{Code, Failure};
use crate::policy::{AllowedActions, Cause};
use crate::spec::{Effect, PageStep};
use gate::ReplayGate;

/// A browser that starts on first use and stops when it has been idle. Calls take turns in it,
/// so that each request that it makes has one known cause.
pub struct InBrowser {
    egress: Egress,
    pub remote: Option<Remote>,
    running: Arc<Mutex<Option<Running>>>,
}

/// A page after its steps.
pub struct Rendered {
    pub page: Fetched,
    /// An answer that the page asked its site for in vain. It explains a page with no data.
    pub lacked: Option<Result<Fetched, egress::Error>>,
}

struct Running {
    /// The page that fetches were last made from, kept for the next one.
    host: Option<(Url, Page)>,
    browser: Browser,
    gate: Arc<ReplayGate>,
    _proxy: Proxy,
    used: Instant,
}

impl InBrowser {
    pub fn new(egress: Egress) -> Self {
        let running = Arc::default();
        Self {
            egress,
            remote: None,
            running,
        }
    }

    /// Sends a request from inside the page at `from`, and follows its redirects.
    pub async fn fetch(&self, from: &Url, mut request: Outgoing) -> Result<Fetched, Failure> {
        let mut running = self.turn().await?;
        let page = match running.host.take() {
            Some((url, page)) if url == *from && page.state().await.is_ok() => page,
            _ => self.load(&running, from).await?,
        };
        // From here on, only what the page has sent before counts as a read.
        running.gate.begin(Cause::Other, Effect::Read);
        for _ in 0..=MOST_REDIRECTS {
            self.egress.robots(&request.url).await?;
            self.egress.pace_request(&request.url).await;
            let answer = running.gate.await_answer(&request);
            page.fetch(&request).await?;
            let answer = answer.arrived().await?;
            match follow_redirect(&request, answer.status, &answer.headers)? {
                Some(next) => request = next,
                None => {
                    // A page that gets errors may hold a stale key, so it is loaded afresh.
                    running.host = (answer.status < 400).then(|| (from.clone(), page));
                    return Ok(answer);
                }
            }
        }
        let origin = request.url.origin().ascii_serialization();
        Err(egress::Error::RedirectLoop { origin }.into())
    }

    /// A cookie that the page of the last fetch would send to the URL.
    pub async fn cookie(&self, url: &Url, name: &str) -> Option<String> {
        let running = self.running.lock().await;
        let (_, page) = running.as_ref()?.host.as_ref()?;
        page.cookies(url).await.ok()?.remove(name)
    }

    /// Opens a URL in a new tab, takes the steps, and reads the page as it is then shown.
    pub async fn render(
        &self,
        url: &Url,
        steps: &[PageStep],
        effect: Effect,
        allowed: &AllowedActions,
    ) -> Result<Rendered, Failure> {
        let mut running = self.turn().await?;
        running.host = None;
        let page = self.load(&running, url).await?;
        let gate = &running.gate;
        for step in steps {
            if gate.document().transpose()?.is_some_and(is_error) {
                break;
            }
            let cause = match step {
                PageStep::Type { .. } => Cause::Search,
                PageStep::Click { .. } | PageStep::Choose { .. } => Cause::Filter,
            };
            gate.begin(cause, effect);
            let taken = steps::take(&page, step, effect, allowed).await;
            gate.begin(Cause::Other, Effect::Read);
            taken?;
        }
        let document = gate.document().transpose()?;
        let state = page.state().await?;
        let (status, mut headers) = document.map_or((200, Default::default()), |document| {
            (document.status, document.headers)
        });
        let html = HeaderValue::from_static("text/html; charset=utf-8");
        headers.insert(CONTENT_TYPE, html);
        Ok(Rendered {
            lacked: gate.lacked(&state.url, &words_of(url, steps)),
            page: Fetched {
                url: state.url,
                status,
                headers,
                body: state.html.into(),
            },
        })
    }

    async fn load(&self, running: &Running, url: &Url) -> Result<Page, Failure> {
        self.egress.robots(url).await?;
        let page = running.browser.page(&[]).await?;
        running.gate.forget();
        running.gate.begin(Cause::Load, Effect::Read);
        self.egress.pace_page(url).await;
        let opened = page.open(url).await;
        // The proxy knows better than the browser why a page did not come.
        let answered = running.gate.document().transpose()?;
        match (opened, answered) {
            (Err(browser::Error::Load(_)), None) if running.gate.held_a_document() => {
                return Err(Failure::new(
                    Code::Refused,
                    "The page was not opened, since its URL names an action.",
                    "Correct the tool's request in the spec.",
                ));
            }
            // For an error with no body, the browser shows a page of its own.
            (Err(browser::Error::Load(_)), Some(answer)) if answer.status >= 400 => {
                crate::extract::walls::by_status(&super::response(&answer), "")?;
            }
            (opened, _) => opened?,
        }
        page.settle(After::Load).await?;
        page.decline_consent(&running.gate.screen, url).await?;
        Ok(page)
    }

    async fn turn(&self) -> Result<MappedMutexGuard<'_, Running>, Failure> {
        let mut slot = self.running.lock().await;
        let mut running = match slot.take() {
            Some(running) if running.browser.is_running().await => running,
            _ => self.launch().await?,
        };
        running.used = Instant::now();
        tokio::spawn(stop_when_idle(Arc::downgrade(&self.running)));
        Ok(MutexGuard::map(slot, |slot| slot.insert(running)))
    }

    async fn launch(&self) -> Result<Running, Failure> {
        let gate = Arc::new(ReplayGate::new(self.egress.clone()));
        let proxy = Proxy::start(self.egress.clone(), gate.clone()).await?;
        Ok(Running {
            host: None,
            browser: match &self.remote {
                Some(remote) => Browser::reach(remote, &proxy, &gate.screen).await?,
                None => Browser::launch(&proxy, &gate.screen).await?,
            },
            gate,
            _proxy: proxy,
            used: Instant::now(),
        })
    }
}

/// What a tool's page was asked for.
fn words_of(url: &Url, steps: &[PageStep]) -> Vec<String> {
    let typed = steps.iter().filter_map(|step| match step {
        PageStep::Type { text, .. } => Some(text.clone()),
        PageStep::Click { .. } | PageStep::Choose { .. } => None,
    });
    let asked = url.query_pairs().map(|(_, value)| value.into_owned());
    typed.chain(asked).filter(|word| word.len() > 2).collect()
}

fn is_error(answer: Fetched) -> bool {
    answer.status >= 400
}

async fn stop_when_idle(running: Weak<Mutex<Option<Running>>>) {
    tokio::time::sleep(IDLE).await;
    if let Some(running) = running.upgrade() {
        let mut running = running.lock().await;
        running.take_if(|running| running.used.elapsed() >= IDLE);
    }
}

const IDLE: Duration = Duration::from_secs(120);
