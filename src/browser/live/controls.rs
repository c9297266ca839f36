//! All the controls of a tab: as a list to choose from, and as labels on a picture.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::picture::Picture;
use super::tab::Frame;
use super::{FieldKind, Format, Point, Selector, Tab};
use crate::outcome::failure::Failure;

/// A control that is shown, and everything that a person might call it by.
#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Control {
    #[serde(skip)]
    pub frame: usize,
    pub number: u64,
    pub role: String,
    pub kind: FieldKind,
    /// As a snapshot writes it.
    pub head: String,
    /// Its name, its text, its placeholder and its tooltip.
    pub names: Vec<String>,
    /// What only its markup calls it.
    pub hints: Vec<String>,
    pub options: Vec<String>,
    /// The text of its row or card.
    pub beside: String,
    /// The start of that in quotes, or nothing.
    pub quoted_beside: String,
    /// Words for the parts of the page that it is in.
    pub places: String,
    pub link: Option<String>,
    pub is_behind_modal: bool,
}

/// A control in the window.
#[derive(Serialize, Deserialize)]
pub struct Mark {
    r#ref: String,
    /// As a snapshot writes it.
    pub head: String,
    /// Where the mouse reaches it.
    pub point: Point,
    corners: [Point; 2],
}

impl Control {
    pub fn selector(&self) -> Selector {
        Selector::Ref {
            frame: self.frame,
            element: self.number,
        }
    }
}

impl Tab {
    /// In the order of the document, and frame after frame.
    pub async fn controls(&self) -> Result<Vec<Control>, Failure> {
        let frames: Vec<(Frame, Vec<Control>)> =
            self.call_everywhere(SCRIPT, "describedControls").await?;
        let placed = frames.into_iter().flat_map(|(frame, controls)| {
            let frame = frame.number;
            controls
                .into_iter()
                .map(move |one| Control { frame, ..one })
        });
        Ok(placed.collect())
    }

    /// A picture of the window, in which a pixel is one of the mouse's whatever the device.
    /// At most `most` controls are labelled, and the number of all is returned with them.
    pub async fn labelled_picture(
        &self,
        most: usize,
    ) -> Result<(Picture, Vec<Mark>, usize), Failure> {
        let mut marks = Vec::new();
        for (frame, own) in self.call_everywhere(SCRIPT, "controlMarks").await? {
            // A frame that has gone is not in the picture.
            marks.extend(self.marks_in_window(&frame, own).await.unwrap_or_default());
        }
        let all = marks.len();
        marks.truncate(most);
        let plain = self.picture(None, false, Format::Png).await?;
        let arguments = [
            json!(plain.base64),
            json!([plain.width, plain.height]),
            json!(marks),
        ];
        let (base64, is_png): (String, bool) = self
            .call_extra(&self.top(), SCRIPT, "drawMarks", &arguments)
            .await?;
        let mime = if is_png { "image/png" } else { "image/jpeg" };
        Ok((
            Picture {
                base64,
                mime,
                ..plain
            },
            marks,
            all,
        ))
    }

    async fn marks_in_window(
        &self,
        mut frame: &Frame,
        mut marks: Vec<Mark>,
    ) -> Result<Vec<Mark>, Failure> {
        while let Some((parent, element)) = &frame.parent {
            let arguments = [json!(element), json!(marks)];
            marks = self
                .call_extra(parent, SCRIPT, "marksThroughFrame", &arguments)
                .await?;
            frame = parent;
        }
        Ok(marks)
    }
}

const SCRIPT: &str = include_str!("../scripts/optional/controls.js");
