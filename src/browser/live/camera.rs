//! Films a tab: the pictures that the browser sends whenever the tab looks different.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use chromiumoxide_cdp::cdp::browser_protocol::page::{
    CaptureScreenshotParams, ScreencastFrameAckParams, StartScreencastFormat,
    StartScreencastParams, StopScreencastParams,
};
use serde_json::Value;
use tokio::sync::Notify;
use tokio::time::timeout;

use super::Tab;
use crate::browser::cdp::Session;
use crate::browser::{Browser, lock};
use crate::outcome::failure::Failure;

#[derive(Default)]
pub struct Camera {
    take: Mutex<Option<Take>>,
    has_picture: Notify,
}

#[derive(Default)]
pub struct Film {
    /// JPEG files, each with the number of the first frame that shows it.
    pub pictures: Vec<(u32, Vec<u8>)>,
    /// Its length in frames.
    pub frames: u32,
    /// It reached a limit, and ends there.
    pub is_cut: bool,
}

struct Take {
    session: Session,
    /// When the first picture came.
    began: Option<Instant>,
    bytes: usize,
    film: Film,
}

impl Browser {
    pub fn is_filming(&self) -> bool {
        lock(&self.events.camera.take).is_some()
    }

    pub async fn start_film(&self, tab: &Tab) -> Result<(), Failure> {
        let camera = &self.events.camera;
        let first = camera.has_picture.notified();
        *lock(&camera.take) = Some(Take {
            session: tab.page.session.clone(),
            began: None,
            bytes: 0,
            film: Film::default(),
        });
        let start = StartScreencastParams {
            format: Some(StartScreencastFormat::Jpeg),
            quality: Some(70),
            max_width: Some(LONGEST_SIDE),
            max_height: Some(LONGEST_SIDE),
            ..Default::default()
        };
        if let Err(failure) = tab.input(start).await {
            *lock(&camera.take) = None;
            return Err(failure);
        }
        let _ = timeout(PATIENCE, first).await;
        Ok(())
    }

    /// `None` if nothing was being filmed. The film of a tab that has closed is kept.
    pub async fn stop_film(&self) -> Option<Film> {
        let camera = &self.events.camera;
        let session = lock(&camera.take).as_ref()?.session.clone();
        // This has the tab draw what it has not drawn yet.
        let _ = timeout(PATIENCE, session.run(CaptureScreenshotParams::default())).await;
        let _ = timeout(PATIENCE, session.run(StopScreencastParams::default())).await;
        let mut take = lock(&camera.take).take()?;
        take.advance();
        Some(take.film)
    }
}

impl Camera {
    pub(in crate::browser) fn hear(&self, session: &Session, method: &str, event: &Value) {
        if method != "Page.screencastFrame" {
            return;
        }
        let mut take = lock(&self.take);
        let Some(take) = take.as_mut().filter(|t| t.session.id() == session.id()) else {
            return;
        };
        if let Ok(jpeg) = BASE64_STANDARD.decode(event["data"].as_str().unwrap_or_default()) {
            take.add(jpeg);
            self.has_picture.notify_waiters();
        }
        // The browser sends no more until it hears this.
        if !take.film.is_cut {
            let picture = event["sessionId"].as_i64().unwrap_or_default();
            session.send(ScreencastFrameAckParams::new(picture));
        }
    }
}

impl Take {
    /// Of the pictures that fall in one frame, the last is kept.
    fn add(&mut self, jpeg: Vec<u8>) {
        self.began.get_or_insert_with(Instant::now);
        self.advance();
        let film = &mut self.film;
        film.is_cut |= self.bytes + jpeg.len() > MOST_BYTES;
        if !film.is_cut {
            let frame = film.frames - 1;
            let replaced = film.pictures.pop_if(|(last, _)| *last == frame);
            self.bytes = self.bytes + jpeg.len() - replaced.map_or(0, |(_, old)| old.len());
            film.pictures.push((frame, jpeg));
        }
    }

    /// Lengthens the film to the present.
    fn advance(&mut self) {
        if let Some(began) = self.began.filter(|_| !self.film.is_cut) {
            let seconds = began.elapsed().min(LONGEST).as_secs_f64();
            self.film.frames = (seconds * f64::from(FRAMES_A_SECOND)) as u32 + 1;
            self.film.is_cut = began.elapsed() > LONGEST;
        }
    }
}

pub const FRAMES_A_SECOND: u32 = 10;
const LONGEST: Duration = Duration::from_secs(600);
const LONGEST_SIDE: i64 = 1366;
const MOST_BYTES: usize = 64 << 20;
const PATIENCE: Duration = Duration::from_secs(5);
