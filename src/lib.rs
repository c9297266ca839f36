#![doc = include_str!("library.md")]
#![warn(missing_docs)]

mod adapter;
mod browser;
mod capture;
mod cli;
mod compile;
mod egress;
mod export;
mod extract;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
mod infer;
mod loopback;
mod model;
mod openapi;
mod outcome;
mod policy;
mod recording;
mod replay;
mod review;
mod secrets;
mod serve;
mod spec;
mod store;
mod system;
mod template;
mod text;
mod workbench;

pub use cli::library::{Capture, Error, Home, Site};
pub use cli::run;
