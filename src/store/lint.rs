//! Whether a tool does what its arguments say and nothing else. It is asked when a tool is
//! compiled, when it is enabled, and at each call. Pure.

use percent_encoding::percent_decode_str;
use serde_json::{Map, Value};

use crate::policy::{ACTION_KEYS, carries_sample, posts_back_a_write};
use crate::spec::{Body, Effect, Param, Piece, Problem, Request, Tool, Via, pieces, placeholders};
use crate::text::wording::{LONGEST_WORD, clip};
use crate::text::words::{listed, mentions, words};

/// How the evidence of a write that wma compiled begins. What a person wrote is taken as meant.
pub const COMPILED: &str = "a write: ";

/// Why a tool may not run. Each has the JSON path, or the name, of what is wrong.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Flaw {
    SampleText(String),
    CapturedValue(String),
    CapturedDefault(String),
    CapturedId(String),
    GoesNowhere(String),
    StepWrites(String),
}

pub fn flaw(tool: &Tool) -> Option<Flaw> {
    let writing = tool
        .steps
        .iter()
        .find(|step| !super::approval::reads(&step.request));
    if let Some(step) = writing {
        return Some(Flaw::StepWrites(step.name.clone()));
    }
    let mut postbacks = tool.request.postbacks.iter();
    if postbacks.any(|postback| posts_back_a_write(postback.sends.iter())) {
        return Some(Flaw::StepWrites("request.postbacks".to_owned()));
    }
    if tool.effect != Effect::Write {
        return None;
    }
    let captured = || captured_id(tool).or_else(|| captured_value(tool));
    sample_text(tool)
        .or_else(|| goes_nowhere(tool))
        .or_else(|| is_compiled(tool).then(captured)?)
}

pub fn is_compiled(tool: &Tool) -> bool {
    // The spec of a logged-in site has no evidence once it is copied to another machine.
    let is_described =
        tool.documentation.is_none() && tool.description.starts_with("Changes the site: ");
    is_described || tool.evidence.iter().any(|line| line.starts_with(COMPILED))
}

/// Whether a request's own shape shows that it changes a record which is already there.
pub fn edits(tool: &Tool) -> bool {
    let request = &tool.request;
    let last = request.path.rsplit('/').find(|part| !part.is_empty());
    let last = last.unwrap_or_default();
    let members = members(request);
    let has_own_id = members.iter().any(|(at, value)| {
        listed("id uuid pk", &words(key_of(at)).concat()) && depth(at) <= 3 && is_open(value)
    });
    let operations = members
        .iter()
        .filter(|(at, _)| at.ends_with("/operationName") || listed(ACTION_KEYS, key_of(at)));
    let mut names = operations
        .filter_map(|(_, value)| value.as_str())
        .chain([last]);
    matches!(&*request.method, "PUT" | "PATCH")
        || (request.method == "POST"
            && (has_own_id
                || placeholders(last).next().is_some()
                || names.any(|name| mentions(name, "update edit modify patch"))))
}

/// Whether a member says what kind of request or record this is, the same for every record.
pub fn is_frame_key(method: &str, is_form: bool, key: &str) -> bool {
    // A script that takes forms is steered by many keys which in JSON are a record's, as `mode` is.
    let steering = match method {
        _ if is_form => ACTION_KEYS,
        "PUT" | "PATCH" => "",
        _ => "do action act cmd command op operation method _method",
    };
    listed(steering, key) || listed("__typename @type jsonrpc apiVersion", key)
}

/// Whether a path's segment could be a record's name. The first names a kind of record.
pub fn may_name_record(segments: &[String], at: usize) -> bool {
    let is_prefix = |segment: &String| {
        let version = segment.strip_prefix('v').unwrap_or(segment);
        listed("api rest", segment) || version.chars().all(|c| c.is_ascii_digit() || c == '.')
    };
    !segments[at].is_empty() && !segments[..at].iter().all(is_prefix)
}

/// Whether a key of a query is itself a time or a random number, which only defeats caches.
pub fn is_cache_buster(key: &str) -> bool {
    key.len() >= 8 && key.chars().all(|c| c.is_ascii_digit() || "._".contains(c))
}

