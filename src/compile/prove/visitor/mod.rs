//! Asking as a visitor, to learn how a call can tell that its session has ended.

mod signs;

use std::sync::atomic::Ordering;

use super::Run;
use super::baseline::lone_value;
use crate::extract::Extracted;
use crate::infer::Arguments;
use crate::replay::Tape;
use crate::replay::drift::expected::mark;
use crate::replay::drift::signs::{Look, look};
use crate::replay::drift::{Glimpse, is_denial};
use crate::spec::{Shape, Signs, Via, VisitorGets};

/// One call, as the session and as a visitor made it.
struct Pair {
    call: Arguments,
    own: Glimpse,
    visitor: Glimpse,
}

impl Run<'_> {
    /// It is outside the budget, since a tool that lacks it may give wrong answers later.
    pub(super) async fn visit(&mut self) {
        let (tool, keyring) = (&self.draft.tool, self.prover.runtime.egress().keyring());
        if !tool
            .request
            .origin
            .parse()
            .is_ok_and(|u| keyring.covers(&u))
        {
            return;
        }
        let found = match tool.via {
            _ if self.wrote.load(Ordering::Relaxed) => None,
            _ if self.prover.runtime.tape().is_some_and(Tape::is_played) => None,
            Via::Http => self.prover.stop.run_until_cancelled(self.compare()).await,
            _ => None,
        };
        let (gets, signs) = found.flatten().unwrap_or((VisitorGets::Unknown, None));
        let proof = &mut self.draft.tool.proof;
        (proof.visitor, proof.signs) = (Some(gets), signs);
    }

    async fn compare(&self) -> Option<(VisitorGets, Option<Signs>)> {
        let (tool, egress) = (&self.draft.tool, self.prover.runtime.egress());
        let answers = self.answers.iter().map(|(call, _)| call);
        let mut calls = answers.filter(|call| call.keys().all(|n| tool.params.contains_key(n)));
        let first = calls.next()?;
        let mut pairs = Vec::new();
        for call in [first, calls.find(|call| *call != first).unwrap_or(first)] {
            self.prover.runtime.sit_out_pause(self.prover.entry).await;
            let visitor = Glimpse::by(&egress.as_visitor(), tool, call).await;
            match &visitor.answer {
                Ok(_) => {}
                Err(failure) if !is_denial(failure) => return None,
                Err(_) if pairs.is_empty() => {
                    return Some((VisitorGets::Nothing, self.borrowed(call).await));
                }
                Err(_) => {}
            }
            let own = Glimpse::by(egress, tool, call).await;
            own.answer.as_ref().ok()?;
            let call = call.clone();
            pairs.push(Pair { call, own, visitor });
        }
        let differing = pairs.iter().find(|pair| !self.is_alike(pair));
        let shows_all = |pair: &Pair| {
            let shows_all = |page: &Extracted| page.total.is_some() || self.is_complete(page);
            tool.result.shape == Shape::Record || pair.own.answer.as_ref().is_ok_and(shows_all)
        };
        let gets = match differing {
            Some(_) => VisitorGets::Less,
            None if shows_all(&pairs[0]) => VisitorGets::Same,
            None => VisitorGets::Unknown,
        };
        let mut signs = signs::between(&tool.result, &pairs);
        let telling = differing.filter(|pair| pair.visitor.answer.is_ok());
        signs.call.clone_from(&telling.unwrap_or(&pairs[0]).call);
        signs.marks = telling.map(|pair| self.marks(pair)).unwrap_or_default();
        let has_some = !signs.member.is_empty() || !signs.visitor.is_empty();
        if !signs.member.is_empty() && !signs.visitor.is_empty() {
            self.prover.signs.get_or_init(|| signs.clone());
        }
        // With no sign, every other record would be in doubt.
        let is_of_use = has_some || telling.is_some() && tool.result.shape == Shape::Rows;
        Some((gets, is_of_use.then_some(signs)))
    }

    /// Another tool's signs, if the capture's session had them in this tool's pages too. A visitor
    /// who is refused one record may be shown another, with less in it.
    async fn borrowed(&self, call: &Arguments) -> Option<Signs> {
        let signs = Signs {
            call: call.clone(),
            marks: Vec::new(),
            ..self.prover.signs.get()?.clone()
        };
        let own = Glimpse::by(self.prover.runtime.egress(), &self.draft.tool, call).await;
        (look(&signs, &own.response?, &[]) == Look::Member).then_some(signs)
    }

    fn is_alike(&self, pair: &Pair) -> bool {
        let (Ok(own), Ok(theirs)) = (&pair.own.answer, &pair.visitor.answer) else {
            return false;
        };
        own.total == theirs.total
            && own.next.is_some() == theirs.next.is_some()
            && self.volatile.same(&own.data, &theirs.data)
    }

    fn marks(&self, pair: &Pair) -> Vec<String> {
        let (Ok(own), Ok(theirs)) = (&pair.own.answer, &pair.visitor.answer) else {
            return Vec::new();
        };
        let private = self.volatile.added(&theirs.data, &own.data).into_iter();
        let values = private.filter_map(|row| lone_value(&theirs.data, vec![row]));
        values.take(MARKS).map(mark).collect()
    }
}

const MARKS: usize = 12;
