//! What an operation answers with: rows or a record, and how its pages follow each other.

use serde_json::Value;

use super::operation::{JSON, Operation, UNRESOLVED};
use super::paging::Leads;
use super::schema::{LONGEST_NAME, Resolver, Schema};
use crate::spec::{Extraction, Format, Paging, Shape};
use crate::text::pointer::child;
use crate::text::words::listed;

#[derive(Default)]
pub struct Answer {
    pub result: Extraction,
    pub paging: Option<Paging>,
    /// The media type to ask for.
    pub media: Option<String>,
    /// What the document calls its schema.
    pub type_name: Option<String>,
    /// The names of a row's or the record's members.
    members: Vec<String>,
    /// How many members its schema has.
    width: usize,
    /// What it has beside its rows, if it is a listing.
    pub leads: Leads,
}

pub fn read(operation: &Operation<'_>) -> Result<Answer, String> {
    let (refs, own) = (&operation.refs, operation.own);
    let declared = ["200", "2XX", "201", "203", "206", "default"];
    let declared = declared.iter().find_map(|code| own["responses"].get(code));
    let response = refs.follow(declared.unwrap_or(&Value::Null));
    let response = response.ok_or(UNRESOLVED)?;
    let (media, schema) = match (content(response), response.get("schema")) {
        (Some((media, content)), _) => (media, content.map(|content| &content["schema"])),
        (None, Some(schema)) if schema["type"] == "file" => ("a file", None),
        (None, Some(schema)) => (produced(operation).unwrap_or(JSON), Some(schema)),
        (None, None) => (produced(operation).unwrap_or("text/plain"), None),
    };
    let schema = refs.schema(schema.unwrap_or(&Value::Null));
    let reference = schema.get("$ref").as_str();
    let name = reference.and_then(|reference| reference.rsplit(['/', '.']).next());
    let mut answer = Answer {
        type_name: name.filter(|n| n.len() <= LONGEST_NAME).map(str::to_owned),
        width: schema.properties().len(),
        ..Answer::default()
    };
    answer.result.format = match media {
        "*/*" if matches!(schema.kind(), "object" | "array") => Format::Json,
        _ if media.ends_with("json") && schema.kind() != "string" => Format::Json,
        _ if media.ends_with("xml") && !media.starts_with("image/") => Format::Xml,
        _ if media.ends_with("csv") || media.ends_with("-separated-values") => Format::Csv,
        "*/*" if schema.get("format") == "binary" => Format::File,
        "text/html" => Format::Html,
        _ if media.ends_with("json") || media.starts_with("text/") || media == "*/*" => {
            Format::Text
        }
        _ => Format::File,
    };
    if answer.result.format == Format::Csv {
        answer.result.shape = Shape::Rows;
    }
    if matches!(
        answer.result.format,
        Format::Json | Format::Csv | Format::File
    ) {
        let is_token = |c: char| c.is_ascii_alphanumeric() || "/.+-".contains(c);
        answer.media = media.chars().all(is_token).then(|| media.to_owned());
    }
    if answer.result.format == Format::Json {
        let is_one = operation.path.trim_end_matches('/').ends_with('}');
        answer.find_rows(refs, &schema, response, is_one);
    }
    Ok(answer)
}

/// The media type of a body or a response that wma handles best, with what is declared of it.
pub fn content(declared: &Value) -> Option<(&str, Option<&Value>)> {
    let all = declared["content"].as_object()?.iter().take(MEDIA_TYPES);
    let all = all.filter(|(media, _)| media.len() <= LONGEST_NAME);
    let all = all.map(|(media, own)| (essence(media), Some(own)));
    all.min_by_key(|(media, _)| preference(media))
}

fn produced<'a>(operation: &Operation<'a>) -> Option<&'a str> {
    let scopes = [operation.own, operation.refs.root];
    let all = scopes
        .iter()
        .find_map(|scope| scope["produces"].as_array())?;
    let all = all.iter().take(MEDIA_TYPES).filter_map(Value::as_str);
    let all = all.filter(|media| media.len() <= LONGEST_NAME).map(essence);
    all.min_by_key(|media| preference(media))
}

fn essence(media: &str) -> &str {
    media.split(';').next().unwrap_or_default().trim()
}

fn preference(media: &str) -> usize {
    let order = [JSON, "json", "urlencoded", "form-data", "*", "plain", "xml"];
    let found = order.iter().position(|ending| media.ends_with(ending));
    found.unwrap_or(order.len())
}

impl Answer {
    pub fn is_record(&self) -> bool {
        self.width > RECEIPT
    }

    /// Whether it has only as many members as it takes to say "done".
    pub fn is_receipt(&self) -> bool {
        (1..=RECEIPT).contains(&self.width)
    }

    /// In wma's own words, since a document's could instruct the agent that reads them.
    pub fn describe(&self, name: &str) -> String {
        let mut text = format!("The API's operation to {}.", name.replace('_', " "));
        let members = self.members.join(", ");
        let pages = self.paging.as_ref().map_or("", |_| ", a page at a time");
        match self.result.shape {
            _ if members.is_empty() => {}
            Shape::Rows => text += &format!(" Returns rows of {members}{pages}."),
            Shape::Record => text += &format!(" Returns {members}."),
        }
        text
    }

    /// Rows are an array, or the one array of objects in what is not a record itself.
    fn find_rows<'a>(
        &mut self,
        refs: &Resolver<'a>,
        schema: &Schema<'a>,
        response: &Value,
        is_one: bool,
    ) {
        let properties = schema.properties();
        let may_wrap = !is_one && properties.len() <= WRAPPER && !properties.contains_key("id");
        let inner = properties.iter().filter(|_| may_wrap);
        let inner = inner.map(|(name, own)| (child("", name), refs.schema(own)));
        let mut lists = inner.filter_map(|(at, own)| {
            let items = refs.schema(own.get("items"));
            let is_rows = own.kind() == "array" && items.kind() == "object";
            (is_rows && !listed("/errors /warnings /links", &at)).then_some((at, items))
        });
        let rows = match (lists.next(), lists.next()) {
            _ if schema.kind() == "array" => {
                Some((String::new(), refs.schema(schema.get("items"))))
            }
            (only, None) => only,
            _ => None,
        };
        let members = rows
            .as_ref()
            .map_or(schema, |(_, items)| items)
            .properties();
        let rows_have_ids = members.contains_key("id");
        let is_word = |name: &&str| {
            let is_plain = |c: char| c.is_ascii_alphanumeric() || c == '_';
            (1..=30).contains(&name.len()) && name.chars().all(is_plain)
        };
        let named = members.into_keys().filter(is_word).take(NAMED_MEMBERS);
        self.members = named.map(str::to_owned).collect();
        if let Some((at, _)) = rows {
            (self.result.shape, self.result.at) = (Shape::Rows, at);
            self.leads = Leads::of(refs, schema, response, rows_have_ids);
            self.result.total = self.leads.total();
        }
    }
}

const RECEIPT: usize = 2;
const MEDIA_TYPES: usize = 20;
/// The most members that an object around rows is likely to have.
const WRAPPER: usize = 12;
const NAMED_MEMBERS: usize = 10;
