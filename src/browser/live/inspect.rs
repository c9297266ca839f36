//! What a developer asks of a page: how fast it came, how it is styled, and what it knows of zones.

use serde::Deserialize;
use serde_json::json;

use super::{Found, Tab};
use crate::outcome::failure::Failure;

/// Times are in milliseconds, those of the load from the start of the navigation.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Vitals {
    pub url: String,
    pub first_byte: Option<f64>,
    pub first_paint: Option<f64>,
    pub largest_paint: Option<f64>,
    /// The element of that paint, as a selector.
    pub largest: Option<String>,
    pub loaded: Option<f64>,
    pub layout_shift: f64,
    pub slowest_input: Option<f64>,
    pub long_tasks: Vec<f64>,
}

impl Tab {
    pub async fn vitals(&self) -> Result<Vitals, Failure> {
        self.call_extra(&self.top(), SCRIPT, "webVitals", &[]).await
    }

    /// The browser's spelling of a time zone, if it knows that zone.
    pub async fn time_zone(&self, name: &str) -> Result<Option<String>, Failure> {
        self.call_extra(&self.top(), SCRIPT, "knownTimeZone", &[json!(name)])
            .await
    }

    /// The value of each property, or `None` for one that CSS does not have.
    pub async fn styles(
        &self,
        of: &Found,
        names: &[String],
    ) -> Result<Vec<(String, Option<String>)>, Failure> {
        let arguments = [json!(of.facts.number), json!(names)];
        let styles = self.call_extra(&of.frame, SCRIPT, "computedStyles", &arguments);
        styles.await.map_err(|failure| of.blame(failure))
    }
}

const SCRIPT: &str = include_str!("../scripts/live/inspect.js");
