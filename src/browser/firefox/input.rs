//! The mouse and the keyboard.
//!
//! BiDi remembers what is held down, and a dialog can cut a series of events short. So a click or
//! a chord is sent whole, with its releases.

use std::ops::RangeInclusive;

use serde::Deserialize;
use serde_json::{Value, json};

use super::bridge::Bridge;
use crate::browser::{Error, lock};

#[derive(Clone, Copy, Default)]
pub enum Mouse {
    #[default]
    Free,
    /// A press that is kept back until it turns out to be a click or a drag.
    Pressed(f64, f64),
    Dragging,
    /// `drag.js` stands in for the mouse.
    DraggingHtml,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Event {
    r#type: String,
    modifiers: u8,
    key: String,
    x: f64,
    y: f64,
    button: String,
    click_count: usize,
}

impl Bridge {
    pub async fn mouse(&self, tab: &str, asked: &Value) -> Result<Value, Error> {
        let event = Event::deserialize(asked).unwrap_or_default();
        let (x, y) = (event.x, event.y);
        let button = BUTTONS.iter().position(|name| *name == event.button);
        let [down, up] =
            ["pointerDown", "pointerUp"].map(|kind| json!({"type": kind, "button": button}));
        let to = |x: f64, y: f64| json!({"type": "pointerMove", "x": x, "y": y});
        let was = std::mem::take(&mut lock(&self.state).mouse);
        let (now, actions) = match (event.r#type.as_str(), was) {
            ("mousePressed", _) => (Mouse::Pressed(x, y), Vec::new()),
            ("mouseMoved", Mouse::Pressed(from_x, from_y)) => {
                match self.drag(tab, "start", from_x, from_y).await? {
                    true => (Mouse::DraggingHtml, Vec::new()),
                    false => (Mouse::Dragging, vec![down, to(x, y)]),
                }
            }
            ("mouseMoved", Mouse::DraggingHtml) => {
                self.drag(tab, "move", x, y).await?;
                (was, Vec::new())
            }
            ("mouseMoved", _) => (was, vec![to(x, y)]),
            (_, Mouse::DraggingHtml) => {
                self.drag(tab, "drop", x, y).await?;
                (Mouse::Free, Vec::new())
            }
            (_, Mouse::Dragging) => (Mouse::Free, vec![up]),
            _ => (Mouse::Free, vec![[down, up]; event.click_count].concat()),
        };
        lock(&self.state).mouse = now;
        self.perform(tab, "pointer", actions, event.modifiers).await
    }

    pub async fn key(&self, tab: &str, asked: &Value) -> Result<Value, Error> {
        let event = Event::deserialize(asked).unwrap_or_default();
        // WebDriver would take it for a key such as Enter, which nobody has vetted.
        if event
            .key
            .starts_with(|first| WEBDRIVER_KEYS.contains(&first))
        {
            return match event.r#type.as_str() {
                "keyDown" => self.insert(tab, &event.key).await,
                _ => Ok(Value::Null),
            };
        }
        let Some(key) = key_to_press(&event) else {
            return Ok(Value::Null);
        };
        let frame = self.focused_frame(tab).await?;
        self.perform(&frame, "key", stroke(key), event.modifiers)
            .await
    }

    /// One edit, and then a real key for those who listen to keys. As a key, a line break or a
    /// space could set off more than typing.
    pub async fn insert(&self, tab: &str, text: &str) -> Result<Value, Error> {
        let last = text.chars().last().filter(|last| last.is_alphanumeric());
        let rest = &text[..text.len() - last.map_or(0, char::len_utf8)];
        let frame = self.focused_frame(tab).await?;
        if !rest.is_empty() {
            let edit = "(text) => document.execCommand('insertText', false, text)";
            self.call(&frame, edit, json!([rest])).await?;
        }
        self.perform(&frame, "key", last.map(stroke).unwrap_or_default(), 0)
            .await
    }

