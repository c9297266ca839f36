//! What an answer teaches: new cookies, and which credentials an origin takes.

use std::collections::VecDeque;

use http::header::{self, HeaderMap};

use super::sign_on::renewal;
use super::{Keyring, REMEMBERED, Standing, now};
use crate::egress::cookies::{name_of, pairs_of, text_of};
use crate::egress::{Outgoing, lock, origin_of};
use crate::secrets::{Cookie, Session};

impl Keyring {
    /// Learns from an exchange that a browser made by itself.
    pub fn overhear(&self, sent: &Outgoing, status: u16, answer: &HeaderMap) {
        let by = lock(&self.0).standing(sent);
        self.learn(sent, by, status, answer);
    }

    /// `sent` is the request as it left.
    pub(in crate::egress) fn learn(
        &self,
        sent: &Outgoing,
        by: Standing,
        status: u16,
        answer: &HeaderMap,
    ) {
        let mut state = lock(&self.0);
        if state.session.is_none() {
            return;
        }
        let origin = origin_of(&sent.url);
        let lines = answer.get_all(header::SET_COOKIE).into_iter();
        let set = lines.filter_map(|line| Cookie::parse(&text_of(line), &sent.url));
        let lesson = Lesson {
            sent,
            by,
            accepted: status < 400,
            takes_credentials: answer.contains_key(header::ACCESS_CONTROL_ALLOW_CREDENTIALS),
            attended: state.attended,
            renews: state
                .session
                .as_ref()
                .is_some_and(|session| renewal(session, sent).is_some()),
            origin: &origin,
            carried: pairs_of(&sent.headers),
            set: set.collect(),
        };
        state.update(|session| lesson.apply(session));

        let is_provider = state.is_provider(&origin);
        if !is_provider && !state.session.as_ref().is_some_and(|s| s.covers(&origin)) {
            for mut cookie in lesson.set {
                cookie.origins.insert(origin.clone());
                remember(&mut state.strangers, cookie);
            }
        }
        let location = answer.get(header::LOCATION).map(text_of);
        let mut target = location.and_then(|to| sent.url.join(&to).ok());
        target.iter_mut().for_each(|to| to.set_fragment(None));
        if state.attended && sent.is_navigation() {
            state.note_providers(sent, target.as_ref());
        }
        if let Some(target) = target
            && (target.origin() != sent.url.origin() || state.redirects.contains(&sent.url))
        {
            if is_provider {
                remember(&mut state.returns, target.clone());
            }
            remember(&mut state.redirects, target);
        }
    }
}

struct Lesson<'a> {
    sent: &'a Outgoing,
    by: Standing,
    accepted: bool,
    takes_credentials: bool,
    attended: bool,
    /// It traded a token for a newer one.
    renews: bool,
    origin: &'a str,
    /// The request's cookies, as `name=value`.
    carried: Vec<String>,
    set: Vec<Cookie>,
}

impl Lesson<'_> {
    fn apply(&self, session: &mut Session) {
        let is_called = self.by == Standing::Call && self.accepted;
        let mut joins = is_called && self.takes_credentials && !self.renews;
        if self.by == Standing::Visit {
            session.homes.insert(self.origin.to_owned());
            session.providers.remove(self.origin);
        }
        if is_called || self.by == Standing::Visit {
            let carried = |c: &&mut Cookie| self.carried.contains(&c.pair());
            for cookie in session.cookies.iter_mut().filter(carried) {
                cookie.origins.insert(self.origin.to_owned());
                joins = true;
            }
        }
        let is_known = session.covers(self.origin);
        if self.by != Standing::Direct && self.accepted && (is_called || is_known) {
            joins |= session.take_headers(self.origin, &self.sent.headers);
            if !self.sent.is_navigation() {
                let body = self.sent.body.as_deref().filter(|_| !self.renews);
                joins |= session.take_query(&self.sent.url);
                joins |= session.take_body(&self.sent.url, body.unwrap_or_default());
            }
        }
        if joins && !is_known {
            session.apis.insert(self.origin.to_owned());
        }
        if joins || is_known || session.providers.contains(self.origin) {
            self.set.iter().for_each(|c| self.set_cookie(session, c));
        }
    }

    fn set_cookie(&self, session: &mut Session, cookie: &Cookie) {
        let old = session.cookies.iter().find(|old| old.is_same(cookie));
        let was_secret = old.is_some_and(Cookie::is_secret);
        // A setting that the explorer happened to choose is not the user's.
        if self.by != Standing::Direct && !self.attended && !was_secret && !cookie.is_secret() {
            return;
        }
        // An answer to an earlier login, or to an earlier cookie, must not undo a later one.
        let was_sent = |old: &Cookie| self.carried.contains(&old.pair());
        let was_due = |old: &Cookie| {
            let named = self.carried.iter().any(|pair| name_of(pair) == old.name);
            named || old.fits(&self.sent.url) && !old.has_expired(now())
        };
        if self.by == Standing::Direct && old.is_some_and(|old| was_due(old) && !was_sent(old)) {
            return;
        }
        let replaces = old.is_some_and(|old| old.value != cookie.value);
        let is_rotation = was_secret && replaces && cookie.is_secret() && !self.attended;
        session.rotates |= is_rotation && session.covers(self.origin);
        let is_deletion = cookie.has_expired(now()) || cookie.value.is_empty();
        let is_lost = |old: &&Cookie| is_deletion && (was_secret || old.value.is_empty());
        let lost = old.filter(is_lost).filter(|_| !self.attended).cloned();
        session.set_cookie(cookie.clone(), self.origin, now());
        // It stays as an empty, expired cookie, so that later calls know what they lack.
        if let Some(lost) = lost.filter(|old| old.origins.contains(self.origin)) {
            session.cookies.retain(|other| !other.is_same(&lost));
            session.cookies.push(Cookie {
                value: String::new(),
                expires: Some(1.0),
                ..lost
            });
        }
    }
}

pub(super) fn remember<T>(latest: &mut VecDeque<T>, item: T) {
    latest.push_back(item);
    if latest.len() > REMEMBERED {
        latest.pop_front();
    }
}
