//! Keeping the answers that a proof gets, and giving them to a later one in place of the site's.

use std::collections::HashMap;
use std::sync::Mutex;

use http::HeaderMap;

use crate::browser::lock;
use crate::egress::{Fetched, Outgoing};
use crate::outcome::failure::{Code, Failure};
use crate::recording::{Exchange, Kind, Message, Outcome, Probe};

pub struct Tape {
    is_played: bool,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    probes: Vec<Probe>,
    /// The probes of each request, in order.
    by_request: HashMap<String, Vec<usize>>,
    kept_bytes: usize,
}

type Answer = Result<Fetched, Failure>;

impl Tape {
    pub fn blank() -> Self {
        Self {
            is_played: false,
            state: Mutex::default(),
        }
    }

    pub fn of(probes: Vec<Probe>) -> Self {
        let mut state = State::default();
        probes.into_iter().for_each(|probe| state.push(probe));
        Self {
            is_played: true,
            state: Mutex::new(state),
        }
    }

    pub fn is_played(&self) -> bool {
        self.is_played
    }

    /// What has been recorded.
    pub fn take(&self) -> Vec<Probe> {
        match self.is_played {
            true => Vec::new(),
            false => std::mem::take(&mut *lock(&self.state)).probes,
        }
    }

    /// A tape that is played never starts `live`.
    pub async fn answer(
        &self,
        manner: String,
        request: &Outgoing,
        live: impl Future<Output = Answer>,
    ) -> Answer {
        let asked = unanswered(manner, request);
        if self.is_played {
            return lock(&self.state).play(&asked);
        }
        let answer = live.await;
        lock(&self.state).keep(asked, &answer);
        answer
    }
}

impl State {
    fn push(&mut self, probe: Probe) {
        let own = self.by_request.entry(key(&probe)).or_default();
        own.push(self.probes.len());
        self.probes.push(probe);
    }

    fn keep(&mut self, mut probe: Probe, answer: &Answer) {
        match answer {
            Ok(fetched) => {
                let Ok(body) = str::from_utf8(&fetched.body) else {
                    return;
                };
                let mut headers = pairs(&fetched.headers);
                headers.retain(|(name, _)| name != "date" && name != "set-cookie");
                let (status, body) = (fetched.status, Some(body.to_owned()));
                let response = Message { headers, body };
                probe.exchange.outcome = Outcome::Answered { status, response };
                probe.landed = Some(fetched.url.clone()).filter(|url| *url != probe.exchange.url);
            }
            Err(failure) => {
                let reason = failure.message.clone();
                (probe.exchange.outcome, probe.code) =
                    (Outcome::Failed { reason }, Some(failure.code));
            }
        }
        let last = self.by_request.get(&key(&probe)).and_then(|own| own.last());
        let size = answer.as_ref().map_or(0, |fetched| fetched.body.len());
        match last.map(|at| &mut self.probes[*at]) {
            Some(last) if last.exchange == probe.exchange => last.times += 1,
            _ if self.kept_bytes + size > MOST_BYTES => {}
            _ => {
                self.kept_bytes += size;
                self.push(probe);
            }
        }
    }

    /// A request's last answer stands for all later ones.
    fn play(&mut self, asked: &Probe) -> Answer {
        let own = self.by_request.get(&key(asked)).ok_or_else(missing)?;
        let unspent = own.iter().find(|at| self.probes[**at].times > 0);
        let probe = &mut self.probes[*unspent.or(own.last()).ok_or_else(missing)?];
        probe.times = probe.times.saturating_sub(1);
        let header =
            |(name, value): &(String, String)| Some((name.parse().ok()?, value.parse().ok()?));
        match (&probe.exchange.outcome, probe.code) {
            (Outcome::Answered { status, response }, _) => Ok(Fetched {
                url: probe.landed.as_ref().unwrap_or(&probe.exchange.url).clone(),
                status: *status,
                headers: response.headers.iter().filter_map(header).collect(),
                body: response.body.clone().unwrap_or_default().into(),
            }),
            (Outcome::Failed { reason }, Some(code)) => Err(Failure::new(code, reason, "")),
            _ => Err(missing()),
        }
    }
}

fn unanswered(manner: String, request: &Outgoing) -> Probe {
    let body = request.body.as_deref().map(String::from_utf8_lossy);
    let exchange = Exchange {
        step: None,
        kind: Kind::Script,
        method: request.method.to_string(),
        url: request.url.clone(),
        request: Message {
            headers: pairs(&request.headers),
            body: body.map(String::from),
        },
        outcome: Outcome::Failed {
            reason: String::new(),
        },
    };
    Probe {
        manner,
        exchange,
        landed: None,
        code: None,
        times: 1,
    }
}

fn key(probe: &Probe) -> String {
    let Exchange {
        method,
        url,
        request,
        ..
    } = &probe.exchange;
    format!("{} {method} {url} {request:?}", probe.manner)
}

/// The headers of a message as a recording has them.
pub fn pairs(headers: &HeaderMap) -> Vec<(String, String)> {
    let sent = headers
        .iter()
        .filter(|(name, _)| *name != "proxy-connection");
    sent.map(|(name, value)| {
        let text = String::from_utf8_lossy(value.as_bytes());
        (name.to_string(), text.into_owned())
    })
    .collect()
}

fn missing() -> Failure {
    Failure::new(Code::Unreachable, NOT_RECORDED, "Capture the site again.")
}

pub const NOT_RECORDED: &str = "The recording's proof did not make this request.";
const MOST_BYTES: usize = 48 << 20;