impl Flaw {
    /// `site` is how a command line names the tool's site.
    pub fn problem(&self, tool: &str, site: &str) -> Problem {
        let by_hand = match self {
            Self::SampleText(_) | Self::CapturedId(_) => "put a required parameter in its place",
            Self::CapturedValue(_) => {
                "have a step `keep` it, or put a required parameter in its place"
            }
            Self::CapturedDefault(_) => "remove the default and make the parameter required",
            Self::GoesNowhere(_) => "remove the parameter",
            Self::StepWrites(_) => {
                let fix = "Remove the step, and make that request a write tool of its own.";
                return Problem::new("steps", format!("{tool} cannot run: {self}."), fix);
            }
        };
        let fix = format!(
            "To learn it anew, run `wma disable {site} {tool}` and `wma refresh {site}`, and \
             enable the tool that this updates or adds. Or edit the spec: {by_hand}."
        );
        Problem::new("tools", format!("{tool} cannot run: {self}."), fix)
    }
}

impl std::fmt::Display for Flaw {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (what, says) = match self {
            Self::SampleText(at) => (at, "holds sample text that the capture typed"),
            Self::CapturedValue(at) => (at, "would give every record the captured record's value"),
            Self::CapturedDefault(name) => (
                name,
                "has a default that would overwrite the record's own value",
            ),
            Self::CapturedId(at) => (at, "names the captured record, whatever the arguments say"),
            Self::GoesNowhere(name) => (
                name,
                "is an argument that changes nothing in what the site is told",
            ),
            Self::StepWrites(name) => (name, "is a step that is not known to only read"),
        };
        write!(f, "`{}` {says}", clip(what, 2 * LONGEST_WORD))
    }
}

fn sample_text(tool: &Tool) -> Option<Flaw> {
    let in_steps = tool.steps.iter().flat_map(|step| step.request.templates());
    let mut templates = tool.templates().into_iter().chain(in_steps);
    let in_template = templates
        .find(|(_, text)| carries_sample(text))
        .map(|(at, _)| at);
    let in_default = || {
        let has_sample = |param: &Param| {
            param
                .fallback()
                .is_some_and(|v| carries_sample(&v.to_string()))
        };
        let (name, _) = tool.params.iter().find(|(_, param)| has_sample(param))?;
        Some(format!("params.{name}.default"))
    };
    in_template.or_else(in_default).map(Flaw::SampleText)
}

fn goes_nowhere(tool: &Tool) -> Option<Flaw> {
    let is_sent = |at: &str| match at.strip_prefix("request.query.") {
        Some(key) => !is_cache_buster(key),
        None => at != "request.fragment" || matches!(tool.via, Via::Page { .. }),
    };
    let templates = tool.templates();
    let sent = templates.iter().filter(|(at, _)| is_sent(at));
    let mut used: Vec<&str> = sent.flat_map(|(_, text)| placeholders(text)).collect();
    for step in tool.steps.iter().rev() {
        if step.form || step.gives().any(|name| used.contains(&name.as_str())) {
            let own = step.request.templates().into_iter();
            used.extend(own.flat_map(|(_, text)| placeholders(text)));
        }
    }
    let mut offered = tool.params.iter().filter(|(_, param)| param.is_offered());
    let (name, _) = offered.find(|(name, _)| !used.contains(&name.as_str()))?;
    Some(Flaw::GoesNowhere(name.clone()))
}

/// A part of the path that is also what a member of the body was when it was captured.
fn captured_id(tool: &Tool) -> Option<Flaw> {
    let decode = |part| percent_decode_str(part).decode_utf8_lossy().into_owned();
    let segments: Vec<String> = tool.request.path.split('/').skip(1).map(decode).collect();
    let mut captured: Vec<&Value> = Vec::new();
    let members = members(&tool.request);
    for (at, value) in &members {
        let key = key_of(at);
        if is_frame_key(&tool.request.method, tool.request.sends_form(), key)
            || listed("type kind", key)
        {
            continue;
        }
        match param_in(tool, value) {
            Some((_, param)) if param.choices.is_empty() && param.wire.is_empty() => {
                captured.extend(param.default.iter().chain(&param.examples));
            }
            None if !tool.reads_form() => captured.push(value),
            _ => {}
        }
    }
    let is_captured = |at: &usize| {
        may_name_record(&segments, *at) && captured.iter().any(|value| **value == segments[*at])
    };
    let at = (0..segments.len()).find(is_captured)?;
    Some(Flaw::CapturedId(format!(
        "/{} in request.path",
        segments[at]
    )))
}

