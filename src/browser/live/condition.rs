//! What a test asks about an element: the state that it is in, and the ways to name it.

use serde::Deserialize;
use serde_json::json;

use super::{Found, Selector, Tab};
use crate::outcome::failure::{Code, Failure};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Condition {
    /// As a snapshot writes it.
    pub head: String,
    pub text: String,
    /// None unless it is a field, and for a password.
    pub value: Option<String>,
    pub is_shown: bool,
    pub is_enabled: bool,
    pub is_focused: bool,
    /// None if it cannot be checked.
    pub is_checked: Option<bool>,
}

/// What can name an element after its ref has gone.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Handles {
    pub role: String,
    pub name: String,
    pub text: String,
    pub test_id: Option<String>,
    /// CSS for the host of each shadow tree around it, and last for itself.
    pub path: Vec<String>,
    /// CSS for each frame around it, the outermost first.
    #[serde(skip)]
    pub frames: Vec<String>,
}

impl Tab {
    /// None if there is no such element. A ref keeps to its element when that is renamed.
    pub async fn condition(&self, target: &Selector) -> Result<Option<Condition>, Failure> {
        let (frame, number) = match *target {
            Selector::Ref { frame, element } => (self.frame(frame), element),
            _ => match self.locate(target, false).await {
                Ok(found) => (Some(found.frame), found.facts.number),
                Err(failure) if failure.code == Code::TargetNotFound => return Ok(None),
                Err(failure) => return Err(failure),
            },
        };
        let Some(frame) = frame else {
            return Ok(None);
        };
        match self
            .call_extra(&frame, SCRIPT, "conditionOf", &[json!(number)])
            .await
        {
            // Its frame has gone.
            Err(failure) if failure.code == Code::BrowserFailed && frame.number != 0 => Ok(None),
            condition => condition,
        }
    }

    pub async fn handles(&self, found: &Found) -> Result<Handles, Failure> {
        let (mut frame, number) = (&found.frame, json!(found.facts.number));
        let mut handles: Handles = self
            .call_extra(frame, SCRIPT, "handlesOf", &[number])
            .await?;
        while let Some((parent, element)) = &frame.parent {
            let outer: Handles = self
                .call_extra(parent, SCRIPT, "handlesOf", &[json!(element)])
                .await?;
            handles.frames.insert(0, outer.path.join(" "));
            frame = parent;
        }
        Ok(handles)
    }

    /// Whether a target matches this element, and no other that is shown.
    pub async fn singles_out(&self, target: &Selector, found: &Found) -> bool {
        let place = |one: &Found| (one.frame.number, one.facts.number);
        let matched = self.locate(target, false).await;
        matched.is_ok_and(|one| place(&one) == place(found)) && self.count(target).await == Ok(1)
    }
}

const SCRIPT: &str = include_str!("../scripts/optional/condition.js");
