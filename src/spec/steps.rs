//! The reads that come before a tool's request, and give it values.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::types::is_default;
use super::{Body, Extraction, MEMBERS, Request, Take, Tool, Via, placeholders};

pub const MAX_STEPS: usize = 8;

/// The most requests that one step may make while it waits.
pub const MAX_TRIES: usize = 40;

/// The fields of a look-up's rows.
pub const LABEL: &str = "label";
pub const ID: &str = "id";

/// A read that is made for each call, before the tool's own request.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Step {
    /// What an error calls it.
    pub name: String,
    /// Its templates may use the arguments, the paging value, the tokens and the values of earlier steps.
    pub request: Request,
    /// Values that its answer must have. Later templates refer to them as `{{name}}`.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub take: IndexMap<String, Take>,
    /// The present values of the record that a write changes. Each is sent back as it is, or left
    /// out if the record lacks it. One that is named as a parameter gives way to that argument.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub keep: IndexMap<String, Take>,
    /// Its answer is the page whose form the tool sends. Every field that the request does not set
    /// is sent as the form has it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub form: bool,
    /// The write makes the record if there is none, so a 404 is no failure and keeps nothing.
    #[serde(default, skip_serializing_if = "is_default")]
    pub if_exists: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub look_up: Option<LookUp>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub wait: Option<Wait>,
}

/// The step's answer lists what an argument may be. The argument is given as a label or an id, and
/// later templates get the id. The step is not made when the argument is omitted.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LookUp {
    pub argument: String,
    /// How the answer becomes rows, with the fields `label` and `id`.
    pub result: Extraction,
    /// A regular expression. An argument that matches it is an id, and needs no request.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id_pattern: Option<String>,
}

/// The step is made again, after growing pauses, until its answer says that a job is ready.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Wait {
    /// Where the job's state is. Without one, the job is ready once the status is not 202.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub state: Option<Take>,
    /// The states of a job that is ready, as text. Without any, it is ready once it has a state.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ready: Vec<String>,
    /// The states of a job that has failed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub failed: Vec<String>,
    /// The most requests to make.
    #[serde(default = "most_tries")]
    pub tries: usize,
}

fn most_tries() -> usize {
    MAX_TRIES
}

impl Step {
    pub fn new(name: &str, request: Request) -> Self {
        Self {
            name: name.to_owned(),
            request,
            take: IndexMap::new(),
            keep: IndexMap::new(),
            form: false,
            if_exists: false,
            look_up: None,
            wait: None,
        }
    }

    /// The names that it gives values to.
    pub fn gives(&self) -> impl Iterator<Item = &String> {
        let looked_up = self.look_up.iter().map(|how| &how.argument);
        self.take.keys().chain(self.keep.keys()).chain(looked_up)
    }

    /// Whether its request has a placeholder of this name.
    pub fn uses(&self, name: &str) -> bool {
        let mut templates = self.request.templates().into_iter();
        templates.any(|(_, text)| placeholders(text).any(|own| own == name))
    }
}

impl Tool {
    /// Its steps, and then the one that `request.form_page` stands for.
    pub fn all_steps(&self) -> Vec<Step> {
        let own = &self.request;
        let form = own.form_page.iter().map(|page| {
            let request = Request {
                query: page.query.clone(),
                charset: own.charset.clone(),
                ..Request::get(&own.origin, &page.path)
            };
            Step {
                form: true,
                ..Step::new("form_page", request)
            }
        });
        self.steps.iter().cloned().chain(form).collect()
    }

    /// Whether the site's own form supplies the fields that a call does not set.
    pub fn reads_form(&self) -> bool {
        self.request.form_page.is_some() || self.steps.iter().any(|step| step.form)
    }

    /// Whether a step keeps the record's present value under this name.
    pub fn keeps(&self, name: &str) -> bool {
        self.steps.iter().any(|step| step.keep.contains_key(name))
    }

    /// How the id for an argument is found, if a step looks it up.
    pub fn look_up(&self, name: &str) -> Option<&LookUp> {
        let mut all = self.steps.iter().filter_map(|step| step.look_up.as_ref());
        all.find(|how| how.argument == name)
    }

    /// Whether a placeholder is filled by the site, and never by an argument.
    pub fn is_fetched(&self, name: &str) -> bool {
        let mut given = self.steps.iter().flat_map(Step::gives);
        !self.params.contains_key(name)
            && (self.tokens.contains_key(name) || given.any(|own| own == name))
    }

    /// The origins of its request, its steps, its tokens and the page that it runs in.
    pub fn origins(&self) -> BTreeSet<String> {
        let page = match &self.via {
            Via::Fetch { page } => Some(page),
            Via::Http | Via::Page { .. } => None,
        };
        let urls = self.tokens.values().map(|token| &token.from).chain(page);
        let requests = self.steps.iter().map(|step| &step.request);
        urls.map(|url| url.origin().ascii_serialization())
            .chain(requests.chain([&self.request]).map(|r| r.origin.clone()))
            .collect()
    }
}

impl Request {
    /// The names of the fields that its form body has.
    pub fn field_names(&self) -> Vec<&str> {
        let Some(Body::Form(members) | Body::Multipart(members)) = &self.body else {
            return Vec::new();
        };
        let names = members.keys().map(String::as_str);
        names.filter(|name| *name != MEMBERS).collect()
    }
}
