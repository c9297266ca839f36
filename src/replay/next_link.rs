//! A link to the next page comes from the site or from a cursor, so it is checked before use.

use percent_encoding::percent_decode_str;
use url::Url;

use crate::outcome::failure::{Code, Failure};
use crate::policy::{self, Attempt, Cause};
use crate::spec::{Tool, placeholder, placeholders};
use crate::template::Filled;

/// The request that follows `link`, given the request for the first page.
pub fn follow(tool: &Tool, first: Filled, link: &Url) -> Result<Filled, Failure> {
    let link = Some(link).filter(|link| continues(tool, &first.url, link));
    let Some(url) = link.and_then(|link| pinned(tool, &first.url, link)) else {
        return Err(Failure::new(
            Code::Refused,
            "The link to the next page leads away from this tool's listing.",
            "Narrow the arguments instead of paging.",
        ));
    };
    let headers = first.headers.into_iter();
    Ok(Filled {
        method: "GET".to_owned(),
        url,
        headers: headers.filter(|(name, _)| name != "content-type").collect(),
        body: None,
        steps: Vec::new(),
    })
}

/// The link with each narrowed parameter as the first page had it, so that a cursor cannot widen
/// a call. `None` if one travels where a link cannot carry it.
fn pinned(tool: &Tool, first: &Url, link: &Url) -> Option<Url> {
    let request = &tool.request;
    let mut keys: Vec<&str> = Vec::new();
    for (name, _) in tool.params.iter().filter(|(_, p)| p.is_restricted()) {
        let (mark, known) = (placeholder(name), keys.len());
        let holding = request.query.iter();
        let holding = holding.filter(|(_, template)| template.to_string().contains(&mark));
        keys.extend(holding.map(|(key, _)| key.as_str()));
        let in_headers = request.headers.values().any(|text| text.contains(&mark));
        if keys.len() == known && !in_headers && !request.path.contains(&mark) {
            return None;
        }
    }
    let pairs = |url: &Url, are_pinned: bool| -> Vec<String> {
        let is_pinned = |pair: &str| {
            form_urlencoded::parse(pair.as_bytes()).any(|(key, _)| keys.contains(&&*key))
        };
        let pairs = url.query().unwrap_or_default().split('&');
        let pairs = pairs.filter(|pair| !pair.is_empty() && is_pinned(pair) == are_pinned);
        pairs.map(str::to_owned).collect()
    };
    let mut url = link.clone();
    if pairs(link, true) != pairs(first, true) {
        url.set_query(Some(
            &[pairs(link, false), pairs(first, true)].concat().join("&"),
        ));
    }
    Some(url)
}

/// Whether a link has the first page's origin, lies at or under its path, and only reads.
fn continues(tool: &Tool, first: &Url, link: &Url) -> bool {
    let decoded = percent_decode_str(link.path()).decode_utf8_lossy();
    let climbs = decoded.split(['/', '\\', ';']).any(|part| part == "..");
    let mut segments = link.path().split('/');
    let within = prefix(tool, first).all(|expected| {
        let decode = |segment| percent_decode_str(segment).collect::<Vec<u8>>();
        segments
            .next()
            .is_some_and(|found| expected.is_none_or(|e| decode(e) == decode(found)))
    });
    let attempt = Attempt {
        method: "GET",
        url: link,
        body: None,
    };
    let reads = policy::judge(&attempt, Cause::Search).reads();
    link.origin() == first.origin() && within && !climbs && reads
}

/// The segments that a next link begins with; `None` stands for any, as where a token is.
///
/// A last segment that is a file name or a page number is not among them: it is what changes.
fn prefix<'a>(tool: &Tool, first: &'a Url) -> impl Iterator<Item = Option<&'a str>> {
    let mut segments: Vec<&str> = first.path().trim_end_matches('/').split('/').collect();
    let varies = |last: &&str| last.contains('.') || last.parse::<u64>().is_ok();
    let last = tool.request.path.trim_end_matches('/').rsplit('/').next();
    let is_narrowed = placeholders(last.unwrap_or_default())
        .any(|name| tool.params.get(name).is_some_and(|p| p.is_restricted()));
    if segments.last().is_some_and(varies) && !is_narrowed {
        segments.pop();
    }
    let has_tokens = !tool.tokens.is_empty() || !tool.steps.is_empty();
    let fixed = move |segment: &&str| !(has_tokens && segment.contains(super::steps::STAND_IN));
    segments
        .into_iter()
        .map(move |segment| Some(segment).filter(fixed))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::spec::testing::tool;

    #[test]
    fn a_next_link_stays_under_the_first_pages_path() {
        for (first, link, expected) in [
            ("/blog", "/blog?page=2", true),
            ("/blog/", "/blog/page/2", true),
            ("/tag/a%3Ab", "/tag/a:b/2", true),
            ("/shelf/index.html", "/shelf/page-2.html", true),
            ("/news/1", "/news/2", true),
            ("/blog", "/blogger", false),
            ("/blog", "/admin", false),
            ("/blog", "/blog/..%2Fadmin", false),
            ("/blog", "/blog/logout", false),
            ("/blog", "//other.test/blog", false),
            ("/blog", "http://site.test/blog", false),
        ] {
            let first = Url::parse("https://site.test")
                .unwrap()
                .join(first)
                .unwrap();
            let link = first.join(link).unwrap();
            assert_eq!(
                continues(&tool(serde_json::json!({})), &first, &link),
                expected,
                "{link}"
            );
        }
    }
}
