//! A link to the next page comes from the site or from a cursor, so it is checked before use.

use percent_encoding::percent_decode_str;
use url::Url;

use crate::failure::{Code, Failure};
use crate::policy::{self, Attempt, Cause};
use crate::spec::Tool;
use crate::template::Filled;

/// The request that follows `link`, given the request for the first page.
pub fn follow(tool: &Tool, first: Filled, link: &Url) -> Result<Filled, Failure> {
    if !continues(tool, &first.url, link) {
        return Err(Failure::new(
            Code::Refused,
            "The link to the next page leads away from this tool's listing.",
            "Narrow the arguments instead of paging.",
        ));
    }
    let headers = first.headers.into_iter();
    Ok(Filled {
        method: "GET".to_owned(),
        url: link.clone(),
        headers: headers.filter(|(name, _)| name != "content-type").collect(),
        body: None,
        steps: Vec::new(),
    })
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
    if segments.last().is_some_and(varies) {
        segments.pop();
    }
    let has_tokens = !tool.tokens.is_empty();
    let fixed = move |segment: &&str| !(has_tokens && segment.contains(super::tokens::STAND_IN));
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
