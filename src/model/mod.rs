//! What wma knows of a site, whoever asks: the explorer, inference, the proof or an agent's fetch.
//! Pure. Each question has one answer here, such as whether a value is an id.

pub mod columns;
pub mod goal;
pub mod grammar;
pub mod ids;
pub mod lexicon;
pub mod page;
pub mod routes;
pub mod shapes;
pub mod terms;
