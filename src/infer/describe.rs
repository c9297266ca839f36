//! Names and descriptions, from wma's own sentences and the site's nouns alone.

use super::{Draft, Role, inputs};
use crate::extract::json::plain;
use crate::model::grammar::{ascii_words, tool_name};
use crate::model::lexicon::ORDERING;
use crate::spec::{Body, Effect, Format, Handling, Param, Shape, Tool, placeholders};
use crate::text::words::listed;
use crate::text::words::words;

/// The drafts as finished tools, in the same order.
pub fn finish(drafts: &[Draft]) -> Vec<Tool> {
    let mut names: Vec<String> = Vec::new();
    for draft in drafts {
        let (verb, words) = title(draft);
        let plain = tool_name(&verb, &words, &[], &[]);
        let rival = names
            .iter()
            .position(|name| *name == plain)
            .map(|at| &drafts[at]);
        let shared = rival.map(vocabulary).unwrap_or_default();
        let mut others = vocabulary(draft);
        others.retain(|word| !shared.contains(word));
        names.push(tool_name(&verb, &words, &others, &names));
    }
    let name_of = |id: usize| {
        let at = drafts
            .iter()
            .position(|draft| draft.id == id && draft.tool.enabled)?;
        Some(names[at].as_str())
    };
    let finished = drafts.iter().zip(&names).map(|(draft, name)| {
        let mut tool = Tool {
            name: name.clone(),
            ..draft.tool.clone()
        };
        for (name, param) in tool
            .params
            .iter_mut()
            .filter(|(_, param)| param.description.is_empty())
        {
            let suppliers = draft.suppliers.get(name).into_iter().flatten();
            let suppliers: Vec<(&str, &str)> = suppliers
                .filter_map(|(id, field)| Some((name_of(*id)?, field.as_str())))
                .collect();
            param.description = param_sentence(draft, name, param, &suppliers);
        }
        let takers = drafts
            .iter()
            .zip(&names)
            .filter(|(other, _)| other.tool.enabled)
            .filter_map(|(other, name)| {
                let mut supplied = other
                    .suppliers
                    .iter()
                    .filter(|(param, _)| other.tool.params.get(*param).is_some_and(|p| p.required));
                let field =
                    supplied.find_map(|(_, from)| from.iter().find(|(id, _)| *id == draft.id))?;
                Some((field.1.as_str(), name.as_str()))
            });
        tool.description = description(draft, &takers.take(3).collect::<Vec<_>>());
        tool
    });
    finished.collect()
}

/// The words of a tool's address, then those of its required arguments.
fn vocabulary(draft: &Draft) -> Vec<String> {
    let required = draft.tool.params.iter().filter(|(_, param)| param.required);
    let noun = draft.noun.words.iter().chain(&draft.noun.context).cloned();
    noun.chain(required.flat_map(|(name, _)| ascii_words(name)))
        .collect()
}

/// Whether a search takes a query in some language, and not plain words.
fn takes_language(param: &Param) -> bool {
    let mut examples = param.examples.iter().filter_map(|example| example.as_str());
    examples
        .next()
        .is_some_and(|example| example.split_whitespace().count() >= 3)
}

fn title(draft: &Draft) -> (String, Vec<String>) {
    let mut words = draft.noun.words.clone();
    if let Some(verb) = &draft.noun.verb {
        return (verb.clone(), words);
    }
    if draft.tool.result.shape == Shape::Record {
        return ("get".to_owned(), words);
    }
    let is_plain = |name: &str| {
        inputs::is_search_name(name)
            || name.len() < 3
            || matches!(name, "id" | "ids" | "name" | "text" | "value")
    };
    let mut required = draft.tool.params.iter().filter(|(name, param)| {
        param.required
            && !is_plain(name)
            && draft.roles[*name] != Role::Time
            && (draft.roles[*name] != Role::Search || takes_language(param))
    });
    if let Some((name, _)) = required
        .next_back()
        .filter(|(name, _)| !words.contains(name) && !words.iter().any(|word| word == "by"))
    {
        words.push("by".to_owned());
        words.extend(
            ascii_words(name)
                .into_iter()
                .filter(|word| word != "id" && word != "ids"),
        );
    }
    let verb = if with_role(draft, Role::Search).is_empty() {
        "list"
    } else {
        "search"
    };
    (verb.to_owned(), words)
}

