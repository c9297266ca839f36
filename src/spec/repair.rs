//! A tool's proved replacement, which waits for a person's word.

use serde::{Deserialize, Serialize};
use similar::{Algorithm, ChangeTag, capture_diff_slices, group_diff_ops};
use url::Url;

use super::{Effect, Param, Problem, Proof, Spec, Tool, pretty};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Repair {
    pub before: Tool,
    pub after: Tool,
    /// What the check found. Empty for an update: the tool works, and the site offers it more.
    pub drift: String,
    /// Why `after` is taken to be the same tool, and what it lacks.
    pub notes: Vec<String>,
}

impl Repair {
    pub fn is_update(&self) -> bool {
        self.drift.is_empty()
    }

    /// The tool's text before and after. Each line begins with `-`, `+` or a space, and a line of
    /// `...` stands for what is left out. It holds the site's text.
    pub fn diff(&self) -> String {
        // A new proof is the whole repair when only the records that it asked for have gone.
        let shows_proof = self.before.works_as(&self.after);
        let text = |tool: &Tool| {
            let mut tool = serde_json::json!(tool);
            let members = tool.as_object_mut().expect("a tool is an object");
            members.retain(|key, _| key != "evidence" && (shows_proof || key != "proof"));
            pretty(&tool)
        };
        let (old, new) = (text(&self.before), text(&self.after));
        let (old, new): (Vec<&str>, Vec<&str>) = (old.lines().collect(), new.lines().collect());
        let groups = group_diff_ops(capture_diff_slices(Algorithm::Patience, &old, &new), 2);
        let hunks = groups.iter().map(|group| {
            let changes = group.iter().flat_map(|op| op.iter_changes(&old, &new));
            let lines = changes.map(|change| match change.tag() {
                ChangeTag::Equal => format!(" {}\n", change.value()),
                ChangeTag::Delete => format!("-{}\n", change.value()),
                ChangeTag::Insert => format!("+{}\n", change.value()),
            });
            lines.collect::<String>()
        });
        hunks.collect::<Vec<_>>().join("...\n")
    }

    /// This repair for the spec as it is now, with what a person has changed since it was made.
    /// None once it has been applied, or its tool's request or extraction has been edited.
    pub fn rebased(&self, spec: &Spec) -> Option<Self> {
        let fitting = || spec.tools.iter().filter(|tool| tool.works_as(&self.before));
        let named = fitting().find(|tool| tool.name == self.before.name);
        let now = named.or_else(|| fitting().next())?;
        let mut after = Tool {
            name: now.name.clone(),
            enabled: now.enabled,
            ..self.after.clone()
        };
        if now.description != self.before.description {
            after.description.clone_from(&now.description);
        }
        for (name, param) in &mut after.params {
            let own = now.params.get(name);
            if let Some(own) = own.filter(|own| self.before.params.get(name) != Some(own)) {
                *param = Param {
                    wire: std::mem::take(&mut param.wire),
                    spans_segments: param.spans_segments,
                    ..own.clone()
                };
            }
        }
        let is_chosen = |name: &str| now.result.returns(name) != self.before.result.returns(name);
        for (name, field) in &mut after.result.fields {
            if is_chosen(name) {
                field.extra = !now.result.returns(name);
            }
        }
        after.result.extra.retain(|name| !is_chosen(name));
        let hidden = now.result.extra.iter().chain(now.result.fields.keys());
        let hidden = hidden.filter(|name| is_chosen(name) && !now.result.returns(name));
        let unlisted = hidden.filter(|name| !self.after.result.fields.contains_key(*name));
        after.result.extra.extend(unlisted.cloned());
        (after != *now).then(|| Self {
            before: now.clone(),
            after,
            ..self.clone()
        })
    }

    /// What no repair may do, however well it works.
    pub fn overreach(&self, entry: &Url) -> Option<String> {
        if (self.before.effect, self.after.effect) != (Effect::Read, Effect::Read) {
            return Some("it would be a write".to_owned());
        }
        let mut known = self.before.origins();
        known.insert(entry.origin().ascii_serialization());
        let added = self
            .after
            .origins()
            .into_iter()
            .find(|o| !known.contains(o));
        added.map(|origin| format!("it would add the origin {origin}"))
    }
}

