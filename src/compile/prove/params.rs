//! Trying each parameter: whether it has an effect, and whether it is needed.

use serde_json::Value;

use super::{Halt, Run};
use crate::compile::compare::{self, Volatile};
use crate::compile::trim;
use crate::extract::Data;
use crate::extract::json::plain;
use crate::infer::{Arguments, Role};
use crate::spec::{Shape, Verdict};

impl Run<'_> {
    /// Shows that a parameter has an effect, or takes it away.
    pub(super) async fn param(&mut self, name: &str, volatile: &Volatile) -> Result<(), Halt> {
        let (param, role) = (self.draft.tool.params[name].clone(), self.draft.roles[name]);
        let (base, partners) = self.setting(name);
        let Ok(without) = self.answer(&base).await? else {
            return Ok(());
        };
        let untried = self.draft.untried[name]
            .iter()
            .take(TRIES)
            .map(|value| (value.clone(), true));
        let sent = self
            .draft
            .seen
            .iter()
            .filter_map(|(arguments, _)| arguments.get(name));
        let sent = sent
            .filter(|value| base.get(name) != Some(value))
            .take(2)
            .map(|value| (value.clone(), false));
        let values: Vec<(Value, bool)> = untried.chain(sent).collect();
        let mut has_effect = false;
        for (value, is_new) in &values {
            let mut arguments = base.clone();
            arguments.extend(partners.clone());
            arguments.insert(name.to_owned(), value.clone());
            let data = match self.answer(&arguments).await? {
                Ok(data) if !volatile.same(&without, &data) => data,
                Err(_) if role == Role::Search && param.required => Data::Rows(Vec::new()),
                _ => continue,
            };
            // A control that nobody used and that only ever empties the list is half of something.
            has_effect |= !data.rows().is_empty()
                || (!is_new && values.len() == 1 && self.draft.tool.request.body.is_some())
                || role == Role::Search;
            let is_words = role == Role::Search && !plain(value).contains(' ');
            if data.rows().is_empty() || (is_words && !compare::mentions(&data, &plain(value))) {
                continue;
            }
            if *is_new {
                let proved = &mut self.draft.tool.params[name];
                proved.proof = Verdict::Proved;
                if proved.examples.is_empty() && proved.choices.is_empty() {
                    proved.examples.push(value.clone());
                }
                if param.required || role == Role::Search {
                    self.conclude(
                        Verdict::Proved,
                        &format!("a {name} that the capture never sent gave rows of its own"),
                    );
                }
            }
            break;
        }
        let is_spare = !has_effect && !values.is_empty() && !trim::in_path(&self.draft.tool, name);
        if is_spare && role == Role::Search && param.required {
            self.draft.tool.params[name].proof = Verdict::Failed;
            self.conclude(
                Verdict::Failed,
                &format!("{name} made no difference to the answer"),
            );
        } else if is_spare
            && partners.is_empty()
            && (role != Role::Id || self.draft.tool.result.shape == Shape::Rows)
        {
            trim::retire(
                &mut self.draft.tool,
                name,
                base.get(name).or(param.default.as_ref()),
            );
            self.answers
                .iter_mut()
                .filter(|_| param.required)
                .for_each(|(arguments, _)| drop(arguments.shift_remove(name)));
            self.draft
                .tool
                .evidence
                .push(format!("{name} was dropped: it made no difference"));
        }
        Ok(())
    }

    /// Makes optional what a listing can do without.
    pub(super) async fn relax(&mut self) -> Result<(), Halt> {
        let tool = &self.draft.tool;
        let required = tool
            .params
            .iter()
            .filter(|(name, param)| param.required && !trim::in_path(tool, name));
        let names: Vec<String> = required.map(|(name, _)| name.clone()).collect();
        for name in names {
            let (mut arguments, rows) = (self.answers[0].0.clone(), self.answers[0].1.rows().len());
            arguments.shift_remove(&name);
            let mut relaxed = self.draft.tool.clone();
            relaxed.params[&name].required = false;
            if self
                .call(&relaxed, &arguments, None)
                .await?
                .is_ok_and(|all| all.data.rows().len() >= rows.max(2))
            {
                self.draft.tool = relaxed;
            }
        }
        Ok(())
    }

    /// The plainest call in which to try a parameter, and the optional arguments that always came
    /// with it, as a tag's key does with its value.
    fn setting(&self, name: &str) -> (Arguments, Arguments) {
        let (params, roles) = (&self.draft.tool.params, &self.draft.roles);
        let calls = || self.draft.seen.iter().map(|(arguments, _)| arguments);
        let used = calls().find(|call| call.contains_key(name));
        let mut base = self.answers[0].0.clone();
        base.retain(|other, _| params.get(other).is_some_and(|param| param.required));
        let mut partners = Arguments::new();
        for (other, value) in used
            .into_iter()
            .flatten()
            .filter(|(other, _)| *other != name && params.contains_key(*other))
        {
            let comes_along =
                calls().all(|call| call.contains_key(other) == call.contains_key(name));
            if params[other].required && roles[other] == Role::Id {
                base.insert(other.clone(), value.clone());
            } else if comes_along
                && !params[other].required
                && roles[other] == Role::Filter
                && roles[name] == Role::Filter
                && self.draft.tool.request.body.is_some()
            {
                partners.insert(other.clone(), value.clone());
            }
        }
        (base, partners)
    }
}

/// How many new values are tried for one parameter.
const TRIES: usize = 3;
