//! Finding the OpenAPI document that a site publishes.

use std::collections::{HashSet, VecDeque};
use std::sync::LazyLock;

use regex::Regex;
use url::Url;

use super::Scout;
use crate::egress::Egress;
use crate::extract::next::in_header;
use crate::openapi::{Document, Source};
use crate::recording::{Outcome, Published, Recording};
use crate::spec::{Dropped, Effect, Spec};

/// The document at a URL, if the URL looks like that of one.
pub async fn document_at(egress: &Egress, url: &Url) -> Option<Document> {
    let is_data = [".json", ".yaml", ".yml", "api-docs"].map(|end| url.path().ends_with(end));
    if !is_data.contains(&true) {
        return None;
    }
    Document::parse(&Scout::new(egress).get(url).await?).ok()?
}

/// Adds the reads that a captured site documents and its pages did not use, all disabled.
pub fn add_published(spec: &mut Spec, recording: &Recording) {
    let Some((url, document)) = in_recording(recording) else {
        return;
    };
    let source = Source::Published(&url);
    let Ok(mut offered) = document.compile(source, spec.goal.as_deref()) else {
        return;
    };
    let mut leave_out = |count: usize, reason: &str| {
        spec.dropped.extend((count > 0).then(|| Dropped {
            request: format!("operations of {}", &url[..url::Position::AfterPath]),
            reason: format!("{reason}; `wma import` takes the document itself"),
            count,
        }));
    };
    let all = offered.tools.len();
    offered.tools.retain(|tool| tool.effect == Effect::Read);
    let reads = offered.tools.len();
    leave_out(all - reads, "they write, or are not known to read");
    leave_out(reads.saturating_sub(CANDIDATES), "there are too many");
    offered.tools.truncate(CANDIDATES);
    spec.adopt(offered);
}

pub fn in_recording(recording: &Recording) -> Option<(Url, Document)> {
    let Published { url, text } = recording.published.as_ref()?;
    Some((url.clone(), Document::parse(text.as_bytes()).ok()??))
}

/// Looks in what the pages loaded and link to, beside the API that they use, and at the root.
pub async fn find_published(recording: &Recording, egress: &Egress) -> Option<Published> {
    let published = |url: &Url, body: &[u8]| {
        let text = encoding_rs::UTF_8.decode(body).0.into_owned();
        let url = url.clone();
        Document::parse(body).ok()?.map(|_| Published { url, text })
    };
    let entry = &recording.entry;
    let (mut leads, mut prefixes) = (VecDeque::new(), Vec::new());
    for exchange in &recording.exchanges {
        if let Outcome::Answered { response, .. } = &exchange.outcome {
            let link = response.header("link");
            leads.extend(link.and_then(|link| in_header(link, &exchange.url, "desc")));
            let body = response.body.as_deref().unwrap_or_default();
            if let Some(found) = published(&exchange.url, body.as_bytes()) {
                return Some(found);
            }
            let is_json = response
                .header("content-type")
                .is_some_and(|t| t.contains("json"));
            let is_own = is_json && exchange.url.origin() == entry.origin();
            prefixes.extend(PREFIX.find(exchange.url.path()).filter(|_| is_own));
        }
    }
    for page in recording.steps.iter().filter_map(|step| step.page.as_ref()) {
        leads.extend(named_in(&page.html, &page.url));
    }
    let mut seen = HashSet::new();
    leads.retain(|url| url.origin() == entry.origin() && seen.insert(url.clone()));
    leads.truncate(LINKS);
    let prefix = prefixes.first().map(|prefix| prefix.as_str());
    let beside = prefix
        .into_iter()
        .flat_map(|at| BESIDE.map(|name| format!("{at}{name}")));
    let usual = beside.chain(USUAL.map(str::to_owned));
    let usual = usual.filter_map(|path| entry.join(&path).ok());
    let mut leads: VecDeque<(Url, bool)> = leads.into_iter().map(|url| (url, true)).collect();
    leads.extend(
        usual
            .filter(|url| seen.insert(url.clone()))
            .map(|url| (url, false)),
    );
    let mut scout = Scout::new(egress);
    while let Some((url, was_linked)) = leads.pop_front() {
        let body = scout.get(&url).await.unwrap_or_default();
        if let Some(found) = published(&url, &body) {
            return Some(found);
        }
        // A link often leads to a viewer, whose page names the document.
        let text = String::from_utf8_lossy(&body);
        let is_new = |url: &Url| url.origin() == entry.origin() && !seen.contains(url);
        if let Some(named) = named_in(&text, &url).find(is_new).filter(|_| was_linked) {
            leads.push_front((named, false));
        }
    }
    None
}

/// The addresses in a page that are named as a document or its viewer is.
fn named_in(html: &str, page: &Url) -> impl Iterator<Item = Url> {
    let quoted = LEAD.captures_iter(html);
    let texts = quoted.filter_map(|found| Some(found.get(1).or(found.get(2))?.as_str()));
    let urls = texts.filter_map(|text| page.join(&text.replace("&amp;", "&")).ok());
    urls.filter(|url| !ASSET.is_match(url.path())).take(LINKS)
}

const CANDIDATES: usize = 100;
const LINKS: usize = 3;
const USUAL: [&str; 4] = [
    "/openapi.json",
    "/openapi.yaml",
    "/swagger.json",
    "/v3/api-docs",
];

static LEAD: LazyLock<Regex> = LazyLock::new(|| {
    let named = r#"(?:href|url|source)["']?\s*[=:]\s*["']([^"'\s<>#]*(?:openapi|swagger|api-docs)[^"'\s<>#]*)"#;
    let related = r#"rel="service-desc"[^<>]*href="([^"<>]+)"#;
    Regex::new(&format!("(?i){named}|{related}")).expect("a valid pattern")
});
static ASSET: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\.(css|js|png|svg|ico)$").expect("a valid pattern"));
const BESIDE: [&str; 2] = ["openapi.json", "swagger.json"];
/// The start of an API's paths, up to its name or its version.
static PREFIX: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(/[\w-]+)??/(api/(v\d+/)?|v\d+/)").expect("a valid pattern"));
