#![doc = include_str!("../docs/library.md")]
#![warn(missing_docs)]

mod adapter;

mod browser;

mod capture;

mod charset;

mod cli;

mod compile;

mod digest;

mod egress;

mod export;

mod extract;

mod failure;

#[cfg(any(test, fuzzing))]
pub mod fuzzing;

mod infer;

mod loopback;

mod loose_json;
mod model;

mod note;

mod openapi;

mod pointer;

mod policy;

mod read_names;

mod recording;

mod replay;

mod review;

mod serve;

mod shell;

mod secrets;

mod signals;

mod spec;

mod store;

mod target;

mod template;

mod typed_url;

mod wording;

mod words;
mod workbench;

pub use cli::library::{Capture, Error, Home, Site};
pub use cli::run;
