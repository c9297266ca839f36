//! Learning how a call can tell that the site has ignored an argument: by a field that has its
//! value, or else by the answer to a value that means nothing.

use super::TRIES;
use crate::compile::compare::Volatile;
use crate::compile::prove::{Halt, Run};
use crate::compile::trim;
use crate::extract::{Data, Extracted};
use crate::infer::{Arguments, Draft, Role};
use crate::replay::drift::asked::{Asked, nonsense};
use crate::spec::{Param, Shape, Via};

type Answer = (Arguments, Data);

/// Records each argument's field. It sends nothing, so it is done however the proof ended.
pub fn keep_fields(draft: &mut Draft, answers: &[Answer]) {
    for (name, field) in fields(draft, answers) {
        if field.is_some() {
            draft.tool.proof.arguments.entry(name).or_default().field = field;
        }
    }
}

impl Run<'_> {
    /// Tries nonsense in the open arguments that no field shows.
    pub(in crate::compile::prove) async fn obedience(
        &mut self,
        volatile: &Volatile,
    ) -> Result<(), Halt> {
        let mut unshown = fields(self.draft, &self.answers);
        let tool = &self.draft.tool;
        unshown.retain(|(name, field)| {
            let is_kept = tool.proof.arguments.get(name).is_some_and(|h| h.remembered);
            field.is_none() && !is_kept && tool.params[name].choices.is_empty()
        });
        for (name, _) in unshown.into_iter().take(TRIES) {
            let tool = &self.draft.tool;
            let mut answers = self.answers.iter();
            let used = answers.find(|(call, _)| call.contains_key(&name));
            let (Some((call, data)), Some(value)) = (used, nonsense(&tool.params[&name])) else {
                continue;
            };
            let mut call = call.clone();
            call.insert(name.clone(), value);
            let has_rows = |answer: Extracted| {
                !answer.data.rows().is_empty() && !volatile.same(data, &answer.data)
            };
            if self.call(tool, &call, None).await?.is_ok_and(has_rows) {
                let handled = &mut self.draft.tool.proof.arguments;
                handled.entry(name).or_default().takes_anything = true;
            }
        }
        Ok(())
    }
}

/// The arguments that a site could ignore, each with its field if it has one.
fn fields(draft: &Draft, answers: &[Answer]) -> Vec<(String, Option<String>)> {
    let tool = &draft.tool;
    if tool.result.shape != Shape::Rows || matches!(tool.via, Via::Page { .. }) {
        return Vec::new();
    }
    let answers: Vec<&Answer> = answers.iter().chain(&draft.seen).collect();
    let each = tool.params.iter().filter_map(|(name, param)| {
        let field = match draft.roles.get(name)? {
            Role::Search => None,
            Role::Time => return None,
            _ if trim::in_path(tool, name) => return None,
            _ => agreeing_field(name, param, &answers),
        };
        Some((name.clone(), field))
    });
    each.collect()
}

/// The field that has an argument's value in every row when it is given, and not in all other rows.
fn agreeing_field(name: &str, param: &Param, answers: &[&Answer]) -> Option<String> {
    answers.iter().find_map(|(call, data)| {
        let asked = Asked::new(param, call.get(name)?);
        let agrees = |data: &Data, field: &str| {
            let mut rows = data.rows().iter();
            rows.all(|row| row.get(field).is_some_and(|cell| asked.equals(cell)))
        };
        let differs = |field: &str| answers.iter().any(|(_, other)| !agrees(other, field));
        let mut fields = data.rows().get(1)?.keys();
        fields.find(|f| agrees(data, f) && differs(f)).cloned()
    })
}
