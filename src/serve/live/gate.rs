//! The proxy's gate for the live browser: its bounds and its limit first, then the agent's
//! rules, then a capture's.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use bytes::Bytes;
use futures_util::future::BoxFuture;
use http::header::{CONTENT_TYPE, HeaderMap, LOCATION};
use indexmap::IndexSet;
use url::{Position, Url};

use super::caps::network::{Archive, Rules, Slip, Verdict};
use super::fence::Fence;
use super::shown_url;
use crate::browser::{Purpose, Screen, lock};
use crate::capture::Recorder;
use crate::egress::{self, Decision, Egress, Ending, Gate, Interest, Observer, Outgoing};
use crate::outcome::failure::{Code, Failure};
use crate::policy::Bounds;
use crate::recording::Recording;

pub struct LiveGate {
    pub screen: Arc<Screen>,
    pub fence: Fence,
    pub bounds: Bounds,
    pub rules: Mutex<Rules>,
    pub archive: Archive,
    egress: Egress,
    most_navigations: usize,
    recorder: Mutex<Arc<Recorder>>,
    log: Arc<Mutex<Log>>,
}

/// One request of a page.
#[derive(Clone)]
pub struct PageRequest {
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

impl Fate {
    pub fn is_fine(&self) -> bool {
        matches!(self, Self::Waiting | Self::Answered { status: ..400, .. })
    }

