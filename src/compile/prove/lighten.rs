//! Finding a lighter request that gives the same answer.

use super::{Halt, Run, hidden};
use crate::compile::compare::Volatile;
use crate::compile::trim;
use crate::extract::{Data, Extracted, formats};
use crate::infer::{Arguments, Role};
use crate::spec::Format;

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
    /// `plain` is the answer to the plainest.
    pub(super) async fn constants(
        &mut self,
        plain: &Extracted,
        volatile: &Volatile,
    ) -> Result<(), Halt> {
        let mut all = trim::fixed(&self.draft.tool);
        let shows_all = plain.total.is_some() || self.is_complete(plain);
        all.retain(|part| !hidden::must_stay(&self.draft.tool, part, shows_all));
        let singly = all
            .iter()
            .filter(|_| (2..=MAX_CONSTANTS).contains(&all.len()))
            .map(|part| vec![part.clone()]);
        let known = self.answers.iter().filter(|(arguments, _)| {
            arguments
                .keys()
                .all(|name| self.draft.tool.params.contains_key(name))
        });
        // A constant may matter only while one of the arguments is in use.
        let mut checks: Vec<(Arguments, Data)> = Vec::new();
        for answer @ (arguments, _) in known {
            let is_new = |name: &String| checks.iter().all(|(call, _)| !call.contains_key(name));
            if checks.len() < 2 || checks.len() < MAX_CHECKS && arguments.keys().any(is_new) {
                checks.push(answer.clone());
            }
        }
        if let Some(arguments) = self.whole_title().filter(|_| !all.is_empty()) {
            let data = self.answer(&arguments).await?;
            checks.extend(data.map(|data| (arguments, data)));
        }
        'parts: for parts in std::iter::once(all.clone())
            .filter(|all| !all.is_empty())
            .chain(singly)
        {
            let lighter = trim::without(&self.draft.tool, &parts);
            for (index, (arguments, data)) in checks.iter().enumerate().rev() {
                let is_same = |answer: Extracted| {
                    volatile.same(data, &answer.data) && (index > 0 || answer.total == plain.total)
                };
                if !self
                    .call(&lighter, arguments, None)
                    .await?
                    .is_ok_and(is_same)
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
const MAX_CHECKS: usize = 6;
