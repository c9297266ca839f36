//! `--caps vision`