/// A constant or a default in the body of an edit. A body that is all constants, or has one
/// setting, is an action such as "mark as done", and means what it sends.
fn captured_value(tool: &Tool) -> Option<Flaw> {
    if tool.reads_form() || !edits(tool) {
        return None;
    }
    let members = members(&tool.request);
    let is_rpc = members.iter().any(|(at, _)| at == "/jsonrpc");
    let inside = if is_rpc { "/params/" } else { "/variables/" };
    let is_wrapped = members.iter().any(|(at, _)| at.contains(inside));
    let is_data = |(at, _): &&(String, Value)| {
        !is_frame_key(&tool.request.method, tool.request.sends_form(), key_of(at))
            && (!is_wrapped || at.contains(inside))
    };
    let data: Vec<&(String, Value)> = members.iter().filter(is_data).collect();
    let is_set = |(at, value): &&&(String, Value)| {
        let is_id = words(key_of(at))
            .last()
            .is_some_and(|word| listed("id ids uuid pk", word));
        !(is_id && is_open(value))
    };
    if data.iter().filter(is_set).count() < 2 && tool.request.method != "PUT" {
        return None;
    }
    data.iter()
        .find_map(|(at, value)| match param_in(tool, value) {
            Some((name, param)) => {
                let is_chosen = param.narrow.fixed.is_some() || param.narrow.default.is_some();
                let overwrites = param.default.is_some() && !is_chosen && !tool.keeps(name);
                let is_address = placeholders(&tool.request.path).any(|own| own == name);
                (overwrites && !is_address && data.len() > 1)
                    .then(|| Flaw::CapturedDefault(name.clone()))
            }
            None if is_open(value) || data.len() == 1 => None,
            None => Some(Flaw::CapturedValue(format!(
                "request.body{}",
                at.replace('/', ".")
            ))),
        })
}

/// The leaves of a body by their pointers. An empty array or object is one too.
fn members(request: &Request) -> Vec<(String, Value)> {
    fn gather(value: &Value, at: String, found: &mut Vec<(String, Value)>) {
        match value {
            Value::Object(members) if !members.is_empty() => within(members, &at, found),
            Value::Array(items) if items.iter().any(|item| item.is_object() || is_open(item)) => {
                for (index, item) in items.iter().enumerate() {
                    gather(item, format!("{at}/{index}"), found);
                }
            }
            leaf if !at.is_empty() => found.push((at, leaf.clone())),
            _ => {}
        }
    }
    fn within(members: &Map<String, Value>, at: &str, found: &mut Vec<(String, Value)>) {
        for (key, member) in members {
            gather(member, crate::text::pointer::child(at, key), found);
        }
    }
    let mut found = Vec::new();
    match &request.body {
        Some(Body::Json(value)) => gather(value, String::new(), &mut found),
        Some(Body::Form(members) | Body::Multipart(members)) => within(members, "", &mut found),
        Some(Body::Text(_)) | None => {}
    }
    found
}

fn param_in<'a>(tool: &'a Tool, template: &Value) -> Option<(&'a String, &'a Param)> {
    placeholders(template.as_str()?).find_map(|name| tool.params.get_key_value(name))
}

fn is_open(template: &Value) -> bool {
    let is_placeholder = |piece: &Piece<'_>| matches!(piece, Piece::Placeholder(_));
    template
        .as_str()
        .is_some_and(|text| pieces(text).iter().any(is_placeholder))
}

fn key_of(pointer: &str) -> &str {
    pointer.rsplit('/').next().unwrap_or_default()
}

