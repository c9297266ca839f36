//! The optional groups of browser tools.

mod act;
mod data;
mod devtools;
mod emulation;
mod network;
mod rig;
mod storage;
mod testing;
mod vision;
