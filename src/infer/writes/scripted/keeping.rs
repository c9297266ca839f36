//! The steps that read an edit's record, and the members that they keep.

use super::super::address;
use super::super::members::Member;
use super::super::record::{Search, id_of, named_by};
use super::{KEPT, Scripted};
use crate::extract::json::plain;
use crate::infer::call::{BodyKind, Part, Place, is_word};
use crate::infer::params::slot_name;
use crate::infer::tokens::{self};
use crate::policy::carries_sample;
use crate::spec::{Param, ParamType, Take};
use crate::text::words::{listed, words};

impl<'a> Scripted<'a> {
    pub(super) fn find_record(&mut self) {
        let (sent, evidence) = (self.sent, self.evidence);
        let in_body = self.members.iter().filter_map(id_of);
        let ids: Vec<String> = self.builder.ids().chain(in_body).collect();
        let is_wanted = |m: &&Member| m.is_data(sent) && !tokens::names_token(m.place.name());
        let mut wanted: Vec<Member> = self.members.iter().filter(is_wanted).cloned().collect();
        let is_set = |member: &&Member| {
            id_of(member).is_none_or(|id| self.builder.known_record(&id).is_none())
        };
        if wanted.iter().filter(is_set).count() < 2 || sent.write.call.method == "DELETE" {
            return;
        }
        for is_page in [false, true] {
            let search = Search {
                builder: &self.builder,
                call: &sent.write.call,
                members: &wanted,
                ids: ids.clone(),
                page: sent.page.as_ref(),
                order: sent.write.order,
            };
            let found = match is_page {
                false => search.in_json(evidence),
                true => search.in_page(evidence).filter(|_| !self.may_create),
            };
            let Some(mut record) = found else { continue };
            // What names the record in the read's address is the caller's to give.
            for id in named_by(&record.call).iter().filter(|_| !record.is_sibling) {
                let holders = self
                    .members
                    .iter()
                    .filter(|m| id_of(m).as_ref() == Some(id));
                let own = holders.min_by_key(|m| (m.place.keys.len(), m.place.name().len()));
                if let Some(own) = own.filter(|_| self.builder.known_record(id).is_none()) {
                    self.builder.record(&slot_name(&own.place), id);
                    record.takes.shift_remove(&own.place);
                }
            }
            let request = match record.is_sibling {
                true => self
                    .builder
                    .own_address(&record.call, record.order, evidence),
                false => address::template(&mut self.builder, &record.call, record.order, evidence),
            };
            let step = self
                .builder
                .add_step(if is_page { "page" } else { "record" }, request);
            if sent.write.call.body == BodyKind::Json {
                for (place, at) in &record.wholes {
                    self.builder.keep_others(step, place, at);
                }
            }
            let tag = record.response.header("etag");
            let condition = Place::named(Part::Header, "if-match");
            if tag.is_some() && self.members.iter().any(|member| member.place == condition) {
                self.kept
                    .push((condition, step, Take::Header("etag".to_owned())));
            }
            // Where the page sent nothing, the record shows the type.
            for member in self.members.iter_mut().filter(|m| m.value.is_null()) {
                member.kind = record.kinds.get(&member.place).copied().or(member.kind);
            }
            wanted.retain(|member| !record.takes.contains_key(&member.place));
            self.kept.extend(
                record
                    .takes
                    .into_iter()
                    .map(|(place, take)| (place, step, take)),
            );
        }
    }

    /// A value that stays as the record has it. It is an argument too, if a person could set it.
    pub(super) fn keep(&mut self, member: &Member, step: usize, take: Take) -> String {
        let value = &member.value;
        let is_entered = self.entry(member).is_some() || carries_sample(&value.to_string());
        let is_own_id = listed("id uuid pk", &words(member.place.name()).concat());
        let is_setting =
            value.is_boolean() || is_word(&plain(value)) || self.control(member).is_some();
        let is_unknown = self.sent.entries_carried() == 0 && !value.is_null();
        let is_cast = matches!(take, Take::Field(_)) && value.is_number();
        let is_offered = is_entered
            || is_cast
            || ((is_setting || is_unknown) && !is_own_id && !self.builder.is_full());
        let param = (is_offered && member.place.part != Part::Header).then(|| {
            let mut param = self.param(member);
            if param.kind == ParamType::Object {
                param.description = "Only the members to change. Null removes one.".to_owned();
            }
            param.description = format!("{} {KEPT}", param.description).trim().to_owned();
            param.default = self.default(member, &param).filter(|_| self.may_create);
            param
        });
        // A record that is made has nothing to keep, so what the page sent for it must be given.
        let param = param.or_else(|| {
            let param = self.param(member);
            let default = self.default(member, &param);
            (self.may_create && member.place.part != Part::Header)
                .then_some(Param { default, ..param })
        });
        let template = self.builder.add_kept(step, &self.name(member), param, take);
        match self.entry(member) {
            Some(entry) if plain(value) == entry.text => {
                self.typed.push((entry.text, template.clone()))
            }
            _ => {}
        }
        template
    }
}
