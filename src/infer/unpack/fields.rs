//! Fields that the page decodes before it shows them.

use serde_json::Value;

use crate::extract::decoded;
use crate::infer::Draft;
use crate::infer::reading::Reading;
use crate::spec::Layer;
use crate::spec::codec::{layers_of, opened};

/// Gives `decode` to each field whose contents were on screen while its own text was not.
pub fn decode(draft: &mut Draft, reading: &Reading<'_>) {
    let mut is_changed = false;
    for (name, field) in &mut draft.tool.result.fields {
        let answers = reading.endpoint.samples.iter().zip(&reading.data);
        let cells = answers.flat_map(|(sample, data)| {
            let rows = data.iter().flat_map(|data| data.rows());
            rows.filter_map(|row| Some((row.get(name)?, sample.shown?)))
        });
        let cells = cells
            .take(MOST_CELLS)
            .map(|(value, shown)| Some((value.as_str()?, shown)));
        let cells: Vec<(&str, &str)> = cells.collect::<Option<_>>().unwrap_or_default();
        let Some((first, _)) = cells.first() else {
            continue;
        };
        let layers = layers_of(first).unwrap_or(vec![Layer::Base64]);
        let inner = cells.iter().map(|(text, shown)| {
            let inner = opened(&layers, text).filter(|_| !shown.contains(text))?;
            Some(is_shown(&inner, shown))
        });
        let shown: Vec<bool> = inner.collect::<Option<_>>().unwrap_or_default();
        // JSON in a string can be read as it is.
        if layers != [Layer::Json] && shown.iter().filter(|is| **is).count() * 2 > cells.len() {
            (field.decode, field.extra, is_changed) = (layers, false, true);
        }
    }
    for (_, data) in draft.seen.iter_mut().filter(|_| is_changed) {
        *data = decoded::apply(&draft.tool.result, data.clone());
    }
}

fn is_shown(value: &Value, shown: &str) -> bool {
    match value {
        Value::String(text) => {
            let mut lines = text.lines().map(str::trim).take(MOST_CELLS);
            lines.any(|line| line.len() >= SHORTEST && shown.contains(line))
        }
        Value::Array(items) => items.iter().any(|item| is_shown(item, shown)),
        Value::Object(members) => members.values().any(|member| is_shown(member, shown)),
        _ => false,
    }
}

const MOST_CELLS: usize = 10;
const SHORTEST: usize = 4;
