//! Asks a tool for data again: with its proof's calls and, where those find nothing, with others.

use serde_json::Value;

use super::judge::{self, Fault};
use super::login::{ended, is_anonymous, needs_session, telling_call};
use super::unproved::has_proof;
use super::{Called, fresh};
use crate::extract::{Extracted, Next, Row};
use crate::outcome::failure::{Code, Failure};
use crate::replay::{Arguments, Runtime};
use crate::spec::{Effect, Extraction, Request, Shape, Tool, Verdict, Via};
use crate::store::Site;
use crate::text::wording::clip;

pub type Answer = Result<Extracted, Failure>;

#[derive(Clone, Copy)]
pub struct Checker<'a> {
    pub runtime: &'a Runtime,
    pub site: &'a Site,
    /// Whether tools that take page steps in a browser are run too.
    pub pages: bool,
}

pub struct Probe<'a> {
    checker: Checker<'a>,
    pub tool: &'a Tool,
    /// The first pages so far, each asked for once.
    answers: Vec<(Arguments, Answer)>,
}

impl Checker<'_> {
    /// Why a tool may not be run unless someone calls it.
    pub fn reason_to_skip(&self, tool: &Tool) -> Option<String> {
        let only_reads = matches!(&*tool.request.method, "GET" | "HEAD");
        let reason = match tool.proof.verdict {
            _ if tool.effect == Effect::Write => "A check never calls a write.",
            Verdict::Failed => "Its proof failed, so there is nothing to compare with.",
            Verdict::Observed if !only_reads => "It is a POST that was not proved to be a read.",
            _ if matches!(tool.via, Via::Page { .. }) && !self.pages => {
                "It takes page steps, which --pages runs."
            }
            _ => {
                return self
                    .site
                    .permit(tool)
                    .err()
                    .map(|refusal| refusal.to_string());
            }
        };
        Some(reason.to_owned())
    }
}

impl<'a> Probe<'a> {
    /// `tool` is one that [`Tool::as_checked`] gave.
    pub fn new(checker: Checker<'a>, tool: &'a Tool) -> Self {
        Self {
            checker,
            tool,
            answers: Vec::new(),
        }
    }

    /// Takes an answer that a caller already has.
    pub fn knowing(mut self, call: &Arguments, answer: &Answer) -> Self {
        self.answers.push((call.clone(), answer.clone()));
        self
    }

    /// Calls until so many calls have given data, and fails if none does.
    pub async fn gather(&mut self, wanted: usize) -> Result<(), Fault> {
        let known = fresh::known_calls(self.tool);
        for call in &known {
            if self.live().count() < wanted {
                self.answer(call).await?.ok();
            }
        }
        if self.live().next().is_none() {
            self.check_for_wall().await?;
        }
        // One record is little to judge fields by.
        if self.live().count() < known.len().min(wanted).min(2) {
            self.find_data().await?;
        }
        if self.live().next().is_some() {
            return Ok(());
        }
        let calls = self.answers.iter();
        let calls: Vec<_> = calls.map(|(call, a)| (call, a.as_ref().err())).collect();
        judge::without_data(self.tool, &calls)
    }

    /// Fails if the tool was made in a session, and now gets what a visitor gets.
    pub async fn check_session(&mut self) -> Result<(), Fault> {
        let (Checker { runtime, site, .. }, tool) = (self.checker, self.tool);
        if !needs_session(site, tool) {
            return Ok(());
        }
        let (call, sent) = (telling_call(tool), runtime.credential_headers(tool));
        let answer = self.answer(&call).await?;
        let mut judged = runtime.in_session(site, tool, answer).await;
        if let Err(failure) = &judged
            && runtime.renew(site, tool, failure, sent).await
        {
            self.answers.clear();
            judged = runtime
                .in_session(site, tool, self.answer(&call).await?)
                .await;
        }
        let failure = match judged {
            Ok(page) if is_anonymous(&page) => ended(),
            Err(failure) if failure.code == Code::LoginRequired => failure,
            _ => return Ok(()),
        };
        Err((&runtime.with_login_advice(site, failure)).into())
    }

    /// Fails if a tool that has no proof looks for its data in the wrong place.
    pub async fn check_reading(&mut self) -> Result<(), Fault> {
        if has_proof(self.tool) || self.tool.documentation.is_some() {
            return Ok(());
        }
        let call = fresh::known_calls(self.tool).swap_remove(0);
        let answer = self.answer(&call).await?;
        let failure = self.checker.misreading(self.tool, &call, &answer).await;
        failure.map_or(Ok(()), |failure| Err((&failure).into()))
    }

    /// Makes the call again that last found the tool drifted, and judges it as a call is judged.
    pub async fn repeat_failed_call(&self) -> Result<(), Fault> {
        let (Checker { runtime, site, .. }, tool) = (self.checker, self.tool);
        let Some(failed) = site.health().failed_call(tool).cloned() else {
            return Ok(());
        };
        let (arguments, mut next) = (&failed.arguments, None);
        for _ in 0..if failed.is_first_page { 1 } else { PAGES } {
            let called = Called {
                arguments,
                is_first_page: next.is_none(),
                repeats: false,
            };
            let answer = self.send(tool, arguments, next.as_ref()).await?;
            next = match runtime.undrifted(site, tool, &called, answer).await {
                Ok(page) if page.next.is_some() => page.next,
                Err(failure) if failure.code == Code::Drifted => {
                    let call = clip(&Value::from(arguments.clone()).to_string(), 200);
                    let reason = format!("The call with {call} fails. {}", failure.message);
                    return Err(Fault::drifted(reason));
                }
                _ => break,
            };
        }
        Ok(())
    }

