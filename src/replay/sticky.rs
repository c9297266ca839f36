//! Keeps the filters of one call from the next, on a site that remembers them.

use url::Url;

use super::drift::asked::Asked;
use super::{Arguments, Runtime};
use crate::egress::Egress;
use crate::extract::{Extracted, Next};
use crate::outcome::note::{Note, NoteCode};
use crate::spec::{Tool, placeholders};

impl Runtime {
    /// The way out for a read's own request, which leaves no argument behind in a cookie.
    pub(super) fn egress_for(&self, tool: &Tool, arguments: &Arguments) -> Egress {
        let given = tool.params.iter();
        let given = given.filter_map(|(name, p)| Some(Asked::new(p, arguments.get(name)?)));
        let values: Vec<String> = given.flat_map(Asked::into_texts).collect();
        self.egress.for_read(&values, &tool.proof.narrowing_cookies)
    }
}

/// Has the link to the next page say what the site expected to remember, and notes a filter that
/// an earlier call may have left. `asked` is the address of this page.
pub fn account_for(
    page: &mut Extracted,
    tool: &Tool,
    arguments: &Arguments,
    asked: &Url,
    egress: &Egress,
) {
    let remembered = || tool.proof.arguments.iter().filter(|(_, h)| h.remembered);
    if let Some(Next::Url(link)) = &mut page.next
        && (egress.dropped_cookies() || remembered().next().is_some())
    {
        carry_over(tool, asked, link);
    }
    for (name, _) in remembered().filter(|(_, handling)| handling.partial) {
        let is_open = tool
            .params
            .get(name)
            .is_some_and(|p| p.fallback().is_none());
        if is_open && !arguments.contains_key(name) {
            let message = format!(
                "The site keeps the last `{name}` that it was given, so rows may be missing. Give `{name}`."
            );
            page.notes.push(Note::new(NoteCode::Filtered, message));
        }
    }
}

/// Adds the arguments in one address to another that lacks them.
fn carry_over(tool: &Tool, from: &Url, to: &mut Url) {
    let is_argument = |key: &str| {
        let template = tool.request.query.get(key).map(ToString::to_string);
        placeholders(&template.unwrap_or_default()).any(|name| tool.params.contains_key(name))
    };
    let is_missing = |pair: &&str| {
        let mut keys = form_urlencoded::parse(pair.as_bytes());
        keys.any(|(key, _)| is_argument(&key) && to.query_pairs().all(|(own, _)| own != key))
    };
    let pairs = from.query().unwrap_or_default().split('&');
    let pairs = to.query().into_iter().chain(pairs.filter(is_missing));
    let query = pairs.collect::<Vec<_>>().join("&");
    if !query.is_empty() {
        to.set_query(Some(&query));
    }
}
