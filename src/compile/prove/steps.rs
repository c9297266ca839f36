//! Trying a tool's steps: whether each works, and whether it must be made for every call.

use super::{Halt, Run};
use crate::compile::compare::Volatile;
use crate::spec::{Step, Token, Tool, placeholders};
use crate::template;

impl Run<'_> {
    /// Takes away each look-up that finds no choices. The captured labels then stand.
    pub(super) async fn look_ups(&mut self) -> Result<(), Halt> {
        for at in (0..self.draft.tool.steps.len()).rev() {
            let (tool, seen) = (&self.draft.tool, self.draft.seen.first());
            let Some(how) = &tool.steps[at].look_up else {
                continue;
            };
            let reader = Tool {
                steps: tool.steps[..at].to_vec(),
                request: tool.steps[at].request.clone(),
                result: how.result.clone(),
                paging: None,
                ..tool.clone()
            };
            let arguments = seen.map_or_else(|| tool.example_arguments(), |(call, _)| call.clone());
            let choices = self.call(&reader, &arguments, None).await?;
            if !choices.is_ok_and(|choices| !choices.data.rows().is_empty()) {
                let name = self.draft.tool.steps.remove(at).name;
                let line = format!("the step {name} was dropped: it found no choices");
                self.draft.tool.evidence.push(line);
            }
        }
        Ok(())
    }

    /// Makes tokens of what a step takes, if one call's values are as good for another.
    pub(super) async fn lasting_tokens(&mut self, volatile: &Volatile) -> Result<(), Halt> {
        let tool = &self.draft.tool;
        let Some(step) = tool.steps.last().filter(|step| only_takes(step, tool)) else {
            return Ok(());
        };
        let first = &self.answers[0].0;
        let address =
            |call| template::fill_step(tool, step, call, &Default::default()).map(|f| f.url);
        let Ok(from) = address(first) else {
            return Ok(());
        };
        let mut lighter = tool.clone();
        lighter.steps.pop();
        for (name, take) in step.take.clone() {
            let from = from.clone();
            lighter.tokens.insert(name, Token { from, take });
        }
        let has_arguments = tool.params.keys().any(|name| step.uses(name));
        let mut calls = self.answers.iter();
        let other =
            calls.find(|(call, _)| !has_arguments || address(call).is_ok_and(|own| own != from));
        let Some((call, data)) = other else {
            return Ok(());
        };
        // The second call shows whether a token is good only once.
        for _ in 0..2 {
            let answer = self.call(&lighter, call, None).await?;
            if !answer.is_ok_and(|answer| volatile.same(data, &answer.data)) {
                return Ok(());
            }
        }
        lighter
            .evidence
            .push("one call's token was as good for another".to_owned());
        self.draft.tool = lighter;
        Ok(())
    }
}

/// Whether a step is a plain GET that uses only arguments which the request has too.
fn only_takes(step: &Step, tool: &Tool) -> bool {
    let own = tool.templates();
    let is_sent = |name: &str| {
        tool.params.contains_key(name)
            && tool.look_up(name).is_none()
            && own
                .iter()
                .any(|(_, text)| placeholders(text).any(|used| used == name))
    };
    let mut templates = step.request.templates().into_iter();
    !step.take.is_empty()
        && step.wait.is_none()
        && step.request.method == "GET"
        && templates.all(|(_, text)| placeholders(text).all(is_sent))
}