    pub fn rows(&self) -> Vec<&Row> {
        self.live().flat_map(|(_, page)| page.data.rows()).collect()
    }

    /// The body of an answer, unread.
    pub async fn raw(&self, call: &Arguments) -> Result<Option<String>, Fault> {
        let raw = Tool {
            result: Extraction::default(),
            ..self.tool.clone()
        };
        let page = self.send(&raw, call, None).await?.ok();
        Ok(page.and_then(|page| Some(page.data.rows()[0]["text"].as_str()?.to_owned())))
    }

    pub async fn answer(&mut self, call: &Arguments) -> Result<Answer, Fault> {
        if let Some((_, answer)) = self.answers.iter().find(|(known, _)| known == call) {
            return Ok(answer.clone());
        }
        let answer = self.send(self.tool, call, None).await?;
        self.answers.push((call.clone(), answer.clone()));
        Ok(answer)
    }

    /// Fails when the check cannot go on.
    pub async fn send(
        &self,
        tool: &Tool,
        call: &Arguments,
        next: Option<&Next>,
    ) -> Result<Answer, Fault> {
        let Checker { runtime, site, .. } = &self.checker;
        if let Ok(origin) = tool.request.origin.parse() {
            runtime.sit_out_pause(&origin).await;
        }
        runtime.sit_out_meter(tool).await;
        match runtime.read(site, tool, call, next).await {
            Err(failure) if judge::halts(&failure) => Err((&failure).into()),
            answer => Ok(answer),
        }
    }

    /// The calls that gave data.
    pub fn live(&self) -> impl Iterator<Item = (&Arguments, &Extracted)> {
        let answers = self.answers.iter();
        let pages = answers.filter_map(|(call, answer)| Some((call, answer.as_ref().ok()?)));
        pages.filter(|(_, page)| !page.data.rows().is_empty())
    }

    async fn check_for_wall(&self) -> Result<(), Fault> {
        let failures = self.answers.iter().filter_map(|(_, a)| a.as_ref().err());
        let Some(wall) = judge::wall(&failures.collect::<Vec<_>>()) else {
            return Ok(());
        };
        if judge::is_bare_refusal(wall)
            && !self.checker.site.is_private
            && self.site_is_open().await
        {
            let reason = format!("{} The site's own page still opens.", wall.message);
            return Err(Fault::drifted(reason));
        }
        Err(wall.into())
    }

    async fn site_is_open(&self) -> bool {
        let entry = &self.checker.site.spec.entry;
        let page = Tool {
            documentation: None,
            meter: None,
            params: Default::default(),
            tokens: Default::default(),
            steps: Vec::new(),
            via: Via::Http,
            request: Request::get(&entry.origin().ascii_serialization(), entry.path()),
            result: Extraction::default(),
            paging: None,
            ..self.tool.clone()
        };
        self.checker.site.permit(&page).is_ok()
            && matches!(self.send(&page, &Arguments::new(), None).await, Ok(Ok(_)))
    }

    /// Tries other arguments, since the content that the proof used may be gone.
    async fn find_data(&mut self) -> Result<(), Fault> {
        let tool = self.tool;
        for supplier in &tool.proof.suppliers {
            let rows = self.rows_of(&supplier.tool).await?;
            let calls = fresh::supplied(tool, supplier, &rows);
            if self.try_calls(calls, true).await? {
                return Ok(());
            }
        }
        if self.live().next().is_some() || self.try_calls(fresh::broader(tool), false).await? {
            return Ok(());
        }
        let tools = self.checker.site.spec.tools.iter();
        let listings = tools.filter(|other| other.result.shape == Shape::Rows);
        let listings = listings.filter(|_| fresh::search_param(tool).is_some());
        for listing in listings
            .filter(|other| other.name != tool.name)
            .take(LISTINGS)
        {
            let rows = self.rows_of(&listing.name).await?;
            if self.try_calls(fresh::searches(tool, &rows), false).await? {
                break;
            }
        }
        Ok(())
    }

    /// Whether any gave data. A guess that gives none says nothing, and is forgotten.
    async fn try_calls(&mut self, calls: Vec<Arguments>, should_work: bool) -> Result<bool, Fault> {
        let before = self.live().count();
        for call in calls {
            let (asked, found) = (self.answers.len(), self.live().count());
            self.answer(&call).await?.ok();
            if !should_work && self.live().count() == found {
                self.answers.truncate(asked);
            }
            if self.live().count() >= 2 {
                break;
            }
        }
        Ok(self.live().count() > before)
    }

    /// What another tool of the site returns now, if a check may run it.
    pub async fn rows_of(&self, name: &str) -> Result<Vec<Row>, Fault> {
        let found = self.checker.site.spec.tool(name).ok();
        let Some(other) = found.filter(|other| self.checker.reason_to_skip(other).is_none()) else {
            return Ok(Vec::new());
        };
        let other = &other.as_checked();
        for call in [fresh::known_calls(other), fresh::broader(other)].concat() {
            match self.send(other, &call, None).await? {
                Ok(page) if page.data.rows().is_empty() => {}
                page => return Ok(page.map(|p| p.data.rows().to_vec()).unwrap_or_default()),
            }
        }
        Ok(Vec::new())
    }
}

const PAGES: usize = 10;
const LISTINGS: usize = 3;
