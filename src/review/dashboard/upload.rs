//! A file that was dropped on the page. It may hold secrets, so only its owner can read it.

use std::path::PathBuf;

use http_body_util::BodyExt;
use hyper::body::{Body, Incoming};
use tempfile::NamedTempFile;
use tokio::io::AsyncWriteExt;

use super::Fault;
use crate::loopback::Refusal;
use crate::store;

/// Dropping it deletes the file.
pub struct Upload(NamedTempFile);

impl Upload {
    pub async fn receive(mut body: Incoming) -> Result<Self, Fault> {
        let folder = std::env::temp_dir();
        let failed = |error| store::Error::writing(&folder)(error);
        let upload = Self(store::temporary_file().map_err(failed)?);
        let mut file = tokio::fs::File::from_std(upload.0.reopen().map_err(failed)?);
        let mut received = 0;
        while received + body.size_hint().lower() <= LARGEST as u64 {
            let Some(frame) = body.frame().await else {
                file.flush().await.map_err(failed)?;
                return Ok(upload);
            };
            let bytes = frame.map_err(|_| Refusal::Broken)?.into_data();
            let bytes = bytes.unwrap_or_default();
            received += bytes.len() as u64;
            file.write_all(&bytes).await.map_err(failed)?;
        }
        Err(Refusal::TooLarge(LARGEST).into())
    }

    pub fn path(&self) -> PathBuf {
        self.0.path().to_owned()
    }
}

const LARGEST: usize = 1 << 30;
