//! What no real event can do from outside: a browser's own pickers, lists and file chooser.

use std::path::PathBuf;

use chromiumoxide_cdp::cdp::browser_protocol::dom::{
    BackendNodeId, ResolveNodeParams, SetFileInputFilesParams,
};
use chromiumoxide_cdp::cdp::js_protocol::runtime::{
    CallArgument, CallFunctionOnParams, EvaluateParams,
};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Found, Patience, Tab};
use crate::browser::cdp::Session;
use crate::browser::page::{Evaluated, Outcome, by_value};
use crate::outcome::failure::{Code, Failure};

/// What a field holds.
#[derive(Deserialize)]
pub struct Holding {
    pub value: String,
    pub is_checked: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    Up,
    Down,
    Top,
    Bottom,
}

impl Tab {
    /// `None` if the page has removed the field.
    pub async fn holding(&self, field: &Found) -> Result<Option<Holding>, Failure> {
        self.on(field, "stateAfter", &[]).await
    }

    pub async fn set_picked(&self, field: &Found, value: &str) -> Result<(), Failure> {
        self.on(field, "setPicked", &[json!(value)]).await
    }

    /// The values and labels of a `<select>`'s options, once it has all of those wanted.
    pub async fn options(
        &self,
        select: &Found,
        wanted: &[String],
    ) -> Result<Vec<(String, String)>, Failure> {
        let patience = Patience::begin();
        loop {
            match self
                .on(select, "pickOptions", &[json!(wanted), json!(false)])
                .await
            {
                Ok(options) => return Ok(options),
                Err(failure) => patience.bear(failure).await?,
            }
        }
    }

    pub async fn choose(&self, select: &Found, wanted: &[String]) -> Result<(), Failure> {
        let arguments = [json!(wanted), json!(true)];
        self.on::<IgnoredAny>(select, "pickOptions", &arguments)
            .await
            .map(drop)
    }

    /// Gives files to an input, or else to the one that last asked.
    pub async fn attach(&self, input: Option<&Found>, files: &[PathBuf]) -> Result<(), Failure> {
        let asked = self.window_state.take_chooser();
        let (session, node) = match (input, asked) {
            (Some(Found { frame, facts }), _) => {
                let node = self.node(frame, facts.number).await?;
                (frame.session.clone(), node.backend_node_id)
            }
            (None, Some((session, node))) => (session, BackendNodeId::new(node)),
            (None, None) => return Ok(()),
        };
        if session.context().is_some() && !files.is_empty() {
            return self.hand_over(&session, node, files).await;
        }
        let files = files.iter().map(|path| path.to_string_lossy().into_owned());
        let files: Vec<String> = files.collect();
        if !files.is_empty() {
            let set = SetFileInputFilesParams {
                backend_node_id: Some(node),
                ..SetFileInputFilesParams::new(files)
            };
            self.ask::<IgnoredAny>(&session, set).await?;
        }
        Ok(())
    }

    /// Scrolls a pane or the page, or an element into view. Returns how far down, in percent.
    pub async fn scroll(&self, at: Option<&Found>, to: Option<Direction>) -> Result<u32, Failure> {
        match at {
            Some(found) => self.on(found, "scrollPane", &[json!(to)]).await,
            None => {
                self.call(&self.top(), "scrollPane", &[json!(null), json!(to)])
                    .await
            }
        }
    }

    /// Calls a caller's own function among the page's scripts, with an element if one is given.
    pub async fn evaluate(&self, function: &str, on: Option<&Found>) -> Result<Value, Failure> {
        let frame = on.map_or_else(|| self.top(), |found| found.frame.clone());
        let session = &frame.session;
        let this = match on {
            Some(found) => {
                let node = self.node(&frame, found.facts.number).await?;
                self.object(session, node.backend_node_id).await?
            }
            None => {
                self.ask::<Evaluated>(session, EvaluateParams::new("this"))
                    .await?
                    .result
            }
        };
        let element = on.map(|_| CallArgument {
            object_id: this.object_id.clone(),
            ..Default::default()
        });
        let call = CallFunctionOnParams {
            object_id: this.object_id,
            arguments: Some(Vec::from_iter(element)),
            ..by_value(function, &[])
        };
        self.ask::<Evaluated>(session, call)
            .await?
            .value()
            .map_err(|error| {
                let message = error
                    .to_string()
                    .replace("The browser refused a command", "The function failed");
                Failure::new(
                    Code::InvalidArguments,
                    message,
                    "Correct it. It is written as () => ...",
                )
            })
    }

    /// A node as the page's own scripts see it.
    pub(super) async fn object(
        &self,
        session: &Session,
        node: BackendNodeId,
    ) -> Result<Outcome, Failure> {
        #[derive(Deserialize)]
        struct Resolved {
            object: Outcome,
        }
        let resolve = ResolveNodeParams {
            backend_node_id: Some(node),
            ..Default::default()
        };
        Ok(self.ask::<Resolved>(session, resolve).await?.object)
    }

    /// Calls a live function whose first argument is an element.
    pub(super) async fn on<T: serde::de::DeserializeOwned>(
        &self,
        found: &Found,
        function: &str,
        rest: &[Value],
    ) -> Result<T, Failure> {
        let arguments = [&[json!(found.facts.number)], rest].concat();
        let outcome = self.call(&found.frame, function, &arguments).await;
        outcome.map_err(|failure| found.blame(failure))
    }
}
