//! `site_requests`: what the captures and the live browser saw, by template.

use serde_json::{Map, Value, json};

use super::Bench;
use super::room::{ORDINARY, fitting};
use crate::infer::authoring::requests::{self, Seen, Template};
use crate::policy::{Finding, graphql};
use crate::recording::{Exchange, Kind};
use crate::spec::{Body, Tool};
use crate::template;
use crate::text::wording::clip;

impl Bench<'_> {
    /// `find` is a text of an answer, a part of an address, or a request's id.
    pub fn requests(&self, find: Option<&str>) -> Value {
        let recordings = self.recordings();
        let templates = requests::templates(&recordings, &self.site.spec.entry);
        let wanted = find.unwrap_or_default().trim().to_lowercase();
        let mut entries = templates.iter().filter_map(|template| {
            let (seen, place) = pick(template, &wanted)?;
            let mut entry = self.entry(template, seen);
            entry.extend(place.map(|place| ("found_at".to_owned(), place.into())));
            if seen.id() == wanted {
                let body = seen.exchange().request.body.as_deref();
                entry.extend(body.map(|body| ("body".to_owned(), clip(body, LONGEST_BODY).into())));
            }
            Some(entry)
        });
        // Each entry takes a reading of its answer, so no more are made than can be shown.
        let made: Vec<_> = entries.by_ref().take(MOST_MADE).collect();
        let (shown, cut) = fitting(made, ORDINARY - OTHERS - 200);
        let mut answer = json!({"requests": shown});
        let is_shown =
            |template: &&Template<'_>| shown.iter().any(|e| e["request"] == template.line);
        let others = templates.iter().filter(|t| !is_shown(t));
        let others = others.filter(|t| wanted.is_empty() || cut > 0 && pick(t, &wanted).is_some());
        let (others, rest) = fitting(others.map(|template| &template.line), OTHERS);
        if !others.is_empty() {
            answer["others"] = json!(others);
        }
        let advice = match (templates.is_empty(), shown.is_empty(), rest) {
            (true, ..) => {
                "None has been seen. Open the site in the browser, or explore it.".to_owned()
            }
            (_, true, _) => {
                "None holds that. Open the page that shows it in the browser.".to_owned()
            }
            (.., 0) => return answer,
            (.., rest) => format!("{rest} more are left out. Narrow them with `find`."),
        };
        answer["advice"] = advice.into();
        answer
    }

    fn entry(&self, template: &Template<'_>, seen: Seen<'_>) -> Map<String, Value> {
        let mut entry = Map::new();
        let mut add = |key: &str, value: Value| entry.insert(key.to_owned(), value);
        add("id", seen.id().into());
        add("request", template.line.as_str().into());
        let values = template.values().into_iter();
        let values = values.map(|(name, values)| format!("{name}={}", values.join("|")));
        let values = clip(&values.collect::<Vec<_>>().join(" "), LONGEST_VALUES);
        if !values.is_empty() {
            add("values", values.into());
        }
        let shape = seen.shape();
        if let Ok(shape) = &shape {
            add("answer", shape.as_str().into());
        }
        let mut tools = self.site.spec.tools.iter();
        let outline = seen.outline();
        let mut dropped = self.site.spec.dropped.iter();
        let dropped = dropped.find(|one| one.request == outline);
        match (
            tools.find(|tool| sends(tool, seen.exchange())),
            &template.finding,
        ) {
            (Some(tool), _) => add("tool", tool.name.as_str().into()),
            (_, Finding::Write(reason)) => add("write", reason.as_str().into()),
            (_, Finding::Aside(reason)) => add("no_tool", (*reason).into()),
            (_, Finding::Read) => {
                let why = dropped.map(|one| one.reason.clone()).or(shape.err());
                why.and_then(|why| add("no_tool", why.into()))
            }
        };
        entry
    }
}

/// The request of a template that stands for it, with the place where its answer has the text.
fn pick<'a>(template: &Template<'a>, wanted: &str) -> Option<(Seen<'a>, Option<String>)> {
    let all = || template.seen.iter().copied();
    if wanted.is_empty() {
        // The one that sent most shows most of what can be asked.
        let sent = |seen: &Seen<'_>| {
            let Exchange { url, request, .. } = seen.exchange();
            url.query_pairs().count() + request.body.iter().map(String::len).sum::<usize>()
        };
        let is_data = template.seen[0].exchange().kind == Kind::Script;
        let fullest = all()
            .take(if is_data { 6 } else { 1 })
            .rev()
            .max_by_key(sent);
        return fullest.map(|seen| (seen, None));
    }
    let asks = |seen: &Seen<'_>| {
        let Exchange { url, request, .. } = seen.exchange();
        let address = percent_encoding::percent_decode_str(&url[url::Position::BeforePath..]);
        let body = request.body.as_deref().unwrap_or_default();
        let sent = format!("{} {body}", address.decode_utf8_lossy()).to_lowercase();
        seen.id() == wanted || sent.contains(wanted) || sent.replace('+', " ").contains(wanted)
    };
    let placed = |seen: Seen<'a>| Some((seen, Some(seen.place_of(wanted)?)));
    let asked = all()
        .find(asks)
        .map(|seen| placed(seen).unwrap_or((seen, None)));
    let named = || {
        template
            .line
            .to_lowercase()
            .contains(wanted)
            .then(|| (template.seen[0], None))
    };
    asked.or_else(|| all().find_map(placed)).or_else(named)
}

/// Whether a tool could have sent a request.
pub(super) fn sends(tool: &Tool, exchange: &Exchange) -> bool {
    let operation = |body: Option<&str>| {
        let operations = graphql::operations(&exchange.url, body).into_iter();
        operations.map(|operation| operation.name).next()
    };
    let own = match &tool.request.body {
        Some(Body::Json(json)) => Some(json.to_string()),
        _ => None,
    };
    tool.request.method == exchange.method
        && template::values_in(&tool.request, &exchange.url).is_some()
        && operation(own.as_deref()) == operation(exchange.request.body.as_deref())
}

const MOST_MADE: usize = 16;
const OTHERS: usize = 500;
const LONGEST_VALUES: usize = 220;
const LONGEST_BODY: usize = 1_400;
