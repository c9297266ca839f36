//! Uploads in a remote browser. A path would name a file of that machine, so the bytes are sent.

use std::fs::File;
use std::io::Read;
use std::path::PathBuf;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use chromiumoxide_cdp::cdp::browser_protocol::dom::BackendNodeId;
use chromiumoxide_cdp::cdp::js_protocol::runtime::CallFunctionOnParams;
use serde_json::{Value, json};

use super::Tab;
use crate::browser::cdp::Session;
use crate::browser::page::{Evaluated, by_value};
use crate::outcome::failure::{Code, Failure};

impl Tab {
    pub(super) async fn hand_over(
        &self,
        session: &Session,
        input: BackendNodeId,
        paths: &[PathBuf],
    ) -> Result<(), Failure> {
        let files = contents(paths)?;
        let call = CallFunctionOnParams {
            object_id: self.object(session, input).await?.object_id,
            ..by_value(include_str!("../scripts/give.js"), &[files])
        };
        Ok(self.ask::<Evaluated>(session, call).await?.value()?)
    }
}

fn contents(paths: &[PathBuf]) -> Result<Value, Failure> {
    let mut room = MOST_BYTES;
    let read = |path: &PathBuf| {
        let mut bytes = Vec::new();
        let read = File::open(path).and_then(|file| file.take(room + 1).read_to_end(&mut bytes));
        let size = read.map_err(|error| {
            let message = format!("A file could not be read: {error}.");
            Failure::new(Code::Refused, message, "Give another.")
        })?;
        room = room.checked_sub(size as u64).ok_or_else(|| {
            let message = "A remote browser takes at most 15 MiB of files at once.";
            Failure::new(Code::TooLarge, message, "Give fewer or smaller files.")
        })?;
        let mime = mime_guess::from_path(path).first_raw().unwrap_or_default();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        Ok(json!({"name": name, "type": mime, "base64": BASE64_STANDARD.encode(bytes)}))
    };
    paths.iter().map(read).collect()
}

/// Leaves room for the rest of a form within the proxy's limit.
const MOST_BYTES: u64 = 15 << 20;
