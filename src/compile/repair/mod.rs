//! Repairing a drifted tool: a request and an extraction from a new capture, under the old tool's
//! name, arguments and result fields. Only `asking` sends anything.

mod agreement;
mod asking;
mod derived;
mod edits;
mod fields;
mod params;
mod rows;
#[cfg(test)]
mod tests;

use indexmap::IndexSet;

use super::check::Checker;
use super::originals::{self, Made};
use crate::extract::Row;
use crate::outcome::failure::Failure;
use crate::spec::{Effect, Repair, Shape, Spec, Tool, Verdict, Via};
use crate::store::{Original, Sample};
use agreement::Echo;
use fields::Evidence;
use params::Fitted;

/// A drifted tool, and what is known of its past.
pub struct Patient<'a> {
    pub tool: &'a Tool,
    pub drift: &'a str,
    pub original: Option<&'a Original>,
    /// The steps of the new capture that redid its own.
    pub steps: &'a [usize],
}

pub struct Mended {
    pub repair: Repair,
    /// The base for later merges, should the repair be accepted.
    pub original: Original,
    /// The index of the new tool that it was made from.
    pub source: usize,
}

pub enum Unrepaired {
    /// The new capture has nothing like the tool.
    NoCandidate,
    /// Why the likeliest candidate is not the same tool.
    Unfit(String),
    Wall(Failure),
}

impl From<String> for Unrepaired {
    fn from(reason: String) -> Self {
        Self::Unfit(reason)
    }
}

/// Tries the new tools that most resemble the patient, and takes the first that is proved to be it.
pub async fn repair(
    checker: &Checker<'_>,
    patient: &Patient<'_>,
    made: &[Made],
) -> Result<Mended, Unrepaired> {
    let wide = edits::unnarrowed(patient.tool, patient.original.map(|o| &o.tool));
    let samples = patient.original.map(|o| originals::samples_for(o, &wide));
    let attempt = Attempt {
        checker,
        patient,
        samples: &samples.unwrap_or_default(),
        wide: &wide,
    };
    let mut outcome = Unrepaired::NoCandidate;
    for (source, is_heir) in attempt.candidates(made) {
        match attempt.with(&made[source].original, is_heir).await {
            Ok((repair, original)) => {
                return Ok(Mended {
                    repair,
                    original,
                    source,
                });
            }
            Err(wall @ Unrepaired::Wall(_)) => return Err(wall),
            Err(unfit) if is_heir && matches!(outcome, Unrepaired::NoCandidate) => outcome = unfit,
            Err(_) => {}
        }
    }
    Err(outcome)
}

struct Attempt<'a> {
    checker: &'a Checker<'a>,
    patient: &'a Patient<'a>,
    /// The patient without its narrowing.
    wide: &'a Tool,
    samples: &'a [Sample],
}

