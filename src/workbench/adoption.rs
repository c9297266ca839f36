//! Tools that an agent had compiled, by exploring or in the browser, join a spec as its drafts do.

use super::unstored;
use crate::outcome::failure::Failure;
use crate::spec::{Effect, Spec, Tool, Verdict, extend};
use crate::store::{Kept, Original, Site};

/// By their names in the spec.
#[derive(Debug, Default)]
pub struct Adopted {
    pub added: Vec<Tool>,
    /// Each with what it gained. One that is not a draft has the change waiting beside it.
    pub improved: Vec<(Tool, Kept, Vec<String>)>,
}

/// A tool that the site already has is improved, and gets no twin.
pub fn adopt(site: &Site, mut compiled: Spec, mut base: Vec<Original>) -> Result<Adopted, Failure> {
    let site = site.reopen().map_err(unstored)?;
    let mut improved = Vec::new();
    compiled.tools.retain_mut(|new| {
        new.enabled = false;
        let reads = site
            .spec
            .tools
            .iter()
            .filter(|own| own.effect == Effect::Read);
        let peers =
            reads.filter(|own| own.is_same_tool(new) && own.result.reads_where(&new.result));
        let Some(own) = peers.max_by_key(|own| own.closeness(new)) else {
            return true;
        };
        let mut better = own.clone();
        let gains = extend(&mut better, own, new);
        let is_mended =
            own.proof.verdict == Verdict::Failed && new.proof.verdict != Verdict::Failed;
        if is_mended {
            let (name, description) = (own.name.clone(), own.description.clone());
            let mended = Tool {
                name,
                description,
                ..new.clone()
            };
            improved.push((mended, vec!["it works now".to_owned()]));
        } else if !gains.is_empty() {
            better.proof.verdict = new.proof.verdict;
            improved.push((better, gains));
        }
        // One that asks otherwise, as for another state of the same list, is a tool of its own.
        !is_mended
            && improved
                .last()
                .is_none_or(|(last, _)| last.name != own.name)
    });
    let (saved, names) = site.keep_compiled(compiled).map_err(unstored)?;
    let added = saved
        .spec
        .tools
        .iter()
        .filter(|tool| names.contains(&tool.name));
    let mut adopted = Adopted {
        added: added.cloned().collect(),
        ..Adopted::default()
    };
    for (tool, gains) in improved {
        let kept = saved.keep_draft(tool.clone()).map_err(unstored)?;
        adopted.improved.push((tool, kept, gains));
    }
    base.retain(|original| {
        adopted
            .added
            .iter()
            .any(|tool| tool.works_as(&original.tool))
    });
    let earlier = saved.base().map_err(unstored)?;
    saved
        .keep_base(&[base, earlier].concat())
        .map_err(unstored)?;
    Ok(adopted)
}
