//! Judging one slot of an endpoint's requests by what was sent and offered there.

use indexmap::IndexSet;
use serde_json::Value;

use super::call::{BodyKind, Part, Place};
use super::endpoint::{Condition, Endpoint};
use super::inputs::{Filling, Input, Site, is_blank, names_id, names_search};
use super::offered::Offered;
use super::{Evidence, Role, tokens};
use crate::extract::formats;
use crate::extract::json::{self, plain};
use crate::model::ids::is_id;
use crate::model::lexicon::NO_VALUE;
use crate::model::page::offers::ControlKind;
use crate::secrets::is_secret_field;
use crate::text::domain::are_one_site;
use crate::text::words::{listed, mentions, words};

pub enum Verdict {
    Omit,
    Fixed(Filling),
    Input(Box<Input>),
}

pub struct Slot<'a> {
    pub place: &'a Place,
    pub endpoint: &'a Endpoint<'a>,
    /// What each sample sent here.
    pub sent: Vec<Option<&'a Value>>,
    pub offered: Offered,
}

impl Slot<'_> {
    pub fn judge(&self, evidence: &Evidence<'_>) -> Verdict {
        let name = words(self.place.name()).concat();
        let values: IndexSet<&Value> = self
            .sent
            .iter()
            .flatten()
            .copied()
            .filter(|v| !is_blank(v))
            .collect();
        let always = self.sent.iter().all(Option::is_some);
        let constant = || {
            let longest = values
                .iter()
                .copied()
                .rev()
                .max_by_key(|value| self.is_envelope().then(|| plain(value).len()));
            let value = longest.or(self.sent.iter().flatten().next().copied());
            value.map_or(Verdict::Omit, |value| {
                Verdict::Fixed(Filling::Constant(value.clone()))
            })
        };
        let if_always = || if always { constant() } else { Verdict::Omit };
        if let Some(input) = self.typed() {
            if listed("h hl highlight", &name) {
                return Verdict::Omit;
            }
            return Verdict::Input(Box::new(input));
        }
        let first = self
            .endpoint
            .samples
            .iter()
            .zip(&self.sent)
            .find_map(|(sample, sent)| Some((sample.order, (*sent)?.as_str()?)));
        match first
            .map(|(order, value)| tokens::trace(self.place, value, order, evidence.recording))
        {
            Some(tokens::Trace::From(token)) => return Verdict::Fixed(Filling::Token(token)),
            Some(tokens::Trace::Secret) => return Verdict::Omit,
            _ => {}
        }
        let in_json = self.endpoint.key.body == BodyKind::Json && self.place.part == Part::Body;
        let choices: IndexSet<String> = values
            .iter()
            .map(|v| plain(v))
            .chain(self.offered.values.keys().cloned())
            .collect();
        let is_listed = |value: &&Value| {
            let text = plain(value);
            (text.len() > 2 || names_id(self.place)) && evidence.known.identifies(&text)
        };
        let filled = self
            .sent
            .iter()
            .all(|sent| sent.is_some_and(|value| !is_blank(value)));
        let condition = self.endpoint.condition(self.place);
        let are_sizes = choices
            .iter()
            .all(|size| size.parse::<i64>().is_ok() || listed(NO_VALUE, size));
        let input = |role, why| Verdict::Input(Box::new(self.input(role, why)));
        match self.offered.control {
            _ if self.place.part == Part::Header && values.len() > 1 => Verdict::Omit,
            _ if self.place.part == Part::Header || self.is_envelope() => constant(),
            _ if self.place.part == Part::StepPath && self.place.name().starts_with("query") => {
                input(Role::Search, "the searched text is in the path")
            }
            _ if self.place.part == Part::StepPath && values.len() > 1 => {
                input(Role::Id, "the path names a record")
            }
            _ if self.place.part == Part::Page => input(Role::Filter, "it was chosen on the page"),
            _ if matches!(condition, Some(Condition::Absent)) => Verdict::Omit,
            _ if self.place.names_action()
                && values
                    .iter()
                    .all(|v| v.as_str().is_some_and(super::call::is_word)) =>
            {
                if_always()
            }
            _ if matches!(condition, Some(Condition::Is(_))) => constant(),
            _ if matches!(condition, Some(Condition::Within(_) | Condition::Plain))
                && values.len() > 1 =>
            {
                input(Role::Id, "it names a page")
            }
            _ if matches!(condition, Some(Condition::Within(_))) => constant(),
            _ if self.names_the_padding(evidence) => constant(),
            _ if filled
                && values.len() == 1
                && self.names_the_caller(evidence)
                && !values.iter().any(is_listed) =>
            {
                constant()
            }
            _ if listed(NOISE_NAMES, &name)
                || name.starts_with("utm")
                || self.is_cache_buster(&values) =>
            {
                if in_json {
                    if_always()
                } else {
                    Verdict::Omit
                }
            }
            // Without it, a site may answer with everything that it has.
            _ if are_sizes
                && listed(SIZE_NAMES, &name)
                && values.len() == 1
                && self.is_usual_size() =>
            {
                constant()
            }
            _ if are_sizes && (listed(SIZE_NAMES, &name) || name.ends_with("limit"))
                || self.place.name().contains('[')
                    && self.offered.control == Some(ControlKind::Button) =>
            {
                if_always()
            }
            Some(ControlKind::Password) => Verdict::Omit,
            _ if !values.is_empty()
                && self.offered.values.is_empty()
                && values.iter().all(|value| self.is_time(value)) =>
            {
                input(Role::Time, "the page sent a time there")
            }
            _ if values.is_empty() && listed("format output export feed", &name) => Verdict::Omit,
            _ if names_search(self.place) && values.iter().all(|value| value.is_string()) => {
                input(Role::Search, "its name says that it is a search")
            }
            Some(ControlKind::Text) if !values.is_empty() => {
                input(Role::Search, "a form has a text field for it")
            }
            Some(ControlKind::Text) => input(Role::Filter, "a form has a text field for it"),
            _ if choices.is_empty() => if_always(),
            _ if !values.is_empty()
                && (names_id(self.place)
                    && (choices.len() > 1 || values.iter().any(|v| is_id(&plain(v)))))
                && self.mostly_sent() =>
            {
                input(Role::Id, "it names a record")
            }
            _ if condition == Some(&Condition::Present)
                && values.len() > 1
                && listed("name title page path file", &name) =>
            {
                input(Role::Id, "it names a page")
            }
            _ if filled && values.iter().any(is_listed) => {
                input(Role::Id, "another answer lists its value")
            }
            _ if evidence.recording.steps.is_empty() && self.finds_its_words() => {
                input(Role::Search, "the rows of its answer mention its value")
            }
            _ if choices.len() > 1 => {
                input(Role::Filter, "it was sent or offered with different values")
            }
            _ if filled => constant(),
            Some(ControlKind::Hidden)
                if choices.iter().any(|value| is_id(value) && value.len() > 3) =>
            {
                Verdict::Omit
            }
            Some(ControlKind::Hidden | ControlKind::Button) => constant(),
            _ => input(Role::Filter, "it was sent or offered only some of the time"),
        }
    }

    fn input(&self, role: Role, why: &'static str) -> Input {
        let observed = self
            .sent
            .iter()
            .map(|sent| sent.filter(|value| !is_blank(value)).cloned())
            .collect();
        let mut input = Input::new(Site::Slots(vec![self.place.clone()]), role, observed, why);
        input.offered = self.offered.clone();
        let filled = input.observed.iter().all(Option::is_some);
        let switches = self.endpoint.condition(self.place) == Some(&Condition::Present);
        input.required =
            switches || role == Role::Id || (filled && matches!(role, Role::Search | Role::Time));
        if !input.required && self.sent.iter().all(Option::is_some) {
            // An empty query parameter is as good as none, but a JSON member may have to be there.
            let blank = self.sent.iter().flatten().find(|value| is_blank(value));
            let usual = blank
                .or(self.sent[0].as_ref())
                .filter(|v| !v.is_null() && (filled || self.place.part == Part::Body));
            input.default = usual.map(|value| (*value).clone());
        }
        input
    }

    /// The slot as the input that typed text went to, if it went here.
    fn typed(&self) -> Option<Input> {
        let samples = || self.endpoint.samples.iter().zip(&self.sent);
        let text = |sent: &Option<&Value>| {
            sent.map(|v| v.as_array().and_then(|a| a.first()).unwrap_or(v))
                .map(plain)
        };
        let mut landings = samples().filter_map(|(sample, sent)| {
            let (typed, text) = (sample.typed?, text(sent)?);
            let start = text
                .find(typed)
                .or_else(|| text.eq_ignore_ascii_case(typed).then_some(0))?;
            // A value that other requests hold too is there by chance.
            let by_chance = samples()
                .any(|(other, theirs)| theirs == sent && other.typed.is_some_and(|t| t != typed));
            let rivals = sample
                .call
                .slots
                .iter()
                .any(|(p, v)| p != self.place && names_search(p) && *v == typed);
            let is_short = typed.chars().count() < 3 && (text != typed || rivals);
            let wrap = (
                text[..start].to_owned(),
                text[start + typed.len()..].to_owned(),
            );
            // A word within a name is in a record that the search found.
            let joins = |c: char| c.is_alphanumeric() || c == '_' || c == '-';
            let is_in_name = wrap.0.ends_with(joins)
                || wrap.1.starts_with(joins)
                || sent
                    .and_then(Value::as_array)
                    .is_some_and(|parts| parts.len() > 1);
            (!by_chance && !is_short && !is_in_name).then_some(wrap)
        });
        let wrap = landings
            .next()
            .filter(|_| self.place.part != Part::Header)?;
        let name = words(self.place.name()).concat();
        if listed(NOISE_NAMES, &name)
            || (names_id(self.place) && wrap != Default::default())
            || name.contains("filters") && wrap.0.contains('=')
        {
            return None;
        }
        let mut input = self.input(Role::Search, "typed text went there");
        // Text that stood in the search box before is the caller's to write, not a wrapping.
        let is_expression = !wrap.0.ends_with(' ') || !wrap.1.is_empty();
        if wrap != Default::default()
            && is_expression
            && self.sent.iter().flatten().all(|v| v.is_string())
        {
            let inner = |value: &Value| {
                Some(
                    value
                        .as_str()?
                        .strip_prefix(&wrap.0)?
                        .strip_suffix(&wrap.1)?
                        .to_owned(),
                )
            };
            let unwrapped = input
                .observed
                .iter()
                .map(|value| inner(value.as_ref()?).filter(|text| !text.is_empty()));
            input.observed = unwrapped.map(|text| text.map(Value::from)).collect();
            input.default = input.default.map(|_| Value::from(""));
            input.offered = Offered::default();
            input.wrap = wrap;
        }
        Some(input)
    }

    /// Whether its one value says who is asking, as the key and the id that a hosted service gave
    /// the site do. The id of a record would be in the page's address too.
    fn names_the_caller(&self, evidence: &Evidence<'_>) -> bool {
        let (first, value) = (
            self.endpoint.samples[0],
            self.sent[0].map(plain).unwrap_or_default(),
        );
        let is_hosted = !are_one_site(&first.url, &evidence.recording.entry) && self.sent.len() > 1;
        let is_in_address = first
            .address
            .is_some_and(|page| page.as_str().contains(&value));
        names_id(self.place) && !is_in_address && (is_hosted || is_secret_field(self.place.name()))
    }

    /// Whether it names the function that a JSONP answer calls.
    fn names_the_padding(&self, evidence: &Evidence<'_>) -> bool {
        let exchange = evidence
            .recording
            .exchanges
            .get(self.endpoint.samples[0].order);
        let body = exchange.and_then(|one| super::sample::answer(one)?.1.body.as_deref());
        let name = body.and_then(formats::padded).map(|(name, _)| name);
        name.is_some() && name == self.sent[0].and_then(Value::as_str)
    }

    /// Whether each value is within most rows of its answer, and is more than a field's own value.
    /// That is all that a file with no steps shows of a search.
    fn finds_its_words(&self) -> bool {
        let samples = self.endpoint.samples.iter().zip(&self.sent);
        let given = samples.filter_map(|(sample, sent)| Some((sample, (*sent)?.as_str()?)));
        let each = given
            .filter(|(_, word)| word.chars().count() > 2)
            .map(|(sample, word)| {
                let (rows, word) = (sample.row_texts(), word.to_lowercase());
                let is_prose = |text: &&String| text.contains(' ') && **text != word;
                let holders = rows.iter().filter_map(|row| {
                    row.iter()
                        .filter(is_prose)
                        .find(|text| text.contains(&word))
                });
                let holders: IndexSet<&String> = holders.collect();
                holders.len() > 1 && holders.len() * 2 > rows.len()
            });
        self.place.part != Part::Header && each.reduce(|a, b| a && b) == Some(true)
    }

    /// Whether the slot is part of a GraphQL request's frame, outside its variables.
    fn is_envelope(&self) -> bool {
        self.endpoint.key.operation.is_some()
            && self.place.part != Part::Page
            && !self.place.part.is_of_step()
            && !self.place.names().any(|name| name == "variables")
    }

    fn is_time(&self, value: &Value) -> bool {
        let text = plain(value);
        let is_date = text
            .get(..10)
            .is_some_and(|start| start.parse::<jiff::civil::Date>().is_ok());
        let is_bound = self
            .place
            .names()
            .any(|name| mentions(name, "time date since until after before from to start end"));
        is_bound && (is_date || json::time(value).is_some())
    }

    /// Other pages may ask for the listing with no size, or for one row, to count.
    fn is_usual_size(&self) -> bool {
        let sizes = self.sent.iter().flatten();
        let pages = sizes.filter(|size| plain(size).parse::<u64>().is_ok_and(|rows| rows >= 10));
        self.mostly_sent() || pages.count() >= 2
    }

    fn mostly_sent(&self) -> bool {
        self.sent
            .iter()
            .flatten()
            .filter(|value| !is_blank(value))
            .count()
            * 3
            >= self.sent.len() * 2
    }

    /// Whether it is a time or a random number that only makes each URL new.
    fn is_cache_buster(&self, values: &IndexSet<&Value>) -> bool {
        let looks_it = |value: &&Value| {
            let text = plain(value);
            let is_time = matches!(text.len(), 10 | 13)
                && text.starts_with(['1', '2'])
                && text.parse::<u64>().is_ok();
            is_time || (text.starts_with("0.") && text.len() > 8)
        };
        let never_repeats = values.len() == self.sent.len() && values.len() > 1;
        let is_terse = self.place.name().len() <= 2 && !names_id(self.place);
        let is_random = |value: &&Value| is_id(&plain(value)) && plain(value).len() >= 6;
        self.place.part == Part::Query
            && !values.is_empty()
            && !names_id(self.place)
            && ((values.iter().all(looks_it) && (never_repeats || is_terse))
                || (never_repeats && self.repeats_otherwise() && values.iter().all(is_random)))
    }

    /// Whether two requests differed here alone, and got the same answer.
    fn repeats_otherwise(&self) -> bool {
        let samples = &self.endpoint.samples;
        samples.iter().enumerate().any(|(i, a)| {
            samples[..i]
                .iter()
                .any(|b| a.json().is_some() && a.json() == b.json())
        })
    }
}

pub const SIZE_NAMES: &str = "limit perpage pagesize size count max maxresults hitsperpage rows first \
    top take pagelimit itemsperpage";
const NOISE_NAMES: &str = "timestamp ts cb nocache cachebust cachebuster rand rnd random callback \
    redirect redirectto redirecturi returnto returnurl backurl referer referrer fbclid gclid requestid";
