//! A doubtful answer is returned only once the tool's proof has shown that the tool still works.

use super::doubt::{self, Called, Doubt};
use super::login::is_anonymous;
use super::probe::Answer;
use super::unproved::has_proof;
use super::{Checker, Fault, Probe, fresh, judge};
use crate::extract::Row;
use crate::outcome::failure::{Code, Failure};
use crate::replay::{Arguments, Runtime};
use crate::spec::Tool;
use crate::store::{FailedCall, Site, Status};
use crate::text::digest::digest;

impl Runtime {
    /// The answer with its notes, unless it is the work of drift or of a session that has ended.
    pub(in crate::replay) async fn vetted(
        &self,
        site: &Site,
        tool: &Tool,
        called: &Called<'_>,
        answer: Answer,
    ) -> Answer {
        let answer = match self.in_session(site, tool, answer).await {
            Err(failure) if failure.code == Code::LoginRequired => return Err(failure),
            // A visitor's view lacks much, and the site has not changed for that.
            Ok(page) if is_anonymous(&page) => return Ok(page),
            answer => answer,
        };
        let vetted = self.undrifted(site, tool, called, answer).await;
        let mut page = vetted.inspect_err(|failure| keep_for_check(site, tool, called, failure))?;
        if called.is_first_page {
            let notes = self.ignored_arguments(tool, called.arguments, &page).await;
            page.notes.extend(notes);
        }
        Ok(page)
    }

    pub(super) async fn undrifted(
        &self,
        site: &Site,
        tool: &Tool,
        called: &Called<'_>,
        answer: Answer,
    ) -> Answer {
        let checker = Checker {
            runtime: self,
            site,
            pages: true,
        };
        if called.is_first_page
            && let Some(failure) = checker.misreading(tool, called.arguments, &answer).await
        {
            return Err(failure);
        }
        let doubt = doubt::of(tool, called, &answer);
        let doubt = doubt.filter(|_| checker.reason_to_skip(tool).is_none());
        let drift = match (doubt, &answer) {
            (Some(doubt), _) => self.drift(checker, tool, doubt, called, &answer).await,
            (None, Err(failure)) if failure.code == Code::Drifted => Some(failure.message.clone()),
            (None, _) => None,
        };
        let Some(reason) = drift else { return answer };
        let way_out = match has_proof(tool) || tool.documentation.is_some() {
            true => "The site has changed. To repair the tool",
            false => "The tool has no proof, so compare it with the site. If that has changed",
        };
        let way_out = format!("{way_out}, the user runs: wma refresh {}", site.handle());
        Err(Failure::new(Code::Drifted, reason, way_out))
    }

    async fn drift(
        &self,
        checker: Checker<'_>,
        tool: &Tool,
        doubt: Doubt,
        called: &Called<'_>,
        answer: &Answer,
    ) -> Option<String> {
        // A call that the proof made, and that had data then, is looked into whatever came before.
        let is_proved = tool.proof.calls.contains(called.arguments);
        let key = digest(&(tool, doubt, is_proved.then_some(called.arguments)));
        if self.doubts.get(&key).is_some() {
            return None;
        }
        let tool = &tool.as_checked();
        let mut probe = Probe::new(checker, tool);
        if is_proved && called.is_first_page {
            probe = probe.knowing(called.arguments, answer);
        }
        let outcome = match doubt {
            Doubt::NoData => no_data(probe, checker).await,
            Doubt::Fields => fields(probe, answer).await,
            Doubt::Search => search(probe).await,
            Doubt::Paging => paging(probe).await,
        };
        let fault = outcome.err().filter(|f| f.status == Status::Drifted);
        if fault.is_none() {
            self.doubts.put(key, ());
        }
        fault.map(|fault| fault.reason)
    }
}

/// A history that cannot be written is no reason to hide the failure.
fn keep_for_check(site: &Site, tool: &Tool, called: &Called<'_>, failure: &Failure) {
    if !matches!(failure.code, Code::Drifted | Code::InvalidSpec) {
        return;
    }
    let call = FailedCall {
        arguments: called.arguments.clone(),
        is_first_page: called.is_first_page,
    };
    let _ = site.record_failed_call(Fault::from(failure).finding(tool), &call);
}

async fn no_data(mut probe: Probe<'_>, checker: Checker<'_>) -> Result<(), Fault> {
    let Err(fault) = probe.gather(1).await else {
        return Ok(());
    };
    let (tool, everything) = (probe.tool, Arguments::new());
    let is_listing = tool.params.values().all(|param| !param.must_be_given());
    if fault.status != Status::Drifted || !is_listing || probe.answer(&everything).await?.is_err() {
        return Err(fault);
    }
    // A list can be emptied. It was not, if a record that it showed still opens.
    let body = probe.raw(&everything).await?.unwrap_or_default();
    if !doubt::declares_empty(&tool.result, &body) {
        return Err(fault);
    }
    let is_taker = |other: &&Tool| other.proof.suppliers.iter().any(|s| s.tool == tool.name);
    let taker = checker.site.spec.tools.iter().find(is_taker);
    match taker {
        Some(taker) if probe.rows_of(&taker.name).await?.is_empty() => Ok(()),
        Some(_) => Err(fault),
        None => Ok(()),
    }
}

async fn fields(mut probe: Probe<'_>, answer: &Answer) -> Result<(), Fault> {
    probe.gather(2).await?;
    // With no other rows to go by, these may only be unusual.
    let mut rows = probe.rows();
    if !rows.is_empty() {
        rows.extend(rows_in(answer));
    }
    judge::fields(probe.tool, &rows)
}

/// A site may show its newest rows when it finds none, so the proof's own words must fail too.
async fn search(mut probe: Probe<'_>) -> Result<(), Fault> {
    let tool = probe.tool;
    let Some(name) = fresh::search_param(tool) else {
        return Ok(());
    };
    let contrast = &tool.proof.effects[name];
    let mut unlikely = contrast.call.clone();
    unlikely.insert(name.clone(), fresh::UNLIKELY_WORD.into());
    let for_nonsense = probe.answer(&unlikely).await?;
    let for_nonsense = rows_in(&for_nonsense);
    if for_nonsense.is_empty() {
        return Ok(());
    }
    let calls = [contrast.call.clone(), contrast.other.clone()];
    for call in calls
        .into_iter()
        .chain(fresh::broader(tool).into_iter().take(2))
    {
        if !doubt::alike(rows_in(&probe.answer(&call).await?), for_nonsense) {
            return Ok(());
        }
    }
    Err(judge::ignored(name))
}

async fn paging(mut probe: Probe<'_>) -> Result<(), Fault> {
    let tool = probe.tool;
    let Some(paged) = &tool.proof.paged else {
        return Ok(());
    };
    let first = probe.answer(&paged.call).await?;
    let next = first.as_ref().ok().and_then(|page| page.next.as_ref());
    if next.is_none() || rows_in(&first).len() != paged.rows {
        return Ok(());
    }
    let second = probe.send(tool, &paged.call, next).await?;
    match doubt::alike(rows_in(&first), rows_in(&second)) {
        true => Err(Fault::drifted(judge::STUCK)),
        false => Ok(()),
    }
}

fn rows_in(answer: &Answer) -> &[Row] {
    answer.as_ref().map_or(&[], |page| page.data.rows())
}
