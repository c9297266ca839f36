//! One operation becomes one tool.

use indexmap::IndexMap;
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::{Map, Value};
use url::Url;

use super::arguments::{Arguments, Input};
use super::result::{self, Answer};
use super::routes::Routes;
use super::schema::{LONGEST_NAME, Resolver, Schema};
use super::server::{self, Source};
use super::{lists, reading};
use crate::infer::{ascii_words, singular, tool_name};
use crate::policy::{Attempt, Cause, judge};
use crate::secrets::names_a_credential;
use crate::spec::{
    Body, CURSOR, Documentation, Effect, Proof, Request, Shape, Tool, Via, literal, placeholder,
};
use crate::store::TAKEN_FOR_A_READ;
use crate::text::wording::{clip, list, visible};
use crate::text::words::{listed, mentions, squeeze, words};

pub struct Operation<'a> {
    pub refs: Resolver<'a>,
    pub routes: &'a Routes<'a>,
    pub method: &'static str,
    pub path: &'a str,
    /// What the operations of its path share.
    pub item: &'a Value,
    pub own: &'a Value,
}

/// By place and name.
pub type Inputs<'a> = IndexMap<(&'a str, &'a str), Input<'a>>;

impl<'a> Operation<'a> {
    /// Fails with the reason why there is none.
    pub fn tool(&'a self, source: Source<'_>, taken: &[String]) -> Result<Tool, String> {
        if self.own["deprecated"] == true {
            return Err("it is deprecated".to_owned());
        }
        if self.path.len() > LONGEST_PATH || self.path.contains(['?', '#']) {
            return Err("its path is not a plain one".to_owned());
        }
        let base = server::base(self.refs.root, &[self.own, self.item], source);
        let base = base.ok_or("it names no server")?;
        let inputs = self.parameters()?;
        let mut effect = self.effect(&base, &inputs);
        let mut answer = match effect {
            Effect::Read => result::read(self)?,
            Effect::Write => Answer::default(),
        };
        let is_get = effect == Effect::Read && self.method == "GET";
        let reading = is_get.then(|| reading::evidence(self, &inputs, &answer));
        if matches!(reading, Some(Err(_))) {
            (effect, answer) = (Effect::Write, Answer::default());
        }
        let mut arguments = Arguments::new(&self.refs);
        let request = self.request(&base, inputs, &mut answer, &mut arguments)?;
        if self.refs.is_spent() {
            return Err("its schemas are too large to read".to_owned());
        }
        let name = self.name(effect, answer.result.shape, taken);
        let mut evidence = vec![format!(
            "the OpenAPI document's {} {}",
            self.method, self.path
        )];
        let summary = self.own["summary"].as_str();
        let said = summary.or(self.own["description"].as_str());
        let said = said.filter(|said| !said.is_empty());
        evidence.extend(said.map(|said| format!("it says: {}", squeeze(&clip(said, 300)))));
        evidence.extend(reading.map(|reading| match reading {
            Ok(why) => format!("{TAKEN_FOR_A_READ}{why}"),
            Err(why) => format!("taken for a write: {why}"),
        }));
        if !arguments.left_out.is_empty() {
            let names = list(arguments.left_out.iter().map(String::as_str), 200);
            evidence.push(format!("optional inputs that were left out: {names}"));
        }
        Ok(Tool {
            description: answer.describe(&name),
            name,
            enabled: false,
            vanished: false,
            effect,
            documentation: Some(Documentation::Openapi),
            params: arguments.params,
            tokens: IndexMap::new(),
            steps: Vec::new(),
            via: Via::Http,
            request,
            result: answer.result,
            paging: answer.paging,
            meter: None,
            proof: Proof::default(),
            evidence: evidence.iter().map(|line| visible(line)).collect(),
        })
    }

    fn effect(&self, base: &Url, inputs: &Inputs<'_>) -> Effect {
        let mut url = base.clone();
        url.set_path(&self.nouns().join("/"));
        let (method, url, body) = (self.method, &url, None);
        // A POST to a collection adds to it, whatever its nouns are.
        let may_read = method != "POST" || self.nouns().last().is_some_and(|n| listed(ASKS, n));
        let logs_in = inputs
            .keys()
            .any(|(_, name)| mentions(name, "password passwd"));
        match may_read && !logs_in && judge(&Attempt { method, url, body }, Cause::Unknown).reads()
        {
            true => Effect::Read,
            false => Effect::Write,
        }
    }

