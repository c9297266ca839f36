//! A call as an agent makes it: checked before it is sent, and bounded when it returns.

use std::sync::Arc;

use serde_json::{Value, json};

use super::cursor::Cursor;
use super::drift::Called;
use super::envelope::{After, Bounder};
use super::fields::Choice;
use super::{Arguments, Envelope, Runtime, arguments, invalid, prepare, steps};
use crate::digest::digest;
use crate::extract::{Data, Extracted, Next};
use crate::failure::{Code, Failure};
use crate::spec::{CURSOR, Effect, FIELDS, Tool};
use crate::store::Site;

impl Runtime {
    /// Calls one of a site's tools. Whether a disabled tool may be named is the caller's matter.
    pub async fn call(
        &self,
        site: &Site,
        tool: &Tool,
        arguments: Arguments,
    ) -> Result<Envelope, Failure> {
        let sent = self.credential_headers(tool);
        let mut outcome = self.run(site, tool, arguments.clone()).await;
        if let Err(failure) = &outcome
            && self.renew(site, tool, failure, sent).await
        {
            outcome = self.run(site, tool, arguments).await;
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
    ) -> Result<Envelope, Failure> {
        site.permit(tool)?;
        let given = arguments::tidy(tool, arguments);
        self.validators.check(tool, &given)?;
        if tool.effect == Effect::Write {
            return self.write(site, tool, given).await;
        }
        let chooses_fields = given.contains_key(FIELDS);
        let at = match given.get(CURSOR).and_then(Value::as_str) {
            Some(text) => {
                let at = resume(tool, Cursor::decode(text, tool)?, given)?;
                self.validators.check(tool, &at.arguments)?;
                at
            }
            None => Cursor::start(given),
        };
        let choice = Choice::new(&tool.result, &at.arguments);
        choice.check_early()?;

        let next = at.page(tool)?;
        let mut sent = at.arguments.clone();
        sent.shift_remove(FIELDS);
        let key = || {
            digest(&(
                tool,
                Cursor::start(sent.clone()),
                format!("{next:?} {:?}", choice.members()),
            ))
        };
        let continues_a_page = at.row > 0 || !at.within.is_empty();
        let page = match continues_a_page
            .then(|| self.long_pages.get(&key()))
            .flatten()
        {
            Some(page) => page,
            None => {
                let answer = self.page(tool, &at.arguments, next.as_ref()).await;
                let is_repeat = |page: &Extracted| repeats(&at, page);
                let called = Called {
                    arguments: &sent,
                    is_first_page: next.is_none(),
                    repeats: answer.as_ref().is_ok_and(is_repeat),
                };
                let page = self.vetted(site, tool, &called, answer).await?;
                Arc::new(super::saving::with_path(&site.home, tool, page)?)
            }
        };

        let rows = page.data.rows();
        if chooses_fields && !rows.is_empty() {
            choice.check(rows)?;
        }
        let envelope = bound(tool, &at, &page, &choice)?;
        if envelope.truncated.is_some() {
            self.long_pages.put(key(), page);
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
    at: &Cursor,
    page: &Extracted,
    choice: &Choice,
) -> Result<Envelope, Failure> {
    let rows = page.data.rows();
    let repeats = repeats(at, page);
    let after = match &page.next {
        Some(next) if rows.is_empty() || at.page(tool)?.as_ref() == Some(next) => After::End,
        Some(link @ Next::Url(_))
            if prepare(tool, &at.arguments, &steps::stand_ins(tool), Some(link)).is_err() =>
        {
            After::ForeignLink
        }
        Some(next) => After::Page(at.next_page(next, fingerprint(page))),
        None => After::End,
    };
    let bounder = Bounder {
        tool,
        at,
        after,
        page,
    };
    match &page.data {
        Data::Rows(_) if repeats => Ok(Envelope::new(json!([]))),
        Data::Record(_) if repeats => Ok(Envelope::new(json!({}))),
        Data::Rows(rows) => bounder.rows(&rows.iter().map(|r| choice.apply(r)).collect::<Vec<_>>()),
        Data::Record(record) => bounder.record(&choice.apply(record)),
    }
}

/// Past the end, many sites give the last page again.
fn repeats(at: &Cursor, page: &Extracted) -> bool {
    at.previous
        .as_ref()
        .is_some_and(|previous| *previous == fingerprint(page))
}

fn fingerprint(page: &Extracted) -> String {
    digest(&page.data.rows())[..FINGERPRINT].to_owned()
}

const FINGERPRINT: usize = 8;
