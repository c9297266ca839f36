//! `--caps data`
