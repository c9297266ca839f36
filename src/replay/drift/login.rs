//! Whether the session in which a tool was made still stands, on a site that also answers visitors.

use super::probe::Answer;
use super::signs::{self, Look, MAY_HAVE_ENDED, anonymous_view};
use super::{Checker, doubt, fresh};
use crate::egress::{Egress, Fetched, Holding};
use crate::extract::Extracted;
use crate::outcome::failure::{Code, Failure};
use crate::outcome::note::NoteCode;
use crate::replay::{Arguments, Runtime};
use crate::spec::{Tool, Via, VisitorGets};
use crate::store::Site;

/// An answer, with the response that it was read from.
pub struct Glimpse {
    pub answer: Answer,
    pub response: Option<Fetched>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Login {
    Stands,
    Unknown,
    Ended,
    /// There is no session to ask with.
    Missing,
}

impl Glimpse {
    /// Makes a call with no cached token, so that `egress` alone says who is asking.
    pub async fn by(egress: &Egress, tool: &Tool, call: &Arguments) -> Self {
        let apart = Runtime::new(egress.watched());
        Self {
            answer: Box::pin(apart.page(tool, call, None)).await,
            response: apart.egress.last_answer(),
        }
    }
}

impl Runtime {
    /// The answer, unless it is a visitor's. Where that cannot be settled, it has a note.
    pub(in crate::replay) async fn in_session(
        &self,
        site: &Site,
        tool: &Tool,
        answer: Answer,
    ) -> Answer {
        if !needs_session(site, tool) {
            return answer;
        }
        let holding = self.holding(tool);
        let login = match holding {
            Holding::Nothing => Login::Missing,
            _ if !is_doubtful(tool, &answer, holding) => return answer,
            _ => match self.ask_witnesses(site, tool).await {
                Login::Unknown if holding == Holding::Lapsed => Login::Ended,
                login => login,
            },
        };
        judged(answer, login, tool.proof.visitor)
    }

    fn holding(&self, tool: &Tool) -> Holding {
        let keyring = self.egress.keyring();
        let origin = tool.request.origin.parse().ok();
        match origin.map_or(Holding::Nothing, |url| keyring.holding(&url)) {
            // A site that is logged in to may take its data from an origin that is open to all.
            Holding::Nothing => {
                let login = keyring.session().map(|session| session.login);
                login.map_or(Holding::Nothing, |url| keyring.holding(&url))
            }
            holding => holding,
        }
    }

    /// Repeats calls that once told the session from a visitor: the tool's own, then others.
    async fn ask_witnesses(&self, site: &Site, tool: &Tool) -> Login {
        let checker = Checker {
            runtime: self,
            site,
            pages: false,
        };
        let is_closed = |tool: &Tool| tool.proof.visitor == Some(VisitorGets::Nothing);
        let others = site.spec.tools.iter();
        let others = others.filter(|other| other.enabled && other.name != tool.name);
        let mut witnesses: Vec<&Tool> = [tool].into_iter().chain(others).collect();
        witnesses.retain(|witness| {
            (is_closed(witness) || witness.proof.signs.is_some())
                && (witness.via == Via::Http && witness.request.origin == tool.request.origin)
                && (witness.name == tool.name || checker.reason_to_skip(witness).is_none())
        });
        witnesses.sort_by_key(|witness| !is_closed(witness));
        for witness in witnesses.into_iter().take(WITNESSES) {
            let call = telling_call(witness);
            let own = Glimpse::by(&self.egress, witness, &call).await;
            let login = match own.by_itself(witness) {
                Some(login) => login,
                None => {
                    let visitor = Glimpse::by(&self.egress.as_visitor(), witness, &call).await;
                    own.beside(&visitor, witness)
                }
            };
            if login != Login::Unknown {
                return login;
            }
        }
        Login::Unknown
    }
}

impl Glimpse {
    /// What a witness's answer shows, if it takes no visitor's to compare with.
    fn by_itself(&self, witness: &Tool) -> Option<Login> {
        let is_closed = witness.proof.visitor == Some(VisitorGets::Nothing);
        match &self.answer {
            Err(failure) if failure.code == Code::LoginRequired => Some(Login::Ended),
            Err(failure) if !is_denial(failure) => Some(Login::Unknown),
            Ok(page) if is_closed && !page.data.rows().is_empty() => Some(Login::Stands),
            _ => (self.look(witness) == Look::Member).then_some(Login::Stands),
        }
    }

