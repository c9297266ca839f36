//! The steps of a write in the making, and the values that they give.

use super::super::address;
use super::Builder;
use crate::infer::call::{Call, Part, Place};
use crate::infer::params::free_name;
use crate::infer::{Evidence, request};
use crate::spec::{MEMBERS, Param, Request, Step, Take, Token, placeholder};
use indexmap::IndexMap;

impl Builder {
    /// A GET of the write's own path, with the headers of a recorded read of that route.
    pub fn own_address(&mut self, like: &Call, order: usize, evidence: &Evidence<'_>) -> Request {
        let mut headers = like.clone();
        headers.slots.retain(|place, _| place.part == Part::Header);
        let read = address::template(self, &headers, order, evidence);
        let own = request::build(&self.key, &self.open, &IndexMap::new(), evidence.charset);
        Request {
            path: own.path,
            ..read
        }
    }

    /// Returns the step's number. Values from one address share a step.
    pub fn add_step(&mut self, name: &str, request: Request) -> usize {
        let known = self.steps.iter().position(|step| step.request == request);
        known.unwrap_or_else(|| {
            let name = free_name(name, |name| self.steps.iter().any(|step| step.name == name));
            let if_exists = self.may_create && name == "record";
            self.steps.push(Step {
                if_exists,
                ..Step::new(&name, request)
            });
            self.steps.len() - 1
        })
    }

    /// A value that a step keeps, and that the argument replaces if there is a parameter.
    pub fn add_kept(
        &mut self,
        step: usize,
        wanted: &str,
        param: Option<Param>,
        take: Take,
    ) -> String {
        let name = self.free(wanted);
        self.params.extend(param.map(|param| (name.clone(), param)));
        self.steps[step].keep.insert(name.clone(), take);
        placeholder(&name)
    }

    /// Has an object of the body take its other members from the record's object at a pointer.
    pub fn keep_others(&mut self, step: usize, object: &Place, pointer: &str) {
        let wanted = format!(
            "other_{}",
            Some(object.name())
                .filter(|name| !name.is_empty())
                .unwrap_or("members")
        );
        let template = self.add_kept(step, &wanted, None, Take::Json(pointer.to_owned()));
        let place = object.child(crate::infer::call::Key::Name(MEMBERS.to_owned()));
        self.slots.insert(place, template.into());
    }

    /// A token, or a step's value where the page that gives it is the record's own.
    pub fn add_fetched(&mut self, wanted: &str, token: Token, evidence: &Evidence<'_>) -> String {
        let call = Call::of(&token.from, evidence.charset);
        let ids = address::ids_in(&call, evidence);
        if ids.is_empty() || !ids.iter().all(|id| self.known_record(id).is_some()) {
            return self.add_token(wanted, token);
        }
        let request = address::template(self, &call, 0, evidence);
        let (step, name) = (self.add_step("page", request), self.free(wanted));
        self.steps[step].take.insert(name.clone(), token.take);
        placeholder(&name)
    }
}
