//! Finding a lighter request that gives the same answer.

use super::{Halt, Run};
use crate::compile::compare::{self, Volatile};
use crate::compile::trim;
use crate::extract::json::plain;
use crate::extract::{Data, Extracted, formats};
use crate::infer::{Arguments, Role};
use crate::spec::{Format, Shape, Via};

impl Run<'_> {
    /// Makes the bounds in time optional if the site answers without them, and returns that call.
    pub(super) async fn timeless(
        &mut self,
        base: &Arguments,
        bounded: &Extracted,
    ) -> Result<Option<(Arguments, Extracted)>, Halt> {
        let (mut tool, mut arguments) = (self.draft.tool.clone(), base.clone());
        for (name, _) in self
            .draft
            .roles
            .iter()
            .filter(|(_, role)| **role == Role::Time)
        {
            tool.params[name].required = false;
            arguments.shift_remove(name);
        }
        if arguments == *base {
            return Ok(None);
        }
        let answer = self.call(&tool, &arguments, None).await?.ok();
        let Some(answer) = answer.filter(|all| all.data.rows().len() >= bounded.data.rows().len())
        else {
            return Ok(None);
        };
        self.draft.tool = tool;
        Ok(Some((arguments, answer)))
    }

    /// Takes away each default that hides rows: a filter that the capture happened always to have.
    pub(super) async fn unfiltered(
        &mut self,
        base: &Arguments,
        mut first: Extracted,
    ) -> Result<Extracted, Halt> {
        let (tool, entry) = (&self.draft.tool, self.prover.entry);
        if tool.result.shape != Shape::Rows || tool.request.body.is_some() || tool.via != Via::Http
        {
            return Ok(first);
        }
        let defaults = tool.params.iter().filter_map(|(name, param)| {
            let default = param.default.clone()?;
            // The user chose what the entry URL says.
            let is_chosen = entry
                .query_pairs()
                .any(|(_, value)| value == plain(&default));
            let is_filter = self.draft.roles[name] == Role::Filter && !trim::in_path(tool, name);
            (is_filter && !is_chosen && !base.contains_key(name)).then(|| (name.clone(), default))
        });
        for (name, default) in defaults.collect::<Vec<_>>() {
            let mut tool = self.draft.tool.clone();
            tool.params[&name].default = None;
            let all = self.call(&tool, base, None).await?.ok();
            let Some(all) =
                all.filter(|all| compare::widens(&first, all, &plain(&default), &self.volatile))
            else {
                continue;
            };
            tool.evidence
                .push(format!("{name} has no default: one would hide rows"));
            (self.draft.tool, first) = (tool, all);
            for (arguments, _) in &mut self.draft.seen {
                arguments.entry(&name).or_insert(default.clone());
            }
        }
        Ok(first)
    }

    /// Switches to the JSON twin that the page advertises, and returns its first page.
    pub(super) async fn twin(
        &mut self,
        base: &Arguments,
        page: &Extracted,
    ) -> Result<Option<Extracted>, Halt> {
        let Some(twin) = &self.draft.twin else {
            return Ok(None);
        };
        let raw = self
            .call(&twin.probe(&self.draft.tool), base, None)
            .await?
            .ok();
        let answer =
            raw.and_then(|raw| formats::json(raw.data.rows().first()?.get("text")?.as_str()?));
        let Some(mut tool) = answer.and_then(|answer| twin.adopt(&self.draft.tool, page, &answer))
        else {
            return Ok(None);
        };
        let Ok(first) = self.call(&tool, base, None).await? else {
            return Ok(None);
        };
        tool.evidence
            .push("the page's JSON twin gave the same rows".to_owned());
        self.draft.tool = tool;
        Ok(Some(first))
    }

    /// A search for a record's whole title, which some sites answer by jumping to the record.
    fn whole_title(&self) -> Option<Arguments> {
        let draft = &self.draft;
        let name = draft
            .tool
            .params
            .keys()
            .find(|name| draft.roles[*name] == Role::Search)?;
        let (arguments, data) = self
            .answers
            .iter()
            .find(|(arguments, _)| arguments.contains_key(name))?;
        let mut arguments = arguments.clone();
        arguments[name] = data.rows().first()?.get("title")?.as_str()?.into();
        (draft.tool.result.format == Format::Html).then_some(arguments)
    }

    /// Drops the headers and fixed parameters that make no difference to any kind of call.
    pub(super) async fn constants(&mut self, volatile: &Volatile) -> Result<(), Halt> {
        let all = trim::fixed(&self.draft.tool);
        let singly = all
            .iter()
            .filter(|_| (2..=MAX_CONSTANTS).contains(&all.len()))
            .map(|part| vec![part.clone()]);
        let known = self.answers.iter().filter(|(arguments, _)| {
            arguments
                .keys()
                .all(|name| self.draft.tool.params.contains_key(name))
        });
        let mut checks: Vec<(Arguments, Data)> = known.take(2).cloned().collect();
        if let Some(arguments) = self.whole_title().filter(|_| !all.is_empty()) {
            let data = self.answer(&arguments).await?;
            checks.extend(data.map(|data| (arguments, data)));
        }
        'parts: for parts in std::iter::once(all.clone())
            .filter(|all| !all.is_empty())
            .chain(singly)
        {
            let lighter = trim::without(&self.draft.tool, &parts);
            for (arguments, data) in checks.iter().rev() {
                if !self
                    .call(&lighter, arguments, None)
                    .await?
                    .is_ok_and(|answer| volatile.same(data, &answer.data))
                {
                    continue 'parts;
                }
            }
            self.draft.tool = lighter;
            if parts == all {
                break;
            }
        }
        Ok(())
    }
}

const MAX_CONSTANTS: usize = 6;
