//! Asking the person, through their client, to switch a tool on. No answer means no.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use rmcp::RoleServer;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, ElicitRequest, InputRequest, InputRequiredResult,
    ServerRequest,
};
use rmcp::service::RequestContext;
use serde_json::{Value, json};

use super::pick;
use crate::browser::lock;
use crate::loopback::random_token;
use crate::outcome::failure::{Code, Failure};
use crate::serve::{Server, calling, definition};
use crate::spec::{Effect, Problem, Tool};
use crate::store::{CHANGE, Site};
use crate::template::described;
use crate::text::digest::digest;
use crate::text::wording::visible;
use crate::workbench::named;

pub const ENABLE: &str = "enable";

/// The questions that a client has yet to answer, by the state that it must send back. Each is good
/// once, and for the tool as it was shown.
#[derive(Default)]
pub struct Asked(Mutex<HashMap<String, (Instant, String)>>);

pub fn wants_to_ask(request: &CallToolRequestParams) -> bool {
    let wish = request.arguments.as_ref().and_then(|all| all.get(ENABLE));
    request.name == "tool_draft" && wish.is_some_and(|wish| *wish == true)
}

impl Server {
    pub(in crate::serve) async fn ask(
        &self,
        request: &CallToolRequestParams,
        context: &RequestContext<RoleServer>,
    ) -> CallToolResponse {
        let asked = self.ask_or_fail(request, context).await;
        asked.unwrap_or_else(|failure| calling::answer(Err(failure)).into())
    }

    async fn ask_or_fail(
        &self,
        request: &CallToolRequestParams,
        context: &RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, Failure> {
        let arguments = request.arguments.clone().unwrap_or_default();
        let text = |key: &str| arguments.get(key).and_then(Value::as_str);
        let is_spare = |key: &String| !["site", "name", ENABLE].contains(&key.as_str());
        if arguments
            .iter()
            .any(|(key, value)| is_spare(key) && !value.is_null())
        {
            let message =
                "`enable` asks about a draft that has been made, so it comes with `name` alone.";
            return Err(Failure::new(
                Code::InvalidArguments,
                message,
                "Draft it first.",
            ));
        }
        let served = self.shelf.current();
        let (site, _) = pick(&served, text("site"))?;
        let own = text("name").unwrap_or_default().trim_end_matches(CHANGE);
        let name = match site.change_of(own) {
            Some(_) => format!("{own}{CHANGE}"),
            None => own.to_owned(),
        };
        let tool = named(site, &name)?;
        let shown = digest(&(&site.path, &tool));
        let capabilities = json!(context.client_capabilities());
        let can_ask = capabilities["elicitation"].is_object()
            && (capabilities["elicitation"]["form"].is_object()
                || capabilities["elicitation"]["url"].is_null());
        let is_newer = context
            .protocol_version()
            .is_some_and(|v| v.as_str() >= NEWER);
        let reply = match (&request.request_state, can_ask && !tool.enabled) {
            (Some(state), _) => {
                let asked = lock(&self.authoring.asked.0).remove(state);
                let is_current =
                    asked.is_some_and(|(at, of)| of == shown && at.elapsed() < STATE_LIFE);
                let replies = request.input_responses.as_ref().filter(|_| is_current);
                replies.and_then(|replies| replies.get(ENABLE).cloned())
            }
            (None, false) => None,
            (None, true) if is_newer => {
                let state = random_token();
                let mut asked = lock(&self.authoring.asked.0);
                asked.retain(|_, (at, of)| at.elapsed() < STATE_LIFE && *of != shown);
                asked.insert(state.clone(), (Instant::now(), shown));
                let question = InputRequest::Elicitation(question(site, &tool));
                let questions = [(ENABLE.to_owned(), question)].into();
                let needed = InputRequiredResult::new(Some(questions), Some(state));
                return Ok(CallToolResponse::InputRequired(needed));
            }
            (None, true) => {
                let asking = ServerRequest::ElicitRequest(question(site, &tool));
                let reply = tokio::time::timeout(PATIENCE, context.peer.send_request(asking)).await;
                reply.ok().and_then(Result::ok).map(|reply| json!(reply))
            }
        };
        let reply = reply.unwrap_or_default();
        let agrees = reply["action"] == "accept" && reply["content"][ENABLE] == true;
        if agrees {
            enable(site, &name, &tool)?;
        }
        let mut answer = json!({"name": own, "enabled": agrees || tool.enabled});
        if agrees {
            answer["by"] = "the user, who was asked".into();
        }
        if answer["enabled"] == false {
            let command = format!("wma enable {} {name}", site.handle());
            answer["next"] = format!("The user has not agreed. They can run: {command}").into();
        }
        Ok(calling::answer(Ok(answer)).into())
    }
}

/// It fails if the tool is no longer the one that was shown.
fn enable(site: &Site, name: &str, shown: &Tool) -> Result<(), Failure> {
    let edited = site.home.edit(&site.path.to_string_lossy(), |site| {
        if named(site, name).as_ref() != Ok(shown) {
            let message = format!("{name} has changed since the user was asked.");
            return Err(Problem::new("name", message, "Ask again."));
        }
        site.switch(name, true)
    });
    let refused =
        |e: crate::store::Error| Failure::new(Code::Refused, e.to_string(), e.suggestion());
    edited.map(drop).map_err(refused)
}

/// It shows all that the tool would send, and all that the agent would then be told of it.
fn question(site: &Site, tool: &Tool) -> ElicitRequest {
    let (name, id) = (&tool.name, &site.spec.id);
    let does = match tool.effect {
        Effect::Read => "reads",
        Effect::Write => "CHANGES the site",
    };
    let mut lines = vec![format!("Switch on {name} for {id}? It {does}, by:")];
    lines.extend(described(tool));
    let verdict = json!(tool.proof.verdict);
    lines.push(format!(
        "Its proof: {}. {}",
        verdict.as_str().unwrap_or_default(),
        tool.proof.reason
    ));
    lines.push(format!("The agent's description: {}", tool.description));
    let schema = definition(tool, None).input_schema;
    let told = schema["properties"].as_object().into_iter().flatten();
    let told = told.filter(|(key, _)| tool.params.contains_key(*key) || *key == "fields");
    lines.extend(told.map(|(key, schema)| format!("{key}: {schema}")));
    let lines: Vec<String> = lines
        .iter()
        .map(|line| visible(&crate::secrets::redact(line).to_string()))
        .collect();
    let consent =
        json!({"type": "boolean", "title": format!("Switch on {name}"), "default": false});
    let params = json!({
        "mode": "form", "message": lines.join("\n"),
        "requestedSchema": {"type": "object", "properties": {ENABLE: consent}, "required": [ENABLE]},
    });
    ElicitRequest::new(serde_json::from_value(params).expect("a flat form"))
}

const NEWER: &str = "2026-07-28";
/// Some clients never show the question, and some give up on a call after a minute.
const PATIENCE: Duration = Duration::from_secs(55);
const STATE_LIFE: Duration = Duration::from_secs(600);