fn description(draft: &Draft, takers: &[(&str, &str)]) -> String {
    let words = &draft.noun.words;
    let (tool, noun) = (
        &draft.tool,
        words[words.len().saturating_sub(MAX_NOUN)..].join(" "),
    );
    let required: Vec<&str> = tool
        .params
        .iter()
        .filter(|(_, param)| param.required)
        .map(|(name, _)| name.as_str())
        .collect();
    let searches = with_role(draft, Role::Search);
    let place = place(draft);
    let mut sentences = vec![match (tool.effect, tool.result.shape, &searches[..]) {
        (Effect::Write, ..) => format!(
            "Changes the site: {} {noun} ({} {place}).",
            draft.noun.verb.as_deref().unwrap_or_default(),
            tool.request.method
        ),
        (_, Shape::Record, _) if required.is_empty() => format!("Read the {noun} at {place}."),
        (_, Shape::Record, _) => format!(
            "Read one {noun} in full, by its {} ({place}).",
            required.join(" and ")
        ),
        (_, _, [first, ..]) if takes_language(&tool.params[*first]) => {
            format!("Run a query in `{first}` to find rows of {noun} ({place}).")
        }
        (_, _, [first, ..]) if required.contains(first) => {
            format!("Search {noun} to find those that mention the text in `{first}` ({place}).")
        }
        (_, _, [first, ..]) => format!(
            "List {noun}, or search to find those that mention the text in `{first}` ({place})."
        ),
        (_, _, [])
            if required.is_empty()
                && with_role(draft, Role::Filter)
                    .iter()
                    .all(|name| listed(ORDERING, name)) =>
        {
            format!("List {noun} ({place}).")
        }
        (_, _, []) if required.is_empty() => {
            format!("List {noun}, or filter to find some of them ({place}).")
        }
        (_, _, []) if noun.contains(" by ") => format!(
            "List {noun}, given its {} ({place}).",
            required.join(" and ")
        ),
        (_, _, []) => format!(
            "List the {noun} for one {} ({place}).",
            required.join(" and ")
        ),
    }];
    let filters: Vec<&str> = with_role(draft, Role::Filter)
        .into_iter()
        .filter(|name| !required.contains(name))
        .collect();
    if !filters.is_empty() && tool.effect == Effect::Read {
        sentences.push(format!("Options: {}.", filters.join(", ")));
    }
    sentences.extend(limits(tool));
    sentences.extend(returns(draft));
    if let Some((field, _)) = takers.first() {
        let tools: Vec<&str> = takers
            .iter()
            .filter(|(own, _)| own == field)
            .map(|(_, tool)| *tool)
            .collect();
        sentences.push(format!(
            "Pass a row's {} to {}.",
            ascii_words(field).join("_"),
            tools.join(" or ")
        ));
    }
    sentences.join(" ")
}

/// What narrows the rows of a call that asks for no such thing.
fn limits(tool: &Tool) -> Vec<String> {
    let handled = tool.proof.arguments.iter();
    let partial = handled.filter(|(_, handling)| handling.partial);
    let sentence = |(name, handling): (&String, &Handling)| {
        let default = tool.params.get(name)?.default.as_ref().map(plain);
        Some(match default.filter(|value| is_brief(value)) {
            Some(value) => format!("`{name}` is {value} unless given, which is not every row."),
            None if handling.remembered => {
                format!("Always give `{name}`: the site keeps its last value.")
            }
            None => format!("Without `{name}`, only some of the rows are given."),
        })
    };
    let mut sentences: Vec<String> = partial.filter_map(sentence).collect();
    let constants = tool.proof.constants.iter().take(MAX_NAMED_CONSTANTS);
    let constants = constants.map(|constant| match constant.split_once('=') {
        Some((name, value)) if !is_brief(value) => format!("a fixed {name}"),
        _ => constant.clone(),
    });
    let constants: Vec<String> = constants.collect();
    if !constants.is_empty() {
        let sent = constants.join(" and ");
        sentences.push(format!("Always sends {sent}, which may leave rows out."));
    }
    sentences
}

/// Whether a site's value is too short and plain to say anything to an agent.
fn is_brief(value: &str) -> bool {
    let is_plain = |c: char| c.is_alphanumeric() || " _-:=,".contains(c);
    (1..=30).contains(&value.len()) && value.chars().all(is_plain) && words(value).len() <= 3
}

fn returns(draft: &Draft) -> Option<String> {
    let result = &draft.tool.result;
    let row = draft
        .seen
        .first()
        .and_then(|(_, data)| data.rows().iter().max_by_key(|row| row.len()))?;
    let is_labelled = matches!(result.format, Format::Html | Format::Table);
    let is_open = result.format == Format::Table
        && draft
            .seen
            .iter()
            .flat_map(|(_, data)| data.rows())
            .any(|other| other.keys().next() != row.keys().next());
    let shown = row.keys().filter(|name| {
        result
            .fields
            .get(*name)
            .map_or(is_labelled || result.fields.is_empty(), |field| {
                !field.extra
            })
    });
    let plain = shown
        .filter(|name| name.len() <= 30 && name.chars().all(|c| c.is_alphanumeric() || c == '_'));
    let fields = plain
        .take(MAX_NAMED_FIELDS)
        .map(String::as_str)
        .collect::<Vec<_>>()
        .join(", ");
    let more = if draft.tool.paging.is_some() {
        ", a page at a time"
    } else {
        ""
    };
    Some(match result.shape {
        Shape::Rows if is_open => format!("Returns the rows of a table{more}."),
        Shape::Rows => format!("Returns rows of {fields}{more}."),
        Shape::Record => format!("Returns {fields}."),
    })
}