    /// The path's segments that hold no parameter.
    fn nouns(&self) -> Vec<&str> {
        let is_fixed = |segment: &&str| !segment.is_empty() && !segment.contains('{');
        self.path.split('/').filter(is_fixed).collect()
    }

    fn name(&self, effect: Effect, shape: Shape, taken: &[String]) -> String {
        let verb = match (self.method, effect, shape) {
            (_, Effect::Read, Shape::Rows) => "list",
            (_, Effect::Read, Shape::Record) => "get",
            ("GET", ..) => "run",
            ("POST", ..) => "create",
            ("DELETE", ..) => "delete",
            _ => "update",
        };
        let nouns: Vec<String> = self.nouns().into_iter().flat_map(ascii_words).collect();
        let id = self.own["operationId"].as_str().unwrap_or_default();
        let mut own = ascii_words(id);
        // Some generators append the path and the method to the name of a function.
        if own.len() > 2 && id.ends_with(&format!("_{}", self.method.to_ascii_lowercase())) {
            let tail = words(self.path).len() + 1;
            own.truncate(words(&clip(id, 200)).len().saturating_sub(tail));
        }
        if own.is_empty() {
            own = nouns[nouns.len().saturating_sub(2)..].to_vec();
            let is_one = self.path.ends_with('}') || verb == "create";
            if let Some(last) = own.last_mut().filter(|_| is_one) {
                *last = singular(last);
            }
            own.insert(0, verb.to_owned());
        } else if own[0].starts_with(|c: char| c.is_ascii_digit()) || listed(OWN, &own[0]) {
            own.insert(0, verb.to_owned());
        }
        tool_name(&own[0], &own[1..], &nouns, taken)
    }

    fn request(
        &'a self,
        base: &Url,
        mut inputs: Inputs<'a>,
        answer: &mut Answer,
        arguments: &mut Arguments<'a>,
    ) -> Result<Request, String> {
        let path = base.path().trim_end_matches('/').to_owned();
        let path = path + &self.path_template(&mut inputs, arguments)?;
        let mut request = Request::get(&base.origin().ascii_serialization(), &path);
        request.method = self.method.to_owned();
        let accept = answer.media.take();
        (request.headers).extend(accept.map(|media| ("accept".to_owned(), media)));
        inputs.sort_by(|_, a, _, b| b.is_required.cmp(&a.is_required));
        let query = inputs.iter().filter(|((place, _), _)| *place == "query");
        let query: Vec<_> = query.map(|(_, input)| input).collect();
        let way = answer
            .leads
            .way(&query)
            .filter(|_| answer.result.shape == Shape::Rows);
        answer.paging = way.as_ref().map(|way| way.paging.clone());
        let mut form = Map::new();
        for ((place, name), input) in inputs {
            let lower = name.to_ascii_lowercase();
            match place {
                "query"
                    if way
                        .as_ref()
                        .is_some_and(|way| way.key.as_ref() == Some(&input.name)) =>
                {
                    request
                        .query
                        .insert(literal(name), placeholder(CURSOR).into());
                }
                "query" if way.as_ref().is_some_and(|way| way.replaces(&input)) => {}
                "query" => add_pairs(&mut request.query, input, arguments)?,
                "formData" => add_pairs(&mut form, input, arguments)?,
                "body" => request.body = body(JSON, &input, arguments)?,
                // A session supplies these, and wma those.
                "header" if names_a_credential(&lower) || listed(OWN_HEADERS, &lower) => {}
                "header" if input.is_required => {
                    let value = arguments.add_styled(&input)?;
                    request.headers.extend(value.map(|value| (lower, value)));
                }
                "header" | "cookie" => arguments.leave_out(name, false)?,
                _ => return Err(format!("`{name}` is `in` no place that wma knows")),
            }
        }
        if !form.is_empty() {
            request.body = Some(match self.own["consumes"][0] == MULTIPART {
                true => Body::Multipart(form),
                false => Body::Form(form),
            });
        }
        if let Some(declared) = self.own.get("requestBody").filter(|_| self.method != "GET") {
            let declared = self.refs.follow(declared).ok_or(UNRESOLVED)?;
            let (media, content) = result::content(declared).unwrap_or_default();
            let input = Input {
                name: "body".to_owned(),
                declaration: declared,
                schema: self
                    .refs
                    .schema(content.map_or(&Value::Null, |c| &c["schema"])),
                is_required: declared["required"] == true,
            };
            request.body = body(media, &input, arguments)?;
            if let (Some(Body::Form(fields)), Some(content)) = (&request.body, content) {
                for (name, template) in fields {
                    arguments.style(template.as_str(), &content["encoding"][name]);
                }
            }
            if media.ends_with("+json") && request.body.is_some() {
                request
                    .headers
                    .insert("content-type".to_owned(), literal(media));
            }
        }
        Ok(request)
    }

