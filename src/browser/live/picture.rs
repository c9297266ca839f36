//! Screenshots, and the size of the window.

use chromiumoxide_cdp::cdp::browser_protocol::emulation::SetDeviceMetricsOverrideParams;
use chromiumoxide_cdp::cdp::browser_protocol::page::{
    CaptureScreenshotFormat, CaptureScreenshotParams, Viewport,
};
use serde::Deserialize;

use super::{Found, Tab};
use crate::outcome::failure::Failure;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    #[default]
    Png,
    Jpeg,
}

pub struct Picture {
    pub base64: String,
    pub mime: &'static str,
    pub width: f64,
    pub height: f64,
    /// Whether what was asked for is larger than this.
    pub is_cut: bool,
}

impl Tab {
    /// A picture of an element, of the whole page, or else of the window.
    pub async fn picture(
        &self,
        of: Option<&Found>,
        whole_page: bool,
        format: Format,
    ) -> Result<Picture, Failure> {
        #[derive(Deserialize)]
        struct Captured {
            data: String,
        }
        let mut place = None;
        if let Some(found) = of {
            let (x, y, width, height): (f64, f64, f64, f64) = self.on(found, "boxOf", &[]).await?;
            place = Some((
                self.in_window(&found.frame, (x, y), false).await?,
                (width, height),
            ));
        }
        let document = self.document().await?;
        let ((x, y), size) = match place {
            Some(((x, y), size)) => ((x + document.scroll.0, y + document.scroll.1), size),
            None if whole_page => ((0.0, 0.0), document.size),
            None => (document.scroll, document.window),
        };
        let [width, height] = [size.0, size.1].map(|side| side.round().clamp(1.0, LONGEST_SIDE));
        let capture = |format, quality| CaptureScreenshotParams {
            format: Some(format),
            quality,
            clip: Some(Viewport {
                x,
                y,
                width,
                height,
                scale: 1.0 / document.pixel_ratio,
            }),
            capture_beyond_viewport: Some(width > document.window.0 || height > document.window.1),
            ..Default::default()
        };
        let picture = |Captured { data }, mime| Picture {
            base64: data,
            mime,
            width,
            height,
            is_cut: size.0.max(size.1) > LONGEST_SIDE,
        };
        let session = &self.page.session;
        if format == Format::Png {
            let png: Captured = self
                .ask(session, capture(CaptureScreenshotFormat::Png, None))
                .await?;
            if png.data.len() <= LARGEST_PNG {
                return Ok(picture(png, "image/png"));
            }
        }
        let jpeg = capture(CaptureScreenshotFormat::Jpeg, Some(70));
        Ok(picture(self.ask(session, jpeg).await?, "image/jpeg"))
    }

    pub async fn resize(&self, width: u32, height: u32) -> Result<(), Failure> {
        self.input(SetDeviceMetricsOverrideParams::new(
            width, height, 1.0, false,
        ))
        .await
    }
}

/// Models take no larger image.
const LONGEST_SIDE: f64 = 8000.0;
const LARGEST_PNG: usize = 3 << 20;
