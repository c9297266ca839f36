//! The way from the entry page to a step, which a refresh can take again.

use indexmap::IndexMap;

use super::{Action, Recording};

/// What was done after the entry page had loaded. Empty for that page itself.
pub type Trail = Vec<Action>;

impl Recording {
    /// The shortest ways to these steps, and only a few of each kind.
    pub fn trails(&self, steps: &[usize]) -> Vec<Trail> {
        let mut all: Vec<Trail> = steps.iter().filter_map(|step| self.trail(*step)).collect();
        all.sort_by_key(Vec::len);
        let mut kinds: IndexMap<String, Vec<Trail>> = IndexMap::new();
        for trail in all {
            let peers = kinds.entry(trail.last().map(kind).unwrap_or_default());
            let peers = peers.or_default();
            if peers.len() < MOST_OF_A_KIND
                && peers.iter().all(|known| known.last() != trail.last())
            {
                peers.push(trail);
            }
        }
        let of_rank = |rank| {
            kinds
                .values()
                .filter_map(move |peers| peers.get(rank).cloned())
        };
        let by_turns = (0..MOST_OF_A_KIND).flat_map(of_rank);
        by_turns.take(MOST_TRAILS).collect()
    }

    fn trail(&self, step: usize) -> Option<Trail> {
        let mut trail = Vec::new();
        let mut at = Some(step);
        while let Some(index) = at {
            let step = self.steps.get(index)?;
            at = step.after.filter(|before| *before < index);
            let here = at.and_then(|before| Some(&self.steps[before].page.as_ref()?.url));
            let stays = matches!(&step.action, Action::Open { url, .. }
                if index == 0 || *url == self.entry || here == Some(url));
            if !stays {
                trail.push(step.action.clone());
            } else if matches!(&step.action, Action::Open { url, .. } if *url == self.entry) {
                break;
            }
        }
        trail.reverse();
        (trail.len() <= LONGEST_TRAIL).then_some(trail)
    }
}

/// Equal for actions that are expected to teach the same thing.
fn kind(action: &Action) -> String {
    match action {
        Action::Open { url, .. } => {
            let keys: Vec<_> = url.query_pairs().map(|(key, _)| key).collect();
            format!("open {keys:?}")
        }
        Action::Click { target } | Action::DoubleClick { target } => {
            format!("click {}", target.name)
        }
        Action::Type { target, .. } | Action::Choose { target, .. } => target.css.clone(),
        Action::Scroll => "scroll".to_owned(),
    }
}

const MOST_OF_A_KIND: usize = 3;
const MOST_TRAILS: usize = 12;
const LONGEST_TRAIL: usize = 10;
