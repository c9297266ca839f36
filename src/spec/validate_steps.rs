//! The rules for a tool's steps: they are few, they read, and each value has one source.

use super::validate::{Checked, check_result, check_take, check_value_name};
use super::{
    Effect, Format, ID, LABEL, LookUp, MAX_STEPS, MAX_TRIES, NextPage, ParamType, Problem, Shape,
    Step, Tool, Via, Wait,
};
use crate::text::wording::{LONGEST_WORD, clip};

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
        let within = |problem: Problem| Problem {
            at: format!("{at}.{}", problem.at),
            ..problem
        };
        if let Some(how) = &step.look_up {
            check_look_up(tool, how).map_err(within)?;
        }
        step.wait.iter().try_for_each(check_wait).map_err(within)?;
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
    check_postbacks(tool)
}

fn check_look_up(tool: &Tool, how: &LookUp) -> Checked {
    let (name, result) = (&how.argument, &how.result);
    let kind = tool.params.get(name).map(|param| param.kind);
    let sources = tool.steps.iter().flat_map(Step::gives);
    let has_fields = [LABEL, ID]
        .iter()
        .all(|own| result.fields.contains_key(*own));
    let (key, message, fix) = if !matches!(kind, Some(ParamType::String | ParamType::List)) {
        let message = "This is not a parameter of type `string` or `list`.";
        ("argument", message, "Name one, or change its type.")
    } else if sources.filter(|own| *own == name).count() > 1 {
        (
            "argument",
            "Another step gives this value too.",
            "Remove one.",
        )
    } else if result.shape != Shape::Rows || !has_fields {
        let fix = "Give it the shape `rows`, and the fields `label` and `id`.";
        ("result", "A look-up reads rows of labels and ids.", fix)
    } else if how.id_pattern.iter().any(|p| regex::Regex::new(p).is_err()) {
        let message = "This is not a regular expression.";
        ("id_pattern", message, "Write one such as `^[0-9]+$`.")
    } else {
        return check_result(result).map_err(|problem| Problem {
            at: format!("look_up.{}", problem.at),
            ..problem
        });
    };
    Err(Problem::new(format!("look_up.{key}"), message, fix))
}

fn check_wait(wait: &Wait) -> Checked {
    if !(1..=MAX_TRIES).contains(&wait.tries) {
        let fix = format!("Give a number from 1 to {MAX_TRIES}.");
        return Err(Problem::new(
            "wait.tries",
            "A step cannot ask so often.",
            fix,
        ));
    }
    match &wait.state {
        Some(take) => check_take("wait.state", take),
        None if wait.ready.is_empty() && wait.failed.is_empty() => Ok(()),
        None => Err(Problem::new(
            "wait",
            "It lists states, and does not say where the state is.",
            "Add `state`, such as `{\"json\": \"/status\"}`.",
        )),
    }
}

fn check_postbacks(tool: &Tool) -> Checked {
    let postbacks = &tool.request.postbacks;
    let counts_pages = matches!(&tool.paging, Some(p) if p.next == NextPage::Page { start: 1 });
    let is_page = matches!(tool.result.format, Format::Html | Format::Table)
        && tool.result.markup.is_none()
        && !matches!(tool.via, Via::Page { .. });
    let (message, fix) = if postbacks.is_empty() {
        return Ok(());
    } else if tool.effect == Effect::Write || !is_page {
        (
            "Only a read that asks for an HTML page posts its form back.",
            "Remove it.",
        )
    } else if !counts_pages {
        let fix = "Add `\"paging\": {\"next\": {\"page\": {\"start\": 1}}}`.";
        ("The pages that postbacks turn are counted from 1.", fix)
    } else if postbacks.iter().any(|postback| postback.sends.is_empty()) {
        (
            "A postback sends nothing.",
            "Put its control's fields in `sends`.",
        )
    } else {
        return Ok(());
    };
    Err(Problem::new("request.postbacks", message, fix))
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
    } else if step.request.form_page.is_some() || !step.request.postbacks.is_empty() {
        let message = "A step sends no form of the site's.";
        let key = step.request.form_page.as_ref().map(|_| "request.form_page");
        (key.unwrap_or("request.postbacks"), message, "Remove it.")
    } else if !step.keep.is_empty() && (!is_write || matches!(tool.via, Via::Page { .. })) {
        let message = "Only a write that sends a request keeps a record's values.";
        ("keep", message, "Use `take`.")
    } else if step.form && (!tool.request.sends_form() || has_form) {
        let message = "Only a tool with a `form` or `multipart` body reads a form, and only one.";
        ("form", message, "Remove it.")
    } else if step.if_exists && (step.form || !step.take.is_empty()) {
        let message = "A step whose record may be missing can only `keep`.";
        ("if_exists", message, "Move the rest to another step.")
    } else if step.look_up.is_some()
        && (step.gives().count() > 1 || step.form || step.wait.is_some())
    {
        let message = "A step that looks an argument up does nothing else.";
        ("look_up", message, "Move the rest to another step.")
    } else {
        return None;
    })
}
