//! The changes that a person makes to a spec.

use regex::{NoExpand, Regex};
use serde_json::{Value, json};

use super::validate::check_tool_name;
use super::{MAX_TOOL_NAME, Param, Problem, Spec, Tool};
use crate::text::wording::{LONGEST_WORD, clip, is_invisible, suggest};

impl Spec {
    /// The tool of this name, enabled or not.
    pub fn tool(&self, name: &str) -> Result<&Tool, Problem> {
        Ok(&self.tools[self.position(name)?])
    }

    pub fn set_enabled(&mut self, name: &str, enabled: bool) -> Result<(), Problem> {
        let index = self.position(name)?;
        self.tools[index].enabled = enabled;
        Ok(())
    }

    /// Whether the tool `old` could be called `new`.
    pub fn check_rename(&self, old: &str, new: &str) -> Result<(), Problem> {
        check_tool_name("tools", new)?;
        if old != new && super::WORKBENCH.contains(&new) {
            let message = format!("`{new}` is one of wma's own tools.");
            return Err(Problem::new("tools", message, "Choose another name."));
        }
        if old != new && self.position(new).is_ok() {
            let message = format!("There is already a tool named `{new}`.");
            return Err(Problem::new("tools", message, "Choose another name."));
        }
        Ok(())
    }

    /// Renames a tool, here and in every description that mentions it.
    pub fn rename(&mut self, old: &str, new: &str) -> Result<(), Problem> {
        let index = self.position(old)?;
        self.check_rename(old, new)?;
        self.tools[index].name = new.to_owned();
        let suppliers = self.tools.iter_mut().flat_map(|t| &mut t.proof.suppliers);
        for supplier in suppliers.filter(|supplier| supplier.tool == old) {
            supplier.tool = new.to_owned();
        }
        let quote = if old.contains('_') { "" } else { "`" };
        let (mention, new) = (mention_of(old), format!("{quote}{new}{quote}"));
        for tool in &mut self.tools {
            let of_params = tool.params.values_mut().map(|param| &mut param.description);
            for text in of_params.chain([&mut tool.description]) {
                *text = mention.replace_all(text, NoExpand(&new)).into_owned();
            }
        }
        Ok(())
    }

    /// Takes a tool out, so that no proof asks it for arguments any more.
    pub fn delete(&mut self, name: &str) -> Result<(), Problem> {
        self.tools.remove(self.position(name)?);
        for tool in &mut self.tools {
            tool.proof
                .suppliers
                .retain(|supplier| supplier.tool != name);
        }
        Ok(())
    }

    /// The other tools whose descriptions speak of this one.
    pub fn mentions_of(&self, name: &str) -> Vec<String> {
        let mention = std::cell::LazyCell::new(|| mention_of(name));
        let others = self.tools.iter().filter(|tool| tool.name != name);
        let mentions = |tool: &&Tool| {
            let of_params = tool.params.values().map(|param| &param.description);
            let mut texts = of_params.chain([&tool.description]);
            texts.any(|text| text.contains(name) && mention.is_match(text))
        };
        others
            .filter(mentions)
            .map(|tool| tool.name.clone())
            .collect()
    }

    /// Replaces a tool's description with one line, all of which a reviewer can see.
    pub fn describe(&mut self, name: &str, text: &str) -> Result<(), Problem> {
        let index = self.position(name)?;
        let text = one_line(text);
        if text.trim().is_empty() {
            let message = "An agent chooses a tool by its description.";
            return Err(Problem::new("description", message, "Write one."));
        }
        self.tools[index].description = text;
        Ok(())
    }

    /// Changes a parameter, and keeps the description's list of options true.
    pub fn narrow(
        &mut self,
        tool: &str,
        name: &str,
        change: impl FnOnce(&mut Param),
    ) -> Result<(), Problem> {
        let index = self.position(tool)?;
        let tool = &mut self.tools[index];
        let Some(param) = tool.params.get_mut(name) else {
            let shown = clip(name, LONGEST_WORD);
            let message = format!("{} has no parameter `{shown}`.", tool.name);
            let fix = suggest(name, tool.params.keys().map(String::as_str));
            return Err(Problem::new("params", message, fix));
        };
        let was_offered = param.is_offered();
        change(param);
        let is_offered = param.is_offered();
        if is_offered != was_offered && !(is_offered && param.required) {
            tool.description = relisted(&tool.description, OPTIONS, name, is_offered);
        }
        Ok(())
    }

    /// Says whether a call gets a field without asking, and keeps the description's list true.
    pub fn choose_field(&mut self, tool: &str, name: &str, returned: bool) -> Result<(), Problem> {
        let index = self.position(tool)?;
        self.tools[index].choose_field(name, returned);
        Ok(())
    }

