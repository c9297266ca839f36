//! Turns a recording into a spec. Inference is not joined up yet, so the spec has no tools.

use tokio_util::sync::CancellationToken;

use crate::recording::Recording;
use crate::replay::Runtime;
use crate::spec::{FORMAT_VERSION, Spec};

pub async fn compile(
    recording: &Recording,
    id: &str,
    _runtime: Option<&Runtime>,
    _progress: &(dyn Fn(&str) + Send + Sync),
    _stop: &CancellationToken,
) -> Spec {
    Spec {
        format_version: FORMAT_VERSION,
        id: id.to_owned(),
        entry: recording.entry.clone(),
        goal: recording.goal.clone(),
        tools: Vec::new(),
        dropped: Vec::new(),
    }
}
