//! A short instruction, matched with no model.

use serde::Deserialize;

use super::Offer;
use crate::failure::Failure;
use crate::serve::live::driver::Driver;
use crate::serve::live::turn::Turn;

pub const OFFER: Offer = Offer {
    tools: &[],
    arguments: include_str!("arguments.json"),
};

#[derive(Deserialize)]
#[serde(
    tag = "action",
    rename_all = "snake_case",
    rename_all_fields = "camelCase"
)]
pub enum Operation {}

pub async fn perform(
    _driver: &mut Driver,
    operation: &Operation,
    _turn: &mut Turn,
) -> Result<Vec<String>, Failure> {
    match *operation {}
}
