//! Asking for records that the capture never opened, and for one that does not exist.

use serde_json::Value;

use super::{Halt, Run};
use crate::compile::compare::{self, Volatile};
use crate::extract::json::plain;
use crate::extract::{Data, hits};
use crate::infer::{Arguments, Role};
use crate::spec::{Format, LINKED_VALUE, MissingBy, Param, ParamType, Shape, Verdict};

impl Run<'_> {
    /// Opens records that a listing showed and the capture did not.
    pub(super) async fn ids(
        &mut self,
        base: &Arguments,
        first: &Data,
        volatile: &Volatile,
    ) -> Result<(), Halt> {
        let mut faults = Vec::new();
        let trials = self.draft.trials.clone();
        for trial in &trials {
            let mut arguments = base.clone();
            arguments.retain(|name, _| self.draft.tool.params[name].required);
            arguments.extend(trial.arguments.clone());
            let data = match self.call(&self.draft.tool, &arguments, None).await? {
                Ok(answer) if volatile.same(first, &answer.data) => {
                    faults.push("another id gave the same answer".to_owned());
                    continue;
                }
                Ok(answer) => answer.data,
                Err(failure) => {
                    faults.push(failure.message);
                    continue;
                }
            };
            if data.rows().is_empty() {
                continue;
            }
            self.answers.push((arguments, data));
            for name in trial.arguments.keys() {
                self.draft.tool.params[name].proof = Verdict::Proved;
            }
            return Ok(());
        }
        // An id that is only the context of a listing may be spare, which its own trial will show.
        if faults.len() > 1
            && faults.len() == trials.len()
            && self.draft.tool.result.shape == Shape::Record
        {
            self.conclude(Verdict::Failed, &faults[0]);
        }
        Ok(())
    }

    /// Learns how the site says that a record is missing: by its status, a redirect or a heading.
    pub(super) async fn missing_record(&mut self, base: &Arguments) -> Result<(), Halt> {
        let mut tool = self.draft.tool.clone();
        let is_record = tool.result.shape == Shape::Record;
        let is_page = matches!(tool.result.format, Format::Html | Format::Table);
        let names_one = |(name, param): &(&String, &Param)| {
            is_page
                && param.required
                && (is_record || self.draft.roles.get(*name) == Some(&Role::Id))
        };
        let Some((name, param)) = tool.params.iter().rfind(names_one) else {
            return Ok(());
        };
        let unlikely = match param.kind {
            ParamType::Integer => 987_654_321.into(),
            _ => Value::from("wma-no-such-record"),
        };
        let mut arguments = base.clone();
        arguments.insert(name.clone(), unlikely.clone());
        let answer = match self.unread(&arguments).await? {
            Ok(answer) => answer,
            Err(failure) => {
                if is_record && matches!(failure.status, Some(404 | 410)) {
                    self.draft.tool.result.missing_by = Some(MissingBy::Status);
                }
                return Ok(());
            }
        };
        if let Some(page) = answer.page(&tool) {
            tool.result.found.take_if(|found| found.is_in_page(&page));
            self.draft.tool = tool.clone();
        }
        let (unlikely, path) = (plain(&unlikely), answer.0.url.path());
        let mut ways = Vec::new();
        if !path.contains(&unlikely) && !hits::fits(&tool.request.path, &answer.0.url) {
            ways.push((Some(MissingBy::Redirect(path.to_owned())), None));
        }
        let record = answer.read(&tool).ok().filter(|_| is_record);
        let title = record
            .as_ref()
            .and_then(|record| record.rows().first()?.get("title")?.as_str());
        let mut real = self.answers.iter().chain(&self.draft.seen);
        let title = title.filter(|title| {
            *title != unlikely && !real.any(|(_, data)| compare::mentions(data, title))
        });
        ways.extend(title.map(|title| (None, Some(title.replacen(&unlikely, LINKED_VALUE, 1)))));
        for way in ways {
            (tool.result.missing_by, tool.result.missing) = way;
            // The address or the heading may be one that real records have too.
            if self.call(&tool, base, None).await?.is_ok() {
                self.draft.tool = tool;
                break;
            }
        }
        Ok(())
    }
}
