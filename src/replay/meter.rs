//! APIs whose answers say how many calls are left, and when their method may be called again.

use std::sync::LazyLock;
use std::time::Duration;

use http::header::RETRY_AFTER;
use regex::Regex;
use serde_json::Value;

use super::Runtime;
use crate::egress::Fetched;
use crate::extract::formats;
use crate::outcome::failure::{Code, Failure};
use crate::spec::{Meter, Piece, Tool, pieces};
use crate::text::words::mentions;

impl Runtime {
    /// Refuses a call that comes before the API's wait is over.
    pub(super) fn check_meter(&self, tool: &Tool) -> Result<(), Failure> {
        self.wait_for(tool).map_or(Ok(()), |wait| {
            Err(paused(
                "The API asked for a pause, so nothing was sent.",
                wait,
            ))
        })
    }

    /// Waits out a short pause of the tool's method, for work that nobody is waiting on.
    pub(super) async fn sit_out_meter(&self, tool: &Tool) {
        if let Some(wait) = self.wait_for(tool).filter(|wait| *wait <= SHORT_WAIT) {
            tokio::time::sleep(wait).await;
        }
    }

    /// Keeps any wait that an answer asks for, gives it its true status, and returns the quota.
    pub(super) fn read_meter(
        &self,
        tool: &Tool,
        fetched: &mut Fetched,
    ) -> Result<Option<u64>, Failure> {
        let Some(meter) = &tool.meter else {
            self.state_the_pause(fetched);
            return Ok(None);
        };
        let answer = formats::json(&String::from_utf8_lossy(&fetched.body)).unwrap_or_default();
        let reading = Reading::of(meter, &answer, fetched.status);
        if let Some(wait) = reading.backoff {
            self.egress.hold(&method(tool), wait);
        }
        if let Some(wait) = reading.ban {
            self.egress.hold(&whole_api(tool), wait);
        }
        if let Some(wait) = reading
            .ban
            .or(reading.backoff)
            .filter(|_| reading.is_throttled)
        {
            return Err(paused("The API refused the call, as one too many.", wait));
        }
        fetched.status = reading.status;
        Ok(reading.quota)
    }

    /// Gives a 429 the wait that wma will keep, where the site named none, or none to speak of.
    fn state_the_pause(&self, fetched: &mut Fetched) {
        let origin = || fetched.url.origin().ascii_serialization();
        let pause = (fetched.status == 429).then(|| self.egress.held(&origin()));
        let asked = fetched.headers.get(RETRY_AFTER);
        let asked = asked.and_then(|value| value.to_str().ok()?.parse::<u64>().ok());
        if let Some(wait) = pause.flatten().filter(|_| asked.unwrap_or(0) == 0) {
            let seconds = wait.as_secs_f64().ceil() as u64;
            fetched.headers.insert(RETRY_AFTER, seconds.into());
        }
    }

    fn wait_for(&self, tool: &Tool) -> Option<Duration> {
        tool.meter.as_ref()?;
        let held = [method(tool), whole_api(tool)].map(|what| self.egress.held(&what));
        held.into_iter().flatten().max()
    }
}

#[derive(Debug, PartialEq)]
struct Reading {
    quota: Option<u64>,
    /// The wait before this method is called again.
    backoff: Option<Duration>,
    /// The wait before any is.
    ban: Option<Duration>,
    is_throttled: bool,
    status: u16,
}

impl Reading {
    fn of(meter: &Meter, answer: &Value, status: u16) -> Self {
        let number = |at: &str| answer.pointer(at)?.as_u64();
        let members = answer.as_object().into_iter().flat_map(|a| a.values());
        let said: Vec<&str> = members.filter_map(Value::as_str).collect();
        let said = said.join(" ");
        let is_throttled = status >= 400 && mentions(&said, "throttle throttled");
        let ban = SECONDS.captures(&said).and_then(|s| s[1].parse().ok());
        let ban = ban.filter(|_| is_throttled);
        let unstated = (is_throttled && ban.is_none()).then_some(UNSTATED_SECONDS);
        let inner = number(&meter.status).filter(|inner| (500..600).contains(inner));
        Self {
            quota: number(&meter.quota),
            backoff: number(&meter.backoff).or(unstated).map(Duration::from_secs),
            ban: ban.map(Duration::from_secs),
            is_throttled,
            status: inner.map_or(status, |inner| inner as u16),
        }
    }
}

/// The same for all arguments, and for any tool or spec that calls this route.
fn method(tool: &Tool) -> String {
    let route = pieces(&tool.request.path)
        .into_iter()
        .map(|piece| match piece {
            Piece::Text(text) => text,
            Piece::Placeholder(_) => "*",
        });
    format!("{} {}", tool.request.origin, route.collect::<String>())
}

fn whole_api(tool: &Tool) -> String {
    format!("{} *", tool.request.origin)
}

fn paused(message: &str, wait: Duration) -> Failure {
    let suggestion = format!("Wait {} s, then try again.", wait.as_secs_f64().ceil());
    Failure::new(Code::RateLimited, message, suggestion).retry_after(wait)
}

const SHORT_WAIT: Duration = Duration::from_secs(10);
const UNSTATED_SECONDS: u64 = 60;

static SECONDS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\b([0-9]{1,9}) seconds?\b").expect("a valid pattern"));
