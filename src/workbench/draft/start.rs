//! The tool that a draft starts from, with the order's request and wording laid over it.

use serde_json::{Map, Value, json};

use super::order::Order;
use crate::compile::Open;
use crate::extract::Data;
use crate::extract::json::plain;
use crate::infer::authoring::requests::{self, Seen};
use crate::spec::{Effect, Problem, Proof, Request, Tool, one_line, placeholders};
use crate::store::CHANGE;
use crate::template;
use crate::text::wording::{LONGEST_WORD, clip, suggest};
use crate::workbench::Bench;
use crate::workbench::named;
use crate::workbench::requests::sends;

/// A tool in the making.
pub struct Sketch {
    pub tool: Tool,
    pub needs_result: bool,
    /// The parameters of which the author did not say whether they are required.
    pub undecided: Vec<String>,
    pub open: Open,
    /// What its first calls gave.
    pub seen: Vec<Data>,
}

impl Bench<'_> {
    pub(super) fn start(&self, order: &Order, mistakes: &mut Vec<Problem>) -> Sketch {
        let home = self.site.spec.entry.origin().ascii_serialization();
        let waiting = named(self.site, &format!("{}{CHANGE}", order.name));
        let same = waiting.or_else(|_| named(self.site, &order.name)).ok();
        let is_rewritten = order.url.is_some() || order.request.contains_key("path");
        let earlier = match &order.from {
            Some(from) => self.source(from, order).map_err(|p| mistakes.push(p)).ok(),
            None if !is_rewritten => same.clone().map(|tool| (tool, true)),
            None => same.clone().map(|tool| self.rewritten(tool, order)),
        };
        if earlier.is_none() && order.from.is_none() && !is_rewritten {
            let fix = "Give a template such as /find?q={{word}}, or `from`.";
            mistakes.push(Problem::new("url", "There is nothing to start from.", fix));
        }
        let blank = || (Tool::of(Request::get(&home, "/")), false);
        let (mut tool, is_whole) = earlier.unwrap_or_else(blank);
        let before = tool.request.clone();

        if let Some(url) = &order.url {
            match template::request_at(url, &self.site.spec.entry) {
                Ok(at) => {
                    let request = &mut tool.request;
                    (request.origin, request.path) = (at.origin, at.path);
                    (request.query, request.fragment) = (at.query, at.fragment);
                }
                Err(why) => {
                    mistakes.push(Problem::new("url", why, "Write it like /find?q={{word}}."))
                }
            }
        }
        match Problem::reading("request", &laid_over(json!(tool.request), &order.request)) {
            Ok(request) => tool.request = request,
            Err(problem) => mistakes.push(problem),
        }
        if tool.request.body.is_some()
            && before.body.is_none()
            && !order.request.contains_key("method")
        {
            tool.request.method = "POST".to_owned();
        }
        tool.steps = order.steps.clone().unwrap_or(tool.steps);
        for step in tool
            .steps
            .iter_mut()
            .filter(|s| s.request.origin.is_empty())
        {
            step.request.origin.clone_from(&tool.request.origin);
        }
        tool.tokens = order.tokens.clone().unwrap_or(tool.tokens);
        tool.effect = order.effect.unwrap_or(tool.effect);
        (tool.enabled, tool.vanished) = (false, false);
        tool.name.clone_from(&order.name);
        let description = order.description.as_deref().map(one_line);
        let kept = same
            .as_ref()
            .filter(|_| !is_whole)
            .map(|t| t.description.clone());
        tool.description = description.or(kept).unwrap_or(tool.description);
        if tool.description.is_empty() {
            let mut words = order.name.replace('_', " ");
            words.get_mut(..1).map(str::make_ascii_uppercase);
            tool.description = words + ".";
        }
        if tool.description.len() > LONGEST_DESCRIPTION && order.description.is_some() {
            let fix = format!("Keep it under {LONGEST_DESCRIPTION} bytes.");
            mistakes.push(Problem::new("description", "It is too long.", fix));
        }
        let changes_a_write = same.as_ref().is_some_and(|own| {
            !self.site.is_draft(own) && [own.effect, tool.effect].contains(&Effect::Write)
        });
        if changes_a_write {
            let message = "A draft does not change a write, or make one of a read.";
            mistakes.push(Problem::new("name", message, "Choose a new name."));
        }

        let is_moved = tool.request.path != before.path;
        let selects = order.result.contains_key("at") || order.result.contains_key("shape");
        let needs_result = !is_whole || is_moved || selects;
        let keeps_paging = is_whole && !is_moved && order.url.is_none() && order.paging.is_none();
        if !keeps_paging {
            tool.paging = order.paging.clone().flatten();
        }
        if needs_result || order.url.is_some() {
            let tests = std::mem::take(&mut tool.proof.tests);
            tool.proof = Proof {
                tests,
                ..Proof::default()
            };
            tool.documentation = None;
        }
        tool.proof.tests = order.tests.clone().unwrap_or(tool.proof.tests);
        let open = Open {
            paging: tool.paging.is_none()
                && (!keeps_paging || tool.proof.verdict != crate::spec::Verdict::Proved),
            total: !order.result.contains_key("total")
                && (needs_result || tool.result.total.is_none()),
            cursor_kind: false,
            reading: true,
        };
        Sketch {
            tool,
            needs_result,
            undecided: Vec::new(),
            open,
            seen: Vec::new(),
        }
    }

    /// A tool stays whole under an address that asks for the same thing. Under another, only what
    /// was said of its parameters still holds.
    fn rewritten(&self, own: Tool, order: &Order) -> (Tool, bool) {
        let entry = &self.site.spec.entry;
        let new = order.url.iter();
        let mut new = new.filter_map(|url| template::request_at(url, entry).ok());
        let is_same = new.any(|new| {
            let is_kept = |(key, old): (&String, &Value)| {
                let is_open = |value: &Value| placeholders(&plain(value)).next().is_some();
                let now = new.query.get(key);
                is_open(old) || now.is_some_and(|now| now == old || is_open(now))
            };
            let old = &own.request;
            (&new.origin, &new.path) == (&old.origin, &old.path) && old.query.iter().all(is_kept)
        });
        if is_same {
            return (own, true);
        }
        let home = entry.origin().ascii_serialization();
        let tool = Tool {
            params: own.params,
            ..Tool::of(Request::get(&home, "/"))
        };
        (tool, false)
    }

    /// Also says whether it is a whole tool, or only a request.
    fn source(&self, from: &str, order: &Order) -> Result<(Tool, bool), Problem> {
        let recordings = self.recordings();
        let id = format!("#{}", from.trim_start_matches('#'));
        let unknown = || {
            let message = format!(
                "`{}` is no tool and no request's id.",
                clip(from, LONGEST_WORD)
            );
            let names = self.site.spec.tools.iter().map(|tool| tool.name.as_str());
            let fix = match from.starts_with('#') || self.site.spec.tools.is_empty() {
                true => "List the requests again.".to_owned(),
                false => suggest(from, names),
            };
            Problem::new("from", message, fix)
        };
        match named(self.site, from) {
            Ok(tool) => Ok((tool, true)),
            Err(_) => Ok(of_request(
                requests::by_id(&recordings, &id).ok_or_else(unknown)?,
                order,
            )),
        }
    }
}

/// A write comes as inference makes it, with the steps that keep the rest of its record.
fn of_request(seen: Seen<'_>, order: &Order) -> (Tool, bool) {
    let is_write = order.effect == Some(Effect::Write) || order.effect.is_none() && seen.writes();
    let inferred = is_write
        .then(|| seen.inferred_writes())
        .into_iter()
        .flatten();
    if let Some(write) = inferred
        .into_iter()
        .find(|tool| sends(tool, seen.exchange()))
    {
        return (write, true);
    }
    let (request, tokens) = seen.request();
    let tool = Tool {
        tokens,
        effect: if is_write {
            Effect::Write
        } else {
            Effect::Read
        },
        ..Tool::of(request)
    };
    (tool, is_write)
}

/// An object with these members in place of its own. `null` removes one.
pub fn laid_over(mut own: Value, members: &Map<String, Value>) -> Value {
    if let Some(own) = own.as_object_mut() {
        own.extend(members.clone());
        own.retain(|_, value| !value.is_null());
    }
    own
}

const LONGEST_DESCRIPTION: usize = 600;
