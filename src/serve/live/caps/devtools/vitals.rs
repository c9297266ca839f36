//! A page's web vitals, each with the usual rating.

use std::time::Duration;

use url::Url;

use crate::browser::Purpose;
use crate::browser::live::Vitals;
use crate::outcome::failure::Failure;
use crate::serve::live::catalog::invalid;
use crate::serve::live::driver::Driver;
use crate::serve::live::gate::{Fate, PageRequest};
use crate::serve::live::{quoted, shown_url};
use crate::text::wording::count;

pub async fn report(driver: &Driver) -> Result<Vec<String>, Failure> {
    let (address, _) = driver.tab().heading().await?;
    if !address.starts_with("http") {
        return Err(invalid(
            "This tab has no page.",
            "Open one, or give a `url`.",
        ));
    }
    let vitals = driver.tab().vitals().await?;
    let waited = Url::parse(&vitals.url).map(|url| waited_for(driver, url));
    let mut lines = vec![format!("url: {}", shown_url(&address))];
    lines.extend(figures(&vitals, waited.unwrap_or_default()));
    let throttle = driver.browser.overrides().throttle;
    lines
        .extend(throttle.map(|_| "The network is throttled, which TTFB does not show.".to_owned()));
    Ok(lines)
}

/// How long wma kept back the latest request for a page, and the redirects that led to it.
fn waited_for(driver: &Driver, mut url: Url) -> Duration {
    url.set_fragment(None);
    let requests_seen = driver.gate.since(driver.pane().mark).into_iter().rev();
    let pages = requests_seen.filter(|one| one.purpose == Purpose::Page);
    let mut pages = pages.skip_while(|one| one.url != url);
    let redirects = |one: &PageRequest| {
        matches!(
            one.fate,
            Fate::Answered {
                status: 300..400,
                ..
            }
        )
    };
    let hops = pages.next().into_iter().chain(pages.take_while(redirects));
    let details = hops.filter_map(|one| driver.gate.archive.get(one.number));
    details.map(|details| details.waited).sum()
}

fn figures(vitals: &Vitals, waited: Duration) -> Vec<String> {
    let waited = (waited.as_secs_f64() * 1000.0).min(vitals.first_byte.unwrap_or(0.0));
    let own = |time: Option<f64>| time.map(|time| (time - waited).max(0.0));
    let timed = |time: Option<f64>, limits| match time {
        Some(time) => format!("{time:.0} ms, {}", rating(time, limits)),
        None => "none yet".to_owned(),
    };
    let largest = vitals
        .largest
        .as_deref()
        .map(|one| format!(", for {}", quoted(one)));
    let (shift, tasks) = (vitals.layout_shift, &vitals.long_tasks);
    let blocking = tasks
        .iter()
        .fold(0.0, |sum, time| sum + (time - 50.0).max(0.0));
    let mut lines = vec![
        format!("TTFB: {}", timed(own(vitals.first_byte), (800.0, 1800.0))),
        format!("FCP: {}", timed(own(vitals.first_paint), (1800.0, 3000.0))),
        format!(
            "LCP: {}{}",
            timed(own(vitals.largest_paint), (2500.0, 4000.0)),
            largest.unwrap_or_default()
        ),
        format!("CLS: {shift:.3}, {}", rating(shift, (0.1, 0.25))),
        format!("INP: {}", timed(vitals.slowest_input, (200.0, 500.0))),
        format!(
            "{}, blocking for {blocking:.0} ms",
            count(tasks.len(), "long task")
        ),
    ];
    lines.extend(own(vitals.loaded).map(|time| format!("Loaded after {time:.0} ms.")));
    lines.extend((waited >= 50.0).then(|| {
        format!("Not counted: {waited:.0} ms for which wma's pacing kept the page back.")
    }));
    lines
}

fn rating(value: f64, (good, fair): (f64, f64)) -> &'static str {
    match value {
        _ if value <= good => "good",
        _ if value <= fair => "needs improvement",
        _ => "poor",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_time_of_wmas_own_pacing_is_not_the_pages() {
        let vitals = serde_json::json!({
            "url": "", "firstByte": 2100, "firstPaint": 4000, "largestPaint": 6500,
            "layoutShift": 0.1, "slowestInput": 208, "longTasks": [60, 150],
        });
        let vitals = serde_json::from_value(vitals).unwrap();
        assert_eq!(
            figures(&vitals, Duration::from_secs(2))[..6],
            [
                "TTFB: 100 ms, good",
                "FCP: 2000 ms, needs improvement",
                "LCP: 4500 ms, poor",
                "CLS: 0.100, good",
                "INP: 208 ms, needs improvement",
                "2 long tasks, blocking for 110 ms",
            ]
        );
    }
}
