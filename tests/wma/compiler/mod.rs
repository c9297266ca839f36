//! What the compiler makes of sites of each build.

mod answers;
mod builds;
mod chains;
mod checking;
mod exploring;
mod graphql;
mod inputs;
mod paging;
mod proof;
mod schemas;
mod selection;
pub mod stock;
pub mod tour;
