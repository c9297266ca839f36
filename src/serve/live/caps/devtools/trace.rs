//! A trace in the Trace Event format: its texts, which may hold secrets, and where its time went.

use std::collections::{BTreeSet, HashMap};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::secrets::redact_scrubbed;
use crate::serve::live::quoted;
use crate::text::wording::count;
use crate::text::words::listed;

/// Without the browser's metadata, which tells of the machine and the command line.
#[derive(Serialize, Deserialize)]
pub struct Trace {
    #[serde(rename = "traceEvents")]
    events: Vec<Value>,
}

/// An event that lasted. Times are in microseconds.
struct Span<'a> {
    thread: (i64, i64),
    start: i64,
    end: i64,
    event: &'a Value,
}

impl Trace {
    /// Headers are dropped, since any of them may be a credential.
    pub fn parse(json: &[u8]) -> Option<Self> {
        let mut trace: Self = crate::text::loose_json::parse(json)?;
        for event in &mut trace.events {
            if let Some(Value::Object(data)) = event.pointer_mut("/args/data") {
                data.shift_remove("headers");
            }
        }
        Some(trace)
    }

    /// Each distinct text.
    pub fn texts(&mut self) -> Vec<String> {
        let mut texts = BTreeSet::new();
        self.each_text(&mut |text| {
            if !texts.contains(text) {
                texts.insert(text.clone());
            }
        });
        texts.into_iter().collect()
    }

    pub fn replace(&mut self, mut texts: HashMap<String, String>) {
        texts.retain(|old, new| old != new);
        self.each_text(&mut |text| {
            if let Some(new) = texts.get(text) {
                text.clone_from(new);
            }
        });
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        serde_json::to_vec(self).expect("JSON can be written")
    }

    pub fn summary(&self) -> Vec<String> {
        let spans = self.page_spans();
        let totals = KINDS.map(|(kind, names)| {
            let chosen = spans.iter().filter(|span| span.is(names));
            format!("{kind} {} ms", covered(chosen) / 1000)
        });
        let is_long = |span: &&Span| span.is("RunTask") && span.length() > LONG_TASK;
        let mut long: Vec<&Span> = spans.iter().filter(is_long).collect();
        long.sort_by_key(|task| -task.length());
        let mut lines = vec![
            format!("Pages' main threads: {}.", totals.join(", ")),
            count(long.len(), "long task"),
        ];
        lines.extend(long.iter().take(MOST_TASKS).map(|task| {
            let is_script = |span: &&Span| span.is(SCRIPT) && task.holds(span);
            let script = spans
                .iter()
                .filter(is_script)
                .max_by_key(|span| span.length());
            let culprit = script.map(Span::told).unwrap_or_default();
            format!(" {} ms{culprit}", task.length() / 1000)
        }));
        lines
    }

    /// Those of the threads that run pages, by thread and then by time.
    fn page_spans(&self) -> Vec<Span<'_>> {
        let thread = |event: &Value| Some((event["pid"].as_i64()?, event["tid"].as_i64()?));
        let is_page = |event: &&Value| event["args"]["name"] == "CrRendererMain";
        let threads: BTreeSet<_> = self
            .events
            .iter()
            .filter(is_page)
            .filter_map(thread)
            .collect();
        let spans = self.events.iter().filter_map(|event| {
            let start = event["ts"].as_f64()? as i64;
            Some(Span {
                thread: thread(event).filter(|thread| threads.contains(thread))?,
                start,
                end: start.saturating_add(event["dur"].as_f64()? as i64),
                event,
            })
        });
        let mut spans: Vec<Span> = spans.collect();
        spans.sort_by_key(|span| (span.thread, span.start));
        spans
    }

    fn each_text(&mut self, visit: &mut impl FnMut(&mut String)) {
        fn walk(json: &mut Value, visit: &mut impl FnMut(&mut String)) {
            match json {
                Value::String(text) => visit(text),
                Value::Array(items) => items.iter_mut().for_each(|item| walk(item, visit)),
                Value::Object(members) => members.values_mut().for_each(|one| walk(one, visit)),
                _ => {}
            }
        }
        self.events.iter_mut().for_each(|event| walk(event, visit));
    }
}

impl Span<'_> {
    fn is(&self, names: &str) -> bool {
        self.event["name"]
            .as_str()
            .is_some_and(|name| listed(names, name))
    }

    fn length(&self) -> i64 {
        self.end - self.start
    }

    fn holds(&self, other: &Self) -> bool {
        self.thread == other.thread && (self.start..self.end).contains(&other.start)
    }

    fn told(&self) -> String {
        let part = |(key, word): (&str, &str)| {
            let text = self.event["args"]["data"][key]
                .as_str()
                .filter(|text| !text.is_empty())?;
            Some(format!(
                " {word} {}",
                quoted(&redact_scrubbed(text).to_string())
            ))
        };
        [("functionName", "in"), ("url", "from")]
            .into_iter()
            .filter_map(part)
            .collect()
    }
}

/// The time that sorted spans cover, counting once where one lies in another.
fn covered<'a>(spans: impl Iterator<Item = &'a Span<'a>>) -> i64 {
    let (mut total, mut reached) = (0, None);
    for span in spans {
        let from = match reached {
            Some((thread, end)) if thread == span.thread => span.start.max(end),
            _ => span.start,
        };
        total += (span.end - from).max(0);
        reached = Some((span.thread, span.end.max(from)));
    }
    total
}

const SCRIPT: &str = "EvaluateScript FunctionCall v8.evaluateModule RunMicrotasks";
const KINDS: [(&str, &str); 5] = [
    ("busy", "RunTask"),
    ("script", SCRIPT),
    ("style", "UpdateLayoutTree"),
    ("layout", "Layout"),
    ("paint", "PrePaint Paint Layerize"),
];
const LONG_TASK: i64 = 50_000;
const MOST_TASKS: usize = 5;
