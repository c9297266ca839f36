//! `--caps emulation`
