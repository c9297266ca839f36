//! The proxy's gate during a capture. It writes down each exchange with the step that caused it.

use std::sync::{Arc, Mutex, MutexGuard};

use bytes::Bytes;
use encoding_rs::{Encoding, UTF_8};
use futures_util::future::BoxFuture;
use http::header::{self, HeaderMap, HeaderValue};
use mime::Mime;
use serde::Deserialize;
use url::Url;

use crate::browser::{ASSET_ENDINGS, Ruling, Screen, lock};
use crate::egress::{self, Decision, Ending, Gate, Interest, Observer, Outgoing};
use crate::outcome::failure::Code;
use crate::policy::{Attempt, SOCKET};
use crate::recording::{Exchange, Kind, MOVED_ON, Message, Outcome, Recording};
use crate::replay::pairs;
use crate::text::words::listed;

pub struct Recorder {
    pub screen: Arc<Screen>,
    tape: Arc<Mutex<Tape>>,
}

pub struct Tape {
    /// Gets its exchanges only at the end.
    pub recording: Recording,
    /// The step that requests are now the effect of.
    pub step: Option<usize>,
    /// Why the latest document was not fetched.
    pub failure: Option<egress::Error>,
    entries: Vec<Entry>,
    kept_bytes: usize,
}

#[derive(Clone)]
struct Entry {
    exchange: Exchange,
    /// A document's encoding may be known only once the browser has read it.
    body: Option<Bytes>,
    charset: Option<&'static Encoding>,
    is_asset: bool,
    /// A timer made it.
    is_timed: bool,
    /// A clock made it, and it had been answered before.
    is_repeat: bool,
}

/// A request that a timer made, as `scripts/causes.js` reports it.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Timed {
    url: Url,
    body: Option<String>,
    /// The step in which the timer was set.
    step: Option<usize>,
    /// The timer is slow, or repeats.
    is_clock: bool,
}

struct Watch {
    tape: Arc<Mutex<Tape>>,
    screen: Arc<Screen>,
    index: usize,
}

/// Writes an image or the like down only if wma refuses it.
struct AssetWatch {
    tape: Arc<Mutex<Tape>>,
    request: Outgoing,
}

impl Recorder {
    pub fn new(screen: impl Into<Arc<Screen>>, recording: Recording) -> Self {
        let tape = Tape {
            recording,
            step: None,
            failure: None,
            entries: Vec::new(),
            kept_bytes: 0,
        };
        Self {
            screen: screen.into(),
            tape: Arc::new(Mutex::new(tape)),
        }
    }

    pub fn tape(&self) -> MutexGuard<'_, Tape> {
        lock(&self.tape)
    }

    /// The recording so far.
    pub fn finish(&self) -> Recording {
        let tape = self.tape();
        let kept = tape.entries.iter().filter(|entry| entry.is_kept());
        Recording {
            exchanges: kept.cloned().map(Entry::decoded).collect(),
            changes: self.screen.changes(),
            ..tape.recording.clone()
        }
    }

    async fn record(&self, request: &Outgoing) -> Decision {
        let step = self.tape().step;
        let ruling = self.screen.rule(request).await;
        let forward = |observer| Decision::Forward {
            headers: request.headers.clone(),
            observer,
        };
        let mut tape = self.tape();
        match ruling {
            Ruling::Background => Decision::Drop,
            Ruling::Prefetch => {
                tape.recording
                    .skip("prefetches, which were dropped", request.url.as_str());
                Decision::Drop
            }
            Ruling::Asset => forward(Some(Box::new(AssetWatch {
                tape: Arc::clone(&self.tape),
                request: Outgoing {
                    method: request.method.clone(),
                    ..Outgoing::get(request.url.clone())
                },
            }))),
            _ if tape.entries.len() >= MOST_EXCHANGES => {
                tape.recording
                    .skip("requests past the limit of a recording", "");
                Decision::Drop
            }
            Ruling::Held(kind, reason) => {
                let reason = reason.to_owned();
                tape.add(step, kind, request, Outcome::Held { reason });
                Decision::Hold
            }
            Ruling::Sent(kind, reason) => {
                let reason = reason.to_owned();
                tape.add(step, kind, request, Outcome::Sent { reason });
                forward(None)
            }
            Ruling::Refused(kind, error) => {
                let index = tape.add(step, kind, request, unanswered());
                tape.fail(index, &error);
                Decision::Refuse(error.to_string())
            }
            Ruling::Read(kind) => forward(Some(Box::new(Watch {
                tape: Arc::clone(&self.tape),
                screen: Arc::clone(&self.screen),
                index: tape.add(step, kind, request, unanswered()),
            }))),
        }
    }
}

