//! `--caps devtools`