    async fn drag(&self, tab: &str, stage: &str, x: f64, y: f64) -> Result<bool, Error> {
        let function = include_str!("../scripts/firefox/drag.js");
        Ok(self.call(tab, function, json!([stage, x, y])).await? == true)
    }

    async fn perform(
        &self,
        frame: &str,
        kind: &str,
        actions: Vec<Value>,
        held: u8,
    ) -> Result<Value, Error> {
        if actions.is_empty() {
            return Ok(Value::Null);
        }
        let params = json!({"context": frame, "actions": sources(kind, actions, held)});
        self.ask("input.performActions", params).await
    }
}

/// `None` for an event that is part of a chord, or that must type nothing.
fn key_to_press(event: &Event) -> Option<char> {
    let is_held =
        |(name, bit, _): &(&str, u8, char)| *name == event.key && event.modifiers & bit != 0;
    if event.r#type == "keyUp" || MODIFIERS.iter().any(is_held) {
        return None;
    }
    if let Ok(character) = event.key.parse::<char>() {
        let types = event.r#type == "keyDown" || event.modifiers != 0;
        return types.then_some(character);
    }
    let function = event
        .key
        .strip_prefix('F')
        .and_then(|n| n.parse::<u32>().ok());
    let modifiers = MODIFIERS.map(|(name, _, key)| (name, key));
    let named = KEYS
        .iter()
        .chain(&modifiers)
        .find(|(name, _)| *name == event.key);
    named
        .map(|(_, key)| *key)
        .or_else(|| char::from_u32(0xE030 + function?))
}

fn stroke(key: char) -> Vec<Value> {
    vec![key_action("keyDown", key), key_action("keyUp", key)]
}

fn key_action(kind: &str, key: char) -> Value {
    json!({"type": kind, "value": key})
}

/// The actions of one device, between the presses and the releases of the modifiers.
fn sources(kind: &str, actions: Vec<Value>, held: u8) -> Value {
    let held = MODIFIERS.iter().filter(|(_, bit, _)| held & bit != 0);
    let each = |kind| -> Vec<Value> {
        held.clone()
            .map(|(.., key)| key_action(kind, *key))
            .collect()
    };
    let pauses = |count| vec![json!({"type": "pause"}); count];
    let source = |kind, actions: Vec<Value>| json!({"type": kind, "id": kind, "actions": actions});
    let keys = |middle| source("key", [each("keyDown"), middle, each("keyUp")].concat());
    match kind {
        "key" => json!([keys(actions)]),
        _ => json!([
            keys(pauses(actions.len())),
            source(kind, [pauses(held.clone().count()), actions].concat()),
        ]),
    }
}

const WEBDRIVER_KEYS: RangeInclusive<char> = '\u{E000}'..='\u{E05F}';
const BUTTONS: [&str; 3] = ["left", "middle", "right"];
/// Each with its bit in DevTools, and its character in WebDriver.
const MODIFIERS: [(&str, u8, char); 4] = [
    ("Alt", 1, '\u{E00A}'),
    ("Control", 2, '\u{E009}'),
    ("Meta", 4, '\u{E03D}'),
    ("Shift", 8, '\u{E008}'),
];
const KEYS: [(&str, char); 14] = [
    ("Backspace", '\u{E003}'),
    ("Tab", '\u{E004}'),
    ("Enter", '\u{E006}'),
    ("Escape", '\u{E00C}'),
    ("PageUp", '\u{E00E}'),
    ("PageDown", '\u{E00F}'),
    ("End", '\u{E010}'),
    ("Home", '\u{E011}'),
    ("ArrowLeft", '\u{E012}'),
    ("ArrowUp", '\u{E013}'),
    ("ArrowRight", '\u{E014}'),
    ("ArrowDown", '\u{E015}'),
    ("Insert", '\u{E016}'),
    ("Delete", '\u{E017}'),
];
