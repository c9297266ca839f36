//! Walks every piece of text in a recording, always in the same order.

use url::{Position, Url};

use super::names::is_secret_field;
use crate::recording::survey::Survey;
use crate::recording::{Action, Exchange, Message, Outcome, Recording, Step};

/// Where a text was found.
#[derive(Debug, Clone, Copy)]
pub struct Place<'a> {
    pub side: Side,
    pub form: Form<'a>,
    /// The method, origin and path of its exchange. Empty outside one.
    pub endpoint: &'a str,
    /// Whether its exchange went to another origin than the entry's.
    pub foreign: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    /// The user gave it: the entry URL, or something typed.
    User,
    Request,
    Response,
    /// The rendered page, or a note about it.
    Page,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Form<'a> {
    /// From the path on. An origin is never a secret.
    Url,
    Header(&'a str),
    Password,
    Other,
}

/// Calls `visit` with each text, and puts what it returns in that text's place.
pub fn walk(recording: &mut Recording, visit: impl FnMut(Place, &str) -> Option<String>) {
    let mut walker = Walker(visit);
    let home = recording.entry.origin();
    walker.url(outside(Side::User), &mut recording.entry);
    for exchange in &mut recording.exchanges {
        walker.exchange(exchange.url.origin() != home, exchange);
    }
    for (index, step) in recording.steps.iter_mut().enumerate() {
        walker.step(index == 0, step);
    }
    let skipped = recording.skipped.iter_mut();
    let examples = skipped.flat_map(|skipped| &mut skipped.examples);
    walker.texts(outside(Side::Request), examples);
    walker.texts(outside(Side::User), &mut recording.goal);
    if let Some(published) = &mut recording.published {
        walker.url(outside(Side::Request), &mut published.url);
        walker.texts(outside(Side::Page), [&mut published.text]);
    }
    for probe in &mut recording.probes {
        walker.exchange(probe.exchange.url.origin() != home, &mut probe.exchange);
        walker.texts(outside(Side::Page), [&mut probe.manner]);
        if let Some(landed) = &mut probe.landed {
            walker.url(outside(Side::Request), landed);
        }
    }
}

struct Walker<F>(F);

impl<F: FnMut(Place, &str) -> Option<String>> Walker<F> {
    fn exchange(&mut self, foreign: bool, exchange: &mut Exchange) {
        let path = &exchange.url[Position::BeforeHost..Position::AfterPath];
        let endpoint = &format!("{} {path}", exchange.method);
        let at = |side| Place {
            endpoint,
            foreign,
            ..outside(side)
        };
        self.url(at(Side::Request), &mut exchange.url);
        self.message(at(Side::Request), &mut exchange.request);
        match &mut exchange.outcome {
            Outcome::Answered { response, .. } => self.message(at(Side::Response), response),
            Outcome::Held { reason } | Outcome::Sent { reason } | Outcome::Failed { reason } => {
                self.texts(at(Side::Page), [reason]);
            }
        }
    }

    fn message(&mut self, place: Place, message: &mut Message) {
        for (name, value) in &mut message.headers {
            let form = Form::Header(name);
            self.texts(Place { form, ..place }, [value]);
        }
        self.texts(place, &mut message.body);
    }

    fn step(&mut self, is_first: bool, step: &mut Step) {
        let on_page = outside(Side::Page);
        match &mut step.action {
            Action::Open { url, label } => {
                self.url(outside(if is_first { Side::User } else { Side::Page }), url);
                self.texts(on_page, [label]);
            }
            Action::Click { target } | Action::DoubleClick { target } => {
                self.texts(on_page, [&mut target.name, &mut target.css]);
            }
            Action::Type { target, text, .. } => {
                let mut typed = outside(Side::User);
                if is_secret_field(&target.name) || is_secret_field(&target.css) {
                    typed.form = Form::Password;
                }
                self.texts(typed, [text]);
                self.texts(on_page, [&mut target.name, &mut target.css]);
            }
            Action::Choose {
                target,
                value,
                label,
            } => self.texts(on_page, [&mut target.name, &mut target.css, value, label]),
            Action::Scroll => {}
        }
        if let Some(page) = &mut step.page {
            self.url(on_page, &mut page.url);
            self.texts(on_page, [&mut page.title, &mut page.text, &mut page.html]);
            if let Some(survey) = &mut page.survey {
                self.survey(survey);
            }
        }
    }

    /// A survey has thousands of short texts, which are searched as one.
    fn survey(&mut self, survey: &mut Survey) {
        let (urls, texts) = survey.texts_mut();
        let on_page = outside(Side::Page);
        urls.into_iter().for_each(|url| self.url(on_page, url));
        let each: Vec<&str> = texts.iter().map(|text| text.as_str()).collect();
        if let Some(changed) = (self.0)(on_page, &each.join(BETWEEN)) {
            let mut parts = changed.split(BETWEEN);
            for text in texts {
                parts.next().unwrap_or_default().clone_into(text);
            }
        }
    }

    fn url(&mut self, place: Place, url: &mut Url) {
        // These fail only for a URL with no host, which has no user either.
        let _ = (url.set_password(None), url.set_username(""));
        let form = Form::Url;
        if let Some(rest) = (self.0)(Place { form, ..place }, &url[Position::BeforePath..]) {
            let origin = &url[..Position::BeforePath];
            let slash = if rest.starts_with('/') { "" } else { "/" };
            if let Ok(changed) = Url::parse(&format!("{origin}{slash}{rest}")) {
                *url = changed;
            }
        }
    }

    fn texts<'a>(&mut self, place: Place, texts: impl IntoIterator<Item = &'a mut String>) {
        for text in texts {
            if let Some(changed) = (self.0)(place, text) {
                *text = changed;
            }
        }
    }
}

fn outside(side: Side) -> Place<'static> {
    Place {
        side,
        form: Form::Other,
        endpoint: "",
        foreign: false,
    }
}

/// No value goes on past it, and no text of a survey holds it.
const BETWEEN: &str = " <\"'>\n";
