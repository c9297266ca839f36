//! The agent's rules, and what they make of a request.

use http::{HeaderMap, Response};
use regex::Regex;

use super::headers::Additions;
use super::mock::{Mock, method_asked_for};
use crate::browser::Purpose;
use crate::browser::live::Throttle;
use crate::egress::Outgoing;
use crate::outcome::failure::{Code, Failure};
use crate::secrets::redact;
use crate::serve::live::catalog::invalid;
use crate::serve::live::quoted;
use crate::text::wording::count;

#[derive(Default)]
pub struct Rules {
    pub is_offline: bool,
    pub throttle: Option<Throttle>,
    /// The oldest first.
    all: Vec<Rule>,
    count: usize,
    /// A page has had an answer that its site did not give.
    has_mocked: bool,
}

pub enum Effect {
    Block(Scope),
    Mock(Scope, Mock),
    Headers(Additions),
}

/// Which requests a rule is for.
pub struct Scope {
    pattern: String,
    regex: Regex,
    method: Option<String>,
}

pub enum Verdict {
    Pass { added: HeaderMap },
    Mock(Response<String>),
}

struct Rule {
    number: usize,
    effect: Effect,
    uses: usize,
}

impl Rules {
    pub fn add(&mut self, effect: Effect) -> Result<(), Failure> {
        if self.all.len() == MOST_RULES {
            let message = format!("There are {MOST_RULES} rules already.");
            return Err(invalid(message, "Remove some with action=clear."));
        }
        self.count += 1;
        self.all.push(Rule {
            number: self.count,
            effect,
            uses: 0,
        });
        Ok(())
    }

    pub fn clear(&mut self, number: Option<usize>) -> Result<(), Failure> {
        let Some(number) = number else {
            (self.all, self.is_offline, self.throttle) = Default::default();
            return Ok(());
        };
        let missing = || {
            invalid(
                format!("There is no rule {number}."),
                "action=rules lists them.",
            )
        };
        let index = self.all.iter().position(|rule| rule.number == number);
        self.all.remove(index.ok_or_else(missing)?);
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// The newest rule that blocks or mocks a request decides.
    pub fn judge(&mut self, request: &Outgoing, purpose: Purpose) -> Result<Verdict, Failure> {
        // The browser stops all requests by itself, except some WebSockets.
        if self.is_offline {
            let suggestion = "End that with browser_network action=online.";
            return Err(Failure::new(
                Code::Unreachable,
                "The browser is offline.",
                suggestion,
            ));
        }
        let mut added = HeaderMap::new();
        if self.all.is_empty() {
            return Ok(Verdict::Pass { added });
        }
        // A pattern that saw a secret would tell of it, a letter at a time.
        let url = redact(request.url.as_str()).to_string();
        let preflight = method_asked_for(request);
        let method = preflight.unwrap_or(request.method.as_str());
        for rule in self.all.iter_mut().rev() {
            match &rule.effect {
                Effect::Block(scope) if scope.fits(method, &url) => {
                    rule.uses += 1;
                    let message = format!("It is blocked by rule {}.", rule.number);
                    let suggestion = "Remove the rule with browser_network action=clear.";
                    return Err(Failure::new(Code::Refused, message, suggestion));
                }
                Effect::Mock(scope, mock) if scope.fits(method, &url) => {
                    if let Some(answer) = mock.answer(request, purpose) {
                        rule.uses += usize::from(preflight.is_none());
                        self.has_mocked = true;
                        return Ok(Verdict::Mock(answer));
                    }
                }
                _ => {}
            }
        }
        for rule in &mut self.all {
            if let Effect::Headers(additions) = &rule.effect
                && let Some(headers) = additions.for_request(request)
            {
                rule.uses += 1;
                added.extend(headers.clone());
            }
        }
        Ok(Verdict::Pass { added })
    }

    /// A mocked answer shapes the pages that follow it, so none of them can be learned from.
    pub fn check_unmocked(&self) -> Result<(), Failure> {
        if !self.has_mocked {
            return Ok(());
        }
        Err(Failure::new(
            Code::Refused,
            "Nothing is learned from a browser that has had a mocked answer.",
            "Close the browser, do the task again with no mock, and then learn it.",
        ))
    }

    pub fn lines(&self) -> Vec<String> {
        let mut lines = vec![count(self.all.len(), "rule")];
        lines.extend(self.all.iter().map(|rule| {
            let effect = match &rule.effect {
                Effect::Block(scope) => format!("block {}", scope.told()),
                Effect::Mock(scope, mock) => format!("mock {} with {}", scope.told(), mock.told()),
                Effect::Headers(additions) => additions.told(),
            };
            format!(
                "{}: {effect} (used {})",
                rule.number,
                count(rule.uses, "time")
            )
        }));
        lines.extend(self.throttle.map(|Throttle { latency_ms, kbps }| {
            let speed = kbps.map_or("full speed".to_owned(), |kbps| format!("{kbps} kbps"));
            format!("Throttled: {latency_ms} ms of latency, {speed}.")
        }));
        lines.extend(
            self.is_offline
                .then(|| "The browser is offline.".to_owned()),
        );
        lines
    }
}

impl Scope {
    pub fn new(pattern: &str, method: Option<String>) -> Result<Self, Failure> {
        let parts: Vec<String> = pattern.split('*').map(regex::escape).collect();
        let regex = Regex::new(&parts.join(".*"));
        Ok(Self {
            pattern: pattern.to_owned(),
            regex: regex.map_err(|_| invalid("The pattern is too long.", "Give a shorter one."))?,
            method,
        })
    }

    fn fits(&self, method: &str, url: &str) -> bool {
        self.method.as_ref().is_none_or(|own| own == method) && self.regex.is_match(url)
    }

    fn told(&self) -> String {
        let method = self.method.as_ref().map(|method| format!("{method} "));
        method.unwrap_or_default() + &quoted(&self.pattern)
    }
}

const MOST_RULES: usize = 50;
