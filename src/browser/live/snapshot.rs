//! A tab as lines of text, with its frames in their places.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use futures_util::future::{BoxFuture, join_all};
use serde::Deserialize;
use serde_json::json;
use tokio::time::timeout;

use super::tab::Frame;
use super::{Found, Tab};
use crate::outcome::failure::Failure;

/// One line of a snapshot. Everything that the page says is in JSON quotes.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
pub struct Line {
    pub depth: usize,
    pub text: String,
}

#[derive(Deserialize)]
struct Written {
    depth: usize,
    text: String,
    /// The ref of the frame that belongs under it.
    frame: Option<u64>,
}

impl Tab {
    /// The whole page, or one element of it. `urls` adds the address of each link.
    pub async fn snapshot(&self, scope: Option<&Found>, urls: bool) -> Result<Vec<Line>, Failure> {
        let frame = scope.map_or_else(|| self.top(), |found| found.frame.clone());
        let scope = scope.map(|found| found.facts.number);
        self.lines(frame, scope, urls, &AtomicUsize::new(0)).await
    }

    fn lines<'a>(
        &'a self,
        frame: Frame,
        scope: Option<u64>,
        urls: bool,
        entered: &'a AtomicUsize,
    ) -> BoxFuture<'a, Result<Vec<Line>, Failure>> {
        Box::pin(async move {
            let arguments = [json!(scope), json!(urls)];
            let written: Vec<Written> = self.call(&frame, "snapshotLines", &arguments).await?;
            let frame = &frame;
            let read = |element: u64| async move {
                if entered.fetch_add(1, Ordering::Relaxed) >= MOST_FRAMES {
                    return None;
                }
                let inner = self.inside(frame, element).await.ok()?;
                let lines = self.lines(inner, None, urls, entered);
                timeout(FRAME_PATIENCE, lines).await.ok()?.ok()
            };
            let elements: Vec<u64> = written.iter().filter_map(|line| line.frame).collect();
            let mut insides = join_all(elements.into_iter().map(read)).await.into_iter();
            let mut lines = Vec::with_capacity(written.len());
            for Written {
                depth,
                mut text,
                frame,
            } in written
            {
                let inside = frame.and_then(|_| insides.next());
                if matches!(inside, Some(None)) {
                    text += " (not read)";
                }
                lines.push(Line { depth, text });
                lines.extend(inside.into_iter().flatten().flatten().map(|line| Line {
                    depth: depth + 1 + line.depth,
                    ..line
                }));
            }
            Ok(lines)
        })
    }
}

pub(super) const MOST_FRAMES: usize = 30;
/// One frame that does not answer must not cost the rest of the page.
pub(super) const FRAME_PATIENCE: Duration = Duration::from_secs(4);
