//! Finding elements and acting on them, with the events that a person's hands would cause.

use chromiumoxide_cdp::cdp::browser_protocol::input::{
    DispatchKeyEventParams, DispatchKeyEventType, DispatchMouseEventParams, DispatchMouseEventType,
    InsertTextParams, MouseButton,
};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

use super::{Error, Page};
use crate::policy::Gesture;
use crate::spec::target::Target;

/// An element of the current document.
#[derive(Debug, Deserialize)]
pub struct Element {
    handle: u32,
    /// Its name now.
    pub name: String,
    /// Only the target's selector matched it, so it may be another element in the same place.
    pub renamed: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Key {
    Enter,
    Escape,
    Delete,
}

/// What a click on an element would set off or, for a field, what Enter in it would.
#[derive(Debug, Deserialize)]
pub struct Stakes {
    pub label: String,
    destination: Option<url::Url>,
}

impl Stakes {
    pub fn gesture(&self) -> Gesture<'_> {
        Gesture {
            label: &self.label,
            destination: self.destination.as_ref(),
        }
    }
}

impl Page {
    pub async fn stakes(&self, element: &Element) -> Result<Stakes, Error> {
        self.call("stakes", &[json!(element.handle)]).await
    }

    /// The visible element that a target names, if there is one.
    pub async fn find(&self, target: &Target) -> Result<Option<Element>, Error> {
        self.call("locate", &[json!(target)]).await
    }

    pub async fn click(&self, element: &Element) -> Result<(), Error> {
        self.click_times(element, 1).await
    }

    pub async fn click_times(&self, element: &Element, times: i64) -> Result<(), Error> {
        self.begin().await?;
        let handle = [json!(element.handle)];
        let Some((x, y)) = self.call::<Option<(f64, f64)>>("aim", &handle).await? else {
            // The mouse would hit whatever covers the element.
            return self.call("clickCovered", &handle).await;
        };
        let moved = DispatchMouseEventParams::new(DispatchMouseEventType::MouseMoved, x, y);
        self.session.send(moved);
        for count in 1..=times {
            let button = |kind| DispatchMouseEventParams {
                button: Some(MouseButton::Left),
                click_count: Some(count),
                ..DispatchMouseEventParams::new(kind, x, y)
            };
            self.session
                .send(button(DispatchMouseEventType::MousePressed));
            let released = button(DispatchMouseEventType::MouseReleased);
            self.ask::<IgnoredAny>(released).await?;
        }
        Ok(())
    }

    /// Replaces a field's text in one edit, so that a box that searches as one types asks once.
    pub async fn fill(&self, element: &Element, text: &str) -> Result<(), Error> {
        self.begin().await?;
        self.call::<()>("selectText", &[json!(element.handle)])
            .await?;
        if text.is_empty() {
            return self.press(Key::Delete).await;
        }
        // A line break would act as Enter.
        let text = text.replace(char::is_control, " ");
        let last = text.chars().last().unwrap_or(' ');
        let code = if last.is_ascii_alphanumeric() {
            last.to_ascii_uppercase()
        } else {
            'A'
        };
        let key = |kind| key_event(kind, &last.to_string(), code as i64);
        self.ask::<IgnoredAny>(key(DispatchKeyEventType::RawKeyDown))
            .await?;
        self.ask::<IgnoredAny>(InsertTextParams::new(text)).await?;
        self.ask::<IgnoredAny>(key(DispatchKeyEventType::KeyUp))
            .await
            .map(drop)
    }

    /// Presses a key as part of the current action.
    pub async fn press(&self, key: Key) -> Result<(), Error> {
        let (name, code, text) = match key {
            Key::Enter => ("Enter", 13, Some("\r".to_owned())),
            Key::Escape => ("Escape", 27, None),
            Key::Delete => ("Delete", 46, None),
        };
        let event = |kind| DispatchKeyEventParams {
            code: Some(name.to_owned()),
            ..key_event(kind, name, code)
        };
        let down = DispatchKeyEventParams {
            text,
            ..event(DispatchKeyEventType::KeyDown)
        };
        self.session.send(down);
        self.ask::<IgnoredAny>(event(DispatchKeyEventType::KeyUp))
            .await
            .map(drop)
    }

    /// Picks the option of a `<select>` that has this value or label. False if none has.
    pub async fn choose(&self, element: &Element, option: &str) -> Result<bool, Error> {
        self.begin().await?;
        self.call("choose", &[json!(element.handle), json!(option)])
            .await
    }

    /// Scrolls the page, and the largest pane in it, to the end.
    pub async fn scroll(&self) -> Result<(), Error> {
        self.begin().await?;
        self.call("scrollToEnd", &[]).await
    }
}

fn key_event(kind: DispatchKeyEventType, key: &str, code: i64) -> DispatchKeyEventParams {
    DispatchKeyEventParams {
        key: Some(key.to_owned()),
        windows_virtual_key_code: Some(code),
        ..DispatchKeyEventParams::new(kind)
    }
}
