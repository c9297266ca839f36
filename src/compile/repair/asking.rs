//! The calls that a repair makes.

use indexmap::IndexSet;
use url::Url;

use super::agreement::Echo;
use super::{Attempt, Unrepaired};
use crate::compile::originals;
use crate::extract::Row;
use crate::outcome::failure::{Code, Failure};
use crate::replay::Arguments;
use crate::replay::drift::expected;
use crate::spec::{Extraction, Paged, Request, Shape, Tool, Via, literal};
use crate::store::{Sample, Status};

impl Attempt<'_> {
    /// The old tool's calls, made with a new one.
    pub(super) async fn echoes(&self, tool: &Tool) -> Result<Vec<Echo<'_>>, Unrepaired> {
        let mut echoes = Vec::new();
        for sample in self.samples.iter().take(most_calls(tool)) {
            // Pages may have become shorter, and new rows have pushed the old ones down.
            let wanted = match tool.result.shape {
                Shape::Rows => sample.rows.len() * 2,
                Shape::Record => 0,
            };
            echoes.push(self.echo(tool, sample, wanted).await?);
        }
        Ok(echoes)
    }

    pub(super) async fn echo<'s>(
        &self,
        tool: &Tool,
        sample: &'s Sample,
        wanted: usize,
    ) -> Result<Echo<'s>, Unrepaired> {
        let rows = self.rows(tool, &sample.arguments, wanted).await?;
        let rows = rows.iter().map(originals::clipped).collect();
        Ok(Echo { sample, rows })
    }

    /// Checks a repaired tool against the old one's proof.
    pub(super) async fn prove(&self, tool: &Tool) -> Result<(), Unrepaired> {
        let finding = self.checker.candidate(tool).await;
        let code = match finding.status {
            Status::Ok => return Ok(()),
            Status::Blocked => Code::Blocked,
            Status::LoginRequired => Code::LoginRequired,
            _ => return Err(format!("the new request fails the proof. {}", finding.reason).into()),
        };
        let failure = Failure::new(code, finding.reason, finding.suggestion);
        Err(Unrepaired::Wall(failure))
    }

    /// Makes the proof expect what the tool returns now, and gives that as samples.
    pub(super) async fn renew_proof(&self, tool: &mut Tool) -> Result<Vec<Sample>, Unrepaired> {
        let known = self.samples.iter().map(|sample| sample.arguments.clone());
        let calls: IndexSet<_> = tool
            .current_proof()
            .calls
            .into_iter()
            .chain(known)
            .collect();
        let mut answers = Vec::new();
        for call in calls.into_iter().take(most_calls(tool)) {
            let rows = self.rows(tool, &call, 0).await?;
            answers.extend((!rows.is_empty()).then_some((call, rows)));
        }
        if let Some(paged) = self.wide.current_proof().paged {
            let rows = self.rows(tool, &paged.call, 0).await?.len();
            if tool.paging.is_none() && rows <= paged.rows && rows > 0 {
                return Err("the new request has no way to its later pages"
                    .to_owned()
                    .into());
            }
            tool.proof.paged = tool.paging.is_some().then_some(Paged { rows, ..paged });
        }
        let rows: Vec<&Row> = answers.iter().flat_map(|(_, rows)| rows).collect();
        if !rows.is_empty() {
            expected::describe(tool, &rows);
        }
        let answers = answers.iter().map(|(call, rows)| (call, &rows[..]));
        Ok(originals::samples(tool, answers))
    }

    /// Whether a link leads to a page of the site's own.
    pub(super) async fn opens(&self, link: &str) -> Result<bool, Unrepaired> {
        let site = self.checker.site;
        let link = Url::parse(link).ok();
        let Some(link) = link.filter(|link| link.origin() == site.spec.entry.origin()) else {
            return Ok(false);
        };
        let mut request = Request::get(&link.origin().ascii_serialization(), link.path());
        let query = link.query_pairs();
        request.query = query
            .map(|(key, value)| (literal(&key), literal(&value).into()))
            .collect();
        let page = Tool {
            documentation: None,
            meter: None,
            params: Default::default(),
            tokens: Default::default(),
            steps: Vec::new(),
            via: Via::Http,
            request,
            result: Extraction::default(),
            paging: None,
            ..self.wide.clone()
        };
        Ok(site.permit(&page).is_ok() && !self.rows(&page, &Arguments::new(), 0).await?.is_empty())
    }

    /// The first page's rows, and those of later pages until there are as many as are wanted.
    async fn rows(
        &self,
        tool: &Tool,
        call: &Arguments,
        wanted: usize,
    ) -> Result<Vec<Row>, Unrepaired> {
        let (runtime, site) = (self.checker.runtime, self.checker.site);
        let (mut rows, mut next) = (IndexSet::new(), None);
        for _ in 0..MOST_PAGES {
            runtime.sit_out_pause(&site.spec.entry).await;
            let page = match runtime.read(site, tool, call, next.as_ref()).await {
                Ok(page) => page,
                Err(failure) if is_wall(&failure) => return Err(Unrepaired::Wall(failure)),
                Err(_) => break,
            };
            rows.extend(page.data.rows().iter().cloned());
            next = page.next;
            if next.is_none() || rows.len() >= wanted {
                break;
            }
        }
        Ok(rows.into_iter().collect())
    }
}

/// Loading a page costs far more than one request does.
pub fn most_calls(tool: &Tool) -> usize {
    match tool.via {
        Via::Page { .. } => 3,
        Via::Http | Via::Fetch { .. } => originals::MOST_SAMPLES,
    }
}

/// A 403 may be for one record, or for a request that was put together wrongly.
fn is_wall(failure: &Failure) -> bool {
    match failure.code {
        Code::Blocked => failure.status.is_none(),
        code => matches!(
            code,
            Code::LoginRequired | Code::RateLimited | Code::Unreachable
        ),
    }
}

const MOST_PAGES: usize = 3;
