//! Listings whose pages are turned by posting a form back, with the state that it holds.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use regex::Regex;
use scraper::ElementRef;
use url::Url;

use super::steps;
use crate::extract::dom;
use crate::extract::forms::postbacks::{self, Control, Fields, Sends};
use crate::extract::forms::{self, Form, Kind};
use crate::extract::next::says_next;
use crate::infer::call::{Call, Key, Part, Place};
use crate::infer::reading::Reading;
use crate::infer::sample::{Sample, Source};
use crate::infer::{Draft, Evidence};
use crate::model::page::Page;
use crate::policy::{self, Attempt, Cause, Judgement};
use crate::recording::{Outcome, Recording};
use crate::spec::{NextPage, Paging, Postback, Shape, Step};
use crate::text::words::mentions;

/// How the pages at a sample's address are turned.
#[derive(Debug, Clone, PartialEq)]
pub struct Turning {
    postbacks: Vec<Postback>,
    /// The page whose form has the state that the sample sent.
    form_page: Option<Call>,
}

/// What the pages with one form show.
#[derive(Default)]
struct Pager {
    /// At most one of numbers, and one that says "next".
    kinds: IndexMap<bool, Postback>,
    /// What its controls, and the others beside them, send.
    turns: Vec<Fields>,
    /// The samples that show it.
    shown_in: HashSet<usize>,
}

