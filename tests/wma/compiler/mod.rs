//! What the compiler makes of sites of each build.

mod answers;
mod builds;
mod chains;
mod checking;
mod exploring;
mod graphql;
mod inputs;
mod kinds;
mod lists;
mod paging;
mod proof;
mod public_pages;
mod reaching;
mod schemas;
mod selection;
pub mod stock;
pub mod tour;
