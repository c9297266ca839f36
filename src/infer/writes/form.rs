//! A form in a page's HTML as a tool. Each call fetches the form again, so only the fields that a
//! person would set become parameters.

use indexmap::IndexMap;
use scraper::{ElementRef, Html};
use serde_json::Value;
use url::Url;

use super::builder::Builder;
use super::field::{is_left_to_script, is_search, own_name, param, texts};
use super::sent::Sent;
use crate::extract::barrier::Barrier;
use crate::extract::dom;
use crate::extract::forms::{self, Field, Form, Kind};
use crate::infer::call::{BodyKind, Call, Part, Place};
use crate::infer::inputs::names_id;
use crate::infer::route::is_id;
use crate::infer::{Evidence, request, tokens};

use crate::recording::{Outcome, Recording};
use crate::secrets::holds_placeholder;
use crate::words::{listed, mentions};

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
            || (self.button().is_some_and(acts) && self.form.fields.iter().all(is_settable));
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
        let is_own = |place: &Place| self.form.field(place.name()).is_some();
        let action = &self.form.action;
        call.method == "POST"
            && matches!(call.body, BodyKind::Form | BodyKind::Multipart)
            && (sent.url.origin(), sent.url.path()) == (action.origin(), action.path())
            && fields().any(|(place, _)| is_own(place))
            && fields().all(|(place, value)| is_own(place) || !sent.was_entered(value))
            && texts(&self.form)
                .filter(|field| sent.carries(field))
                .count()
                * 2
                >= texts(&self.form).count()
    }

    /// Whether a script sent its fields in some other way than its markup says.
    pub fn was_diverted_to(&self, sent: &Sent<'_>) -> bool {
        sent.page == Some(self.page)
            && sent.entries_carried() > 0
            && texts(&self.form).next().is_some()
            && texts(&self.form).all(|field| sent.carries(field))
    }

    /// `sent` adds what a script was seen to add.
    pub fn build(&self, sent: Option<&Sent<'_>>, all: &[Self], evidence: &Evidence<'_>) -> Builder {
        let action = Call::of(
            sent.map_or(&self.form.action, |sent| sent.url),
            evidence.charset,
        );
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
        let mut builder = Builder::new(&call, reason, evidence);
        builder.slots = builder.query(&action);
        builder.fetch_form_from(self.page, evidence);
        let siblings: Vec<&Self> = all
            .iter()
            .filter(|other| other.page == self.page && other.names().eq(self.names()))
            .collect();
        // A text field that was not sent belongs to a widget, such as an editor's.
        let is_widget = |field: &Field| {
            sent.is_some_and(|sent| {
                texts(&self.form).any(|text| text == field) && !sent.carries(field)
            })
        };
        let editable = self
            .form
            .fields
            .iter()
            .filter(|field| !is_widget(field))
            .filter_map(|field| Some((field, param(field, &self.form)?)));
        for (field, mut param) in editable.take(MAX_PARAMS) {
            // Where each row has a form, the one that is fetched may be another record's.
            let is_preset = field.values.iter().any(|value| !value.is_empty());
            param.required |= siblings.len() > 1 && is_preset;
            if is_preset && !param.required {
                param.description += " Left out, it stays as the form has it.";
            }
            param.description = param.description.trim().to_owned();
            let template = builder.add_param(own_name(&field.name), param);
            builder
                .slots
                .insert(Place::named(Part::Body, &field.name), template.into());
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
        if let Some(button) = self.button() {
            let (value, label) = &button.options[0];
            builder.button = format!("{label} {}", button.name);
            if !button.name.is_empty() {
                let place = Place::named(Part::Body, &button.name);
                builder
                    .slots
                    .insert(place, request::constant(&value.as_str().into()));
            }
        }
        if let Some(sent) = sent {
            let is_added = |place: &Place| match place.part {
                Part::Body => {
                    self.form.field(place.name()).is_none()
                        && (place.names_action() || tokens::names_token(place.name()))
                }
                part => part == Part::Header,
            };
            sent.add_fixed(&mut builder, is_added, evidence);
        }
        builder
    }

    fn names(&self) -> impl Iterator<Item = &String> {
        self.form.fields.iter().map(|field| &field.name)
    }

    /// The button that does what the form is for.
    fn button(&self) -> Option<&Field> {
        let buttons = self
            .form
            .fields
            .iter()
            .filter(|field| field.kind == Kind::Button);
        let rank = |button: &&Field| {
            let text = format!("{} {}", button.name, button.options[0].1);
            (
                mentions(
                    &text,
                    "cancel back preview draft discard delete remove close",
                ),
                !mentions(&button.options[0].1, SENDS),
                !mentions(&button.name, SENDS),
            )
        };
        buttons.min_by_key(rank)
    }
}

/// What a form with nothing to type must say that it does. Others only lead to another page.
const ACTS: &str = "add save delete remove close reopen archive approve reject publish star unstar \
    watch unwatch follow unfollow like vote subscribe unsubscribe mark toggle enable disable \
    assign move restore start stop retry confirm accept update";
/// Hidden fields that tell one form from another at the same address.
const ACTING_KEYS: &str = "do action act cmd command op operation _method task";
const SENDS: &str = "save submit create add send post update publish comment";
const MAX_PAGES: usize = 300;
const MAX_PARAMS: usize = 40;
