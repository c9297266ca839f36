//! Which requests pages have asked for, and why.
//!
//! The browser holds each request of a page until it is written here. So a request that reaches the
//! proxy with no entry is the browser's own: an update check, say.

use std::collections::HashMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use url::{Position, Url};

use super::lock;
use super::waiting::Waiting;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// The document of a tab.
    Page,
    /// The document of a frame.
    Frame,
    /// `fetch`, `XMLHttpRequest` or `EventSource`.
    Script,
    /// `sendBeacon`, a link's ping or a report.
    Beacon,
    /// An image, a style sheet, a script's source and the like.
    Asset,
}

#[derive(Default)]
pub struct Ledger {
    /// The newer generation of entries, then the older one.
    generations: Mutex<[HashMap<String, Purpose>; 2]>,
    moves: AtomicUsize,
    loads: AtomicUsize,
    /// The requests that are to leave only if their page needs them.
    pub(super) waiting: Waiting,
}

impl Ledger {
    /// What a page last asked for this URL for, if one did.
    pub fn purpose(&self, url: &Url) -> Option<Purpose> {
        let (key, generations) = (key(url), lock(&self.generations));
        generations.iter().find_map(|all| all.get(&key)).copied()
    }

    /// How often a page's address has changed.
    pub fn moves(&self) -> usize {
        self.moves.load(Ordering::Relaxed)
    }

    pub fn moved(&self) {
        self.moves.fetch_add(1, Ordering::Relaxed);
    }

    /// How many documents tabs have loaded.
    pub fn loads(&self) -> usize {
        self.loads.load(Ordering::Relaxed)
    }

    pub fn loaded(&self) {
        self.loads.fetch_add(1, Ordering::Relaxed);
        self.moved();
    }

    pub fn announce(&self, url: &Url, resource_type: &str, is_top: bool) {
        let purpose = match resource_type {
            "Document" if is_top => Purpose::Page,
            "Document" => Purpose::Frame,
            "XHR" | "Fetch" | "EventSource" | "Preflight" => Purpose::Script,
            "Ping" | "CSPViolationReport" => Purpose::Beacon,
            _ => Purpose::Asset,
        };
        let [newer, older] = &mut *lock(&self.generations);
        if newer.len() >= GENERATION {
            *older = std::mem::take(newer);
        }
        newer.insert(key(url), purpose);
    }
}

/// Chromium and the `url` crate escape a few characters differently.
pub fn key(url: &Url) -> String {
    let decoded =
        percent_encoding::percent_decode_str(&url[Position::BeforeHost..Position::AfterQuery]);
    decoded.decode_utf8_lossy().into_owned()
}

const GENERATION: usize = 4096;
