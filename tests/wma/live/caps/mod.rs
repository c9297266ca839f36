//! The optional groups of browser tools.

mod act;
mod data;
mod devtools;
mod emulation;
mod network;
mod storage;
mod testing;
mod vision;
