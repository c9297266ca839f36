//! "This argument filters": its values give rows of their own that do not contradict them, and a
//! value that means nothing gives none.

use indexmap::IndexSet;
use serde_json::Value;

use super::finding::{Finding, quoted};
use super::{Halt, Opening, Run, Witnesses, labels, orders};
use crate::compile::compare::shows;
use crate::compile::prove::unread::Unread;
use crate::compile::trim;
use crate::extract::json::plain;
use crate::extract::{Data, Row};
use crate::infer::{Arguments, as_argument};
use crate::replay::drift::asked::{Asked, nonsense};
use crate::spec::{Param, ParamType, Shape};
use crate::text::words::words;

/// What the values of one parameter gave, with the other arguments held still.
#[derive(Default)]
struct Tried {
    /// The answer with the argument omitted, if it may be.
    without: Option<Data>,
    answers: Vec<(Value, Data)>,
    /// The first of them that had rows unlike another answer's.
    telling: Option<usize>,
}

impl Run<'_> {
    /// Also says whether the rows were seen to hold the value.
    pub(super) async fn filters_by(
        &mut self,
        name: &str,
        opening: &Opening,
        by: &Witnesses,
    ) -> Result<(Finding, bool), Halt> {
        let (tool, claim) = (self.draft.tool.clone(), format!("argument {name}"));
        let param = &tool.params[name];
        let page = opening.page.answer.clone().map(Unread);
        let page = page.filter(|_| !param.wire.is_empty());
        let mislabelled = page.and_then(|one| labels::crossed(param, &one.page(&tool)?));
        if let Some(label) = mislabelled.or_else(|| labels::swapped(param)) {
            let why = format!("{} is sent as the code of another value", quoted(label));
            return Ok((Finding::failed(&claim, why).fix("Correct `wire`."), false));
        }
        let values = self.values_for(name, &opening.page.data, by);
        let (mut company, mut tried) = (opening.call.clone(), Tried::default());
        for (index, others) in self.companies(name, opening).into_iter().enumerate() {
            let outcome = self.try_values(name, &others, &values, by).await?;
            if index == 0 || outcome.telling.is_some() {
                (company, tried) = (others, outcome);
            }
            if tried.telling.is_some() {
                break;
            }
        }
        let asking = |value: &Value| with(&company, name, value);
        let labels = param.wire.keys().map(|label| label.as_str().into());
        let declared: Vec<Value> = param.choices.iter().cloned().chain(labels).collect();
        let crossed = || orders::crossed(&tried.answers, &declared);
        if let Some((value, data)) = contradicted(&tried, &declared).or_else(crossed) {
            let why = format!(
                "the rows for {} are those of another value",
                quoted(&plain(value))
            );
            let finding = Finding::failed(&claim, why).sent(&tool, &asking(value));
            return Ok((finding.got_data(data), false));
        }
        let mut unfiltered = tried.without.iter();
        if let Some((label, data)) =
            unfiltered.find_map(|all| labels::unborne(param, &tried.answers, all))
        {
            let why = format!("no row for {} has it, and others do", quoted(&plain(label)));
            let finding = Finding::observed(&claim, why).sent(&tool, &asking(label));
            return Ok((finding.got_data(data).fix("Correct `wire`."), false));
        }
        let Some((value, data)) = tried.telling.map(|at| &tried.answers[at]) else {
            let last = tried.answers.last().map(|(value, _)| asking(value));
            let mut pairs = tried.without.iter().zip(tried.answers.first());
            let matters = pairs.any(|(without, (_, with))| !self.volatile.same(without, with));
            // The site's own pages sent a compiled option, which may have nothing to act on yet.
            let mut is_known = matters || !by.is_authored && !param.must_be_given();
            if let Some(unknown) = nonsense(param).filter(|_| !is_known && is_free(param)) {
                let answer = self.call(&tool, &asking(&unknown), None).await?;
                is_known = answer.ok().is_none_or(|page| page.data.rows().is_empty());
            }
            let finding = unproved(&claim, &tried, tool.result.shape, is_known);
            return Ok((finding.sent(&tool, &last.unwrap_or(company)), false));
        };

        let agrees = tool.result.shape == Shape::Rows && mostly_hold(data.rows(), param, value);
        let unknown = nonsense(param).filter(|_| is_free(param));
        let for_unknown = match unknown.as_ref().filter(|_| by.is_authored || !agrees) {
            Some(unknown) => {
                let answer = self.call(&tool, &asking(unknown), None).await?;
                answer.ok().map(|page| page.data)
            }
            None => None,
        };
        let Some(other) = for_unknown.filter(|data| !data.rows().is_empty()) else {
            let why = match agrees {
                true => "the rows hold its value",
                false => "its values give answers of their own",
            };
            return Ok((Finding::proved(&claim, why), agrees));
        };
        let is_unfiltered = tried
            .without
            .iter()
            .any(|all| self.volatile.same(all, &other));
        let finding = match () {
            () if agrees || is_unfiltered || is_a_bound(param) || has_other_order(data, &other) => {
                Finding::proved(&claim, "its values give answers of their own")
            }
            () => Finding::observed(&claim, "a value that means nothing gives rows too")
                .sent(&tool, &asking(&unknown.unwrap_or_default()))
                .got_data(&other)
                .fix("List its values in `enum`."),
        };
        Ok((finding, agrees))
    }

    async fn try_values(
        &mut self,
        name: &str,
        company: &Arguments,
        values: &[Value],
        by: &Witnesses,
    ) -> Result<Tried, Halt> {
        let param = self.draft.tool.params[name].clone();
        let mut tried = Tried::default();
        if !param.must_be_given() {
            tried.without = self.answer(company).await?.ok();
        }
        // Labels can be crossed, which only their answers show. An author may have crossed any two.
        let labels = if by.is_authored { LABELS } else { 2 };
        let wanted = param.wire.len().clamp(1, labels);
        let holds = |(value, data): &(Value, Data)| mostly_hold(data.rows(), &param, value);
        // One value can only be set against one that means nothing.
        let contrast = nonsense(&param).filter(|_| is_free(&param));
        let is_always_sent = param.must_be_given() || param.default.is_some();
        let contrast = contrast.filter(|_| values.len() == 1 && is_always_sent);
        for value in values.iter().take(VALUES.max(wanted)).chain(&contrast) {
            let answer = self.answer(&with(company, name, value)).await?;
            tried
                .answers
                .push((value.clone(), answer.unwrap_or(Data::Rows(Vec::new()))));
            let all = || tried.answers.iter().map(|(_, d)| d).chain(&tried.without);
            let is_telling = |data: &Data| {
                let is_unfiltered = tried.without.iter().any(|w| self.volatile.same(w, data));
                !data.rows().is_empty()
                    && !is_unfiltered
                    && all().any(|other| !self.volatile.same(data, other))
            };
            tried.telling = tried.answers.iter().position(|(_, data)| is_telling(data));
            let mut answers = tried.answers.iter().map(|(_, data)| data);
            let is_unlike = |data| !self.volatile.same(&tried.answers[0].1, data);
            let is_settled = answers.any(is_unlike) || tried.answers.iter().any(holds);
            if tried.telling.is_some() && is_settled && tried.answers.len() >= wanted {
                break;
            }
            // A site may answer a key that it does not know with some other view.
            if !is_settled && tried.answers.len() > 1 {
                tried.telling = None;
            }
        }
        // Where every row matches one value, the others can only leave none.
        let is_empty = |(_, data): &(Value, Data)| data.rows().is_empty();
        if tried.telling.is_none() && tried.answers.iter().any(is_empty) {
            tried.telling = tried.answers.iter().position(|answer| !is_empty(answer));
        }
        Ok(tried)
    }

    /// The other arguments to try it with: none to spare first, since it may work only with some.
    fn companies(&self, name: &str, opening: &Opening) -> Vec<Arguments> {
        let tool = &self.draft.tool;
        let shown = tool.proof.effects.get(name).map(|pair| pair.call.clone());
        let tests = tool.proof.tests.iter().map(|test| test.arguments.clone());
        let tests = tests.filter(|call| call.contains_key(name));
        let answered = self.answers.iter().filter(|(_, d)| d.rows().len() > 1);
        let answered = answered.map(|(call, _)| call.clone());
        let calls = shown.into_iter().chain(tests);
        let calls = calls.chain([opening.call.clone()]).chain(answered);
        let companies = calls.map(|mut call| {
            call.retain(|other, _| other != name && tool.params.contains_key(other));
            call
        });
        let distinct: IndexSet<Arguments> = companies.collect();
        distinct.into_iter().take(COMPANIES).collect()
    }

    /// Those that are known to have rows come first.
    fn values_for(&self, name: &str, rows: &Data, by: &Witnesses) -> Vec<Value> {
        let tool = &self.draft.tool;
        let param = &tool.params[name];
        let shown = tool.proof.effects.get(name).into_iter();
        let calls = shown.flat_map(|pair| [&pair.call, &pair.other]);
        let calls = calls.chain(tool.proof.tests.iter().map(|test| &test.arguments));
        let calls = calls.chain(self.answers.iter().map(|(call, _)| call));
        let calls = calls.chain(self.draft.trials.iter().map(|trial| &trial.arguments));
        let mut values: Vec<Value> = calls.filter_map(|call| call.get(name).cloned()).collect();
        values.extend(self.draft.untried.get(name).into_iter().flatten().cloned());
        values.extend(param.default.clone());
        let is_open = is_free(param) && tool.result.shape == Shape::Rows;
        let of_field = values_of_field(rows.rows(), name, param).filter(|_| is_open);
        if by.is_authored {
            values.extend(param.examples.iter().chain(param.allowed()).cloned());
            let flags = [true, false].map(Value::from).into_iter();
            values.extend(flags.filter(|_| param.kind == ParamType::Boolean));
            let of_titles = || is_open.then(|| crate::infer::search_words(rows.rows().iter(), &[]));
            values.extend(of_field.or_else(of_titles).into_iter().flatten());
        } else if !trim::in_path(tool, name) {
            values.extend(of_field.into_iter().flatten());
        }
        let typed = values.iter().filter_map(|value| match param.kind {
            ParamType::Array | ParamType::Object => Some(value.clone()).filter(|v| !v.is_boolean()),
            kind => as_argument(value, kind),
        });
        typed.collect::<IndexSet<Value>>().into_iter().collect()
    }
}

