//! A browser that somebody steers call by call: tabs, snapshots with refs, and exact input.

mod audit;
mod calls;
mod condition;
mod controls;
mod coordinates;
mod desk;
mod fields;
mod handover;
mod keyboard;
mod keys;
mod locate;
mod picture;
mod pointer;
mod renditions;
mod selector;
mod snapshot;
mod tab;

pub use audit::{Audit, Finding};
pub use condition::{Condition, Handles};
pub use controls::Control;
pub use desk::{Desk, Download, Level, Progress};
pub use fields::Direction;
pub use keys::{Chord, Modifier};
pub use locate::{FieldKind, Found, Patience};
pub use picture::Format;
pub use pointer::{Aim, Click, Point, Press};
pub use renditions::{Markup, Print};
pub use selector::Selector;
pub use snapshot::Line;
pub use tab::{Document, Tab};
