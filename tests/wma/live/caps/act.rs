//! `--caps act`
