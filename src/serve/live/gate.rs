//! The proxy's gate for the live browser: its bounds and its limit first, then a capture's rules.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use futures_util::future::BoxFuture;
use http::header::{CONTENT_TYPE, HeaderMap, LOCATION};
use url::{Position, Url};

use super::bounds::Bounds;
use super::fence::Fence;
use crate::browser::{Purpose, Screen, lock};
use crate::capture::Recorder;
use crate::egress::{self, Decision, Egress, Ending, Gate, Interest, Observer, Outgoing};
use crate::failure::{Code, Failure};
use crate::recording::Recording;

pub struct Keeper {
    pub screen: Arc<Screen>,
    pub fence: Fence,
    egress: Egress,
    bounds: Bounds,
    most_navigations: usize,
    recorder: Mutex<Arc<Recorder>>,
    log: Arc<Mutex<Log>>,
}

/// One request of a page.
#[derive(Clone)]
pub struct Passage {
    pub number: usize,
    pub method: String,
    pub url: Url,
    pub purpose: Purpose,
    pub fate: Fate,
}

#[derive(Clone)]
pub enum Fate {
    Waiting,
    Answered { status: u16, mime: Option<String> },
    Held,
    Failed(Failure),
}

#[derive(Default)]
struct Log {
    passages: VecDeque<Passage>,
    count: usize,
    navigations: usize,
    /// Where the last page redirected to. A request for that is the same navigation.
    next_hop: Option<Url>,
}

struct Logged {
    log: Arc<Mutex<Log>>,
    number: usize,
    /// The URL, if it is that of a tab's document.
    page: Option<Url>,
    inner: Option<Box<dyn Observer>>,
}

impl Keeper {
    pub fn new(egress: Egress, screen: Screen, bounds: Bounds, most_navigations: usize) -> Self {
        let screen = Arc::new(screen);
        Self {
            recorder: Mutex::new(blank(&screen)),
            screen,
            fence: Fence::default(),
            egress,
            bounds,
            most_navigations,
            log: Arc::default(),
        }
    }

    pub fn recorder(&self) -> Arc<Recorder> {
        Arc::clone(&lock(&self.recorder))
    }

    /// Begins a new recording.
    pub fn rewind(&self) {
        *lock(&self.recorder) = blank(&self.screen);
    }

    /// The number that the next request will get.
    pub fn mark(&self) -> usize {
        lock(&self.log).count
    }

    pub fn since(&self, mark: usize) -> Vec<Passage> {
        let log = lock(&self.log);
        log.passages
            .iter()
            .filter(|one| one.number >= mark)
            .cloned()
            .collect()
    }

    async fn admit(&self, request: &Outgoing) -> Decision {
        let Some(purpose) = self.screen.purpose(request) else {
            return Decision::Drop;
        };
        let number = lock(&self.log).add(request, purpose);
        let is_page = purpose == Purpose::Page;
        let admitted = self.bounds.admit(&request.url, is_page);
        let admitted = admitted.and_then(|()| Ok(is_page && self.count_navigation(&request.url)?));
        let failure = match admitted {
            Ok(is_new_page) => {
                if is_new_page {
                    self.egress.pace_page(&request.url).await;
                }
                match self.recorder().decide(request).await {
                    Decision::Forward {
                        headers,
                        observer: inner,
                    } => {
                        let log = Arc::clone(&self.log);
                        let page = is_page.then(|| request.url.clone());
                        let observer = Some(Box::new(Logged {
                            log,
                            number,
                            page,
                            inner,
                        }) as _);
                        return Decision::Forward { headers, observer };
                    }
                    Decision::Hold => {
                        lock(&self.log).settle(number, Fate::Held);
                        return Decision::Hold;
                    }
                    // The rules are cached, and only they can say what kind of failure it is.
                    Decision::Refuse(reason) => match self.egress.robots(&request.url).await {
                        Err(error) => error.into(),
                        Ok(()) => Failure::new(Code::Unreachable, reason, "Try again."),
                    },
                    Decision::Drop => {
                        let message = "The page made more requests than can be recorded.";
                        Failure::new(Code::Refused, message, "Try again.")
                    }
                }
            }
            Err(failure) => failure,
        };
        let reason = failure.to_string();
        lock(&self.log).settle(number, Fate::Failed(failure));
        // A tab whose next page is refused keeps the one that it has.
        if is_page {
            Decision::Hold
        } else {
            Decision::Refuse(reason)
        }
    }

    /// False for a later hop of a navigation that was counted.
    fn count_navigation(&self, url: &Url) -> Result<bool, Failure> {
        self.fence.admit(url)?;
        let mut log = lock(&self.log);
        if log
            .next_hop
            .take()
            .is_some_and(|hop| hop[..Position::AfterPath] == url[..Position::AfterPath])
        {
            return Ok(false);
        }
        if log.navigations >= self.most_navigations {
            return Err(Failure::new(
                Code::RateLimited,
                format!(
                    "The limit of {} navigations was reached.",
                    self.most_navigations
                ),
                "Closing the browser starts the count again. The user can raise it with --max-navigations.",
            ));
        }
        log.navigations += 1;
        Ok(true)
    }
}

impl Gate for Keeper {
    fn decide<'a>(&'a self, request: &'a Outgoing) -> BoxFuture<'a, Decision> {
        Box::pin(self.admit(request))
    }
}

impl Log {
    fn add(&mut self, request: &Outgoing, purpose: Purpose) -> usize {
        if self.passages.len() == MOST_PASSAGES {
            self.passages.pop_front();
        }
        self.passages.push_back(Passage {
            number: self.count,
            method: request.method.to_string(),
            url: request.url.clone(),
            purpose,
            fate: Fate::Waiting,
        });
        self.count += 1;
        self.count - 1
    }

    fn settle(&mut self, number: usize, fate: Fate) {
        if let Some(passage) = self.passages.iter_mut().rfind(|one| one.number == number) {
            passage.fate = fate;
        }
    }
}

impl Observer for Logged {
    fn failed(&mut self, error: &egress::Error) {
        lock(&self.log).settle(self.number, Fate::Failed(error.clone().into()));
        if let Some(inner) = &mut self.inner {
            inner.failed(error);
        }
    }

    fn head(&mut self, status: u16, headers: &mut HeaderMap) -> Interest {
        let declared = headers
            .get(CONTENT_TYPE)
            .and_then(|value| value.to_str().ok());
        let mime = declared.and_then(|text| text.parse::<mime::Mime>().ok());
        let mime = mime.map(|mime| mime.essence_str().to_owned());
        lock(&self.log).settle(self.number, Fate::Answered { status, mime });
        if let Some(page) = &self.page {
            let location = headers.get(LOCATION).and_then(|value| value.to_str().ok());
            lock(&self.log).next_hop = location.and_then(|location| page.join(location).ok());
        }
        let inner = self.inner.as_mut();
        inner.map_or(Interest::HeadOnly, |inner| inner.head(status, headers))
    }

    fn body(&mut self, body: Bytes, ending: Ending) {
        if let Some(inner) = &mut self.inner {
            inner.body(body, ending);
        }
    }

    fn may_send(&mut self) -> bool {
        self.inner.as_mut().is_none_or(|inner| inner.may_send())
    }
}

/// Its entry is set when something is learned from it.
fn blank(screen: &Arc<Screen>) -> Arc<Recorder> {
    let nowhere = Url::parse("about:blank").expect("a valid URL");
    Arc::new(Recorder::new(
        Arc::clone(screen),
        Recording::new(nowhere, None),
    ))
}

const MOST_PASSAGES: usize = 2_000;
