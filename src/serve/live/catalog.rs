//! The browser tools as a client sees them, and a call's arguments as a request.

use std::sync::LazyLock;

use rmcp::model::{self, ToolAnnotations};
use serde_json::{Map, Value, json};

use super::Settings;
use super::caps::Group;
use super::operation::{Operation, Request};
use super::tools::{self, Entry};
use crate::outcome::failure::{Code, Failure};
use crate::replay::{Arguments, Validators};
use crate::text::wording::{LONGEST_WORD, clip, suggest};
use crate::text::words::listed;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Names {
    #[default]
    Wma,
    Playwright,
}

pub struct Catalog {
    entries: Vec<Listed>,
    validators: Validators,
    /// Whether calls say which browser they mean.
    takes_handles: bool,
}

struct Listed {
    entry: &'static Entry,
    group: Option<Group>,
    schema: Map<String, Value>,
}

impl Catalog {
    pub fn new(settings: &Settings, takes_handles: bool) -> Self {
        let core = match settings.names {
            Names::Wma => tools::WMA,
            Names::Playwright => tools::PLAYWRIGHT,
        };
        let is_offered = |entry: &&Entry| settings.allows_evaluate || entry.actions != "evaluate";
        let core = core.iter().filter(is_offered).map(|entry| (entry, None));
        let optional = settings.groups.iter().flat_map(|&group| {
            let tools = group.offer().tools.iter();
            tools.map(move |entry| (entry, Some(group)))
        });
        let list = |(entry, group)| Listed {
            entry,
            group,
            schema: schema(entry, group),
        };
        Self {
            entries: core.chain(optional).map(list).collect(),
            validators: Validators::default(),
            takes_handles,
        }
    }

    pub fn definitions(&self) -> impl Iterator<Item = model::Tool> {
        self.entries.iter().map(|Listed { entry, schema, .. }| {
            let annotations = ToolAnnotations::new().read_only(entry.only_reads);
            let mut schema = schema.clone();
            if self.takes_handles {
                let about = "If opening a page gave one";
                schema["properties"][HANDLE] = json!({"type": "string", "description": about});
            }
            model::Tool::new(entry.name, entry.description, schema).with_annotations(annotations)
        })
    }

    pub fn has(&self, tool: &str) -> bool {
        self.entries.iter().any(|one| one.entry.name == tool)
    }

    /// How to ask for an operation, for a message.
    pub fn way_to(&self, action: &str) -> String {
        let mut entries = self.entries.iter().map(|one| one.entry);
        match entries.find(|entry| listed(entry.actions, action)) {
            Some(entry) if entry.actions.contains(' ') => format!("{} action={action}", entry.name),
            entry => entry.map_or(action, |entry| entry.name).to_owned(),
        }
    }

    pub fn read(&self, tool: &str, mut arguments: Arguments) -> Result<Request, Failure> {
        let found = self.entries.iter().find(|one| one.entry.name == tool);
        let Some(Listed {
            entry,
            group,
            schema,
        }) = found
        else {
            let message = format!("`{}` is not a browser tool.", clip(tool, LONGEST_WORD));
            return Err(invalid(
                message,
                suggest(tool, self.entries.iter().map(|one| one.entry.name)),
            ));
        };
        arguments.retain(|name, value| !value.is_null() && !listed(FOR_PEOPLE, name));
        if Value::from(arguments.clone()).to_string().len() > LONGEST_CALL {
            let message = format!("The arguments are over {LONGEST_CALL} bytes.");
            return Err(invalid(message, "Use shorter values."));
        }
        if arguments.contains_key("cursor") && schema["properties"].get("cursor").is_none() {
            let suggestion = "browser_snapshot with this cursor continues any long result.";
            return Err(invalid(format!("{tool} takes no cursor."), suggestion));
        }
        self.validators.check_schema(schema.clone(), &arguments)?;
        if entry.name == "browser_find" {
            let regex = arguments.remove("regex").map(|regex| match regex.as_str() {
                Some(bare) if !bare.starts_with('/') => json!(format!("/{bare}/")),
                _ => regex,
            });
            let find = arguments.remove("text").or(regex);
            arguments.insert("find".into(), find.unwrap_or(json!("")));
        }
        let is_implied = |(action, sign): &&(&str, &str)| {
            group.is_none() && listed(entry.actions, action) && arguments.contains_key(*sign)
        };
        let implied = IMPLIED.iter().find(is_implied).map(|(action, _)| *action);
        let action = implied.or(entry.actions.split(' ').next());
        arguments.entry("action").or_insert(json!(action));
        request(entry, *group, arguments).map_err(|error| {
            let fault = error.to_string().replace("missing field", "it needs");
            invalid(
                format!("This call of {tool} cannot be made: {fault}."),
                "See the tool's description.",
            )
        })
    }
}

pub fn invalid(message: impl Into<String>, suggestion: impl Into<String>) -> Failure {
    Failure::new(Code::InvalidArguments, message, suggestion)
}

fn request(
    entry: &Entry,
    group: Option<Group>,
    arguments: Arguments,
) -> serde_json::Result<Request> {
    let text = |name: &str| Some(arguments.get(name)?.as_str()?.to_owned());
    // A cursor continues the result of a page that was opened before.
    let visit = text("url").filter(|_| entry.only_reads && !arguments.contains_key("cursor"));
    let request = match group {
        None => serde_json::from_value(arguments.into())?,
        Some(group) => Request {
            postcondition: text("postcondition"),
            request_id: text("request_id"),
            find: text("find"),
            ..Operation::Optional(group.read(arguments.clone().into())?).into()
        },
    };
    Ok(Request { visit, ..request })
}

fn schema(entry: &Entry, group: Option<Group>) -> Map<String, Value> {
    static ARGUMENTS: LazyLock<Value> =
        LazyLock::new(|| serde_json::from_str(include_str!("arguments.json")).expect("valid JSON"));
    let own = group.map_or("{}", |group| group.offer().arguments);
    let own: Value = serde_json::from_str(own).expect("valid JSON");
    let mut properties = Map::new();
    let actions: Vec<&str> = entry.actions.split(' ').collect();
    if actions.len() > 1 {
        properties.insert("action".into(), json!({"type": "string", "enum": actions}));
    }
    let names = entry.arguments.split_whitespace();
    for name in names.clone().map(|name| name.trim_end_matches('!')) {
        properties.insert(
            name.into(),
            own.get(name).unwrap_or(&ARGUMENTS[name]).clone(),
        );
    }
    let mut schema =
        json!({"type": "object", "properties": properties, "additionalProperties": false});
    if let Some(url) = properties.get_mut("url").filter(|_| entry.only_reads) {
        url["description"] = json!("Opened first");
    }
    let required: Vec<&str> = names.filter_map(|name| name.strip_suffix('!')).collect();
    if !required.is_empty() {
        schema["required"] = json!(required);
    }
    model::object(schema)
}

/// The argument that names a browser, on a server that has several.
pub const HANDLE: &str = "browser";
/// Operations that an argument gives away, when `action` is left out.
const IMPLIED: [(&str, &str); 9] = [
    ("fill", "fields"),
    ("dialog", "accept"),
    ("upload", "paths"),
    ("resize", "width"),
    ("new", "url"),
    ("select", "index"),
    ("network", "filter"),
    ("network", "static"),
    ("propose", "tool"),
];
/// Arguments that `@playwright/mcp` takes, and that change nothing here.
const FOR_PEOPLE: &str = "element startElement endElement scale";
const LONGEST_CALL: usize = 200_000;
