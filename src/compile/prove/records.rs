//! Asking for records that the capture never opened, and for one that does not exist.

use serde_json::Value;

use super::{Halt, Run};
use crate::compile::compare::{self, Volatile};
use crate::extract::Data;
use crate::extract::json::plain;
use crate::infer::Arguments;
use crate::spec::{Format, ParamType, Shape, Verdict};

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
            let mut signs = trial.title.iter().cloned().chain(
                trial
                    .arguments
                    .values()
                    .map(plain)
                    .filter(|id| id.len() > 3),
            );
            let is_about_it = signs.any(|sign| compare::mentions(&data, &sign));
            if data.rows().is_empty() {
                continue;
            }
            self.answers.push((arguments, data));
            for name in trial.arguments.keys() {
                self.draft.tool.params[name].proof = Verdict::Proved;
            }
            let how = if is_about_it {
                "the record that the listing showed"
            } else {
                "an answer of its own"
            };
            self.conclude(
                Verdict::Proved,
                &format!("an id that the capture never opened gave {how}"),
            );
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

    /// Learns the heading of the page that stands in, as a success, for a record that is missing.
    pub(super) async fn missing_record(&mut self, base: &Arguments) -> Result<(), Halt> {
        let tool = &self.draft.tool;
        let is_page = tool.result.format == Format::Html && tool.result.shape == Shape::Record;
        let Some((name, param)) = tool
            .params
            .iter()
            .rfind(|(_, param)| is_page && param.required)
        else {
            return Ok(());
        };
        let mut arguments = base.clone();
        let unlikely = if param.kind == ParamType::Integer {
            987_654_321.into()
        } else {
            Value::from("wma-no-such-record")
        };
        arguments.insert(name.clone(), unlikely.clone());
        let Ok(answer) = self.call(tool, &arguments, None).await? else {
            return Ok(());
        };
        let title = answer
            .data
            .rows()
            .first()
            .and_then(|record| record.get("title")?.as_str());
        let real = || {
            self.answers
                .iter()
                .chain(&self.draft.seen)
                .map(|(_, data)| data)
        };
        let title = title.filter(|title| {
            !title.contains(&plain(&unlikely)) && !real().any(|data| compare::mentions(data, title))
        });
        let mut wary = tool.clone();
        wary.result.missing = title.map(str::to_owned);
        // The heading may be the site's own, which real records have too.
        if wary.result.missing.is_some() && self.call(&wary, base, None).await?.is_ok() {
            self.draft.tool = wary;
        }
        Ok(())
    }
}
