//! `--caps testing`