impl Attempt<'_> {
    /// The likeliest first, each with whether it is the patient's heir: its own endpoint, or one
    /// that its steps now call and that is no other tool's.
    fn candidates(&self, made: &[Made]) -> Vec<(usize, bool)> {
        let (old, spec) = (self.wide, &self.checker.site.spec);
        let rank = |(index, made): (usize, &Made)| {
            let new = &made.original.tool;
            let works = new.effect == Effect::Read && new.proof.verdict != Verdict::Failed;
            let is_others = spec.tools.iter().any(|other| other.is_same_tool(new));
            let follows = made.steps.iter().any(|s| self.patient.steps.contains(s));
            let is_heir = old.is_same_tool(new) || (follows && !is_others);
            let overlap = rows::overlap(self.samples, &made.original.samples);
            let is_likely =
                works && new.result.shape == old.result.shape && (is_heir || overlap >= 30);
            let is_cheap = !matches!(new.via, Via::Page { .. });
            let rank = (
                old.is_same_tool(new),
                is_heir,
                is_cheap,
                overlap,
                old.closeness(new),
            );
            is_likely.then_some((std::cmp::Reverse(rank), index, is_heir))
        };
        let mut ranked: Vec<_> = made.iter().enumerate().filter_map(rank).collect();
        ranked.sort();
        let best = ranked.into_iter().take(MOST_CANDIDATES);
        best.map(|(_, index, is_heir)| (index, is_heir)).collect()
    }

    async fn with(&self, new: &Original, is_heir: bool) -> Result<(Repair, Original), Unrepaired> {
        let Patient { tool, original, .. } = self.patient;
        let original = original.map(|original| &original.tool);
        let mut repair = Repair {
            before: (*tool).clone(),
            after: new.tool.clone(),
            drift: self.patient.drift.to_owned(),
            notes: Vec::new(),
        };
        let spec = &self.checker.site.spec;
        repair.overreach(&spec.entry).map_or(Ok(()), Err)?;

        let fitted = self.fitted(new).await?;
        let mut repaired = fitted.tool;
        let echoes = self.echoes(&repaired).await?;
        agreement::judge(self.wide, &echoes, &fitted.doubtful, is_heir)?;
        repair.notes = self
            .keep_fields(&mut repaired, echoes, new, is_heir)
            .await?;
        repair.notes.extend(fitted.note);
        repaired.proof = tool.proof.clone();
        repair.after = edits::redo(&repaired, tool, original, &new.tool)?;
        let alone = Spec {
            tools: vec![repair.after.clone()],
            ..spec.clone()
        };
        alone
            .validate()
            .map_err(|problem| format!("it would be invalid: {}", problem.message))?;
        self.prove(&repair.after).await?;

        let samples = self.renew_proof(&mut repaired).await?;
        repair.after.proof = repaired.proof.clone();
        let original = Original {
            tool: edits::original_of(&repaired, tool, original, &new.tool),
            trails: new.trails.clone(),
            samples,
        };
        Ok((repair, original))
    }

    /// The new request under the old parameters. If the site now sorts or filters otherwise by
    /// default, it also sends the option that brings the earlier rows back.
    async fn fitted(&self, new: &Original) -> Result<Fitted, Unrepaired> {
        let mut plain = params::fit(self.wide, self.samples, new, None)?;
        let sample = self.samples.first();
        let Some(sample) = sample.filter(|_| self.wide.result.shape == Shape::Rows) else {
            return Ok(plain);
        };
        let likeness = async |tool: &Tool| {
            let echo = self.echo(tool, sample, sample.rows.len()).await?;
            Ok::<_, Unrepaired>(echo.likeness())
        };
        if likeness(&plain.tool).await? >= SAME_ROWS {
            return Ok(plain);
        }
        let mut restoring = Vec::new();
        for preset in plain.presets.iter().take(asking::most_calls(&plain.tool)) {
            let fitted = params::fit(self.wide, self.samples, new, Some(preset))?;
            if likeness(&fitted.tool).await? >= SAME_ROWS {
                restoring.push(preset);
            }
        }
        if let Some(preset @ (name, value)) = params::former_default(&restoring) {
            let mut fitted = params::fit(self.wide, self.samples, new, Some(preset))?;
            fitted.note = Some(format!(
                "It now sends {value} for the site's option {name}, which gives the earlier rows."
            ));
            return Ok(fitted);
        }
        let note = "It does not give the earlier rows in their order. The content may have \
            changed, or else how the site sorts or filters it.";
        plain.note = Some(note.to_owned());
        Ok(plain)
    }

    /// Gives a tool's fields their old names, and says what a reviewer should know of that.
    async fn keep_fields<'s>(
        &'s self,
        tool: &mut Tool,
        mut echoes: Vec<Echo<'s>>,
        new: &Original,
        is_heir: bool,
    ) -> Result<Vec<String>, Unrepaired> {
        let derived = self.weigh(tool, &echoes, new, |evidence| evidence.derived());
        if !derived.is_empty() {
            tool.result.fields.extend(derived.clone());
            echoes = self.echoes(tool).await?;
        }
        for (name, _) in derived.iter().filter(|(_, field)| field.link.is_some()) {
            let mut rows = echoes.iter().flat_map(|echo| &echo.rows);
            let link = rows.find_map(|row| row.get(name)?.as_str());
            if !self.opens(link.unwrap_or_default()).await? {
                return Err("the links that it gave no longer open".to_owned().into());
            }
        }
        let (result, notes) =
            self.weigh(tool, &echoes, new, |evidence| evidence.conclusion(is_heir))?;
        tool.result = result;
        Ok(notes)
    }

    fn weigh<T>(
        &self,
        tool: &Tool,
        echoes: &[Echo<'_>],
        new: &Original,
        judge: impl FnOnce(&Evidence<'_>) -> T,
    ) -> T {
        let shape = tool.result.shape;
        let mut pairs: IndexSet<_> = echoes.iter().flat_map(|echo| echo.pairs(shape)).collect();
        // The old rows may now be on later pages, where only the capture's searches met them.
        if pairs.is_empty() && shape == Shape::Rows {
            for (was, now) in self
                .samples
                .iter()
                .flat_map(|was| new.samples.iter().map(move |now| (was, now)))
            {
                pairs.extend(rows::pairs(&was.rows, &now.rows));
            }
        }
        let captured = new.samples.iter().flat_map(|sample| &sample.rows);
        let rows: Vec<&Row> = echoes
            .iter()
            .flat_map(|e| &e.rows)
            .chain(captured)
            .collect();
        judge(&Evidence {
            old: self.wide,
            new: tool,
            pairs: &Vec::from_iter(pairs),
            rows: &rows,
        })
    }
}

const MOST_CANDIDATES: usize = 4;
/// The likeness, in percent, from which an answer is the earlier one.
const SAME_ROWS: usize = 70;
