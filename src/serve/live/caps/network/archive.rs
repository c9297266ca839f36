//! The headers, bodies and times of the latest requests. It holds secrets, and stays in memory.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use encoding_rs::{Encoding, UTF_8};
use http::Response;
use http::header::{CONTENT_LENGTH, HeaderMap};
use jiff::Timestamp;
use mime::Mime;

use crate::browser::lock;
use crate::capture::is_text;
use crate::egress::{Ending, Interest, Outgoing};
use crate::recording::Message;
use crate::replay::pairs;
use crate::serve::live::Group;

/// One that no tool reads keeps nothing.
#[derive(Clone)]
pub struct Archive(Option<Arc<Mutex<Shelf>>>);

/// Where the news of one request goes.
pub struct Slip {
    archive: Archive,
    number: usize,
}

#[derive(Clone)]
pub struct Details {
    pub started: Timestamp,
    began: Instant,
    /// How long wma kept it back, for pacing and robots.txt.
    pub waited: Duration,
    /// From its start until the answer's head came, and until its end.
    pub answered: Option<Duration>,
    pub ended: Option<Duration>,
    pub request: Message,
    pub request_size: usize,
    pub response: Message,
    pub response_size: Option<usize>,
    pub is_mocked: bool,
}

#[derive(Default)]
struct Shelf {
    /// By the number of each request.
    all: BTreeMap<usize, Details>,
    body_bytes: usize,
}

impl Archive {
    /// What was sent also shows which values in storage or in a trace are secrets.
    pub fn for_groups(groups: &[Group]) -> Self {
        let reads = |group| matches!(group, &(Group::Network | Group::Storage | Group::Devtools));
        Self(groups.iter().any(reads).then(Arc::default))
    }

    pub fn open(&self, number: usize, request: &Outgoing) -> Slip {
        if let Some(shelf) = &self.0 {
            let body = request.body.as_deref().unwrap_or_default();
            let details = Details {
                started: Timestamp::now(),
                began: Instant::now(),
                waited: Duration::ZERO,
                answered: None,
                ended: None,
                request: Message {
                    headers: pairs(&request.headers),
                    body: text(body, None),
                },
                request_size: body.len(),
                response: Message::default(),
                response_size: None,
                is_mocked: false,
            };
            let mut shelf = lock(shelf);
            shelf.body_bytes += details.body_bytes();
            shelf.all.insert(number, details);
            shelf.make_room();
        }
        let archive = self.clone();
        Slip { archive, number }
    }

    pub fn get(&self, number: usize) -> Option<Details> {
        lock(self.0.as_ref()?).all.get(&number).cloned()
    }
}

impl Slip {
    pub fn sent(&self, headers: &HeaderMap, waited: Duration) {
        self.edit(|details| (details.request.headers, details.waited) = (pairs(headers), waited));
    }

    pub fn mocked(&self, answer: &Response<String>) {
        self.edit(|details| details.is_mocked = true);
        self.head(answer.headers());
        self.body(answer.body().as_bytes(), Ending::Complete);
    }

    pub fn head(&self, headers: &HeaderMap) -> Interest {
        let length = || headers.get(CONTENT_LENGTH)?.to_str().ok()?.parse().ok();
        let wants_body = self.edit(|details| {
            details.answered = Some(details.began.elapsed());
            (details.response.headers, details.response_size) = (pairs(headers), length());
            media_of(&details.response).is_none_or(|media| is_text(&media))
        });
        match wants_body {
            Some(true) => Interest::Body,
            _ => Interest::HeadOnly,
        }
    }

    pub fn body(&self, body: &[u8], ending: Ending) {
        self.edit(|details| {
            details.ended = Some(details.began.elapsed());
            if matches!(ending, Ending::Complete | Ending::CutOff) {
                details.response_size = Some(body.len());
                details.response.body = text(body, media_of(&details.response));
            }
        });
    }

    fn edit<T>(&self, change: impl FnOnce(&mut Details) -> T) -> Option<T> {
        let shelf = &mut *lock(self.archive.0.as_ref()?);
        let details = shelf.all.get_mut(&self.number)?;
        shelf.body_bytes -= details.body_bytes();
        let outcome = change(details);
        shelf.body_bytes += details.body_bytes();
        shelf.make_room();
        Some(outcome)
    }
}

impl Details {
    pub fn took(&self) -> Option<Duration> {
        self.ended.or(self.answered)
    }

    fn body_bytes(&self) -> usize {
        let bodies = self.request.body.iter().chain(&self.response.body);
        bodies.map(String::len).sum()
    }
}

impl Shelf {
    /// The oldest requests go, and the oldest bodies.
    fn make_room(&mut self) {
        if self.all.len() > MOST_REQUESTS
            && let Some((_, oldest)) = self.all.pop_first()
        {
            self.body_bytes -= oldest.body_bytes();
        }
        for details in self.all.values_mut() {
            if self.body_bytes <= MOST_BYTES {
                break;
            }
            self.body_bytes -= details.body_bytes();
            (details.request.body, details.response.body) = (None, None);
        }
    }
}

fn media_of(message: &Message) -> Option<Mime> {
    message.header("content-type")?.parse().ok()
}

/// A body is kept whole or not at all, since half a secret would not be recognized.
fn text(body: &[u8], media: Option<Mime>) -> Option<String> {
    if !(1..=LONGEST_BODY).contains(&body.len()) {
        return None;
    }
    let charset = media
        .as_ref()
        .and_then(|media| media.get_param(mime::CHARSET));
    let encoding = charset.and_then(|label| Encoding::for_label(label.as_str().as_bytes()));
    let (text, ..) = encoding.unwrap_or(UTF_8).decode(body);
    (!text.contains('\0')).then(|| text.into_owned())
}

const MOST_REQUESTS: usize = 2_000;
const LONGEST_BODY: usize = 2 << 20;
const MOST_BYTES: usize = 32 << 20;
