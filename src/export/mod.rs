//! A spec becomes files for other programs: an OpenAPI document, a WebMCP script or an extension.

mod beyond;
mod extension;
mod fitness;
mod openapi;
mod pattern;
mod script;
mod site;

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexSet;
use serde::Serialize;
use url::Url;

pub use extension::MANIFEST;

use crate::spec::{Spec, Tool, Via};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    Openapi,
    Webmcp,
    Extension,
}

/// What this machine allows a site. A spec by itself grants nothing.
#[derive(Debug, Default)]
pub struct Grants {
    /// Why a tool may not run, by its name.
    pub unapproved: BTreeMap<String, String>,
    /// Local origins that the user has opened.
    pub local: BTreeSet<String>,
    /// Local origins that the user has not.
    pub closed: BTreeSet<String>,
    /// The origins that the site's pages call with their cookies.
    pub credentialed: BTreeSet<String>,
}

pub struct Export {
    pub output: Output,
    /// The names of the tools in it.
    pub tools: Vec<String>,
    /// The enabled tools that are not.
    pub left_out: Vec<LeftOut>,
}

pub enum Output {
    File(String),
    /// Names and contents.
    Folder(Vec<(&'static str, String)>),
}

#[derive(Debug, Serialize)]
pub struct LeftOut {
    pub name: String,
    pub reason: String,
}

/// `None` for an extension that would have no origin to run on.
pub fn export(spec: &Spec, grants: &Grants, format: Format) -> Option<Export> {
    let mut document = openapi::Document::default();
    let (mut tools, mut left_out) = (Vec::new(), Vec::new());
    for tool in spec.tools.iter().filter(|tool| tool.enabled) {
        let taken = fitness::for_any(tool, grants).and_then(|()| match format {
            Format::Openapi => document.add(tool),
            Format::Webmcp | Format::Extension => fitness::for_a_page(tool),
        });
        let name = tool.name.clone();
        match taken {
            Ok(()) => tools.push(tool),
            Err(reason) => left_out.push(LeftOut { name, reason }),
        }
    }
    let mut homes = homes(spec, &tools);
    homes.retain(|origin| fitness::of_origin(origin, grants).is_ok());
    let data = || site::json(spec, &tools, &homes, grants);
    let output = match format {
        Format::Openapi => Output::File(document.text(spec)),
        Format::Webmcp => Output::File(script::linked("export/webmcp.js", &data())),
        Format::Extension if homes.is_empty() => return None,
        Format::Extension => Output::Folder(extension::files(&spec.id, &homes, &data())),
    };
    Some(Export {
        output,
        tools: tools.iter().map(|tool| tool.name.clone()).collect(),
        left_out,
    })
}

/// Every origin that an export of this spec might reach.
pub fn origins(spec: &Spec) -> BTreeSet<String> {
    let reached = spec.tools.iter().flat_map(reached_by);
    reached.chain([origin_of(&spec.entry)]).collect()
}

impl Format {
    pub fn default_name(self, id: &str) -> String {
        match self {
            Self::Openapi => format!("{id}.openapi.json"),
            Self::Webmcp => format!("{id}.webmcp.js"),
            Self::Extension => format!("{id}-extension"),
        }
    }

    /// How the file, or the extension's manifest, always begins.
    pub fn opening(self) -> &'static str {
        match self {
            Self::Openapi => openapi::OPENING,
            Self::Webmcp => script::OPENING,
            Self::Extension => extension::OPENING,
        }
    }
}

/// The origins whose pages offer these tools, the entry's first.
fn homes(spec: &Spec, tools: &[&Tool]) -> IndexSet<String> {
    let own = tools.iter().flat_map(|tool| homes_of(tool));
    [origin_of(&spec.entry)].into_iter().chain(own).collect()
}

fn homes_of(tool: &Tool) -> Vec<String> {
    let page = match &tool.via {
        Via::Fetch { page } => Some(page.clone()),
        Via::Http | Via::Page { .. } => None,
    };
    let urls = tool.request.origin.parse().into_iter().chain(page);
    urls.map(|url| origin_of(&url)).collect()
}

fn reached_by(tool: &Tool) -> Vec<String> {
    let urls = tool.origins().into_iter().flat_map(|origin| origin.parse());
    urls.map(|url| origin_of(&url)).collect()
}

fn origin_of(url: &Url) -> String {
    url.origin().ascii_serialization()
}