/// Whether it takes any value. A site only asks whether a checkbox is there, and HTML sends that as
/// `on`.
fn is_free(param: &Param) -> bool {
    param.allowed().is_empty() && param.examples != ["on"]
}

fn with(company: &Arguments, name: &str, value: &Value) -> Arguments {
    let mut call = company.clone();
    call.insert(name.to_owned(), value.clone());
    call
}

/// The finding for an argument of which no value gave rows of its own. `is_known` says that the
/// site is known to read it.
fn unproved(claim: &str, tried: &Tried, shape: Shape, is_known: bool) -> Finding {
    let answered = || tried.answers.iter().filter(|(_, d)| !d.rows().is_empty());
    // One row looks the same in any order.
    let could_differ = |data: &Data| data.rows().len() > 1 || shape == Shape::Record;
    match answered().next() {
        // Two orders may rightly come to the same, as may a project and the one above it.
        Some((_, data)) if answered().count() > 1 && is_known => {
            Finding::observed(claim, "its known values all give the same answer")
                .got_data(data)
                .fix("Give an example that has other results, or drop it.")
        }
        Some((_, data)) if answered().count() > 1 && could_differ(data) => {
            Finding::failed(claim, "different values give the same answer")
                .got_data(data)
                .fix("The site ignores it there. Take its key from a form or a link, or drop it.")
        }
        Some((_, data)) => Finding::observed(claim, "no known value changes the answer")
            .got_data(data)
            .fix("Give another example that has results, or drop it."),
        None => Finding::observed(claim, "no known value gives rows")
            .fix("Give an example that has results, or drop it."),
    }
}

