//! What is kept of a compiled tool, so that a refresh can merge and repair it.

use indexmap::IndexMap;
use serde_json::Value;

use crate::extract::Row;
use crate::infer::Draft;
use crate::recording::Recording;
use crate::replay::Arguments;
use crate::spec::{Effect, Shape, Tool};
use crate::store::{Original, Sample};

/// A tool that has just been compiled.
pub struct Made {
    pub original: Original,
    /// The recording's steps during which its requests were made.
    pub steps: Vec<usize>,
}

pub const MOST_SAMPLES: usize = 8;

impl Made {
    pub fn of(tool: &Tool, draft: Draft, recording: &Recording) -> Self {
        let answers = draft.answers.iter().chain(&draft.seen);
        let original = Original {
            tool: tool.clone(),
            trails: match tool.effect {
                Effect::Read => recording.trails(&draft.steps),
                Effect::Write => Vec::new(),
            },
            samples: samples(tool, answers.map(|(call, data)| (call, data.rows()))),
        };
        let steps = draft.steps;
        Self { original, steps }
    }
}

/// A few of a tool's answers: the plainest, then one for each parameter, then the others.
pub fn samples<'a>(
    tool: &Tool,
    answers: impl Iterator<Item = (&'a Arguments, &'a [Row])>,
) -> Vec<Sample> {
    let mut known: IndexMap<&Arguments, &[Row]> = IndexMap::new();
    for (call, rows) in answers {
        if !rows.is_empty() && call.keys().all(|name| tool.params.contains_key(name)) {
            known.entry(call).or_insert(rows);
        }
    }
    known.sort_by_cached_key(|call, _| call.len());
    let longest = known.values().map(|rows| rows.len()).max();
    let pages = tool.paging.is_some() && tool.result.shape == Shape::Rows;
    let of_params = tool
        .params
        .keys()
        .filter_map(|name| known.keys().position(|call| call.contains_key(name)));
    let order: indexmap::IndexSet<usize> = [0]
        .into_iter()
        .chain(of_params)
        .chain(0..known.len())
        .collect();
    let chosen = order.into_iter().filter_map(|index| known.get_index(index));
    let sample = |(call, rows): (&&Arguments, &&[Row])| Sample {
        arguments: (*call).clone(),
        rows: rows.iter().take(MOST_ROWS).map(clipped).collect(),
        is_partial: rows.len() > MOST_ROWS || (pages && Some(rows.len()) == longest),
    };
    chosen.take(MOST_SAMPLES).map(sample).collect()
}

/// An original's samples, under the names that another tool has for the same parameters and fields.
pub fn samples_for(original: &Original, tool: &Tool) -> Vec<Sample> {
    let mut params = original.tool.params_in(tool);
    for name in original
        .tool
        .params
        .keys()
        .filter(|name| tool.params.contains_key(*name))
    {
        params.entry(name.clone()).or_insert(name.clone());
    }
    let (from, to) = (&original.tool.result, &tool.result);
    let field = |(name, value): (&String, &Value)| {
        // A person who has corrected a selector still means the same field.
        let corrected = || to.fields.contains_key(name).then(|| name.clone());
        Some((from.name_in(name, to).or_else(corrected)?, value.clone()))
    };
    let translated = original.samples.iter().filter_map(|sample| {
        let arguments = sample.arguments.iter();
        let arguments =
            arguments.map(|(name, value)| Some((params.get(name)?.clone(), value.clone())));
        let rows = sample
            .rows
            .iter()
            .map(|row| row.iter().filter_map(field).collect());
        Some(Sample {
            arguments: arguments.collect::<Option<_>>()?,
            rows: rows.collect(),
            is_partial: sample.is_partial,
        })
    });
    translated.collect()
}

/// Brings an original's samples and trails up to date from a new capture of the same tool.
pub fn renew(original: &mut Original, new: &Original) {
    let mut fields = original.tool.result.fields.keys();
    let has_all = fields.all(|name| {
        original
            .tool
            .result
            .name_in(name, &new.tool.result)
            .is_some()
    });
    if has_all && original.tool.result.reads_where(&new.tool.result) {
        let mut samples = samples_for(new, &original.tool);
        let covers = |old: &Sample| {
            samples
                .iter()
                .any(|s| s.arguments.keys().eq(old.arguments.keys()))
        };
        original.samples.retain(|old| !covers(old));
        original.samples.truncate(MOST_SAMPLES - 1);
        samples.truncate(MOST_SAMPLES - original.samples.len());
        original.samples.extend(samples);
        original
            .samples
            .sort_by_key(|sample| sample.arguments.len());
    }
    // A short capture reaches few of a tool's controls.
    if new.trails.len() >= original.trails.len() {
        original.trails.clone_from(&new.trails);
    }
}

/// A row with only the beginning of each long value.
pub fn clipped(row: &Row) -> Row {
    let clip = |value: &Value| match crate::extract::json::plain(value) {
        text if text.len() > LONGEST_VALUE => {
            crate::text::wording::clip(&text, LONGEST_VALUE).into()
        }
        _ => value.clone(),
    };
    let fields = row.iter().take(MOST_FIELDS);
    fields
        .map(|(name, value)| (name.clone(), clip(value)))
        .collect()
}

const MOST_ROWS: usize = 25;
const MOST_FIELDS: usize = 200;
const LONGEST_VALUE: usize = 2000;
