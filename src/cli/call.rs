//! `wma call`

use serde_json::Value;

use super::actions::AllowAction;
use super::local::AllowLocal;
use super::{Context, Error, Outcome, output};
use crate::replay::{Arguments, Question, action_status};
use crate::spec::{ACTION_STATUS, CONTAINS, DRY_RUN, FIELDS, ParamType, START_PAGE, Tool};
use crate::store::Site;
use crate::text::wording::{LONGEST_WORD, clip};
use crate::workbench::{self, Bench};

#[derive(clap::Args)]
pub struct Args {
    /// A site's id, or the path of its spec
    site: String,
    /// The tool's name
    tool: String,
    /// Arguments. Repeat a name to give a list; `fields` also takes commas
    #[arg(value_name = "NAME=VALUE")]
    pairs: Vec<String>,
    /// Arguments as a JSON object
    #[arg(long, value_name = "JSON")]
    args: Option<String>,
    /// Of the whole list, only the rows where FIELD is =, !=, <, <=, > or >= VALUE, or holds it (~) or not (!~)
    #[arg(long = "where", value_name = "FIELD=VALUE")]
    conditions: Vec<String>,
    /// Sort the whole list by a field; -FIELD puts the largest first
    #[arg(long, value_name = "FIELD", allow_hyphen_values = true)]
    sort: Vec<String>,
    /// Count the whole list's rows for each value of a field
    #[arg(long, value_name = "FIELD")]
    count_by: Option<String>,
    /// Give at most this many rows of the answer; 0 only counts them
    #[arg(long, value_name = "ROWS")]
    limit: Option<usize>,
    #[command(flatten)]
    local: AllowLocal,
    #[command(flatten)]
    actions: AllowAction,
}

pub async fn run(context: &Context, args: Args) -> Outcome {
    let site = context.home.site(&args.site)?;
    let tool = named(&site, &args.tool)?;
    let arguments = arguments(tool.as_ref(), &args)?;
    let Some(tool) = tool else {
        output::json(&action_status(&context.home, &arguments)?);
        return Ok(());
    };
    let count_by = args.count_by.as_deref();
    let question = Question::parse(&args.conditions, &args.sort, count_by, args.limit)?;
    let runtime = args.local.runtime(context, &site).await?;
    let runtime = runtime.allowing(args.actions.allowed());
    let bench = Bench::new(&site, &runtime);
    output::json(&bench.call(&tool, arguments, question.as_ref()).await?);
    Ok(())
}

/// The enabled tool or proved draft of this name. `None` stands for wma's own `action_status`.
pub fn named(site: &Site, name: &str) -> Result<Option<Tool>, Error> {
    site.check_valid(name)?;
    let tool = (name != ACTION_STATUS).then(|| workbench::callable(site, name));
    Ok(tool.transpose()?)
}

fn arguments(tool: Option<&Tool>, args: &Args) -> Result<Arguments, Error> {
    let mut arguments = from_json(args.args.as_deref().unwrap_or("{}"))?;
    for pair in &args.pairs {
        add_pair(tool, &mut arguments, pair)?;
    }
    Ok(arguments)
}

pub fn from_json(text: &str) -> Result<Arguments, Error> {
    serde_json::from_str(text).map_err(|error| {
        let message = format!(
            "--args is not a JSON object: {}.",
            clip(&error.to_string(), 200)
        );
        Error::usage(message, r#"Write it like --args '{"query": "kiln"}'."#)
    })
}

/// A value takes its parameter's type. One that cannot stays text, for validation to explain.
fn add_pair(tool: Option<&Tool>, arguments: &mut Arguments, pair: &str) -> Outcome {
    let Some((name, text)) = pair.split_once('=') else {
        let message = format!("`{}` is not NAME=VALUE.", clip(pair, LONGEST_WORD));
        let name = tool
            .and_then(|tool| tool.params.keys().next())
            .map_or("name", String::as_str);
        return Err(Error::usage(
            message,
            format!("Write it like {name}=VALUE."),
        ));
    };
    let kind = match name {
        DRY_RUN => Some(ParamType::Boolean),
        START_PAGE if tool.is_some_and(Tool::starts_at_any_page) => Some(ParamType::Integer),
        CONTAINS if tool.is_some_and(Tool::is_searched_by_wma) => Some(ParamType::String),
        _ => tool.and_then(|tool| Some(tool.params.get(name)?.kind)),
    };
    let json = serde_json::from_str::<Value>(text)
        .ok()
        .filter(|v| !v.is_null());
    let value = match (kind, json) {
        (Some(ParamType::List), Some(list @ Value::Array(_))) => list,
        (Some(ParamType::List), _) => vec![text].into(),
        (None, Some(list @ Value::Array(_))) if name == FIELDS => list,
        (None, _) if name == FIELDS => text.split(',').map(str::trim).collect(),
        (Some(kind), Some(json)) if kind != ParamType::String => json,
        _ => text.into(),
    };
    match (arguments.get_mut(name), value) {
        (None, value) => drop(arguments.insert(name.to_owned(), value)),
        (Some(Value::Array(earlier)), Value::Array(items)) => earlier.extend(items),
        (Some(_), _) => {
            let message = format!("`{}` is given twice.", clip(name, LONGEST_WORD));
            return Err(Error::usage(message, "Give it once."));
        }
    }
    Ok(())
}
