//! What an agent may have sent without the person: reads, to the site's own origins.

use std::collections::BTreeSet;
use std::sync::Arc;

use url::{Position, Url};

use super::{Bench, refused, unstored};
use crate::egress::Exclusion;
use crate::extract::{Answer, dom};
use crate::outcome::failure::Failure;
use crate::policy::{self, Attempt, Audit, Bounds, Excluded, HeldLinks, Links};
use crate::recording::Exchange;
use crate::replay::{Arguments, rehearsed};
use crate::spec::{Effect, Problem, Request, Tool, Via, placeholders};
use crate::store::{leave_needed, lint};
use crate::text::wording::{LONGEST_WORD, clip, list};
use crate::text::words::listed;

/// The addresses that are open to the workbench.
#[derive(Clone)]
pub struct Reach {
    origins: BTreeSet<String>,
    bounds: Bounds,
    excluded: Arc<Excluded>,
    held: Arc<HeldLinks>,
    /// Whoever can reach the site may be in charge of it, so its links may act.
    is_privileged: bool,
}

impl Bench<'_> {
    pub(super) fn reach(&self) -> Result<Reach, Failure> {
        let (site, entry) = (self.site, &self.site.spec.entry);
        let session = self.runtime.egress().keyring().session();
        let mut origins: BTreeSet<String> =
            site.spec.tools.iter().flat_map(Tool::origins).collect();
        origins.insert(entry.origin().ascii_serialization());
        // A spec grants nothing, so it cannot name a place for a session's data to go.
        if let Some(session) = &session {
            let granted = site
                .session
                .iter()
                .map(|u| u.origin().ascii_serialization());
            origins = session
                .homes
                .iter()
                .chain(&session.apis)
                .cloned()
                .chain(granted)
                .collect();
        }
        let is_privileged = session.is_some() || self.runtime.is_local(entry);
        let mut held = HeldLinks::default();
        if is_privileged {
            held = match site.held_links().map_err(unstored)? {
                Some(held) => held,
                None => {
                    self.hold(|| self.recordings().into_iter().map(Audit::links_in).collect())?
                }
            };
        }
        Ok(Reach {
            origins,
            bounds: self.bounds.clone(),
            excluded: Arc::new(Excluded::new(site.excluded.clone())),
            held: Arc::new(held),
            is_privileged,
        })
    }

    /// Closes every other address, also to redirects and next links, until this is dropped.
    pub(super) fn keep_within(&self, reach: &Reach) -> Exclusion {
        let reach = reach.clone();
        let is_closed = move |url: &Url| reach.check(url).is_err();
        self.runtime.egress().exclude(is_closed)
    }

    /// Takes in which of a page's links act, so that no later call opens them.
    pub(super) fn learn_links(&self, reach: &mut Reach, answer: &Answer) -> Result<(), Failure> {
        let kind = answer.headers.get("content-type");
        let is_page = kind.is_some_and(|kind| kind.to_str().is_ok_and(|k| k.contains("html")));
        if is_page && reach.is_privileged {
            let mut links = Links::default();
            if let Ok(page) = dom::parse(&String::from_utf8_lossy(&answer.body)) {
                links.read(&page, &answer.url);
            }
            reach.held = Arc::new(self.hold(|| vec![links])?);
        }
        Ok(())
    }

    fn hold(&self, links: impl FnOnce() -> Vec<Links>) -> Result<HeldLinks, Failure> {
        self.site.hold_links(&links()).map_err(unstored)
    }

    /// All the reasons for which a draft may not be kept or tried.
    pub(super) fn objections(&self, reach: &Reach, tool: &Tool) -> Vec<Problem> {
        let mut problems = Vec::new();
        for origin in tool.origins() {
            let fault = origin.parse().map(|url| reach.check_origin(&url));
            if let Ok(Err(failure)) = fault {
                problems.push(Problem::new("url", failure.message, failure.suggestion));
            }
        }
        let steps = tool.steps.iter().map(|step| ("steps", &step.request));
        for (at, request) in steps.chain([("request", &tool.request)]) {
            let strange = request.headers.iter();
            let strange = strange.filter(|(name, value)| !self.is_known_header(name, value));
            problems.extend(strange.map(|(name, _)| {
                let name = clip(name, LONGEST_WORD);
                Problem::new(
                    format!("{at}.headers.{name}"),
                    "A draft sends only the headers that the site's own pages sent.",
                    "Remove it. wma adds the session by itself.",
                )
            }));
            if at == "steps" || tool.effect == Effect::Read {
                let why = self.may_write(reach, tool, request);
                problems.extend(why.map(|why| Problem::new(at, why, AS_A_WRITE)));
            }
        }
        for token in tool.tokens.values() {
            let fault = reach.check(&token.from).err();
            problems.extend(fault.map(|f| Problem::new("tokens", f.message, f.suggestion)));
        }
        let takes_page_steps = matches!(&tool.via, Via::Page { steps } if !steps.is_empty());
        if (takes_page_steps || !tool.request.postbacks.is_empty()) && !self.is_approved(tool) {
            let message = "Its page steps have not been approved as they are.";
            problems.push(Problem::new("from", message, "Leave its request as it is."));
        }
        let flaw = lint::flaw(tool).map(|flaw| flaw.problem(&tool.name, &self.site.handle()));
        problems.extend(flaw);
        problems
    }

    /// Why a request is not known to only read.
    fn may_write(&self, reach: &Reach, tool: &Tool, request: &Request) -> Option<String> {
        let alone = Tool {
            request: request.clone(),
            ..tool.clone()
        };
        if leave_needed(tool).is_some() && self.is_approved(tool) {
            return None;
        }
        if let Some(key) = open_operation(request) {
            return Some(format!(
                "An argument may not choose `{key}`: it says what the site does."
            ));
        }
        let sent = rehearsed(&alone, &stand_ins(&alone)).ok()?;
        let body = sent.body.as_deref().map(String::from_utf8_lossy);
        let attempt = Attempt {
            method: &sent.method,
            url: &sent.url,
            body: body.as_deref(),
        };
        if let Some(reason) = policy::says_it_writes(&attempt) {
            return Some(format!("This is no read: {reason}."));
        }
        match &*sent.method {
            "GET" | "HEAD" if reach.check_origin(&sent.url).is_err() => None,
            "GET" | "HEAD" => reach.check(&sent.url).err().map(|failure| failure.message),
            _ if self.is_known_read(&attempt) => None,
            method => Some(format!("No {method} like this has been seen to only read.")),
        }
    }

    fn is_approved(&self, tool: &Tool) -> bool {
        let mut tools = self.site.spec.tools.iter();
        tools.any(|own| leave_needed(own) == leave_needed(tool) && self.site.permit(own).is_ok())
    }

    /// Whether a POST is like one that a page was seen to read by, or that a usable tool sends.
    fn is_known_read(&self, attempt: &Attempt<'_>) -> bool {
        let usable = self.site.spec.tools.iter().filter(|tool| {
            tool.effect == Effect::Read
                && tool.request.method == "POST"
                && self.site.permit(tool).is_ok()
        });
        let mut own = usable.filter_map(|tool| rehearsed(tool, &stand_ins(tool)).ok());
        let is_like_own = own.any(|sent| {
            let body = sent.body.as_deref().map(String::from_utf8_lossy);
            let (method, url, body) = (&*sent.method, &sent.url, body.as_deref());
            policy::reads_as(attempt, &Attempt { method, url, body })
        });
        is_like_own
            || self.recordings().into_iter().any(|recording| {
                let mut judged = recording
                    .exchanges
                    .iter()
                    .zip(Audit::of_requests(recording));
                judged.any(|(known, finding)| {
                    finding == policy::Finding::Read
                        && policy::reads_as(attempt, &Attempt::of(known))
                })
            })
    }

    fn is_known_header(&self, name: &str, value: &str) -> bool {
        let name = name.to_ascii_lowercase();
        let is_open = placeholders(value).next().is_some();
        let requests = self.site.spec.tools.iter().map(|tool| &tool.request);
        let mut own = requests.flat_map(|request| &request.headers);
        let was_sent = |exchange: &Exchange| {
            let sent = exchange.request.header(&name);
            sent.is_some_and(|sent| is_open || sent == value)
        };
        let is_identity = listed("authorization proxy-authorization cookie", &name);
        listed(NEGOTIATING, &name)
            || !is_identity
                && own.any(|(own, sent)| own.eq_ignore_ascii_case(&name) && sent == value)
            || !is_identity
                && self
                    .recordings()
                    .iter()
                    .any(|r| r.exchanges.iter().any(was_sent))
    }
}