fn depth(pointer: &str) -> usize {
    pointer.matches('/').count()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::spec::testing::tool;

    fn write(method: &str, path: &str, body: Value, params: Value) -> Tool {
        tool(json!({
            "effect": "write", "evidence": ["a write: its method writes"], "params": params,
            "request": {"method": method, "path": path, "body": {"json": body}},
        }))
    }

    #[test]
    fn what_a_capture_froze_is_found_and_sound_writes_pass() {
        use Flaw::{CapturedDefault, CapturedId, CapturedValue, SampleText};
        let text = json!({"type": "string", "required": true});
        let plain = json!({"id": text, "name": text});
        let with = |param: Value| json!({"id": text, "name": text, "more": param});
        let lead = || with(json!({"type": "string", "default": "lead"}));
        let both = json!({"name": "{{name}}", "status": "{{more}}"});
        let rows = [
            (
                "PUT",
                "/q/{{id}}/wmasample02",
                json!({"name": "{{name}}"}),
                plain.clone(),
                Some(SampleText("request.path".into())),
            ),
            (
                "PUT",
                "/c/{{id}}",
                json!({"name": "{{name}}", "tags": []}),
                plain.clone(),
                Some(CapturedValue("request.body.tags".into())),
            ),
            (
                "PATCH",
                "/c/{{id}}",
                both.clone(),
                lead(),
                Some(CapturedDefault("more".into())),
            ),
            (
                "POST",
                "/c/{{id}}",
                both.clone(),
                lead(),
                Some(CapturedDefault("more".into())),
            ),
            (
                "POST",
                "/c/{{id}}/update",
                both.clone(),
                lead(),
                Some(CapturedDefault("more".into())),
            ),
            (
                "POST",
                "/rights/{{id}}/lead",
                both.clone(),
                lead(),
                Some(CapturedId("/lead in request.path".into())),
            ),
            ("POST", "/c/{{id}}/notes", both.clone(), lead(), None),
            (
                "POST",
                "/api/v1/lead/{{id}}/notes",
                both.clone(),
                lead(),
                None,
            ),
            ("PUT", "/c/{{id}}", both.clone(), with(text.clone()), None),
            (
                "PUT",
                "/c/{{id}}",
                both,
                with(json!({"type": "string", "default": "a", "narrow": {"fixed": "b"}})),
                None,
            ),
            (
                "PATCH",
                "/c/{{id}}/{{name}}",
                json!({"done": true}),
                plain.clone(),
                None,
            ),
            (
                "POST",
                "/rpc",
                json!({"jsonrpc": "2.0", "id": 1, "method": "edit", "params": {"id": "{{id}}", "name": "{{name}}"}}),
                plain.clone(),
                None,
            ),
            (
                "POST",
                "/graphql",
                json!({"query": "mutation {}", "variables": {"id": "{{id}}", "name": "{{name}}"}}),
                plain,
                None,
            ),
        ];
        for (method, path, body, params, expected) in rows {
            let mut tool = write(method, path, body, params);
            assert_eq!(flaw(&tool), expected, "{method} {path}");
            tool.evidence.clear();
            assert_eq!(
                flaw(&tool),
                expected.filter(|flaw| matches!(flaw, SampleText(_))),
                "by hand: {path}"
            );
        }
    }

    #[test]
    fn an_argument_for_a_cache_buster_or_an_idle_step_goes_nowhere() {
        let nowhere = Some(Flaw::GoesNowhere("n".to_owned()));
        let mut tool = write("POST", "/c", json!({}), json!({"n": {"type": "string"}}));
        tool.request
            .query
            .insert("1798562306148".to_owned(), json!("{{n}}"));
        assert_eq!(flaw(&tool), nowhere);
        tool.request.query.clear();
        let mut step = crate::spec::Step::new("look", Request::get("https://site.test", "/{{n}}"));
        step.take
            .insert("id".to_owned(), crate::spec::Take::Json("/id".to_owned()));
        tool.steps.push(step);
        assert_eq!(flaw(&tool), nowhere);
        tool.request.path = "/c/{{id}}".to_owned();
        assert_eq!(flaw(&tool), None);
    }
}
