//! Starting and stopping a trace or a video, and keeping its file.

use tokio::task::block_in_place;

use super::avi;
use super::trace::Trace;
use crate::browser::live::FRAMES_A_SECOND;
use crate::outcome::failure::{Code, Failure};
use crate::serve::live::catalog::invalid;
use crate::serve::live::driver::Driver;

pub async fn start_trace(driver: &Driver) -> Result<Vec<String>, Failure> {
    if driver.settings.window.remote.is_some() {
        return Err(Failure::new(
            Code::Refused,
            "A remote browser is not traced, since a trace would tell of other people's tabs.",
            "Use browser_inspect, or ask the user for a local browser.",
        ));
    }
    if driver.browser.is_tracing() {
        return Err(under_way("trace"));
    }
    driver.browser.start_trace(driver.tab()).await?;
    Ok(vec!["Tracing, until stop_trace.".to_owned()])
}

pub async fn stop_trace(driver: &Driver) -> Result<Vec<String>, Failure> {
    let raw = driver.browser.stop_trace().await?;
    let raw = raw.ok_or_else(|| not_started("trace"))?;
    let mut trace = block_in_place(|| Trace::parse(&raw.json)).ok_or_else(|| {
        Failure::new(
            Code::BrowserFailed,
            "The browser's trace is unreadable.",
            "Trace again.",
        )
    })?;
    let texts = trace.texts();
    let mut scrubbed = texts.clone();
    driver.scrub_texts(&mut scrubbed).await;
    trace.replace(texts.into_iter().zip(scrubbed).collect());
    let kept = driver.keep_output(&block_in_place(|| trace.to_bytes()), "json")?;
    let mut lines = vec![format!("Saved the trace: {kept}")];
    lines.extend(raw.is_cut.then(|| CUT.to_owned()));
    lines.extend(trace.summary());
    Ok(lines)
}

pub async fn start_video(driver: &Driver) -> Result<Vec<String>, Failure> {
    if driver.browser.is_filming() {
        return Err(under_way("video"));
    }
    driver.browser.start_film(driver.tab()).await?;
    Ok(vec![format!(
        "Recording tab {}, until stop_video.",
        driver.current
    )])
}

pub async fn stop_video(driver: &Driver) -> Result<Vec<String>, Failure> {
    let film = driver.browser.stop_film().await;
    let film = film.ok_or_else(|| not_started("video"))?;
    let file = avi::write(&film).ok_or_else(|| {
        let suggestion = "Record again, and keep the tab in front.";
        Failure::new(
            Code::BrowserFailed,
            "The browser sent no picture.",
            suggestion,
        )
    })?;
    let seconds = f64::from(film.frames) / f64::from(FRAMES_A_SECOND);
    let kept = driver.keep_output(&file, "avi")?;
    let mut lines = vec![format!("Saved {seconds:.1} s of video: {kept}")];
    lines.extend(film.is_cut.then(|| CUT.to_owned()));
    Ok(lines)
}

fn under_way(kind: &str) -> Failure {
    invalid(
        format!("A {kind} is being recorded."),
        format!("End it with stop_{kind}."),
    )
}

fn not_started(kind: &str) -> Failure {
    invalid(
        format!("No {kind} is being recorded."),
        format!("Begin one with start_{kind}."),
    )
}

const CUT: &str = "It reached its limit, and ends early.";
