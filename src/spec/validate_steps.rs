//! The rules for a tool's steps: they are few, they read, and each value has one source.

use super::validate::{Checked, check_take, check_value_name};
use super::{Effect, MAX_STEPS, Problem, Step, Tool, Via};
use crate::wording::{LONGEST_WORD, clip};

pub(super) fn check_steps(tool: &Tool) -> Checked {
    if tool.steps.len() > MAX_STEPS {
        let message = format!("A tool has at most {MAX_STEPS} steps.");
        return Err(Problem::new("steps", message, "Split it into two tools."));
    }
    let mut given: Vec<&String> = tool.tokens.keys().collect();
    for (index, step) in tool.steps.iter().enumerate() {
        let at = format!("steps[{index}]");
        check_value_name(&format!("{at}.name"), &step.name)?;
        if let Some((key, message, fix)) = mistake(tool, step, &tool.steps[..index]) {
            return Err(Problem::new(format!("{at}.{key}"), message, fix));
        }
        for (key, takes) in [("take", &step.take), ("keep", &step.keep)] {
            for (name, take) in takes {
                let at = format!("{at}.{key}.{}", clip(name, LONGEST_WORD));
                check_value_name(&at, name)?;
                if given.contains(&name) || (key == "take" && tool.params.contains_key(name)) {
                    let message = "A parameter, token or other value has the same name.";
                    return Err(Problem::new(at, message, "Rename one."));
                }
                check_take(&at, take)?;
                given.push(name);
            }
        }
    }
    Ok(())
}

/// The key that is wrong, why, and the fix.
fn mistake(
    tool: &Tool,
    step: &Step,
    earlier: &[Step],
) -> Option<(&'static str, &'static str, &'static str)> {
    let is_write = tool.effect == Effect::Write;
    let has_form = tool.request.form_page.is_some() || earlier.iter().any(|step| step.form);
    Some(if earlier.iter().any(|other| other.name == step.name) {
        ("name", "Two steps have this name.", "Rename one.")
    } else if !matches!(&*step.request.method, "GET" | "HEAD" | "POST") {
        let fix = "Use GET, HEAD or POST, and make the write a tool of its own.";
        ("request.method", "A step only reads.", fix)
    } else if step.request.form_page.is_some() {
        let message = "A step sends no form of the site's.";
        ("request.form_page", message, "Remove it.")
    } else if !step.keep.is_empty() && (!is_write || matches!(tool.via, Via::Page { .. })) {
        let message = "Only a write that sends a request keeps a record's values.";
        ("keep", message, "Use `take`.")
    } else if step.form && (!is_write || !tool.request.sends_form() || has_form) {
        let message = "Only a write with a `form` or `multipart` body reads a form, and only one.";
        ("form", message, "Remove it.")
    } else if step.if_exists && (step.form || !step.take.is_empty()) {
        let message = "A step whose record may be missing can only `keep`.";
        ("if_exists", message, "Move the rest to another step.")
    } else {
        return None;
    })
}
