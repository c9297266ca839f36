//! Reads a spec in which some tools are invalid: the others work, and these are kept as written.

use std::collections::HashSet;
use std::fmt;

use serde_json::{Value, json};

use crate::spec::{Problem, Spec, Tool};
use crate::text::wording::{LONGEST_WORD, clip};

/// A tool that cannot be used.
#[derive(Debug, Clone, PartialEq)]
pub struct InvalidTool {
    /// Its place among the file's tools.
    index: usize,
    text: Value,
    pub problems: Vec<Problem>,
}

/// As [`Spec::parse`], with the invalid tools set aside. It fails if that leaves none.
pub fn salvage(bytes: &[u8]) -> Result<(Spec, Vec<InvalidTool>), Problem> {
    let first = match Spec::parse(bytes) {
        Ok(spec) => return Ok((spec, Vec::new())),
        Err(problem) if problem.at.starts_with("tools[") => problem,
        Err(problem) => return Err(problem),
    };
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let mut json: Value = serde_json::from_str(&text).map_err(|_| first.clone())?;
    let tools = std::mem::replace(&mut json["tools"], json!([]));
    let mut spec = Spec::parse(json.to_string().as_bytes())?;
    let (mut valid, mut invalid, mut names) = (Vec::new(), Vec::new(), HashSet::new());
    for (index, text) in tools.as_array().into_iter().flatten().enumerate() {
        let mut problems = spec.mistakes_in(text);
        if problems.is_empty() && !names.insert(&text["name"]) {
            let message = format!("Two tools are named `{}`.", name_in(text));
            problems.push(Problem::new("name", message, "Rename one."));
        }
        for problem in &mut problems {
            let at = format!("tools[{index}].{}", problem.at);
            problem.at = at.trim_end_matches('.').to_owned();
            // Only the reading of the whole file knows of lines.
            if first.at.starts_with(&format!("{} (", problem.at)) {
                problem.at.clone_from(&first.at);
            }
        }
        match serde_json::from_value::<Tool>(text.clone()) {
            Ok(tool) if problems.is_empty() => valid.push(tool),
            _ => invalid.push(InvalidTool {
                index,
                text: text.clone(),
                problems,
            }),
        }
    }
    if valid.is_empty() || invalid.is_empty() {
        let problems = invalid.iter().flat_map(|tool| &tool.problems);
        return Err(joined(problems).unwrap_or(first));
    }
    spec.tools = valid;
    Ok((spec, invalid))
}

/// The spec as its file has it, with each invalid tool back in its place.
pub fn with_invalid(spec: &Spec, invalid: &[InvalidTool]) -> Value {
    let mut json = json!(spec);
    if let Some(tools) = json["tools"].as_array_mut() {
        for tool in invalid {
            tools.insert(tool.index.min(tools.len()), tool.text.clone());
        }
    }
    json
}

impl InvalidTool {
    /// Empty if it has none.
    pub fn name(&self) -> String {
        name_in(&self.text)
    }

    /// All of its mistakes as one.
    pub fn problem(&self) -> Problem {
        let whole = || Problem::new(format!("tools[{}]", self.index), "It is invalid.", "");
        joined(self.problems.iter()).unwrap_or_else(whole)
    }
}

impl fmt::Display for InvalidTool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, problem) = (self.name(), self.problem());
        write!(f, "The tool `{name}` is invalid, and not in use. {problem}")
    }
}

fn name_in(tool: &Value) -> String {
    clip(tool["name"].as_str().unwrap_or_default(), LONGEST_WORD)
}

/// It reads as each of them does, one after another.
fn joined<'a>(problems: impl Iterator<Item = &'a Problem>) -> Option<Problem> {
    problems.take(MOST_TOLD).cloned().reduce(|earlier, later| {
        let (message, fix) = (earlier.message, earlier.fix);
        let message = format!("{message} {fix} {}: {}", later.at, later.message);
        Problem::new(earlier.at, message, later.fix)
    })
}

const MOST_TOLD: usize = 40;

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::spec::testing::spec_json;

    const PLACES: [&str; 10] = [
        "/name",
        "/effect",
        "/params",
        "/params/q",
        "/params/q/type",
        "/request",
        "/request/path",
        "/request/query/q",
        "/result/format",
        "",
    ];

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 200, rng_seed: RngSeed::Fixed(14), failure_persistence: None, ..Default::default()
        })]

        #[test]
        fn a_damaged_tool_is_told_of_and_kept_and_spares_the_other(
            damage in prop::collection::vec((0..PLACES.len(), 0..5_usize), 1..4)
        ) {
            let search = json!({
                "name": "search", "params": {"q": {"type": "string"}},
                "request": {"query": {"q": "{{q}}"}},
            });
            let mut file = spec_json([search, json!({})]);
            for (place, value) in damage {
                let values = [json!(7), json!("a.[b"), json!([{}]), json!({"é.": 1}), Value::Null];
                if let Some(old) = file["tools"][0].pointer_mut(PLACES[place]) {
                    *old = values[value].clone();
                }
            }
            let (spec, invalid) = salvage(file.to_string().as_bytes()).unwrap();
            prop_assert_eq!(spec.tools.len(), 1);
            prop_assert!(!invalid[0].problems.is_empty());
            prop_assert_eq!(&with_invalid(&spec, &invalid)["tools"][0], &file["tools"][0]);
        }
    }
}
