//! The mouse: aiming at an element until it holds still, then clicking or dragging.

use chromiumoxide_cdp::cdp::browser_protocol::input::{
    DispatchMouseEventParams, DispatchMouseEventType as Kind, MouseButton,
};
use serde::Deserialize;
use serde_json::json;
use url::Url;

use super::tab::{Frame, obstacle};
use super::{Found, Modifier, Patience, Selector, Tab};
use crate::outcome::failure::{Code, Failure};
use crate::policy::Gesture;

/// The mouse, at rest on an element.
pub struct Aim {
    pub found: Found,
    /// What a press there would set off.
    pub presses: Vec<Press>,
    pub(super) point: Point,
}

/// One reading of a press: a control's label, and where it leads.
#[derive(Deserialize)]
pub struct Press {
    label: String,
    destination: Option<Url>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Click {
    button: Button,
    double_click: bool,
    modifiers: Vec<Modifier>,
}

#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Button {
    #[default]
    Left,
    Right,
    Middle,
}

pub type Point = (f64, f64);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Spot {
    x: f64,
    y: f64,
    gestures: Vec<Press>,
    is_hovered: bool,
}

impl Click {
    pub fn double() -> Self {
        Self {
            double_click: true,
            ..Self::default()
        }
    }

    pub fn right() -> Self {
        Self {
            button: Button::Right,
            ..Self::default()
        }
    }
}

impl Press {
    pub fn gesture(&self) -> Gesture<'_> {
        Gesture {
            label: &self.label,
            destination: self.destination.as_ref(),
        }
    }
}

impl Tab {
    /// Moves the mouse onto an element, once that is there, in the open and at rest.
    pub async fn aim(&self, target: &Selector, enabled: bool) -> Result<Aim, Failure> {
        let patience = Patience::begin();
        loop {
            match self.try_aim(target, enabled).await {
                Ok(aim) => return Ok(aim),
                Err(failure) => patience.bear(failure).await?,
            }
        }
    }

    pub async fn click(&self, aim: &Aim, click: &Click) -> Result<(), Failure> {
        let (button, held) = match click.button {
            Button::Left => (MouseButton::Left, 1),
            Button::Right => (MouseButton::Right, 2),
            Button::Middle => (MouseButton::Middle, 4),
        };
        let last = 1 + i64::from(click.double_click);
        // Firefox counts only the clicks that it is sent together, which the bridge does.
        let first = if self.page.session.is_bridged() {
            last
        } else {
            1
        };
        for count in first..=last {
            for (kind, buttons) in [(Kind::MousePressed, held), (Kind::MouseReleased, 0)] {
                let event = DispatchMouseEventParams {
                    button: Some(button.clone()),
                    buttons: Some(buttons),
                    click_count: Some(count),
                    modifiers: Some(Modifier::bits(&click.modifiers)),
                    ..mouse(kind, aim.point)
                };
                self.input(event).await?;
            }
        }
        Ok(())
    }

    /// Drags with real mouse events, which also start and end an HTML drag.
    pub async fn drag(&self, from: &Aim, to: &Found) -> Result<(), Failure> {
        let (x, y) = from.point;
        self.input(held(Kind::MousePressed, (x, y))).await?;
        // The end is measured before the dragged element can cover it. That may scroll the page,
        // so the drag is begun first.
        let mut end = self.spot(to, false, false).await.map(|(_, point)| point);
        self.input(held(Kind::MouseMoved, (x + GRIP, y + GRIP)))
            .await?;
        if end.is_err() {
            end = self.spot(to, false, true).await.map(|(_, point)| point);
        }
        let point = *end.as_ref().unwrap_or(&(x + GRIP, y + GRIP));
        self.carry(from.point, point).await?;
        self.release(point).await?;
        end.map(drop)
    }

    /// Moves the mouse in steps, with its button down.
    pub async fn carry(&self, (x, y): Point, (end_x, end_y): Point) -> Result<(), Failure> {
        for share in [0.25, 0.5, 0.75, 0.95, 1.0, 1.0] {
            let point = (x + (end_x - x) * share, y + (end_y - y) * share);
            self.input(held(Kind::MouseMoved, point)).await?;
        }
        Ok(())
    }

    pub async fn release(&self, point: Point) -> Result<(), Failure> {
        let release = DispatchMouseEventParams {
            buttons: Some(0),
            ..held(Kind::MouseReleased, point)
        };
        self.input(release).await
    }

    /// Where a point of a frame is in the window.
    pub(super) async fn in_window(
        &self,
        mut frame: &Frame,
        mut point: Point,
        must_be_reached: bool,
    ) -> Result<Point, Failure> {
        while let Some((parent, element)) = &frame.parent {
            let arguments = [json!(element), json!(point), json!(must_be_reached)];
            point = self.call(parent, "throughFrame", &arguments).await?;
            frame = parent;
        }
        Ok(point)
    }

    async fn try_aim(&self, target: &Selector, enabled: bool) -> Result<Aim, Failure> {
        let found = self.locate(target, false).await?;
        let aimed = async {
            let (_, first) = self.spot(&found, enabled, true).await?;
            self.input(mouse(Kind::MouseMoved, first)).await?;
            // The mouse's own arrival may have moved, covered or renamed it.
            let (spot, point) = self.spot(&found, enabled, true).await?;
            let holds_still = (first.0 - point.0).abs() + (first.1 - point.1).abs() < 1.0;
            // Input finds its frame by the last picture drawn, which may be an older one.
            if holds_still && (spot.is_hovered || found.frame.number == 0) {
                return Ok((spot.gestures, point));
            }
            Err(obstacle("busy", "It keeps moving.".to_owned()))
        };
        match aimed.await {
            Ok((presses, point)) => Ok(Aim {
                found,
                presses,
                point,
            }),
            // The page drew it anew, and the target may name the new one.
            Err(f) if f.code == Code::StaleRef && !matches!(target, Selector::Ref { .. }) => {
                Err(found.blame(obstacle("busy", "It keeps changing.".to_owned())))
            }
            Err(failure) => Err(found.blame(failure)),
        }
    }

    async fn spot(
        &self,
        found: &Found,
        enabled: bool,
        scrolls: bool,
    ) -> Result<(Spot, Point), Failure> {
        let arguments = [json!(found.facts.number), json!(enabled), json!(scrolls)];
        let spot: Spot = self.call(&found.frame, "aimAt", &arguments).await?;
        let point = self.in_window(&found.frame, (spot.x, spot.y), true).await?;
        Ok((spot, point))
    }
}

pub(super) fn mouse(kind: Kind, (x, y): Point) -> DispatchMouseEventParams {
    DispatchMouseEventParams::new(kind, x, y)
}

/// An event with the left button down.
pub(super) fn held(kind: Kind, point: Point) -> DispatchMouseEventParams {
    DispatchMouseEventParams {
        button: Some(MouseButton::Left),
        buttons: Some(1),
        click_count: Some(1),
        ..mouse(kind, point)
    }
}

/// How far the mouse must move for a press to become a drag.
const GRIP: f64 = 6.0;
