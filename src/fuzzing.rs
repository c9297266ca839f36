//! What the targets in `fuzz/` run. No input may panic, hang or break a promise asserted here.

use std::sync::LazyLock;

use serde_json::{Map, Value};
use url::Url;

use crate::capture::har;
use crate::extract::acceptance::{self, Sent};
use crate::extract::notes::Notes;
use crate::extract::{self, Response};
use crate::openapi::{Document, Source};
use crate::policy::{self, Attempt, Cause, Gesture};
use crate::secrets::{self, Visitor};
use crate::spec::{Effect, Spec, pretty};
use crate::{infer, replay, template};

/// A file that a user gives: a storage state, an OpenAPI document, or a HAR, which is compiled.
pub fn files(input: &[u8]) {
    if let Ok(session) = secrets::read_storage_state(input, &SITE, 0.0) {
        session.secrets();
        session.cookies_for(&SITE, 0.0);
        let mut session = session;
        session.take_body(&SITE, input);
        session.with_tokens(&SITE, b"{}", false);
    }
    if let Ok(Some(document)) = Document::parse(input)
        && let Ok(mut spec) = document.compile(Source::File(Some(&SITE)), None)
    {
        spec.id = "site".to_owned();
        document.keys();
        assert!(Spec::parse(pretty(&spec).as_bytes()).is_ok());
        let origin = SITE.origin().ascii_serialization();
        assert!(
            spec.tools
                .iter()
                .all(|t| !t.enabled && t.request.origin == origin)
        );
    }
    if let Ok(mut recording) = har::read(input, None) {
        secrets::scrub(&mut recording, Visitor::MaybeLoggedIn);
        // Inference costs far more than the rest, and would leave that few tries.
        if !cfg!(test) && !input.len().is_multiple_of(8) {
            return;
        }
        let tools = infer::finish(&infer::infer(&recording, &policy::Audit::of(&recording)).drafts);
        assert!(
            tools
                .iter()
                .all(|t| !(t.enabled && t.effect == Effect::Write))
        );
    }
}

/// One line each of a spec, arguments, a cursor's contents and the site's answer.
pub fn calls(input: &[u8]) {
    let mut lines = input.split(|byte| *byte == b'\n');
    let mut line = || lines.next().unwrap_or_default();
    let written = line();
    let Ok(spec) = Spec::parse(written) else {
        let _ = crate::store::salvage(written);
        return;
    };
    assert!(Spec::parse(pretty(&spec).as_bytes()).is_ok());
    let arguments: Map<String, Value> = serde_json::from_slice(line()).unwrap_or_default();
    let (cursor, answer) = (line(), line());
    for tool in &spec.tools {
        tool.input_schema();
        let origin = Url::parse(&tool.request.origin)
            .expect("checked at load")
            .origin();
        if let Ok(filled) = template::fill(tool, &arguments, &Map::new(), None) {
            assert_eq!(filled.url.origin(), origin);
            assert!(
                filled
                    .headers
                    .iter()
                    .all(|(_, v)| !v.contains(['\r', '\n', '\0']))
            );
        }
        let steps = tool.all_steps();
        let own = steps
            .iter()
            .filter(|step| step.request.origin == tool.request.origin);
        for step in own.flat_map(|step| template::fill_step(tool, step, &arguments, &Map::new())) {
            let page = step.url;
            assert_eq!(page.origin(), origin);
        }
        let headers = &http::HeaderMap::new();
        let response = Response {
            url: &SITE,
            status: 200,
            headers,
            body: answer,
        };
        if let Ok(page) = extract::read(tool, &response, None) {
            replay::fuzzing::resume(tool, cursor, &page);
        }
    }
}

/// A digit, `:` or `;` that chooses what to do, an address on the rest of that line, and then a body. The body
/// is read by one of the tools in `readers.json`, read as a write's answer, or judged as a request.
pub fn answers(input: &[u8]) {
    let Some((digit, rest)) = input.split_first() else {
        return;
    };
    let text = String::from_utf8_lossy(rest);
    let (label, body) = text.split_once('\n').unwrap_or(("", &text));
    let url = &SITE.join(label).unwrap_or(SITE.clone());
    let kind = http::HeaderValue::from_static("text/html");
    let headers = &[(http::header::CONTENT_TYPE, kind)].into_iter().collect();
    let response = Response {
        url,
        status: 200,
        headers,
        body: body.as_bytes(),
    };
    let choice = usize::from(digit.wrapping_sub(b'0') % 12);
    match READERS.tools.get(choice) {
        Some(tool) => {
            if let Ok(page) = extract::read(tool, &response, None) {
                replay::fuzzing::resume(tool, b"{}", &page);
            }
        }
        None if choice == READERS.tools.len() => after_a_write(&response, body),
        None => as_a_request(url, label, body),
    }
}

fn after_a_write(response: &Response<'_>, body: &str) {
    let (url, earlier) = (response.url, &Notes::default());
    let sent = Sent {
        url,
        fields: &["title"],
        values: &["kiln".to_owned()],
        was_redirected: false,
        earlier,
        later: earlier,
    };
    acceptance::read(response, body, &sent).ok();
    assert!(
        acceptance::read(
            &Response {
                status: 422,
                ..*response
            },
            body,
            &sent
        )
        .is_err()
    );
}

fn as_a_request(url: &Url, label: &str, body: &str) {
    for method in ["GET", "POST"] {
        let attempt = Attempt {
            method,
            url,
            body: Some(body),
        };
        assert!(!policy::judge(&attempt, Cause::Form).reads() || method == "GET");
        policy::Memory::default().judge(&attempt, Cause::Unknown);
        let method = policy::SOCKET;
        policy::Memory::default().judge(&Attempt { method, ..attempt }, Cause::Load);
    }
    if let Ok(page) = crate::extract::dom::parse(body) {
        policy::Links::default().read(&page, url);
        extract::forms::postbacks::controls(&page);
    }
    assert_eq!(policy::lists::difference(body, body, Some(label)), None);
    policy::risky_link(url, label);
    crate::spec::codec::layers_of(body);
    crate::spec::clauses(body);
    Gesture {
        label,
        destination: Some(url),
    }
    .kind();
}

static SITE: LazyLock<Url> = LazyLock::new(|| "https://site.test/".parse().expect("a valid URL"));
static READERS: LazyLock<Spec> =
    LazyLock::new(|| Spec::parse(include_bytes!("../fuzz/readers.json")).expect("a valid spec"));

#[cfg(test)]
mod tests {
    use super::*;

    /// An input that once found a fault is kept among the seeds.
    #[test]
    fn every_seed_keeps_its_targets_promises() {
        let seeds = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("fuzz/seeds");
        let targets = [
            ("files", files as fn(&[u8])),
            ("calls", calls),
            ("answers", answers),
        ];
        for (name, target) in targets {
            for entry in std::fs::read_dir(seeds.join(name)).unwrap() {
                let seed = std::fs::read(entry.unwrap().path()).unwrap();
                let first_line = seed.split(|byte| *byte == b'\n').next().unwrap();
                if name == "calls" {
                    crate::store::salvage(first_line).unwrap();
                }
                target(&seed);
            }
        }
    }
}
