//! Where a person decides what an agent may do. Every editor works through [`Editor`].

pub mod dashboard;
mod edit;
mod editor;
mod proposal;
mod seen;
pub mod terminal;
#[cfg(test)]
mod tests;
mod trial;
mod view;

pub use edit::{Edit, Narrow};
pub use editor::Editor;
pub use proposal::Proposal;
pub use trial::Trial;
pub use view::{ParamView, State, ToolView};
