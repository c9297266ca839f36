//! The proxy's gate during replay. A tool's own request passes, and the page's are screened as in
//! a capture. Answers are read here, where no rule of the browser hides a header or a body.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use bytes::Bytes;
use futures_util::future::BoxFuture;
use http::header::{CACHE_CONTROL, CONTENT_TYPE, HeaderMap, HeaderValue};
use tokio::sync::oneshot;
use url::Url;

use crate::browser::{Purpose, Ruling, Screen, lock};
use crate::egress::{Decision, Egress, Ending, Error, Fetched, Gate, Interest, Observer, Outgoing};
use crate::outcome::failure::{Code, Failure};
use crate::policy::Cause;
use crate::recording::Kind;
use crate::secrets::visit_values;
use crate::spec::Effect;
use crate::text::domain::are_one_site;

pub struct ReplayGate {
    pub screen: Arc<Screen>,
    state: Arc<Mutex<State>>,
}

/// The answer to a request that the page is about to send.
pub struct Awaited {
    answer: oneshot::Receiver<Answer>,
    state: Arc<Mutex<State>>,
}

type Answer = Result<Fetched, Error>;

#[derive(Default)]
struct State {
    /// The tool's own request. It passes once.
    awaited: Option<(Outgoing, oneshot::Sender<Answer>)>,
    /// Whether the steps of a write tool are being taken.
    writes: bool,
    /// The last document of the top frame, without its body.
    document: Option<Answer>,
    held_a_document: bool,
    /// The requests of scripts whose last answer was an error.
    lacked: Vec<(Outgoing, Answer)>,
}

struct Watch {
    request: Outgoing,
    role: Role,
    screen: Arc<Screen>,
    state: Arc<Mutex<State>>,
    head: Option<Fetched>,
}

enum Role {
    Own(Option<oneshot::Sender<Answer>>),
    Document,
    Data,
}

impl ReplayGate {
    pub fn new(egress: Egress) -> Self {
        Self {
            screen: Arc::new(Screen::new(egress)),
            state: Arc::default(),
        }
    }

    /// Says what is about to be done, and for which kind of tool.
    pub fn begin(&self, cause: Cause, effect: Effect) {
        // A write tool's requests are sent whatever they are, so none is kept waiting.
        self.screen.expect(match effect {
            Effect::Read => cause,
            Effect::Write => Cause::Other,
        });
        lock(&self.state).writes = effect == Effect::Write;
    }

    /// Forgets the last page.
    pub fn forget(&self) {
        *lock(&self.state) = State::default();
    }

    pub fn await_answer(&self, request: &Outgoing) -> Awaited {
        let (sender, answer) = oneshot::channel();
        lock(&self.state).awaited = Some((request.clone(), sender));
        let state = Arc::clone(&self.state);
        Awaited { answer, state }
    }

    pub fn document(&self) -> Option<Answer> {
        lock(&self.state).document.clone()
    }

    pub fn held_a_document(&self) -> bool {
        lock(&self.state).held_a_document
    }

    /// The last error that a script got from the page's own site, or in a search for one of the
    /// `words` elsewhere. Third parties fail all the time, and explain nothing.
    pub fn lacked(&self, page: &Url, words: &[String]) -> Option<Answer> {
        let state = lock(&self.state);
        let counts = |(request, answer): &&(Outgoing, Answer)| {
            are_one_site(&request.url, page)
                || matches!(answer, Err(Error::Leak { .. }))
                || asks_for_any(request, words)
        };
        Some(state.lacked.iter().rfind(counts)?.1.clone())
    }

    async fn admit(&self, request: &Outgoing) -> Decision {
        let watch = |role| Watch {
            request: request.clone(),
            role,
            screen: Arc::clone(&self.screen),
            state: Arc::clone(&self.state),
            head: None,
        };
        let forward = |watch: Option<Watch>| Decision::Forward {
            headers: request.headers.clone(),
            observer: watch.map(|watch| Box::new(watch) as Box<dyn Observer>),
        };
        let own = lock(&self.state)
            .awaited
            .take_if(|(awaited, _)| is_same(awaited, request));
        if let Some((_, sender)) = own {
            return forward(Some(watch(Role::Own(Some(sender)))));
        }
        let is_top = self.screen.purpose(request) == Some(Purpose::Page);
        let writes = lock(&self.state).writes;
        let ruling = match self.screen.rule(request).await {
            Ruling::Held(kind, _) if writes => match self.screen.may_leave(request).await {
                Ok(()) => Ruling::Read(kind),
                Err(error) => Ruling::Refused(kind, error),
            },
            ruling => ruling,
        };
        let watch = |kind| match kind {
            Kind::Document if is_top => Some(watch(Role::Document)),
            Kind::Script | Kind::WebSocket => Some(watch(Role::Data)),
            Kind::Document | Kind::Beacon => None,
        };
        match ruling {
            Ruling::Background | Ruling::Prefetch => Decision::Drop,
            Ruling::Asset => forward(None),
            Ruling::Read(kind) | Ruling::Sent(kind, _) => forward(watch(kind)),
            Ruling::Held(..) => {
                lock(&self.state).held_a_document |= is_top;
                Decision::Hold
            }
            Ruling::Refused(kind, error) => {
                if let Some(mut watch) = watch(kind) {
                    watch.failed(&error);
                }
                Decision::Refuse(error.to_string())
            }
        }
    }
}