    /// The operation's own replace those of its path.
    pub fn parameters(&self) -> Result<Inputs<'a>, String> {
        let lists = [self.item, self.own].map(|scope| scope["parameters"].as_array());
        let mut inputs = IndexMap::new();
        for declared in lists.into_iter().flatten().flatten().take(MOST_PARAMETERS) {
            let declaration = self.refs.follow(declared).ok_or(UNRESOLVED)?;
            let text = |key| {
                declaration[key]
                    .as_str()
                    .filter(|t| t.len() <= LONGEST_NAME)
            };
            let (place, name) = text("in")
                .zip(text("name"))
                .ok_or("a parameter has no name")?;
            // Swagger 2 has a schema's keywords in the parameter itself.
            let schema = declaration.get("schema").unwrap_or(declaration);
            let input = Input {
                name: name.to_owned(),
                declaration,
                schema: self.refs.schema(schema),
                is_required: place == "path" || declaration["required"] == true,
            };
            inputs.insert((place, name), input);
        }
        Ok(inputs)
    }

    fn path_template(
        &self,
        inputs: &mut Inputs<'a>,
        arguments: &mut Arguments<'a>,
    ) -> Result<String, String> {
        let encoded = |text: &str| utf8_percent_encode(text, NOT_IN_PATH).to_string();
        let mut parts = self.path.split('{');
        let mut template = encoded(parts.next().unwrap_or_default());
        for part in parts {
            let (name, rest) = part.split_once('}').ok_or("its path has an open brace")?;
            let undeclared = || Input {
                name: name.to_owned(),
                declaration: &Value::Null,
                schema: Schema::default(),
                is_required: true,
            };
            let input = inputs.shift_remove(&("path", name));
            let input = input.unwrap_or_else(undeclared);
            template += &encoded(&lists::lead(input.declaration));
            template.extend(arguments.add_styled(&input)?);
            template += &encoded(rest);
        }
        inputs.retain(|(place, _), _| *place != "path");
        Ok(template)
    }
}

/// Adds an input to a query or a form, in the style that its declaration names.
fn add_pairs<'a>(
    pairs: &mut Map<String, Value>,
    input: Input<'a>,
    arguments: &mut Arguments<'a>,
) -> Result<(), String> {
    let own = input.declaration;
    if input.schema.kind() == "object" && own["explode"] != false {
        for mut member in arguments.properties(&input.schema) {
            member.is_required &= input.is_required;
            if own["style"] == "deepObject" {
                member.name = format!("{}[{}]", input.name, member.name);
            }
            let value = arguments.add(&member, false)?;
            pairs.extend(value.map(|value| (literal(&member.name), value.into())));
        }
        return Ok(());
    }
    let value = arguments.add_styled(&input)?;
    pairs.extend(value.map(|value| (literal(&input.name), value.into())));
    Ok(())
}

fn body<'a>(
    media: &str,
    input: &Input<'a>,
    arguments: &mut Arguments<'a>,
) -> Result<Option<Body>, String> {
    let has_members = !input.schema.properties().is_empty();
    let mut object = |in_json| arguments.object(&input.schema, in_json, 0);
    Ok(match media {
        _ if media.ends_with("json") && has_members => Some(Body::Json(object(true)?.into())),
        FORM if has_members => Some(Body::Form(object(false)?)),
        MULTIPART if has_members => Some(Body::Multipart(object(false)?)),
        _ if media.ends_with("json") && !input.schema.kind().is_empty() => arguments
            .add(input, true)?
            .map(|value| Body::Json(value.into())),
        "text/plain" => arguments.add(input, false)?.map(Body::Text),
        _ => arguments
            .leave_out("body", input.is_required)
            .map(|()| None)?,
    })
}

pub const UNRESOLVED: &str = "it has a reference that leads to another file, or nowhere";
pub const JSON: &str = "application/json";
const FORM: &str = "application/x-www-form-urlencoded";
const MULTIPART: &str = "multipart/form-data";
const ASKS: &str = "search query filter find lookup list count";
/// The first words of wma's own tools.
const OWN: &str = "browser action";
const OWN_HEADERS: &str = "accept content-type content-length host user-agent cookie";
const LONGEST_PATH: usize = 500;
const MOST_PARAMETERS: usize = 200;
const NOT_IN_PATH: &AsciiSet = &CONTROLS.add(b' ').add(b'}').add(b'\\');
