//! "This id opens that record": the record shows what another place called it, another id gives
//! another record, and an id that does not exist gives none.

use super::finding::{Finding, quoted};
use super::{Halt, Opening, Run, Witnesses};
use crate::compile::compare::{has_text, mentions, shows};
use crate::extract::json::plain;
use crate::extract::{Data, Row};
use crate::infer::Arguments;
use crate::replay::blank;
use crate::replay::drift::asked::{Asked, nonsense};
use crate::spec::{Param, Tool};

/// A record that was asked for, with what a listing or a link called it.
struct Opened {
    call: Arguments,
    title: Option<String>,
    data: Data,
}

impl Run<'_> {
    pub(super) async fn identity(
        &mut self,
        ids: &[&String],
        opening: &Opening,
        by: &Witnesses,
        is_tested: bool,
    ) -> Result<Finding, Halt> {
        let tool = self.draft.tool.clone();
        let (opened, refused) = self.open_records(opening, by).await?;
        let differ = opened
            .iter()
            .any(|one| !self.volatile.same(&one.data, &opened[0].data));
        if let Some(finding) = mismatch(&tool, &opened, refused, differ, is_tested) {
            return Ok(finding);
        }
        let is_shown = opened.iter().any(Opened::shows_its_title);

        self.draft.tool.proof.blank = None;
        let mut unknown = opening.call.clone();
        for name in ids {
            let param = &tool.params[*name];
            let Some(value) = nonsense(param).filter(|_| param.allowed().is_empty()) else {
                continue;
            };
            unknown.clone_from(&opening.call);
            unknown.insert((*name).clone(), value);
            let answer = self.answer(&unknown).await?;
            let Some(data) = answer
                .ok()
                .filter(|data| !data.rows().iter().all(Row::is_empty))
            else {
                continue;
            };
            self.answers.retain(|(call, _)| *call != unknown);
            let is_same = self.volatile.same(&data, &opening.page.data);
            let varies = |one: &Opened| one.call.get(*name) != opening.call.get(*name);
            let blank = blank::print(&tool, &unknown, &data);
            let is_filled = |one: &Opened| blank::print(&tool, &one.call, &one.data) != blank;
            let finding = match is_same {
                false if opened.iter().all(is_filled) && echoes(&data, &unknown[*name]) => {
                    self.draft.tool.proof.blank = Some(blank);
                    continue;
                }
                // A slug beside an id only adorns the address.
                true if ids.len() > 1 && differ => continue,
                true if !opened.iter().any(varies) => {
                    Finding::failed(CLAIM, format!("the site ignores {name}"))
                }
                _ => Finding::observed(CLAIM, "an id that does not exist gives a record too")
                    .fix(r#"Set `result.found` to what only a record's page has, as {"at": "table"}; or `result.missing` to a heading that only that page has."#),
            };
            return Ok(finding.sent(&tool, &unknown).got_data(&data));
        }
        let has_own_id = |one: &Opened| ids.iter().any(|name| holds_id(one, name));
        let is_compared = differ || unknown != opening.call;
        Ok(match () {
            () if !is_compared => {
                Finding::observed(CLAIM, "only one id is known").fix("Give a second example.")
            }
            () if is_shown => Finding::proved(CLAIM, "an id opened what it was listed as"),
            () if is_tested => Finding::proved(CLAIM, "it depends on the id"),
            () if opened.iter().all(has_own_id) => {
                Finding::proved(CLAIM, "each record holds the id that it was asked for by")
            }
            () => Finding::observed(CLAIM, "nothing shows whose record it is").fix(GIVE_A_TEST),
        })
    }

    /// The records that open, and a failure if several that were listed do not.
    async fn open_records(
        &mut self,
        opening: &Opening,
        by: &Witnesses,
    ) -> Result<(Vec<Opened>, Option<Finding>), Halt> {
        let tool = self.draft.tool.clone();
        let over = |ids: &Arguments| {
            let mut call = opening.call.clone();
            call.extend(ids.clone());
            call
        };
        let listed = self.draft.trials.iter().take(RECORDS);
        let mut wanted: Vec<(Arguments, Option<String>)> = listed
            .map(|trial| (over(&trial.arguments), trial.title.clone()))
            .collect();
        let listed = wanted.len();
        let known = match by.is_authored {
            true => self.known_calls(),
            false => self.answers.iter().map(|(call, _)| call.clone()).collect(),
        };
        wanted.push((opening.call.clone(), None));
        wanted.extend(known.iter().map(|call| (over(&self.bare(call)), None)));

        let (mut opened, mut faults) = (Vec::<Opened>::new(), Vec::new());
        for (index, (call, title)) in wanted.into_iter().enumerate() {
            let is_enough =
                opened.len() > 1 && (index >= listed || opened.iter().any(Opened::shows_its_title));
            if is_enough || opened.iter().any(|one| is_same_call(&one.call, &call)) {
                continue;
            }
            match self.answer(&call).await? {
                Ok(data) => opened.push(Opened { call, title, data }),
                Err(failure) if index < listed => faults.push((call, failure)),
                Err(_) => {}
            }
        }
        let refused = faults
            .first()
            .filter(|_| faults.len() == listed && listed > 1);
        let refused = refused.map(|(call, failure)| {
            Finding::failed(CLAIM, "no listed id opens a record")
                .sent(&tool, call)
                .got(&failure.message)
        });
        Ok((opened, refused))
    }
}

