//! The mouse at a point of the window, and the element that it reaches there.

use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::dom::ResolveNodeParams;
use chromiumoxide_cdp::cdp::browser_protocol::input::{
    DispatchMouseEventParams, DispatchMouseEventType as Kind,
};
use chromiumoxide_cdp::cdp::js_protocol::runtime::CallFunctionOnParams;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

use super::locate::Facts;
use super::pointer::{held, mouse};
use super::tab::{Frame, obstacle};
use super::{Aim, Found, Patience, Point, Press, Tab};
use crate::browser::page::{Outcome, by_value};
use crate::outcome::failure::{Code, Failure};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Reached {
    number: u64,
    /// If it is a frame, where the point is in that.
    inside: Option<Point>,
    may_hide_tree: bool,
    /// Those of the control that it is part of.
    facts: Facts,
    gestures: Vec<Press>,
}

impl Tab {
    /// Refuses a point that is not in the window.
    pub async fn demand_in_window(&self, (x, y): Point) -> Result<(), Failure> {
        let (width, height) = self.document().await?.window;
        if (0.0..width).contains(&x) && (0.0..height).contains(&y) {
            return Ok(());
        }
        Err(Failure::new(
            Code::InvalidArguments,
            format!("{x},{y} is outside the window, which is {width} by {height}."),
            "Count from the window's top left corner. Scroll first to reach the rest of the page.",
        ))
    }

    /// Moves the mouse to a point, and finds what is under it once it has arrived.
    pub async fn aim_at(&self, point: Point) -> Result<Aim, Failure> {
        let patience = Patience::lasting(REDRAWING);
        loop {
            self.input(mouse(Kind::MouseMoved, point)).await?;
            match self.reach(point, true).await {
                Ok(aim) => return Ok(aim),
                Err(failure) => patience.bear(failure).await?,
            }
        }
    }

    /// What is at a point, wherever the mouse is.
    pub async fn element_at(&self, point: Point) -> Result<Aim, Failure> {
        self.reach(point, false).await
    }

    pub async fn grip(&self, at: &Aim) -> Result<(), Failure> {
        self.input(held(Kind::MousePressed, at.point)).await
    }

    /// Turns the wheel, and returns how far the page itself is then scrolled.
    pub async fn wheel(&self, at: &Aim, (right, down): Point) -> Result<Point, Failure> {
        let turn = DispatchMouseEventParams {
            delta_x: Some(right),
            delta_y: Some(down),
            ..mouse(Kind::MouseWheel, at.point)
        };
        self.input(turn).await?;
        self.call_extra::<IgnoredAny>(&at.found.frame, SCRIPT, "scrollingEnds", &[])
            .await?;
        Ok(self.document().await?.scroll)
    }

    async fn reach(&self, point: Point, is_mouse_there: bool) -> Result<Aim, Failure> {
        let (mut frame, mut local) = (self.top(), point);
        for _ in 0..MOST_LAYERS {
            let arguments = [json!(local), json!(is_mouse_there)];
            let hit: Reached = self
                .call_extra(&frame, SCRIPT, "reachedAt", &arguments)
                .await?;
            if let Some(inner) = hit.inside {
                (frame, local) = (self.inside(&frame, hit.number).await?, inner);
            } else if !(hit.may_hide_tree && self.reveal_tree(&frame, hit.number).await?) {
                let found = Found {
                    frame,
                    facts: hit.facts,
                };
                return Ok(Aim {
                    found,
                    presses: hit.gestures,
                    point,
                });
            }
        }
        let message = "What is at that point lies under too many frames and shadow trees.";
        Err(obstacle("busy", message.to_owned()))
    }

    /// Shows the script an element's closed shadow tree, which the mouse enters. False if it has none.
    async fn reveal_tree(&self, frame: &Frame, element: u64) -> Result<bool, Failure> {
        #[derive(Deserialize)]
        struct Resolved {
            object: Outcome,
        }
        let mut roots = self.node(frame, element).await?.shadow_roots.into_iter();
        let Some(root) = roots.find(|one| one.shadow_root_type.as_deref() == Some("closed")) else {
            return Ok(false);
        };
        let resolve = ResolveNodeParams {
            backend_node_id: Some(root.backend_node_id),
            execution_context_id: Some(self.world(frame).await?),
            ..Default::default()
        };
        let resolved: Resolved = self.ask(&frame.session, resolve).await?;
        let call = CallFunctionOnParams {
            object_id: resolved.object.object_id,
            ..by_value("function () { knowClosedRoot(this); }", &[])
        };
        self.ask::<IgnoredAny>(&frame.session, call).await?;
        Ok(true)
    }
}

/// How long a frame may take to be drawn where it now is.
const REDRAWING: Duration = Duration::from_millis(1500);
const MOST_LAYERS: usize = 20;
const SCRIPT: &str = include_str!("../scripts/optional/coordinates.js");
