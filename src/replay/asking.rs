//! Gets a read's own request ready: its steps are made, and the pages before it are turned.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Map, Value};
use url::Url;

use super::lookup::Choice;
use super::recent::Recent;
use super::{Arguments, Runtime, postback, prepare};
use crate::egress::{Egress, Fetched};
use crate::extract::Next;
use crate::outcome::failure::Failure;
use crate::spec::{Tool, Via};
use crate::template::{self, Filled};

/// One call of a tool.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub tool: &'a Tool,
    pub arguments: &'a Arguments,
    /// The way out for the requests that have its arguments, which share their cookies.
    pub egress: &'a Egress,
}

pub struct Asked {
    pub filled: Filled,
    /// Its answer, if getting it ready has brought that too.
    pub answer: Option<Fetched>,
}

/// What saves a later call some of its requests.
pub struct Remembered {
    /// The choices of look-ups.
    pub choices: Recent<Arc<Vec<Choice>>>,
    /// The requests for next pages that are reached by posting back.
    pub turns: Recent<Filled>,
}

impl Runtime {
    pub(super) async fn ask(
        &self,
        call: Call<'_>,
        tokens: Option<Map<String, Value>>,
        next: Option<&Next>,
    ) -> Result<Asked, Failure> {
        match postback::page_number(call.tool, next) {
            Some(number @ 2..) => Box::pin(self.turn_to(call, tokens, number)).await,
            _ => self.first_request(call, tokens, next).await,
        }
    }

    /// The request that the tool's own template makes.
    pub(super) async fn first_request(
        &self,
        call: Call<'_>,
        tokens: Option<Map<String, Value>>,
        next: Option<&Next>,
    ) -> Result<Asked, Failure> {
        let Call {
            tool, arguments, ..
        } = call;
        let cursor = super::paging_value(tool, next);
        let gathered = self.gather(call, tokens, cursor).await?;
        let filled = match (&gathered.form, next) {
            (Some(form), None | Some(Next::Value(_))) => {
                let values = &gathered.values;
                let mut filled =
                    template::fill_over(tool, arguments, values, cursor, &form.presets)?;
                as_from_page(tool, &mut filled, &form.asked);
                filled
            }
            _ => prepare(tool, arguments, &gathered.values, next)?,
        };
        // A finished job may give its rows only once.
        let answer = gathered.awaited.filter(|(sent, _)| *sent == filled);
        let answer = answer.map(|(_, answer)| answer);
        Ok(Asked { filled, answer })
    }
}

impl Asked {
    pub fn unsent(filled: Filled) -> Self {
        Self {
            filled,
            answer: None,
        }
    }

    pub fn answered(filled: Filled, answer: Fetched) -> Self {
        Self {
            filled,
            answer: Some(answer),
        }
    }
}

impl Default for Remembered {
    fn default() -> Self {
        Self {
            choices: Recent::new(32, Duration::from_secs(30)),
            turns: Recent::new(16, Duration::from_secs(300)),
        }
    }
}

/// Sites check these headers against forgery, and a browser on their own page would send them.
pub fn as_from_page(tool: &Tool, filled: &mut Filled, page: &Url) {
    let origin = filled.url.origin().ascii_serialization();
    for (name, value) in [("origin", origin), ("referer", page.to_string())] {
        if tool.via == Via::Http && filled.headers.iter().all(|(set, _)| set != name) {
            filled.headers.push((name.to_owned(), value));
        }
    }
}