    fn beside(&self, visitor: &Self, witness: &Tool) -> Login {
        let has_lost_rows = witness.proof.signs.iter().any(|s| s.marks.len() > 1);
        let looks_it = self.look(witness) == Look::Visitor;
        match (&self.answer, &visitor.answer) {
            (_, Err(failure)) if !is_denial(failure) => Login::Unknown,
            (Ok(own), Ok(theirs))
                if own.total == theirs.total
                    && doubt::alike(own.data.rows(), theirs.data.rows()) =>
            {
                // On a first page with no total, newer rows may have taken their place.
                let shows_all = own.total.is_some() || own.next.is_none();
                match (
                    looks_it || has_lost_rows && shows_all,
                    visitor.look(witness),
                ) {
                    (false, Look::Visitor) => Login::Stands,
                    (false, _) => Login::Unknown,
                    (true, _) => Login::Ended,
                }
            }
            // Rows that change by themselves differ for any two callers.
            (Ok(_), Ok(_)) if looks_it => Login::Unknown,
            (Ok(_), _) => Login::Stands,
            (Err(own), Err(theirs)) if own.code != theirs.code => Login::Stands,
            // A record that was deleted is not found either.
            (Err(own), _) if looks_it || own.code == Code::Blocked => Login::Ended,
            (Err(_), _) => Login::Unknown,
        }
    }

    fn look(&self, tool: &Tool) -> Look {
        let rows = self
            .answer
            .as_ref()
            .map_or(&[][..], |page| page.data.rows());
        let both = tool.proof.signs.as_ref().zip(self.response.as_ref());
        both.map_or(Look::Unclear, |(of, answer)| signs::look(of, answer, rows))
    }
}

pub(super) fn needs_session(site: &Site, tool: &Tool) -> bool {
    site.is_private || tool.proof.visitor.is_some()
}

pub(super) fn telling_call(tool: &Tool) -> Arguments {
    let told = tool.proof.signs.as_ref().map(|signs| signs.call.clone());
    told.unwrap_or_else(|| fresh::known_calls(tool).swap_remove(0))
}

pub(super) fn is_anonymous(page: &Extracted) -> bool {
    let mut notes = page.notes.iter();
    notes.any(|note| note.code == NoteCode::AnonymousView)
}

pub(super) fn ended() -> Failure {
    login_required("The site answers as it does a visitor, who is shown less.")
}

/// Whether a site might answer a visitor so.
pub fn is_denial(failure: &Failure) -> bool {
    match failure.code {
        Code::LoginRequired | Code::NotFound | Code::Drifted => true,
        Code::Blocked => failure.status.is_some(),
        Code::SiteError => failure.status < Some(500),
        _ => false,
    }
}

fn is_doubtful(tool: &Tool, answer: &Answer, holding: Holding) -> bool {
    match answer {
        Ok(page) if tool.proof.signs.is_some() => is_anonymous(page),
        Ok(page) => holding == Holding::Lapsed || page.data.rows().is_empty(),
        Err(failure) => failure.code != Code::LoginRequired && is_denial(failure),
    }
}

fn judged(answer: Answer, login: Login, visitor: Option<VisitorGets>) -> Answer {
    let lacking = || login_required("The tool was made in a session, and there is none now.");
    let mut page = match (answer, login) {
        (Ok(page), _) => page,
        (Err(failure), _) if failure.code == Code::LoginRequired || !is_denial(&failure) => {
            return Err(failure);
        }
        (Err(_), Login::Missing) => return Err(lacking()),
        (Err(_), Login::Ended) => return Err(ended()),
        (Err(failure), _) => return Err(failure),
    };
    let was_doubted = is_anonymous(&page);
    page.notes.retain(|n| n.code != NoteCode::AnonymousView);
    let why = match (login, visitor) {
        (Login::Stands, _) | (Login::Missing | Login::Unknown, Some(VisitorGets::Same)) => None,
        (Login::Unknown, _) => was_doubted.then_some(MAY_HAVE_ENDED),
        (Login::Ended, Some(VisitorGets::Same)) => Some("The session has ended."),
        (Login::Ended, _) => return Err(ended()),
        (Login::Missing, Some(VisitorGets::Less)) => return Err(lacking()),
        (Login::Missing, _) => Some("The tool was made in a session, and there is none now."),
    };
    page.notes.extend(why.map(anonymous_view));
    Ok(page)
}

fn login_required(message: &str) -> Failure {
    Failure::new(Code::LoginRequired, message, "Log in with `wma login`.")
}

const WITNESSES: usize = 2;
