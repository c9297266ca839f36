//! A form in a page's HTML as a tool. Each call fetches the form again, so only the fields that a
//! person would set become parameters.

use indexmap::IndexMap;
use scraper::{ElementRef, Html};
use serde_json::Value;
use url::Url;

use super::builder::{Builder, Named};
use super::buttons;
use super::field::{is_left_to_script, is_search, own_name, param, texts};
use super::filling::{self, Filling};
use super::scripted::{self, KEPT, REPLACED};
use super::sent::Sent;
use crate::extract::barrier::Barrier;
use crate::extract::dom;
use crate::extract::forms::{self, Field, Form, Kind};
use crate::extract::json::plain;
use crate::infer::call::{BodyKind, Call, Part, Place};
use crate::infer::inputs::{is_blank, names_id};
use crate::infer::{Evidence, request, tokens};
use crate::model::ids::is_id;
use crate::policy::carries_sample;
use crate::recording::{Outcome, Recording};
use crate::secrets::holds_placeholder;
use crate::spec::{Param, ParamType};
use crate::text::words::{listed, mentions};

pub struct Offered<'a> {
    pub page: &'a Url,
    form: Form<'a>,
}

/// Each page with a form that a GET with no secret in it can fetch again.
pub fn pages(recording: &Recording) -> IndexMap<&Url, Html> {
    let mut pages = IndexMap::new();
    for exchange in recording.exchanges.iter().filter(|e| e.method == "GET") {
        if let Outcome::Answered {
            status: 200,
            response,
        } = &exchange.outcome
            && response
                .header("content-type")
                .is_some_and(|kind| kind.contains("html"))
            && let Some(body) = &response.body
            && (body.contains("<form") || body.contains("<FORM"))
            && !holds_placeholder(exchange.url.as_str())
            && !pages.contains_key(&exchange.url)
            && pages.len() < MAX_PAGES
            && let Ok(page) = dom::parse(body)
            && Barrier::in_page(&page, &exchange.url).is_none()
        {
            pages.insert(&exchange.url, page);
        }
    }
    pages
}

pub fn offered<'a>(pages: &'a IndexMap<&Url, Html>) -> Vec<Offered<'a>> {
    let each = pages.iter().flat_map(|(page, html)| {
        let forms = forms::forms(html, page).into_iter();
        forms.map(|form| Offered { page, form })
    });
    let is_usable = |offered: &Offered<'_>| {
        let is_beyond =
            |f: &Field| f.kind == Kind::Password || (f.kind == Kind::File && f.required);
        offered.form.action.origin() == offered.page.origin()
            && !offered.form.fields.iter().any(is_beyond)
    };
    each.filter(is_usable).collect()
}

