//! The fixed parts of a request that could narrow its rows, and the edits that free them. Pure.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Map, Value, json};

use crate::extract::json::plain;
use crate::infer::{ascii_words, free_name};
use crate::policy::{ACTION_KEYS, graphql};
use crate::replay::drift::asked::means_all;
use crate::spec::{
    Body, Param, ParamType, Piece, Request, Tool, clauses, pieces, placeholder, placeholders,
};
use crate::text::pointer::child;
use crate::text::words::{listed, mentions, words};

#[derive(Debug, Clone, PartialEq)]
pub struct Constant {
    /// A JSON pointer into the request.
    pub at: String,
    pub name: String,
    pub value: Value,
    pub extent: Extent,
}

/// How much a constant is of the value at its place.
#[derive(Debug, Clone, PartialEq)]
pub enum Extent {
    Whole,
    /// The operand in one clause of an expression, between these texts.
    Operand(String, String),
    /// This argument in the text of a GraphQL query, which can only be taken out.
    Literal(String),
}

/// Those of the query and the body, without what only shapes an answer, such as its order or size.
pub fn all_in(request: &Request) -> Vec<Constant> {
    let mut found = Vec::new();
    in_members(&request.query, "/query", "", &mut found);
    match &request.body {
        Some(Body::Json(body)) => in_value(body, "/body/json", "", &mut found),
        Some(Body::Form(members)) => in_members(members, "/body/form", "", &mut found),
        Some(Body::Multipart(members)) => in_members(members, "/body/multipart", "", &mut found),
        _ => {}
    }
    found.retain(|constant| {
        let text = plain(&constant.value);
        let is_encoding = listed("json xml html csv", &text.to_lowercase());
        !means_all(&text) && !is_encoding && !crate::secrets::holds_placeholder(&text)
    });
    found
}

impl Constant {
    /// The opposite value, if this is a flag.
    pub fn flipped(&self) -> Option<Value> {
        let is_flag = self.names_a_view();
        Some(match &self.value {
            Value::Bool(on) => (!on).into(),
            Value::Number(n) if is_flag => 1_u64.checked_sub(n.as_u64()?)?.into(),
            Value::String(text) => {
                let mut pairs = FLAGS.iter().filter(|[on, _]| is_flag || *on != "1");
                let pair = pairs.find(|pair| pair.contains(&&**text))?;
                pair[usize::from(pair[0] == text)].into()
            }
            _ => return None,
        })
    }

    /// Whether its name is one that only chooses what is shown. Another flag may be `dry_run`.
    pub fn names_a_view(&self) -> bool {
        match &words(&self.name)[..] {
            [only] => listed(STATES, only),
            [first, .., last] => listed(SHOWING, first) || last == "only",
            [] => false,
        }
    }

    /// As a description names it.
    pub fn label(&self) -> String {
        let name = ascii_words(&self.name).join("_");
        let value = match &self.value {
            Value::Array(items) => items.iter().map(plain).collect::<Vec<_>>().join(","),
            value => plain(value),
        };
        format!("{}={value}", &name[..name.len().min(LONGEST_NAME)])
    }

    pub fn free_name_in(&self, tool: &Tool) -> String {
        let is_taken = |name: &str| {
            let mut given = tool.steps.iter().flat_map(|step| step.gives());
            tool.params.contains_key(name)
                || tool.tokens.contains_key(name)
                || given.any(|own| own == name)
        };
        free_name(&self.name, is_taken)
    }

    /// Makes it the optional parameter `name`, or takes a literal out.
    pub fn free(&self, tool: &mut Tool, name: &str) {
        let Ok(mut request) = serde_json::to_value(&tool.request) else {
            return;
        };
        let Some(place) = request.pointer_mut(&self.at) else {
            return;
        };
        *place = match &self.extent {
            Extent::Whole => placeholder(name).into(),
            Extent::Operand(before, after) => {
                let clause = |operand: String| format!("{before}{operand}{after}");
                let (old, new) = (clause(plain(&self.value)), clause(placeholder(name)));
                plain(place).replacen(&old, &new, 1).into()
            }
            Extent::Literal(argument) => without(&plain(place), argument).into(),
        };
        let is_parameter = placeholders(&plain(place)).any(|own| own == name);
        let Ok(request) = serde_json::from_value(request) else {
            return;
        };
        tool.request = request;
        let kind = match &self.value {
            _ if !is_parameter => return,
            Value::Bool(_) => ParamType::Boolean,
            Value::Number(n) if n.is_f64() => ParamType::Number,
            Value::Number(_) => ParamType::Integer,
            Value::Array(items) if items.iter().all(Value::is_string) => ParamType::List,
            Value::Array(_) => ParamType::Array,
            _ => ParamType::String,
        };
        let param = Param {
            kind,
            examples: [self.value.clone()]
                .into_iter()
                .chain(self.flipped())
                .collect(),
            ..Param::default()
        };
        tool.params.insert(name.to_owned(), param);
    }
}

fn in_members(members: &Map<String, Value>, at: &str, outer: &str, found: &mut Vec<Constant>) {
    for (key, member) in members {
        let is_frame = outer.is_empty() && (listed(ACTION_KEYS, key) || listed(FRAME, key));
        let is_shaping = mentions(key, SHAPING) && !member.is_object();
        let is_order = mentions(key, ORDERS) && !mentions(key, "status state type id");
        if is_frame || is_shaping || is_order || placeholders(key).next().is_some() {
            continue;
        }
        let is_operator = key.starts_with('$') || listed(OPERATORS, &words(key).concat());
        let name = if is_operator && !outer.is_empty() {
            outer
        } else {
            key
        };
        in_value(member, &child(at, key), name, found);
    }
}

