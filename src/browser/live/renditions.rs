//! A page for keeping: its markup as it is shown, a PDF, and a picture that can be compared.

use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use chromiumoxide_cdp::cdp::browser_protocol::page::PrintToPdfParams;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;
use url::Url;

use super::{Format, Found, Tab};
use crate::browser::Error;
use crate::outcome::failure::{Code, Failure};

/// What is shown of a document or of one element, with shadow trees in place.
pub struct Markup {
    pub html: String,
    /// Whether the page goes on beyond it.
    pub is_cut: bool,
    pub url: Url,
    pub title: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Print {
    paper: Paper,
    landscape: bool,
    background: bool,
    /// Such as `1-3,5`.
    pages: Option<String>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Paper {
    #[default]
    A4,
    A3,
    Letter,
    Legal,
}

impl Tab {
    /// A frame as `scope` stands for its document.
    pub async fn markup(&self, scope: Option<&Found>) -> Result<Markup, Failure> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Shown {
            html: String,
            is_cut: bool,
        }
        let (frame, number) = match scope {
            None => (self.top(), None),
            Some(Found { frame, facts }) if facts.label.starts_with("iframe") => {
                (self.inside(frame, facts.number).await?, None)
            }
            Some(Found { frame, facts }) => (frame.clone(), Some(facts.number)),
        };
        let shown: Shown = self
            .call_extra(&frame, SCRIPT, "shownMarkup", &[json!(number)])
            .await?;
        let document = self.document().await?;
        let url = Url::parse(&document.url).ok();
        let url = url.filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or_else(|| {
            Failure::new(
                Code::InvalidArguments,
                "The tab shows no web page.",
                "Give a `url`.",
            )
        })?;
        Ok(Markup {
            html: shown.html,
            is_cut: shown.is_cut,
            url,
            title: document.title,
        })
    }

    pub async fn pdf(&self, how: &Print, time: Duration) -> Result<Vec<u8>, Failure> {
        #[derive(Deserialize)]
        struct Printed {
            data: String,
        }
        let (width, height) = match how.paper {
            Paper::A4 => (8.27, 11.69),
            Paper::A3 => (11.69, 16.54),
            Paper::Letter => (8.5, 11.0),
            Paper::Legal => (8.5, 14.0),
        };
        let print = PrintToPdfParams {
            paper_width: Some(width),
            paper_height: Some(height),
            landscape: Some(how.landscape),
            print_background: Some(how.background),
            page_ranges: how.pages.clone(),
            ..Default::default()
        };
        match self
            .ask_within::<Printed>(time, &self.page.session, print)
            .await
        {
            Ok(printed) => decoded(&printed.data),
            Err(failure) if failure.message.to_lowercase().contains("page range") => {
                Err(Failure::new(
                    Code::InvalidArguments,
                    "`pages` names no page of the PDF.",
                    "Give pages such as 1-3,5, or leave it out.",
                ))
            }
            Err(failure) => Err(failure),
        }
    }

    /// A PNG without what differs from one moment to the next: transitions, the caret and `masks`.
    pub async fn still(
        &self,
        of: Option<&Found>,
        whole_page: bool,
        masks: &[Found],
    ) -> Result<Vec<u8>, Failure> {
        let picture = async {
            self.call_everywhere::<IgnoredAny>(SCRIPT, "holdStill")
                .await?;
            for Found { frame, facts } in masks {
                self.call_extra::<IgnoredAny>(frame, SCRIPT, "maskElement", &[json!(facts.number)])
                    .await?;
            }
            self.picture(of, whole_page, Format::Png).await
        };
        let picture = picture.await;
        let restored = self.call_everywhere::<IgnoredAny>(SCRIPT, "letGo").await;
        let picture = picture?;
        restored?;
        if picture.mime != "image/png" || picture.is_cut {
            return Err(Failure::new(
                Code::TooLarge,
                "The picture is over 8000 pixels long, or too large to be kept without loss.",
                "Take one of a target, or of a smaller window.",
            ));
        }
        decoded(&picture.base64)
    }
}

fn decoded(base64: &str) -> Result<Vec<u8>, Failure> {
    let bytes = STANDARD.decode(base64);
    Ok(bytes.map_err(|error| Error::Command(error.to_string()))?)
}

const SCRIPT: &str = include_str!("../scripts/optional/renditions.js");