    /// Adds the tools of another spec that do something new, and returns their names here.
    pub fn adopt(&mut self, mut other: Self) -> Vec<String> {
        let is_new = |tool: &Tool| !self.tools.iter().any(|known| covers(known, tool));
        other.tools.retain(is_new);
        let names: Vec<String> = other.tools.iter().map(|tool| tool.name.clone()).collect();
        for name in names.iter().filter(|name| self.position(name).is_ok()) {
            let is_free =
                |new: &String| self.position(new).is_err() && other.position(new).is_err();
            let new = numbered(name).find(is_free).unwrap_or_default();
            other.rename(name, &new).expect("a free and legal name");
        }
        let added = other.tools.iter().map(|tool| tool.name.clone()).collect();
        self.tools.extend(other.tools);
        self.format_version = self.format_version.max(other.format_version);
        added
    }

    /// The name with a number after it that no tool has.
    pub fn free_name(&self, name: &str) -> String {
        numbered(name)
            .find(|new| self.position(new).is_err())
            .unwrap_or_default()
    }

    pub(super) fn position(&self, name: &str) -> Result<usize, Problem> {
        let names = || self.tools.iter().map(|tool| tool.name.as_str());
        names().position(|known| known == name).ok_or_else(|| {
            let message = format!("{} has no tool `{}`.", self.id, clip(name, LONGEST_WORD));
            Problem::new("tools", message, suggest(name, names()))
        })
    }
}

impl Tool {
    pub fn choose_field(&mut self, name: &str, returned: bool) {
        self.result.extra.retain(|extra| extra != name);
        match self.result.fields.get_mut(name) {
            Some(field) => field.extra = !returned,
            None if returned => {}
            None => self.result.extra.push(name.to_owned()),
        }
        // Only a plain word of the site's may enter a description.
        if name.len() <= MAX_FIELD_WORD && name.chars().all(|c| c.is_alphanumeric() || c == '_') {
            self.description = relisted(&self.description, RETURNS, name, returned);
        }
    }
}

/// Text on one line, all of which a reviewer can see.
pub fn one_line(text: &str) -> String {
    let mut text = crate::text::words::squeeze(text);
    text.retain(|c| !c.is_control() && !is_invisible(c));
    text
}

/// A name that is one plain word is also English, so only its quoted form is a mention.
fn mention_of(name: &str) -> Regex {
    let edge = if name.contains('_') { r"\b" } else { "`" };
    Regex::new(&format!("{edge}{}{edge}", regex::escape(name))).expect("an escaped name")
}

/// A description in which one of wma's own sentences lists a name, or no longer does.
fn relisted(description: &str, sentence: &str, name: &str, is_listed: bool) -> String {
    let sentence = Regex::new(sentence).expect("a valid pattern");
    let rewritten = sentence.replace(description, |found: &regex::Captures| {
        let mut names: Vec<&str> = found[2].split(", ").collect();
        names.retain(|listed| is_listed || *listed != name);
        if is_listed && !names.contains(&name) {
            names.push(name);
        }
        match names.is_empty() {
            true => String::new(),
            false => format!("{}{}{}", &found[1], names.join(", "), &found[3]),
        }
    });
    rewritten.trim().to_owned()
}

fn numbered(name: &str) -> impl Iterator<Item = String> {
    let stem = &name[..name.len().min(MAX_TOOL_NAME - 5)];
    (2..).map(move |number| format!("{stem}_{number}"))
}

/// Whether a tool sends all that another does, whatever their parameters are called.
fn covers(known: &Tool, new: &Tool) -> bool {
    let placeholder = Regex::new(r"\{\{[\w.-]+\}\}").expect("a valid pattern");
    let shape = |value: Value| {
        placeholder
            .replace_all(&value.to_string(), "{}")
            .into_owned()
    };
    let frame =
        |Tool {
             request: r, via, ..
         }: &Tool| shape(json!([r.method, r.origin, r.path, r.fragment, r.body, via]));
    let is_sent = |(key, value): (&String, &Value)| {
        let own = known.request.query.get(key).cloned().map(shape);
        own.is_some_and(|own| own.contains("{}") || own == shape(value.clone()))
    };
    frame(known) == frame(new) && new.request.query.iter().all(is_sent)
}

/// Each has three groups: what comes before a list, the list, and what follows it.
const OPTIONS: &str = r"( ?Options: )([\w.-]+(?:, [\w.-]+)*)(\.\B)";
const RETURNS: &str = r"( ?Returns (?:rows of )?)(\w+(?:, \w+)*)((?:, a page at a time)?\.\B)";
const MAX_FIELD_WORD: usize = 30;
