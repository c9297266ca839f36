//! `--caps network`
