//! Calling a function of a script that a frame does not have, and that leaves nothing in it.

use chromiumoxide_cdp::cdp::browser_protocol::dom::DescribeNodeParams;
use chromiumoxide_cdp::cdp::js_protocol::runtime::CallFunctionOnParams;
use serde_json::Value;

use super::cdp::Session;
use super::page::{Evaluated, World, by_value, own_world};
use super::{Error, Page};

pub(super) struct Frame {
    pub session: Session,
    pub id: String,
}

impl Frame {
    /// Calls one of a script's functions, in a world that the page's own cannot reach into.
    pub async fn call(
        &self,
        script: &str,
        function: &'static str,
        arguments: &[Value],
    ) -> Result<Evaluated, Error> {
        self.session
            .ask(self.calling(script, function, arguments).await?)
            .await
    }

    async fn calling(
        &self,
        script: &str,
        function: &'static str,
        arguments: &[Value],
    ) -> Result<CallFunctionOnParams, Error> {
        let world: World = self.session.ask(own_world(self.id.clone())).await?;
        let source = format!("(...values) => {{\n{script}\nreturn {function}(...values);\n}}");
        Ok(CallFunctionOnParams {
            execution_context_id: Some(world.execution_context_id),
            ..by_value(&source, arguments)
        })
    }
}

impl Page {
    pub(super) fn top(&self) -> Frame {
        Frame {
            session: self.session.clone(),
            id: self.target.clone(),
        }
    }

    /// As [`Frame::call`], given up at once if the page crashes or shows a dialog.
    pub(super) async fn call_in(
        &self,
        frame: &Frame,
        script: &str,
        function: &'static str,
        arguments: &[Value],
    ) -> Result<Evaluated, Error> {
        self.guard(frame.call(script, function, arguments)).await
    }

    /// The frame in the element that a function returns, if it returns one.
    pub(super) async fn frame_from(
        &self,
        script: &str,
        function: &'static str,
    ) -> Result<Option<Frame>, Error> {
        let call = CallFunctionOnParams {
            return_by_value: Some(false),
            ..self
                .guard(self.top().calling(script, function, &[]))
                .await?
        };
        let Some(object) = self.ask::<Evaluated>(call).await?.result.object_id else {
            return Ok(None);
        };
        let describe = DescribeNodeParams {
            object_id: Some(object),
            ..Default::default()
        };
        let described: Value = self.ask(describe).await?;
        Ok(described["node"]["frameId"].as_str().map(|id| {
            // A frame of another site runs in another process, with a session of its own.
            let own = self.events.upgrade().and_then(|events| events.page(id));
            let session =
                own.map_or_else(|| self.session.clone(), |own| self.session.child(&own.0));
            Frame {
                session,
                id: id.to_owned(),
            }
        }))
    }
}
