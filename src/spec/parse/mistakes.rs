//! All the mistakes in one tool. Reading and validation stop at the first, so each is mended in a
//! copy, and the copy is read again.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::misshapen;
use crate::spec::{CURSOR, Problem, Spec, Tool, placeholders};

impl Spec {
    /// The mistakes of a tool that is to join this spec, which has none yet. Paths begin within the tool.
    pub fn mistakes_in(&self, written: &Value) -> Vec<Problem> {
        let (mut copy, mut found) = (written.clone(), Vec::<Problem>::new());
        for _ in 0..MOST_ROUNDS {
            let Some(problem) = first_mistake(self, &copy) else {
                break;
            };
            let is_known = found
                .iter()
                .any(|old| old.at == place_of(&problem) || *old == problem);
            let is_new = !is_known && !follows_from_mending(&problem, written, &copy);
            let before = copy.clone();
            mend(&mut copy, &problem);
            found.extend(is_new.then_some(problem));
            if copy == before {
                break;
            }
        }
        found
    }
}

fn first_mistake(frame: &Spec, json: &Value) -> Option<Problem> {
    let tool: Tool = match serde_path_to_error::deserialize(json) {
        Ok(tool) => tool,
        Err(error) => return Some(misshapen(error)),
    };
    let alone = Spec {
        tools: vec![tool],
        ..frame.clone()
    };
    let problem = alone.validate().err()?;
    let at = problem.at.trim_start_matches("tools[0].").to_owned();
    Some(Problem { at, ..problem })
}

/// The path of the value that is wrong or missing.
fn place_of(problem: &Problem) -> String {
    let missing = problem.message.strip_prefix("The key `");
    match missing.and_then(|rest| rest.strip_suffix("` is missing.")) {
        Some(key) if problem.at.is_empty() => key.to_owned(),
        Some(key) => format!("{}.{key}", problem.at),
        None => problem.at.clone(),
    }
}

/// Gives a misspelt key its right name, a needed one a harmless value, and removes any other.
fn mend(tool: &mut Value, problem: &Problem) {
    let place = place_of(problem);
    let (mut holder, mut rest) = (tool, place.as_str());
    let key = loop {
        let (key, later) = next_key(holder, rest);
        let goes_on =
            |member: &Value| !later.is_empty() && (member.is_object() || member.is_array());
        let pointer = crate::text::pointer::child("", &key);
        if !holder.pointer(&pointer).is_some_and(goes_on) {
            break key;
        }
        let Some(member) = holder.pointer_mut(&pointer) else {
            return;
        };
        (holder, rest) = (member, later);
    };
    let meant = problem.fix.strip_prefix("Did you mean `");
    let meant = meant.filter(|_| problem.message.ends_with("known key."));
    let is_named_by_the_user = place == format!("params.{key}") || place.contains("fields.");
    match holder {
        Value::Array(items) => {
            let index = key.parse().ok().filter(|index| *index < items.len());
            index.map(|index| items.remove(index));
        }
        Value::Object(members) => {
            let old = members.shift_remove(&key);
            if let (Some(meant), Some(old)) = (meant, &old) {
                let meant = meant.trim_end_matches(['`', '?']);
                members.entry(meant).or_insert(old.clone());
            } else if let Some(value) = stand_in(&key).filter(|_| !is_named_by_the_user)
                && old.as_ref() != Some(&value)
                && !problem.message.ends_with("known key.")
            {
                members.insert(key, value);
            }
        }
        _ => {}
    }
}

/// A path's first key, which may itself hold dots, and what follows it.
fn next_key<'a>(holder: &Value, path: &'a str) -> (String, &'a str) {
    let path = path.trim_start_matches(['.', '[']);
    let ends_there = |key: &&String| {
        let rest = path.strip_prefix(key.as_str());
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
    };
    let keys = holder
        .as_object()
        .into_iter()
        .flat_map(|members| members.keys());
    let known = keys.filter(ends_there).map(String::len).max();
    let end = known.or(path.find(['.', '[', ']'])).unwrap_or(path.len());
    (path[..end].to_owned(), path[end..].trim_start_matches(']'))
}

fn stand_in(key: &str) -> Option<Value> {
    Some(match key {
        "name" | "description" => json!("mended"),
        "enabled" => json!(false),
        "effect" => json!("read"),
        "type" => json!("string"),
        "method" => json!("GET"),
        "origin" => json!("https://example.org"),
        "path" => json!("/"),
        "format" => json!("text"),
        "shape" => json!("record"),
        "verdict" => json!("observed"),
        "proof" => json!({"verdict": "observed"}),
        "result" => json!({"format": "text", "shape": "record"}),
        "request" => json!({"method": "GET", "origin": "https://example.org", "path": "/"}),
        _ => return None,
    })
}

/// Whether it only says that a name has lost its use or its declaration, which mending took away.
fn follows_from_mending(problem: &Problem, written: &Value, copy: &Value) -> bool {
    let used = |tool: &Value| -> HashSet<String> {
        placeholders(&tool.to_string()).map(str::to_owned).collect()
    };
    let declared = |tool: &Value| -> HashSet<String> {
        let steps = tool["steps"].as_array().into_iter().flatten();
        let given = steps.flat_map(|step| [&step["take"], &step["keep"]]);
        let lists = given.chain([&tool["params"], &tool["tokens"]]);
        let names = lists
            .filter_map(Value::as_object)
            .flat_map(|list| list.keys().cloned());
        names
            .chain(tool.get("paging").map(|_| CURSOR.to_owned()))
            .collect()
    };
    let is_unused = |name: &String| {
        let place = problem.at.split_once('.').map(|(_, place)| place);
        place == Some(name) && !problem.at.starts_with("request")
            || name == CURSOR && problem.at.starts_with("paging")
    };
    let is_unknown = |name: &String| {
        let quoted = [format!("`{name}`"), format!("{{{{{name}}}}}")];
        quoted.iter().any(|text| problem.message.contains(text))
    };
    let has_lost_format = written["result"]["format"] != copy["result"]["format"];
    used(written).difference(&used(copy)).any(is_unused)
        || declared(written)
            .difference(&declared(copy))
            .any(is_unknown)
        || has_lost_format && problem.at.starts_with("result") && !problem.message.contains("known")
}

const MOST_ROUNDS: usize = 30;