    pub fn told(&self) -> String {
        match self {
            Self::Waiting => "no answer yet".to_owned(),
            Self::Answered { status, mime: None } => status.to_string(),
            Self::Answered {
                status,
                mime: Some(mime),
            } => format!("{status} {mime}"),
            Self::Held => "held".to_owned(),
            Self::Failed(failure) => failure.message.clone(),
        }
    }
}

#[derive(Default)]
struct Log {
    requests_seen: VecDeque<PageRequest>,
    count: usize,
    navigations: usize,
    /// Where the last page redirected to. A request for that is the same navigation.
    next_hop: Option<Url>,
    /// What was held, and has not been named in a result yet.
    untold: IndexSet<String>,
}

struct Logged {
    log: Arc<Mutex<Log>>,
    number: usize,
    url: Url,
    /// It is a tab's document.
    is_page: bool,
    slip: Slip,
    inner: Option<Box<dyn Observer>>,
    inner_interest: Interest,
}

impl LiveGate {
    pub fn new(
        egress: Egress,
        screen: Screen,
        bounds: Bounds,
        archive: Archive,
        most_navigations: usize,
    ) -> Self {
        let screen = Arc::new(screen);
        Self {
            recorder: Mutex::new(blank(&screen)),
            screen,
            fence: Fence::default(),
            egress,
            bounds,
            rules: Mutex::default(),
            archive,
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

    pub fn since(&self, mark: usize) -> Vec<PageRequest> {
        let log = lock(&self.log);
        log.requests_seen
            .iter()
            .filter(|one| one.number >= mark)
            .cloned()
            .collect()
    }

    /// What has been held since this was last asked.
    pub fn take_held(&self) -> Vec<String> {
        lock(&self.log).untold.drain(..).collect()
    }

    async fn admit(&self, request: &Outgoing) -> Decision {
        let Some(purpose) = self
            .screen
            .purpose(request)
            .filter(|_| !request.is_prefetch())
        else {
            return Decision::Drop;
        };
        let number = lock(&self.log).add(request, purpose);
        let slip = self.archive.open(number, request);
        match self.pass(request, purpose, number, slip).await {
            Ok(decision) => decision,
            Err(failure) => {
                let reason = failure.to_string();
                lock(&self.log).settle(number, Fate::Failed(failure));
                // A tab whose next page is refused keeps the one that it has.
                match purpose {
                    Purpose::Page => Decision::Hold,
                    _ => Decision::Refuse(reason),
                }
            }
        }
    }

    async fn pass(
        &self,
        request: &Outgoing,
        purpose: Purpose,
        number: usize,
        slip: Slip,
    ) -> Result<Decision, Failure> {
        let is_page = purpose == Purpose::Page;
        self.bounds.admit(&request.url, is_page)?;
        let verdict = lock(&self.rules).judge(request, purpose)?;
        let is_new_page = is_page && self.count_navigation(&request.url)?;
        let added = match verdict {
            Verdict::Pass { added } => added,
            Verdict::Mock(answer) => {
                let fate = answered(answer.status().as_u16(), answer.headers());
                lock(&self.log).settle(number, fate);
                slip.mocked(&answer);
                return Ok(Decision::Answer(answer));
            }
        };
        let arrived = Instant::now();
        if is_new_page {
            self.egress.pace_page(&request.url).await;
        }
        match self.recorder().decide(request).await {
            Decision::Forward {
                mut headers,
                observer: inner,
            } => {
                headers.extend(added);
                slip.sent(&headers, arrived.elapsed());
                let logged = Logged {
                    log: Arc::clone(&self.log),
                    number,
                    url: request.url.clone(),
                    is_page,
                    slip,
                    inner,
                    inner_interest: Interest::HeadOnly,
                };
                let observer = Some(Box::new(logged) as _);
                Ok(Decision::Forward { headers, observer })
            }
            unsent @ (Decision::Hold | Decision::Answer(_)) => {
                let mut log = lock(&self.log);
                log.settle(number, Fate::Held);
                log.note_held(named(request.method.as_str(), &request.url));
                Ok(unsent)
            }
            // The rules are cached, and only they can say what kind of failure it is.
            Decision::Refuse(reason) => {
                self.screen.may_leave(request).await?;
                Err(Failure::new(Code::Unreachable, reason, "Try again."))
            }
            Decision::Drop => {
                let message = "The page made more requests than can be recorded.";
                Err(Failure::new(Code::Refused, message, "Try again."))
            }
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

impl Gate for LiveGate {
    fn asks_for_content(&self, request: &Outgoing) -> bool {
        self.screen.asks_for_content(request)
    }

    fn decide<'a>(&'a self, request: &'a Outgoing) -> BoxFuture<'a, Decision> {
        Box::pin(self.admit(request))
    }
}

impl Log {
    fn add(&mut self, request: &Outgoing, purpose: Purpose) -> usize {
        if self.requests_seen.len() == MOST_PASSAGES {
            self.requests_seen.pop_front();
        }
        self.requests_seen.push_back(PageRequest {
            number: self.count,
            method: request.method.to_string(),
            url: request.url.clone(),
            purpose,
            fate: Fate::Waiting,
        });
        self.count += 1;
        self.count - 1
    }

    fn note_held(&mut self, what: String) {
        if self.untold.len() < MOST_PASSAGES {
            self.untold.insert(what);
        }
    }

    fn settle(&mut self, number: usize, fate: Fate) {
        if let Some(sent) = self
            .requests_seen
            .iter_mut()
            .rfind(|one| one.number == number)
        {
            sent.fate = fate;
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
        lock(&self.log).settle(self.number, answered(status, headers));
        if self.is_page {
            let location = headers.get(LOCATION).and_then(|value| value.to_str().ok());
            lock(&self.log).next_hop = location.and_then(|location| self.url.join(location).ok());
        }
        let own = self.slip.head(headers);
        if let Some(inner) = &mut self.inner {
            self.inner_interest = inner.head(status, headers);
        }
        match own {
            Interest::Body => own,
            Interest::HeadOnly => self.inner_interest,
        }
    }

    fn body(&mut self, body: Bytes, ending: Ending) {
        self.slip.body(&body, ending);
        if let (Some(inner), Interest::Body) = (&mut self.inner, self.inner_interest) {
            inner.body(body, ending);
        }
    }

    fn may_send<'a>(&'a mut self, message: Option<&'a str>) -> BoxFuture<'a, bool> {
        Box::pin(async move {
            let may_send = match &mut self.inner {
                Some(inner) => inner.may_send(message).await,
                None => true,
            };
            if !may_send {
                let socket = shown_url(self.url.as_str());
                lock(&self.log).note_held(format!("A WebSocket message to {socket}"));
            }
            may_send
        })
    }
}

/// A request, as a result names it.
pub fn named(method: &str, url: &Url) -> String {
    format!("{method} {}", shown_url(url.as_str()))
}

fn answered(status: u16, headers: &HeaderMap) -> Fate {
    let declared = headers.get(CONTENT_TYPE);
    let mime = declared.and_then(|value| value.to_str().ok()?.parse::<mime::Mime>().ok());
    let mime = mime.map(|mime| mime.essence_str().to_owned());
    Fate::Answered { status, mime }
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