/// A value whose rows all have another of the declared values in one field, and none of them its own.
fn contradicted<'a>(tried: &'a Tried, values: &[Value]) -> Option<&'a (Value, Data)> {
    let asked = |value| Asked::new(&Param::default(), value);
    let all_have = |data: &Data, field: &str, value| {
        let mut cells = data.rows().iter().map(|row| row.get(field));
        cells.all(|cell| cell.is_some_and(|cell| asked(value).equals(cell)))
    };
    tried.answers.iter().find(|(value, data)| {
        let mut cells = data.rows().iter().flat_map(Row::values);
        let is_word = value.as_str().is_some_and(|t| t.parse::<f64>().is_err());
        let others = || values.iter().filter(|other| !asked(other).equals(value));
        // A value that all rows have anyway says nothing of this answer.
        let is_chosen = |field: &String, other| {
            let mut rest = tried.answers.iter().map(|(_, d)| d).chain(&tried.without);
            all_have(data, field, other) && rest.any(|data| !all_have(data, field, other))
        };
        let mut fields = data.rows().get(1).into_iter().flat_map(Row::keys);
        is_word
            && !cells.any(|cell| asked(value).admits(cell) || shows(cell, &plain(value)))
            && fields.any(|field| others().any(|other| is_chosen(field, other)))
    })
}

fn mostly_hold(rows: &[Row], param: &Param, value: &Value) -> bool {
    let (asked, text) = (Asked::new(param, value), plain(value));
    let is_word = text.len() > 2 && text.parse::<f64>().is_err() && !value.is_boolean();
    let holds = |cell: &Value| asked.equals(cell) || is_word && shows(cell, &text);
    rows.iter().filter(|row| row.values().any(holds)).count() * 2 > rows.len()
}

/// A huge number is no nonsense to a limit or an upper bound.
fn is_a_bound(param: &Param) -> bool {
    matches!(param.kind, ParamType::Integer | ParamType::Number) && !param.required
}

fn has_other_order(a: &Data, b: &Data) -> bool {
    a.rows().len() == b.rows().len() && a.rows().iter().all(|row| b.rows().contains(row))
}

/// The values of the field that the parameter is named after, or that has an example.
fn values_of_field(rows: &[Row], name: &str, param: &Param) -> Option<Vec<Value>> {
    let has_example = |cell: &Value| {
        let mut examples = param.examples.iter();
        examples.any(|example| Asked::new(param, example).equals(cell))
    };
    let mut cells = rows.iter().flatten();
    let (field, _) =
        cells.find(|(field, cell)| words(name).starts_with(&words(field)) || has_example(cell))?;
    let cells = rows.iter().rev().filter_map(|row| row.get(field));
    Some(
        cells
            .map(|cell| cell.get(0).unwrap_or(cell).clone())
            .collect(),
    )
}

const VALUES: usize = 4;
const LABELS: usize = 8;
const COMPANIES: usize = 3;
