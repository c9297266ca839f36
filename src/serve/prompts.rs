//! MCP prompts for the common jobs. They hold wma's words and the user's, and none of a site's.

use rmcp::ErrorData;
use rmcp::model::{GetPromptResult, Prompt, PromptArgument, PromptMessage, Role};
use serde_json::Value;

use crate::replay::Arguments;
use crate::text::wording::{LONGEST_WORD, clip};

/// What a server has for a prompt to use.
#[derive(Clone, Copy)]
pub struct Offer {
    pub has_sites: bool,
    pub has_browser: bool,
}

struct Job {
    name: &'static str,
    description: &'static str,
    applies: fn(Offer) -> bool,
    /// Its name and description. Its value follows the text.
    argument: Option<(&'static str, &'static str)>,
    text: &'static str,
}

pub fn list(offer: Offer) -> Vec<Prompt> {
    let argument = |(name, description): (&str, &str)| {
        let argument = PromptArgument::new(name).with_description(description);
        vec![argument.with_required(true)]
    };
    let prompt =
        |job: &Job| Prompt::new(job.name, Some(job.description), job.argument.map(argument));
    offered(offer).map(prompt).collect()
}

pub fn get(offer: Offer, name: &str, arguments: &Arguments) -> Result<GetPromptResult, ErrorData> {
    let invalid = |message: String| ErrorData::invalid_params(message, None);
    let job = offered(offer).find(|job| job.name == name);
    let job =
        job.ok_or_else(|| invalid(format!("Unknown prompt: {}", clip(name, LONGEST_WORD))))?;
    let mut text = job.text.to_owned();
    if let Some((argument, _)) = job.argument {
        let value = arguments.get(argument).and_then(Value::as_str);
        let value = value.ok_or_else(|| invalid(format!("{name} needs `{argument}`, as text.")))?;
        text += &format!("\n\nThe {argument}: {value}");
    }
    let message = PromptMessage::new_text(Role::User, text);
    Ok(GetPromptResult::new(vec![message]).with_description(job.description))
}

fn offered(offer: Offer) -> impl Iterator<Item = &'static Job> {
    JOBS.iter().filter(move |job| (job.applies)(offer))
}

static JOBS: [Job; 3] = [
    Job {
        name: "ask_site",
        description: "Answers a question from the site's own data.",
        applies: |offer| offer.has_sites,
        argument: Some(("question", "What you want to know")),
        text: "Answer the question below with this server's read-only site tools. Search or list \
            first, then pass an id from the result to the tool that gets the details. Follow \
            next_cursor only as far as you need. Give the links of the records that you used, and \
            say so if the site does not have the answer. Change nothing on the site.",
    },
    Job {
        name: "report_health",
        description: "Says which tools need attention, and what to run for each.",
        applies: |offer| offer.has_sites,
        argument: None,
        text: "Read this server's health and summary resources. Tell me which enabled tools are \
            not ok, since when, and the command that I should run for each. If tools are \
            unchecked, tell me to run `wma check`. Do not call the site.",
    },
    Job {
        name: "learn_tool",
        description: "Does a task once in the browser, and turns it into a tool for you to review.",
        applies: |offer| offer.has_browser,
        argument: Some(("task", "What the new tool should do, and on which site")),
        text: "Do the task below with the browser tools, twice and with different values, so that \
            wma can see which parts vary. Then call browser_learn with the task as its goal. Tell \
            me the names of the new tools. They are switched off, and only I can enable them, with \
            `wma review`.",
    },
];
