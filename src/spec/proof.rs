//! The part of a spec that says what trying a tool showed, and so what a check expects of it.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::Tool;
use super::types::is_default;

/// What trying the tool showed. It is also the tool's check.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Proof {
    #[serde(default)]
    pub verdict: Verdict,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub reason: String,
    /// What its author says that some calls return. Each proof makes them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tests: Vec<Test>,
    /// For a tool that was drafted or written by hand, a digest of how it worked when it was proved.
    /// A check proves it again once that has changed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub of: Option<String>,
    /// Calls that gave data, to be made again by a check.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<Map<String, Value>>,
    /// The fields that every row or record of those calls had.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fields: Vec<String>,
    /// What a field held, where all of its values were of one type.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub types: IndexMap<String, ValueType>,
    /// For each field, a short hash of its value in each of a few rows, or `-` where it had none.
    /// They show a value that has moved to another field.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub marks: IndexMap<String, String>,
    /// For each parameter, two calls that showed its effect.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub effects: IndexMap<String, Contrast>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub paged: Option<Paged>,
    /// Where a check finds new values for arguments, once those of the calls are gone.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub suppliers: Vec<Supplier>,
    /// For a parameter, what the site does with it.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub arguments: IndexMap<String, Handling>,
    /// Constants that may narrow the rows and could not be taken away, as `name=value`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub constants: Vec<String>,
    /// Cookies that were seen to narrow the rows. The tool's request goes without them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub narrowing_cookies: Vec<String>,
    /// A digest of the record that the site gave for an id that it does not have, without that id.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub blank: Option<String>,
    /// For a tool that was made in a session, what a visitor got.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub visitor: Option<VisitorGets>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub signs: Option<Signs>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Test {
    pub arguments: Map<String, Value>,
    /// Texts that the default fields must hold, whatever their case.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub expect: Vec<String>,
    /// Texts that they must not hold.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub reject: Vec<String>,
    /// The number of rows on all pages.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rows: Option<usize>,
}

/// What the site does with one argument.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Handling {
    /// The field in which each row had the argument's value.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub field: Option<String>,
    /// A value that means nothing gave rows all the same.
    #[serde(default, skip_serializing_if = "is_default")]
    pub takes_anything: bool,
    /// A call that omits it gets the value of the call before.
    #[serde(default, skip_serializing_if = "is_default")]
    pub remembered: bool,
    /// A call that omits it may get only some of the rows, and no value gives them all.
    #[serde(default, skip_serializing_if = "is_default")]
    pub partial: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum VisitorGets {
    /// What the session got.
    Same,
    /// A success, with other data.
    Less,
    /// An error or a login page.
    Nothing,
    /// It was not tried, or only the first pages were seen to be alike.
    Unknown,
}

/// What told the session's answer from a visitor's. A sign is a piece of the body, or `header `
/// and a header's name.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Signs {
    /// The call that both made.
    pub call: Map<String, Value>,
    /// What only the session's answers had.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub member: Vec<String>,
    /// What only a visitor's had.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub visitor: Vec<String>,
    /// Short hashes of values in the rows that only the session got.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub marks: Vec<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// Each of its claims passed an experiment that could have failed.
    Proved,
    /// It was not tried, or some claim could not be tested.
    #[default]
    Observed,
    /// It was tried, and gave no answer or a wrong one.
    Failed,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ValueType {
    Text,
    Number,
    Boolean,
    /// An http or https URL.
    Link,
    /// Text that begins with an ISO 8601 date.
    Date,
    List,
    Object,
}

/// Two calls that differ in a parameter, and gave different answers.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Contrast {
    /// It sets the parameter.
    pub call: Map<String, Value>,
    /// It has another value, or none.
    pub other: Map<String, Value>,
    /// The parameter takes words, which the rows of `call` held.
    #[serde(default, skip_serializing_if = "is_default")]
    pub searches: bool,
    /// The short hash of a value that only one of the answers had.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mark: Option<String>,
}

/// A call whose second page gave new rows.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Paged {
    pub call: Map<String, Value>,
    /// The rows on its first page.
    pub rows: usize,
}

/// A tool whose rows hold arguments for this one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Supplier {
    pub tool: String,
    /// For each parameter, the field that holds its value.
    pub fields: IndexMap<String, String>,
}

impl Tool {
    /// The tool as a check runs it.
    pub fn as_checked(&self) -> Self {
        Self {
            proof: self.current_proof(),
            ..self.clone()
        }
    }

    /// The proof, without the calls that a change of the parameters has outdated.
    pub fn current_proof(&self) -> Proof {
        let needed = || self.params.iter().filter(|(_, p)| p.must_be_given());
        let fits = |call: &Map<String, Value>| {
            call.keys().all(|name| self.params.contains_key(name))
                && needed().all(|(name, _)| call.contains_key(name))
        };
        let mut proof = self.proof.clone();
        proof.calls.retain(fits);
        proof.tests.retain(|test| fits(&test.arguments));
        proof.effects.retain(|name, contrast| {
            contrast.call.contains_key(name) && fits(&contrast.call) && fits(&contrast.other)
        });
        proof.signs = proof.signs.filter(|signs| fits(&signs.call));
        let arguments = &mut proof.arguments;
        arguments.retain(|name, _| self.params.contains_key(name));
        let has_paging = self.paging.is_some();
        proof.paged = proof.paged.filter(|paged| has_paging && fits(&paged.call));
        proof.suppliers.retain_mut(|supplier| {
            let fields = &mut supplier.fields;
            fields.retain(|name, _| self.params.contains_key(name));
            !fields.is_empty()
        });
        proof
    }
}
