//! Keeping the workbench's answers short.

use serde::Serialize;
use serde_json::Value;

use crate::replay::size;
use crate::text::wording::clip;

/// The most bytes of an ordinary answer.
pub const ORDINARY: usize = 3_000;

/// The first items that fit in so many bytes, and how many are left.
pub fn fitting<T: Serialize>(items: impl IntoIterator<Item = T>, bytes: usize) -> (Vec<T>, usize) {
    let (mut items, mut kept, mut used) = (items.into_iter(), Vec::new(), 2);
    for item in items.by_ref() {
        used += size(&item) + 1;
        if used > bytes {
            return (kept, items.count() + 1);
        }
        kept.push(item);
    }
    (kept, 0)
}

/// A value with its long texts and lists cut, for a sample.
pub fn shortened(value: &Value, characters: usize) -> Value {
    match value {
        Value::String(text) => clip(text, characters).into(),
        Value::Array(items) => {
            let some = items.iter().take(SAMPLED).map(|v| shortened(v, characters));
            let rest = items.len().checked_sub(SAMPLED).filter(|rest| *rest > 0);
            some.chain(rest.map(|rest| format!("… {rest} more").into()))
                .collect()
        }
        Value::Object(members) => {
            let each = members.iter();
            each.map(|(key, member)| (key.clone(), shortened(member, characters)))
                .collect()
        }
        other => other.clone(),
    }
}

const SAMPLED: usize = 3;
