//! Which requests run only with the user's leave, and what exactly that leave covers.

use serde_json::{Map, Value};
use url::Url;

use crate::policy::{Attempt, Cause, judge};
use crate::spec::{Body, Effect, Layer, Request, Tool, Via, placeholder};
use crate::text::digest::digest;

/// The digest under which a tool's requests are approved, unless they are all plain reads.
pub fn leave_needed(tool: &Tool) -> Option<String> {
    let clicks = matches!(&tool.via, Via::Page { steps } if !steps.is_empty());
    let is_plain = |request: &Request| {
        matches!(&*request.method, "GET" | "HEAD")
            && request.postbacks.is_empty()
            && request.origin == tool.request.origin
            && reads(request)
    };
    let plain = tool.effect == Effect::Read
        && !clicks
        && !super::documented::may_act(tool)
        && is_plain(&tool.request)
        && tool.steps.iter().all(|step| is_plain(&step.request))
        && tool
            .tokens
            .values()
            .all(|token| is_read("GET", &token.from, None));
    let parts = (tool.effect, &tool.request, &tool.via, &tool.tokens);
    (!plain).then(|| match tool.steps.is_empty() {
        true => digest(&parts),
        false => digest(&(parts, &tool.steps)),
    })
}

/// Whether a template's own text is that of a read, as that of a GET to `/logout` is not.
pub(super) fn reads(request: &Request) -> bool {
    let Ok(mut url) = Url::parse(&request.origin) else {
        return false;
    };
    let encoded = texts(&request.encoded);
    url.set_path(&encoded.fold(request.path.clone(), |path, (name, text)| {
        path.replace(&placeholder(name), text)
    }));
    url.query_pairs_mut().extend_pairs(texts(&request.query));
    let body = request.body.as_ref().map(|body| match body {
        Body::Json(json) => json.to_string(),
        Body::Form(members) | Body::Multipart(members) => {
            let mut form = form_urlencoded::Serializer::new(String::new());
            form.extend_pairs(texts(members)).finish()
        }
        Body::Text(text) => text.clone(),
    });
    is_read(&request.method, &url, body.as_deref())
}

fn is_read(method: &str, url: &Url, body: Option<&str>) -> bool {
    judge(&Attempt { method, url, body }, Cause::Unknown).reads()
}

/// A word says the same inside an encoding.
fn texts(members: &Map<String, Value>) -> impl Iterator<Item = (&String, &str)> {
    let each = members.iter();
    each.filter_map(|(key, value)| {
        let inward = std::iter::successors(Some(value), |outer| Some(Layer::around(outer)?.1));
        Some((key, inward.last()?.as_str()?))
    })
}