impl Gate for Recorder {
    fn asks_for_content(&self, request: &Outgoing) -> bool {
        self.screen.asks_for_content(request)
    }

    fn decide<'a>(&'a self, request: &'a Outgoing) -> BoxFuture<'a, Decision> {
        Box::pin(self.record(request))
    }
}

impl Tape {
    pub fn exchanges(&self) -> usize {
        self.entries.len()
    }

    /// How many a recording would keep, which no clock adds to.
    pub fn requests(&self) -> usize {
        self.entries.iter().filter(|entry| entry.is_kept()).count()
    }

    /// Ties a request to the step that set its timer. What a clock only asks again belongs to the
    /// step that first asked it, and what it asks anew is the present step's doing.
    pub fn tie(&mut self, timed: &Timed) {
        let is_it = |entry: &Entry| {
            entry.exchange.url == timed.url && entry.exchange.request.body == timed.body
        };
        let Some(at) = self.entries.iter().rposition(|e| is_it(e) && !e.is_timed) else {
            return;
        };
        let is_answered = |e: &&Entry| matches!(e.exchange.outcome, Outcome::Answered { .. });
        let mut earlier = self.entries[..at].iter().filter(is_answered);
        let first = earlier.find(|e| is_it(e)).map(|e| e.exchange.step);
        let is_of_a_step = timed.step.is_some_and(|at| at < self.recording.steps.len());
        let entry = &mut self.entries[at];
        entry.is_timed = true;
        match first {
            Some(step) if timed.is_clock => (entry.exchange.step, entry.is_repeat) = (step, true),
            _ if !timed.is_clock && is_of_a_step => entry.exchange.step = timed.step,
            _ => {}
        }
    }

    /// The exchanges of a step, each with the bytes of its answer.
    pub fn of_step(&self, step: usize) -> impl Iterator<Item = (&Exchange, &[u8])> {
        let caused = self
            .entries
            .iter()
            .filter(move |e| e.exchange.step == Some(step) && !e.is_repeat);
        caused.map(|entry| (&entry.exchange, entry.body.as_deref().unwrap_or_default()))
    }

    /// Whether a step other than these made the same request.
    pub fn was_made_outside(&self, request: &Exchange, steps: &[usize]) -> bool {
        let others = self.entries.iter().map(|entry| &entry.exchange);
        let mut others = others.filter(|other| other.step.is_none_or(|at| !steps.contains(&at)));
        others.any(|other| other.url == request.url && other.request.body == request.request.body)
    }

    /// Has what only these steps asked for count as writes, and forgets the pages that they showed.
    pub fn mark_as_writes(&mut self, steps: &[usize], reason: &str) {
        for at in 0..self.entries.len() {
            let exchange = &self.entries[at].exchange;
            if exchange.step.is_some_and(|step| steps.contains(&step))
                && matches!(exchange.outcome, Outcome::Answered { .. })
                && !self.was_made_outside(exchange, steps)
            {
                let reason = reason.to_owned();
                self.entries[at].exchange.outcome = Outcome::Sent { reason };
            }
        }
        for step in steps {
            self.recording.steps[*step].page = None;
        }
    }

