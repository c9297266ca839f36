//! Where a person decides what an agent may do. Every editor works through [`Editor`].

mod edit;
mod editor;
mod seen;
#[cfg(test)]
mod tests;
mod trial;
mod view;

pub use edit::{Edit, Narrow};
pub use editor::Editor;
pub use trial::Trial;
pub use view::{State, ToolView};
