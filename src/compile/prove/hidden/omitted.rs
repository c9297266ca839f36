//! What a site does when an argument is omitted: it may assume a value, or remember the last one.
//! The tool then sends the value that means "all", if there is one.

use indexmap::IndexSet;
use serde_json::Value;

use super::breadth::{Listing, agreeing_field};
use crate::compile::prove::{Halt, Run};
use crate::compile::trim;
use crate::extract::Extracted;
use crate::infer::{Arguments, Role};
use crate::replay::drift::asked::Asked;
use crate::spec::{ParamType, Shape, Via};

impl Run<'_> {
    /// Tries each optional argument, and returns the first page of the call that has none.
    /// A default that an author gave stays.
    pub(in crate::compile::prove) async fn omitted(
        &mut self,
        base: &Arguments,
        first: Extracted,
        is_authored: bool,
    ) -> Result<Extracted, Halt> {
        let (tool, roles) = (&self.draft.tool, &self.draft.roles);
        if tool.result.shape != Shape::Rows || matches!(tool.via, Via::Page { .. }) {
            return Ok(first);
        }
        let mut names: Vec<String> = tool.params.keys().cloned().collect();
        names.retain(|name| {
            let param = &tool.params[name];
            let mut default = param.default.iter();
            let is_chosen = default.any(|value| is_authored || self.is_chosen(value));
            let is_open = !param.required && !base.contains_key(name) && !is_chosen;
            is_open && roles[name] != Role::Time && !trim::in_path(tool, name)
        });
        // The likeliest to be a state are those with a word for all, and those with few values.
        names.sort_by_cached_key(|name| {
            let has_all = self.values(name).iter().any(|v| self.means_all(name, v));
            (!has_all, tool.params[name].choices.is_empty())
        });
        let mut plain = self.listing(first);
        for name in names.iter().take(MAX_ARGUMENTS) {
            plain = self.argument(name, base, plain).await?;
            if self.is_short_of_budget() {
                break;
            }
        }
        Ok(plain.page)
    }

    async fn argument(
        &mut self,
        name: &str,
        base: &Arguments,
        mut plain: Listing,
    ) -> Result<Listing, Halt> {
        let mut tried = self.first_difference(name, base, &plain).await?;
        if tried.is_none()
            && let Some(switched) = self.switch_on(name, base, &plain).await?
        {
            plain = switched;
            tried = self.first_difference(name, base, &plain).await?;
        }
        let mut is_remembered = false;
        if let Some((value, last)) = &tried
            && self.could_remember(name)
            && let Some(again) = self.listed(&self.draft.tool, base).await?
            && again.is_same(last)
        {
            let is_right = |answer: &Listing| answer.holds_all(&[&plain, last]);
            match self.without_cookies(base, &again, is_right).await? {
                Some(fresh) => plain = self.begin_again(base, fresh),
                None if self.only_arranges(name, value, last, &plain) => {
                    return self.pin(name, base, &plain, (value, last)).await;
                }
                None => is_remembered = true,
            }
        }
        let is_filter = self.draft.roles[name] != Role::Search;
        let lacks_rows = is_filter && tried.iter().any(|(_, other)| plain.lacks_some_of(other));
        let handling = self.draft.tool.proof.arguments.get(name);
        let is_partial = lacks_rows || is_remembered || handling.is_some_and(|h| h.partial);
        // wma drops such a cookie, and the browser in which an export runs does not.
        let is_in_cookie = tried.iter().any(|(value, last)| last.sets_cookie_to(value));
        let is_needed = is_partial || is_in_cookie;
        let (neutral, finds_more) = match is_needed || is_filter {
            true => self.neutral(name, base, &plain, tried, is_needed).await?,
            false => (None, false),
        };
        let is_partial = neutral.is_none() && (is_partial || finds_more);
        let resets = is_remembered || is_in_cookie;
        let neutral = neutral.filter(|(_, wide)| resets || !wide.is_same(&plain));
        if is_partial || is_remembered || self.draft.tool.proof.arguments.contains_key(name) {
            self.edit(|tool| {
                let handling = tool.proof.arguments.entry(name.to_owned()).or_default();
                (handling.remembered, handling.partial) = (is_remembered, is_partial);
            });
        }
        let Some((value, wide)) = neutral else {
            return Ok(plain);
        };
        self.set_default(name, &value, "the site would otherwise leave rows out");
        Ok(self.begin_again(base, wide))
    }

    /// Whether a value gave the plain call's records, in another order or in pages of another size.
    fn only_arranges(&self, name: &str, value: &Value, other: &Listing, plain: &Listing) -> bool {
        self.draft.roles[name] != Role::Search
            && !plain.lacks_some_of(other)
            && !other.lacks_some_of(plain)
            && (plain.size().is_some() && other.size().is_some() || !plain.is_wider(other, value))
            && agreeing_field(other.rows(), value).is_none()
    }

    /// Sends an order that the site remembers with every call: the one it had, if that is found.
    async fn pin(
        &mut self,
        name: &str,
        base: &Arguments,
        plain: &Listing,
        tried: (&Value, &Listing),
    ) -> Result<Listing, Halt> {
        let mut pinned = (tried.0.clone(), tried.1.clone());
        let others = self.values(name).into_iter().filter(|v| v != tried.0);
        for value in others.take(MAX_VALUES) {
            if let Some(same) = self.with(name, &value, base).await?
                && same.is_same(plain)
            {
                pinned = (value, same);
                break;
            }
        }
        self.set_default(
            name,
            &pinned.0,
            "the site would otherwise keep the last one",
        );
        Ok(self.begin_again(base, pinned.1))
    }

    /// The first of an argument's values whose answer is not the plain one.
    async fn first_difference(
        &mut self,
        name: &str,
        base: &Arguments,
        plain: &Listing,
    ) -> Result<Option<(Value, Listing)>, Halt> {
        let mut values = self.values(name);
        values.retain(|value| !self.means_all(name, value));
        for value in values.into_iter().take(2) {
            match self.with(name, &value, base).await? {
                Some(other) if !other.is_same(plain) => return Ok(Some((value, other))),
                _ => {}
            }
        }
        Ok(None)
    }

    /// Sends with every call the switch without which the site ignores a filter: another argument
    /// that always came with it, with one value. Returns the plain call's listing.
    async fn switch_on(
        &mut self,
        name: &str,
        base: &Arguments,
        plain: &Listing,
    ) -> Result<Option<Listing>, Halt> {
        let calls = || self.draft.seen.iter().map(|(call, _)| call);
        let Some(used) = calls().find(|call| call.contains_key(name)) else {
            return Ok(None);
        };
        let is_switch = |(other, value): &(&String, &Value)| {
            let is_optional = self
                .draft
                .tool
                .params
                .get(*other)
                .is_some_and(|p| !p.required);
            let goes_with_it = |call: &Arguments| match call.get(*other) {
                Some(sent) => sent == *value,
                None => !call.contains_key(name),
            };
            *other != name
                && is_optional
                && self.draft.roles[*other] == Role::Filter
                && calls().all(goes_with_it)
        };
        let Some((switch, on)) = used.iter().find(is_switch) else {
            return Ok(None);
        };
        let (switch, on, value) = (switch.clone(), on.clone(), used[name].clone());
        let mut call = base.clone();
        call.insert(switch.clone(), on.clone());
        let filtered = self.with(name, &value, &call).await?;
        let alone = self.listed(&self.draft.tool, &call).await?;
        let (Some(filtered), Some(alone)) = (filtered, alone) else {
            return Ok(None);
        };
        // Alone it may lift a filter that the site remembers, but it must not be one itself.
        if filtered.is_same(&alone) || alone.rows().is_empty() || plain.is_wider(&alone, &on) {
            return Ok(None);
        }
        self.set_default(&switch, &on, &format!("{name} works only with it"));
        Ok(Some(self.begin_again(base, alone)))
    }

    /// The value that gives the rows of all others, and whether any gave rows that `plain` lacks.
    /// Unless one `is_needed`, only the site's own word for all is tried.
    async fn neutral(
        &mut self,
        name: &str,
        base: &Arguments,
        plain: &Listing,
        tried: Option<(Value, Listing)>,
        is_needed: bool,
    ) -> Result<(Option<(Value, Listing)>, bool), Halt> {
        let param = &self.draft.tool.params[name];
        let is_search = self.draft.roles[name] == Role::Search;
        let (alls, others): (Vec<Value>, Vec<Value>) = self
            .values(name)
            .into_iter()
            .partition(|v| self.means_all(name, v));
        let guesses: Vec<Value> = match param.kind {
            ParamType::String if is_search => vec!["".into()],
            ParamType::String => ["all", "", "*"].map(Value::from).into(),
            ParamType::Integer => [0, -1].map(Value::from).into(),
            _ => Vec::new(),
        };
        let is_uniform = param
            .examples
            .iter()
            .chain(&param.choices)
            .any(|value| agreeing_field(plain.rows(), value).is_some());
        let is_suspect = !is_search && is_uniform;
        let mut values: IndexSet<Value> = alls.into_iter().collect();
        if is_needed || is_suspect {
            values.extend(others.into_iter().filter(|_| !is_search).take(3));
            values.extend(guesses);
        }
        let mut known: Vec<(Value, Listing)> = tried.into_iter().collect();
        for value in values.into_iter().take(MAX_VALUES) {
            if known.iter().all(|(old, _)| *old != value) {
                let Some(listing) = self.with(name, &value, base).await? else {
                    continue;
                };
                known.push((value, listing));
            }
            let is_all = |(value, wide): &&(Value, Listing)| {
                let parts = known.iter().filter(|(other, _)| other != value);
                let parts: Vec<&Listing> = parts.map(|(_, part)| part).chain([plain]).collect();
                let is_wider = |part: &&Listing| wide.is_wider(part, &Value::Null);
                wide.holds_all(&parts) && parts.iter().any(is_wider)
            };
            if let Some(found) = known.iter().find(is_all) {
                return Ok((Some(found.clone()), true));
            }
        }
        let finds_more = known.iter().any(|(_, other)| plain.lacks_some_of(other));
        Ok((None, finds_more))
    }

    /// Those that were never sent come first, as they do when the parameter is tried.
    fn values(&self, name: &str) -> Vec<Value> {
        let param = &self.draft.tool.params[name];
        let sent = self
            .draft
            .seen
            .iter()
            .filter_map(|(call, _)| call.get(name));
        let known = self.draft.untried[name].iter().chain(sent);
        let values: IndexSet<&Value> = known.chain(&param.choices).chain(&param.examples).collect();
        values.into_iter().cloned().collect()
    }

    fn means_all(&self, name: &str, value: &Value) -> bool {
        Asked::new(&self.draft.tool.params[name], value).means_all()
    }

    fn could_remember(&self, name: &str) -> bool {
        let (tool, egress) = (&self.draft.tool, self.prover.runtime.egress());
        let url = format!("{}{}", tool.request.origin, tool.request.path).parse();
        tool.params[name].default.is_none()
            && (tool.via != Via::Http || url.is_ok_and(|url| egress.is_recognized(&url)))
    }

    /// Asks with one more argument, and keeps the answer for the trial of that parameter.
    async fn with(
        &mut self,
        name: &str,
        value: &Value,
        base: &Arguments,
    ) -> Result<Option<Listing>, Halt> {
        let mut call = base.clone();
        call.insert(name.to_owned(), value.clone());
        let listing = self.listed(&self.draft.tool, &call).await?;
        let is_new = self.answers.iter().all(|(known, _)| *known != call);
        let is_kept = is_new && self.values(name).contains(value);
        let kept = listing.iter().filter(|l| is_kept && !l.rows().is_empty());
        self.answers
            .extend(kept.map(|listing| (call.clone(), listing.page.data.clone())));
        Ok(listing)
    }

    fn set_default(&mut self, name: &str, value: &Value, why: &str) {
        let old = self.draft.tool.params[name].default.clone();
        for (call, _) in &mut self.draft.seen {
            call.extend(
                old.clone()
                    .filter(|_| !call.contains_key(name))
                    .map(|v| (name.into(), v)),
            );
        }
        self.edit(|tool| {
            let param = &mut tool.params[name];
            param.default = Some(value.clone());
            if !param.choices.is_empty() && !param.choices.contains(value) {
                param.choices.push(value.clone());
            }
            tool.evidence
                .push(format!("{name} is {value} by default: {why}"));
        });
    }

    /// Forgets the answers that the tool gave as it was.
    fn begin_again(&mut self, base: &Arguments, plain: Listing) -> Listing {
        self.answers = vec![(base.clone(), plain.page.data.clone())];
        plain
    }
}

const MAX_ARGUMENTS: usize = 5;
const MAX_VALUES: usize = 6;