/// The tool's path with its defaults filled in, in a few harmless characters.
fn place(draft: &Draft) -> String {
    let request = &draft.tool.request;
    let mut path = format!(
        "{}{}",
        request.path,
        request
            .fragment
            .iter()
            .map(|route| format!("#{route}"))
            .collect::<String>()
    );
    for (name, param) in &draft.tool.params {
        let shown = param
            .default
            .as_ref()
            .and_then(|value| value.as_str())
            .map_or(format!("<{name}>"), str::to_owned);
        path = path.replace(&crate::spec::placeholder(name), &shown);
    }
    let operation = match &request.body {
        Some(Body::Json(body)) => body["operationName"]
            .as_str()
            .map(|name| format!(":{name}")),
        _ => None,
    };
    path.extend(operation);
    // A long segment is a sentence, and a site does not get to speak here.
    let parts = path.split('/').map(|part| {
        if part.split(['-', '_', '.']).count() > MAX_NOUN {
            "..."
        } else {
            part
        }
    });
    parts
        .collect::<Vec<_>>()
        .join("/")
        .chars()
        .filter(|c| c.is_ascii_alphanumeric() || "/-_.<>#:@".contains(*c))
        .take(MAX_PLACE)
        .collect()
}

fn param_sentence(draft: &Draft, name: &str, param: &Param, suppliers: &[(&str, &str)]) -> String {
    let mut sentence = match (draft.roles.get(name), suppliers.first()) {
        (None, _) => return String::new(),
        (_, Some((_, field))) => {
            let tools: Vec<&str> = suppliers
                .iter()
                .filter(|(_, own)| own == field)
                .map(|(tool, _)| *tool)
                .take(2)
                .collect();
            format!(
                "The {} of a row from {}.",
                ascii_words(field).join("_"),
                tools.join(" or ")
            )
        }
        (Some(Role::Search), _) if inputs::is_search_name(name) || name.len() < 3 => {
            "Text to search for.".to_owned()
        }
        (Some(Role::Search), _) => "Free text, written like the examples.".to_owned(),
        (Some(Role::Time), _) => "A time, written like the examples.".to_owned(),
        (Some(Role::Id), _) => "As in the site's addresses.".to_owned(),
        (Some(Role::Filter), _) if !param.wire.is_empty() && param.choices.is_empty() => {
            "A label as the site shows it, or its id.".to_owned()
        }
        (Some(Role::Filter), _) => String::new(),
    };
    let partners = partners(draft, name);
    if !partners.is_empty() {
        sentence = format!(
            "{sentence} Give it together with {}.",
            partners.join(" and ")
        );
    }
    sentence.trim().to_owned()
}

/// The other parameters in the same item of an array in the body, as a tag's key is to its value.
fn partners<'a>(draft: &'a Draft, name: &str) -> Vec<&'a str> {
    fn search<'a>(
        value: &'a serde_json::Value,
        name: &str,
        in_array: bool,
    ) -> Option<Vec<&'a str>> {
        if let Some(items) = value.as_array() {
            return items.iter().find_map(|item| search(item, name, true));
        }
        let members = value.as_object()?;
        let own: Vec<&str> = members
            .values()
            .filter_map(|member| member.as_str())
            .flat_map(placeholders)
            .collect();
        match in_array && own.contains(&name) && own.len() <= 3 {
            true => Some(own.into_iter().filter(|other| *other != name).collect()),
            false => members
                .values()
                .find_map(|member| search(member, name, false)),
        }
    }
    match &draft.tool.request.body {
        Some(Body::Json(body)) if !body.is_array() => search(body, name, false).unwrap_or_default(),
        _ => Vec::new(),
    }
}

fn with_role(draft: &Draft, role: Role) -> Vec<&str> {
    let names = draft
        .tool
        .params
        .keys()
        .filter(|name| draft.roles.get(*name) == Some(&role));
    names.map(String::as_str).collect()
}

const MAX_NAMED_FIELDS: usize = 12;
const MAX_NAMED_CONSTANTS: usize = 3;
const MAX_PLACE: usize = 70;
const MAX_NOUN: usize = 4;
