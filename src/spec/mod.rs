//! The spec: the one file that describes a site's tools.

mod reading;

mod types;

pub use reading::*;

pub use types::*;