    /// Notes the encoding in which the browser read the documents of a step.
    pub fn read_as(&mut self, step: usize, charset: &str) {
        for entry in &mut self.entries {
            if entry.exchange.step == Some(step) && entry.exchange.kind == Kind::Document {
                entry.charset = entry.charset.or(Encoding::for_label(charset.as_bytes()));
            }
        }
    }

    fn add(
        &mut self,
        step: Option<usize>,
        kind: Kind,
        request: &Outgoing,
        outcome: Outcome,
    ) -> usize {
        let body = request
            .body
            .as_deref()
            .filter(|body| body.len() <= LONGEST_BODY);
        let text = body.and_then(|body| str::from_utf8(body).ok());
        self.kept_bytes += text.map_or(0, str::len);
        let exchange = Exchange {
            step,
            kind,
            method: request.method.to_string(),
            url: request.url.clone(),
            request: Message {
                headers: pairs(&request.headers),
                body: text
                    .filter(|_| self.kept_bytes <= MOST_BYTES)
                    .map(str::to_owned),
            },
            outcome,
        };
        self.entries.push(Entry::of(exchange));
        self.entries.len() - 1
    }

    /// No tool sends on a socket, so the message itself is not kept.
    fn add_held_message(&mut self, url: Url, reason: &str) {
        let reason = reason.to_owned();
        let exchange = Exchange {
            step: self.step,
            kind: Kind::WebSocket,
            method: SOCKET.to_owned(),
            url,
            request: Message::default(),
            outcome: Outcome::Held { reason },
        };
        if self.entries.len() < MOST_EXCHANGES {
            self.entries.push(Entry::of(exchange));
        }
    }

    fn fail(&mut self, index: usize, error: &egress::Error) {
        let exchange = &mut self.entries[index].exchange;
        let reason = error.to_string();
        exchange.outcome = Outcome::Failed { reason };
        if exchange.kind == Kind::Document {
            self.failure = Some(error.clone());
        }
    }
}

impl Entry {
    fn is_kept(&self) -> bool {
        !self.is_asset && !self.is_repeat
    }

    fn of(exchange: Exchange) -> Self {
        Self {
            exchange,
            body: None,
            charset: None,
            is_asset: false,
            is_timed: false,
            is_repeat: false,
        }
    }

    fn decoded(mut self) -> Exchange {
        let (Outcome::Answered { response, .. }, Some(body)) =
            (&mut self.exchange.outcome, self.body)
        else {
            return self.exchange;
        };
        let encoding = self
            .charset
            .or_else(|| crate::text::charset::in_body(&body));
        response.body = Some(encoding.unwrap_or(UTF_8).decode(&body).0.into_owned());
        let declared = response
            .headers
            .iter_mut()
            .find(|(name, _)| name == "content-type");
        if let (Some((_, declared)), Some(charset)) = (declared, self.charset)
            && !declared.to_lowercase().contains("charset")
        {
            declared.push_str(&format!("; charset={}", charset.name().to_lowercase()));
        }
        self.exchange
    }
}

impl Observer for Watch {
    fn failed(&mut self, error: &egress::Error) {
        lock(&self.tape).fail(self.index, error);
    }

