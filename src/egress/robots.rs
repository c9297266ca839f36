//! robots.txt, as RFC 9309 has it.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex};
use std::time::Duration;

use regex::{Captures, Regex};
use texting_robots::Robot;
use tokio::time::Instant;
use url::Url;

use super::body::Ending;
use super::fetch::MOST_REDIRECTS;
use super::guard::endpoint;
use super::upstream::Repeat;
use super::{Egress, Error, Outgoing, lock, origin_of, redirect};

/// What each origin's file said. One task fetches it while the others wait.
#[derive(Default)]
pub struct Cache(Mutex<HashMap<String, Arc<tokio::sync::Mutex<Option<Reading>>>>>);

/// The rules that apply to wma. With none, everything is allowed.
#[derive(Clone, Default)]
pub struct Rules(Option<Arc<Robot>>);

impl Egress {
    /// Passes if the origin's robots.txt allows the URL. If the host is denied or does not answer,
    /// the error says that.
    pub async fn robots(&self, url: &Url) -> Result<(), Error> {
        endpoint(url)?;
        self.check_exclusions(url)?;
        if url.path() == PATH || self.rules_for(url).await?.allow(url) {
            return Ok(());
        }
        Err(Error::Disallowed {
            origin: origin_of(url),
            path: url.path().chars().take(200).collect(),
        })
    }

    async fn rules_for(&self, url: &Url) -> Result<Rules, Error> {
        let asked = Instant::now();
        let origin = origin_of(url);
        let slot = lock(&self.0.robots.0).entry(origin).or_default().clone();
        let mut slot = slot.lock().await;
        if let Some(reading) = slot.as_ref().filter(|reading| asked < reading.good_until) {
            return reading.rules.clone();
        }
        let mut rules = self.read_rules(url).await;
        if rules.as_ref().is_err_and(may_pass) {
            rules = self.read_rules(url).await;
        }
        *slot = Some(Reading {
            good_until: Instant::now() + lifetime(&rules),
            rules: rules.clone(),
        });
        rules
    }

    async fn read_rules(&self, url: &Url) -> Result<Rules, Error> {
        let origin = origin_of(url);
        let file = url
            .join(PATH)
            .map_err(|_| Error::BadUrl("it has no host"))?;
        let mut request = Outgoing::get(file);
        let mut time_left = self.0.deadline.min(DEADLINE);
        for _ in 0..=MOST_REDIRECTS {
            let (answer, ending) = self
                .hop(request.clone(), LIMIT, &mut time_left, Repeat::IfClosed)
                .await?;
            match (answer.status, ending) {
                (status @ (429 | 500..), _) => {
                    return Err(Error::RobotsUnavailable { origin, status });
                }
                (200..300, Ending::Undecodable) => return Err(Error::Undecodable { origin }),
                (200..300, Ending::Complete) => return Ok(Rules::parse(&answer.body)),
                (200..300, _) => return Ok(Rules::parse(whole_lines(&answer.body))),
                _ => {}
            }
            match redirect::follow(&request, answer.status, &answer.headers) {
                Ok(Some(next)) => request = next,
                Ok(None) | Err(_) => break,
            }
        }
        Ok(Rules::default())
    }
}

impl Rules {
    pub fn parse(file: &[u8]) -> Self {
        let (text, _) = encoding_rs::UTF_8.decode_with_bom_removal(file);
        // The parser applies a rule that is in no group to everyone, so such rules are given one.
        let mut rules = String::from("User-agent: -\n");
        for line in normalize_escapes(&text).split(['\r', '\n', '\0']) {
            // The parser rejects the whole file for one long pattern with an end anchor.
            if line.contains('$') && Robot::new(TOKEN, line.as_bytes()).is_err() {
                rules.push_str(&line.replace('$', ""));
            } else {
                rules.push_str(line);
            }
            rules.push('\n');
        }
        Self(Robot::new(TOKEN, rules.as_bytes()).ok().map(Arc::new))
    }

    pub fn allow(&self, url: &Url) -> bool {
        let target = normalize_escapes(&url[..url::Position::AfterQuery]);
        self.0.as_ref().is_none_or(|robot| robot.allowed(&target))
    }
}

struct Reading {
    good_until: Instant,
    rules: Result<Rules, Error>,
}

/// Whether a second try could go better.
fn may_pass(error: &Error) -> bool {
    matches!(
        error,
        Error::RobotsUnavailable { .. }
            | Error::Connect { .. }
            | Error::Broken { .. }
            | Error::Timeout { .. }
    )
}

/// A host that did not answer is asked again at once; only those already waiting share its error.
fn lifetime(rules: &Result<Rules, Error>) -> Duration {
    match rules {
        Ok(_) => Duration::from_secs(24 * 60 * 60),
        Err(Error::RobotsUnavailable { .. }) => Duration::from_secs(10),
        Err(_) => Duration::ZERO,
    }
}

/// Half a rule would match more than the whole one does.
fn whole_lines(file: &[u8]) -> &[u8] {
    let end = file.iter().rposition(|byte| matches!(byte, b'\n' | b'\r'));
    &file[..end.unwrap_or(0)]
}

/// Decodes escapes of unreserved characters, and puts the others in upper case.
fn normalize_escapes(text: &str) -> String {
    static ESCAPE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("%[0-9a-fA-F]{2}").expect("a valid pattern"));
    let normal = |escape: &Captures| match u8::from_str_radix(&escape[0][1..], 16) {
        Ok(byte) if byte.is_ascii_alphanumeric() || b"-._~".contains(&byte) => {
            char::from(byte).to_string()
        }
        _ => escape[0].to_ascii_uppercase(),
    };
    ESCAPE.replace_all(text, normal).into_owned()
}

const TOKEN: &str = "wma";
const PATH: &str = "/robots.txt";
const LIMIT: usize = 512 * 1024;
const DEADLINE: Duration = Duration::from_secs(15);