impl Spec {
    /// Puts a repair in its tool's place, and returns that tool's name.
    pub fn repair(&mut self, repair: &Repair) -> Result<String, Problem> {
        let refusal = |why: &str| {
            let message = format!(
                "The repair of {} does not apply: {why}.",
                repair.before.name
            );
            Problem::new("tools", message, "Run `wma refresh` again.")
        };
        let repair = repair.rebased(self);
        let repair = repair.ok_or_else(|| refusal("the tool has changed since"))?;
        if let Some(why) = repair.overreach(&self.entry) {
            return Err(refusal(&why));
        }
        let name = repair.before.name;
        if let Some(tool) = self.tools.iter_mut().find(|tool| tool.name == name) {
            *tool = repair.after;
        }
        Ok(name)
    }
}

impl Tool {
    /// Whether two tools send the same requests and read the answers alike.
    pub fn works_as(&self, other: &Self) -> bool {
        self.request == other.request && self.bare() == other.bare()
    }

    /// A digest of what it sends and how it reads.
    pub fn workings(&self) -> String {
        let wires: Vec<_> = self.params.values().map(|param| &param.wire).collect();
        crate::text::digest::digest(&(self.bare(), wires))[..WORKINGS].to_owned()
    }

    fn bare(&self) -> Self {
        let mut tool = Self {
            name: String::new(),
            description: String::new(),
            enabled: false,
            vanished: false,
            proof: Proof::default(),
            evidence: Vec::new(),
            ..self.clone()
        };
        tool.params.values_mut().for_each(|p| *p = Param::default());
        let fields = tool.result.fields.values_mut();
        fields.for_each(|field| field.extra = false);
        tool.result.extra.clear();
        tool
    }
}

const WORKINGS: usize = 12;

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::spec::testing::{spec_json, tool};

    fn repair(after: Value) -> Repair {
        Repair {
            before: tool(json!({})),
            after: tool(after),
            drift: String::new(),
            notes: Vec::new(),
        }
    }

    fn spec(changes: Value) -> Spec {
        serde_json::from_value(spec_json([changes])).unwrap()
    }

    #[test]
    fn a_repair_keeps_what_was_edited_while_it_waited_and_applies_once() {
        let moved = repair(json!({"request": {"path": "/v2"}}));
        let mut edits = json!({"name": "mine", "description": "Mine.", "enabled": false});
        let mut edited = spec(edits.clone());
        assert_eq!(edited.repair(&moved).unwrap(), "mine");
        edits["request"] = json!({"path": "/v2"});
        assert_eq!(edited, spec(edits));
        assert_eq!(moved.rebased(&edited), None);
    }

    #[test]
    fn a_repair_never_writes_adds_an_origin_or_undoes_an_edited_request() {
        let token = json!({"t": {"from": "https://other.test/", "take": {"cookie": "t"}}});
        let cases = [
            (json!({}), json!({"effect": "write"}), "would be a write"),
            (json!({}), json!({"tokens": token}), "https://other.test"),
            (
                json!({}),
                json!({"request": {"origin": "http://site.test"}}),
                "add the origin http://site.test",
            ),
            (
                json!({"request": {"path": "/mine"}}),
                json!({"request": {"path": "/v2"}}),
                "has changed since",
            ),
        ];
        for (now, after, reason) in cases {
            let message = spec(now).repair(&repair(after)).unwrap_err().message;
            assert!(message.contains(reason), "{message}");
        }
    }

    #[test]
    fn the_diff_shows_what_changes_and_not_the_evidence() {
        let diff = repair(json!({"request": {"path": "/v2"}, "evidence": ["seen"]})).diff();
        let changed: Vec<&str> = diff.lines().filter(|l| !l.starts_with(' ')).collect();
        let request = r#"  "request": {"method": "GET", "origin": "https://site.test", "path":"#;
        assert_eq!(
            changed,
            [
                format!(r#"-{request} "/"}},"#),
                format!(r#"+{request} "/v2"}},"#)
            ]
        );
    }
}
