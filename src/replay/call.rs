//! A call as an agent makes it: checked before it is sent, and bounded when it returns.

use serde_json::Value;

use super::cursor::Cursor;
use super::envelope::{After, Bounder};
use super::fields::Choice;
use super::listing::{Leaf, Listing};
use super::{Arguments, Envelope, Question, Runtime, arguments, invalid};
use crate::extract::{Data, Extracted, Members, Next};
use crate::outcome::failure::{Code, Failure};
use crate::spec::{CONTAINS, CURSOR, Effect, FIELDS, START_PAGE, Tool};
use crate::store::Site;

impl Runtime {
    /// Calls one of a site's tools. Whether a disabled tool may be named is the caller's matter.
    pub async fn call(
        &self,
        site: &Site,
        tool: &Tool,
        arguments: Arguments,
    ) -> Result<Envelope, Failure> {
        self.call_asking(site, tool, arguments, None).await
    }

    /// As [`Self::call`]. With a question, the result is its answer from the whole listing.
    pub async fn call_asking(
        &self,
        site: &Site,
        tool: &Tool,
        arguments: Arguments,
        question: Option<&Question>,
    ) -> Result<Envelope, Failure> {
        question.map_or(Ok(()), |question| question.check_tool(tool))?;
        let sent = self.credential_headers(tool);
        let mut outcome = self.run(site, tool, arguments.clone(), question).await;
        if let Err(failure) = &outcome
            && self.renew(site, tool, failure, sent).await
        {
            outcome = self.run(site, tool, arguments, question).await;
        }
        outcome.map_err(|failure| self.concluded(site, tool, failure))
    }

    /// As [`Self::page`], with the site's session renewed if need be.
    pub async fn read(
        &self,
        site: &Site,
        tool: &Tool,
        arguments: &Arguments,
        next: Option<&Next>,
    ) -> Result<Extracted, Failure> {
        let sent = self.credential_headers(tool);
        let mut outcome = self.page(tool, arguments, next).await;
        if let Err(failure) = &outcome
            && self.renew(site, tool, failure, sent).await
        {
            outcome = self.page(tool, arguments, next).await;
        }
        outcome.map_err(|failure| self.concluded(site, tool, failure))
    }

    /// A read's outcome is unknown only when it has written.
    fn concluded(&self, site: &Site, tool: &Tool, mut failure: Failure) -> Failure {
        if tool.effect == Effect::Read
            && failure.code == Code::OutcomeUnknown
            && let Err(error) = site.note_that_it_wrote(tool)
        {
            failure.message += &format!(" That could not be noted for later calls: {error}");
        }
        self.with_login_advice(site, failure)
    }

    async fn run(
        &self,
        site: &Site,
        tool: &Tool,
        arguments: Arguments,
        question: Option<&Question>,
    ) -> Result<Envelope, Failure> {
        site.permit(tool)?;
        let mut given = arguments::tidy(tool, arguments);
        self.validators.check(tool, &given)?;
        if tool.effect == Effect::Write {
            return self.write(site, tool, given).await;
        }
        let sought = tool
            .is_searched_by_wma()
            .then(|| given.shift_remove(CONTAINS));
        let sought = sought.flatten().filter(|text| text != "");
        let search = sought.and_then(|text| Some(Question::finding(text.as_str()?, question)));
        let question = search.as_ref().or(question);
        let chooses_fields = given.contains_key(FIELDS);
        // A client that repeats its arguments beside a cursor is past that page already.
        let start = tool
            .starts_at_any_page()
            .then(|| given.shift_remove(START_PAGE));
        let start = start.flatten().filter(|_| !given.contains_key(CURSOR));
        let start = start
            .and_then(|number| number.as_f64())
            .map_or(1, |number| number as u64);
        let is_start = start == 1 && !given.contains_key(CURSOR);
        let at = match given.get(CURSOR).and_then(Value::as_str) {
            Some(text) => {
                let at = resume(tool, Cursor::decode(text, tool)?, given)?;
                self.validators.check(tool, &at.arguments)?;
                at
            }
            None => Cursor::start(given),
        };
        let arguments = at.arguments.clone();
        let choice = Choice::new(&tool.result, &arguments);
        choice.check_early()?;

        let is_unlisted = |name: &&str| !tool.result.fields.contains_key(*name);
        let members =
            match question.is_some_and(|question| question.fields().iter().any(is_unlisted)) {
                true => Members::All,
                false => choice.members(),
            };
        let listing = Listing {
            runtime: self,
            site,
            tool,
            members,
        };
        let mut leaf = Box::pin(listing.open_page(at, start)).await?;
        if let Some(question) = question {
            return Box::pin(listing.answer(question, leaf, is_start, &choice)).await;
        }
        super::blank::check_echo(tool, &arguments, &leaf.page.data)?;
        let rows = leaf.page.data.rows();
        if chooses_fields && rows.iter().any(|row| !row.is_empty()) {
            choice.check(rows)?;
        }
        let after = listing.known_after(&leaf);
        let assumed = after.clone().unwrap_or_else(After::Page);
        let mut envelope = bound(tool, &leaf, assumed, &choice)?;
        let given_now = envelope.data.as_array().map_or(1, Vec::len);
        if let Err(at) = after
            && given_now >= leaf.rows().len()
        {
            let after = Box::pin(listing.look_ahead(&mut leaf, *at)).await;
            envelope = bound(tool, &leaf, after, &choice)?;
        }
        if envelope.truncated.is_some() {
            listing.keep(&leaf);
        }
        Ok(envelope)
    }
}

/// Arguments beside a cursor must be those that it was made with. Only `fields` may change.
fn resume(tool: &Tool, mut cursor: Cursor, given: Arguments) -> Result<Cursor, Failure> {
    for (name, value) in given {
        let default = || tool.params.get(&name)?.fallback();
        if name == CURSOR || cursor.arguments.get(&name).or_else(default) == Some(&value) {
            continue;
        }
        if name != FIELDS || !cursor.within.is_empty() {
            return Err(invalid(
                format!("`{name}` differs from the call that gave this cursor."),
                "Pass the cursor alone to continue, or leave it out to start again.",
            ));
        }
        cursor.arguments.insert(name, value);
    }
    Ok(cursor)
}

pub(super) fn bound(
    tool: &Tool,
    leaf: &Leaf,
    after: After,
    choice: &Choice,
) -> Result<Envelope, Failure> {
    let bounder = Bounder { tool, leaf, after };
    match &leaf.page.data {
        Data::Rows(rows) => bounder.rows(&rows.iter().map(|r| choice.apply(r)).collect::<Vec<_>>()),
        Data::Record(record) => bounder.record(&choice.apply(record)),
    }
}
