//! `--caps storage`