impl Reach {
    /// Whether a GET of an address may be sent.
    pub fn check(&self, url: &Url) -> Result<(), Failure> {
        self.check_origin(url)?;
        let path = clip(
            &url[Position::BeforePath..Position::AfterQuery],
            3 * LONGEST_WORD,
        );
        if self.excluded.covers(url) {
            let message = format!("The user has excluded {path}.");
            return Err(refused(message, "Do without it."));
        }
        let held = || self.held.objection(url);
        match policy::risky_link(url, "").or_else(held) {
            None => Ok(()),
            Some(reason) => Err(refused(
                format!("{path} is not opened, since it may change the site: {reason}."),
                "Do without it, or draft it with effect \"write\" for the user to enable.",
            )),
        }
    }

    fn check_origin(&self, url: &Url) -> Result<(), Failure> {
        let origin = url.origin().ascii_serialization();
        if self.origins.contains(&origin) {
            return self.bounds.admit(url, true);
        }
        let own = list(self.origins.iter().map(String::as_str), 200);
        Err(refused(
            format!(
                "{} is not an origin of this site.",
                clip(&origin, 2 * LONGEST_WORD)
            ),
            format!("Use a path, or an address at {own}."),
        ))
    }
}

/// A value for each parameter that says nothing of what a request does.
fn stand_ins(tool: &Tool) -> Arguments {
    let each = tool.params.iter().filter(|(_, param)| param.is_offered());
    let each = each.map(|(name, param)| {
        let known = param.allowed().first().or(param.examples.first());
        (name.clone(), known.cloned().unwrap_or("0".into()))
    });
    each.collect()
}

/// The key of a POST at which an argument would choose the operation, or be a GraphQL document.
fn open_operation(request: &Request) -> Option<String> {
    let templates = request.templates().into_iter();
    let mut open = templates.filter(|(_, text)| placeholders(text).next().is_some());
    open.find_map(|(at, text)| {
        let key = at.rsplit(['.', '/']).next()?.to_owned();
        let is_document =
            key == "query" && request.path.contains("graphql") && !text.contains("{ ");
        let chooses = listed(policy::ACTION_KEYS, &key) || key == "operationName" || is_document;
        (chooses && request.method != "GET" && !at.contains("variables")).then_some(key)
    })
}

/// Any draft may send these.
const NEGOTIATING: &str = "accept accept-language content-type x-requested-with";
const AS_A_WRITE: &str = "If it reads, do it once in the browser, and draft from that request. \
    If it writes, set effect to \"write\".";
