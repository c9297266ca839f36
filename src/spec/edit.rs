//! The changes that a person makes to a spec.

use regex::{NoExpand, Regex};

use super::validate::check_tool_name;
use super::{Problem, Spec, Tool};
use crate::wording::{LONGEST_WORD, clip, suggest};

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

    /// Renames a tool, here and in every description that mentions it.
    pub fn rename(&mut self, old: &str, new: &str) -> Result<(), Problem> {
        let index = self.position(old)?;
        check_tool_name("tools", new)?;
        if old != new && self.position(new).is_ok() {
            let message = format!("There is already a tool named `{new}`.");
            return Err(Problem::new("tools", message, "Choose another name."));
        }
        self.tools[index].name = new.to_owned();
        // A name that is one plain word is also English, so only its quoted form is a mention.
        let (mention, new) = match old.contains('_') {
            true => (format!(r"\b{}\b", regex::escape(old)), new.to_owned()),
            false => (format!("`{}`", regex::escape(old)), format!("`{new}`")),
        };
        let mention = Regex::new(&mention).expect("an escaped name");
        for tool in &mut self.tools {
            let of_params = tool.params.values_mut().map(|param| &mut param.description);
            for text in of_params.chain([&mut tool.description]) {
                *text = mention.replace_all(text, NoExpand(&new)).into_owned();
            }
        }
        Ok(())
    }

    fn position(&self, name: &str) -> Result<usize, Problem> {
        let names = || self.tools.iter().map(|tool| tool.name.as_str());
        names().position(|known| known == name).ok_or_else(|| {
            let message = format!("{} has no tool `{}`.", self.id, clip(name, LONGEST_WORD));
            Problem::new("tools", message, suggest(name, names()))
        })
    }
}