    fn head(&mut self, status: u16, headers: &mut HeaderMap) -> Interest {
        let mut tape = lock(&self.tape);
        let entry = &mut tape.entries[self.index];
        let is_whole = status == 204 && entry.exchange.kind == Kind::Script;
        self.screen.answered(
            &Attempt::of(&entry.exchange),
            status,
            is_whole.then_some(""),
        );
        let declared = headers
            .get(header::CONTENT_TYPE)
            .and_then(|value| value.to_str().ok());
        let media: Option<Mime> = declared.and_then(|text| text.parse().ok());
        let is_text = media.as_ref().is_none_or(is_text);
        entry.is_asset = is_fetched_asset(&entry.exchange, media.as_ref());
        if entry.is_asset {
            return Interest::HeadOnly;
        }
        let charset = media
            .as_ref()
            .and_then(|media| media.get_param(mime::CHARSET));
        entry.charset = charset.and_then(|name| Encoding::for_label(name.as_str().as_bytes()));
        let response = Message {
            headers: pairs(headers),
            body: None,
        };
        entry.exchange.outcome = Outcome::Answered { status, response };
        // The next step that needs this answer must be seen to ask for it.
        headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
        if is_text {
            Interest::Body
        } else {
            Interest::HeadOnly
        }
    }

    fn body(&mut self, body: Bytes, ending: Ending) {
        let mut tape = lock(&self.tape);
        let exchange = &tape.entries[self.index].exchange;
        if let (Outcome::Answered { status, .. }, Kind::Script) = (&exchange.outcome, exchange.kind)
            && body.len() <= LONGEST_RECEIPT
        {
            self.screen
                .answered(&Attempt::of(exchange), *status, str::from_utf8(&body).ok());
        }
        let fits = body.len() <= LONGEST_BODY && tape.kept_bytes + body.len() <= MOST_BYTES;
        if !fits || ending == Ending::TooLarge {
            let url = &tape.entries[self.index].exchange.url;
            let place = format!("{}{}", url.origin().ascii_serialization(), url.path());
            tape.recording.skip("answers too large to keep", &place);
        } else if ending != Ending::Undecodable && !body.is_empty() {
            tape.kept_bytes += body.len();
            tape.entries[self.index].body = Some(body);
        }
    }

    fn may_send<'a>(&'a mut self, message: Option<&'a str>) -> BoxFuture<'a, bool> {
        Box::pin(async move {
            let url = lock(&self.tape).entries[self.index].exchange.url.clone();
            let Some(reason) = self.screen.rule_on_message(&url, message).await else {
                return true;
            };
            lock(&self.tape).add_held_message(url, reason);
            false
        })
    }
}

impl Observer for AssetWatch {
    fn failed(&mut self, error: &egress::Error) {
        let mut tape = lock(&self.tape);
        if error.code() == Code::Refused && tape.entries.len() < MOST_EXCHANGES {
            let (step, reason) = (tape.step, error.to_string());
            tape.add(
                step,
                Kind::Beacon,
                &self.request,
                Outcome::Failed { reason },
            );
        }
    }

    fn head(&mut self, _: u16, _: &mut HeaderMap) -> Interest {
        Interest::HeadOnly
    }

    fn body(&mut self, _: Bytes, _: Ending) {}
}

fn unanswered() -> Outcome {
    let reason = MOVED_ON.to_owned();
    Outcome::Failed { reason }
}

pub fn is_text(media: &Mime) -> bool {
    let signs = ["json", "xml", "javascript", "graphql", "yaml", "urlencoded"];
    media.type_() == mime::TEXT || signs.iter().any(|sign| media.essence_str().contains(sign))
}

/// Scripts also fetch icons, code and styles.
fn is_fetched_asset(exchange: &Exchange, media: Option<&Mime>) -> bool {
    let Some(media) = media.filter(|_| exchange.kind == Kind::Script) else {
        return false;
    };
    let ending = exchange
        .url
        .path()
        .rsplit_once('.')
        .map_or("", |(_, ending)| ending);
    let is_code = media.subtype().as_str().contains("javascript") && listed(ASSET_ENDINGS, ending);
    is_code
        || listed("image font audio video", media.type_().as_str())
        || listed("css wasm", media.subtype().as_str())
}

const LONGEST_BODY: usize = 8 << 20;
/// The answer to a write is seldom longer.
const LONGEST_RECEIPT: usize = 16 << 10;
const MOST_BYTES: usize = 192 << 20;
const MOST_EXCHANGES: usize = 20_000;
