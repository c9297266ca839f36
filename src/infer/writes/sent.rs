//! A request that a page made, or would have, with what was done on the page before it.

use serde_json::Value;
use url::Url;

use crate::extract::dom;
use crate::extract::forms::{self, Field};
use crate::extract::json::plain;
use crate::infer::sample::Write;
use crate::policy::carries_sample;
use crate::recording::{Action, Exchange, Outcome, Recording, Step};
use crate::spec::target::Target;

pub struct Sent<'a> {
    pub write: &'a Write,
    pub exchange: &'a Exchange,
    /// The page that it was sent from.
    pub page: Option<Url>,
    /// What was typed or chosen there, in order.
    pub entries: Vec<Entry<'a>>,
    /// The page's controls as they were on show before that.
    pub controls: Vec<Field>,
    /// Whether `controls` have the values that scripts had given them, and not only the markup's.
    pub knows_values: bool,
    pub button: &'a str,
}

pub struct Entry<'a> {
    pub text: &'a str,
    pub target: &'a Target,
    /// Its control as it was before.
    pub control: Option<Field>,
}

impl<'a> Sent<'a> {
    /// None for a request that was held only because the explorer was trying forms.
    pub fn new(write: &'a Write, recording: &'a Recording) -> Option<Self> {
        let exchange = &recording.exchanges[write.order];
        let referer = exchange.request.header("referer");
        let mut sent = Self {
            write,
            exchange,
            page: referer.and_then(|page| page.parse().ok()),
            entries: Vec::new(),
            controls: Vec::new(),
            knows_values: false,
            button: "",
        };
        let Some(cause) = exchange.step.filter(|step| *step < recording.steps.len()) else {
            return Some(sent);
        };
        let is_collateral = matches!(exchange.outcome, Outcome::Held { .. })
            && matches!(recording.steps[cause].action, Action::Open { .. })
            && recording.steps[..cause].iter().any(types_sample);
        // An autosave, a preview or a check, which is no action of anyone's.
        let is_incidental = types_sample(&recording.steps[cause]);
        let is_query = write.call.operation.is_some() && {
            let operations =
                crate::policy::graphql::operations(&exchange.url, exchange.request.body.as_deref());
            operations.iter().all(|operation| operation.reads())
        };
        if is_collateral || is_incidental || is_query {
            return None;
        }
        sent.recall(recording, cause);
        Some(sent)
    }

    pub fn carries(&self, field: &Field) -> bool {
        let mut places = self.write.call.slots.keys();
        places.any(|place| place.names().next() == Some(&field.name))
    }

    pub fn was_entered(&self, value: &Value) -> bool {
        self.entry_in(value).is_some()
    }

    /// Whether sample text was typed in a control of this name.
    pub fn was_typed_in(&self, name: &str) -> bool {
        let typed = self
            .entries
            .iter()
            .filter(|entry| carries_sample(entry.text));
        typed
            .flat_map(|entry| &entry.control)
            .any(|control| control.name == name)
    }

    /// How many of its values were typed on the page.
    pub fn entries_carried(&self) -> usize {
        let call = &self.write.call;
        let in_path = call.segments.iter().filter(|s| carries_sample(&s.raw));
        in_path.count() + call.slots.values().filter(|v| self.was_entered(v)).count()
    }

    /// Which entry a value is. Only a sample is distinct enough to be found inside longer text.
    pub fn entry_in(&self, value: &Value) -> Option<&Entry<'a>> {
        let first = value.as_array().and_then(|items| items.first());
        let text = plain(first.unwrap_or(value));
        self.entries.iter().find(|entry| {
            text == entry.text || (carries_sample(entry.text) && text.contains(entry.text))
        })
    }

    /// What a value was before anything was entered, if that is known.
    pub fn before(&self, value: &Value) -> Option<Value> {
        match self.entry_in(value) {
            Some(entry) => {
                let was = entry.control.as_ref()?.value();
                (self.knows_values || was != "").then_some(was)
            }
            None if carries_sample(&value.to_string()) => None,
            // A person's clicks on boxes and widgets leave no entry.
            None => self.was_explored().then(|| value.clone()),
        }
    }

    /// Whether the fields that were typed in were empty, as those for a new record are.
    pub fn was_blank(&self) -> Option<bool> {
        let typed = self
            .entries
            .iter()
            .filter_map(|entry| entry.control.as_ref());
        let typed: Vec<&Field> = typed.filter(|field| field.options.is_empty()).collect();
        // A new record's form may suggest a number or a date.
        let has_words = |field: &&Field| field.values.concat().contains(char::is_alphabetic);
        match typed.iter().any(has_words) {
            true => Some(false),
            false => (self.knows_values && typed.iter().any(|f| f.value() == "")).then_some(true),
        }
    }

    fn was_explored(&self) -> bool {
        self.entries.iter().any(|entry| carries_sample(entry.text))
    }

    /// Follows the steps back from the one that caused it to the load of its page.
    fn recall(&mut self, recording: &'a Recording, cause: usize) {
        let before = |at: &usize| {
            let step = &recording.steps[*at];
            step.after
                .filter(|before| before < at && !matches!(step.action, Action::Open { .. }))
        };
        let mut shown = None;
        for at in std::iter::successors(Some(cause), before) {
            let step = &recording.steps[at];
            // The page that its own step led to is not the one that sent it.
            shown = shown.or(step.page.as_ref().filter(|_| at != cause));
            match &step.action {
                Action::Type { target, text, .. }
                | Action::Choose {
                    target,
                    value: text,
                    ..
                } if !text.is_empty() => {
                    let control = None;
                    self.entries.insert(
                        0,
                        Entry {
                            text,
                            target,
                            control,
                        },
                    );
                }
                Action::Click { target } if at == cause => self.button = &target.name,
                _ => {}
            }
        }
        let Some(shown) = shown else { return };
        self.page = Some(shown.url.clone());
        if let Ok(page) = dom::parse(&shown.html) {
            self.knows_values = page.root_element().attr(WITH_VALUES).is_some();
            self.controls = forms::controls(&page).into_iter().map(|(_, f)| f).collect();
            for entry in &mut self.entries {
                entry.control = forms::control(&page, &entry.target.css);
            }
        }
    }
}

pub fn types_sample(step: &Step) -> bool {
    matches!(&step.action, Action::Type { text, .. } if carries_sample(text))
}

/// Set by `capture/scripts/drafts.js` on a page whose markup has its controls' present values.
const WITH_VALUES: &str = "data-wma-values";
