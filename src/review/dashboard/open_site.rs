//! One site that is open in the dashboard.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};

use super::login_wall::closed_page;
use super::{Commands, Fault};
use crate::replay::{Arguments, Runtime};
use crate::review::trial::OUTDATED;
use crate::review::{Edit, Editor, State, Trial};
use crate::spec::Lack;
use crate::store::{Site, Summary};
use crate::text::digest::digest;
use crate::workbench;

pub struct OpenSite {
    id: String,
    editor: Editor,
    /// Kept between trials, for its pacing, its cookies and its browser.
    runtime: Option<Arc<Runtime>>,
    /// The edits that the last reload could not make again.
    dropped: Vec<String>,
}

#[derive(Deserialize)]
pub struct Change {
    revision: String,
    edit: Option<Edit>,
}

#[derive(Deserialize)]
pub struct Call {
    revision: String,
    tool: String,
    arguments: Arguments,
    #[serde(default)]
    pub confirmed: bool,
    /// The page's own name for a confirmed call.
    pub ticket: Option<String>,
}

impl OpenSite {
    pub fn new(id: &str, site: Site) -> Self {
        Self {
            id: id.to_owned(),
            editor: Editor::new(site),
            runtime: None,
            dropped: Vec::new(),
        }
    }

    pub fn site(&self) -> &Site {
        self.editor.site()
    }

    pub fn has_edits(&self) -> bool {
        self.editor.is_dirty()
    }

    /// With no edits to lose, it catches up with the disk first.
    pub fn look(&mut self) -> Result<Value, Fault> {
        match self.has_edits() {
            true => {
                self.editor.reread_health();
                self.dropped.extend(self.editor.reread_repairs());
            }
            false => self.start_over()?,
        }
        self.document()
    }

    /// Changes with whatever on disk the page shows, and is cheap enough to ask for every second.
    pub fn pulse(&self) -> Result<Value, Fault> {
        let now = self.site().reopen()?;
        let states = now.spec.tools.iter().map(|tool| State::of(&now, tool));
        let tools = (&now.spec, states.collect::<Vec<_>>(), now.changes());
        let upkeep = (now.health(), now.repairs().unwrap_or_default());
        let summary = Summary::of(&self.id, &now);
        Ok(digest(&(tools, upkeep, summary, self.revision())).into())
    }

    /// Returns the site as it then is, except for a check.
    pub fn change(&mut self, action: &str, change: Change) -> Result<Value, Fault> {
        let is_check = action == "check";
        if !is_check {
            self.check_revision(&change.revision)?;
            self.dropped.clear();
        }
        match (action, change.edit) {
            ("check", Some(edit)) => self.editor.check(&edit)?,
            ("edit", Some(edit)) => self.editor.apply(edit)?,
            ("undo", None) => drop(self.editor.undo()),
            ("save", None) => self.editor.save()?,
            ("reload", None) => self.reload()?,
            ("discard", None) => while self.editor.undo().is_some() {},
            _ => return Err(super::routes::no_route()),
        }
        match action {
            "check" => Ok(json!({})),
            "discard" => self.look(),
            _ => self.document(),
        }
    }

    pub fn trial(
        &mut self,
        call: Call,
        commands: &dyn Commands,
    ) -> Result<(Trial, Arc<Runtime>), Fault> {
        if self.editor.is_outdated()? {
            self.reload()?;
            let suggestion =
                "It is loaded again, with any unsaved edits on top. Look it over first.";
            return Err(Fault::new("stale", OUTDATED, suggestion));
        }
        self.check_revision(&call.revision)?;
        let trial = self
            .editor
            .trial(&call.tool, call.arguments, call.confirmed)?;
        let runtime = match self.runtime.take() {
            Some(runtime) => runtime,
            None => Arc::new(commands.runtime(self.site())?),
        };
        Ok((trial, self.runtime.insert(runtime).clone()))
    }

    fn reload(&mut self) -> Result<(), Fault> {
        (self.dropped, self.runtime) = (self.editor.reload()?, None);
        Ok(())
    }

    fn start_over(&mut self) -> Result<(), Fault> {
        let (old, new) = (self.site(), self.site().reopen()?);
        let reaches_alike = (&old.local, &old.session) == (&new.local, &new.session);
        self.runtime = self.runtime.take().filter(|_| reaches_alike);
        self.editor = Editor::new(new);
        Ok(())
    }

    /// What a person agrees to must be what their page showed, whatever another tab has done.
    fn check_revision(&self, shown: &str) -> Result<(), Fault> {
        if shown == self.revision() {
            return Ok(());
        }
        let message = "This site was changed elsewhere, after this page showed it.";
        Err(Fault::new(
            "stale",
            message,
            "Look again, then repeat that.",
        ))
    }

    fn revision(&self) -> String {
        let site = self.site();
        let repairs = site.spec.tools.iter().map(|tool| self.editor.repair(tool));
        digest(&(&site.spec, site.changes(), repairs.collect::<Vec<_>>()))
    }

    fn document(&self) -> Result<Value, Fault> {
        let (editor, tools) = (&self.editor, &self.site().spec.tools);
        let views = tools.iter().map(|tool| editor.view(&tool.name));
        let edited = tools.iter().filter(|tool| editor.is_edited(tool));
        let edits = editor.edits().filter(|_| self.has_edits());
        Ok(json!({
            "summary": Summary::of(&self.id, self.site()),
            "revision": self.revision(),
            "tools": views.collect::<Result<Vec<_>, _>>()?,
            "edited": edited.map(|tool| &tool.name).collect::<Vec<_>>(),
            "edits": edits.map(Edit::summary).collect::<Vec<_>>(),
            "outdated": editor.is_outdated().unwrap_or_default(),
            "dropped": self.dropped,
            "gaps": self.gaps(),
            "unused": self.site().spec.dropped,
            "closed": editor.recording().and_then(closed_page),
        }))
    }

    /// What `site_tools` tells an agent, each with the goal that may close it.
    fn gaps(&self) -> Vec<Value> {
        let of_goals = self
            .site()
            .spec
            .gaps
            .iter()
            .filter(|g| g.lack == Lack::Goal);
        let document = |sentence: String| {
            let gap = of_goals.clone().find(|gap| gap.sentence() == sentence);
            json!({"sentence": sentence, "goal": gap.map(|gap| &gap.about)})
        };
        workbench::gaps(self.site())
            .into_iter()
            .map(document)
            .collect()
    }
}
