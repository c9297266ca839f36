//! wma from the outside: the real binary, a real MCP client, and loopback servers.
//!
//! Linking is slow, so all of these tests are modules of one program.

mod actions;

mod adapters;

mod answers;

mod arguments;

mod bad_input;

#[cfg(unix)]
mod browser_process;

mod capturing;

mod commands;

mod compiler;

#[cfg(unix)]
mod configuring;

mod cursors;

mod dashboard;

mod editing;
mod exporting;

#[cfg(unix)]
mod failed_saves;

mod grants;

mod handover;

mod housekeeping;

mod in_browser;

mod learning_writes;

mod library;

mod manual;

mod narrowing;

mod not_writing;

mod offering;

mod outcomes;

#[cfg(unix)]
mod over_http;

#[cfg(unix)]
mod platforms;

mod politeness;

mod public;

mod quickstart;
mod release_1;

mod reloading;

mod refreshing;
#[cfg(unix)]
mod reviewing;

mod security;

mod live;

mod serving;

mod sessions;

mod steps;
mod support;

mod tokens;

mod walls;

mod writing;

mod workbench;
