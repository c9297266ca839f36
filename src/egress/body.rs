//! Gathers a response body within a limit, and decompresses it within the same limit.

use async_compression::tokio::bufread as codec;
use bytes::Bytes;
use futures_util::FutureExt;
use http::{HeaderMap, header};
use tokio::io::{AsyncRead, AsyncReadExt};

use super::headers;

/// The most that one body may hold, before and after decompression.
pub const BODY_LIMIT: usize = 16 * 1024 * 1024;

/// The codings that `Collector` reads, as an `Accept-Encoding` value.
pub const CODINGS: &str = "gzip, deflate, br, zstd";

/// How much of a body there is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Complete,
    /// One side stopped early, as is usual for an event stream.
    CutOff,
    /// Only the part within the limit was kept.
    TooLarge,
    /// It is not what its `Content-Encoding` says.
    Undecodable,
}

pub struct Collector {
    codings: Vec<String>,
    raw: Vec<u8>,
    limit: usize,
}

impl Collector {
    pub fn new(headers: &HeaderMap, limit: usize) -> Self {
        Self {
            codings: headers::list(headers, header::CONTENT_ENCODING).collect(),
            raw: Vec::new(),
            limit,
        }
    }

    pub fn push(&mut self, chunk: &[u8]) {
        let room = self.limit + 1 - self.raw.len();
        self.raw.extend_from_slice(&chunk[..chunk.len().min(room)]);
    }

    pub fn is_over_limit(&self) -> bool {
        self.raw.len() > self.limit
    }

    /// Decompresses all that arrived. `ending` says how the transfer ended.
    pub fn finish(self, mut ending: Ending) -> (Bytes, Ending) {
        if self.is_over_limit() {
            ending = Ending::TooLarge;
        }
        if self.codings.len() > MOST_CODINGS {
            return (Bytes::new(), Ending::Undecodable);
        }
        let mut body = self.raw;
        for coding in self.codings.iter().rev() {
            let Some((decoded, whole)) = decode(coding, &body, self.limit + 1) else {
                continue;
            };
            body = decoded;
            if body.len() > self.limit {
                ending = Ending::TooLarge;
            } else if !whole && ending == Ending::Complete {
                ending = Ending::Undecodable;
            }
        }
        body.truncate(self.limit);
        (body.into(), ending)
    }
}

/// As much as decodes, and whether it did so without a fault. Like a browser, this takes an
/// unknown coding to mean none: servers put charsets and "identity" there.
fn decode(coding: &str, input: &[u8], most: usize) -> Option<(Vec<u8>, bool)> {
    let first_byte = input.first()?;
    let decoder: Box<dyn AsyncRead + Unpin> = match coding {
        "gzip" | "x-gzip" => Box::new(codec::GzipDecoder::new(input)),
        "deflate" if first_byte & 0x0f == ZLIB_METHOD => Box::new(codec::ZlibDecoder::new(input)),
        "deflate" => Box::new(codec::DeflateDecoder::new(input)),
        "br" => Box::new(codec::BrotliDecoder::new(input)),
        "zstd" => Box::new(codec::ZstdDecoder::new(input)),
        _ => return None,
    };
    let mut output = Vec::new();
    let mut bounded = decoder.take(most as u64);
    // The input is in memory, so the read never has to wait.
    let read = tokio::task::unconstrained(bounded.read_to_end(&mut output)).now_or_never();
    Some((output, matches!(read, Some(Ok(_)))))
}

const MOST_CODINGS: usize = 3;
const ZLIB_METHOD: u8 = 8;