impl Gate for ReplayGate {
    fn asks_for_content(&self, request: &Outgoing) -> bool {
        self.screen.asks_for_content(request)
    }

    fn decide<'a>(&'a self, request: &'a Outgoing) -> BoxFuture<'a, Decision> {
        Box::pin(self.admit(request))
    }
}

impl Awaited {
    /// For when the page's `fetch` has ended.
    pub async fn arrived(mut self) -> Result<Fetched, Failure> {
        if lock(&self.state).awaited.is_some() {
            return Err(Failure::new(
                Code::BrowserFailed,
                "The page could not send the tool's request: its site does not allow it from there.",
                "Check the page under `via` in the spec, or capture the site again.",
            ));
        }
        match tokio::time::timeout(LAST_BYTES, &mut self.answer).await {
            Ok(Ok(answer)) => Ok(answer?),
            _ => Err(Failure::new(
                Code::Unreachable,
                "The site did not answer the page in time.",
                "Try again later.",
            )),
        }
    }
}

impl Drop for Awaited {
    fn drop(&mut self) {
        lock(&self.state).awaited = None;
    }
}

impl Watch {
    fn report(&mut self, answer: Answer) {
        let mut state = lock(&self.state);
        match &mut self.role {
            Role::Own(sender) => {
                if let Some(sender) = sender.take() {
                    let _ = sender.send(answer);
                }
            }
            Role::Document => state.document = Some(answer),
            Role::Data => {
                state
                    .lacked
                    .retain(|(other, _)| other.url.path() != self.request.url.path());
                // A 404 is how many sites say "no results".
                let is_lack = |status| matches!(status, 401 | 403 | 429 | 500..);
                let lacks = answer.as_ref().map_or(true, |head| is_lack(head.status));
                if lacks && state.lacked.len() < MOST_LACKED {
                    state.lacked.push((self.request.clone(), answer));
                }
            }
        }
    }
}

impl Observer for Watch {
    fn failed(&mut self, error: &Error) {
        self.report(Err(error.clone()));
    }

    fn head(&mut self, status: u16, headers: &mut HeaderMap) -> Interest {
        let head = Fetched {
            url: self.request.url.clone(),
            status,
            headers: headers.clone(),
            body: Bytes::new(),
        };
        // The next call must ask the site again.
        headers.insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
        if matches!(self.role, Role::Own(_)) {
            self.head = Some(head);
            return Interest::Body;
        }
        self.report(Ok(head));
        Interest::HeadOnly
    }

    fn may_send<'a>(&'a mut self, message: Option<&'a str>) -> BoxFuture<'a, bool> {
        let writes = lock(&self.state).writes;
        let objection = self.screen.rule_on_message(&self.request.url, message);
        Box::pin(async move { writes || objection.await.is_none() })
    }

    fn body(&mut self, body: Bytes, ending: Ending) {
        let Some(head) = self.head.take() else {
            return;
        };
        let origin = head.url.origin().ascii_serialization();
        let kind = head.headers.get(CONTENT_TYPE).map(HeaderValue::as_bytes);
        let is_stream = kind.is_some_and(|kind| kind.starts_with(b"text/event-stream"));
        // The browser does not read the body of a redirect.
        let may_be_cut = is_stream || (300..400).contains(&head.status);
        self.report(match ending {
            Ending::TooLarge => Err(Error::TooLarge { origin }),
            Ending::Undecodable => Err(Error::Undecodable { origin }),
            Ending::CutOff if !may_be_cut => Err(Error::Broken {
                origin,
                reason: "the page did not get all of it".to_owned(),
            }),
            Ending::Complete | Ending::CutOff => Ok(Fetched { body, ..head }),
        });
    }
}

fn asks_for_any(request: &Outgoing, words: &[String]) -> bool {
    let mut asks = false;
    let body = String::from_utf8_lossy(request.body.as_deref().unwrap_or_default());
    for text in [request.url.query().unwrap_or_default(), &body] {
        visit_values(text, |value| asks |= words.iter().any(|word| word == value));
    }
    asks
}

/// A page may sign a request, by adding headers or query parameters to it.
fn is_same(awaited: &Outgoing, sent: &Outgoing) -> bool {
    let body = |request: &Outgoing| {
        String::from_utf8_lossy(request.body.as_deref().unwrap_or_default()).into_owned()
    };
    let path = |url: &Url| percent_encoding::percent_decode_str(url.path()).collect::<Vec<u8>>();
    let mut pairs = awaited.url.query_pairs();
    awaited.method == sent.method
        && awaited.url.origin() == sent.url.origin()
        && path(&awaited.url) == path(&sent.url)
        && pairs.all(|pair| sent.url.query_pairs().any(|other| other == pair))
        && body(awaited) == body(sent)
}

const LAST_BYTES: Duration = Duration::from_secs(2);
const MOST_LACKED: usize = 32;