impl Opened {
    fn shows_its_title(&self) -> bool {
        // A feed wraps the title in words of its own.
        let is_much_of = |title: &str, text: &str| {
            text.contains(' ') && text.len() * 5 >= title.len() && shows(&title.into(), text)
        };
        let own = self.data.rows().iter().filter_map(crate::infer::title);
        let is_wrapped = |title: &str| own.clone().any(|own| is_much_of(title, own));
        (self.title.iter()).any(|title| has_text(&self.data, title) || is_wrapped(title))
    }
}

/// What is amiss with the records that were opened, if anything is.
fn mismatch(
    tool: &Tool,
    opened: &[Opened],
    refused: Option<Finding>,
    differ: bool,
    is_tested: bool,
) -> Option<Finding> {
    let about = |finding: Finding, one: &Opened| finding.sent(tool, &one.call).got_data(&one.data);
    if let Some(second) = opened.get(1).filter(|_| !differ) {
        let finding = Finding::failed(CLAIM, "another id gave the same answer");
        let fix = "The site ignores the id there. Fetch a record's own link, and draft that.";
        return Some(about(finding.fix(fix), second));
    }
    let listed: Vec<&Opened> = opened.iter().filter(|one| one.title.is_some()).collect();
    let Some(first) = listed.first() else {
        return refused;
    };
    if listed.iter().any(|one| one.shows_its_title()) {
        return None;
    }
    let titles = || listed.iter().filter_map(|one| one.title.as_deref());
    if let Some(wrong) = listed
        .iter()
        .find(|one| titles().any(|t| has_text(&one.data, t)))
    {
        return Some(about(
            Finding::failed(CLAIM, "an id opened another row's record"),
            wrong,
        ));
    }
    let title = quoted(first.title.as_deref().unwrap_or_default());
    let why = format!("the record does not show {title}, which its id was listed as");
    (!is_tested).then(|| about(Finding::observed(CLAIM, why).fix(GIVE_A_TEST), first))
}

/// An empty record names the id that asked for it. The nearest real one would not.
fn echoes(data: &Data, id: &serde_json::Value) -> bool {
    mentions(data, &plain(id.get(0).unwrap_or(id)))
}

fn is_same_call(a: &Arguments, b: &Arguments) -> bool {
    let is_in_b = |(name, value)| b.get::<String>(name).map(plain) == Some(plain(value));
    a.len() == b.len() && a.iter().all(is_in_b)
}

/// Any text has a 3 in it, so a short id must be a value of its own.
fn holds_id(record: &Opened, name: &str) -> bool {
    let Some(id) = record.call.get(name) else {
        return false;
    };
    let (asked, text) = (Asked::new(&Param::default(), id), plain(id));
    let is_long = text.len() >= 4 && text.parse::<u16>().is_err();
    let mut values = record.data.rows().iter().flat_map(Row::values);
    values.any(|value| asked.equals(value) || is_long && shows(value, &text))
}

const CLAIM: &str = "record";
const RECORDS: usize = 3;
const GIVE_A_TEST: &str = "Add a test that expects text which only that record has.";
