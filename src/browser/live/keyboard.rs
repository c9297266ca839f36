//! The keyboard: where its keys go, and pressing them.

use chromiumoxide_cdp::cdp::browser_protocol::input::{
    DispatchKeyEventParams, DispatchKeyEventType as Kind, InsertTextParams,
};
use serde::Deserialize;
use serde_json::json;

use super::locate::Facts;
use super::{Chord, Found, Modifier, Patience, Press, Selector, Tab};
use crate::outcome::failure::Failure;

impl Tab {
    /// Gives an element the focus once it can take it. `to_replace` also selects its text.
    pub async fn focus(&self, target: &Selector, to_replace: bool) -> Result<Found, Failure> {
        let patience = Patience::begin();
        loop {
            let found = self.wait_for(target, false).await?;
            let arguments = [json!(found.facts.number), json!(to_replace)];
            match self.call::<()>(&found.frame, "focusOn", &arguments).await {
                Ok(()) => return Ok(found),
                Err(failure) => patience.bear(found.blame(failure)).await?,
            }
        }
    }

    /// The element that has the focus, and what a key would set off there.
    pub async fn focused(&self, chord: &Chord) -> Result<(Found, Vec<Press>), Failure> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Focus {
            focused: Facts,
            is_frame: bool,
            gestures: Vec<Press>,
        }
        let with_alt = chord.modifiers.contains(&Modifier::Alt);
        let arguments = [json!(chord.key), json!(with_alt)];
        let (mut frame, mut presses) = (self.top(), Vec::new());
        loop {
            let focus: Focus = self.call(&frame, "keyFacts", &arguments).await?;
            presses.extend(focus.gestures);
            if !focus.is_frame {
                let facts = focus.focused;
                return Ok((Found { frame, facts }, presses));
            }
            frame = self.inside(&frame, focus.focused.number).await?;
        }
    }

    pub async fn press(&self, chord: &Chord) -> Result<(), Failure> {
        let held = &chord.modifiers;
        let modifier = |index: usize| Chord::named(&format!("{:?}", held[index]));
        for index in 0..held.len() {
            self.input(event(Kind::RawKeyDown, &modifier(index), &held[..=index]))
                .await?;
        }
        let text = chord.text();
        let kind = if text.is_some() {
            Kind::KeyDown
        } else {
            Kind::RawKeyDown
        };
        // On macOS, editing shortcuts are the window's and not the page's.
        let selects_all = chord.key == "a" && held[..] == [Modifier::Meta];
        let down = DispatchKeyEventParams {
            text,
            commands: selects_all.then(|| vec!["selectAll".to_owned()]),
            ..event(kind, chord, held)
        };
        self.input(down).await?;
        self.input(event(Kind::KeyUp, chord, held)).await?;
        for index in (0..held.len()).rev() {
            self.input(event(Kind::KeyUp, &modifier(index), &held[..index]))
                .await?;
        }
        Ok(())
    }

    /// Types over the selection: key by key, or in one edit between one key's down and up.
    pub async fn write(&self, text: &str, slowly: bool) -> Result<(), Failure> {
        let Some(last) = text.chars().last() else {
            return self.press(&Chord::named("Delete")).await;
        };
        if !slowly {
            // A line break or a space, as a key, could set off more than typing.
            let key = Chord::typing(if last.is_alphanumeric() { last } else { 'a' });
            self.input(event(Kind::RawKeyDown, &key, &[])).await?;
            self.input(InsertTextParams::new(text)).await?;
            return self.input(event(Kind::KeyUp, &key, &[])).await;
        }
        for character in text.chars() {
            match character.is_control() || character == ' ' {
                true => self.input(InsertTextParams::new(character)).await?,
                false => self.press(&Chord::typing(character)).await?,
            }
        }
        Ok(())
    }
}

fn event(kind: Kind, chord: &Chord, held: &[Modifier]) -> DispatchKeyEventParams {
    DispatchKeyEventParams {
        key: Some(chord.key.clone()),
        code: Some(chord.code.clone()),
        windows_virtual_key_code: Some(chord.number),
        modifiers: Some(Modifier::bits(held)),
        ..DispatchKeyEventParams::new(kind)
    }
}