fn in_value(value: &Value, at: &str, name: &str, found: &mut Vec<Constant>) {
    let mut add = |at: &str, name: &str, value: &Value, extent: Extent| {
        found.push(Constant {
            at: at.to_owned(),
            name: name.to_owned(),
            value: value.clone(),
            extent,
        });
    };
    match value {
        Value::Null => {}
        Value::Object(members) => in_members(members, at, name, found),
        Value::String(text) if is_graphql(text) => {
            for (clause, name, value) in graphql_arguments(text) {
                add(at, name, &value.into(), Extent::Literal(clause.into()));
            }
        }
        Value::String(text) => {
            if is_fixed(value) {
                add(at, name, value, Extent::Whole);
            }
            for (name, operand, extent) in operands(text) {
                add(at, name, &operand.into(), extent);
            }
        }
        Value::Array(items) if !items.iter().all(is_scalar) || !is_fixed(value) => {
            for (index, item) in items.iter().enumerate() {
                let at = format!("{at}/{index}");
                match condition(item) {
                    Some((name, key, value)) if is_fixed(item) => found.push(Constant {
                        at: child(&at, &key),
                        name: name.to_owned(),
                        value: value.clone(),
                        extent: Extent::Whole,
                    }),
                    // Its other members belong to the argument in it.
                    Some(_) => {}
                    None if is_scalar(item) => {}
                    None => in_value(item, &at, name, found),
                }
            }
        }
        Value::Array(items) if items.is_empty() => {}
        _ => add(at, name, value, Extent::Whole),
    }
}

/// `["state", "=", "open"]` or `{"field": "state", "value": "open"}`: what it is about, and the key
/// and the value of its operand.
fn condition(item: &Value) -> Option<(&str, String, &Value)> {
    match item {
        Value::Array(parts) if (3..=4).contains(&parts.len()) => {
            let last = parts.len() - 1;
            Some((parts[last - 2].as_str()?, last.to_string(), &parts[last]))
        }
        Value::Object(members) => {
            let (key, value) = members
                .iter()
                .find(|(key, _)| listed("value values", key))?;
            let others = members.iter().filter(|(other, _)| *other != key);
            let mut names = others.filter_map(|(_, name)| name.as_str());
            let is_name = |name: &&str| name.len() > 2 && !listed(OPERATORS, &name.to_lowercase());
            Some((names.find(is_name)?, key.clone(), value))
        }
        _ => None,
    }
}

/// Of each fixed condition in an expression that has several: what it is about, and its operand.
fn operands(text: &str) -> Vec<(&str, &str, Extent)> {
    static CONDITION: LazyLock<Regex> = LazyLock::new(|| {
        let compares = r"\s*(?:==?|:)\s*|\s+(?i:eq|is)\s+";
        let pattern = format!(r#"^(([\w./]+)(?:{compares})["']?)([\w -]+)(["']?)$"#);
        Regex::new(&pattern).expect("a valid pattern")
    });
    let parts = clauses(text).unwrap_or_default().into_iter();
    let conditions = parts.filter_map(|(_, clause)| CONDITION.captures(clause.trim()));
    let operands = conditions.map(|found| {
        let (_, [before, name, operand, after]) = found.extract();
        (name, operand, Extent::Operand(before.into(), after.into()))
    });
    let narrows = |name: &str| !mentions(name, SHAPING) && !mentions(name, ORDERS);
    operands.filter(|(name, ..)| narrows(name)).collect()
}

fn is_graphql(text: &str) -> bool {
    let texts = pieces(text).into_iter().map(|piece| match piece {
        Piece::Text(text) | Piece::Placeholder(text) => text,
    });
    let request = json!({"query": texts.collect::<String>()});
    graphql::operation(&request).is_some_and(|operation| operation.reads())
}

/// The literal arguments in a query, each with its name and value.
fn graphql_arguments(query: &str) -> impl Iterator<Item = (&str, &str, &str)> {
    static ARGUMENT: LazyLock<Regex> = LazyLock::new(|| {
        let value = r#""[\w -]*"|\[[A-Z_, ]+\]|[A-Z][A-Z_]+\b|true\b|false\b"#;
        Regex::new(&format!(r"[(,{{\s]((\w+)\s*:\s*({value}))")).expect("a valid pattern")
    });
    ARGUMENT.captures_iter(query).filter_map(|found| {
        let (_, [clause, name, value]) = found.extract();
        let is_shaping =
            mentions(name, SHAPING) || mentions(name, ORDERS) || listed("field if", name);
        (!is_shaping).then_some((clause, name, value.trim_matches(['"', '[', ']'])))
    })
}

fn without(query: &str, argument: &str) -> String {
    static EMPTIED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\([\s,]*\)").expect("a valid pattern"));
    EMPTIED.replace(&query.replacen(argument, "", 1), "").into()
}

fn is_scalar(value: &Value) -> bool {
    !value.is_object() && !value.is_array()
}

fn is_fixed(value: &Value) -> bool {
    !value.to_string().contains("{{")
}

const FLAGS: [[&str; 2]; 4] = [
    ["true", "false"],
    ["True", "False"],
    ["yes", "no"],
    ["1", "0"],
];
const ORDERS: &str = "sort order orderby ordering";
const FRAME: &str = "operationName extensions jsonrpc id";
const SHAPING: &str = "limit size perpage pagesize page offset start skip first last top take rows \
    count max dir direction format output fields select columns expand embed lang language locale \
    version v timezone tz token key";
const OPERATORS: &str = "eq equals is in value values contains like any all and or not some";
const SHOWING: &str = "include incl exclude show hide with without only is has";
const STATES: &str = "all active inactive archived closed open completed done deleted trashed \
    hidden visible enabled disabled published resolved unread mine starred available";
const LONGEST_NAME: usize = 30;