/// Gives the exchanges that only turned a page, each with the reason.
pub fn find(samples: &mut [Sample<'_>], recording: &Recording) -> HashMap<usize, &'static str> {
    let mut pagers: IndexMap<String, Pager> = IndexMap::new();
    let mut states: HashMap<String, HashSet<(String, String)>> = HashMap::new();
    let mut form_pages: HashMap<String, Call> = HashMap::new();
    let posts: Vec<&Sample<'_>> = samples.iter().filter(|sample| is_post(sample)).collect();
    for sample in samples.iter().filter(|s| s.source == Source::Document) {
        let Some(page) = sample.page() else { continue };
        let mut forms = forms::forms(&page.dom, &page.url);
        forms.retain(|form| form.posts && form.action.origin() == page.url.origin());
        for form in &forms {
            let hidden = form.fields.iter().filter(|field| field.kind == Kind::Fixed);
            let hidden = hidden.map(|field| (field.name.clone(), field.values.concat()));
            states
                .entry(address(&form.action))
                .or_default()
                .extend(hidden);
            if sample.call.method == "GET" {
                form_pages
                    .entry(address(&form.action))
                    .or_insert(sample.call.clone());
            }
        }
        if forms
            .iter()
            .any(|form| address(&form.action) == address(&page.url))
        {
            let pager = pagers.entry(address(&page.url)).or_default();
            pager.read(sample.order, page, &forms, &posts, recording);
        }
    }
    let mut parts = HashMap::new();
    for (place, pager) in pagers.iter_mut().filter(|(_, p)| !p.kinds.is_empty()) {
        pager.kinds.sort_keys();
        let own = samples
            .iter_mut()
            .filter(|sample| address(&sample.url) == *place);
        for sample in own.filter(|sample| sample.source == Source::Document) {
            if is_post(sample) && pager.turns.iter().any(|turn| has(&sample.call, turn)) {
                parts.insert(sample.order, "a later page of a listing");
                continue;
            }
            let form_page = form_pages.get(place).filter(|_| is_post(sample));
            let form_page = form_page.filter(|_| forget_state(&mut sample.call, &states[place]));
            let postbacks = pager.kinds.values().cloned();
            let is_listing = is_post(sample) || pager.shown_in.contains(&sample.order);
            sample.call.turning = Some(Box::new(Turning {
                postbacks: postbacks.filter(|_| is_listing).collect(),
                form_page: form_page.cloned(),
            }));
        }
    }
    parts
}

pub fn add(draft: &mut Draft, reading: &Reading<'_>, evidence: &Evidence<'_>) {
    let samples = reading.endpoint.samples.iter();
    let mut all = samples.filter_map(|sample| sample.call.turning.as_deref());
    let tool = &mut draft.tool;
    let page = all.clone().find_map(|turning| turning.form_page.as_ref());
    if let Some(request) = page.and_then(|page| steps::as_recorded(page, evidence)) {
        tool.steps.push(Step {
            form: true,
            ..Step::new("form_page", request)
        });
    }
    let is_open = reading.pager.is_none() && reading.result.shape == Shape::Rows;
    if let Some(turning) = all.find(|turning| is_open && !turning.postbacks.is_empty()) {
        tool.request.postbacks.clone_from(&turning.postbacks);
        tool.paging = Some(Paging::by(NextPage::Page { start: 1 }));
        tool.evidence
            .push("its pager posts the page's form back".to_owned());
    }
}

impl Pager {
    fn read(
        &mut self,
        order: usize,
        page: &Page,
        forms: &[Form<'_>],
        posts: &[&Sample<'_>],
        recording: &Recording,
    ) {
        let controls = postbacks::controls(&page.dom);
        let mut turning = controls
            .iter()
            .filter(|c| c.number() == Some(2) || is_next(c))
            .collect::<Vec<_>>();
        // A double arrow often leads to the last page.
        turning.sort_by_key(|control| matches!(&*control.label, "»" | ">>" | ">|"));
        for control in turning.into_iter().take(MOST_TRIED) {
            let Some(postback) = postback(control, page, posts) else {
                continue;
            };
            let form = control.form(forms, &postback.sends);
            let was_read = posts.iter().any(|post| has(&post.call, &postback.sends));
            let is_pager = form
                .is_some_and(|form| was_read || may_send(form, &postback, recording))
                && !policy::posts_back_a_write(postback.sends.iter())
                && (postback.label.is_some() || are_in_a_row(&controls, &postback));
            if is_pager {
                self.turns.extend(beside(control, &controls, &postback));
                self.shown_in.insert(order);
                self.kinds
                    .entry(postback.label.is_some())
                    .or_insert(postback);
            }
        }
    }
}

fn is_next(control: &Control<'_>) -> bool {
    let mut names = ["id", "name", "class", "rel"]
        .iter()
        .filter_map(|a| control.element.attr(a));
    control.number().is_none()
        && (says_next(&control.label) || names.any(|name| mentions(name, "next")))
}

fn postback(control: &Control<'_>, page: &Page, posts: &[&Sample<'_>]) -> Option<Postback> {
    let (sends, script) = match &control.sends {
        Sends::Fields(fields) => (fields.clone(), None),
        Sends::Call { name, arguments } => {
            let names = set_by(name, page).or_else(|| seen_to_hold(arguments, posts))?;
            (
                names.into_iter().zip(arguments.clone()).collect(),
                Some(name.clone()),
            )
        }
    };
    let label = control.number().is_none().then(|| control.label.clone());
    let is_plain = label.iter().all(|text| text.len() <= LONGEST_LABEL);
    is_plain.then_some(Postback {
        sends,
        script,
        label,
    })
}

/// The fields in which a function of the page puts its arguments.
fn set_by(function: &str, page: &Page) -> Option<Vec<String>> {
    let head = Regex::new(&format!(
        r"function +{} *\(([^)]*)\)",
        regex::escape(function)
    ))
    .ok()?;
    let mut scripts = dom::tagged(page.dom.root_element(), &["script"]);
    scripts.find_map(|script| {
        let code: String = script.text().collect();
        let found = head.captures(&code)?;
        let body = &code[found.get(0)?.end()..];
        let body = body.split("function").next()?;
        let names = found[1].split(',').map_while(|parameter| {
            let parameter = regex::escape(parameter.trim());
            let setting = format!(r#"([\w$]+)(?:['"][\])])?\.value *= *{parameter}\b"#);
            Some(Regex::new(&setting).ok()?.captures(body)?[1].to_owned())
        });
        Some(names.collect::<Vec<_>>()).filter(|names| !names.is_empty())
    })
}

/// The fields that held a call's arguments when it was made.
fn seen_to_hold(arguments: &[String], posts: &[&Sample<'_>]) -> Option<Vec<String>> {
    let arguments: Vec<&String> = arguments
        .iter()
        .take_while(|text| !text.is_empty())
        .collect();
    let holder = |call: &Call, text: &String| {
        let mut fields = call
            .slots
            .iter()
            .filter(|(at, own)| at.part == Part::Body && *own == text);
        let (place, _) = fields.next()?;
        fields.next().is_none().then(|| place.name().to_owned())
    };
    let mut posts = posts.iter().filter(|_| !arguments.is_empty());
    posts.find_map(|post| {
        arguments
            .iter()
            .map(|text| holder(&post.call, text))
            .collect()
    })
}

/// Whether the explorer would have let it through, and did not hold it.
fn may_send(form: &Form<'_>, postback: &Postback, recording: &Recording) -> bool {
    let mut own = form_urlencoded::Serializer::new(String::new());
    let own = own.extend_pairs(&postback.sends).finish();
    let was_held = recording.exchanges.iter().any(|exchange| {
        let body = exchange.request.body.as_deref().unwrap_or_default();
        matches!(exchange.outcome, Outcome::Held { .. })
            && own
                .split('&')
                .all(|pair| body.split('&').any(|sent| sent == pair))
    });
    let (method, url, body) = ("POST", &form.action, Some(own.as_str()));
    let judgement = policy::judge(&Attempt { method, url, body }, Cause::Filter);
    !was_held && !matches!(judgement, Judgement::Write(_))
}

/// Whether numbered controls are a pager's, and not one in each row of the listing.
fn are_in_a_row(controls: &[Control<'_>], postback: &Postback) -> bool {
    let peers = controls
        .iter()
        .filter(|c| c.number().is_some() && c.sends_like(postback).is_some());
    let row = |control: &Control<'_>| {
        dom::ancestors(control.element)
            .find(|e| dom::tag(*e) == "tr")
            .map(|row| row.id())
    };
    let mut rows: HashMap<_, Vec<Option<u64>>> = HashMap::new();
    peers.for_each(|control| rows.entry(row(control)).or_default().push(control.number()));
    // A pager may be both above and below.
    rows.values().all(|numbers| numbers.contains(&Some(2)))
}

/// What a pager's control and its neighbours send, and the other commands of the same grid.
fn beside(control: &Control<'_>, controls: &[Control<'_>], postback: &Postback) -> Vec<Fields> {
    let holder = |element: ElementRef<'_>| {
        let mut above = dom::ancestors(element);
        let holder = above.find(|e| e.child_elements().nth(1).is_some());
        holder
            .filter(|e| {
                dom::tagged(*e, &["form", "table", "select"])
                    .next()
                    .is_none()
                    && dom::tag(*e) != "form"
            })
            .map(|e| e.id())
    };
    let own = holder(control.element);
    let each = controls.iter().filter_map(|other| {
        let is_near = || {
            own.is_some()
                && dom::ancestors(other.element)
                    .take(3)
                    .any(|e| Some(e.id()) == own)
        };
        match &other.sends {
            _ if let Some(fields) = other.sends_like(postback) => Some(fields),
            Sends::Call { name, arguments } if Some(name) == postback.script.as_ref() => {
                let fields: Fields = postback
                    .sends
                    .keys()
                    .cloned()
                    .zip(arguments.clone())
                    .collect();
                (fields.first() == postback.sends.first() || is_near()).then_some(fields)
            }
            Sends::Fields(fields) => is_near().then(|| fields.clone()),
            Sends::Call { .. } => None,
        }
    });
    each.collect()
}

/// Takes out the hidden fields that went back as a page had them. False if there were none.
fn forget_state(call: &mut Call, states: &HashSet<(String, String)>) -> bool {
    let before = call.slots.len();
    call.slots.retain(
        |place, value| match (place.part, &place.keys[..], value.as_str()) {
            (Part::Body, [Key::Name(name)], Some(text)) => {
                text.is_empty() || !states.contains(&(name.clone(), text.to_owned()))
            }
            (Part::Body, [Key::Name(name), _, ..], _) => states.iter().all(|(own, _)| own != name),
            _ => true,
        },
    );
    call.slots.len() < before
}

fn has(call: &Call, fields: &Fields) -> bool {
    let sent = |name: &str| call.slots.get(&Place::named(Part::Body, name));
    // An image sends the spot that was clicked.
    let is_spot = |name: &str| name.ends_with(".x") || name.ends_with(".y");
    let mut fields = fields.iter();
    fields.all(|(name, value)| sent(name).is_some_and(|own| own == value || is_spot(name)))
}

fn is_post(sample: &Sample<'_>) -> bool {
    sample.source == Source::Document && sample.call.method == "POST"
}

fn address(url: &Url) -> String {
    url[..url::Position::AfterPath].to_ascii_lowercase()
}

const MOST_TRIED: usize = 8;
const LONGEST_LABEL: usize = 40;
