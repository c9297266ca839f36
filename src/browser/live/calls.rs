//! Calls of wma's functions in the frames of a tab.

use std::time::Duration;

use chromiumoxide_cdp::cdp::js_protocol::runtime::{CallFunctionOnParams, EvaluateParams};
use futures_util::future::join_all;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};
use tokio::time::timeout;

use super::Tab;
use super::snapshot::{FRAME_PATIENCE, MOST_FRAMES};
use super::tab::{Frame, PATIENCE, obstacle};
use crate::browser::Error;
use crate::browser::page::{Evaluated, by_value};
use crate::outcome::failure::Failure;

impl Tab {
    /// Calls a function of the live scripts, which are put into the frame if they are not there.
    pub(super) async fn call<T: DeserializeOwned>(
        &self,
        frame: &Frame,
        function: &str,
        arguments: &[Value],
    ) -> Result<T, Failure> {
        self.enter(frame, None, function, arguments, PATIENCE).await
    }

    /// Calls a function, perhaps an async one, of a script that few tools need. The script is put
    /// into the frame on first use, after the live scripts, whose scope it shares.
    pub(super) async fn call_extra<T: DeserializeOwned>(
        &self,
        frame: &Frame,
        script: &str,
        function: &str,
        arguments: &[Value],
    ) -> Result<T, Failure> {
        self.enter(frame, Some(script), function, arguments, PATIENCE)
            .await
    }

    /// Calls a function in each frame that is shown, the top one first. Only that one must answer.
    pub(super) async fn call_everywhere<T: DeserializeOwned>(
        &self,
        script: &str,
        function: &str,
    ) -> Result<Vec<(Frame, T)>, Failure> {
        let call = |frame: Frame| async move {
            let time = if frame.number == 0 {
                PATIENCE
            } else {
                FRAME_PATIENCE
            };
            match self.enter(&frame, Some(script), function, &[], time).await {
                Ok(value) => Some(Ok((frame, value))),
                Err(failure) => (frame.number == 0).then_some(Err(failure)),
            }
        };
        let answers = join_all(self.shown_frames().await.into_iter().map(call)).await;
        answers.into_iter().flatten().collect()
    }

    /// The top frame, and then those inside it that answer.
    pub(super) async fn shown_frames(&self) -> Vec<Frame> {
        let (mut all, mut level) = (Vec::new(), vec![self.top()]);
        while !level.is_empty() {
            let inner = level
                .iter()
                .map(|frame| timeout(FRAME_PATIENCE, self.frames_in(frame)));
            let inner = join_all(inner).await;
            all.append(&mut level);
            level.extend(inner.into_iter().flatten().flatten().flatten());
            level.truncate(MOST_FRAMES - all.len());
        }
        all
    }

    pub(super) async fn frames_in(&self, frame: &Frame) -> Result<Vec<Frame>, Failure> {
        let elements: Vec<u64> = self.call(frame, "childFrames", &[]).await?;
        let inner = elements
            .iter()
            .take(MOST_FRAMES)
            .map(|e| self.inside(frame, *e));
        Ok(join_all(inner).await.into_iter().flatten().collect())
    }

    pub(super) async fn enter<T: DeserializeOwned>(
        &self,
        frame: &Frame,
        extra: Option<&str>,
        function: &str,
        arguments: &[Value],
        time: Duration,
    ) -> Result<T, Failure> {
        #[derive(Deserialize)]
        struct Returned {
            #[serde(default)]
            value: Value,
            obstacle: Option<(String, String)>,
            next: u64,
            #[serde(default)]
            lacks_function: bool,
        }
        let world = self.world(frame).await?;
        let prefix = match frame.number {
            0 => "e".to_owned(),
            number => format!("f{number}e"),
        };
        let numbering =
            json!({"prefix": prefix, "next": self.window_state.next_ref(frame.number, 0)});
        let enter = extra.map_or(ENTER, |_| ENTER_EXTRA);
        let call = CallFunctionOnParams {
            execution_context_id: Some(world),
            ..by_value(enter, &[json!(function), json!(arguments), numbering])
        };
        let ask = || self.ask_within::<Evaluated>(time, &frame.session, call.clone());
        let install = |source: String| {
            let install = EvaluateParams {
                context_id: Some(world),
                ..EvaluateParams::new(source)
            };
            self.ask::<IgnoredAny>(&frame.session, install)
        };
        let mut answer = ask().await?;
        if answer.is_null() {
            install(SCRIPTS.join("\n")).await?;
            answer = ask().await?;
        }
        let mut returned: Returned = answer.value()?;
        if let Some(script) = extra.filter(|_| returned.lacks_function) {
            install(script.to_owned()).await?;
            returned = ask().await?.value()?;
        }
        if returned.lacks_function {
            return Err(Error::Command(format!("the script of {function} did not load")).into());
        }
        self.window_state.next_ref(frame.number, returned.next);
        match returned.obstacle {
            Some((kind, message)) => Err(obstacle(&kind, message)),
            None => serde_json::from_value(returned.value)
                .map_err(|error| Error::Command(error.to_string()).into()),
        }
    }
}

const ENTER: &str = "(...all) => typeof enterLive === 'function' ? enterLive(...all) : null";
const ENTER_EXTRA: &str = "async (name, ...rest) => {
    if (typeof enterLive !== 'function') return null;
    if (!Object.hasOwn(globalThis, name)) return { lacks_function: true, next: 0 };
    const returned = enterLive(name, ...rest);
    return { ...returned, value: await returned.value };
}";
const SCRIPTS: [&str; 9] = [
    include_str!("../scripts/elements.js"),
    include_str!("../scripts/act.js"),
    include_str!("../scripts/live/identity.js"),
    include_str!("../scripts/live/icons.js"),
    include_str!("../scripts/live/heads.js"),
    include_str!("../scripts/live/refs.js"),
    include_str!("../scripts/live/tree.js"),
    include_str!("../scripts/live/intent.js"),
    include_str!("../scripts/live/operate.js"),
];
