//! Renaming a tool's parameter or field, in its proof and its description too.

use indexmap::IndexMap;
use regex::{NoExpand, Regex};
use serde_json::{Map, Value};

use super::{Renaming, Tool};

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
        rekey(&mut proof.types, old, new);
        rekey(&mut proof.marks, old, new);
        self.reword(old, new, "Returns ");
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
