//! Renaming a tool's parameter or field, in its proof and its description too.

use indexmap::IndexMap;
use regex::{NoExpand, Regex};
use serde_json::{Map, Value};

use super::validate::check_value_name;
use super::{Problem, Renaming, Spec, Step, Tool};
use crate::text::wording::{LONGEST_WORD, clip, suggest};

impl Spec {
    /// As [`Tool::rename_param`], unless the name is taken or illegal.
    pub fn rename_param(&mut self, tool: &str, old: &str, new: &str) -> Result<(), Problem> {
        let at = self.position(tool)?;
        let tool = &mut self.tools[at];
        if !tool.params.contains_key(old) {
            let shown = clip(old, LONGEST_WORD);
            let message = format!("{} has no parameter `{shown}`.", tool.name);
            let fix = suggest(old, tool.params.keys().map(String::as_str));
            return Err(Problem::new("params", message, fix));
        }
        if old == new {
            return Ok(());
        }
        check_value_name("name", new)?;
        let requests = tool.steps.iter().map(|step| &step.request);
        let encoded = requests
            .chain([&tool.request])
            .flat_map(|r| r.encoded.keys());
        let fetched = tool
            .tokens
            .keys()
            .chain(tool.steps.iter().flat_map(Step::gives));
        if tool
            .params
            .keys()
            .chain(fetched)
            .chain(encoded)
            .any(|own| own == new)
        {
            let message = format!("{} already has a value named `{new}`.", tool.name);
            return Err(Problem::new("name", message, "Choose another name."));
        }
        tool.keeping_its_proof(|tool| tool.rename_param(old, new));
        Ok(())
    }

    /// As [`Tool::rename_field`], unless the name is illegal or one that the spec knows of. The
    /// proofs that take arguments from the field follow.
    pub fn rename_field(&mut self, tool: &str, old: &str, new: &str) -> Result<(), Problem> {
        let at = self.position(tool)?;
        if old == new {
            return Ok(());
        }
        let is_legal = |c: char| c.is_alphanumeric() || c == '_';
        if new.is_empty() || new.chars().count() > MAX_FIELD_NAME || !new.chars().all(is_legal) {
            let message = format!("`{}` cannot be a field's name.", clip(new, LONGEST_WORD));
            let fix = format!("Use up to {MAX_FIELD_NAME} letters, digits and _.");
            return Err(Problem::new("name", message, fix));
        }
        if self.tools[at].leaves_no_room_for_field(old, new) {
            return Err(Problem::taken_field(tool, new));
        }
        self.tools[at].keeping_its_proof(|tool| tool.rename_field(old, new));
        let suppliers = self.tools.iter_mut().flat_map(|t| &mut t.proof.suppliers);
        let of_it = suppliers.filter(|supplier| supplier.tool == tool);
        let fields = of_it.flat_map(|supplier| supplier.fields.values_mut());
        for field in fields.filter(|field| *field == old) {
            new.clone_into(field);
        }
        Ok(())
    }
}

impl Problem {
    pub fn taken_field(tool: &str, name: &str) -> Self {
        let message = format!("{tool} already has a field `{}`.", clip(name, LONGEST_WORD));
        Self::new("name", message, "Choose another name.")
    }
}

impl Tool {
    /// The request keeps its own key. The new name must be free.
    pub fn rename_param(&mut self, old: &str, new: &str) {
        self.rename_values(&Renaming::from([(old.to_owned(), new.to_owned())]));
        let proof = &mut self.proof;
        let effects = proof.effects.values_mut();
        let calls = effects.flat_map(|pair| [&mut pair.call, &mut pair.other]);
        let calls = calls.chain(proof.tests.iter_mut().map(|test| &mut test.arguments));
        let calls = calls.chain(proof.paged.iter_mut().map(|paged| &mut paged.call));
        for call in calls.chain(proof.signs.iter_mut().map(|signs| &mut signs.call)) {
            let all = std::mem::take(call).into_iter();
            *call = Map::<String, Value>::from_iter(all.map(|pair| renamed(pair, old, new)));
        }
        rekey(&mut proof.effects, old, new);
        rekey(&mut proof.arguments, old, new);
        for supplier in &mut proof.suppliers {
            rekey(&mut supplier.fields, old, new);
        }
        self.reword(old, new, "Options: ");
    }

    /// A field that had the new name gives way.
    pub fn rename_field(&mut self, old: &str, new: &str) {
        let (result, proof) = (&mut self.result, &mut self.proof);
        if old == new {
            return;
        }
        result.fields.shift_remove(new);
        match result.labels.values_mut().find(|name| *name == old) {
            Some(name) => new.clone_into(name),
            None if result.fields.contains_key(old) => rekey(&mut result.fields, old, new),
            None => drop(result.labels.insert(old.to_owned(), new.to_owned())),
        }
        if let Some(hit) = &mut result.only_hit {
            rekey(&mut hit.fields, old, new);
        }
        let shown = proof
            .arguments
            .values_mut()
            .filter_map(|h| h.field.as_mut());
        let names = result
            .extra
            .iter_mut()
            .chain(&mut proof.fields)
            .chain(shown);
        names
            .filter(|name| *name == old)
            .for_each(|name| new.clone_into(name));
        result.labels.retain(|label, name| label != name);
        rekey(&mut proof.types, old, new);
        rekey(&mut proof.marks, old, new);
        self.reword(old, new, "Returns ");
    }

    /// A field may go back to the site's own label for it, and take no other's.
    fn leaves_no_room_for_field(&self, old: &str, new: &str) -> bool {
        let (result, proof) = (&self.result, &self.proof);
        let listed = result.fields.keys().chain(result.labels.values());
        let mut known = listed.chain(&result.extra).chain(&proof.fields);
        match result.labels.get(new) {
            Some(name) => name != old,
            None => known.any(|own| own == new),
        }
    }

    /// A new name changes nothing that a proof showed.
    fn keeping_its_proof(&mut self, rename: impl FnOnce(&mut Self)) {
        let is_current = self.proof.of == Some(self.workings());
        rename(self);
        if is_current {
            self.proof.of = Some(self.workings());
        }
    }

    /// A name is a mention where it is marked as one, or in the list that follows `lead`.
    fn reword(&mut self, old: &str, new: &str, lead: &str) {
        let mut text = self.description.clone();
        for (open, close) in [('`', '`'), ('<', '>')] {
            text = text.replace(
                &format!("{open}{old}{close}"),
                &format!("{open}{new}{close}"),
            );
        }
        if let Some(start) = text.find(lead) {
            let end = text[start..]
                .find(". ")
                .map_or(text.len(), |end| start + end);
            let word =
                Regex::new(&format!(r"\b{}\b", regex::escape(old))).expect("an escaped name");
            let list = word.replace(&text[start..end], NoExpand(new)).into_owned();
            text.replace_range(start..end, &list);
        }
        self.description = text;
    }
}

fn rekey<T>(map: &mut IndexMap<String, T>, old: &str, new: &str) {
    let all = std::mem::take(map).into_iter();
    *map = all.map(|pair| renamed(pair, old, new)).collect();
}

fn renamed<T>((name, value): (String, T), old: &str, new: &str) -> (String, T) {
    (if name == old { new.to_owned() } else { name }, value)
}

const MAX_FIELD_NAME: usize = 64;
