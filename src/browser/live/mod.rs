//! A browser that somebody steers call by call: tabs, snapshots with refs, and exact input.

mod desk;
mod fields;
mod handover;
mod keyboard;
mod keys;
mod locate;
mod picture;
mod pointer;
mod selector;
mod snapshot;
mod tab;

pub use desk::{Desk, Download, Level, Progress};
pub use fields::Direction;
pub use keys::{Chord, Modifier};
pub use locate::{FieldKind, Found, Patience};
pub use picture::Format;
pub use pointer::{Click, Press};
pub use selector::Selector;
pub use snapshot::Line;
pub use tab::{Document, Tab};
