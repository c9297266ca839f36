//! A site at a glance, for `wma list` and the dashboard.

use serde::Serialize;
use url::Url;

use super::{Error, Home, Site};
use crate::spec::Effect;

#[derive(Debug, Serialize)]
pub struct Summary {
    pub id: String,
    pub spec: String,
    #[serde(flatten)]
    pub facts: Option<Facts>,
    /// Why there are no facts, and what to do.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Facts {
    pub entry: Url,
    pub tools: usize,
    pub enabled: usize,
    pub enabled_writes: usize,
    /// The worst status that the latest checks gave an enabled tool, or `unchecked`.
    pub health: String,
    pub checked_at: Option<String>,
    /// The repairs that wait to be accepted.
    pub repairs: usize,
    pub session: SessionState,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum SessionState {
    None,
    /// Whether the site still honours it is a matter of health.
    Saved,
    /// The site was captured logged in, and that session has been deleted.
    Missing,
}

impl Home {
    pub fn summaries(&self) -> Result<Vec<Summary>, Error> {
        let sites = self.sites()?.into_iter();
        let summaries = sites.map(|(id, path)| match self.site(&id) {
            Ok(site) => Summary::of(&id, &site),
            Err(error) => Summary {
                id,
                spec: path.display().to_string(),
                facts: None,
                problem: Some(format!("{error} {}", error.suggestion())),
            },
        });
        Ok(summaries.collect())
    }
}

impl Summary {
    pub fn of(id: &str, site: &Site) -> Self {
        let enabled = || site.spec.tools.iter().filter(|tool| tool.enabled);
        let health = site.health();
        let worst = health.worst(enabled());
        let has_session = site.home.session_of(site).is_some_and(|file| file.exists());
        let facts = Facts {
            entry: site.spec.entry.clone(),
            tools: site.spec.tools.len(),
            enabled: enabled().count(),
            enabled_writes: enabled().filter(|t| t.effect == Effect::Write).count(),
            health: worst.map_or("unchecked".to_owned(), |s| s.finding.status.to_string()),
            checked_at: worst.map(|spell| spell.checked_at.clone()),
            repairs: site.repairs().map_or(0, |repairs| repairs.len()),
            session: match (has_session, site.is_private) {
                (true, _) => SessionState::Saved,
                (false, true) => SessionState::Missing,
                (false, false) => SessionState::None,
            },
        };
        Self {
            id: id.to_owned(),
            spec: site.path.display().to_string(),
            facts: Some(facts),
            problem: None,
        }
    }
}
