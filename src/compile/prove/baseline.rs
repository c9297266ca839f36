//! What a proof leaves in the spec, for a check to compare the site with.

use std::collections::HashSet;

use indexmap::IndexMap;
use serde_json::Value;

use crate::compile::compare::{self, Volatile};
use crate::extract::json::plain;
use crate::extract::{Data, Row};
use crate::infer::{Arguments, Draft, Role};
use crate::replay::drift::expected::{self, mark};
use crate::spec::{Contrast, Effect, Supplier, Tool};

type Answer = (Arguments, Data);

/// Keeps the calls that gave data, what their rows were like, and what each parameter did.
pub(super) fn keep(draft: &mut Draft, answers: &[Answer], volatile: &Volatile) {
    super::params::keep_fields(draft, answers);
    let params = &draft.tool.params;
    let mut usable: Vec<&Answer> = Vec::new();
    for answer @ (call, data) in answers {
        let is_new = usable.iter().all(|(known, _)| known != call);
        if is_new && !data.rows().is_empty() && call.keys().all(|n| params.contains_key(n)) {
            usable.push(answer);
        }
    }
    let effects = params.keys().filter_map(|name| {
        let is_search = draft.roles.get(name) == Some(&Role::Search);
        Some((name.clone(), contrast(name, is_search, &usable, volatile)?))
    });
    draft.tool.proof.effects = effects.collect();
    usable.truncate(KEPT_CALLS);
    draft.tool.proof.calls = usable.iter().map(|(call, _)| call.clone()).collect();
    let rows: Vec<&Row> = usable.iter().flat_map(|(_, data)| data.rows()).collect();
    expected::describe(&mut draft.tool, &rows);
}

/// Adds what is known only of finished tools, which are in the order of their drafts.
pub fn complete(tools: &mut [Tool], drafts: &[Draft]) {
    let named = drafts.iter().zip(tools.iter());
    let names: IndexMap<usize, String> = named.map(|(d, t)| (d.id, t.name.clone())).collect();
    let pairs = tools.iter_mut().zip(drafts);
    for (tool, draft) in pairs.filter(|(tool, _)| tool.effect == Effect::Read) {
        let mut supplied: IndexMap<&String, IndexMap<String, String>> = IndexMap::new();
        for (param, suppliers) in &draft.suppliers {
            for (id, field) in suppliers.iter().filter(|(id, _)| names.contains_key(id)) {
                let fields = supplied.entry(&names[id]).or_default();
                fields.insert(param.clone(), field.clone());
            }
        }
        let suppliers = supplied.into_iter().take(KEPT_SUPPLIERS);
        let suppliers = suppliers.map(|(name, fields)| Supplier {
            tool: name.clone(),
            fields,
        });
        tool.proof.suppliers = suppliers.collect();
        if tool.proof.calls.is_empty() {
            let rows: Vec<&Row> = draft.seen.iter().flat_map(|(_, d)| d.rows()).collect();
            expected::describe(tool, &rows);
            // An imported file may show a logged-in site, though wma has no session for it.
            tool.proof.marks.clear();
        }
        tool.proof = tool.current_proof();
    }
}

/// The two calls that differ in a parameter and in the least besides, and gave different answers.
fn contrast(
    name: &str,
    is_search: bool,
    answers: &[&Answer],
    volatile: &Volatile,
) -> Option<Contrast> {
    let setting = answers.iter().filter(|(call, _)| call.contains_key(name));
    let pairs = setting.flat_map(|one| answers.iter().map(move |other| (*one, *other)));
    let ((call, data), (other, other_data)) = pairs
        .filter(|(a, b)| a.0.get(name) != b.0.get(name) && !volatile.same(&a.1, &b.1))
        .min_by_key(|(a, b)| (distance(&a.0, &b.0), a.0.len() + b.0.len()))?;
    let lone = |known, answer| lone_value(known, volatile.added(known, answer));
    Some(Contrast {
        call: call.clone(),
        other: other.clone(),
        searches: is_search && compare::mentions(data, &plain(&call[name])),
        mark: lone(data, other_data)
            .or_else(|| lone(other_data, data))
            .map(mark),
    })
}

fn distance(a: &Arguments, b: &Arguments) -> usize {
    let names: HashSet<&String> = a.keys().chain(b.keys()).collect();
    names.into_iter().filter(|n| a.get(*n) != b.get(*n)).count()
}

/// The first value of these rows that an answer has nowhere. Ids and titles come first in a row.
pub(super) fn lone_value<'a>(answer: &Data, rows: Vec<&'a Row>) -> Option<&'a Value> {
    let had: HashSet<&Value> = answer.rows().iter().flat_map(Row::values).collect();
    let mut values = rows.into_iter().flat_map(Row::values);
    values.find(|value| !had.contains(value) && plain(value).len() > 2)
}

const KEPT_CALLS: usize = 6;
const KEPT_SUPPLIERS: usize = 3;
