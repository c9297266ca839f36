//! Which segments of a write's addresses are arguments.

use super::{Builder, Named, Namer};
use crate::infer::Evidence;
use crate::infer::call::{Call, Segment, is_word};
use crate::infer::route::Piece;
use crate::model::grammar;
use crate::model::ids::is_id;
use crate::policy::carries_sample;
use crate::spec::{Param, literal};
use crate::store::lint;
use crate::text::words::{listed, mentions};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

impl Builder {
    /// A call's route, and the template for each piece of it that stays open.
    pub(super) fn route(
        &mut self,
        call: &Call,
        named: Namer<'_>,
        evidence: &Evidence<'_>,
    ) -> (Vec<Piece>, Vec<String>) {
        let (routed, entry) = (
            evidence.router.route(call),
            evidence.router.route(&evidence.entry),
        );
        let mut values = routed.values.iter();
        let text = |piece: &Piece| match piece {
            Piece::Fixed(segment) => (segment.text(), false),
            Piece::Open { .. } => values.next().cloned().unwrap_or_default(),
        };
        let texts: Vec<(String, bool)> = routed.route.iter().map(text).collect();
        let length = texts
            .iter()
            .rposition(|(text, _)| !text.is_empty())
            .map_or(0, |last| last + 1);
        let mut earlier = self.records.clone();
        let (mut route, mut open) = (routed.route.clone(), Vec::new());
        let parts: Vec<String> = texts.iter().map(|(text, _)| text.clone()).collect();
        for (at, (value, spans)) in texts.iter().enumerate() {
            let kind = at
                .checked_sub(1)
                .and_then(|before| grammar::kind_of(&parts[before]));
            let is_value =
                carries_sample(value) || (lint::may_name_record(&parts, at) && !is_id(value));
            if let Some(named) = named(value).filter(|_| is_value) {
                let (after, ending) = match &route[at] {
                    Piece::Fixed(segment) => (segment.after, String::new()),
                    Piece::Open { after, ending, .. } => (*after, ending.clone()),
                };
                route[at] = Piece::Open {
                    after,
                    ending,
                    is_file: false,
                };
                open.push(self.named_record(value, named, kind, *spans));
                continue;
            }
            let Piece::Open { after, ending, .. } = &routed.route[at] else {
                continue;
            };
            // In `/orders/new`, `/orders/7` and `/add_order`, other words would lead to other forms.
            let names_form = match texts[..length].get(at + 1) {
                Some((next, _)) => {
                    listed("new add create", next)
                        || (is_id(next) && value.chars().all(|c| c.is_ascii_lowercase()))
                }
                None => mentions(value, "new add create edit update delete"),
            };
            if names_form && is_word(value) && !is_id(value) {
                route[at] = Piece::Fixed(Segment::new(*after, &format!("{value}{ending}")));
            } else if let Some(known) = earlier.iter().position(|(known, _)| known == value) {
                open.push(earlier.remove(known).1);
            } else {
                // Where the capture began is a fair default for a project, and never for the record.
                let is_context =
                    at + 2 < length && entry.route.get(..=at) == routed.route.get(..=at);
                let number = routed.route[..at]
                    .iter()
                    .filter(|p| matches!(p, Piece::Open { .. }))
                    .count();
                let param = Param {
                    default: is_context.then(|| entry.values[number].0.as_str().into()),
                    spans_segments: *spans,
                    ..Param::default()
                };
                let wanted = match (kind, is_id(value)) {
                    (Some(kind), true) => format!("{kind}_id"),
                    (Some(kind), false) => kind,
                    (None, true) => "id".to_owned(),
                    (None, false) => "name".to_owned(),
                };
                open.push(self.new_record(&wanted, value, param));
            }
        }
        if self.path.is_empty() {
            let mut templates = open.iter().cloned();
            let template =
                |piece: &Piece| matches!(piece, Piece::Open { .. }).then(|| templates.next())?;
            self.path = parts.into_iter().zip(route.iter().map(template)).collect();
        }
        (route, open)
    }

    /// The template of a segment that holds a value which the request or the page has too.
    fn named_record(
        &mut self,
        segment: &str,
        named: Named,
        kind: Option<String>,
        spans: bool,
    ) -> String {
        let template = self.known_record(&named.value).unwrap_or_else(|| {
            let wanted = named.name.or(kind).unwrap_or("name".to_owned());
            let (examples, spans_segments) = (named.examples, spans);
            let param = Param {
                examples,
                spans_segments,
                ..Param::default()
            };
            self.new_record(&wanted, &named.value, param)
        });
        let encode = |text| literal(&utf8_percent_encode(text, AROUND_A_VALUE).to_string());
        let (before, after) = segment.split_once(&named.value).unwrap_or_default();
        format!("{}{template}{}", encode(before), encode(after))
    }
}

const AROUND_A_VALUE: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');
