//! One tool's request, in OpenAPI's terms.

use serde_json::{Value, json};

use super::schema::Schemas;
use crate::spec::{Body, Format, Piece, Tool, Via, pieces, placeholder, placeholders};
use crate::text::words::listed;

pub struct Operation<'a> {
    pub tool: &'a Tool,
    pub path: String,
    /// Those of the path come first, in its order.
    pub parameters: Vec<Parameter>,
    /// Its media type and its schema.
    pub body: Option<(String, Value)>,
    /// The path's text around its parameters.
    texts: Vec<String>,
}

pub struct Parameter {
    pub name: String,
    pub place: &'static str,
    pub required: bool,
    pub schema: Value,
}

impl<'a> Operation<'a> {
    /// The error is the reason why OpenAPI cannot describe the tool.
    pub fn of(tool: &'a Tool) -> Result<Self, String> {
        if let Some(reason) = obstacle(tool) {
            return Err(reason.to_owned());
        }
        let mut operation = Self {
            tool,
            path: String::new(),
            parameters: Vec::new(),
            body: body(tool),
            texts: vec![String::new()],
        };
        operation.read_path();
        for (name, template) in &tool.request.query {
            operation.add(name, "query", template);
        }
        // OpenAPI has media types in place of these two.
        let headers = tool.request.headers.iter();
        for (name, template) in headers.filter(|(name, _)| !names_a_type(name)) {
            operation.add(name, "header", &json!(template));
        }
        Ok(operation)
    }

    /// The path without its parameters' names.
    pub fn shape(&self) -> &[String] {
        &self.texts
    }

    pub fn take_path_of(&mut self, other: &Self) {
        self.path.clone_from(&other.path);
        let pairs = self.parameters.iter_mut().zip(&other.parameters);
        for (own, theirs) in pairs.filter(|(own, _)| own.place == "path") {
            own.name.clone_from(&theirs.name);
        }
    }

    /// The media type and the schema of a successful answer.
    pub fn answer(&self) -> (String, Value) {
        let how = &self.tool.result;
        let media_type = match how.format {
            _ if how.script.is_some() => "text/html",
            _ if how.markup.is_some() => JSON,
            Format::Json => JSON,
            Format::Xml => "application/xml",
            Format::Events => "text/event-stream",
            Format::Html | Format::Table => "text/html",
            Format::Csv => "text/csv",
            Format::Text | Format::File => "*/*",
        };
        let asked = header(self.tool, "accept").filter(|asked| !asked.contains([',', '*', '{']));
        let schema = match (media_type, how.format) {
            (JSON, Format::Json) => super::schema::of_answer(how),
            ("text/html", _) => json!({"type": "string"}),
            _ => json!({}),
        };
        (asked.unwrap_or(media_type).to_owned(), schema)
    }

    /// What OpenAPI has no words for.
    pub fn extension(&self) -> Value {
        let tool = self.tool;
        let mut value = json!({"name": tool.name, "effect": tool.effect, "result": tool.result});
        if let Some(paging) = &tool.paging {
            value["paging"] = json!(paging);
        }
        if !tool.tokens.is_empty() {
            value["tokens"] = json!(tool.tokens);
        }
        value
    }

    fn read_path(&mut self) {
        let schemas = Schemas(self.tool);
        let segments = self.tool.request.path.split('/').skip(1);
        let sent = segments.filter(|segment| schemas.of(&json!(segment)).is_some());
        for piece in sent.flat_map(|segment| [vec![Piece::Text("/")], pieces(segment)].concat()) {
            match piece {
                Piece::Text(text) => {
                    let text = text.replace('{', "%7B").replace('}', "%7D");
                    self.path += &text;
                    self.texts
                        .last_mut()
                        .into_iter()
                        .for_each(|last| *last += &text);
                }
                Piece::Placeholder(name) => {
                    self.path += &format!("{{{name}}}");
                    self.texts.push(String::new());
                    self.add(name, "path", &json!(placeholder(name)));
                }
            }
        }
        if self.path.is_empty() {
            self.path.push('/');
        }
    }

    fn add(&mut self, name: &str, place: &'static str, template: &Value) {
        if let Some(part) = Schemas(self.tool).of(template) {
            self.parameters.push(Parameter {
                name: super::schema::key(name),
                place,
                required: part.required || place == "path",
                schema: part.schema,
            });
        }
    }
}

fn obstacle(tool: &Tool) -> Option<&'static str> {
    let request = &tool.request;
    let spans = |name| tool.params.get(name).is_some_and(|p| p.spans_segments);
    let has_open_key =
        |at: &String| placeholders(at).next().is_some() || at.ends_with(crate::spec::MEMBERS);
    Some(if tool.via != Via::Http {
        "Its request works only from inside the site's page."
    } else if !listed(METHODS, &request.method) {
        "OpenAPI has no such method."
    } else if request.form_page.is_some() {
        "It sends a form whose other fields are read from the site for each call."
    } else if placeholders(&request.path).any(spans) {
        "One argument fills several segments of its path, which OpenAPI cannot describe."
    } else if tool.slots().keys().any(has_open_key) {
        "A value is part of a key's name, which OpenAPI cannot describe."
    } else {
        return None;
    })
}

fn body(tool: &Tool) -> Option<(String, Value)> {
    let (usual, template) = match tool.request.body.as_ref()? {
        Body::Json(template) => (JSON, template.clone()),
        Body::Form(members) => ("application/x-www-form-urlencoded", json!(members)),
        Body::Multipart(members) => (MULTIPART, json!(members)),
        Body::Text(template) => ("text/plain", json!(template)),
    };
    let declared = header(tool, "content-type").filter(|_| usual != MULTIPART);
    let mut schema = Schemas(tool).of(&template)?.schema;
    schema["title"] = json!(tool.name);
    Some((declared.unwrap_or(usual).to_owned(), schema))
}

fn header<'a>(tool: &'a Tool, name: &str) -> Option<&'a str> {
    let mut headers = tool.request.headers.iter();
    let (_, value) = headers.find(|(own, _)| own.eq_ignore_ascii_case(name))?;
    Some(value)
}

fn names_a_type(header: &str) -> bool {
    listed("accept content-type", &header.to_ascii_lowercase())
}

const JSON: &str = "application/json";
const MULTIPART: &str = "multipart/form-data";
const METHODS: &str = "GET PUT POST DELETE OPTIONS HEAD PATCH TRACE";