impl Offered<'_> {
    /// Whether its markup alone shows that it writes, and where to.
    pub fn writes(&self) -> bool {
        let (element, action) = (self.form.element, &self.form.action);
        let has_action = element
            .attr("action")
            .is_some_and(|action| !matches!(action, "" | "#"));
        // A dialog's form is often told by a script where to go.
        let is_dialog = |e: ElementRef<'_>| {
            let marks = ["class", "role"].map(|name| e.attr(name).unwrap_or_default());
            dom::tag(e) == "dialog" || dom::unseen(e) || mentions(&marks.join(" "), "modal dialog")
        };
        let is_aimed = has_action || !dom::ancestors(element).chain([element]).any(is_dialog);
        let searches = self.form.fields.iter().any(is_search)
            && !texts(&self.form).any(|f| f.kind == Kind::Prose || f.required);
        let acts = |button: &Field| {
            mentions(
                &format!("{} {} {}", button.name, button.options[0].1, action.path()),
                ACTS,
            )
        };
        let is_settable =
            |field: &Field| !is_left_to_script(field) || param(field, &self.form).is_some();
        let is_whole = texts(&self.form).next().is_some()
            || (buttons::pressed(&self.form, None).is_some_and(acts)
                && self.form.fields.iter().all(is_settable));
        self.form.posts && is_aimed && is_whole && !searches
    }

    /// Whether a request is this form's own, though a script may have sent it.
    pub fn was_sent_as(&self, sent: &Sent<'_>) -> bool {
        let call = &sent.write.call;
        let fields = || {
            call.slots
                .iter()
                .filter(|(place, _)| place.part == Part::Body)
        };
        let is_own = |place: &Place| self.has(place);
        let action = self.action_of(buttons::pressed(&self.form, Some(sent)));
        call.method == "POST"
            && matches!(call.body, BodyKind::Form | BodyKind::Multipart)
            && (sent.exchange.url.origin(), sent.exchange.url.path())
                == (action.origin(), action.path())
            && fields().any(|(place, _)| is_own(place))
            && !carries_sample(sent.exchange.url.as_str())
            && fields().all(|(place, value)| is_own(place) || !sent.was_entered(value))
            && texts(&self.form)
                .filter(|field| sent.carries(field))
                .count()
                * 2
                >= texts(&self.form).count()
    }

    /// Whether a script sent its fields in some other way than its markup says.
    pub fn was_diverted_to(&self, sent: &Sent<'_>) -> bool {
        sent.page.as_ref() == Some(self.page)
            && sent.entries_carried() > 0
            && texts(&self.form).next().is_some()
            && texts(&self.form).all(|field| sent.carries(field))
    }

    /// `sent` adds what a script was seen to add.
    pub fn build(&self, sent: Option<&Sent<'_>>, all: &[Self], evidence: &Evidence<'_>) -> Builder {
        let pressed = buttons::pressed(&self.form, sent);
        let action = sent.map_or_else(|| self.action_of(pressed), |sent| sent.exchange.url.clone());
        let action = Call::of(&action, evidence.charset);
        let mut call = Call {
            method: "POST".to_owned(),
            ..action.clone()
        };
        call.body = match (sent, self.form.multipart) {
            (Some(sent), _) => sent.write.call.body,
            (None, true) => BodyKind::Multipart,
            (None, false) => BodyKind::Form,
        };
        let fixed = || {
            self.form
                .fields
                .iter()
                .filter(|field| field.kind == Kind::Fixed)
        };
        let acting = fixed().filter(|field| listed(ACTING_KEYS, &field.name));
        call.add_pairs(
            Part::Body,
            acting
                .map(|f| (f.name.clone(), f.values.concat()))
                .collect(),
        );

        let reason = sent.map_or("a form that posts", |sent| &sent.write.reason);
        let mut builder = Builder::new(
            &call,
            reason,
            &|segment| self.named(segment, sent),
            evidence,
        );
        builder.slots = builder.query(&action);
        builder.fetch_form_from(self.page, evidence);
        let siblings: Vec<&Self> = all
            .iter()
            .filter(|other| other.page == self.page && other.names().eq(self.names()))
            .collect();
        let fillings = filling::find(&mut builder, (&self.form, self.page), &call, sent, evidence);
        builder.reads_record = !fillings.is_empty() || texts(&self.form).any(|f| f.value() != "");
        for field in &self.form.fields {
            let place = Place::named(Part::Body, &field.name);
            let filling = fillings.get(&field.name).filter(|_| !self.is_twin(field));
            let param = self.param(field, sent, siblings.len() > 1);
            let name = own_name(&field.name);
            let template = match (param, filling.cloned()) {
                _ if builder.slots.contains_key(&place) => continue,
                (param, Some(Filling::Kept(step, take))) => {
                    let param = param.map(|param| {
                        explained(
                            Param {
                                required: false,
                                ..param
                            },
                            KEPT,
                        )
                    });
                    builder.add_kept(step, name, param, take)
                }
                (param, Some(Filling::Unknown)) => {
                    let param = Param {
                        required: true,
                        ..param.unwrap_or_default()
                    };
                    builder.add_param(name, explained(param, REPLACED))
                }
                (Some(param), None) if param.required || !builder.is_full() => {
                    let is_preset = field.values.iter().any(|value| !value.is_empty());
                    let note = if is_preset && !param.required {
                        AS_IN_FORM
                    } else {
                        ""
                    };
                    builder.add_param(name, explained(param, note))
                }
                _ => continue,
            };
            builder.slots.insert(place, template.into());
        }
        for field in fixed() {
            let (place, value) = (Place::named(Part::Body, &field.name), field.values.concat());
            let varies = || {
                siblings
                    .iter()
                    .any(|other| other.form.field(&field.name) != Some(field))
            };
            let template = match () {
                () if holds_placeholder(&value) || value.is_empty() => None,
                () if listed(ACTING_KEYS, &field.name) => Some(request::constant(&value.into())),
                () if varies() && (names_id(&place) || is_id(&value)) => {
                    Some(builder.record(own_name(&field.name), &value).into())
                }
                () if names_id(&place) && siblings.len() > 1 => {
                    builder.known_record(&value).map(Value::from)
                }
                () => None,
            };
            if let Some(template) = template {
                builder.slots.entry(place).or_insert(template);
            }
        }
        buttons::add(&mut builder, &self.form, pressed);
        if let Some(sent) = sent {
            let is_added = |place: &Place| match place.part {
                Part::Body => {
                    !self.has(place) && (place.names_action() || tokens::names_token(place.name()))
                }
                part => part == Part::Header,
            };
            scripted::add_fixed(sent, &mut builder, is_added, evidence);
            self.require_added(&mut builder, sent);
        }
        builder
    }

    fn names(&self) -> impl Iterator<Item = &String> {
        self.form.fields.iter().map(|field| &field.name)
    }

    /// None for a field that a person does not set.
    fn param(&self, field: &Field, sent: Option<&Sent<'_>>, is_one_of_many: bool) -> Option<Param> {
        let mut slots = sent.into_iter().flat_map(|sent| &sent.write.call.slots);
        let holds_sample = |(place, value): (&Place, &Value)| {
            place.names().next() == Some(&field.name) && carries_sample(&value.to_string())
        };
        let is_typed = texts(&self.form).any(|text| text == field);
        let mut param = match param(field, &self.form) {
            // A text field that was not sent belongs to a widget, such as an editor's.
            _ if is_typed && sent.is_some_and(|sent| !sent.carries(field)) => return None,
            // And that widget puts its text in a hidden one.
            None if field.kind == Kind::Fixed && slots.any(holds_sample) => Param::default(),
            param => param?,
        };
        // Where each row has a form, the one that is fetched may be another record's.
        param.required |= is_one_of_many && field.values.iter().any(|value| !value.is_empty());
        Some(param)
    }

    /// Fields that a script added to a record's form are that record's, and no page gives them.
    fn require_added(&self, builder: &mut Builder, sent: &Sent<'_>) {
        let is_edit =
            builder.own_id().is_some() && texts(&self.form).any(|field| field.value() != "");
        for (place, value) in sent.write.call.slots.iter().filter(|_| is_edit) {
            let text = plain(value);
            let is_added =
                place.part == Part::Body && !self.has(place) && !builder.slots.contains_key(place);
            let is_shown = sent.controls.iter().any(|shown| {
                shown.name == place.name() && shown.kind != Kind::Fixed && !is_blank(&shown.value())
            });
            if is_added && is_shown && !text.is_empty() && !holds_placeholder(&text) {
                let kind = if value.is_array() {
                    ParamType::List
                } else {
                    ParamType::String
                };
                let param = Param {
                    kind,
                    required: true,
                    ..Param::default()
                };
                let template =
                    builder.add_param(own_name(place.name()), explained(param, REPLACED));
                builder.slots.insert(place.clone(), template.into());
            }
        }
    }

    /// A segment of the action that is also a field's value names the record, as an id would.
    fn named(&self, segment: &str, sent: Option<&Sent<'_>>) -> Option<Named> {
        let is_it = |field: &Field| {
            matches!(field.kind, Kind::Fixed | Kind::Line(_))
                && field.values == [segment]
                && !listed(ACTING_KEYS, &field.name)
        };
        let is_shown = self.page.path().split('/').any(|own| own == segment);
        let is_value = is_shown
            && self.form.fields.iter().any(is_it)
            && sent.is_none_or(|s| s.was_blank() != Some(true));
        is_value.then(|| Named {
            name: None,
            value: segment.to_owned(),
            examples: Vec::new(),
        })
    }

    fn action_of(&self, button: Option<&Field>) -> Url {
        let own = button.and_then(|button| self.page.join(button.action.as_ref()?).ok());
        let own = own.filter(|own| own.origin() == self.page.origin());
        own.unwrap_or(self.form.action.clone())
    }

    fn has(&self, place: &Place) -> bool {
        place
            .names()
            .next()
            .is_some_and(|name| self.form.field(name).is_some())
    }

    /// Whether a hidden field only speaks for a box of the same name.
    fn is_twin(&self, field: &Field) -> bool {
        let mut others = self
            .form
            .fields
            .iter()
            .filter(|other| other.name == field.name);
        field.kind == Kind::Fixed && others.any(|other| other.kind != Kind::Fixed)
    }
}

fn explained(mut param: Param, note: &str) -> Param {
    param.description = format!("{} {note}", param.description).trim().to_owned();
    param
}

const AS_IN_FORM: &str = "Left out, it stays as the form has it.";
/// What a form with nothing to type must say that it does. Others only lead to another page.
const ACTS: &str = "add save delete remove close reopen archive approve reject publish star unstar \
    watch unwatch follow unfollow like vote subscribe unsubscribe mark toggle enable disable \
    assign move restore start stop retry confirm accept update";
/// Hidden fields that tell one form from another at the same address.
const ACTING_KEYS: &str = "do action act cmd command op operation _method task";
const MAX_PAGES: usize = 300;
